"""Reading the tables that users bring: choose the sheet or separator, and find the header."""

from array import array
from collections.abc import Collection, Sequence
from itertools import islice
from operator import itemgetter
from pathlib import Path
from statistics import median_high
from typing import NamedTuple

from cmlearn.errors import UserError
from cmlearn.tables import formats
from cmlearn.tables.formats import MAX_CELLS, SEARCHED_ROWS, Reading, Row
from cmlearn.tables.table import Column, PackedCells, Table, fold, is_number, quoted
from cmlearn.tables.writing import csv_text

__all__ = ["Column", "SeveralSheetsError", "Table", "csv_text", "fold", "parse_table", "read_table"]

MAX_ROWS = 10_000_000
MAX_COLUMNS = 20_000

# Rows are checked a batch at a time. Small batches are freed before the garbage collector looks.
_BATCH = 500
_TOTALS = {"total", "totals", "total:", "grandtotal", "sum", "average"}


class SeveralSheetsError(UserError):
    def __init__(self, source: str, sheets: list[str]) -> None:
        self.sheets = sheets
        self.problem = f"{source} has {len(sheets)} sheets that could be meant: {quoted(sheets)}."
        super().__init__(f"{self.problem} Save the right one as a file of its own.")


class _Layout(NamedTuple):
    """Where one reading puts the header, and the evidence for that reading."""

    reading: Reading
    header: Row | None
    rows_above: int  # Those before the first record, the header among them.
    width: int
    expected_names: int = 0
    fitting_rows: int = 0


