"""Run a repaired notebook from the top, and mark it. Points come only from tests that passed."""

import math
import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches

from cmlearn.checking.calling import CallResult, Case
from cmlearn.checking.functions import Implement
from cmlearn.checking.plain import Plain, is_number
from cmlearn.checking.values import ValueExercise
from cmlearn.checking.verdict import Status, Verdict, as_text
from cmlearn.classroom.course import digest
from cmlearn.classroom.grading.credit import KINDS, kind_for_function, kind_for_value
from cmlearn.classroom.grading.records import Mark
from cmlearn.classroom.notebooks import syntax
from cmlearn.classroom.notebooks.masters import Check, Master, MasterCell, Role, Statement, Step
from cmlearn.classroom.notebooks.repairs import Cell
from cmlearn.classroom.results import Hold, HoldReason, ItemStatus
from cmlearn.classroom.sandbox import NO_THREADS, TOO_NARROW, Stopped
from cmlearn.classroom.sandbox.session import Failure, Reply, Session, read_call_results, read_value

# After this many cells' worth of time, the cells that a student added are run only for what they
# define; after twice as long, not at all.
_PATIENCE = 12
_LIMITS_FOR_A_CHECK = 6  # All the calls of one check may take this many times as long as a cell.
_MAX_ANSWER_CHARACTERS = 10_000
_UNDEFINED = re.compile(r"NameError: name '(\w+)' is not defined")
# Another version of a library, or of Python, has other functions.
_NO_LIBRARY = re.compile(
    r"(ModuleNotFound|Import)Error|AttributeError: (module '(?!cmlearn)|`np\.)"
)
_NO_ACCESS = re.compile(r"Not run|[\w.]*(OS|FileNotFound|Permission|URL|Connection)Error|.*\[Errno")
# What fails only in the WebAssembly sandbox: 64-bit integers, processes and the like.
_NOT_IN_WASM = re.compile(
    rf"{TOO_NARROW}|bounds for int32|convert to C (long|ssize_t)|'int64'\) to dtype\('int32'"
    rf"|{NO_THREADS}|(?i:emscripten)"
)


