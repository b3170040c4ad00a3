"""Selection and error rates group by group, each with its interval."""

from collections.abc import Mapping, Sequence

from cmlearn.drawing.axis import Axis, share_axis_end
from cmlearn.drawing.canvas import Canvas, Figure, also_for_phones
from cmlearn.drawing.chart import Chart
from cmlearn.drawing.geometry import Box, text_width
from cmlearn.drawing.palette import ACCENT, MUTED
from cmlearn.drawing.words import count, percent, plural
from cmlearn.metrics import ConfusionMatrix, Interval, Label, Ratio, share_interval

Groups = Mapping[Label, ConfusionMatrix]

MOST_GROUPS = 20
DOT_DROP = 9  # from the middle of its row
AXIS_LABELS: dict[Ratio, str] = {
    ConfusionMatrix.flagged_share: "Share of the group flagged (selection rate)",
    ConfusionMatrix.precision: "Share of flags that are right",
    ConfusionMatrix.fnr: "Share of positives missed",
    ConfusionMatrix.fpr: "Share of negatives flagged",
}


@also_for_phones
def error_rates_by_group(groups: Groups) -> Figure:
    """A row for each matrix from `group_matrices`. Of very many groups it shows the largest."""
    matrices = groups.values() if isinstance(groups, Mapping) else []
    if not matrices or not all(isinstance(m, ConfusionMatrix) for m in matrices):
        raise ValueError("Give a matrix for each group, as cm.group_matrices returns them.")
    largest = set(sorted(groups, key=lambda name: -groups[name].total)[:MOST_GROUPS])
    shown, rates = {name: m for name, m in groups.items() if name in largest}, list(AXIS_LABELS)
    canvas = Canvas(2 * (panel_height(shown) + 20))
    if canvas.narrow:
        boxes = canvas.stack(*[canvas.box] * len(rates), heights=[panel_height(shown)] * len(rates))
    else:
        boxes = canvas.box.rows(1, 1, gap=20)
    abreast = len(rates) // len(boxes)
    for row, box in enumerate(boxes):
        draw_group_rates(canvas, box, shown, rates[row * abreast :][:abreast], zoom=True)
    caption = "Each bar is a 95% interval: the fewer records behind a rate, the longer its bar."
    if any(m.weighted for m in shown.values()):
        caption = "Weighted counts do not say how many records there were, so they get no interval."
    if len(shown) < len(groups):
        caption += f" These are the {len(shown)} largest of {count(len(groups))} groups."
    return canvas.figure(describe_groups(shown, rates), caption)


def panel_height(groups: Groups) -> float:
    """A row for each group, with a title above and an axis below."""
    return 46 * len(groups) + 78


def draw_group_rates(
    canvas: Canvas, box: Box, groups: Groups, rates: Sequence[Ratio], *, zoom: bool = False
) -> dict[Ratio, Chart]:
    """One panel a rate. The box must have the `panel_height`.

    With `zoom`, a rate that is small in every group gets an axis on which they can be told apart.
    """
    names, *panels = box.columns(124, *[552 / len(rates)] * len(rates), gap=22)
    if canvas.narrow:
        names, *panels = box.columns(92, 200, gap=8)
    rows, charts = Axis("", len(groups), 0, ticks=()), {}
    for panel, rate in zip(panels, rates, strict=True):
        highest = max(max(_interval(m, rate) or [rate(m) or 0]) for m in groups.values())
        end = share_axis_end(highest) if zoom else 1
        label = AXIS_LABELS[rate].partition(" (")[0] if canvas.narrow else AXIS_LABELS[rate]
        across = Axis(label, 0, end, (0, end / 2, end), lambda x: f"{100 * x:g}%")
        charts[rate] = Chart(canvas, panel, across, rows, rate.title, left=0)
    for row, (name, m) in enumerate(groups.items()):
        y = float(charts[rates[0]].y(row + 0.5))
        canvas.text(names.x, y - 9, str(name), bold=True, fit=names.width)
        canvas.text(names.x, y + 9, plural(m.total, "record"), MUTED, size=12, fit=names.width)
        for rate, chart in charts.items():
            _draw_rate(chart, y, m, rate)
    return charts


def _interval(m: ConfusionMatrix, rate: Ratio) -> Interval | None:
    return None if m.weighted or rate(m) is None else share_interval(*m.fraction(rate))


def _draw_rate(chart: Chart, y: float, m: ConfusionMatrix, rate: Ratio) -> None:
    canvas, plot, value = chart.canvas, chart.plot, rate(m)
    canvas.text(plot.x + 4, y - 9, percent(value), bold=value is not None, halo=True)
    note = " of ".join(map(count, m.fraction(rate)))
    if text_width(percent(value), 13, bold=True) + text_width(note, 12) < plot.width - 12:
        canvas.text(plot.right - 4, y - 9, note, MUTED, size=12, anchor="end", halo=True)
    if interval := _interval(m, rate):
        low, high = chart.x(interval).tolist()
        canvas.rect(Box(low, y + DOT_DROP - 5, high - low, 10), ACCENT, opacity=0.5, radius=2)
    if value is not None:
        canvas.dots(chart.x(value), y + DOT_DROP, ACCENT, radius=4)


def describe_groups(groups: Groups, rates: Sequence[Ratio]) -> str:
    rows = (
        f"{name}: {', '.join(_describe_rate(m, rate) for rate in rates)}."
        for name, m in groups.items()
    )
    return f"Rates by group, with any 95% interval in brackets. {' '.join(rows)}"


def _describe_rate(m: ConfusionMatrix, rate: Ratio) -> str:
    ends = " to ".join(map(percent, _interval(m, rate) or ()))
    return f"{rate.title.lower()} {percent(rate(m))}" + (f" ({ends})" if ends else "")
