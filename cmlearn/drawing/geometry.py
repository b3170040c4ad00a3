"""Rectangles, rows of points and the size of text, in pixels. y grows downwards."""

from itertools import accumulate
from typing import NamedTuple
from unicodedata import east_asian_width

import numpy as np
from numpy.typing import ArrayLike


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def centre_x(self) -> float:
        return self.x + self.width / 2

    @property
    def centre_y(self) -> float:
        return self.y + self.height / 2

    @property
    def area(self) -> float:
        return self.width * self.height

    def inset(self, left: float = 0, top: float = 0, right: float = 0, bottom: float = 0) -> "Box":
        width, height = self.width - left - right, self.height - top - bottom
        return Box(self.x + left, self.y + top, width, height)

    def columns(self, *weights: float, gap: float = 28) -> list["Box"]:
        """Boxes side by side, with widths in proportion to `weights`."""
        spans = _divide(self.x, self.width, weights, gap)
        return [Box(x, self.y, width, self.height) for x, width in spans]

    def rows(self, *weights: float, gap: float = 16) -> list["Box"]:
        """Boxes from top to bottom, with heights in proportion to `weights`."""
        spans = _divide(self.y, self.height, weights, gap)
        return [Box(self.x, y, self.width, height) for y, height in spans]

    def cells(self, rows: int, columns: int, *, gap: float, row_gap: float) -> list["Box"]:
        """Boxes of one size, in reading order."""
        strips = self.rows(*[1] * rows, gap=row_gap)
        return [cell for strip in strips for cell in strip.columns(*[1] * columns, gap=gap)]

    def intersection(self, other: "Box") -> "Box":
        """It has no area if the two are apart."""
        x, y = max(self.x, other.x), max(self.y, other.y)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return Box(x, y, max(right - x, 0), max(bottom - y, 0))

    def around(self, other: "Box") -> "Box":
        """The smallest box that holds both."""
        x, y = min(self.x, other.x), min(self.y, other.y)
        return Box(x, y, max(self.right, other.right) - x, max(self.bottom, other.bottom) - y)

    def grid(self, number: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
        """The centres of the first squares of a grid as wide as the box, in reading order."""
        row, column = np.divmod(np.arange(number), columns)
        pitch = self.width / columns
        return self.x + (column + 0.5) * pitch, self.y + (row + 0.5) * pitch


def _divide(
    start: float, length: float, weights: tuple[float, ...], gap: float
) -> list[tuple[float, float]]:
    unit = (length - gap * (len(weights) - 1)) / sum(weights)
    starts = accumulate((weight * unit + gap for weight in weights), initial=start)
    return [(at, weight * unit) for at, weight in zip(starts, weights, strict=False)]


def thin(
    xs: ArrayLike, ys: ArrayLike, resolution: float = 1 / 700
) -> tuple[np.ndarray, np.ndarray]:
    """A line without the points that lie within `resolution` of the one before.

    >>> xs, ys = thin(np.linspace(0, 1, 10**6), np.zeros(10**6), resolution=0.1)
    >>> len(xs), xs[-1].item()
    (12, 1.0)
    """
    x, y = np.asarray(xs, dtype=float), np.asarray(ys, dtype=float)
    keep = np.ones(len(x), dtype=bool)
    across, up = np.rint(x[:-1] / resolution), np.rint(y[:-1] / resolution)
    keep[1:-1] = (across[1:] != across[:-1]) | (up[1:] != up[:-1])
    return x[keep], y[keep]


def cut_to_square(xs: np.ndarray, ys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The parts of a line that lie in the unit square, with NaN between them.

    >>> xs, ys = cut_to_square(np.array([0, 1.0]), np.array([0, 2.0]))
    >>> xs.round(3).tolist(), ys.round(3).tolist()
    ([0.0, 0.5, nan], [0.0, 1.0, nan])
    """
    points, edges = np.array([xs, ys]), np.reshape([-1e-6, 1 + 1e-6], (2, 1, 1))
    if not ((points < edges[0]) | (points > edges[1])).any():
        return xs, ys
    # Liang and Barsky's method: how far along each piece it enters the square, and leaves it.
    starts, moves = points[:, :-1], np.diff(points)
    with np.errstate(divide="ignore", invalid="ignore"):
        crossings = (edges - starts) / moves
    enters = crossings.min(axis=0).max(axis=0).clip(0, None)
    leaves = crossings.max(axis=0).min(axis=0).clip(None, 1)
    along = np.where(enters <= leaves, [enters, leaves, np.where(leaves < 1, np.nan, 1)], np.nan)
    x, y = (starts[:, None] + moves[:, None] * along).transpose(0, 2, 1).reshape(2, -1)
    return x, y


def text_width(text: str, size: float, bold: bool = False) -> float:
    """A slightly generous estimate for Helvetica and Arial."""
    return sum(map(_letter_width, text)) * size * (1.07 if bold else 1)


def _letter_width(letter: str) -> float:
    if letter in " ,.:;!'()fijlrtI/":
        return 0.32
    if letter in "mwMW%…—@→←" or east_asian_width(letter) in "WF":
        return 1 if letter not in "mw" else 0.85
    return 0.74 if letter.isupper() else 0.57


def shortened(text: str, width: float, size: float, bold: bool = False) -> str:
    """The text, cut off with an ellipsis if it is wider than `width`."""
    if text_width(text, size, bold) <= width:
        return text
    room = width - text_width("…", size, bold)
    ends = accumulate(text_width(letter, size, bold) for letter in text)
    return text[: next(index for index, end in enumerate(ends) if end > room)] + "…"
