"""Answers to lesson 9 as learners write them, right and wrong."""

import numpy as np
import pytest
from sklearn import metrics

import cmlearn as cm
from cmlearn import exercises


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


RIGHT = [
    ("confusion_table", table_by_masks),
    ("row_shares", lambda table: [row / sum(row) for row in table]),
    ("row_shares", lambda table: (table.T / table.sum(axis=1)).T),
    ("macro_f1", macro_from_rates),
    ("macro_f1", lambda table: np.average(np.nan_to_num(f1s(table)))),
    ("averages_disagree", {"order": [0, 0, 5], "refund": [0, 1, 9], "fraud": [0, 0, 10**12]}),
]
BORROWED = "the library did the work"
WRONG = [
    (
        "macro_f1",
        lambda t: f1s(t).mean() if t.diagonal().all() else 0,
        "the guard against 0/0 is too wide",
    ),
    (
        "confusion_table",
        lambda t, p, k: table_by_masks(t, p, max(*t, *p) + 1),
        "the table sized from the labels",
    ),
    ("macro_f1", lambda table: np.nansum(f1s(table)) / 3, "always divided by 3"),
    ("confusion_table", table_at_once, "whether instead of how many"),
    ("confusion_table", lambda t, p, k: metrics.confusion_matrix(t, p, labels=range(k)), BORROWED),
    ("row_shares", shares_in_place, "shares stored in a table of whole numbers"),
    ("row_shares", lambda table: cm.MulticlassMatrix(table).normalised(), BORROWED),
    ("one_against_rest", lambda table, c: cm.MulticlassMatrix(table).one_vs_rest(c), BORROWED),
    ("macro_f1", macro_of_averages, "the F1 of the macro averages"),
    ("macro_f1", lambda table: f1s(table).mean(), "0/0 is not handled"),
    ("macro_f1", lambda table: np.nanmean(f1s(table)), "0/0 is not handled"),
    ("macro_f1", lambda table: table.trace() / table.sum(), "micro instead of macro"),
    ("macro_f1", lambda table: cm.MulticlassMatrix(table).average("f1"), BORROWED),
]


@pytest.mark.parametrize(("name", "answer"), RIGHT)
def test_a_right_answer_passes(name, answer):
    assert all(exercises.find(name).check(answer, seed).passed for seed in (0, 1))


@pytest.mark.parametrize(("name", "answer", "misconception"), WRONG)
def test_a_wrong_answer_is_named(name, answer, misconception):
    assert exercises.find(name).check(answer).misconception == misconception
