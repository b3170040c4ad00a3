"""What an instructor does with a course, each from start to finish."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from cmlearn.classroom.collecting import Collection, Deadline, collect
from cmlearn.classroom.course import Course, log
from cmlearn.classroom.gradebook.database import guarded
from cmlearn.classroom.gradebook.history import shares_elsewhere
from cmlearn.classroom.gradebook.lateness import extensions
from cmlearn.classroom.gradebook.scores import Ledger, load_results, save
from cmlearn.classroom.grading.grader import Grader, grade_all
from cmlearn.classroom.publishing.exports import export
from cmlearn.classroom.publishing.feedback import write_zip
from cmlearn.classroom.publishing.pages import Published, publish
from cmlearn.classroom.releasing import release, release_if_changed
from cmlearn.classroom.results import AssignmentResults, GradeStatus
from cmlearn.errors import UserError
from cmlearn.tables.table import quoted


class Graded(NamedTuple):
    results: AssignmentResults
    newly_graded: int


def release_assignment(course: Course, assignment: str) -> None:
    with guarded(course):
        release(course, assignment)


def grade_assignment(
    course: Course,
    assignment: str,
    source: Path | None = None,
    roster: Path | None = None,
    handed_in: Mapping[str, str] = {},
) -> Graded:
    # The checker silences warnings for moments at a time, which threads would undo for each other.
    with guarded(course), warnings.catch_warnings(action="ignore"):
        grader = prepared_grader(course, assignment)
        collection = collect(
            course,
            assignment,
            source,
            roster=roster,
            deadline=deadline_of(course, assignment),
            handed_in=handed_in,
        )
        for remark in collection.remarks:
            log.warning(remark)
        present = [each for each in collection.submissions if each.folder]
        count = grade_all(grader, present)
        results = _results(grader, collection)
        publish(course, results, shares_elsewhere(course, assignment))
    return Graded(results, count)


def export_grades(
    course: Course,
    assignments: Sequence[str],
    to: str,
    *,
    template: Path | None,
    output: Path | None,
    partial: bool,
    column: str | None = None,
) -> str:
    """With no assignments named, every one that has submissions."""
    with guarded(course):
        with course.gradebook() as gradebook:
            graded = sorted(each.name for each in gradebook.assignments if each.num_submissions)
        names = assignments or [name for name in graded if name in course.assignments()]
        if not names:
            raise UserError("Nothing has been graded yet. Run `cmlearn course grade` first.")
        results = [_up_to_date_results(prepared_grader(course, name)) for name in names]
        return export(
            course, results, to, template=template, output=output, partial=partial, column=column
        )


def hand_back(
    course: Course,
    assignment: str,
    to: str | None,
    *,
    template: Path | None = None,
    output: Path | None = None,
    partial: bool = False,
) -> str:
    """Bring feedback/ up to date, an exam's too, and with an LMS named write the zip for it."""
    if not to and (template or output):
        raise UserError("--template and --output are for a zip. Name the LMS with --to.")
    with guarded(course):
        results = _up_to_date_results(prepared_grader(course, assignment))
        if not any(result.submission.folder for result in results.students):
            raise UserError(f"{assignment} has no submissions. Run `cmlearn course grade` first.")
        report = f"Each student's page is in {course.feedback(assignment, 'STUDENT')}."
        if to:
            options = {"template": template, "output": output}
            report = write_zip(course, results, to, **options, unfinished=partial)
        if results.is_exam:
            Published(course, results).note_returned()
            if absent := results.having(GradeStatus.MISSING):
                ids = quoted([result.student.id for result in absent], most=8)
                report += f"\nIt explains the answers, and these have not sat the exam: {ids}."
        publish(course, results, shares_elsewhere(course, assignment))
    return report


def prepared_grader(course: Course, assignment: str) -> Grader:
    """With the gradebook and the release up to date. Call it with the course guarded."""
    release_if_changed(course, assignment)
    with course.gradebook() as gradebook:
        ledger = Ledger(gradebook, assignment)
        ledger.note_answers(course)
        ledger.write_entries()
        gradebook.db.commit()
    return Grader(course, assignment)


def _up_to_date_results(grader: Grader) -> AssignmentResults:
    course, assignment = grader.course, grader.assignment
    collection = collect(course, assignment, deadline=deadline_of(course, assignment))
    readable = (s for s in collection.submissions if s.folder and not s.problem)
    if not all(map(grader.is_done, readable)):
        raise UserError(
            f"{grader.assignment} or its submissions have changed since grading, or a record of "
            f"the grading is damaged. Run `cmlearn course grade {grader.assignment}` first."
        )
    return _results(grader, collection)


def deadline_of(course: Course, assignment: str) -> Deadline:
    with course.gradebook() as gradebook:
        found = gradebook.find_assignment(assignment)
        return Deadline(found.duedate, extensions(gradebook, found))


def _results(grader: Grader, collection: Collection) -> AssignmentResults:
    graded = [(each, grader.record(each)) for each in collection.submissions if each.folder]
    save(grader.course, grader.assignment, graded)
    records = {submission.student.id: record for submission, record in graded}
    return load_results(grader.course, grader.assignment, grader.masters, collection, records)
