"""Turn scores into predictions: at one threshold, or at every threshold from one sort."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.metrics.binary import ConfusionMatrix, count_outcomes
from cmlearn.metrics.inputs import Array, number
from cmlearn.metrics.labels import Label
from cmlearn.metrics.ordering import count_below, distinct, sorted_scores
from cmlearn.metrics.records import read_scored


@dataclass(frozen=True, eq=False)
class ThresholdCounts:
    """The distinct scores from highest to lowest, and the records at or above each of them."""

    thresholds: Array
    tp: Array
    fp: Array

    @property
    def positives(self) -> float:
        """The records that really are positive."""
        return self.tp.item(-1)

    @property
    def negatives(self) -> float:
        """The records that really are negative."""
        return self.fp.item(-1)

    @property
    def precision(self) -> Array:
        """The precision at each threshold. Something is flagged at each, so it is never 0/0."""
        return self.tp / (self.tp + self.fp)

    def at(self, threshold: float) -> ConfusionMatrix:
        """The matrix when scores at or above `threshold` are positive, by binary search.

        >>> threshold_counts([1, 0, 1], [0.9, 0.6, 0.3]).at(0.5)
        ConfusionMatrix(tp=1, fp=1, fn=1, tn=0)
        """
        cut = number(threshold, "threshold")
        steps = range(len(self.thresholds))
        reached = bisect_left(steps, True, key=lambda step: self.thresholds[step] < cut)
        tp, fp = (self.tp.item(reached - 1), self.fp.item(reached - 1)) if reached else (0, 0)
        return ConfusionMatrix(tp=tp, fp=fp, fn=self.positives - tp, tn=self.negatives - fp)


def confusion_at(
    y_true: ArrayLike,
    scores: ArrayLike,
    threshold: float,
    *,
    pos_label: Label = None,
    sample_weight: ArrayLike | None = None,
) -> ConfusionMatrix:
    """The matrix when scores at or above `threshold` are predicted positive.

    >>> confusion_at([1, 0, 1], [0.9, 0.6, 0.3], 0.6)
    ConfusionMatrix(tp=1, fp=1, fn=1, tn=0)
    """
    positive, values, weights = read_scored(y_true, scores, pos_label, sample_weight)
    return count_outcomes(positive, values >= number(threshold, "threshold"), weights, pos_label)


def threshold_counts(
    y_true: ArrayLike,
    scores: ArrayLike,
    *,
    pos_label: Label = None,
    sample_weight: ArrayLike | None = None,
) -> ThresholdCounts:
    """True and false positives at every distinct score. Tied scores move together.

    >>> counts = threshold_counts([1, 0, 1, 0], [0.9, 0.6, 0.6, 0.1])
    >>> counts.thresholds.tolist(), counts.tp.tolist(), counts.fp.tolist()
    ([0.9, 0.6, 0.1], [1, 2, 2], [0, 1, 2])
    """
    return sweep(*read_scored(y_true, scores, pos_label, sample_weight))


def sweep(positive: Array, scores: Array, weights: Array | None = None) -> ThresholdCounts:
    """`threshold_counts` of input that has been checked."""
    if weights is not None:
        return _weighted_sweep(positive, scores, weights)
    thresholds, cleared = distinct(np.sort(scores))
    positives = sorted_scores(scores, positive)
    tp = len(positives) - count_below(thresholds, positives)
    fp = len(scores) - cleared - tp
    return ThresholdCounts(thresholds[::-1], tp[::-1], fp[::-1])


def _weighted_sweep(positive: Array, scores: Array, weights: Array) -> ThresholdCounts:
    if not weights.all():
        kept = np.flatnonzero(weights)
        positive, scores, weights = positive[kept], scores[kept], weights[kept]
    order = np.argsort(scores)[::-1]
    thresholds, starts = distinct(scores[order])
    positive, weights = positive[order], weights[order]
    ends = np.append(starts[1:], len(scores)) - 1
    tp, fp = np.cumsum(weights * positive)[ends], np.cumsum(weights * ~positive)[ends]
    return ThresholdCounts(thresholds, tp, fp)
