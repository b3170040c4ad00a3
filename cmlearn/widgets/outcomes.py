"""Widgets for the four outcomes, and the metrics that are fractions of them."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import partial, reduce

import numpy as np

from cmlearn import datasets
from cmlearn.drawing.canvas import Canvas, side_by_side
from cmlearn.drawing.chart import draw_title
from cmlearn.drawing.geometry import Box, text_width
from cmlearn.drawing.palette import ACCENT, GRID, INK, MUTED
from cmlearn.drawing.words import count, decimal, plural
from cmlearn.figures.confusion import (
    CLASS_NAMES,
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
from cmlearn.widgets.explorer import Explorer, Region, Scene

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
# What is in each of the OUTCOMES while spam is the positive class.
EMAILS = (
    "wanted emails let through",
    "wanted emails blocked",
    "spams let through",
    "spams blocked",
)
CORNERS = ("top left", "top right", "bottom left", "bottom right")
DOTS_IN_A_ROW = 10
DOT_RADIUS = 6
CHIP_GAP, CHIP_HEIGHT = 16, 52


def moving_records() -> Explorer:
    """Flag more or fewer of 50 records, and watch them move among the four cells."""
    shown = start = _fifty_records()

    def draw(tp: int, fp: int) -> Scene:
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
    positive = Choice("Positive class", {"spam": 1, "wanted": 0})
    followed = Slider("Followed", 1, range(len(EMAILS)), hidden=True)
    return Explorer(
        layouts_view, layout=Choice("Layout", LAYOUTS), positive=positive, followed=followed
    )


def metric_explorer(
    metrics: Iterable[str] = ("precision", "recall"), matrix: ConfusionMatrix | None = None
) -> Explorer:
    """Edit the four counts, and see which of them each metric divides by which.

    `metrics` are the names of ratios, such as accuracy, precision, recall, sensitivity,
    specificity, fpr, fnr, ppv, npv and prevalence.
    """
    start = _fifty_records() if matrix is None else matrix
    require_two_classes(start)
    given = [metrics] if isinstance(metrics, str) else metrics
    names = [str(name).strip().lower() for name in given]
    for name in names or [""]:
        one_of(name, "Each metric", tuple(RATIO_NAMES))
    controls: dict[str, Control] = {
        key: Count(key.upper(), getattr(start, key)) for key in OUTCOMES
    }
    if len(names) > 1:
        controls["metric"] = Choice("Metric", {RATIO_NAMES[name][0]: name for name in names})

    def draw(metric: str = names[0], **counts: float) -> Scene:
        return fraction_view(replace(start, **counts), *RATIO_NAMES[metric])

    return Explorer(draw, **controls)


def _fifty_records() -> ConfusionMatrix:
    records = datasets.fifty_records()
    return count_outcomes(records.y_true == 1, records.y_pred == 1)


def records_view(m: ConfusionMatrix, before: ConfusionMatrix) -> Scene:
    """The records that were in another cell `before` glide to their places."""
    canvas, left, right = side_by_side(290, 446, 268, gap=26, stacked=(300, 260))
    cells = draw_cells(canvas, left, CLASS_NAMES, (), STANDARD)
    for key, cell in cells.items():
        outcome, number = OUTCOMES[key], count(getattr(m, key))
        name = key.upper() if canvas.narrow else f"{outcome.name} ({key.upper()})"
        canvas.text(cell.x + 10, cell.y + 21, name, outcome.colour)
        canvas.text(cell.right - 10, cell.y + 20, number, size=22, anchor="end", bold=True)
    for key, neighbour in (("tn", "fp"), ("fp", "tn"), ("fn", "tp"), ("tp", "fn")):
        places = _places(cells[key], getattr(m, key))
        vacated = _places(cells[neighbour], getattr(before, neighbour))[getattr(m, neighbour) :]
        _draw_records(canvas, key, places, vacated[::-1])
    _draw_fraction(canvas, right, m, *RATIO_NAMES["accuracy"])
    figure = canvas.figure(
        f"{describe_matrix(m)} Accuracy {decimal(m.accuracy)}.",
        f"The model is right about {count(sum(m.hits))} of {plural(m.total, 'record')} (filled "
        f"dots); the rings are {plural(m.fp, 'false alarm')} and {plural(m.fn, 'miss', 'misses')}.",
    )
    return Scene(figure, [_carry_record(cells, key, m) for key in cells])


def _carry_record(cells: dict[str, Box], key: str, m: ConfusionMatrix) -> Region:
    """A record can cross to the other cell of its row, since only its prediction can change."""
    outcome, held = OUTCOMES[key], int(getattr(m, key))
    cleared, flagged = ("fn", "tp") if outcome.actual else ("tn", "fp")
    border = (cells[cleared].right + cells[flagged].x) / 2
    return Region(
        cells[key],
        lambda x, _: {
            flagged: getattr(m, flagged) + bool(held) * ((x > border) - outcome.predicted)
        },
        handle=tuple(_places(cells[key], held)[-1]) if held else None,
        hint="Drag a record to another cell.",
        keys=(flagged,) * outcome.predicted,
        carries=outcome.colour if held else "",
    )


def _places(cell: Box, records: int) -> np.ndarray:
    inside = cell.inset(8, 46, 8) if cell.width > 160 else cell.inset(4, 36, 4)
    in_a_row = min(DOTS_IN_A_ROW, int(inside.width / (2 * DOT_RADIUS + 1)))
    return np.column_stack(inside.grid(records, in_a_row))


def _draw_records(canvas: Canvas, key: str, places: np.ndarray, origins: np.ndarray) -> None:
    """The last of `places` are taken by records that arrive from `origins`."""
    outcome, settled = OUTCOMES[key], len(places) - len(origins)
    dots = partial(canvas.dots, colour=outcome.colour, radius=DOT_RADIUS, hollow=outcome.wrong)
    dots(*places[:settled].T)
    for (x, y), (from_x, from_y) in zip(places[settled:], origins, strict=True):
        start = f"--from-x:{from_x - x:.0f}px;--from-y:{from_y - y:.0f}px"
        dots(x, y, class_="cm-arriving", style=start)


def layouts_view(layout: Layout, positive: int, followed: int) -> Scene:
    """`followed` is the place in EMAILS of those that are ringed wherever they go."""
    # Four different counts, so that each can be followed from one layout to the next.
    m, class_names = ConfusionMatrix(tp=25, fp=10, fn=5, tn=60), ("wanted", "spam")
    if not positive:
        m, class_names = ConfusionMatrix(tp=m.tn, fp=m.fn, fn=m.fp, tn=m.tp), ("spam", "wanted")
    canvas, left, right = side_by_side(270, 450, 240, gap=50, stacked=(210, 130))
    cells = draw_matrix(canvas, left, m, class_names, layout=layout)
    keys = list(OUTCOMES)[:: 1 if positive else -1]
    order, ringed = layout.order, keys[followed]
    canvas.rect(cells[ringed].inset(-3, -3, -3, -3), stroke=INK, width=2, radius=11)
    corner = order.index(ringed)
    bare, meaning = right.columns(1, 1, gap=8) if canvas.narrow else right.inset(top=14).rows(1, 1)
    numbers = [count(getattr(m, key)) for key in order]
    _draw_array(canvas, bare, "What gets printed", numbers, corner)
    _draw_array(canvas, meaning, "What it means here", [key.upper() for key in order], corner)
    rows = "predictions" if layout.predicted_in_rows else "actual classes"
    figure = canvas.figure(
        f"{describe_matrix(m)} In reading order: {', '.join(map(str.upper, order))}.",
        f"With “{class_names[1]}” as the positive class and the {rows} in rows, the "
        f"{numbers[corner]} {EMAILS[followed]} are {OUTCOMES[ringed].name.lower()}s, at the "
        f"{CORNERS[corner]}.",
    )
    grid = reduce(Box.around, cells.values())

    def cell_at(x: float, y: float) -> dict[str, int]:
        return {"followed": keys.index(_nearest_cell(cells, x, y))}

    hint = "Tap or click a cell to follow its emails."
    return Scene(figure, [Region(grid, cell_at, drag=False, hint=hint, keys=("followed",))])


def _nearest_cell(cells: dict[str, Box], x: float, y: float) -> str:
    return min(cells, key=lambda key: math.dist((x, y), (cells[key].centre_x, cells[key].centre_y)))


def _draw_array(canvas: Canvas, box: Box, title: str, entries: list[str], ringed: int) -> None:
    box = draw_title(canvas, box, title)._replace(width=min(150, box.width))
    canvas.rect(box, stroke=GRID, radius=8)
    inner = box.inset(22, 10, 22, 10)
    for edge, inwards in ((inner.x, 6), (inner.right, -6)):
        xs = [edge + inwards, edge, edge, edge + inwards]
        canvas.line(xs, [inner.y, inner.y, inner.bottom, inner.bottom], MUTED)
    cells = inner.cells(2, 2, gap=0, row_gap=0)
    canvas.rect(cells[ringed].inset(6, 3, 6, 3), stroke=INK, radius=6)
    for cell, entry in zip(cells, entries, strict=True):
        canvas.text(cell.centre_x, cell.centre_y, entry, size=18, anchor="middle")


def fraction_view(m: ConfusionMatrix, title: str, ratio: Ratio) -> Scene:
    canvas, left, right = side_by_side(
        290 + (CHIP_HEIGHT + 8) * (len(_lines(m, ratio.denominator)) - 1),
        430,
        274,
        gap=36,
        stacked=(272, None),
    )
    unused = OUTCOMES.keys() - set(ratio.denominator)
    cells = draw_matrix(canvas, left._replace(height=268), m, faded=unused)
    for key in ratio.denominator:
        cell, above = cells[key], key in ratio.numerator
        role = "numerator and denominator" if above else "denominator only"
        if canvas.narrow:
            role = "top and bottom" if above else "bottom only"
        canvas.text(cell.centre_x, cell.y + 18, role, size=12, anchor="middle")
        if above:
            canvas.rect(cell.inset(1, 1, 1, 1), stroke=OUTCOMES[key].colour, width=3.5, radius=7)
    used = reduce(Box.around, (cells[key] for key in ratio.denominator))
    canvas.rect(used.inset(-4, -4, -4, -4), stroke=INK, width=1, radius=12)
    _draw_fraction(canvas, right, m, title, ratio)
    formula = f"{' + '.join(ratio.numerator).upper()} over {' + '.join(ratio.denominator).upper()}"
    value, (part, whole) = ratio(m), map(count, m.fraction(ratio))
    counted = " and ".join(f"{OUTCOMES[key].name.lower()}s" for key in ratio.numerator)
    reason = f"{counted} make up {part} of the {whole} {ratio.among}"
    if value is None:
        reason = f"there are no {ratio.among} to divide by"
    figure = canvas.figure(
        f"{describe_matrix(m)} {title} is {formula}: {decimal(value)}.",
        f"{title} is {decimal(value)}: {reason}.",
    )
    return Scene(figure, [_move_record(cells, key, m) for key in cells])


def _move_record(cells: dict[str, Box], key: str, m: ConfusionMatrix) -> Region:
    """The counts are the learner's to invent, so a record can go to any cell."""
    cell, moved = cells[key], min(getattr(m, key), 1)

    def dropped_at(x: float, y: float) -> dict[str, float]:
        counts = {each: getattr(m, each) for each in cells}
        if (target := _nearest_cell(cells, x, y)) != key:
            counts[key] -= moved
            counts[target] += moved
        return counts

    return Region(
        cell,
        dropped_at,
        handle=(cell.right - 16, cell.bottom - 16) if moved else None,
        hint="Drag a ring to move a record to another cell.",
        keys=(key,),
        carries=OUTCOMES[key].colour if moved else "",
    )


