"""Rebuild a submission in the master's order, keeping all of the student's work."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from nbformat import NotebookNode
from nbgrader.utils import compute_checksum

from cmlearn.classroom.grading.masters import Master, MasterCell, Role
from cmlearn.classroom.grading.matching import Matching, defines, is_untouched, same_text
from cmlearn.classroom.grading.reading import SubmittedCell, Unreadable
from cmlearn.classroom.syntax import bound, parse

_MOST_NAMED = 5


@dataclass(eq=False)
class Cell:
    kind: str
    source: str
    master: MasterCell | None = None  # None, if the student added it
    attachments: dict[str, Any] = field(default_factory=dict)

    @property
    def is_students(self) -> bool:
        return self.master is None or self.source != self.master.source


def as_released(master: Master) -> list[Cell]:
    return [Cell(cell.kind, cell.source, cell) for cell in master.cells]


def repair(master: Master, submitted: Sequence[SubmittedCell]) -> tuple[list[Cell], list[str]]:
    """The cells to run, and a sentence for each kind of repair."""
    matching = Matching(master.cells, submitted)
    answers = {cell for cell in master.cells if cell.role is Role.ANSWER}
    if not answers & matching.certain and 2 * len(matching.certain) < len(master.cells):
        raise Unreadable(f"The notebook has none of the answer cells of {master.name}.")
    added = _added_after(matching, submitted, master)
    cells = [_own(cell) for cell in added[None]]
    for ours in master.cells:
        theirs = matching.found.get(ours)
        if ours.role is not Role.ANSWER or (theirs and not is_untouched(theirs.source, ours)):
            cells += _restored(ours, theirs)
        elif ours.kind == "code":
            # A blank answer cell must not overwrite an answer given in a new cell above it.
            answering = (i for i, cell in enumerate(cells) if _answers(cell, ours))
            cells.insert(next(answering, len(cells)), Cell(ours.kind, ours.source, ours))
        else:
            cells.append(_written_nearby(ours, cells, added[ours]))
        cells += map(_own, added[ours])
    return cells, list(_report(master, matching, submitted))


def _own(cell: SubmittedCell, master: MasterCell | None = None) -> Cell:
    return Cell(master.kind if master else cell.kind, cell.source, master, cell.attachments)


def _added_after(
    matching: Matching, submitted: Sequence[SubmittedCell], master: Master
) -> dict[MasterCell | None, list[SubmittedCell]]:
    """A student's own cell stays with the cell above it. Unchanged copies are dropped."""
    master_of = {theirs: ours for ours, theirs in matching.found.items()}
    named = [cell for cell in master.cells if cell.name]
    added: dict[MasterCell | None, list[SubmittedCell]] = defaultdict(list)
    above = None
    for cell in submitted:
        if cell in master_of:
            above = master_of[cell]
        elif cell.source.strip() and not any(is_untouched(cell.source, ours) for ours in named):
            added[above].append(cell)
    return added


def _restored(ours: MasterCell, theirs: SubmittedCell | None) -> list[Cell]:
    original = Cell(ours.kind, ours.source, ours)
    if theirs is None or same_text(theirs.source, ours.released):
        return [original]
    if ours.role is not Role.LOCKED:
        return [_own(theirs, ours)]
    # Some editors ignore the lock. An import or an answer typed there still counts.
    adds_names = bound(parse(theirs.source)) - bound(parse(ours.source))
    keep = theirs.kind == "code" and adds_names and _was_edited(ours, theirs)
    return [_own(theirs), original] if keep else [original]


def _answers(cell: Cell, answer: MasterCell) -> bool:
    return cell.master is None and cell.kind == "code" and defines(cell.source, answer)


def _written_nearby(ours: MasterCell, above: list[Cell], below: list[SubmittedCell]) -> Cell:
    """For a blank written answer: the student's prose beside it, or at the end of the question."""
    if below and below[0].kind == ours.kind:
        return _own(below.pop(0), ours)
    if above and (question := above[-1]).kind == ours.kind:
        if question.master is None:
            return replace(above.pop(), master=ours)
        before, found, after = question.source.partition(question.master.source or " ")
        if found and not before and after.strip():
            return Cell(ours.kind, after.strip(), ours)
    return Cell(ours.kind, ours.source, ours)


def _was_edited(ours: MasterCell, theirs: SubmittedCell) -> bool:
    """By the student, that is, and not by an instructor who has since corrected it."""
    if same_text(theirs.source, ours.released) or same_text(theirs.source, ours.source):
        return False
    as_submitted = NotebookNode(ours.node, source=theirs.source)
    return compute_checksum(as_submitted) != theirs.checksum


def _report(
    master: Master, matching: Matching, submitted: Sequence[SubmittedCell]
) -> Iterator[str]:
    named = [cell for cell in master.cells if cell.name]
    found = {ours: matching.found[ours] for ours in named if ours in matching.found}
    copied = {cell.name for cell in matching.strangers}
    position = {cell: index for index, cell in enumerate(submitted)}
    repairs = {
        "Missing cells were put back": [ours for ours in named if ours not in found],
        "Cells that had lost their labels were recognised": [
            ours for ours, theirs in found.items() if theirs.name != ours.name
        ],
        "Copied cells were sorted out": [ours for ours in found if ours.name in copied],
        "Moved cells were put back in order": [
            first
            for first, second in pairwise(found)
            if position[found[first]] > position[found[second]]
        ],
        "Cells were changed back to their own type": [
            ours for ours, theirs in found.items() if theirs.kind != ours.kind
        ],
        "Locked cells that had been edited were restored": [
            ours
            for ours, theirs in found.items()
            if ours.role is Role.LOCKED and _was_edited(ours, theirs)
        ],
    }
    return (f"{what}: {_listed(cells)}." for what, cells in repairs.items() if cells)


def _listed(cells: Iterable[MasterCell]) -> str:
    names = [cell.name for cell in cells]
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
