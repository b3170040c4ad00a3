"""Read a submitted notebook, taking nothing about its shape on trust."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

MAX_CELLS = 2_000
SELF_STUDY = "self-study"  # The tag of the cells that a lesson has and its assignment lacks.
START_ASSIGNMENT = "cm.start_assignment()"  # The line that only the assignment has.


class Unreadable(Exception):
    """The message says what is wrong with the file."""


@dataclass(eq=False)
class SubmittedCell:
    kind: str
    source: str
    id: str = ""
    name: str = ""  # nbgrader's grade_id
    checksum: str = ""  # of the cell as this student received it
    attachments: dict[str, Any] = field(default_factory=dict)
    self_study: bool = False


def read_cells(path: Path) -> list[SubmittedCell]:
    try:
        cells = cells_in(path.read_bytes())
    except (ValueError, OSError) as error:
        raise Unreadable(f"{path.name} cannot be read as a notebook: {error}.") from None
    if not cells:
        raise Unreadable(f"{path.name} has no cells.")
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
    source = cell.get("source", cell.get("input"))  # Code was "input" in format 3.
    lines = source if isinstance(source, list) else [source]
    text = "".join(line for line in lines if isinstance(line, str))
    return text.encode(errors="replace").decode().replace("\r\n", "\n")


def _cell(cell: dict[str, Any]) -> SubmittedCell:
    metadata = _field(cell, "metadata", dict)
    nbgrader = _field(metadata, "nbgrader", dict)
    return SubmittedCell(
        kind="code" if cell.get("cell_type") == "code" else "markdown",
        source=source_of(cell),
        id=_field(cell, "id", str) or _field(metadata, "id", str),  # Colab keeps it there.
        name=_field(nbgrader, "grade_id", str),
        checksum=_field(nbgrader, "checksum", str),
        attachments=_field(cell, "attachments", dict),
        self_study=SELF_STUDY in _field(metadata, "tags", list),
    )


def _field(fields: dict[str, Any], key: str, kind: type) -> Any:
    return fields[key] if isinstance(fields.get(key), kind) else kind()
