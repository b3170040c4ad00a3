"""Answers to lesson 12 as learners write them, right and wrong."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import cmlearn as cm
from cmlearn import exercises


def rates_from_a_matrix(y_true, y_pred, groups, group):
    m = cm.confusion_matrix(y_true[groups == group], y_pred[groups == group])
    return m.fnr, m.fpr


def unguarded_rates(y_true, y_pred, groups, group):
    actual, predicted = y_true[groups == group], y_pred[groups == group]
    return 1 - predicted[actual == 1].mean(), predicted[actual == 0].mean()


def cost_by_search(candidates):
    """Of equally cheap thresholds, it takes the first."""

    def answer(y_true, scores, is_test):
        def bill(threshold, rows):
            flagged, actual = scores[rows] >= threshold, y_true[rows]
            return np.mean(20 * (flagged > actual) + 60 * (flagged < actual))

        tried = candidates(scores, ~is_test)
        return bill(min(tried, key=lambda threshold: bill(threshold, ~is_test)), is_test)

    return answer


def one_guard_for_both(y_true, y_pred, groups, group):
    if len(set(y_true[groups == group])) == 1:
        return 0.0, 0.0
    return unguarded_rates(y_true, y_pred, groups, group)


RIGHT = [
    ("reported_cost", cost_by_search(lambda s, rows: [*sorted(s[rows]), np.inf])),
    ("reported_cost", cost_by_search(lambda s, rows: [np.inf, *sorted(s[rows], reverse=True)])),
    ("reported_cost", cost_by_search(lambda s, rows: [*s, np.inf])),
    ("auc_seen_and_unseen", lambda t, s, k: [roc_auc_score(t[r], s[r]) for r in (k, k == 0)]),
    ("group_error_rates", rates_from_a_matrix),
]
BORROWED = "the library did the work"
WRONG = [
    ("group_error_rates", one_guard_for_both, "the guard against 0/0 is too wide"),
    ("group_error_rates", lambda t, p, g, _: cm.group_matrices(t, p, g), BORROWED),
    ("group_error_rates", unguarded_rates, "0/0 is not handled"),
]


@pytest.mark.parametrize(("name", "answer"), RIGHT)
def test_a_right_answer_passes(name, answer):
    assert all(exercises.find(name).check(answer, seed).passed for seed in (0, 1))


@pytest.mark.parametrize(("name", "answer", "misconception"), WRONG)
def test_a_wrong_answer_is_named(name, answer, misconception):
    assert exercises.find(name).check(answer).misconception == misconception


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
