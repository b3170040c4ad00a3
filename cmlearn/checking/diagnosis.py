"""Name the mistake behind a function's wrong answers, but only when all the evidence fits.

An exercise declares its own mistakes. The slips here are about Python, and can spoil any exercise.
"""

import math
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import combinations, permutations
from typing import Any, NamedTuple

from cmlearn.checking.calling import CallResult, Case, fresh_arguments
from cmlearn.checking.cases import keep_records, record_count
from cmlearn.checking.exercise import Mistake, WeakSpot
from cmlearn.checking.plain import (
    BLANK,
    Plain,
    has_nan,
    is_number,
    leaves,
    misses_one,
    same,
    to_plain,
)


@dataclass(frozen=True)
class Trial:
    """One case, what was expected of it, and what the learner's function did."""

    case: Case
    expected: Plain
    result: CallResult
    tolerance: float

    def gave(self, value: Plain) -> bool:
        return self.result.kind == "value" and same(self.result.value, value, self.tolerance)

    @property
    def failed(self) -> bool:
        exact = self.result.value == self.expected and self.result.kind == "value"
        return not exact and self._is_far_off

    @cached_property
    def _is_far_off(self) -> bool:
        return not self.gave(self.expected) or misses_one(
            self.result.value, self.expected, self.tolerance
        )

    @property
    def divided_by_zero(self) -> bool:
        """Python's integers raise an error for 0/0; NumPy's give NaN."""
        return self.result.message.startswith("ZeroDivisionError") or has_nan(self.result.value)

    @property
    def crashed(self) -> bool:
        return self.result.kind == "error" and not self.divided_by_zero


class Diagnosis(NamedTuple):
    name: str | None = None
    explanation: str = ""
    shown_by: Callable[[Trial], bool] = lambda _: True  # which failures make a fitting example
    is_declared: bool = False  # by the exercise, which says more than a line's number could


def evaluate(function: Callable[..., Any], case: Case) -> Plain:
    """What one of our own functions gives, or None where it is not defined."""
    try:
        with warnings.catch_warnings(action="ignore"):
            value = to_plain(function(*fresh_arguments(case)))
    except (ArithmeticError, ValueError, IndexError):
        return None
    return None if has_nan(value) else value


def diagnose(
    trials: list[Trial],
    reference: Callable[..., Any],
    mistakes: Sequence[Mistake],
    weak_spots: Sequence[WeakSpot],
    undefined: Callable[..., bool] | None,
) -> Diagnosis:
    """The first account that fits, from the most specific to the least."""
    failures = [trial for trial in trials if trial.failed]
    declared = _declared(mistakes)
    return (
        _zero_over_zero(failures, undefined)
        or _crash(failures)
        or _first_that_fits(trials, declared)
        or _wrong_form(trials, failures)
        or _first_that_fits(trials, _with_slips(trials, reference, declared))
        or _near_miss(trials, failures)
        or _two_together(trials, reference, mistakes)
        or _weak_spot(trials, failures, weak_spots)
        or _returns_zero_too_early(trials, failures, guarded=undefined is not None)
        or Diagnosis()
    )


def name_each(halves: list[list[Trial]], mistakes: Sequence[Mistake]) -> Diagnosis | None:
    """Name a function's two faults, from what it does with only one of them at a time."""
    declared = _declared(filter(_can_be_half, mistakes))
    found = {each.name: each for half in halves if (each := _first_that_fits(half, declared))}
    return _together(*found.values()) if found else None


def _declared(mistakes: Iterable[Mistake]) -> list["_Account"]:
    return [_Account(mistake, form, _UNCHANGED) for mistake in mistakes for form in mistake.forms]


