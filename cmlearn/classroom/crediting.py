"""`cmlearn course credit`: show the shares of partial credit, or change one for the whole class."""

import re
from collections import Counter
from dataclasses import replace
from difflib import get_close_matches

from cmlearn import exercises
from cmlearn.classroom.course import Course
from cmlearn.classroom.gradebook.database import guarded
from cmlearn.classroom.grading.credit import KINDS, Shares
from cmlearn.classroom.grading.records import read_record
from cmlearn.errors import UserError
from cmlearn.exercises.misconceptions import CATALOGUE
from cmlearn.syllabus import LESSONS
from cmlearn.tables.table import quoted

_OFF = "This course gives no partial credit. `cmlearn course credit on` gives these shares."


def credit(course: Course, mistake: str | None, share: str | None) -> str:
    with guarded(course):
        shares, made = Shares.of(course), _mistakes_made(course)
        if mistake is None:
            return _listing(shares, made)
        if mistake in ("on", "off"):
            shares = replace(shares, on=mistake == "on")
            said, affected = f"Partial credit is {mistake}.", set(made)
        else:
            name = _mistake_called(mistake, {*(each[2] for each in made), *(shares.changed or ())})
            changed = {key: n for key, n in (shares.changed or {}).items() if key != name}
            if share != "default":
                changed[name] = _percent(share or "")
            shares = replace(shares, changed=changed)
            earns = f"{changed[name]:g}% of the points" if name in changed else "its default share"
            said = f"{name!r} earns {earns}."
            affected = {each for each in made if name in each[1:] and shares.on}
            if not shares.on:
                said += " Partial credit is off, though, until `cmlearn course credit on`."
        shares.save(course)
    again = sorted({assignment for assignment, _, _ in affected})
    return "\n".join([said, *(f"To apply it: cmlearn course grade {each}" for each in again)])


def _mistakes_made(course: Course) -> Counter[tuple[str, str, str]]:
    """How many answers show each (assignment, kind, mistake)."""
    return Counter(
        (assignment, mark.mistake_kind, mark.verdict.misconception)
        for assignment in course.assignments()
        for path in course.record(assignment, "").parent.glob("*.json")
        for marks in read_record(path).marks.values()
        for mark in marks.values()
        if mark.mistake_kind in KINDS and mark.verdict and mark.verdict.misconception
    )


def _mistake_called(typed: str, seen: set[str]) -> str:
    """In any letter case, and without the backticks that a shell would run."""
    known = {*KINDS, *seen, "0/0 is not handled", "a percentage", "rounding"}
    known.update(name for entry in CATALOGUE for name in (entry.name, *entry.forms.split("; ")))
    for lesson in LESSONS:
        for exercise in exercises.of_lesson(lesson):
            known.update(each.name for each in getattr(exercise, "mistakes", ()))

    def plain(name: str) -> str:
        return name.replace("`", "").strip(" .").casefold()

    names = {plain(name): name for name in sorted(known) if name}
    if plain(typed) not in names:
        close = get_close_matches(plain(typed), names)
        advice = f" Did you mean {quoted(close)}?" if close else ""
        raise UserError(
            f"No mistake is called {typed!r}.{advice} `cmlearn course credit` lists the kinds, "
            "and the mistakes that your class has made."
        )
    return names[plain(typed)]


def _percent(share: str) -> float:
    """A bare 1 could mean a point, 1% or all, so the sign is needed."""
    found = re.fullmatch(r"(0)|(\d+(?:\.\d+)?) ?%", share.strip())
    if not found or (percent := float(found[1] or found[2])) > 100:
        raise UserError("Give a share from 0% to 100%, with its % sign, or 'default'.")
    return percent


def _listing(shares: Shares, made: Counter[tuple[str, str, str]]) -> str:
    answers: Counter[tuple[str, str]] = Counter()
    for (_, kind, mistake), number in made.items():
        answers[kind, mistake] += number
    lines = [] if shares.on else [_OFF, ""]
    lines += [f"{shares.percent(k):>4g}%  {k:<14} {kind.reason}" for k, kind in KINDS.items()]
    if answers:
        lines += ["", "Share  Kind           Answers  Mistake"]
    for (kind, mistake), number in answers.most_common():
        lines.append(f"{shares.percent(kind, mistake):>4g}%  {kind:<14} {number:>7,}  {mistake}")
    if shares.changed:
        lines += ["", f"You have changed: {quoted(list(shares.changed), most=100)}."]
    return "\n".join([*lines, "", 'To change one: cmlearn course credit "0/0 is not handled" 90%'])
