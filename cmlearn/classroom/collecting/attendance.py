"""Setting the submissions against the roster: full names, and who is missing."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from cmlearn.classroom.collecting.identity import Register
from cmlearn.classroom.collecting.roster import Enrolment, Roster
from cmlearn.classroom.results import Submission


def whole_class(
    submissions: list[Submission], roster: Roster, register: Register
) -> list[Submission]:
    if not roster.enrolments:
        return submissions
    rows = roster.match([submission.student for submission in submissions])
    # A submission that fits several rows by name alone: so many of these rows have handed in.
    unsure = Counter(
        row
        for each in submissions
        if each.student not in rows
        for row in roster.namesakes(each.student)
    )
    everyone = [
        _enrolled(each, roster.enrolments[rows[each.student]])
        if each.student in rows
        else _noted(
            each,
            "Shares a name with another student."
            if roster.namesakes(each.student)
            else "Not on the roster.",
        )
        for each in submissions
    ]
    return everyone + list(
        _missing(roster, set(rows.values()), unsure, register, {s.student.id for s in submissions})
    )


def _enrolled(submission: Submission, enrolment: Enrolment) -> Submission:
    student, listed = submission.student, enrolment.student
    account = student if student.lms else listed
    late = submission.late or (enrolment.late and student.lms_id in ("", listed.lms_id))
    student = replace(account, id=student.id, name=listed.name or student.name)
    return replace(submission, student=student, late=late)


def _noted(submission: Submission, note: str) -> Submission:
    return replace(submission, notes=[*submission.notes, note])


def _missing(
    roster: Roster, present: set[int], unsure: Counter[int], register: Register, ids: set[str]
) -> Iterator[Submission]:
    for row, enrolment in enumerate(roster.enrolments):
        if row in present or unsure[row] >= max(
            1, len(roster.namesakes(enrolment.student) - present)
        ):
            continue
        student = register.known(enrolment.student)
        if student.id in ids:
            free = next(name for n in count(2) if (name := f"{student.id}_{n}") not in ids)
            student = replace(student, id=free)
        ids.add(student.id)
        yield Submission(student, notes=["A namesake's work may be theirs."] if unsure[row] else [])
