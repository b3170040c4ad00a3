"""The cross-validation widgets, against scikit-learn and what their lesson says of them."""

import re

import numpy as np
import pytest
from sklearn.model_selection import PredefinedSplit, cross_val_predict, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import cmlearn as cm
from cmlearn.widgets.cross_validation import NEIGHBOURS, STEPS, noise_scores
from tests.widgets.settings import set_to


@pytest.mark.parametrize(("k", "shuffle"), [(2, 20), (5, 1), (10, 7)])
def test_a_shuffles_accuracies_are_scikit_learns(k, shuffle):
    lumps = cm.datasets.biopsies()
    X = np.column_stack([lumps.radius, lumps.texture, lumps.concavity, lumps.fractal_dimension])
    folds = PredefinedSplit(np.random.default_rng(shuffle).permutation(len(X)) % k)
    each = cross_val_score(KNeighborsClassifier(1), X, lumps.y_true, cv=folds)
    caption = set_to(cm.widgets.split_luck(), k=k, shuffle=shuffle).caption
    assert re.findall(r"0\.\d+", caption) == [f"{each[0]:.3f}", f"{each.mean():.3f}"]


@pytest.mark.parametrize(
    ("kind", "passed"),
    [
        ("Shuffled", [False, False, False]),
        ("Stratified", [True, False, False]),
        ("Grouped", [False, True, False]),
        ("Time-ordered", [False, False, True]),
    ],
)
def test_each_kind_of_fold_guards_against_its_own_danger(kind, passed):
    widget = cm.widgets.fold_explorer()
    said = [set_to(widget, kind=kind, turn=turn).alt for turn in (1, 2, 3, 4)]
    positives, known, later = np.array([re.findall(r": (\d+)", alt) for alt in said], dtype=int).T
    assert [positives.all(), not known.any(), not later.any()] == passed


def test_scaling_inside_the_folds_is_a_pipeline():
    noise, labels = np.random.default_rng(0).normal(size=(60, 8)), np.repeat([1, 0], 30)
    pipeline = make_pipeline(StandardScaler(), KNeighborsClassifier(NEIGHBOURS))
    folds = PredefinedSplit(np.arange(60) % 5)
    theirs = cross_val_predict(pipeline, noise, labels, cv=folds, method="predict_proba")
    assert noise_scores(noise, labels, STEPS["Scale"].prepare) == pytest.approx(theirs[:, 1])


@pytest.mark.parametrize(("step", "leaks"), [("Select", 1), ("Oversample", 1), ("Scale", 0)])
def test_noise_shows_skill_only_through_a_leak(step, leaks):
    widget = cm.widgets.leak_explorer()
    said = [set_to(widget, step=STEPS[step], batch=batch).alt for batch in range(1, 9)]
    before, inside = np.array([re.findall(r"AUC (\d\.\d+)", alt) for alt in said], dtype=float).T
    assert inside.mean() == pytest.approx(0.5, abs=0.05)
    assert before.min() > 0.65 if leaks else before == pytest.approx(inside, abs=0.05)
