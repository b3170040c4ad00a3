"""DeLong's method: an interval for an AUC, and a test of two AUCs on the same records."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.metrics.curves import require_both_classes
from cmlearn.metrics.inputs import Array, read_numbers
from cmlearn.metrics.intervals import Interval, two_sided_p, warn_of_zero_width, z_score
from cmlearn.metrics.labels import Label, read_positives
from cmlearn.metrics.ordering import half_wins


class AucComparison(NamedTuple):
    """Two AUCs, and what the records say about `auc_a - auc_b`."""

    auc_a: float
    auc_b: float
    difference: float
    interval: Interval
    z: float
    p_value: float


class _Placements(NamedTuple):
    """For each record, the half-points that its pairs with the other class earn the model."""

    positives: Array
    negatives: Array

    @property
    def mean(self) -> float:
        """The AUC: the share of all half-points that was earned."""
        return int(self.positives.sum()) / self._on_offer

    @property
    def standard_error(self) -> float:
        variance = sum(points.var(ddof=1) * len(points) for points in self)
        return math.sqrt(variance) / self._on_offer

    @property
    def _on_offer(self) -> int:
        return 2 * len(self.positives) * len(self.negatives)

    def interval(self, confidence: float, lowest: float) -> Interval:
        margin = z_score(confidence) * self.standard_error
        return Interval(max(self.mean - margin, lowest), min(self.mean + margin, 1.0))


def _placements(positive: Array, scores: ArrayLike, name: str) -> _Placements:
    values = read_numbers(scores, name, len(positive))
    positives, negatives = values.compress(positive), values.compress(~positive)
    require_both_classes(len(positives), len(negatives))
    if min(len(positives), len(negatives)) < 2:
        raise ValueError(
            "DeLong's method needs at least two records of each class: one record cannot show "
            "how much its class varies."
        )
    lost = _half_wins_in_place(negatives, positives)
    return _Placements(_half_wins_in_place(positives, negatives), 2 * len(positives) - lost)


def _half_wins_in_place(ours: Array, theirs: Array) -> Array:
    """`half_wins` in the order of the records, which pairing two models needs."""
    order = np.argsort(ours)
    points = np.empty(len(ours), dtype=np.int64)
    points[order] = half_wins(ours[order], np.sort(theirs))
    return points


def auc_interval(
    y_true: ArrayLike, scores: ArrayLike, confidence: float = 0.95, *, pos_label: Label = None
) -> Interval:
    """DeLong's interval for the ROC AUC, cut off at 0 and 1.

    >>> low, high = auc_interval([0, 0, 1, 0, 1, 1], [1, 2, 3, 4, 5, 6])
    >>> round(low, 3), high
    (0.581, 1.0)
    """
    placements = _placements(read_positives(y_true, pos_label), scores, "scores")
    interval = placements.interval(confidence, lowest=0.0)
    if interval.low == interval.high:
        warn_of_zero_width()
    return interval


def compare_auc(
    y_true: ArrayLike,
    scores_a: ArrayLike,
    scores_b: ArrayLike,
    confidence: float = 0.95,
    *,
    pos_label: Label = None,
) -> AucComparison:
    """DeLong's paired test of two models on the same records. `z` is positive when a is ahead.

    Models that rank the records alike give z = 0 and p = 1.

    >>> result = compare_auc([0, 0, 1, 0, 1, 1], [1, 2, 3, 4, 5, 6], [3, 2, 1, 6, 5, 4])
    >>> round(result.difference, 3), round(result.z, 3), round(result.p_value, 3)
    (0.444, 2.828, 0.005)
    """
    positive = read_positives(y_true, pos_label)
    a, b = _placements(positive, scores_a, "scores_a"), _placements(positive, scores_b, "scores_b")
    gap = _Placements(a.positives - b.positives, a.negatives - b.negatives)
    difference, error = gap.mean, gap.standard_error
    if difference and not error:
        warn_of_zero_width()
    z = difference / error if error else difference and math.copysign(math.inf, difference)
    interval = gap.interval(confidence, lowest=-1.0)
    return AucComparison(a.mean, b.mean, difference, interval, z, two_sided_p(z))
