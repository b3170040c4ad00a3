"""The two-class confusion matrix, as four cells and as a tree of natural frequencies."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from cmlearn.drawing.canvas import DASHED, Canvas, Figure, also_for_phones
from cmlearn.drawing.geometry import Box, text_width
from cmlearn.drawing.palette import GRID, INK, MUTED, NEGATIVE, PAPER, POSITIVE
from cmlearn.drawing.words import count, percent, plural
from cmlearn.metrics import ConfusionMatrix

# Always (negative, positive), so that a label of 0 or 1 picks its own name and colour.
ClassNames = tuple[str, str]
CLASS_NAMES = ("negative", "positive")
CLASS_COLOURS = (NEGATIVE, POSITIVE)
PEOPLE = ("healthy", "sick")
RESULTS = ("test negative", "test positive")
# The tree's leaves, with the two kinds of positive result side by side.
LEAVES = ("tn", "fp", "tp", "fn")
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

    @property
    def order(self) -> list[str]:
        """The cells' keys, in reading order."""
        keys = ["tn", "fn", "fp", "tp"] if self.predicted_in_rows else ["tn", "fp", "fn", "tp"]
        return keys[::-1] if self.positives_first else keys


STANDARD = Layout()


@also_for_phones
def matrix(m: ConfusionMatrix, class_names: ClassNames = CLASS_NAMES) -> Figure:
    """A two-class matrix: rows actual, columns predicted. `class_names` is (negative, positive)."""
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


def require_two_names(names: ClassNames) -> None:
    if np.shape(names) != (2,):
        raise ValueError(f"class_names must be two names, (negative, positive), not {names!r}.")


def describe_matrix(m: ConfusionMatrix) -> str:
    cells = (plural(getattr(m, key), OUTCOMES[key].name.lower()) for key in reversed(OUTCOMES))
    return f"Confusion matrix: {', '.join(cells)}."


def draw_matrix(
    canvas: Canvas,
    box: Box,
    m: ConfusionMatrix,
    class_names: ClassNames = CLASS_NAMES,
    *,
    faded: Collection[str] = (),
    layout: Layout = STANDARD,
) -> dict[str, Box]:
    """Headings, and four cells with their counts. It needs about 300 by 150 pixels."""
    cells = draw_cells(canvas, box, class_names, faded, layout)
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
    canvas: Canvas, box: Box, class_names: ClassNames, faded: Collection[str], layout: Layout
) -> dict[str, Box]:
    """Headings, and four empty cells by key."""
    require_two_names(class_names)
    grid = box.inset(left=HEADING_WIDTH, top=38).cells(2, 2, gap=8, row_gap=8)
    cells = {key: grid[layout.order.index(key)] for key in OUTCOMES}
    for key, cell in cells.items():
        draw_cell(canvas, cell, OUTCOMES[key], faded=key in faded)
    for key, name in zip(("tn", "tp"), map(str, class_names), strict=True):
        beside = (box.x + HEADING_WIDTH - 10, cells[key].centre_y, "end", HEADING_WIDTH - 6)
        above = (cells[key].centre_x, box.y + 15, "middle", cells[key].width)
        places = (above, beside) if layout.predicted_in_rows else (beside, above)
        headings = (("Actual", OUTCOMES[key].colour), ("Predicted", INK))
        for (x, y, anchor, fit), (kind, hue) in zip(places, headings, strict=True):
            canvas.text(x, y - 8, kind, MUTED, size=12, anchor=anchor)
            canvas.text(x, y + 8, name, hue, anchor=anchor, bold=True, fit=fit)
    return cells


def draw_cell(canvas: Canvas, box: Box, outcome: Outcome, *, faded: bool = False) -> None:
    """An error's cell is hollow, with a dashed edge."""
    tint = 0 if faded or outcome.wrong else 0.16
    edge, dash = GRID if faded else outcome.colour, DASHED if outcome.wrong else None
    canvas.rect(box, outcome.colour, opacity=tint, stroke=edge, dash=dash, radius=8)


@also_for_phones
def frequency_tree(m: ConfusionMatrix, class_names: ClassNames = PEOPLE) -> Figure:
    """The tree of a two-class matrix. `class_names` is (negative, positive)."""
    require_two_classes(m)
    require_two_names(class_names)
    canvas = Canvas(350, width=680)
    top, middle, bottom = canvas.box.inset(bottom=56).rows(1, 1, 1, gap=52)
    root, gap = _narrowed(top), 6 if canvas.narrow else 28
    canvas.rect(root, stroke=MUTED, radius=8)
    _name_node(canvas, root, m.total, "in all", INK)
    classes = [_narrowed(half) for half in middle.columns(1, 1, gap=gap)]
    for node, size, name, colour in zip(
        classes, m.actual_totals, class_names, CLASS_COLOURS, strict=True
    ):
        canvas.rect(node, stroke=colour, radius=8)
        _name_node(canvas, node, size, str(name), colour)
        _draw_branch(canvas, root, node, size, m.total)
    leaves = dict(zip(LEAVES, bottom.columns(1, 1, 1, 1, gap=gap), strict=True))
    for key, leaf in leaves.items():
        outcome = OUTCOMES[key]
        draw_cell(canvas, leaf, outcome)
        name = f"{RESULTS[outcome.predicted]} ({key.upper()})"
        if canvas.narrow:
            name = f"test {'−+'[outcome.predicted]} ({key.upper()})"
        _name_node(canvas, leaf, getattr(m, key), name, outcome.colour)
        of = m.actual_totals[outcome.actual]
        _draw_branch(canvas, classes[outcome.actual], leaf, getattr(m, key), of)
    verdict = (
        f"{count(m.tp)} {class_names[1]} among the {count(m.flagged)} that test positive: "
        f"{percent(m.value(ConfusionMatrix.precision))}"
    )
    left, right, x, y = leaves["fp"].x, leaves["tp"].right, bottom.centre_x, bottom.bottom + 8
    canvas.line([left, left, right, right], [y, y + 10, y + 10, y])
    lines = verdict.replace(" that test", "\0that test").split("\0") if canvas.narrow else [verdict]
    for row, line in enumerate(lines):
        down = y + 30 + 18 * row - 4 * canvas.narrow
        canvas.text(x, down, line, size=15, anchor="middle", bold=True, fit=bottom.width)
    return canvas.figure(f"A tree of {count(m.total)} in all. {describe_matrix(m)} {verdict}.")


def _narrowed(box: Box) -> Box:
    width = min(box.width, 144)
    return box._replace(x=box.centre_x - width / 2, width=width)


def _name_node(canvas: Canvas, node: Box, size: float, name: str, colour: str) -> None:
    x, fit = node.centre_x, node.width - (2 if canvas.narrow else 8)
    canvas.text(x, node.y + 21, count(size), size=20, anchor="middle", bold=True, fit=fit)
    canvas.text(x, node.y + 42, name, colour, anchor="middle", fit=fit)


def _draw_branch(canvas: Canvas, parent: Box, child: Box, part: float, of: float) -> None:
    fork = parent.bottom + 18
    xs = [parent.centre_x, parent.centre_x, child.centre_x, child.centre_x]
    canvas.line(xs, [parent.bottom, fork, fork, child.y], MUTED, width=1.2)
    share = percent(part / of if of else None)
    if canvas.narrow:
        canvas.rect(Box(child.centre_x - 2, child.y - 24, 4, 16), PAPER)  # A gap in the branch.
        canvas.text(child.centre_x, child.y - 16, share, MUTED, anchor="middle")
    else:
        canvas.text(child.centre_x + 7, child.y - 16, share, MUTED)
