"""The grader's records go into the gradebook, and come out beside people's marks.

Rows are read and written for a whole class at once: nbgrader's own methods commit row by row.
"""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from nbgrader import api
from nbgrader.api import Comment, Grade, Gradebook, SubmittedAssignment, SubmittedNotebook
from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import delete, insert, select, update
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from cmlearn.classroom.collecting import Collection
from cmlearn.classroom.course import Course
from cmlearn.classroom.grading.records import Mark, Record, read_record
from cmlearn.classroom.notebooks.masters import Master, MasterCell
from cmlearn.classroom.results import (
    AssignmentResults,
    Hold,
    HoldReason,
    ItemResult,
    ItemStatus,
    StudentResult,
    Submission,
)
from cmlearn.drawing.words import count

Key = tuple[str, str, str]  # student, notebook, cell

_NO_MARKUP = str.maketrans("<>\"'", "‹›”’")
_UNMARKED = Mark(ItemStatus.PENDING, None)


class _Table(DeclarativeBase):
    """cmlearn adds two tables, which nbgrader ignores."""


class Held(_Table):
    """A submission that waits for a person as a whole, and not for the mark of any one cell."""

    __tablename__ = "cmlearn_held"

    submission_id: Mapped[str] = mapped_column(primary_key=True)


class Basis(_Table):
    """What one of nbgrader's grades is about."""

    __tablename__ = "cmlearn_basis"

    grade_id: Mapped[str] = mapped_column(primary_key=True)
    answer: Mapped[str]  # a digest of the one that the formgrader now shows
    # A person's mark, and the answer and points that it was given for, once either has changed.
    mark: Mapped[float | None]
    marked_answer: Mapped[str | None]
    marked_out_of: Mapped[float | None]


def save(course: Course, name: str, graded: Sequence[tuple[Submission, Record]]) -> None:
    """In one transaction, to the same end however often it is done, and changing no hand mark."""
    records = {submission.student.id: record for submission, record in graded}
    only = next(iter(records)) if len(records) == 1 else None
    with course.gradebook() as gradebook:
        assignment = gradebook.find_assignment(name)
        _enrol(gradebook, assignment, [submission for submission, _ in graded])
        for notebook in assignment.notebooks:
            add_missing_rows(gradebook, notebook)
        note_answers(course, gradebook, assignment, only)
        _outdate_changed_answers(gradebook, assignment, only, records)
        _save_scores(gradebook, assignment, only, records)
        _save_comments(gradebook, assignment, only, records)
        scores: dict[tuple[str, str], float] = defaultdict(float)
        for (student, notebook, _), grade in _grades(gradebook, assignment, only).items():
            scores[student, notebook] += _points(grade)
        rule = _late_rule(course)
        _save_holds(gradebook, assignment, {s.student.id: _holds(s, rule) for s, _ in graded})
        for submission, copy in _submitted_copies(gradebook, assignment):
            student, late = submission.student_id, submission.total_seconds_late
            if student in records:
                copy.flagged = copy.flagged or bool(records[student].problem)
                score = scores[student, copy.name]
                lost = rule.late_submission_penalty(student, score, late) if rule and late else None
                copy.late_submission_penalty = None if lost is None else min(max(lost, 0), score)
        gradebook.db.commit()


def _late_rule(course: Course) -> Any:
    """The course's nbgrader plugin for late penalties, or None if lateness costs nothing."""
    step = AssignLatePenalties(config=course.config, log=logging.Logger("", logging.ERROR))
    step.init_plugin()
    rule = step.plugin_inst
    return None if type(rule) is LateSubmissionPlugin and rule.penalty_method == "none" else rule


def _holds(submission: Submission, late_rule: Any) -> list[Hold]:
    return [h for h in submission.holds if late_rule or h.reason is not HoldReason.UNKNOWN_TIME]


def _save_holds(gradebook: Gradebook, assignment: Any, holds: Mapping[str, list[Hold]]) -> None:
    query = select(SubmittedAssignment).where(SubmittedAssignment.assignment_id == assignment.id)
    rows = [row for row in gradebook.db.scalars(query) if row.student_id in holds]
    gradebook.db.execute(delete(Held).where(Held.submission_id.in_(row.id for row in rows)))
    gradebook.db.add_all(Held(submission_id=row.id) for row in rows if holds[row.student_id])


