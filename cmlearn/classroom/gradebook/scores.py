"""The grader's records go into the gradebook, and come out beside people's marks.

Rows are read and written for a whole class at once: nbgrader's own methods commit row by row.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from nbgrader import api
from nbgrader.api import Comment, Grade, Gradebook, SubmittedAssignment, SubmittedNotebook
from sqlalchemy import delete, insert, select, update
from traitlets.config import Config

from cmlearn.classroom.collecting import Collection
from cmlearn.classroom.course import Course
from cmlearn.classroom.gradebook.lateness import apply_extensions, late_rule
from cmlearn.classroom.gradebook.tables import Basis, Held, Ticks, add_tables
from cmlearn.classroom.grading.credit import Shares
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
UNMARKED = Mark(ItemStatus.PENDING, None)


@dataclass
class Entry:
    """One student's grade for one cell, and its `Basis`. ORM objects take three times as long."""

    most: float
    grade_id: str
    score: float  # as nbgrader counted it when this was read
    auto_score: float | None
    manual_score: float | None
    extra_credit: float | None
    needs_manual_grade: bool
    answer: str | None  # None until it has a basis
    mark: float | None
    marked_answer: str | None
    marked_out_of: float | None
    marked_auto_score: float | None

    @property
    def is_outdated(self) -> bool:
        """The formgrader clears the flag to confirm a mark. A script may just change the mark."""
        return self.needs_manual_grade and self.manual_score == self.mark

    def outdate(self) -> None:
        """Call it before the answer, the cell's points or the automatic score is changed."""
        if self.manual_score is not None and not self.is_outdated:
            self.mark, self.marked_answer = self.manual_score, self.answer
            self.marked_out_of, self.marked_auto_score = self.most, self.auto_score
            self.needs_manual_grade = True

    def regrade(self, mark: Mark) -> None:
        answer = (self.answer or "") if mark is UNMARKED else mark.answer
        # A digest from version 0.1.0 is the start of today's.
        same = answer.startswith(self.answer) if self.answer else answer == self.answer
        if not same or mark.points != self.auto_score:
            self.outdate()
        self.answer, self.auto_score = answer, mark.points
        self.needs_manual_grade = bool(self.hold(mark))

    def hold(self, mark: Mark) -> Hold | None:
        if self.manual_score is None:
            return Hold(HoldReason.UNMARKED) if mark.points is None else mark.hold
        given, most = f"was given {count(self.manual_score)}", count(self.most)
        if self.is_outdated:
            if self.marked_answer != self.answer:
                return Hold(HoldReason.ANSWER_CHANGED, f"An earlier answer {given}.")
            # A mark of 0 is the same out of anything.
            if self.manual_score and self.marked_out_of and self.marked_out_of != self.most:
                before = f"It {given} of {count(self.marked_out_of)}"
                return Hold(HoldReason.REWEIGHTED, f"{before}, and is now worth {most}.")
            expected = (self.marked_auto_score, self.manual_score)
            if self.auto_score is not None and self.auto_score not in expected:
                now = f"its test now gives {count(self.auto_score)}"
                return Hold(HoldReason.RETESTED, f"It {given} by hand, and {now}.")
        if self.manual_score > self.most:
            return Hold(HoldReason.REWEIGHTED, f"It {given}, and is worth {most}.")
        return None

    def status(self, mark: Mark) -> ItemStatus:
        if self.hold(mark):
            return ItemStatus.PENDING
        if self.manual_score is None:
            return mark.status
        if self.manual_score >= self.most:
            return ItemStatus.PASSED
        return ItemStatus.PARTIAL if self.score > 0 else ItemStatus.FAILED


