"""A few dozen records as dots in the cells of the matrix."""

import numpy as np

from cmlearn.drawing.canvas import Canvas
from cmlearn.drawing.figure import Figure
from cmlearn.drawing.words import count, decimal, plural
from cmlearn.figures.fraction_view import FRACTIONS, draw_fraction
from cmlearn.figures.geometry import Box
from cmlearn.figures.matrix_panel import OUTCOMES, describe_matrix, draw_cells
from cmlearn.metrics import ConfusionMatrix

DOTS_IN_A_ROW = 10
RADIUS = 6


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
