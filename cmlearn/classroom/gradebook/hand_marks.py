"""People's marks for written answers, kept where the formgrader keeps them.

A mark is saved only if nothing that its marker saw has changed since, so nobody overwrites another.
"""

import time
from collections import Counter
from typing import Any, NamedTuple

from nbgrader.api import Comment, Grade, Gradebook, SubmittedAssignment, SubmittedNotebook
from sqlalchemy import delete, select, update

from cmlearn.classroom.course import Course, digest
from cmlearn.classroom.gradebook.scores import UNMARKED, Ledger
from cmlearn.classroom.gradebook.tables import Basis, Claim, Ticks

CLAIM_SECONDS = 300


class HandMark(NamedTuple):
    points: float | None
    ticked: list[str]
    comment: str


class Standing(NamedTuple):
    mark: HandMark
    waits: bool
    why: str  # it waits, though it has a mark
    revision: str  # changes with the mark, the answer, or what it is worth


class Pile:
    """The class's answers to one question, by the ids of their grades, which say nothing of whose.

    Use it with the course locked, and commit afterwards.
    """

    def __init__(
        self, course: Course, gradebook: Gradebook, assignment: str, notebook: str, cell: str
    ) -> None:
        self._course, self._gradebook, self._db = course, gradebook, gradebook.db
        self._assignment, self._place = assignment, (notebook, cell)
        graded = gradebook.find_grade_cell(cell, notebook, assignment)
        self.most: float = graded.max_score
        self._comments = gradebook.find_solution_cell(cell, notebook, assignment).id
        query = (
            select(Grade.id, Grade.needs_manual_grade, SubmittedAssignment.student_id)
            .join_from(Grade, SubmittedNotebook)
            .join(SubmittedAssignment)
            .join(Basis, Basis.grade_id == Grade.id)
            .where(Grade.cell_id == graded.id, Basis.answer != "")  # An unreadable file has none.
            .order_by(Grade.id)
        )
        rows = [r for r in self._db.execute(query) if course.submitted(assignment, r[2]).exists()]
        self.students: dict[str, str] = {grade: student for grade, _, student in rows}
        self.waiting: set[str] = {grade for grade, waits, _ in rows if waits}

    def name_of(self, grade: str) -> str:
        student = self._gradebook.find_student(self.students[grade])
        return " ".join(filter(None, [student.first_name, student.last_name]))

    def claimed_by_others(self, marker: str) -> set[str]:
        recent = Claim.since > time.time() - CLAIM_SECONDS
        return set(self._db.scalars(select(Claim.grade_id).where(recent, Claim.marker != marker)))

    def next_for(self, marker: str, after: str = "") -> str | None:
        """Another marker's is offered last, since they may have left."""
        taken = self.claimed_by_others(marker)
        return min(self.waiting, key=lambda g: (g in taken, g <= after, g), default=None)

    def claim(self, marker: str, grade: str) -> None:
        self._db.execute(delete(Claim).where(Claim.since < time.time() - CLAIM_SECONDS))
        self._db.merge(Claim(marker=marker, grade_id=grade, since=int(time.time())))

    def comments(self) -> list[str]:
        """Each paragraph that any marker has written on this question, the most used first."""
        written = select(Comment.manual_comment).where(Comment.cell_id == self._comments)
        texts = filter(None, self._db.scalars(written))
        used = Counter(part.strip() for text in texts for part in text.split("\n\n"))
        return [paragraph for paragraph, _ in used.most_common() if paragraph]

    def standing(self, grade: str) -> Standing:
        ledger, key = self._ledger(grade)
        entry = ledger.entries[key]
        comment = ledger.comments[key].manual_comment or ""
        mark = HandMark(entry.manual_score, ledger.ticked.get(grade, []), comment)
        hold = entry.hold(UNMARKED)
        revision = digest(repr((mark, entry.answer, entry.most)))
        return Standing(mark, entry.needs_manual_grade, hold.detail if hold else "", revision)

    def save(self, grade: str, mark: HandMark, revision: str) -> bool:
        """False, with nothing changed, if the answer's standing is no longer that revision."""
        row = update(Grade).where(Grade.id == grade)
        # The formgrader takes no lock of ours. A write keeps it out until the commit.
        self._db.execute(row.values(manual_score=Grade.manual_score))
        if (now := self.standing(grade)).revision != revision:
            return now.mark == mark and not now.waits  # It was sent twice, or two markers agree.
        self._db.execute(row.values(manual_score=mark.points, needs_manual_grade=False))
        self._db.merge(Ticks(grade_id=grade, mark=mark.points, rows=mark.ticked))
        self._db.expire_all()
        ledger, key = self._ledger(grade)
        comment = update(Comment).where(Comment.id == ledger.comments[key].id)
        self._db.execute(comment.values(manual_comment=mark.comment or None))
        ledger.charge_lateness(self._course.config)
        self.waiting.discard(grade)
        return True

    def _ledger(self, grade: str) -> tuple[Ledger, Any]:
        student = self.students[grade]
        return Ledger(self._gradebook, self._assignment, student), (student, *self._place)
