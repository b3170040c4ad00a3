"""Grade one submission. `cmlearn course grade` and nbgrader's own autograde both come here."""

import json
import sys
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from importlib.util import find_spec
from itertools import filterfalse
from pathlib import Path

import psutil
from tqdm import tqdm

from cmlearn.classroom.collecting.records import BOOKKEEPING
from cmlearn.classroom.course import Course, digest, log
from cmlearn.classroom.grading.autograded import autograded_notebook
from cmlearn.classroom.grading.records import Record, read_record, write_json, write_record
from cmlearn.classroom.grading.running import Run
from cmlearn.classroom.notebooks.masters import Master, Role, read_masters
from cmlearn.classroom.notebooks.parsing import Unreadable, read_cells
from cmlearn.classroom.notebooks.repairs import Cell, as_released, repair
from cmlearn.classroom.notebooks.syntax import imports, libraries
from cmlearn.classroom.results import ItemStatus, Submission
from cmlearn.classroom.sandbox import Sandbox
from cmlearn.classroom.sandbox.confined import LinuxSandbox
from cmlearn.classroom.sandbox.guest.readable import PACKAGE
from cmlearn.classroom.sandbox.session import Session
from cmlearn.classroom.sandbox.unconfined import Kernels
from cmlearn.classroom.sandbox.watchdog import Limits
from cmlearn.errors import UserError
from cmlearn.files import write_whole

_MARKING_CODE = ("checking", "classroom", "exercises", "metrics")


