"""Find each of the master's cells in a submission, by the best evidence that is left."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from difflib import SequenceMatcher

from nbformat import NotebookNode
from nbgrader.utils import compute_checksum

from cmlearn.classroom.notebooks.masters import MasterCell, Role
from cmlearn.classroom.notebooks.parsing import SubmittedCell
from cmlearn.classroom.notebooks.syntax import bound, parse

_ALIKE = 0.6
_CHARACTERS_COMPARED = 400
_MOST_COMPARED = 50


def same_text(first: str, second: str) -> bool:
    """But for the trailing spaces and blank lines that editors tidy away."""
    return first == second or _tidied(first) == _tidied(second)


def is_untouched(source: str, master: MasterCell) -> bool:
    return not source.strip() or same_text(source, master.released)


def was_edited(ours: MasterCell, theirs: SubmittedCell) -> bool:
    """By the student, that is, and not by an instructor who has since corrected it."""
    if same_text(theirs.source, ours.released) or same_text(theirs.source, ours.source):
        return False
    as_submitted = NotebookNode(ours.node, source=theirs.source)
    return compute_checksum(as_submitted) != theirs.checksum


class Matching:
    """`found` gives, for a master's cell, the student's. `strangers` are the student's others."""

    def __init__(self, masters: Sequence[MasterCell], cells: Sequence[SubmittedCell]) -> None:
        self._masters = masters
        self._released = {_tidied(master.released) for master in masters}
        self.found: dict[MasterCell, SubmittedCell] = {}
        self.strangers = {cell: position for position, cell in enumerate(cells)}
        self._position = dict(self.strangers)
        self._match_on(lambda master: master.name, lambda cell: cell.name)
        self._match_on(lambda master: master.node.get("id"), lambda cell: cell.id)
        self._match_on(lambda master: _tidied(master.released), lambda cell: _tidied(cell.source))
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
            if key and len(masters) == 1 and by_key[key]:
                self._take(masters[0], _best_copy(masters[0], by_key[key]))
            elif key and len(masters) == len(by_key[key]):  # Otherwise only their places can tell.
                for master, cell in zip(masters, by_key[key], strict=True):
                    self._take(master, cell)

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
        text = _tidied(cell.source)
        is_others = text in self._released and text != _tidied(master.released)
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
        return max(copies, key=lambda cell: same_text(cell.source, master.released))
    if len(copies) == 1:
        return copies[0]
    return max(
        reversed(copies),
        key=lambda cell: (not is_untouched(cell.source, master), defines(cell.source, master)),
    )


def _tidied(source: str) -> str:
    return "\n".join(filter(None, map(str.rstrip, source.splitlines())))


def _likeness(first: str, second: str) -> float:
    return SequenceMatcher(
        None, first[:_CHARACTERS_COMPARED], second[:_CHARACTERS_COMPARED]
    ).ratio()
