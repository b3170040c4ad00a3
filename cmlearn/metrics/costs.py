"""What mistakes cost, and the threshold that is best for a stated aim."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.metrics._internal.validation import (
    Array,
    Label,
    Weights,
    amount,
    number,
    read_forecasts,
    read_rates,
)
from cmlearn.metrics.curves import RocCurve, ThresholdCounts, roc_of, threshold_counts
from cmlearn.metrics.matrix import EMPTY, ConfusionMatrix
from cmlearn.metrics.metric import require_both_classes, stand_in

# Values this close differ only by rounding, as 3 * 0.1 and 0.3 do.
ROUNDING = 1e-12


class OperatingPoint(NamedTuple):
    """A threshold and the matrix that it gives. A threshold of infinity means: flag nothing."""

    threshold: float
    matrix: ConfusionMatrix


def expected_cost(matrix: ConfusionMatrix, *, fp_cost: float, fn_cost: float) -> float:
    """The mean cost per record, when a false alarm costs `fp_cost` and a miss `fn_cost`.

        expected_cost = (fp * fp_cost + fn * fn_cost) / total

    >>> expected_cost(ConfusionMatrix(tp=25, fp=10, fn=5, tn=10), fp_cost=1, fn_cost=8)
    1.0
    """
    if not isinstance(matrix, ConfusionMatrix):
        raise ValueError("expected_cost takes a ConfusionMatrix. Make one with confusion_matrix.")
    cost = _total_cost(matrix.fp, matrix.fn, fp_cost, fn_cost)
    return cost / matrix.total if matrix.total else stand_in("expected cost", EMPTY)


def net_benefit(
    y_true: ArrayLike,
    y_prob: ArrayLike,
    threshold: ArrayLike,
    *,
    pos_label: Label = None,
    sample_weight: Weights = None,
) -> Any:
    """True positives per record, less the false ones at the price that the threshold implies.

        net_benefit = (tp - fp * threshold / (1 - threshold)) / total

    Several thresholds give an array, which is a decision curve.

    >>> net_benefit([1, 1, 0, 0], [0.9, 0.4, 0.3, 0.1], 0.2)
    0.4375
    """
    cuts = read_rates(threshold, "threshold")
    if cuts.max() == 1:
        raise ValueError("threshold must be below 1, where a false alarm's price is infinite.")
    positive, forecast, weights = read_forecasts(y_true, y_prob, pos_label, sample_weight)
    counts = threshold_counts(positive, forecast, sample_weight=weights)
    tp, fp = _flagged_at(counts, cuts)
    benefit = (tp - fp * cuts / (1 - cuts)) / (counts.positives + counts.negatives)
    return benefit if benefit.ndim else float(benefit)


def _flagged_at(counts: ThresholdCounts, thresholds: ArrayLike) -> list[Array]:
    """The true and the false positives at each of many thresholds."""
    reached = len(counts.thresholds) - np.searchsorted(counts.thresholds[::-1], thresholds)
    return [np.where(reached, column[reached - 1], 0.0) for column in (counts.tp, counts.fp)]


def _total_cost(fp: Any, fn: Any, fp_cost: float, fn_cost: float) -> Any:
    return fp * float(amount(fp_cost, "fp_cost")) + fn * float(amount(fn_cost, "fn_cost"))


def cost_threshold(*, fp_cost: float, fn_cost: float) -> float:
    """The calibrated probability at which flagging and clearing a record cost the same.

        cost_threshold = fp_cost / (fp_cost + fn_cost)

    >>> cost_threshold(fp_cost=1, fn_cost=9)
    0.1
    """
    both = _total_cost(1, 1, fp_cost, fn_cost)
    if not both:
        raise ValueError("fp_cost and fn_cost are both 0. Give at least one mistake a cost.")
    return float(fp_cost) / both


def best_threshold(
    y_true: ArrayLike,
    scores: ArrayLike,
    *,
    fp_cost: float = 1,
    fn_cost: float = 1,
    pos_label: Label = None,
    sample_weight: Weights = None,
) -> OperatingPoint:
    """The threshold that costs least on these records; of equally good ones, the highest.

    >>> best_threshold([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1], fn_cost=5)
    OperatingPoint(threshold=0.4, matrix=ConfusionMatrix(tp=2, fp=1, fn=0, tn=1))
    """
    counts = threshold_counts(y_true, scores, pos_label=pos_label, sample_weight=sample_weight)
    return _cheapest(counts, fp_cost, fn_cost)


def youden_threshold(
    y_true: ArrayLike, scores: ArrayLike, *, pos_label: Label = None, sample_weight: Weights = None
) -> OperatingPoint:
    """The threshold with the largest recall - fpr; of equally good ones, the highest.

    >>> youden_threshold([1, 1, 0, 0], [0.9, 0.6, 0.4, 0.1]).threshold
    0.6
    """
    counts = threshold_counts(y_true, scores, pos_label=pos_label, sample_weight=sample_weight)
    require_both_classes(counts.positives, counts.negatives)
    # J is 1 - (fpr + fnr), so it hides a choice of costs: each class's mistakes share a cost of 1.
    return _cheapest(counts, fp_cost=1 / counts.negatives, fn_cost=1 / counts.positives)


def recall_at_precision(
    y_true: ArrayLike,
    scores: ArrayLike,
    min_precision: float,
    *,
    pos_label: Label = None,
    sample_weight: Weights = None,
) -> OperatingPoint:
    """The threshold with the best recall among those with at least this precision.

    If none has it, the answer is to flag nothing.

    >>> recall_at_precision([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1], 0.8).matrix.recall
    0.5
    """
    least = number(min_precision, "min_precision", 0, 1) * (1 - ROUNDING)
    counts = threshold_counts(y_true, scores, pos_label=pos_label, sample_weight=sample_weight)
    return _most_found(counts, allowed=counts.precision >= least)


def recall_at_fpr(
    y_true: ArrayLike,
    scores: ArrayLike,
    max_fpr: float,
    *,
    pos_label: Label = None,
    sample_weight: Weights = None,
) -> OperatingPoint:
    """The threshold with the best recall among those with at most this false positive rate.

    >>> recall_at_fpr([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1], 0.5).threshold
    0.4
    """
    most = number(max_fpr, "max_fpr", 0, 1) * (1 + ROUNDING)
    counts = threshold_counts(y_true, scores, pos_label=pos_label, sample_weight=sample_weight)
    require_both_classes(counts.positives, counts.negatives)
    return _most_found(counts, allowed=counts.fp <= most * counts.negatives)


def roc_hull(
    y_true: ArrayLike, scores: ArrayLike, *, pos_label: Label = None, sample_weight: Weights = None
) -> RocCurve:
    """The corners of a string pulled tight over the ROC curve, from (0, 0) to (1, 1).

    Whatever the costs, one of these corners is the cheapest point.

    >>> fpr, tpr, thresholds = roc_hull([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1])
    >>> fpr.tolist(), tpr.tolist(), thresholds.tolist()
    ([0.0, 0.0, 0.5, 1.0], [0.0, 0.5, 1.0, 1.0], [inf, 0.9, 0.4, 0.1])
    """
    counts = threshold_counts(y_true, scores, pos_label=pos_label, sample_weight=sample_weight)
    corners = hull_corners(counts)
    return RocCurve(*(values[corners] for values in roc_of(counts)))


def hull_corners(counts: ThresholdCounts) -> Array:
    """The positions of the hull's corners along the ROC curve."""
    # Counts, unlike rates, tell exactly whether three points are in line.
    x, y = np.append(0, counts.fp), np.append(0, counts.tp)
    last = len(x) - 1
    return np.array([0, *_corners_between(x, y, 0, last), last])