def _zero_over_zero(
    failures: list[Trial], undefined: Callable[..., bool] | None
) -> Diagnosis | None:
    def is_undefined(trial: Trial) -> bool:
        if trial.crashed:
            return False
        if undefined:
            return undefined(*trial.case.values())
        return trial.divided_by_zero and trial.expected == 0

    def mishandled(trial: Trial) -> bool:
        return is_undefined(trial) and not _is_zeroed(trial)

    first = next(filter(mishandled, failures), None)
    if not first or not all(map(is_undefined, failures)):
        return None
    if first.divided_by_zero:
        advice = "Use an `if` that tests the very number you divide by, and give 0.0."
    else:
        advice = "This course, like scikit-learn, gives 0.0 there."
    if has_nan(first.result.value):
        advice += " (NumPy gives `nan` for 0/0, and raises no error for `try` to catch.)"
    explanation = f"Your function is right except where a denominator is zero. {advice}"
    return Diagnosis("0/0 is not handled", explanation, mishandled)


def _is_zeroed(trial: Trial) -> bool:
    """Whether each wrong number in the result is a 0."""
    given, expected = leaves(trial.result.value), leaves(trial.expected)
    return (
        len(given) == len(expected)
        and all(ours == 0 or same(ours, right) for ours, right in zip(given, expected, strict=True))
        and not trial.gave(trial.expected)
    )


def _returns_zero_too_early(
    trials: list[Trial], failures: list[Trial], *, guarded: bool
) -> Diagnosis | None:
    """`guarded` is whether the question asks for a guard against 0/0."""
    right = [trial for trial in trials if not trial.failed and all(leaves(trial.expected))]
    if not all(map(_is_zeroed, failures)) or 4 * len(right) < len(failures):
        return None
    seen = "Your function is often right, and wherever it is wrong it gives 0."
    if not guarded:
        return Diagnosis(None, f"{seen} Look for where that comes from.", _is_zeroed)
    advice = "Look at when it gives up: a share is 0/0 only if its *own denominator* is zero."
    return Diagnosis("the guard against 0/0 is too wide", f"{seen} {advice}", _is_zeroed)


def _crash(failures: list[Trial]) -> Diagnosis | None:
    def signature(trial: Trial) -> tuple[int, str, ErrorSlip | None]:
        result = trial.result
        code = result.line.partition("#")[0] or ("?" if result.line_number else "")
        slips = (s for s in _ERROR_SLIPS if re.search(s.message, result.message))
        slip = next((s for s in slips if re.search(s.line, code)), None)
        return result.line_number, result.message.partition(":")[0], slip

    first = next((signature(trial) for trial in failures if trial.crashed), None)
    if not first:
        return None
    slip = first[-1]
    name, text = (slip.name, slip.explanation) if slip else (None, "Your function raised an error.")
    return Diagnosis(name, text, lambda trial: signature(trial) == first)


def _wrong_form(trials: list[Trial], failures: list[Trial]) -> Diagnosis | None:
    """The result is not the kind of thing that was asked for."""
    returned = [t for t in failures if t.result.kind == "value" and not t.divided_by_zero]
    values = [trial.result.value for trial in returned]
    if 2 * sum(has_nan(trial.result.value) for trial in failures) > len(trials):
        return Diagnosis(
            "`nan` instead of a number",
            "`nan` means *not a number*. NumPy gives it for 0/0, for the mean of nothing, and for "
            "the root or logarithm of a negative number. Print each step to see where it begins.",
            lambda trial: has_nan(trial.result.value),
        )
    if not values:
        return None
    if all(value is None for value in values):
        printed = any(trial.result.printed for trial in returned)
        advice = "`print` shows a value, but only `return` hands it back."
        return Diagnosis(
            "a missing return",
            "Your function gave back `None`. "
            + (advice if printed else "Every path through it must end in `return` and a value."),
            lambda trial: trial.gave(None),
        )
    for name, misfits, explanation in _MISFITS:
        if all(_has_misfit(misfits, trial) for trial in returned):
            return Diagnosis(name, explanation, partial(_has_misfit, misfits))
    if all(trial.gave(values[0]) for trial in trials):
        return Diagnosis(
            "always the same answer",
            "Your function gave this for every input. Is it using its own arguments, and can "
            "each of its conditions ever be true?",
            lambda trial: trial.gave(values[0]),
        )
    return None


