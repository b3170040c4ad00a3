"""The matrices of models that never look at the record. A real model has to beat them."""

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.metrics.binary import ConfusionMatrix, from_cells
from cmlearn.metrics.counting import confusion_matrix
from cmlearn.metrics.inputs import Array, number
from cmlearn.metrics.labels import Label
from cmlearn.metrics.multiclass import MulticlassMatrix


def majority_baseline(
    y_true: ArrayLike, *, pos_label: Label = None, sample_weight: ArrayLike | None = None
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
    sample_weight: ArrayLike | None = None,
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
    rate = number(rate, "rate", 0, 1)
    return _guessing(perfect, np.array([1 - rate, rate]))


def _guessing(
    perfect: ConfusionMatrix | MulticlassMatrix, shares: Array
) -> ConfusionMatrix | MulticlassMatrix:
    """Every actual class is split among the predictions in the same shares."""
    counts = np.outer(perfect.actual_totals, shares)
    if isinstance(perfect, MulticlassMatrix):
        return MulticlassMatrix(counts, perfect.labels)
    return from_cells(counts, perfect.pos_label)
