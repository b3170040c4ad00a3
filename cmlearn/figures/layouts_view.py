"""The same counts as different books and programs arrange them."""

from cmlearn.drawing.canvas import Canvas
from cmlearn.drawing.chart import draw_title
from cmlearn.drawing.figure import Figure
from cmlearn.drawing.palette import GRID, MUTED
from cmlearn.drawing.words import count
from cmlearn.figures.geometry import Box
from cmlearn.figures.matrix_panel import OUTCOMES, Layout, describe_matrix, draw_matrix
from cmlearn.metrics import ConfusionMatrix

CORNERS = ("top left", "top right", "bottom left", "bottom right")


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
