"""Giving each student one id, the same in every download and every assignment."""

from collections import Counter
from dataclasses import replace

from cmlearn.classroom.collecting import records
from cmlearn.classroom.collecting.roster import Roster
from cmlearn.classroom.collecting.submitted import Submitted
from cmlearn.classroom.results import Student


class Register:
    """The ids given out so far, by LMS account and by the roster's id."""

    def __init__(self, submitted: Submitted) -> None:
        self._submitted = submitted
        self._path = submitted.records.parent / "students.json"
        self._ids: dict[str, str] = records.load(self._path, {})

    def known(self, student: Student) -> Student:
        return replace(student, id=self._ids.get(_account(student), student.id))

    def admit(self, students: list[Student], roster: Roster) -> dict[Student, Student]:
        """Each student of a download, under the id that is theirs from now on."""
        listed = {s: roster.enrolments[row].student for s, row in roster.match(students).items()}
        folders = {name.casefold(): name for name in self._submitted.everyone()}
        wanted = {s: self._wanted(s, listed.get(s, s), folders) for s in students}
        demand = Counter(name.casefold() for name in wanted.values())
        for student, name in wanted.items():
            if student.lms and _account(student) not in self._ids:
                if demand[name.casefold()] > 1 or self._is_somebody_elses(name, student):
                    wanted[student] = f"{name}_{student.lms_id}"
                self._ids[_account(student)] = wanted[student]
            if student in listed:
                self._ids.setdefault(_account(listed[student]), wanted[student])
        records.save(self._path, self._ids)
        return {student: replace(student, id=name) for student, name in wanted.items()}

    def _wanted(self, student: Student, listed: Student, folders: dict[str, str]) -> str:
        """The id that they have had before, or else the roster's, or else their usual one."""
        if _account(student) in self._ids:
            return self.known(student).id
        name = student.id if student.id.casefold() in folders else self.known(listed).id
        return folders.get(name.casefold(), name)

    def _is_somebody_elses(self, student_id: str, student: Student) -> bool:
        holder = self._submitted.receipt(student_id).student
        return holder.lms == student.lms and holder.lms_id != student.lms_id


def _account(student: Student) -> str:
    return f"{student.lms}:{student.lms_id}" if student.lms else student.id
