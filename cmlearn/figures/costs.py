"""What each threshold costs, drawn against the threshold."""

import math

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.drawing.axis import Axis, plain
from cmlearn.drawing.canvas import Canvas, Figure, also_for_phones
from cmlearn.drawing.chart import TICK_SIZE, Chart
from cmlearn.drawing.geometry import Box, text_width
from cmlearn.drawing.palette import ACCENT, MUTED
from cmlearn.drawing.words import percent
from cmlearn.figures.sweep import Sweep, score_axis, short_threshold
from cmlearn.metrics import CostCurve, Costs, Label, fraction, net_benefit

COST_AXIS = "Cost per record"
# With lopsided costs one end of the curve is so high that it would flatten the valley.
BASELINES_SHOWN = 2.5


def cost_curve(
    y_true: ArrayLike, scores: ArrayLike, *, fp_cost: float, fn_cost: float, pos_label: Label = None
) -> Figure:
    """The mean cost per record against the threshold."""
    costs, counts = Costs(fp_cost, fn_cost), Sweep(y_true, scores, pos_label=pos_label).counts
    best = costs.cheapest(y_true, scores, pos_label)
    best = best._replace(threshold=short_threshold(counts, best.threshold))
    return cost_figure(CostCurve(counts, costs, best))


@also_for_phones
def decision_curve(
    y_true: ArrayLike, y_prob: ArrayLike, *, up_to: float = 0.5, pos_label: Label = None
) -> Figure:
    """The model's net benefit at each threshold, beside flagging everything and nothing."""
    thresholds = np.linspace(0, fraction(up_to, "up_to"), 101)
    model, everything = (
        net_benefit(y_true, forecast, thresholds, pos_label=pos_label)
        for forecast in (y_prob, np.ones(np.shape(y_true)))
    )
    canvas, prevalence = Canvas(320, width=640), everything[0] or 1
    up = Axis("Net benefit", -0.15 * prevalence, 1.1 * prevalence)
    chart = Chart(canvas, canvas.box, Axis("Threshold", 0, up_to), up, left=62)
    chart.guide([0, up_to], [0, 0])
    chart.line(thresholds, everything, MUTED)
    chart.line(thresholds, model, ACCENT)
    halfway = int(np.abs(everything - prevalence / 2).argmin())
    chart.label(thresholds[80], model[80], "use the model", ACCENT, side="above")
    chart.label(
        thresholds[halfway], everything[halfway], "flag everything", MUTED, side="below left"
    )
    chart.label(thresholds[10], 0, "flag nothing", MUTED, side="above")
    ahead = percent(np.mean(model > np.maximum(everything, 0)))
    summary = f"The model beats both simple policies at {ahead} of these thresholds."
    return canvas.figure(f"Net benefit against thresholds from 0 to {plain(up_to)}.", summary)


@also_for_phones
def cost_figure(curve: CostCurve) -> Figure:
    canvas = Canvas(320, width=640)
    across = score_axis(curve.counts, "Threshold", including=curve.best.threshold)
    label_cost_curve(draw_cost_curve(canvas, canvas.box, curve, across, title=""), curve)
    summary = describe_cost_curve(curve)
    return canvas.figure(f"Cost against threshold, lowest at {price(curve.lowest)}.", summary)


def draw_cost_curve(
    canvas: Canvas, box: Box, curve: CostCurve, across: Axis, title: str = "Cost at each threshold"
) -> Chart:
    """The curve, its lowest point, and the level line of doing without a model."""
    # The cost jumps at each score. Counted at every pixel, a jump is drawn upright and in place.
    thresholds = np.union1d(across.spaced(int(box.width)), curve.best.threshold)
    heights = curve.costs.along(curve.counts, thresholds)
    corners = np.r_[True, (heights[:-2] != heights[1:-1]) | (heights[1:-1] != heights[2:]), True]
    corners[-2] = True  # the end of the axis, if the cheapest threshold is infinity
    baseline, _ = curve.costs.baseline(curve.counts)
    top = min(1.1 * max(heights.max(), baseline), BASELINES_SHOWN * baseline or math.inf) or 1
    up = Axis(COST_AXIS, 0, top)
    widest = max(text_width(plain(tick), TICK_SIZE) for tick in up.tick_values())
    chart = Chart(canvas, box, across, up, title, left=max(62, widest + 26))
    chart.guide([across.low, across.high], [baseline] * 2)
    chart.line(thresholds[corners], heights[corners], ACCENT)
    chart.marker(curve.best.threshold, curve.lowest, ACCENT)
    return chart


def label_cost_curve(chart: Chart, curve: CostCurve) -> None:
    baseline, name = curve.costs.baseline(curve.counts)
    across, threshold = chart.x_axis, curve.best.threshold
    far_end = across.high if across.position(threshold) < 0.5 else across.low
    chart.label(far_end, baseline, name, MUTED, side="above", bold=False)
    off_the_axis = "" if across.covers(threshold) else f", {policy(threshold)}"
    cheapest = f"cheapest: {price(curve.lowest)}{off_the_axis}"
    chart.label(threshold, curve.lowest, cheapest, ACCENT, side="below")


def describe_cost_curve(curve: CostCurve) -> str:
    """With as many digits as it takes to show a saving."""
    baseline, name = curve.costs.baseline(curve.counts)
    digits = next((n for n in range(3, 10) if price(curve.lowest, n) != price(baseline, n)), 3)
    lowest, without = price(curve.lowest, digits), price(baseline, digits)
    return (
        f"With a false alarm at {plain(curve.costs.fp_cost)} and a miss at "
        f"{plain(curve.costs.fn_cost)}, {policy(curve.best.threshold)} is cheapest on these "
        f"records: {lowest} per record, against {without} if you {name}."
    )


def price(cost: float, digits: int = 3) -> str:
    """To significant figures, since a cost has no natural scale.

    >>> price(0.39719), price(12345.6), price(0)
    ('0.397', '12,300', '0')
    """
    return plain(float(f"{cost:.{digits}g}"))


def policy(threshold: float) -> str:
    """A threshold in words.

    >>> policy(0.866356), policy(math.inf)
    ('threshold 0.866356', 'flagging nothing')
    """
    return "flagging nothing" if threshold == math.inf else f"threshold {plain(threshold)}"
