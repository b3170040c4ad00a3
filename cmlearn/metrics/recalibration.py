"""Platt scaling: fit an S-shaped curve that turns scores into probabilities."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.metrics.binary import count_outcomes
from cmlearn.metrics.curves import require_both_classes
from cmlearn.metrics.inputs import Array, read_numbers
from cmlearn.metrics.labels import Label
from cmlearn.metrics.records import read_scored

MOST_STEPS = 100
CLOSE_ENOUGH = 1e-14


class PlattScaling(NamedTuple):
    """Call it with scores to get 1 / (1 + exp(-(slope * score + intercept)))."""

    slope: float
    intercept: float

    def __call__(self, scores: ArrayLike) -> Array:
        return _sigmoid(self.slope * _finite(read_numbers(scores, "scores")) + self.intercept)


def platt_scaling(
    y_true: ArrayLike,
    scores: ArrayLike,
    *,
    pos_label: Label = None,
    sample_weight: ArrayLike | None = None,
) -> PlattScaling:
    """Fit the curve with the least log loss. Fit it on other records than those you test on.

    >>> recalibrate = platt_scaling([0, 0, 1, 0, 1, 1], [-3, -2, -1, 1, 2, 3])
    >>> recalibrate([-3, 0, 3]).round(2)
    array([0.25, 0.5 , 0.75])
    """
    positive, values, weights = read_scored(y_true, scores, pos_label, sample_weight)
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
        raise ValueError("Platt scaling needs finite scores. Clip the infinite ones with np.clip.")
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
