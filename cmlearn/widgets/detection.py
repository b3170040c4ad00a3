"""Widgets for object detection, on a made-up pond."""

import numpy as np

from cmlearn.drawing.canvas import Figure
from cmlearn.drawing.words import percent
from cmlearn.figures.detection import LONE_DUCK, USUAL_IOU, detection_view, overlap_view
from cmlearn.widgets.controls import choice, slider, stops_slider
from cmlearn.widgets.explorer import Explorer


def iou_explorer() -> Explorer:
    """Move and resize a detection, and watch its overlap with the true box."""
    corners = np.reshape(LONE_DUCK, (2, 2))
    centre = corners.mean(axis=0)

    def draw(across: int, down: int, size: int) -> Figure:
        moved = (corners - centre) * size / 100 + centre + (across, down)
        return overlap_view(moved.ravel().tolist())

    return Explorer(
        draw,
        across=slider("Move right", 30, -120, 120, step=5),
        down=slider("Move down", 20, -60, 60, step=5),
        size=stops_slider("Size", 100, range(40, 160, 10), lambda size: percent(size / 100)),
    )


def detection_explorer() -> Explorer:
    """Choose which of a detector's boxes to keep, and how well a box must fit to count."""
    # Each stop is an exact hundredth, so that a score which equals it is kept.
    twentieths = [step / 20 for step in range(21)]
    return Explorer(
        detection_view,
        threshold=stops_slider("Score threshold", 0.5, twentieths[4:], "{:.2f}".format),
        iou_threshold=stops_slider("IoU needed", USUAL_IOU, twentieths[6:-1], "{:.2f}".format),
        label=choice("Class", {"Ducks": "duck", "Frogs": "frog"}),
    )
