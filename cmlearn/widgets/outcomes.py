"""Widgets for the four outcomes, and the metrics that are fractions of them."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cmlearn import datasets
from cmlearn.drawing.canvas import Canvas, Figure
from cmlearn.drawing.chart import draw_title
from cmlearn.drawing.geometry import Box
from cmlearn.drawing.palette import ACCENT, GRID, INK, MUTED
from cmlearn.drawing.words import count, decimal, plural
from cmlearn.figures.confusion import (
    OUTCOMES,
    STANDARD,
    Layout,
    describe_matrix,
    draw_cell,
    draw_cells,
    draw_matrix,
    require_two_classes,
)
from cmlearn.figures.readouts import METRIC_NAMES
from cmlearn.metrics import ConfusionMatrix, count_outcomes, one_of
from cmlearn.widgets.controls import choice, count_box, slider
from cmlearn.widgets.explorer import Explorer

LAYOUTS = {
    "scikit-learn's": STANDARD,
    "Positives first": Layout(positives_first=True),
    "Predicted in rows": Layout(positives_first=True, predicted_in_rows=True),
}

DOTS_IN_A_ROW = 10
RADIUS = 6

CORNERS = ("top left", "top right", "bottom left", "bottom right")

GAP = 16


class Fraction(NamedTuple):
    """The cells to point at. The value itself is the library's, under the name `metric`."""

    title: str
    metric: str
    numerator: tuple[str, ...]
    denominator: tuple[str, ...]
    among: str
    counted: str

    def totals(self, m: ConfusionMatrix) -> list[str]:
        parts = (self.numerator, self.denominator)
        return [count(sum(getattr(m, key) for key in part)) for part in parts]

    def sentence(self, m: ConfusionMatrix) -> str:
        value, (above, below) = m.value(self.metric), self.totals(m)
        if value is None:
            return f"{self.title} is undefined: there are no {self.among} to divide by."
        return (
            f"{self.title} is {decimal(value)}: {above} of the {below} {self.among} {self.counted}."
        )


def moving_records() -> Explorer:
    """Flag more or fewer of 50 records, and watch them move among the four cells."""
    shown = start = _fifty_records()

    def draw(tp: int, fp: int) -> Figure:
        nonlocal shown
        before = shown
        shown = replace(start, tp=tp, fp=fp, fn=start.positives - tp, tn=start.negatives - fp)
        return records_view(shown, before)

    return Explorer(
        draw,
        tp=slider("Positives flagged", int(start.tp), 0, int(start.positives)),
        fp=slider("Negatives flagged", int(start.fp), 0, int(start.negatives)),
    )


def matrix_layouts() -> Explorer:
    """The same records under rival layouts, and with either class as the positive one."""
    classes = ("wanted", "spam")
    # Four different counts, so that each can be followed from one layout to the next.
    matrices = (
        ConfusionMatrix(tp=60, fp=5, fn=10, tn=25),
        ConfusionMatrix(tp=25, fp=10, fn=5, tn=60),
    )

    def draw(layout: Layout, positive: int) -> Figure:
        names = classes[1 - positive], classes[positive]
        return layouts_view(matrices[positive], layout, names)

    positive = choice("Positive class", {classes[1]: 1, classes[0]: 0})
    return Explorer(draw, layout=choice("Layout", LAYOUTS), positive=positive)


def metric_explorer(
    metrics: Iterable[str] = ("precision", "recall"), matrix: ConfusionMatrix | None = None
) -> Explorer:
    """Edit the four counts, and see which of them each metric divides by which.

    `metrics` are chosen from accuracy, precision, recall, sensitivity, specificity, fpr, fnr,
    ppv, npv and prevalence.
    """
    start = _fifty_records() if matrix is None else matrix
    require_two_classes(start)
    fractions = _fractions([metrics] if isinstance(metrics, str) else metrics)
    controls = {key: count_box(key.upper(), getattr(start, key)) for key in OUTCOMES}
    if len(fractions) > 1:
        controls["metric"] = choice("Metric", {each.title: each for each in fractions})

    def draw(metric: Fraction = fractions[0], **counts: float) -> Figure:
        return fraction_view(replace(start, **counts), metric)

    return Explorer(draw, **controls)


def _fractions(metrics: Iterable[str]) -> list[Fraction]:
    names = [str(metric).strip().lower() for metric in metrics]
    for name in names or [""]:
        one_of(name, "Each metric", tuple(FRACTIONS))
    return [FRACTIONS[name] for name in names]


