"""Model solutions, read from the masters so that each is written once."""

import json
import re

from cmlearn.bundled import MASTERS
from cmlearn.syllabus import Lesson

_MARKER = re.compile(r"^ *### (BEGIN|END) SOLUTION\n?", re.MULTILINE)


def model_solution(lesson: Lesson, exercise: str) -> str:
    cells = json.loads((MASTERS / lesson.notebook).read_text(encoding="utf-8"))["cells"]
    (source,) = (
        "".join(cell["source"])
        for cell in cells
        if cell["metadata"].get("nbgrader", {}).get("grade_id") == exercise
    )
    # A solution at the margin replaces the starting point above it; an indented one completes it.
    solution = source.rpartition("\n### BEGIN SOLUTION\n")[2]
    return _MARKER.sub("", solution).strip()
