"""Copy the grader's records into the gradebook, leaving every person's mark as it is."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import select, update

from cmlearn.classroom.course import Course
from cmlearn.classroom.gradebook import rows
from cmlearn.classroom.grading.records import Mark, Record, read_record, write_record
from cmlearn.classroom.results import ItemStatus, Submission

_NO_MARKUP = str.maketrans("<>\"'", "‹›”’")

Graded = Sequence[tuple[Submission, Record]]


def save(course: Course, name: str, graded: Graded) -> None:
    """In one transaction, and to the same end however often it is done."""
    records = {submission.student.id: record for submission, record in graded}
    only = next(iter(records)) if len(records) == 1 else None
    with course.gradebook() as gradebook:
        assignment = gradebook.find_assignment(name)
        _enrol(gradebook, assignment, [submission for submission, _ in graded])
        for notebook in assignment.notebooks:
            rows.add_missing_rows(gradebook, notebook)
        _save_scores(gradebook, rows.grades(gradebook, assignment, only), records)
        _save_comments(gradebook, rows.comments(gradebook, assignment, only), records)
        copies = [
            (submission, copy)
            for submission, copy in rows.submitted_copies(gradebook, assignment)
            if submission.student_id in records
        ]
        for submission, copy in copies:
            copy.flagged = copy.flagged or bool(records[submission.student_id].problem)
        _penalise_lateness(course, copies, rows.grades(gradebook, assignment, only))
        gradebook.db.commit()


def keep(course: Course, name: str, submission: Submission, record: Record) -> None:
    """Record it, noting any answer that has changed since a person marked it."""
    path = course.record(name, submission.student.id)
    earlier, changed = read_record(path), Record()
    for notebook, marks in record.marks.items():
        for cell, mark in marks.items():
            if before := earlier.mark(notebook, cell):
                mark.outdated = before.outdated
                if before.answer != mark.answer:
                    changed.marks.setdefault(notebook, {})[cell] = mark
    if changed.marks:
        given = ask_to_mark_again(course, name, submission.student.id, changed)
        for (notebook, cell), points in given.items():
            record.marks[notebook][cell].outdated = points
    write_record(path, record)


def ask_to_mark_again(course: Course, name: str, student: str, changed: Record) -> dict:
    """Flag the marks on answers that have since changed. Gives them, by notebook and cell."""
    with course.gradebook() as gradebook:
        grades = rows.grades(gradebook, gradebook.find_assignment(name), student)
        marked = {
            (notebook, cell): grade
            for (_, notebook, cell), grade in grades.items()
            if grade.manual_score is not None and changed.mark(notebook, cell)
        }
        flags = [{"id": grade.id, "needs_manual_grade": True} for grade in marked.values()]
        gradebook.db.execute(update(api.Grade), flags)
        gradebook.db.commit()
    return {key: grade.manual_score for key, grade in marked.items()}


def points(grade: Any) -> float:
    """As nbgrader counts them."""
    given = grade.auto_score if grade.manual_score is None else grade.manual_score
    return 0.0 if given is None else given + (grade.extra_credit or 0.0)


def _enrol(
    gradebook: api.Gradebook, assignment: api.Assignment, submissions: Sequence[Submission]
) -> None:
    students = {student.id: student for student in gradebook.db.scalars(select(api.Student))}
    handed_in = {each.student_id: each for each in assignment.submissions}
    for submission in submissions:
        who = submission.student
        student = students.get(who.id) or api.Student(id=who.id)
        if who.name and not (student.first_name or student.last_name):
            # Only its owner knows where a name divides. The formgrader would obey markup in it.
            student.last_name = who.name.translate(_NO_MARKUP)
        row = handed_in.get(who.id) or api.SubmittedAssignment(
            assignment_id=assignment.id, student_id=who.id
        )
        row.timestamp = submission.timestamp or row.timestamp
        gradebook.db.add_all([student, row])
    gradebook.db.flush()


def _save_scores(
    gradebook: api.Gradebook, grades: Mapping[rows.Key, Any], records: Mapping[str, Record]
) -> None:
    changes = []
    for (student, notebook, cell), grade in grades.items():
        if student not in records:
            continue
        score = (records[student].mark(notebook, cell) or Mark(ItemStatus.PENDING, None)).points
        if score != grade.auto_score:
            open_question = (
                score is None if grade.manual_score is None else grade.needs_manual_grade
            )
            changes.append(
                {"id": grade.id, "auto_score": score, "needs_manual_grade": open_question}
            )
    gradebook.db.execute(update(api.Grade), changes)


def _save_comments(
    gradebook: api.Gradebook, comments: Mapping[rows.Key, Any], records: Mapping[str, Record]
) -> None:
    changes = []
    for (student, notebook, cell), comment in comments.items():
        if student in records:
            blank = cell in records[student].untouched.get(notebook, ())
            if (text := "No response." if blank else None) != comment.auto_comment:
                changes.append({"id": comment.id, "auto_comment": text})
    gradebook.db.execute(update(api.Comment), changes)


def _penalise_lateness(
    course: Course, copies: Sequence[tuple[Any, Any]], grades: Mapping[rows.Key, Any]
) -> None:
    """By the course's nbgrader plugin, which by default takes nothing off."""
    step = AssignLatePenalties(config=course.config, log=logging.Logger("", logging.ERROR))
    step.init_plugin()
    scores: dict[tuple[str, str], float] = defaultdict(float)
    for (student, notebook, _), grade in grades.items():
        scores[student, notebook] += points(grade)
    for submission, copy in copies:
        student, late = submission.student_id, submission.total_seconds_late
        score = scores[student, copy.name]
        penalty = step.plugin_inst.late_submission_penalty(student, score, late) if late else None
        copy.late_submission_penalty = None if penalty is None else min(max(penalty, 0), score)