def students_in_doubt(gradebook: Gradebook, assignment: api.Assignment) -> set[str]:
    """Those whose scores may be wrong, and do not merely lack the marks of written answers."""
    _Table.metadata.create_all(gradebook.db.connection())
    held = set(gradebook.db.scalars(select(Held.submission_id)))
    doubted = {each.student_id for each in assignment.submissions if each.id in held}
    grades, most = _grades(gradebook, assignment, None), _most_points(assignment)
    unread = {
        row.student_id for row, copy in _submitted_copies(gradebook, assignment) if copy.flagged
    }
    unread -= {student for (student, _, _), each in grades.items() if each.auto_score is not None}
    for (student, notebook, cell), grade in grades.items():
        if grade.manual_score is None:
            waits = student in unread or (grade.needs_manual_grade and grade.auto_score is not None)
        else:
            waits = _hold(_UNMARKED, grade, most[notebook, cell])
        if waits:
            doubted.add(student)
    return doubted


def _enrol(
    gradebook: Gradebook, assignment: api.Assignment, submissions: Sequence[Submission]
) -> None:
    students = {student.id: student for student in gradebook.db.scalars(select(api.Student))}
    handed_in = {each.student_id: each for each in assignment.submissions}
    for submission in submissions:
        who = submission.student
        student = students.get(who.id) or api.Student(id=who.id)
        if who.name and not (student.first_name or student.last_name):
            # Only its owner knows where a name divides. The formgrader would obey markup in it.
            student.last_name = who.name.translate(_NO_MARKUP)
        row = handed_in.get(who.id) or SubmittedAssignment(
            assignment_id=assignment.id, student_id=who.id
        )
        row.timestamp = submission.timestamp
        gradebook.db.add_all([student, row])
    gradebook.db.flush()


def add_missing_rows(gradebook: Gradebook, notebook: api.Notebook) -> None:
    """Give every submission its copy of the notebook, with a grade or comment for each cell."""
    db = gradebook.db

    def add(table: type, rows: list[dict[str, str]]) -> None:
        if rows:
            db.execute(insert(table), [{"id": api.new_uuid(), **row} for row in rows])

    mine = SubmittedNotebook.notebook_id == notebook.id
    without_copy = select(SubmittedAssignment.id).where(
        SubmittedAssignment.assignment_id == notebook.assignment_id,
        SubmittedAssignment.id.not_in(select(SubmittedNotebook.assignment_id).where(mine)),
    )
    new = [{"assignment_id": id_, "notebook_id": notebook.id} for id_ in db.scalars(without_copy)]
    add(SubmittedNotebook, new)
    copies = db.scalars(select(SubmittedNotebook.id).where(mine)).all()
    for table, cells in ((Grade, notebook.grade_cells), (Comment, notebook.solution_cells)):
        present = select(table.notebook_id, table.cell_id).join(SubmittedNotebook).where(mine)
        wanted = {(copy, cell.id) for copy in copies for cell in cells + notebook.task_cells}
        missing = sorted(wanted - set(map(tuple, db.execute(present))))
        add(table, [{"notebook_id": copy, "cell_id": cell} for copy, cell in missing])


def _save_scores(
    gradebook: Gradebook, assignment: Any, only: str | None, records: Mapping[str, Record]
) -> None:
    changes, most = [], _most_points(assignment)
    for (student, notebook, cell), grade in _grades(gradebook, assignment, only).items():
        if student in records:
            mark = records[student].mark(notebook, cell) or _UNMARKED
            waits = bool(_hold(mark, grade, most[notebook, cell]))
            if (mark.points, waits) != (grade.auto_score, grade.needs_manual_grade):
                changes.append(
                    {"id": grade.id, "auto_score": mark.points, "needs_manual_grade": waits}
                )
    gradebook.db.execute(update(Grade), changes)


def _save_comments(
    gradebook: Gradebook, assignment: Any, only: str | None, records: Mapping[str, Record]
) -> None:
    changes = []
    for (student, notebook, cell), comment in _comments(gradebook, assignment, only).items():
        if student in records:
            blank = cell in records[student].untouched.get(notebook, ())
            if (text := "No response." if blank else None) != comment.auto_comment:
                changes.append({"id": comment.id, "auto_comment": text})
    gradebook.db.execute(update(Comment), changes)


# Hand marks that have gone out of date


