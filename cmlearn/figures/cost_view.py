"""One threshold's bill, beside the cheapest: on the cost curve and on the ROC hull."""

import numpy as np

from cmlearn.drawing.axis import plain
from cmlearn.drawing.canvas import Canvas
from cmlearn.drawing.chart import Chart, draw_title
from cmlearn.drawing.figure import Figure
from cmlearn.drawing.palette import ACCENT, INK, NEGATIVE, POSITIVE
from cmlearn.drawing.words import count, plural
from cmlearn.figures.costs import (
    HULL_COLOUR,
    CostCurve,
    Costs,
    describe_cost_curve,
    draw_cost_curve,
    draw_hull,
    label_cost_curve,
    policy,
    price,
)
from cmlearn.figures.geometry import Box
from cmlearn.metrics import ConfusionMatrix, RocCurve


def cost_view(curve: CostCurve, corners: RocCurve, threshold: float) -> Figure:
    m = curve.sweep.at(threshold)
    cost = curve.costs.of(m)
    canvas = Canvas(425)
    charts, bill = canvas.box.rows(316, 74)
    left, right = charts.columns(410, 300)

    chart = draw_cost_curve(canvas, left, curve)
    chart.vertical(threshold)
    chart.marker(threshold, cost, hollow=cost > chart.y_axis.high)
    label_cost_curve(chart, curve)
    chart.label(threshold, cost, f"yours: {price(cost)}", side="above right")

    _draw_roc_space(draw_hull(canvas, right, curve.sweep, corners, "ROC curve"), curve, m)
    items = _draw_bill(canvas, bill, m, curve.costs)
    return canvas.figure(
        f"Cost curve and ROC hull. {items} {describe_cost_curve(curve)}",
        f"Your threshold costs {price(cost)} per record, and the cheapest choice, "
        f"{policy(curve.best.threshold)}, costs {price(curve.lowest)}.",
    )


def _draw_roc_space(chart: Chart, curve: CostCurve, yours: ConfusionMatrix) -> None:
    """With the line of points that would cost the same as the cheapest one."""
    best = curve.best.matrix
    slope = curve.costs.fp_cost * best.negatives / (curve.costs.fn_cost * best.positives)
    fpr = np.clip(best.fpr + (np.array([0, 1]) - best.recall) / slope, 0, 1)
    tpr = best.recall + slope * (fpr - best.fpr)
    chart.line(fpr, tpr, INK, width=1.2)
    chart.marker(best.fpr, best.recall, ACCENT)
    chart.marker(yours.fpr, yours.recall)
    chart.label(best.fpr, best.recall, "cheapest", ACCENT)
    chart.label(yours.fpr, yours.recall, "yours")
    canvas, x, y = chart.canvas, chart.plot.right - 112, chart.plot.bottom - 32
    for down, name, colour in ((y, "hull", HULL_COLOUR), (y + 18, "equal cost", INK)):
        canvas.segments(x, down, x + 22, down, colour, width=1.5)
        canvas.text(x + 28, down, name, colour, size=12, halo=True)


def _draw_bill(canvas: Canvas, box: Box, m: ConfusionMatrix, costs: Costs) -> str:
    """Two bars that share out the total. Returns the same in words."""
    total = costs.of(m) * m.total
    heading = f"Your bill for {plural(m.total, 'record')}: {count(round(total))}"
    rows = draw_title(canvas, box, heading).rows(1, 1, gap=8)
    items = (
        (plural(m.fp, "false alarm"), costs.fp_cost, m.fp * costs.fp_cost, NEGATIVE),
        (plural(m.fn, "miss", "misses"), costs.fn_cost, m.fn * costs.fn_cost, POSITIVE),
    )
    sums = []
    for row, (errors, each, amount, colour) in zip(rows, items, strict=True):
        words, bar = row.columns(240, 480, gap=12)
        sums.append(f"{errors} × {plain(each)} = {count(amount)}")
        canvas.text(words.x, words.centre_y, sums[-1], colour, bold=True, fit=words.width)
        if amount:
            canvas.rect(
                bar._replace(width=bar.width * amount / total), colour, opacity=0.16, stroke=colour
            )
    return f"{heading}, from {' and '.join(sums)}."
