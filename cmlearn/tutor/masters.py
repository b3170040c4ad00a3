"""Model solutions, read from the masters so that each is written once."""

import json
import re

from cmlearn.bundled import MASTERS
from cmlearn.exercises import no_such_exercise

SOLUTION_MARKER = re.compile(r"^ *### (BEGIN|END) SOLUTION\n?", re.MULTILINE)


def model_solution(name: str) -> str:
    """As Markdown."""
    answers = {
        cell["metadata"]["nbgrader"]["grade_id"]: cell
        for master in MASTERS.glob("*.ipynb")
        for cell in json.loads(master.read_text(encoding="utf-8"))["cells"]
        if cell["metadata"].get("nbgrader", {}).get("solution")
    }
    if name not in answers:
        raise no_such_exercise(name, list(answers))
    # A solution at the margin replaces the starting point above it; an indented one completes it.
    marked = "".join(answers[name]["source"]).rpartition("\n### BEGIN SOLUTION\n")[2]
    solution = SOLUTION_MARKER.sub("", marked).strip()
    return f"```python\n{solution}\n```" if answers[name]["cell_type"] == "code" else solution
