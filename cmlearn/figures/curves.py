"""The ROC curve, its hull, and the precision-recall curve."""

import math
from collections.abc import Mapping, Sized
from itertools import cycle

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.drawing.axis import Axis, plain, share_axis_end
from cmlearn.drawing.canvas import Canvas, Figure, also_for_phones, room, side_by_side
from cmlearn.drawing.chart import Chart, steps
from cmlearn.drawing.geometry import Box, thin
from cmlearn.drawing.palette import ACCENT, DASHES, MUTED, SERIES
from cmlearn.drawing.words import decimal
from cmlearn.figures.readouts import Reading, describe_readings, draw_readouts
from cmlearn.figures.sweep import Sweep, short_threshold
from cmlearn.metrics import Label, RocCurve, ThresholdCounts, average_precision, roc_auc, roc_hull

Models = Mapping[str, tuple[ArrayLike, ArrayLike]]

KEY_PITCH = 46
MOST_CORNERS = 16  # with more dots than this, it is unclear which of them a label names
HULL_COLOUR = PR_COLOUR = SERIES[1]


def roc_chart(canvas: Canvas, box: Box, title: str = "") -> Chart:
    """Square axes, with the diagonal of random guessing."""
    axes = Axis("False positive rate"), Axis("True positive rate")
    chart = Chart(canvas, box, *axes, title, square=True)
    chart.guide([0, 1], [0, 1])
    return chart


def draw_roc(canvas: Canvas, box: Box, fpr: ArrayLike, tpr: ArrayLike, title: str) -> Chart:
    """One curve, with the area under it tinted."""
    chart = roc_chart(canvas, box, title)
    chart.area(fpr, tpr)
    chart.line(fpr, tpr)
    return chart


def label_diagonal(chart: Chart) -> None:
    chart.label(0.7, 0.7, "guessing", MUTED, bold=False)


def require_models(models: object) -> None:
    pairs = models.values() if isinstance(models, Mapping) else []
    if not pairs or not all(isinstance(pair, Sized) and len(pair) == 2 for pair in pairs):
        raise ValueError('Name each model and its records: {"My model": (y_true, scores)}.')


@also_for_phones
def roc(models: Models, *, pos_label: Label = None) -> Figure:
    """The ROC curves of one or more models, given as {"name": (y_true, scores)}."""
    require_models(models)
    height = max(380, KEY_PITCH * len(models) + 30)
    canvas, left, key = side_by_side(
        height, 390, 220, gap=10, width=640, stacked=(258, KEY_PITCH * len(models))
    )
    chart = roc_chart(canvas, left)
    styles = cycle(zip(SERIES, DASHES, strict=True))
    areas = []
    for row, (name, records) in enumerate(models.items()):
        colour, dash = next(styles)
        chart.line(*Sweep(*records, pos_label=pos_label).roc, colour, dash=dash)
        area = f"AUC {decimal(roc_auc(*records, pos_label=pos_label))}"
        areas.append(f"{name}, {area}")
        y = key.y + 14 + row * KEY_PITCH
        canvas.segments((key.x, y, key.x + 30, y), colour, width=2.5, dash=dash)
        canvas.text(key.x + 38, y, str(name), colour, bold=True, fit=key.width - 38)
        canvas.text(key.x + 38, y + 18, area, MUTED)
    label_diagonal(chart)
    return canvas.figure(f"ROC curves: {'; '.join(areas)}.")


def staircase(counts: ThresholdCounts) -> tuple[np.ndarray, np.ndarray]:
    """Recall and precision at each corner, at the resolution of a picture.

    A threshold's precision holds over the recall that it adds.
    """
    recall, precision = counts.tp / counts.positives, counts.precision
    top = precision.max() or 1
    x, y = thin(np.append(0, recall), np.append(precision, precision[-1]) / top)
    return steps(x, y * top)


def draw_pr(
    canvas: Canvas, box: Box, counts: ThresholdCounts, title: str = "", *, zoom: bool = False
) -> Chart:
    """Square axes, the level line of guessing, and one curve with the area under it tinted."""
    corners = staircase(counts)
    up = Axis("Precision", 0, share_axis_end(counts.precision.max()) if zoom else 1)
    chart = Chart(canvas, box, Axis("Recall"), up, title, square=True)
    chart.area(*corners, PR_COLOUR)
    chart.guide([0, 1], [_prevalence(counts)] * 2)
    chart.line(*corners, PR_COLOUR)
    return chart


def label_baseline(chart: Chart, counts: ThresholdCounts) -> None:
    chart.label(0.02, _prevalence(counts), "guessing", MUTED, side="above right", bold=False)


def _prevalence(counts: ThresholdCounts) -> float:
    """It is also the precision of guessing, and of flagging everything."""
    return counts.precision.item(-1)


@also_for_phones
def pr(y_true: ArrayLike, scores: ArrayLike, *, pos_label: Label = None) -> Figure:
    """One model's precision-recall curve, beside its average precision and its baseline."""
    counts = Sweep(y_true, scores, pos_label=pos_label).counts
    area = average_precision(y_true, scores, pos_label=pos_label)
    canvas, left, right = side_by_side(380, 390, 200, gap=20, width=640, stacked=(258, 112))
    label_baseline(draw_pr(canvas, left, counts, zoom=True), counts)
    shown = [
        Reading("Average precision", area, "the tinted area", PR_COLOUR),
        Reading("Prevalence", _prevalence(counts), "the dashed line", MUTED),
    ]
    draw_readouts(canvas, right, shown)
    return canvas.figure(
        f"Precision-recall curve. {describe_readings(shown)}",
        f"Average precision is {decimal(area)}, against a baseline of "
        f"{decimal(_prevalence(counts))} for a model that gives every record the same score.",
    )


def draw_hull(canvas: Canvas, box: Box, sweep: Sweep, corners: RocCurve, title: str = "") -> Chart:
    """The ROC curve, with its hull stretched over it."""
    chart = roc_chart(canvas, box, title)
    chart.line(*sweep.roc, ACCENT)
    chart.line(corners.fpr, corners.tpr, HULL_COLOUR, width=1.5)
    if len(corners.fpr) <= MOST_CORNERS:
        chart.dots(corners.fpr, corners.tpr, HULL_COLOUR)
    return chart


@also_for_phones
def hull(y_true: ArrayLike, scores: ArrayLike, *, pos_label: Label = None) -> Figure:
    """A ROC curve and its hull. Up to eight corners are labelled with their thresholds."""
    corners = roc_hull(y_true, scores, pos_label=pos_label)
    canvas = Canvas(min(380, room() - 18), width=410)
    sweep = Sweep(y_true, scores, pos_label=pos_label)
    chart = draw_hull(canvas, canvas.box, sweep, corners)
    inner = np.column_stack(corners)[1:-1]
    listed = ""
    for fpr, tpr, threshold in inner[:: math.ceil(len(inner) / 8) or 1].tolist():
        name = plain(short_threshold(sweep.counts, threshold))
        chart.dots(fpr, tpr, HULL_COLOUR)
        chart.label(fpr, tpr, name, HULL_COLOUR, side="above left")
        listed += f" Threshold {name} is at ({fpr:.3g}, {tpr:.3g})."
    return canvas.figure(
        f"A ROC curve and its hull, which has {len(corners.fpr)} corners.{listed}",
        "The thin line is the hull, and the numbers are the thresholds at its corners.",
    )
