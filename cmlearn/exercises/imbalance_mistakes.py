"""The ways in which people get balanced accuracy, the MCC and average precision wrong."""

import math
from collections.abc import Callable
from functools import partial
from itertools import permutations
from typing import Any

import numpy as np

import cmlearn as cm
from cmlearn.checking.exercise import tabulated
from cmlearn.exercises.ratios import of_matrix

Array = np.ndarray
_EACH_CLASS = "Score each *actual* class: TP / (TP + FN) and TN / (TN + FP). Then take the mean."


BALANCED_ACCURACY_MISTAKES = tabulated(
    (
        "plain accuracy",
        "That gives every record one vote, so the common class outvotes the rare one. "
        + _EACH_CLASS,
        lambda m: m.accuracy,
    ),
    (
        "precision and recall averaged",
        f"Precision and recall both leave out the true negatives. {_EACH_CLASS}",
        lambda m: (m.tp / m.flagged + m.recall) / 2,
    ),
    (
        "precision instead of recall",
        f"You divided by what the model *predicted*. {_EACH_CLASS}",
        lambda m: (m.tp / m.flagged + m.specificity) / 2,
        lambda m: (m.tp / m.flagged + m.tn / m.cleared) / 2,
    ),
    (
        "NPV instead of specificity",
        f"TN / (TN + FN) divides by what the model *cleared*. {_EACH_CLASS}",
        lambda m: (m.recall + m.tn / m.cleared) / 2,
    ),
    (
        "the false positive rate instead of specificity",
        "For the negatives, you took the share that was flagged. Being right means clearing.",
        lambda m: (m.recall + m.fpr) / 2,
    ),
    (
        "a sum instead of a mean",
        "Recall and specificity are right. Divide their sum by 2.",
        lambda m: m.recall + m.specificity,
    ),
    (
        "missing brackets",
        "Python divides before it adds: `a + b / 2` halves only `b`. Write `(a + b) / 2`.",
        lambda m: m.recall + m.specificity / 2,
        lambda m: m.specificity + m.recall / 2,
        lambda m: (m.tp / m.tp + m.fn + m.tn / m.tn + m.fp) / 2,
    ),
    (
        "another kind of mean",
        "Unlike F1, balanced accuracy is the ordinary mean: add the two, and halve.",
        lambda m: 2 * m.recall * m.specificity / (m.recall + m.specificity),
        lambda m: math.sqrt(m.recall * m.specificity),
    ),
    ("only the positives scored", f"That is recall. {_EACH_CLASS}", lambda m: m.recall),
    adapt=of_matrix,
)


def of_counts(formula: Callable[[cm.ConfusionMatrix], Any]) -> Callable[..., Any]:
    """Turn a function of a confusion matrix into a function of its four counts."""
    return lambda tp, fp, fn, tn: formula(cm.ConfusionMatrix(tp=tp, fp=fp, fn=fn, tn=tn))


def _top(m: cm.ConfusionMatrix) -> float:
    return m.tp * m.tn - m.fp * m.fn


def _totals(m: cm.ConfusionMatrix) -> float:
    return m.flagged * m.cleared * m.positives * m.negatives


MCC_MISTAKES = tabulated(
    (
        "the square root left out",
        "Take the square root of the whole denominator: `np.sqrt(x)`, or `x ** 0.5`.",
        lambda m: _top(m) / _totals(m),
    ),
    (
        "halved instead of rooted",
        "`x ** 1 / 2` is half of `x`, because powers come first. Write `x ** 0.5`.",
        lambda m: _top(m) / (_totals(m) / 2),
        lambda m: _top(m) / _totals(m) / 2,
    ),
    (
        "missing brackets",
        "Put brackets around the whole numerator, and around the whole product under the root.",
        lambda m: m.tp * m.tn - m.fp * m.fn / math.sqrt(_totals(m)),
        lambda m: _top(m) / (_totals(m) / math.sqrt(m.cleared)),
        lambda m: _top(m) / (_totals(m) / math.sqrt(m.negatives)),
    ),
    (
        "the errors added",
        "The wrong answers count *against* the model: subtract FP × FN.",
        lambda m: (m.tp * m.tn + m.fp * m.fn) / math.sqrt(_totals(m)),
    ),
    (
        "the sign reversed",
        "The right answers come first: TP × TN, minus FP × FN.",
        lambda m: -m.mcc,
    ),
    (
        "the wrong cells multiplied",
        "Multiply the two kinds of right answer, TP × TN, and the two kinds of error, FP × FN.",
        lambda m: (m.tp * m.fp - m.tn * m.fn) / math.sqrt(_totals(m)),
        lambda m: (m.tp * m.fn - m.tn * m.fp) / math.sqrt(_totals(m)),
        lambda m: (m.tp + m.tn - m.fp - m.fn) / math.sqrt(_totals(m)),
    ),
    (
        "the totals added",
        "The four totals under the root are multiplied together, not added.",
        lambda m: _top(m) / math.sqrt(2 * m.total),
    ),
    (
        "one total used twice",
        "Each of the two rows and two columns goes under the root once. Check your four sums.",
        *(
            lambda m, used=used, lost=lost: (
                _top(m) / math.sqrt(_totals(m) * getattr(m, used) / getattr(m, lost))
            )
            for used, lost in permutations(("flagged", "cleared", "positives", "negatives"), 2)
        ),
    ),
    (
        "MCC cannot be negative",
        "A model can be worse than guessing, and the MCC has to show it. Keep the sign.",
        lambda m: abs(m.mcc),
        lambda m: max(0, m.mcc),
    ),
    adapt=of_counts,
)


