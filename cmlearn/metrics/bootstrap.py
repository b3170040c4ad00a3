"""The bootstrap: draw new test sets from the one at hand, and see how much a metric moves."""

import math
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.metrics.inputs import Array, whole_number
from cmlearn.metrics.intervals import tail_share, warn_of_zero_width
from cmlearn.metrics.matrix import Matrix
from cmlearn.metrics.metric import OneClassError, UndefinedMetricWarning
from cmlearn.metrics.resampling import Experiment, of_matrix, of_predictions

MAX_RESAMPLES = 1_000_000


@dataclass(frozen=True, eq=False)
class Bootstrap:
    """A percentile interval, which unpacks as `low, high`, and the values behind it.

    `samples` leaves out the resamples in which the metric was undefined.
    """

    low: float
    high: float
    estimate: float
    samples: Array = field(repr=False)

    def __iter__(self) -> Iterator[float]:
        return iter((self.low, self.high))


def bootstrap_interval(
    metric: Callable[..., float],
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    resamples: int = 2000,
    confidence: float = 0.95,
    seed: int | None = 0,
    **options: Any,
) -> Bootstrap:
    """An interval for `metric(y_true, y_pred, **options)`, where `y_pred` may hold scores.

    >>> from cmlearn import f1
    >>> low, high = bootstrap_interval(f1, [1] * 30 + [0] * 20, [1] * 25 + [0] * 15 + [1] * 10)
    >>> round(low, 1), round(high, 1)
    (0.6, 0.9)
    """
    experiment = of_predictions(metric, y_true, {"y_pred": y_pred}, options)
    return _run(experiment, resamples, confidence, seed)


def bootstrap_difference(
    metric: Callable[..., float],
    y_true: ArrayLike,
    y_pred_a: ArrayLike,
    y_pred_b: ArrayLike,
    *,
    resamples: int = 2000,
    confidence: float = 0.95,
    seed: int | None = 0,
    **options: Any,
) -> Bootstrap:
    """An interval for model a's metric minus model b's. Both face the same resamples.

    >>> from cmlearn import accuracy
    >>> result = bootstrap_difference(accuracy, [1] * 40, [1] * 40, [1] * 30 + [0] * 10)
    >>> result.estimate, result.low > 0
    (0.25, True)
    """
    models = {"y_pred_a": y_pred_a, "y_pred_b": y_pred_b}
    return _run(of_predictions(metric, y_true, models, options), resamples, confidence, seed)


def bootstrap_matrix(
    matrix: Matrix,
    metric: str | Callable[[Any], float | None],
    *,
    resamples: int = 2000,
    confidence: float = 0.95,
    seed: int | None = 0,
) -> Bootstrap:
    """An interval from a matrix alone, for a named metric or any function of the matrix.

    >>> from cmlearn import ConfusionMatrix
    >>> low, high = bootstrap_matrix(ConfusionMatrix(tp=25, fp=10, fn=5, tn=10), "f1")
    >>> round(low, 1), round(high, 1)
    (0.6, 0.9)
    """
    return _run(of_matrix(matrix, metric), resamples, confidence, seed)


def _run(experiment: Experiment, resamples: int, confidence: float, seed: int | None) -> Bootstrap:
    tail = tail_share(confidence)
    draws = range(whole_number(resamples, "resamples", 2, MAX_RESAMPLES))
    rng = np.random.default_rng(seed)
    with warnings.catch_warnings(action="error", category=UndefinedMetricWarning):
        estimate = _estimate(experiment)
        samples = np.array([_measure_or_nan(experiment, experiment.draw(rng)) for _ in draws])
    samples = samples[~np.isnan(samples)]
    if not len(samples):
        raise ValueError("The metric was undefined in every resample. It needs more records.")
    low, high = np.quantile(samples, [tail, 1 - tail], method="inverted_cdf").tolist()
    if low == high:
        warn_of_zero_width()
    return Bootstrap(low, high, estimate, samples)


def _estimate(experiment: Experiment) -> float:
    try:
        estimate = experiment.measure(experiment.observed)
    except UndefinedMetricWarning:
        estimate = math.nan
    if np.ndim(estimate):
        raise ValueError("The metric must give one number. Choose an average other than None.")
    if math.isnan(estimate):
        raise ValueError("The metric is undefined (0/0) on these records, so it has no interval.")
    return float(estimate)


def _measure_or_nan(experiment: Experiment, resample: Array) -> float:
    try:
        return experiment.measure(resample)
    except (UndefinedMetricWarning, OneClassError):
        return math.nan
