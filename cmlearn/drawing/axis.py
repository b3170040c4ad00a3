"""What an axis measures, its range and its ticks."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


def round_step(span: float, most: int) -> float:
    """The smallest of 1, 2, 5, 10, 20… (or tenths of them) that covers `span` in `most` steps."""
    power = math.floor(math.log10(span / most))
    steps = (float(f"{digit}e{power}") for digit in (1, 2, 5, 10))
    return next(step for step in steps if step * most >= span * (1 - 1e-9))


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
        """How far along the axis values lie, from 0 to 1. One beyond an end stays at that end."""
        low, high = sorted((self.low, self.high))
        inside = np.asarray(values, dtype=float).clip(low, high)
        if self.log:
            return np.log(inside / self.low) / math.log(self.high / self.low)
        return (inside - self.low) / (self.high - self.low)

    def tick_values(self) -> Sequence[float]:
        if self.ticks is not None:
            return self.ticks
        low, high = sorted((self.low, self.high))
        if self.log:
            return [10.0**power for power in _whole(math.log10(low), math.log10(high))]
        step = round_step(high - low, 6)
        times = _whole(low / step, high / step)
        return multiples(step, times.start, times.stop - 1)


def _whole(low: float, high: float) -> range:
    return range(math.ceil(low - 1e-9), math.floor(high + 1e-9) + 1)
