"""The grader's records go into the gradebook, and come out beside people's marks.

Rows are read and written for a whole class at once: nbgrader's own methods commit row by row.
"""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from nbgrader import api
from nbgrader.api import Comment, Grade, Gradebook, SubmittedAssignment, SubmittedNotebook
from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import delete, insert, select
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column
from traitlets.config import Config

from cmlearn.classroom.collecting import Collection
from cmlearn.classroom.course import Course
from cmlearn.classroom.grading.records import Mark, Record, read_record
from cmlearn.classroom.notebooks.masters import Master, MasterCell
from cmlearn.classroom.results import (
    AssignmentResults,
    Hold,
    HoldReason,
    ItemResult,
    ItemStatus,
    StudentResult,
    Submission,
)
from cmlearn.drawing.words import count

_NO_MARKUP = str.maketrans("<>\"'", "‹›”’")
_UNMARKED = Mark(ItemStatus.PENDING, None)


class _Table(DeclarativeBase):
    """cmlearn adds two tables, which nbgrader ignores."""


class Held(_Table):
    """A submission that waits for a person as a whole, and not for the mark of any one cell."""

    __tablename__ = "cmlearn_held"

    submission_id: Mapped[str] = mapped_column(primary_key=True)


class Basis(_Table):
    """What one of nbgrader's grades is about."""

    __tablename__ = "cmlearn_basis"

    grade_id: Mapped[str] = mapped_column(primary_key=True)
    answer: Mapped[str]  # a digest of the one that the formgrader now shows
    # A person's mark and what it was given for, once any of that has changed.
    mark: Mapped[float | None]
    marked_answer: Mapped[str | None]
    marked_out_of: Mapped[float | None]
    marked_auto_score: Mapped[float | None]


class Entry(NamedTuple):
    """One student's grade for one cell."""

    grade: Grade
    basis: Basis
    most: float

    @property
    def is_outdated(self) -> bool:
        """The formgrader clears the flag to confirm a mark. A script may just change the mark."""
        return self.grade.needs_manual_grade and self.grade.manual_score == self.basis.mark

    def outdate(self) -> None:
        """Call it before the answer, the cell's points or the automatic score is changed."""
        grade, basis = self.grade, self.basis
        if grade.manual_score is not None and not self.is_outdated:
            basis.mark, basis.marked_answer = grade.manual_score, basis.answer
            basis.marked_out_of, basis.marked_auto_score = self.most, grade.auto_score
            grade.needs_manual_grade = True

    def update(self, mark: Mark) -> None:
        answer = self.basis.answer if mark is _UNMARKED else mark.answer
        if (answer, mark.points) != (self.basis.answer, self.grade.auto_score):
            self.outdate()
        self.basis.answer, self.grade.auto_score = answer, mark.points
        self.grade.needs_manual_grade = bool(self.hold(mark))

    def hold(self, mark: Mark) -> Hold | None:
        grade, basis, most = self
        if grade.manual_score is None:
            return Hold(HoldReason.UNMARKED) if mark.points is None else mark.hold
        given = f"was given {count(grade.manual_score)}"
        if self.is_outdated:
            if basis.marked_answer != basis.answer:
                return Hold(HoldReason.ANSWER_CHANGED, f"An earlier answer {given}.")
            # A mark of 0 is the same out of anything.
            if basis.marked_out_of and basis.marked_out_of != most and grade.manual_score:
                before = f"It {given} of {count(basis.marked_out_of)}"
                return Hold(HoldReason.REWEIGHTED, f"{before}, and is now worth {count(most)}.")
            if grade.auto_score not in (None, basis.marked_auto_score, grade.manual_score):
                now = f"its test now gives {count(grade.auto_score)}"
                return Hold(HoldReason.RETESTED, f"It {given} by hand, and {now}.")
        if grade.manual_score > most:
            return Hold(HoldReason.REWEIGHTED, f"It {given}, and is worth {count(most)}.")
        return None


