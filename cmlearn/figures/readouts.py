"""Metrics as labelled meters, one under another."""

from collections.abc import Sequence
from typing import NamedTuple

from cmlearn.drawing.canvas import Canvas
from cmlearn.drawing.geometry import Box, text_width
from cmlearn.drawing.palette import ACCENT, GRID, MUTED
from cmlearn.drawing.words import decimal

TALLEST_ROW = 68


class Reading(NamedTuple):
    """A value from 0 to 1, or None. `note` is small print, such as "25 of 35 flagged"."""

    name: str
    value: float | None
    note: str = ""
    colour: str = ACCENT


def describe_readings(shown: Sequence[Reading]) -> str:
    return ", ".join(f"{reading.name} {decimal(reading.value)}" for reading in shown) + "."


def draw_readouts(canvas: Canvas, box: Box, shown: Sequence[Reading]) -> None:
    """Each needs 36 pixels of height, or 54 with a note. A negative value has an empty meter."""
    pitch = min(box.height / len(shown), TALLEST_ROW)
    for row, (name, value, note, colour) in enumerate(shown):
        top, figure = box.y + row * pitch, decimal(value)
        canvas.text(box.x, top + 10, name, fit=box.width - text_width(figure, 16, bold=True) - 6)
        canvas.text(box.right, top + 9, figure, colour, size=16, anchor="end", bold=True)
        meter = Box(box.x, top + 22, box.width, 7)
        canvas.rect(meter, GRID, radius=3.5)
        if value is not None and value > 0:
            canvas.rect(meter._replace(width=box.width * min(value, 1)), colour, radius=3.5)
        if note:
            canvas.text(box.x, top + 41, note, MUTED, size=12, fit=box.width)
