"""Rebuild a submission in the master's order, keeping all of the student's work."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from itertools import takewhile
from textwrap import indent
from typing import Any

from cmlearn.classroom.notebooks.masters import Master, MasterCell, Role, answers_checked
from cmlearn.classroom.notebooks.matching import Matching, defines, is_untouched, was_edited
from cmlearn.classroom.notebooks.parsing import SubmittedCell, UnreadableNotebook, tidied
from cmlearn.classroom.notebooks.syntax import bound, is_placeholder, parse

_MOST_NAMED = 5
_BESIDE = "Added beside this cell:"


@dataclass(eq=False)
class Cell:
    kind: str
    source: str
    master: MasterCell | None = None  # None, if the assignment has no such cell
    saved: SubmittedCell | None = None  # as it was handed in
    attachments: dict[str, Any] = field(default_factory=dict)
    is_students: bool = True  # False for text that we released, in any version
    saw_pass: bool = False  # of a test: the saved notebook shows its `cm.check` passing

    @property
    def name(self) -> str:
        return self.master.name if self.master else ""

    @property
    def number(self) -> int:
        return self.saved.number if self.saved else 0

    @property
    def is_test(self) -> bool:
        return bool(self.master and self.master.steps)

    @property
    def saw_no_error(self) -> bool:
        """The student ran it as it was released, and it raised nothing."""
        if not (self.master and self.saved and self.saved.was_run):
            return False
        return not self.saved.shows_an_error and not was_edited(self.master, self.saved)


def as_released(master: Master) -> list[Cell]:
    return [_supplied(cell) for cell in master.cells]


def repair(master: Master, submitted: Sequence[SubmittedCell]) -> tuple[list[Cell], list[str]]:
    """The cells to run, and a sentence for each kind of repair."""
    matching = Matching(master, submitted)
    answers = {cell for cell in master.cells if cell.role is Role.ANSWER}
    if not answers & matching.certain and 2 * len(matching.certain) < len(master.cells):
        raise UnreadableNotebook(f"The notebook has none of the answer cells of {master.name}.")
    added = _added_after(matching, submitted, master)
    cells = added[None]
    for ours in master.cells:
        theirs = matching.found.get(ours)
        if theirs and not _is_ours(theirs, ours, master):
            cells += _typed_into_check(ours, theirs, cells)
            cells += _edited(ours, theirs)
        elif ours in answers and ours.kind == "code":
            # A blank answer cell must not overwrite an answer given in another cell above it.
            answering = (i for i, cell in enumerate(cells) if _answers(cell, ours))
            cells.insert(next(answering, len(cells)), _supplied(ours, theirs))
        else:
            cells.append(_supplied(ours, theirs))
        cells += added[ours]
    _note_saved_passes(cells, submitted)
    strayed = _gather_hand_marked_answers(cells, master)
    return cells, list(_describe_repairs(master, matching, submitted, strayed))


def _supplied(ours: MasterCell, theirs: SubmittedCell | None = None) -> Cell:
    return Cell(ours.kind, ours.source, ours, theirs, is_students=False)


def _own(cell: SubmittedCell, master: MasterCell | None = None) -> Cell:
    return Cell(master.kind if master else cell.kind, cell.source, master, cell, cell.attachments)


def _is_ours(theirs: SubmittedCell, ours: MasterCell, master: Master) -> bool:
    """Code that is supplied elsewhere could still be the answer here. Prose could not."""
    as_prose = ours.kind != "code" and tidied(theirs.source) in master.texts
    return is_untouched(theirs, ours) or theirs.source == ours.source or as_prose


def _added_after(
    matching: Matching, submitted: Sequence[SubmittedCell], master: Master
) -> dict[MasterCell | None, list[Cell]]:
    """A student's own cell stays with the cell above it. Blanks and copies are dropped."""
    master_of = {theirs: ours for ours, theirs in matching.found.items()}
    named = [cell for cell in master.cells if cell.name]
    added: dict[MasterCell | None, list[Cell]] = defaultdict(list)
    above = None
    for cell in submitted:
        if cell in master_of:
            above = master_of[cell]
        elif not (cell.self_study or any(is_untouched(cell, ours) for ours in named)):
            is_students = tidied(cell.source) not in master.texts
            if is_students or cell.kind == "code":  # An answer may rely on code that has gone.
                added[above].append(replace(_own(cell), is_students=is_students))
    return added


def _edited(ours: MasterCell, theirs: SubmittedCell) -> list[Cell]:
    if ours.role is not Role.LOCKED:
        return [_own(theirs, ours)]
    # Some editors ignore the lock. An import or an answer typed there still counts.
    adds_names = bound(parse(theirs.source)) - bound(parse(ours.source))
    keep = theirs.kind == "code" and adds_names and was_edited(ours, theirs)
    return [_own(theirs), _supplied(ours, theirs)] if keep else [_supplied(ours, theirs)]


