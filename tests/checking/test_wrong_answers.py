"""Wrong answers as learners write them: rejected, and named only when the name is right."""

import ast
import sys
from functools import partial

import numpy as np
import pytest
from sklearn import metrics

import cmlearn as cm
from cmlearn import exercises
from cmlearn.checking import calling
from cmlearn.checking.verdict import Status

TEMPLATE = """
def answer(y_true, y_pred, beta=1):
    tp = np.sum((y_true == 1) & (y_pred == 1))
    fp = np.sum((y_true == 0) & (y_pred == 1))
    fn = np.sum((y_true == 1) & (y_pred == 0))
    tn = np.sum((y_true == 0) & (y_pred == 0))
    tp, fp, fn, tn = map(kind, (tp, fp, fn, tn))
    p = tp / (tp + fp) if tp + fp else 0.0
    r = tp / (tp + fn) if tp + fn else 0.0
    return {}
"""

FORMULAS = [
    ("count_outcomes", "tp, fn, fp, tn", "false positives and false negatives swapped"),
    ("count_outcomes", "tn, fp, fn, tp", "scikit-learn's order"),
    ("count_outcomes", "tp, tn, fp, fn", "the right values in the wrong order"),
    ("count_outcomes", "tp, fp, fn", "the wrong number of values"),
    ("count_outcomes", "dict(tp=tp, fp=fp, fn=fn, tn=tn)", "the wrong kind of result"),
    ("accuracy", "tp / len(y_true)", "the wrong numerator"),
    ("accuracy", "(fp + fn) / len(y_true)", "the error rate instead of accuracy"),
    ("accuracy", "tp + tn / len(y_true)", "missing brackets"),
    ("accuracy", "tp + tn", "a count instead of a share"),
    ("accuracy", "(tp + tn) // len(y_true)", "whole-number division"),
    ("accuracy", "100 * (tp + tn) / len(y_true)", "a percentage"),
    ("accuracy", "round(100 * (tp + tn) / len(y_true), 1)", "a percentage"),
    ("accuracy", "round((tp + tn) / len(y_true), 2)", "rounding"),
    ("accuracy", "round((tp + tn) / len(y_true), 6)", "rounding"),
    ("accuracy", "f'{(tp + tn) / len(y_true):.0%}'", "text instead of a number"),
    ("accuracy", "print((tp + tn) / len(y_true))", "a missing return"),
    ("accuracy", "y_true == y_pred", "a collection instead of one number"),
    ("accuracy", "np.array_equal(y_true, y_pred)", "True or False instead of a number"),
    ("accuracy", "0.7", "always the same answer"),
    ("accuracy", "np.mean(y_true[1:] == y_pred[1:])", "the first record is skipped"),
    ("accuracy", "float(y_true[0] == y_pred[0])", "only the first record counts"),
    ("accuracy", "np.mean(y_true[:1000] == y_pred[:1000])", None),
    ("precision", "r", "recall instead of precision"),
    ("precision", "tp / (tp + fn)", "recall instead of precision"),
    ("precision", "tp / (tp + fn) if tp + fp else 0.0", "recall instead of precision"),
    ("precision", "round(100 * r, 2)", "recall instead of precision"),
    ("precision", "(tp + tn) / len(y_true) if tp + fp else 0", "accuracy instead of precision"),
    ("precision", "tp / tp + fp", "missing brackets"),
    ("precision", "tp / tp + fp if tp + fp else 0.0", "missing brackets"),
    ("precision", "tp / (tp + fp)", "0/0 is not handled"),
    ("precision", "p if tp + fp else 1.0", "0/0 is not handled"),
    ("precision", "p if tp + fp else None", "0/0 is not handled"),
    ("precision", "tp / (tp + fp) if tp + fn else 0.0", "0/0 is not handled"),
    ("precision", "int(p)", "whole-number division"),
    ("precision", "np.floor(p)", "whole-number division"),
    ("precision", "1.0 if tp and not fp else 0.0", None),
    ("accuracy", "float(np.all(y_true == y_pred))", None),
    ("precision", "tp // (tp + fp)", "whole-number division"),
    ("precision", "tp / fp if fp else 0.0", "the wrong denominator"),
    ("precision", "tp / (tp + tn)", "the wrong denominator"),
    ("precision", "(tp + fp) / tp if tp else 0.0", "the fraction upside down"),
    ("precision", "tp / (tp + fp + 1e-6)", "close but not exact"),
    ("precision", "tp / (tp + fp + 1e-7)", "close but not exact"),
    ("precision", "tp / (tp + fn + 1e-7)", "recall instead of precision"),
    ("f1", "2 * tp / (2 * tp + fp + fn + 1e-8)", "close but not exact"),
    ("precision", "...", "a placeholder is left in"),
    ("recall", "1 if y_true == 1 else 0  # hit or not", "a whole array where one value is needed"),
    ("recall", "(lambda a: a)(tp, fn)", None),
    ("precision", "tp / (tp + fp + 1)", "one is added to the denominator"),
    ("precision", "0.0", "always the same answer"),
    ("precision", "p * p", None),
    ("precision", "(p + r) / 2", None),
    ("precision", "r if len(y_true) > 8 else p", None),
    ("precision", "0.0 if fp == 0 else p", "the guard against 0/0 is too wide"),
    ("recall", "p", "precision instead of recall"),
    ("recall", "1 - r", "the false negative rate instead of recall"),
    ("recall", "tn / (tn + fp) if tn + fp else 0.0", "specificity instead of recall"),
    ("specificity", "fp / (fp + tn)", "the false positive rate instead of specificity"),
    ("specificity", "tn / (tn + fn)", "the negative predictive value instead of specificity"),
    ("specificity", "1 - (fp / (fp + tn) if fp + tn else 0.0)", "0/0 is not handled"),
    ("f1", "(p + r) / 2", "the arithmetic mean"),
    ("f1", "(p * r) ** 0.5", "the geometric mean"),
    ("f1", "p * r / (p + r) if p + r else 0.0", "the leading factor is missing"),
    ("f1", "1 / (1 / p + 1 / r) if tp else 0.0", "the leading factor is missing"),
    ("f1", "2 * p * r / p + r", "missing brackets"),
    ("f1", "2 * p * r / (p + r)", "0/0 is not handled"),
    ("f1", "tp / (tp + fp + fn)", "the true positives are not doubled"),
    ("f1", "2(p * r) / (p + r)", "a number called like a function"),
    ("fbeta", "(1 + beta) * p * r / (beta * p + r) if tp else 0", "beta is not squared"),
    ("fbeta", "(1 + beta**2) * p * r / (beta**2 * r + p)", "beta favours precision"),
    ("fbeta", "(1 + beta^2) * p * r / (beta^2 * p + r)", "`^` for a power"),
    ("fbeta", "2 * p * r / (p + r) if tp else 0", "beta is ignored"),
    ("recall", "np.sum(y_true == 1 and y_pred == 1)", "`and` or `or` between arrays"),
    ("recall", "np.sum(y_true == 1 & y_pred == 1)", "missing brackets around comparisons"),
    ("recall", "tp / y_true.count(1)", "a list's method on an array"),
    (
        "recall",
        "[sum(y_true == a and y_pred == a) for a in (0, 1)]",
        "`and` or `or` between arrays",
    ),
    ("count_outcomes", "[y_true & y_pred] * 4", "arrays instead of numbers"),
    ("count_outcomes", "[len(y_true == 1)] * 4", "`len` instead of a sum"),
    ("recall", "tp / positives", "a name with no value"),
]


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("kind", [int, np.int64])
@pytest.mark.parametrize(("name", "formula", "misconception"), FORMULAS)
def test_a_wrong_formula(name, formula, misconception, kind, tmp_path):
    source = tmp_path / "cell.py"
    source.write_text(TEMPLATE.format(formula))
    namespace = {"np": np, "kind": kind}
    exec(compile(source.read_text(), source, "exec"), namespace)
    verdict = exercises.find(name).judge_runs(partial(calling.run_cases, namespace["answer"]))
    assert (verdict.status, verdict.misconception) == (Status.WRONG, misconception)
    if "1000" not in formula and "> 8" not in formula:
        assert len(ast.literal_eval(verdict.counterexample.arguments["y_true"])) <= 8