def _of_curve(formula: Callable[[Array, Array], Any]) -> Callable[[Array, Array], float]:
    """Precision and recall from the highest threshold down, after the point at recall 0."""

    def on_records(y_true: Array, scores: Array) -> float:
        precision, recall, _ = cm.pr_curve(y_true, scores)
        return float(formula(precision[::-1], recall[::-1]))

    return on_records


def _of_positives(formula: Callable[[Array, Array], Any], y_true: Array, scores: Array) -> float:
    """The mean of a formula of the labels and the scores' gaps above each positive's score."""
    return float(np.mean([formula(y_true, scores - score) for score in scores[y_true == 1]]))


def _one_by_one(order: Callable[[Array], Array], y_true: Array, scores: Array) -> float:
    return cm.average_precision(y_true[order(scores)], -np.arange(len(scores)))


def _strictly_above(y_true: Array, gaps: Array) -> float:
    return cm.precision(y_true, gaps > 0, zero_division=0)


AVERAGE_PRECISION_MISTAKES = tabulated(
    (
        "a trapezoid area",
        "You joined the points with straight lines. That suits ROC, but precision does not "
        "change in a straight line between thresholds. Use the precision *at* each positive.",
        _of_curve(lambda p, r: np.trapezoid(p, r)),
        _of_curve(lambda p, r: np.trapezoid(p[1:], r[1:])),
        _of_curve(lambda p, r: np.trapezoid([p[1], *p[1:]], r)),
    ),
    (
        "ties ranked by row order",
        "You took tied records one at a time, so shuffling the rows would change your answer. "
        "A threshold flags *every* record at or above it.",
        partial(_one_by_one, lambda s: np.argsort(-s, kind="stable")),
        partial(_one_by_one, lambda s: np.argsort(s, kind="stable")[::-1]),
        partial(_one_by_one, lambda s: np.argsort(-s)),
        partial(_one_by_one, lambda s: np.argsort(s)[::-1]),
        lambda y, s: _one_by_one(lambda s: np.lexsort((-y, -s)), y, s),
    ),
    (
        "`>` instead of `>=`",
        "A positive's own score must flag that positive. Flag scores at *or above* it.",
        partial(_of_positives, _strictly_above),
    ),
    (
        "averaged over every threshold",
        "Only a positive adds recall, so only the positives' scores go into the mean.",
        _of_curve(lambda p, r: np.mean(p[1:])),
        _of_curve(lambda p, r: np.mean(p)),
        lambda y, s: np.mean([np.mean(y[s >= score]) for score in s]),
    ),
    (
        "tied positives counted once",
        "Two positives with the same score are still two positives: each has a turn.",
        _of_curve(lambda p, r: np.mean(p[1:][np.diff(r) > 0])),
    ),
    (
        "the precision before the step",
        "Each gain in recall takes the precision at the threshold that *makes* the gain, not "
        "at the one before.",
        _of_curve(lambda p, r: np.diff(r) @ p[:-1]),
    ),
    (
        "the dips filled in",
        "You used the best precision at this recall or beyond. Object detection does that "
        "(lesson 11); here each positive takes the precision at its own score.",
        _of_curve(lambda p, r: np.diff(r) @ np.maximum.accumulate(p[:0:-1])[::-1]),
    ),
    (
        "recall averaged",
        "At each threshold, divide the true positives by the records that are *flagged*.",
        partial(_of_positives, lambda y, gaps: np.mean(gaps[y == 1] >= 0)),
    ),
    (
        "the lowest scores flagged",
        "A high score means positive. Flag the scores at or *above* the threshold.",
        lambda y, s: cm.average_precision(y, -s),
    ),
    (
        "divided by all the records",
        "There is one precision for each positive, so divide by the number of positives.",
        lambda y, s: cm.average_precision(y, s) * np.mean(y),
    ),
    (
        "a sum instead of a mean",
        "You added up the precisions. Divide by the number of positives.",
        lambda y, s: cm.average_precision(y, s) * np.sum(y),
    ),
    (
        "precision at one threshold",
        "You cut the scores at 0.5. Each positive's own score takes a turn as the threshold.",
        lambda y, s: cm.precision(y, s >= 0.5),
    ),
    (
        "ROC AUC instead of average precision",
        "That is the area under the other curve. This one is made of precisions.",
        cm.roc_auc,
    ),
)