def note_answers(
    course: Course, gradebook: Gradebook, assignment: api.Assignment, only: str | None = None
) -> None:
    """Give every grade its basis, from the student's record. Call it before that is replaced."""
    _Table.metadata.create_all(gradebook.db.connection())
    record = cache(lambda student: read_record(course.record(assignment.name, student)))
    new = []
    for (student, notebook, cell), grade in _grades(gradebook, assignment, only).items():
        if grade.answer is None:
            mark = record(student).mark(notebook, cell) or _UNMARKED
            # Version 0.1.0 kept an outdated mark in the record, without its answer.
            basis = {"answer": mark.answer, "mark": mark.outdated, "marked_answer": "unknown"}
            new.append({"grade_id": grade.id, **basis})
    if new:
        gradebook.db.execute(insert(Basis), new)


def outdate_reweighted(
    gradebook: Gradebook, notebook: api.Notebook, points: Mapping[str, float]
) -> None:
    """Call it before the notebook's cells are given these points."""
    most = _most_points(notebook.assignment)
    for (_, name, cell), grade in _grades(gradebook, notebook.assignment, None).items():
        # A mark of 0 is the same out of anything.
        if name == notebook.name and grade.manual_score and points[cell] != most[name, cell]:
            _outdate(gradebook, grade, most[name, cell])


def _outdate_changed_answers(
    gradebook: Gradebook, assignment: Any, only: str | None, records: Mapping[str, Record]
) -> None:
    changes, most = [], _most_points(assignment)
    for (student, notebook, cell), grade in _grades(gradebook, assignment, only).items():
        mark = records[student].mark(notebook, cell) if student in records else None
        if mark and mark.answer != grade.answer:
            changes.append({"grade_id": grade.id, "answer": mark.answer})
            if grade.manual_score is not None:
                _outdate(gradebook, grade, most[notebook, cell])
    gradebook.db.execute(update(Basis), changes)


def _outdate(gradebook: Gradebook, grade: Any, most: float) -> None:
    if not _is_outdated(grade):
        basis = {"mark": grade.manual_score, "marked_answer": grade.answer, "marked_out_of": most}
        gradebook.db.execute(update(Basis), [{"grade_id": grade.id, **basis}])
        gradebook.db.execute(update(Grade), [{"id": grade.id, "needs_manual_grade": True}])


def _is_outdated(grade: Any) -> bool:
    """The formgrader clears the flag to confirm a mark. A script may just change the mark."""
    return grade.needs_manual_grade and grade.manual_score == grade.mark


def _hold(mark: Mark, grade: Any, most: float) -> Hold | None:
    if grade.manual_score is None:
        return Hold(HoldReason.UNMARKED) if mark.points is None else mark.hold
    given = count(grade.manual_score)
    if _is_outdated(grade) and grade.marked_answer != grade.answer:
        return Hold(HoldReason.ANSWER_CHANGED, f"An earlier answer was given {given}.")
    if _is_outdated(grade) and grade.marked_out_of != most:
        before = f"It was given {given} of {count(grade.marked_out_of)}"
        return Hold(HoldReason.REWEIGHTED, f"{before}, and is now worth {count(most)}.")
    if grade.manual_score > most:
        return Hold(HoldReason.REWEIGHTED, f"It was given {given}, and is worth {count(most)}.")
    return None


# Results


def load_results(
    course: Course,
    name: str,
    masters: Sequence[Master],
    collection: Collection,
    records: Mapping[str, Record],
) -> AssignmentResults:
    with course.gradebook() as gradebook:
        assignment = gradebook.find_assignment(name)
        grades = _grades(gradebook, assignment, None)
        comments = _comments(gradebook, assignment, None)
        penalties: dict[str, float] = defaultdict(float)
        excused = set()
        for row, copy in _submitted_copies(gradebook, assignment):
            penalties[row.student_id] += copy.late_submission_penalty or 0.0
            if row.extension and row.timestamp and not row.total_seconds_late:
                excused.add(row.student_id)
        max_score = assignment.max_score
    rule = _late_rule(course)
    cells = {(master.name, cell.name): cell for master in masters for cell in master.cells}

    def items(student: str, record: Record) -> Iterator[ItemResult]:
        for master in masters:
            for cell in master.graded:
                comment = comments.get((student, master.name, cell.answer or cell.name))
                mark = record.mark(master.name, cell.name) or _UNMARKED
                stub = cells[master.name, cell.answer] if cell.answer else None
                item = _item(cell, mark, grades[student, master.name, cell.name])
                yield replace(
                    item,
                    name=f"{master.name}: {item.name}" if masters[1:] else item.name,
                    comment=(comment and comment.manual_comment) or "",
                    # A calculation's numbers are in its answer cell, so show even a blank one.
                    answer=mark.text or (stub.released if stub else ""),
                )

    def result(submission: Submission) -> StudentResult:
        student = submission.student.id
        late = submission.late and student not in excused
        submission = replace(submission, holds=_holds(submission, rule), late=late)
        if submission.folder is None:
            return StudentResult(submission)
        record = records[student]
        marked = list(items(student, record))
        if record.problem and any(item.hold for item in marked):
            return StudentResult(submission, problem=record.problem)
        # A file that could not be read has a score once a person has marked all of it.
        submission = replace(submission, problem="")
        penalty = min(penalties[student], sum(item.points for item in marked if not item.hold))
        return StudentResult(submission, marked, record.repairs, late_penalty=penalty)

    students = list(map(result, collection.submissions))
    return AssignmentResults(name, max_score, students, collection.unmatched)


