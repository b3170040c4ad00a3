"""Moodle: `NAME_PARTICIPANT_assignsubmission_file_/FILE`, and the assignment's grading worksheet.

Group work has the group's name and number there, spelled just as a student's are.
"""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from math import isnan

from cmlearn.classroom.lms.interface import Export, HandIn, Label, Lms, to_utc
from cmlearn.classroom.lms.students import (
    Enrolment,
    Roster,
    aliases,
    is_anonymous,
    student_of,
    words,
)
from cmlearn.classroom.results import Student
from cmlearn.errors import UserError
from cmlearn.tables import Table, fold, read_table
from cmlearn.tables.table import number
from cmlearn.tables.writing import Cell

HEADINGS = ["Identifier", "Full name", "Status", "Grade", "Last modified (grade)"]

_FOLDER = re.compile(
    r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)",
    re.IGNORECASE | re.DOTALL,
)
_PARTICIPANT = re.compile(r"\D+?(\d+)")
_STATUS = ["Status", "Statut", "Estado", "Estatus", "Stato", "Tila", "Статус", "ステータス", "状态"]
_LATE = re.compile(r"((?:\d+ [a-z]+ )+)late\b", re.IGNORECASE)
_SECONDS = {"sec": 1, "min": 60, "hour": 3600, "day": 86_400, "year": 365 * 86_400}
_NO_ROW = "Is it this assignment's worksheet? For group work it needs its 'Group' column."
ANY_ZONE = timedelta(hours=26)  # No two time zones are further apart.