class Run:
    """`replies` holds what each cell showed, and `marks` what each graded cell earned."""

    def __init__(self, master: Master, cells: Sequence[Cell], session: Session) -> None:
        self.cells = cells
        self.session = session
        self._named = {cell.name: cell for cell in cells if cell.name}
        self._course_names = syntax.bound(syntax.parse("\n".join(master.imports)))
        self._code = [cell for cell in cells if cell.kind == "code" and not cell.is_test]
        self._results_used = {
            cell: used
            for cell in self._code
            if cell.is_students and (used := syntax.results_used(cell.source, cell.number))
        }
        self.tests: dict[Cell, TestRun] = {}
        self.replies: dict[Cell, Reply] = {}
        self.marks: dict[str, Mark] = {}
        self.notes: list[str] = []
        steps = (step for cell in master.cells for step in cell.steps)
        self._harmless = frozenset({"cm", "print", *(s.source for s in steps if _calls_answer(s))})

    def complete(self, every_cell: bool = False) -> None:
        every_cell = every_cell or bool(self._results_used)
        with self.session:
            for cell in self.cells:
                if cell.is_test:
                    self._test(cell)
                elif cell.kind == "code" and (every_cell or not self._is_demonstration(cell)):
                    self._run_after_the_results_it_uses(cell)
            self._try_again()
        for cell in self.cells:
            if cell.master and cell.master.points is not None:
                self.marks[cell.name] = self._mark(cell, cell.master)

    def label(self, cell: Cell) -> str:
        return f"Cell {self.cells.index(cell) + 1}" + (f" ({cell.name})" if cell.name else "")

    def _is_demonstration(self, cell: Cell) -> bool:
        """A supplied cell that only draws or prints can change no mark, and takes the most time."""
        supplied = cell.master and cell.master.role is Role.SUPPLIED and not cell.is_students
        return bool(supplied) and syntax.only_shows(cell.source, self._harmless)

    def _run_after_the_results_it_uses(self, cell: Cell) -> None:
        if used := self._results_used.get(cell):
            for other in self._code:
                if other.number and other.number in used and other not in self.replies:
                    self._run(other)
        self._run(cell)

    def _run(self, cell: Cell) -> None:
        spent = 0 if cell.master else self.session.seconds / self.session.limits.seconds
        source = syntax.definitions(cell.source) if spent > _PATIENCE else cell.source
        number = cell.number if self._results_used else 0
        try:
            if source and spent <= 2 * _PATIENCE:
                self.replies[cell] = self.session.run("cell", source, not cell.is_students, number)
            if spent > _PATIENCE:
                self._give_up(cell, "Not run in full: the notebook had used up its time.")
        except Stopped as stop:
            self._give_up(cell, f"{'Stopped' if cell.is_students else 'Not run in full'}: {stop}")
            self.notes.append(f"{self.label(cell)} did not finish. {stop}")
            return
        if not cell.is_students and _excuse(error := self.replies.get(cell, Reply()).error):
            self.notes.append(f"{self.label(cell)}, which was supplied, failed: {error}")

    def _give_up(self, cell: Cell, why: str) -> None:
        names = frozenset().union(*map(syntax.changed, syntax.parse(cell.source)))
        self.replies[cell] = Reply(failures=(Failure(why, names),))

    def _test(self, cell: Cell) -> None:
        assert cell.master
        test, earlier = TestRun(cell.master, self.session), self.tests.get(cell)
        if earlier is None or _rank(test.mark) > _rank(earlier.mark):
            self.tests[cell] = test

    def _try_again(self) -> None:
        """Cells are run in any order in Jupyter, so an answer or helper may be below its test."""
        again = [cell for cell, test in self.tests.items() if self._deserves_another(cell, test)]
        if again:
            for cell, reply in list(self.replies.items()):
                if any(_UNDEFINED.match(error) for error, _ in reply.failures):
                    self._run(cell)
        for cell in again:
            self._test(cell)

    def _deserves_another(self, cell: Cell, test: "TestRun") -> bool:
        if test.mark.status is ItemStatus.PASSED:
            return False
        ours, below = test.master, self.cells[self.cells.index(cell) :]
        judged = test.mark.verdict and test.mark.status is not ItemStatus.NOT_ATTEMPTED
        # Against a hidden test, a second value would be a second guess. Nobody guesses a function.
        guessable = ours.source != ours.released and not all(map(_calls_answer, ours.steps))
        if (guessable or ours.asks) and judged and not _UNDEFINED.search(test.error):
            return False
        later = [each for each in below if each.kind == "code" and each.is_students]
        defined = [(each, syntax.bound(syntax.parse(each.source))) for each in later]
        undefined = set(_UNDEFINED.findall(f"{test.error} {self._answers_error(ours)}"))
        if any(names & undefined - ours.tested for _, names in defined):
            return True
        answer = self._named.get(ours.answer)
        untouched = answer and not answer.is_students and not test.mark.verdict
        blank = untouched or test.mark.status is ItemStatus.NOT_ATTEMPTED
        if guessable and not undefined and not blank:
            return False
        return any(
            ours.tested & names - (each.master.defines if each.master else set())
            for each, names in defined
        )

    def _answers_error(self, test: MasterCell) -> str:
        answer = self._named.get(test.answer)
        return self.replies[answer].error if answer in self.replies else ""

    def _mark(self, cell: Cell, ours: MasterCell) -> Mark:
        answer = self._named.get(ours.answer) if cell.is_test else cell
        if not cell.is_test:
            blank = ours.role is Role.ANSWER and not cell.is_students
            mark = Mark(ItemStatus.NOT_ATTEMPTED, 0.0) if blank else Mark(ItemStatus.PENDING, None)
        elif (mark := self.tests[cell].mark).status is not ItemStatus.PASSED:
            mark = self._explained(cell, self.tests[cell], answer)
        if answer is None:
            return mark
        if not answer.is_students:
            return replace(mark, answer=digest(answer.source))
        # The first part is all that version 0.1.0 kept, so that its marks can stand.
        version = digest(answer.saved.source if answer.saved else answer.source)
        version += "" if cell.is_test else digest(answer.source, repr(answer.attachments))
        return replace(mark, answer=version, text=answer.source[:_MAX_ANSWER_CHARACTERS])

    def _explained(self, cell: Cell, test: "TestRun", answer: Cell | None) -> Mark:
        """Points are lost for good only for a reason that lies with the student."""
        mark, causes = test.mark, self._failures_behind(test.master)
        error = self._answers_error(test.master)
        first = next((cause for cause in causes if not _UNDEFINED.match(cause[1])), None)
        if first and _UNDEFINED.match(error or test.error):  # That is only an echo of the first.
            error = ": ".join(first)
        if answer and mark.status is not ItemStatus.PARTIAL:
            mark = _in_view_of(mark, answer, error)
        hold, hidden = None, test.failed_on and test.failed_on.hidden
        if answer is None or answer.is_students or self._answered_elsewhere(answer):
            if self.session.fault:
                return replace(mark, hold=Hold(HoldReason.MACHINE_FAULT, self.session.fault))
            for where, cause in causes:
                if reason := _excuse(cause):
                    return replace(mark, hold=Hold(reason, f"{where}: {cause}"))
            if reason := _excuse(test.error):
                hold = Hold(reason, "In a hidden test." if hidden else test.error)
            elif cause := self._unsupported(bool(_UNDEFINED.search(f"{error} {test.error}"))):
                hold = Hold(HoldReason.NOT_RUNNABLE, cause)
        saw_pass = cell.saw_pass or (cell.saw_no_error and test.failed_on and not hidden)
        if saw_pass and not hold:
            told = mark.detail or (mark.verdict and as_text(mark.verdict).partition("\n")[0])
            here = ": ".join(first or ()) or error or (not hidden and test.error) or told
            hold = Hold(HoldReason.SAVED_PASS, f"The saved notebook shows a pass. Here: {here}")
        return replace(mark, hold=hold)

    def _unsupported(self, name_is_missing: bool) -> str:
        """There is no telling what a thread would have changed, or a command have led to."""
        for cell, reply in self.replies.items():
            for error, _ in reply.failures:
                if NO_THREADS in error or (name_is_missing and _NOT_IN_WASM.search(error)):
                    return f"{self.label(cell)}: {error}"
        return ""

    def _failures_behind(self, test: MasterCell) -> list[tuple[str, str]]:
        """The cell and the error of each failed statement that the tested names depend on."""
        ran = [cell for cell in self._code if cell in self.replies]
        failures = [(cell, failure) for cell in ran for failure in self.replies[cell].failures]
        if not failures:
            return []
        statements = [each for cell in ran for each in syntax.parse(cell.source)]
        names = syntax.sources_of(test.tested, statements, self._course_names)
        return [
            (self.label(cell), failure.error)
            for cell, failure in failures
            if failure.names & (names - self._course_names if cell.is_students else names)
        ]

    def _answered_elsewhere(self, answer: Cell) -> bool:
        asked = answer.master.tested if answer.master else ()
        own = (cell.source for cell in self._code if cell.is_students)
        return any(re.search(rf"\b{name}\b", source) for source in own for name in asked)


