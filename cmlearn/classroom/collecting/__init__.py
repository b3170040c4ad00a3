"""Collecting: from whatever an LMS hands the instructor to nbgrader's submitted/ folder."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta, tzinfo
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from cmlearn.classroom.collecting.choosing import BOOKKEEPING, SECRET, Handouts, choose
from cmlearn.classroom.collecting.downloads import (
    TIMESTAMP,
    UNDATED,
    Attempt,
    attempts_in,
    open_download,
    unzipped,
)
from cmlearn.classroom.collecting.identity import Register
from cmlearn.classroom.collecting.submitted import ROSTER, Receipt, Submitted, load_json, save_json
from cmlearn.classroom.course import Course
from cmlearn.classroom.lms import SYSTEMS, read_roster
from cmlearn.classroom.lms.interface import HandIn, Lms, read_time, to_utc
from cmlearn.classroom.lms.moodle import ANY_ZONE
from cmlearn.classroom.lms.students import Enrolment, Roster
from cmlearn.classroom.results import Submission, UnmatchedFile
from cmlearn.errors import UserError
from cmlearn.files import write_whole
from cmlearn.tables.table import quoted

__all__ = ["BOOKKEEPING", "SECRET", "TIMESTAMP", "Deadline", "collect", "submission_in"]

THE_REST = "rest"
_REAL_DATES = UNDATED + ANY_ZONE
_STALE = "The worksheet has a later attempt than the download. Download it again."


class Collection(NamedTuple):
    submissions: list[Submission]
    unmatched: list[UnmatchedFile]
    remarks: list[str]


@dataclass(frozen=True)
class Deadline:
    due: datetime | None = None  # UTC
    extensions: Mapping[str, timedelta] = field(default_factory=dict)  # By student id.


def collect(
    course: Course,
    assignment: str,
    source: Path | None = None,
    *,
    roster: Path | None = None,
    deadline: Deadline = Deadline(),
    handed_in: Mapping[str, str] = {},
) -> Collection:
    """Copy `source` into submitted/, then describe the whole class.

    `handed_in` has times that a person gives, by student id.
    """
    zone = time_zone(course)
    given = {who: given_time(text, zone) for who, text in handed_in.items()}
    submitted = Submitted(course, assignment)
    if roster:
        _save_roster(submitted, roster)
    register = Register(submitted)
    unmatched_path = submitted.records / "unmatched.json"
    if source and source.resolve() != course.submissions.resolve():
        if course.root.resolve().is_relative_to(source.resolve()):
            raise UserError(f"{source} holds the course itself. Give the download's own folder.")
        save_json(unmatched_path, _take_in(source, submitted, register))
    register.save()
    receipts = submitted.receipts()
    ids = [receipt.student.id for receipt in receipts]
    if unknown := sorted(given.keys() - {THE_REST, *ids}):
        raise UserError(f"No work is from {quoted(unknown)}. The ids are {quoted(ids, most=40)}.")
    _copy_worksheet_times(submitted, receipts, register.roster, fresh=bool(roster))
    submissions = []
    for receipt in receipts:
        hand_in = _hand_in(receipt, deadline, zone)
        if time := given.get(receipt.student.id, given.get(THE_REST) if hand_in.doubt else None):
            receipt, hand_in = replace(receipt, clock="", timestamp=""), HandIn(time)
        submission = submitted.submission(receipt, hand_in, deadline.due)
        stale = [_STALE] if _lag(receipt, zone) > ANY_ZONE else []
        submissions.append(replace(submission, notes=[*stale, *submission.notes]))
    everyone = sorted(register.whole_class(submissions), key=lambda each: each.student.id)
    unmatched = [UnmatchedFile(**fields) for fields in load_json(unmatched_path, [])]
    remarks = []
    if (due := deadline.due) and not zone and any(receipt.clock for receipt in receipts):
        remarks.append(
            f"The LMS's times were read in this computer's time zone ({due.astimezone():%Z}). "
            "If it shows another, set c.Grading.time_zone in nbgrader_config.py."
        )
    return Collection(everyone, unmatched + submitted.strays(), remarks)


def submission_in(
    course: Course, assignment: str, student_id: str, deadline: Deadline
) -> Submission:
    """One student's folder in submitted/, as it is."""
    submitted = Submitted(course, assignment)
    receipt = submitted.receipt(student_id)
    hand_in = _hand_in(receipt, deadline, time_zone(course))
    return submitted.submission(receipt, hand_in, deadline.due)


def _save_roster(submitted: Submitted, path: Path) -> None:
    enrolments = read_roster(path)
    save_json(submitted.records / ROSTER, enrolments)
    save_json(submitted.course.collected / ROSTER, list(map(_for_any_assignment, enrolments)))
    if any(each.student.lms == "moodle" for each in enrolments):
        write_whole(submitted.worksheet, path.read_bytes())


def _for_any_assignment(enrolment: Enrolment) -> Enrolment:
    """Groups, times and Moodle's participant numbers hold for one assignment only."""
    student = enrolment.student
    lasting = replace(student, lms="", lms_id="") if student.lms == "moodle" else student
    return Enrolment(lasting, enrolment.aliases)


