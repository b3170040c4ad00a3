"""The F-measure: a harmonic mean of precision and recall, weighted by beta."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.metrics.inputs import number, read_probabilities
from cmlearn.metrics.metric import NO_POSITIVES, NONE_FLAGGED, Metric


def precision_weight(beta: float) -> float:
    """Precision's share of the mean: all at beta 0, half at beta 1, none at infinity."""
    beta = number(beta, "beta", low=0)
    return 1 / (1 + beta * beta)


def fbeta_metric(beta: float) -> Metric:
    """F-beta from the counts, so that it is defined even when precision is not."""
    weight = precision_weight(beta)
    causes = {1.0: NONE_FLAGGED, 0.0: NO_POSITIVES}
    cause = causes.get(weight, "there are no positives, actual or predicted")

    def fbeta(m: Any) -> float:
        """The harmonic mean of precision and recall."""
        return m.tp / (m.tp + weight * m.fp + (1 - weight) * m.fn)

    return Metric(fbeta, f"F{beta:g}", cause)


def fbeta_from(precision: ArrayLike, recall: ArrayLike, beta: float = 1) -> Any:
    """F-beta from precision and recall: a float for numbers, an array for arrays.

    Where both are 0 it is 0, the value that it approaches from every side.

    >>> round(fbeta_from(0.5, 1.0, beta=2), 3)
    0.833
    >>> fbeta_from([0.0, 0.5, 1.0], 0.5).round(3)
    array([0.   , 0.5  , 0.667])
    """
    weight = precision_weight(beta)
    p, r = np.broadcast_arrays(_rates(precision, "precision"), _rates(recall, "recall"))
    if weight in (0, 1):
        mean = np.array(p if weight else r)
    else:
        with np.errstate(divide="ignore", over="ignore"):
            mean = 1 / (weight / p + (1 - weight) / r)
    return mean if mean.ndim else float(mean)


def _rates(values: ArrayLike, name: str) -> Any:
    rates = read_probabilities(np.ravel(values), name).reshape(np.shape(values))
    return np.abs(rates)  # The reciprocal of -0.0 would cancel that of 0.0.