def read_table(
    path: Path, *, hints: Collection[str] = (), only: Sequence[str] = (), sheet: str | None = None
) -> Table:
    """Read a text table, a workbook, or a Parquet or JSON Lines file.

    `hints` are headings that it may have. `only` are headings that it must have, and then no other
    column is kept. Both help to find the header, the separator and the sheet.
    """
    try:
        formats.refuse_oversized(path.stat().st_size, path.name)
        with path.open("rb") as file:
            data = file.read(formats.MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    return parse_table(data, path.name, hints=hints, only=only, sheet=sheet)


def parse_table(
    data: bytes,
    source: str,
    *,
    hints: Collection[str] = (),
    only: Sequence[str] = (),
    sheet: str | None = None,
) -> Table:
    """As `read_table`, for a file's bytes. `source` is its name in messages.

    >>> table = parse_table(b"My results\\n\\nSick;Score\\nyes;0,9\\nno;0,2\\n", "results.csv")
    >>> table.column("score").numbers()
    array([0.9, 0.2])
    """
    layout = _best_layout(formats.readings(data, source, only, sheet), source, hints, only)
    reading, width = layout.reading, layout.width
    if reading.sheet is not None:
        source += f", sheet {reading.sheet!r}"
    if width > MAX_COLUMNS:
        raise UserError(f"{source} has more than the limit of {MAX_COLUMNS:,} columns.")
    header = [cell.strip() for cell in layout.header or (f"column {n + 1}" for n in range(width))]
    row_numbers = array("l")
    columns: dict[int, PackedCells] = {}
    table = Table(source, header, columns, row_numbers, reading.sheet, layout.header is not None)
    kept = [table.position(name) for name in only] or range(width)
    columns.update({position: PackedCells() for position in kept})
    rows = islice(reading.rows(True), layout.rows_above, None)
    first_row = next_row = 1 if reading.names_first else layout.rows_above + 1
    most_rows = min(MAX_ROWS, MAX_CELLS // len(kept))
    ending: list[Row] = []
    while batch := list(islice(rows, _BATCH)):
        numbers: Sequence[int] = range(next_row, next_row + len(batch))
        next_row += len(batch)
        if next_row - first_row > most_rows:
            raise UserError(f"{source} has more than the limit of {most_rows:,} rows.")
        leading = map(itemgetter(kept[0]), batch)  # Only a row that starts blank can be blank.
        if set(map(len, batch)) != {width} or not all(map(str.strip, leading)):
            batch, numbers = _tidied(batch, numbers, table)
        row_numbers.extend(numbers)
        for position, cells in columns.items():
            cells.extend(list(map(itemgetter(position), batch)))
        ending = [*ending[-SEARCHED_ROWS:], *batch]
    if not table:
        raise UserError(f"{source} has no rows below its header ({quoted(header)}).")
    _refuse_totals(ending, table)
    return table


def _best_layout(
    ways: list[Reading], source: str, hints: Collection[str], only: Sequence[str]
) -> _Layout:
    names = set(map(fold, [*hints, *only]))
    layouts = [layout for reading in ways if (layout := _layout(reading, names))]
    if not layouts:
        raise UserError(f"{source} holds no table in its first {SEARCHED_ROWS} rows. Is it empty?")
    best = max(layouts, key=lambda each: (each.expected_names, each.fitting_rows, each.width))
    enough = best.expected_names if only else min(best.expected_names, 1)
    rivals = [each for each in layouts if each.expected_names >= enough and each.fitting_rows > 1]
    if len(sheets := [each.reading.sheet for each in rivals if each.reading.sheet]) > 1:
        raise SeveralSheetsError(source, sheets)
    return best


def _layout(reading: Reading, names: set[str]) -> _Layout | None:
    """The header is the row with most of the expected names, or the first to span the table."""
    searched = islice(reading.rows(False), SEARCHED_ROWS)
    # One cell past the limit is enough to have the file refused.
    rows = {at: row[: MAX_COLUMNS + 1] for at, row in enumerate(searched) if _filled(row)}
    if not rows:
        return None
    if reading.names_first:
        return _Layout(reading, rows[0], 1, len(rows[0])) if 0 in rows else None

    matches = {at: len(names.intersection(map(fold, row))) for at, row in rows.items()}
    at = max(matches, key=matches.__getitem__)
    named = at == min(rows) and matches[at] == len(names) > 1  # Even if they are 0 and 1.
    has_header = named or (matches[at] and not _is_record(rows[at], list(rows.values()), names))
    if not has_header:
        at = _first_to_span(rows)
        has_header = not _is_record(rows[at], _below(rows, at), names)
    if not has_header and _lacks_first_heading(reading, rows, at - 1):
        has_header, at = True, at - 1
    header = rows[at]
    if _lacks_first_heading(reading, rows, at):
        header = ["", *header]
    width, found = len(header), matches[at] if has_header else 0
    # Any text fits a single column, so that alone is no evidence for a separator.
    fitting = 1 + sum(len(row) == width for row in _below(rows, at)) if width > 1 or found else 0
    if has_header:
        return _Layout(reading, header, at + 1, width, found, fitting)
    return _Layout(reading, None, at, width, found, fitting)


def _filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def _below(rows: dict[int, Row], position: int) -> list[Row]:
    return [row for at, row in rows.items() if at > position]


def _first_to_span(rows: dict[int, Row]) -> int:
    """pandas leaves the heading of its index column empty, and a record may have gaps."""
    usual = median_high(map(_filled, rows.values()))
    return next(
        at
        for at, row in rows.items()
        if _filled(row) + (_filled(row) > 1 and not row[0].strip()) >= usual
        or (len(row) > 1 and _is_record(row, _below(rows, at), set()))
    )


def _lacks_first_heading(reading: Reading, rows: dict[int, Row], at: int) -> bool:
    """Whether each record starts with a name of its own, which this header leaves out."""
    header, records = rows.get(at, ()), _below(rows, at)
    return (
        reading.may_name_rows
        and bool(header)
        and {len(row) for row in records} == {len(header) + 1}
        and len({row[0] for row in records}) == len(records)
        and any(row[-1].strip() for row in records)
        and not any(map(is_number, header))
    )


def _is_record(row: Row, others: list[Row], names: set[str]) -> bool:
    """Whether a row is like the others: numbers over their numbers, or labels that they repeat."""
    alike = [other for other in others if len(other) == len(row) and other != row]
    columns = [set(filter(str.strip, column)) for column in zip(*alike, strict=True)]
    pairs = list(zip(row, columns, strict=False))
    if any(fold(cell) in names and cell not in column for cell, column in pairs):
        return False
    over_numbers = [cell for cell, column in pairs if column and all(map(is_number, column))]
    if not over_numbers:
        return any(cell in column for cell, column in pairs)
    filled = list(filter(str.strip, over_numbers))
    # pandas numbers columns that have no names. A record would have 1.0, not 1, among decimals.
    if len(over_numbers) > 1 and filled == list(map(str, range(len(filled)))):
        among_decimals = (all("." in c for c in column) for cell, column in pairs if cell in filled)
        return bool(filled) and not any(among_decimals)
    return bool(filled) and all(map(is_number, filled))


def _tidied(batch: list[Row], numbers: Sequence[int], table: Table) -> tuple[list[Row], list[int]]:
    """The rows that are not blank, padded to the header's width, and their numbers."""
    width = len(table.header)
    named = max(position for position, heading in enumerate(table.header, 1) if heading)
    rows: list[Row] = []
    kept_numbers = []
    for number, row in zip(numbers, batch, strict=True):
        if len(row) > width and _filled(row[named:]):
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
