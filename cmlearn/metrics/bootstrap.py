"""The bootstrap: draw new test sets from the one at hand, and see how much a metric moves.

A metric of labels sees only how many records fall in each cell. Those counts can be drawn
directly, with the same chances, in a time that does not depend on the number of records.
"""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import reduce
from operator import sub
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.metrics import predictions
from cmlearn.metrics._internal import kernels, validation
from cmlearn.metrics._internal.validation import Array, Labels, Predicted, Records, read_scored
from cmlearn.metrics.calibration import brier_score, log_loss
from cmlearn.metrics.curves import roc_auc
from cmlearn.metrics.intervals import WEIGHTED, tail_share, warn_of_zero_width
from cmlearn.metrics.matrix import ConfusionMatrix, Matrix, from_cells
from cmlearn.metrics.metric import (
    Metric,
    OneClassError,
    Share,
    UndefinedMetricWarning,
    require_both_classes,
)
from cmlearn.metrics.multiclass import MulticlassMatrix
from cmlearn.metrics.score_tables import top_k_accuracy

MAX_RESAMPLES = 1_000_000
OF_MATRIX: dict[Callable[..., float], Callable[[Any], float | None]] = {
    predictions.accuracy: ConfusionMatrix.accuracy,
    predictions.balanced_accuracy: ConfusionMatrix.balanced_accuracy,
    predictions.f1: ConfusionMatrix.f1,
    predictions.kappa: ConfusionMatrix.kappa,
    predictions.mcc: ConfusionMatrix.mcc,
    predictions.precision: ConfusionMatrix.precision,
    predictions.recall: ConfusionMatrix.recall,
    predictions.specificity: ConfusionMatrix.specificity,
}
OF_LABELS = (*OF_MATRIX, predictions.fbeta)
OF_TABLES = (roc_auc, brier_score, log_loss, top_k_accuracy)


@dataclass(frozen=True, eq=False)
class Bootstrap:
    """A percentile interval, which unpacks as `low, high`, and the values behind it.

    `undefined` counts the resamples in which the metric was 0/0, which `samples` leaves out.
    """

    low: float
    high: float
    estimate: float
    samples: Array = field(repr=False)
    undefined: int = 0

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
    experiment = _of_predictions(metric, y_true, {"y_pred": y_pred}, options)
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
    return _run(_of_predictions(metric, y_true, models, options), resamples, confidence, seed)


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
    return _run(_of_matrix(matrix, metric), resamples, confidence, seed)


class Experiment(NamedTuple):
    """The test set at hand, a way to draw another like it, and a way to measure either."""

    observed: Array
    draw: Callable[[np.random.Generator], Array]
    measure: Callable[[Array], float | None]


def _run(experiment: Experiment, resamples: int, confidence: float, seed: int | None) -> Bootstrap:
    tail = tail_share(confidence)
    draws = range(validation.whole_number(resamples, "resamples", 2, MAX_RESAMPLES))
    rng = np.random.default_rng(seed)
    with warnings.catch_warnings(action="error", category=UndefinedMetricWarning):
        estimate = _estimate(experiment)
        values = np.array([_measure(experiment, experiment.draw(rng)) for _ in draws], dtype=float)
    samples = values[~np.isnan(values)]
    undefined = len(values) - len(samples)
    if undefined >= tail * len(values):
        raise ValueError(
            f"The metric is undefined (0/0) in {undefined:,} of {len(values):,} resamples, so it "
            "has no sound interval. Some class has too few records, actual or predicted: collect "
            "more, or merge rare classes. For a share, wilson_interval needs only one."
        )
    # An undefined resample might have fallen anywhere, so each end assumes the worst of it.
    low, high = (
        np.quantile(np.append(samples, [worst] * undefined), level, method="inverted_cdf").item()
        for worst, level in ((samples.min(), tail), (samples.max(), 1 - tail))
    )
    if low == high:
        warn_of_zero_width()
    return Bootstrap(low, high, estimate, samples, undefined)


def _estimate(experiment: Experiment) -> float:
    try:
        estimate = experiment.measure(experiment.observed)
    except UndefinedMetricWarning:
        estimate = None
    if np.ndim(estimate):  # type: ignore[arg-type]
        raise ValueError("The metric must give one number. Choose an average other than None.")
    if estimate is None or math.isnan(estimate):
        raise ValueError("The metric is undefined (0/0) on these records, so it has no interval.")
    return float(estimate)


def _measure(experiment: Experiment, resample: Array) -> float | None:
    try:
        return experiment.measure(resample)
    except (UndefinedMetricWarning, OneClassError):
        return None


def _of_matrix(matrix: Matrix, metric: str | Callable[[Any], float | None]) -> Experiment:
    """Redraw the cells of a matrix."""
    if not isinstance(matrix, Matrix):
        raise ValueError("Pass a matrix from confusion_matrix, or use bootstrap_interval.")
    counts = np.asarray(matrix)
    if matrix.weighted or (counts % 1).any():
        raise ValueError(f"Only whole records can be redrawn, not a weighted matrix. {WEIGHTED}")
    if not counts.any():
        raise ValueError("The matrix is empty, so there are no records to redraw.")
    if metric in OF_LABELS:
        raise ValueError("That function takes labels. Pass its name, or use bootstrap_interval.")
    formula = matrix.metric_named(metric) if isinstance(metric, str | Metric) else metric

    def measure(cells: Array) -> float | None:
        if formula is Matrix.balanced_accuracy and (cells.any(1) != counts.any(1)).any():
            return None  # The mean recall of fewer classes is another metric.
        if isinstance(matrix, MulticlassMatrix):
            return formula(MulticlassMatrix(cells, matrix.labels))
        return formula(from_cells(cells))

    return _of_cells(counts.astype(np.int64), measure)


