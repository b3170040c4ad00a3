"""Find room for a label beside a point: clear of other labels, and of lines where possible."""

import numpy as np

from cmlearn.figures.geometry import Box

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


class Room:
    """What is free within a box."""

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
