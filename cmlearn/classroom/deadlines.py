"""Set a due date, a late rule or one student's extension. Each gives a report to print."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from nbgrader.api import Assignment, Gradebook
from sqlalchemy import delete, select

from cmlearn.classroom.collecting import collect, given_time, time_zone
from cmlearn.classroom.commands import deadline_of
from cmlearn.classroom.course import CONFIG, Course
from cmlearn.classroom.gradebook.database import guarded
from cmlearn.classroom.gradebook.lateness import LateRule, apply_extensions, extensions, late_rule
from cmlearn.classroom.gradebook.scores import Ledger
from cmlearn.classroom.gradebook.tables import Extension, StoredLateRule, add_tables
from cmlearn.classroom.releasing import release_if_changed
from cmlearn.classroom.results import Student
from cmlearn.errors import UserError
from cmlearn.tables.table import quoted
from cmlearn.tables.writing import printable

NONE = "none"
_LENGTH = re.compile(r"\+?(\d{1,3}(?:\.\d+)?) ?(hour|day|week)s?")


def set_due_date(course: Course, name: str, when: str | None) -> str:
    """With no time, it only reports."""
    with _changing(course, [name]) as gradebook:
        if when is not None:
            due = None if when.lower() == NONE else given_time(when, time_zone(course))
            gradebook.find_assignment(name).duedate = due
    return _report(course, [name])


def set_late_rule(course: Course, rule: str, names: Sequence[str]) -> str:
    """With no assignments named, for each that has no rule of its own, now and later."""
    LateRule.read(rule)
    with _changing(course, names) as gradebook:
        for owner in [gradebook.find_assignment(name).id for name in names] or [""]:
            gradebook.db.merge(StoredLateRule(assignment_id=owner, rule=rule))
        dated = sorted(each.name for each in gradebook.assignments if each.duedate)
    return _report(course, names or dated) or (
        f"Late work {LateRule.read(rule)}. Give an assignment a date with `cmlearn course due`."
    )


def extend(course: Course, name: str, who: str, until: str) -> str:
    with _changing(course, [name]) as gradebook:
        assignment = gradebook.find_assignment(name)
        if not assignment.duedate:
            raise UserError(f"{name} has no due date. Give it one with `cmlearn course due`.")
        student = _student_called(course, gradebook, name, who)
        key = {"assignment_id": assignment.id, "student_id": student}
        if until.lower() == NONE:
            gradebook.db.execute(delete(Extension).filter_by(**key))
            for row in assignment.submissions:
                if row.student_id == student:
                    row.extension = None
        else:
            gradebook.db.merge(Extension(**key, until=_end(course, assignment.duedate, until)))
    return _report(course, [name])


def _end(course: Course, due: datetime, until: str) -> datetime:
    zone = time_zone(course)
    if length := _LENGTH.fullmatch(until.strip().lower()):
        # On the course's own clock, so that a day is a day when the clocks change.
        start = due.replace(tzinfo=UTC).astimezone(zone).replace(tzinfo=None)
        until = f"{start + timedelta(**{f'{length[2]}s': float(length[1])}):%Y-%m-%d %H:%M:%S}"
    if (end := given_time(until, zone)) <= due:
        raise UserError(f"{until} is not after the due date, which is {_shown(course, due)}.")
    return end


def _student_called(course: Course, gradebook: Gradebook, name: str, who: str) -> str:
    """By id or name. An extension for one of a group is the group's."""
    called: dict[str, list[Student]] = {
        each.id: [Student(each.id, f"{each.first_name or ''} {each.last_name or ''}")]
        for each in gradebook.students
    }
    for each in collect(course, name, deadline=deadline_of(course, name)).submissions:
        for member in each.members:
            called.pop(member.id, None)
        called[each.student.id] = [each.student, *each.members]

    def words(text: str) -> list[str]:
        return sorted(text.casefold().replace(",", " ").split())

    matches = [who] * (who in called) or [
        key
        for key, students in called.items()
        if words(who) and any(words(who) in (words(s.id), words(s.name)) for s in students)
    ]
    if len(matches) > 1:
        raise UserError(f"{who!r} could be {quoted(matches)}. Give the id.")
    if not matches:
        known = f" The ids are {quoted(sorted(called), most=40)}." if called else ""
        raise UserError(
            f"No student is called {who!r}.{known} If this course has not seen their work or a "
            "roster yet, give the extension after grading: it counts all the same."
        )
    return matches[0]


@contextmanager
def _changing(course: Course, names: Sequence[str]) -> Iterator[Gradebook]:
    """Afterwards nbgrader's own rows agree with the change. No names means every assignment."""
    with guarded(course):
        for name in names:
            release_if_changed(course, name)  # One that was made by hand may not be listed yet.
        with course.gradebook() as gradebook:
            add_tables(gradebook)
            gradebook.db.commit()
            yield gradebook
            for assignment in gradebook.db.scalars(select(Assignment)).all():
                if not names or assignment.name in names:
                    apply_extensions(gradebook, assignment)
                    Ledger(gradebook, assignment.name).charge_lateness(course.config)
            gradebook.db.commit()


def _report(course: Course, names: Sequence[str]) -> str:
    with course.gradebook() as gradebook:
        found = map(gradebook.find_assignment, names)
        lines = [line for each in found for line in _lines(course, gradebook, each)]
    return "\n".join(map(printable, lines))


def _lines(course: Course, gradebook: Gradebook, assignment: Assignment) -> Iterator[str]:
    name, due = assignment.name, assignment.duedate
    rule = late_rule(gradebook, assignment, course.config) or LateRule(0, None)
    cost = rule if isinstance(rule, LateRule) else f"loses what the plugin in {CONFIG} says"
    when = f"is due {_shown(course, due)}" if due else "has no due date"
    yield f"{name} {when}. Late work {cost}."
    for student, extra in sorted(extensions(gradebook, assignment).items()):
        yield f"  {student} has until {_shown(course, due + extra)}."
    if assignment.num_submissions:
        yield f"  To bring its grades and feedback up to date: cmlearn course grade {name}"


def _shown(course: Course, time: datetime) -> str:
    return f"{time.replace(tzinfo=UTC).astimezone(time_zone(course)):%a %d %b %Y, %H:%M %Z}"
