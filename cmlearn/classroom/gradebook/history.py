"""How each student has done in the course's other assignments."""

from collections import defaultdict

from nbgrader.api import Assignment, Grade, GradeCell, SubmittedAssignment, SubmittedNotebook
from sqlalchemy import func, select

from cmlearn.classroom.course import Course


def shares_elsewhere(course: Course, assignment: str) -> dict[str, dict[str, float]]:
    """The share earned of the points that are marked, by assignment and then by student."""
    cells = GradeCell.__table__
    query = (
        select(Assignment.name, SubmittedAssignment.student_id)
        .add_columns(func.sum(Grade.score), func.sum(cells.c.max_score))
        .join_from(Grade, SubmittedNotebook)
        .join_from(SubmittedNotebook, SubmittedAssignment)
        .join_from(SubmittedAssignment, Assignment)
        .join(cells, cells.c.id == Grade.cell_id)
        .where(Assignment.name != assignment, ~Grade.needs_manual_grade)
        .group_by(Assignment.name, SubmittedAssignment.student_id)
        .order_by(Assignment.name)
    )
    shares: dict[str, dict[str, float]] = defaultdict(dict)
    with course.gradebook() as gradebook:
        for name, student, earned, possible in gradebook.db.execute(query):
            if possible:
                shares[name][student] = earned / possible
    return shares
