"""Make the students' version of an assignment from its source, once it is proved to be fair."""

import json
import logging
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import combinations
from logging.handlers import BufferingHandler
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory

from cmlearn.checking.verdict import as_text
from cmlearn.classroom.course import Course, check_path, digest, log
from cmlearn.classroom.gradebook.database import create_gradebook
from cmlearn.classroom.grading.grader import Grader, Rehearsal
from cmlearn.classroom.notebooks.masters import Master, MasterCell, Role
from cmlearn.classroom.notebooks.own_code import own_files
from cmlearn.classroom.notebooks.papers import as_answer, questions_in
from cmlearn.classroom.notebooks.syntax import syntax_error
from cmlearn.classroom.results import ItemStatus
from cmlearn.classroom.sandbox import NoConfinement, Sandbox
from cmlearn.classroom.sandbox.unconfined import NoSandbox
from cmlearn.drawing.words import count
from cmlearn.errors import UserError
from cmlearn.files import write_whole
from cmlearn.tutor.paper import OPENED, Variant

# nbgrader's markers, also as they are mistyped.
_MARKER = re.compile(rb"(?i:begin[ _]+(solution|hidden.test|mark.scheme))|### *\w+ +HIDDEN TEST")


def release(course: Course, assignment: str) -> None:
    """If the source has a mistake, the earlier release and the gradebook stay as they are."""
    with _drafted(course, assignment, trial=True) as draft:
        grader = Grader(draft, assignment)
        faults = [*_leaks(grader), *_faults(grader)]
    if faults:
        listed = "".join(f"\n  {fault}" for fault in faults)
        raise UserError(
            f"{assignment} was not released. Correct {course.source(assignment)}:{listed}"
        )
    hand_out(course, assignment)


def release_if_changed(course: Course, assignment: str) -> None:
    """So that a corrected test is never left out of grading."""
    stamp, version = _stamp(course, assignment), _version(course, assignment)
    # Version 0.1.0 noted only the source's digest.
    noted = stamp.read_text().split() if stamp.exists() else []
    current = len(version) == 2 and noted in (version, version[:1])
    if not current or not any(course.release(assignment).glob("*.ipynb")):
        log.warning("Bringing the release of %s up to date with its source.", assignment)
        release(course, assignment)


def hand_out(course: Course, assignment: str) -> None:
    """Release it without proof."""
    stamp, target = _stamp(course, assignment), course.release(assignment)
    stamp.unlink(missing_ok=True)
    with _drafted(course, assignment, trial=False) as draft:
        for earlier in target.glob("*.ipynb"):
            text = earlier.read_text("utf-8", "replace")
            remember_release(course, assignment, earlier.stem, text)
        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(draft.release(assignment), target)
    write_whole(stamp, " ".join(_version(course, assignment)).encode())


def remember_release(course: Course, assignment: str, name: str, notebook: str) -> None:
    """Students may hand in any version, and its text must not be taken for theirs."""
    folder = course.earlier_releases(assignment) / digest(notebook)[:16]
    write_whole(folder / f"{name}.ipynb", notebook.encode())


def _leaks(grader: Grader) -> Iterator[str]:
    """Everything in the source's folder is released, a forgotten export or duplicate too."""
    course = grader.course
    for name, path in course.files_in(course.release(grader.assignment)).items():
        if marker := _MARKER.search(path.read_bytes()):
            typo = f"Check the spelling and the place of its marker {marker[0].decode()!r}."
            remedy = typo if path.suffix == ".ipynb" else "Move it out of that folder."
            yield f"{name} holds solutions or hidden tests. {remedy}"
    for cell in (cell for master in grader.masters if master.is_exam for cell in master.cells):
        if cell.kind == "code" and "cm.check(" in cell.released:
            yield (
                f"This is an exam, and cm.check in {cell.name or 'one of its cells'} would say "
                "which answer is right. Put it between the markers of hidden tests."
            )
    for one, other in combinations(grader.masters, 2):
        if one.graded and _tests(one) == _tests(other):
            yield f"{one.file_name} and {other.file_name} set the same exercises. Remove one."


def _tests(master: Master) -> list[tuple[str, str, str]]:
    return [(cell.name, cell.question, cell.source) for cell in master.graded]


