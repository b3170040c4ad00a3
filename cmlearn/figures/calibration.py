"""The reliability diagram: what the scores promised against what happened."""

import math
from dataclasses import replace
from itertools import cycle
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.drawing.axis import Axis, round_step
from cmlearn.drawing.canvas import WIDTH, Canvas, Figure, also_for_phones, room
from cmlearn.drawing.chart import Chart
from cmlearn.drawing.geometry import Box
from cmlearn.drawing.palette import ACCENT, SERIES
from cmlearn.drawing.words import count, percent, plural
from cmlearn.figures.curves import Models, require_models
from cmlearn.metrics import CalibrationCurve, Label, calibration_curve, share_interval

BINS = 10
# With this share of the records scored under 0.1, bins of equal width would hide them in one dot.
CROWDED = 0.9
ZERO_TO_ONE = Axis()
COUNTS_HEIGHT = 96
# By the number of diagrams side by side: the figure's width, and the height of a row.
SIZES = {1: (420, 460), 2: (WIDTH, 420), 3: (WIDTH, 320)}


@also_for_phones
def reliability(
    models: Models,
    *,
    n_bins: int = BINS,
    pos_label: Label = None,
    sample_weight: ArrayLike | None = None,
) -> Figure:
    """A reliability diagram for each model, given as {"name": (y_true, probabilities)}."""
    require_models(models)
    columns = min(len(models), max(SIZES)) if room() == WIDTH else 1
    rows = math.ceil(len(models) / columns)
    width, height = SIZES[columns]
    canvas = Canvas(rows * height, width)
    boxes = canvas.box.cells(rows, columns, gap=10, row_gap=16)
    descriptions = []
    for (name, records), box, colour in zip(models.items(), boxes, cycle(SERIES)):
        curve = readable_curve(
            *records, n_bins=n_bins, pos_label=pos_label, sample_weight=sample_weight
        )
        scale = _log_scale(curve) if _crowded(curve) else ZERO_TO_ONE
        chart = draw_reliability(canvas, box, curve, str(name), colour, scale)
        if sample_weight is None:
            _draw_intervals(chart, curve, colour)
        descriptions.append(f"{name}: {describe_reliability(curve)}")
    caption = (
        "Each dot is a bin of records with similar scores: above the dashed line the scores were "
        "too low, and below it too high."
    )
    if sample_weight is None:
        caption += " The band on a dot shows how far it could be out by chance (a 95% interval)."
    return canvas.figure(f"Reliability diagram. {' '.join(descriptions)}", caption)


def readable_curve(
    y_true: ArrayLike, y_prob: ArrayLike, *, n_bins: int = BINS, **keywords: Any
) -> CalibrationCurve:
    """The diagram's dots: from bins of equal width, unless those would hide nearly every record."""
    curve = calibration_curve(y_true, y_prob, n_bins=n_bins, **keywords)
    if _crowded(curve):
        return calibration_curve(y_true, y_prob, n_bins=n_bins, strategy="expected", **keywords)
    return curve


def _crowded(curve: CalibrationCurve) -> bool:
    return bool(curve.counts[curve.prob_pred < 0.1].sum() > CROWDED * curve.counts.sum())


def _log_scale(curve: CalibrationCurve) -> Axis:
    """From a power of ten below every dot up to 1, or to the first one above them all."""
    values = np.append(curve.prob_pred, curve.prob_true)
    powers = np.log10(values[values > 0])
    if not len(powers):
        return ZERO_TO_ONE
    first, last = math.floor(powers.min() - 0.1), min(math.ceil(powers.max() + 0.1), 0)
    return Axis("", 10.0 ** max(first, last - 12), 10.0**last, log=True)


def draw_reliability(
    canvas: Canvas,
    box: Box,
    curve: CalibrationCurve,
    title: str = "",
    colour: str = ACCENT,
    scale: Axis = ZERO_TO_ONE,
) -> Chart:
    """The diagram, over the number of records behind each dot. It needs 240 by 300 pixels."""
    upper = box.inset(bottom=COUNTS_HEIGHT + 8)
    left = 66 if scale.log else 54
    across, up = replace(scale, format=lambda _: ""), replace(scale, label="Share that is positive")
    chart = Chart(canvas, upper, across, up, title, left=left)
    chart.guide([scale.low, scale.high], [scale.low, scale.high])
    scores, shares, fullest = curve.prob_pred, curve.prob_true, curve.counts.max()
    shown = scale.covers(scores) & scale.covers(shares)
    chart.line(scores, np.where(shown, shares, np.nan), colour, width=2)
    for score, share, size in zip(scores, shares, curve.counts / fullest, strict=True):
        chart.dots(score, share, colour, radius=3 + 4 * math.sqrt(size))
    for score, share in zip(scores[~shown], shares[~shown], strict=True):
        chart.marker(score, share, colour)
    tick = round_step(fullest, 2 if fullest > 1 else 1)
    across = replace(scale, label="Mean score in the bin" + " (log scales)" * scale.log)
    up = Axis("Records", 0, max(fullest, tick), ticks=(0, tick), format=_brief)
    lower = Box(box.x, chart.plot.bottom + 10, box.width, box.bottom - chart.plot.bottom - 10)
    middles = chart.x(scores)
    records = Chart(canvas, lower, across, up, left=left)
    records.pixel_bars(middles - 4, middles + 4, curve.counts, colour)
    return chart


def _draw_intervals(chart: Chart, curve: CalibrationCurve, colour: str) -> None:
    """So that a bin of three records is not taken for a fault of the model."""
    bins = zip(curve.prob_true.tolist(), curve.counts.tolist(), strict=True)
    lows, highs = chart.y([share_interval(round(share * n), n) for share, n in bins]).T
    chart.canvas.rects(
        (chart.x(curve.prob_pred) - 2.5, highs, 5, lows - highs), colour, opacity=0.3
    )


def _brief(records: float) -> str:
    """Short enough for a narrow axis.

    >>> _brief(500), _brief(2000), _brief(5e6)
    ('500', '2k', '5M')
    """
    unit, sign = (1e6, "M") if records >= 1e6 else (1e3, "k") if records >= 1e3 else (1, "")
    return count(records / unit) + sign


def describe_reliability(curve: CalibrationCurve) -> str:
    bins = (
        f"{plural(records, 'record')} scored about {score:{'.2f' if score >= 0.01 else '.2g'}}, "
        f"{percent(share)} positive"
        for records, score, share in np.c_[curve.counts, curve.prob_pred, curve.prob_true].tolist()
    )
    return "; ".join(bins) + "."
