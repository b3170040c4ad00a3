"""One assignment's folders in submitted/: reading them, and adding to them without losing any.

What is known of each is kept under collected/, where a student cannot hand in a forged record.
"""

import json
import shutil
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from functools import cached_property
from hashlib import sha256
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any

from cmlearn.classroom.collecting.choosing import SET_ASIDE, Choice, Handouts, choose, pack
from cmlearn.classroom.collecting.downloads import (
    TIMESTAMP,
    UNDATED,
    Attempt,
    File,
    in_folder,
    parse_timestamp,
    unzipped,
)
from cmlearn.classroom.course import Course
from cmlearn.classroom.lms.interface import HandIn
from cmlearn.classroom.lms.students import Enrolment, Roster
from cmlearn.classroom.results import Hold, HoldReason, Student, Submission, UnmatchedFile
from cmlearn.errors import UserError
from cmlearn.files import write_whole

ROSTER = "roster.json"


@dataclass
class Receipt:
    """Where the attempt now in submitted/ came from."""

    student: Student
    timestamp: str = ""  # As written to timestamp.txt.
    exact: bool = False  # Whether that is the time of handing in. If not, it is never used.
    time: str = ""  # That time or else the download's, for ordering attempts.
    clock: str = ""  # The time that the LMS showed, from which the timestamp is worked out.
    status: str = ""  # The LMS's words on the submission.
    upload: int = 0  # The highest among its files.
    address: str = ""  # By which the LMS takes feedback: the notebook's, if it has one.
    late: bool = False
    bypassed: bool = False  # It came as a plain file, so the student's LMS knows nothing of it.
    problem: str = ""
    blocked: bool = False  # Its notebook was refused, and so is not in the folder.
    notes: list[str] = field(default_factory=list)
    renamings: list[str] = field(default_factory=list)
    digests: list[str] = field(default_factory=list)  # Of every attempt so far; this one is last.

    @property
    def handed_in(self) -> datetime | None:
        return parse_timestamp(self.timestamp.encode()) if self.exact else None

    @property
    def downloaded(self) -> datetime:
        return parse_timestamp(self.time.encode()) or UNDATED

    @property
    def given(self) -> bool:
        """Whether a person or nbgrader's exchange gave the time. No LMS overrules that."""
        return self.exact and not self.clock