def _has_misfit(misfits: Callable[[Plain, Plain], bool], trial: Trial) -> bool:
    return trial.result.kind == "value" and misfits(trial.result.value, trial.expected)


class _Account(NamedTuple):
    """What the learner may have done: one form of a mistake, or the right thing; then a slip."""

    mistake: Mistake | None
    behaviour: Callable[..., Any]
    slip: "Slip"

    def shown_by(self, trial: Trial) -> bool:
        before_slip = evaluate(self.behaviour, trial.case)
        if before_slip is None or (self.mistake and same(before_slip, trial.expected)):
            return False
        return trial.gave(self.slip.applied_to(before_slip))

    @property
    def diagnosis(self) -> Diagnosis:
        cause = self.mistake or self.slip
        also = f" Also, {self.slip.name}." if self.mistake and self.slip.name else ""
        is_declared = bool(self.mistake) and cause.name not in _LOOP_SLIPS
        return Diagnosis(cause.name or None, cause.explanation + also, self.shown_by, is_declared)


def _with_slips(
    trials: list[Trial], reference: Callable[..., Any], declared: list[_Account]
) -> Iterator[_Account]:
    """The simplest accounts first: one slip, then a mistake with a slip."""
    case = trials[0].case
    floor = _CUT_OFF if any(trial.result.rounds_down for trial in trials) else _ROUNDED_DOWN

    def on_records(keep: slice, *arguments: Any) -> Any:
        return reference(*keep_records(dict(zip(case, arguments, strict=True)), keep).values())

    yield from (_Account(None, reference, slip) for slip in (*_LIGHT_SLIPS, floor, *_HEAVY_SLIPS))
    for name, (keep, explanation) in _LOOP_SLIPS.items() if record_count(case) else ():
        behaviour = partial(on_records, keep)
        yield _Account(Mistake(name, behaviour, explanation), behaviour, _UNCHANGED)
    yield from (account._replace(slip=slip) for account in declared for slip in _LIGHT_SLIPS)


def _first_that_fits(trials: list[Trial], accounts: Iterable[_Account]) -> Diagnosis | None:
    # Failures of middling size rule a wrong account out soonest.
    ordered = sorted(trials, key=lambda t: (not t.failed, abs(record_count(t.case) - 20)))

    @cache
    def result(behaviour: Callable[..., Any], index: int) -> Plain:
        return evaluate(behaviour, ordered[index].case)

    for account in accounts:
        results = (result(account.behaviour, index) for index in range(len(ordered)))
        if _accounts_for(zip(ordered, map(account.slip.applied_to, results), strict=True)):
            return account.diagnosis
    return None


def _two_together(
    trials: list[Trial], reference: Callable[..., Any], mistakes: Sequence[Mistake]
) -> Diagnosis | None:
    """Mistakes in separate parts of a formula each add their own error, or their own factor."""
    ordered = sorted(trials, key=lambda t: (not t.failed, abs(record_count(t.case) - 20)))
    accounts = _declared(filter(_can_be_half, mistakes))

    @cache
    def result(behaviour: Callable[..., Any], index: int) -> Plain:
        return evaluate(behaviour, ordered[index].case)

    def fits(pair: tuple[_Account, ...], combine: Callable[..., float]) -> bool:
        predictions = (
            (t, _combined(combine, t.expected, *(result(each.behaviour, i) for each in pair)))
            for i, t in enumerate(ordered)
        )
        functions = [reference, *(each.behaviour for each in pair)]
        return _accounts_for(predictions) and not _cancel_out(combine, functions, trials[-1].case)

    fitting = {
        (one.mistake.name, other.mistake.name): (one.diagnosis, other.diagnosis)
        for one, other in combinations(accounts, 2)
        if one.mistake and other.mistake and one.mistake is not other.mistake
        if any(fits((one, other), combine) for combine in _COMBINATIONS)
    }
    # If several pairs give these results, nothing shows which of them the learner made.
    return _together(*fitting.popitem()[1]) if len(fitting) == 1 else None


