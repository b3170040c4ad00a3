"""A class list: a plain table, a Canvas gradebook or a Moodle grading worksheet."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from cmlearn.classroom.collecting.names import safe_id, student_of, usual_id, words
from cmlearn.classroom.lms import sheets
from cmlearn.classroom.results import Student
from cmlearn.tables import Table, read_table

_IDS = ["student id", "username", "user name", "login", "login id", "sis login id", "netid", "id"]
_IDS += ["user id", "canvas id", "sis user id", "id number", "student number", "orgdefinedid"]
_EMAILS = ["email", "email address"]
_NAMES = ["name", "full name", "student name", "student"]
_FIRST_NAMES = ["first name", "given name", "forename", "first"]
_LAST_NAMES = ["last name", "surname", "family name", "last"]


@dataclass
class Enrolment:
    student: Student
    aliases: list[str] = field(default_factory=list)  # Every id that the row gives.
    late: bool = False


def read_roster(path: Path) -> list[Enrolment]:
    table = read_table(path, hints=[*_IDS, *_EMAILS, *_NAMES, *_FIRST_NAMES, *_LAST_NAMES])
    # A student in two sections is often listed twice.
    return list({(each.student, *each.aliases): each for each in enrolments_in(table)}.values())


def enrolments_in(table: Table) -> list[Enrolment]:
    if (students := sheets.canvas_students(table)) is not None:
        return [
            Enrolment(student_of(name, "canvas", canvas_id), _aliases([login, sis_id]))
            for name, canvas_id, sis_id, login, _ in students
        ]
    if worksheet := sheets.as_worksheet(table):
        return [
            Enrolment(student_of(name, "moodle", participant), _aliases([email]), late)
            for participant, name, email, late in worksheet.participants
        ]
    return list(_plain_rows(table))


def _plain_rows(table: Table) -> Iterable[Enrolment]:
    ids = [position for name in _IDS + _EMAILS if (position := table.find(name)) is not None]
    parts = [table.find(*_FIRST_NAMES), table.find(*_LAST_NAMES)]
    if None in parts and table.find(*_NAMES) is not None:
        parts = [table.find(*_NAMES)]
    names = [position for position in parts if position is not None]
    if not ids and not names:
        raise table.lacking("column of ids or names, such as 'student_id', 'email' or 'name'")
    for index, row in enumerate(table.rows()):
        name = " ".join(row[position] for position in names).strip()
        aliases = _aliases(row[position] for position in ids)
        if not aliases and not words(name):
            raise table.at((ids + names)[0]).error(index, "leaves this student with no id or name.")
        student_id = safe_id(aliases[0]) if aliases else usual_id(name, "", "")
        yield Enrolment(Student(student_id, name), aliases)


def _aliases(cells: Iterable[str]) -> list[str]:
    """Brightspace writes #123 and pandas 123.0. An address usually starts with the username."""
    ids = [re.sub(r"^#|(?<=\d)\.0$", "", cell) for cell in cells if words(cell)]
    return [alias for cell in ids for alias in dict.fromkeys([cell.partition("@")[0], cell])]


class Roster:
    def __init__(self, enrolments: list[Enrolment]) -> None:
        self.enrolments = enrolments
        self._by_name: dict[str, set[int]] = defaultdict(set)
        self._by_id: dict[str, set[int]] = defaultdict(set)
        for index, enrolment in enumerate(enrolments):
            student = enrolment.student
            for key in _name_orders(student.name):
                self._by_name[key].add(index)
            for alias in (student.id, f"{student.lms}:{student.lms_id}", *enrolment.aliases):
                self._by_id[alias.casefold()].add(index)

    def namesakes(self, student: Student) -> set[int]:
        return self._possible(self._by_name.get("".join(words(student.label)), set()), student)

    def find(self, student: Student) -> int | None:
        """The one row that is this student."""
        namesakes = self.namesakes(student)
        if student.lms:
            clues = [
                self._with_id(f"{student.lms}:{student.lms_id}"),
                # Moodle's participant number means nothing outside its own worksheet.
                set() if student.lms == "moodle" else self._with_id(student.lms_id),
                namesakes or self._with_id(student.id),
            ]
        else:
            # A file may be called slee_final, but the 2 of slee_2 is nobody's id.
            parts = [p for p in re.split(r"[_-]", student.id) if not re.fullmatch(r"\d{1,3}", p)]
            clues = [self._with_id(student.id), namesakes, set().union(*map(self._with_id, parts))]
        possible = (self._possible(rows, student) for rows in clues)
        return next((min(rows) for rows in possible if len(rows) == 1), None)

    def _possible(self, rows: set[int], student: Student) -> set[int]:
        """Two accounts in one LMS are two people, whatever their names."""
        listed = {row: self.enrolments[row].student for row in rows}
        return {
            row for row, s in listed.items() if s.lms != student.lms or s.lms_id == student.lms_id
        }

    def _with_id(self, alias: str) -> set[int]:
        return self._by_id.get(alias.casefold(), set())

    def match(self, students: list[Student]) -> dict[Student, int]:
        """Each student's row. A row that several fit goes to the one whose id it gives, if any."""
        claims = defaultdict(list)
        for student in students:
            if (index := self.find(student)) is not None:
                claims[index].append(student)
        matched = {}
        for index, rivals in claims.items():
            if len(rivals) > 1:
                rivals = [each for each in rivals if self._gives_id(index, each)]
            if len(rivals) == 1:
                matched[rivals[0]] = index
        return matched

    def _gives_id(self, index: int, student: Student) -> bool:
        ids = [f"{student.lms}:{student.lms_id}", student.lms_id] if student.lms else [student.id]
        return any(index in self._with_id(alias) for alias in ids)


def _name_orders(name: str) -> set[str]:
    """The name run together, starting from each of its words, as "Lee, Sam" is also "Sam Lee"."""
    parts = words(name)
    return {"".join(parts[start:] + parts[:start]) for start in range(len(parts))}
