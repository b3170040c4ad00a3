"""Whether two models differ on the same records: DeLong's test of AUC, McNemar's of accuracy.

DeLong's method also gives an interval for one AUC.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.metrics._internal import kernels
from cmlearn.metrics._internal.validation import Array, Label, Records, read_numbers, read_positives
from cmlearn.metrics.intervals import Interval, two_sided_p, warn_of_zero_width, z_score
from cmlearn.metrics.metric import require_both_classes


def auc_interval(
    y_true: ArrayLike, scores: ArrayLike, confidence: float = 0.95, *, pos_label: Label = None
) -> Interval:
    """DeLong's interval for the ROC AUC, cut off at 0 and 1.

        low, high = auc - z * standard_error, auc + z * standard_error

    >>> low, high = auc_interval([0, 0, 1, 0, 1, 1], [1, 2, 3, 4, 5, 6])
    >>> round(low, 3), high
    (0.581, 1.0)
    """
    placements = _placements(read_positives(y_true, pos_label), scores, "scores")
    interval = placements.interval(confidence, lowest=0.0)
    if interval.low == interval.high:
        warn_of_zero_width()
    return interval


class AucComparison(NamedTuple):
    """Two AUCs, and what the records say about `auc_a - auc_b`."""

    auc_a: float
    auc_b: float
    difference: float
    interval: Interval
    z: float
    p_value: float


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
    gap = a - b
    difference, error = gap.mean, gap.standard_error
    if difference and not error:
        warn_of_zero_width()
    z = difference / error if error else difference and math.copysign(math.inf, difference)
    interval = gap.interval(confidence, lowest=-1.0)
    return AucComparison(a.mean, b.mean, difference, interval, z, two_sided_p(z))


class _Placements(NamedTuple):
    """For each record, how many of its pairs with the other class the model ranks rightly."""

    positives: Array
    negatives: Array

    @property
    def mean(self) -> float:
        """The AUC: the share of all pairs that is ranked rightly."""
        return float(self.positives.sum()) / self._pairs

    @property
    def standard_error(self) -> float:
        variance = sum(won.var(ddof=1) * len(won) for won in self)
        return math.sqrt(variance) / self._pairs

    @property
    def _pairs(self) -> int:
        return len(self.positives) * len(self.negatives)

    def __sub__(self, other: _Placements) -> _Placements:
        return _Placements(self.positives - other.positives, self.negatives - other.negatives)

    def interval(self, confidence: float, lowest: float) -> Interval:
        margin = z_score(confidence) * self.standard_error
        return Interval(max(self.mean - margin, lowest), min(self.mean + margin, 1.0))


def placement_gap(positive: Array, scores_a: Array, scores_b: Array) -> _Placements:
    return _placements(positive, scores_a, "scores_a") - _placements(positive, scores_b, "scores_b")


def _placements(positive: Array, scores: ArrayLike, name: str) -> _Placements:
    values = read_numbers(scores, name, len(positive))
    positives, negatives = values.compress(positive), values.compress(~positive)
    require_both_classes(len(positives), len(negatives))
    if min(len(positives), len(negatives)) < 2:
        raise ValueError(
            "DeLong's method needs at least two records of each class: one record cannot show "
            "how much its class varies."
        )
    lost = _won_by_record(negatives, positives)
    return _Placements(_won_by_record(positives, negatives), len(positives) - lost)


def _won_by_record(ours: Array, theirs: Array) -> Array:
    """`pairs_won` in the order of the records, which pairing two models needs."""
    order = np.argsort(ours)
    won = np.empty(len(ours), dtype=np.float64)
    won[order] = kernels.pairs_won(ours[order], np.sort(theirs))
    return won


class McNemarTest(NamedTuple):
    """The records that only model a got right, those that only b did, and the p-value."""

    only_a: int
    only_b: int
    p_value: float


def mcnemar(
    y_true: ArrayLike,
    y_pred_a: ArrayLike,
    y_pred_b: ArrayLike,
    *,
    exact: bool = True,
    correction: bool = True,
) -> McNemarTest:
    """If the models were equally good, each disagreement would be won on the toss of a coin.

    `exact=False` gives the chi-squared approximation, by default with its continuity correction.

    >>> result = mcnemar([1, 1, 1, 0, 0, 0], [1, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 0])
    >>> result.only_a, result.only_b, round(result.p_value, 4)
    (5, 0, 0.0625)
    """
    records = Records(y_true)
    a, b = _right(records, y_pred_a, "y_pred_a"), _right(records, y_pred_b, "y_pred_b")
    only_a, only_b = int(np.count_nonzero(a & ~b)), int(np.count_nonzero(b & ~a))
    tosses, lead = only_a + only_b, abs(only_a - only_b)
    if not lead:
        p_value = 1.0
    elif exact:
        p_value = min(1.0, 2 * _chance_of_at_most(min(only_a, only_b), tosses))
    else:
        p_value = two_sided_p((lead - 1 if correction else lead) / math.sqrt(tosses))
    return McNemarTest(only_a, only_b, p_value)


def _right(records: Records, y_pred: ArrayLike, name: str) -> Array:
    actual, predicted, classes, *_ = records.predicted(y_pred, name)
    return actual.positions_in(classes) == predicted.positions_in(classes)


def _chance_of_at_most(heads: int, tosses: int) -> float:
    """The lower tail of a fair coin, for heads below half. Logarithms keep it from overflowing."""
    ways = math.lgamma(tosses + 1) - math.lgamma(heads + 1) - math.lgamma(tosses - heads + 1)
    chance_of_exactly = math.exp(ways - tosses * math.log(2))
    fewer = np.arange(heads, 0, -1)
    return chance_of_exactly * (1 + float(np.cumprod(fewer / (tosses - fewer + 1)).sum()))
