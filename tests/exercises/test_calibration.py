"""Answers to lesson 8 as learners write them, right and wrong."""

import math

import numpy as np
import pytest
from sklearn import metrics

import cmlearn as cm
from cmlearn import exercises


def dot_by_loop(y_true, scores, low, high):
    inside = [(s, y) for s, y in zip(scores, y_true, strict=True) if low < s <= high]
    return [sum(part) / len(inside) for part in zip(*inside, strict=True)] or [0, 0]


def dot_unguarded(y_true, scores, low, high):
    inside = (low < scores) & (scores <= high)
    return scores[inside].mean(), y_true[inside].mean()


def loss_by_loop(y_true, scores):
    return -sum(math.log(s if y else 1 - s) for y, s in zip(y_true, scores, strict=True)) / len(
        scores
    )


def loss_clipped(y_true, scores):
    return -np.log(np.where(y_true, scores, 1 - scores).clip(1e-15)).mean()


RIGHT = [
    ("brier_score", lambda y, s: np.mean((s.astype(np.float32) - y) ** 2)),
    ("reliability_point", dot_by_loop),
    ("brier_score", lambda y, s: sum(abs(y - s) ** 2) / len(y)),
    ("log_loss", loss_by_loop),
    ("log_loss", loss_clipped),
    ("right_order_wrong_chances", {"y_true": (1, 1, 0), "scores": np.array([0.2, 0.1, 0])}),
]
BORROWED = "the library did the work"
WRONG = [
    (
        "reliability_point",
        lambda y, s, low, high: y[low < s <= high],
        "a chain of comparisons on an array",
    ),
    ("reliability_point", dot_unguarded, "0/0 is not handled"),
    ("reliability_point", lambda *a: dot_by_loop(*a)[::-1], "the right values in the wrong order"),
    ("brier_score", lambda y, s: cm.brier_score(y, s), BORROWED),
    ("brier_score", metrics.brier_score_loss, BORROWED),
    ("log_loss", lambda y, s: metrics.log_loss(y, s, labels=[0, 1]), BORROWED),
    ("log_loss", lambda y, s: -np.log(1 - s).mean(), "every record charged as a negative"),
    (
        "log_loss",
        lambda y, s: np.mean(-y * np.log(s) - np.log(1 - s)),
        "the positives charged twice",
    ),
    ("cost_of_trusting", 0.75, "the cost per email"),
]


@pytest.mark.parametrize(("name", "answer"), RIGHT)
def test_a_right_answer_passes(name, answer):
    assert all(exercises.find(name).check(answer, seed).passed for seed in (0, 1))


@pytest.mark.parametrize(("name", "answer", "misconception"), WRONG)
def test_a_wrong_answer_is_named(name, answer, misconception):
    assert exercises.find(name).check(answer).misconception == misconception
