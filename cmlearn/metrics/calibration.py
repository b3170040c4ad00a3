"""Whether scores can be taken at face value as probabilities, and how to make them so."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.metrics._internal import validation
from cmlearn.metrics._internal.validation import Array, Label, ScoreTable, Weights, read_forecasts
from cmlearn.metrics.costs import hull_corners
from cmlearn.metrics.curves import threshold_counts
from cmlearn.metrics.matrix import count_outcomes
from cmlearn.metrics.metric import require_both_classes

MAX_BINS = 1_000_000
MOST_STEPS = 100
CLOSE_ENOUGH = 1e-14


def brier_score(
    y_true: ArrayLike,
    y_prob: ArrayLike,
    *,
    pos_label: Label = None,
    sample_weight: Weights = None,
    labels: ArrayLike | None = None,
) -> float:
    """The mean squared gap between the forecast and what happened. Lower is better.

        brier_score = mean((y_prob - y_true) ** 2)

    For a table of three or more classes, a record's gaps are added up, so it runs from 0 to 2.

    >>> brier_score([1, 0], [0.5, 0.0])
    0.125
    """
    if validation.is_table(y_prob):
        records = validation.read_probability_table(y_true, y_prob, labels, sample_weight)
        return float(np.average(squared_gaps_of_table(records), weights=records.weights))
    positive, forecast, weights = read_forecasts(y_true, y_prob, pos_label, sample_weight)
    return float(np.average(squared_gaps(positive, forecast), weights=weights))


def log_loss(
    y_true: ArrayLike,
    y_prob: ArrayLike,
    *,
    pos_label: Label = None,
    sample_weight: Weights = None,
    labels: ArrayLike | None = None,
) -> float:
    """The mean of -ln(the probability given to what happened). Lower is better.

        log_loss = mean(-log(where(y_true == 1, y_prob, 1 - y_prob)))

    `y_prob` may be a table with a column for each class. As in scikit-learn, being certain and
    wrong costs about 36 and not infinity.

    >>> round(log_loss([1, 0], [0.5, 0.5]), 3)
    0.693
    """
    if validation.is_table(y_prob):
        records = validation.read_probability_table(y_true, y_prob, labels, sample_weight)
        return float(np.average(surprises(np.True_, records.own_scores), weights=records.weights))
    positive, forecast, weights = read_forecasts(y_true, y_prob, pos_label, sample_weight)
    return float(np.average(surprises(positive, forecast), weights=weights))


def squared_gaps_of_table(records: ScoreTable) -> Array:
    """Two classes' gaps are equal, and by custom only one of them counts."""
    gaps = records.scores.copy()
    gaps[np.arange(len(gaps)), records.actual] -= 1
    return np.einsum("ij,ij->i", gaps, gaps) / (2 if gaps.shape[1] == 2 else 1)


def squared_gaps(positive: Array, forecast: Array) -> Array:
    """Each record's part in the Brier score."""
    return (forecast - positive) ** 2


def surprises(positive: Array | np.bool_, forecast: Array) -> Array:
    """Each record's part in the log loss."""
    given_to_outcome = np.abs(forecast - ~positive)  # p for a positive, 1 - p for a negative
    return -np.log(np.maximum(given_to_outcome, np.finfo(np.float64).eps))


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


def calibration_curve(
    y_true: ArrayLike,
    y_prob: ArrayLike,
    *,
    n_bins: int = 5,
    strategy: str = "uniform",
    pos_label: Label = None,
    sample_weight: Weights = None,
) -> CalibrationCurve:
    """The points of a reliability diagram.

    Bins are equally wide ("uniform"), equally full ("quantile"), or each expect the same number of
    positives ("expected"), which suits a rare class. They include their upper edge.

    >>> curve = calibration_curve([0, 0, 1, 1], [0.25, 0.75, 0.75, 0.75], n_bins=2)
    >>> curve.prob_pred.tolist(), curve.prob_true.round(2).tolist(), curve.counts.tolist()
    ([0.25, 0.75], [0.0, 0.67], [1, 3])
    """
    validation.one_of(strategy, "strategy", ("uniform", "quantile", "expected"))
    edges = np.linspace(0, 1, validation.whole_number(n_bins, "n_bins", 1, MAX_BINS) + 1)
    positive, forecast, weights = read_forecasts(y_true, y_prob, pos_label, sample_weight)
    if strategy == "quantile":
        method: Any = "linear" if weights is None else "inverted_cdf"
        edges = np.percentile(forecast, edges * 100, method=method, weights=weights)
    if strategy == "expected":
        order = np.argsort(forecast)
        expected = np.cumsum((forecast if weights is None else forecast * weights)[order])
        edges = forecast[order][np.searchsorted(expected, edges * expected[-1])]
    bins = np.searchsorted(edges[1:-1], forecast)
    counts = np.bincount(bins, weights)
    used = counts > 0

    def mean_by_bin(values: Array) -> Array:
        totals = np.bincount(bins, values if weights is None else values * weights)
        return totals[used] / counts[used]

    return CalibrationCurve(mean_by_bin(positive), mean_by_bin(forecast), counts[used])


