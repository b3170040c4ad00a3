"""Metrics of a ranked list, as from a search or a fixed budget of checks.

Each takes one query, or a row for each query and then gives their mean. A record is relevant if
its label is above 0. Tied scores are taken in every order, and the results averaged.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.metrics._internal import kernels, validation
from cmlearn.metrics._internal.validation import Array, Label, read_queries
from cmlearn.metrics.metric import ZeroDivision, check_zero_division, stand_in


def precision_at_k(
    y_true: ArrayLike, scores: ArrayLike, k: int = 10, *, pos_label: Label = None
) -> float:
    """Of the k highest-scoring records, the share that is relevant.

        precision_at_k = sum(relevant[:k]) / k

    >>> precision_at_k([1, 0, 1, 1], [0.9, 0.8, 0.7, 0.1], k=2)
    0.5
    """
    grades, values = read_queries(y_true, scores, pos_label)
    return float(np.mean(_found(grades, values, k) / k))


def recall_at_k(
    y_true: ArrayLike,
    scores: ArrayLike,
    k: int = 10,
    *,
    pos_label: Label = None,
    zero_division: ZeroDivision = "warn",
) -> float:
    """Of the relevant records, the share that is among the k highest-scoring.

        recall_at_k = sum(relevant[:k]) / sum(relevant)

    >>> recall_at_k([1, 0, 1, 0], [0.9, 0.8, 0.7, 0.1], k=2)
    0.5
    """
    grades, values = read_queries(y_true, scores, pos_label)
    relevant = np.count_nonzero(grades, axis=1)
    return _mean_share(_found(grades, values, k), relevant, "recall at k", zero_division)


def reciprocal_rank(y_true: ArrayLike, scores: ArrayLike, *, pos_label: Label = None) -> float:
    """One over the rank of the first relevant record, or 0 if there is none.

        reciprocal_rank = 1 / min(rank[relevant])

    >>> reciprocal_rank([[0, 1, 1], [1, 0, 0]], [[3, 2, 1], [3, 2, 1]])
    0.75
    """
    grades, values = read_queries(y_true, scores, pos_label)
    share, tied, ahead = kernels.rank_with_ties(grades > 0, values)
    # The chance that a place holds a relevant record, given that none before it does.
    if_none_yet = np.minimum(share * tied / (tied - ahead), 1)
    none_yet = np.cumprod(1 - if_none_yet, axis=1)
    is_first = -np.diff(none_yet, axis=1, prepend=1)
    return float(np.mean(is_first @ (1 / _ranks(grades))))


def ndcg(
    y_true: ArrayLike,
    scores: ArrayLike,
    k: int | None = None,
    *,
    zero_division: ZeroDivision = "warn",
) -> float:
    """The gain of the top k, discounted by rank, as a share of the best possible.

        ndcg = sum((grade / log2(rank + 1))[:k]) / sum((best_grade / log2(rank + 1))[:k])

    Labels are grades of relevance, such as 0 to 3. `best_grade` has them from the highest down.

    >>> round(ndcg([0, 3, 1], [0.9, 0.8, 0.1]), 3)
    0.659
    """
    grades, values = read_queries(y_true, scores)
    top = slice(None if k is None else validation.whole_number(k, "k", 1))
    discounts = 1 / np.log2(_ranks(grades)[top] + 1)
    ranked, *_ = kernels.rank_with_ties(grades, values)
    best = np.sort(grades, axis=1)[:, ::-1]
    return _mean_share(ranked[:, top] @ discounts, best[:, top] @ discounts, "nDCG", zero_division)


def _ranks(grades: Array) -> Array:
    return np.arange(1, grades.shape[1] + 1)


def _found(grades: Array, scores: Array, k: int) -> Array:
    """For each query, the relevant records in its top k."""
    relevant, *_ = kernels.rank_with_ties(grades > 0, scores)
    return relevant[:, : validation.whole_number(k, "k", 1)].sum(axis=1)


def _mean_share(parts: Array, wholes: Array, name: str, zero_division: ZeroDivision) -> float:
    """As in an average over classes, `zero_division=np.nan` leaves out the undefined."""
    check_zero_division(zero_division)
    shares = parts / np.where(wholes, wholes, 1)
    if not wholes.all():
        shares[wholes == 0] = stand_in(name, "a query has no relevant record", zero_division)
    defined = shares[~np.isnan(shares)]
    return float(defined.mean()) if len(defined) else np.nan
