"""Selection and error rates group by group, each with its interval."""

from collections.abc import Mapping

from cmlearn.drawing.axis import Axis, share_axis_end
from cmlearn.drawing.canvas import Canvas, Figure
from cmlearn.drawing.chart import Chart
from cmlearn.drawing.geometry import Box, text_width
from cmlearn.drawing.palette import ACCENT, MUTED
from cmlearn.drawing.words import UNDEFINED, count, percent, plural
from cmlearn.metrics import ConfusionMatrix, Label, share_interval

Groups = Mapping[Label, ConfusionMatrix]

MOST_GROUPS = 20
ROW_HEIGHT = 46
FRAME_HEIGHT = 78  # a panel's title and its axis
# Each rate, and the label of its axis.
RATES = {
    "fnr": "Share of positives missed",
    "fpr": "Share of negatives flagged",
    "precision": "Share of flags that are right",
}
WITH_SELECTION = {"flagged_share": "Share of the group flagged (selection rate)", **RATES}


def error_rates_by_group(groups: Groups) -> Figure:
    """A row for each matrix from `group_matrices`. Of very many groups it shows the largest."""
    if not isinstance(groups, Mapping) or not groups:
        raise ValueError("Give a matrix for each group, as cm.group_matrices returns them.")
    largest = set(sorted(groups, key=lambda name: -groups[name].total)[:MOST_GROUPS])
    shown = {name: m for name, m in groups.items() if name in largest}
    canvas = Canvas(2 * (ROW_HEIGHT * len(shown) + FRAME_HEIGHT + 20))
    pairs = ("flagged_share", "precision"), ("fnr", "fpr")
    for box, pair in zip(canvas.box.rows(1, 1, gap=20), pairs, strict=True):
        draw_group_rates(
            canvas, box, shown, {rate: WITH_SELECTION[rate] for rate in pair}, zoom=True
        )
    caption = "Each bar is a 95% interval: the fewer records behind a rate, the longer its bar."
    if len(shown) < len(groups):
        caption += f" These are the {len(shown)} largest of {count(len(groups))} groups."
    return canvas.figure(describe_groups(shown, WITH_SELECTION), caption)


def draw_group_rates(
    canvas: Canvas,
    box: Box,
    groups: Groups,
    rates: Mapping[str, str] = RATES,
    *,
    zoom: bool = False,
) -> dict[str, Chart]:
    """One panel a rate. It needs ROW_HEIGHT for each group, and FRAME_HEIGHT more.

    With `zoom`, a rate that is small in every group gets an axis on which they can be told apart.
    """
    names, *panels = box.columns(124, *[552 / len(rates)] * len(rates), gap=22)
    rows = Axis("", len(groups), 0, ticks=())
    charts = {}
    for panel, (metric, label) in zip(panels, rates.items(), strict=True):
        end = _axis_end(groups, metric) if zoom else 1
        across = Axis(
            label, 0, end, ticks=(0, end / 2, end), format=lambda share: f"{100 * share:g}%"
        )
        charts[metric] = Chart(
            canvas, panel, across, rows, ConfusionMatrix.metric_named(metric).title, left=0
        )
    for row, (name, m) in enumerate(groups.items()):
        y = float(next(iter(charts.values())).y(row + 0.5))
        canvas.text(names.x, y - 9, str(name), bold=True, fit=names.width)
        canvas.text(names.x, y + 9, plural(m.total, "record"), MUTED, size=12, fit=names.width)
        for metric, chart in charts.items():
            _draw_rate(chart, y, m, metric)
    return charts


def _axis_end(groups: Groups, metric: str) -> float:
    fractions = (m.fraction(metric) for m in groups.values())
    return share_axis_end(max((share_interval(*f)[1] for f in fractions if f[1]), default=1))


def _draw_rate(chart: Chart, y: float, m: ConfusionMatrix, metric: str) -> None:
    canvas, plot = chart.canvas, chart.plot
    value, (part, whole) = m.value(metric), m.fraction(metric)
    canvas.text(plot.x + 4, y - 9, percent(value), bold=value is not None, halo=True)
    note = f"{count(part)} of {count(whole)}"
    if text_width(percent(value), 13, bold=True) + text_width(note, 12) < plot.width - 12:
        canvas.text(plot.right - 4, y - 9, note, MUTED, size=12, anchor="end", halo=True)
    if value is not None:
        low, high = chart.x(share_interval(part, whole)).tolist()
        canvas.rect(Box(low, y + 4, high - low, 10), ACCENT, opacity=0.5, radius=2)
        canvas.dots(chart.x(value), y + 9, ACCENT, radius=4)


def describe_groups(groups: Groups, rates: Mapping[str, str] = RATES) -> str:
    rows = (
        f"{name}: {', '.join(_describe_rate(m, metric) for metric in rates)}."
        for name, m in groups.items()
    )
    return f"Error rates by group, with 95% intervals. {' '.join(rows)}"


def _describe_rate(m: ConfusionMatrix, metric: str) -> str:
    name, value = ConfusionMatrix.metric_named(metric).title.lower(), m.value(metric)
    if value is None:
        return f"{name} {UNDEFINED}"
    low, high = share_interval(*m.fraction(metric))
    return f"{name} {percent(value)} ({percent(low)} to {percent(high)})"