def _faults(grader: Grader) -> Iterator[str]:
    """The source must run and earn every automatic point, and the blank must earn none."""
    try:
        solved, blank = _rehearse(grader, lambda: grader.sandbox(fall_back=False))
    except NoConfinement:
        solved, blank = _rehearse(grader, NoSandbox)  # All this code is the instructor's own.
    errors = {each.master: each.error for each in solved.errors}
    for each in solved.errors:
        if not (each.master and (each.master.steps or _may_fail(each.master))):
            yield (
                f"{each.label} of {each.notebook} fails: {each.error}\n"
                "    If it is meant to fail, give it the tag raises-exception."
            )
    for master in grader.masters:
        for cell in master.cells:
            stub = cell.role is Role.ANSWER and cell.kind == "code" and not _may_fail(cell)
            if stub and (error := syntax_error(cell.released)):
                yield (
                    f"Without its solution, the cell {cell.name} is not valid Python: {error}\n"
                    "    Put a docstring or `...` above ### BEGIN SOLUTION."
                )
            if not cell.steps:
                continue
            mark = solved.record.marks[master.name][cell.name]
            # A function that has no source was proved when it was drawn.
            if mark.status is not ItemStatus.PASSED and not (mark.drawn and not mark.drawn.right):
                why = as_text(mark.verdict) if mark.verdict else errors.get(cell) or mark.detail
                yield f"Your own answer fails the test {cell.name}: {why}"
            if points := blank.record.marks[master.name][cell.name].points:
                yield (
                    f"A blank notebook earns {count(points)} from the test {cell.name}. "
                    "Make it test an answer, or set its points to 0."
                )


def _rehearse(grader: Grader, make_sandbox: Callable[[], Sandbox]) -> list[Rehearsal]:
    """The source, and then the blank."""
    release = grader.course.release(grader.assignment)
    solved = {master.file_name: _solved(grader, master) for master in grader.masters}
    with closing(make_sandbox()) as sandbox:
        sandbox.prepare()
        return [
            grader.rehearse(each, sandbox) for each in (solved, {n: release / n for n in solved})
        ]


def _solved(grader: Grader, master: Master) -> Path:
    """The source, or a copy that has sat its own paper, since graded code can reach no key."""
    source = grader.course.source(grader.assignment) / master.file_name
    if not (keys := master.keys):
        return source
    notebook, variant = nbformat.read(source, as_version=4), Variant("instructor", keys.current)
    released = {cell.name: cell.released for cell in master.cells}
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        cell.outputs = []
        if "draft_paper(" in cell.source:
            cell.source = released.get(cell.metadata.get("nbgrader", {}).get("grade_id"), "")
            cell.outputs = [
                {"output_type": "stream", "name": "stdout", "text": variant.line(OPENED)}
            ]
        for name in questions_in(cell.source, "answer"):
            if key := keys.key(variant, name):
                cell.source = cell.source.replace(
                    f'{name} = paper.answer("{name}")', as_answer(name, key)
                )
    copy = grader.course.release(grader.assignment).with_name(f"solved {master.file_name}")
    copy.write_text(json.dumps(notebook), encoding="utf-8")
    return copy


def _may_fail(cell: MasterCell) -> bool:
    return "raises-exception" in cell.node.metadata.get("tags", ())


@contextmanager
def _drafted(course: Course, assignment: str, *, trial: bool) -> Iterator[Course]:
    """The same course, released into a scratch folder. A trial has a scratch gradebook too."""
    with TemporaryDirectory(prefix="cmlearn-draft-") as folder:
        layout = CourseDirectory(
            config=course.config,
            root=str(course.root),
            db_url=f"sqlite:///{folder}/gradebook.db" if trial else course.layout.db_url,
            assignment_id=assignment,
            notebook_id="*",
            student_id_exclude="",
            release_directory=f"{folder}/release",
        )
        draft = Course(course.config, layout)
        draft.settings = course.settings
        if trial:
            create_gradebook(draft)
        _generate(draft, assignment)
        yield draft


def _generate(draft: Course, assignment: str) -> None:
    errors = BufferingHandler(capacity=1000)
    quiet = logging.Logger("nbgrader", logging.ERROR)
    quiet.addHandler(errors)
    try:
        GenerateAssignment(draft.layout, config=draft.config, log=quiet, force=True).start()
    except NbGraderException as failure:
        check_path(draft.source(assignment))
        # nbgrader logs the traceback, and raises something general.
        logged = (record.getMessage().strip() for record in errors.buffer)
        causes = (text.rpartition("\n")[2] for text in logged if text.startswith("Traceback"))
        cause = str(next(causes, failure)).removeprefix("cmlearn.errors.UserError: ")
        raise UserError(f"{assignment} was not released. {cause}") from None


def _stamp(course: Course, assignment: str) -> Path:
    return course.state / "released" / f"{assignment}.txt"


def _version(course: Course, assignment: str) -> list[str]:
    """Digests of the source, and of the gradebook's tests if any: a restored one has old ones."""
    files = course.files_in(course.source(assignment))
    with course.gradebook() as gradebook:
        tests = sorted(
            f"{notebook.name} {cell.name} {cell.checksum}"
            for each in gradebook.assignments
            if each.name == assignment
            for notebook in each.notebooks
            for cell in notebook.source_cells
        )
    source = digest(*files, *files.values(), *own_files(course.root))
    return [source, *([digest(*tests)] if tests else [])]
