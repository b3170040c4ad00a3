"""The classes that a course's nbgrader_config.py names. Courses on disk rely on these names."""

import weakref
from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbgrader.converters import NbGraderException

from cmlearn.classroom.collecting import find_notebooks
from cmlearn.classroom.course import Course
from cmlearn.classroom.gradebook.cells import SaveChangedCells
from cmlearn.classroom.gradebook.exporting import QuotedCsvExport
from cmlearn.classroom.gradebook.saving import keep, save
from cmlearn.classroom.grading.grader import Grader
from cmlearn.classroom.releasing import release_if_changed
from cmlearn.classroom.results import Student, Submission
from cmlearn.classroom.sandbox import Sandbox
from cmlearn.errors import UserError

__all__ = ["Grade", "QuotedCsvExport", "SaveChangedCells"]


class Grade(NotebookExporter):
    """Takes over from `nbgrader autograde` at the point where that would read a submission.

    A preprocessor would come too late for a file that is damaged or has another name.
    """

    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent=parent, **options)
        self._autograde = parent
        self._course = Course(parent.config, parent.coursedir)
        self._graders: dict[str, Grader] = {}
        self._graded: Path | None = None
        try:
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
        assignment = names["nbgrader"]["assignment"]
        if assignment not in self._graders:
            with self._course.locked():
                release_if_changed(self._course, assignment)
                self._graders[assignment] = Grader(self._course, assignment)
        return [str(Path(folder, master.file_name)) for master in self._graders[assignment].masters]

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        """nbgrader calls twice: for the submitted file, and then for its copy in autograded/."""
        names, path = resources["nbgrader"], Path(filename)
        autograded = self._course.autograded(names["assignment"], names["student"])
        if path.parent not in (autograded, self._graded):
            self._grade(self._graders[names["assignment"]], names["student"], path.parent)
        return super().from_filename(str(autograded / path.name), resources, **options)

    def _grade(self, grader: Grader, student: str, folder: Path) -> None:
        found = find_notebooks(self._course.root, grader.assignment, folder)
        submission = Submission(Student(student), folder, found.notebooks, problem=found.problem)
        with self._course.locked():
            record = grader.grade(submission, self._sandbox)
            keep(self._course, grader.assignment, submission, record)
            save(self._course, grader.assignment, [(submission, record)])
        self._graded = folder
        if folder == Path(max(self._autograde.assignments)):
            self._finish()
        for note in [*found.notes, *record.repairs]:
            self._autograde.log.warning("%s: %s", student, note)
        if record.problem:
            self._autograde.log.error(
                "%s is flagged, and has no score. %s", student, record.problem
            )