def by_pairs(worth):
    return lambda t, s: np.mean([worth(a, b) for a in s[t == 1] for b in s[t == 0]])


def one_at_a_time(y_true, scores):
    ordered = [label for _, label in sorted(zip(scores, y_true, strict=True), key=lambda x: -x[0])]
    tpr, fpr = (np.cumsum([0] + [y == label for y in ordered]) for label in (1, 0))
    return np.trapezoid(tpr / tpr[-1], fpr / fpr[-1])


def by_area(cuts, flagged=np.greater_equal):
    def answer(t, s):
        tpr, fpr = ([np.mean(flagged(s[t == label], cut)) for cut in cuts(s)] for label in (1, 0))
        return np.trapezoid(tpr, fpr)

    return answer


@pytest.mark.parametrize(
    ("answer", "misconception"),
    [
        (by_pairs(lambda a, b: a > b), "ties counted as losses"),
        (by_pairs(lambda a, b: a >= b), "ties counted as wins"),
        (by_pairs(lambda a, b: (a < b) + (a == b) / 2), "the area above the curve"),
        (
            by_pairs(lambda a, b: 0.5 if abs(a - b) < 1e-9 else a > b),
            "close scores treated as tied",
        ),
        (by_pairs(lambda a, b: (a > b) + (a == b) / 4), "ties are mishandled"),
        (lambda t, s: np.sum(s[t == 1, None] > s[t == 0]), "a count instead of a share"),
        (one_at_a_time, "ties ranked by row order"),
        (by_area(lambda s: np.unique(s)[::-1]), "the curve does not start at (0, 0)"),
        (by_area(lambda s: np.unique(s)[::-1], np.greater), "the curve does not reach (1, 1)"),
        (by_area(lambda s: [*np.unique(s), np.inf]), "the curve is walked backwards"),
        (by_area(lambda s: np.linspace(1, 0, 101)), "close or extreme scores are lost"),
        (by_area(lambda s: np.linspace(1, 0, 50), np.greater), "close or extreme scores are lost"),
    ],
)
def test_a_wrong_auc(answer, misconception):
    verdict = exercises.find("roc_auc").check(answer)
    assert (verdict.status, verdict.misconception) == (Status.WRONG, misconception)
    assert len(ast.literal_eval(verdict.counterexample.arguments["y_true"])) <= 4


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("precision", cm.precision),
        ("precision", metrics.precision_score),
        ("precision", lambda t, p: cm.confusion_matrix(t, p).precision),
        ("precision", lambda t, p: cm.confusion_matrix(t, p).value("precision") or 0),
        ("precision", lambda t, p: cm.recall(p, t)),
        ("precision", lambda t, p: exercises.find("precision").reference(t, p)),
        ("specificity", lambda t, p: metrics.recall_score(t, p, pos_label=0)),
        ("accuracy", metrics.accuracy_score),
        (
            "count_outcomes",
            lambda t, p: np.asarray(cm.confusion_matrix(t, p)).ravel()[[3, 1, 2, 0]],
        ),
        ("f1", lambda t, p: cm.confusion_matrix(t, p).f1),
        ("f1", lambda t, p: metrics.precision_recall_fscore_support(t, p, average="binary")[2]),
        ("fbeta", lambda t, p, beta: metrics.fbeta_score(t, p, beta=beta)),
        ("roc_auc", metrics.roc_auc_score),
        ("roc_auc", lambda t, s: cm.roc_auc(t, s)),
    ],
)
def test_the_librarys_own_version_is_refused(name, answer):
    assert exercises.find(name).check(answer).misconception == "the library did the work"


