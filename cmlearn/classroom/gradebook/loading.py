"""A class's results: the grader's diagnoses, with the gradebook's points and comments."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from cmlearn.classroom.collecting import Collection
from cmlearn.classroom.course import Course
from cmlearn.classroom.gradebook import rows
from cmlearn.classroom.gradebook.saving import points
from cmlearn.classroom.grading.records import Mark, Record
from cmlearn.classroom.notebooks.masters import Master, MasterCell
from cmlearn.classroom.results import (
    AssignmentResults,
    ItemResult,
    ItemStatus,
    StudentResult,
    Submission,
)


def load_results(
    course: Course,
    name: str,
    masters: Sequence[Master],
    collection: Collection,
    records: Mapping[str, Record],
) -> AssignmentResults:
    with course.gradebook() as gradebook:
        assignment = gradebook.find_assignment(name)
        grades = rows.grades(gradebook, assignment, None)
        comments = rows.comments(gradebook, assignment, None)
        penalties: dict[str, float] = defaultdict(float)
        excused = set()
        for row, copy in rows.submitted_copies(gradebook, assignment):
            penalties[row.student_id] += copy.late_submission_penalty or 0.0
            if row.extension and not row.total_seconds_late:
                excused.add(row.student_id)
        max_score = assignment.max_score

    def items(student: str, record: Record) -> Iterator[ItemResult]:
        for master in masters:
            for cell in master.graded:
                remarked_on = comments.get((student, master.name, cell.answer or cell.name))
                mark = record.mark(master.name, cell.name) or Mark(ItemStatus.PENDING, None)
                item = _item(cell, mark, grades[student, master.name, cell.name], remarked_on)
                yield replace(item, name=f"{master.name}: {item.name}") if masters[1:] else item

    def result(submission: Submission) -> StudentResult:
        student = submission.student.id
        if student in excused:
            submission = replace(submission, late=False)
        if submission.folder is None:
            return StudentResult(submission)
        record = records[student]
        marked = list(items(student, record))
        if record.problem and any(item.status is ItemStatus.PENDING for item in marked):
            return StudentResult(submission, problem=record.problem)
        # A file that could not be read has a score once a person has marked all of it.
        submission = replace(submission, problem="")
        return StudentResult(
            submission,
            marked,
            record.repairs,
            late_penalty=penalties[student],
            absent=record.absent,
        )

    students = list(map(result, collection.submissions))
    return AssignmentResults(name, max_score, students, collection.unmatched)


def _item(cell: MasterCell, mark: Mark, grade: Any, comment: Any) -> ItemResult:
    earned, most = points(grade), cell.points or 0.0
    status, detail = mark.status, mark.detail
    if grade.manual_score is not None:
        status = ItemStatus.PARTIAL if earned > 0 else ItemStatus.FAILED
        status = ItemStatus.PASSED if earned >= most else status
        if grade.needs_manual_grade and grade.manual_score == mark.outdated:
            status, detail = ItemStatus.PENDING, "This answer has changed since it was marked."
    remark = (comment and comment.manual_comment) or ""
    name = cell.name.removesuffix("-check")
    return ItemResult(
        name, earned, most, status, mark.verdict, detail, remark, not cell.steps, cell.heading
    )
