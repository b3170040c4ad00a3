"""The classes that a course's nbgrader_config.py names. Courses on disk rely on these names."""

import json
import weakref
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.exporters import NotebookExporter
from nbformat import NotebookNode
from nbgrader import api
from nbgrader.converters import NbGraderException
from nbgrader.plugins import CsvExportPlugin
from nbgrader.preprocessors import SaveCells
from sqlalchemy import select

from cmlearn.classroom.collecting import submission_in
from cmlearn.classroom.commands import deadline_of, prepared_grader
from cmlearn.classroom.course import Course, log
from cmlearn.classroom.gradebook.database import guarded
from cmlearn.classroom.gradebook.scores import Ledger, add_missing_rows, save
from cmlearn.classroom.grading.grader import Grader
from cmlearn.classroom.notebooks.papers import deal
from cmlearn.classroom.releasing import remember_release
from cmlearn.classroom.sandbox import Sandbox
from cmlearn.errors import UserError
from cmlearn.tables.writing import Cell, csv_text

REMOVED_MARKS = Path("removed_marks.jsonl")
_EXPORT_COLUMNS = """
    assignment duedate timestamp student_id last_name first_name email
    raw_score late_submission_penalty score max_score
"""


class Grade(NotebookExporter):
    """Takes over from `nbgrader autograde` at the point where that would read a submission.

    A preprocessor would come too late for a file that is damaged or has another name.
    """

    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent=parent, **options)
        self._autograde = parent
        self._graders: dict[str, Grader] = {}
        self._graded: Path | None = None
        try:
            self._course = Course(parent.config, parent.coursedir)
            with guarded(self._course):
                for folder in parent.assignments:
                    parent.assignments[folder] = self._expected_in(folder)
            # Find out now if nothing can be run, before nbgrader removes the earlier results.
            self._sandbox: Sandbox = next(iter(self._graders.values())).sandbox()
            self._finish = weakref.finalize(self, self._sandbox.close)
            self._sandbox.prepare()
        except UserError as error:
            parent.log.error("%s", error)
            raise NbGraderException(str(error)) from None

    def _expected_in(self, folder: str) -> list[str]:
        names = self._autograde.init_single_notebook_resources(str(Path(folder, "any.ipynb")))
        assignment, student = names["nbgrader"]["assignment"], names["nbgrader"]["student"]
        if Path(folder) != (expected := self._course.submitted(assignment, student)):
            raise UserError(f"Move {folder} to {expected}, and use `cmlearn course grade`.")
        if assignment not in self._graders:
            self._graders[assignment] = prepared_grader(self._course, assignment)
        return [str(Path(folder, master.file_name)) for master in self._graders[assignment].masters]

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        """nbgrader calls twice: for the submitted file, and then for its copy in autograded/."""
        names, path = resources["nbgrader"], Path(filename)
        autograded = self._course.autograded(names["assignment"], names["student"])
        if path.parent not in (autograded, self._graded):
            self._grade(self._graders[names["assignment"]], names["student"], path.parent)
        return super().from_filename(str(autograded / path.name), resources, **options)

    def _grade(self, grader: Grader, student: str, folder: Path) -> None:
        with self._course.locked():
            deadline = deadline_of(self._course, grader.assignment)
            submission = submission_in(self._course, grader.assignment, student, deadline)
            record = grader.grade(submission, self._sandbox)
            grader.keep(submission, record)
            save(self._course, grader.assignment, [(submission, record)])
        self._graded = folder
        if folder == Path(max(self._autograde.assignments)):
            self._finish()
        for note in [*submission.notes, *submission.renamings, *record.repairs]:
            self._autograde.log.warning("%s: %s", student, note)
        if record.problem:
            self._autograde.log.error(
                "%s is flagged, and has no score. %s", student, record.problem
            )