class Ledger:
    """An assignment's rows, the whole class's or one student's, by student, notebook and cell."""

    def __init__(self, gradebook: Gradebook, name: str, student: str | None = None) -> None:
        self._gradebook, self.db = gradebook, gradebook.db
        self.assignment = gradebook.find_assignment(name)
        add_tables(gradebook)

        def rows(query: Any) -> Any:
            query = query.join_from(SubmittedNotebook, SubmittedAssignment)
            if student is not None:
                query = query.where(SubmittedAssignment.student_id == student)
            return self.db.execute(query.where(SubmittedAssignment.assignment == self.assignment))

        self.copies = rows(select(SubmittedNotebook, SubmittedAssignment)).all()
        whose = {copy.id: (row.student_id, copy.name) for copy, row in self.copies}
        cells = {
            cell.id: cell
            for notebook in self.assignment.notebooks
            for cell in notebook.grade_cells + notebook.solution_cells + notebook.task_cells
        }
        self.comments = {
            (*whose[comment.notebook_id], cells[comment.cell_id].name): comment
            for comment in rows(select(Comment.__table__).join_from(Comment, SubmittedNotebook))
        }
        query = select(
            *(Grade.notebook_id, Grade.cell_id, Grade.id, Grade.score, Grade.auto_score),
            *(Grade.manual_score, Grade.extra_credit, Grade.needs_manual_grade, Basis.answer),
            *(Basis.mark, Basis.marked_answer, Basis.marked_out_of, Basis.marked_auto_score),
        ).outerjoin_from(Grade, Basis, Basis.grade_id == Grade.id)
        self.entries = {
            (*whose[copy], cells[cell].name): Entry(cells[cell].max_score, *fields)
            for copy, cell, *fields in rows(query.join_from(Grade, SubmittedNotebook))
        }
        ticks = select(Ticks.grade_id, Ticks.rows).join(Grade, Grade.id == Ticks.grade_id)
        ticks = ticks.where(Ticks.mark == Grade.manual_score, ~Grade.needs_manual_grade)
        self.ticked: dict[str, list[str]] = dict(rows(ticks.join(SubmittedNotebook)).all())
        self._as_read = [(entry, vars(entry).copy()) for entry in self.entries.values()]

    def write_entries(self) -> None:
        """Once, and only what has changed. People's marks are never written."""
        changed = [(vars(entry), old) for entry, old in self._as_read if vars(entry) != old]
        ours = ("auto_score", "needs_manual_grade")
        grades = [{"id": new["grade_id"]} | {key: new[key] for key in ours} for new, _ in changed]
        self.db.execute(update(Grade), grades)
        self.db.execute(update(Basis), [new for new, old in changed if old["answer"] is not None])
        if added := [new for new, old in changed if old["answer"] is None]:
            self.db.execute(insert(Basis), added)

    def note_answers(self, course: Course) -> None:
        """Give each grade its basis, from the student's record. Call it before that is replaced."""
        record = cache(lambda student: read_record(course.record(self.assignment.name, student)))
        for (student, notebook, cell), entry in self.entries.items():
            if entry.answer is None:
                mark = record(student).mark(notebook, cell) or UNMARKED
                # Version 0.1.0 kept an outdated mark in the record, without its answer.
                entry.answer, entry.mark, entry.marked_answer = mark.answer, mark.outdated, "?"

    def charge_lateness(self, config: Config) -> None:
        """From the scores, due date and extensions as they now stand."""
        rule = late_rule(self._gradebook, self.assignment, config)
        for copy, row in self.copies:
            late = rule and row.total_seconds_late
            lost = rule.late_submission_penalty(row.student_id, copy.score, late) if late else None
            copy.late_submission_penalty = lost and min(max(lost, 0), copy.score)

    def students_in_doubt(self) -> set[str]:
        """Those whose scores may be wrong, and do not merely lack the marks of written answers."""
        held = set(self.db.scalars(select(Held.submission_id)))
        doubted = {row.student_id for _, row in self.copies if row.id in held}
        tested = {key[0] for key, each in self.entries.items() if each.auto_score is not None}
        unread = {row.student_id for copy, row in self.copies if copy.flagged} - tested
        for (student, _, _), entry in self.entries.items():
            by_hand = entry.manual_score is not None
            queried = entry.needs_manual_grade and entry.auto_score is not None
            if entry.hold(UNMARKED) if by_hand else queried or student in unread:
                doubted.add(student)
        return doubted


