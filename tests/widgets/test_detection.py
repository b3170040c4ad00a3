"""The numbers that the widgets of cmlearn.widgets.detection show."""

import pytest

import cmlearn as cm
from cmlearn.figures import pond
from tests.widgets.settings import set_to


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
    assert (
        caption in set_to(cm.widgets.iou_explorer(), across=across, down=0, size=size / 100).caption
    )


@pytest.mark.parametrize("label", ["duck", "frog"])
@pytest.mark.parametrize("iou_threshold", [0.3, 0.5, 0.75, 0.95])
def test_the_tags_on_the_pond_agree_with_the_counts_and_the_library(label, iou_threshold):
    widget = cm.widgets.detection_explorer()
    area = cm.mean_average_precision(
        pond.TRUTHS, pond.DETECTIONS, style="voc", iou_threshold=iou_threshold, average=None
    )[label]
    scene = pond.boxes_of(label)
    for threshold in (0.2, 0.6, 0.95, 1.0):
        figure = set_to(widget, label=label, iou_threshold=iou_threshold, threshold=threshold)
        tp, fp, fn = (figure.svg.count(f">{tag}") for tag in ("TP", "FP", "FN"))
        assert tp + fp == sum(score >= threshold for score in scene.scores)
        assert tp + fn == len(scene.true_boxes)
        assert f"TP {tp}, FP {fp}, FN {fn}. AP, the tinted area {area:.3f}" in figure.alt
