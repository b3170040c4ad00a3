"""A threshold tuned on a sample: what it promises there, and what it costs on fresh records."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cmlearn.drawing.axis import Axis
from cmlearn.drawing.canvas import Canvas
from cmlearn.drawing.chart import Chart
from cmlearn.drawing.figure import Figure
from cmlearn.drawing.palette import DASHES, GRID, INK, MUTED, SERIES
from cmlearn.figures.costs import COST_AXIS, Costs, draw_within, price
from cmlearn.figures.geometry import Box
from cmlearn.metrics import ThresholdCounts

PROMISED, DELIVERED = SERIES[:2]
THRESHOLDS = np.linspace(0, 1, 51).tolist()
COST = Axis(COST_AXIS, 0, 1)


class Tuning(NamedTuple):
    """The threshold that is cheapest on `sample`, and its cost there and on `fresh`."""

    sample: ThresholdCounts
    fresh: ThresholdCounts
    threshold: float
    promised: float
    delivered: float


def optimism(tunings: Sequence[Tuning], shown: int, costs: Costs) -> Figure:
    """One tuning in full, beside the outcome of them all. Scores must lie from 0 to 1."""
    one = tunings[shown]
    size = one.sample.positives + one.sample.negatives
    promised, delivered = np.array([(t.promised, t.delivered) for t in tunings]).T
    canvas = Canvas(390)
    key, charts = canvas.box.rows(18, 340)
    for x, colour, hollow, text in (
        (key.x, PROMISED, True, f"promised, on the {size:,} emails used for tuning"),
        (key.x + 330, DELIVERED, False, "delivered, on all the other emails"),
    ):
        canvas.dots(x + 6, key.centre_y, colour, hollow=hollow)
        canvas.text(x + 18, key.centre_y, text, colour)
    left, right = charts.columns(1, 1)
    _draw_one(canvas, left, one, costs, f"Sample {shown + 1}")
    _draw_all(canvas, right, promised, delivered, shown)
    means = price(promised.mean()), price(delivered.mean())
    return canvas.figure(
        f"Sample {shown + 1}, of {size:,} emails, promises a cost of {price(one.promised)} and "
        f"delivers {price(one.delivered)}. The means are {means[0]} and {means[1]}.",
        f"Tuned on {size:,} emails, a threshold promises {means[0]} per email on average and "
        f"delivers {means[1]}; {np.sum(delivered > promised)} of the {len(tunings)} samples "
        "deliver a higher cost than they promised.",
    )


def _draw_one(canvas: Canvas, box: Box, one: Tuning, costs: Costs, title: str) -> None:
    chart = Chart(canvas, box, Axis("Threshold"), COST, title)
    thresholds = sorted({*THRESHOLDS, one.threshold})
    draw_within(chart, thresholds, costs.along(one.fresh, thresholds), DELIVERED)
    draw_within(chart, thresholds, costs.along(one.sample, thresholds), PROMISED, DASHES[1])
    chart.line([one.threshold] * 2, [one.promised, one.delivered], INK, width=1.5)
    chart.marker(one.threshold, one.delivered, DELIVERED)
    chart.marker(one.threshold, one.promised, PROMISED, hollow=True)
    chart.label(one.threshold, one.promised, price(one.promised), PROMISED, side="below")
    chart.label(one.threshold, one.delivered, price(one.delivered), DELIVERED, side="above")


def _draw_all(
    canvas: Canvas, box: Box, promised: np.ndarray, delivered: np.ndarray, shown: int
) -> None:
    numbers = np.arange(1, len(promised) + 1)
    across = Axis("Sample", 0, len(numbers) + 1)
    chart = Chart(canvas, box, across, COST, f"All {len(numbers)} samples")
    xs = chart.x(numbers)
    canvas.rect(Box(xs[shown] - 5, chart.plot.y, 10, chart.plot.height), GRID, opacity=0.8)
    canvas.segments(xs, chart.y(promised), xs, chart.y(delivered), MUTED)
    series = (("delivered", delivered, DELIVERED), ("promised", promised, PROMISED))
    for row, (name, values, colour) in enumerate(series):
        mean = float(values.mean())
        chart.guide([across.low, across.high], [mean] * 2, colour)
        chart.dots(numbers, values, colour, hollow=name == "promised")
        x, y = chart.plot.right - 4, chart.plot.y + 12 + 18 * row
        canvas.text(x, y, f"mean {name}: {price(mean)}", colour, anchor="end", bold=True, halo=True)
