"""Who is who: ids made from names, and the roster row that a submission belongs to."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from cmlearn.classroom.results import Student
from cmlearn.tables import Table

_IDS = ["student id", "username", "user name", "login", "login id", "sis login id", "netid", "id"]
_IDS += ["user id", "canvas id", "sis user id", "id number", "student number", "orgdefinedid"]
_EMAILS = ["email", "email address"]
_NAMES = ["name", "full name", "student name", "student"]
_FIRST_NAMES = ["first name", "given name", "forename", "first"]
_LAST_NAMES = ["last name", "surname", "family name", "last"]
HEADINGS = [*_IDS, *_EMAILS, *_NAMES, *_FIRST_NAMES, *_LAST_NAMES, "identifier"]

_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_PARTICIPANT = re.compile(r"(parti[cs]ipante?|partecipante|teilnehmer\S*|deelnemer)( \d.*)?|")


@dataclass
class Enrolment:
    student: Student
    aliases: list[str] = field(default_factory=list)  # Every id that the row gives.
    late: bool = False
    groups: list[str] = field(default_factory=list)  # The cells that may name their group.
    time: str = ""  # Of handing in, as the LMS spells it.
    status: str = ""  # The LMS's words on their submission.


def _unaccented(text: str) -> str:
    bare = re.sub(r"(?<=[A-Za-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare)


def words(name: str) -> list[str]:
    """
    >>> words("O'Neil, Zoë")
    ['oneil', 'zoe']
    """
    return re.findall(r"[^\W_]+", re.sub(r"['’]", "", _unaccented(name).lower()))


def safe_id(text: str) -> str:
    """An id that is safe as a folder, in nbgrader's patterns and in a URL."""
    tidy = re.sub(r"[^\w.@-]+", "-", _unaccented(text))[:50].strip("-.@")
    return safe_name(tidy or "student")


def safe_name(name: str) -> str:
    """A file name that every system accepts, and that names nothing but itself."""
    tidy = re.sub(r'[\x00-\x1f<>:"/\\|?*\ud800-\udfff]', "_", name).rstrip(". ") or "_"
    while len(tidy.encode()) > 200:
        tidy = tidy[1:]
    return f"_{tidy}" if _WINDOWS_DEVICE.match(tidy) else tidy


def student_of(name: str, lms: str = "", account: str = "") -> Student:
    """With the id that they get unless they have one already.

    >>> student_of("Lee, Sam", "canvas", "4711").id, student_of("Sam Lee", "moodle", "88").id
    ('leesam_4711', 'sam-lee')
    """
    name = unicodedata.normalize("NFC", name)
    spelled = safe_id(("" if lms == "canvas" else "-").join(words(name)))
    if lms == "blackboard" or not words(name):
        spelled = safe_id(account)
    # Moodle numbers a student afresh for each assignment, so there the name alone is the id.
    elif lms in ("canvas", "brightspace") or is_anonymous(Student("", name, lms, account)):
        spelled = f"{spelled}_{account}"
    return Student(spelled, name, lms, account)


def is_anonymous(student: Student) -> bool:
    if student.lms == "moodle":
        return bool(_PARTICIPANT.fullmatch(student.name.lower()))
    return student.lms == "canvas" and student.lms_id.startswith("anon_")


def class_list(table: Table) -> Iterator[Enrolment]:
    """The rows of a table that is no LMS's grade sheet."""
    ids = [position for name in _IDS + _EMAILS if (position := table.find(name)) is not None]
    parts = [table.find(*_FIRST_NAMES), table.find(*_LAST_NAMES)]
    if None in parts and table.find(*_NAMES) is not None:
        parts = [table.find(*_NAMES)]
    names = [position for position in parts if position is not None]
    if not ids and not names:
        raise table.lacking("column of ids or names, such as 'student_id', 'email' or 'name'")
    group = table.find("group name", "group", "team")
    rows, first = table.rows(), table.at((ids + names)[0])
    people = [
        (" ".join(row[at] for at in names).strip(), *aliases(row[at] for at in ids)) for row in rows
    ]
    holders = Counter(each for _, *known_as in set(people) for each in {*map(_folder, known_as)})
    for index, (name, *known_as) in enumerate(people):
        if not known_as and not words(name):
            raise first.error(index, "leaves this student with no id or name.")
        own = [safe_id(alias) for alias in known_as if holders[_folder(alias)] == 1]
        if known_as and not own:
            raise first.error(index, "is in another row too. Give each student an id of their own.")
        groups = [] if group is None else [rows[index][group]]
        student_id = own[0] if own else student_of(name).id
        yield Enrolment(Student(student_id, name), known_as, groups=groups)


def _folder(alias: str) -> str:
    return safe_id(alias).casefold()


def aliases(cells: Iterable[str]) -> list[str]:
    """Brightspace writes #123 and pandas 123.0. An address usually starts with the username."""
    ids = [re.sub(r"^#|(?<=\d)\.0$", "", cell) for cell in cells if words(cell)]
    return [alias for cell in ids for alias in dict.fromkeys([cell.partition("@")[0], cell])]


