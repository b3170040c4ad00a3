"""The numbers that the widgets of lessons 10 to 12 show."""

import re

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

import cmlearn as cm
from cmlearn.figures import pond
from cmlearn.metrics import wald_interval
from cmlearn.widgets.uncertainty import coverage


def shown(widget, **values):
    for name, value in values.items():
        widget.controls[name].value = value
    return widget.figure


@pytest.mark.parametrize(("truth", "trials"), [(0.5, 10), (0.7, 100), (0.98, 20), (0.99, 1000)])
@pytest.mark.parametrize(
    ("recipe", "method"), [(wald_interval, "normal"), (cm.wilson_interval, "wilson")]
)
def test_coverage_agrees_with_statsmodels(recipe, method, truth, trials):
    results = np.arange(trials + 1)
    low, high = proportion_confint(results, trials, method=method)
    expected = stats.binom.pmf(results, trials, truth)[(low <= truth) & (truth <= high)].sum()
    assert coverage(recipe, truth, trials) == pytest.approx(expected)


@pytest.mark.parametrize("metric", ["f1", "accuracy", "precision", "recall"])
def test_the_bootstrap_settles_on_the_librarys_interval(metric):
    caption = shown(cm.widgets.bootstrap_explorer(), resamples=2000, metric=metric).caption
    ends = re.search(r"from (\S+) to (\S+)\.$", caption).groups()
    expected = cm.bootstrap_matrix(cm.ConfusionMatrix(tp=25, fp=10, fn=5, tn=10), metric)
    assert list(map(float, ends)) == pytest.approx(list(expected), abs=0.025)


def test_one_resample_gives_no_interval():
    assert "middle 95%" not in shown(cm.widgets.bootstrap_explorer(), resamples=1).html


@pytest.mark.parametrize(
    ("across", "size", "caption"),
    [
        (0, 100, "1.000 is enough"),
        (40, 100, "0.500 is enough"),
        (60, 100, "0.333 is too little"),
        (120, 100, "0.000 is too little"),
        (0, 50, "0.250 is too little"),
    ],
)
def test_overlaps_worked_by_hand(across, size, caption):
    assert caption in shown(cm.widgets.iou_explorer(), across=across, down=0, size=size).caption


@pytest.mark.parametrize("label", ["duck", "frog"])
@pytest.mark.parametrize("iou_threshold", [0.3, 0.5, 0.75, 0.95])
def test_the_tags_on_the_pond_agree_with_the_counts_and_the_library(label, iou_threshold):
    widget = cm.widgets.detection_explorer()
    area = cm.mean_average_precision(
        pond.TRUTHS, pond.DETECTIONS, style="voc", iou_threshold=iou_threshold, average=None
    )[label]
    scene = pond.boxes_of(label)
    for threshold in (0.2, 0.6, 0.95, 1.0):
        figure = shown(widget, label=label, iou_threshold=iou_threshold, threshold=threshold)
        tp, fp, fn = (figure.svg.count(f">{tag}") for tag in ("TP", "FP", "FN"))
        assert tp + fp == sum(score >= threshold for score in scene.scores)
        assert tp + fn == len(scene.true_boxes)
        assert f"TP {tp}, FP {fp}, FN {fn}. AP, the tinted area {area:.3f}" in figure.alt


@pytest.mark.parametrize(("women", "men", "closed"), [(0.25, 0.25, 1), (0.04, 0.18, 2), (0, 1, 0)])
def test_the_gaps_that_two_thresholds_close(women, men, closed):
    figure = shown(cm.widgets.group_explorer(), women=women, men=men)
    assert f"close {closed} of the 3 gaps" in figure.caption
    assert figure.svg.count(": closed") == closed
