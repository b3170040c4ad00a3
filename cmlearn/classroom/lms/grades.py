"""Grades in the shape that Canvas and Moodle import."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cmlearn.classroom.collecting.roster import Enrolment, Roster, enrolments_in
from cmlearn.classroom.lms import sheets
from cmlearn.classroom.results import AssignmentResults, GradeStatus, StudentResult
from cmlearn.drawing.words import count
from cmlearn.errors import UserError
from cmlearn.tables import Table, fold, read_table
from cmlearn.tables.table import quoted
from cmlearn.tables.writing import Cell


@dataclass
class Registrar:
    """Decides each student's entry, and keeps what the instructor must be told about it."""

    partial: bool
    remarks: list[str] = field(default_factory=list)

    def grades(
        self, results: AssignmentResults, enrolments: list[Enrolment], maximum: float
    ) -> dict[int, float]:
        """The grade for each enrolment that has one, out of the LMS's maximum."""
        rows = Roster(enrolments).match([result.student for result in results.scored])
        scale = maximum / results.max_score if results.max_score else 1.0
        if scale != 1:
            self.remarks.append(
                f"{results.assignment}: scaled from {count(results.max_score)} points "
                f"to the {count(maximum)} that the LMS expects."
            )
        held = [] if self.partial else results.having(GradeStatus.PENDING)
        self._tell(
            results,
            held,
            "left out until their written answers are marked (--partial sends the points so far)",
        )
        self._tell(
            results, results.having(GradeStatus.UNREADABLE), "left out, as their work is unreadable"
        )
        self._tell(
            results, results.having(GradeStatus.MISSING), "left out, as they handed in nothing"
        )
        unplaced = [result for result in results.scored if result.student not in rows]
        self._tell(results, unplaced, "not found in the LMS's list, to be entered by hand")
        return {
            rows[result.student]: round(scale * (result.score or 0), 2)
            for result in (results.scored if self.partial else results.having(GradeStatus.GRADED))
            if result.student in rows
        }

    def _tell(self, results: AssignmentResults, some: list[StudentResult], what: str) -> None:
        if some:
            ids = quoted([result.student.id for result in some], most=8)
            self.remarks.append(f"{results.assignment}: {len(some):,} {what}: {ids}.")


def _accounts(assignments: Sequence[AssignmentResults], lms: str, sheet: str) -> list[Enrolment]:
    """The students whose numbers in this LMS are known from its downloads."""
    students = {
        result.student.lms_id: result.student
        for results in assignments
        for result in results.students
        if result.student.lms == lms and result.student.lms_id.isdigit()
    }
    if not students:
        raise UserError(
            f"No student's {lms.title()} number is known. Give {sheet} with --template."
        )
    return [Enrolment(student) for student in students.values()]


def canvas_rows(
    assignments: Sequence[AssignmentResults], template: Path | None, registrar: Registrar
) -> list[list[Cell]]:
    """Only the students' ids and our assignments, so an import can change no other grade."""
    if template:
        table = read_table(template, hints=sheets.CANVAS_HEADER)
        people = sheets.canvas_students(table)
        if people is None:
            raise table.lacking("'Student', 'ID' and 'Section' columns, as Canvas's gradebook has")
        enrolments = enrolments_in(table)
        columns = [_canvas_column(table, results, registrar) for results in assignments]
    else:
        enrolments = _accounts(assignments, "canvas", "the gradebook exported from Canvas")
        people = [[each.student.label, each.student.lms_id, "", "", ""] for each in enrolments]
        columns = [(results.assignment, results.max_score) for results in assignments]
    grades = [
        registrar.grades(results, enrolments, maximum)
        for results, (_, maximum) in zip(assignments, columns, strict=True)
    ]
    return [
        [*sheets.CANVAS_HEADER, *(heading for heading, _ in columns)],
        [sheets.CANVAS_POINTS, "", "", "", "", *(maximum for _, maximum in columns)],
        *(
            [*person, *(column.get(row) for column in grades)]
            for row, person in enumerate(people)
            if any(row in column for column in grades)
        ),
    ]


def _canvas_column(
    table: Table, results: AssignmentResults, registrar: Registrar
) -> tuple[str, float]:
    """The gradebook's heading and points for the assignment, or those of a new column."""
    ours, headings = re.escape(fold(results.assignment)), list(map(fold, table.header))
    # Canvas adds the assignment's number in brackets to its title.
    for pattern in (rf"{ours}(\(\d+\))?", rf".*{ours}(?!\d).*\(\d+\)"):
        found = [i for i, heading in enumerate(headings) if re.fullmatch(pattern, heading)]
        if len(found) == 1:
            points = sheets.canvas_points(table, found[0])
            return table.header[found[0]], points or results.max_score
    registrar.remarks.append(
        f"{results.assignment}: no single column of the gradebook has this name, so the points "
        "are not scaled. Canvas will ask where they belong."
    )
    return results.assignment, results.max_score


def moodle_rows(
    assignments: Sequence[AssignmentResults], template: Path | None, registrar: Registrar
) -> list[list[Cell]]:
    """The worksheet as it came, with our grades in it."""
    if len(assignments) != 1:
        raise UserError("Moodle has a worksheet for each assignment. Name the one to export.")
    (results,) = assignments
    if not template:
        enrolments = _accounts(assignments, "moodle", "the assignment's grading worksheet")
        grades = registrar.grades(results, enrolments, results.max_score)
        registrar.remarks.append(
            f"This suits a Moodle in English with a maximum grade of {count(results.max_score)}. "
            "For any other, give its grading worksheet with --template."
        )
        return [
            list(sheets.MOODLE_HEADER),
            *(
                [
                    f"Participant {student.lms_id}",
                    student.name,
                    grades.get(row),
                    results.max_score,
                    "-",
                ]
                for row, student in enumerate(each.student for each in enrolments)
            ),
        ]
    table = read_table(template, hints=sheets.MOODLE_HEADER)
    if not (worksheet := sheets.as_worksheet(table)):
        raise table.lacking("participants and grades as in a grading worksheet fresh from Moodle")
    maximum, point = results.max_score, "."
    if worksheet.maximum is not None:
        maxima = table.at(worksheet.maximum)
        # Moodle reads a number as its own language writes one.
        maximum, point = maxima.numbers().item(0), "," if "," in maxima.cells[0] else "."
    rows: list[list[Cell]] = [[*row] for row in table.rows()]
    for row, grade in registrar.grades(results, enrolments_in(table), maximum).items():
        rows[row][worksheet.grade] = f"{grade:.2f}".replace(".", point)
    return [[*table.header], *rows]
