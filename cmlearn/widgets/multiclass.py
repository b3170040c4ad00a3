"""Widgets for more than two classes."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from cmlearn import datasets
from cmlearn.drawing.axis import Axis, multiples
from cmlearn.drawing.canvas import Canvas, side_by_side
from cmlearn.drawing.chart import Chart, draw_title
from cmlearn.drawing.geometry import Box
from cmlearn.drawing.palette import INK, MUTED
from cmlearn.drawing.words import count, decimal, percent, plural
from cmlearn.figures.handwriting import COLUMNS, PITCH, PIXEL, abreast, draw_images
from cmlearn.figures.multiclass import HeatMap, describe_classes
from cmlearn.figures.readouts import Reading, describe_readings, draw_readouts
from cmlearn.metrics import Array, ConfusionMatrix, Metric, MulticlassMatrix, multiclass_matrix
from cmlearn.widgets.controls import Choice, Slider
from cmlearn.widgets.explorer import Explorer, Region, Scene
from cmlearn.widgets.grips import along_curve

AVERAGED = (ConfusionMatrix.f1, ConfusionMatrix.precision, ConfusionMatrix.recall)
ROWS = 4
FRAUDS, RECALLS = range(10, 201, 10), multiples(0.1, 0, 10)


def digit_confusions() -> Explorer:
    """Tap a cell of the digits' matrix, and see the handwriting that fell into it."""
    digits = datasets.digits()
    (commonest,) = multiclass_matrix(digits.y_true, digits.y_pred).top_confusions(1)
    return Explorer(
        partial(digit_view, digits),
        actual=Slider("Actual digit", int(commonest.actual), range(10), hidden=True),
        predicted=Slider("Predicted digit", int(commonest.predicted), range(10), hidden=True),
        model=Choice("Model", {"Weak": "y_pred", "Strong": "y_pred_strong"}),
        normalise=Choice("Show", {"Counts": None, "Row shares": "true", "Column shares": "pred"}),
    )


def averaging_explorer() -> Explorer:
    """Change one class's size and recall, and see which averages notice."""
    return Explorer(
        averaging_view,
        frauds=Slider("Fraud messages", 10, FRAUDS),
        recall=Slider("Fraud found", 0.2, RECALLS, percent=True),
        metric=Choice("Metric", {metric.title: metric for metric in AVERAGED}),
    )


def help_desk(frauds: int, recall: float) -> MulticlassMatrix:
    """Made-up messages. Most of the missed frauds are taken for refunds."""
    found = round(frauds * recall)
    as_orders = (frauds - found) // 8
    fraud_row = [as_orders, frauds - found - as_orders, found]
    return MulticlassMatrix([[63, 5, 2], [4, 15, 1], fraud_row], ["order", "refund", "fraud"])


def digit_view(
    digits: datasets.Digits, model: str, actual: int, predicted: int, normalise: str | None
) -> Scene:
    images, y_true, y_pred = digits.images, digits.y_true, getattr(digits, model)
    m = multiclass_matrix(y_true, y_pred)
    heat_map = HeatMap(m, normalise)
    canvas, left, right = side_by_side(
        440, 410, COLUMNS * PITCH, gap=40, stacked=(heat_map.height_for_fingers, None)
    )
    grid = heat_map.draw(canvas, left, selected=(actual, predicted), for_fingers=canvas.narrow)
    in_cell = images[(y_true == actual) & (y_pred == predicted)]
    gallery, comparison = right.rows(290, 110, gap=20)
    _draw_gallery(canvas, draw_title(canvas, gallery, f"{actual}s read as {predicted}"), in_cell)
    typical = {digit: images[y_true == digit].mean(axis=0) for digit in (actual, predicted)}
    comparison = draw_title(canvas, comparison, "To compare: the average real digit")
    draw_images(canvas, comparison, np.rint(list(typical.values())))
    for place, digit in enumerate(typical):
        x, y = comparison.x + place * PITCH + 4 * PIXEL, comparison.y + PITCH + 4
        canvas.text(x, y, str(digit), anchor="middle")
    of_row, of_column = (m.normalised(over)[actual, predicted] for over in ("true", "pred"))
    figure = canvas.figure(
        f"{describe_classes(m)} Beside it is the handwriting of {actual}s read as {predicted}: "
        f"{plural(len(in_cell), 'image')}.",
        f"The ringed cell holds {plural(len(in_cell), 'image')}: {percent(of_row)} of the "
        f"{count(m.actual_totals[actual])} real {actual}s (its row), and {percent(of_column)} of "
        f"the {count(m.predicted_totals[predicted])} images read as {predicted} (its column).",
    )
    digits_shown = len(m.labels)

    def cell_at(x: float, y: float) -> dict[str, float]:
        across, down = (x - grid.x) / grid.width, (y - grid.y) / grid.height
        return {"predicted": int(across * digits_shown), "actual": int(down * digits_shown)}

    hint, keys = "Tap or click a cell.", ("predicted", "actual")
    return Scene(figure, [Region(grid, cell_at, drag=False, hint=hint, keys=keys)])


