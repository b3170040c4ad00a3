"""Scores cut by a threshold: as histograms, as a ranked list, and beside the ROC curve."""

from dataclasses import replace

import numpy as np

from cmlearn.drawing.axis import Axis, plain, round_step
from cmlearn.drawing.canvas import Canvas, Figure, also_for_phones, side_by_side
from cmlearn.drawing.chart import Chart, draw_title
from cmlearn.drawing.geometry import Box, text_width
from cmlearn.drawing.palette import GRID, INK, MUTED, NEGATIVE, POSITIVE
from cmlearn.drawing.words import count, percent, plural
from cmlearn.figures.confusion import (
    CLASS_COLOURS,
    CLASS_NAMES,
    describe_matrix,
    draw_matrix,
    require_two_names,
)
from cmlearn.figures.curves import draw_roc, label_diagonal
from cmlearn.figures.readouts import Reading, describe_readings, draw_readouts
from cmlearn.figures.sweep import Sweep

X_AXIS_HEIGHT = 42
RANK_PITCH = 18.5
# The histograms share a scale unless one is this many times as tall, and would flatten the other.
SHARED_SCALE = 4


@also_for_phones
def threshold_view(
    sweep: Sweep, threshold: float, class_names: tuple[str, str] = CLASS_NAMES
) -> Figure:
    """One threshold seen three ways: on the scores, as a matrix, and on the ROC curve."""
    return draw_threshold_view(sweep, threshold, class_names)[0]


def draw_threshold_view(
    sweep: Sweep, threshold: float, class_names: tuple[str, str]
) -> tuple[Figure, list[Chart], Chart]:
    """The figure, its two histograms and its ROC chart."""
    require_two_names(class_names)
    m = sweep.at(threshold)
    canvas, left, right = side_by_side(450, 410, 300)
    scores, table = left.rows(250, 165)
    curve, meters = right.rows(316, 84, gap=26)
    scores = draw_title(canvas, scores, "Scores, cut by the threshold")
    histograms = draw_histograms(canvas, scores, sweep, threshold, class_names)
    draw_matrix(canvas, table.inset(right=12), m, class_names)
    chart = draw_roc(canvas, curve, *sweep.roc, "ROC curve")
    chart.marker(m.fpr, m.recall)
    label_diagonal(chart)
    chart.label(m.fpr, m.recall, f"threshold {plain(threshold)}")
    rates = [
        Reading("True positive rate", m.recall, colour=POSITIVE),
        Reading("False positive rate", m.fpr, colour=NEGATIVE),
    ]
    draw_readouts(canvas, meters.inset(left=54, right=10), rates)
    figure = canvas.figure(
        f"Score histograms and ROC curve at threshold {plain(threshold)}. "
        f"{describe_matrix(m)} {describe_readings(rates)}",
        f"Flagging {plain(threshold)} or more finds {count(m.tp)} of "
        f"{plural(m.positives, 'positive')} ({percent(m.recall)}), at the price of "
        f"{plural(m.fp, 'false alarm')} among {plural(m.negatives, 'negative')} "
        f"({percent(m.fpr)}).",
    )
    return figure, histograms, chart


def draw_histograms(
    canvas: Canvas, box: Box, sweep: Sweep, threshold: float, names: tuple[str, str] = CLASS_NAMES
) -> list[Chart]:
    """Negatives above, positives below; errors are hollow. It needs 200 pixels of height."""
    box = box.inset(top=16)
    upper, lower = box.inset(bottom=X_AXIS_HEIGHT).rows(1, 1, gap=4)
    tallest = sweep.shares.max(axis=1)
    if tallest.max() < SHARED_SCALE * tallest.min():
        tallest[:] = tallest.max()
    note = "; end bars hold all beyond" if sweep.overflows else ""
    across = replace(sweep.axis, label=sweep.axis.label + note)
    charts = [
        Chart(canvas, upper, replace(across, label="", ticks=()), _share_axis(tallest[0])),
        Chart(canvas, lower.inset(bottom=-X_AXIS_HEIGHT), across, _share_axis(tallest[1])),
    ]
    ticks, above = charts[1].x(across.tick_values()), charts[0].plot
    canvas.segments((ticks, above.y, ticks, above.bottom), GRID, width=0.7)
    middle = (upper.y + lower.bottom) / 2
    canvas.text(box.x + 5, middle, "Share of the class", anchor="middle", upright=True)
    for label, (chart, name) in enumerate(zip(charts, names, strict=True)):
        _draw_bars(chart, sweep, label, threshold)
        _name_class(
            chart, sweep, label, str(name) if canvas.narrow else f"Actual {name}", threshold
        )
    _draw_threshold(charts, threshold)
    return charts


