"""A panel with two axes, and room for its labels. Its methods take data values, not pixels."""

import math
from collections.abc import Iterable
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.drawing.axis import Axis
from cmlearn.drawing.canvas import DASHED, Canvas, Pen
from cmlearn.drawing.geometry import Box, cut_to_square, shortened, text_width
from cmlearn.drawing.palette import ACCENT, DASHES, GRID, INK, MUTED, PAPER, SERIES

TICK_SIZE = 12
TITLE_HEIGHT = 30
# Where a label may stand, and how many pixels from its point.
SIDES = {
    "below right": (1, 1),
    "above left": (-1, -1),
    "above right": (1, -1),
    "below left": (-1, 1),
    "right": (1, 0),
    "left": (-1, 0),
    "above": (0, -1),
    "below": (0, 1),
}
DISTANCES = (7, 14, 26, 42, 60, 80)


def draw_title(canvas: Canvas, box: Box, title: str) -> Box:
    """Head a panel, and give back the room under the heading."""
    if not title:
        return box
    canvas.text(box.x, box.y + 9, title, size=14, bold=True, fit=box.width)
    return box.inset(top=TITLE_HEIGHT)


class Chart:
    """`box` holds everything, axes included; `plot` is the part inside them.

    Nothing beyond an axis is drawn as if it were at the end: a line is cut off there, a dot is
    left out, and a marker becomes an arrowhead. Draw the marks first and the labels last, so that
    labels can keep clear of the marks.
    """

    def __init__(
        self,
        canvas: Canvas,
        box: Box,
        x: Axis,
        y: Axis,
        title: str = "",
        *,
        square: bool = False,
        left: float = 54,
    ) -> None:
        self.canvas, self.x_axis, self.y_axis = canvas, x, y
        below = 20 * bool(len(x.tick_values())) + 22 * bool(x.label)
        plot = draw_title(canvas, box, title).inset(left, 6, 12, below)
        side = min(plot.width, plot.height)
        self.plot = plot._replace(width=side, height=side) if square else plot
        self.room = Room(self.plot.inset(2, 1, 2, 1))
        self._draw_x_axis()
        self._draw_y_axis(box.x)
        canvas.segments((self.plot.x, self.plot.bottom, self.plot.right, self.plot.bottom), MUTED)

    def x(self, values: ArrayLike) -> np.ndarray:
        """Data to pixels, no further than the edge of the plot."""
        return self.plot.x + self.x_axis.position(values).clip(0, 1) * self.plot.width

    def y(self, values: ArrayLike) -> np.ndarray:
        """Data to pixels, no further than the edge of the plot."""
        return self.plot.bottom - self.y_axis.position(values).clip(0, 1) * self.plot.height

    def x_at(self, pixel: float) -> float:
        """Pixels to data."""
        return self.x_axis.value_at((pixel - self.plot.x) / self.plot.width)

    def line(self, xs: ArrayLike, ys: ArrayLike, colour: str = ACCENT, **pen: Unpack[Pen]) -> None:
        """Broken wherever a value is None or NaN."""
        x, y = cut_to_square(self.x_axis.position(xs), self.y_axis.position(ys))
        across, up = self.plot.x + x * self.plot.width, self.plot.bottom - y * self.plot.height
        pen.setdefault("width", 2.5)
        self.canvas.line(across, up, colour, **pen)
        self.room.avoid_line(across, up)

    def lines(self, xs: ArrayLike, series: Iterable[ArrayLike]) -> None:
        """Up to four, in the colours of SERIES, each with its own dashes."""
        for ys, colour, dash in zip(series, SERIES, DASHES, strict=False):
            self.line(xs, ys, colour, dash=dash)

    def guide(self, xs: ArrayLike, ys: ArrayLike, colour: str = MUTED) -> None:
        """A thin dashed line, such as a baseline."""
        self.line(xs, ys, colour, width=1.2, dash=DASHED)

    def vertical(self, x: float) -> None:
        """A rule from bottom to top, such as the current threshold."""
        self.line([x, x], [self.y_axis.low, self.y_axis.high], INK, width=1.5)

    def area(self, xs: ArrayLike, ys: ArrayLike, colour: str = ACCENT) -> None:
        """A tint between the line and zero."""
        across, up, zero = self.x(xs), self.y(ys), self.y([0, 0])
        self.canvas.polygon(np.r_[across, across[[-1, 0]]], np.r_[up, zero], colour, opacity=0.12)

    def bars(self, lefts: ArrayLike, rights: ArrayLike, tops: ArrayLike) -> None:
        self.pixel_bars(self.x(lefts), self.x(rights), tops, ACCENT)

    def pixel_bars(
        self, lefts: np.ndarray, rights: np.ndarray, tops: ArrayLike, hue: str, hollow: bool = False
    ) -> None:
        """Bars whose sides are given in pixels."""
        sides = lefts, self.y(tops), rights - lefts, self.y(0) - self.y(tops)
        self.canvas.rects(sides, hue, opacity=0.1 if hollow else 0.85, stroke=hue)

    def dots(
        self,
        xs: ArrayLike,
        ys: ArrayLike,
        colour: str = ACCENT,
        *,
        radius: float = 3.5,
        hollow: bool = False,
    ) -> None:
        across = np.where(self.x_axis.covers(xs) & self.y_axis.covers(ys), self.x(xs), np.nan)
        self.canvas.dots(across, self.y(ys), colour, radius=radius, hollow=hollow)

    def marker(self, x: float, y: float, colour: str = INK, *, hollow: bool = False) -> None:
        """The point that the reader should look at. Labels keep off it."""
        across, up = float(self.x(x)), float(self.y(y))
        self.room.avoid_marker(across, up)
        if self.x_axis.covers(x) and self.y_axis.covers(y):
            self.canvas.dots(across, up, PAPER, radius=8)
            self.canvas.dots(across, up, colour, radius=6, hollow=hollow)
        else:
            beyond = np.array([self.x_axis.position(x), 1 - self.y_axis.position(y)])
            self.canvas.arrowhead(across, up, complex(*np.sign(beyond - beyond.clip(0, 1))), colour)

    def points(self, x: float, named: Iterable[tuple[str, float | None, str]]) -> None:
        """Mark and label where lines cross `x`, given each one's name, value and colour."""
        defined = [(name, y, colour) for name, y, colour in named if y is not None]
        for _, y, colour in defined:
            self.marker(x, y, colour)
        for name, y, colour in defined:
            self.label(x, y, name, colour, side="right")

    def note(self, x: float, y: float, text: str, *, lift: float = 0) -> None:
        """Small print centred on a point, or `lift` pixels above it."""
        across, up = float(self.x(x)), float(self.y(y)) - lift
        self.canvas.text(across, up, text, size=TICK_SIZE, anchor="middle", halo=True)

    def label(
        self,
        x: float,
        y: float,
        text: str,
        colour: str = INK,
        *,
        side: str = "below right",
        bold: bool = True,
    ) -> None:
        """Text near a point, inside the plot, clear of earlier labels. `side` is a preference."""
        size = 13 if bold else TICK_SIZE
        text = shortened(text, self.room.bounds.width - 4, size, bold)
        across, up = float(self.x(x)), float(self.y(y))
        box = self.room.claim(across, up, text_width(text, size, bold) + 2, size + 4, side)
        near_x, near_y = min(max(across, box.x), box.right), min(max(up, box.y), box.bottom)
        if math.hypot(near_x - across, near_y - up) > 24:
            self.canvas.segments((across, up, near_x, near_y), colour, width=0.8)
        x, y = box.centre_x, box.centre_y
        self.canvas.text(x, y, text, colour, size=size, anchor="middle", bold=bold, halo=True)

    def _draw_x_axis(self) -> None:
        plot, axis, text = self.plot, self.x_axis, self.canvas.text
        ticks = axis.tick_values()
        places = self.x(ticks)
        self.canvas.segments((places, plot.y, places, plot.bottom), GRID, width=0.7)
        free_from = 0.0
        for place, name in sorted(zip(places.tolist(), map(axis.format, ticks), strict=True)):
            half = text_width(name, TICK_SIZE) / 2
            if free_from <= place - half and place + half <= self.canvas.sheet.right:
                text(place, plot.bottom + 14, name, MUTED, size=TICK_SIZE, anchor="middle")
                free_from = place + half + 4
        if axis.label:
            down = plot.bottom + 14 + 20 * bool(len(ticks))
            text(plot.centre_x, down, axis.label, anchor="middle", fit=plot.width + 24)

    def _draw_y_axis(self, edge: float) -> None:
        plot, axis, text = self.plot, self.y_axis, self.canvas.text
        ticks = axis.tick_values()
        places = self.y(ticks)
        self.canvas.segments((plot.x, places, plot.right, places), GRID, width=0.7)
        room = plot.x - 6 - edge - 14 * bool(axis.label)
        for place, name in zip(places.tolist(), map(axis.format, ticks), strict=True):
            text(plot.x - 6, place, name, MUTED, size=TICK_SIZE, anchor="end", fit=room)
        if axis.label:
            fit = plot.height + 24
            text(edge + 5, plot.centre_y, axis.label, anchor="middle", upright=True, fit=fit)


