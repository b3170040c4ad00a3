"""Read a submitted notebook, taking nothing about its shape on trust."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

MAX_CELLS = 2_000
MAX_TEXT_CHARACTERS = 20_000  # of what a cell shows, as is the next
MAX_PICTURE_CHARACTERS = 2_000_000
PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif")
BASE64 = re.compile(r"[A-Za-z0-9+/=\n]*")
SELF_STUDY = "self-study"  # The tag of the cells that a lesson has and its assignment lacks.
START_ASSIGNMENT = "cm.start_assignment()"  # The line that only the assignment has.


class UnreadableNotebook(Exception):
    """The message says what is wrong with the file."""


class SubmittedCell:
    def __init__(self, cell: dict[str, Any]) -> None:
        metadata = _field(cell, "metadata", dict)
        self.kind = "code" if cell.get("cell_type") == "code" else "markdown"
        self.source = source_of(cell)
        self.id: str = _field(cell, "id", str) or _field(metadata, "id", str)  # as Colab has it
        self.nbgrader: dict[str, Any] = _field(metadata, "nbgrader", dict)
        self.name: str = _field(self.nbgrader, "grade_id", str)
        self.attachments: dict[str, Any] = _field(cell, "attachments", dict)
        self.self_study = SELF_STUDY in _field(metadata, "tags", list)
        self.number: int = _field(cell, "execution_count", int)  # the 3 of `In [3]`
        self.was_run = self.number > 0
        self.outputs = [each for each in _field(cell, "outputs", list) if isinstance(each, dict)]
        self.shows_an_error = any("ename" in output for output in self.outputs)

    @property
    def shows_a_pass(self) -> bool:
        """That of a `cm.check`, with no failure after it."""
        passed = any(shown.get("text/plain", "").startswith("Right.") for shown in self.shown())
        return passed and not self.shows_an_error

    def shown(self) -> Iterator[dict[str, str]]:
        """Each saved output, by its media types."""
        for output in self.outputs:
            data = _field(output, "data", dict) or {"text/plain": output.get("text")}
            yield {kind: _text(content) for kind, content in data.items()}


def read_cells(path: Path) -> list[SubmittedCell]:
    try:
        cells = cells_in(path.read_bytes())
    except (ValueError, FileNotFoundError) as error:
        raise UnreadableNotebook(f"{path.name} cannot be read as a notebook: {error}.") from None
    if not cells:
        raise UnreadableNotebook(f"{path.name} has no cells.")
    if not any(cell.was_run for cell in cells):  # Its outputs were cleared: number it as Run All.
        code = (cell for cell in cells if cell.kind == "code" and cell.source.strip())
        for number, cell in enumerate(code, start=1):
            cell.number = number
    return cells


def cells_in(content: bytes) -> list[SubmittedCell]:
    """Raises ValueError for anything but a notebook."""
    try:
        notebook = json.loads(content)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    except json.JSONDecodeError as error:
        where = f"it is damaged at line {error.lineno}" if content else "it is empty"
        raise ValueError(where) from None
    match notebook:
        case {"cells": list(cells)} | {"worksheets": [{"cells": list(cells)}]}:
            if len(cells) > MAX_CELLS:
                raise ValueError(f"it has more than {MAX_CELLS:,} cells")
            return [SubmittedCell(cell) for cell in cells if isinstance(cell, dict)]
    raise ValueError("it has no cells")


def source_of(cell: dict[str, Any]) -> str:
    return _text(cell.get("source", cell.get("input")))  # Code was "input" in format 3.


def _text(lines: object) -> str:
    lines = lines if isinstance(lines, list) else [lines]
    text = "".join(line for line in lines if isinstance(line, str))
    return text.encode(errors="replace").decode().replace("\r\n", "\n")


def tidied(source: str) -> str:
    """Without the trailing spaces and blank lines that editors tidy away."""
    return "\n".join(filter(None, map(str.rstrip, source.splitlines())))


def pictures_in(bundle: object) -> dict[str, str]:
    """Those of an output's or an attachment's media types that can hold no script."""
    found = {kind: _text(bundle.get(kind)) for kind in PICTURE_TYPES if isinstance(bundle, dict)}
    return {kind: data for kind, data in found.items() if data and BASE64.fullmatch(data)}


def _field(fields: dict[str, Any], key: str, kind: type) -> Any:
    return fields[key] if isinstance(fields.get(key), kind) else kind()