def _share_axis(tallest: float) -> Axis:
    tick = min(round_step(tallest, 2), 1)
    return Axis("", 0, 1.3 * max(tallest, tick), ticks=(0, tick), format=percent)


def _draw_bars(chart: Chart, sweep: Sweep, label: int, threshold: float) -> None:
    filled = np.flatnonzero(sweep.shares[label])
    edges, tops = chart.x(sweep.edges), sweep.shares[label][filled]
    lefts, rights = edges[filled], edges[filled + 1]
    if sweep.few_scores:
        reach = np.clip(0.4 * np.diff(edges[:-1]).min(initial=np.inf), 1.5, 5)
        lefts, rights = lefts - reach, lefts + reach
    # The bar that the threshold crosses is split as its records are, so that areas are true.
    m = sweep.at(threshold)
    cleared = (m.specificity, m.fnr)[label]
    parts = ((cleared - (tops.cumsum() - tops)) / tops).clip(0, 1).round(6)
    cuts = lefts + parts * (rights - lefts)
    for predicted, (starts, ends) in enumerate([(lefts, cuts), (cuts, rights)]):
        some, hollow = parts != predicted, predicted != label
        chart.pixel_bars(starts[some], ends[some], tops[some], CLASS_COLOURS[label], hollow)


def _name_class(chart: Chart, sweep: Sweep, label: int, name: str, threshold: float) -> None:
    """In the corner with the lower bars under it, or just past a threshold that is in the way."""
    plot, places, shares = chart.plot, chart.x_axis.position(sweep.edges[:-1]), sweep.shares[label]
    on_left = shares[places < 1 / 3].max(initial=0) <= shares[places >= 2 / 3].max(initial=0)
    x, inwards, anchor = (plot.x, 1, "start") if on_left else (plot.right, -1, "end")
    cut, fit, colour = float(chart.x(threshold)), plot.width / 2 - 12, CLASS_COLOURS[label]
    if abs(cut - x) < min(text_width(name, 13, bold=True), fit) + 10:
        x = cut
    x += 6 * inwards
    chart.canvas.text(x, plot.y + 8, name, colour, anchor=anchor, bold=True, halo=True, fit=fit)


def _draw_threshold(charts: list[Chart], threshold: float) -> None:
    canvas, plot = charts[0].canvas, charts[0].plot
    x, y = float(charts[0].x(threshold)), plot.y - 14
    if not charts[0].x_axis.covers(threshold):
        above = threshold > charts[0].x_axis.high
        side, anchor, way = (1, "end", "above") if above else (-1, "start", "below")
        canvas.arrowhead(x, y, side)
        canvas.text(x - 7 * side, y, f"the threshold is {way} this range", size=12, anchor=anchor)
        return
    canvas.segments((x, y - 7, x, charts[1].plot.bottom + 4), INK, width=2)
    if x - plot.x > 20:
        canvas.text(x - 7, y, "← cleared", MUTED, size=12, anchor="end")
    if plot.right - x > 48:
        canvas.text(x + 7, y, "flagged →", MUTED, size=12)


def draw_ranking(canvas: Canvas, box: Box, rows: int, flagged: int) -> list[float]:
    """Tint the first `flagged` rows, and give the middle of every row."""
    cut = box.y + flagged * RANK_PITCH
    canvas.rect(box._replace(height=flagged * RANK_PITCH), MUTED, opacity=0.1)
    canvas.segments((box.x, cut, box.right, cut), INK, width=2)
    return [box.y + (row + 0.5) * RANK_PITCH for row in range(rows)]