class TestRun:
    """One run of a test cell. `error` is the first that Python raised, which may be hidden."""

    def __init__(self, master: MasterCell, session: Session) -> None:
        self.master = master
        self._session = session
        self.error = ""
        self.failed_on: Statement | None = None
        self.given: Plain = None  # the last value that was judged
        self.mark = self._judge(master.steps)

    def _judge(self, steps: Sequence[Step]) -> Mark:
        verdict, value = None, None
        for done, step in enumerate(steps, start=1):
            try:
                if isinstance(step, Statement):
                    value = read_value(self._value_of(self._session.run("test", step.source)))
                    continue
                (verdict, kind), value = self._verdict(step), None
            except (Stopped, _Raised) as failure:
                self.failed_on = step if isinstance(step, Statement) else None
                return Mark(ItemStatus.FAILED, 0.0, detail=_told(step, failure))
            if not verdict.passed:
                blank = verdict.status is Status.NOT_ATTEMPTED
                status = ItemStatus.NOT_ATTEMPTED if blank else ItemStatus.FAILED
                return self._confirmed(Mark(status, 0.0, verdict, mistake_kind=kind), steps[done:])
        return _credit(value, self.master.points or 0.0, verdict)

    def _confirmed(self, mark: Mark, rest: Sequence[Step]) -> Mark:
        """A mistake earns its share only if the later tests, which are hidden, find no worse."""
        if not (rest and _share(mark)):
            return mark
        first_seen = self.error, self.failed_on, self.given
        later = self._judge(rest)
        self.error, self.failed_on, self.given = first_seen
        if later.status is ItemStatus.PASSED or _share(later) >= _share(mark):
            return mark
        if later.verdict and later.status is ItemStatus.FAILED:
            return later
        return replace(mark, mistake_kind="", detail=later.detail)

    def _value_of(self, reply: Reply) -> object:
        if reply.error:
            self.error = reply.error
            raise _Raised(reply.error)
        return reply.value

    def _verdict(self, check: Check) -> tuple[Verdict, str]:
        """And the kind of its mistake."""
        exercise, session = check.exercise, self._session
        allowed = _LIMITS_FOR_A_CHECK * session.limits.seconds
        deadline = session.seconds + allowed
        batches: list[list[CallResult]] = []

        def run(cases: Sequence[Case]) -> list[CallResult]:
            assert isinstance(exercise, Implement)
            results: list[CallResult] = []
            options = exercise.off_limits, exercise.starter
            while rest := cases[len(results) :]:
                if session.seconds > deadline:
                    raise Stopped(f"It was stopped after {allowed:g} s of testing.")
                reply = session.ask("call", check.source, rest, *options)
                results += read_call_results(self._value_of(reply), len(rest))
            errors = (result.message for result in results if result.kind == "error")
            self.error = self.error or next(errors, "")
            batches.append(results)
            return results

        if isinstance(exercise, Implement):
            verdict = exercise.judge_runs(run, check.seed)
            returned = [result.value for result in batches[0]]
            return verdict, kind_for_function(exercise, check.seed, verdict, returned)
        if isinstance(exercise, ValueExercise):
            self.given = read_value(self._value_of(session.ask("test", check.source)))
            verdict, question = exercise.judge(self.given), self.master.question
            return verdict, kind_for_value(exercise, verdict.misconception, self.given, question)
        raise TypeError(f"{exercise.name} is a kind of exercise that cannot be graded")


