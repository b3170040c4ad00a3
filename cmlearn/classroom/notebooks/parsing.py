"""Read a submitted notebook, taking nothing about its shape on trust."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

MAX_CELLS = 2_000
MAX_TEXT_CHARACTERS = 20_000  # of what a cell shows, as is the next
MAX_PICTURE_CHARACTERS = 2_000_000
SELF_STUDY = "self-study"  # The tag of the cells that a lesson has and its assignment lacks.
START_ASSIGNMENT = "cm.start_assignment()"  # The line that only the assignment has.


class UnreadableNotebook(Exception):
    """The message says what is wrong with the file."""


@dataclass(eq=False)
class SubmittedCell:
    kind: str
    source: str
    id: str = ""
    name: str = ""  # nbgrader's grade_id
    nbgrader: dict[str, Any] = field(default_factory=dict)
    attachments: dict[str, Any] = field(default_factory=dict)
    self_study: bool = False
    number: int = 0  # the 3 of `In [3]`
    was_run: bool = False
    outputs: list[dict[str, Any]] = field(default_factory=list)

    @property
    def shows_an_error(self) -> bool:
        return any("ename" in output for output in self.outputs)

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
            return [_cell(cell) for cell in cells if isinstance(cell, dict)]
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


def _cell(cell: dict[str, Any]) -> SubmittedCell:
    metadata = _field(cell, "metadata", dict)
    nbgrader = _field(metadata, "nbgrader", dict)
    return SubmittedCell(
        kind="code" if cell.get("cell_type") == "code" else "markdown",
        source=source_of(cell),
        id=_field(cell, "id", str) or _field(metadata, "id", str),  # Colab keeps it there.
        name=_field(nbgrader, "grade_id", str),
        nbgrader=nbgrader,
        attachments=_field(cell, "attachments", dict),
        self_study=SELF_STUDY in _field(metadata, "tags", list),
        number=(number := _field(cell, "execution_count", int)),
        was_run=number > 0,
        outputs=[each for each in _field(cell, "outputs", list) if isinstance(each, dict)],
    )


def _field(fields: dict[str, Any], key: str, kind: type) -> Any:
    return fields[key] if isinstance(fields.get(key), kind) else kind()
