"""Exercises whose answer is a function."""

from bisect import bisect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np

from cmlearn import metrics
from cmlearn.checking.calling import Case, Runner, run_cases
from cmlearn.checking.cases import has_both_classes, keep_records, record_count
from cmlearn.checking.diagnosis import Diagnosis, Trial, diagnose, evaluate, name_each
from cmlearn.checking.exercise import Exercise, Mistake, WeakSpot
from cmlearn.checking.listing import listing_of
from cmlearn.checking.plain import TOLERANCE, Plain, leaves, same, to_plain, written
from cmlearn.checking.repair import Repair, find_repair
from cmlearn.checking.verdict import Counterexample, Status, Verdict

_LARGE = 100  # records; a slow function that is wrong already need not be kept waiting on these
_SHRINK_ROUNDS = 30
_SHRINK_PIECES = 16

Search = Callable[[list[Trial], Diagnosis], Repair | None]


@dataclass(frozen=True, eq=False, kw_only=True)
class Implement(Exercise):
    """Write a function that agrees with `reference` on every case.

    `reference` raises ValueError for input that the question rules out, which is then never tried.
    """

    kind = "function"

    reference: Callable[..., Any]
    cases: Callable[[np.random.Generator], Iterable[Case]]
    mistakes: tuple[Mistake, ...] = ()
    weak_spots: tuple[WeakSpot, ...] = ()  # for wrong answers that match no mistake
    off_limits: tuple[str, ...] = ()  # library functions that would do the whole job
    undefined: Callable[..., bool] | None = None  # whether these arguments lead to 0/0
    tolerance: float = TOLERANCE  # wider, if the question allows a rounded constant
    starter: str = ""  # the source of the function as it is handed out, if it has a body

    @property
    def full_prompt(self) -> str:
        rule = "An answer that calls a ready-made version of what is asked for does not pass."
        return f"{self.prompt}\n\n{rule}" if self.off_limits else self.prompt

    def check(self, answer: object, seed: int = 0) -> Verdict:
        run = partial(run_cases, answer, off_limits=self.off_limits, starter=self.starter)
        return self.judge_runs(run, seed, partial(self._find_repair, answer, seed))

    def judge_runs(self, run: Runner, seed: int = 0, search: Search = lambda *_: None) -> Verdict:
        """Judge by what `run` reports, so that the function itself can be in another process.

        `search` is asked for a repair only once the function is known to be wrong.
        """
        answered = answered_cases(self, seed)
        small = bisect(answered, _LARGE, key=lambda pair: record_count(pair[0]))
        trials = self._try(run, answered[:small])
        if not any(trial.failed for trial in trials):
            trials += self._try(run, answered[small:])
        if not any(trial.failed for trial in trials):
            agreement = f"`{self.name}` agrees with the library on all {len(trials)} test inputs."
            return Verdict(Status.RIGHT, agreement)
        return self._explain(trials, run, search)

    def _answer(self, cases: Iterable[Case]) -> list[tuple[Case, Plain]]:
        answered = ((case, evaluate(self.reference, case)) for case in cases)
        return [(case, expected) for case, expected in answered if expected is not None]

    def _try(self, run: Runner, answered: list[tuple[Case, Plain]]) -> list[Trial]:
        results = run([case for case, _ in answered]) if answered else []
        return [Trial(*pair, r, self.tolerance) for pair, r in zip(answered, results, strict=True)]

    def _explain(self, trials: list[Trial], run: Runner, search: Search) -> Verdict:
        first = {trial.result.kind: trial for trial in reversed(trials)}
        if "unattempted" in first:
            advice = f"Write the body of `{self.name}`, run its cell, then run this one again."
            return Verdict(Status.NOT_ATTEMPTED, advice)
        if "uncallable" in first:
            advice = (
                f"`{self.name}` holds a value, not a function. If a later line reused the name, "
                "run the cell with your `def` again."
            )
            return Verdict(Status.WRONG, advice, "not a function")
        if trial := first.get("borrowed"):
            advice = (
                f"Your function uses the library's `{trial.result.message}`. That is the thing "
                "to do at work; here, build it yourself."
            )
            return Verdict(Status.WRONG, advice, "the library did the work")
        if trial := first.get("stopped"):
            advice = f"One call took {trial.result.message}. Is there a loop that never ends?"
            found = Diagnosis("it does not finish", advice)
            return _verdict(Status.WRONG, found, trial, search(trials, found))
        found = diagnose(trials, self.reference, self.mistakes, self.weak_spots, self.undefined)
        # Many slips give one answer throughout, so a name for that says little of the cause.
        is_constant = all(trial.gave(trials[0].result.value) for trial in trials)
        repair = search(trials, found) if is_constant or not found.is_declared else None
        if repair and not found.name:
            found = name_each(repair.halves, self.mistakes) or found
        return _verdict(Status.WRONG, found, self._smallest(trials, run, found), repair)

    def _find_repair(
        self, answer: object, seed: int, trials: list[Trial], found: Diagnosis
    ) -> Repair | None:
        def further() -> list[tuple[Case, Plain]]:
            return answered_cases(self, seed)[len(trials) :] + answered_cases(self, seed + 1)

        def is_unguarded(trial: Trial) -> bool:
            if not trial.divided_by_zero or 0 not in leaves(trial.expected):
                return False
            return not self.undefined or self.undefined(*trial.case.values())

        if not (listing := listing_of(answer)):
            return None
        # A missing guard is no small edit, and should not hide a slip that was made with it.
        unguarded = not found.name and any(trial.divided_by_zero for trial in trials)
        excused = is_unguarded if unguarded else lambda _: False
        return find_repair(
            listing, trials, further, self.off_limits, thorough=not found.name, excused=excused
        )

    def _smallest(self, trials: list[Trial], run: Runner, found: Diagnosis) -> Trial:
        """The first failure that shows the fault, less every record that it can do without."""

        def shows_it(trial: Trial) -> bool:
            return trial.failed and found.shown_by(trial)

        trial = next(filter(shows_it, trials), None) or next(t for t in trials if t.failed)
        # Labels that hold both classes in every case are promised to.
        mixed = [
            key for key in trial.case if all(has_both_classes(t.case.get(key)) for t in trials)
        ]
        pieces = 2
        for _ in range(_SHRINK_ROUNDS):
            records = np.arange(record_count(trial.case))
            if len(records) < 2:
                break
            dropped = np.array_split(records, min(pieces, len(records)))
            smaller = (keep_records(trial.case, np.delete(records, piece)) for piece in dropped)
            fair = (case for case in smaller if all(has_both_classes(case[key]) for key in mixed))
            tried = self._try(run, self._answer(fair))
            if any(each.result.kind == "stopped" for each in tried):
                break
            if shrunk := next(filter(shows_it, tried), None):
                trial = shrunk
            elif pieces >= min(len(records), _SHRINK_PIECES):
                break
            else:
                pieces *= 2
        return trial


