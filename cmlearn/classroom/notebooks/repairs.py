"""Rebuild a submission in the master's order, keeping all of the student's work."""

import ast
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from textwrap import indent
from typing import Any

from cmlearn.classroom.notebooks.masters import Master, MasterCell, Role
from cmlearn.classroom.notebooks.matching import Matching, defines, is_untouched, was_edited
from cmlearn.classroom.notebooks.parsing import SubmittedCell, Unreadable
from cmlearn.classroom.notebooks.repair_notes import describe_repairs
from cmlearn.classroom.notebooks.steps import answers_checked
from cmlearn.classroom.notebooks.syntax import bound, is_placeholder, parse


@dataclass(eq=False)
class Cell:
    kind: str
    source: str
    master: MasterCell | None = None  # None, if the student added it
    attachments: dict[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.master.name if self.master else ""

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
        if ours in answers and ours.kind == "code" and _is_blank(ours, theirs):
            # A blank answer cell must not overwrite an answer given in another cell above it.
            answering = (i for i, cell in enumerate(cells) if _answers(cell, ours))
            cells.insert(next(answering, len(cells)), Cell(ours.kind, ours.source, ours))
        else:
            cells += _typed_into_check(ours, theirs, cells)
            cells += _restored(ours, theirs)
        cells += map(_own, added[ours])
    strayed = _gather_written_answers(cells)
    return cells, list(describe_repairs(master, matching, submitted, strayed))


def _own(cell: SubmittedCell, master: MasterCell | None = None) -> Cell:
    return Cell(master.kind if master else cell.kind, cell.source, master, cell.attachments)


def _added_after(
    matching: Matching, submitted: Sequence[SubmittedCell], master: Master
) -> dict[MasterCell | None, list[SubmittedCell]]:
    """A student's own cell stays with the cell above it. Blanks and copies are dropped."""
    master_of = {theirs: ours for ours, theirs in matching.found.items()}
    named = [cell for cell in master.cells if cell.name]
    added: dict[MasterCell | None, list[SubmittedCell]] = defaultdict(list)
    above = None
    for cell in submitted:
        if cell in master_of:
            above = master_of[cell]
        elif not (cell.self_study or any(is_untouched(cell.source, ours) for ours in named)):
            added[above].append(cell)
    return added


def _is_blank(ours: MasterCell, theirs: SubmittedCell | None) -> bool:
    return theirs is None or is_untouched(theirs.source, ours)


def _restored(ours: MasterCell, theirs: SubmittedCell | None) -> list[Cell]:
    original = Cell(ours.kind, ours.source, ours)
    if theirs is None or _is_blank(ours, theirs):
        return [original]
    if ours.role is not Role.LOCKED:
        return [_own(theirs, ours)]
    # Some editors ignore the lock. An import or an answer typed there still counts.
    adds_names = bound(parse(theirs.source)) - bound(parse(ours.source))
    keep = theirs.kind == "code" and adds_names and was_edited(ours, theirs)
    return [_own(theirs), original] if keep else [original]


def _typed_into_check(
    test: MasterCell, theirs: SubmittedCell | None, above: Sequence[Cell]
) -> list[Cell]:
    """`cm.check("choice", "d")` showed the student a pass. It counts, failing any other."""
    if not (theirs and test.steps and was_edited(test, theirs)):
        return []
    own = (cell.source for cell in above if cell.kind == "code" and cell.is_students)
    answered = bound(each for source in own for each in parse(source) if not is_placeholder(each))
    typed = answers_checked(theirs.source)
    return [
        Cell("code", f"{asked.id} = {ast.unparse(typed[exercise])}")
        for exercise, asked in answers_checked(test.released).items()
        if exercise in typed and isinstance(asked, ast.Name) and asked.id not in answered
        if ast.dump(typed[exercise]) != ast.dump(asked)
    ]


def _answers(cell: Cell, answer: MasterCell) -> bool:
    """It may be a new cell, or one of ours that the answer was merged into."""
    ours_too = cell.master and cell.master.defines & answer.tested
    return (
        cell.kind == "code" and cell.is_students and not ours_too and defines(cell.source, answer)
    )


def _gather_written_answers(cells: list[Cell]) -> list[MasterCell]:
    """Fill each blank one with what the student wrote around it, so that a person reads that."""
    filled = []
    for index, cell in enumerate(cells):
        if not (ours := cell.master) or ours.role is not Role.ANSWER:
            continue
        around = [] if cell.kind == "code" or cell.is_students else _around(cells, index)
        if text := "\n\n".join(filter(None, map(_added_text, around))):
            pictures = {name: data for each in around for name, data in each.attachments.items()}
            cells[index] = Cell(ours.kind, text, ours, pictures)
            filled.append(ours)
    return filled


def _around(cells: Sequence[Cell], answer: int) -> list[Cell]:
    """The question and what follows it, but for code that is past the next supplied cell."""
    question = next((i for i in reversed(range(answer)) if cells[i].master), 0)
    added = list(takewhile(lambda cell: not cell.master, cells[answer + 1 :]))
    further = takewhile(lambda cell: not cell.name, cells[answer + 1 + len(added) :])
    above = (cell for cell in cells[question:answer] if not cell.name)
    return [*above, *added, *(cell for cell in further if cell.kind != "code")]


def _added_text(cell: Cell) -> str:
    supplied = set(cell.master.source.splitlines()) if cell.master else set()
    text = "\n".join(line for line in cell.source.splitlines() if line not in supplied).strip()
    return indent(text, "    ") if cell.kind == "code" else text
