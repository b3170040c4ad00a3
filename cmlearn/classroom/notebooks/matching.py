"""Find each of the master's cells in a submission, by the best evidence that is left."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from difflib import SequenceMatcher

from nbformat import from_dict
from nbgrader.utils import compute_checksum

from cmlearn.classroom.notebooks.masters import Master, MasterCell, Role
from cmlearn.classroom.notebooks.parsing import SubmittedCell, tidied
from cmlearn.classroom.notebooks.syntax import bound, parse

_ALIKE = 0.6
_CHARACTERS_COMPARED = 400
_MOST_COMPARED = 50


def is_untouched(theirs: SubmittedCell, ours: MasterCell) -> bool:
    """Blank, or as we released it in any version. Its checksum tells even of one that was lost."""
    if theirs.source == ours.released or tidied(theirs.source) in {"", *ours.versions}:
        return True
    if ours.name and theirs.name == ours.name:
        cell = {"cell_type": theirs.kind, "source": theirs.source}
        with suppress(KeyError, TypeError, ValueError, OverflowError):
            node = from_dict(cell | {"metadata": {"nbgrader": theirs.nbgrader}})
            return compute_checksum(node) == theirs.nbgrader["checksum"]
    return False


def was_edited(ours: MasterCell, theirs: SubmittedCell) -> bool:
    """By the student, that is, and not by an instructor who has since corrected it."""
    as_ours = is_untouched(theirs, ours) or tidied(theirs.source) == tidied(ours.source)
    return not (as_ours and theirs.source.strip())


class Matching:
    """`found` gives, for a master's cell, the student's. `strangers` are the student's others."""

    def __init__(self, notebook: Master, cells: Sequence[SubmittedCell]) -> None:
        self._masters = notebook.cells
        self._released = notebook.texts
        self.found: dict[MasterCell, SubmittedCell] = {}
        self.strangers = {cell: position for position, cell in enumerate(cells)}
        self._position = dict(self.strangers)
        self._match_on(lambda master: master.name, lambda cell: cell.name)
        self._match_on(lambda master: master.node.get("id"), lambda cell: cell.id)
        self._match_on(lambda master: tidied(master.released), lambda cell: tidied(cell.source))
        self._match_on_definitions()
        self.certain = set(self.found)
        self._match_on_place()
        self._match_stray_prose()

    def _take(self, master: MasterCell, cell: SubmittedCell) -> None:
        self.found[master] = cell
        del self.strangers[cell]

    def _missing(self) -> list[MasterCell]:
        return [master for master in self._masters if master not in self.found]

    def _match_on(
        self, ours: Callable[[MasterCell], Hashable], theirs: Callable[[SubmittedCell], Hashable]
    ) -> None:
        by_key, wanted = defaultdict(list), defaultdict(list)
        for cell in self.strangers:
            by_key[theirs(cell)].append(cell)
        for master in self._missing():
            wanted[ours(master)].append(master)
        for key, masters in wanted.items():
            copies = by_key[key] if key else []
            if len(masters) == len(copies):
                for master, cell in zip(masters, copies, strict=True):
                    self._take(master, cell)
            elif len(masters) == 1 and copies:  # Between several, only their places can tell.
                self._take(masters[0], _best_copy(masters[0], copies))

    def _match_on_definitions(self) -> None:
        for master in self._missing():
            if master.role is Role.ANSWER:
                candidates = [*self._in_place_of(master), *self.strangers]
                defining = (c for c in candidates if c.kind == "code" and defines(c.source, master))
                if cell := next(defining, None):
                    self._take(master, cell)

    def _match_on_place(self) -> None:
        """First the cells that look like the master's; then any at all, for an answer."""
        for least, roles in ((_ALIKE, set(Role)), (0, {Role.ANSWER})):
            for master in self._missing():
                nearby = self._in_place_of(master) if master.role in roles else []
                likeness = {cell: _likeness(cell.source, master.released) for cell in nearby}
                if likeness and likeness[best := max(likeness, key=likeness.__getitem__)] >= least:
                    self._take(master, best)

    def _match_stray_prose(self) -> None:
        """Better that a person reads the wrong cell than that a written answer is called blank."""
        for master in self._missing():
            if master.role is Role.ANSWER and master.kind == "markdown":
                prose = [cell for cell in self.strangers if self._could_be(cell, master)]
                if prose:
                    self._take(master, max(prose, key=lambda cell: len(cell.source)))

    def _could_be(self, cell: SubmittedCell, master: MasterCell) -> bool:
        """A copy of some other cell of the master's could not."""
        text = tidied(cell.source)
        is_others = text in self._released and text not in master.versions
        return cell.kind == master.kind and bool(text) and not is_others

    def _in_place_of(self, master: MasterCell) -> list[SubmittedCell]:
        """The strangers of its kind that lie between its nearest known neighbours."""
        index = self._masters.index(master)
        start = self._first_position(self._masters[:index][::-1], -1)
        end = self._first_position(self._masters[index:], len(self._position))
        between = (cell for cell, position in self.strangers.items() if start < position < end)
        return [cell for cell in between if self._could_be(cell, master)][:_MOST_COMPARED]

    def _first_position(self, masters: Sequence[MasterCell], otherwise: int) -> int:
        return next((self._position[self.found[m]] for m in masters if m in self.found), otherwise)


def defines(source: str, answer: MasterCell) -> bool:
    return bool(answer.tested and answer.tested & bound(parse(source)))


def _best_copy(master: MasterCell, copies: list[SubmittedCell]) -> SubmittedCell:
    """Of answers, the last real one, as when the notebook is run. Of others, one left as it was."""
    if master.role is not Role.ANSWER:
        return max(copies, key=lambda cell: tidied(cell.source) in master.versions)
    return max(
        reversed(copies),
        key=lambda cell: (not is_untouched(cell, master), defines(cell.source, master)),
    )


def _likeness(first: str, second: str) -> float:
    return SequenceMatcher(
        None, first[:_CHARACTERS_COMPARED], second[:_CHARACTERS_COMPARED]
    ).ratio()
