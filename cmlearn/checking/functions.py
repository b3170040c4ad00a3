"""Exercises whose answer is a function."""

from bisect import bisect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np

from cmlearn.checking.calling import CallResult, Case, Runner, run_cases
from cmlearn.checking.diagnosis import diagnose
from cmlearn.checking.exercise import Exercise, Mistake, WeakSpot
from cmlearn.checking.plain import Plain
from cmlearn.checking.trials import Trial, evaluate, record_count, shrink, try_out, with_answers
from cmlearn.checking.verdict import Status, Verdict

_LARGE = 100  # records; a slow function that is wrong already need not be kept waiting on these


@dataclass(frozen=True, eq=False, kw_only=True)
class Implement(Exercise):
    """Write a function that agrees with `reference` on every case."""

    reference: Callable[..., Any]
    cases: Callable[[np.random.Generator], Iterable[Case]]
    mistakes: tuple[Mistake, ...] = ()
    weak_spots: tuple[WeakSpot, ...] = ()  # for wrong answers that match no mistake
    off_limits: tuple[str, ...] = ()  # library functions that would do the whole job
    undefined: Callable[..., bool] | None = None  # whether these arguments lead to 0/0
    starter: str = ""  # the source of the function as it is handed out, if it has a body

    def check(self, answer: object, seed: int = 0) -> Verdict:
        run = partial(run_cases, answer, off_limits=self.off_limits, starter=self.starter)
        return self.judge_runs(run, seed)

    def judge_runs(self, run: Runner, seed: int = 0) -> Verdict:
        """Judge by what `run` reports, so that the function itself can be in another process."""
        answered = _answered_cases(self, seed)
        small = bisect(answered, _LARGE, key=lambda pair: record_count(pair[0]))
        trials = try_out(run, answered[:small])
        if answered[small:] and all(trial.passed for trial in trials):
            trials += try_out(run, answered[small:])
        failures = [trial for trial in trials if not trial.passed]
        if not failures:
            agreement = f"`{self.name}` agrees with the library on all {len(trials)} test inputs."
            return Verdict(Status.RIGHT, agreement)
        return self._obstacle(failures) or self._explain(trials, run)

    def _obstacle(self, failures: list[Trial]) -> Verdict | None:
        """Why there are no results to diagnose, if so."""
        first = {trial.outcome.kind: trial for trial in reversed(failures)}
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
                f"Your function calls the library's `{trial.outcome.message}`. That is the thing "
                "to do at work; here, build it yourself."
            )
            return Verdict(Status.WRONG, advice, "the library did the work")
        if trial := first.get("stopped"):
            advice = f"One call took {trial.outcome.message}. Is there a loop that never ends?"
            return _shown(trial, Status.WRONG, advice, "it does not finish")
        return None

    def _explain(self, trials: list[Trial], run: Runner) -> Verdict:
        found = diagnose(trials, self.reference, self.mistakes, self.weak_spots, self.undefined)
        first = next(filter(found.shown_by, trials), None) or next(
            t for t in trials if not t.passed
        )
        smallest = shrink(first, run, self.reference, found.shown_by)
        return _shown(smallest, Status.WRONG, found.explanation, found.name)


@dataclass(frozen=True, eq=False, kw_only=True)
class FindTheBug(Implement):
    """Mend a function. While it behaves like `planted`, show the symptom but not the cause."""

    planted: Callable[..., Any]

    def _explain(self, trials: list[Trial], run: Runner) -> Verdict:
        if not all(self._is_as_planted(trial) for trial in trials):
            return super()._explain(trials, run)
        symptom = next(trial for trial in trials if not trial.passed)
        smallest = shrink(symptom, run, self.reference, lambda trial: not trial.passed)
        return _shown(
            smallest, Status.NOT_ATTEMPTED, "The bug is still there. This input shows it."
        )

    def _is_as_planted(self, trial: Trial) -> bool:
        planted = evaluate(self.planted, trial.case)
        return not trial.passed if planted is None else trial.gave(planted)


@lru_cache(maxsize=64)
def _answered_cases(exercise: Implement, seed: int) -> list[tuple[Case, Plain]]:
    cases = sorted(exercise.cases(np.random.default_rng(seed)), key=record_count)
    answered = with_answers(exercise.reference, cases)
    if not answered:
        raise ValueError(
            f"The reference of {exercise.name!r} gives no answer for any of its cases."
        )
    return answered


def _shown(trial: Trial, status: Status, explanation: str, name: str | None = None) -> Verdict:
    return Verdict(status, explanation, name, trial.counterexample, _location(trial.outcome))


def _location(outcome: CallResult) -> str | None:
    return (
        f"line {outcome.line_number}: {outcome.line}".rstrip(": ") if outcome.line_number else None
    )
