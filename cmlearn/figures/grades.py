"""How a class did: its scores, and each exercise's pass rate."""

import math
from collections.abc import Mapping, Sequence
from statistics import median

import numpy as np

from cmlearn.drawing.axis import Axis, plain, round_step
from cmlearn.drawing.canvas import Canvas, Figure
from cmlearn.drawing.chart import Chart
from cmlearn.drawing.geometry import Box
from cmlearn.drawing.palette import ACCENT, GRID, MUTED
from cmlearn.drawing.words import count, percent, plural

MOST_BARS = 30
ROW_HEIGHT = 28


def score_distribution(scores: Sequence[float], max_score: float) -> Figure:
    top = max(max_score, *scores, 1)
    step = max(1, round_step(top, MOST_BARS))
    students = np.bincount(np.floor(np.divide(scores, step) + 0.5).astype(int))
    centres = step * np.flatnonzero(students)
    tallest = int(students.max())
    canvas = Canvas(250)
    across = Axis("Points", -step / 2, step * (math.ceil(top / step) + 0.5))
    heights = range(0, tallest + 1, max(1, math.ceil(round_step(tallest, 5))))
    chart = Chart(canvas, canvas.box, across, Axis("Students", 0, tallest * 1.2, ticks=heights))
    chart.bars(centres - 0.42 * step, centres + 0.42 * step, students[students > 0])
    middle = median(scores)
    chart.vertical(middle)
    chart.label(middle, tallest * 1.2, f"median {plain(middle)}")
    return canvas.figure(
        f"Scores of {plural(len(scores), 'student')}, from {plain(min(scores))} to "
        f"{plain(max(scores))} of {plain(max_score)} points, with a median of {plain(middle)}."
    )


def pass_rates(passes: Mapping[str, tuple[int, int]]) -> Figure:
    """A bar for each exercise, given as {name: (students with full points, students marked)}."""
    canvas = Canvas(ROW_HEIGHT * len(passes) + 20)
    names, bars, shares, counts = canvas.box.columns(220, 340, 55, 90, gap=10)
    described = []
    for row, (name, (passed, marked)) in enumerate(passes.items()):
        y = canvas.box.y + (row + 0.5) * ROW_HEIGHT
        canvas.text(names.x, y, name, fit=names.width)
        bar = Box(bars.x, y - 7, bars.width, 14)
        canvas.rect(bar, GRID, opacity=0.6, radius=3)
        if marked:
            canvas.rect(bar._replace(width=bar.width * passed / marked), ACCENT, radius=3)
            canvas.text(shares.right, y, percent(passed / marked), anchor="end", bold=True)
        tally = f"{count(passed)} of {count(marked)}" if marked else "not marked"
        canvas.text(counts.right, y, tally, MUTED, size=12, anchor="end")
        described.append(f"{name}, {tally}")
    return canvas.figure(f"Students with full points: {'; '.join(described)}.")
