"""Checking a report's input, and counting everything that the report goes on to describe."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cmlearn import metrics
from cmlearn.figures.confusion import CLASS_NAMES
from cmlearn.figures.sweep import Sweep, short_threshold
from cmlearn.metrics import Array, ConfusionMatrix, Costs, Label, MulticlassMatrix, OperatingPoint

USUAL_THRESHOLD = 0.5
# The table of thresholds has a row for each of these.
TABLE_RECALLS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
# Scores are taken for probabilities with slips among them if no more than this share are outside.
MOST_STRAYS = 0.05
MISTAKES_LISTED = 10


def read_costs(fp_cost: float | None, fn_cost: float | None) -> Costs | None:
    if fp_cost is None and fn_cost is None:
        return None
    if fp_cost is None or fn_cost is None:
        raise ValueError("Give the cost of both mistakes, a false alarm and a miss, or neither.")
    false_alarm = metrics.amount(fp_cost, "A false alarm's cost")
    return Costs(false_alarm, metrics.amount(fn_cost, "A miss's cost"))


class Scored:
    """Records with scores."""

    def __init__(self, positive: Array, scores: ArrayLike, place: Callable[[int], str]) -> None:
        self.scores = metrics.read_numbers(scores, "scores", len(positive))
        self.records = positive, self.scores
        self.sweep = Sweep(*self.records)
        self.counts = self.sweep.counts
        self._outside = np.flatnonzero((self.scores < 0) | (self.scores > 1))
        self.are_probabilities, self._place = not self._outside.size, place

    @cached_property
    def strays(self) -> str:
        """A sentence about the scores outside 0 to 1, if they may be slips among probabilities."""
        scores, outside = self.scores, self._outside
        few = len(scores) >= 10 and outside.size <= max(1, MOST_STRAYS * len(scores))
        only_whole = not ((scores > 0) & (scores < 1)).any()  # Counts or ratings.
        one_code = outside.size > 1 and np.unique(scores[outside]).size == 1  # -999 for no score
        if not outside.size or only_whole:
            return ""
        if not (few or one_code or np.isinf(scores[outside]).all()):
            return ""
        others = f"all but {outside.size - 1:,} of the" if outside.size > 1 else "all the"
        return (
            f"{self._place(outside.item(0))} is {scores.item(outside[0]):.15g}, where "
            f"{others} other scores lie from 0 to 1."
        )

    def refuse_slips(self, *, choosing_threshold: bool) -> None:
        """A linear model gives scores just outside 0 to 1, but one alone must not move the cut."""
        far = np.abs(self.scores[self._outside] - 0.5) >= 1.5
        if self.strays and (far.all() or (choosing_threshold and far.size == 1)):
            instead = "" if choosing_threshold else " in place of the predicted labels"
            raise ValueError(
                f"{self.strays} Correct it, or give a threshold{instead} if these are not "
                "probabilities."
            )

    def default_threshold(self) -> float:
        if self.are_probabilities:
            return USUAL_THRESHOLD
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


class WrongRecord(NamedTuple):
    position: int
    actual: Label
    predicted: Label
    score: float


def _highest(values: Array, among: Array, count: int) -> list[int]:
    """The positions of the highest values among some records. Of equals, the first come first."""
    positions = np.flatnonzero(among)
    return positions[np.argsort(-values[positions].astype(float), kind="stable")[:count]].tolist()


class ManyClasses(MulticlassMatrix):
    """The matrix of a model that gives each class a probability. `columns` has their classes."""

    def __init__(
        self, m: MulticlassMatrix, table: metrics.ScoreTable, columns: Sequence[Label]
    ) -> None:
        super().__init__(m.counts, m.labels)
        self.table, self.columns = table, columns

    @cached_property
    def confident_mistakes(self) -> list[WrongRecord]:
        """The score is the probability that the model gave its own answer."""
        actual, scores, _ = self.table
        given, top = scores.argmax(axis=1), scores.max(axis=1)
        return [
            WrongRecord(n, self.columns[actual[n]], self.columns[given[n]], top.item(n))
            for n in _highest(top, given != actual, MISTAKES_LISTED)
        ]


@dataclass
class TwoClasses:
    matrix: ConfusionMatrix
    class_names: tuple[str, str]
    scored: Scored | None
    threshold: float | None  # None where the matrix counts predicted labels.
    threshold_was_given: bool
    costs: Costs | None
    groups: dict[Label, ConfusionMatrix]
    flagged: Array

    @cached_property
    def confident_mistakes(self) -> list[WrongRecord]:
        """The false alarms with the highest scores, then the misses with the lowest."""
        if not self.scored:
            return []
        (positive, scores), names = self.scored.records, self.class_names
        each = MISTAKES_LISTED // 2
        wrong = _highest(scores, self.flagged & ~positive, each)
        wrong += _highest(-scores.astype(float), positive & ~self.flagged, each)
        return [
            WrongRecord(n, names[int(positive[n])], names[int(not positive[n])], scores.item(n))
            for n in wrong
        ]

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
        return self.costs.baseline(metrics.threshold_counts([0, 1], [0, 0], sample_weight=sizes))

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
    scores: ArrayLike | None = None,
    y_pred: ArrayLike | None = None,
    pos_label: Label = None,
    groups: ArrayLike | None = None,
    threshold: float | None = None,
    costs: Costs | None = None,
    place_of_score: Callable[[int], str] = "scores[{}]".format,
    labels: ArrayLike | None = None,
) -> Evaluation:
    if scores is not None and metrics.is_table(scores):
        columns = metrics.classes_of_columns(y_true, scores, labels)
        table = metrics.read_probability_table(y_true, scores, columns, None)
        if len(columns) == 2:
            scores = table.scores[
                :, columns.index(metrics.positive_label(sorted(columns), pos_label))
            ]
        elif all(x is None for x in (pos_label, groups, threshold, costs)):
            if y_pred is None:
                y_pred = np.array(columns)[table.scores.argmax(axis=1)]
            counted = metrics.count_classes(metrics.read_predicted(y_true, y_pred, None, columns))
            used = np.flatnonzero(counted.counts.any(0) | counted.counts.any(1))
            m = MulticlassMatrix(
                counted.counts[np.ix_(used, used)], [counted.labels[n] for n in used]
            )
            return ManyClasses(m, table, columns)
        else:
            raise ValueError(
                "A threshold, costs, groups and a positive class need two classes, and the "
                f"scores have {len(columns)} columns."
            )
    if y_pred is None:
        actual = metrics.read_labels(y_true, "y_true")
        classes = actual.classes
    elif threshold is not None:
        raise ValueError("The predicted labels leave a threshold nothing to do. Drop one of them.")
    else:
        records = metrics.read_predicted(y_true, y_pred)
        actual, classes = records.actual, records.classes
    if len(classes) > 2:
        if y_pred is not None and all(x is None for x in (scores, pos_label, groups, costs)):
            return metrics.count_classes(records)
        raise ValueError(
            "Scores, costs, groups and a positive class need two classes, and there are "
            f"{len(classes)}. Give a column of probabilities for each class, or only "
            "predicted labels, or set one class against the rest."
        )
    label = metrics.positive_label(classes, pos_label)
    positive, was_given = actual.equal_to(label), threshold is not None
    scored = None if scores is None else Scored(positive, scores, place_of_score)
    if scored and not was_given:
        scored.refuse_slips(choosing_threshold=y_pred is None)
    if y_pred is not None:
        flagged = records.predicted.equal_to(label)
    elif scored:
        threshold = scored.default_threshold() if threshold is None else threshold
        threshold = metrics.number(threshold, "threshold")
        flagged = scored.scores >= threshold
    else:
        raise ValueError("Give the model's scores, its predicted labels (y_pred=), or both.")
    matrix, names = replace(metrics.binary_matrix(positive, flagged), pos_label=None), CLASS_NAMES
    if not (metrics.has_default_positive(classes) and label == 1):
        matrix = replace(matrix, pos_label=label)
        names = next((str(c) for c in classes if c != label), f"not {label}"), str(label)
    by_group = {} if groups is None else metrics.group_matrices(positive, flagged, groups)
    return TwoClasses(matrix, names, scored, threshold, was_given, costs, by_group, flagged)
