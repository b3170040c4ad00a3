"""Check the columns of a call together: true labels, predictions or scores, and weights."""

from typing import NamedTuple

from numpy.typing import ArrayLike

from cmlearn.metrics.inputs import Array, read_numbers, read_weights
from cmlearn.metrics.labels import (
    Label,
    Labels,
    read_labels,
    read_positives,
    sorted_classes,
)


class Predicted(NamedTuple):
    """Checked true and predicted labels, with the classes found in either."""

    actual: Labels
    predicted: Labels
    classes: list[Label]
    weights: Array | None


def read_predicted(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    sample_weight: ArrayLike | None = None,
    name: str = "y_pred",
) -> Predicted:
    """The input of every metric of predicted labels."""
    actual = read_labels(y_true, "y_true")
    predicted = read_labels(y_pred, name, len(actual.values))
    classes = sorted_classes(actual.classes + predicted.classes, f"y_true and {name}")
    return Predicted(actual, predicted, classes, read_weights(sample_weight, len(actual.values)))


def read_scored(
    y_true: ArrayLike, scores: ArrayLike, pos_label: Label, sample_weight: ArrayLike | None = None
) -> tuple[Array, Array, Array | None]:
    """The input of every metric of scores: which records are positive, scores and weights."""
    positive = read_positives(y_true, pos_label)
    rows = len(positive)
    return positive, read_numbers(scores, "scores", rows), read_weights(sample_weight, rows)
