"""The confusion matrix of two classes, and the metrics that are read from it.

Start at `ConfusionMatrix`. Each metric is a property: `@ratio` and `@metric` give it a title, and
settle 0/0 for it.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from inspect import getmembers
from operator import mul
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.metrics._internal import validation
from cmlearn.metrics._internal.validation import Array, Label, Weight, read_rates
from cmlearn.metrics.metric import CELLS, Metric, Ratio, Share, ZeroDivision, metric, ratio
from cmlearn.metrics.tables import TextTable, count_text

EMPTY = "there are no records"
NO_POSITIVES = "there are no actual positives"
NONE_FLAGGED = "nothing was predicted positive"
ALL_FLAGGED = "nothing was predicted negative"
ONE_CLASS = "the actual or the predicted labels are all of one class"


class Matrix(ABC):
    """A table of actual against predicted classes: what holds for two classes and for many."""

    mcc: ClassVar[Metric]

    @property
    @abstractmethod
    def hits(self) -> Sequence[float]:
        """For each class, the records that were predicted rightly: the diagonal."""

    @property
    @abstractmethod
    def actual_totals(self) -> Sequence[float]:
        """For each class, the records that belong to it: the row sums."""

    @property
    @abstractmethod
    def predicted_totals(self) -> Sequence[float]:
        """For each class, the records that were assigned to it: the column sums."""

    @property
    def total(self) -> float:
        """The number of records."""
        return sum(self.actual_totals)

    @property
    def weighted(self) -> bool:
        """Whether the cells add up weights, and so do not say how many records there are."""
        return isinstance(self.total, Weight)

    @ratio("Accuracy", among="records")
    def accuracy(self) -> Share:
        """Of all records, the share predicted rightly: (tp + tn) / total."""
        return Share(sum(self.hits), of=self.total)

    @metric("Balanced accuracy", undefined_when=EMPTY)
    def balanced_accuracy(self) -> float:
        """The mean recall of the classes that occur: (recall + specificity) / 2."""
        classes = zip(self.hits, self.actual_totals, strict=True)
        recalls = [hits / size for hits, size in classes if size]
        return sum(recalls) / len(recalls)

    @metric("Kappa", undefined_when="the actual and the predicted labels are all of one class")
    def kappa(self) -> float:
        """How far accuracy has come from chance to perfect: (accuracy - chance) / (1 - chance)."""
        # Chance is the accuracy of guessing each class as often as the model predicts it.
        # Each term is multiplied by total², so that counts give an exact result.
        chance = sum(map(mul, self.actual_totals, self.predicted_totals))
        return (sum(self.hits) * self.total - chance) / (self.total * self.total - chance)

    @classmethod
    @cache
    def metrics(cls) -> dict[str, Metric]:
        """Every metric of this kind of matrix, by name."""
        return {name: each for name, each in getmembers(cls) if isinstance(each, Metric)}

    @classmethod
    def metric_named(cls, name: Metric | str) -> Metric:
        """The metric that a user has named. Code passes the metric itself, which is kept."""
        if isinstance(name, Metric) and hasattr(cls, name.name):
            return name
        known = cls.metrics()
        validation.one_of(name, "The metric", tuple(known))
        return known[str(name)]

    def value(self, name: Metric | str) -> float | None:
        """The named metric, or None where it is undefined. It never warns."""
        return self.metric_named(name)(self)

    def fraction(self, name: Metric | str) -> Share:
        """The two counts behind a metric that is a share, as `wilson_interval` takes them."""
        found = self.metric_named(name)
        if not isinstance(found, Ratio):
            raise ValueError(f"{found.name} is not one count over another. Use bootstrap_matrix.")
        return found.formula(self)

    def __radd__(self, other: int) -> Self:
        """Let `sum(matrices)` start from 0."""
        return self if other == 0 else NotImplemented

    @abstractmethod
    def _table(self) -> TextTable: ...

    def __str__(self) -> str:
        return self._table().text()

    def _repr_html_(self) -> str:
        return self._table().html()


@dataclass(frozen=True, kw_only=True)
class ConfusionMatrix(Matrix):
    """The four outcomes of a yes-or-no prediction. `pos_label` only names the positive class.

    >>> m = ConfusionMatrix(tp=25, fp=10, fn=5, tn=10)
    >>> m.accuracy, round(m.precision, 3), round(m.recall, 3), m.specificity
    (0.7, 0.714, 0.833, 0.5)
    >>> print(m)
                     Predicted negative  Predicted positive
    Actual negative               TN 10               FP 10
    Actual positive                FN 5               TP 25
    """

    tp: float
    fp: float
    fn: float
    tn: float
    pos_label: Label = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        # Python's integers cannot overflow, as NumPy's would in the MCC.
        for cell in CELLS:
            object.__setattr__(self, cell, validation.amount(getattr(self, cell), cell))

    @classmethod
    def from_rates(
        cls, *, prevalence: float, sensitivity: float, specificity: float, total: float = 1
    ) -> Self:
        """The counts to expect when a test meets a population. They are not rounded.

        >>> ConfusionMatrix.from_rates(prevalence=0.1, sensitivity=0.9, specificity=0.8, total=100)
        ConfusionMatrix(tp=9.0, fp=18.0, fn=1.0, tn=72.0)
        """
        total = validation.amount(total, "total")
        positives = total * validation.number(prevalence, "prevalence", 0, 1)
        negatives = total - positives
        tp = positives * validation.number(sensitivity, "sensitivity", 0, 1)
        tn = negatives * validation.number(specificity, "specificity", 0, 1)
        return cls(tp=tp, fp=negatives - tn, fn=positives - tp, tn=tn)

    @property
    def positives(self) -> float:
        """The records that really are positive."""
        return self.tp + self.fn

    @property
    def negatives(self) -> float:
        """The records that really are negative."""
        return self.tn + self.fp

    @property
    def flagged(self) -> float:
        """The records that were predicted positive."""
        return self.tp + self.fp

    @property
    def cleared(self) -> float:
        """The records that were predicted negative."""
        return self.tn + self.fn

    @property
    def hits(self) -> tuple[float, float]:
        return self.tn, self.tp

    @property
    def actual_totals(self) -> tuple[float, float]:
        return self.negatives, self.positives

    @property
    def predicted_totals(self) -> tuple[float, float]:
        return self.cleared, self.flagged

    @ratio("Precision", among="flagged records", undefined_when=NONE_FLAGGED)
    def precision(self) -> Share:
        """Of the flagged records, the share that is positive: tp / (tp + fp). Also called PPV."""
        return Share(self.tp, of=self.tp + self.fp)

    @ratio("Recall", among="actual positives")
    def recall(self) -> Share:
        """Of the actual positives, the share that was flagged: tp / (tp + fn). Also TPR."""
        return Share(self.tp, of=self.tp + self.fn)

    @ratio("Specificity", among="actual negatives")
    def specificity(self) -> Share:
        """Of the actual negatives, the share that was cleared: tn / (tn + fp)."""
        return Share(self.tn, of=self.tn + self.fp)

    @ratio("NPV", among="cleared records", undefined_when=ALL_FLAGGED)
    def npv(self) -> Share:
        """Of the cleared records, the share that is negative: tn / (tn + fn)."""
        return Share(self.tn, of=self.tn + self.fn)

    @ratio("False positive rate", among="actual negatives")
    def fpr(self) -> Share:
        """Of the actual negatives, the share that was flagged: fp / (fp + tn)."""
        return Share(self.fp, of=self.fp + self.tn)

    @ratio("False negative rate", among="actual positives")
    def fnr(self) -> Share:
        """Of the actual positives, the share that was missed: fn / (fn + tp)."""
        return Share(self.fn, of=self.fn + self.tp)

    @ratio("False discovery rate", among="flagged records", undefined_when=NONE_FLAGGED)
    def false_discovery_rate(self) -> Share:
        """Of the flagged records, the share that is negative: fp / (fp + tp)."""
        return Share(self.fp, of=self.fp + self.tp)

    @ratio("False omission rate", among="cleared records", undefined_when=ALL_FLAGGED)
    def false_omission_rate(self) -> Share:
        """Of the cleared records, the share that is positive: fn / (fn + tn)."""
        return Share(self.fn, of=self.fn + self.tn)

    @ratio("Prevalence", among="records")
    def prevalence(self) -> Share:
        """Of all records, the share that is positive: (tp + fn) / total."""
        return Share(self.tp + self.fn, of=self.total)

    @ratio("Flagged share", among="records")
    def flagged_share(self) -> Share:
        """Of all records, the share that was flagged: (tp + fp) / total."""
        return Share(self.tp + self.fp, of=self.total)

    @ratio("Error rate", among="records")
    def error_rate(self) -> Share:
        """Of all records, the share predicted wrongly: (fp + fn) / total."""
        return Share(self.fp + self.fn, of=self.total)

    @metric("F1", undefined_when="there are no positives, actual or predicted")
    def f1(self) -> float:
        """The harmonic mean of precision and recall: 2 * tp / (2 * tp + fp + fn)."""
        return 2 * self.tp / (2 * self.tp + self.fp + self.fn)

    def fbeta(self, beta: float, *, zero_division: ZeroDivision = "warn") -> float:
        """The harmonic mean of precision and recall, with recall `beta` times as important.

            fbeta = (1 + beta**2) * tp / ((1 + beta**2) * tp + fp + beta**2 * fn)

        >>> round(ConfusionMatrix(tp=10, fp=10, fn=0, tn=0).fbeta(2), 3)
        0.833
        """
        return fbeta_metric(beta).of(self, zero_division)

    @metric("LR+", undefined_when=f"{NONE_FLAGGED} or a class is absent")
    def lr_positive(self) -> float:
        """What a positive result multiplies the odds by: recall / fpr."""
        return _odds(self.tp / self.positives, self.fp / self.negatives)

    @metric("LR-", undefined_when=f"{ALL_FLAGGED} or a class is absent")
    def lr_negative(self) -> float:
        """What a negative result multiplies the odds by: fnr / specificity."""
        return _odds(self.fn / self.positives, self.tn / self.negatives)

    @metric("Youden's J", undefined_when="a class is absent")
    def youden_j(self) -> float:
        """The height above the ROC diagonal: recall - fpr."""
        return self.tp / self.positives - self.fp / self.negatives

    @metric("MCC", undefined_when=ONE_CLASS)
    def mcc(self) -> float:
        """The correlation of predicted with actual classes: Matthews's, from -1 to 1.

        mcc = (tp * tn - fp * fn) / sqrt((tp + fn) * (tn + fp) * (tp + fp) * (tn + fn))
        """
        actual, predicted = self.positives * self.negatives, self.flagged * self.cleared
        return (self.tp * self.tn - self.fp * self.fn) / root_of_product(actual, predicted)

    @classmethod
    def metric_named(cls, name: Metric | str, beta: float = 1) -> Metric:
        return fbeta_metric(beta) if name == "fbeta" else super().metric_named(name)

    def value(self, name: Metric | str, *, beta: float = 1) -> float | None:
        """The named metric, or None where it is undefined. It never warns.

        >>> silent = ConfusionMatrix(tp=0, fp=0, fn=5, tn=10)
        >>> silent.value("precision"), silent.value("fbeta", beta=2)
        (None, 0.0)
        """
        return self.metric_named(name, beta)(self)

    def __add__(self, other: ConfusionMatrix) -> ConfusionMatrix:
        if not isinstance(other, ConfusionMatrix):
            return NotImplemented
        named = {self.pos_label, other.pos_label} - {None}
        if len(named) > 1:
            raise ValueError(
                f"These matrices take different classes as positive, {self.pos_label!r} and "
                f"{other.pos_label!r}. Count both with the same pos_label."
            )
        cells = {cell: getattr(self, cell) + getattr(other, cell) for cell in CELLS}
        return ConfusionMatrix(**cells, pos_label=next(iter(named), None))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        whole = isinstance(self.total, int)
        cells = [[self.tn, self.fp], [self.fn, self.tp]]
        return np.array(cells, dtype or (np.int64 if whole else np.float64))

    def _table(self) -> TextTable:
        tn, fp, fn, tp = map(count_text, (self.tn, self.fp, self.fn, self.tp))
        positive = "positive" if self.pos_label is None else f"positive ({self.pos_label})"
        return TextTable(
            rows=["Actual negative", f"Actual {positive}"],
            columns=["Predicted negative", f"Predicted {positive}"],
            cells=[[f"TN {tn}", f"FP {fp}"], [f"FN {fn}", f"TP {tp}"]],
        )


RATIOS = tuple(each for each in ConfusionMatrix.metrics().values() if isinstance(each, Ratio))


def fbeta_metric(beta: float) -> Metric:
    """F-beta from the counts, so that it is defined even when precision is not."""
    weight = _precision_weight(beta)

    def fbeta(m: ConfusionMatrix) -> float:
        """The weighted harmonic mean of precision and recall."""
        return m.tp / (m.tp + weight * m.fp + (1 - weight) * m.fn)

    causes = {1.0: NONE_FLAGGED, 0.0: NO_POSITIVES}
    return Metric(fbeta, f"F{beta:g}", causes.get(weight, ConfusionMatrix.f1.undefined_when))


def fbeta_from(precision: ArrayLike, recall: ArrayLike, beta: float = 1) -> Any:
    """F-beta from precision and recall: a float for numbers, an array for arrays.

        fbeta = (1 + beta**2) * precision * recall / (beta**2 * precision + recall)

    Where both are 0 it is 0, the value that it approaches from every side.

    >>> round(fbeta_from(0.5, 1.0, beta=2), 3)
    0.833
    >>> fbeta_from([0.0, 0.5, 1.0], 0.5).round(3)
    array([0.   , 0.5  , 0.667])
    """
    weight = _precision_weight(beta)
    p, r = np.broadcast_arrays(read_rates(precision, "precision"), read_rates(recall, "recall"))
    if weight in (0, 1):
        mean = np.array(p if weight else r)
    else:
        with np.errstate(divide="ignore", over="ignore"):
            mean = 1 / (weight / p + (1 - weight) / r)
    return mean if mean.ndim else float(mean)


def _precision_weight(beta: float) -> float:
    """Precision's share of the mean: all at beta 0, half at beta 1, none at infinity."""
    beta = validation.number(beta, "beta", low=0)
    return 1 / (1 + beta * beta)


