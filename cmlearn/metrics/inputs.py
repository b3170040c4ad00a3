"""Turn what users pass into one-dimensional arrays, or say what is wrong with it."""

import math
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

NUMBER_TYPES = (Real, Decimal, np.bool_)
LARGEST_EXACT_FLOAT = 2**53


def column(values: ArrayLike, name: str, rows: int | None = None) -> Array:
    """One value per record. `rows` is the length of `y_true`, which the others must share."""
    array = _as_array(values, name)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim == 0:
        raise ValueError(f"{name} must be a list, array or series, not {type(values).__name__}.")
    if array.size == 0:
        raise ValueError(f"{name} is empty. Pass at least one record.")
    if array.ndim > 1:
        raise ValueError(
            f"{name} has shape {array.shape}, but must be one column with a value per record. "
            "From predict_proba, take the positive class's column, such as [:, 1]."
        )
    if rows is not None and len(array) != rows:
        raise ValueError(
            f"y_true and {name} have different lengths, {rows} and {len(array)}. "
            "Pass one value per record in each."
        )
    return array


def _as_array(values: ArrayLike, name: str) -> Array:
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        refuse_missing(np.ma.getmaskarray(values), name)
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"{name} has rows of different lengths. Pass one column.") from None
    # Given a list, NumPy would turn ["a", nan] into text and round huge integers to floats.
    if isinstance(values, list | tuple) and (array.dtype.kind in "US" or _has_huge_float(array)):
        return np.array(values, dtype=object)
    return array


def _has_huge_float(array: Array) -> bool:
    return array.dtype == np.float64 and np.abs(array).max(initial=0) >= LARGEST_EXACT_FLOAT


def is_missing(value: Any) -> bool:
    """Whether a value is None, NaN, NaT or pandas's NA (which is not even unequal to itself)."""
    return value is None or ((value == value) is not True and (value == value) is not np.True_)


def refuse_missing(missing: ArrayLike, name: str) -> NoReturn:
    raise ValueError(
        f"{name} has missing values (NaN, None or NA): {np.count_nonzero(missing):,} in all, "
        f"the first at position {np.argmax(missing)}. Drop those records or fill them in."
    )


def read_numbers(values: ArrayLike, name: str, rows: int | None = None) -> Array:
    """A column of numbers. It keeps its type, so that no two different scores become a tie."""
    array = column(values, name, rows)
    if array.dtype.kind not in "biuf":
        array = _numbers_from_objects(array.astype(object), name)
    if array.dtype.kind == "f" and math.isnan(array.min()):
        refuse_missing(np.isnan(array), name)
    return array.astype(np.uint8) if array.dtype == bool else array


def _numbers_from_objects(array: Array, name: str) -> Array:
    types = set(map(type, array))
    if not all(issubclass(kind, NUMBER_TYPES) for kind in types):
        odd = next(value for value in array if not isinstance(value, NUMBER_TYPES))
        if not np.ndim(odd) and is_missing(odd):
            refuse_missing([is_missing(value) for value in array], name)
        raise ValueError(f"{name} must hold numbers, but it holds {odd!r}. Convert it first.")
    if not all(issubclass(kind, Integral) for kind in types):
        return array.astype(np.float64)
    try:
        return array.astype(np.int64)
    except OverflowError:
        return array


def read_weights(sample_weight: ArrayLike | None, rows: int) -> Array | None:
    """Weights in float64, or None when every record counts once."""
    if sample_weight is None:
        return None
    weights = read_numbers(sample_weight, "sample_weight", rows).astype(np.float64, copy=False)
    if weights.min() < 0:
        raise ValueError(
            f"sample_weight has a negative weight, {weights.min():g} at position "
            f"{weights.argmin()}. Weights must be 0 or more."
        )
    if not 0 < weights.max() < math.inf:
        raise ValueError("sample_weight must be finite, and above zero for at least one record.")
    return weights


def read_probabilities(values: ArrayLike, name: str, rows: int | None = None) -> Array:
    """A column of numbers from 0 to 1, in float64."""
    array = read_numbers(values, name, rows).astype(np.float64, copy=False)
    if array.min() < 0 or array.max() > 1:
        raise ValueError(
            f"{name} must hold probabilities between 0 and 1, but it runs from {array.min():g} to "
            f"{array.max():g}. Divide percentages by 100; turn raw scores into probabilities first."
        )
    return array


def number(value: Any, name: str, low: float = -math.inf, high: float = math.inf) -> float:
    """One Python number from `low` to `high`. An integer stays an integer."""
    if type(value) not in (int, float):
        if not isinstance(value, NUMBER_TYPES):
            raise ValueError(f"{name} must be a number, not {value!r}.")
        value = int(value) if isinstance(value, Integral) else float(value)
    if not low <= value <= high:
        allowed = f"between {low} and {high:,}" if high < math.inf else f"{low:g} or more"
        raise ValueError(
            f"{name} must be {allowed if value == value else 'a number'}, not {value}."
        )
    return value


def amount(value: Any, name: str) -> float:
    """A count, a weight or a cost: finite and not negative."""
    value = number(value, name)
    if not 0 <= value < math.inf:
        raise ValueError(f"{name} cannot be negative or infinite, but it is {value}.")
    return value


def whole_number(value: Any, name: str, low: int = 0, high: float = math.inf) -> int:
    """An integer from `low` to `high`."""
    if number(value, name, low, high) % 1 != 0:
        raise ValueError(f"{name} must be a whole number, not {value}.")
    return int(value)


def fraction(value: Any, name: str) -> float:
    """A number above 0 and below 1."""
    if not 0 < number(value, name) < 1:
        raise ValueError(f"{name} must be above 0 and below 1, not {value}. Write 95% as 0.95.")
    return float(value)


def one_of(value: Any, name: str, choices: tuple[Any, ...]) -> None:
    """Refuse an option that is not among its choices."""
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
