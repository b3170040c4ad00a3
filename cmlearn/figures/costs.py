"""What each threshold costs, drawn against the threshold."""

import math

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.drawing.axis import Axis, plain
from cmlearn.drawing.canvas import Canvas, Figure
from cmlearn.drawing.chart import Chart
from cmlearn.drawing.geometry import Box
from cmlearn.drawing.palette import ACCENT, MUTED
from cmlearn.figures.sweep import Sweep
from cmlearn.metrics import (
    Costs,
    Label,
    OperatingPoint,
)

COST_AXIS = "Cost per record"
# With lopsided costs one end of the curve is so high that it would flatten the valley.
BASELINES_SHOWN = 2.5


class CostCurve:
    """The cost at a sweep's round thresholds and at `best`, worked out once for any repaint."""

    def __init__(self, sweep: Sweep, costs: Costs, best: OperatingPoint) -> None:
        self.sweep, self.costs, self.best = sweep, costs, best
        self.lowest = costs.of(best.matrix)
        self.thresholds = sorted({*sweep.stops, best.threshold})
        self.heights = costs.along(sweep.counts, self.thresholds)


def price(cost: float) -> str:
    """Three significant figures, since a cost has no natural scale.

    >>> price(0.39719), price(12345.6), price(0)
    ('0.397', '12,300', '0')
    """
    return plain(float(f"{cost:.3g}"))


def policy(threshold: float) -> str:
    """A threshold in words.

    >>> policy(0.866356), policy(math.inf)
    ('threshold 0.866356', 'flagging nothing')
    """
    return "flagging nothing" if threshold == math.inf else f"threshold {plain(threshold)}"


def draw_within(
    chart: Chart, xs: ArrayLike, heights: np.ndarray, colour: str, dash: str | None = None
) -> None:
    """A line that ends where it leaves the top of the chart, instead of running along it."""
    inside = heights <= chart.y_axis.high
    beside = np.append(inside[1:], False) | np.append(False, inside[:-1])
    chart.line(xs, np.where(inside | beside, heights, np.nan), colour, dash=dash)


def draw_cost_curve(
    canvas: Canvas, box: Box, curve: CostCurve, title: str = "Cost at each threshold"
) -> Chart:
    """The curve, its lowest point, and the level line of doing without a model."""
    baseline, _ = curve.costs.baseline(curve.sweep.counts)
    top = min(1.1 * curve.heights.max(), BASELINES_SHOWN * baseline or math.inf) or 1
    across = curve.sweep.axis
    chart = Chart(canvas, box, across, Axis(COST_AXIS, 0, top), title, left=62)
    chart.guide([across.low, across.high], [baseline] * 2)
    draw_within(chart, curve.thresholds, curve.heights, ACCENT)
    chart.marker(curve.best.threshold, curve.lowest, ACCENT)
    return chart


def label_cost_curve(chart: Chart, curve: CostCurve) -> None:
    baseline, name = curve.costs.baseline(curve.sweep.counts)
    middle = (chart.x_axis.low + chart.x_axis.high) / 2
    far_end = chart.x_axis.high if curve.best.threshold < middle else chart.x_axis.low
    chart.label(far_end, baseline, name, MUTED, side="above", bold=False)
    cheapest = f"cheapest: {price(curve.lowest)}"
    chart.label(curve.best.threshold, curve.lowest, cheapest, ACCENT, side="below")


def describe_cost_curve(curve: CostCurve) -> str:
    baseline, name = curve.costs.baseline(curve.sweep.counts)
    return (
        f"With a false alarm at {plain(curve.costs.fp_cost)} and a miss at "
        f"{plain(curve.costs.fn_cost)}, {policy(curve.best.threshold)} is cheapest on these "
        f"records: {price(curve.lowest)} per record, against {price(baseline)} if you {name}."
    )


def cost_curve(
    y_true: ArrayLike,
    scores: ArrayLike,
    *,
    fp_cost: float,
    fn_cost: float,
    pos_label: Label = None,
) -> Figure:
    """The mean cost per record against the threshold."""
    costs = Costs(fp_cost, fn_cost)
    sweep = Sweep(y_true, scores, pos_label=pos_label, score_name="Threshold")
    return cost_figure(CostCurve(sweep, costs, costs.cheapest(y_true, scores, pos_label)))


def cost_figure(curve: CostCurve) -> Figure:
    canvas = Canvas(320, width=640)
    label_cost_curve(draw_cost_curve(canvas, canvas.box, curve, title=""), curve)
    summary = describe_cost_curve(curve)
    return canvas.figure(f"Cost against threshold, lowest at {price(curve.lowest)}.", summary)