class Submitted:
    def __init__(self, course: Course, assignment: str) -> None:
        self.course, self.assignment = course, assignment
        self.records = course.collected / assignment
        self.worksheet = self.records / "worksheet"  # A copy of Moodle's, for the export.

    @cached_property
    def handouts(self) -> Handouts:
        return Handouts(self.course, self.assignment)

    def roster(self) -> Roster:
        """This assignment's, or else the course's latest."""
        latest = self.course.collected / ROSTER
        rows = load_json(self.records / ROSTER, None) or load_json(latest, [])
        return Roster([Enrolment(**row | {"student": Student(**row["student"])}) for row in rows])

    def folder(self, student_id: str) -> Path:
        return self.course.submitted(self.assignment, student_id)

    def everyone(self) -> list[str]:
        """The ids of all who have handed in anything, for any assignment."""
        return sorted(path.name for path in self.course.submissions.glob("[!.]*") if path.is_dir())

    def receipts(self) -> list[Receipt]:
        return [self.receipt(each) for each in self.everyone() if self.folder(each).is_dir()]

    def strays(self) -> list[UnmatchedFile]:
        top = self.course.submissions
        reason = f"is not in a folder {top.name}/STUDENT/{self.assignment}"
        paths = sorted(p for p in [*top.glob("[!.]*"), *top.glob("[!.]*/[!.]*")] if not p.is_dir())
        return [UnmatchedFile(path.relative_to(top.parent).as_posix(), reason) for path in paths]

    def receipt(self, student_id: str) -> Receipt:
        """What is known of the attempt in the folder, also if something else has put it there."""
        fields = load_json(self._receipt_path(student_id), {"student": {}})
        student = Student(**fields["student"] | {"id": student_id})
        receipt = Receipt(**fields | {"student": student})
        path = self.folder(student_id) / TIMESTAMP
        written = path.read_bytes() if path.is_file() and not path.is_symlink() else b""
        if (time := parse_timestamp(written)) and (stamp := _stamp(time)) != receipt.timestamp:
            return Receipt(
                student,
                stamp,
                exact=True,
                time=stamp,
                address=receipt.address,
                digests=receipt.digests,
            )
        return receipt

    def submission(self, receipt: Receipt, hand_in: HandIn, due: datetime | None) -> Submission:
        receipt = self._date(receipt, hand_in.time)
        folder = self.folder(receipt.student.id)
        choice = self._choose_in(folder)
        if not receipt.timestamp and (folder / TIMESTAMP).exists():
            choice.notes.append(f"Its {TIMESTAMP} cannot be read as a time.")
        return Submission(
            receipt.student,
            folder,
            {name: folder / file.path for name, file in choice.files.items()},
            hand_in.time,
            late=hand_in.late or bool(hand_in.time and due and hand_in.time > due),
            problem=choice.problem and (receipt.problem or choice.problem),
            notes=list(dict.fromkeys([*receipt.notes, *choice.notes])),
            renamings=choice.renamings or receipt.renamings,
            holds=[Hold(HoldReason.UNKNOWN_TIME, hand_in.doubt)] if hand_in.doubt else [],
        )

    def _choose_in(self, folder: Path) -> Choice:
        if _is_link(folder):
            return Choice(problem="The submission's folder is a link, and links are not followed.")
        files = [
            file.refused("is a zip, which is not opened in submitted/") if file.is_zip else file
            for file in in_folder(folder)
            if file.path.parts[0] not in (SET_ASIDE, TIMESTAMP)
        ]
        return choose(files, self.handouts)

    def _date(self, receipt: Receipt, time: datetime | None) -> Receipt:
        """nbgrader takes penalties from timestamp.txt, so it holds a known time or is absent."""
        dated = replace(receipt, timestamp=_stamp(time), exact=bool(time))
        folder = self.folder(receipt.student.id)
        if dated != receipt and not _is_link(folder):
            # With the old file gone first, a killed run cannot mistake it for a person's.
            (folder / TIMESTAMP).unlink(missing_ok=True)
            self.save(dated)
        if time and not (folder / TIMESTAMP).exists() and not _is_link(folder):
            write_whole(folder / TIMESTAMP, dated.timestamp.encode())
        return dated

    def take_latest(self, attempts: list[Attempt]) -> list[UnmatchedFile]:
        """Put a student's latest attempt in place, unless a later one is there: then say so."""
        attempt, files, choice = _latest(attempts, self.handouts)
        packed, left_out = pack(files, choice)
        folder, old = self.folder(attempt.student.id), self.receipt(attempt.student.id)
        digest = _digest(packed, left_out, attempt.upload, attempt.submitted)
        addresses = (file.address for file in [*choice.files.values(), *attempt.files])
        new = Receipt(
            attempt.student if attempt.student.lms or not old.student.lms else old.student,
            _stamp(attempt.submitted),
            exact=bool(attempt.submitted),
            time=_stamp(attempt.time),
            clock=attempt.clock.isoformat() if attempt.clock else "",
            upload=attempt.upload,
            address=next(filter(None, addresses), "" if attempt.student.lms else old.address),
            late=attempt.late,
            bypassed=not attempt.student.lms,
            problem=choice.problem,
            blocked=choice.blocked and not choice.files,
            notes=attempt.notes + choice.notes + ([] if choice.problem else left_out),
            renamings=choice.renamings,
            digests=[*old.digests, digest],
        )
        if _is_link(folder) or folder.is_file() or folder.parent.is_file():
            return [attempt.passed_over(f"cannot go to {folder}, which is not an ordinary folder")]
        undated = _digest(packed, left_out, attempt.upload, None)
        if folder.exists() and [*filter(None, old.digests)][-1:] in ([digest], [undated]):
            # The folder may hold the instructor's own mending, so only the receipt is renewed.
            old.student, old.address = new.student, new.address
            old.bypassed &= new.bypassed
            if new.clock and not old.exact:
                old.clock, old.time = new.clock, new.time
            elif new.upload and new.time > old.time and new.late != old.late:  # An extension
                old.late, old.time = new.late, new.time
            elif old.clock and not new.clock:  # It is still the work that the worksheet dates.
                old.time = max(old.time, new.time)
            self.save(old)
        elif not folder.exists() or _supersedes(new, old, choice, self._choose_in(folder)):
            self._install(packed, new)
        else:
            why = "is the older attempt" if choice.attempted else "does not hold the notebook"
            return [attempt.passed_over(f"{why}, so the one collected before stays")]
        return []

    def _install(self, files: dict[PurePosixPath, bytes], receipt: Receipt) -> None:
        """Whole folders are moved and none is deleted, so a run may be killed at any point."""
        draft, folder = self.records / "draft", self.folder(receipt.student.id)
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        for path, content in files.items():
            (draft / path).parent.mkdir(parents=True, exist_ok=True)
            (draft / path).write_bytes(content)
        if folder.exists():
            shelf = self.records / "replaced" / receipt.student.id
            shelf.mkdir(parents=True, exist_ok=True)
            places = (shelf / str(number) for number in count(1))
            shutil.move(folder, next(place for place in places if not place.exists()))
        folder.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(draft, folder)
        self.save(receipt)

    def save(self, receipt: Receipt) -> None:
        save_json(self._receipt_path(receipt.student.id), receipt)

    def _receipt_path(self, student_id: str) -> Path:
        return self.records / "receipts" / f"{student_id}.json"


