"""Answers as plain data, so that no object of the learner's takes part in a comparison."""

import math
from collections.abc import Iterator, Mapping, ValuesView
from decimal import Decimal
from itertools import islice
from numbers import Integral, Real
from typing import Any, TypeGuard

import numpy as np

Plain = Any  # None, bool, int, float, str, and lists and dicts of them: whatever JSON holds

MAX_VALUES = 50_000
MAX_DEPTH = 6
MAX_TEXT = 1_000
MAX_WRITTEN = 40  # values of one collection that a counterexample shows
_OBJECT = "<object>"
BLANK = {_OBJECT: "..."}

# Wide enough for a float32 on the way; too narrow for rounding to six places.
_RELATIVE_TOLERANCE = 2e-7
TOLERANCE = 1e-9
_FLOAT32_TOLERANCE = 1e-6


class _TooLargeError(Exception):
    pass


def to_plain(value: object) -> Plain:
    """Numbers, text and collections keep their content; anything else is only named."""
    if type(value) is float or type(value) is np.float64:  # as nearly every answer is
        return float(value)
    allowance = iter(range(MAX_VALUES))

    def convert(item: Any, depth: int) -> Plain:
        if depth > MAX_DEPTH or next(allowance, None) is None:
            raise _TooLargeError
        if item is None or type(item) is float:
            return item
        if item is Ellipsis:
            return BLANK
        if isinstance(item, bool | np.bool_):
            return bool(item)
        if isinstance(item, Real | Decimal):
            number = float(item)
            return int(number) if isinstance(item, Integral) else number
        if isinstance(item, str):
            return str.__str__(item)[:MAX_TEXT]
        if isinstance(item, Mapping):
            return {str(key)[:MAX_TEXT]: convert(part, depth + 1) for key, part in item.items()}
        if isinstance(item, list | tuple | range | Iterator | ValuesView):
            return [convert(part, depth + 1) for part in item]
        if hasattr(item, "__array__") and not isinstance(item, np.generic | type):
            array = np.asarray(item)
            if array.size > MAX_VALUES:
                raise _TooLargeError
            return convert(array.tolist(), depth + 1)
        return {_OBJECT: f"<{type(item).__name__}>"}

    try:
        return convert(value, 0)
    except (_TooLargeError, OverflowError):
        return {_OBJECT: "<something too large to check>"}


def is_number(value: Plain) -> TypeGuard[float]:
    return isinstance(value, int | float)


def is_object(value: Plain) -> bool:
    return isinstance(value, dict) and _OBJECT in value


def leaves(value: Plain) -> list[Plain]:
    """The single values, however deeply they are nested."""
    if isinstance(value, dict) and not is_object(value):
        value = list(value.values())
    return [leaf for part in value for leaf in leaves(part)] if isinstance(value, list) else [value]


def has_nan(value: Plain) -> bool:
    return any(map(has_nan, value)) if isinstance(value, list) else value != value


def same(actual: Plain, expected: Plain, tolerance: float = TOLERANCE) -> bool:
    if is_number(actual) and is_number(expected):
        return math.isclose(actual, expected, rel_tol=_RELATIVE_TOLERANCE, abs_tol=tolerance) or (
            abs(actual - expected) < _FLOAT32_TOLERANCE and _is_float32(actual)
        )
    if isinstance(actual, list) and isinstance(expected, list):
        return len(actual) == len(expected) and all(
            same(ours, theirs, tolerance) for ours, theirs in zip(actual, expected, strict=True)
        )
    if isinstance(actual, dict) and isinstance(expected, dict):
        return actual.keys() == expected.keys() and all(
            same(actual[key], expected[key], tolerance) for key in expected
        )
    return actual == expected


def misses_one(actual: Plain, expected: Plain, tolerance: float) -> bool:
    """A share of exactly 1 needs no rounding, so it shows up a tiny number in a denominator."""
    return any(
        right == 1 and abs(given - 1) > 2 * tolerance and not _is_float32(given)
        for given, right in zip(leaves(actual), leaves(expected), strict=True)
    )


def _is_float32(number: float) -> bool:
    """Whether it looks like the result of single-precision arithmetic, and not like 0 or 0.5."""
    return math.frexp(number)[0] * 2**24 % 1 == 0 and number * 2**10 % 1 != 0


def written(value: Plain, digits: int = 15) -> str:
    """As a learner would type it, with long collections cut short."""
    if isinstance(value, float):
        return repr(float(f"{value:.{digits}g}"))
    if is_object(value):
        return str(value[_OBJECT])[:80]
    if isinstance(value, list):
        parts = [written(part, digits) for part in value[:MAX_WRITTEN]]
        rest = [f"… {len(value):,} in all"] if len(value) > MAX_WRITTEN else []
        return f"[{', '.join(parts + rest)}]"
    if isinstance(value, dict):
        pairs = islice(value.items(), MAX_WRITTEN)
        return f"{{{', '.join(f'{key!r}: {written(part, digits)}' for key, part in pairs)}}}"
    return repr(value[:80] if isinstance(value, str) else value)
