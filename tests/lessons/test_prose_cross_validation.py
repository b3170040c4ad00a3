"""The numbers in lesson 13's prose, and its cells against scikit-learn and without it."""

import builtins
import sys
from contextlib import redirect_stdout
from io import StringIO
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import cmlearn as cm
from cmlearn.syllabus import LESSONS
from cmlearn.tutor.resuming import analyse
from tests.lessons.notebooks import assert_prose_says, master

NAME = "13-cross-validation"
(LESSON,) = (lesson for lesson in LESSONS if lesson.name == NAME)


def run_lesson():
    """The variables at the end, and what each cell printed."""
    names, printed = {}, {}
    for cell in master(LESSON).cells:
        if cell.cell_type == "code" and not cell.source.startswith(
            ("cm.check", "cm.guess", "cm.widgets", "cm.practice", "cm.progress")
        ):
            with redirect_stdout(StringIO()) as output:
                exec(cell.source, names)
            printed[cell.id] = output.getvalue()
    return SimpleNamespace(**names, printed=printed)


@pytest.fixture(scope="module")
def ran():
    return run_lesson()


def their_scores(model, features, labels, folds):
    split = PredefinedSplit(folds)
    return cross_val_predict(model, features, labels, cv=split, method="predict_proba")[:, 1]


def test_the_model_flatters_itself(ran):
    X, y = ran.X, ran.y
    assert (ran.Neighbours(1).fit(X, y).predict_proba(X)[:, 1] == y).all()
    held_out = KNeighborsClassifier(1).fit(X[:455], y[:455]).score(X[455:], y[455:])
    assert (
        ran.printed["cross-validate"]
        == "n = 1: accuracy 0.86, AUC 0.86\nn = 15: accuracy 0.89, AUC 0.94\n"
    )
    assert "from 0.81 to 0.92, and the mean of 5 folds from 0.85 to 0.87" in repr(
        cm.widgets.split_luck().figure
    )
    by_hand = ran.baseline_out_of_fold(np.array([1, 1, 0, 1]), np.array([0, 1, 0, 1]))
    assert_prose_says(
        NAME,
        f"has {len(y)} biopsies",
        f"the other {len(y) - 455}",
        f"About {held_out:.2f}.",
        "from 0.81 to 0.92, while the mean stays from 0.85 to 0.87",
        f"The scores are `[{', '.join(f'{score:g}' for score in by_hand)}]`",
    )


def test_noise_looks_like_skill_only_when_it_leaks(ran):
    dealt, grouped = (float(line[-4:]) for line in ran.printed["patients"].splitlines())
    assert dealt > 0.9
    assert grouped == pytest.approx(0.5, abs=0.06)
    folds, model = ran.deal(ran.labels), KNeighborsClassifier(15)
    assert cm.roc_auc(ran.labels, their_scores(model, ran.chosen, ran.labels, folds)) > 0.8
    gaps = SelectKBest(lambda X, y: abs(X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0)), k=20)
    inside = ran.out_of_fold(ran.model, ran.noise, ran.labels, folds, ran.select)
    theirs = their_scores(make_pipeline(gaps, model), ran.noise, ran.labels, folds)
    assert inside == pytest.approx(theirs)
    assert cm.roc_auc(ran.labels, inside) == pytest.approx(0.5, abs=0.06)


def test_scaling_and_tuning(ran):
    unscaled = their_scores(KNeighborsClassifier(15), ran.X, ran.y, ran.folds)
    m, promised = ran.m, ran.best.matrix.fp + 10 * ran.best.matrix.fn
    assert ran.X.std(axis=0)[:2].min() > 10 * ran.X.std(axis=0)[2:].max()
    assert_prose_says(
        NAME,
        f"from {cm.roc_auc(ran.y, unscaled):.2f} to {cm.roc_auc(ran.y, ran.scores):.2f}",
        f"The fair cost is {m.fp + 10 * m.fn}, not {promised}.",
        f"{m.fn} misses in {m.positives} cancers, and {m.fp} false alarms in {m.negatives}",
        f"one lump in {len(ran.y) / (m.fp + m.fn):.0f} is called wrongly",
        f"the threshold of {ran.best.threshold:.2f}",
        f"well above the {promised}",
    )


def test_pooling(ran):
    assert ran.printed["pooled-auc"] == "averaged: 0.50, pooled: 0.45\n"
    stratified = np.argsort(np.argsort(ran.y, kind="stable")) % 5
    shares = ran.baseline_out_of_fold(ran.y, stratified)
    assert shares == pytest.approx(their_scores(DummyClassifier(), ran.X, ran.y, stratified))
    assert cm.roc_auc(ran.y, shares) == pytest.approx(0.5, abs=0.01)
    assert_prose_says(NAME, f"average to {(1 + 2 / 8) / 2}", f"3 flags in 9 are right: {3 / 9:.3f}")


def test_scikit_learn_does_the_same_work(ran):
    assert ran.chances[:, 1] == pytest.approx(ran.scores)
    assert_prose_says(
        NAME,
        f"the same AUC, {ran.printed['pipeline'].split()[-1]}.",
        f"a little different: {ran.printed['tuned-threshold'].split()[-1]}.",
    )


def test_without_scikit_learn_the_lesson_says_so_and_goes_on(monkeypatch):
    for name in [name for name in sys.modules if name.split(".")[0] == "sklearn"]:
        monkeypatch.setitem(sys.modules, name, None)
    ran = run_lesson()
    for cell in master(LESSON).cells:
        if "sklearn" in cell.source:
            assert "is not here, which is fine" in ran.printed[cell.id]
            # A name left undefined would make a learner's kernel run the earlier cells again.
            assert analyse(cell.id, cell.source).needs <= {*vars(ran), *dir(builtins)}


def test_assignments_leave_scikit_learn_out():
    cells = [cell for cell in master(LESSON).cells if "sklearn" in cell.source]
    assert [cell.metadata.tags for cell in cells] == [["self-study"]] * 2