def _fifty_records() -> ConfusionMatrix:
    records = datasets.fifty_records()
    return count_outcomes(records.y_true == 1, records.y_pred == 1)


def records_view(m: ConfusionMatrix, before: ConfusionMatrix) -> Figure:
    """The records that were in another cell `before` glide to their places."""
    canvas = Canvas(290)
    left, right = canvas.box.columns(446, 268, gap=26)
    cells = draw_cells(canvas, left)
    for key, cell in cells.items():
        outcome, number = OUTCOMES[key], count(getattr(m, key))
        canvas.text(cell.x + 10, cell.y + 21, f"{outcome.name} ({key.upper()})", outcome.colour)
        canvas.text(cell.right - 10, cell.y + 20, number, size=22, anchor="end", bold=True)
    for key, neighbour in (("tn", "fp"), ("fp", "tn"), ("fn", "tp"), ("tp", "fn")):
        places = _places(cells[key], getattr(m, key))
        vacated = _places(cells[neighbour], getattr(before, neighbour))[getattr(m, neighbour) :]
        _draw_records(canvas, key, places, vacated[::-1])
    draw_fraction(canvas, right, m, FRACTIONS["accuracy"])
    return canvas.figure(
        f"{describe_matrix(m)} Accuracy {decimal(m.value('accuracy'))}.",
        f"The model is right about {count(sum(m.hits))} of {plural(m.total, 'record')} (filled "
        f"dots); the rings are {plural(m.fp, 'false alarm')} and {plural(m.fn, 'miss', 'misses')}.",
    )


def _places(cell: Box, records: int) -> np.ndarray:
    return np.column_stack(cell.inset(8, 46, 8).grid(records, DOTS_IN_A_ROW))


def _draw_records(canvas: Canvas, key: str, places: np.ndarray, origins: np.ndarray) -> None:
    """The last of `places` are taken by records that arrive from `origins`."""
    colour, wrong, settled = OUTCOMES[key].colour, OUTCOMES[key].wrong, len(places) - len(origins)
    canvas.dots(places[:settled, 0], places[:settled, 1], colour, radius=RADIUS, hollow=wrong)
    for (x, y), (from_x, from_y) in zip(places[settled:], origins, strict=True):
        start = f"--from-x:{from_x - x:.0f}px;--from-y:{from_y - y:.0f}px"
        canvas.dots(x, y, colour, radius=RADIUS, hollow=wrong, class_="cm-arriving", style=start)


def layouts_view(m: ConfusionMatrix, layout: Layout, class_names: tuple[str, str]) -> Figure:
    canvas = Canvas(270)
    left, right = canvas.box.columns(450, 240, gap=50)
    draw_matrix(canvas, left, m, class_names, layout=layout)
    order = sorted(OUTCOMES, key=lambda key: layout.place(OUTCOMES[key]))
    bare, meaning = right.inset(top=14).rows(1, 1)
    _draw_array(canvas, bare, "What gets printed", [count(getattr(m, key)) for key in order])
    _draw_array(canvas, meaning, "What it means here", [key.upper() for key in order])
    rows = "predictions" if layout.predicted_in_rows else "actual classes"
    return canvas.figure(
        f"{describe_matrix(m)} In reading order: {', '.join(map(str.upper, order))}.",
        f"With “{class_names[1]}” as the positive class and the {rows} in rows, the "
        f"{count(m.tp)} true positives are at the {CORNERS[order.index('tp')]} and the "
        f"{count(m.fp)} false positives at the {CORNERS[order.index('fp')]}.",
    )


def _draw_array(canvas: Canvas, box: Box, title: str, entries: list[str]) -> None:
    box = draw_title(canvas, box, title)._replace(width=150)
    canvas.rect(box, stroke=GRID, radius=8)
    inner = box.inset(22, 10, 22, 10)
    for edge, inwards in ((inner.x, 6), (inner.right, -6)):
        xs = [edge + inwards, edge, edge, edge + inwards]
        canvas.line(xs, [inner.y, inner.y, inner.bottom, inner.bottom], MUTED)
    places = [cell for row in inner.rows(1, 1, gap=0) for cell in row.columns(1, 1, gap=0)]
    for cell, entry in zip(places, entries, strict=True):
        canvas.text(cell.centre_x, cell.centre_y, entry, size=18, anchor="middle")