class Ledger:
    """An assignment's rows, the whole class's or one student's, by student, notebook and cell."""

    def __init__(self, gradebook: Gradebook, name: str, student: str | None = None) -> None:
        self.db = gradebook.db
        self.assignment = gradebook.find_assignment(name)
        _Table.metadata.create_all(self.db.connection())
        self._wanted = [SubmittedAssignment.assignment_id == self.assignment.id]
        if student is not None:
            self._wanted.append(SubmittedAssignment.student_id == student)
        cells = {
            cell.id: cell
            for notebook in self.assignment.notebooks
            for cell in notebook.grade_cells + notebook.solution_cells + notebook.task_cells
        }
        self.copies = self._rows(select(SubmittedNotebook, SubmittedAssignment))
        whose = {copy.id: (row.student_id, copy.name) for copy, row in self.copies}
        self.comments = {
            (*whose[comment.notebook_id], cells[comment.cell_id].name): comment
            for (comment,) in self._rows(select(Comment).join(SubmittedNotebook))
        }
        self.entries: dict[tuple[str, str, str], Entry] = {}
        grades = select(Grade, Basis).outerjoin(Basis, Basis.grade_id == Grade.id)
        for grade, basis in self._rows(grades.join_from(Grade, SubmittedNotebook)):
            cell = cells[grade.cell_id]
            entry = Entry(grade, basis or Basis(grade_id=grade.id, answer=""), cell.max_score)
            self.entries[*whose[grade.notebook_id], cell.name] = entry

    def _rows(self, query: Any) -> Sequence[Any]:
        query = query.join_from(SubmittedNotebook, SubmittedAssignment).where(*self._wanted)
        return self.db.execute(query).all()

    def note_answers(self, course: Course) -> None:
        """Give each grade its basis, from the student's record. Call it before that is replaced."""
        record = cache(lambda student: read_record(course.record(self.assignment.name, student)))
        for (student, notebook, cell), (_, basis, _) in self.entries.items():
            if basis not in self.db:
                mark = record(student).mark(notebook, cell) or _UNMARKED
                # Version 0.1.0 kept an outdated mark in the record, without its answer.
                basis.answer, basis.mark, basis.marked_answer = mark.answer, mark.outdated, "?"
                self.db.add(basis)

    def charge_lateness(self, config: Config) -> None:
        """From the scores, due date and extensions as they now stand."""
        rule = _late_rule(config)
        for copy, row in self.copies:
            late = rule and row.total_seconds_late
            lost = rule.late_submission_penalty(row.student_id, copy.score, late) if late else None
            copy.late_submission_penalty = lost and min(max(lost, 0), copy.score)

    def students_in_doubt(self) -> set[str]:
        """Those whose scores may be wrong, and do not merely lack the marks of written answers."""
        held = set(self.db.scalars(select(Held.submission_id)))
        doubted = {row.student_id for _, row in self.copies if row.id in held}
        tested = {key[0] for key, each in self.entries.items() if each.grade.auto_score is not None}
        unread = {row.student_id for copy, row in self.copies if copy.flagged} - tested
        for (student, _, _), entry in self.entries.items():
            grade = entry.grade
            if grade.manual_score is not None:
                if entry.hold(_UNMARKED):
                    doubted.add(student)
            elif student in unread or (grade.needs_manual_grade and grade.auto_score is not None):
                doubted.add(student)
        return doubted


def save(course: Course, name: str, graded: Sequence[tuple[Submission, Record]]) -> None:
    """In one transaction, to the same end however often it is done, and changing no hand mark."""
    records = {submission.student.id: record for submission, record in graded}
    rule = _late_rule(course.config)
    held = {submission.student.id for submission, _ in graded if _holds(submission, rule)}
    with course.gradebook() as gradebook:
        assignment = gradebook.find_assignment(name)
        _enrol(gradebook, assignment, [submission for submission, _ in graded])
        for notebook in assignment.notebooks:
            add_missing_rows(gradebook, notebook)
        ledger = Ledger(gradebook, name, next(iter(records)) if len(records) == 1 else None)
        for (student, notebook, cell), entry in ledger.entries.items():
            if student in records:
                gradebook.db.add(entry.basis)
                entry.update(records[student].mark(notebook, cell) or _UNMARKED)
        for (student, notebook, cell), comment in ledger.comments.items():
            if student in records:
                blank = cell in records[student].untouched.get(notebook, ())
                comment.auto_comment = "No response." if blank else None
        for copy, row in ledger.copies:
            if row.student_id in records and records[row.student_id].problem:
                copy.flagged = True
        ids = {row.id: row.student_id for _, row in ledger.copies if row.student_id in records}
        gradebook.db.execute(delete(Held).where(Held.submission_id.in_(ids)))
        gradebook.db.add_all(Held(submission_id=each) for each in ids if ids[each] in held)
        ledger.charge_lateness(course.config)
        gradebook.db.commit()


def _late_rule(config: Config) -> Any:
    """The course's nbgrader plugin for late penalties, or None if lateness costs nothing."""
    step = AssignLatePenalties(config=config, log=logging.Logger("", logging.ERROR))
    step.init_plugin()
    rule = step.plugin_inst
    return None if type(rule) is LateSubmissionPlugin and rule.penalty_method == "none" else rule


def _holds(submission: Submission, late_rule: Any) -> list[Hold]:
    return [h for h in submission.holds if late_rule or h.reason is not HoldReason.UNKNOWN_TIME]