@dataclass(frozen=True, eq=False, kw_only=True)
class FindTheBug(Implement):
    """Mend a function. While the bug is there, show the symptom but not the cause.

    Give the faulty code as `starter`, or else `planted`, a function that behaves like it. Only
    `starter` tells an edit that changes nothing from no attempt.
    """

    kind = "bug"

    planted: Callable[..., Any] | None = None

    @cached_property
    def faulty(self) -> Callable[..., Any]:
        names: dict[str, Any] = {"np": np, "cm": metrics}
        exec(self.starter, names)
        return self.planted or names[self.name]

    def _explain(self, trials: list[Trial], run: Runner, search: Search) -> Verdict:
        untouched = trials[0].result.kind == "unattempted" and trials[0].result.message
        if untouched:
            run = partial(run_cases, self.faulty)
            trials = self._try(run, [(trial.case, trial.expected) for trial in trials])
        elif not all(self._is_as_planted(trial) for trial in trials):
            return super()._explain(trials, run, search)
        if untouched or not self.starter:
            status, text = Status.NOT_ATTEMPTED, "The bug is still there. This input shows it."
        else:
            status, text = Status.WRONG, "Your change makes no difference: the bug is still there."
        symptom = Diagnosis(None, text)
        return _verdict(status, symptom, self._smallest(trials, run, symptom))

    def _is_as_planted(self, trial: Trial) -> bool:
        planted = evaluate(self.faulty, trial.case)
        return trial.failed if planted is None else trial.gave(planted)


@lru_cache(maxsize=64)
def answered_cases(exercise: Implement, seed: int) -> list[tuple[Case, Plain]]:
    """Each case beside its right answer, smallest first."""
    cases = sorted(exercise.cases(np.random.default_rng(seed)), key=record_count)
    if answered := exercise._answer(cases):
        return answered
    raise ValueError(f"The reference of {exercise.name!r} gives no answer for any of its cases.")


def _verdict(
    status: Status, found: Diagnosis, trial: Trial, repair: Repair | None = None
) -> Verdict:
    result, expected = trial.result, trial.expected
    arguments = {name: written(to_plain(value)) for name, value in trial.case.items()}
    close = same(result.value, expected, 1e-3) or written(result.value, 4) == written(expected, 4)
    digits = 12 if close else 4
    actual = {"value": written(result.value, digits), "stopped": "no answer"}
    example = Counterexample(
        arguments, written(expected, digits), actual.get(result.kind, result.message)
    )
    advice = "Work this input through by hand, then follow your code line by line."
    if any("…" in text for text in arguments.values()):
        advice = (
            "This input is too long to follow. Does your function assume a size, or stop early?"
        )
    text = found.explanation or advice
    line = f"line {result.line_number}: {result.line}".removesuffix(": ")
    verdict = Verdict(status, text, found.name, example, line if result.line_number else None)
    if not repair:
        return verdict
    text, *notes = filter(None, [found.explanation, *repair.pointers])
    return replace(
        verdict, explanation=text, notes=tuple(notes), line=repair.line, repair=repair.instructions
    )
