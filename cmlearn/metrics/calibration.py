"""Whether scores can be taken at face value as probabilities."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.metrics.inputs import Array, one_of, read_probabilities, read_weights, whole_number
from cmlearn.metrics.labels import Label, read_positives

MAX_BINS = 1_000_000


@dataclass(frozen=True, eq=False)
class CalibrationCurve:
    """For each bin that holds records: the share of positives, the mean forecast and the count.

    It unpacks as scikit-learn's does, into `prob_true, prob_pred`.
    """

    prob_true: Array
    prob_pred: Array
    counts: Array

    def __iter__(self) -> Iterator[Array]:
        return iter((self.prob_true, self.prob_pred))


def _read_forecasts(
    y_true: ArrayLike, y_prob: ArrayLike, pos_label: Label, sample_weight: ArrayLike | None
) -> tuple[Array, Array, Array | None]:
    positive = read_positives(y_true, pos_label)
    rows = len(positive)
    return positive, read_probabilities(y_prob, "y_prob", rows), read_weights(sample_weight, rows)


def brier_score(
    y_true: ArrayLike,
    y_prob: ArrayLike,
    *,
    pos_label: Label = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The mean squared gap between the forecast and what happened. Lower is better.

    >>> brier_score([1, 0], [0.5, 0.0])
    0.125
    """
    positive, forecast, weights = _read_forecasts(y_true, y_prob, pos_label, sample_weight)
    return float(np.average(squared_gaps(positive, forecast), weights=weights))


def log_loss(
    y_true: ArrayLike,
    y_prob: ArrayLike,
    *,
    pos_label: Label = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The mean of -ln(the probability given to what happened). Lower is better.

    As in scikit-learn, being certain and wrong costs about 36 and not infinity.

    >>> round(log_loss([1, 0], [0.5, 0.5]), 3)
    0.693
    """
    positive, forecast, weights = _read_forecasts(y_true, y_prob, pos_label, sample_weight)
    return float(np.average(surprises(positive, forecast), weights=weights))


def squared_gaps(positive: Array, forecast: Array) -> Array:
    """Each record's part in the Brier score."""
    return (forecast - positive) ** 2


def surprises(positive: Array, forecast: Array) -> Array:
    """Each record's part in the log loss."""
    given_to_outcome = np.abs(forecast - ~positive)  # p for a positive, 1 - p for a negative
    return -np.log(np.maximum(given_to_outcome, np.finfo(np.float64).eps))


def calibration_curve(
    y_true: ArrayLike,
    y_prob: ArrayLike,
    *,
    n_bins: int = 5,
    strategy: str = "uniform",
    pos_label: Label = None,
    sample_weight: ArrayLike | None = None,
) -> CalibrationCurve:
    """The points of a reliability diagram.

    Bins are equally wide ("uniform"), equally full ("quantile"), or each expect the same number of
    positives ("expected"), which suits a rare class. They include their upper edge.

    >>> curve = calibration_curve([0, 0, 1, 1], [0.25, 0.75, 0.75, 0.75], n_bins=2)
    >>> curve.prob_pred.tolist(), curve.prob_true.round(2).tolist(), curve.counts.tolist()
    ([0.25, 0.75], [0.0, 0.67], [1, 3])
    """
    one_of(strategy, "strategy", ("uniform", "quantile", "expected"))
    edges = np.linspace(0, 1, whole_number(n_bins, "n_bins", 1, MAX_BINS) + 1)
    positive, forecast, weights = _read_forecasts(y_true, y_prob, pos_label, sample_weight)
    if strategy == "quantile":
        edges = np.percentile(forecast if weights is None else forecast[weights > 0], edges * 100)
    if strategy == "expected":
        order = np.argsort(forecast)
        expected = np.cumsum((forecast if weights is None else forecast * weights)[order])
        edges = forecast[order][np.searchsorted(expected, edges * expected[-1])]
    bins = np.searchsorted(edges[1:-1], forecast)
    counts = np.bincount(bins, weights)
    used = counts > 0

    def mean_by_bin(values: Array) -> Array:
        return (
            np.bincount(bins, values if weights is None else values * weights)[used] / counts[used]
        )

    return CalibrationCurve(mean_by_bin(positive), mean_by_bin(forecast), counts[used])