def _note_saved_passes(cells: Sequence[Cell], submitted: Sequence[SubmittedCell]) -> None:
    """A check may have been run in its own cell, in a copy of that, or in any other."""
    passing = [cell for cell in submitted if cell.shows_a_pass]
    passed = {exercise for cell in passing for exercise in answers_checked(cell.source)}
    for cell in cells if passing else ():
        if cell.is_test:
            named = (each for each in answers_checked(cell.source) if each.startswith("Constant"))
            cell.saw_pass = cell.saved in passing or not passed.isdisjoint(named)


def _typed_into_check(test: MasterCell, theirs: SubmittedCell, above: Sequence[Cell]) -> list[Cell]:
    """`cm.check("choice", "d")` showed the student a pass. It counts, failing any other."""
    if not (test.steps and was_edited(test, theirs)):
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


def _gather_hand_marked_answers(cells: list[Cell], master: Master) -> list[MasterCell]:
    """A person reads one cell, so it gets what was added around it. Gives those that were blank."""
    filled = []
    for index, cell in enumerate(cells):
        ours = cell.master
        if not ours or ours.role is not Role.ANSWER:
            continue
        if cell.kind == "code" and ours.points is None:
            continue
        around = _around(cells, index, near_only=cell.is_students)
        if not (text := "\n\n".join(filter(None, (_added_text(each, master) for each in around)))):
            continue
        text = f"{_BESIDE}\n\n{text}" if cell.is_students else text
        if cell.kind == "code":
            text = f"{cell.source}\n{indent(text, '# ')}"
        elif cell.is_students:
            text = f"{cell.source}\n\n{text}"
        saved = cell.saved if cell.is_students else None
        cells[index] = Cell(ours.kind, text, ours, saved, _pictures(cell, around))
        filled += [] if cell.is_students else [ours]
    return filled


def _around(cells: Sequence[Cell], answer: int, near_only: bool) -> list[Cell]:
    """The question and what follows it, but for code that is past the next supplied cell."""
    question = next((i for i in reversed(range(answer)) if cells[i].master), 0)
    added = list(takewhile(lambda cell: not cell.master, cells[answer + 1 :]))
    further = takewhile(lambda cell: not cell.name, cells[answer + 1 + len(added) :])
    above = [cell for cell in cells[question:answer] if not cell.name]
    if near_only:
        return [cell for cell in (*above, *added) if not cell.master]
    return [*above, *added, *(cell for cell in further if cell.kind != "code")]


def _pictures(answer: Cell, around: Iterable[Cell]) -> dict[str, Any]:
    """Those that were pasted into them or drawn by them. Each cell may have its own image.png."""
    pictures = dict(answer.attachments)
    for saved in (cell.saved for cell in around if cell.is_students and cell.saved):
        for name, bundle in (*saved.attachments.items(), *(("saved", s) for s in saved.shown())):
            pictures[f"{len(pictures)}-{name}" if name in pictures else name] = bundle
    return pictures


def _added_text(cell: Cell, master: Master) -> str:
    if not cell.is_students:
        return ""
    supplied = set("\n".join(master.texts).splitlines()) if cell.master else set()
    lines = (line for line in cell.source.splitlines() if line.rstrip() not in supplied)
    text = "\n".join(lines).strip()
    return indent(text, "    ") if cell.kind == "code" else text


def _describe_repairs(
    master: Master,
    matching: Matching,
    submitted: Sequence[SubmittedCell],
    strayed: list[MasterCell],
) -> Iterator[str]:
    named = [cell for cell in master.cells if cell.name]
    found = {ours: matching.found[ours] for ours in named if ours in matching.found}
    copied = {cell.name for cell in matching.strangers}
    repairs = {
        "Missing cells were put back": [ours for ours in named if ours not in found],
        "Cells that had lost their labels were recognised": [
            ours for ours, theirs in found.items() if theirs.name != ours.name
        ],
        "Copied cells were sorted out": [ours for ours in found if ours.name in copied],
        "Moved cells were put back in order": _moved(found, submitted),
        "Written answers were found beside their cells": strayed,
        "Cells were changed back to their own type": [
            ours for ours, theirs in found.items() if theirs.kind != ours.kind
        ],
        "Locked cells that had been edited were restored": [
            ours
            for ours, theirs in found.items()
            if ours.role is Role.LOCKED and was_edited(ours, theirs)
        ],
    }
    return (f"{what}: {_listed(cells)}." for what, cells in repairs.items() if cells)


def _moved(
    found: dict[MasterCell, SubmittedCell], submitted: Sequence[SubmittedCell]
) -> list[MasterCell]:
    ours = list(found)
    theirs = [cell for cell in submitted if cell in found.values()]
    runs = SequenceMatcher(None, list(found.values()), theirs).get_matching_blocks()
    in_order = {cell for start, _, size in runs for cell in ours[start : start + size]}
    return [cell for cell in ours if cell not in in_order]


def _listed(cells: Iterable[MasterCell]) -> str:
    names = [cell.name for cell in cells]
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
