"""From a file's bytes to rows of text. Each format offers the ways that the file might be read."""

import csv
import importlib
import io
import json
import math
import re
import zipfile
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from cmlearn.errors import UserError
from cmlearn.tables.table import fold, is_number, tidy

MAX_BYTES = 1_000_000_000
MAX_LINE_BYTES = 1_000_000
MAX_CELLS = 50_000_000
SEARCHED_ROWS = 100
SEPARATORS = "\t;,|"

Row = Sequence[str]

_COMPRESSIONS = {b"\x1f\x8b": "gzip", b"BZh91AY": "bz2", b"\xfd7zXZ": "lzma"}
_ZIP, _XLS, _PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
_JSON = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*\[|(\[\s*)?\{\s*")')
_COMMENT = re.compile(rb"((?:#.*\n){0,99})# +(.*\n)(.*)")
_LAST_CELL = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')


class Reading(NamedTuple):
    """`rows(strict)` is called with False to try the reading out, and with True to use it."""

    rows: Callable[[bool], Iterator[Row]]
    sheet: str | None = None
    names_first: bool = False  # The format names its columns, and the first row gives the names.
    may_name_rows: bool = False  # R starts each row with a name that has no heading.


def readings(data: bytes, source: str, only: Collection[str], sheet: str | None) -> list[Reading]:
    """One for each sheet of a workbook, or for each separator that a text file might use."""
    refuse_oversized(len(data), source)
    if library := next((n for magic, n in _COMPRESSIONS.items() if data.startswith(magic)), None):
        data = _decompressed(data, source, library)
    if data.startswith((_ZIP, _XLS)):
        return _sheets(data, source, sheet)
    if sheet is not None:
        raise UserError(f"{source} is not a workbook, so it has no sheet {sheet!r}.")
    if data.startswith(_PARQUET) and b"\0" in data[-8:]:
        return [Reading(partial(_parquet_rows, data, source, only), names_first=True)]
    _refuse_other_bytes(data, source)
    if _JSON.match(data):
        return [Reading(partial(_json_rows, data, source), names_first=True)]
    # np.savetxt writes its header as the last line of a comment, with whatever commas were typed.
    if comment := _COMMENT.match(data):
        titles, header, record = comment.groups()
        header = header.replace(b",", b" ") if b" " in record and b"," not in record else header
        data = b"\n" * titles.count(b"\n") + header + data[comment.end(2) :]
    lines = list(filter(str.strip, islice(_lines(data), SEARCHED_ROWS)))
    # Spaces part the cells of R's and NumPy's tables, but not the words of a list of names.
    spaced = all(line[0] == '"' or any(map(is_number, line.split())) for line in lines[1:][-3:])
    # A cell too many in a CSV is more often a decimal comma, unless it is quoted as R does it.
    quoted = all(line[0] == '"' for line in lines)
    return [
        Reading(partial(_text_rows, data, source, mark), may_name_rows=quoted or mark != ",")
        for mark in SEPARATORS + " " * bool(spaced or only)
    ]


def refuse_oversized(size: int, source: str) -> None:
    if size > MAX_BYTES:
        raise UserError(
            f"{source} holds more than the limit of {MAX_BYTES // 10**6:,} MB. "
            "Save only the columns that you need."
        )


def _decompressed(data: bytes, source: str, library: str) -> bytes:
    unpacked = io.BytesIO()
    try:
        with importlib.import_module(library).open(io.BytesIO(data)) as file:
            while part := file.read(20 * MAX_LINE_BYTES):
                refuse_oversized(unpacked.tell() + len(part), f"{source}, unpacked,")
                _refuse_long_lines(part, source)
                unpacked.write(part)
    except UserError:
        raise
    except Exception as error:  # Each library has errors of its own.
        raise UserError(f"{source} cannot be unpacked as {library}: {error}") from None
    return unpacked.getvalue()


def _refuse_long_lines(data: bytes, source: str) -> None:
    for start in range(0, len(data) - MAX_LINE_BYTES, MAX_LINE_BYTES // 2):
        if all(data.find(end, start, start + MAX_LINE_BYTES) < 0 for end in (b"\n", b"\r")):
            raise UserError(
                f"{source} has a line longer than the limit of {MAX_LINE_BYTES // 10**6} MB. "
                "A table needs a line for each record, as in CSV or JSON Lines."
            )


def _refuse_other_bytes(data: bytes, source: str) -> None:
    advice = "Save it as 'CSV UTF-8' or as xlsx."
    if b"\0" in data[:4096]:
        raise UserError(f"{source} is not UTF-8 text, a workbook or a whole Parquet file. {advice}")
    _refuse_long_lines(data, source)
    try:
        data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UserError(f"{source} is not UTF-8 text (see line {line}). {advice}") from None


def _lines(data: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig", newline="")


def _text_rows(data: bytes, source: str, separator: str, strict: bool) -> Iterator[Row]:
    if separator == "\t" and b'"' in data and _has_even_tabs(data):
        # No cell holds a tab or a line break, so a lone quotation mark is part of the text.
        for line in _lines(data):
            yield list(map(_unquoted, line.rstrip("\r\n").split("\t")))
        return
    reader = csv.reader(_lines(data), delimiter=separator, skipinitialspace=True, strict=strict)
    padded = f"{separator} " in next(_lines(data), "")
    line_number = 0
    previous: Row = ()
    try:
        for row in reader:
            line_number += 1
            if reader.line_num > line_number:
                if strict and _holds_records(row, previous or row, separator, padded):
                    raise UserError(
                        f"{source}: the quotation marks on lines {line_number:,} and "
                        f"{reader.line_num:,} would join those lines into one cell, but they look "
                        "like separate records. Remove the marks, or save the file as xlsx."
                    )
                line_number = reader.line_num
            yield row
            previous = row or previous
    except csv.Error as error:
        if strict:
            raise UserError(
                f"{source}, line {line_number + 1:,}: {error}. "
                "Look for a stray quotation mark or a very long cell."
            ) from None


def _has_even_tabs(data: bytes) -> bool:
    tabs = (line.count("\t") for line in _lines(data) if line.strip())
    first = next(tabs, 0)
    return first > 0 and all(count == first for count in tabs)


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def _holds_records(row: Row, model: Row, separator: str, padded: bool) -> bool:
    """Whether most lines of a row that spans several are shaped like the record `model`."""
    width, text = len(model), separator.join(row)
    numeric = [at for at, cell in enumerate(row if len(row) == width else model) if is_number(cell)]

    def is_record(line: str) -> bool:
        cells = line.split(separator)
        figures = [cells[at] for at in numeric] if len(cells) == width else []
        if any(map(is_number, figures)):  # The others may be missing, as NA or null.
            return all(is_number(cell) or len(cell.strip()) <= len("null") for cell in figures)
        # Otherwise a space after a comma marks prose, unless the whole file is written so.
        if not padded and separator != "\t":
            cells = re.split(f"{re.escape(separator)}(?! )", line)
        # A record may lack cells at its end, or have too many because a text has no quotes.
        extra = len(cells) - width
        if not numeric:
            return extra == 0 or (extra > 0 and not {*model, *row}.isdisjoint(map(tidy, cells)))
        numbers = {at for at, cell in enumerate(cells) if is_number(cell)}
        return len(cells) > 1 and all({at, at + max(extra, 0)} & numbers for at in numeric)

    lines = list(filter(str.strip, text.splitlines()))
    return width > 1 and sum(map(is_record, lines)) > max(1, len(lines) / 2)


def _text(value: object) -> str:
    if isinstance(value, float):
        # A workbook keeps every number as a float, also an ID or a label such as 1.
        return "" if math.isnan(value) else str(value).removesuffix(".0")
    return "" if value is None else str(value)


def _json_rows(data: bytes, source: str, strict: bool) -> Iterator[Row]:
    def record(line_number: int, line: str) -> dict[str, object]:
        try:
            value = json.loads(line) if line.strip() else {"": None}
        except (ValueError, RecursionError):
            value = None
        if isinstance(value, dict) and not all(isinstance(v, dict | list) for v in value.values()):
            return value
        raise UserError(
            f"{source}, line {line_number:,} is not one record as a JSON object. Save the table as "
            "JSON Lines; in pandas, with to_json(orient='records', lines=True)."
        )

    records = (record(*numbered) for numbered in enumerate(_lines(data), 1))
    first = list(islice(records, SEARCHED_ROWS))
    names = list(filter(None, dict.fromkeys(chain.from_iterable(first))))
    yield names
    for each in chain(first, records):
        yield [_text(each.get(name)) for name in names]


def _parquet_rows(data: bytes, source: str, only: Collection[str], strict: bool) -> Iterator[Row]:
    try:
        import pyarrow
        from pyarrow import parquet, types
    except ImportError:
        raise UserError(f"{source} is a Parquet file. Run 'pip install pyarrow' first.") from None
    try:
        file = parquet.ParquetFile(io.BytesIO(data))
        names, wanted = file.schema_arrow.names, set(map(fold, only))
        if wanted and wanted <= set(map(fold, names)):
            names = [name for name in names if fold(name) in wanted]
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        refuse_oversized(sum(group.total_byte_size for group in groups), f"{source}, unpacked,")
        yield names
        size = 0
        for batch in file.iter_batches(1000, columns=names):
            refuse_oversized(size := size + batch.nbytes, f"{source}, unpacked,")
            # Arrow spells a float32 as 0.7, where Python would make it 0.699999988.
            columns = (c.cast("string") if types.is_floating(c.type) else c for c in batch.columns)
            yield from zip(*(map(_text, column.to_pylist()) for column in columns), strict=True)
    except (pyarrow.ArrowException, OSError) as error:
        raise UserError(f"{source} is not a Parquet file that can be read: {error}") from None


def _sheets(data: bytes, source: str, wanted: str | None) -> list[Reading]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if data.startswith(_ZIP):
            _refuse_huge_sheets(data, source)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if wanted is None:
            names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        elif wanted in book.sheet_names:
            names = [wanted]
        elif not (names := [name for name in book.sheet_names if fold(name) == fold(wanted)]):
            raise UserError(f"{source} has no sheet {wanted!r}. Choose from {book.sheet_names}.")
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise UserError(
            f"{source} is not a workbook that can be read ({error}). If it is a zip, unpack it."
        ) from None
    return [Reading(partial(_sheet_rows, s.iter_rows), s.name) for s in sheets if s.height]


def _refuse_huge_sheets(data: bytes, source: str) -> None:
    """The reader makes room for every cell up to the last one, however many are empty."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        refuse_oversized(sum(member.file_size for member in archive.infolist()), source)
        for name in archive.namelist():
            with archive.open(name) as member:
                last = _LAST_CELL.search(member.read(4096))
            if last and _column_number(last[1]) * int(last[2]) > MAX_CELLS:
                raise UserError(
                    f"{source} has a sheet that reaches cell {(last[1] + last[2]).decode()}, past "
                    f"the limit of {MAX_CELLS:,} cells. Copy the table to a new workbook."
                )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))


def _sheet_rows(rows: Callable[[], Iterator[list]], strict: bool) -> Iterator[Row]:
    return (list(map(_text, row)) for row in rows())