def _item(cell: MasterCell, mark: Mark, grade: Any) -> ItemResult:
    earned, most = _points(grade), cell.points or 0.0
    hold, status = _hold(mark, grade, most), mark.status
    if hold:
        status = ItemStatus.PENDING
    elif grade.manual_score is not None:
        status = ItemStatus.PARTIAL if earned > 0 else ItemStatus.FAILED
        status = ItemStatus.PASSED if grade.manual_score >= most else status
    overruled = cell.steps and not hold and grade.manual_score not in (None, mark.points)
    return ItemResult(
        cell.name.removesuffix("-check"),
        earned,
        most,
        status,
        mark.verdict,
        mark.detail,
        written=not cell.steps,
        heading=cell.heading,
        hold=hold,
        question=cell.question,
        answer_is_code=cell.kind == "code",
        overruled=mark.points if overruled else None,
        extra_credit=grade.extra_credit or 0.0,
    )


# Rows


def _points(grade: Any) -> float:
    """As nbgrader counts them."""
    given = grade.auto_score if grade.manual_score is None else grade.manual_score
    return 0.0 if given is None else given + (grade.extra_credit or 0.0)


def _most_points(assignment: api.Assignment) -> dict[tuple[str, str], float]:
    return {
        (notebook.name, cell.name): cell.max_score
        for notebook in assignment.notebooks
        for cell in notebook.grade_cells + notebook.task_cells
    }


def _grades(gradebook: Gradebook, assignment: Any, student: str | None) -> dict[Key, Any]:
    query = select(*Grade.__table__.c, *Basis.__table__.c).select_from(Grade)
    query = query.outerjoin(Basis, Basis.grade_id == Grade.id)
    return _by_cell(gradebook, assignment, student, Grade, query)


def _comments(gradebook: Gradebook, assignment: Any, student: str | None) -> dict[Key, Any]:
    return _by_cell(gradebook, assignment, student, Comment, select(*Comment.__table__.c))


def _by_cell(
    gradebook: Gradebook, assignment: Any, student: str | None, table: Any, query: Any
) -> dict[Key, Any]:
    """One student's rows, or with None the whole class's."""
    names = {
        cell.id: (notebook.name, cell.name)
        for notebook in assignment.notebooks
        for cell in notebook.grade_cells + notebook.solution_cells + notebook.task_cells
    }
    query = (
        query.add_columns(SubmittedAssignment.student_id)
        .join(SubmittedNotebook, SubmittedNotebook.id == table.notebook_id)
        .join(SubmittedAssignment, SubmittedAssignment.id == SubmittedNotebook.assignment_id)
        .where(SubmittedAssignment.assignment_id == assignment.id)
    )
    if student is not None:
        query = query.where(SubmittedAssignment.student_id == student)
    return {(row.student_id, *names[row.cell_id]): row for row in gradebook.db.execute(query)}


def _submitted_copies(gradebook: Gradebook, assignment: api.Assignment) -> list[tuple[Any, Any]]:
    """Each submission with each of its notebooks."""
    query = (
        select(SubmittedAssignment, SubmittedNotebook)
        .join(SubmittedNotebook, SubmittedNotebook.assignment_id == SubmittedAssignment.id)
        .where(SubmittedAssignment.assignment_id == assignment.id)
    )
    return list(gradebook.db.execute(query))
