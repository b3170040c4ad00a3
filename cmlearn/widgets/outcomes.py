"""Widgets for the four outcomes, and the metrics that are fractions of them."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from cmlearn import datasets
from cmlearn.drawing.canvas import Canvas, Figure
from cmlearn.drawing.chart import draw_title
from cmlearn.drawing.geometry import Box, text_width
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
from cmlearn.metrics import RATIOS, ConfusionMatrix, Ratio, count_outcomes, one_of
from cmlearn.widgets.controls import Choice, Control, Count, Slider
from cmlearn.widgets.explorer import Explorer

Cells = tuple[str, ...]

LAYOUTS = {
    "scikit-learn's": STANDARD,
    "Positives first": Layout(positives_first=True),
    "Predicted in rows": Layout(positives_first=True, predicted_in_rows=True),
}
# Each ratio under its own title, and two under the names that medicine gives them.
RATIO_NAMES = {ratio.name: (ratio.title, ratio) for ratio in RATIOS} | {
    "sensitivity": ("Sensitivity", ConfusionMatrix.recall),
    "ppv": ("PPV", ConfusionMatrix.precision),
}
CORNERS = ("top left", "top right", "bottom left", "bottom right")
DOTS_IN_A_ROW = 10
DOT_RADIUS = 6
CHIP_GAP, CHIP_HEIGHT = 16, 52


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
        tp=Slider("Positives flagged", int(start.tp), range(int(start.positives) + 1)),
        fp=Slider("Negatives flagged", int(start.fp), range(int(start.negatives) + 1)),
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

    positive = Choice("Positive class", {classes[1]: 1, classes[0]: 0})
    return Explorer(draw, layout=Choice("Layout", LAYOUTS), positive=positive)


def metric_explorer(
    metrics: Iterable[str] = ("precision", "recall"), matrix: ConfusionMatrix | None = None
) -> Explorer:
    """Edit the four counts, and see which of them each metric divides by which.

    `metrics` are the names of ratios, such as accuracy, precision, recall, sensitivity,
    specificity, fpr, fnr, ppv, npv and prevalence.
    """
    start = _fifty_records() if matrix is None else matrix
    require_two_classes(start)
    names = [
        str(name).strip().lower() for name in ([metrics] if isinstance(metrics, str) else metrics)
    ]
    for name in names or [""]:
        one_of(name, "Each metric", tuple(RATIO_NAMES))
    controls: dict[str, Control] = {
        key: Count(key.upper(), getattr(start, key)) for key in OUTCOMES
    }
    if len(names) > 1:
        controls["metric"] = Choice("Metric", {RATIO_NAMES[name][0]: name for name in names})

    def draw(metric: str = names[0], **counts: float) -> Figure:
        return fraction_view(replace(start, **counts), *RATIO_NAMES[metric])

    return Explorer(draw, **controls)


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
    _draw_fraction(canvas, right, m, *RATIO_NAMES["accuracy"])
    return canvas.figure(
        f"{describe_matrix(m)} Accuracy {decimal(m.accuracy)}.",
        f"The model is right about {count(sum(m.hits))} of {plural(m.total, 'record')} (filled "
        f"dots); the rings are {plural(m.fp, 'false alarm')} and {plural(m.fn, 'miss', 'misses')}.",
    )


def _places(cell: Box, records: int) -> np.ndarray:
    return np.column_stack(cell.inset(8, 46, 8).grid(records, DOTS_IN_A_ROW))


def _draw_records(canvas: Canvas, key: str, places: np.ndarray, origins: np.ndarray) -> None:
    """The last of `places` are taken by records that arrive from `origins`."""
    colour, wrong, settled = OUTCOMES[key].colour, OUTCOMES[key].wrong, len(places) - len(origins)
    canvas.dots(places[:settled, 0], places[:settled, 1], colour, radius=DOT_RADIUS, hollow=wrong)
    for (x, y), (from_x, from_y) in zip(places[settled:], origins, strict=True):
        start = f"--from-x:{from_x - x:.0f}px;--from-y:{from_y - y:.0f}px"
        canvas.dots(
            x, y, colour, radius=DOT_RADIUS, hollow=wrong, class_="cm-arriving", style=start
        )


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


def fraction_view(m: ConfusionMatrix, title: str, ratio: Ratio) -> Figure:
    canvas = Canvas(290 + (CHIP_HEIGHT + 8) * (len(_lines(m, ratio.denominator)) - 1))
    left, right = canvas.box.columns(430, 274, gap=36)
    unused = OUTCOMES.keys() - set(ratio.denominator)
    cells = draw_matrix(canvas, left._replace(height=268), m, faded=unused)
    for key in ratio.denominator:
        cell, above = cells[key], key in ratio.numerator
        role = "numerator and denominator" if above else "denominator only"
        canvas.text(cell.centre_x, cell.y + 18, role, size=12, anchor="middle")
        if above:
            canvas.rect(cell.inset(1, 1, 1, 1), stroke=OUTCOMES[key].colour, width=3.5, radius=7)
    canvas.rect(_around([cells[key] for key in ratio.denominator]), stroke=INK, width=1, radius=12)
    _draw_fraction(canvas, right, m, title, ratio)
    formula = " over ".join(
        " + ".join(keys).upper() for keys in (ratio.numerator, ratio.denominator)
    )
    value, (part, whole) = ratio(m), map(count, m.fraction(ratio))
    counted = " and ".join(f"{OUTCOMES[key].name.lower()}s" for key in ratio.numerator)
    reason = f"{counted} make up {part} of the {whole} {ratio.among}"
    if value is None:
        reason = f"there are no {ratio.among} to divide by"
    return canvas.figure(
        f"{describe_matrix(m)} {title} is {formula}: {decimal(value)}.",
        f"{title} is {decimal(value)}: {reason}.",
    )


def _draw_fraction(canvas: Canvas, box: Box, m: ConfusionMatrix, title: str, ratio: Ratio) -> None:
    """The cells above and below a line, then the result."""
    x, y, lines = box.centre_x, box.y + 44, _lines(m, ratio.denominator)
    canvas.text(x, box.y + 20, title, size=16, anchor="middle", bold=True)
    roomy = max(96, _widest(m, ratio.denominator, size=18) + 12)
    pitch = min(roomy + CHIP_GAP, (box.width + CHIP_GAP) / len(lines[0]))
    _draw_sum(canvas, x, y, pitch, m, ratio.numerator)
    reach = (pitch * len(lines[0]) - CHIP_GAP) / 2
    canvas.segments(x - reach, y + 62, x + reach, y + 62, width=2)
    y += 72
    for keys in lines:
        _draw_sum(canvas, x, y, pitch, m, keys, first=keys == lines[0])
        y += CHIP_HEIGHT + 8
    working = "= " + " / ".join(map(count, m.fraction(ratio)))
    canvas.text(x, y + 22, working, size=18, anchor="middle", fit=box.width)
    canvas.text(x, y + 62, decimal(ratio(m)), ACCENT, size=32, anchor="middle", bold=True)


def _widest(m: ConfusionMatrix, keys: Cells, size: float) -> float:
    return max(text_width(count(getattr(m, key)), size, bold=True) for key in keys)


def _lines(m: ConfusionMatrix, keys: Cells) -> list[Cells]:
    """Four long counts take two lines, so that none is cut short."""
    return [keys[:2], keys[2:]] if keys[2:] and _widest(m, keys, size=14) > 52 else [keys]


def _draw_sum(
    canvas: Canvas,
    centre: float,
    y: float,
    pitch: float,
    m: ConfusionMatrix,
    keys: Cells,
    first: bool = True,
) -> None:
    for place, key in enumerate(keys):
        x, outcome = centre + (place - (len(keys) - 1) / 2) * pitch, OUTCOMES[key]
        chip = Box(x - (pitch - CHIP_GAP) / 2, y, pitch - CHIP_GAP, CHIP_HEIGHT)
        draw_cell(canvas, chip, outcome)
        number = count(getattr(m, key))
        canvas.text(x, y + 19, number, size=18, anchor="middle", bold=True, fit=chip.width - 4)
        canvas.text(x, y + 39, key.upper(), outcome.colour, size=12, anchor="middle")
        if place or not first:
            canvas.text(x - pitch / 2, chip.centre_y, "+", MUTED, size=16, anchor="middle")


def _around(cells: list[Box]) -> Box:
    x, y = min(cell.x for cell in cells), min(cell.y for cell in cells)
    right, bottom = max(cell.right for cell in cells), max(cell.bottom for cell in cells)
    return Box(x, y, right - x, bottom - y).inset(-4, -4, -4, -4)
