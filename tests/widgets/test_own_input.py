"""Widgets given a learner's own records, or own function."""

import sys
import warnings

import numpy as np
import pytest

import cmlearn as cm
from cmlearn.checking import calling
from tests.figures.reading import texts
from tests.widgets.awkward import AWKWARD_RECORDS
from tests.widgets.settings import set_to, tour, type_in

pytestmark = pytest.mark.filterwarnings("error")
SCORED = ["threshold_explorer", "precision_recall_tradeoff", "roc_builder"]


@pytest.mark.parametrize("name", SCORED)
@pytest.mark.parametrize("case", AWKWARD_RECORDS)
def test_any_scores_can_be_drawn(name, case):
    for figure in tour(getattr(cm.widgets, name)(*AWKWARD_RECORDS[case]), most=3):
        assert "nan" not in figure.svg
        assert texts(figure)


def test_a_million_records_make_no_larger_a_picture():
    rng = np.random.default_rng(0)
    y_true = rng.random(10**6) < 0.3
    widget = cm.widgets.threshold_explorer(y_true, rng.normal(size=10**6) + y_true)
    assert len(widget.figure.html) < 60_000
    assert len(widget.controls["threshold"].stops) < 200


@pytest.mark.parametrize("name", SCORED)
def test_records_are_checked(name):
    build, labels = getattr(cm.widgets, name), ["fraud", "ok", "fraud", "ok"]
    with pytest.raises(ValueError, match="both y_true and scores"):
        build([0, 1])
    with pytest.raises(ValueError, match="only one class"):
        build([1, 1], [0.2, 0.3])
    with pytest.raises(ValueError, match="pos_label"):
        build(labels, [0.9, 0.6, 0.5, 0.1])
    assert build(labels, [0.9, 0.6, 0.5, 0.1], pos_label="fraud").figure.caption


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: cm.widgets.metric_explorer(["f1"]), "must be one of 'accuracy'"),
        (lambda: cm.widgets.metric_explorer([]), "must be one of 'accuracy'"),
        (lambda: cm.widgets.metric_explorer(matrix=[[1, 2], [3, 4]]), "two-class matrix"),
        (lambda: cm.widgets.thousand_people(sensitivity=90), "sensitivity must be between 0 and 1"),
        (lambda: cm.widgets.roc_builder([0, 1] * 3000, range(6000)), "threshold_explorer"),
    ],
)
def test_bad_arguments_are_explained(build, cause):
    with pytest.raises(ValueError, match=cause):
        build()


def test_names_stay_text():
    name = '<b a="1">&$x$'
    widget = cm.widgets.threshold_explorer(score_name=name, class_names=("<i>", "\x00"))
    assert {name, "<i>"} <= set(texts(widget.figure))


def roc_point(y_true, scores, threshold):
    flagged = scores >= threshold
    return flagged[y_true == 0].mean(), flagged[y_true == 1].mean()


def noisy_roc_point(y_true, scores, threshold):
    print("checking")
    print("checking", file=sys.stderr)
    warnings.warn("checking", stacklevel=1)
    point = list(roc_point(y_true, scores, threshold))
    scores.sort()
    return point


def unwritten(y_true, scores, threshold):
    raise NotImplementedError


@pytest.mark.parametrize("function", [roc_point, noisy_roc_point])
def test_a_right_function_agrees_everywhere(function, capfd):
    assert "agrees at all 21" in cm.widgets.roc_beside_reference(function).figure.caption
    assert capfd.readouterr() == ("", "")


def test_a_typed_threshold_is_given_to_the_function():
    widget = cm.widgets.roc_beside_reference(lambda y, s, t: roc_point(y, s, round(t, 1)))
    type_in(widget, threshold="0.545")
    assert (
        "0.545 the reference gives (0.10, 0.40) and your function gives (0.40, 0.60)"
        in widget.figure.caption
    )


def test_an_endless_loop_is_stopped_once(monkeypatch):
    monkeypatch.setattr(calling, "CPU_SECONDS", 0.05)
    calls = []

    def endless(y_true, scores, threshold):
        calls.append(threshold)
        while True:
            pass

    figure = cm.widgets.roc_beside_reference(endless).figure
    assert "Does each loop end?" in figure.caption
    assert "(0.10, 0.50)" in texts(figure)
    assert len(calls) == 1


def test_a_strict_comparison_shows_as_a_different_point():
    widget = cm.widgets.roc_beside_reference(lambda y, s, t: roc_point(y, s, t + 1e-9))
    assert "(0.10, 0.50) and your function gives (0.10, 0.40)" in widget.figure.caption
    assert "agree at 1 of 21" in set_to(widget, threshold=1.0).caption


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (None, "once you have written"),
        (unwritten, "once you have written"),
        (lambda *_: None, "once you have written"),
        (lambda *_: 1 / 0, "ZeroDivisionError"),
        (lambda: (0, 0), "TypeError"),
        (lambda *_: sys.exit(), "SystemExit"),
        *(
            (lambda *_, result=result: result, "two numbers from 0 to 1")
            for result in (0.5, "01", (10, 50), (np.nan, 0), (0, 0, 0), (np.ones(3), np.ones(3)))
        ),
    ],
)
def test_the_reference_is_shown_whatever_the_function_does(function, words):
    figure = cm.widgets.roc_beside_reference(function).figure
    assert words in figure.caption
    assert "(0.10, 0.50)" in texts(figure)
