"""The k by k confusion matrix as a heat map: rows actual, columns predicted."""

import warnings

import numpy as np

from cmlearn.drawing.canvas import FINGER, MARGIN, WIDTH, Canvas, Figure, also_for_phones, room
from cmlearn.drawing.geometry import Box, text_width
from cmlearn.drawing.palette import ACCENT, GRID, INK, MUTED, SERIES
from cmlearn.drawing.words import count, plural
from cmlearn.metrics import Array, MulticlassMatrix, UndefinedMetricWarning, one_of

RIGHT, WRONG = ACCENT, SERIES[1]
MOST_CLASSES = 40  # with more, a row is lower than its name
LARGEST_CELL = 72
LONGEST_NAME = 130
MOST_CLASSES_ON_A_PHONE, LONGEST_NAME_ON_A_PHONE = 13, 84
AXIS_NAME = 22
KEY_HEIGHT = 30
SIZE = 12
VIEWS = {
    None: "a count of records",
    "true": "a share of its row, so the diagonal holds the recalls",
    "pred": "a share of its column, so the diagonal holds the precisions",
    "all": "a share of all records, so the diagonal adds up to the accuracy",
}


@also_for_phones
def class_matrix(m: MulticlassMatrix, normalise: str | None = None) -> Figure:
    """A picture of a k by k matrix: counts, or shares of "true" rows, "pred" columns or "all"."""
    heat_map = HeatMap(m, normalise)
    classes = len(heat_map.names)
    cell = min(LARGEST_CELL, (room() - 2 * MARGIN - heat_map.left) / classes)
    key = 0 if heat_map.numbers_fit(cell) else KEY_HEIGHT
    # The caption is the wide picture's, so a phone's says for itself what it leaves out.
    fewer = classes < min(len(m.labels), MOST_CLASSES)
    canvas = Canvas(
        2 * MARGIN + heat_map.top(cell) + classes * cell + key + 24 * fewer,
        2 * MARGIN + heat_map.left + classes * cell,
    )
    heat_map.draw(canvas, canvas.box)
    if fewer:
        note = f"On this screen, only the {classes} with most mistakes"
        canvas.text(canvas.box.x, canvas.box.bottom - 6, note, MUTED, size=SIZE)
    caption = f"Each cell is {VIEWS[normalise]}."
    if not heat_map.values.all():
        caption += " An empty cell is 0."
    if np.isnan(heat_map.values).any():
        caption += " A dash is undefined (0/0)."
    if classes < len(m.labels):
        caption += f" Of {len(m.labels):,} classes, these are the {classes} with most mistakes."
    return canvas.figure(describe_classes(m), caption)


def describe_classes(m: MulticlassMatrix) -> str:
    mistakes = "; ".join(
        f"{actual} predicted as {predicted}, {plural(records, 'time')}"
        for actual, predicted, records in m.top_confusions()
    )
    return (
        f"Confusion matrix of {plural(len(m.labels), 'class', 'classes')}: {count(sum(m.hits))} of "
        f"{plural(m.total, 'record')} right. Commonest mistakes: {mistakes or 'none'}."
    )


