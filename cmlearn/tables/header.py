"""Finding the header among the titles and notes that people put above a table."""

from collections.abc import Collection, Sequence
from statistics import median_high
from typing import NamedTuple

from cmlearn.tables.table import fold

SEARCHED_ROWS = 100

Row = Sequence[str]


class Header(NamedTuple):
    """A guess at the header. Guesses compare by how convincing they are."""

    expected_names: int
    fitting_rows: int
    width: int
    position: int


def filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def find_header(rows: Sequence[Row], expected: Collection[str]) -> Header | None:
    """The row with most of the expected names, or failing that the first that spans the table."""
    used = {position: row for position, row in enumerate(rows) if filled(row)}
    if not used:
        return None
    names = set(map(fold, expected))
    matches = {position: len(names & set(map(fold, row))) for position, row in used.items()}
    position = max(matches, key=matches.__getitem__)
    if not matches[position]:
        position = _first_to_span(used)
    width = len(used[position])
    fitting = sum(len(row) == width for row in used.values())
    # Any text fits a single column, so that alone is no evidence for a separator.
    return Header(
        matches[position], fitting if width > 1 or matches[position] else 0, width, position
    )


def _first_to_span(rows: dict[int, Row]) -> int:
    usual = median_high(map(filled, rows.values()))
    # pandas leaves the heading of its index column empty.
    return next(
        position
        for position, row in rows.items()
        if filled(row) + (filled(row) > 1 and not row[0].strip()) >= usual
    )
