"""McNemar's test of whether two models differ in accuracy on the same records."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.metrics.binary import count_outcomes
from cmlearn.metrics.inputs import Array
from cmlearn.metrics.intervals import two_sided_p
from cmlearn.metrics.records import read_predicted


class McNemarTest(NamedTuple):
    """The records that only model a got right, those that only b did, and the p-value."""

    only_a: int
    only_b: int
    p_value: float


def mcnemar(
    y_true: ArrayLike,
    y_pred_a: ArrayLike,
    y_pred_b: ArrayLike,
    *,
    exact: bool = True,
    correction: bool = True,
) -> McNemarTest:
    """If the models were equally good, each disagreement would be won on the toss of a coin.

    `exact=False` gives the chi-squared approximation, by default with its continuity correction.

    >>> result = mcnemar([1, 1, 1, 0, 0, 0], [1, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 0])
    >>> result.only_a, result.only_b, round(result.p_value, 4)
    (5, 0, 0.0625)
    """
    both = count_outcomes(
        _right(y_true, y_pred_a, "y_pred_a"), _right(y_true, y_pred_b, "y_pred_b")
    )
    only_a, only_b = int(both.fn), int(both.fp)
    tosses, lead = only_a + only_b, abs(only_a - only_b)
    if not lead:
        p_value = 1.0
    elif exact:
        p_value = min(1.0, 2 * _chance_of_at_most(min(only_a, only_b), tosses))
    else:
        p_value = two_sided_p((lead - 1 if correction else lead) / math.sqrt(tosses))
    return McNemarTest(only_a, only_b, p_value)


def _right(y_true: ArrayLike, y_pred: ArrayLike, name: str) -> Array:
    actual, predicted, classes, _ = read_predicted(y_true, y_pred, name=name)
    return actual.positions_in(classes) == predicted.positions_in(classes)


def _chance_of_at_most(heads: int, tosses: int) -> float:
    """The lower tail of a fair coin, for heads below half. Logarithms keep it from overflowing."""
    ways = math.lgamma(tosses + 1) - math.lgamma(heads + 1) - math.lgamma(tosses - heads + 1)
    chance_of_exactly = math.exp(ways - tosses * math.log(2))
    fewer = np.arange(heads, 0, -1)
    return chance_of_exactly * (1 + float(np.cumprod(fewer / (tosses - fewer + 1)).sum()))