class HeatMap:
    """The cells to show, and the room that their headings need."""

    def __init__(self, m: MulticlassMatrix, normalise: str | None = None) -> None:
        if not isinstance(m, MulticlassMatrix):
            raise ValueError(
                f"This needs a k by k matrix, not {type(m).__name__}. Make one with "
                "cm.multiclass_matrix(y_true, y_pred)."
            )
        one_of(normalise, "normalise", tuple(VIEWS))
        mistakes = np.add(m.actual_totals, m.predicted_totals) - 2 * np.array(m.hits)
        most, self._longest = MOST_CLASSES, LONGEST_NAME
        if room() < WIDTH:
            most, self._longest = MOST_CLASSES_ON_A_PHONE, LONGEST_NAME_ON_A_PHONE
        shown = np.sort(np.argsort(-mistakes, kind="stable")[:most])
        self.names = [str(m.labels[index]) for index in shown]
        self.values = (_shares(m, normalise) if normalise else m.counts)[np.ix_(shown, shown)]
        self._written = _whole_percent if normalise else count
        self._largest = float(np.nan_to_num(self.values).max()) or 1
        self._numbers = {
            (row, column): self._written(self.values.item(row, column))
            for row, column in np.argwhere(self.values).tolist()
        }
        self._name_width = min(self._longest, max(text_width(name, SIZE) for name in self.names))
        self.left = AXIS_NAME + self._name_width + 8

    def top(self, cell: float) -> float:
        return self.left if self._names_upright(cell) else AXIS_NAME + 20

    def numbers_fit(self, cell: float) -> bool:
        return all(text_width(number, SIZE) < cell - 1 for number in set(self._numbers.values()))

    def _names_upright(self, cell: float) -> bool:
        return self._name_width > cell - 4

    @property
    def height_for_fingers(self) -> float:
        return self.top(np.inf) + FINGER * len(self.names) + KEY_HEIGHT

    def draw(
        self,
        canvas: Canvas,
        box: Box,
        selected: tuple[int, int] | None = None,
        *,
        for_fingers: bool = False,
    ) -> Box:
        """Square cells across the box, with a ring at `selected`. Returns where the cells lie.

        `for_fingers` makes them as wide as they can be and a finger tall, like a phone's keys.
        """
        left = self._name_width + 6 if for_fingers else self.left
        side = box.width - left
        cell = side / len(self.names)
        tall = FINGER if for_fingers else cell
        grid = Box(box.x + left, box.y + self.top(cell), side, tall * len(self.names))
        numbered = self.numbers_fit(cell)

        def place(row: int, column: int) -> Box:
            return Box(grid.x + column * cell, grid.y + row * tall, cell, tall)

        for (row, column), number in self._numbers.items():
            at, value = place(row, column), self.values[row, column]
            if value > 0:
                canvas.rect(at, RIGHT if row == column else WRONG, opacity=self._tint(value))
            if numbered or np.isnan(value):
                size = SIZE if cell < 60 or len(number) > 6 else 15
                canvas.text(at.centre_x, at.centre_y, number, size=size, anchor="middle")
        rules = np.arange(len(self.names) + 1)
        xs, ys = grid.x + rules * cell, grid.y + rules * tall
        canvas.segments((xs, grid.y, xs, grid.bottom), GRID)
        canvas.segments((grid.x, ys, grid.right, ys), GRID)
        if selected:
            canvas.rect(place(*selected), stroke=INK, width=2.5, radius=3)
        canvas.text(grid.centre_x, box.y + 7, "Predicted", anchor="middle", bold=True)
        if for_fingers:
            canvas.text(box.x, box.y + 7, "↓ Actual", bold=True)
        else:
            middle = grid.centre_y
            canvas.text(box.x + 7, middle, "Actual", anchor="middle", bold=True, upright=True)
        self._draw_names(canvas, grid, cell, tall)
        if not numbered:
            self._draw_key(canvas, Box(grid.x, grid.bottom + 12, side, 16))
        return grid

    def _tint(self, value: float) -> float:
        """By the root, or a few mistakes would vanish beside a full diagonal."""
        return 0.07 + 0.48 * (value / self._largest) ** 0.5

    def _draw_names(self, canvas: Canvas, grid: Box, cell: float, tall: float) -> None:
        upright = self._names_upright(cell)
        anchor, above = ("start", grid.y - 6) if upright else ("middle", grid.y - 11)
        for index, name in enumerate(self.names):
            x, y = grid.x + (index + 0.5) * cell, grid.y + (index + 0.5) * tall
            canvas.text(grid.x - 6, y, name, size=SIZE, anchor="end", fit=self._longest)
            canvas.text(
                x, above, name, size=SIZE, anchor=anchor, upright=upright, fit=self._longest
            )

    def _draw_key(self, canvas: Canvas, box: Box) -> None:
        """The least, a middling and the greatest value, each in both colours."""
        present = np.unique(self.values[self.values > 0])
        steps = np.unique(present[[0, len(present) // 2, -1]]).tolist()
        for value, place in zip(steps, box.columns(1, 1, 1, gap=4), strict=False):
            for offset, colour in ((0, RIGHT), (18, WRONG)):
                canvas.rect(
                    Box(place.x + offset, place.y, 16, 16), colour, opacity=self._tint(value)
                )
            number, fit = self._written(value), place.width - 40
            canvas.text(place.x + 40, place.centre_y, number, MUTED, size=SIZE, fit=fit)


def _shares(m: MulticlassMatrix, over: str) -> Array:
    """With NaN for the cells of an empty row or column."""
    with warnings.catch_warnings(action="ignore", category=UndefinedMetricWarning):
        shares = m.normalised(over)
    if over == "true":
        shares[np.equal(m.actual_totals, 0)] = np.nan
    if over == "pred":
        shares[:, np.equal(m.predicted_totals, 0)] = np.nan
    return shares


def _whole_percent(share: float) -> str:
    """Never rounded to none or to all.

    >>> [_whole_percent(share) for share in (0.002, 0.5, 0.998, 1, np.nan)]
    ['<1%', '50%', '>99%', '100%', '–']
    """
    if np.isnan(share):
        return "–"
    return "<1%" if share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"
