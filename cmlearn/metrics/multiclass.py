"""The k by k confusion matrix, and the averages of a metric over its classes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.metrics._internal import codings, kernels, validation
from cmlearn.metrics._internal.validation import Array, Indicators, Label, Labels, Predicted, Weight
from cmlearn.metrics.matrix import (
    ONE_CLASS,
    ConfusionMatrix,
    Matrix,
    count_outcomes,
    root_of_product,
)
from cmlearn.metrics.metric import (
    CELLS,
    Metric,
    ZeroDivision,
    check_zero_division,
    metric,
    stand_in,
    warn,
)
from cmlearn.metrics.tables import TextTable, count_text

AVERAGES = ("micro", "macro", "weighted", None)
MOST_CLASSES_SHOWN = 30


class Confusion(NamedTuple):
    """One kind of mistake, and how often it was made."""

    actual: Label
    predicted: Label
    records: float


class MulticlassMatrix(Matrix):
    """Counts with a row for each actual class and a column for each predicted class.

    >>> m = MulticlassMatrix([[5, 1, 0], [2, 3, 0], [0, 0, 9]], labels=["cat", "dog", "owl"])
    >>> m.accuracy
    0.85
    >>> print(m)
    Actual ↓  Predicted →  cat  dog  owl
    cat                      5    1    0
    dog                      2    3    0
    owl                      0    0    9
    """

    def __init__(
        self, counts: ArrayLike, labels: ArrayLike | None = None, *, weighted: bool = False
    ) -> None:
        self.counts, self._weighted = _read_counts(counts), weighted
        size = len(self.counts)
        self.labels = tuple(range(size) if labels is None else validation.read_class_list(labels))
        if len(self.labels) != size:
            raise ValueError(f"A {size} by {size} matrix needs {size} labels, one for each row.")

    @cached_property
    def hits(self) -> list[float]:
        return self._listed(self.counts.diagonal())

    @cached_property
    def actual_totals(self) -> list[float]:
        return self._listed(self.counts.sum(axis=1))

    @cached_property
    def predicted_totals(self) -> list[float]:
        return self._listed(self.counts.sum(axis=0))

    def _listed(self, counts: ArrayLike) -> list[float]:
        values = np.asarray(counts).tolist()
        return list(map(Weight, values)) if self._weighted else values

    @metric("MCC", undefined_when=ONE_CLASS)
    def mcc(self) -> float:
        """The correlation of predicted with actual classes: Gorodkin's MCC for many classes.

        mcc = (total * sum(hits) - actual @ predicted) / sqrt(
            (total**2 - actual @ actual) * (total**2 - predicted @ predicted)
        )
        """
        # Each part is added up class by class, so that rounding does no harm.
        total, actual, predicted = self.total, self.actual_totals, self.predicted_totals
        classes = zip(self.hits, actual, predicted, strict=True)
        above = sum(tp * (total - size) - size * (flagged - tp) for tp, size, flagged in classes)
        return above / root_of_product(_unlike_pairs(actual), _unlike_pairs(predicted))

    def one_vs_rest(self, label: Label) -> ConfusionMatrix:
        """The two-class matrix in which `label` is positive and every other class negative.

        >>> MulticlassMatrix([[5, 1, 0], [2, 3, 0], [0, 0, 9]]).one_vs_rest(0)
        ConfusionMatrix(tp=5, fp=2, fn=1, tn=12)
        """
        validation.one_of(label, "label", self.labels)
        return self._against_the_rest[label]

    @cached_property
    def _against_the_rest(self) -> dict[Label, ConfusionMatrix]:
        # Cells are added and never taken from the total, so rounding cannot turn 0 into 1e-16.
        mistakes = self._mistakes()
        not_predicted_as = self.counts.sum(axis=1, keepdims=True) - self.counts
        np.fill_diagonal(not_predicted_as, 0)
        cells = self.hits, mistakes.sum(axis=0), mistakes.sum(axis=1), not_predicted_as.sum(axis=0)
        return {
            label: ConfusionMatrix(tp=tp, fp=fp, fn=fn, tn=tn, pos_label=label)
            for label, tp, fp, fn, tn in zip(self.labels, *map(self._listed, cells), strict=True)
        }

    def _mistakes(self) -> Array:
        return self.counts - np.diag(self.counts.diagonal())

    def per_class(self, name: Metric | str, *, beta: float = 1) -> dict[Label, float | None]:
        """The named metric of each class against the rest, or None where it is undefined.

        >>> MulticlassMatrix([[3, 0], [1, 0]], labels=["cat", "dog"]).per_class("precision")
        {'cat': 0.75, 'dog': None}
        """
        of_class = ConfusionMatrix.metric_named(name, beta)
        return {label: of_class(m) for label, m in self._against_the_rest.items()}

    def average(
        self,
        name: Metric | str,
        average: str | None = "macro",
        *,
        beta: float = 1,
        labels: ArrayLike | None = None,
        zero_division: ZeroDivision = "warn",
    ) -> Any:
        """The named metric over all classes, or over those in `labels`.

        "micro" pools the counts, "macro" takes the plain mean of the classes' values, "weighted"
        weights them by the classes' sizes, and None gives the values themselves.

        >>> m = MulticlassMatrix([[8, 0], [1, 1]])
        >>> m.average("recall", "macro"), m.average("recall", "micro")
        (0.75, 0.9)
        """
        validation.one_of(average, "average", AVERAGES)
        of_class = ConfusionMatrix.metric_named(name, beta)
        chosen = self.labels if labels is None else validation.read_class_list(labels)
        return average_over([*map(self.one_vs_rest, chosen)], of_class, average, zero_division)

    def normalised(self, over: str = "true") -> Array:
        """Shares of each row ("true"), of each column ("pred") or of everything ("all").

        The diagonal then holds recalls, precisions, or parts of the accuracy.

        >>> MulticlassMatrix([[3, 1], [1, 1]]).normalised("true")
        array([[0.75, 0.25],
               [0.5 , 0.5 ]])
        """
        axes = {"true": 1, "pred": 0, "all": None}
        validation.one_of(over, "over", tuple(axes))
        totals = self.counts.sum(axis=axes[over], keepdims=True)
        if not totals.all():
            warn("Shares of an empty row or column are undefined (0/0), and are reported as 0.0.")
        return self.counts / np.where(totals, totals, 1)

    def top_confusions(self, count: int = 5) -> list[Confusion]:
        """The commonest mistakes, the commonest first.

        >>> MulticlassMatrix([[5, 1], [2, 3]], labels=["cat", "dog"]).top_confusions(1)
        [Confusion(actual='dog', predicted='cat', records=2)]
        """
        rows, columns = np.nonzero(self._mistakes())
        order = np.argsort(-self.counts[rows, columns], kind="stable")
        top = order[: validation.whole_number(count, "count")]
        return [
            Confusion(self.labels[row], self.labels[column], self.counts[row, column].item())
            for row, column in zip(rows[top], columns[top], strict=True)
        ]

    def __add__(self, other: MulticlassMatrix) -> MulticlassMatrix:
        if not isinstance(other, MulticlassMatrix):
            return NotImplemented
        labels = list(self.labels)
        if self.labels != other.labels:
            labels = validation.sorted_classes(self.labels + other.labels, "the two matrices")
            example = codings.respelt_class(self.labels, other.labels)
            validation.refuse_two_codings(example, "one matrix", "the other")
        pooled = np.zeros((len(labels), len(labels)), np.result_type(self.counts, other.counts))
        for matrix in (self, other):
            places = [labels.index(label) for label in matrix.labels]
            pooled[np.ix_(places, places)] += matrix.counts
        return MulticlassMatrix(pooled, labels, weighted=self.weighted or other.weighted)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, MulticlassMatrix):
            return NotImplemented
        return self.labels == other.labels and np.array_equal(self.counts, other.counts)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.counts, dtype)

    def __repr__(self) -> str:
        counts = np.array2string(self.counts, separator=", ", prefix="MulticlassMatrix(")
        return f"MulticlassMatrix({counts}, labels={list(self.labels)})"

    def _table(self) -> TextTable:
        names = [str(label) for label in self.labels[:MOST_CLASSES_SHOWN]]
        shown = len(names)
        cells = [list(map(count_text, row)) for row in self.counts[:shown, :shown].tolist()]
        note = f"The first {shown} of {len(self.labels)} classes" if self.labels[shown:] else ""
        return TextTable(names, names, cells, "Actual ↓  Predicted →", note)


def count_classes(records: Predicted) -> MulticlassMatrix:
    """The matrix of the chosen classes, if there are any, and then of the others."""
    classes = list(dict.fromkeys([*(records.chosen or ()), *records.classes]))
    return MulticlassMatrix(
        records.table(classes, records.weights), classes, weighted=records.weights is not None
    )


def count_chosen(records: Predicted) -> MulticlassMatrix:
    """The matrix of the chosen classes alone, or of all if none were chosen."""
    matrix, chosen = count_classes(records), records.chosen
    if chosen is None:
        return matrix
    if set(chosen).isdisjoint(records.actual.classes):
        raise ValueError(
            f"None of labels ({validation.listed(chosen)}) is in y_true. "
            f"Choose from {validation.listed(records.classes)}."
        )
    size = len(chosen)
    return MulticlassMatrix(matrix.counts[:size, :size], chosen, weighted=matrix.weighted)


def average_over(
    classes: list[ConfusionMatrix], metric: Metric, average: str | None, zero_division: ZeroDivision
) -> Any:
    """A metric over several classes, given each one's matrix against the rest."""
    if average == "micro":
        pooled = {cell: sum(getattr(m, cell) for m in classes) for cell in CELLS}
        return metric.of(ConfusionMatrix(**pooled), zero_division)
    if average == "weighted" and zero_division == "warn":
        # A class with no records has no say, so its 0/0 does not matter.
        classes = [m for m in classes if m.positives] or classes
    values = _values(metric, classes, zero_division)
    if average is None:
        return values
    return _mean(values, np.array([m.positives if average == "weighted" else 1 for m in classes]))


