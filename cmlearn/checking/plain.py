"""Answers as plain data, so that no object of the learner's takes part in a comparison."""

import math
from collections.abc import Iterator, Mapping
from decimal import Decimal
from itertools import islice
from numbers import Integral, Real
from typing import Any, TypeGuard

import numpy as np

Plain = Any  # None, bool, int, float, str, and lists and dicts of them: whatever JSON holds

MAX_VALUES = 50_000
MAX_DEPTH = 6
MAX_TEXT = 1_000
_OBJECT = "<object>"
BLANK = {_OBJECT: "..."}

# Wide enough for float32 and any order of summing; too narrow for rounding to six places.
_RELATIVE_TOLERANCE = 2e-7
_ABSOLUTE_TOLERANCE = 1e-9


class _TooLargeError(Exception):
    pass


def to_plain(value: object) -> Plain:
    """Numbers, text and collections keep their content; anything else is only named."""
    allowance = iter(range(MAX_VALUES))

    def convert(item: Any, depth: int) -> Plain:
        if depth > MAX_DEPTH or next(allowance, None) is None:
            raise _TooLargeError
        if item is None:
            return None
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
        if isinstance(item, list | tuple | range | Iterator):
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


def has_blank(value: Plain) -> bool:
    """Whether the learner's `...` is still there."""
    if isinstance(value, dict):
        return value == BLANK or any(map(has_blank, value.values()))
    return isinstance(value, list) and any(map(has_blank, value))


def has_nan(value: Plain) -> bool:
    if isinstance(value, list):
        return any(map(has_nan, value))
    return isinstance(value, float) and math.isnan(value)


def same(actual: Plain, expected: Plain, tolerance: float = _ABSOLUTE_TOLERANCE) -> bool:
    if is_number(actual) and is_number(expected):
        return math.isclose(actual, expected, rel_tol=_RELATIVE_TOLERANCE, abs_tol=tolerance)
    if isinstance(actual, list) and isinstance(expected, list):
        return len(actual) == len(expected) and all(
            same(ours, theirs, tolerance) for ours, theirs in zip(actual, expected, strict=True)
        )
    if isinstance(actual, dict) and isinstance(expected, dict):
        return actual.keys() == expected.keys() and all(
            same(actual[key], expected[key], tolerance) for key in expected
        )
    return actual == expected


def written(value: Plain, digits: int = 15, most: int = 12) -> str:
    """As a learner would type it, with long collections cut short."""
    if isinstance(value, float):
        return repr(float(f"{value:.{digits}g}"))
    if is_object(value):
        return str(value[_OBJECT])[:80]
    if isinstance(value, list):
        parts = [written(part, digits, most) for part in value[:most]]
        rest = [f"… {len(value):,} in all"] if len(value) > most else []
        return f"[{', '.join(parts + rest)}]"
    if isinstance(value, dict):
        pairs = islice(value.items(), most)
        return f"{{{', '.join(f'{key!r}: {written(part, digits, most)}' for key, part in pairs)}}}"
    return repr(value[:80] if isinstance(value, str) else value)
