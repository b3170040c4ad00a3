"""Answers to lessons 10 to 12 as learners write them, right and wrong."""

import math

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

import cmlearn as cm
from cmlearn import exercises
from cmlearn.metrics import standard_error


def accuracies_by_loop(draws, y_true, y_pred):
    accuracies = []
    for rows in draws:
        right = 0
        for row in rows:
            if y_true[row] == y_pred[row]:
                right += 1
        accuracies.append(right / len(rows))
    return accuracies


def iou_by_counting(a, b):
    """Sort the edges, and add up the cells of the grid that they make."""
    xs, ys = sorted([*a[::2], *b[::2]]), sorted([*a[1::2], *b[1::2]])
    both = either = 0
    for i, j in np.ndindex(3, 3):
        x, y = (xs[i] + xs[i + 1]) / 2, (ys[j] + ys[j + 1]) / 2
        inside = [box[0] < x < box[2] and box[1] < y < box[3] for box in (a, b)]
        area = (xs[i + 1] - xs[i]) * (ys[j + 1] - ys[j])
        both, either = both + area * all(inside), either + area * any(inside)
    return both / either


def unclamped_iou(a, b):
    shared = (min(a[2], b[2]) - max(a[0], b[0])) * (min(a[3], b[3]) - max(a[1], b[1]))
    return shared / ((a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - shared)


def counts_by_set(nearest, overlaps, n_true):
    tp = len(set(nearest[overlaps >= 0.5]))
    return [tp, len(nearest) - tp, n_true - tp]


def ap_as_an_area(hits, n_true):
    recall = [0, *np.cumsum(hits) / n_true]
    precision = [sum(hits[:n]) / n for n in range(1, len(hits) + 1)]
    return sum((recall[i + 1] - recall[i]) * max(precision[i:]) for i in range(len(hits)))


def ap_of_lesson_6(hits, n_true):
    precisions = [np.mean(hits[: i + 1]) for i in range(len(hits)) if hits[i]]
    return np.mean(precisions) if precisions else 0.0


def rates_from_a_matrix(y_true, y_pred, groups, group):
    m = cm.confusion_matrix(y_true[groups == group], y_pred[groups == group])
    return m.fnr, m.fpr


def unguarded_rates(y_true, y_pred, groups, group):
    actual, predicted = y_true[groups == group], y_pred[groups == group]
    return 1 - predicted[actual == 1].mean(), predicted[actual == 0].mean()


def wilson_by_scipy(y_true, y_pred):
    return binomtest(sum(y_true * y_pred), sum(y_true)).proportion_ci(method="wilson")


RIGHT = [
    ("standard_error", lambda k, n: math.sqrt(k * (n - k) / n**3)),
    ("standard_error", lambda k, n: np.std([1] * k + [0] * (n - k)) / n**0.5),
    ("recall_interval", lambda t, p: list(cm.wilson_interval(sum(t & p), sum(t)))),
    ("recall_interval", lambda t, p: tuple(wilson_by_scipy(t, p))),
    ("resampled_accuracies", accuracies_by_loop),
    ("resampled_accuracies", lambda draws, t, p: (t == p)[draws].mean(axis=1)),
    ("resampled_accuracies", lambda draws, t, p: [cm.accuracy(t[r], p[r]) for r in draws]),
    ("only_one_right", lambda t, a, b: [sum((a != b) & (each == t)) for each in (a, b)]),
    ("iou", iou_by_counting),
    ("count_detections", counts_by_set),
    ("voc_ap", ap_as_an_area),
    ("auc_seen_and_unseen", lambda t, s, k: [roc_auc_score(t[r], s[r]) for r in (k, k == 0)]),
    ("group_error_rates", rates_from_a_matrix),
]
BORROWED = "the library did the work"
WRONG = [
    ("standard_error", standard_error, BORROWED),
    ("standard_error", lambda k, n: (k / n * (1 - k / n)) ** 0.5 / n, "the trials left outside"),
    ("only_one_right", lambda *arrays: cm.mcnemar(*arrays)[:2], BORROWED),
    ("resampled_accuracies", lambda d, t, p: [np.mean(t[r] == p) for r in d], "labels parted"),
    ("resampled_accuracies", lambda *a: np.mean(accuracies_by_loop(*a)), "the resamples averaged"),
    ("resampled_accuracies", lambda *a: accuracies_by_loop(*a)[:1], "`return` inside"),
    ("resampled_accuracies", lambda *a: accuracies_by_loop(*a)[0], "`return` inside"),
    ("resampled_accuracies", lambda *a: accuracies_by_loop(*a)[-1:], "only the last resample"),
    ("standard_error", lambda k, n: np.sqrt(k * (1 - k) / n), "`nan` instead"),
    ("standard_error", lambda k, n: np.sqrt(k // n * (1 - k // n) / n), "always the same"),
    ("recall_interval", lambda t, p: cm.wilson_interval(sum(t & p), sum(p)), "the interval for pr"),
    ("only_one_right", lambda t, a, b: sum(a != b), "the two counts added"),
    ("iou", cm.iou, BORROWED),
    ("iou", lambda a, b: cm.iou_matrix([a], [b])[0, 0], BORROWED),
    ("iou", unclamped_iou, "boxes that are apart"),
    ("voc_ap", lambda h, n: cm.detection_ap(h, -np.arange(len(h)), n, style="voc"), BORROWED),
    ("voc_ap", ap_of_lesson_6, "lesson 6"),
    ("group_error_rates", lambda t, p, g, _: cm.group_matrices(t, p, g), BORROWED),
    ("group_error_rates", unguarded_rates, "0/0"),
    ("better_than_perfect", {"successes": 50, "trials": 50}, "an interval with no width"),
    ("better_than_perfect", {"successes": 90, "trials": 100}, "the interval stays below 1"),
    ("loose_box", {"x_min": 145, "y_min": 199, "x_max": 195, "y_max": 241}, "the box still"),
    ("loose_box", {"x_min": 0, "y_min": 0, "x_max": 400, "y_max": 300}, "the box is too loose"),
    ("loose_box", {"x_min": 160, "y_min": 214, "x_max": 180, "y_max": 226}, "part of the duck"),
]


@pytest.mark.parametrize(("name", "answer"), RIGHT)
def test_a_right_answer_passes(name, answer):
    assert exercises.find(name).check(answer).passed


@pytest.mark.parametrize(("name", "answer", "misconception"), WRONG)
def test_a_wrong_answer_is_named(name, answer, misconception):
    assert exercises.find(name).check(answer).misconception.startswith(misconception)


@pytest.mark.parametrize(
    ("south", "misconception"),
    [
        ((2, 3, 1, 27), None),
        ((2, 0, 1, 27), "an empty cell"),
        ((2, 3, 2, 27), "the false negative rates differ"),
        ((2, 3, 1, 28), "the false positive rates differ"),
        ((40, 2, 20, 18), "the precisions are too close"),
    ],
)
def test_two_towns(south, misconception):
    towns = {
        name: dict(zip(("tp", "fp", "fn", "tn"), counts, strict=True))
        for name, counts in (("north", (20, 1, 10, 9)), ("south", south))
    }
    verdict = exercises.find("two_towns").check(towns)
    assert (verdict.passed, verdict.misconception) == (misconception is None, misconception)
