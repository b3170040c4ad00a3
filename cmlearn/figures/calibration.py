"""The reliability diagram: what the scores promised against what happened."""

import math
from collections.abc import Mapping
from itertools import cycle

from numpy.typing import ArrayLike

from cmlearn.drawing.axis import Axis, round_step
from cmlearn.drawing.canvas import WIDTH, Canvas, Figure
from cmlearn.drawing.chart import Chart
from cmlearn.drawing.geometry import Box
from cmlearn.drawing.palette import ACCENT, SERIES
from cmlearn.drawing.words import count, percent, plural
from cmlearn.metrics import CalibrationCurve, Label, calibration_curve

BINS = 10
COUNTS_HEIGHT = 96
# By the number of diagrams side by side: the figure's width, and the height of a row.
SIZES = {1: (420, 460), 2: (WIDTH, 420), 3: (WIDTH, 320)}


def reliability(
    models: Mapping[str, tuple[ArrayLike, ArrayLike]],
    *,
    n_bins: int = BINS,
    pos_label: Label = None,
    sample_weight: ArrayLike | None = None,
) -> Figure:
    """A reliability diagram for each model, given as {"name": (y_true, probabilities)}."""
    if not isinstance(models, Mapping) or not models:
        raise ValueError('Name each model, as in reliability({"My model": (y_true, scores)}).')
    columns = min(len(models), max(SIZES))
    rows = math.ceil(len(models) / columns)
    width, height = SIZES[columns]
    canvas = Canvas(rows * height, width)
    boxes = (
        box for row in canvas.box.rows(*[1] * rows) for box in row.columns(*[1] * columns, gap=10)
    )
    descriptions = []
    for (name, records), box, colour in zip(models.items(), boxes, cycle(SERIES)):
        curve = calibration_curve(
            *records, n_bins=n_bins, pos_label=pos_label, sample_weight=sample_weight
        )
        draw_reliability(canvas, box, curve, str(name), colour)
        descriptions.append(f"{name}: {describe_reliability(curve)}")
    return canvas.figure(
        f"Reliability diagram. {' '.join(descriptions)}",
        "Each dot is a bin of records with similar scores: above the dashed line the scores were "
        "too low, and below it too high.",
    )


def draw_reliability(
    canvas: Canvas, box: Box, curve: CalibrationCurve, title: str = "", colour: str = ACCENT
) -> Chart:
    """The diagram, over the number of records behind each dot. It needs 240 by 300 pixels."""
    upper = box.inset(bottom=COUNTS_HEIGHT + 8)
    across = Axis("Mean score in the bin")
    chart = Chart(canvas, upper, Axis(format=lambda _: ""), Axis("Share that is positive"), title)
    chart.guide([0, 1], [0, 1])
    scores, shares, fullest = curve.prob_pred, curve.prob_true, curve.counts.max()
    chart.line(scores, shares, colour, width=2)
    for score, share, size in zip(scores, shares, curve.counts / fullest, strict=True):
        chart.dots(score, share, colour, radius=3 + 4 * math.sqrt(size))
    tick = round_step(fullest, 2 if fullest > 1 else 1)
    up = Axis("Records", 0, max(fullest, tick), ticks=(0, tick), format=_brief)
    lower = Box(box.x, chart.plot.bottom + 10, box.width, box.bottom - chart.plot.bottom - 10)
    Chart(canvas, lower, across, up).bars(scores - 0.015, scores + 0.015, curve.counts, colour)
    return chart


def _brief(records: float) -> str:
    """Short enough for a narrow axis.

    >>> _brief(500), _brief(2000), _brief(5e6)
    ('500', '2k', '5M')
    """
    unit, sign = (1e6, "M") if records >= 1e6 else (1e3, "k") if records >= 1e3 else (1, "")
    return count(records / unit) + sign


def describe_reliability(curve: CalibrationCurve) -> str:
    bins = zip(curve.counts.tolist(), curve.prob_pred, curve.prob_true, strict=True)
    return "; ".join(_describe_bin(*each) for each in bins) + "."


def _describe_bin(records: float, score: float, share: float) -> str:
    return f"{plural(records, 'record')} scored about {score:.2f}, {percent(share)} positive"