def _draw_gallery(canvas: Canvas, box: Box, images: Array) -> None:
    shown = images[: abreast(box) * ROWS]
    draw_images(canvas, box, shown)
    if not len(images):
        canvas.text(box.x, box.y + 12, "None: this model never did that.", MUTED)
    elif len(shown) < len(images):
        note = f"The first {len(shown)} of {len(images)}"
        canvas.text(box.x, box.y + ROWS * PITCH + 6, note, MUTED, size=12)


def averaging_view(frauds: int, recall: float, metric: Metric) -> Scene:
    """A class's 0/0 counts as 0, as it does in the library's averages."""
    m, name = help_desk(frauds, recall), metric.title
    values, macro, weighted, micro = (
        m.average(metric, how, zero_division=0) for how in (None, "macro", "weighted", "micro")
    )
    canvas, left, right = side_by_side(450, 270, 430, gap=40)
    table, meters = left.rows(290, 110, gap=24)
    table = table._replace(width=min(table.width, 270))
    HeatMap(m).draw(canvas, draw_title(canvas, table, "Made-up help desk messages"))
    pooled = [
        Reading(f"Micro {name}", micro, "All classes' counts, pooled", MUTED),
        Reading("Accuracy", m.accuracy, f"{count(sum(m.hits))} of {count(m.total)}", MUTED),
    ]
    draw_readouts(canvas, meters, pooled)
    upper, lower = right.rows(1, 1, gap=14)
    bars = dict(zip(map(str, m.labels), values, strict=True))
    up = Axis(name, 0, 1.15, ticks=(0, 0.5, 1))
    charts = []
    for box, weights, average, heading in (
        (upper, np.ones(len(bars)), macro, "Macro {}: every class counts alike"),
        (lower, m.actual_totals, weighted, "Weighted {}: big classes count for more"),
    ):
        title = heading.replace("count for more", "lead") if canvas.narrow else heading
        box = draw_title(canvas, box, title.format(f"{name} {decimal(average)}"))
        chart = _draw_weighted_bars(canvas, box, up, bars, weights)
        chart.line([0, 1], [average, average], INK, width=2, dash="8 5")
        charts.append(chart)
    readings = [Reading(f"{name} of {label}", value) for label, value in bars.items()]
    readings += [Reading("macro", macro), Reading("weighted", weighted), *pooled]
    weakest = int(values.argmin())
    figure = canvas.figure(
        f"{describe_classes(m)} {describe_readings(readings)}",
        f"The weakest class, {m.labels[weakest]}, scores {decimal(values[weakest])} and has "
        f"{percent(1 / len(bars))} of the say in the macro average, against "
        f"{percent(m.actual_totals[weakest] / m.total)} in the weighted one.",
    )

    def top(found: float) -> tuple[float, float]:
        return 0.96, help_desk(frauds, found).average(metric, None, zero_division=0)[-1]

    def edge(messages: int) -> tuple[float, float]:
        return 1 - messages / (m.total - frauds + messages), 0

    hint = "Drag the fraud bar by a ring: up to find more, or left to make fraud commoner."
    taller = along_curve(charts[0], "recall", recall, RECALLS, top, hint)
    return Scene(figure, [taller, along_curve(charts[1], "frauds", frauds, FRAUDS, edge, hint)])


def _draw_weighted_bars(
    canvas: Canvas, box: Box, up: Axis, bars: dict[str, float], weights: ArrayLike
) -> Chart:
    edges = np.append(0, np.cumsum(weights)) / np.sum(weights)
    middles = ((edges[:-1] + edges[1:]) / 2).tolist()
    across = Axis(ticks=middles, format=dict(zip(middles, bars, strict=True)).__getitem__)
    chart = Chart(canvas, box, across, up)
    chart.bars(edges[:-1] + 0.004, edges[1:] - 0.004, list(bars.values()))
    for middle, value in zip(middles, bars.values(), strict=True):
        chart.note(middle, value, decimal(value, 2), lift=10)
    return chart
