"""Handwritten digits, each 8 by 8 pixels."""

import numpy as np

from cmlearn.drawing.canvas import Canvas
from cmlearn.drawing.geometry import Box
from cmlearn.drawing.palette import GRID, INK
from cmlearn.metrics import Array

FULL_INK = 16
PIXEL = 6
PITCH = 58
COLUMNS = 5


def abreast(box: Box, pitch: int = PITCH) -> int:
    return min(COLUMNS, int((box.width + pitch - 8 * PIXEL) / pitch))


def draw_images(canvas: Canvas, box: Box, images: Array, pitch: int = PITCH) -> None:
    """In reading order, on whole pixels so that no seams show. One path serves each shade."""
    rows, columns = np.divmod(np.arange(len(images)), abreast(box, pitch))
    lefts, tops = round(box.x) + columns * pitch, round(box.y) + rows * pitch
    canvas.rects((lefts - 1.5, tops - 1.5, 8 * PIXEL + 3, 8 * PIXEL + 3), "none", stroke=GRID)
    for ink in range(1, FULL_INK + 1):
        image, down, across = np.nonzero(images == ink)
        xs, ys = lefts[image] + across * PIXEL, tops[image] + down * PIXEL
        canvas.rects((xs, ys, PIXEL, PIXEL), INK, opacity=ink / FULL_INK)
