"""Each metric with its 95% interval, and with what it would be without a model."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from cmlearn.figures.readouts import METRIC_NAMES
from cmlearn.metrics import (
    ConfusionMatrix,
    Interval,
    Matrix,
    MulticlassMatrix,
    ZeroWidthWarning,
    auc_interval,
    average_precision,
    bootstrap_matrix,
    brier_score,
    log_loss,
    roc_auc,
    wilson_interval,
)
from cmlearn.reporting.evaluation import Evaluation, Scored, TwoClasses
from cmlearn.reporting.score_intervals import (
    average_precision_interval,
    brier_interval,
    log_loss_interval,
)

RESAMPLES = 1000
# A resample's cost grows with the matrix.
MOST_CLASSES_RESAMPLED = 20

NAMES = METRIC_NAMES | {
    "average_precision": "Average precision",
    "brier_score": "Brier score",
    "log_loss": "Log loss",
    "macro_f1": "Macro-F1",
    "roc_auc": "ROC AUC",
}
MEANINGS = {
    "accuracy": "Of all records, the share predicted rightly",
    "average_precision": "The precision at which positives are found, on average",
    "balanced_accuracy": "The mean of the classes' recalls",
    "brier_score": "The mean squared gap between score and outcome; lower is better",
    "f1": "Precision and recall in one number",
    "log_loss": "Punishes confident mistakes; lower is better",
    "macro_f1": "The mean of the classes' F1 values",
    "mcc": "The correlation of predicted with actual classes",
    "npv": "Of the records cleared, the share that is negative",
    "precision": "Of the records flagged, the share that is positive",
    "recall": "Of the positives, the share found",
    "roc_auc": "The chance that a positive outscores a negative",
    "specificity": "Of the negatives, the share cleared",
}


class Estimate(NamedTuple):
    """None is a value that is undefined, or an interval or baseline that is not given."""

    value: float | None
    interval: Interval | None = None
    baseline: float | None = None


def estimate(evaluation: Evaluation) -> dict[str, Estimate]:
    if isinstance(evaluation, TwoClasses):
        of_scores = _of_scores(evaluation.scored, evaluation.matrix) if evaluation.scored else ()
        return _of_two_classes(evaluation.matrix) | dict(of_scores)
    return _of_many_classes(evaluation)


def share(m: Matrix, name: str, baseline: float | None = None) -> Estimate:
    value = m.value(name)
    return Estimate(value, None if value is None else wilson_interval(*m.fraction(name)), baseline)


def _of_any_matrix(m: Matrix) -> dict[str, Estimate]:
    present = sum(size > 0 for size in m.actual_totals)
    return {
        "accuracy": share(m, "accuracy", baseline=max(m.actual_totals) / m.total),
        "balanced_accuracy": _resampled(m, lambda m: m.value("balanced_accuracy"), 1 / present),
        "mcc": _resampled(m, lambda m: m.value("mcc"), 0.0),
    }


def _of_two_classes(m: ConfusionMatrix) -> dict[str, Estimate]:
    flag_all = ConfusionMatrix(tp=m.positives, fp=m.negatives, fn=0, tn=0)
    return _of_any_matrix(m) | {
        "precision": share(m, "precision", m.prevalence),
        "recall": share(m, "recall"),
        "f1": _resampled(m, lambda m: m.value("f1"), flag_all.value("f1")),
        "specificity": share(m, "specificity"),
        "npv": share(m, "npv", 1 - m.prevalence),
    }


def _of_many_classes(m: MulticlassMatrix) -> dict[str, Estimate]:
    macro_f1 = _resampled(m, lambda m: m.average("f1", zero_division=float("nan")))
    return _of_any_matrix(m) | {"macro_f1": macro_f1}


def _of_scores(scored: Scored, m: ConfusionMatrix) -> Iterator[tuple[str, Estimate]]:
    interval = None
    if min(m.actual_totals) > 1:
        interval = _with_width(lambda: auc_interval(*scored.records))
    yield "roc_auc", Estimate(roc_auc(*scored.records), interval, 0.5)
    value = average_precision(*scored.records)
    interval = average_precision_interval(value, scored.sweep.counts)
    yield "average_precision", Estimate(value, interval, m.prevalence)
    if scored.are_probabilities:
        for loss, interval_of in ((brier_score, brier_interval), (log_loss, log_loss_interval)):
            constant = loss([0, 1], [m.prevalence] * 2, sample_weight=m.actual_totals)
            interval = interval_of(*scored.records)
            yield loss.__name__, Estimate(loss(*scored.records), interval, constant)


def _resampled(
    m: Matrix, metric: Callable[[Any], float | None], baseline: float | None = None
) -> Estimate:
    value, interval = metric(m), None
    if value is not None and len(m.hits) <= MOST_CLASSES_RESAMPLED:
        interval = _with_width(lambda: Interval(*bootstrap_matrix(m, metric, resamples=RESAMPLES)))
    return Estimate(value, interval, baseline)


def _with_width(measure: Callable[[], Interval]) -> Interval | None:
    """A perfect model's resamples all agree, and a point would claim a certainty that is false."""
    with warnings.catch_warnings(action="ignore", category=ZeroWidthWarning):
        interval = measure()
    return interval if interval.low < interval.high else None
