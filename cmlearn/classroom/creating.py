"""Make a new course from the masters."""

import ast
import re
import secrets
from collections.abc import Mapping
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

import nbformat
from nbformat import NotebookNode

from cmlearn import exercises
from cmlearn.bundled import MASTERS
from cmlearn.checking.values import Calculate
from cmlearn.classroom.course import CONFIG, SEED, Course, check_path
from cmlearn.classroom.gradebook.database import create_gradebook, guarded
from cmlearn.classroom.notebooks.masters import stub_config
from cmlearn.classroom.notebooks.parsing import SELF_STUDY, START_ASSIGNMENT
from cmlearn.classroom.notebooks.syntax import parse
from cmlearn.classroom.releasing import hand_out
from cmlearn.errors import UserError
from cmlearn.syllabus import LESSONS, Lesson


def create_course(folder: Path, lessons: tuple[Lesson, ...] = LESSONS) -> None:
    """It is built aside and then moved in, so that an interruption leaves no half of a course."""
    folder = folder.resolve()
    check_path(folder)
    for name in (CONFIG, SEED, "gradebook.db", "source", "release", "backups", ".cmlearn"):
        if (folder / name).exists():
            raise UserError(f"{folder} already has {name}, so nothing was changed. Name a new one.")
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".new-", dir=folder) as draft:
        course = _empty_course(Path(draft), name=folder.name)
        with guarded(course):
            for lesson in lessons:
                _add(course, lesson)
        for part in Path(draft).iterdir():
            part.rename(folder / part.name)
    (folder / course.layout.submitted_directory).mkdir(exist_ok=True)


def _empty_course(folder: Path, name: str) -> Course:
    stubs = (
        f"c.ClearSolutions.{key} = {value!r}" for key, value in stub_config().ClearSolutions.items()
    )
    config = Template(Path(__file__).with_name("nbgrader_config.txt").read_text()).substitute(
        course_id=repr(re.sub(r"[^\w.-]+", "-", name)), stubs="\n".join(stubs)
    )
    (folder / CONFIG).write_text(config, encoding="utf-8")
    (folder / SEED).touch(0o600)
    (folder / SEED).write_text(f"{secrets.token_hex(32)}\n")
    course = Course.around(folder)
    create_gradebook(course)
    return course


def _add(course: Course, lesson: Lesson) -> None:
    notebook = nbformat.read(MASTERS / lesson.notebook, as_version=4)
    notebook.cells = [c for c in notebook.cells if SELF_STUDY not in c.metadata.get("tags", ())]
    named = {c.metadata.nbgrader.grade_id: c for c in notebook.cells if "nbgrader" in c.metadata}
    named["setup"].source += f"\n\n{START_ASSIGNMENT}"
    for exercise in exercises.of_lesson(lesson):
        if isinstance(exercise, Calculate):
            given = exercise.draw_numbers(course.seed_for("numbers", exercise.name))
            _set_numbers(named[exercise.name], given)
            _pass_numbers(named[f"{exercise.name}-check"], exercise.name, given)
    course.source(lesson.name).mkdir(parents=True)
    nbformat.write(notebook, course.source(lesson.name) / lesson.notebook)
    # The package's own tests prove its lessons, which saves a run of each here.
    hand_out(course, lesson.name)


def _set_numbers(answer: NotebookNode, given: Mapping[str, object]) -> None:
    lines = answer.source.split("\n")
    assignments = {
        ast.unparse(statement.targets[0]): statement.value
        for statement in reversed(parse(answer.source))
        if isinstance(statement, ast.Assign)
    }
    for name, number in given.items():
        old = assignments[name]
        line = lines[old.lineno - 1]
        lines[old.lineno - 1] = f"{line[: old.col_offset]}{number!r}{line[old.end_col_offset :]}"
    answer.source = "\n".join(lines)


def _pass_numbers(test: NotebookNode, name: str, given: Mapping[str, object]) -> None:
    call = f'cm.check("{name}", {name}'
    test.source = test.source.replace(call, f"{call}, given={given!r}".replace("'", '"'))