class Moodle(Lms):
    name = "moodle"
    takes_feedback = 'In Moodle, choose "Upload multiple feedback files in a zip".'
    unaddressed = "no row of Moodle's worksheet is theirs alone"

    def label(self, file_name: str) -> Label | None:
        match = _FOLDER.fullmatch(file_name)
        return Label(match["id"] or "", match["name"], match["file"]) if match else None

    def settle(self, labels: list[Label], assignment: str, roster: Roster) -> None:
        """Anonymous submissions are all called Participant, in the instructor's language."""
        if len({each.name for each in labels}) == 1 and len({each.account for each in labels}) > 2:
            for label in labels:
                label.name = "Participant"

    def hand_in(
        self, clock: datetime | None, status: str, late: bool, due: datetime, zone: tzinfo | None
    ) -> HandIn:
        """The worksheet's time names no zone, so it is checked against the worksheet's status.

        In any language, a status has a number if the work is late, and a year if it was extended.
        """
        if not clock:
            return HandIn(None, late, "No worksheet from Moodle gives a time that can be read.")
        time, extended = to_utc(clock, zone), bool(re.search(r"\d{4}", status))
        late = late or (not extended and bool(re.search(r"\d", status)))
        if time < due or (time == due and not late):
            if zone or not late:
                return HandIn(time)
        elif not late:
            if "extension" in status.lower():
                return HandIn()
            if not status and (zone or time - due > ANY_ZONE):
                return HandIn(time, late=True)
        elif not extended:
            least, step = _lateness(status) or (time - due, timedelta(minutes=1))
            gap = time - (due + least)
            # The status needs no zone and may have seconds, but is cut short after two units.
            if not timedelta() <= gap < step and abs(gap) < (step if zone else ANY_ZONE):
                return HandIn(due + least, late=True)
            if gap < step:
                return HandIn(time, late=True)
        shown = f"Moodle gives {clock:%Y-%m-%d %H:%M}" + (f" and says {status!r}" if status else "")
        return HandIn(None, late, f"{shown}. Its time zone or due date may not be the course's.")

    def enrolments(self, table: Table) -> list[Enrolment]:
        return worksheet.enrolments if (worksheet := _worksheet(table)) else []

    def grade_sheet(self, export: Export) -> list[list[Cell]]:
        """Only the three columns that Moodle requires. It would save any other as it found it."""
        if len(export.assignments) != 1:
            raise UserError("Moodle has a worksheet for each assignment. Name the one to export.")
        (results,) = export.assignments
        if export.template:
            sheet = _template(read_table(export.template, hints=HEADINGS))
        else:
            sheet = _stand_in([result.student for result in results.scored], export.roster)
            export.say(results, "this suits a Moodle in English. For another, give --template.")
        maximum, point, table = results.max_score, ".", sheet.table
        if sheet.maximum is not None:
            maxima = table.at(sheet.maximum)
            maximum = maxima.numbers().item(0)
            # In English Moodle reads no decimal comma, whatever a spreadsheet has made of the file.
            point = "," if "," in maxima.cells[0] and table.find("Identifier") is None else "."
        else:
            export.say(results, f"Moodle's maximum is not known, so grades are out of {maximum:g}.")
        export.say(results, f"filled the column {table.header[sheet.grade]!r}.")
        rows, present = table.rows(), table.at(sheet.grade).cells
        grades = export.grades(results, sheet.enrolments, maximum, present, _NO_ROW)
        # Moodle skips a row that is dated before the grade that it holds.
        now = datetime.now(UTC).isoformat(timespec="seconds")
        filled: list[list[Cell]] = [
            [table.header[sheet.identifier], table.header[sheet.grade], sheet.graded_at]
        ]
        for at, grade in sorted(grades.items()):
            filled.append([rows[at][sheet.identifier], f"{grade:.2f}".replace(".", point), now])
        return filled

    def feedback_names(
        self, export: Export, addresses: Mapping[str, str]
    ) -> dict[Student, list[str]]:
        """Moodle reads the number as a participant's, so a group's own would reach a stranger."""
        (results,) = export.assignments
        handed_in = [result for result in results.students if result.submission.folder]
        if export.template:
            enrolments = self.enrolments(table := read_table(export.template, hints=HEADINGS))
            if not enrolments:
                raise table.lacking("participants as in a grading worksheet from Moodle")
        else:
            enrolments = _stand_in([each.student for each in handed_in], export.roster).enrolments
        rows = export.place(results.assignment, handed_in, enrolments, _NO_ROW)
        claims = Counter(row for own in rows.values() for row in own)

        def path(person: Student) -> str:
            # The number is what follows the first underscore, and `words` leaves none in a name.
            name = " ".join(words(person.name))[:50].title() or "Participant"
            return f"{name}_{person.lms_id}_assignsubmission_file_/feedback.html"

        return {
            student: [path(enrolments[row].student) for row in own if claims[row] == 1]
            for student, own in rows.items()
        }


def _lateness(status: str) -> tuple[timedelta, timedelta] | None:
    """How late an English status says that work is, and by how much more it may be."""
    match = _LATE.search(status.lower())
    parts = re.findall(rf"(\d+) ({'|'.join(_SECONDS)})", match[1]) if match else []
    if not parts:
        return None
    least = sum(int(amount) * _SECONDS[unit] for amount, unit in parts)
    return timedelta(seconds=least), timedelta(seconds=max(60, _SECONDS[parts[-1][1]]))


@dataclass(frozen=True)
class _Worksheet:
    table: Table
    enrolments: list[Enrolment]  # One for each row of the table.
    identifier: int
    grade: int
    maximum: int | None
    graded_at: str  # The heading


def _template(table: Table) -> _Worksheet:
    if not (sheet := _worksheet(table)):
        raise table.lacking("participants and grades as in a grading worksheet from Moodle")
    beside = table.at(min(sheet.grade + 1, len(table.header) - 1))
    if fold(beside.name) == "scale" or "\n" in beside.cells[0]:
        raise UserError("Moodle grades this assignment on a scale. Set its grade type to Point.")
    return sheet


