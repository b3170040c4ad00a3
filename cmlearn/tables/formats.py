"""The rows of a CSV, TSV or xlsx file. Each reader offers the ways that a file might be read."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterator
from functools import partial

from cmlearn.errors import UserError
from cmlearn.tables.header import Row

MAX_BYTES = 1_000_000_000
MAX_SHEET_CELLS = 50_000_000
SEPARATORS = "\t;,|"

# Called with strict=False to try a reading out, and with strict=True to use it.
Reading = Callable[[bool], Iterator[Row]]

_LAST_CELL = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')


def readings(data: bytes, source: str) -> list[Reading]:
    """One for each sheet of a workbook, or for each separator that a text file might use."""
    refuse_oversized(len(data), source)
    if data.startswith(b"PK\x03\x04"):
        return _sheets(data, source)
    try:
        data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UserError(
            f"{source} is not UTF-8 text (see line {line}). Save it as 'CSV UTF-8' or as xlsx."
        ) from None
    return [partial(_delimited_rows, data, source, separator) for separator in SEPARATORS]


def refuse_oversized(size: int, source: str) -> None:
    if size > MAX_BYTES:
        raise UserError(
            f"{source} holds more than the limit of {MAX_BYTES // 10**6:,} MB. "
            "Save only the columns that you need."
        )


def _delimited_rows(data: bytes, source: str, separator: str, strict: bool) -> Iterator[Row]:
    lines = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig", newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    last_good_line = 0
    try:
        for row in reader:
            yield row
            last_good_line = reader.line_num
    except csv.Error as error:
        if strict:
            raise UserError(
                f"{source}, line {last_good_line + 1}: {error}. Look for a stray quotation mark."
            ) from None


def _sheets(data: bytes, source: str) -> list[Reading]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        _refuse_huge_sheets(data, source)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [
            workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
            for sheet in workbook.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        ]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise UserError(f"{source} is not a workbook that can be read: {error}") from None
    return [partial(_sheet_rows, sheet.iter_rows) for sheet in sheets if sheet.height]


def _refuse_huge_sheets(data: bytes, source: str) -> None:
    """The reader makes room for every cell up to the last one, however many are empty."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        refuse_oversized(sum(member.file_size for member in archive.infolist()), source)
        for name in archive.namelist():
            with archive.open(name) as member:
                last = _LAST_CELL.search(member.read(4096))
            if last and _column_number(last[1]) * int(last[2]) > MAX_SHEET_CELLS:
                raise UserError(
                    f"{source} has a sheet that reaches cell {(last[1] + last[2]).decode()}, past "
                    f"the limit of {MAX_SHEET_CELLS:,} cells. Copy the table to a new workbook."
                )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))


def _sheet_rows(rows: Callable[[], Iterator[list]], strict: bool) -> Iterator[Row]:
    for row in rows():
        # A workbook keeps every number as a float, also an ID or a label such as 1.
        yield [str(cell).removesuffix(".0") if type(cell) is float else str(cell) for cell in row]