class Roster:
    def __init__(self, enrolments: list[Enrolment]) -> None:
        self.enrolments = enrolments
        self._by_name: dict[str, set[int]] = defaultdict(set)
        self._by_id: dict[str, set[int]] = defaultdict(set)
        self._by_group: dict[str, dict[str, list[int]]] = defaultdict(dict)
        self._name_words = {word for each in enrolments for word in words(each.student.name)}
        for index, enrolment in enumerate(enrolments):
            student = enrolment.student
            for key in _name_orders(student.name):
                self._by_name[key].add(index)
            for alias in (student.id, f"{student.lms}:{student.lms_id}", *enrolment.aliases):
                self._by_id[alias.casefold()].add(index)
            for group in filter(words, enrolment.groups):
                self._by_group["".join(words(group))].setdefault(group, []).append(index)

    def members(self, student: Student) -> list[int]:
        """The rows of the group that handed in under this name, if it is a group's."""
        groups = self._by_group.get("".join(words(student.label)), {})
        if len(groups) > 1:  # Team 1-1 and Team 11
            groups = {name: groups[name] for name in groups if words(name) == words(student.label)}
        rows = next(iter(groups.values())) if len(groups) == 1 else []
        people = self.namesakes(student) or (set() if student.lms else self._with_id(student.id))
        # A worksheet lists groups only for group work, where one may be named after a member.
        in_worksheet = len(rows) > 1 and self.enrolments[rows[0]].student.lms == "moodle"
        return rows if not people or (in_worksheet and people <= set(rows)) else []

    def email(self, row: int) -> str:
        """Their address, if it is theirs alone."""
        addresses = (alias.casefold() for alias in self.enrolments[row].aliases if "@" in alias)
        return next((each for each in addresses if len(self._with_id(each)) == 1), "")

    def namesakes(self, student: Student) -> set[int]:
        return self._possible(self._by_name.get("".join(words(student.label)), set()), student)

    def find(self, student: Student) -> int | None:
        """The one row that is this student."""
        namesakes = self.namesakes(student)
        if student.lms:
            clues = [
                self._with_id(f"{student.lms}:{student.lms_id}"),
                self._with_account(student, namesakes),
                namesakes or self._with_id(student.id),
            ]
        else:
            # A file may be called slee_final, but the 2 of slee_2 is no id, nor the lee of ann_lee.
            parts = [p for p in re.split(r"[_-]", student.id) if not re.fullmatch(r"\d{1,3}", p)]
            parts = [part for part in parts if part.lower() not in self._name_words]
            clues = [self._with_id(student.id), namesakes, set().union(*map(self._with_id, parts))]
        possible = (self._possible(rows, student) for rows in clues)
        return next((min(rows) for rows in possible if len(rows) == 1), None)

    def _with_account(self, student: Student, namesakes: set[int]) -> set[int]:
        """A list's own numbers may overlap the LMS's, so the name must bear a number out."""
        rows, name = self._with_id(student.lms_id), "".join(words(student.name))
        if student.lms == "moodle":  # Its number means nothing outside its own worksheet.
            return set()
        if not (name and student.lms_id.isdigit()):
            return rows
        if namesakes:
            return rows & namesakes
        listed = {row: words(self.enrolments[row].student.name) for row in rows}
        return {r for r in rows if not listed[r] or any(w[1:] and w in name for w in listed[r])}

    def _possible(self, rows: set[int], student: Student) -> set[int]:
        return {row for row in rows if _may_be(student, self.enrolments[row].student)}

    def _with_id(self, alias: str) -> set[int]:
        return self._by_id.get(alias.casefold(), set())

    def match(self, students: Sequence[Student]) -> dict[Student, int]:
        """Each student's row. A row that several fit goes to the one whose id it gives, if any."""
        claims = defaultdict(list)
        for student in students:
            if not self.members(student) and (index := self.find(student)) is not None:
                claims[index].append(student)
        matched = {}
        for index, rivals in claims.items():
            if len(rivals) > 1:
                rivals = [each for each in rivals if self._gives_id(index, each)]
            if len(rivals) == 1:
                matched[rivals[0]] = index
        return matched

    def place(self, students: Sequence[Student]) -> dict[Student, list[int]]:
        """The rows that each student's or group's grade goes to. No row gets two."""
        own = {student: [row] for student, row in self.match(students).items()}
        groups = {student: rows for student in students if (rows := self.members(student))}
        claims = Counter(row for rows in (*own.values(), *groups.values()) for row in rows)
        return own | {group: [r for r in rows if claims[r] == 1] for group, rows in groups.items()}

    def _gives_id(self, index: int, student: Student) -> bool:
        ids = [f"{student.lms}:{student.lms_id}", student.lms_id] if student.lms else [student.id]
        return any(index in self._with_id(alias) for alias in ids)


def _may_be(student: Student, listed: Student) -> bool:
    """Two accounts in one LMS are two people, whatever their names."""
    if student.lms != listed.lms:
        return True
    if student.lms_id != listed.lms_id:
        return False
    if student.lms != "moodle" or is_anonymous(student):
        return True
    # Moodle's number may be a group's, so the names must agree as well.
    ours, theirs = words(student.name), words(listed.name)
    nested = set(ours) <= set(theirs) or set(theirs) <= set(ours)
    return bool(theirs) and (nested or "".join(ours) == "".join(theirs))


def _name_orders(name: str) -> set[str]:
    """The name run together, starting from each of its words, as "Lee, Sam" is also "Sam Lee"."""
    parts = words(name)
    return {"".join(parts[start:] + parts[:start]) for start in range(len(parts))}
