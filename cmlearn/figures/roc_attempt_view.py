"""A learner's own ROC points beside the library's."""

import math
from collections.abc import Mapping

import numpy as np

from cmlearn.drawing.axis import plain
from cmlearn.drawing.canvas import Canvas
from cmlearn.drawing.chart import Chart
from cmlearn.drawing.figure import Figure
from cmlearn.drawing.palette import ACCENT, GRID, MUTED, SERIES
from cmlearn.drawing.words import decimal
from cmlearn.figures.roc_panel import roc_chart

Point = tuple[float, float]
YOURS = SERIES[1]


def attempt_view(
    reference: Mapping[float, Point], attempt: Mapping[float, Point | str], threshold: float
) -> Figure:
    """Both map thresholds to (fpr, tpr). Where an attempt gave no point, it holds the reason."""
    canvas = Canvas(380)
    left, right = canvas.box.columns(1, 1)
    ours, theirs = (
        roc_chart(canvas, left, "The reference"),
        roc_chart(canvas, right, "Your function"),
    )
    curve = np.array(list(reference.values())).T
    ours.line(curve[0], curve[1], ACCENT)
    ours.dots(curve[0], curve[1], ACCENT)
    _mark(ours, reference[threshold], ACCENT)
    theirs.line(curve[0], curve[1], GRID, width=5)
    agrees = {cut: _same(attempt[cut], point) for cut, point in reference.items()}
    _draw_attempt(theirs, attempt, agrees)
    given, at = attempt[threshold], f"At threshold {plain(threshold)}"
    alt = f"{at} the reference gives {_written(reference[threshold])}"
    if isinstance(given, str):
        theirs.label(0.5, 0.2, "No point of yours to draw yet", MUTED, side="right")
        return canvas.figure(f"{alt}.", given)
    _mark(theirs, given, YOURS, hollow=not agrees[threshold])
    alt += f" and your function gives {_written(given)}"
    if all(agrees.values()):
        return canvas.figure(f"{alt}.", f"Your function agrees at all {len(agrees)} thresholds.")
    score = f"{sum(agrees.values())} of {len(agrees)} thresholds"
    return canvas.figure(f"{alt}.", f"{alt}; they agree at {score}, and rings mark the rest.")


def _draw_attempt(
    chart: Chart, attempt: Mapping[float, Point | str], agrees: Mapping[float, bool]
) -> None:
    points = [(math.nan, math.nan) if isinstance(p, str) else p for p in attempt.values()]
    fpr, tpr = np.array(points).T
    right = np.array(list(agrees.values()))
    chart.line(fpr, tpr, YOURS)
    chart.dots(fpr[right], tpr[right], YOURS)
    chart.dots(fpr[~right], tpr[~right], YOURS, radius=4.5, hollow=True)


def _mark(chart: Chart, point: Point, colour: str, hollow: bool = False) -> None:
    chart.marker(*point, colour, hollow=hollow)
    chart.label(*point, _written(point), colour)


def _same(given: Point | str, expected: Point) -> bool:
    return not isinstance(given, str) and math.dist(given, expected) < 1e-6


def _written(point: Point) -> str:
    return f"({decimal(point[0], 2)}, {decimal(point[1], 2)})"
