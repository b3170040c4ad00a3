"""From true and predicted labels to a confusion matrix, and to the metrics that are read from it.

The keywords are scikit-learn's. `average` is "binary" (the positive class alone), "micro",
"macro", "weighted", or None for an array with a value for each class. Records with several
labels come as two tables of 0s and 1s, and also take "samples": the mean over the records.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.metrics._internal import validation
from cmlearn.metrics._internal.validation import (
    Array,
    Indicators,
    Label,
    Predicted,
    Records,
    Weights,
)
from cmlearn.metrics.matrix import ConfusionMatrix, Matrix, count_outcomes, fbeta_metric, from_cells
from cmlearn.metrics.metric import Metric, ZeroDivision
from cmlearn.metrics.multiclass import (
    AVERAGES,
    MulticlassMatrix,
    average_of_indicators,
    count_chosen,
    count_classes,
)


def confusion_matrix(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: Label = None,
    sample_weight: Weights = None,
) -> ConfusionMatrix | MulticlassMatrix:
    """A `ConfusionMatrix` for two classes, or a `MulticlassMatrix` for more.

    `labels` sets the classes and their order, and leaves out the records of any other class.

    >>> confusion_matrix([1, 1, 0, 0], [1, 0, 0, 0])
    ConfusionMatrix(tp=1, fp=0, fn=1, tn=2)
    >>> confusion_matrix(["a", "b", "c"], ["a", "c", "c"]).labels
    ('a', 'b', 'c')
    """
    records = validation.read_predicted(y_true, y_pred, sample_weight, labels)
    if labels is None:
        return _count(records, pos_label)
    matrix = count_chosen(records)
    if pos_label is not None:
        return matrix.one_vs_rest(validation.positive_label(matrix.labels, pos_label))
    in_usual_order = matrix.labels[1:] == (1,) and validation.has_default_positive(matrix.labels)
    return matrix.one_vs_rest(1) if in_usual_order else matrix


def binary_matrix(
    y_true: ArrayLike, y_pred: ArrayLike, *, pos_label: Label = None, sample_weight: Weights = None
) -> ConfusionMatrix:
    """Like `confusion_matrix`, but always of two classes: a third is an error.

    >>> binary_matrix(["spam", "ham"], ["spam", "spam"], pos_label="spam")
    ConfusionMatrix(tp=1, fp=1, fn=0, tn=0)
    """
    return count_binary(validation.read_predicted(y_true, y_pred, sample_weight), pos_label)


def multiclass_matrix(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    sample_weight: Weights = None,
) -> MulticlassMatrix:
    """Like `confusion_matrix`, but always k by k, with no class taken as positive.

    >>> multiclass_matrix(["spam", "ham"], ["spam", "spam"]).counts
    array([[0, 1],
           [0, 1]])
    """
    return count_chosen(validation.read_predicted(y_true, y_pred, sample_weight, labels))


def accuracy(
    y_true: ArrayLike, y_pred: ArrayLike, *, pos_label: Label = None, sample_weight: Weights = None
) -> float:
    """Of all records, the share predicted rightly.

        accuracy = (tp + tn) / total

    >>> accuracy([1, 1, 0, 0], [1, 0, 0, 0])
    0.75
    """
    return _of_all_classes(y_true, y_pred, pos_label, sample_weight).accuracy


def precision(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: Label = None,
    average: str | None = "binary",
    sample_weight: Weights = None,
    zero_division: ZeroDivision = "warn",
) -> Any:
    """Of the flagged records, the share that is positive.

        precision = tp / (tp + fp)

    >>> precision([1, 0, 0, 0], [1, 1, 0, 0])
    0.5
    """
    records = validation.read_classified(y_true, y_pred, sample_weight, labels)
    return _by_class(ConfusionMatrix.precision, records, pos_label, average, zero_division)


def recall(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: Label = None,
    average: str | None = "binary",
    sample_weight: Weights = None,
    zero_division: ZeroDivision = "warn",
) -> Any:
    """Of the actual positives, the share that was flagged.

        recall = tp / (tp + fn)

    >>> recall(["spam", "spam", "ham"], ["spam", "ham", "ham"], pos_label="spam")
    0.5
    """
    records = validation.read_classified(y_true, y_pred, sample_weight, labels)
    return _by_class(ConfusionMatrix.recall, records, pos_label, average, zero_division)


def specificity(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: Label = None,
    average: str | None = "binary",
    sample_weight: Weights = None,
    zero_division: ZeroDivision = "warn",
) -> Any:
    """Of the actual negatives, the share that was cleared.

        specificity = tn / (tn + fp)

    >>> specificity([0, 0, 0, 0, 1], [0, 0, 0, 1, 1])
    0.75
    """
    records = validation.read_classified(y_true, y_pred, sample_weight, labels)
    return _by_class(ConfusionMatrix.specificity, records, pos_label, average, zero_division)


def f1(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: Label = None,
    average: str | None = "binary",
    sample_weight: Weights = None,
    zero_division: ZeroDivision = "warn",
) -> Any:
    """The harmonic mean of precision and recall.

        f1 = 2 * tp / (2 * tp + fp + fn)

    >>> f1([0, 1, 2, 2], [0, 1, 1, 2], average=None).round(2)
    array([1.  , 0.67, 0.67])
    """
    records = validation.read_classified(y_true, y_pred, sample_weight, labels)
    return _by_class(ConfusionMatrix.f1, records, pos_label, average, zero_division)


def fbeta(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    beta: float,
    *,
    labels: ArrayLike | None = None,
    pos_label: Label = None,
    average: str | None = "binary",
    sample_weight: Weights = None,
    zero_division: ZeroDivision = "warn",
) -> Any:
    """The harmonic mean of precision and recall, with recall `beta` times as important.

        fbeta = (1 + beta**2) * tp / ((1 + beta**2) * tp + fp + beta**2 * fn)

    >>> fbeta([1, 0, 0, 0, 0, 0, 0], [1, 1, 1, 1, 1, 1, 0], beta=2)
    0.5
    """
    records = validation.read_classified(y_true, y_pred, sample_weight, labels)
    return _by_class(fbeta_metric(beta), records, pos_label, average, zero_division)


def balanced_accuracy(
    y_true: ArrayLike, y_pred: ArrayLike, *, pos_label: Label = None, sample_weight: Weights = None
) -> float:
    """The mean recall of the classes that occur.

        balanced_accuracy = (recall + specificity) / 2

    >>> balanced_accuracy([0, 0, 0, 1], [0, 0, 0, 0])
    0.5
    """
    return _of_all_classes(y_true, y_pred, pos_label, sample_weight).balanced_accuracy


def mcc(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    pos_label: Label = None,
    sample_weight: Weights = None,
    zero_division: ZeroDivision = "warn",
) -> float:
    """The correlation of predicted with actual classes: Matthews's, from -1 to 1.

        mcc = (tp * tn - fp * fn) / sqrt((tp + fn) * (tn + fp) * (tp + fp) * (tn + fn))

    >>> mcc([1, 1, 0, 0], [0, 0, 1, 1])
    -1.0
    """
    matrix = _of_all_classes(y_true, y_pred, pos_label, sample_weight)
    return type(matrix).mcc.of(matrix, zero_division)


def kappa(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    pos_label: Label = None,
    sample_weight: Weights = None,
    zero_division: ZeroDivision = "warn",
) -> float:
    """How far accuracy has come from chance to perfect: Cohen's kappa.

        kappa = (accuracy - chance) / (1 - chance)

    Chance is the accuracy of guessing each class as often as the model predicts it.

    >>> kappa([1, 1, 0, 0], [1, 0, 0, 0])
    0.5
    """
    return Matrix.kappa.of(_of_all_classes(y_true, y_pred, pos_label, sample_weight), zero_division)


def group_matrices(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    groups: ArrayLike,
    *,
    pos_label: Label = None,
    sample_weight: Weights = None,
) -> dict[Label, ConfusionMatrix]:
    """The matrix of each group, in sorted order. They add up to the matrix of all records.

    >>> by_group = group_matrices([1, 1, 1, 1], [1, 1, 1, 0], ["north", "north", "south", "south"])
    >>> {group: m.recall for group, m in by_group.items()}
    {'north': 1.0, 'south': 0.5}
    """
    records = Records(y_true, sample_weight)
    actual, predicted, classes, weights, _ = records.predicted(y_pred, "y_pred")
    label = validation.positive_label(classes, pos_label)
    members = validation.read_labels(*records.column(groups, "groups"))
    group = members.positions_in(members.classes)
    cells = 4 * group + 2 * actual.equal_to(label) + predicted.equal_to(label)
    counts = np.bincount(cells, weights, 4 * len(members.classes)).reshape(-1, 4)
    return {name: from_cells(row, label) for name, row in zip(members.classes, counts, strict=True)}


def majority_baseline(
    y_true: ArrayLike, *, pos_label: Label = None, sample_weight: Weights = None
) -> ConfusionMatrix | MulticlassMatrix:
    """The matrix of always answering the commonest class; on a tie, the negative or first one.

    >>> majority_baseline([0, 0, 0, 1])
    ConfusionMatrix(tp=0, fp=0, fn=1, tn=3)
    """
    perfect = confusion_matrix(y_true, y_true, pos_label=pos_label, sample_weight=sample_weight)
    sizes = perfect.actual_totals
    return _guessing(perfect, np.arange(len(sizes)) == np.argmax(sizes))


def random_baseline(
    y_true: ArrayLike,
    *,
    rate: float | None = None,
    pos_label: Label = None,
    sample_weight: Weights = None,
) -> ConfusionMatrix | MulticlassMatrix:
    """The counts to expect from guessing each class as often as it occurs.

    With two classes, `rate` sets the share of records to flag instead.

    >>> random_baseline([0, 0, 0, 1], rate=0.5)
    ConfusionMatrix(tp=0.5, fp=1.5, fn=0.5, tn=1.5)
    """
    perfect = confusion_matrix(y_true, y_true, pos_label=pos_label, sample_weight=sample_weight)
    if rate is None:
        return _guessing(perfect, np.array(perfect.actual_totals) / perfect.total)
    if not isinstance(perfect, ConfusionMatrix):
        raise ValueError("rate is the share of records to flag, so it needs two classes.")
    rate = validation.number(rate, "rate", 0, 1)
    return _guessing(perfect, np.array([1 - rate, rate]))


def _guessing(
    perfect: ConfusionMatrix | MulticlassMatrix, shares: Array
) -> ConfusionMatrix | MulticlassMatrix:
    """Every actual class is split among the predictions in the same shares."""
    counts = np.outer(perfect.actual_totals, shares)
    if isinstance(perfect, MulticlassMatrix):
        return MulticlassMatrix(counts, perfect.labels, weighted=counts.dtype.kind == "f")
    return from_cells(counts, perfect.pos_label)


def _by_class(
    metric: Metric,
    records: Predicted | Indicators,
    pos_label: Label,
    average: str | None,
    zero_division: ZeroDivision,
) -> Any:
    """A metric of the positive class, or of each class in turn against the rest."""
    if isinstance(records, Indicators):
        return average_of_indicators(records, metric, average, zero_division)
    validation.one_of(average, "average", ("binary", *AVERAGES))
    if average == "binary":
        return metric.of(count_binary(records, pos_label), zero_division)
    matrix = count_classes(records)
    return matrix.average(metric, average, labels=records.chosen, zero_division=zero_division)


def _of_all_classes(
    y_true: ArrayLike, y_pred: ArrayLike, pos_label: Label, sample_weight: Weights
) -> Matrix:
    """The matrix for a metric that treats classes alike, so either of two may stand as positive."""
    records = validation.read_predicted(y_true, y_pred, sample_weight)
    either = pos_label is None and len(records.classes) <= 2
    return _count(records, records.classes[-1] if either else pos_label)


def _count(records: Predicted, pos_label: Label) -> ConfusionMatrix | MulticlassMatrix:
    if len(records.classes) > 2 and pos_label is None:
        return count_classes(records)
    return count_binary(records, pos_label)


def count_binary(records: Predicted, pos_label: Label) -> ConfusionMatrix:
    label = validation.positive_label(records.classes, pos_label)
    positive, flagged = records.actual.equal_to(label), records.predicted.equal_to(label)
    return count_outcomes(positive, flagged, records.weights, label)