def _corners_between(x: Array, y: Array, first: int, last: int) -> list[int]:
    """The point that lies highest above the chord is a corner; look either side of it in turn."""
    run, rise = x[first : last + 1] - x[first], y[first : last + 1] - y[first]
    heights = rise * run[-1] - run * rise[-1]
    if heights.max() <= 0:
        return []
    top = first + int(heights.argmax())
    return [*_corners_between(x, y, first, top), top, *_corners_between(x, y, top, last)]


class Costs(NamedTuple):
    """The price of a false alarm, and of a miss."""

    fp_cost: float
    fn_cost: float

    def of(self, m: ConfusionMatrix) -> float:
        return expected_cost(m, fp_cost=self.fp_cost, fn_cost=self.fn_cost)

    def cheapest(self, y_true: ArrayLike, scores: ArrayLike, label: Label = None) -> OperatingPoint:
        return best_threshold(y_true, scores, **self._asdict(), pos_label=label)

    def along(self, counts: ThresholdCounts, thresholds: ArrayLike) -> Array:
        """The cost per record at each of many thresholds."""
        tp, fp = _flagged_at(counts, thresholds)
        total = _total_cost(fp, counts.positives - tp, *self)
        return total / (counts.positives + counts.negatives)

    def baseline(self, counts: ThresholdCounts) -> tuple[float, str]:
        """The cost and the name of the cheaper policy that needs no model."""
        nothing = ConfusionMatrix(tp=0, fp=0, fn=counts.positives, tn=counts.negatives)
        everything = counts.at(-np.inf)
        return min((self.of(nothing), "flag nothing"), (self.of(everything), "flag everything"))


class CostCurve(NamedTuple):
    """One model's cost at every threshold. `best` is its cheapest point."""

    counts: ThresholdCounts
    costs: Costs
    best: OperatingPoint

    @property
    def lowest(self) -> float:
        return self.costs.of(self.best.matrix)


def _cheapest(counts: ThresholdCounts, fp_cost: float, fn_cost: float) -> OperatingPoint:
    costs = _total_cost(counts.fp, counts.positives - counts.tp, fp_cost, fn_cost)
    as_good_as_any = costs.min() * (1 + ROUNDING)
    cost_of_silence = _total_cost(0, counts.positives, fp_cost, fn_cost)
    if cost_of_silence <= as_good_as_any and counts.thresholds[0] < np.inf:
        return _point(counts, np.inf)
    return _point(counts, counts.thresholds.item(np.argmax(costs <= as_good_as_any)))


def _most_found(counts: ThresholdCounts, allowed: Array) -> OperatingPoint:
    found = counts.tp * allowed
    if found.any():
        return _point(counts, counts.thresholds.item(found.argmax()))
    if counts.thresholds[0] == np.inf:
        raise ValueError("No threshold will do, and none can clear an infinite score.")
    return _point(counts, np.inf)


def _point(counts: ThresholdCounts, threshold: float) -> OperatingPoint:
    return OperatingPoint(threshold, counts.at(threshold))
