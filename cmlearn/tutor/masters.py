"""Answer cells, checks and model solutions, read from the masters so that each is written once."""

import json
import re
from copy import deepcopy
from functools import cache
from typing import Any

from cmlearn.bundled import MASTERS
from cmlearn.exercises import no_such_exercise

SOLUTION_MARKER = re.compile(r"^ *### (BEGIN|END) SOLUTION\n?", re.MULTILINE)


@cache
def _named_cells() -> dict[str, dict[str, Any]]:
    return {
        cell["metadata"]["nbgrader"]["grade_id"]: cell | {"source": "".join(cell["source"])}
        for master in MASTERS.glob("*.ipynb")
        for cell in json.loads(master.read_text(encoding="utf-8"))["cells"]
        if "nbgrader" in cell["metadata"]
    }


def cells_of(name: str) -> list[dict[str, Any]]:
    """A question's answer cell, with its solution, then its check unless a person marks it."""
    cells = _named_cells()
    answers = [key for key, cell in cells.items() if cell["metadata"]["nbgrader"].get("solution")]
    if name not in answers:
        raise no_such_exercise(name, answers)
    return [deepcopy(cells[key]) for key in (name, f"{name}-check") if key in cells]


def points_of(name: str) -> float:
    return cells_of(name)[-1]["metadata"]["nbgrader"]["points"]


def model_solution(name: str) -> str:
    """As Markdown."""
    answer = cells_of(name)[0]
    # A solution at the margin replaces the starting point above it; an indented one completes it.
    marked = answer["source"].rpartition("\n### BEGIN SOLUTION\n")[2]
    solution = SOLUTION_MARKER.sub("", marked).strip()
    return f"```python\n{solution}\n```" if answer["cell_type"] == "code" else solution