def _odds(numerator: float, denominator: float) -> float:
    """A ratio with no upper limit: something over nothing is infinite, and only 0/0 undefined."""
    return math.inf if numerator and not denominator else numerator / denominator


def root_of_product(a: float, b: float) -> float:
    """sqrt(a * b), where the product itself might be too large for a float."""
    return a * math.sqrt(b / a)


def count_outcomes(
    positive: Array, flagged: Array, weights: Array | None = None, pos_label: Label = None
) -> ConfusionMatrix:
    """The matrix of two boolean arrays."""
    if weights is None:
        tp = int(np.count_nonzero(positive & flagged))
        fp = int(np.count_nonzero(flagged)) - tp
        fn = int(np.count_nonzero(positive)) - tp
        tn = len(positive) - tp - fp - fn
        return ConfusionMatrix(tp=tp, fp=fp, fn=fn, tn=tn, pos_label=pos_label)
    cells = np.zeros(4)
    np.add.at(cells, positive * np.uint8(2) + flagged, weights)
    return from_cells(cells, pos_label)


def from_cells(cells: Array, pos_label: Label = None) -> ConfusionMatrix:
    """The matrix of four counts in the order of `np.asarray(matrix)`."""
    tn, fp, fn, tp = map(validation.as_weight, cells.ravel().tolist())
    return ConfusionMatrix(tp=tp, fp=fp, fn=fn, tn=tn, pos_label=pos_label)
