"""The ROC and precision-recall curves, and the number that sums up each."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.metrics.inputs import Array
from cmlearn.metrics.labels import Label
from cmlearn.metrics.metric import (
    NO_POSITIVES,
    OneClassError,
    ZeroDivision,
    check_zero_division,
    stand_in,
)
from cmlearn.metrics.ordering import count_below, distinct, half_wins, sorted_scores
from cmlearn.metrics.records import read_scored
from cmlearn.metrics.thresholds import ThresholdCounts, sweep, threshold_counts


class RocCurve(NamedTuple):
    """Points from (0, 0) to (1, 1). The first threshold is infinity, and flags nothing."""

    fpr: Array
    tpr: Array
    thresholds: Array


class PrCurve(NamedTuple):
    """Points by rising threshold. The last, at precision 1 and recall 0, has no threshold."""

    precision: Array
    recall: Array
    thresholds: Array


def require_both_classes(positives: float, negatives: float) -> None:
    if not (positives and negatives):
        absent = "negatives" if positives else "positives"
        raise OneClassError(
            f"y_true holds only one class: there are no {absent} (or none with any weight). "
            "Include records of both classes, and check pos_label."
        )


def roc_curve(
    y_true: ArrayLike,
    scores: ArrayLike,
    *,
    pos_label: Label = None,
    sample_weight: ArrayLike | None = None,
    drop_intermediate: bool = False,
) -> RocCurve:
    """The false and true positive rates at every distinct score, from the highest down.

    `drop_intermediate=True`, scikit-learn's default, leaves out points between equal steps.

    >>> fpr, tpr, thresholds = roc_curve([1, 0, 1, 0], [0.9, 0.6, 0.6, 0.1])
    >>> fpr.tolist(), tpr.tolist(), thresholds.tolist()
    ([0.0, 0.0, 0.5, 1.0], [0.0, 0.5, 1.0, 1.0], [inf, 0.9, 0.6, 0.1])
    """
    counts = threshold_counts(y_true, scores, pos_label=pos_label, sample_weight=sample_weight)
    if drop_intermediate:
        keep = np.ones(len(counts.tp), dtype=bool)
        keep[1:-1] = np.logical_or(np.diff(counts.tp, 2), np.diff(counts.fp, 2))
        counts = ThresholdCounts(counts.thresholds[keep], counts.tp[keep], counts.fp[keep])
    return roc_of(counts)


def roc_of(counts: ThresholdCounts) -> RocCurve:
    """The ROC curve of counts that have been made already."""
    require_both_classes(counts.positives, counts.negatives)
    fpr, tpr = np.zeros((2, len(counts.tp) + 1))
    np.divide(counts.fp, counts.negatives, out=fpr[1:])
    np.divide(counts.tp, counts.positives, out=tpr[1:])
    return RocCurve(fpr, tpr, np.concatenate(([np.inf], counts.thresholds)))


def roc_auc(
    y_true: ArrayLike,
    scores: ArrayLike,
    *,
    pos_label: Label = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The area under the ROC curve: the chance that a positive outscores a negative.

    A tie counts as half.

    >>> roc_auc([1, 1, 0, 0], [0.7, 0.7, 0.7, 0.2])
    0.75
    """
    positive, values, weights = read_scored(y_true, scores, pos_label, sample_weight)
    if weights is not None:
        fpr, tpr, _ = roc_of(sweep(positive, values, weights))
        return min(float(np.trapezoid(tpr, fpr)), 1.0)
    positives, negatives = sorted_scores(values, positive), sorted_scores(values, ~positive)
    require_both_classes(len(positives), len(negatives))
    return int(half_wins(positives, negatives).sum()) / (2 * len(positives) * len(negatives))


def pr_curve(
    y_true: ArrayLike,
    scores: ArrayLike,
    *,
    pos_label: Label = None,
    sample_weight: ArrayLike | None = None,
) -> PrCurve:
    """Precision and recall at every distinct score, in scikit-learn's order: lowest first.

    >>> precision, recall, thresholds = pr_curve([1, 0, 1, 0], [0.9, 0.6, 0.6, 0.1])
    >>> precision.round(2).tolist(), recall.tolist(), thresholds.tolist()
    ([0.5, 0.67, 1.0, 1.0], [1.0, 1.0, 0.5, 0.0], [0.1, 0.6, 0.9])
    """
    counts = threshold_counts(y_true, scores, pos_label=pos_label, sample_weight=sample_weight)
    precision = np.append(counts.precision[::-1], 1)
    recall = np.zeros(len(precision))
    if counts.positives:
        np.divide(counts.tp[::-1], counts.positives, out=recall[:-1])
    else:
        recall[:] = stand_in("recall", NO_POSITIVES)
    return PrCurve(precision, recall, counts.thresholds[::-1])


def average_precision(
    y_true: ArrayLike,
    scores: ArrayLike,
    *,
    pos_label: Label = None,
    sample_weight: ArrayLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> float:
    """The mean, over the positives, of the precision at the threshold where each is found.

    >>> average_precision([0, 0, 1, 0, 0], [0.5, 0.5, 0.5, 0.5, 0.5])
    0.2
    """
    check_zero_division(zero_division)
    positive, values, weights = read_scored(y_true, scores, pos_label, sample_weight)
    counts = (
        _at_positives(positive, values) if weights is None else sweep(positive, values, weights)
    )
    if not counts.tp.any():
        return stand_in("average precision", NO_POSITIVES, zero_division)
    found = np.diff(counts.tp, prepend=0)
    return float((found * counts.precision).sum() / found.sum())


def _at_positives(positive: Array, scores: Array) -> ThresholdCounts:
    """The counts at the positives' own scores, the only thresholds at which recall rises."""
    positives, negatives = sorted_scores(scores, positive), sorted_scores(scores, ~positive)
    thresholds, missed = distinct(positives)
    tp, fp = len(positives) - missed, len(negatives) - count_below(thresholds, negatives)
    return ThresholdCounts(thresholds[::-1], tp[::-1], fp[::-1])