SECOND_MISTAKE = "There is a second mistake"
_COMBINATIONS = (
    lambda right, one, other: one + other - right,
    lambda right, one, other: one * other / right if right else math.nan,
)


def _cancel_out(
    combine: Callable[..., float], functions: list[Callable[..., Any]], case: Case
) -> bool:
    """Whether a number that both mistakes use drops out: the learner wrote something simpler."""
    before = [evaluate(function, case) for function in functions]
    for name in (name for name, value in case.items() if is_number(value) and value > 1):
        after = [evaluate(function, case | {name: case[name] - 1}) for function in functions]
        is_used = not any(map(same, before, after))
        if is_used and same(_combined(combine, *before), _combined(combine, *after)):
            return True
    return False


def _combined(combine: Callable[..., float], *values: Plain) -> Plain:
    if all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return [_combined(combine, *parts) for parts in zip(*values, strict=True)]
    return combine(*values) if all(map(is_number, values)) else math.nan


def _can_be_half(mistake: Mistake) -> bool:
    """An explanation that states the whole result is false once a second mistake changes it."""
    return not mistake.explanation.startswith("You computed")


def _together(first: Diagnosis, second: Diagnosis | None = None) -> Diagnosis:
    also = f" {SECOND_MISTAKE}: {second.name}. {second.explanation}" if second else ""
    return Diagnosis(first.name, first.explanation + also, is_declared=True)


def _accounts_for(predictions: Iterator[tuple[Trial, Plain]]) -> bool:
    """Whether the learner did as predicted throughout, however they chose to treat 0/0."""
    explained = excused = unexplained = 0
    for trial, predicted in predictions:
        if predicted is not None and trial.gave(predicted):
            explained += not trial.gave(trial.expected)
        elif _could_be_zero_over_zero(trial, predicted):
            excused += trial.failed
            unexplained += trial.failed and record_count(trial.case) > 8
        else:
            return False
    # Few inputs lead to 0/0, and hardly any large ones: more than that is some other fault.
    return explained > max(unexplained, excused / 3)


def _could_be_zero_over_zero(trial: Trial, predicted: Plain) -> bool:
    if predicted is None or has_nan(predicted):
        return True
    if trial.divided_by_zero:
        return 0 in leaves([predicted, trial.expected])
    return not trial.failed and trial.expected == 0


def _near_miss(trials: list[Trial], failures: list[Trial]) -> Diagnosis | None:
    if all(t.result.kind == "value" and same(t.result.value, t.expected, 1e-4) for t in failures):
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


def _weak_spot(
    trials: list[Trial], failures: list[Trial], weak_spots: Sequence[WeakSpot]
) -> Diagnosis | None:
    def is_in(spot: WeakSpot, trial: Trial) -> bool:
        return bool(spot.applies(*trial.case.values()))

    # Large inputs are of every kind at once. So one as large, but not of this kind, must pass.
    size = min(record_count(trial.case) for trial in failures)
    as_large = [trial for trial in trials if record_count(trial.case) >= size]
    for spot in weak_spots:
        if all(is_in(spot, t) for t in failures) and not all(is_in(spot, t) for t in as_large):
            return Diagnosis(spot.name, spot.explanation, partial(is_in, spot))
    return None


class Slip(NamedTuple):
    """Something done to each number of a result that was right until then."""

    name: str
    change: Callable[[float], float]
    explanation: str

    def applied_to(self, value: Plain) -> Plain:
        if isinstance(value, list):
            return [self.applied_to(part) for part in value]
        return self.change(value) if is_number(value) and math.isfinite(value) else value