def _stand_in(students: list[Student], roster: Roster) -> _Worksheet:
    """A worksheet of the download's numbers, for those who are known to be people, not groups."""
    numbered = [each for each in students if each.lms == "moodle" and each.lms_id]
    people = [each for each in numbered if is_anonymous(each) or roster.namesakes(each)]
    # An assignment is group work for all or for none, but a group may be named after a member.
    if 2 * len(people) <= len(numbered):
        raise UserError(
            "Give the assignment's grading worksheet with --template. Moodle's download does not "
            "tell a group's number from a student's, and no roster shows that these are students."
        )
    cells = {0: [f"Participant {each.lms_id}" for each in people], 1: [""] * len(people)}
    table = Table("The download", ["Identifier", "Grade"], cells, range(len(people)))
    return _Worksheet(table, [*map(Enrolment, people)], 0, 1, None, HEADINGS[-1])


def _worksheet(table: Table) -> _Worksheet | None:
    """Moodle translates every heading, so the columns are told by their order and their content."""
    identifier, rows = table.find("Identifier") or 0, table.rows()
    numbers = [match[1] for row in rows if (match := _PARTICIPANT.fullmatch(row[identifier]))]
    handed_in_at, graded_at = _time_columns(table)
    if len(numbers) < len(rows) or not graded_at or not (found := _grade_columns(table, rows)):
        return None
    grade, status, name = found[0], table.find(*_STATUS), table.find("Full name")
    # Under anonymous submissions there are no names, and the status comes second.
    if name is None and 1 not in (status, grade):
        name = 1
    # The group follows the status, as do the marker and a student's own dates.
    beside = [table.find("Group")] if table.find("Identifier") is not None else range(grade)
    groups = [at for at in beside if at is not None and at not in (identifier, name, status)]
    # If nobody is late, Moodle may have no due date, and its statuses say nothing about time.
    if status is not None and not any(re.search(r"\d", row[status]) for row in rows):
        status = None

    def enrolment(participant: str, row: list[str]) -> Enrolment:
        who, said, time = ("" if at is None else row[at] for at in (name, status, handed_in_at))
        emails = [cell for cell in row if re.fullmatch(r"\S+@\S+", cell)]
        student, late = student_of(who, "moodle", participant), bool(_LATE.search(said))
        return Enrolment(student, aliases(emails[:1]), late, [row[at] for at in groups], time, said)

    return _Worksheet(table, [*map(enrolment, numbers, rows)], identifier, *found, graded_at)


def _time_columns(table: Table) -> tuple[int | None, str]:
    """Where "Last modified (submission)" is, and this language's "Last modified (grade)"."""
    if table.find("Identifier") is not None:
        return table.find("Last modified (submission)"), "Last modified (grade)"
    stems = {at: fold(each).partition("(") for at, each in enumerate(table.header)}
    bracketed = {at: stem for at, (stem, bracket, _) in stems.items() if bracket}
    pairs = [(a, b) for a in bracketed for b in bracketed if a < b and bracketed[a] == bracketed[b]]
    handed_in_at, graded_at = pairs[-1] if pairs else (None, max(bracketed, default=None))
    return handed_in_at, "" if graded_at is None else table.header[graded_at]


def _grade_columns(table: Table, rows: list[list[str]]) -> tuple[int, int | None] | None:
    """The columns of the grade and of its maximum."""
    if table.find("Identifier") is not None and (grade := table.find("Grade")) is not None:
        return grade, table.find("Maximum grade")
    columns = list(zip(*rows, strict=True))
    numeric = [
        i for i, cells in enumerate(columns) if not any(c and isnan(number(c)) for c in cells)
    ]
    maxima = [i for i in numeric if columns[i][0] and len(set(map(number, columns[i]))) == 1]
    # Most languages repeat the grade's heading in brackets, as in "Last modified (grade)".
    bracketed = re.findall(r"\((.+?)\)", " ".join(map(fold, table.header)))
    grades = [i for i in numeric if fold(table.header[i]) in bracketed]
    grades = grades or [i - 1 for i in maxima if i - 1 in numeric]
    if not grades:
        return None
    return grades[-1], grades[-1] + 1 if grades[-1] + 1 in maxima else None
