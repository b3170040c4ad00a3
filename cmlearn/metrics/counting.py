"""Count true and predicted labels into a confusion matrix."""

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.metrics.binary import ConfusionMatrix, count_outcomes
from cmlearn.metrics.labels import (
    Label,
    has_default_positive,
    listed,
    positive_label,
    read_class_list,
    sorted_classes,
)
from cmlearn.metrics.multiclass import MulticlassMatrix
from cmlearn.metrics.records import Predicted, read_predicted


def confusion_matrix(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: Label = None,
    sample_weight: ArrayLike | None = None,
) -> ConfusionMatrix | MulticlassMatrix:
    """A `ConfusionMatrix` for two classes, or a `MulticlassMatrix` for more.

    `labels` sets the classes and their order, and leaves out the records of any other class.

    >>> confusion_matrix([1, 1, 0, 0], [1, 0, 0, 0])
    ConfusionMatrix(tp=1, fp=0, fn=1, tn=2)
    >>> confusion_matrix(["a", "b", "c"], ["a", "c", "c"]).labels
    ('a', 'b', 'c')
    """
    records = read_predicted(y_true, y_pred, sample_weight)
    if labels is None:
        if len(records.classes) > 2 and pos_label is None:
            return count_classes(records, records.classes)
        return count_binary(records, pos_label)
    matrix = _count_chosen(records, read_class_list(labels))
    if pos_label is not None:
        return matrix.one_vs_rest(positive_label(matrix.labels, pos_label))
    in_usual_order = matrix.labels[1:] == (1,) and has_default_positive(matrix.labels)
    return matrix.one_vs_rest(1) if in_usual_order else matrix


def binary_matrix(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    pos_label: Label = None,
    sample_weight: ArrayLike | None = None,
) -> ConfusionMatrix:
    """Like `confusion_matrix`, but always of two classes: a third is an error.

    >>> binary_matrix(["spam", "ham"], ["spam", "spam"], pos_label="spam")
    ConfusionMatrix(tp=1, fp=1, fn=0, tn=0)
    """
    return count_binary(read_predicted(y_true, y_pred, sample_weight), pos_label)


def multiclass_matrix(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> MulticlassMatrix:
    """Like `confusion_matrix`, but always k by k, with no class taken as positive.

    >>> multiclass_matrix(["spam", "ham"], ["spam", "spam"]).counts
    array([[0, 1],
           [0, 1]])
    """
    records = read_predicted(y_true, y_pred, sample_weight)
    if labels is None:
        return count_classes(records, records.classes)
    return _count_chosen(records, read_class_list(labels))


def count_binary(records: Predicted, pos_label: Label) -> ConfusionMatrix:
    label = positive_label(records.classes, pos_label)
    positive, flagged = records.actual.equal_to(label), records.predicted.equal_to(label)
    return count_outcomes(positive, flagged, records.weights, label)


def count_classes(records: Predicted, classes: list[Label]) -> MulticlassMatrix:
    """The matrix over `classes`, which include every class in the records."""
    size = len(classes)
    cells = records.actual.positions_in(classes)
    cells *= size
    cells += records.predicted.positions_in(classes)
    counts = np.bincount(cells, records.weights, size * size)
    return MulticlassMatrix(counts.reshape(size, size), classes)


def with_chosen(records: Predicted, chosen: list[Label]) -> list[Label]:
    """The chosen classes, and then the others in the records."""
    wanted = set(chosen)
    every = sorted_classes(chosen + records.classes, "labels and the data")
    return chosen + [label for label in every if label not in wanted]


def _count_chosen(records: Predicted, chosen: list[Label]) -> MulticlassMatrix:
    if set(chosen).isdisjoint(records.actual.classes):
        raise ValueError(
            f"None of labels ({listed(chosen)}) is in y_true. "
            f"Choose from {listed(records.classes)}."
        )
    counts = count_classes(records, with_chosen(records, chosen)).counts
    return MulticlassMatrix(counts[: len(chosen), : len(chosen)], chosen)