PERCENTAGE = Slip(
    "a percentage",
    lambda share: 100 * share,
    "Your number is 100 times too large. Give the share itself: 0.25, not 25.",
)
_UNCHANGED = Slip("", lambda number: number, "")
_ROUNDED = "Your result looks rounded. Return it in full, and round only when you print it."

# These leave enough of a number to tell which mistake it came from.
_LIGHT_SLIPS = (
    PERCENTAGE,
    *(PERCENTAGE._replace(change=partial(lambda n, x: round(100 * x, n), n)) for n in range(4)),
    *(Slip("rounding", partial(round, ndigits=places), _ROUNDED) for places in range(1, 7)),
)
_CUT_OFF = Slip(
    "whole-number division",
    math.floor,
    "The fraction has been cut off. `//` and `int()` both round down; `/` keeps it.",
)
# An all-or-nothing test gives the same numbers, so the name above needs the code as evidence.
_ROUNDED_DOWN = Slip(
    "",
    math.floor,
    "Your result is the right one with its fraction lost. That happens when a share is kept in an "
    "array of whole numbers, or when a test gives all or nothing.",
)
_HEAVY_SLIPS = (
    Slip("rounding", round, _ROUNDED),
    Slip(
        "the fraction upside down",
        lambda share: 1 / share if share else math.nan,
        "Your number is one divided by the right one: the top and bottom have changed places.",
    ),
    Slip(
        "one minus the answer",
        lambda share: 1 - share,
        "Your number and the right one add up to 1, so you have measured the opposite share.",
    ),
)

# Results of the wrong shape: a name, a test of (actual, expected), and an explanation.
_MISFITS: tuple[tuple[str, Callable[[Plain, Plain], bool], str], ...] = (
    ("a placeholder is left in", lambda actual, _: BLANK in leaves(actual), "Replace the `...`."),
    (
        "text instead of a number",
        lambda actual, expected: isinstance(actual, str) and is_number(expected),
        "You returned a string. Return the number itself, with no formatting.",
    ),
    (
        "True or False instead of a number",
        lambda actual, expected: isinstance(actual, bool) and isinstance(expected, float),
        "You returned the answer to a yes-or-no question, such as whether two whole arrays are "
        "equal. Compare record by record, and count.",
    ),
    (
        "a collection instead of one number",
        lambda actual, expected: isinstance(actual, list) and is_number(expected),
        "You returned a list or an array. Is a sum missing, or is there a stray comma?",
    ),
    (
        "the wrong number of values",
        lambda actual, expected: (
            isinstance(actual, list) and isinstance(expected, list) and len(actual) != len(expected)
        ),
        "Compare what you return with the docstring.",
    ),
    (
        "arrays instead of numbers",
        lambda actual, expected: (
            _shape(expected) == {float} and _shape(actual) == {frozenset({float})}
        ),
        "Each of your values is a whole array, with an entry for every record. Is "
        "`np.sum` missing?",
    ),
    (
        "the wrong kind of result",
        lambda actual, expected: _shape(actual) != _shape(expected),
        "Compare its form with what was expected: as many plain numbers, with no labels.",
    ),
)


def _shape(value: Plain) -> object:
    if isinstance(value, list):
        return frozenset(map(_shape, value))
    return float if is_number(value) else type(value)


_LOOP_SLIPS = {
    "only the first record counts": (
        slice(1),
        "Your result depends on the first record alone. Is `return` indented inside the loop?",
    ),
    "only the last record counts": (
        slice(-1, None),
        "Your result depends on the last record alone. Is a count reset inside the loop, or set "
        "with `=` where you meant `+=`?",
    ),
    "the first record is skipped": (
        slice(1, None),
        "Your result is right for all but the first record. Python counts from 0.",
    ),
    "the last record is skipped": (
        slice(-1),
        "Your result is right for all but the last record. `range(n)` already stops at `n - 1`.",
    ),
}


