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
    everyone = []
    # How many submissions might be this row's, going by a name that several students share.
    unsure: Counter[int] = Counter()
    for submission in submissions:
        if submission.student in rows:
            everyone.append(_enrolled(submission, roster.enrolments[rows[submission.student]]))
        else:
            unsure.update(namesakes := roster.namesakes(submission.student))
            note = "Shares a name with another student." if namesakes else "Not on the roster."
            everyone.append(replace(submission, notes=[*submission.notes, note]))
    ids = {submission.student.id for submission in submissions}
    return [*everyone, *_missing(roster, set(rows.values()), unsure, register, ids)]


def _enrolled(submission: Submission, enrolment: Enrolment) -> Submission:
    student, listed = submission.student, enrolment.student
    account = student if student.lms else listed
    late = submission.late or (enrolment.late and student.lms_id in ("", listed.lms_id))
    student = replace(account, id=student.id, name=listed.name or student.name)
    return replace(submission, student=student, late=late)


def _missing(
    roster: Roster, present: set[int], unsure: Counter[int], register: Register, ids: set[str]
) -> Iterator[Submission]:
    for row, enrolment in enumerate(roster.enrolments):
        absent_namesakes = roster.namesakes(enrolment.student) - present
        if row in present or unsure[row] >= max(1, len(absent_namesakes)):
            continue
        student = register.known(enrolment.student)
        if student.id in ids:
            free = next(name for n in count(2) if (name := f"{student.id}_{n}") not in ids)
            student = replace(student, id=free)
        ids.add(student.id)
        yield Submission(student, notes=["A namesake's work may be theirs."] if unsure[row] else [])
