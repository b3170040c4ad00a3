"""A confusion matrix for each group of records, to compare their error rates."""

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.metrics.binary import ConfusionMatrix, from_cells
from cmlearn.metrics.labels import Label, positive_label, read_labels
from cmlearn.metrics.records import read_predicted


def group_matrices(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    groups: ArrayLike,
    *,
    pos_label: Label = None,
    sample_weight: ArrayLike | None = None,
) -> dict[Label, ConfusionMatrix]:
    """The matrix of each group, in sorted order. They add up to the matrix of all records.

    >>> by_group = group_matrices([1, 1, 1, 1], [1, 1, 1, 0], ["north", "north", "south", "south"])
    >>> {group: m.recall for group, m in by_group.items()}
    {'north': 1.0, 'south': 0.5}
    """
    actual, predicted, classes, weights = read_predicted(y_true, y_pred, sample_weight)
    label = positive_label(classes, pos_label)
    members = read_labels(groups, "groups", len(actual.values))
    group = members.positions_in(members.classes)
    cells = 4 * group + 2 * actual.equal_to(label) + predicted.equal_to(label)
    counts = np.bincount(cells, weights, 4 * len(members.classes)).reshape(-1, 4)
    return {name: from_cells(row, label) for name, row in zip(members.classes, counts, strict=True)}
