"""Grades as CSV files. An empty cell means "no score", which is never the same as zero."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from cmlearn.classroom.collecting.submitted import Submitted, load_json, save_json
from cmlearn.classroom.course import Course
from cmlearn.classroom.lms import SYSTEMS
from cmlearn.classroom.lms.interface import Export
from cmlearn.classroom.results import AssignmentResults, ItemStatus, StudentResult
from cmlearn.errors import UserError
from cmlearn.files import write_whole
from cmlearn.tables import csv_text
from cmlearn.tables.writing import Cell, printable

COLUMNS = ["student_id", "name", "score", "max_score", "status", "pending_points", "late"]
COLUMNS += ["late_penalty", "timestamp_utc", "lms_id", "notes"]


def export(
    course: Course,
    assignments: Sequence[AssignmentResults],
    to: str,
    *,
    template: Path | None = None,
    output: Path | None = None,
    partial: bool = False,
    column: str | None = None,
) -> str:
    """Write the file, and say what the instructor should know before importing it."""
    lms = SYSTEMS.get(to)
    if template and not lms:
        raise UserError("A template is for an LMS. Add --to canvas or --to moodle.")
    if column and to != "canvas":
        raise UserError("--column chooses a column of Canvas's gradebook. Add --to canvas.")
    subject = assignments[0].assignment if len(assignments) == 1 else "course"
    output = output or course.exports / (f"{subject}-{to}.csv" if lms else f"{subject}.csv")
    if template and output.resolve() == template.resolve():
        raise UserError(f"{output} is the template. Choose another name for the output.")
    submitted = Submitted(course, subject)
    if to == "moodle" and not template and submitted.worksheet.exists():
        template = submitted.worksheet
    remembered = course.collected / "columns.json"
    job = Export(
        assignments, template, submitted.roster(), partial, column, load_json(remembered, {})
    )
    rows = lms.grade_sheet(job) if lms else _course_rows(assignments)
    write_whole(output, csv_text(rows, bom=not lms or lms.takes_bom).encode(errors="replace"))
    if job.columns:
        save_json(remembered, job.columns)
    return "\n".join(map(printable, [f"Wrote {output}", *job.remarks]))


def grade_rows(results: AssignmentResults) -> Iterator[list[Cell]]:
    """One assignment, with the points for each item."""
    names = list(dict.fromkeys(item.name for result in results.scored for item in result.items))
    yield [*COLUMNS, *(f"{name} points" if name in COLUMNS else name for name in names)]
    for result in results.students:
        items = () if result.score is None else result.items
        points = {item.name: item.points for item in items if item.status is not ItemStatus.PENDING}
        yield from ([*row, *map(points.get, names)] for row in _rows(result, results.max_score))


def _course_rows(assignments: Sequence[AssignmentResults]) -> Iterator[list[Cell]]:
    yield ["assignment", *COLUMNS]
    for results in assignments:
        for result in results.students:
            yield from ([results.assignment, *row] for row in _rows(result, results.max_score))


def _rows(result: StudentResult, max_score: float) -> Iterator[list[Cell]]:
    """One for the student, or one for each member of the group."""
    submission = result.submission
    group = f"Group work, in {result.student.id}." if submission.members else ""
    notes = [group, result.obstacle, *(hold.detail for hold in submission.holds), *result.notes]
    for student in submission.members or [result.student]:
        yield [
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
            " ".join(filter(None, notes)),
        ]
