"""A trial: one case, what was expected of it, and what the learner's function did."""

import warnings
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from cmlearn.checking.calling import CallResult, Case, Runner, fresh_arguments
from cmlearn.checking.plain import Plain, has_nan, same, to_plain, written
from cmlearn.checking.verdict import Counterexample

_SHRINK_ROUNDS = 30
_SHRINK_PIECES = 16


class Trial(NamedTuple):
    case: Case
    expected: Plain
    outcome: CallResult

    def gave(self, value: Plain) -> bool:
        return self.outcome.kind == "value" and same(self.outcome.value, value)

    @property
    def passed(self) -> bool:
        return self.gave(self.expected)

    @property
    def divided_by_zero(self) -> bool:
        """Python's integers raise an error for 0/0; NumPy's give NaN."""
        return self.outcome.message.startswith("ZeroDivisionError") or has_nan(self.outcome.value)

    @property
    def counterexample(self) -> Counterexample:
        arguments = {name: written(to_plain(value)) for name, value in self.case.items()}
        if self.outcome.kind != "value":
            actual = "no answer" if self.outcome.kind == "stopped" else self.outcome.message
            return Counterexample(arguments, written(self.expected, 4), actual)
        digits = 4 if written(self.expected, 4) != written(self.outcome.value, 4) else 12
        return Counterexample(
            arguments, written(self.expected, digits), written(self.outcome.value, digits)
        )


def evaluate(function: Callable[..., Any], case: Case) -> Plain:
    """What one of our own functions gives, or None where it is not defined."""
    try:
        with warnings.catch_warnings(action="ignore"):
            value = to_plain(function(*fresh_arguments(case)))
    except (ArithmeticError, ValueError, IndexError):
        return None
    return None if has_nan(value) else value


def with_answers(reference: Callable[..., Any], cases: Iterable[Case]) -> list[tuple[Case, Plain]]:
    """Each case beside its right answer. Input that the reference refuses is no fair test."""
    answered = ((case, evaluate(reference, case)) for case in cases)
    return [(case, expected) for case, expected in answered if expected is not None]


def try_out(run: Runner, answered: list[tuple[Case, Plain]]) -> list[Trial]:
    outcomes = run([case for case, _ in answered])
    return [Trial(*pair, outcome) for pair, outcome in zip(answered, outcomes, strict=True)]


def record_count(case: Case) -> int:
    """The length of the first argument if it has one value a record, and otherwise 0."""
    first = next(iter(case.values()), None)
    return len(first) if isinstance(first, np.ndarray) and first.ndim == 1 else 0


def keep_records(case: Case, keep: slice | np.ndarray) -> Case:
    count = record_count(case)
    return {
        name: part[keep] if isinstance(part, np.ndarray) and len(part) == count else part
        for name, part in case.items()
    }


def shrink(
    trial: Trial, run: Runner, reference: Callable[..., Any], shows_it: Callable[[Trial], bool]
) -> Trial:
    """Drop records for as long as the fault still shows."""
    pieces = 2
    for _ in range(_SHRINK_ROUNDS):
        records = np.arange(record_count(trial.case))
        if len(records) < 2:
            break
        dropped = np.array_split(records, min(pieces, len(records)))
        smaller = (keep_records(trial.case, np.delete(records, piece)) for piece in dropped)
        found = next(filter(shows_it, try_out(run, with_answers(reference, smaller))), None)
        if found:
            trial = found
        elif pieces >= min(len(records), _SHRINK_PIECES):
            break
        else:
            pieces *= 2
    return trial
