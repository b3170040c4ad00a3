"""The reliability diagram and its widget."""

from xml.etree import ElementTree

import numpy as np
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve

import cmlearn as cm
from cmlearn.drawing.words import percent
from cmlearn.figures.calibration import reliability
from cmlearn.widgets.calibration import bend

EMAILS = cm.datasets.spam()


def test_the_dots_are_scikit_learns():
    alt = reliability({"Bayes": (EMAILS.y_true, EMAILS.bayes_scores)}).alt
    shares, scores = calibration_curve(
        EMAILS.y_true, EMAILS.bayes_scores, n_bins=10, strategy="uniform"
    )
    for share, score in zip(shares, scores, strict=True):
        about = f"{score:.2f}" if score >= 0.01 else f"{score:.2g}"
        assert f"about {about}, {percent(share)} positive" in alt


@pytest.mark.parametrize("models", [1, 2, 3, 7])
@pytest.mark.parametrize("records", [([1], [1.0]), ([0, 0], [0, 0]), ([0, 1, 1], [0, 0.5, 1])])
def test_names_stay_text_whatever_the_records(models, records):
    names = [f"<b>&{number}" for number in range(models)]
    drawing = ElementTree.fromstring(reliability(dict.fromkeys(names, records)).svg)
    assert set(names) <= set(drawing.itertext())


def test_named_classes_and_weights():
    records = ["ok", "bad"], [0.35, 0.35]
    figure = reliability({"": records}, pos_label="bad", sample_weight=[1, 3])
    assert "4 records scored about 0.35, 75% positive" in figure.alt


@pytest.mark.parametrize(
    ("models", "cause"),
    [([0, 1], "Name each model"), ({"a": ([0, 1], [5, 80])}, "between 0 and 1")],
)
def test_bad_input_is_named(models, cause):
    with pytest.raises(ValueError, match=cause):
        reliability(models)


def test_the_example_is_calibrated_until_it_is_bent():
    widget = cm.widgets.reliability_explorer()
    assert "about 0.76, 76% positive" in widget.figure.alt
    assert "about 0.06, 6% positive" in widget.figure.alt
    widget.controls["lean"].value = 3
    assert "about 0.06, 6% positive" not in widget.figure.alt


@pytest.mark.parametrize(("boldness", "cheapest"), [(2, "0.95"), (0.5, "0.68")])
def test_the_cheapest_threshold_is_marked_once_it_leaves_break_even(boldness, cheapest):
    widget = cm.widgets.reliability_explorer()
    assert "cheapest" not in widget.figure.html
    widget.controls["boldness"].value = boldness
    assert f"The cheapest is threshold {cheapest}" in widget.figure.alt


@pytest.mark.parametrize(("boldness", "lean"), [(1, 1), (0.5, 3), (2, 0.2)])
def test_the_widgets_readings_are_scikit_learns(boldness, lean):
    y_true, scores = EMAILS.y_true, bend(EMAILS.forest_scores, boldness, lean)
    widget = cm.widgets.reliability_explorer(y_true, EMAILS.forest_scores)
    widget.controls["boldness"].value, widget.controls["lean"].value = boldness, lean
    cost = np.mean(np.where(y_true, scores < 0.8, 4 * (scores >= 0.8)))
    assert f"costs {cost:.3f} a record" in widget.figure.alt
    assert (
        f"AUC {metrics.roc_auc_score(y_true, scores):.3f}, "
        f"Brier score {metrics.brier_score_loss(y_true, scores):.3f}, "
        f"Log loss {metrics.log_loss(y_true, scores):.3f}."
    ) in widget.figure.alt
