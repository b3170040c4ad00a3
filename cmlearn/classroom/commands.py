"""What an instructor does with a course, each from start to finish."""

import warnings
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cmlearn.classroom.collecting import Collection, collect
from cmlearn.classroom.course import Course
from cmlearn.classroom.gradebook.database import guarded
from cmlearn.classroom.gradebook.scores import load_results, note_answers, save
from cmlearn.classroom.grading.grader import Grader, grade_all
from cmlearn.classroom.grading.records import Record, write_record
from cmlearn.classroom.publishing.exports import export
from cmlearn.classroom.publishing.pages import publish
from cmlearn.classroom.releasing import release, release_if_changed
from cmlearn.classroom.results import AssignmentResults, Submission
from cmlearn.errors import UserError


class Graded(NamedTuple):
    results: AssignmentResults
    newly_graded: int


def release_assignment(course: Course, assignment: str) -> None:
    with guarded(course):
        release(course, assignment)


def grade_assignment(
    course: Course, assignment: str, source: Path | None = None, roster: Path | None = None
) -> Graded:
    # The checker silences warnings for moments at a time, which threads would undo for each other.
    with guarded(course), warnings.catch_warnings(action="ignore"):
        grader = prepared_grader(course, assignment)
        collection = _collect(grader, source, roster)
        handed_in = [each for each in collection.submissions if each.folder]
        count = grade_all(grader, handed_in, partial(_keep, grader))
        results = _results(grader, collection)
        publish(course, results)
    return Graded(results, count)


def export_grades(
    course: Course,
    assignments: Sequence[str],
    to: str,
    *,
    template: Path | None,
    output: Path | None,
    partial: bool,
) -> str:
    """With no assignments named, every one that has submissions."""
    with guarded(course):
        with course.gradebook() as gradebook:
            graded = sorted(each.name for each in gradebook.assignments if each.num_submissions)
        names = assignments or [name for name in graded if name in course.assignments()]
        if not names:
            raise UserError("Nothing has been graded yet. Run `cmlearn course grade` first.")
        results = [_up_to_date_results(prepared_grader(course, name)) for name in names]
        return export(course.root, results, to, template=template, output=output, partial=partial)


def prepared_grader(course: Course, assignment: str) -> Grader:
    """With the gradebook and the release up to date. Call it with the course guarded."""
    release_if_changed(course, assignment)
    with course.gradebook() as gradebook:
        note_answers(course, gradebook, gradebook.find_assignment(assignment))
        gradebook.db.commit()
    return Grader(course, assignment)


def _keep(grader: Grader, submission: Submission, record: Record) -> None:
    write_record(grader.course.record(grader.assignment, submission.student.id), record)


def _up_to_date_results(grader: Grader) -> AssignmentResults:
    collection = _collect(grader, None, None)
    readable = (s for s in collection.submissions if s.folder and not s.problem)
    if not all(map(grader.is_done, readable)):
        raise UserError(
            f"{grader.assignment} or its submissions have changed since grading. "
            f"Run `cmlearn course grade {grader.assignment}` first."
        )
    return _results(grader, collection)


def _collect(grader: Grader, source: Path | None, roster: Path | None) -> Collection:
    with grader.course.gradebook() as gradebook:
        due = gradebook.find_assignment(grader.assignment).duedate
    return collect(grader.course.root, grader.assignment, source, roster=roster, due=due)


def _results(grader: Grader, collection: Collection) -> AssignmentResults:
    graded = [(each, grader.record(each)) for each in collection.submissions if each.folder]
    save(grader.course, grader.assignment, graded)
    records = {submission.student.id: record for submission, record in graded}
    return load_results(grader.course, grader.assignment, grader.masters, collection, records)
