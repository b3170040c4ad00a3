"""A table of text that remembers where each cell came from, so that errors can point to it."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from cmlearn.errors import UserError

_THOUSANDS = re.compile(r"\s*-?[1-9]\d{0,2}[.,]\d{3}\s*")


def fold(name: str) -> str:
    """A heading without the differences that people do not mean.

    >>> fold(" Student_ID ") == fold("student id")
    True
    """
    return re.sub(r"^#(?=.)|[\s_-]+", "", unicodedata.normalize("NFKC", name).casefold())


def tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", cell.strip())


def quoted(values: Sequence[object], most: int = 12) -> str:
    """The first few values, short enough for a message."""
    shown = ", ".join(repr(str(value)[:60]) for value in values[:most])
    return shown + (f" and {len(values) - most:,} more" if len(values) > most else "")


class PackedCells:
    """A column's text, in a quarter of the memory that a string for each cell would take."""

    def __init__(self) -> None:
        self._batches: list[str | Sequence[str]] = []

    def extend(self, cells: Sequence[str]) -> None:
        joined = "\0".join(cells)
        self._batches.append(joined if joined.count("\0") == len(cells) - 1 else cells)

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(
            batch.split("\0") if isinstance(batch, str) else batch for batch in self._batches
        )


@dataclass(frozen=True)
class Column:
    source: str
    name: str
    packed: Iterable[str]
    row_numbers: Sequence[int]

    @cached_property
    def cells(self) -> list[str]:
        return list(self.packed)

    def place(self, index: int) -> str:
        return f"{self.source}, row {self.row_numbers[index]}, column {self.name!r}"

    def error(self, index: int, complaint: str) -> UserError:
        cell = self.cells[index].strip()
        value = quoted([cell]) if cell else "an empty cell"
        return UserError(f"{self.place(index)}: {value} {complaint}")

    def numbers(self) -> np.ndarray:
        """The cells as floats. Decimal commas and percentages are understood; a gap is an error."""
        try:
            values = np.fromiter(map(float, self.packed), float, len(self.row_numbers))
        except ValueError:
            self._refuse_ambiguous_separators()
            values = np.fromiter(map(number, self.cells), float, len(self.cells))
        if (bad := np.flatnonzero(np.isnan(values))).size:
            others = f" ({bad.size - 1:,} more like it)" if bad.size > 1 else ""
            raise self.error(bad[0], f"is not a number{others}. Correct it or remove the row.")
        return values

    def _refuse_ambiguous_separators(self) -> None:
        """Is 1,250 a thousand or so? Is 1.250, in a column that has decimal commas?"""
        with_comma, with_point = ([cell for cell in self.cells if mark in cell] for mark in ",.")
        for cells in (with_comma, with_point) if with_comma else ():
            if cells and all(map(_THOUSANDS.fullmatch, cells)):
                raise self.error(
                    self.cells.index(cells[0]),
                    "could have a decimal comma or a thousands separator. "
                    "Save the column with decimal points and no separators.",
                )


def number(cell: str) -> float:
    """A number as a spreadsheet shows it, or NaN.

    >>> number("0,25"), number("−1.5"), number("50 %"), number("n/a")
    (0.25, -1.5, 0.5, nan)
    """
    text = unicodedata.normalize("NFKC", cell).replace(",", ".").replace("−", "-").strip()
    try:
        return float(text[:-1].rstrip() + "e-2" if text.endswith("%") else text)
    except ValueError:
        return math.nan


def is_number(cell: str) -> bool:
    return not math.isnan(number(cell))


@dataclass(frozen=True)
class Table:
    source: str
    header: list[str]
    cells: Mapping[int, Iterable[str]]  # By position in the header; only those that were kept.
    row_numbers: Sequence[int]  # As a spreadsheet would number the file's rows.
    sheet: str | None = None
    has_header: bool = True  # Without one, the headings are "column 1" and so on.

    def __len__(self) -> int:
        return len(self.row_numbers)

    @property
    def notes(self) -> list[str]:
        """What the user should be told about how the file was read."""
        return [] if self.has_header else ["There is no header row, so every row is a record."]

    def column(self, name: str) -> Column:
        return self.at(self.position(name))

    def position(self, name: str) -> int:
        exact = [i for i, heading in enumerate(self.header) if heading == name]
        found = exact or [i for i, heading in enumerate(self.header) if fold(heading) == fold(name)]
        if not found:
            raise self.lacking(f"column {name!r}")
        if len(found) > 1:
            raise UserError(
                f"{self.source} has {len(found)} columns called {name!r}. Rename all but one."
            )
        return found[0]

    def at(self, position: int) -> Column:
        return Column(self.source, self.header[position], self.cells[position], self.row_numbers)

    def find(self, *names: str) -> int | None:
        """The position of the first of these names that is a heading."""
        headings = [fold(heading) for heading in self.header]
        return next((headings.index(fold(name)) for name in names if fold(name) in headings), None)

    def rows(self) -> list[list[str]]:
        return [list(map(tidy, row)) for row in zip(*self.cells.values(), strict=True)]

    def lacking(self, what: str) -> UserError:
        headings = quoted([heading for heading in self.header if heading], most=40)
        sentences = [f"{self.source} has no {what}.", *self.notes, f"Its columns are {headings}."]
        return UserError(" ".join(sentences))
