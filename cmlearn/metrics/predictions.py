"""Metrics of predicted labels. Each counts a confusion matrix and reads its value from that.

The keywords are scikit-learn's. `average` is "binary" (the positive class alone), "micro",
"macro", "weighted", or None for an array with a value for each class.
"""

from typing import Any

from numpy.typing import ArrayLike

from cmlearn.metrics.averages import AVERAGES
from cmlearn.metrics.binary import ConfusionMatrix
from cmlearn.metrics.counting import count_binary, count_classes, with_chosen
from cmlearn.metrics.inputs import one_of
from cmlearn.metrics.labels import Label, read_class_list
from cmlearn.metrics.metric import ZeroDivision
from cmlearn.metrics.records import Predicted, read_predicted


def accuracy(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    pos_label: Label = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Of all records, the share that was predicted rightly.

    >>> accuracy([1, 1, 0, 0], [1, 0, 0, 0])
    0.75
    """
    records = read_predicted(y_true, y_pred, sample_weight)
    return _overall("accuracy", records, pos_label)


def precision(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: Label = None,
    average: str | None = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> Any:
    """Of the records predicted positive, the share that is positive.

    >>> precision([1, 0, 0, 0], [1, 1, 0, 0])
    0.5
    """
    records = read_predicted(y_true, y_pred, sample_weight)
    return _by_class("precision", records, labels, pos_label, average, zero_division)


def recall(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: Label = None,
    average: str | None = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> Any:
    """Of the actual positives, the share that was found.

    >>> recall(["spam", "spam", "ham"], ["spam", "ham", "ham"], pos_label="spam")
    0.5
    """
    records = read_predicted(y_true, y_pred, sample_weight)
    return _by_class("recall", records, labels, pos_label, average, zero_division)


def specificity(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: Label = None,
    average: str | None = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> Any:
    """Of the actual negatives, the share that was cleared.

    >>> specificity([0, 0, 0, 0, 1], [0, 0, 0, 1, 1])
    0.75
    """
    records = read_predicted(y_true, y_pred, sample_weight)
    return _by_class("specificity", records, labels, pos_label, average, zero_division)


def f1(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: Label = None,
    average: str | None = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> Any:
    """The harmonic mean of precision and recall.

    >>> f1([0, 1, 2, 2], [0, 1, 1, 2], average=None).round(2)
    array([1.  , 0.67, 0.67])
    """
    records = read_predicted(y_true, y_pred, sample_weight)
    return _by_class("f1", records, labels, pos_label, average, zero_division)


def fbeta(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    beta: float,
    *,
    labels: ArrayLike | None = None,
    pos_label: Label = None,
    average: str | None = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> Any:
    """The harmonic mean of precision and recall, with recall `beta` times as important.

    >>> fbeta([1, 0, 0, 0, 0, 0, 0], [1, 1, 1, 1, 1, 1, 0], beta=2)
    0.5
    """
    records = read_predicted(y_true, y_pred, sample_weight)
    return _by_class("fbeta", records, labels, pos_label, average, zero_division, beta)


def balanced_accuracy(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    pos_label: Label = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The mean recall of the classes in `y_true`.

    >>> balanced_accuracy([0, 0, 0, 1], [0, 0, 0, 0])
    0.5
    """
    records = read_predicted(y_true, y_pred, sample_weight)
    return _overall("balanced_accuracy", records, pos_label)


def mcc(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    pos_label: Label = None,
    sample_weight: ArrayLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> float:
    """Matthews's correlation between the actual and the predicted classes, from -1 to 1.

    >>> mcc([1, 1, 0, 0], [0, 0, 1, 1])
    -1.0
    """
    records = read_predicted(y_true, y_pred, sample_weight)
    return _overall("mcc", records, pos_label, zero_division)


def kappa(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    pos_label: Label = None,
    sample_weight: ArrayLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> float:
    """Cohen's kappa: how far accuracy has come from chance (0) towards perfect (1).

    >>> kappa([1, 1, 0, 0], [1, 0, 0, 0])
    0.5
    """
    records = read_predicted(y_true, y_pred, sample_weight)
    return _overall("kappa", records, pos_label, zero_division)


def _overall(
    name: str, records: Predicted, pos_label: Label, zero_division: ZeroDivision = "warn"
) -> float:
    """A metric that treats all classes alike, so that either of two may stand as positive."""
    metric = ConfusionMatrix.metric_named(name)
    if pos_label is None and len(records.classes) > 2:
        return metric.of(count_classes(records, records.classes), zero_division)
    positive = records.classes[-1] if pos_label is None else pos_label
    return metric.of(count_binary(records, positive), zero_division)


def _by_class(
    name: str,
    records: Predicted,
    labels: ArrayLike | None,
    pos_label: Label,
    average: str | None,
    zero_division: ZeroDivision,
    beta: float = 1,
) -> Any:
    """A metric of the positive class, or of each class in turn against the rest."""
    one_of(average, "average", ("binary", *AVERAGES))
    if average == "binary":
        matrix = count_binary(records, pos_label)
        return matrix.metric_named(name, beta).of(matrix, zero_division)
    chosen = records.classes if labels is None else read_class_list(labels)
    every_class = count_classes(records, with_chosen(records, chosen))
    return every_class.average(name, average, beta=beta, labels=chosen, zero_division=zero_division)
