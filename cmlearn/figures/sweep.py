"""Scored records, reduced once to what pictures need, so that no repaint touches a record."""

import math
from decimal import ROUND_FLOOR, Context, Decimal
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.drawing.axis import Axis, multiples, round_step
from cmlearn.drawing.geometry import thin
from cmlearn.metrics import (
    ConfusionMatrix,
    Label,
    ThresholdCounts,
    require_both_classes,
    roc_of,
    threshold_counts,
)

MOST_STOPS = 120
MOST_BINS = 50
# Far enough from the largest float that a range's width is finite.
LARGEST = 1e300


class Sweep:
    """`axis` spans both classes, `edges` bound the histogram's bins, `stops` suit a slider."""

    def __init__(
        self,
        y_true: ArrayLike,
        scores: ArrayLike,
        *,
        pos_label: Label = None,
        score_name: str = "Score",
    ) -> None:
        self.counts = threshold_counts(y_true, scores, pos_label=pos_label)
        require_both_classes(self.counts.positives, self.counts.negatives)
        self.axis = score_axis(self.counts, str(score_name))
        self._grid = _round_values(self.axis)

    def at(self, threshold: float) -> ConfusionMatrix:
        return self.counts.at(threshold)

    @property
    def overflows(self) -> bool:
        """Whether any score lies beyond the axis."""
        return not self.axis.covers(self.counts.thresholds[[0, -1]]).all()

    @property
    def few_scores(self) -> bool:
        """Whether each distinct score has a bar of its own, as ratings from 1 to 5 should."""
        return len(self.counts.thresholds) <= MOST_BINS / 2 and not self.overflows

    @cached_property
    def stops(self) -> list[float]:
        """Round thresholds from flagging everything to flagging nothing, in rising order."""
        highest, lowest = (float(score) for score in self.counts.thresholds[[0, -1]])
        stops = {*self._grid, min(lowest, self._grid[0])}
        if highest >= self._grid[-1]:
            above = float(2 * Decimal(repr(self._grid[-1])) - Decimal(repr(self._grid[-2])))
            stops.add(above if highest < above else math.inf)
        # Where a class crowds between two round numbers, the slider must be able to part it.
        crowded = self._shares_between(sorted(stops)).max(axis=1) > 0.3
        for score in _quantiles(self.counts, np.linspace(0, 1, 41))[crowded].ravel().tolist():
            stops.add(short_threshold(self.counts, score))
        return sorted(stops)

    @cached_property
    def edges(self) -> np.ndarray:
        if self.few_scores:
            return np.append(self.counts.thresholds[::-1], self.axis.high)
        records = self.counts.positives + self.counts.negatives
        most = min(MOST_BINS, 2 * math.isqrt(int(records)))
        if self.axis.log:
            return self.axis.spaced(most + 1)
        stride = math.ceil((len(self._grid) - 1) / most)
        return np.array([*self._grid[:-1:stride], self._grid[-1]])

    @cached_property
    def shares(self) -> np.ndarray:
        """The share of the negatives, then of the positives, in each bin. End bins are open."""
        return self._shares_between(self.edges[1:-1].tolist())

    @cached_property
    def roc(self) -> tuple[np.ndarray, np.ndarray]:
        """False and true positive rates, at the resolution of a picture."""
        return thin(*roc_of(self.counts)[:2])

    def _shares_between(self, cuts: list[float]) -> np.ndarray:
        above = ((m.fpr, m.recall) for m in map(self.at, cuts))
        return -np.diff([(1, 1), *above, (0, 0)], axis=0).T


def short_threshold(counts: ThresholdCounts, threshold: float) -> float:
    """The shortest number, at or below this one, that flags the same records.

    >>> short_threshold(threshold_counts([0, 1], [0.1712, 0.1769]), 0.1769)
    0.176
    """
    exact = Decimal(repr(threshold))
    shorter = (float(Context(digits, ROUND_FLOOR).plus(exact)) for digits in range(2, 16))
    return next((t for t in shorter if counts.at(t) == counts.at(threshold)), threshold)


def score_axis(counts: ThresholdCounts, label: str, including: float = math.nan) -> Axis:
    """An axis with round ends that holds the middle 98% of each class, however rare it is.

    The other scores are left off only where they would squeeze those. The scale is logarithmic
    where both classes would otherwise pile up at 0, as the probabilities of a rare event do.
    """
    scores = counts.thresholds.astype(float)
    finite = scores[np.abs(scores) < LARGEST]
    low, high = (finite.item(-1), finite.item(0)) if len(finite) else (0.0, 1.0)
    lows, medians, highs = _quantiles(counts, np.array([0.01, 0.5, 0.99])).clip(low, high).T
    kept = [*lows.tolist(), *highs.tolist(), *[including] * (abs(including) < LARGEST)]
    if min(kept) > 1 / LARGEST and medians.max() < max(kept) / 8:
        first, last = math.floor(math.log10(min(kept))), math.ceil(math.log10(max(kept)))
        if last - first < math.log10(LARGEST):
            return Axis(f"{label} (log scale)", float(f"1e{first}"), float(f"1e{last}"), log=True)
    if 0 < max(kept) - min(kept) < (high - low) / 4:
        low, high = min(kept), max(kept)
    low, high = min(low, *kept), max(high, *kept)
    if high - low <= max(1e-12 * abs(high), 1 / LARGEST):
        margin = max(abs(high) / 10, 0.5)
        low, high = low - margin, high + margin
    ends = _round_values(Axis(label, low, high))
    return Axis(label, ends[0], ends[-1])


def _round_values(axis: Axis) -> list[float]:
    """About MOST_STOPS round numbers, from one end of the axis to the other."""
    if axis.log:
        return sorted({float(f"{value:.2g}") for value in axis.spaced(MOST_STOPS + 1)})
    step = round_step(axis.high - axis.low, MOST_STOPS)
    first, last = round(axis.low / step, 9), round(axis.high / step, 9)
    return multiples(step, math.floor(first), math.ceil(last))


def _quantiles(counts: ThresholdCounts, shares: np.ndarray) -> np.ndarray:
    """The scores that these shares of the negatives lie below, then those of the positives."""
    places = [
        np.searchsorted(flagged, np.ceil((1 - shares) * flagged[-1]).clip(1).astype(flagged.dtype))
        for flagged in (counts.fp, counts.tp)
    ]
    return counts.thresholds[np.array(places)].astype(float)
