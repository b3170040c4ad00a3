"""A widget for calibration."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.drawing.axis import Axis, plain
from cmlearn.drawing.canvas import FINGER, Canvas, side_by_side
from cmlearn.drawing.chart import Chart
from cmlearn.drawing.geometry import Box
from cmlearn.drawing.palette import ACCENT, MUTED
from cmlearn.drawing.words import decimal, percent, plural
from cmlearn.figures.calibration import BINS, describe_reliability, draw_reliability
from cmlearn.figures.costs import COST_AXIS, policy
from cmlearn.figures.readouts import Reading, describe_readings, draw_readouts
from cmlearn.metrics import (
    Array,
    CalibrationCurve,
    Costs,
    Label,
    brier_score,
    calibration_curve,
    cost_threshold,
    log_loss,
    read_positives,
    read_probabilities,
    roc_auc,
    threshold_counts,
)
from cmlearn.widgets.controls import Slider, own_records
from cmlearn.widgets.explorer import Explorer, Region, Scene
from cmlearn.widgets.grips import along_curve

BOLDNESS = (0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.8, 1, 1.2, 1.4, 1.6, 1.8, 2, 2.5, 3, 3.5, 4)
LEANS = (0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 7, 10)
# The scores by which the curve is held. Boldness never moves 0.5, so that one sets the lean.
HELD_AT = {"lean": (0.5, LEANS), "boldness": (0.7, BOLDNESS)}

COSTS = Costs(fp_cost=4, fn_cost=1)
THRESHOLDS = np.arange(51) / 50


def reliability_explorer(
    y_true: ArrayLike | None = None, scores: ArrayLike | None = None, *, pos_label: Label = None
) -> Explorer:
    """Bend probabilities without changing their order, and see which metrics notice.

    With no records it shows made-up ones that start out calibrated.
    """
    labels, given = own_records(y_true, scores) or _calibrated_records()
    positive = read_positives(labels, pos_label)
    probabilities = read_probabilities(given, "scores", len(positive))
    # Measured before bending, which keeps the order but can round scores near 1 into ties.
    auc = roc_auc(positive, probabilities)
    return Explorer(
        partial(reliability_view, positive, probabilities, auc),
        boldness=Slider("Boldness", 1, BOLDNESS),
        lean=Slider("Lean to positive", 1, LEANS),
        bins=Slider("Bins", BINS, (2, 3, 5, 15, 20, 30)),
    )


def bend(probabilities: Array, boldness: float, lean: float) -> Array:
    """Raise the odds to the power `boldness`, then multiply them by `lean`.

    >>> bend(np.array([0, 0.5, 0.75, 1]), boldness=2, lean=1)
    array([0. , 0.5, 0.9, 1. ])
    """
    in_favour = lean * probabilities**boldness
    return in_favour / (in_favour + (1 - probabilities) ** boldness)


def _calibrated_records() -> tuple[Array, Array]:
    """Fifty records at each of 0.02, 0.04 and so on, with exactly that share of them positive."""
    positives, place = np.divmod(np.arange(50, 50 * 50), 50)
    return place < positives, positives / 50


def reliability_view(y_true: Array, given: Array, auc: float, bins: int, **bending: float) -> Scene:
    """It marks the bin whose gap, squared and counted once a record, is largest."""
    scores = bend(given, **bending)
    curve = calibration_curve(y_true, scores, n_bins=bins)
    canvas, left, right = side_by_side(450, 400, 306, gap=34)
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
    figure = canvas.figure(
        f"Reliability diagram: {describe_reliability(curve)} "
        f"{describe_readings(metrics)} {decision}",
        f"In the marked bin of {plural(curve.counts[worst], 'record')}, the scores promise that "
        f"{percent(score)} are positive, and {percent(share)} really are.",
    )
    return Scene(figure, [_hold_curve(chart, curve, bending, name) for name in HELD_AT])


def _hold_curve(
    chart: Chart, curve: CalibrationCurve, bending: dict[str, float], name: str
) -> Region:
    """Bending changes no label, so a point of the curve moves only sideways."""
    given, stops = HELD_AT[name]

    def score_at(setting: float) -> float:
        return bend(np.array(given), **bending | {name: setting}).item()

    share = np.interp(score_at(bending[name]), curve.prob_pred, curve.prob_true)
    hint = "Drag a ring sideways: the lower one for the lean, the upper one for boldness."
    grip = along_curve(chart, name, bending[name], stops, lambda at: (score_at(at), share), hint)
    return grip._replace(
        box=chart.plot._replace(y=float(chart.y(share)) - FINGER / 2, height=FINGER)
    )


def _draw_costs(canvas: Canvas, box: Box, y_true: Array, scores: Array) -> str:
    """The cost of each threshold. It marks the break-even one, and the cheapest if that differs."""
    counts = threshold_counts(y_true, scores)
    best, threshold = COSTS.cheapest(y_true, scores), cost_threshold(**COSTS._asdict())
    lowest, cost = COSTS.of(best.matrix), COSTS.of(counts.at(threshold))
    up = Axis(COST_AXIS, 0, max(2 * COSTS.of(counts.at(np.inf)), 1.2 * cost))
    title = f"If a false alarm costs {COSTS.fp_cost} and a miss {COSTS.fn_cost}"
    chart = Chart(canvas, box, Axis("Threshold"), up, title)
    thresholds = np.union1d(THRESHOLDS, best.threshold)
    chart.line(thresholds, COSTS.along(counts, thresholds), ACCENT)
    digits = next((n for n in range(3, 10) if decimal(cost, n) != decimal(lowest, n)), 3)
    summary = f"{title}, a threshold of {plain(threshold)} costs {decimal(cost, digits)} a record."
    chart.marker(threshold, cost)
    if lowest < cost:
        chart.marker(best.threshold, lowest, ACCENT)
        chart.label(best.threshold, lowest, "cheapest", ACCENT, side="below")
        summary += f" The cheapest is {policy(best.threshold)}, at {decimal(lowest, digits)}."
    chart.label(threshold, cost, f"{decimal(cost, digits)} at {plain(threshold)}", side="above")
    return summary
