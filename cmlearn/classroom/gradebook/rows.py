"""The gradebook's rows for a whole class at once. Its own methods commit row by row."""

from collections.abc import Iterable, Sequence
from typing import Any

from nbgrader.api import (
    Assignment,
    Comment,
    Grade,
    Gradebook,
    Notebook,
    SubmittedAssignment,
    SubmittedNotebook,
    new_uuid,
)
from sqlalchemy import insert, select

Key = tuple[str, str, str]  # student, notebook, cell


def add_missing_rows(gradebook: Gradebook, notebook: Notebook) -> None:
    """Give every submission its copy of the notebook, with a grade or comment for each cell."""
    db = gradebook.db
    mine = SubmittedNotebook.notebook_id == notebook.id
    without_copy = select(SubmittedAssignment.id).where(
        SubmittedAssignment.assignment_id == notebook.assignment_id,
        SubmittedAssignment.id.not_in(select(SubmittedNotebook.assignment_id).where(mine)),
    )
    new = [{"assignment_id": id_, "notebook_id": notebook.id} for id_ in db.scalars(without_copy)]
    _insert(gradebook, SubmittedNotebook, new)
    copies = db.scalars(select(SubmittedNotebook.id).where(mine)).all()
    for table, cells in ((Grade, notebook.grade_cells), (Comment, notebook.solution_cells)):
        present = select(table.notebook_id, table.cell_id).join(SubmittedNotebook).where(mine)
        wanted = {(copy, cell.id) for copy in copies for cell in cells + notebook.task_cells}
        missing = sorted(wanted - set(map(tuple, db.execute(present))))
        _insert(gradebook, table, ({"notebook_id": n, "cell_id": c} for n, c in missing))


def _insert(gradebook: Gradebook, table: type, rows: Iterable[dict[str, str]]) -> None:
    if complete := [{"id": new_uuid(), **row} for row in rows]:
        gradebook.db.execute(insert(table), complete)


def grades(gradebook: Gradebook, assignment: Assignment, student: str | None) -> dict[Key, Any]:
    columns = (Grade.auto_score, Grade.manual_score, Grade.extra_credit, Grade.needs_manual_grade)
    return _by_cell(gradebook, assignment, student, Grade, columns)


def comments(gradebook: Gradebook, assignment: Assignment, student: str | None) -> dict[Key, Any]:
    columns = (Comment.auto_comment, Comment.manual_comment)
    return _by_cell(gradebook, assignment, student, Comment, columns)


def _by_cell(
    gradebook: Gradebook, assignment: Assignment, student: str | None, table: Any, columns: Sequence
) -> dict[Key, Any]:
    """One student's rows, or with None the whole class's."""
    names = {
        cell.id: (notebook.name, cell.name)
        for notebook in assignment.notebooks
        for cell in notebook.grade_cells + notebook.solution_cells + notebook.task_cells
    }
    query = (
        select(table.id, table.cell_id, SubmittedAssignment.student_id, *columns)
        .select_from(table)
        .join(SubmittedNotebook)
        .join(SubmittedAssignment)
        .where(SubmittedAssignment.assignment_id == assignment.id)
    )
    if student is not None:
        query = query.where(SubmittedAssignment.student_id == student)
    return {(row.student_id, *names[row.cell_id]): row for row in gradebook.db.execute(query)}


def submitted_copies(gradebook: Gradebook, assignment: Assignment) -> list[tuple[Any, Any]]:
    """Each submission with each of its notebooks."""
    query = (
        select(SubmittedAssignment, SubmittedNotebook)
        .join(SubmittedNotebook, SubmittedNotebook.assignment_id == SubmittedAssignment.id)
        .where(SubmittedAssignment.assignment_id == assignment.id)
    )
    return list(gradebook.db.execute(query))
