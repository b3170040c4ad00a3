"""Answers to lesson 6 as learners write them, right and wrong."""

import math

import numpy as np
import pytest
from sklearn import metrics

import cmlearn as cm
from cmlearn import exercises


def balanced_by_loop(y_true, y_pred):
    right, size = [0, 0], [0, 0]
    for actual, predicted in zip(y_true, y_pred, strict=True):
        size[actual] += 1
        right[actual] += actual == predicted
    return 0.5 * right[0] / size[0] + 0.5 * right[1] / size[1]


def mcc_by_try(tp, fp, fn, tn):
    try:
        return (tp * tn - fp * fn) / math.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
    except ZeroDivisionError:
        return 0


def ap_by_steps(y_true, scores):
    area = before = 0
    for threshold in sorted(set(scores), reverse=True):
        flagged = [y for y, score in zip(y_true, scores, strict=True) if score >= threshold]
        recall = sum(flagged) / sum(y_true)
        area, before = area + (recall - before) * sum(flagged) / len(flagged), recall
    return area


def ap_by_rank(y_true, scores):
    ranked = [y for _, y in sorted(zip(scores, y_true, strict=True), reverse=True)]
    return np.mean([np.mean(ranked[: i + 1]) for i, y in enumerate(ranked) if y])


def ap_by_trapezoid(y_true, scores):
    precision, recall, _ = metrics.precision_recall_curve(y_true, scores)
    return -np.trapezoid(precision, recall)


def precision_of_all_negatives(y_true, y_pred, weights):
    tp, fp = np.sum(weights * y_true * y_pred), np.sum(weights[y_true == 0])
    return tp / (tp + fp) if tp + fp > 0 else 0.0


RIGHT = [
    ("balanced_accuracy", balanced_by_loop),
    ("balanced_accuracy", lambda y, p: (cm.recall(y, p) + cm.specificity(y, p)) / 2),
    ("mcc_from_counts", mcc_by_try),
    ("average_precision", ap_by_steps),
    ("high_auc_low_ap", {"y_true": [0] * 9 + [1] * 3 + [0] * 81, "scores": [1] * 12 + [0] * 81}),
    ("kappa_by_hand", 0.357),
]
BORROWED = "the library did the work"
WRONG = [
    ("average_precision", ap_by_trapezoid, "a trapezoid area"),
    ("average_precision", ap_by_rank, "ties ranked by row order"),
    ("kappa_by_hand", (0.91 - 0.905) / (1 - 0.905), "the random baseline used as chance"),
    ("precision_in_service", 160 / 3000, "the true alerts left out"),
    ("weighted_precision", precision_of_all_negatives, "every negative counted as a false alarm"),
    ("balanced_accuracy", lambda *a: metrics.balanced_accuracy_score(*a), BORROWED),
    ("balanced_accuracy", lambda *a: cm.binary_matrix(*a).balanced_accuracy, BORROWED),
    (
        "mcc_from_counts",
        lambda tp, fp, fn, tn: cm.ConfusionMatrix(tp=tp, fp=fp, fn=fn, tn=tn).mcc,
        BORROWED,
    ),
    ("average_precision", lambda *a: cm.average_precision(*a), BORROWED),
    ("weighted_precision", lambda y, p, w: cm.precision(y, p, sample_weight=w), BORROWED),
]


@pytest.mark.parametrize(("name", "answer"), RIGHT)
def test_a_right_answer_passes(name, answer):
    assert all(exercises.find(name).check(answer, seed).passed for seed in (0, 1))


@pytest.mark.parametrize(("name", "answer", "misconception"), WRONG)
def test_a_wrong_answer_is_named(name, answer, misconception):
    assert exercises.find(name).check(answer).misconception == misconception