def average_of_indicators(
    records: Indicators, metric: Metric, average: str | None, zero_division: ZeroDivision
) -> Any:
    """A metric of records with several labels: of each label, or ("samples") of each record."""
    validation.one_of(average, "With several labels, average", (*AVERAGES, "samples"))
    actual, predicted, labels, weights = records
    if average != "samples":
        columns = zip(actual.T.copy(), predicted.T.copy(), labels, strict=True)
        classes = [count_outcomes(true, given, weights, label) for true, given, label in columns]
        return average_over(classes, metric, average, zero_division)
    # Records with the same counts have the same value, so each kind is worked out once.
    shape = (len(labels) + 1,) * 3
    cells = actual & predicted, ~actual & predicted, actual & ~predicted
    codes = np.ravel_multi_index([kernels.row_counts(cell) for cell in cells], shape)
    kinds = kernels.distinct_numbers(codes)
    matrices = [
        ConfusionMatrix(tp=tp, fp=fp, fn=fn, tn=len(labels) - tp - fp - fn)
        for tp, fp, fn in zip(*np.unravel_index(kinds, shape), strict=True)
    ]
    sizes = np.bincount(Labels(codes, kinds).positions_in(kinds), weights)
    return _mean(np.array([metric.of(m, zero_division) for m in matrices]), sizes)


