"""The search for small edits: where it points, and what it leaves alone."""

import ast
import linecache
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import cmlearn as cm
from cmlearn import exercises, tutor
from cmlearn.checking import calling
from cmlearn.checking.edits import edits_of
from cmlearn.checking.verdict import as_html, as_text

ACCURACY = """def accuracy(y_true, y_pred):
    right = i = 0
    while i < len(y_true):  # ≥ is not ASCII
        if y_true[i] == y_pred[i]:
            right += 1
        i += 1
    return right / len(y_true)
"""
SLIPPED = ACCURACY.replace("right += 1", "right = 1")


def defined(source, shown=None, **names):
    file = f"<cell {hash((source, shown))}>"
    linecache.cache[file] = 0, None, (shown or source).splitlines(keepends=True), file
    names["np"] = np
    exec(compile(source, file, "exec"), names)
    return next(names[node.name] for node in ast.parse(source).body if hasattr(node, "name"))


def check(source, **options):
    return exercises.find("accuracy").check(defined(source, **options))


@pytest.mark.parametrize(
    ("right", "wrong", "line", "kind"),
    [
        ("right += 1", "right =+ 1", 5, "add to it"),
        ("right += 1", "right -= 1", 5, "operator"),
        ("i < len", "i <= len", 3, "two sides are equal"),
        ("y_pred[i]", "y_true[i]", 4, "wrong variable"),
        ("    return", "        return", 7, "indentation"),
        ("        i += 1", "            i += 1", 6, "indentation"),
    ],
)
def test_a_slip_is_located(right, wrong, line, kind, monkeypatch):
    monkeypatch.setattr(calling, "CPU_SECONDS", 0.1)
    verdict = check("unused = 0\n" + ACCURACY.replace(right, wrong))
    assert (verdict.passed, verdict.line) == (False, line)
    assert kind in as_text(verdict)


def test_two_slips_are_located():
    text = as_text(check(SLIPPED.replace("right / len", "right * len")))
    assert "line 5" in text
    assert "line 7" in text


def test_two_known_mistakes_are_named_without_the_source():
    run = partial(calling.run_cases, lambda y_true, scores: np.abs(scores - y_true).sum())
    verdict = exercises.find("brier_score").judge_runs(run)
    assert verdict.misconception == "the gaps not squared"
    assert "a sum instead of a mean" in verdict.explanation


def test_the_graders_way_of_judging_runs_no_edited_code():
    verdict = exercises.find("accuracy").judge_runs(partial(calling.run_cases, defined(SLIPPED)))
    assert (verdict.passed, verdict.line, verdict.repair) == (False, None, "")


def test_source_that_is_not_what_ran_is_not_searched():
    assert check(SLIPPED, shown=ACCURACY.replace("+= 1", "-= 1", 1)).line is None


def test_code_that_can_reach_files_is_not_searched():
    assert check(SLIPPED.replace("i = 0", "i = 0; Path"), Path=Path).line is None


def test_the_edit_is_only_a_last_hint_and_only_in_self_study(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tutor, "_self_study", True)
    with pytest.raises(cm.CheckFailed) as failure:
        cm.check("accuracy", defined(SLIPPED))
    assert failure.value.line == 5
    assert "right += 1" not in str(failure.value) + as_html(failure.value.verdict)
    for _ in exercises.find("accuracy").hints:
        cm.hint("accuracy")
    assert "right += 1" not in capsys.readouterr().out
    cm.hint("accuracy")
    assert "right += 1" in capsys.readouterr().out
    monkeypatch.setattr(tutor, "_self_study", False)
    cm.hint("accuracy")
    assert "right += 1" not in capsys.readouterr().out


@pytest.mark.parametrize("module", ["plain", "cases", "verdict"])
def test_any_style_of_python_can_be_edited(module):
    source = Path(calling.__file__).with_name(f"{module}.py").read_text(encoding="utf-8")
    functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    assert all(edits_of(ast.get_source_segment(source, node) + "\n") for node in functions)


def test_two_mistakes_that_cancel_to_a_simpler_formula_are_not_named():
    run = partial(calling.run_cases, lambda _, trials: trials**-0.5)
    assert exercises.find("standard_error").judge_runs(run).misconception is None


def test_a_missing_guard_is_not_mended_by_hiding_nan():
    def recall(y_true, y_pred):
        return y_pred[y_true == 1].sum() / y_true.sum()

    verdict = exercises.find("recall").check(recall)
    assert (verdict.misconception, verdict.repair) == ("0/0 is not handled", "")


FOLDS = """def baseline_out_of_fold(y_true, folds):
    out = np.zeros_like(y_true, dtype=float)
    for fold in range(folds.max() + 1):
        out[folds == fold] = y_true[folds != fold].mean()
    return out
"""
NDCG = """def ndcg(grades, k):
    discounts = np.log2(np.arange(1, k + 1) + 1)
    return sum(grades[:k] / discounts) / sum(sorted(grades, reverse=True)[:k] / discounts)
"""
VOTE = """def majority_vote(votes):
    return (votes.sum(axis=1) > len(votes[0]) / 2).astype(int)
"""


@pytest.mark.parametrize(
    ("source", "right", "wrong"),
    [
        (FOLDS, "folds.max() + 1", "folds.max()"),
        (FOLDS, "(y_true, dtype=float)", "(y_true)"),
        (FOLDS, "dtype=float", "dtype=int"),
        (NDCG, "np.log2(np.arange(1, k + 1) + 1)", "np.log2(np.arange(1, k + 1)) + 1"),
        (VOTE, "len(votes[0])", "len(votes)"),
    ],
)
def test_the_edit_undoes_the_slip_and_does_not_work_around_it(source, right, wrong):
    function = defined(source.replace(right, wrong))
    verdict = exercises.find(function.__name__).check(function)
    assert right in verdict.repair.partition(", to ")[2]