class Grader:
    """Use it with the course locked. Several threads may `grade` at once."""

    def __init__(self, course: Course, assignment: str) -> None:
        self.course = course
        self.assignment = assignment
        self.masters = read_masters(course, assignment)
        self._limits = Limits(course.settings.seconds, course.settings.megabytes)
        self._supplied = self._files_in(course.source(assignment))
        for editable in course.config.Autograde.get("exclude_overwriting", {}).get(assignment, ()):
            self._supplied.pop(editable, None)

    def sandbox(self) -> Sandbox:
        if self.course.settings.unconfined:
            return Kernels()
        return LinuxSandbox(self.course.root, self._limits)

    def record(self, submission: Submission) -> Record:
        return read_record(self._record_path(submission))

    def is_done(self, submission: Submission) -> bool:
        """Whether it has been graded, and nothing that its marks depend on has changed."""
        folder = self.course.autograded(self.assignment, submission.student.id)
        shown = all((folder / master.file_name).exists() for master in self.masters)
        record = self.record(submission)
        unchanged = record.fingerprint == self._fingerprint(submission)
        return shown and unchanged and not any(map(_is_installed, record.absent))

    def grade(self, submission: Submission, sandbox: Sandbox) -> Record:
        """Until the result is given to `write_record`, the submission counts as not done."""
        if (earlier := self.record(submission)).fingerprint:
            write_record(self._record_path(submission), replace(earlier, fingerprint=""))
        folder = self.course.autograded(self.assignment, submission.student.id)
        try:
            record = Record(self._fingerprint(submission))
            files = {**self._files_in(submission.folder), **self._supplied}
            if submission.problem:
                raise Unreadable(submission.problem)
            for master in self.masters:
                cells = self._cells(master, submission, record)
                write_json(
                    folder / master.file_name, self._run(master, cells, files, sandbox, record)
                )
            self._copy_files(submission, files, folder)
        except Unreadable as problem:
            return self._flag(folder, Record(record.fingerprint, str(problem)))
        except UserError:
            raise
        except Exception as error:
            log.debug("While grading %s:", submission.student.id, exc_info=True)
            # With no fingerprint, the next run tries it again.
            return self._flag(folder, Record(problem=f"The grader failed on it: {error!r}."))
        return record

    def _cells(self, master: Master, submission: Submission, record: Record) -> list[Cell]:
        if master.file_name not in submission.notebooks:
            record.repairs.append(f"{master.file_name} was not handed in.")
            return as_released(master)
        cells, repairs = repair(master, read_cells(submission.notebooks[master.file_name]))
        record.repairs += repairs
        return cells

    def _run(
        self,
        master: Master,
        cells: Sequence[Cell],
        files: Mapping[str, Path],
        sandbox: Sandbox,
        record: Record,
    ) -> dict:
        needed = imports(cell.source for cell in cells if cell.kind == "code")
        with Session(sandbox, self._limits, files, needed) as session:
            run = Run(cells, session)
            run.complete()
        record.repairs += run.notes
        if any(mark.status is ItemStatus.FAILED for mark in run.marks.values()):
            own = {Path(name).parts[0].removesuffix(".py") for name in files}
            record.absent += sorted(filterfalse(_is_installed, libraries(needed) - own))
        record.marks[master.name] = run.marks
        record.untouched[master.name] = [
            cell.master.name
            for cell in cells
            if cell.master and cell.master.role is Role.ANSWER and not cell.is_students
        ]
        return autograded_notebook(master, cells, run.replies, run.marks)

    def _flag(self, folder: Path, record: Record) -> Record:
        """The formgrader gets a blank copy with the reason on top, for marking by hand."""
        notice = Cell("markdown", f"**Not graded.** {record.problem}")
        for master in self.masters:
            blank = autograded_notebook(master, [notice, *as_released(master)], {}, {})
            write_json(folder / master.file_name, blank)
        return record

    def _copy_files(self, submission: Submission, files: Mapping[str, Path], folder: Path) -> None:
        """As nbgrader does: pictures are shown from here, and timestamps are compared."""
        assert submission.folder
        everything = self.course.files_in(submission.folder)
        bookkeeping = {name: everything[name] for name in BOOKKEEPING if name in everything}
        for name, path in {**files, **bookkeeping}.items():
            write_whole(folder / name, path.read_bytes())

    def _files_in(self, folder: Path | None) -> dict[str, Path]:
        """Those that a notebook may open."""
        found = self.course.files_in(folder) if folder else {}
        return {
            name: path
            for name, path in found.items()
            if path.suffix != ".ipynb" and name not in BOOKKEEPING
        }

    def _record_path(self, submission: Submission) -> Path:
        return self.course.record(self.assignment, submission.student.id)

    def _fingerprint(self, submission: Submission) -> str:
        if submission.problem:
            return digest(self._version, submission.problem)
        files = {**self._files_in(submission.folder), **submission.notebooks}
        return digest(self._version, *files, *files.values())

    @cached_property
    def _version(self) -> str:
        """Of everything on the instructor's side that a mark depends on, this package included."""
        source = self.course.source(self.assignment)
        cells = [
            [cell["source"], cell["metadata"].get("nbgrader")]
            for master in self.masters
            for cell in json.loads((source / master.file_name).read_bytes())["cells"]
        ]
        tests = [cell.source for master in self.masters for cell in master.cells]
        ours = (module for part in _MARKING_CODE for module in (PACKAGE / part).rglob("*.py"))
        code = [*sorted(self.course.root.glob("*.py")), *sorted(ours)]
        secret = self.course.seed_for("version")
        return digest(
            json.dumps([cells, tests, secret, self._limits]),
            *code,
            *self._supplied.values(),
        )


def _is_installed(library: str) -> bool:
    return library in sys.modules or find_spec(library) is not None


Keep = Callable[[Submission, Record], None]


def grade_all(grader: Grader, submissions: Sequence[Submission], keep: Keep) -> int:
    """Gives the number that needed grading."""
    due = [each for each in submissions if not grader.is_done(each)]
    if due:
        _grade(grader, due, keep)
    return len(due)


def _grade(grader: Grader, due: Sequence[Submission], keep: Keep) -> None:
    """Threads are enough: each waits on a student's process for most of its time."""
    with ThreadPoolExecutor(_workers(grader)) as pool, closing(grader.sandbox()) as sandbox:
        try:
            jobs = {pool.submit(grader.grade, each, sandbox): each for each in due}
            for job in tqdm(as_completed(jobs), "Grading", len(due), unit="file", disable=None):
                keep(jobs.pop(job), job.result())
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def _workers(grader: Grader) -> int:
    """One more than the cores keeps them busy. All must fit in memory even at their limit."""
    process = psutil.Process()
    cores = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count()
    room = psutil.virtual_memory().available // (grader.course.settings.megabytes * 2**20)
    return max(1, min((cores or 1) + 1, room))
