"""AUC as the share of positive-negative pairs that the scores put in the right order."""

import numpy as np

from cmlearn.drawing.axis import Axis
from cmlearn.drawing.canvas import Canvas
from cmlearn.drawing.chart import Chart
from cmlearn.drawing.figure import Figure
from cmlearn.drawing.palette import ACCENT, GRID, INK, MUTED, NEGATIVE, POSITIVE
from cmlearn.drawing.words import count, decimal
from cmlearn.figures.geometry import Box
from cmlearn.figures.readouts import Reading, draw_readouts
from cmlearn.metrics import roc_auc, roc_curve

# The corners of the filled part of a square, by the sign of positive minus negative.
SHAPES = {1: ([0, 1, 1, 0], [0, 0, 1, 1]), 0: ([0, 1, 1], [0, 0, 1]), -1: ([], [])}
MEANINGS = {
    1: "the positive scores higher",
    0: "a tie, which counts half",
    -1: "the negative scores higher",
}


def pairs_view(positives: np.ndarray, negatives: np.ndarray) -> Figure:
    """Ten or so scores of each class, from 0 to 100, all different within a class."""
    positives, negatives = np.sort(positives)[::-1], np.sort(negatives)[::-1]
    records = np.repeat([1, 0], [len(positives), len(negatives)]), np.append(positives, negatives)
    order, auc = np.sign(positives[:, None] - negatives), roc_auc(*records)
    tally = {sign: int(np.sum(order == sign)) for sign in SHAPES}
    canvas = Canvas(410)
    left, right = canvas.box.columns(320, 390, gap=30)
    scores, key, meter = left.rows(180, 96, 60, gap=24)
    _draw_scores(canvas, scores, positives, negatives)
    _draw_key(canvas, key.inset(left=20), tally)
    draw_readouts(
        canvas, meter.inset(20, 0, 12), [Reading("AUC", auc, "The filled share of the grid")]
    )
    grid = _draw_grid(canvas, right, positives, negatives, order)
    grid.line(*roc_curve(*records)[:2], INK)
    ties = f" and ties in {count(tally[0])} more, at half each" if tally[0] else ""
    worse = ": worse than guessing" if auc < 0.5 else ""
    counted = (
        f"The positive outscores the negative in {count(tally[1])} of {order.size} pairs{ties}"
    )
    return canvas.figure(
        f"A grid of every positive against every negative. {counted}. AUC {decimal(auc)}.",
        f"{counted}, so the area under the ROC curve (the heavy line) is {decimal(auc)}{worse}.",
    )


def _draw_scores(canvas: Canvas, box: Box, positives: np.ndarray, negatives: np.ndarray) -> None:
    chart = Chart(canvas, box, Axis("Score", 0, 100), Axis(ticks=()), "Made-up scores", left=20)
    for name, scores, height, colour in (
        ("Negatives", negatives, 0.66, NEGATIVE),
        ("Positives", positives, 0.18, POSITIVE),
    ):
        chart.dots(scores, height, colour, radius=4)
        x, y = float(chart.x(scores.mean())), float(chart.y(height)) - 18
        canvas.text(x, y, name, colour, anchor="middle", bold=True, halo=True)


def _draw_key(canvas: Canvas, box: Box, tally: dict[int, int]) -> None:
    for sign, row in zip(SHAPES, box.rows(1, 1, 1, gap=6), strict=True):
        square = row._replace(width=row.height).inset(0, 2, 4, 2)
        canvas.rect(square, stroke=MUTED, width=1)
        xs, ys = np.array(SHAPES[sign]) * square.width
        canvas.polygon(square.x + xs, square.bottom - ys, ACCENT, opacity=0.5)
        canvas.text(row.x + 62, row.centre_y, count(tally[sign]), size=16, anchor="end", bold=True)
        canvas.text(row.x + 70, row.centre_y, MEANINGS[sign])


def _draw_grid(
    canvas: Canvas, box: Box, positives: np.ndarray, negatives: np.ndarray, order: np.ndarray
) -> Chart:
    axes = Axis(ticks=()), Axis(ticks=())
    chart = Chart(canvas, box.inset(bottom=42), *axes, "One square for each pair", square=True)
    plot = chart.plot
    xs, ys = (np.linspace(0, 1, len(scores) + 1) for scores in (negatives, positives))
    for sign, (across, up) in SHAPES.items():
        rows, columns = np.nonzero(order == sign)
        # A NaN ends each shape, so that they all make one path.
        corners_x = xs[columns, None] + np.append(across, np.nan) * xs[1]
        corners_y = ys[rows, None] + np.append(up, np.nan) * ys[1]
        canvas.polygon(chart.x(corners_x.ravel()), chart.y(corners_y.ravel()), ACCENT, opacity=0.5)
    canvas.segments(chart.x(xs), plot.y, chart.x(xs), plot.bottom, GRID)
    canvas.segments(plot.x, chart.y(ys), plot.right, chart.y(ys), GRID)
    for x, score in zip(chart.x(xs + xs[1] / 2), negatives, strict=False):
        canvas.text(x, plot.bottom + 14, count(score), NEGATIVE, size=12, anchor="middle")
    for y, score in zip(chart.y(ys + ys[1] / 2), positives, strict=False):
        canvas.text(plot.x - 8, y, count(score), POSITIVE, size=12, anchor="end")
    canvas.text(plot.centre_x, plot.bottom + 34, "The negative's score", NEGATIVE, anchor="middle")
    canvas.text(
        box.x + 8, plot.centre_y, "The positive's score", POSITIVE, anchor="middle", upright=True
    )
    return chart
