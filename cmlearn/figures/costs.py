"""What each threshold costs, drawn against the threshold and in ROC space."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.drawing.axis import Axis, plain
from cmlearn.drawing.canvas import Canvas
from cmlearn.drawing.chart import Chart
from cmlearn.drawing.figure import Figure
from cmlearn.drawing.palette import ACCENT, MUTED, SERIES
from cmlearn.figures.geometry import Box
from cmlearn.figures.roc_panel import roc_chart
from cmlearn.figures.sweep import Sweep
from cmlearn.metrics import (
    ConfusionMatrix,
    Label,
    OperatingPoint,
    RocCurve,
    ThresholdCounts,
    best_threshold,
    expected_cost,
    roc_hull,
)

HULL_COLOUR = SERIES[1]
COST_AXIS = "Cost per record"
# With lopsided costs one end of the curve is so high that it would flatten the valley.
BASELINES_SHOWN = 2.5


class Costs(NamedTuple):
    """The price of a false alarm, and of a miss."""

    fp_cost: float
    fn_cost: float

    def of(self, m: ConfusionMatrix) -> float:
        return expected_cost(m, fp_cost=self.fp_cost, fn_cost=self.fn_cost)

    def cheapest(self, y_true: ArrayLike, scores: ArrayLike, label: Label = None) -> OperatingPoint:
        return best_threshold(y_true, scores, **self._asdict(), pos_label=label)

    def along(self, counts: ThresholdCounts, thresholds: Iterable[float]) -> np.ndarray:
        return np.array([self.of(counts.at(threshold)) for threshold in thresholds])

    def baseline(self, counts: ThresholdCounts) -> tuple[float, str]:
        """The cost and the name of the cheaper policy that needs no model."""
        nothing = ConfusionMatrix(tp=0, fp=0, fn=counts.positives, tn=counts.negatives)
        everything = counts.at(-math.inf)
        return min((self.of(nothing), "flag nothing"), (self.of(everything), "flag everything"))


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


def draw_hull(canvas: Canvas, box: Box, sweep: Sweep, corners: RocCurve, title: str = "") -> Chart:
    """The ROC curve, with its hull stretched over it."""
    chart = roc_chart(canvas, box, title)
    chart.line(*sweep.roc, ACCENT)
    chart.line(corners.fpr, corners.tpr, HULL_COLOUR, width=1.5)
    chart.dots(corners.fpr, corners.tpr, HULL_COLOUR)
    return chart


def hull(y_true: ArrayLike, scores: ArrayLike, *, pos_label: Label = None) -> Figure:
    """A ROC curve and its hull. Up to eight corners are labelled with their thresholds."""
    corners = roc_hull(y_true, scores, pos_label=pos_label)
    canvas = Canvas(380, width=410)
    chart = draw_hull(canvas, canvas.box, Sweep(y_true, scores, pos_label=pos_label), corners)
    inner = np.column_stack(corners)[1:-1]
    named = inner[:: math.ceil(len(inner) / 8) or 1].tolist()
    for fpr, tpr, threshold in named:
        chart.label(fpr, tpr, f"{threshold:.4g}", HULL_COLOUR, side="above left")
    listed = "".join(f" Threshold {t:.4g} is at ({x:.3g}, {y:.3g})." for x, y, t in named)
    return canvas.figure(
        f"A ROC curve and its hull, which has {len(corners.fpr)} corners.{listed}",
        "The thin line is the hull, and the numbers are the thresholds at its corners.",
    )
