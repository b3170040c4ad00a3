"""The grade sheets that Canvas and Moodle hand out, which serve as rosters and take our grades."""

import re
from dataclasses import dataclass
from math import isnan
from typing import NamedTuple

from cmlearn.tables import Table, fold
from cmlearn.tables.table import number

CANVAS_HEADER = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
CANVAS_POINTS = "Points Possible"
MOODLE_HEADER = ["Identifier", "Full name", "Grade", "Maximum grade", "Last modified (grade)"]

_CANVAS_TEST_STUDENT = "Student, Test"
_PARTICIPANT = re.compile(r"\D+?(\d+)")


def canvas_students(table: Table) -> list[list[str]] | None:
    """Each student's cells under CANVAS_HEADER, if this is a Canvas gradebook."""
    positions = [table.find(heading) for heading in CANVAS_HEADER]
    if None in positions[:2] or table.find(*CANVAS_HEADER[2:]) is None:
        return None
    rows = [["" if at is None else row[at] for at in positions] for row in table.rows()]
    return [
        [name, canvas_id.removesuffix(".0"), *rest]
        for name, canvas_id, *rest in rows
        if canvas_id and name != _CANVAS_TEST_STUDENT
    ]


def canvas_points(table: Table, column: int) -> float | None:
    """What the assignment in this column is out of."""
    rows = (row for row in table.rows() if fold(CANVAS_POINTS) in map(fold, row))
    return next((points for row in rows if (points := number(row[column])) > 0), None)


class Participant(NamedTuple):
    participant: str
    name: str
    email: str
    late: bool


@dataclass(frozen=True)
class Worksheet:
    participants: list[Participant]  # One for each row of the table.
    grade: int
    maximum: int | None


def as_worksheet(table: Table) -> Worksheet | None:
    """Moodle translates every heading, so the columns are told by their order and their content."""
    identifier = table.find("Identifier") or 0
    rows = table.rows()
    numbers = [match[1] for row in rows if (match := _PARTICIPANT.fullmatch(row[identifier]))]
    columns = _grade_columns(table, rows)
    if len(numbers) < len(rows) or not columns:
        return None
    # Under blind marking there are no names, and the status comes second.
    status = table.find("Status")
    name = table.find("Full name")
    if name is None and 1 not in (status, columns[0] - 1):
        name = 1
    participants = [
        Participant(
            participant,
            name="" if name is None else row[name],
            email=next((cell for cell in row if re.fullmatch(r"\S+@\S+", cell)), ""),
            late=status is not None and bool(re.search(r"\blate\b", row[status])),
        )
        for participant, row in zip(numbers, rows, strict=True)
    ]
    return Worksheet(participants, *columns)


def _grade_columns(table: Table, rows: list[list[str]]) -> tuple[int, int | None] | None:
    """The columns of the grade and of its maximum."""
    columns = list(zip(*rows, strict=True))
    numeric = [
        i for i, cells in enumerate(columns) if not any(c and isnan(number(c)) for c in cells)
    ]
    maxima = [i for i in numeric if columns[i][0] and len(set(map(number, columns[i]))) == 1]
    # Most languages repeat the grade's heading in brackets, as in "Last modified (grade)".
    bracketed = re.findall(r"\((.+?)\)", " ".join(map(fold, table.header)))
    named = table.find("Grade") if table.find("Identifier") is not None else None
    grades = [i for i in numeric if i == named or fold(table.header[i]) in bracketed]
    if not grades and bracketed:
        grades = [i - 1 for i in maxima if i - 1 in numeric]
    if not grades:
        return None
    maximum = table.find("Maximum grade")
    return grades[-1], grades[-1] + 1 if maximum is None and grades[-1] + 1 in maxima else maximum