class ErrorSlip(NamedTuple):
    name: str
    message: str  # patterns that the error, and the line that raised it, must both contain
    line: str
    explanation: str


_AMBIGUOUS = "truth value of an array"
_COMPARES = r"(?:[<>]=?|[=!]=)\s*[\w.]+\s*"
_ERROR_SLIPS = (
    ErrorSlip(
        "`and` or `or` between arrays",
        _AMBIGUOUS,
        r"\b(and|or)\b",
        "`and` and `or` want a single True or False on each side. To combine arrays record by "
        "record, use `&` and `|`, with brackets: `(a == 1) & (b == 1)`. In a loop, compare one "
        "record's values, not the whole arrays.",
    ),
    ErrorSlip(
        "missing brackets around comparisons",
        _AMBIGUOUS,
        rf"{_COMPARES}[&|]|[&|]\s*[\w.]+\s*(?:[<>]|[=!]=)",
        "`&` binds more tightly than `==`, so each comparison needs its own brackets: "
        "`(a == 1) & (b == 1)`.",
    ),
    ErrorSlip(
        "a chain of comparisons on an array",
        _AMBIGUOUS,
        rf"{_COMPARES}(?:[<>]|==)",
        "`a < x <= b` works for one value only. For an array, write `(a < x) & (x <= b)`.",
    ),
    ErrorSlip(
        "`not` on an array",
        _AMBIGUOUS,
        r"(?<!is )\bnot\b(?! in\b)",
        "`not` wants a single True or False. To flip a whole array of them, write `~`.",
    ),
    ErrorSlip(
        "a whole array where one value is needed",
        _AMBIGUOUS,
        "",
        "Comparing an array gives one True or False for each record, and this line needs just "
        "one. Loop over the records, or count them with `np.sum(...)`.",
    ),
    ErrorSlip(
        "`^` for a power",
        r"for \^|bitwise_xor",
        r"\^",
        "In Python a square is `x ** 2`. The sign `^` means something else.",
    ),
    ErrorSlip(
        "a list's method on an array",
        r"'numpy.ndarray' object has no attribute '(count|index|append)'",
        "",
        "The arguments are NumPy arrays, not lists. Count with `np.sum(a == 1)`, or make a list "
        "with `list(a)`.",
    ),
    ErrorSlip(
        "a number called like a function",
        r"'(numpy\.)?(int|float)\d*' object is not callable",
        "",
        "Either a `*` is missing before a bracket, as in `2(a + b)`, or a variable has taken the "
        "name of a function, as in `sum = 0`.",
    ),
    ErrorSlip(
        "a variable hides a function",
        "^UnboundLocalError",
        r"^(\w+) *=.*(?<![\w.])\1\(",
        "The variable on the left has the name of the function on the right, and hides it. Give "
        "the variable another name.",
    ),
    ErrorSlip(
        "`np.trapz` has been renamed",
        "no attribute 'trapz'",
        "",
        "Older tutorials use that name. It is now `np.trapezoid`.",
    ),
    ErrorSlip(
        "arrays of different lengths",
        "could not be broadcast together",
        "",
        "NumPy pairs two arrays by position, so they must be equally long. Pick the same records "
        "from both or, if each value should meet *every* value of the other, loop over one.",
    ),
    ErrorSlip("a placeholder is left in", "^NotImplementedError", "", "Delete the `raise` line."),
    ErrorSlip(
        "a name with no value",
        r"^(NameError|UnboundLocalError)",
        "",
        "Python does not know this name here. Check its spelling, that it is set before this "
        "line, and that the cell that defines it has been run.",
    ),
    ErrorSlip(
        "different parameters",
        r"^TypeError: \S+ (takes|missing) .*positional argument",
        "^$",
        "Keep the `def` line as it was given: the check passes those arguments, in that order.",
    ),
)
