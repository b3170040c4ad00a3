"""The digits' confusion matrix, beside the handwriting that fell into one of its cells."""

import numpy as np

from cmlearn.drawing.canvas import Canvas
from cmlearn.drawing.chart import draw_title
from cmlearn.drawing.figure import Figure
from cmlearn.drawing.palette import GRID, INK, MUTED
from cmlearn.drawing.words import count, percent, plural
from cmlearn.figures.geometry import Box
from cmlearn.figures.multiclass import HeatMap, describe_classes
from cmlearn.metrics import Array, multiclass_matrix

FULL_INK = 16
PIXEL = 6
PITCH = 58
COLUMNS, ROWS = 5, 4


def digit_view(
    images: Array, y_true: Array, y_pred: Array, actual: int, predicted: int, normalise: str | None
) -> Figure:
    m = multiclass_matrix(y_true, y_pred)
    canvas = Canvas(440)
    left, right = canvas.box.columns(410, COLUMNS * PITCH, gap=40)
    HeatMap(m, normalise).draw(canvas, left, selected=(actual, predicted))
    in_cell = images[(y_true == actual) & (y_pred == predicted)]
    gallery, comparison = right.rows(290, 110, gap=20)
    _draw_gallery(canvas, draw_title(canvas, gallery, f"{actual}s read as {predicted}"), in_cell)
    typical = {digit: images[y_true == digit].mean(axis=0) for digit in (actual, predicted)}
    _draw_typical(
        canvas, draw_title(canvas, comparison, "To compare: the average real digit"), typical
    )
    of_row, of_column = (m.normalised(over)[actual, predicted] for over in ("true", "pred"))
    return canvas.figure(
        f"{describe_classes(m)} Beside it is the handwriting of {actual}s read as {predicted}: "
        f"{plural(len(in_cell), 'image')}.",
        f"The ringed cell holds {plural(len(in_cell), 'image')}: {percent(of_row)} of the "
        f"{count(m.actual_totals[actual])} real {actual}s (its row), and {percent(of_column)} of "
        f"the {count(m.predicted_totals[predicted])} images read as {predicted} (its column).",
    )


def _draw_gallery(canvas: Canvas, box: Box, images: Array) -> None:
    shown = images[: COLUMNS * ROWS]
    _draw_images(canvas, box, shown)
    if not len(images):
        canvas.text(box.x, box.y + 12, "None: this model never did that.", MUTED)
    elif len(shown) < len(images):
        note = f"The first {len(shown)} of {len(images)}"
        canvas.text(box.x, box.y + ROWS * PITCH + 6, note, MUTED, size=12)


def _draw_typical(canvas: Canvas, box: Box, typical: dict[int, Array]) -> None:
    _draw_images(canvas, box, np.rint(list(typical.values())))
    for place, digit in enumerate(typical):
        canvas.text(
            box.x + place * PITCH + 4 * PIXEL, box.y + PITCH + 4, str(digit), anchor="middle"
        )


def _draw_images(canvas: Canvas, box: Box, images: Array) -> None:
    """In reading order, on whole pixels so that no seams show. One path serves each shade."""
    rows, columns = np.divmod(np.arange(len(images)), COLUMNS)
    lefts, tops = round(box.x) + columns * PITCH, round(box.y) + rows * PITCH
    canvas.rects(lefts - 1.5, tops - 1.5, 8 * PIXEL + 3, 8 * PIXEL + 3, "none", stroke=GRID)
    for ink in range(1, FULL_INK + 1):
        image, down, across = np.nonzero(images == ink)
        xs, ys = lefts[image] + across * PIXEL, tops[image] + down * PIXEL
        canvas.rects(xs, ys, PIXEL, PIXEL, INK, opacity=ink / FULL_INK)
