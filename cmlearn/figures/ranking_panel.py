"""A ranked list, with a line under the rows that are flagged."""

from cmlearn.drawing.canvas import Canvas
from cmlearn.drawing.palette import INK, MUTED
from cmlearn.figures.geometry import Box

PITCH = 18.5


def draw_ranking(canvas: Canvas, box: Box, rows: int, flagged: int) -> list[float]:
    """Tint the first `flagged` rows, and give the middle of every row."""
    cut = box.y + flagged * PITCH
    canvas.rect(box._replace(height=flagged * PITCH), MUTED, opacity=0.1)
    canvas.segments(box.x, cut, box.right, cut, INK, width=2)
    return [box.y + (row + 0.5) * PITCH for row in range(rows)]
