"""Grades as rows. An empty cell means "no score", which is never the same as zero."""

from collections.abc import Iterator, Sequence

from cmlearn.classroom.results import AssignmentResults, ItemStatus, StudentResult
from cmlearn.tables.writing import Cell

COLUMNS = ["student_id", "name", "score", "max_score", "status", "pending_points", "late"]
COLUMNS += ["late_penalty", "timestamp_utc", "lms_id", "notes"]


def grade_rows(results: AssignmentResults) -> Iterator[list[Cell]]:
    """One assignment, with the points for each item."""
    names = list(dict.fromkeys(item.name for result in results.scored for item in result.items))
    yield [*COLUMNS, *(f"{name} points" if name in COLUMNS else name for name in names)]
    for result in results.students:
        items = () if result.score is None else result.items
        points = {item.name: item.points for item in items if item.status is not ItemStatus.PENDING}
        yield [*_cells(result, results.max_score), *map(points.get, names)]


def course_rows(assignments: Sequence[AssignmentResults]) -> Iterator[list[Cell]]:
    yield ["assignment", *COLUMNS]
    for results in assignments:
        for result in results.students:
            yield [results.assignment, *_cells(result, results.max_score)]


def _cells(result: StudentResult, max_score: float) -> list[Cell]:
    student, submission = result.student, result.submission
    return [
        student.id,
        student.name,
        result.score,
        max_score,
        result.status,
        result.pending_points or None,
        "yes" if submission.late else "no",
        result.late_penalty or None,
        submission.timestamp.isoformat(" ", "seconds") if submission.timestamp else None,
        student.lms_id,
        " ".join([result.obstacle, *result.notes]).strip(),
    ]