def calibration_error(
    y_true: ArrayLike,
    y_prob: ArrayLike,
    *,
    n_bins: int = 10,
    strategy: str = "uniform",
    pos_label: Label = None,
    sample_weight: Weights = None,
) -> float:
    """The expected calibration error: how far a record's dot lies from the diagonal, on average.

        calibration_error = sum(counts * abs(prob_true - prob_pred)) / sum(counts)

    It depends on the bins, and luck alone keeps it above 0.

    >>> calibration_error([0, 0, 1, 1], [0.25, 0.25, 0.75, 0.75])
    0.25
    """
    curve = calibration_curve(
        y_true,
        y_prob,
        n_bins=n_bins,
        strategy=strategy,
        pos_label=pos_label,
        sample_weight=sample_weight,
    )
    return float(np.average(np.abs(curve.prob_true - curve.prob_pred), weights=curve.counts))


class IsotonicScaling(NamedTuple):
    """Call it with scores to read probabilities off the line through these points."""

    scores: Array
    probabilities: Array

    def __call__(self, scores: ArrayLike) -> Array:
        values = validation.read_numbers(scores, "scores").astype(np.float64)
        return np.interp(values, self.scores, self.probabilities)


def isotonic_scaling(
    y_true: ArrayLike, scores: ArrayLike, *, pos_label: Label = None, sample_weight: Weights = None
) -> IsotonicScaling:
    """Fit the rising staircase with the least Brier score. Test it on other records.

    Each step is one side of the ROC hull, and its height is the share of positives there.

    >>> isotonic_scaling([0, 1, 0, 1], [1, 2, 3, 4])([1, 2, 3, 4])
    array([0. , 0.5, 0.5, 1. ])
    """
    counts = threshold_counts(y_true, scores, pos_label=pos_label, sample_weight=sample_weight)
    require_both_classes(counts.positives, counts.negatives)
    corners = hull_corners(counts)
    tp, fp = (np.diff(np.append(0, each)[corners]) for each in (counts.tp, counts.fp))
    ends = np.column_stack([corners[:-1], corners[1:] - 1]).ravel()
    return IsotonicScaling(_finite(counts.thresholds)[ends][::-1], (tp / (tp + fp)).repeat(2)[::-1])


class PlattScaling(NamedTuple):
    """Call it with scores to get 1 / (1 + exp(-(slope * score + intercept)))."""

    slope: float
    intercept: float

    def __call__(self, scores: ArrayLike) -> Array:
        values = _finite(validation.read_numbers(scores, "scores"))
        return _sigmoid(self.slope * values + self.intercept)


def platt_scaling(
    y_true: ArrayLike, scores: ArrayLike, *, pos_label: Label = None, sample_weight: Weights = None
) -> PlattScaling:
    """Fit the curve with the least log loss. Fit it on other records than those you test on.

    >>> recalibrate = platt_scaling([0, 0, 1, 0, 1, 1], [-3, -2, -1, 1, 2, 3])
    >>> recalibrate([-3, 0, 3]).round(2)
    array([0.25, 0.5 , 0.75])
    """
    positive, values, weights = validation.read_scored(y_true, scores, pos_label, sample_weight)
    values = _finite(values)
    classes = count_outcomes(positive, positive, weights)
    require_both_classes(classes.positives, classes.negatives)
    # Platt's targets stop short of 0 and 1, or classes that never overlap would need a cliff.
    targets = np.where(positive, 1 - 1 / (classes.positives + 2), 1 / (classes.negatives + 2))
    centre, spread = values.mean(), np.ptp(values) or np.inf
    shares = (1 if weights is None else weights) / classes.total
    slope, intercept = _fit_logistic((values - centre) / spread, targets, shares)
    return PlattScaling(float(slope / spread), float(intercept - slope * centre / spread))


def _finite(scores: Array) -> Array:
    values = scores.astype(np.float64, copy=False)
    if np.isinf(values).any():
        raise ValueError("Recalibration needs finite scores. Clip the infinite ones with np.clip.")
    return values


def _sigmoid(log_odds: Array) -> Array:
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-log_odds))


def _fit_logistic(x: Array, targets: Array, shares: Array | float) -> Array:
    """The slope and intercept with the least log loss, by Newton's method."""
    features = np.stack([x, np.ones_like(x)])

    def loss(line: Array) -> float:
        log_odds = line @ features
        return np.sum(shares * (np.logaddexp(0, log_odds) - targets * log_odds))

    line = np.zeros(2)
    current = loss(line)
    for _ in range(MOST_STEPS):
        forecast = _sigmoid(line @ features)
        gradient = features @ (shares * (forecast - targets))
        curvature = features * (shares * forecast * (1 - forecast)) @ features.T
        step = np.linalg.lstsq(curvature, gradient)[0]
        if gradient @ step < CLOSE_ENOUGH:
            return line - step
        while (after := loss(line - step)) > current:
            step /= 2
        line, current = line - step, after
    return line
