"""`nbgrader export`, with its usual columns."""

from pathlib import Path

from nbgrader.api import Assignment, Gradebook, Student, SubmittedAssignment
from nbgrader.plugins import CsvExportPlugin

from cmlearn.tables.writing import Cell, csv_text

_COLUMNS = """
    assignment duedate timestamp student_id last_name first_name email
    raw_score late_submission_penalty score max_score
"""


class QuotedCsvExport(CsvExportPlugin):
    """A comma in a name shifts no column, and a file that could not be read is not a zero."""

    def export(self, gradebook: Gradebook) -> None:
        wanted = set(map(str, self.student))
        students = [each for each in gradebook.students if not wanted or each.id in wanted]
        rows: list[list[Cell]] = [[*_COLUMNS.split()]]
        for assignment in gradebook.assignments:
            if not self.assignment or assignment.name in map(str, self.assignment):
                handed_in = {each.student_id: each for each in assignment.submissions}
                rows += [_row(assignment, each, handed_in.get(each.id)) for each in students]
        destination = Path(self.to or "grades.csv")
        self.log.info("Exporting grades to %s", destination)
        destination.write_text(csv_text(rows), encoding="utf-8", newline="")


def _row(
    assignment: Assignment, student: Student, submission: SubmittedAssignment | None
) -> list[Cell]:
    times = (assignment.duedate, submission and submission.timestamp)
    return [
        assignment.name,
        *(str(time or "") for time in times),
        *(student.id, student.last_name, student.first_name, student.email),
        *_scores(submission),
        assignment.max_score,
    ]


def _scores(submission: SubmittedAssignment | None) -> list[Cell]:
    if submission is None:
        return [0, 0, 0]
    for notebook in submission.notebooks:
        unread = notebook.flagged and all(grade.auto_score is None for grade in notebook.grades)
        if unread and any(grade.manual_score is None for grade in notebook.grades):
            return [None, None, None]
    penalty = submission.late_submission_penalty
    return [submission.score, penalty, max(0.0, submission.score - penalty)]