def _of_predictions(
    metric: Callable[..., float],
    y_true: ArrayLike,
    models: dict[str, ArrayLike],
    options: dict[str, Any],
) -> Experiment:
    """Measure one model, or the first of two minus the second."""
    if not callable(metric):
        raise ValueError(f"metric must be a function such as cmlearn.f1, not {metric!r}.")
    sample_weight = options.pop("sample_weight", None)
    if metric in OF_LABELS and not validation.is_table(y_true):
        records, labels = Records(y_true, sample_weight), options.get("labels")
        predicted = [records.predicted(values, name, labels) for name, values in models.items()]
        return _of_labels(metric, predicted, options)
    if metric is roc_auc and not any(map(validation.is_table, models.values())):
        pos_label = options.get("pos_label")
        return _of_auc([read_scored(y_true, s, pos_label, sample_weight) for s in models.values()])
    actual = validation.rows_of(y_true, "y_true")
    columns = [validation.rows_of(values, name, len(actual)) for name, values in models.items()]
    present, weights = validation.read_weights(sample_weight, len(actual))
    if validation.is_table(columns[0]) and metric in OF_TABLES:
        # A resample may lack a class, and has lost the headings that said which column is whose.
        options["labels"] = validation.classes_of_columns(
            y_true, next(iter(models.values())), options.get("labels")
        )
    everyone = np.arange(len(actual)) if present is None else present

    def measure(drawn: Array) -> float:
        rows = everyone[drawn]
        extra = options if weights is None else {**options, "sample_weight": weights[drawn]}
        return reduce(sub, [metric(actual[rows], each[rows], **extra) for each in columns])

    return _of_records(len(everyone), measure)


def _of_auc(models: list[tuple[Array, Array, Array | None]]) -> Experiment:
    """The records are sorted once, and a resample only counts how often each place is drawn."""
    positive, _, weights = models[0]
    places = [kernels.places_among_positives(positive, scores) for _, scores, _ in models]

    def auc(place: Array, drawn: Array) -> float:
        counts = np.bincount(place[drawn], None if weights is None else weights[drawn])
        below, tied, positives = np.append(counts, [0] * (-len(counts) % 3)).reshape(-1, 3).T
        won = np.cumsum(below + tied) - tied / 2
        require_both_classes(positives.sum(), negatives := won[-1] + tied[-1] / 2)
        return float(positives @ won / (positives.sum() * negatives))

    return _of_records(len(positive), lambda drawn: reduce(sub, [auc(p, drawn) for p in places]))


def _of_records(size: int, measure: Callable[[Array], float | None]) -> Experiment:
    return Experiment(np.arange(size), lambda rng: rng.integers(size, size=size), measure)


def _of_labels(
    metric: Callable[..., float], models: list[Predicted], options: dict[str, Any]
) -> Experiment:
    """A resample is the same records, each weighted by how often it was drawn."""
    first, pos_label = models[0], options.get("pos_label")
    is_binary = pos_label is not None or validation.has_default_positive(first.classes)
    is_plain = len(models) == 1 and first.weights is None and set(options) <= {"pos_label"}
    if is_binary and is_plain and metric in OF_MATRIX:
        return _of_matrix(predictions.count_binary(first, pos_label), OF_MATRIX[metric])
    if metric is predictions.balanced_accuracy:  # As macro recall, it misses a class not drawn.
        metric = predictions.recall
        options = options | {"average": "macro", "labels": first.actual.classes}
    columns = [first.actual, *(model.predicted for model in models)]
    weights = first.weights

    def measure(drawn: Array) -> float:
        actual, *predicted = columns
        extra = {**options, "sample_weight": drawn if weights is None else drawn * weights}
        return reduce(sub, [metric(actual, each, **extra) for each in predicted])

    if weights is not None:
        n = len(weights)
        return Experiment(
            np.ones(n), lambda rng: np.bincount(rng.integers(n, size=n), None, n), measure
        )
    # Records that are alike form a cell, and one of them stands for all.
    codes = [each.positions_in(each.classes) for each in columns]
    cells = np.ravel_multi_index(codes, [len(each.classes) for each in columns])
    _, examples, counts = np.unique(cells, return_index=True, return_counts=True)
    columns = [Labels(each.values[examples], each.classes) for each in columns]
    if options == {"average": "macro"} and isinstance(of_class := OF_MATRIX.get(metric), Metric):
        macros = [_macro_average(of_class, columns[0], predicted) for predicted in columns[1:]]
        return _of_cells(counts, lambda drawn: reduce(sub, [macro(drawn) for macro in macros]))
    return _of_cells(counts, measure)


def _macro_average(metric: Metric, actual: Labels, predicted: Labels) -> Callable[[Array], float]:
    """The metric's own formula, on every class at once and with no k by k matrix."""
    classes = sorted({*actual.classes, *predicted.classes})
    rows, columns = actual.positions_in(classes), predicted.positions_in(classes)
    right = np.flatnonzero(rows == columns)

    def measure(drawn: Array) -> float:
        tp = np.bincount(rows[right], drawn[right], len(classes))
        fp, fn = (np.bincount(each, drawn, len(classes)) - tp for each in (columns, rows))
        with np.errstate(invalid="ignore"):
            values: Any = metric.formula(
                SimpleNamespace(tp=tp, fp=fp, fn=fn, tn=drawn.sum() - tp - fp - fn)
            )
            return float(np.mean(values.part / values.of if isinstance(values, Share) else values))

    return measure


def _of_cells(counts: Array, measure: Callable[[Array], float | None]) -> Experiment:
    return Experiment(counts, kernels.multinomial_like(counts), measure)