def steps(xs: ArrayLike, ys: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The corners of a staircase that holds each y until the next x: `chart.line(*steps(x, y))`."""
    return np.repeat(xs, 2)[1:], np.repeat(ys, 2)[:-1]


class Room:
    """Where labels can go: clear of each other and of markers, and of lines where possible."""

    def __init__(self, bounds: Box) -> None:
        self.bounds = bounds
        self.taken: list[Box] = []
        self._inked = [np.empty((0, 2))]
        self._marked: list[tuple[float, float]] = []

    def avoid_marker(self, x: float, y: float) -> None:
        self.taken.append(Box(x - 7, y - 7, 14, 14))
        self._marked.append((x, y))

    def avoid_line(self, xs: np.ndarray, ys: np.ndarray) -> None:
        known = np.isfinite(xs + ys)
        x, y = xs[known], ys[known]
        if len(x):
            along = np.append(0, np.hypot(np.diff(x), np.diff(y)).cumsum())
            stops = np.linspace(0, along[-1], min(int(along[-1] / 4), 300) + 1)
            self._inked.append(np.column_stack([np.interp(stops, along, v) for v in (x, y)]))

    def claim(self, x: float, y: float, width: float, height: float, side: str) -> Box:
        """The best free box near (x, y), on `side` of it if that is as good as any."""
        directions = np.array([SIDES[side], *SIDES.values()])
        steps = np.tile(directions, (len(DISTANCES), 1))
        size = np.array([width, height])
        gaps = np.repeat(DISTANCES, len(directions))[:, None]
        wanted = np.array([x, y]) + steps * (gaps + size / 2) - size / 2
        first, last = np.array(self.bounds[:2]), np.array([self.bounds.right, self.bounds.bottom])
        corners = np.clip(wanted, first, last - size)
        cost = np.arange(len(corners)) + np.abs(corners - wanted).sum(axis=1) / 4
        cost += 12 * self._covered(corners, size) + 50 * self._overlaps(corners, size)
        own, *others = (_distances(corners, size, point) for point in [(x, y), *self._marked])
        # A label that is nearer to another marker would seem to name that one.
        cost += 60 * np.any(np.reshape(others, (-1, len(own))) < own - 1, axis=0)
        self.taken.append(Box(*corners[cost.argmin()].tolist(), *size.tolist()))
        return self.taken[-1]

    def _covered(self, corners: np.ndarray, size: np.ndarray) -> np.ndarray:
        x, y = np.concatenate(self._inked).T
        left, top = corners[:, :1], corners[:, 1:]
        return ((x > left) & (x < left + size[0]) & (y > top) & (y < top + size[1])).sum(axis=1)

    def _overlaps(self, corners: np.ndarray, size: np.ndarray) -> np.ndarray:
        taken = np.array(self.taken).reshape(-1, 1, 4)
        starts, ends = taken[..., :2], taken[..., :2] + taken[..., 2:]
        shared = np.minimum(corners + size, ends) - np.maximum(corners, starts)
        return shared.clip(0).prod(axis=2).sum(axis=0)


def _distances(corners: np.ndarray, size: np.ndarray, point: tuple[float, float]) -> np.ndarray:
    return np.hypot(*(np.clip(point, corners, corners + size) - point).T)