def _is_link(folder: Path) -> bool:
    return folder.is_symlink() or folder.parent.is_symlink()


def _stamp(time: datetime | None) -> str:
    return f"{time.isoformat(' ', 'microseconds')} UTC" if time else ""


def _latest(attempts: list[Attempt], handouts: Handouts) -> tuple[Attempt, list[File], Choice]:
    """The last attempt with a notebook: students often add a PDF or a data file afterwards."""
    attempts = sorted(attempts, key=lambda attempt: attempt.time)
    for number, attempt in reversed(list(enumerate(attempts, 1))):
        files = unzipped(attempt.files)
        if (choice := choose(files, handouts)).attempted:
            if number < len(attempts):
                choice.notes.append(
                    f"Attempt {number} of {len(attempts)} was graded: no later one is a notebook."
                )
            return attempt, files, choice
    files = unzipped(attempts[-1].files)
    return attempts[-1], files, choose(files, handouts)


def _digest(
    packed: dict[PurePosixPath, bytes], left_out: list[str], upload: int, time: datetime | None
) -> str:
    contents = sorted((str(path), sha256(data).hexdigest()) for path, data in packed.items())
    summary = (contents, left_out, upload, str(time))
    return sha256(ascii(summary).encode()).hexdigest()[:16]


def _supersedes(new: Receipt, old: Receipt, new_choice: Choice, old_choice: Choice) -> bool:
    if new_choice.files and not old_choice.attempted and not old.blocked:
        return True
    if old_choice.files and not new_choice.attempted:
        return False
    if new.upload and old.upload and new.upload != old.upload:
        return new.upload > old.upload
    if new.time != old.time:
        return new.time > old.time
    return new.digests[-1] not in old.digests


def load_json(path: Path, default: Any) -> Any:
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError:
        return default
    except ValueError as error:
        raise UserError(f"{path} is damaged ({error}). Restore it, or delete it.") from None


def save_json(path: Path, record: object) -> None:
    write_whole(path, json.dumps(record, indent=1, default=asdict).encode())
