"""Collecting: from whatever an LMS hands the instructor to nbgrader's submitted/ folder."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from cmlearn.classroom.collecting import records
from cmlearn.classroom.collecting.attendance import whole_class
from cmlearn.classroom.collecting.identity import Register
from cmlearn.classroom.collecting.intake import take_in
from cmlearn.classroom.collecting.notebooks import Handouts
from cmlearn.classroom.collecting.roster import Enrolment, Roster, read_roster
from cmlearn.classroom.collecting.submitted import Submitted, choose_in
from cmlearn.classroom.results import Student, Submission, UnmatchedFile
from cmlearn.errors import UserError


class Collection(NamedTuple):
    submissions: list[Submission]
    unmatched: list[UnmatchedFile]


class Found(NamedTuple):
    notebooks: dict[str, Path]
    notes: list[str]
    problem: str


def collect(
    root: Path,
    assignment: str,
    source: Path | None = None,
    *,
    roster: Path | None = None,
    due: datetime | None = None,
) -> Collection:
    """Copy `source` into submitted/, then describe the whole class. `due` is in UTC."""
    submitted = Submitted(Handouts(root, assignment))
    enrolled = _roster(submitted, roster)
    unmatched_path = submitted.records / "unmatched.json"
    if source and source.resolve() != submitted.top.resolve():
        if root.resolve().is_relative_to(source.resolve()):
            raise UserError(f"{source} holds the course itself. Give the download's own folder.")
        records.save(unmatched_path, take_in(source, submitted, enrolled, due))
    submissions = [submitted.submission(student, due) for student in submitted.student_ids()]
    everyone = whole_class(submissions, enrolled, Register(submitted))
    unmatched = [UnmatchedFile(**fields) for fields in records.load(unmatched_path, [])]
    return Collection(
        sorted(everyone, key=lambda each: each.student.id), unmatched + submitted.strays()
    )


def find_notebooks(root: Path, assignment: str, folder: Path) -> Found:
    """The files to grade in one student's folder, by the name of their master."""
    choice = choose_in(folder, Handouts(root, assignment))
    notebooks = {name: folder / file.path for name, file in choice.files.items()}
    return Found(notebooks, choice.notes + choice.renamings, choice.problem)


def _roster(submitted: Submitted, path: Path | None) -> Roster:
    """The roster just given, or else this assignment's, or else the course's latest."""
    own, latest = submitted.records / "roster.json", submitted.records.parent / "roster.json"
    if path:
        enrolments = read_roster(path)
        records.save(own, enrolments)
        records.save(latest, list(map(_for_any_assignment, enrolments)))
    rows = records.load(own if own.exists() else latest, [])
    return Roster([Enrolment(**row | {"student": Student(**row["student"])}) for row in rows])


def _for_any_assignment(enrolment: Enrolment) -> Enrolment:
    """Moodle's participant numbers and lateness hold for one assignment only."""
    student = enrolment.student
    if student.lms == "moodle":
        return Enrolment(replace(student, lms="", lms_id=""), enrolment.aliases)
    return enrolment