_ALL = ("tp", "tn", "fp", "fn"), "records"
_FLAGGED = ("tp", "fp"), "flagged records"
_CLEARED = ("tn", "fn"), "cleared records"
_POSITIVES = ("tp", "fn"), "actual positives"
_NEGATIVES = ("tn", "fp"), "actual negatives"
FRACTIONS = {
    metric: Fraction(METRIC_NAMES[metric], metric, numerator, *among, counted)
    for metric, numerator, among, counted in [
        ("accuracy", ("tp", "tn"), _ALL, "got the right prediction"),
        ("precision", ("tp",), _FLAGGED, "proved positive"),
        ("recall", ("tp",), _POSITIVES, "got flagged"),
        ("specificity", ("tn",), _NEGATIVES, "got cleared"),
        ("fpr", ("fp",), _NEGATIVES, "got flagged"),
        ("fnr", ("fn",), _POSITIVES, "got missed"),
        ("npv", ("tn",), _CLEARED, "proved negative"),
        ("prevalence", ("tp", "fn"), _ALL, "proved positive"),
    ]
}
FRACTIONS["sensitivity"] = FRACTIONS["recall"]._replace(title="Sensitivity")
FRACTIONS["ppv"] = FRACTIONS["precision"]._replace(title="PPV")


def fraction_view(m: ConfusionMatrix, fraction: Fraction) -> Figure:
    canvas = Canvas(290)
    left, right = canvas.box.columns(430, 274, gap=36)
    unused = OUTCOMES.keys() - set(fraction.denominator)
    cells = draw_matrix(canvas, left.inset(bottom=2), m, faded=unused)
    for key in fraction.denominator:
        cell, above = cells[key], key in fraction.numerator
        role = "numerator and denominator" if above else "denominator only"
        canvas.text(cell.centre_x, cell.y + 18, role, size=12, anchor="middle")
        if above:
            canvas.rect(cell.inset(1, 1, 1, 1), stroke=OUTCOMES[key].colour, width=3.5, radius=7)
    canvas.rect(
        _around([cells[key] for key in fraction.denominator]), stroke=INK, width=1, radius=12
    )
    draw_fraction(canvas, right, m, fraction)
    formula = " over ".join(map(_sum_of, (fraction.numerator, fraction.denominator)))
    alt = (
        f"{describe_matrix(m)} {fraction.title} is {formula}: {decimal(m.value(fraction.metric))}."
    )
    return canvas.figure(alt, fraction.sentence(m))


def draw_fraction(canvas: Canvas, box: Box, m: ConfusionMatrix, fraction: Fraction) -> None:
    """The cells above and below a line, then the result. It needs 270 by 240 pixels."""
    canvas.text(box.centre_x, box.y + 20, fraction.title, size=16, anchor="middle", bold=True)
    box = box.inset(top=44)
    width = min(96, (box.width + GAP) / len(fraction.denominator) - GAP)
    for keys, top in ((fraction.numerator, box.y), (fraction.denominator, box.y + 72)):
        span = len(keys) * (width + GAP) - GAP
        _draw_sum(canvas, Box(box.centre_x - span / 2, top, span, 52), m, keys)
    canvas.segments(
        box.centre_x - span / 2, box.y + 62, box.centre_x + span / 2, box.y + 62, width=2
    )
    working = "= " + " / ".join(fraction.totals(m))
    result = decimal(m.value(fraction.metric))
    canvas.text(box.centre_x, box.y + 154, working, size=18, anchor="middle", fit=box.width)
    canvas.text(box.centre_x, box.y + 194, result, ACCENT, size=32, anchor="middle", bold=True)


def _draw_sum(canvas: Canvas, box: Box, m: ConfusionMatrix, keys: tuple[str, ...]) -> None:
    for key, chip in zip(keys, box.columns(*[1] * len(keys), gap=GAP), strict=True):
        outcome, x, number = OUTCOMES[key], chip.centre_x, count(getattr(m, key))
        draw_cell(canvas, chip, outcome)
        canvas.text(x, chip.y + 19, number, size=18, anchor="middle", bold=True, fit=chip.width - 4)
        canvas.text(x, chip.y + 39, key.upper(), outcome.colour, size=12, anchor="middle")
        if key != keys[0]:
            canvas.text(chip.x - GAP / 2, chip.centre_y, "+", MUTED, size=16, anchor="middle")


def _around(cells: list[Box]) -> Box:
    x, y = min(cell.x for cell in cells), min(cell.y for cell in cells)
    right, bottom = max(cell.right for cell in cells), max(cell.bottom for cell in cells)
    return Box(x, y, right - x, bottom - y).inset(-4, -4, -4, -4)


def _sum_of(keys: tuple[str, ...]) -> str:
    return " + ".join(map(str.upper, keys))
