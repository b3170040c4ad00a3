"""A made-up class with one student of each kind."""

from pathlib import Path

from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from cmlearn.checking import verdict
from cmlearn.classroom.course import Course
from cmlearn.classroom.results import (
    AssignmentResults,
    Hold,
    HoldReason,
    ItemResult,
    ItemStatus,
    Student,
    StudentResult,
    Submission,
    UnmatchedFile,
)

MARKUP = '=HYPERLINK("x"), <script>alert(1)</script>\x1b[2J'
SWAPPED = verdict.Verdict(
    verdict.Status.WRONG,
    "You divided by the *actual* positives.",
    "this is recall",
    verdict.Counterexample({"y_true": "[1, 1]", "y_pred": "[1, 0]"}, "1.0", MARKUP),
)
RIGHT = ItemResult("precision", 3, 3, ItemStatus.PASSED)
WRONG = ItemResult("precision", 0, 3, ItemStatus.FAILED, SWAPPED, detail=MARKUP, answer=MARKUP)
UNMARKED = ItemResult(
    "essay", 0, 2, ItemStatus.PENDING, written=True, hold=Hold(HoldReason.UNMARKED)
)
MARKED = ItemResult("essay", 1.5, 2, ItemStatus.PARTIAL, comment=MARKUP, written=True)
BLANK = ItemResult("essay", 0, 2, ItemStatus.NOT_ATTEMPTED, written=True)


def course_in(root):
    return Course(Config(), CourseDirectory(root=str(root)))


def sample(lms="canvas", assignment="02-precision-recall"):
    def handed_in(number, student_id, name, **fields):
        fields = {"folder": Path("submitted", student_id, assignment)} | fields
        return Submission(Student(student_id, name, lms, str(number)), **fields)

    students = [
        StudentResult(handed_in(1, "sam", "Lee, Sam", late=True), [RIGHT, MARKED], [MARKUP]),
        StudentResult(handed_in(2, "jo", MARKUP), [WRONG, BLANK]),
        StudentResult(handed_in(3, "zoe", "Zoë"), [WRONG, UNMARKED]),
        StudentResult(handed_in(4, "kim", "Kim"), problem="The notebook is not valid JSON."),
        StudentResult(handed_in(5, "al", "Al", folder=None)),
    ]
    return AssignmentResults(assignment, 5, students, [UnmatchedFile(MARKUP, "is nobody's")])
