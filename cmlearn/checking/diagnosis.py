"""Name the mistake behind a function's wrong answers, but only when all the evidence fits."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import permutations
from typing import Any, NamedTuple

from cmlearn.checking.calling import Case
from cmlearn.checking.exercise import Mistake, WeakSpot
from cmlearn.checking.plain import Plain, has_nan, same
from cmlearn.checking.slips import (
    FORMULA_SLIPS,
    MISFITS,
    RESULT_SLIPS,
    Slip,
    error_slip,
    loop_slips,
)
from cmlearn.checking.trials import Trial, evaluate, record_count

_UNCHANGED = Slip("", lambda number: number, "")


def _failed(trial: Trial) -> bool:
    return not trial.passed


class Diagnosis(NamedTuple):
    name: str | None
    explanation: str
    shown_by: Callable[[Trial], bool] = _failed  # which trials make a fitting counterexample


def diagnose(
    trials: list[Trial],
    reference: Callable[..., Any],
    mistakes: Sequence[Mistake],
    weak_spots: Sequence[WeakSpot],
    undefined: Callable[..., bool] | None,
) -> Diagnosis:
    failures = list(filter(_failed, trials))
    return (
        _zero_over_zero(failures, undefined)
        or _crash(failures)
        or _first_that_fits(trials, [(mistake, _UNCHANGED) for mistake in mistakes])
        or _wrong_form(trials, failures)
        or _first_that_fits(trials, _slips(trials[0].case, reference, mistakes))
        or _near_miss(trials, failures)
        or _weak_spot(failures, weak_spots)
        or _hasty_zero(trials, failures)
        or Diagnosis(None, "Work this input through by hand, then follow your code line by line.")
    )


def _zero_over_zero(
    failures: list[Trial], undefined: Callable[..., bool] | None
) -> Diagnosis | None:
    def has_nothing_to_divide_by(trial: Trial) -> bool:
        if undefined:
            return undefined(*trial.case.values())
        return trial.divided_by_zero and trial.expected == 0

    if not all(map(has_nothing_to_divide_by, failures)):
        return None
    if any(trial.outcome.kind == "error" and not trial.divided_by_zero for trial in failures):
        return None
    if failures[0].divided_by_zero:
        advice = "Use an `if` that tests the very number you divide by, and return 0.0."
    else:
        advice = "This course, like scikit-learn, gives 0.0 there."
    if has_nan(failures[0].outcome.value):
        advice += " (NumPy gives `nan` for 0/0, and raises no error for `try` to catch.)"
    return Diagnosis(
        "0/0 is not handled", f"Your function is right except where a denominator is zero. {advice}"
    )


def _crash(failures: list[Trial]) -> Diagnosis | None:
    crashes = [t.outcome for t in failures if t.outcome.kind == "error" and not t.divided_by_zero]
    if not crashes:
        return None

    def same_crash(trial: Trial) -> bool:
        return trial.outcome.line == crashes[0].line and _error(trial.outcome.message) == _error(
            crashes[0].message
        )

    if slip := error_slip(crashes[0]):
        return Diagnosis(slip.name, slip.explanation, same_crash)
    return Diagnosis(None, "Your function raised an error.", same_crash)


def _error(message: str) -> str:
    return message.partition(":")[0]


def _wrong_form(trials: list[Trial], failures: list[Trial]) -> Diagnosis | None:
    """The result is not the kind of thing that was asked for."""
    returned = [t for t in failures if t.outcome.kind == "value" and not t.divided_by_zero]
    values = [trial.outcome.value for trial in returned]
    if 2 * sum(has_nan(trial.outcome.value) for trial in failures) > len(trials):
        return Diagnosis(
            "`nan` instead of a number",
            "`nan` means *not a number*. NumPy gives it for 0/0, for the mean of nothing, and for "
            "the root or logarithm of a negative number. Print each step to see where it begins.",
            lambda trial: has_nan(trial.outcome.value),
        )
    if not values:
        return None
    if all(value is None for value in values):
        printed = any(trial.outcome.printed for trial in returned)
        advice = "`print` shows a value, but only `return` hands it back."
        return Diagnosis(
            "a missing return",
            "Your function gave back `None`. "
            + (advice if printed else "Every path through it must end in `return` and a value."),
            lambda trial: trial.gave(None),
        )
    if misfit := _misfit(returned):
        return misfit
    if all(trial.gave(values[0]) for trial in trials):
        return Diagnosis(
            "always the same answer",
            "Your function gave this for every input. Is it using its own arguments, and can "
            "each of its conditions ever be true?",
        )
    return None


def _misfit(returned: list[Trial]) -> Diagnosis | None:
    """Every wrong result has the same wrong shape."""
    for name, misfits, explanation in MISFITS:

        def shown_by(trial: Trial, misfits: Callable[[Plain, Plain], bool] = misfits) -> bool:
            returned = trial.outcome.kind == "value" and not trial.passed
            return returned and misfits(trial.outcome.value, trial.expected)

        if all(map(shown_by, returned)):
            return Diagnosis(name, explanation, shown_by)
    return None


def _slips(
    case: Case, reference: Callable[..., Any], mistakes: Sequence[Mistake]
) -> list[tuple[Mistake, Slip]]:
    """The simplest accounts first: one slip, then a mistake with a slip."""
    right = Mistake("", reference, "")
    loops = loop_slips(reference, list(case)) if record_count(case) else ()
    return [
        *((right, slip) for slip in (*RESULT_SLIPS, *FORMULA_SLIPS)),
        *((mistake, _UNCHANGED) for mistake in loops),
        *((mistake, slip) for mistake in mistakes for slip in RESULT_SLIPS),
    ]


def _first_that_fits(trials: list[Trial], accounts: list[tuple[Mistake, Slip]]) -> Diagnosis | None:
    @cache
    def result(mistake: Mistake, index: int) -> Plain:
        trial = trials[index]
        return evaluate(mistake.behaviour, trial.case) if mistake.name else trial.expected

    # Failures of middling size rule a wrong account out soonest.
    order = sorted(range(len(trials)), key=lambda i: (trials[i].passed, _distance(trials[i])))
    for mistake, slip in accounts:
        predictions = ((trials[i], slip.applied_to(result(mistake, i))) for i in order)
        if _accounts_for(predictions):
            return _diagnosis_of(mistake, slip)
    return None


def _distance(trial: Trial) -> int:
    return abs(record_count(trial.case) - 20)


def _diagnosis_of(mistake: Mistake, slip: Slip) -> Diagnosis:
    def shown_by(trial: Trial) -> bool:
        before_slip = evaluate(mistake.behaviour, trial.case)
        if before_slip is None or (mistake.name and same(before_slip, trial.expected)):
            return False
        return not trial.passed and trial.gave(slip.applied_to(before_slip))

    if mistake.name and slip.name:
        return Diagnosis(mistake.name, f"{mistake.explanation} Also, {slip.name}.", shown_by)
    return Diagnosis(mistake.name or slip.name, mistake.explanation or slip.explanation, shown_by)


def _accounts_for(predictions: Iterator[tuple[Trial, Plain]]) -> bool:
    """Whether the learner did as predicted throughout, however they chose to treat 0/0."""
    explained = excused = unexplained = 0
    for trial, predicted in predictions:
        if predicted is not None and trial.gave(predicted):
            explained += not trial.passed
        elif _could_be_zero_over_zero(trial, predicted):
            excused += not trial.passed
            unexplained += not trial.passed and record_count(trial.case) > 8
        else:
            return False
    # Few inputs lead to 0/0, and hardly any large ones: more than that is some other fault.
    return explained > max(unexplained, excused / 3)


def _could_be_zero_over_zero(trial: Trial, predicted: Plain) -> bool:
    if predicted is None or predicted != predicted:
        return True
    if trial.divided_by_zero:
        return _has_zero(predicted) or _has_zero(trial.expected)
    return trial.passed and trial.expected == 0


def _has_zero(value: Plain) -> bool:
    return 0 in value if isinstance(value, list) else value == 0


def _near_miss(trials: list[Trial], failures: list[Trial]) -> Diagnosis | None:
    if all(t.outcome.kind == "value" and same(t.outcome.value, t.expected, 1e-4) for t in failures):
        return Diagnosis(
            "close but not exact",
            "Something nudges your result, such as rounding on the way or a tiny number added to "
            "a denominator. Compute it exactly.",
        )
    sizes = {len(t.expected) if isinstance(t.expected, list) else 0 for t in trials}
    if len(sizes) == 1 and 2 <= (size := sizes.pop()) <= 4:
        for order in permutations(range(size)):
            if all(trial.gave([trial.expected[i] for i in order]) for trial in trials):
                return Diagnosis(
                    "the right values in the wrong order",
                    "Each value is right, but not in its place. The docstring gives the order.",
                )
    return None


def _weak_spot(failures: list[Trial], weak_spots: Sequence[WeakSpot]) -> Diagnosis | None:
    for name, applies, explanation in weak_spots:
        if all(applies(*trial.case.values()) for trial in failures):
            return Diagnosis(name, explanation)
    return None


def _hasty_zero(trials: list[Trial], failures: list[Trial]) -> Diagnosis | None:
    if 2 * len(failures) < len(trials) and all(trial.gave(0) for trial in failures):
        return Diagnosis(
            "a special case returns 0 wrongly",
            "Your function is usually right, but here it gives up and returns 0. Look at the "
            "condition of your `if`: only a zero *denominator* needs special treatment.",
        )
    return None
