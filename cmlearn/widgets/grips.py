"""The usual ways to set a slider by dragging in a picture."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.drawing.chart import Chart
from cmlearn.drawing.geometry import Box
from cmlearn.figures.sweep import Sweep
from cmlearn.figures.thresholds import RANK_PITCH, draw_threshold_view
from cmlearn.widgets.explorer import Region, Scene


def along_axis(chart: Chart, name: str, value: float, hint: str = "") -> Region:
    """For an upright line at `value`, which the slider called `name` moves."""
    return Region(
        chart.plot,
        lambda x, _: {name: chart.x_at(x)},
        handle=(float(chart.x(value)), chart.plot.bottom),
        hint=hint or f"Drag the {name} by its ring.",
        keys=(name,),
    )


def along_curve(
    chart: Chart,
    name: str,
    value: float,
    stops: Sequence[float],
    point_at: Callable[..., ArrayLike],
) -> Region:
    """For a marker at `point_at(value)`. It goes to the stop whose point is nearest the pointer."""

    def nearest(x: float, y: float) -> dict[str, float]:
        xs, ys = np.array([point_at(stop) for stop in stops], dtype=float).T
        return {name: stops[int(np.nanargmin(np.hypot(chart.x(xs) - x, chart.y(ys) - y)))]}

    across, up = np.array(point_at(value), dtype=float)
    handle = None if np.isnan(across + up) else (float(chart.x(across)), float(chart.y(up)))
    hint = "Drag the ringed point along the curve."
    return Region(chart.plot, nearest, handle=handle, hint=hint, keys=(name,))


def down_ranking(box: Box, name: str, flagged: int, first: int = 0) -> Region:
    """For the cut in a list from `draw_ranking`, which has scrolled past `first` rows."""
    return Region(
        box,
        lambda _, y: {name: first + (y - box.y) / RANK_PITCH},
        handle=(box.right - 76, box.y + (flagged - first) * RANK_PITCH),
        hint="Drag the line up or down the list.",
        keys=(name, name),
    )


def along_roc(chart: Chart, sweep: Sweep, threshold: float) -> Region:
    def point_at(cut: float) -> tuple[float, float]:
        m = sweep.at(cut)
        return m.fpr, m.recall

    return along_curve(chart, "threshold", threshold, sweep.stops, point_at)


def threshold_scene(sweep: Sweep, threshold: float, class_names: tuple[str, str]) -> Scene:
    """`threshold_view`, with a threshold to drag on the histograms or along the ROC curve."""
    figure, (upper, lower), roc = draw_threshold_view(sweep, threshold, class_names)
    cut = along_axis(upper, "threshold", threshold)._replace(box=upper.plot.around(lower.plot))
    return Scene(figure, [cut, along_roc(roc, sweep, threshold)])