def _take_in(source: Path, submitted: Submitted, register: Register) -> list[UnmatchedFile]:
    """Returns the files that were not taken in."""
    with open_download(source) as files:
        inside = [file for file in files if not file.escapes]
        attempts, rest = attempts_in(inside, submitted.handouts.titles, register.roster)
        unmatched = [
            UnmatchedFile(str(file.path), file.refusal or "does not say whose it is")
            for file in [*rest, *(file for file in files if file.escapes)]
            if not file.is_checkpoint
        ]
        if not attempts:
            found = "; ".join(f"{quoted([file.path])} {file.reason}" for file in unmatched[:5])
            raise UserError(
                f"{source} holds no submissions: {found or 'it is empty'}. Expected an LMS's "
                "download, or a notebook or folder named after each student."
            )
        students = list(dict.fromkeys(attempt.student for attempt in attempts))
        if len(students) > 1 and (other := _meant_for(attempts, submitted.handouts)):
            raise UserError(
                f"{source} holds work for {other}, and none for {submitted.assignment}, "
                "so nothing was collected."
            )
        register.reveal(attempts)
        admitted, by_id = register.admit(students), defaultdict(list)
        for attempt in attempts:
            if student := admitted.get(attempt.student):
                by_id[student.id].append(replace(attempt, student=student))
            else:
                why = "is from one of two namesakes. Give this assignment's worksheet as --roster"
                unmatched.append(attempt.passed_over(why))
        for own in by_id.values():
            unmatched += submitted.take_latest(own)
    return unmatched


def _meant_for(attempts: list[Attempt], handouts: Handouts) -> str:
    """The assignment whose download this is, if it is not ours."""
    others: Counter[str] = Counter()
    for attempt in attempts:
        if (choice := choose(unzipped(attempt.files), handouts)).files:
            return ""
        others[choice.belongs_to] += 1
    other, count = others.most_common(1)[0]
    return other if 2 * count > len(attempts) else ""


def _copy_worksheet_times(
    submitted: Submitted, receipts: list[Receipt], roster: Roster, fresh: bool
) -> None:
    """A worksheet that was given before an attempt was replaced describes the earlier attempt."""
    rows = roster.place([receipt.student for receipt in receipts])
    for receipt in receipts:
        current = fresh or (len(receipt.digests) == 1 and not receipt.clock)
        listed = [roster.enrolments[row] for row in rows.get(receipt.student, ())]
        from_moodle = listed and listed[0].student.lms == receipt.student.lms == "moodle"
        if current and from_moodle and not (receipt.given or receipt.bypassed):
            # One member's extension may be the whole group's, so the longest status is heard.
            row = max(listed, key=lambda each: len(each.status))
            clock = read_time(row.time)
            receipt.clock = clock.isoformat() if clock else ""
            receipt.status, receipt.late, receipt.exact = row.status, row.late, False
            submitted.save(receipt)


def _hand_in(receipt: Receipt, deadline: Deadline, zone: tzinfo | None) -> HandIn:
    """It has a doubt only if the work may have come after the student's own deadline."""
    clock = datetime.fromisoformat(receipt.clock) if receipt.clock else None
    if receipt.given or not receipt.time:
        return HandIn(receipt.handed_in)
    if not (due := deadline.due):
        doubt = "The LMS marks it late, but the course has no due date." if receipt.late else ""
        return HandIn(clock and to_utc(clock, zone), receipt.late, doubt)
    lms = Lms() if receipt.bypassed else SYSTEMS.get(receipt.student.lms, Lms())
    hand_in = lms.hand_in(clock, receipt.status, receipt.late, due, zone)
    if hand_in.late and _lag(receipt, zone) > timedelta(minutes=1):
        hand_in = HandIn(None, late=True, doubt=_STALE)
    latest = max(receipt.downloaded, to_utc(clock, zone) if clock else UNDATED)
    # Late work cannot have been downloaded before it was due: such a zip's dates mean nothing.
    meaningful = latest > (due if hand_in.late else _REAL_DATES)
    in_time = latest <= due + deadline.extensions.get(receipt.student.id, timedelta())
    return HandIn() if hand_in.doubt and meaningful and in_time else hand_in


def _lag(receipt: Receipt, zone: tzinfo | None) -> timedelta:
    """How long after the download Moodle's worksheet says that the work came."""
    if receipt.student.lms == "moodle" and receipt.clock and receipt.downloaded > _REAL_DATES:
        return to_utc(datetime.fromisoformat(receipt.clock), zone) - receipt.downloaded
    return timedelta()


def time_zone(course: Course) -> tzinfo | None:
    try:
        return ZoneInfo(course.settings.time_zone) if course.settings.time_zone else None
    except (KeyError, ValueError, OSError):
        raise UserError(
            f"c.Grading.time_zone is {course.settings.time_zone!r}. "
            "Give a name such as 'Europe/Berlin' or 'America/Chicago'."
        ) from None


def given_time(text: str, zone: tzinfo | None) -> datetime:
    if not (time := read_time(text)):
        raise UserError(f"{text!r} is not one date and time. Write it as '2030-03-01 18:05'.")
    return to_utc(time, zone)
