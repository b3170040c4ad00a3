"""Writing users' text to a spreadsheet or a terminal so that it stays text."""

import csv
import io
import re
from collections.abc import Iterable

Cell = str | float | None

_FORMULA = re.compile(r"[\t\r]|\s*[=+@-]")
_HARMLESS = re.compile(r"-|-?\d+([.,]\d+)?")


def csv_text(rows: Iterable[Iterable[Cell]], *, bom: bool = True) -> str:
    """The rows as CSV. Text that a spreadsheet would run as a formula gets an apostrophe.

    Without the byte-order mark, Excel does not take the file for UTF-8 and garbles names.

    >>> csv_text([["=1+1", "Lee, Sam", 2.0, None]], bom=False)
    '\\'=1+1,"Lee, Sam",2,\\r\\n'
    """
    text = io.StringIO()
    csv.writer(text).writerows(map(_spelled, row) for row in rows)
    return "\ufeff" * bom + text.getvalue()


def printable(line: str) -> str:
    """The line without the control codes that a terminal would obey."""
    return "".join(letter if letter.isprintable() else " " for letter in line)


def _spelled(cell: Cell) -> str:
    if cell is None:
        return ""
    if not isinstance(cell, str):
        return f"{round(cell, 4):.12g}"
    return f"'{cell}" if _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell) else cell
