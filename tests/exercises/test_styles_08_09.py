"""Answers to lessons 8 and 9 as learners write them, unlike the model solutions."""

import math

import numpy as np
import pytest
from sklearn import metrics

import cmlearn as cm
from cmlearn import exercises

BORROWED = "the library did the work"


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


def table_by_masks(y_true, y_pred, k):
    return [[np.sum((y_true == a) & (y_pred == p)) for p in range(k)] for a in range(k)]


def table_at_once(y_true, y_pred, k):
    table = np.zeros((k, k))
    table[y_true, y_pred] += 1
    return table


def shares_in_place(table):
    for row in range(len(table)):
        table[row] = table[row] / table[row].sum()
    return table


def rates(table):
    return [np.nan_to_num(table.diagonal() / table.sum(axis)) for axis in (0, 1)]


def macro_from_rates(table):
    return np.mean([2 * p * r / (p + r) if p else 0 for p, r in zip(*rates(table), strict=True)])


def macro_of_averages(table):
    p, r = map(np.mean, rates(table))
    return 2 * p * r / (p + r)


def f1s(table):
    return 2 * table.diagonal() / (table.sum(0) + table.sum(1))


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("reliability_point", dot_by_loop),
        ("brier_score", lambda y, s: sum(abs(y - s) ** 2) / len(y)),
        ("log_loss", loss_by_loop),
        ("log_loss", loss_clipped),
        ("right_order_wrong_chances", {"y_true": (1, 1, 0), "scores": np.array([0.2, 0.1, 0])}),
        ("confusion_table", table_by_masks),
        ("row_shares", lambda table: [row / sum(row) for row in table]),
        ("row_shares", lambda table: (table.T / table.sum(axis=1)).T),
        ("macro_f1", macro_from_rates),
        ("macro_f1", lambda table: np.average(np.nan_to_num(f1s(table)))),
        ("averages_disagree", {"order": [0, 0, 5], "refund": [0, 1, 9], "fraud": [0, 0, 10**12]}),
    ],
)
def test_a_right_answer_passes(name, answer):
    assert exercises.find(name).check(answer).passed


@pytest.mark.parametrize(
    ("name", "answer", "misconception"),
    [
        ("reliability_point", dot_unguarded, "0/0 is not handled"),
        (
            "reliability_point",
            lambda *a: dot_by_loop(*a)[::-1],
            "the right values in the wrong order",
        ),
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
        (
            "confusion_table",
            lambda t, p, k: table_by_masks(t, p, max(*t, *p) + 1),
            "the table sized from the labels",
        ),
        ("macro_f1", lambda table: np.nansum(f1s(table)) / 3, "always divided by 3"),
        ("confusion_table", table_at_once, "whether instead of how many"),
        (
            "confusion_table",
            lambda t, p, k: metrics.confusion_matrix(t, p, labels=range(k)),
            BORROWED,
        ),
        ("row_shares", shares_in_place, "shares stored in a table of whole numbers"),
        ("row_shares", lambda table: cm.MulticlassMatrix(table).normalised(), BORROWED),
        ("one_against_rest", lambda table, c: cm.MulticlassMatrix(table).one_vs_rest(c), BORROWED),
        ("macro_f1", macro_of_averages, "the F1 of the macro averages"),
        ("macro_f1", lambda table: f1s(table).mean(), "0/0 is not handled"),
        ("macro_f1", lambda table: np.nanmean(f1s(table)), "0/0 is not handled"),
        ("macro_f1", lambda table: table.trace() / table.sum(), "micro instead of macro"),
        ("macro_f1", lambda table: cm.MulticlassMatrix(table).average("f1"), BORROWED),
    ],
)
def test_a_wrong_answer_is_named(name, answer, misconception):
    assert exercises.find(name).check(answer).misconception == misconception
