"""Natural frequencies: a population split by its class, then by its test's result."""

from cmlearn.drawing.canvas import Canvas
from cmlearn.drawing.figure import Figure
from cmlearn.drawing.palette import INK, MUTED
from cmlearn.drawing.words import count, percent
from cmlearn.figures.geometry import Box
from cmlearn.figures.matrix_panel import (
    CLASS_COLOURS,
    OUTCOMES,
    describe_matrix,
    draw_cell,
    require_two_classes,
)
from cmlearn.metrics import ConfusionMatrix

# The two kinds of positive result stand side by side, each with its share of its class.
LEAVES = {"tn": "specificity", "fp": "fpr", "tp": "recall", "fn": "fnr"}
PEOPLE = ("healthy", "sick")
RESULTS = ("test negative", "test positive")


def frequency_tree(m: ConfusionMatrix, class_names: tuple[str, str] = PEOPLE) -> Figure:
    """The tree of a two-class matrix. `class_names` is (negative, positive)."""
    require_two_classes(m)
    canvas = Canvas(350, width=680)
    top, middle, bottom = canvas.box.inset(bottom=56).rows(1, 1, 1, gap=52)
    root = _narrowed(top)
    canvas.rect(root, stroke=MUTED, radius=8)
    _name_node(canvas, root, m.total, "in all", INK)
    classes = [_narrowed(half) for half in middle.columns(1, 1)]
    for node, size, name, colour in zip(
        classes, m.actual_totals, class_names, CLASS_COLOURS, strict=True
    ):
        canvas.rect(node, stroke=colour, radius=8)
        _name_node(canvas, node, size, str(name), colour)
        _draw_branch(canvas, root, node, size / m.total if m.total else None)
    leaves = dict(zip(LEAVES, bottom.columns(1, 1, 1, 1), strict=True))
    for key, leaf in leaves.items():
        outcome = OUTCOMES[key]
        draw_cell(canvas, leaf, outcome)
        name = f"{RESULTS[outcome.predicted]} ({key.upper()})"
        _name_node(canvas, leaf, getattr(m, key), name, outcome.colour)
        _draw_branch(canvas, classes[outcome.actual], leaf, m.value(LEAVES[key]))
    verdict = (
        f"{count(m.tp)} {class_names[1]} among the {count(m.flagged)} that test positive: "
        f"{percent(m.value('precision'))}"
    )
    _draw_bracket(canvas, leaves["fp"], leaves["tp"], verdict)
    return canvas.figure(f"A tree of {count(m.total)} in all. {describe_matrix(m)} {verdict}.")


def _narrowed(box: Box) -> Box:
    return box._replace(x=box.centre_x - 72, width=144)


def _name_node(canvas: Canvas, node: Box, size: float, name: str, colour: str) -> None:
    x, fit = node.centre_x, node.width - 8
    canvas.text(x, node.y + 21, count(size), size=20, anchor="middle", bold=True, fit=fit)
    canvas.text(x, node.y + 42, name, colour, anchor="middle", fit=fit)


def _draw_branch(canvas: Canvas, parent: Box, child: Box, share: float | None) -> None:
    fork = parent.bottom + 18
    xs = [parent.centre_x, parent.centre_x, child.centre_x, child.centre_x]
    canvas.line(xs, [parent.bottom, fork, fork, child.y], MUTED, width=1.2)
    canvas.text(child.centre_x + 7, child.y - 16, percent(share), MUTED)


def _draw_bracket(canvas: Canvas, first: Box, last: Box, text: str) -> None:
    y = first.bottom + 8
    canvas.line([first.x, first.x, last.right, last.right], [y, y + 10, y + 10, y], INK)
    box = canvas.box
    canvas.text(box.centre_x, y + 30, text, size=15, anchor="middle", bold=True, fit=box.width)
