"""ROC space, and curves in it."""

from collections.abc import Mapping
from itertools import cycle

from numpy.typing import ArrayLike

from cmlearn.drawing.axis import Axis
from cmlearn.drawing.canvas import Canvas
from cmlearn.drawing.chart import Chart
from cmlearn.drawing.figure import Figure
from cmlearn.drawing.palette import ACCENT, DASHES, MUTED, SERIES
from cmlearn.drawing.words import decimal
from cmlearn.figures.geometry import Box, thin
from cmlearn.metrics import Label, roc_auc, roc_curve

KEY_PITCH = 46


def roc_chart(canvas: Canvas, box: Box, title: str = "") -> Chart:
    """Square axes, with the diagonal of random guessing."""
    axes = Axis("False positive rate"), Axis("True positive rate")
    chart = Chart(canvas, box, *axes, title, square=True)
    chart.guide([0, 1], [0, 1])
    return chart


def draw_roc(
    canvas: Canvas, box: Box, fpr: ArrayLike, tpr: ArrayLike, title: str = "ROC curve"
) -> Chart:
    """One curve, with the area under it tinted."""
    chart = roc_chart(canvas, box, title)
    chart.area(fpr, tpr, ACCENT)
    chart.line(fpr, tpr, ACCENT)
    return chart


def label_diagonal(chart: Chart) -> None:
    chart.label(0.7, 0.7, "guessing", MUTED, bold=False)


def roc(models: Mapping[str, tuple[ArrayLike, ArrayLike]], *, pos_label: Label = None) -> Figure:
    """The ROC curves of one or more models, given as {"name": (y_true, scores)}."""
    if not isinstance(models, Mapping) or {len(pair) for pair in models.values()} != {2}:
        raise ValueError('Give each curve a name and records: roc({"My model": (y_true, scores)}).')
    canvas = Canvas(max(380, KEY_PITCH * len(models) + 30), width=640)
    left, key = canvas.box.columns(390, 220, gap=10)
    chart = roc_chart(canvas, left)
    styles = cycle(zip(SERIES, DASHES, strict=True))
    areas = []
    for row, (name, records) in enumerate(models.items()):
        colour, dash = next(styles)
        fpr, tpr, _ = roc_curve(*records, pos_label=pos_label)
        chart.line(*thin(fpr, tpr), colour, dash=dash)
        area = f"AUC {decimal(roc_auc(*records, pos_label=pos_label))}"
        areas.append(f"{name}, {area}")
        y = key.y + 14 + row * KEY_PITCH
        canvas.segments(key.x, y, key.x + 30, y, colour, width=2.5, dash=dash)
        canvas.text(key.x + 38, y, str(name), colour, bold=True, fit=key.width - 38)
        canvas.text(key.x + 38, y + 18, area, MUTED)
    label_diagonal(chart)
    return canvas.figure(f"ROC curves: {'; '.join(areas)}.")