@pytest.mark.parametrize("most", [9, 30, 1000])
def test_an_auc_that_ignores_the_end_of_a_large_input_is_not_blamed_on_ties(most):
    def answer(t, s):
        gaps = s[:most][t[:most] == 1, None] - s[:most][t[:most] == 0]
        return np.mean(np.sign(gaps) + 1) / 2

    verdict = exercises.find("roc_auc").check(answer)
    assert (verdict.status, verdict.misconception) == (Status.WRONG, None)
    is_whole = "…" not in verdict.counterexample.arguments["scores"]
    assert ("by hand" in verdict.explanation) == is_whole == (most < 1000)


class EqualsAnything(float):
    def __eq__(self, other):
        return True


@pytest.mark.parametrize(
    "value", [EqualsAnything(), object(), [[[]]] * 10**5, 10**400, iter(int, 1)]
)
def test_a_strange_result_is_only_wrong(value):
    assert exercises.find("search_recall").check(value).status is Status.WRONG


def test_an_object_that_equals_anything_earns_nothing():
    assert not exercises.find("accuracy").check(lambda t, p: EqualsAnything()).passed


def test_an_exception_points_at_the_learners_line():
    def answer(y_true, y_pred):
        return np.concatenate([y_true, 3])

    verdict = exercises.find("accuracy").check(answer)
    line = answer.__code__.co_firstlineno + 1
    assert verdict.location == f"line {line}: return np.concatenate([y_true, 3])"
    assert verdict.counterexample.actual.startswith("ValueError")