class _Raised(Exception):
    """A step of a test raised an error in the student's process."""


def _told(step: Step, failure: Exception) -> str:
    """As much as the student may see."""
    if isinstance(failure, Stopped):
        return f"Your code did not finish. {failure}"
    if isinstance(step, Check):
        return str(failure)
    return (
        "A hidden test failed." if step.hidden else f"This test failed:\n{step.source}\n{failure}"
    )


def _excuse(error: str) -> HoldReason | None:
    """Why an error might not have happened on the student's own computer."""
    if _NO_LIBRARY.match(error) and not _is_misspelt(error):
        return HoldReason.MISSING_LIBRARY
    if _NO_ACCESS.match(error) or _NOT_IN_WASM.search(error) or syntax.may_be_newer_syntax(error):
        return HoldReason.NOT_RUNNABLE
    return None


def _is_misspelt(error: str) -> bool:
    """As `np.meen` is. Of a name that it has dropped, NumPy usually says more."""
    missing = re.fullmatch(r"AttributeError: module '([\w.]+)' has no attribute '(\w+)'", error)
    if not missing or hasattr(module := sys.modules.get(missing[1]), missing[2]):
        return False
    return bool(get_close_matches(missing[2], dir(module), cutoff=0.75))


def _credit(value: Plain, most: float, verdict: Verdict | None) -> Mark:
    """As in nbgrader, a test that ends with a number awards that many points."""
    earned = most
    if value is False or (isinstance(value, list) and any(part is False for part in value)):
        earned = 0.0
    elif is_number(value) and value is not True:
        earned = min(float(value), most) if math.isfinite(value) and value > 0 else 0.0
    if earned == most:
        return Mark(ItemStatus.PASSED, most, verdict)
    status = ItemStatus.PARTIAL if earned else ItemStatus.FAILED
    return Mark(status, earned, detail=f"The test awarded {earned:g} of {most:g} points.")


def _share(mark: Mark) -> int:
    return KINDS[mark.mistake_kind].percent if mark.mistake_kind else 0


def _calls_answer(step: Step) -> bool:
    return isinstance(step, Check) and isinstance(step.exercise, Implement)


def _in_view_of(mark: Mark, answer: Cell, error: str) -> Mark:
    """A failed test says more once it is known what became of the answer cell."""
    if not answer.is_students:
        return mark if mark.verdict else replace(mark, status=ItemStatus.NOT_ATTEMPTED)
    if answer.master and (changed := _numbers_changed(answer.master, answer.source)):
        detail = "Your cell's numbers are not the assignment's, which are:\n" + "\n".join(changed)
        return replace(mark, verdict=None, detail=detail)
    if not error:
        return mark
    verdict = mark.verdict if mark.status is ItemStatus.FAILED else None
    detail = f"Your code had an error.\n{error}"
    return replace(mark, status=ItemStatus.FAILED, verdict=verdict, detail=detail)


def _numbers_changed(answer: MasterCell, source: str) -> list[str]:
    """A diagnosis that assumes the question's numbers would mislead a student who used others."""
    given, used = syntax.numbers_set(answer.released), syntax.numbers_set(source)
    changed = (name for name in given if used.get(name, given[name]) != given[name])
    return [f"{name} = {given[name]}" for name in sorted(changed) if name not in answer.tested]


def _rank(mark: Mark) -> tuple[float, bool]:
    return mark.points or 0.0, mark.status is not ItemStatus.NOT_ATTEMPTED and bool(mark.verdict)
