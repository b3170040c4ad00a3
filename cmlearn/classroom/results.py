"""An assignment's results as plain data: collecting and grading fill it in, publishing reads it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from pathlib import Path

from cmlearn.checking.verdict import Verdict


class HoldReason(StrEnum):
    """Why a grade waits for a person. The values are stored in graded records."""

    UNMARKED = "unmarked"
    ANSWER_CHANGED = "answer changed"
    REWEIGHTED = "reweighted"
    RETESTED = "retested"
    SAVED_PASS = "saved pass"
    MISSING_LIBRARY = "missing library"
    NOT_RUNNABLE = "not runnable"
    MACHINE_FAULT = "machine fault"
    UNKNOWN_TIME = "unknown time"
    UNKNOWN_VARIANT = "unknown variant"


# What the instructor is told of each: the matter, and how to settle it.
HOLD_ADVICE = {
    HoldReason.UNMARKED: ("Written answers to mark", "Mark them with `cmlearn course mark`"),
    HoldReason.ANSWER_CHANGED: (
        "Answers that have changed since they were marked",
        "In the formgrader, give a new mark or press Resolve to keep the old one",
    ),
    HoldReason.REWEIGHTED: (
        "Marks that were given out of other points",
        "In the formgrader, give a new mark or press Resolve to keep the number",
    ),
    HoldReason.RETESTED: (
        "Scores that you set before their tests gave another result",
        "In the formgrader, clear the box to take the test's score or press Resolve to keep yours",
    ),
    HoldReason.SAVED_PASS: (
        "Answers that passed for the student and fail here",
        "Remove the cause, or give the test its points (or 0) in the formgrader",
    ),
    HoldReason.MISSING_LIBRARY: (
        "Answers that may have failed for a missing library",
        "Install any that you know and allow, or give the points (or 0) in the formgrader",
    ),
    HoldReason.NOT_RUNNABLE: (
        "Answers that need a file, a right or a newer Python that the grader lacks",
        "Remove the cause, or give the test its points (or 0) in the formgrader",
    ),
    HoldReason.MACHINE_FAULT: (
        "Answers that may have failed for a fault of this computer",
        "Remove the cause",
    ),
    HoldReason.UNKNOWN_VARIANT: (
        "Answers to questions that may not be the ones that the student saw",
        "Put the id that they used in their notebook, or give the points (or 0) in the formgrader",
    ),
    HoldReason.UNKNOWN_TIME: (
        "Work that may be late by an unknown time",
        "Give Moodle's worksheet with --roster, or the time with --handed-in STUDENT TIME",
    ),
}


@dataclass(frozen=True)
class Hold:
    """Keeps an item, or a whole submission, from being final until a person settles it."""

    reason: HoldReason
    detail: str = ""  # Plain text about this case. The student is shown it too.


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
    holds: Sequence[Hold] = ()
    members: Sequence[Student] = ()  # Of a group, whose work is graded once.


@dataclass(frozen=True)
class UnmatchedFile:
    path: str
    reason: str


class ItemStatus(StrEnum):
    PASSED = "passed"
    PARTIAL = "partial"
    FAILED = "failed"
    NOT_ATTEMPTED = "not attempted"
    PENDING = "pending"  # It has a hold.


@dataclass(frozen=True)
class Drawn:
    """The version of a question that was on one student's paper."""

    family: str  # Its name in the bank.
    prompt: str  # Markdown, as is `solution`.
    right: str  # A right answer, as Python.
    solution: str
    variant: str  # The id that it was shown for.
    given: float | str | None  # The number or letter that was judged.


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
    hold: Hold | None = None
    question: str = ""  # Markdown
    answer: str = ""
    answer_is_code: bool = True  # Otherwise it is Markdown.
    overruled: float | None = None  # What the test gave, if a person has set another score.
    extra_credit: float = 0.0  # Counted in `points`.
    credit: str = ""  # Why a wrong answer earned part of the points.
    ticked: Sequence[str] = ()  # The rows of its rubric that the marker found in it.
    drawn: Drawn | None = None
    # The folder, notebook and cell that hold the answer's pictures, which would fill the memory.
    shown_in: tuple[Path, str, str] | None = None


class GradeStatus(StrEnum):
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

    @property
    def student(self) -> Student:
        return self.submission.student

    @property
    def obstacle(self) -> str:
        return self.submission.problem or self.problem

    @property
    def notes(self) -> list[str]:
        return [*self.submission.notes, *self.submission.renamings, *self.repairs]

    @property
    def variants(self) -> set[str]:
        return {item.drawn.variant for item in self.items if item.drawn}

    @property
    def pending(self) -> list[ItemResult]:
        return [item for item in self.items if item.hold]

    @property
    def pending_points(self) -> float:
        return sum(item.max_points for item in self.pending)

    @property
    def status(self) -> GradeStatus:
        if self.submission.folder is None:
            return GradeStatus.MISSING
        if self.obstacle:
            return GradeStatus.UNREADABLE
        return GradeStatus.PENDING if self.pending or self.submission.holds else GradeStatus.GRADED

    @property
    def score(self) -> float | None:
        """The points so far. Work that was never graded has no score, which is not a zero."""
        if self.status in (GradeStatus.MISSING, GradeStatus.UNREADABLE):
            return None
        return max(
            0.0, sum(item.points for item in self.items if not item.hold) - self.late_penalty
        )


@dataclass(frozen=True)
class AssignmentResults:
    assignment: str
    max_score: float
    students: Sequence[StudentResult]
    unmatched: Sequence[UnmatchedFile] = ()
    is_exam: bool = False

    def having(self, status: GradeStatus) -> list[StudentResult]:
        return [result for result in self.students if result.status == status]

    @property
    def scored(self) -> list[StudentResult]:
        return [result for result in self.students if result.score is not None]

    @property
    def scores(self) -> list[float]:
        return [score for result in self.students if (score := result.score) is not None]
