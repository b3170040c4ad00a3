"""Grade one submission. `cmlearn course grade` and nbgrader's own autograde both come here."""

import json
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import psutil
from tqdm import tqdm

from cmlearn.bundled import DATA
from cmlearn.classroom.collecting import BOOKKEEPING
from cmlearn.classroom.course import Course, digest, log
from cmlearn.classroom.grading.autograded import autograded_notebook
from cmlearn.classroom.grading.drawn import OwnPaper
from cmlearn.classroom.grading.records import Record, read_record, write_json, write_record
from cmlearn.classroom.grading.running import Run
from cmlearn.classroom.notebooks.masters import Master, MasterCell, Role, read_masters
from cmlearn.classroom.notebooks.own_code import own_files
from cmlearn.classroom.notebooks.parsing import UnreadableNotebook, read_cells
from cmlearn.classroom.notebooks.pictures import attached
from cmlearn.classroom.notebooks.repairs import Cell, as_released, repair
from cmlearn.classroom.notebooks.syntax import imports
from cmlearn.classroom.results import Submission
from cmlearn.classroom.sandbox import MACHINE_ERROR, PACKAGE, Limits, MachineFault, Sandbox
from cmlearn.classroom.sandbox.choosing import FirstThatConfines
from cmlearn.classroom.sandbox.linux import LinuxSandbox
from cmlearn.classroom.sandbox.session import Needs, Session
from cmlearn.classroom.sandbox.unconfined import NoSandbox
from cmlearn.classroom.sandbox.wasm import WasmSandbox
from cmlearn.errors import UserError
from cmlearn.files import write_whole

MAX_WORKERS = 24  # Each holds a few files open, and macOS allows 256.
_AFTER_A_FAULT = "after a fault"  # No environment is called this, so it is always graded again.
_ABSENT = re.compile(r"No module named '(\w+)")


class CellError(NamedTuple):
    """For the instructor alone, since it may quote a hidden test."""

    notebook: str
    label: str
    master: MasterCell | None
    error: str


