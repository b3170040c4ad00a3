"""Run a repaired notebook from the top, and mark it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from cmlearn.checking.functions import Implement
from cmlearn.classroom.course import digest
from cmlearn.classroom.grading.judging import judge
from cmlearn.classroom.grading.records import Mark
from cmlearn.classroom.notebooks.masters import MasterCell, Role
from cmlearn.classroom.notebooks.repairs import Cell
from cmlearn.classroom.notebooks.steps import Check, Step
from cmlearn.classroom.notebooks.syntax import bound, definitions, numbers_set, only_shows, parse
from cmlearn.classroom.results import ItemStatus
from cmlearn.classroom.sandbox.replies import Reply
from cmlearn.classroom.sandbox.session import Session
from cmlearn.classroom.sandbox.watchdog import Stopped

# After this many cells' worth of time, the cells that a student added are run only for what they
# define; after twice as long, not at all.
_PATIENCE = 12
_GRADERS_FAULTS = ("ModuleNotFoundError", "FileNotFoundError", "PermissionError")
_UNDEFINED = re.compile(r"NameError: name '(\w+)' is not defined")


class Run:
    """`replies` holds what each cell showed, and `marks` what each graded cell earned."""

    def __init__(self, cells: Sequence[Cell], session: Session) -> None:
        self._cells = cells
        self._session = session
        self._named = {cell.name: cell for cell in cells if cell.name}
        self._errors: dict[MasterCell, str] = {}
        self.replies: dict[Cell, Reply] = {}
        self.marks: dict[str, Mark] = {}
        self.notes: list[str] = []
        steps = (step for cell in cells if cell.master for step in cell.master.steps)
        self._harmless = {"cm", "print", *filter(None, map(_function_checked, steps))}

    def complete(self) -> None:
        for cell in self._cells:
            if cell.master and cell.master.steps:
                self._test(cell.master)
            elif cell.kind == "code" and not self._is_demonstration(cell):
                self._run(cell)
            if cell.master and cell.master.points is not None and not cell.master.steps:
                self.marks[cell.master.name] = _by_hand(cell, cell.master)
        self._try_again()

    def _is_demonstration(self, cell: Cell) -> bool:
        """A supplied cell that only draws or prints can change no mark, and takes the most time."""
        supplied = cell.master and cell.master.role is Role.SUPPLIED and not cell.is_students
        return bool(supplied) and only_shows(cell.source, self._harmless)

    def _run(self, cell: Cell) -> None:
        spent = 0 if cell.master else self._session.seconds / self._session.limits.seconds
        source = definitions(cell.source) if spent > _PATIENCE else cell.source
        if not source or spent > 2 * _PATIENCE:
            return
        try:
            self.replies[cell] = reply = self._session.run("cell", source)
        except Stopped as stop:
            self.replies[cell] = Reply(error=f"Stopped: {stop}")
            self.notes.append(f"{self._label(cell)} did not finish. {stop}")
            return
        if not cell.is_students and reply.error.startswith(_GRADERS_FAULTS):
            self.notes.append(f"{self._label(cell)}, which was supplied, failed: {reply.error}")

    def _label(self, cell: Cell) -> str:
        return f"Cell {self._cells.index(cell) + 1}" + (f" ({cell.name})" if cell.name else "")

    def _test(self, test: MasterCell) -> None:
        mark, self._errors[test] = judge(test, self._session)
        if answer := self._named.get(test.answer):
            error = self.replies.get(answer, Reply()).error
            self._errors[test] += error
            mark = _in_view_of(mark, answer, error)
        earlier = self.marks.get(test.name)
        if earlier is None or _rank(mark) > _rank(earlier):
            self.marks[test.name] = mark

    def _try_again(self) -> None:
        """Cells are run in any order in Jupyter, so an answer or helper may be below its test."""
        tests = [
            cell.master
            for index, cell in enumerate(self._cells)
            if cell.master and cell.master.steps and self._deserves_another(cell.master, index)
        ]
        if tests:
            for cell, reply in list(self.replies.items()):
                if _UNDEFINED.match(reply.error):
                    self._run(cell)
        for test in tests:
            self._test(test)

    def _deserves_another(self, test: MasterCell, index: int) -> bool:
        mark = self.marks[test.name]
        if mark.status is ItemStatus.PASSED:
            return False
        later = [cell for cell in self._cells[index:] if cell.kind == "code" and cell.is_students]
        defined = [(cell, bound(parse(cell.source))) for cell in later]
        undefined = set(_UNDEFINED.findall(self._errors[test]))
        if any(names & undefined - test.tested for _, names in defined):
            return True
        # Against a hidden test, a second value would be a second guess. Nobody guesses a function.
        guessable = test.source != test.released and not all(map(_function_checked, test.steps))
        if guessable and not undefined and mark.status is not ItemStatus.NOT_ATTEMPTED:
            return False
        return any(
            test.tested & names - (cell.master.defines if cell.master else set())
            for cell, names in defined
        )


def _function_checked(step: Step) -> str | None:
    if isinstance(step, Check) and isinstance(step.exercise, Implement):
        return step.expression
    return None


def _by_hand(cell: Cell, master: MasterCell) -> Mark:
    if master.role is Role.ANSWER and not cell.is_students:
        return Mark(ItemStatus.NOT_ATTEMPTED, 0.0, answer=digest(cell.source))
    return Mark(ItemStatus.PENDING, None, answer=digest(cell.source))


def _in_view_of(mark: Mark, answer: Cell, error: str) -> Mark:
    """A failed test says more once it is known what became of the answer cell."""
    mark = replace(mark, answer=digest(answer.source))
    if mark.status in (ItemStatus.PASSED, ItemStatus.PARTIAL):
        return mark
    if not answer.is_students:
        return mark if mark.verdict else replace(mark, status=ItemStatus.NOT_ATTEMPTED)
    if answer.master and (changed := _numbers_changed(answer.master, answer.source)):
        detail = "Your cell's numbers are not the assignment's, which are:\n" + "\n".join(changed)
        return replace(mark, verdict=None, detail=detail)
    if not error:
        return mark
    verdict = mark.verdict if mark.status is ItemStatus.FAILED else None
    detail = f"Your answer cell had an error.\n{error}"
    return replace(mark, status=ItemStatus.FAILED, verdict=verdict, detail=detail)


def _numbers_changed(answer: MasterCell, source: str) -> list[str]:
    """A diagnosis that assumes the question's numbers would mislead a student who used others."""
    given, used = numbers_set(answer.released), numbers_set(source)
    changed = (name for name in given if used.get(name, given[name]) != given[name])
    return [f"{name} = {given[name]}" for name in sorted(changed) if name not in answer.tested]


def _rank(mark: Mark) -> tuple[float, bool]:
    return mark.points or 0.0, mark.status is not ItemStatus.NOT_ATTEMPTED and bool(mark.verdict)