def _enrol(
    gradebook: Gradebook, assignment: api.Assignment, submissions: Sequence[Submission]
) -> None:
    students = {student.id: student for student in gradebook.db.scalars(select(api.Student))}
    handed_in = {each.student_id: each for each in assignment.submissions}
    for submission in submissions:
        who = submission.student
        student = students.get(who.id) or api.Student(id=who.id)
        if who.name and not (student.first_name or student.last_name):
            # Only its owner knows where a name divides. The formgrader would obey markup in it.
            student.last_name = who.name.translate(_NO_MARKUP)
        row = handed_in.get(who.id) or SubmittedAssignment(
            assignment_id=assignment.id, student_id=who.id
        )
        row.timestamp = submission.timestamp
        gradebook.db.add_all([student, row])
    gradebook.db.flush()


def add_missing_rows(gradebook: Gradebook, notebook: api.Notebook) -> None:
    """Give every submission its copy of the notebook, with a grade or comment for each cell."""
    db = gradebook.db

    def add(table: type, rows: list[dict[str, str]]) -> None:
        if rows:
            db.execute(insert(table), [{"id": api.new_uuid(), **row} for row in rows])

    mine = SubmittedNotebook.notebook_id == notebook.id
    without_copy = select(SubmittedAssignment.id).where(
        SubmittedAssignment.assignment_id == notebook.assignment_id,
        SubmittedAssignment.id.not_in(select(SubmittedNotebook.assignment_id).where(mine)),
    )
    new = [{"assignment_id": id_, "notebook_id": notebook.id} for id_ in db.scalars(without_copy)]
    add(SubmittedNotebook, new)
    copies = db.scalars(select(SubmittedNotebook.id).where(mine)).all()
    for table, cells in ((Grade, notebook.grade_cells), (Comment, notebook.solution_cells)):
        present = select(table.notebook_id, table.cell_id).join(SubmittedNotebook).where(mine)
        wanted = {(copy, cell.id) for copy in copies for cell in cells + notebook.task_cells}
        missing = sorted(wanted - set(map(tuple, db.execute(present))))
        add(table, [{"notebook_id": copy, "cell_id": cell} for copy, cell in missing])


def load_results(
    course: Course,
    name: str,
    masters: Sequence[Master],
    collection: Collection,
    records: Mapping[str, Record],
) -> AssignmentResults:
    penalties: dict[str, float] = defaultdict(float)
    excused = set()
    with course.gradebook() as gradebook:
        ledger = Ledger(gradebook, name)
        for copy, row in ledger.copies:
            penalties[row.student_id] += copy.late_submission_penalty or 0.0
            if row.extension and row.timestamp and not row.total_seconds_late:
                excused.add(row.student_id)
        max_score = ledger.assignment.max_score
    rule = _late_rule(course.config)
    stubs = {(master.name, cell.name): cell.released for master in masters for cell in master.cells}

    def item(student: str, notebook: str, cell: MasterCell) -> ItemResult:
        entry = ledger.entries[student, notebook, cell.name]
        comment = ledger.comments.get((student, notebook, cell.answer or cell.name))
        mark = records[student].mark(notebook, cell.name) or _UNMARKED
        grade, hold = entry.grade, entry.hold(mark)
        overruled = cell.steps and not hold and grade.manual_score not in (None, mark.points)
        return ItemResult(
            (f"{notebook}: " if masters[1:] else "") + cell.name.removesuffix("-check"),
            grade.score,
            entry.most,
            ItemStatus.PENDING if hold else _status(entry, mark),
            mark.verdict,
            mark.detail,
            comment=(comment and comment.manual_comment) or "",
            written=not cell.steps,
            heading=cell.heading,
            hold=hold,
            question=cell.question,
            # A calculation's numbers are in its answer cell, so show even a blank one.
            answer=mark.text or (stubs[notebook, cell.answer] if cell.answer else ""),
            answer_is_code=cell.kind == "code",
            overruled=mark.points if overruled else None,
            extra_credit=grade.extra_credit or 0.0,
        )

    def result(submission: Submission) -> StudentResult:
        student = submission.student.id
        late = submission.late and student not in excused
        submission = replace(submission, holds=_holds(submission, rule), late=late)
        if submission.folder is None:
            return StudentResult(submission)
        record = records[student]
        marked = [item(student, master.name, cell) for master in masters for cell in master.graded]
        if record.problem and any(item.hold for item in marked):
            return StudentResult(submission, problem=record.problem)
        # A file that could not be read has a score once a person has marked all of it.
        submission = replace(submission, problem="")
        penalty = min(penalties[student], sum(item.points for item in marked if not item.hold))
        return StudentResult(submission, marked, record.repairs, late_penalty=penalty)

    students = list(map(result, collection.submissions))
    return AssignmentResults(name, max_score, students, collection.unmatched)


def _status(entry: Entry, mark: Mark) -> ItemStatus:
    if entry.grade.manual_score is None:
        return mark.status
    if entry.grade.manual_score >= entry.most:
        return ItemStatus.PASSED
    return ItemStatus.PARTIAL if entry.grade.score > 0 else ItemStatus.FAILED
