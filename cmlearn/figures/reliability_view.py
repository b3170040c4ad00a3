"""A reliability diagram, beside what poor calibration does to the metrics and to a decision."""

import numpy as np

from cmlearn.drawing.axis import Axis, plain
from cmlearn.drawing.canvas import Canvas
from cmlearn.drawing.chart import Chart
from cmlearn.drawing.figure import Figure
from cmlearn.drawing.palette import ACCENT, MUTED
from cmlearn.drawing.words import decimal, percent, plural
from cmlearn.figures.calibration import describe_reliability, draw_reliability
from cmlearn.figures.costs import COST_AXIS, policy
from cmlearn.figures.geometry import Box
from cmlearn.figures.readouts import Reading, describe_readings, draw_readouts
from cmlearn.metrics import (
    Array,
    best_threshold,
    brier_score,
    calibration_curve,
    cost_threshold,
    expected_cost,
    log_loss,
    threshold_counts,
)

COSTS = {"fp_cost": 4, "fn_cost": 1}
THRESHOLDS = np.arange(51) / 50


def reliability_view(y_true: Array, scores: Array, auc: float, n_bins: int) -> Figure:
    """It marks the bin whose gap, squared and counted once a record, is largest."""
    curve = calibration_curve(y_true, scores, n_bins=n_bins)
    canvas = Canvas(450)
    left, right = canvas.box.columns(400, 306, gap=34)
    meters, costs = right.rows(172, 248, gap=10)
    chart = draw_reliability(canvas, left, curve, "Reliability diagram")
    worst = np.argmax(curve.counts * (curve.prob_true - curve.prob_pred) ** 2)
    score, share = curve.prob_pred[worst], curve.prob_true[worst]
    chart.line([score, score], [score, share], MUTED, width=1.5)
    chart.marker(score, share)
    corners = chart.plot.inset(12, 22, 12, 22)
    canvas.text(corners.x, corners.y, "scores too low", MUTED, halo=True)
    canvas.text(corners.right, corners.bottom, "scores too high", MUTED, anchor="end", halo=True)
    metrics = [
        Reading("AUC", auc, "Higher is better", MUTED),
        Reading("Brier score", brier_score(y_true, scores), "Lower is better"),
        Reading("Log loss", log_loss(y_true, scores), "Lower is better, and it can pass 1"),
    ]
    draw_readouts(canvas, meters.inset(right=12), metrics)
    decision = _draw_costs(canvas, costs, y_true, scores)
    return canvas.figure(
        f"Reliability diagram: {describe_reliability(curve)} "
        f"{describe_readings(metrics)} {decision}",
        f"In the marked bin of {plural(curve.counts[worst], 'record')}, the scores promise that "
        f"{percent(score)} are positive, and {percent(share)} really are.",
    )


def _draw_costs(canvas: Canvas, box: Box, y_true: Array, scores: Array) -> str:
    """The cost of each threshold. It marks the break-even one, and the cheapest if that differs."""
    counts = threshold_counts(y_true, scores)
    best = best_threshold(y_true, scores, fp_cost=COSTS["fp_cost"], fn_cost=COSTS["fn_cost"])
    lowest = expected_cost(best.matrix, **COSTS)
    thresholds = np.union1d(THRESHOLDS, best.threshold)
    costs = np.array([expected_cost(counts.at(t), **COSTS) for t in thresholds.tolist()])
    threshold = cost_threshold(**COSTS)
    cost = expected_cost(counts.at(threshold), **COSTS)
    up = Axis(COST_AXIS, 0, max(2 * expected_cost(counts.at(np.inf), **COSTS), 1.2 * cost))
    title = f"If a false alarm costs {COSTS['fp_cost']} and a miss {COSTS['fn_cost']}"
    chart = Chart(canvas, box, Axis("Threshold"), up, title)
    chart.line(thresholds, np.where(costs <= up.high, costs, np.nan), ACCENT)
    summary = f"{title}, a threshold of {plain(threshold)} costs {decimal(cost)} a record."
    chart.marker(threshold, cost)
    if lowest < cost:
        chart.marker(best.threshold, lowest, ACCENT)
        chart.label(best.threshold, lowest, "cheapest", ACCENT, side="below")
        summary += f" The cheapest is {policy(best.threshold)}, at {decimal(lowest)}."
    chart.label(threshold, cost, f"{decimal(cost)} at {plain(threshold)}", side="above")
    return summary
