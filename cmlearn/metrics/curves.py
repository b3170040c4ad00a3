"""From scores to predictions at every threshold, and to the ROC and precision-recall curves."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.metrics._internal import kernels, validation
from cmlearn.metrics._internal.validation import Array, Label, Weights, as_weight, read_scored
from cmlearn.metrics.matrix import NO_POSITIVES, ConfusionMatrix, count_outcomes
from cmlearn.metrics.metric import ZeroDivision, check_zero_division, require_both_classes, stand_in
from cmlearn.metrics.score_tables import auc_of_table


def confusion_at(
    y_true: ArrayLike,
    scores: ArrayLike,
    threshold: float,
    *,
    pos_label: Label = None,
    sample_weight: Weights = None,
) -> ConfusionMatrix:
    """The matrix when scores at or above `threshold` are predicted positive.

    >>> confusion_at([1, 0, 1], [0.9, 0.6, 0.3], 0.6)
    ConfusionMatrix(tp=1, fp=1, fn=1, tn=0)
    """
    positive, values, weights = read_scored(y_true, scores, pos_label, sample_weight)
    flagged = values >= validation.number(threshold, "threshold")
    return count_outcomes(positive, flagged, weights, pos_label)


@dataclass(frozen=True, eq=False)
class ThresholdCounts:
    """The distinct scores from highest to lowest, and the records at or above each of them."""

    thresholds: Array
    tp: Array
    fp: Array

    @property
    def positives(self) -> float:
        """The records that really are positive."""
        return as_weight(self.tp.item(-1))

    @property
    def negatives(self) -> float:
        """The records that really are negative."""
        return as_weight(self.fp.item(-1))

    @property
    def precision(self) -> Array:
        """The precision at each threshold. Something is flagged at each, so it is never 0/0."""
        return self.tp / (self.tp + self.fp)

    def at(self, threshold: float) -> ConfusionMatrix:
        """The matrix when scores at or above `threshold` are positive, by binary search.

        >>> threshold_counts([1, 0, 1], [0.9, 0.6, 0.3]).at(0.5)
        ConfusionMatrix(tp=1, fp=1, fn=1, tn=0)
        """
        cut = validation.number(threshold, "threshold")
        steps = range(len(self.thresholds))
        reached = bisect_left(steps, True, key=lambda step: self.thresholds[step] < cut)
        tp, fp = (self.tp.item(reached - 1), self.fp.item(reached - 1)) if reached else (0, 0)
        fn, tn = self.positives - tp, self.negatives - fp
        return ConfusionMatrix(tp=as_weight(tp), fp=as_weight(fp), fn=fn, tn=tn)


def threshold_counts(
    y_true: ArrayLike, scores: ArrayLike, *, pos_label: Label = None, sample_weight: Weights = None
) -> ThresholdCounts:
    """True and false positives at every distinct score. Tied scores move together.

        tp = sum((scores >= threshold) & (y_true == 1))
        fp = sum((scores >= threshold) & (y_true == 0))

    >>> counts = threshold_counts([1, 0, 1, 0], [0.9, 0.6, 0.6, 0.1])
    >>> counts.thresholds.tolist(), counts.tp.tolist(), counts.fp.tolist()
    ([0.9, 0.6, 0.1], [1, 2, 2], [0, 1, 2])
    """
    records = read_scored(y_true, scores, pos_label, sample_weight)
    return ThresholdCounts(*kernels.counts_from_the_top(*records))


class RocCurve(NamedTuple):
    """Points from (0, 0) to (1, 1). The first threshold flags nothing."""

    fpr: Array
    tpr: Array
    thresholds: Array


def roc_curve(
    y_true: ArrayLike,
    scores: ArrayLike,
    *,
    pos_label: Label = None,
    sample_weight: Weights = None,
    drop_intermediate: bool = False,
) -> RocCurve:
    """The false and true positive rates at every distinct score, from the highest down.

        fpr = fp / negatives
        tpr = tp / positives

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
    scores = counts.thresholds
    if max(abs(scores.item(0)), abs(scores.item(-1))) > validation.LARGEST_EXACT_FLOAT:
        scores = scores if scores.dtype.kind == "f" else scores.astype(object)
    # An infinite score reaches a threshold of infinity, but no score reaches NaN.
    return RocCurve(fpr, tpr, np.concatenate(([np.inf if scores[0] < np.inf else np.nan], scores)))


def roc_auc(
    y_true: ArrayLike,
    scores: ArrayLike,
    *,
    pos_label: Label = None,
    sample_weight: Weights = None,
    multi_class: str | None = None,
    average: str | None = "macro",
    labels: ArrayLike | None = None,
) -> Any:
    """The area under the ROC curve: the chance that a positive outscores a negative.

        roc_auc = (wins + ties / 2) / (positives * negatives)

    Every positive is paired with every negative, and wins the pair if it has the higher score.
    For a table with a column for each class, `multi_class` is "ovr" or "ovo".

    >>> roc_auc([1, 1, 0, 0], [0.7, 0.7, 0.7, 0.2])
    0.75
    """
    if validation.is_table(scores) and pos_label is None:
        records = validation.read_score_table(y_true, scores, labels, sample_weight)
        return auc_of_table(_share_of_pairs_won, records, multi_class, average)
    return _share_of_pairs_won(*read_scored(y_true, scores, pos_label, sample_weight, labels))


def _share_of_pairs_won(positive: Array, scores: Array, weights: Array | None) -> float:
    if weights is not None:
        fpr, tpr, _ = roc_curve(positive, scores, sample_weight=weights)
        return min(float(np.trapezoid(tpr, fpr)), 1.0)
    positives = kernels.sorted_where(positive, scores)
    negatives = kernels.sorted_where(~positive, scores)
    require_both_classes(len(positives), len(negatives))
    return float(kernels.pairs_won(positives, negatives).sum()) / (len(positives) * len(negatives))


class PrCurve(NamedTuple):
    """Points by rising threshold. The last, at precision 1 and recall 0, has no threshold."""

    precision: Array
    recall: Array
    thresholds: Array


def pr_curve(
    y_true: ArrayLike, scores: ArrayLike, *, pos_label: Label = None, sample_weight: Weights = None
) -> PrCurve:
    """Precision and recall at every distinct score, in scikit-learn's order: lowest first.

        precision = tp / (tp + fp)
        recall = tp / positives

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
    sample_weight: Weights = None,
    zero_division: ZeroDivision = "warn",
) -> float:
    """The mean, over the positives, of the precision at the threshold where each is found.

        average_precision = sum(newly_found * precision) / positives

    >>> average_precision([0, 0, 1, 0, 0], [0.5, 0.5, 0.5, 0.5, 0.5])
    0.2
    """
    check_zero_division(zero_division)
    positive, values, weights = read_scored(y_true, scores, pos_label, sample_weight)
    if weights is None:  # Recall rises only at the scores of positives, so the rest add nothing.
        counts = ThresholdCounts(*kernels.counts_at_positives(positive, values))
    else:
        counts = ThresholdCounts(*kernels.counts_from_the_top(positive, values, weights))
    if not counts.tp.any():
        return stand_in("average precision", NO_POSITIVES, zero_division)
    found = np.diff(counts.tp, prepend=0)
    return float((found * counts.precision).sum() / found.sum())
