"""Three ways to average a metric over classes. A bar's width is its class's say in the average."""

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.drawing.axis import Axis
from cmlearn.drawing.canvas import Canvas
from cmlearn.drawing.chart import Chart, draw_title
from cmlearn.drawing.figure import Figure
from cmlearn.drawing.palette import INK, MUTED
from cmlearn.drawing.words import METRIC_NAMES, count, decimal, percent
from cmlearn.figures.geometry import Box
from cmlearn.figures.multiclass import HeatMap, describe_classes
from cmlearn.figures.readouts import Reading, describe_readings, draw_readouts
from cmlearn.metrics import MulticlassMatrix


def averaging_view(m: MulticlassMatrix, metric: str) -> Figure:
    """For a few classes. A class's 0/0 counts as 0, as it does in the library's averages."""
    name = METRIC_NAMES[metric]
    values, macro, weighted, micro = (
        m.average(metric, how, zero_division=0) for how in (None, "macro", "weighted", "micro")
    )
    canvas = Canvas(450)
    left, right = canvas.box.columns(270, 430, gap=40)
    table, meters = left.rows(290, 110, gap=24)
    HeatMap(m).draw(canvas, draw_title(canvas, table, "Made-up help desk messages"))
    pooled = [Reading(f"Micro {name}", micro, "All classes' counts, pooled", MUTED)]
    pooled.append(
        Reading("Accuracy", m.accuracy, f"{count(sum(m.hits))} of {count(m.total)}", MUTED)
    )
    draw_readouts(canvas, meters, pooled)
    upper, lower = right.rows(1, 1, gap=14)
    bars = dict(zip(map(str, m.labels), values, strict=True))
    title = f"Macro {name} {decimal(macro)}: every class counts alike"
    _draw_average(canvas, upper, title, name, bars, np.ones(len(bars)), macro)
    title = f"Weighted {name} {decimal(weighted)}: big classes count for more"
    _draw_average(canvas, lower, title, name, bars, m.actual_totals, weighted)
    readings = [Reading(f"{name} of {label}", value) for label, value in bars.items()]
    readings += [Reading("macro", macro), Reading("weighted", weighted), *pooled]
    weakest = int(values.argmin())
    return canvas.figure(
        f"{describe_classes(m)} {describe_readings(readings)}",
        f"The weakest class, {m.labels[weakest]}, scores {decimal(values[weakest])} and has "
        f"{percent(1 / len(bars))} of the say in the macro average, against "
        f"{percent(m.actual_totals[weakest] / m.total)} in the weighted one.",
    )


def _draw_average(
    canvas: Canvas,
    box: Box,
    title: str,
    metric_name: str,
    bars: dict[str, float],
    weights: ArrayLike,
    average: float,
) -> None:
    edges = np.append(0, np.cumsum(weights)) / np.sum(weights)
    middles = ((edges[:-1] + edges[1:]) / 2).tolist()
    across = Axis(ticks=middles, format=dict(zip(middles, bars, strict=True)).__getitem__)
    chart = Chart(canvas, box, across, Axis(metric_name, 0, 1.15, ticks=(0, 0.5, 1)), title)
    chart.bars(edges[:-1] + 0.004, edges[1:] - 0.004, list(bars.values()))
    chart.line([0, 1], [average, average], INK, width=2, dash="8 5")
    for middle, value in zip(middles, bars.values(), strict=True):
        x, y = float(chart.x(middle)), float(chart.y(value)) - 10
        canvas.text(x, y, decimal(value, 2), size=12, anchor="middle", halo=True)