class Rehearsal(NamedTuple):
    record: Record
    errors: list[CellError]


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

    def sandbox(self, *, fall_back: bool = True) -> Sandbox:
        settings = self.course.settings
        if settings.unconfined:
            return NoSandbox()
        if settings.sandbox == "wasm":
            return WasmSandbox(self._limits)
        linux = LinuxSandbox([self.course.root, self.course.sources, Path.home()], self._limits)
        if settings.sandbox == "auto" and fall_back:
            return FirstThatConfines(linux, WasmSandbox(self._limits))
        return linux

    def record(self, submission: Submission) -> Record:
        return read_record(self._record_path(submission))

    def is_done(self, submission: Submission) -> bool:
        """Whether it has been graded, and nothing that its marks depend on has changed."""
        folder = self.course.autograded(self.assignment, submission.student.id)
        shown = all((folder / master.file_name).exists() for master in self.masters)
        return shown and self.record(submission).fingerprint == self._fingerprint(submission)

    def is_due(self, submission: Submission) -> bool:
        """Work that is held is done, but is tried again when that might end the hold."""
        record = self.record(submission)
        stale = record.environment and record.environment != self._environment(record)
        return bool(stale) or not self.is_done(submission)

    def grade(self, submission: Submission, sandbox: Sandbox) -> Record:
        """Until the result is given to `keep`, the submission counts as not done."""
        folder = self.course.autograded(self.assignment, submission.student.id)
        record = Record()
        try:
            with _machine_faults():
                if (earlier := self.record(submission)).fingerprint:
                    self.keep(submission, replace(earlier, fingerprint=""))
                record.fingerprint = self._fingerprint(submission)
                files = {**self._files_in(submission.folder), **self._supplied}
                if submission.problem:
                    raise UnreadableNotebook(submission.problem)
                for master in self.masters:
                    run = self._run(master, submission.notebooks, files, sandbox, record)
                    shown = autograded_notebook(master, run.cells, run.replies, run.marks)
                    write_json(folder / master.file_name, shown)
                self._copy_files(submission, files, folder)
        except UnreadableNotebook as problem:
            return self._flag(folder, Record(record.fingerprint, str(problem)))
        except UserError:
            raise
        except Exception as error:
            log.debug("While grading %s:", submission.student.id, exc_info=True)
            # With no fingerprint, the next run tries it again.
            return self._flag(folder, Record(problem=f"The grader failed on it: {error!r}."))
        return record

    def keep(self, submission: Submission, record: Record) -> None:
        write_record(self._record_path(submission), record)

    def rehearse(self, notebooks: Mapping[str, Path], sandbox: Sandbox) -> Rehearsal:
        """Grade the instructor's own notebooks, running every cell and writing nothing."""
        record, errors = Record(), []
        for master in self.masters:
            with _machine_faults():
                run = self._run(master, notebooks, self._supplied, sandbox, record, every_cell=True)
            if run.session.fault:
                raise MachineFault(run.session.fault)
            for cell in run.cells:
                if (result := run.tests.get(cell) or run.replies.get(cell)) and result.error:
                    errors.append(
                        CellError(master.name, run.label(cell), cell.master, result.error)
                    )
        return Rehearsal(record, errors)

    def _run(
        self,
        master: Master,
        notebooks: Mapping[str, Path],
        files: Mapping[str, Path],
        sandbox: Sandbox,
        record: Record,
        every_cell: bool = False,
    ) -> Run:
        paper = None
        if master.file_name in notebooks:
            cells, repairs = repair(master, submitted := read_cells(notebooks[master.file_name]))
            paper = master.keys and OwnPaper(master.keys, submitted, cells)
        else:
            cells, repairs = as_released(master), [f"{master.file_name} was not handed in."]
        for cell in (each for each in cells if each.kind != "code" and each.is_students):
            cell.source, cell.attachments = attached(cell.source, cell.attachments, files)
        needed = imports(cell.source for cell in cells if cell.kind == "code")
        session = Session(sandbox, self._limits, Needs(files, needed, master.imports))
        run = Run(master, cells, session)
        run.complete(every_cell)
        if paper:
            paper.review(run)
        record.repairs += repairs + run.notes
        record.marks[master.name] = run.marks
        record.untouched[master.name] = [
            cell.name
            for cell in cells
            if cell.master and cell.master.role is Role.ANSWER and not cell.is_students
        ]
        holds = [mark.hold.detail for mark in run.marks.values() if mark.hold]
        record.absent = sorted({*record.absent, *_ABSENT.findall(" ".join(holds))})
        if run.session.fault:
            record.environment = _AFTER_A_FAULT
        elif holds and record.environment != _AFTER_A_FAULT:
            record.environment = self._environment(record)
        return run

    def _flag(self, folder: Path, record: Record) -> Record:
        """The formgrader gets a blank copy with the reason on top, for marking by hand."""
        notice = Cell("markdown", f"**Not graded.** {record.problem}")
        for master in self.masters:
            blank = autograded_notebook(master, [notice, *as_released(master)], {}, {})
            write_json(folder / master.file_name, blank)
        return record

    def _copy_files(self, submission: Submission, files: Mapping[str, Path], folder: Path) -> None:
        """As nbgrader does: pictures are shown from here, and timestamps are compared."""
        for name in BOOKKEEPING:
            (folder / name).unlink(missing_ok=True)
        everything = self.course.files_in(submission.folder) if submission.folder else {}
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
        data = sorted(path for path in DATA.rglob("*") if path.is_file())
        secret = self.course.seed_for("version")
        return digest(
            json.dumps([cells, tests, secret, self._limits, list(self._supplied)]),
            *own_files(self.course.root),
            *(path for each in self.masters if each.keys for path in each.keys.files.values()),
            *sorted(PACKAGE.rglob("*.py")),
            *data,
            *self._supplied.values(),
        )

    def _environment(self, record: Record) -> str:
        found = [name for name in record.absent if name in sys.modules or find_spec(name)]
        sandbox = f"{self.course.settings.unconfined} {self.course.settings.sandbox}"
        return digest(sys.version, sandbox, *self._installed, *found)

    @cached_property
    def _installed(self) -> list[str]:
        return sorted(each.name for folder in sys.path for each in Path(folder).glob("*-info"))


@contextmanager
def _machine_faults() -> Iterator[None]:
    """They end the run, since the next submission would meet them too."""
    try:
        yield
    except (OSError, RuntimeError) as error:
        if MACHINE_ERROR.search(str(error)):
            raise MachineFault(error) from error
        raise


def grade_all(grader: Grader, submissions: Sequence[Submission]) -> int:
    """Gives the number that needed grading."""
    with _machine_faults():
        if due := list(filter(grader.is_due, submissions)):
            _grade(grader, due)
    return len(due)


def _grade(grader: Grader, due: Sequence[Submission]) -> None:
    """Threads are enough: each waits on a student's process for most of its time."""
    with ThreadPoolExecutor(_workers(grader)) as pool, closing(grader.sandbox()) as sandbox:
        try:
            sandbox.prepare()  # A first download belongs in the thread that Ctrl-C reaches.
            jobs = {pool.submit(grader.grade, each, sandbox): each for each in due}
            for job in tqdm(as_completed(jobs), "Grading", len(due), unit="file", disable=None):
                grader.keep(jobs.pop(job), job.result())
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def _workers(grader: Grader) -> int:
    """One more than the cores keeps them busy. All must fit in memory even at their limit."""
    process = psutil.Process()
    cores = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count()
    room = psutil.virtual_memory().available // (grader.course.settings.megabytes * 2**20)
    return max(1, min((cores or 1) + 1, room, MAX_WORKERS))