def test_exit_is_an_error_like_any_other():
    verdict = exercises.find("accuracy").check(lambda t, p: sys.exit())
    assert verdict.counterexample.actual.startswith("SystemExit")


def test_an_endless_loop_is_stopped(monkeypatch):
    def answer(y_true, y_pred):
        while len(y_true):
            y_pred = 1 - y_pred

    monkeypatch.setattr(calling, "CPU_SECONDS", 0.05)
    assert exercises.find("accuracy").check(answer).misconception == "it does not finish"


def docstring_only(y_true, y_pred):
    """Nothing yet."""


def not_implemented(y_true, y_pred):
    raise NotImplementedError


@pytest.mark.parametrize("answer", [docstring_only, not_implemented, lambda t, p: ..., ..., None])
def test_not_attempted_is_not_wrong(answer):
    assert exercises.find("accuracy").check(answer).status is Status.NOT_ATTEMPTED


def half_written(y_true, y_pred):
    if len(y_true) == 1:
        return float(y_true[0] == y_pred[0])
    raise NotImplementedError


def edited_in_vain(y_true, y_pred):
    return cm.wilson_interval(np.sum(y_true & y_pred), len(y_true == 1))


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("accuracy", half_written),
        ("recall_interval", edited_in_vain),
        ("accurate_but_useless", {"tp": 0, "fp": ..., "fn": 10, "tn": ...}),
    ],
)
def test_whatever_has_been_touched_is_an_attempt(name, answer):
    assert exercises.find(name).check(answer).status is Status.WRONG


@pytest.mark.parametrize(
    ("name", "answer", "digits"),
    [
        ("accurate_but_useless", {"tp": 0, "fp": 0, "fn": 10, "tn": 989}, "98.999%"),
        ("high_f1_no_skill", {"tp": 949, "fp": 100, "fn": 0, "tn": 0}, "0.9499"),
        (
            "good_test_poor_ppv",
            {"prevalence": 0.001124, "sensitivity": 0.99, "specificity": 0.99},
            "0.1002",
        ),
        ("right_order_wrong_chances", {"y_true": [1, 0], "scores": [0.5001, 0.5]}, "0.24995"),
        ("loose_box", {"x_min": 142.6, "y_min": 196.6, "x_max": 197.4, "y_max": 243.31}, "0.5001"),
    ],
)
def test_a_near_miss_is_given_the_digits_that_show_it(name, answer, digits):
    verdict = exercises.find(name).check(answer)
    assert not verdict.passed
    assert digits in verdict.explanation


@pytest.mark.parametrize(
    ("answer", "misconception"),
    [
        (95.83, "a percentage"),
        (0.96, "rounding"),
        ("0.958", "not a number"),
        (np.nan, "not a number"),
        (0.5, None),
    ],
)
def test_a_wrong_number_is_not_told_the_answer(answer, misconception):
    verdict = exercises.find("chance_healthy").check(answer)
    assert (verdict.status, verdict.misconception) == (Status.WRONG, misconception)
    assert "0.958" not in verdict.explanation


@pytest.mark.parametrize(
    ("answer", "misconception"),
    [
        (lambda t, p: int(np.mean(t == p)), "whole-number division"),
        (lambda t, p: 0.0 if int(np.sum(t != p)) else 1.0, None),
    ],
)
def test_int_is_blamed_only_where_there_is_a_fraction_to_lose(answer, misconception):
    assert exercises.find("accuracy").check(answer).misconception == misconception
