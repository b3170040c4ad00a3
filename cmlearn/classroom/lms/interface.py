"""What cmlearn asks of an LMS: whose a file is, when it came, who is enrolled, where grades go."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import NamedTuple

from cmlearn.classroom.lms.students import Enrolment, Roster
from cmlearn.classroom.results import AssignmentResults, GradeStatus, Student, StudentResult
from cmlearn.drawing.words import count
from cmlearn.errors import UserError
from cmlearn.tables import Table
from cmlearn.tables.table import number, quoted
from cmlearn.tables.writing import Cell

_LEFT_OUT = {
    GradeStatus.PENDING: "left out, as they wait for a person (--partial sends the points so far)",
    GradeStatus.UNREADABLE: "left out, as their work is unreadable",
    GradeStatus.MISSING: "left out, as they handed in nothing",
}


@dataclass
class Label:
    """What the name of a file or folder in a download says about it."""

    account: str
    name: str = ""
    file: str = ""  # The name that the student gave it.
    upload: int = 0  # The LMS's serial number for the file.
    late: bool = False
    time: str = ""  # As the LMS spells it.
    note: str = ""
    address: str = ""  # What the LMS needs, beside the account, to take feedback on this file.
    lms: str = ""
    depth: int = 0  # Of this name in the file's path.
    read: Callable[[], bytes] = bytes


class HandIn(NamedTuple):
    """When work was handed in. It has a time, or a doubt, or neither if it is surely on time."""

    time: datetime | None = None  # UTC
    late: bool = False  # By the LMS's own due date.
    doubt: str = ""


class Lms:
    """The defaults suit work that came through no LMS."""

    name = ""
    own_files: Sequence[str] = ()  # In its downloads, and no student's.
    takes_bom = False  # Whether its import file has names, and a byte order mark does no harm.
    takes_feedback = ""  # Where the instructor uploads the zip.
    unaddressed = ""  # Why a submission may have no place in that zip.

    def label(self, file_name: str) -> Label | None:
        return None

    def settle(self, labels: list[Label], assignment: str, roster: Roster) -> None:
        """Complete the labels with what only the whole download can tell."""

    def hand_in(
        self, clock: datetime | None, status: str, late: bool, due: datetime, zone: tzinfo | None
    ) -> HandIn:
        """`clock` is the time as the LMS showed it, and `status` its words on the submission."""
        if clock:
            return HandIn(to_utc(clock, zone))
        return HandIn(doubt="The download gives no time of handing in that can be read.")

    def enrolments(self, table: Table) -> list[Enrolment]:
        """The students, if the table is this LMS's grade sheet."""
        return []

    def grade_sheet(self, export: "Export") -> list[list[Cell]]:
        raise UserError(f"There is no export for {self.name.title()}. Use --to csv.")

    def feedback_names(
        self, export: "Export", addresses: Mapping[str, str]
    ) -> dict[Student, list[str]]:
        """The paths in the zip by which each submission's feedback reaches its authors alone.

        `addresses` has each `Label.address`, by student id. A path's suffix says what to write.
        """
        raise UserError(f"{self.name.title()} takes no zip of feedback. Send feedback/ by hand.")


@dataclass
class Export:
    """Grades on their way to an LMS, and what the instructor must be told about them."""

    assignments: Sequence[AssignmentResults]
    template: Path | None
    roster: Roster
    partial: bool
    column: str | None  # Asked for by the instructor.
    columns: dict[str, str]  # The one that each assignment's grades went to last.
    remarks: list[str] = field(default_factory=list)

    @staticmethod
    def place(
        assignment: str, results: Sequence[StudentResult], enrolments: list[Enrolment], advice: str
    ) -> dict[Student, list[int]]:
        """The rows of each submission's authors. `advice` is for when nobody fits."""
        roster = Roster(enrolments)
        rows = roster.place([result.student for result in results])
        for result in results:
            if result.submission.members and not roster.members(result.student):
                members = roster.match(result.submission.members).values()
                rows[result.student] = [*rows.get(result.student, ()), *members]
        if results and not any(rows.values()):
            names = quoted([result.student.label for result in results], most=5)
            raise UserError(f"{assignment}: no row of the sheet is for {names}. {advice}")
        return rows

    def grades(
        self,
        results: AssignmentResults,
        enrolments: list[Enrolment],
        maximum: float,
        present: Sequence[str],
        advice: str,
    ) -> dict[int, float]:
        """The grade for each row that has one, out of `maximum`. `present` is what each has now."""
        scored = results.scored
        rows = self.place(results.assignment, scored, enrolments, advice)
        unplaced = [result.student for result in scored if not rows.get(result.student)]
        if not 0 < maximum < math.inf:
            raise UserError(f"{results.assignment}: grades cannot be out of {maximum:g} points.")
        scale = maximum / results.max_score if results.max_score else 1.0
        if scale != 1:
            self.say(results, f"scaled from {count(results.max_score)} points to {count(maximum)}.")
        for status, why in _LEFT_OUT.items():
            if not (self.partial and status is GradeStatus.PENDING):
                self.tell(results, [result.student for result in results.having(status)], why)
        self.tell(results, unplaced, "not found in the LMS's list, to be entered by hand")
        grades = {
            row: round(scale * (result.score or 0), 2)
            for result in (scored if self.partial else results.having(GradeStatus.GRADED))
            for row in rows.get(result.student, ())
        }
        changed = [row for row in grades if abs(number(present[row]) - grades[row]) > 0.005]
        students = [enrolments[row].student for row in changed]
        self.tell(results, students, "have another grade in the sheet, which this replaces")
        return grades

    def say(self, results: AssignmentResults, remark: str) -> None:
        self.remarks.append(f"{results.assignment}: {remark}")

    def tell(self, results: AssignmentResults, students: list[Student], what: str) -> None:
        if ids := [student.id for student in students]:
            self.say(results, f"{len(ids):,} {what}: {quoted(ids, most=8)}.")


def read_time(text: str) -> datetime | None:
    """A date with a time of day, in any language. None if it lacks either, or is ambiguous.

    >>> read_time("30 juli 2026 10:53"), read_time("01/03/2026 10:53"), read_time("1 March 2026")
    (datetime.datetime(2026, 7, 30, 10, 53), None, None)
    """
    if len(text) > 80 or not re.search(r"\d:\d\d|\s\d\d?\.\d\d$|\d\s?[ap]m\b", text, re.IGNORECASE):
        return None
    import dateparser  # Slow to import, and most runs read no date.

    text = re.sub(r"(?i)\b([ap])\.\s?m\.?", r"\1m", text)
    day_or_month_first = re.search(r"(?<![\d./-])\d\d?[\s./-]+\d\d?[\s./-]+\d", text)
    orders = ["DMY", "MDY"] if day_or_month_first else ["YMD"]
    if not re.search(r"\d{4}", text):  # 26-11-01
        orders = ["DMY", "MDY", "YMD"]
    elif re.search(
        r"\d{4}[./-](1[3-9]|[23]\d)[./-]", text
    ):  # The parser would swap it with the day.
        return None
    strict = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    times = {dateparser.parse(text, settings=strict | {"DATE_ORDER": order}) for order in orders}
    times.discard(None)
    return times.pop() if len(times) == 1 else None


def to_utc(time: datetime, zone: tzinfo | None = None) -> datetime:
    """A time that names no zone is taken to be in `zone`, or else in this computer's."""
    return time.replace(tzinfo=time.tzinfo or zone).astimezone(UTC).replace(tzinfo=None)
