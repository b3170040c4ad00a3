"""Make the students' version of an assignment from its source, with nbgrader."""

import logging
import shutil
from logging.handlers import BufferingHandler
from pathlib import Path

from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory

from cmlearn.classroom.course import CONFIG, Course, digest, log
from cmlearn.errors import UserError
from cmlearn.files import write_whole


def release(course: Course, assignment: str) -> None:
    """If the source has a mistake, the earlier release stays."""
    stamp = _stamp(course, assignment)
    stamp.unlink(missing_ok=True)
    draft = _generate(course, assignment)
    target = course.release(assignment)
    for notebook in target.glob("*.ipynb"):
        kept = course.earlier_releases(assignment) / digest(notebook)[:16] / notebook.name
        write_whole(kept, notebook.read_bytes())
    shutil.rmtree(target, ignore_errors=True)
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(draft, target)
    write_whole(stamp, _version(course, assignment).encode())


def release_if_changed(course: Course, assignment: str) -> None:
    """So that a corrected test is never left out of grading."""
    stamp = _stamp(course, assignment)
    current = stamp.exists() and stamp.read_text() == _version(course, assignment)
    if not current or not any(course.release(assignment).glob("*.ipynb")):
        log.warning("Bringing release/%s up to date with its source.", assignment)
        release(course, assignment)


def _generate(course: Course, assignment: str) -> Path:
    layout = CourseDirectory(
        config=course.config,
        root=str(course.root),
        db_url=course.layout.db_url,
        assignment_id=assignment,
        notebook_id="*",
        student_id_exclude="",
        release_directory=str(course.state.relative_to(course.root) / "draft"),
    )
    errors = BufferingHandler(capacity=1000)
    quiet = logging.Logger("nbgrader", logging.ERROR)
    quiet.addHandler(errors)
    try:
        GenerateAssignment(layout, config=course.config, log=quiet, force=True).start()
    except NbGraderException as failure:
        raise UserError(f"{assignment} was not released. {_cause(errors) or failure}") from None
    return Path(layout.format_path(layout.release_directory, ".", assignment))


def _cause(errors: BufferingHandler) -> str:
    """nbgrader logs the traceback, and raises something general."""
    messages = (record.getMessage().strip() for record in errors.buffer)
    traceback = next((message for message in messages if message.startswith("Traceback")), "")
    return traceback.rpartition("\n")[2]


def _stamp(course: Course, assignment: str) -> Path:
    return course.state / "released" / f"{assignment}.txt"


def _version(course: Course, assignment: str) -> str:
    files = course.files_in(course.source(assignment))
    return digest(*files, *files.values(), course.root / CONFIG)