def save(course: Course, name: str, graded: Sequence[tuple[Submission, Record]]) -> None:
    """In one transaction, to the same end however often it is done, and changing no hand mark."""
    records = {submission.student.id: record for submission, record in graded}
    shares = Shares.of(course)
    with course.gradebook() as gradebook:
        assignment = gradebook.find_assignment(name)
        rule = late_rule(gradebook, assignment, course.config)
        held = {submission.student.id for submission, _ in graded if _holds(submission, rule)}
        _enrol(gradebook, assignment, [submission for submission, _ in graded])
        apply_extensions(gradebook, assignment)
        for notebook in assignment.notebooks:
            add_missing_rows(gradebook, notebook)
        ledger = Ledger(gradebook, name, next(iter(records)) if len(records) == 1 else None)
        for (student, notebook, cell), entry in ledger.entries.items():
            if student in records:
                mark = records[student].mark(notebook, cell) or UNMARKED
                entry.regrade(shares.credited(mark, entry.most)[0])
        ledger.write_entries()
        changes = []
        for (student, notebook, cell), comment in ledger.comments.items():
            if student in records:
                blank = cell in records[student].untouched.get(notebook, ())
                if (text := "No response." if blank else None) != comment.auto_comment:
                    changes.append({"id": comment.id, "auto_comment": text})
        gradebook.db.execute(update(Comment), changes)
        for copy, row in ledger.copies:
            if row.student_id in records and records[row.student_id].problem:
                copy.flagged = True
        ids = {row.id: row.student_id for _, row in ledger.copies if row.student_id in records}
        gradebook.db.execute(delete(Held).where(Held.submission_id.in_(ids)))
        gradebook.db.add_all(Held(submission_id=each) for each in ids if ids[each] in held)
        ledger.charge_lateness(course.config)
        gradebook.db.commit()


def _holds(submission: Submission, rule: Any) -> list[Hold]:
    return [h for h in submission.holds if rule or h.reason is not HoldReason.UNKNOWN_TIME]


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
        rule = late_rule(gradebook, ledger.assignment, course.config)
    shares = Shares.of(course)
    stubs = {(master.name, cell.name): cell.released for master in masters for cell in master.cells}

    def item(student: str, notebook: str, cell: MasterCell) -> ItemResult:
        entry = ledger.entries[student, notebook, cell.name]
        comment = ledger.comments.get((student, notebook, cell.answer or cell.name))
        mark = records[student].mark(notebook, cell.name) or UNMARKED
        mark, credit = shares.credited(mark, entry.most)
        hold = entry.hold(mark)
        overruled = cell.steps and not hold and entry.manual_score not in (None, mark.points)
        by_hand = mark.text and not cell.steps
        return ItemResult(
            (f"{notebook}: " if masters[1:] else "") + cell.name.removesuffix("-check"),
            entry.score,
            entry.most,
            entry.status(mark),
            mark.verdict,
            mark.detail,
            comment=(comment and comment.manual_comment) or "",
            written=not cell.steps,
            heading=cell.heading,
            hold=hold,
            question=f"{cell.question}\n\n{mark.drawn.prompt}" if mark.drawn else cell.question,
            drawn=mark.drawn,
            # A calculation's numbers are in its answer cell, so show even a blank one.
            answer=mark.text or (stubs[notebook, cell.answer] if cell.answer else ""),
            answer_is_code=cell.kind == "code",
            overruled=mark.points if overruled else None,
            extra_credit=entry.extra_credit or 0.0,
            credit=credit,
            ticked=ledger.ticked.get(entry.grade_id, ()),
            shown_in=(course.autograded(name, student), notebook, cell.name) if by_hand else None,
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
    is_exam = any(master.is_exam for master in masters)
    return AssignmentResults(name, max_score, students, collection.unmatched, is_exam)
