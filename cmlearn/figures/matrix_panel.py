"""The two-class confusion matrix: rows actual, columns predicted, negatives first."""

from collections.abc import Collection
from typing import NamedTuple

from cmlearn.drawing.canvas import DASHED, Canvas
from cmlearn.drawing.figure import Figure
from cmlearn.drawing.palette import GRID, INK, MUTED, NEGATIVE, POSITIVE
from cmlearn.drawing.words import count, plural
from cmlearn.figures.geometry import Box, text_width
from cmlearn.metrics import ConfusionMatrix

# Always (negative, positive), so that a label of 0 or 1 picks its own name and colour.
CLASS_NAMES = ("negative", "positive")
CLASS_COLOURS = (NEGATIVE, POSITIVE)
HEADING_WIDTH = 78


class Outcome(NamedTuple):
    name: str
    actual: int
    predicted: int

    @property
    def colour(self) -> str:
        return CLASS_COLOURS[self.actual]

    @property
    def wrong(self) -> bool:
        return self.actual != self.predicted


OUTCOMES = {
    "tn": Outcome("True negative", 0, 0),
    "fp": Outcome("False positive", 0, 1),
    "fn": Outcome("False negative", 1, 0),
    "tp": Outcome("True positive", 1, 1),
}


class Layout(NamedTuple):
    """Where the cells go. The default is the library's, and scikit-learn's."""

    positives_first: bool = False
    predicted_in_rows: bool = False

    def place(self, outcome: Outcome) -> tuple[int, int]:
        """Row and column."""
        actual, predicted = (int(label != self.positives_first) for label in outcome[1:])
        return (predicted, actual) if self.predicted_in_rows else (actual, predicted)


STANDARD = Layout()


def matrix(m: ConfusionMatrix, class_names: tuple[str, str] = CLASS_NAMES) -> Figure:
    """A picture of a two-class matrix. `class_names` is (negative, positive)."""
    require_two_classes(m)
    canvas = Canvas(240, width=460)
    draw_matrix(canvas, canvas.box, m, class_names)
    return canvas.figure(describe_matrix(m))


def require_two_classes(m: object) -> None:
    if not isinstance(m, ConfusionMatrix):
        raise ValueError(
            f"This needs a two-class matrix, not {type(m).__name__}. Make one with "
            "cm.confusion_matrix(y_true, y_pred) or cm.ConfusionMatrix(tp=, fp=, fn=, tn=)."
        )


def describe_matrix(m: ConfusionMatrix) -> str:
    cells = (plural(getattr(m, key), OUTCOMES[key].name.lower()) for key in reversed(OUTCOMES))
    return f"Confusion matrix: {', '.join(cells)}."


def draw_matrix(
    canvas: Canvas,
    box: Box,
    m: ConfusionMatrix,
    class_names: tuple[str, str] = CLASS_NAMES,
    *,
    faded: Collection[str] = (),
    layout: Layout = STANDARD,
) -> dict[str, Box]:
    """Headings, and four cells with their counts. It needs about 300 by 150 pixels."""
    cells = draw_cells(canvas, box, class_names, faded=faded, layout=layout)
    for key, cell in cells.items():
        outcome, room = OUTCOMES[key], cell.width - 12
        name = f"{outcome.name} ({key.upper()})"
        name = name if text_width("False negative (FN)", 12) <= room else key.upper()
        size = min(30, int(cell.height * 0.38))
        ink, hue = (MUTED, MUTED) if key in faded else (INK, outcome.colour)
        x, y, number = cell.centre_x, cell.centre_y, count(getattr(m, key))
        canvas.text(x, y - 8, number, ink, size=size, anchor="middle", bold=True, fit=room)
        canvas.text(x, y + size / 2 + 4, name, hue, size=12, anchor="middle")
    return cells


def draw_cells(
    canvas: Canvas,
    box: Box,
    class_names: tuple[str, str] = CLASS_NAMES,
    *,
    faded: Collection[str] = (),
    layout: Layout = STANDARD,
) -> dict[str, Box]:
    """Headings, and four empty cells by key. An error's cell is hollow, with a dashed edge."""
    rows = box.inset(left=HEADING_WIDTH, top=38).rows(1, 1, gap=8)
    grid = [row.columns(1, 1, gap=8) for row in rows]
    cells = {}
    for key, outcome in OUTCOMES.items():
        row, column = layout.place(outcome)
        cells[key] = grid[row][column]
        draw_cell(canvas, cells[key], outcome, faded=key in faded)
    _draw_headings(canvas, box, [cells["tn"], cells["tp"]], class_names, layout)
    return cells


def draw_cell(canvas: Canvas, box: Box, outcome: Outcome, *, faded: bool = False) -> None:
    tint = 0 if faded or outcome.wrong else 0.16
    edge, dash = GRID if faded else outcome.colour, DASHED if outcome.wrong else None
    canvas.rect(box, outcome.colour, opacity=tint, stroke=edge, dash=dash, radius=8)


def _draw_headings(
    canvas: Canvas, box: Box, diagonal: list[Box], class_names: tuple[str, str], layout: Layout
) -> None:
    for cell, name, colour in zip(diagonal, map(str, class_names), CLASS_COLOURS, strict=True):
        beside = (box.x + HEADING_WIDTH - 10, cell.centre_y, "end", HEADING_WIDTH - 6)
        above = (cell.centre_x, box.y + 15, "middle", cell.width)
        places = (above, beside) if layout.predicted_in_rows else (beside, above)
        headings = (("Actual", colour), ("Predicted", INK))
        for (x, y, anchor, fit), (kind, hue) in zip(places, headings, strict=True):
            canvas.text(x, y - 8, kind, MUTED, size=12, anchor=anchor)
            canvas.text(x, y + 8, name, hue, anchor=anchor, bold=True, fit=fit)
