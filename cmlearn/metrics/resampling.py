"""Two ways to draw a new test set: record by record, or cell by cell.

A metric of the matrix sees only how many records fall in each cell. Those counts can be drawn
directly, with the same chances, in a time that does not depend on the number of records.
"""

import math
from collections.abc import Callable
from functools import reduce
from operator import sub
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.metrics import predictions
from cmlearn.metrics.binary import from_cells
from cmlearn.metrics.counting import binary_matrix
from cmlearn.metrics.inputs import Array, column, read_weights
from cmlearn.metrics.labels import Label, has_default_positive, read_labels, sorted_classes
from cmlearn.metrics.matrix import Matrix
from cmlearn.metrics.multiclass import MulticlassMatrix


class Experiment(NamedTuple):
    """The test set at hand, a way to draw another like it, and a way to measure either."""

    observed: Array
    draw: Callable[["np.random.Generator"], Array]
    measure: Callable[[Array], float]


def of_matrix(matrix: Matrix, metric: str | Callable[[Any], float | None]) -> Experiment:
    """Redraw the cells of a matrix."""
    if not isinstance(matrix, Matrix):
        raise ValueError("Pass a matrix from confusion_matrix, or use bootstrap_interval.")
    counts = np.asarray(matrix)
    if (counts % 1).any() or not counts.any():
        raise ValueError(
            "Only whole records can be redrawn, and these counts are weighted or empty. "
            "Use bootstrap_interval with sample_weight."
        )
    formula = matrix.metric_named(metric) if isinstance(metric, str) else metric

    def measure(cells: Array) -> float:
        if isinstance(matrix, MulticlassMatrix):
            return _or_nan(formula(MulticlassMatrix(cells, matrix.labels)))
        return _or_nan(formula(from_cells(cells)))

    return _of_cells(counts.astype(np.int64), measure)


def of_predictions(
    metric: Callable[..., float],
    y_true: ArrayLike,
    models: dict[str, ArrayLike],
    options: dict[str, Any],
) -> Experiment:
    """Measure one model, or the first of two minus the second."""
    if not callable(metric):
        raise ValueError(f"metric must be a function such as cmlearn.f1, not {metric!r}.")
    actual = column(y_true, "y_true")
    columns = {name: column(values, name, len(actual)) for name, values in models.items()}
    weights = read_weights(options.pop("sample_weight", None), len(actual))
    if weights is None and getattr(metric, "__module__", None) == predictions.__name__:
        return _of_labels(metric, {"y_true": actual, **columns}, options)

    def measure(rows: Array) -> float:
        extra = options if weights is None else {**options, "sample_weight": weights[rows]}
        if weights is not None and not weights[rows].any():
            return math.nan
        return reduce(sub, [metric(actual[rows], each[rows], **extra) for each in columns.values()])

    size = len(actual)
    return Experiment(np.arange(size), lambda rng: rng.integers(size, size=size), measure)


def _of_labels(
    metric: Callable[..., float], columns: dict[str, Array], options: dict[str, Any]
) -> Experiment:
    """Each combination of labels is a cell, and stands as one record weighted by its count."""
    labels = [read_labels(values, name) for name, values in columns.items()]
    classes = sorted_classes((c for each in labels for c in each.classes), " and ".join(columns))
    if len(labels) == 2 and _needs_only_the_matrix(metric, classes, options):
        return of_matrix(binary_matrix(*columns.values(), **options), metric.__name__)
    shape = (len(classes),) * len(labels)
    codes = np.ravel_multi_index([each.positions_in(classes) for each in labels], shape)
    cells, counts = np.unique(codes, return_counts=True)
    actual, *models = np.array(classes)[np.array(np.unravel_index(cells, shape))]

    def measure(drawn: Array) -> float:
        return reduce(
            sub, [metric(actual, each, sample_weight=drawn, **options) for each in models]
        )

    return _of_cells(counts, measure)


def _needs_only_the_matrix(
    metric: Callable[..., float], classes: list[Label], options: dict[str, Any]
) -> bool:
    has_positive = options.get("pos_label") is not None or has_default_positive(classes)
    return has_positive and set(options) <= {"pos_label"} and metric is not predictions.fbeta


def _of_cells(counts: Array, measure: Callable[[Array], float]) -> Experiment:
    total = int(counts.sum())
    shares = counts.ravel() / total
    return Experiment(
        counts, lambda rng: rng.multinomial(total, shares).reshape(counts.shape), measure
    )


def _or_nan(value: float | None) -> float:
    return math.nan if value is None else value
