"""Answers to lesson 10 as learners write them, right and wrong."""

import math

import numpy as np
import pytest
from scipy.stats import binomtest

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


def wilson_by_scipy(y_true, y_pred):
    return binomtest(sum(y_true * y_pred), sum(y_true)).proportion_ci(method="wilson")


def wilson_by_formula(y_true, y_pred, z=1.96):
    n, p = y_true.sum(), y_pred[y_true == 1].mean()
    margin = z * math.sqrt(p * (1 - p) / n + z**2 / (4 * n**2))
    return [(p + z**2 / (2 * n) + sign * margin) / (1 + z**2 / n) for sign in (-1, 1)]


RIGHT = [
    ("recall_interval", wilson_by_formula),
    ("standard_error", lambda k, n: math.sqrt(k * (n - k) / n**3)),
    ("standard_error", lambda k, n: np.std([1] * k + [0] * (n - k)) / n**0.5),
    ("recall_interval", lambda t, p: list(cm.wilson_interval(sum(t & p), sum(t)))),
    ("recall_interval", lambda t, p: tuple(wilson_by_scipy(t, p))),
    ("resampled_accuracies", accuracies_by_loop),
    ("resampled_accuracies", lambda draws, t, p: (t == p)[draws].mean(axis=1)),
    ("resampled_accuracies", lambda draws, t, p: [cm.accuracy(t[r], p[r]) for r in draws]),
    ("only_one_right", lambda t, a, b: [sum((a != b) & (each == t)) for each in (a, b)]),
]
BORROWED = "the library did the work"
WRONG = [
    ("recall_interval", lambda t, p: wilson_by_formula(t, p, z=2), None),
    ("standard_error", standard_error, BORROWED),
    (
        "standard_error",
        lambda k, n: (k / n * (1 - k / n)) ** 0.5 / n,
        "the trials left outside the root",
    ),
    ("only_one_right", lambda *arrays: cm.mcnemar(*arrays)[:2], BORROWED),
    (
        "resampled_accuracies",
        lambda d, t, p: [np.mean(t[r] == p) for r in d],
        "labels parted from their predictions",
    ),
    ("resampled_accuracies", lambda *a: np.mean(accuracies_by_loop(*a)), "the resamples averaged"),
    ("resampled_accuracies", lambda *a: accuracies_by_loop(*a)[:1], "`return` inside the loop"),
    ("resampled_accuracies", lambda *a: accuracies_by_loop(*a)[0], "`return` inside the loop"),
    ("resampled_accuracies", lambda *a: accuracies_by_loop(*a)[-1:], "only the last resample kept"),
    ("standard_error", lambda k, n: np.sqrt(k * (1 - k) / n), "`nan` instead of a number"),
    ("standard_error", lambda k, n: np.sqrt(k // n * (1 - k // n) / n), "always the same answer"),
    (
        "recall_interval",
        lambda t, p: cm.wilson_interval(sum(t & p), sum(p)),
        "the interval for precision",
    ),
    ("only_one_right", lambda t, a, b: sum(a != b), "the two counts added"),
    ("better_than_perfect", {"successes": 50, "trials": 50}, "an interval with no width"),
    ("better_than_perfect", {"successes": 90, "trials": 100}, "the interval stays below 1"),
]


@pytest.mark.parametrize(("name", "answer"), RIGHT)
def test_a_right_answer_passes(name, answer):
    assert all(exercises.find(name).check(answer, seed).passed for seed in (0, 1))


@pytest.mark.parametrize(("name", "answer", "misconception"), WRONG)
def test_a_wrong_answer_is_named(name, answer, misconception):
    assert exercises.find(name).check(answer).misconception == misconception
