"""Metrics of a table of scores, with a row for each record and a column for each class."""

from __future__ import annotations

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.metrics._internal import kernels, validation
from cmlearn.metrics._internal.validation import Array, ScoreTable, Weights
from cmlearn.metrics.metric import OneClassError

BinaryAuc = Callable[[Array, Array, Array | None], float]


def top_k_accuracy(
    y_true: ArrayLike,
    table: ArrayLike,
    k: int = 2,
    *,
    labels: ArrayLike | None = None,
    sample_weight: Weights = None,
) -> float:
    """The share of records whose class is among the k that score highest.

        top_k_accuracy = mean(classes_ahead < k)

    Of classes with tied scores, the later column is ahead, as in scikit-learn.

    >>> top_k_accuracy([0, 1, 2], [[0.5, 0.3, 0.2], [0.5, 0.3, 0.2], [0.5, 0.3, 0.2]], k=1)
    0.3333333333333333
    """
    records = validation.read_score_table(y_true, table, labels, sample_weight)
    own, scores = records.own_scores[:, np.newaxis], records.scores
    classes_ahead = kernels.row_counts(scores > own)
    if np.count_nonzero(tied := scores == own) > len(scores):
        is_later = records.actual[:, np.newaxis] < np.arange(scores.shape[1])
        classes_ahead += kernels.row_counts(tied & is_later)
    in_top = classes_ahead < validation.whole_number(k, "k", 1)
    return float(np.average(in_top, weights=records.weights))


def auc_of_table(
    auc: BinaryAuc, records: ScoreTable, multi_class: str | None, average: str | None
) -> Any:
    """A class with no record has no AUC: it is NaN in a list, and is left out of an average."""
    actual, scores, weights = records
    classes = scores.shape[1]
    if multi_class is None and classes > 2:
        raise ValueError(
            f"There are {classes} classes. Pass multi_class='ovr' to set each one against the "
            "rest, or 'ovo' to set each one against each other."
        )
    validation.one_of(multi_class or "ovr", "multi_class", ("ovr", "ovo"))
    averages = (
        ("macro", "weighted") if multi_class == "ovo" else ("macro", "weighted", "micro", None)
    )
    validation.one_of(average, "average", averages)
    sizes = np.bincount(actual, weights, classes)
    present = np.flatnonzero(sizes).tolist()
    if len(present) < 2:
        raise OneClassError("y_true holds only one class. Include records of two or more.")
    if average == "micro":
        is_own = actual[:, np.newaxis] == np.arange(classes)
        repeated = None if weights is None else weights.repeat(classes)
        return auc(is_own.ravel(), scores.ravel(), repeated)
    if multi_class == "ovo":
        pairs = list(combinations(present, 2))
        rows = {c: np.flatnonzero(actual == c) for c in present}
        aucs = [_one_against_one(auc, records, a, b, np.append(rows[a], rows[b])) for a, b in pairs]
        say = [sizes[a] + sizes[b] for a, b in pairs]
        return float(np.average(aucs, weights=say if average == "weighted" else None))
    of_class = np.full(classes, np.nan)
    for c in present:
        of_class[c] = auc(actual == c, scores[:, c].copy(), weights)
    if average is None:
        return of_class
    return float(
        np.average(of_class[present], weights=sizes[present] if average == "weighted" else None)
    )


def _one_against_one(auc: BinaryAuc, records: ScoreTable, a: int, b: int, rows: Array) -> float:
    """Hand and Till's AUC of two classes: the mean of each one's, on the `rows` of those two."""
    actual, weights = (
        records.actual[rows],
        None if records.weights is None else records.weights[rows],
    )
    return sum(auc(actual == c, records.scores[rows, c], weights) for c in (a, b)) / 2
