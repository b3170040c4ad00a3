"""A metric as an object, and what happens when it comes to 0/0."""

import inspect
import re
import warnings
from collections.abc import Callable
from functools import cached_property
from types import SimpleNamespace
from typing import Any, Literal, NamedTuple, Self, SupportsFloat, overload

ZeroDivision = Literal["warn"] | float
Formula = Callable[[Any], SupportsFloat]

CELLS = ("tp", "fp", "fn", "tn")


class UndefinedMetricWarning(UserWarning):
    """A metric came to 0/0 and was reported as 0.0."""


class OneClassError(ValueError):
    """A metric that compares positives with negatives was given only one of them."""


def require_both_classes(positives: float, negatives: float) -> None:
    if not (positives and negatives):
        absent = "negatives" if positives else "positives"
        raise OneClassError(
            f"y_true holds only one class: there are no {absent} (or none with any weight). "
            "Include records of both classes, and check pos_label."
        )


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


class Metric(property):
    """A formula of a matrix. It is a property, and an object that can be passed around.

    On a matrix, as `m.precision`, it is the number. On the class it is the metric itself:

    >>> from cmlearn import ConfusionMatrix
    >>> precision = ConfusionMatrix.precision
    >>> precision.title, precision.meaning
    ('Precision', 'Of the flagged records, the share that is positive')
    >>> precision(ConfusionMatrix(tp=1, fp=3, fn=0, tn=0))
    0.25
    """

    __signature__ = NotImplemented  # or `m.precision??` would suggest calling the number

    def __init__(self, formula: Formula, title: str, undefined_when: str) -> None:
        super().__init__(formula)  # This is what lets `??` show the formula.
        self.formula, self.title, self.undefined_when = formula, title, undefined_when
        self.name, self.__doc__ = formula.__name__, formula.__doc__

    @property
    def meaning(self) -> str:
        """The definition in words: the docstring, up to its colon or full stop."""
        return re.split(r"[:.]", self.__doc__ or self.title)[0]

    def __call__(self, matrix: Any) -> float | None:
        """The metric of a matrix, or None where it is undefined. It never warns."""
        try:
            return float(self.formula(matrix))
        except ZeroDivisionError:
            return None

    def of(self, matrix: Any, zero_division: ZeroDivision = "warn") -> float:
        """The metric of a matrix, or its stand-in where it is undefined."""
        check_zero_division(zero_division)
        value = self(matrix)
        return stand_in(self.name, self.undefined_when, zero_division) if value is None else value

    @overload
    def __get__(self, matrix: None, owner: type | None = None) -> Self: ...
    @overload
    def __get__(self, matrix: object, owner: type | None = None) -> float: ...
    def __get__(self, matrix: object, owner: type | None = None) -> Self | float:
        return self if matrix is None else self.of(matrix)

    def __repr__(self) -> str:
        return f"<{self.title}: {self.meaning}>"


class Ratio(Metric):
    """A metric that is some cells of the matrix over some others, the records it is `among`.

    >>> from cmlearn import ConfusionMatrix
    >>> recall = ConfusionMatrix.recall
    >>> recall.numerator, recall.denominator, recall.among
    (('tp',), ('tp', 'fn'), 'actual positives')
    """

    formula: Callable[[Any], Share]

    def __init__(self, formula: Formula, title: str, among: str, undefined_when: str) -> None:
        super().__init__(formula, title, undefined_when or f"there are no {among}")
        self.among = among

    @cached_property
    def numerator(self) -> tuple[str, ...]:
        """The cells above the line."""
        return tuple(cell for cell in CELLS if self._of_one_record(cell).part)

    @cached_property
    def denominator(self) -> tuple[str, ...]:
        """The cells below the line."""
        return tuple(cell for cell in CELLS if self._of_one_record(cell).of)

    def _of_one_record(self, cell: str) -> Share:
        """The formula itself tells whether it counts a cell."""
        m = SimpleNamespace(**{each: int(each == cell) for each in CELLS}, total=1)
        m.hits = m.tn, m.tp
        return self.formula(m)


def metric(title: str, undefined_when: str) -> Callable[[Formula], Metric]:
    """Like `@property`, for a formula that may come to 0/0."""
    return lambda formula: Metric(formula, title, undefined_when)


def ratio(title: str, among: str, undefined_when: str = "") -> Callable[[Formula], Ratio]:
    """Like `@metric`, for a formula that gives a `Share`."""
    return lambda formula: Ratio(formula, title, among, undefined_when)
