"""Scored records, reduced once to what pictures need, so that no repaint touches a record."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.drawing.axis import Axis, multiples, round_step
from cmlearn.drawing.geometry import thin
from cmlearn.metrics import ConfusionMatrix, Label, require_both_classes, roc_of, threshold_counts

MOST_STOPS = 120
MOST_BINS = 50
# Far enough from the largest float that a range's width is finite.
LARGEST = 1e300


class Sweep:
    """`axis` spans the scores, `edges` bound the histogram's bins, `stops` suit a slider."""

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
        low, high = self._range()
        step = round_step(high - low, MOST_STOPS)
        self._grid = multiples(step, math.floor(low / step), math.ceil(high / step))
        self.axis = Axis(str(score_name), self._grid[0], self._grid[-1])
        self._above = multiples(step, *[math.ceil(high / step) + 1] * 2)[0]

    def at(self, threshold: float) -> ConfusionMatrix:
        return self.counts.at(threshold)

    @property
    def overflows(self) -> bool:
        """Whether any score lies beyond the axis."""
        lowest, highest = self.counts.thresholds.item(-1), self.counts.thresholds.item(0)
        return lowest < self.axis.low or highest > self.axis.high

    @cached_property
    def stops(self) -> list[float]:
        """Round thresholds from flagging everything to flagging nothing, in rising order."""
        highest, lowest = (float(score) for score in self.counts.thresholds[[0, -1]])
        stops = {*self._grid, min(lowest, self._grid[0])}
        if highest >= self.axis.high:
            stops.add(self._above if highest < self._above else math.inf)
        flagged = [self.at(stop).flagged for stop in sorted(stops)]
        # Where scores crowd between two round numbers, the slider must be able to part them.
        if -np.diff(flagged).min() > 0.3 * flagged[0]:
            stops.update(map(self._rounded, self._quantiles(np.linspace(0, 1, 41)).tolist()))
        return sorted(stops)

    @cached_property
    def edges(self) -> np.ndarray:
        records = self.counts.positives + self.counts.negatives
        most = min(MOST_BINS, max(10, 2 * math.isqrt(int(records))))
        stride = math.ceil((len(self._grid) - 1) / most)
        return np.array([*self._grid[:-1:stride], self._grid[-1]])

    @cached_property
    def shares(self) -> np.ndarray:
        """The share of the negatives, then of the positives, in each bin. End bins are open."""
        inner = [self.at(edge) for edge in self.edges[1:-1].tolist()]
        return -np.diff([(1, 1), *((m.fpr, m.recall) for m in inner), (0, 0)], axis=0).T

    @cached_property
    def roc(self) -> tuple[np.ndarray, np.ndarray]:
        """False and true positive rates, at the resolution of a picture."""
        return thin(*roc_of(self.counts)[:2])

    def _rounded(self, score: float) -> float:
        """A threshold of few digits that flags much the same records as `score` does."""
        m = self.at(score)
        candidates = (float(f"{score:.{digits}g}") for digits in range(2, 18))
        return next(c for c in candidates if abs(self.at(c).flagged - m.flagged) <= m.total / 100)

    def _quantiles(self, shares: ArrayLike) -> np.ndarray:
        flagged = self.counts.tp + self.counts.fp
        places = np.searchsorted(flagged, (1 - np.asarray(shares)) * flagged[-1])
        return self.counts.thresholds[places].astype(float)

    def _range(self) -> tuple[float, float]:
        """The range of the finite scores, less outliers that would squeeze the rest."""
        scores = self.counts.thresholds.astype(float)
        finite = scores[np.abs(scores) < LARGEST]
        low, high = (finite.item(-1), finite.item(0)) if len(finite) else (0.0, 1.0)
        inner_low, inner_high = self._quantiles([0.01, 0.99]).clip(low, high).tolist()
        if 0 < inner_high - inner_low < (high - low) / 4:
            low, high = inner_low, inner_high
        if high - low <= max(1e-12 * abs(high), 1 / LARGEST):
            margin = max(abs(high) / 10, 0.5)
            return low - margin, high + margin
        return low, high
