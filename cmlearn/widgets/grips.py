"""The usual ways to set a slider by dragging in a picture."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.drawing.chart import Chart
from cmlearn.drawing.geometry import Box
from cmlearn.figures.sweep import Sweep
from cmlearn.figures.thresholds import RANK_PITCH, draw_threshold_view
from cmlearn.widgets.explorer import Region, Scene

OFF_THE_TICKS = 5  # pixels, so that a ring on an axis hides none of its numbers


def along_axis(chart: Chart, name: str, value: float, hint: str = "") -> Region:
    """For an upright line at `value`, which the slider called `name` moves."""
    return Region(
        chart.plot,
        lambda x, _: {name: chart.x_at(x)},
        handle=(float(chart.x(value)), chart.plot.bottom - OFF_THE_TICKS),
        hint=hint or f"Drag the {name} by its ring.",
        keys=(name,),
    )


def along_track(
    box: Box,
    name: str,
    value: float,
    stops: Sequence[float],
    pixels_of: Callable[[Sequence[float]], ArrayLike],
    hint: str,
) -> Region:
    """For a mark that a slider moves. It goes to the stop whose place is nearest the pointer.

    `pixels_of` gives the xs and the ys of the mark at some stops, with NaN where there is none.
    """

    def nearest(x: float, y: float) -> dict[str, float]:
        choices = [value, *stops]  # Of several stops in one place, it keeps the one that it had.
        xs, ys = np.asarray(pixels_of(choices))
        return {name: choices[int(np.nanargmin(np.hypot(xs - x, ys - y)))]}

    across, up = np.ravel(pixels_of([value])).tolist()
    handle = None if np.isnan(across + up) else (across, up)
    return Region(box, nearest, handle=handle, hint=hint, keys=(name,))


def along_curve(
    chart: Chart,
    name: str,
    value: float,
    stops: Sequence[float],
    point_at: Callable[..., ArrayLike],
    hint: str = "Drag the ringed point along the curve.",
) -> Region:
    """For a marker at `point_at(value)`, which is a point in the chart's own units."""

    def pixels_of(settings: Sequence[float]) -> ArrayLike:
        xs, ys = np.array([point_at(each) for each in settings], dtype=float).T
        return chart.x(xs), chart.y(ys)

    return along_track(chart.plot, name, value, stops, pixels_of, hint)


def through_dots(
    box: Box,
    in_a_row: int,
    name: str,
    value: float,
    stops: Sequence[float],
    dots_at: Callable[[float], float],
    hint: str,
) -> Region:
    """For the last of the first `dots_at(value)` dots of `box.grid`."""

    def pixels_of(settings: Sequence[float]) -> ArrayLike:
        last = np.array([max(round(dots_at(each)) - 1, 0) for each in settings])
        return np.array(box.grid(last.max() + 1, in_a_row))[:, last]

    return along_track(box, name, value, stops, pixels_of, hint)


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
