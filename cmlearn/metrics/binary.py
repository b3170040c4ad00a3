"""The confusion matrix of two classes, and the metrics that are read from it."""

from dataclasses import dataclass, field
from inspect import getmembers
from typing import Any, Self

import numpy as np

from cmlearn.metrics import tables
from cmlearn.metrics.fmeasure import fbeta_metric
from cmlearn.metrics.inputs import Array, amount, number
from cmlearn.metrics.labels import Label
from cmlearn.metrics.matrix import Matrix
from cmlearn.metrics.metric import (
    ALL_FLAGGED,
    NONE_FLAGGED,
    Metric,
    Ratio,
    Share,
    ZeroDivision,
    metric,
    odds,
    ratio,
)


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
        for cell in ("tp", "fp", "fn", "tn"):
            object.__setattr__(self, cell, amount(getattr(self, cell), cell))

    @classmethod
    def from_rates(
        cls, *, prevalence: float, sensitivity: float, specificity: float, total: float = 1
    ) -> Self:
        """The counts to expect when a test meets a population. They are not rounded.

        >>> ConfusionMatrix.from_rates(prevalence=0.1, sensitivity=0.9, specificity=0.8, total=100)
        ConfusionMatrix(tp=9.0, fp=18.0, fn=1.0, tn=72.0)
        """
        positives = amount(total, "total") * number(prevalence, "prevalence", 0, 1)
        negatives = total - positives
        tp = positives * number(sensitivity, "sensitivity", 0, 1)
        tn = negatives * number(specificity, "specificity", 0, 1)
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
        """Of the actual positives, the share that was flagged: tp / (tp + fn). Or sensitivity."""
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

    @metric("LR+", undefined_when=f"{NONE_FLAGGED} or a class is absent")
    def lr_positive(self) -> float:
        """What a positive result multiplies the odds by: recall / fpr."""
        return odds(self.tp / self.positives, self.fp / self.negatives)

    @metric("LR-", undefined_when=f"{ALL_FLAGGED} or a class is absent")
    def lr_negative(self) -> float:
        """What a negative result multiplies the odds by: fnr / specificity."""
        return odds(self.fn / self.positives, self.tn / self.negatives)

    @metric("Youden's J", undefined_when="a class is absent")
    def youden_j(self) -> float:
        """The height above the ROC diagonal: recall - fpr."""
        return self.tp / self.positives - self.fp / self.negatives

    @metric("F1", undefined_when="there are no positives, actual or predicted")
    def f1(self) -> float:
        """The harmonic mean of precision and recall: 2 * tp / (2 * tp + fp + fn)."""
        return 2 * self.tp / (2 * self.tp + self.fp + self.fn)

    def fbeta(self, beta: float, *, zero_division: ZeroDivision = "warn") -> float:
        """The harmonic mean of precision and recall, with recall `beta` times as important.

        >>> round(ConfusionMatrix(tp=10, fp=10, fn=0, tn=0).fbeta(2), 3)
        0.833
        """
        return fbeta_metric(beta).of(self, zero_division)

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

    def __add__(self, other: "ConfusionMatrix") -> "ConfusionMatrix":
        if not isinstance(other, ConfusionMatrix):
            return NotImplemented
        named = {self.pos_label, other.pos_label} - {None}
        if len(named) > 1:
            raise ValueError(
                f"These matrices take different classes as positive, {self.pos_label!r} and "
                f"{other.pos_label!r}. Count both with the same pos_label."
            )
        return ConfusionMatrix(
            tp=self.tp + other.tp,
            fp=self.fp + other.fp,
            fn=self.fn + other.fn,
            tn=self.tn + other.tn,
            pos_label=next(iter(named), None),
        )

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        whole = isinstance(self.total, int)
        cells = [[self.tn, self.fp], [self.fn, self.tp]]
        return np.array(cells, dtype or (np.int64 if whole else np.float64))

    def _table(self) -> tables.Table:
        tn, fp, fn, tp = map(tables.count, (self.tn, self.fp, self.fn, self.tp))
        positive = "positive" if self.pos_label is None else f"positive ({self.pos_label})"
        return tables.Table(
            rows=["Actual negative", f"Actual {positive}"],
            columns=["Predicted negative", f"Predicted {positive}"],
            cells=[[f"TN {tn}", f"FP {fp}"], [f"FN {fn}", f"TP {tp}"]],
        )


RATIOS = tuple(each for _, each in getmembers(ConfusionMatrix) if isinstance(each, Ratio))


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
    tn, fp, fn, tp = cells.ravel().tolist()
    return ConfusionMatrix(tp=tp, fp=fp, fn=fn, tn=tn, pos_label=pos_label)
