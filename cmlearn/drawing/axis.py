"""What an axis measures, its range and its ticks."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

ROUNDING = 1e-9
FAR = 1e6  # lengths of an axis; it stands in for infinity, with which no slope can be found


def round_step(span: float, most: int) -> float:
    """The smallest of 1, 2, 5, 10, 20… (or tenths of them) that covers `span` in `most` steps."""
    power = math.floor(math.log10(span / most))
    steps = (float(f"{digit}e{power}") for digit in (1, 2, 5, 10))
    return next(step for step in steps if step * most >= span * (1 - ROUNDING))


def share_axis_end(highest: float) -> float:
    """Where an axis of shares should end: at 1, unless they would all lie in its first tenth."""
    return round_step(highest, 1) if 0 < highest <= 0.1 else 1


def multiples(step: float, first: int, last: int) -> list[float]:
    """Multiples of a round step, each as it would be typed: 0.3, not 0.30000000000000004."""
    digit, power = f"{step:.0e}".split("e")
    return [float(f"{times * int(digit)}e{power}") for times in range(first, last + 1)]


def plain(value: float) -> str:
    """A round number, briefly.

    >>> plain(0.25), plain(12000.0), plain(-3e-13)
    ('0.25', '12,000', '−3e−13')
    """
    large = abs(value) >= 1e7 and float(f"{value:.4g}") == value
    return format(value, ".4g" if large else "z,.15g").replace("-", "−")


@dataclass(frozen=True)
class Axis:
    """From 0 to 1 unless told otherwise. Ticks fall on round numbers unless they are given."""

    label: str = ""
    low: float = 0
    high: float = 1
    ticks: Sequence[float] | None = None
    format: Callable[[float], str] = plain
    log: bool = False

    def position(self, values: ArrayLike) -> np.ndarray:
        """How far along the axis values lie: 0 at `low`, 1 at `high`, and beyond for the rest."""
        numbers = np.asarray(values, dtype=float)
        with np.errstate(divide="ignore", over="ignore"):
            if self.log:
                along = np.log(numbers.clip(0) / self.low) / math.log(self.high / self.low)
            else:
                along = (numbers - self.low) / (self.high - self.low)
        return along.clip(-FAR, FAR)

    def value_at(self, position: float) -> float:
        """The inverse of `position`, no further than the ends.

        >>> Axis("", 10, 20).value_at(0.5), Axis("", 1, 100, log=True).value_at(0.5)
        (15.0, 10.0)
        """
        along = min(max(position, 0.0), 1.0)
        if self.log:
            return self.low * (self.high / self.low) ** along
        return self.low + along * (self.high - self.low)

    def spaced(self, number: int) -> np.ndarray:
        """Values at equal distances from one end to the other."""
        return (np.geomspace if self.log else np.linspace)(self.low, self.high, number)

    def covers(self, values: ArrayLike) -> np.ndarray:
        return np.abs(self.position(values) - 0.5) <= 0.5 + ROUNDING

    def tick_values(self) -> Sequence[float]:
        if self.ticks is not None:
            return self.ticks
        low, high = sorted((self.low, self.high))
        if self.log:
            powers = _whole(math.log10(low), math.log10(high))
            stride = math.ceil(len(powers) / 7) or 1
            return [float(f"1e{power}") for power in powers if power % stride == 0]
        step = round_step(high - low, 6)
        times = _whole(low / step, high / step)
        return multiples(step, times.start, times.stop - 1)


def _whole(low: float, high: float) -> range:
    return range(math.ceil(low - ROUNDING), math.floor(high + ROUNDING) + 1)