class SaveChangedCells(SaveCells):
    """Lets an instructor add, remove and reweight cells after grading has begun.

    nbgrader's step refuses once there are submissions, so first make the cells agree.
    """

    def preprocess(self, nb: NotebookNode, resources: Any) -> Any:
        """Every course's configuration names this step, so papers are dealt here too."""
        nb, resources = super().preprocess(nb, resources)
        deal(Course.around(Path()), self.assignment_id, nb)
        return nb, resources

    def _create_notebook(self, nb: NotebookNode) -> None:
        course = Course.around(Path())  # nbgrader works from the course's folder.
        # The formgrader's Generate button comes here too, and keeps no earlier release.
        remember_release(course, self.assignment_id, self.notebook_id, nbformat.writes(nb))
        try:
            notebook = self.gradebook.find_notebook(self.notebook_id, self.assignment_id)
        except api.MissingEntry:
            notebook = None
        if notebook and notebook.num_submissions:
            for kind in ("grade", "solution", "task", "source"):
                self._match(notebook, kind)
            add_missing_rows(self.gradebook, notebook)
            ledger = Ledger(self.gradebook, self.assignment_id)
            ledger.note_answers(course)
            cells = self.new_grade_cells | self.new_task_cells
            for (_, name, cell), entry in ledger.entries.items():
                if name == notebook.name and cells[cell]["max_score"] != entry.most:
                    entry.outdate()
            ledger.write_entries()
            self.gradebook.db.commit()
        super()._create_notebook(nb)

    def _match(self, notebook: api.Notebook, kind: str) -> None:
        old = {cell.name: cell for cell in getattr(notebook, f"{kind}_cells")}
        new = getattr(self, f"new_{kind}_cells")
        for name in old.keys() - new.keys():
            self._remove(old[name])
        add = getattr(self.gradebook, f"add_{kind}_cell")
        for name in new.keys() - old.keys():
            add(name, self.notebook_id, self.assignment_id, **new[name])

    def _remove(self, cell: Any) -> None:
        db = self.gradebook.db
        grades = db.scalars(select(api.Grade).where(api.Grade.cell_id == cell.id)).all()
        comments = db.scalars(select(api.Comment).where(api.Comment.cell_id == cell.id)).all()
        by_hand = [each for each in grades if each.manual_score is not None or each.extra_credit]
        if by_hand := by_hand + [each for each in comments if each.manual_comment]:
            with REMOVED_MARKS.open("a", encoding="utf-8") as kept:
                kept.writelines(f"{json.dumps(each.to_dict())}\n" for each in by_hand)
            log.warning("Your marks and comments on %s are kept in %s.", cell.name, REMOVED_MARKS)
        for row in (*grades, *comments, cell):
            db.delete(row)
        db.commit()


class QuotedCsvExport(CsvExportPlugin):
    """`nbgrader export`. A comma in a name shifts no column, and a score in doubt is left empty."""

    def export(self, gradebook: api.Gradebook) -> None:
        wanted = set(map(str, self.student))
        students = [each for each in gradebook.students if not wanted or each.id in wanted]
        rows: list[list[Cell]] = [[*_EXPORT_COLUMNS.split()]]
        for assignment in gradebook.assignments:
            if self.assignment and assignment.name not in map(str, self.assignment):
                continue
            handed_in = {each.student_id: each for each in assignment.submissions}
            ledger = Ledger(gradebook, assignment.name)
            ledger.charge_lateness(self.config)
            doubted = ledger.students_in_doubt()
            for student in students:
                submission = handed_in.get(student.id)
                times = (assignment.duedate, submission and submission.timestamp)
                who = (student.id, student.last_name, student.first_name, student.email)
                scores = [None] * 3 if student.id in doubted else _scores(submission)
                when = (str(time or "") for time in times)
                rows.append([assignment.name, *when, *who, *scores, assignment.max_score])
        destination = Path(self.to or "grades.csv")
        self.log.info("Exporting grades to %s", destination)
        # Programs read this file as nbgrader writes it, without a byte order mark.
        destination.write_bytes(csv_text(rows).removeprefix("\ufeff").encode())


def _scores(submission: api.SubmittedAssignment | None) -> list[float]:
    if submission is None:
        return [0, 0, 0]
    penalty = submission.late_submission_penalty
    return [submission.score, penalty, max(0.0, submission.score - penalty)]
