"""The precision-recall curve, drawn as the staircase whose area is the average precision."""

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.drawing.axis import Axis
from cmlearn.drawing.canvas import Canvas
from cmlearn.drawing.chart import Chart, steps
from cmlearn.drawing.figure import Figure
from cmlearn.drawing.palette import MUTED, SERIES
from cmlearn.drawing.words import decimal
from cmlearn.figures.geometry import Box, thin
from cmlearn.figures.readouts import Reading, describe_readings, draw_readouts
from cmlearn.figures.sweep import Sweep
from cmlearn.metrics import Label, ThresholdCounts, average_precision

PR_COLOUR = SERIES[1]


def staircase(counts: ThresholdCounts) -> tuple[np.ndarray, np.ndarray]:
    """Recall and precision at each corner, at the resolution of a picture.

    A threshold's precision holds over the recall that it adds.
    """
    recall, precision = counts.tp / counts.positives, counts.precision
    return steps(*thin(np.append(0, recall), np.append(precision, precision[-1])))


def draw_pr(
    canvas: Canvas, box: Box, counts: ThresholdCounts, title: str = "Precision-recall curve"
) -> Chart:
    """Square axes, the level line of guessing, and one curve with the area under it tinted."""
    chart = Chart(canvas, box, Axis("Recall"), Axis("Precision"), title, square=True)
    corners = staircase(counts)
    chart.area(*corners, PR_COLOUR)
    chart.guide([0, 1], [_baseline(counts)] * 2)
    chart.line(*corners, PR_COLOUR)
    return chart


def label_baseline(chart: Chart, counts: ThresholdCounts) -> None:
    chart.label(0.02, _baseline(counts), "guessing", MUTED, side="above right", bold=False)


def _baseline(counts: ThresholdCounts) -> float:
    """The precision of flagging everything, which is the prevalence."""
    return counts.precision.item(-1)


def pr(y_true: ArrayLike, scores: ArrayLike, *, pos_label: Label = None) -> Figure:
    """One model's precision-recall curve, beside its average precision and its baseline."""
    counts = Sweep(y_true, scores, pos_label=pos_label).counts
    area = average_precision(y_true, scores, pos_label=pos_label)
    canvas = Canvas(380, width=640)
    left, right = canvas.box.columns(390, 200, gap=20)
    label_baseline(draw_pr(canvas, left, counts, title=""), counts)
    shown = [
        Reading("Average precision", area, "the tinted area", PR_COLOUR),
        Reading("Prevalence", _baseline(counts), "the dashed line", MUTED),
    ]
    draw_readouts(canvas, right, shown)
    return canvas.figure(
        f"Precision-recall curve. {describe_readings(shown)}",
        f"Average precision is {decimal(area)}, against a baseline of "
        f"{decimal(_baseline(counts))} for a model that gives every record the same score.",
    )
