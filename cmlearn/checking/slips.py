"""Slips that can spoil any exercise: they are about Python, not about the metric."""

import math
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from cmlearn.checking.calling import CallResult
from cmlearn.checking.exercise import Mistake
from cmlearn.checking.plain import Plain, is_number
from cmlearn.checking.trials import keep_records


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
ROUNDED = "Return the number in full, and round only when you print it."


def _rounded_percentage(share: float, places: int) -> float:
    return round(100 * share, places)


RESULT_SLIPS = (
    PERCENTAGE,
    *(PERCENTAGE._replace(change=partial(_rounded_percentage, places=n)) for n in range(4)),
    Slip(
        "whole-number division",
        math.floor,
        "The fraction has been cut off. `//` and `int()` both round down; `/` keeps it.",
    ),
    *(Slip("rounding", partial(round, ndigits=places), ROUNDED) for places in range(7)),
)

FORMULA_SLIPS = (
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
MISFITS: tuple[tuple[str, Callable[[Plain, Plain], bool], str], ...] = (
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
        "Compare what you return with what was expected. Several values need no labels, only "
        "commas between them.",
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


def loop_slips(reference: Callable[..., Any], names: list[str]) -> Iterator[Mistake]:
    """The right function, applied to the wrong records."""

    def on_records(keep: slice, *arguments: Any) -> Any:
        return reference(*keep_records(dict(zip(names, arguments, strict=True)), keep).values())

    for name, (keep, explanation) in _LOOP_SLIPS.items():
        yield Mistake(name, partial(on_records, keep), explanation)


class ErrorSlip(NamedTuple):
    name: str
    message: str  # patterns that the error, and the line that raised it, must both contain
    line: str
    explanation: str


_AMBIGUOUS = "truth value of an array"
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
        r"[=<>]\s*[\w.]+\s*[&|]|[&|]\s*[\w.]+\s*[=<>!]",
        "`&` binds more tightly than `==`, so each comparison needs its own brackets: "
        "`(a == 1) & (b == 1)`.",
    ),
    ErrorSlip(
        "`not` on an array",
        _AMBIGUOUS,
        r"\bnot\b(?! in)",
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
        r"^(\w+) *=.*\b\1\(",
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
        "NumPy pairs two arrays by position, so they must be equally long. To set each value "
        "against *every* value of the other, loop over one of them.",
    ),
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


def error_slip(outcome: CallResult) -> ErrorSlip | None:
    for slip in _ERROR_SLIPS:
        if re.search(slip.message, outcome.message) and re.search(slip.line, outcome.line):
            return slip
    return None
