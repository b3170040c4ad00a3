"""Answers to lesson 7 as learners write them, right and wrong."""

import numpy as np
import pytest

import cmlearn as cm
from cmlearn import exercises


def cost_by_shares(y_true, y_pred, fp_cost, fn_cost):
    return np.mean(y_pred > y_true) * fp_cost + np.mean(y_pred < y_true) * fn_cost


def search(candidates, flags=np.greater_equal):
    def answer(y_true, scores, *costs):
        tried = candidates(scores)
        return tried[np.argmin([cost_by_shares(y_true, flags(scores, t), *costs) for t in tried])]

    return answer


def with_infinity(scores):
    return [float("inf"), *scores]


RIGHT = [
    ("expected_cost", cost_by_shares),
    ("cheapest_threshold", search(with_infinity)),
    ("cheapest_threshold", search(lambda scores: np.append(np.unique(scores), np.inf))),
    ("costs_for_a_corner", {"fp_cost": 0.6, "fn_cost": 1}),
    ("costs_for_a_corner", {"fp_cost": 3, "fn_cost": 4}),
]
BORROWED = "the library did the work"
WRONG = [
    ("cheapest_threshold", search(list), "flagging nothing never tried"),
    ("cheapest_threshold", search(with_infinity, np.greater), "`>` instead of `>=`"),
    ("cheapest_threshold", search(lambda s: np.add(s, [np.inf])), "always flagging nothing"),
    ("cost_per_payment", 9600 / 430, "the cost per error"),
    ("honest_cost", 91 / 285, "tuned on all the records"),
    ("honest_cost", 219 / 569, "measured on all the records"),
    ("costs_for_a_corner", {"fp_cost": 1, "fn_cost": 1}, "false alarms are too dear"),
    ("costs_for_a_corner", {"fp_cost": 1, "fn_cost": 3}, "misses are too dear"),
    ("costs_for_a_corner", {"fp_cost": 0, "fn_cost": 0}, "an error is free"),
    (
        "expected_cost",
        lambda y, p, a, b: cm.expected_cost(cm.binary_matrix(y, p), fp_cost=a, fn_cost=b),
        BORROWED,
    ),
    (
        "cheapest_threshold",
        lambda y, s, a, b: cm.best_threshold(y, s, fp_cost=a, fn_cost=b).threshold,
        BORROWED,
    ),
    ("recall_at_precision", lambda *a: cm.recall_at_precision(*a).matrix.recall, BORROWED),
]


@pytest.mark.parametrize(("name", "answer"), RIGHT)
def test_a_right_answer_passes(name, answer):
    assert all(exercises.find(name).check(answer, seed).passed for seed in (0, 1))


@pytest.mark.parametrize(("name", "answer", "misconception"), WRONG)
def test_a_wrong_answer_is_named(name, answer, misconception):
    assert exercises.find(name).check(answer).misconception == misconception
