"""From a file to a Table: choose how to read it, find the header, and gather the columns."""

from array import array
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from operator import itemgetter
from pathlib import Path

from cmlearn.errors import UserError
from cmlearn.tables.formats import MAX_BYTES, readings, refuse_oversized
from cmlearn.tables.header import SEARCHED_ROWS, Row, filled, find_header
from cmlearn.tables.table import Table, fold, position_of, quoted

MAX_ROWS = 10_000_000
MAX_COLUMNS = 20_000

# Rows are checked a batch at a time. Small batches are freed before the garbage collector looks.
_BATCH = 500
_TOTALS = {"total", "totals", "total:", "grandtotal", "sum", "average"}


def read_table(path: Path, *, hints: Collection[str] = (), only: Sequence[str] = ()) -> Table:
    """Read a CSV, TSV or xlsx file.

    `hints` are headings that it may have. `only` are headings that it must have, and then no other
    column is kept. Both help to find the header, the separator and the sheet.
    """
    try:
        refuse_oversized(path.stat().st_size, path.name)
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    return parse_table(data, path.name, hints=hints, only=only)


def parse_table(
    data: bytes, source: str, *, hints: Collection[str] = (), only: Sequence[str] = ()
) -> Table:
    """As `read_table`, for a file's bytes. `source` is its name in messages.

    >>> table = parse_table(b"My results\\n\\nSick;Score\\nyes;0,9\\nno;0,2\\n", "results.csv")
    >>> table.column("score").numbers()
    array([0.9, 0.2])
    """
    rows, header_row = _rows_from_header(data, source, [*hints, *only])
    header = [cell.strip() for cell in next(rows)]
    if len(header) > MAX_COLUMNS:
        raise UserError(f"{source} has more than the limit of {MAX_COLUMNS:,} columns.")
    kept = [position_of(name, header, source) for name in only] or range(len(header))
    row_numbers = array("l")
    table = Table(source, header, {position: [] for position in kept}, row_numbers)
    next_row = header_row + 1
    ending: list[Row] = []
    while batch := list(islice(rows, _BATCH)):
        numbers: Sequence[int] = range(next_row, next_row + len(batch))
        next_row += len(batch)
        if next_row > MAX_ROWS + header_row + 1:
            raise UserError(f"{source} has more than the limit of {MAX_ROWS:,} rows.")
        if not _is_tidy(batch, len(header), kept[0]):
            batch, numbers = _tidied(batch, numbers, table)
        row_numbers.extend(numbers)
        for position, cells in table.cells.items():
            cells.extend(map(itemgetter(position), batch))
        ending = [*ending[-SEARCHED_ROWS:], *batch]
    if not table:
        raise UserError(f"{source} has no rows below its header ({quoted(header)}).")
    _refuse_totals(ending, table)
    return table


def _rows_from_header(data: bytes, source: str, expected: list[str]) -> tuple[Iterator[Row], int]:
    """The rows, starting with the header, and the header's row number."""
    guesses = [
        (header, reading)
        for reading in readings(data, source)
        if (header := find_header(list(islice(reading(False), SEARCHED_ROWS)), expected))
    ]
    if not guesses:
        raise UserError(f"{source} holds no table in its first {SEARCHED_ROWS} rows. Is it empty?")
    header, reading = max(guesses, key=lambda guess: guess[0][:3])
    return islice(reading(True), header.position, None), header.position + 1


def _is_tidy(batch: list[Row], width: int, position: int) -> bool:
    """Whether every row has the header's width and none is blank."""
    return set(map(len, batch)) == {width} and all(map(str.strip, map(itemgetter(position), batch)))


def _tidied(batch: list[Row], numbers: Sequence[int], table: Table) -> tuple[list[Row], list[int]]:
    """The rows that are not blank, padded to the header's width, and their numbers."""
    width = len(table.header)
    named = max(position for position, heading in enumerate(table.header, 1) if heading)
    rows: list[Row] = []
    kept_numbers = []
    for number, row in zip(numbers, batch, strict=True):
        if len(row) > width and filled(row[named:]):
            raise UserError(
                f"{table.source}, row {number} has more cells than the header: {quoted(row)}. "
                "A value that contains the separator, such as a decimal comma, needs quotes."
            )
        if any(map(str.strip, row)):
            rows.append([*row, *[""] * (width - len(row))])
            kept_numbers.append(number)
    return rows, kept_numbers


def _refuse_totals(ending: list[Row], table: Table) -> None:
    """A row of totals would otherwise pass for one more record."""
    *others, last = (fold(next(filter(str.strip, row))) for row in ending)
    if last in _TOTALS and last not in others:
        raise UserError(
            f"{table.source}, row {table.row_numbers[-1]} looks like a row of totals: "
            f"{quoted(ending[-1])}. Remove it."
        )