def _mean(values: Array, sizes: Array) -> float:
    """NaN stands for a value that is to be left out."""
    kept = ~np.isnan(values)
    if not kept.any():
        return np.nan
    return float(np.average(values[kept], weights=sizes[kept] if sizes[kept].any() else None))


def _values(metric: Metric, classes: list[ConfusionMatrix], zero_division: ZeroDivision) -> Array:
    """The metric of each class, with one warning for all that are undefined."""
    check_zero_division(zero_division)
    values = np.array([metric(m) for m in classes], dtype=np.float64)
    if undefined := [classes[index].pos_label for index in np.flatnonzero(np.isnan(values))]:
        name = f"{metric.name} of class {validation.listed(undefined)}"
        values[np.isnan(values)] = stand_in(name, metric.undefined_when, zero_division)
    return values


def _unlike_pairs(sizes: Sequence[float]) -> float:
    """The ways to pick two records, one after the other, and get two classes."""
    total = sum(sizes)
    return sum(size * (total - size) for size in sizes)


def _read_counts(counts: ArrayLike) -> Array:
    table = np.asarray(counts)
    if table.ndim != 2 or table.shape[0] != table.shape[1]:
        raise ValueError(f"counts must be a square table, but its shape is {table.shape}.")
    cells = validation.read_numbers(table.ravel(), "counts")
    if cells.min() < 0 or cells.max() == np.inf:
        raise ValueError("counts cannot be negative or infinite.")
    table = cells.astype(np.float64 if cells.dtype.kind == "f" else np.int64).reshape(table.shape)
    table.flags.writeable = False
    return table
