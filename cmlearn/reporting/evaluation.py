"""Checking a report's input, and counting everything that the report goes on to describe."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.figures.confusion import CLASS_NAMES
from cmlearn.figures.sweep import Sweep, short_threshold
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
# The table of thresholds has a row for each of these.
TABLE_RECALLS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
# Scores are taken for probabilities with slips among them if no more than this share are outside.
MOST_STRAYS = 0.05


class Settings(NamedTuple):
    threshold: float | None = None
    fp_cost: float | None = None
    fn_cost: float | None = None
    place_of_score: Callable[[int], str] = "scores[{}]".format  # How messages name a record.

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

    def __init__(self, positive: Array, scores: ArrayLike, place: Callable[[int], str]) -> None:
        self.scores, self._place = read_numbers(scores, "scores", len(positive)), place
        self.records = positive, self.scores
        self.sweep = Sweep(*self.records)
        self.counts = self.sweep.counts
        self._outside = np.flatnonzero((self.scores < 0) | (self.scores > 1))
        self.are_probabilities = not self._outside.size

    @property
    def strays(self) -> str:
        """A sentence about the scores outside 0 to 1, if they are few enough to be slips."""
        outside, size = self._outside, len(self.scores)
        if not outside.size or size < 10 or outside.size > max(1, MOST_STRAYS * size):
            return ""
        others = f"all but {outside.size - 1:,} of the" if outside.size > 1 else "all the"
        return (
            f"{self._place(outside.item(0))} is {self.scores.item(outside[0]):.15g}, where "
            f"{others} other scores lie from 0 to 1."
        )

    def default_threshold(self) -> float:
        if self.are_probabilities:
            return USUAL_THRESHOLD
        # Several scores just outside 0 to 1 are no slip: a linear model gives them.
        far = np.abs(self.scores[self._outside] - 0.5) >= 1.5
        if self.strays and (far.size == 1 or far.all()):
            raise ValueError(
                f"{self.strays} Correct it, or give a threshold if these are not probabilities."
            )
        counts = self.counts
        closest = np.abs(counts.tp + counts.fp - counts.positives).argmin()
        return short_threshold(counts, counts.thresholds.item(closest))

    def threshold_for(self, recall: float) -> float:
        """A threshold of few digits that gives about this recall, or the next that ties allow."""
        counts = self.counts
        exact = counts.thresholds.item(np.searchsorted(counts.tp, recall * counts.positives - 1e-9))
        found = counts.at(exact)

        def is_near(m: ConfusionMatrix) -> bool:
            return abs(m.recall - found.recall) < 0.01 and abs(m.flagged / found.flagged - 1) < 0.05

        below = exact - abs(exact) / 200
        rounded = (float(f"{t:.{digits}g}") for digits in range(2, 6) for t in (exact, below))
        return next((t for t in rounded if is_near(counts.at(t))), short_threshold(counts, exact))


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
        return OperatingPoint(short_threshold(self.scored.counts, threshold), m)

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
        thresholds = [*map(self.scored.threshold_for, TABLE_RECALLS)]
        thresholds += [self.cheapest.threshold] if self.cheapest else []
        thresholds += [] if self.threshold is None else [self.threshold]
        # Of thresholds that flag the same records, the last is kept.
        distinct = {self.scored.counts.at(t): t for t in thresholds}
        return sorted(OperatingPoint(threshold, m) for m, threshold in distinct.items())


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
    scored = None if scores is None else Scored(positive, scores, settings.place_of_score)
    if y_pred is not None:
        threshold, flagged = None, records.predicted.equal_to(label)
    elif scored:
        given = settings.threshold
        threshold = scored.default_threshold() if given is None else number(given, "threshold")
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