def _draw_fraction(canvas: Canvas, box: Box, m: ConfusionMatrix, title: str, ratio: Ratio) -> None:
    """The cells above and below a line, then the result."""
    x, y, lines = box.centre_x, box.y + 44, _lines(m, ratio.denominator)
    canvas.text(x, box.y + 20, title, size=16, anchor="middle", bold=True)
    roomy = max(96, _widest(m, ratio.denominator, size=18) + 12)
    pitch = min(roomy + CHIP_GAP, (box.width + CHIP_GAP) / len(lines[0]))

    def draw_sum(top: float, keys: Cells, continued: bool = False) -> None:
        for place, key in enumerate(keys):
            middle = x + (place - (len(keys) - 1) / 2) * pitch
            chip = Box(middle - (pitch - CHIP_GAP) / 2, top, pitch - CHIP_GAP, CHIP_HEIGHT)
            _draw_chip(canvas, chip, key, count(getattr(m, key)))
            if place or continued:
                canvas.text(middle - pitch / 2, chip.centre_y, "+", MUTED, size=16, anchor="middle")

    draw_sum(y, ratio.numerator)
    reach = (pitch * len(lines[0]) - CHIP_GAP) / 2
    canvas.segments((x - reach, y + 62, x + reach, y + 62), width=2)
    y += 72
    for keys in lines:
        draw_sum(y, keys, continued=keys != lines[0])
        y += CHIP_HEIGHT + 8
    working = "= " + " / ".join(map(count, m.fraction(ratio)))
    canvas.text(x, y + 22, working, size=18, anchor="middle", fit=box.width)
    canvas.text(x, y + 62, decimal(ratio(m)), ACCENT, size=32, anchor="middle", bold=True)


def _draw_chip(canvas: Canvas, chip: Box, key: str, number: str) -> None:
    x, y, outcome = chip.centre_x, chip.y, OUTCOMES[key]
    draw_cell(canvas, chip, outcome)
    canvas.text(x, y + 19, number, size=18, anchor="middle", bold=True, fit=chip.width - 4)
    canvas.text(x, y + 39, key.upper(), outcome.colour, size=12, anchor="middle")


def _widest(m: ConfusionMatrix, keys: Cells, size: float) -> float:
    return max(text_width(count(getattr(m, key)), size, bold=True) for key in keys)


def _lines(m: ConfusionMatrix, keys: Cells) -> list[Cells]:
    """Four long counts take two lines, so that none is cut short."""
    return [keys[:2], keys[2:]] if keys[2:] and _widest(m, keys, size=14) > 52 else [keys]
