"""Make a new course from the masters."""

import ast
import re
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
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
from cmlearn.classroom.grading.credit import Shares
from cmlearn.classroom.notebooks.masters import stub_config
from cmlearn.classroom.notebooks.own_code import own_files
from cmlearn.classroom.notebooks.parsing import SELF_STUDY, START_ASSIGNMENT
from cmlearn.classroom.notebooks.syntax import bound, parse
from cmlearn.classroom.releasing import hand_out, release
from cmlearn.errors import UserError
from cmlearn.files import write_whole
from cmlearn.syllabus import LESSONS, Lesson

_COURSE_ID = re.compile(r"^(c\.CourseDirectory\.course_id = ).*", re.MULTILINE)
_GIVEN = re.compile(r",\s*given=\{[^{}]*\}")


def create_course(folder: Path, lessons: tuple[Lesson, ...] = LESSONS) -> None:
    with _new_course(folder, _default_config(folder)) as course:
        Shares(on=True).save(course)
        for lesson in lessons:
            _add(course, lesson)


def renew_course(folder: Path, old_folder: Path) -> None:
    """Next year's: the settings, exercises and assignments, with a new seed and no students."""
    if not (old_folder / CONFIG).exists():
        raise UserError(f"{old_folder} is not a course's folder: it has no {CONFIG}.")
    old = Course.around(old_folder)
    config = (old.root / CONFIG).read_text(encoding="utf-8")
    config = _COURSE_ID.sub(lambda line: line[1] + _course_id(folder), config)
    kept = [*own_files(old.root), *old.root.glob("partial_credit.json")]
    beside = {path.relative_to(old.root): path for path in kept if path.is_relative_to(old.root)}
    with _new_course(folder, config, beside) as course:
        for path in old.files_in(old.sources).values():
            if not any(part.startswith(".") for part in path.relative_to(old.sources).parts):
                write_whole(course.sources / path.relative_to(old.sources), path.read_bytes())
        for assignment in course.assignments():
            for path in course.source(assignment).glob("*.ipynb"):
                notebook = nbformat.read(path, as_version=4)
                _redraw_numbers(course, notebook)
                nbformat.write(notebook, path)
            try:
                release(course, assignment)
            except UserError as error:
                raise UserError(str(error).replace(str(course.root), str(old.root))) from None


@contextmanager
def _new_course(folder: Path, config: str, beside: Mapping[Path, Path] = {}) -> Iterator[Course]:
    """It is built aside and then moved in, so that an interruption leaves no half of a course."""
    folder = folder.resolve()
    check_path(folder)
    for name in (CONFIG, SEED, "gradebook.db", "source", "release", "backups", ".cmlearn"):
        if (folder / name).exists():
            raise UserError(f"{folder} already has {name}, so nothing was changed. Name a new one.")
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".new-", dir=folder) as draft:
        for place, path in beside.items():
            write_whole(draft / place, path.read_bytes())
        course = _empty_course(Path(draft), config)
        with guarded(course):
            yield course
        for part in Path(draft).iterdir():
            if (folder / part.name).exists():
                raise UserError(f"{folder} already has {part.name}, so nothing was changed.")
        for part in Path(draft).iterdir():
            part.rename(folder / part.name)
    (folder / course.layout.submitted_directory).mkdir(exist_ok=True)


def _course_id(folder: Path) -> str:
    return repr(re.sub(r"[^\w.-]+", "-", folder.resolve().name))


def _default_config(folder: Path) -> str:
    stubs = (
        f"c.ClearSolutions.{key} = {value!r}" for key, value in stub_config().ClearSolutions.items()
    )
    return Template(Path(__file__).with_name("nbgrader_config.txt").read_text()).substitute(
        course_id=_course_id(folder), stubs="\n".join(stubs)
    )


def _empty_course(folder: Path, config: str) -> Course:
    (folder / CONFIG).write_text(config, encoding="utf-8")
    (folder / SEED).touch(0o600)
    (folder / SEED).write_text(f"{secrets.token_hex(32)}\n")
    course = Course.around(folder)
    places = course.gradebook_file, course.submissions, course.sources, course.release(".")
    for place in (*places, course.autograded(".", "."), course.feedback(".", ".")):
        if not (place and place.resolve().is_relative_to(folder)):
            raise UserError(
                f"The old {CONFIG} names {place or 'a database server'}, which both courses would "
                "share. Make its paths relative, and its gradebook a file, while you copy it."
            )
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


def _redraw_numbers(course: Course, notebook: NotebookNode) -> None:
    """Those of a lesson's calculations, where its cell still sets the numbers that its test has."""
    named = {c.metadata.get("nbgrader", {}).get("grade_id"): c for c in notebook.cells}
    for exercise in (each for lesson in LESSONS for each in exercises.of_lesson(lesson)):
        answer, test = named.get(exercise.name), named.get(f"{exercise.name}-check")
        if isinstance(exercise, Calculate) and answer and test and _GIVEN.search(test.source):
            given = exercise.draw_numbers(course.seed_for("numbers", exercise.name))
            if given.keys() <= bound(parse(answer.source)):
                _set_numbers(answer, given)
                test.source = _GIVEN.sub("", test.source)
                _pass_numbers(test, exercise.name, given)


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
