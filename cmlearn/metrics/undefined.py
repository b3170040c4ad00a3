"""What happens when a metric comes to 0/0."""

import inspect
import math
import warnings
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, SupportsFloat

ZeroDivision = Literal["warn"] | float
Formula = Callable[[Any], SupportsFloat]

EMPTY = "there are no records"
NO_POSITIVES = "there are no actual positives"
NO_NEGATIVES = "there are no actual negatives"
NONE_FLAGGED = "nothing was predicted positive"
ALL_FLAGGED = "nothing was predicted negative"


class UndefinedMetricWarning(UserWarning):
    """A metric came to 0/0 and was reported as 0.0."""


class OneClassError(ValueError):
    """A metric that compares positives with negatives was given only one of them."""


def warn(message: str, category: type[Warning] = UndefinedMetricWarning) -> None:
    """Warn at the caller's own line, however deep in the library the cause lies."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)


def check_zero_division(zero_division: ZeroDivision) -> None:
    is_nan = zero_division != zero_division
    if zero_division not in ("warn", 0, 1) and not is_nan:
        raise ValueError(f"zero_division must be 'warn', 0, 1 or np.nan, not {zero_division!r}.")


def stand_in(name: str, cause: str, zero_division: ZeroDivision = "warn") -> float:
    """The value reported in place of 0/0."""
    if zero_division != "warn":
        return float(zero_division)
    warn(f"{name} is undefined (0/0) because {cause}, so it is reported as 0.0.")
    return 0.0


class Share(NamedTuple):
    """So many records out of so many. A metric gives it as a float; intervals need both counts."""

    part: float
    of: float

    def __float__(self) -> float:
        return self.part / self.of


def odds(numerator: float, denominator: float) -> float:
    """A ratio with no upper limit: something over nothing is infinite, and only 0/0 undefined."""
    return math.inf if numerator and not denominator else numerator / denominator


class Metric(property):
    """A property of a matrix whose formula may divide by zero, and the cause when it does."""

    def __init__(self, formula: Formula, name: str, cause: str) -> None:
        super().__init__(self.of)
        self.formula, self.name, self.cause = formula, name, cause
        self.__doc__ = formula.__doc__

    def or_none(self, matrix: Any) -> float | None:
        """The metric, or None where it is undefined."""
        try:
            return float(self.formula(matrix))
        except ZeroDivisionError:
            return None

    def of(self, matrix: Any, zero_division: ZeroDivision = "warn") -> float:
        """The metric, or its stand-in where it is undefined."""
        check_zero_division(zero_division)
        value = self.or_none(matrix)
        return stand_in(self.name, self.cause, zero_division) if value is None else value


def metric(undefined_when: str) -> Callable[[Formula], Metric]:
    """Like `@property`, for a formula that may come to 0/0."""
    return lambda formula: Metric(formula, formula.__name__, undefined_when)
