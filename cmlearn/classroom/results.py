"""An assignment's results as plain data: collecting and grading fill it in, publishing reads it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from pathlib import Path

from cmlearn.checking.verdict import Verdict


@dataclass(frozen=True)
class Student:
    id: str  # The folder in submitted/, and the key in the gradebook.
    name: str = ""
    lms: str = ""  # canvas, moodle, blackboard or brightspace
    lms_id: str = ""  # What that system calls them. Moodle's differs for each assignment.

    @property
    def label(self) -> str:
        return self.name or self.id


@dataclass(frozen=True)
class Submission:
    """What one student handed in. A student who is only on the roster has no folder."""

    student: Student
    folder: Path | None = None
    notebooks: Mapping[str, Path] = field(default_factory=dict)  # By the master's file name.
    timestamp: datetime | None = None  # UTC without a zone, as nbgrader keeps it.
    late: bool = False
    problem: str = ""  # Why there is nothing to grade in the folder.
    notes: Sequence[str] = ()  # Doubtful choices that a person should check, a sentence each.
    renamings: Sequence[str] = ()  # Which file stood in for which notebook, likewise.


@dataclass(frozen=True)
class UnmatchedFile:
    path: str
    reason: str


class ItemStatus(StrEnum):
    PASSED = "passed"
    PARTIAL = "partial"
    FAILED = "failed"
    NOT_ATTEMPTED = "not attempted"
    PENDING = "pending"  # A written answer that nobody has marked yet.


@dataclass(frozen=True)
class ItemResult:
    """One graded cell. The student is shown every field, so none may quote a hidden test."""

    name: str
    points: float
    max_points: float
    status: ItemStatus
    verdict: Verdict | None = None
    detail: str = ""  # Plain text, for what a verdict does not cover: "Ran out of time."
    comment: str = ""  # The marker's.
    written: bool = False  # Marked by a person, not by a test.
    heading: str = ""  # The one above it in the notebook.


class Status(StrEnum):
    GRADED = "graded"
    PENDING = "pending"
    UNREADABLE = "unreadable"
    MISSING = "missing"


@dataclass(frozen=True)
class StudentResult:
    submission: Submission
    items: Sequence[ItemResult] = ()
    repairs: Sequence[str] = ()  # What was mended inside the notebook, a sentence each.
    problem: str = ""  # Why the notebook could not be graded.
    late_penalty: float = 0.0
    absent: Sequence[str] = ()  # Libraries that it imports, and may have failed for want of.

    @property
    def student(self) -> Student:
        return self.submission.student

    @property
    def obstacle(self) -> str:
        return self.submission.problem or self.problem

    @property
    def notes(self) -> list[str]:
        absent = (f"It imports {name}, which the grader does not have." for name in self.absent)
        return [*self.submission.notes, *absent, *self.submission.renamings, *self.repairs]

    @property
    def pending(self) -> list[ItemResult]:
        return [item for item in self.items if item.status is ItemStatus.PENDING]

    @property
    def pending_points(self) -> float:
        return sum(item.max_points for item in self.pending)

    @property
    def status(self) -> Status:
        if self.submission.folder is None:
            return Status.MISSING
        if self.obstacle:
            return Status.UNREADABLE
        return Status.PENDING if self.pending else Status.GRADED

    @property
    def score(self) -> float | None:
        """The points so far. Work that was never graded has no score, which is not a zero."""
        if self.status in (Status.MISSING, Status.UNREADABLE):
            return None
        return max(0.0, sum(item.points for item in self.items) - self.late_penalty)


@dataclass(frozen=True)
class AssignmentResults:
    assignment: str
    max_score: float
    students: Sequence[StudentResult]
    unmatched: Sequence[UnmatchedFile] = ()

    def having(self, status: Status) -> list[StudentResult]:
        return [result for result in self.students if result.status == status]

    @property
    def scored(self) -> list[StudentResult]:
        return [result for result in self.students if result.score is not None]

    @property
    def scores(self) -> list[float]:
        return [score for result in self.students if (score := result.score) is not None]
