"""Checking a report's input, and counting everything that the report goes on to describe."""

import math
from dataclasses import dataclass, replace
from decimal import ROUND_FLOOR, Context, Decimal
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.drawing.axis import multiples, round_step
from cmlearn.figures.confusion import CLASS_NAMES
from cmlearn.figures.sweep import Sweep
from cmlearn.metrics import (
    Array,
    ConfusionMatrix,
    Costs,
    Label,
    MulticlassMatrix,
    OperatingPoint,
    amount,
    binary_matrix,
    count_classes,
    group_matrices,
    has_default_positive,
    number,
    positive_label,
    read_labels,
    read_numbers,
    read_predicted,
    threshold_counts,
)

USUAL_THRESHOLD = 0.5
TABLE_ROWS = 10


class Settings(NamedTuple):
    threshold: float | None = None
    fp_cost: float | None = None
    fn_cost: float | None = None

    @property
    def costs(self) -> Costs | None:
        if self.fp_cost is None and self.fn_cost is None:
            return None
        if self.fp_cost is None or self.fn_cost is None:
            raise ValueError(
                "Give the cost of both mistakes, a false alarm and a miss, or neither."
            )
        return Costs(
            amount(self.fp_cost, "A false alarm's cost"), amount(self.fn_cost, "A miss's cost")
        )


class Scored:
    """Records with scores."""

    def __init__(self, positive: Array, scores: ArrayLike) -> None:
        self.positive, self.scores = positive, read_numbers(scores, "scores", len(positive))
        self.sweep = Sweep(positive, self.scores)
        self.are_probabilities = bool(self.scores.min() >= 0 and self.scores.max() <= 1)

    @property
    def records(self) -> tuple[Array, Array]:
        return self.positive, self.scores

    @property
    def default_threshold(self) -> float:
        if self.are_probabilities:
            return USUAL_THRESHOLD
        counts = self.sweep.counts
        closest = np.abs(counts.tp + counts.fp - counts.positives).argmin()
        return self.rounded(counts.thresholds.item(closest))

    def rounded(self, threshold: float) -> float:
        """The shortest number, at or below this one, that flags the same records."""
        exact = Decimal(repr(threshold))
        shorter = (float(Context(digits, ROUND_FLOOR).plus(exact)) for digits in range(2, 16))
        return next((t for t in shorter if self.sweep.at(t) == self.sweep.at(threshold)), threshold)

    @property
    def round_thresholds(self) -> list[float]:
        low, high = self.sweep.axis.low, self.sweep.axis.high
        step = round_step(high - low, TABLE_ROWS)
        return multiples(step, math.floor(low / step) + 1, math.ceil(high / step) - 1)


@dataclass
class TwoClasses:
    matrix: ConfusionMatrix
    class_names: tuple[str, str]
    scored: Scored | None
    threshold: float | None  # None where the matrix counts predicted labels.
    threshold_was_given: bool
    costs: Costs | None
    groups: dict[Label, ConfusionMatrix]

    @cached_property
    def cheapest(self) -> OperatingPoint | None:
        if not (self.costs and self.scored):
            return None
        threshold, m = self.costs.cheapest(*self.scored.records)
        return OperatingPoint(self.scored.rounded(threshold), m)

    @property
    def cost_baseline(self) -> tuple[float, str]:
        """It depends on the classes' sizes alone, so one score for every record will do."""
        assert self.costs
        sizes = self.matrix.actual_totals
        return self.costs.baseline(threshold_counts([0, 1], [0, 0], sample_weight=sizes))

    @cached_property
    def operating_points(self) -> list[OperatingPoint]:
        if not self.scored:
            return []
        special = {self.threshold, self.cheapest.threshold if self.cheapest else None}
        thresholds = {*self.scored.round_thresholds, *(t for t in special if t is not None)}
        return [OperatingPoint(t, self.scored.sweep.at(t)) for t in sorted(thresholds)]


Evaluation = TwoClasses | MulticlassMatrix


def evaluate(
    y_true: ArrayLike,
    scores: ArrayLike | None,
    y_pred: ArrayLike | None,
    pos_label: Label,
    groups: ArrayLike | None,
    settings: Settings,
) -> Evaluation:
    if y_pred is None:
        actual = read_labels(y_true, "y_true")
        classes = actual.classes
    else:
        if settings.threshold is not None:
            raise ValueError(
                "The predicted labels leave a threshold nothing to do. Drop one of them."
            )
        records = read_predicted(y_true, y_pred)
        actual, classes = records.actual, records.classes
        if len(classes) > 2 and scores is None and pos_label is None:
            if groups is not None or settings.costs:
                raise ValueError(
                    f"Costs and groups need two classes, and there are {len(classes)}."
                )
            return count_classes(records, classes)
    if len(classes) > 2:
        raise ValueError(
            f"Scores and a positive class need two classes, and there are {len(classes)}. "
            "Give only y_pred=, or set one class against the rest (y_true == label)."
        )
    label = positive_label(classes, pos_label)
    positive = actual.equal_to(label)
    scored = None if scores is None else Scored(positive, scores)
    if y_pred is not None:
        threshold, flagged = None, records.predicted.equal_to(label)
    elif scored:
        given = settings.threshold
        threshold = scored.default_threshold if given is None else number(given, "threshold")
        flagged = scored.scores >= threshold
    else:
        raise ValueError("Give the model's scores, its predicted labels (y_pred=), or both.")
    names = _class_names(classes, label)
    return TwoClasses(
        replace(
            binary_matrix(positive, flagged), pos_label=None if names == CLASS_NAMES else label
        ),
        names,
        scored,
        threshold,
        settings.threshold is not None,
        settings.costs,
        {} if groups is None else group_matrices(positive, flagged, groups),
    )


def _class_names(classes: list[Label], positive: Label) -> tuple[str, str]:
    if has_default_positive(classes) and positive == 1:
        return CLASS_NAMES
    return next((str(c) for c in classes if c != positive), f"not {positive}"), str(positive)
