"""Each metric with its 95% interval, and with what it would be without a model."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from cmlearn import metrics
from cmlearn.drawing.words import decimal
from cmlearn.metrics import ConfusionMatrix, Interval, Matrix, Metric, MulticlassMatrix
from cmlearn.reporting.evaluation import Evaluation, ManyClasses, Scored, TwoClasses

# Only the intervals of shares are known to hold with fewer records of a class than this.
FEWEST_RECORDS = 10
# The jackknife's work grows with the cube of the number of classes.
MOST_CLASSES = 30

# The titles and meanings of the metrics that are not properties of a matrix.
_WORDS = {
    "average_precision": ("Average precision", "The mean precision at which positives are found"),
    "brier_score": ("Brier score", "The mean squared gap from score to outcome; lower is better"),
    "cost": ("Cost", "What the mistakes cost, per record"),
    "log_loss": ("Log loss", "Punishes confident mistakes; lower is better"),
    "macro_f1": ("Macro-F1", "The mean of the classes' F1 values"),
    "roc_auc": ("ROC AUC", "The chance that a positive outscores a negative"),
    "top_2_accuracy": ("Top-2 accuracy", "The share whose class is one of the two likeliest"),
}


class Estimate(NamedTuple):
    """None is a value that is undefined, or an interval or baseline that is not given."""

    name: str
    title: str
    meaning: str
    value: float | None
    interval: Interval | None
    baseline: float | None

    def written(self, number: float | None) -> str:
        """With the digits that tell the value from its interval, and nearly from its baseline."""
        digits = places(self.value, *(self.interval or ()))
        return decimal(number, max(digits, min(places(self.value, self.baseline), digits + 2)))

    @property
    def is_withheld(self) -> bool:
        return self.value is not None and not self.interval

    @property
    def span(self) -> str:
        return " to ".join(map(self.written, self.interval or ()))


def places(*values: float | None) -> int:
    """The decimal places that tell these numbers apart and give the largest two or three digits.

    >>> places(0.71, 0.5), places(0.0019, 0.002), places(0.99812, 0.998), places(1520, 80)
    (3, 4, 4, 0)
    """
    numbers = {round(value, 9) for value in values if value is not None}
    size = math.floor(math.log10(max(map(abs, numbers), default=1) or 1))
    fewest = max(3, 1 - size) if size < 1 else max(0, 2 - size)
    pairs = list(combinations(numbers, 2))
    return next(
        (n for n in range(fewest, 9) if all(round(a, n) != round(b, n) for a, b in pairs)), 9
    )


def why_withheld(m: Matrix) -> str:
    """The reason that only shares and F1 have intervals, or nothing if all metrics do."""
    if (smallest := min(filter(None, m.actual_totals))) < FEWEST_RECORDS:
        return (
            f"They need {FEWEST_RECORDS} records of each class to be trusted, and the smallest "
            f"class has {smallest}."
        )
    if len(m.hits) > MOST_CLASSES:
        return f"They are worked out for up to {MOST_CLASSES} classes."
    return "They need records of two classes." if max(m.actual_totals) == m.total else ""


def estimate(evaluation: Evaluation) -> dict[str, Estimate]:
    if isinstance(evaluation, TwoClasses):
        return {each.name: each for each in _of_two_classes(evaluation)}
    return {each.name: each for each in _of_many_classes(evaluation)}


def _estimate(
    metric: Metric | str, value: float | None, interval: Interval | None, baseline: float | None
) -> Estimate:
    interval = None if value is None else interval
    if isinstance(metric, str):
        return Estimate(metric, *_WORDS[metric], value, interval, baseline)
    return Estimate(metric.name, metric.title, metric.meaning, value, interval, baseline)


def share(m: Matrix, ratio: Metric, baseline: float | None = None) -> Estimate:
    interval = None if ratio(m) is None else metrics.share_interval(*m.fraction(ratio))
    return _estimate(ratio, ratio(m), interval, baseline)


def _of_any_matrix(m: Matrix) -> Iterator[Estimate]:
    yield share(m, Matrix.accuracy, baseline=max(m.actual_totals) / m.total)
    chance = 1 / int(np.count_nonzero(m.actual_totals))
    counts, balanced, mcc = np.asarray(m), Matrix.balanced_accuracy, MulticlassMatrix.mcc
    for metric, lowest, baseline in (balanced, 0, chance), (mcc, -1, 0.0):
        interval = None if why_withheld(m) else metrics.matrix_interval(counts, metric, lowest)
        yield _estimate(metric, metric(m), interval, baseline)


def _of_many_classes(m: MulticlassMatrix) -> Iterator[Estimate]:
    def macro_f1(m: MulticlassMatrix) -> float:
        return m.average(ConfusionMatrix.f1, zero_division=math.nan)

    yield from _of_any_matrix(m)
    interval = None if why_withheld(m) else metrics.matrix_interval(m.counts, macro_f1)
    yield _estimate("macro_f1", macro_f1(m), interval, None)
    if isinstance(m, ManyClasses):
        yield from _of_table(m)


def _of_table(m: ManyClasses) -> Iterator[Estimate]:
    (actual, scores, _), withheld = m.table, why_withheld(m)
    shares = np.bincount(actual, minlength=scores.shape[1]) / len(actual)
    present = np.flatnonzero(shares)
    in_top = metrics.top_k_accuracy(actual, scores, labels=range(len(shares)))
    interval = metrics.share_interval(round(in_top * len(actual)), len(actual))
    yield _estimate("top_2_accuracy", in_top, interval, float(np.sort(shares)[-2:].sum()))
    if len(present) > 1:
        against_the_rest = [(actual == c, scores[:, c].copy()) for c in present]
        aucs = [metrics.roc_auc(*records) for records in against_the_rest]
        # The mean of the classes' intervals is wide enough however their errors go together.
        ends = [
            metrics.roc_auc_interval(auc, metrics.threshold_counts(*records))
            for auc, records in zip(aucs, [] if withheld else against_the_rest, strict=False)
        ]
        mean = _estimate(
            "roc_auc",
            float(np.mean(aucs)),
            Interval(*np.mean(ends, 0).tolist()) if ends else None,
            0.5,
        )
        yield mean._replace(meaning="The mean AUC of each class against the rest")
    surprise = partial(metrics.surprises, np.True_)
    for name, losses, worst, baseline in (
        ("brier_score", metrics.squared_gaps_of_table(m.table), 2, 1 - shares @ shares),
        (
            "log_loss",
            surprise(m.table.own_scores),
            surprise(scores.min()),
            shares @ surprise(shares),
        ),
    ):
        loss_interval = None if withheld else metrics.mean_interval(losses, float(worst))
        yield _estimate(name, float(losses.mean()), loss_interval, float(baseline))


def _of_two_classes(evaluation: TwoClasses) -> Iterator[Estimate]:
    m, f1 = evaluation.matrix, ConfusionMatrix.f1
    flag_all = ConfusionMatrix(tp=m.positives, fp=m.negatives, fn=0, tn=0)
    yield from _of_any_matrix(m)
    yield share(m, ConfusionMatrix.precision, m.prevalence)
    yield share(m, ConfusionMatrix.recall)
    yield _estimate(f1, f1(m), None if f1(m) is None else metrics.f1_interval(m), f1(flag_all))
    yield share(m, ConfusionMatrix.specificity)
    yield share(m, ConfusionMatrix.npv, 1 - m.prevalence)
    if evaluation.scored:
        yield from _of_scores(evaluation.scored, m)
    if costs := evaluation.costs:
        losses, sizes = np.array([0, *costs]), np.array([m.tp + m.tn, m.fp, m.fn])
        interval = None if why_withheld(m) else metrics.mean_interval(losses, max(costs), sizes)
        yield _estimate("cost", costs.of(m), interval, evaluation.cost_baseline[0])


def _of_scores(scored: Scored, m: ConfusionMatrix) -> Iterator[Estimate]:
    (positive, scores), withheld = scored.records, why_withheld(m)
    for metric, interval_of, baseline in (
        (metrics.roc_auc, metrics.roc_auc_interval, 0.5),
        (metrics.average_precision, metrics.average_precision_interval, m.prevalence),
    ):
        value = metric(positive, scores)
        interval = None if withheld else interval_of(value, scored.counts)
        yield _estimate(metric.__name__, value, interval, baseline)
    if not scored.are_probabilities:
        return
    # Log loss has no ceiling, so its worst case is that the most confident score is wrong.
    extremes = np.array([scores.min(), scores.max()], dtype=float)
    most_surprise = float(metrics.surprises(np.array([True, False]), extremes).max())
    for name, loss, worst in (
        ("brier_score", metrics.squared_gaps, 1),
        ("log_loss", metrics.surprises, most_surprise),
    ):
        losses = loss(positive, scores.astype(float))
        constant = loss(np.array([False, True]), np.full(2, m.prevalence))
        baseline = float(np.average(constant, weights=m.actual_totals))
        interval = None if withheld else metrics.mean_interval(losses, worst)
        yield _estimate(name, float(losses.mean()), interval, baseline)
