"""Giving each student one id, the same in every download and every assignment."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import replace
from itertools import count

from cmlearn.classroom.collecting.downloads import Attempt
from cmlearn.classroom.collecting.submitted import ROSTER, Submitted, load_json, save_json
from cmlearn.classroom.lms.students import Roster, is_anonymous
from cmlearn.classroom.results import Student, Submission


class Register:
    """The ids given out so far, by LMS account, by email address and by the roster's id."""

    def __init__(self, submitted: Submitted) -> None:
        self._submitted, self.roster = submitted, submitted.roster()
        self._path = submitted.course.collected / "students.json"
        self._ids: dict[str, str] = load_json(self._path, {})
        # Version 0.1 kept Moodle's numbers without their assignment, and kept no addresses.
        if outdated := [key for key in self._ids if re.fullmatch(r"moodle:\d+", key)]:
            for name in submitted.course.assignments():
                other = Submitted(submitted.course, name)
                students = [receipt.student for receipt in other.receipts()]
                self._ids |= {_account(s, name): s.id for s in students if s.lms == "moodle"}
                if (other.records / ROSTER).exists():
                    self._link(students, other.roster())
            self._ids = {key: name for key, name in self._ids.items() if key not in outdated}
        self._link([receipt.student for receipt in submitted.receipts()], self.roster)
        self._enrol()

    def _link(self, students: Sequence[Student], roster: Roster) -> None:
        for student, row in roster.match(students).items():
            anonymous = is_anonymous(student) or student.id.startswith("anon_")
            for key in () if anonymous else _keys(roster, row):
                self._ids.setdefault(key, student.id)

    def _enrol(self) -> None:
        """Only their addresses tell Moodle's namesakes apart from one assignment to the next."""
        demand = Counter(row.student.id for row in self.roster.enrolments)
        taken = {name for key, name in self._ids.items() if "@" in key}
        for row, listed in enumerate(each.student for each in self.roster.enrolments):
            if listed.lms == "moodle" and (email := self.roster.email(row)):
                shared = demand[listed.id] > 1 or listed.id in taken
                usual = f"{listed.id}_{listed.lms_id}" if shared else listed.id
                self._ids.setdefault(email, self._ids.get(email.partition("@")[0], usual))

    def _id_of(self, row: int) -> str:
        """The id that the student in this row has had before, if any."""
        return next((self._ids[key] for key in _keys(self.roster, row) if key in self._ids), "")

    def reveal(self, attempts: list[Attempt]) -> None:
        """Work that was collected anonymously keeps its id, and so its marks."""
        receipts, assignment = self._submitted.receipts(), self._submitted.assignment
        hidden = {r.upload: r.student.id for r in receipts if r.upload and is_anonymous(r.student)}
        for attempt in attempts:
            if attempt.upload in hidden and not is_anonymous(attempt.student):
                self._ids[_account(attempt.student, assignment)] = hidden[attempt.upload]

    def admit(self, students: list[Student]) -> dict[Student, Student]:
        """Each student of a download, under the id that is theirs from now on.

        Left out is anybody who could be either of two students that only a worksheet tells apart.
        """
        rows, assignment = self.roster.match(students), self._submitted.assignment
        folders = {name.casefold(): name for name in self._submitted.everyone()}
        numbered = {name.rpartition("_")[0] for name in self._ids.values()}
        ids, wanted = {}, {}
        for student in students:
            keys, row = [_account(student, assignment), _account(student)], rows.get(student)
            if known := next(filter(None, map(self._ids.get, keys)), ""):
                ids[student] = known
            elif not (student.lms == "moodle" and row is None and self._is_either(student)):
                name = self._wanted(student, row, folders, numbered)
                wanted[student] = folders.get(name.casefold(), name)
        demand = Counter(name.casefold() for name in (*wanted.values(), *ids.values()))
        for student, name in wanted.items():
            holder = self._submitted.receipt(name).student
            taken = holder.lms == student.lms and holder.lms_id != student.lms_id
            contested = student.lms and (taken or demand[name.casefold()] > 1)
            ids[student] = f"{name}_{student.lms_id}" if contested else name
            if student.lms:
                scope = assignment if student.lms == "moodle" else ""
                self._ids[_account(student, scope)] = ids[student]
        admitted = {student: replace(student, id=name) for student, name in ids.items()}
        self._link([*admitted.values()], self.roster)
        self.save()
        return admitted

    def _wanted(
        self, student: Student, row: int | None, folders: Container[str], numbered: Container[str]
    ) -> str:
        """The id that they have had before, or else the roster's, or else their usual one."""
        if student.lms == "moodle" and row is not None and self._id_of(row):
            return self._id_of(row)
        if student.lms == "moodle" and student.id in numbered:  # The name is known to be shared.
            return f"{student.id}_{student.lms_id}"
        if row is None or student.id.casefold() in folders or is_anonymous(student):
            return student.id
        return self._listed(row).id

    def _is_either(self, student: Student) -> bool:
        rows = self.roster.namesakes(student)
        return len(rows) > 1 and all(self.roster.email(row) in self._ids for row in rows)

    def save(self) -> None:
        if self._ids != load_json(self._path, {}):
            save_json(self._path, self._ids)

    def whole_class(self, submissions: list[Submission]) -> list[Submission]:
        """The submissions with the roster's names, and an empty one for each missing student."""
        roster = self.roster
        if not roster.enrolments:
            return submissions
        rows = roster.place([submission.student for submission in submissions])
        everyone = []
        # How many submissions might be this row's, going by a name that several students share.
        unsure: Counter[int] = Counter()
        nameless = False
        for submission in submissions:
            student = submission.student
            if roster.members(student):
                members = [self._listed(row) for row in rows[student]]
                submission = replace(submission, members=members)
            elif student in rows:
                listed = roster.enrolments[rows[student][0]].student
                account = student if student.lms else listed
                named = replace(account, id=student.id, name=listed.name or student.name)
                submission = replace(submission, student=named)
            elif is_anonymous(student):
                nameless = True
            else:
                unsure.update(namesakes := roster.namesakes(student))
                note = "Shares a name with another student." if namesakes else "Not on the roster."
                submission = replace(submission, notes=[*submission.notes, note])
            everyone.append(submission)
        if nameless:  # Any row may be theirs.
            return everyone
        present = {row for own in rows.values() for row in own}
        ids = {submission.student.id for submission in submissions}
        for row, enrolment in enumerate(roster.enrolments):
            absent_namesakes = roster.namesakes(enrolment.student) - present
            if row in present or unsure[row] >= max(1, len(absent_namesakes)):
                continue
            student = self._listed(row)
            if student.id in ids:
                free = next(name for n in count(2) if (name := f"{student.id}_{n}") not in ids)
                student = replace(student, id=free)
            ids.add(student.id)
            notes = ["A namesake's work may be theirs."] if unsure[row] else []
            everyone.append(Submission(student, notes=notes))
        return everyone

    def _listed(self, row: int) -> Student:
        student = self.roster.enrolments[row].student
        return replace(student, id=self._id_of(row) or student.id)


def _keys(roster: Roster, row: int) -> list[str]:
    """What the student in a row is known by in every assignment."""
    student = roster.enrolments[row].student
    account = "" if student.lms == "moodle" else _account(student)
    return [key for key in (roster.email(row), account) if key]


def _account(student: Student, assignment: str = "") -> str:
    """With an assignment, a key that holds for that one only."""
    if not student.lms:
        return student.id
    return ":".join(filter(None, [student.lms, assignment, student.lms_id or student.name]))
