"""Reading the masters and lessons in tests."""

import re
from functools import cache
from types import SimpleNamespace

import nbformat
import pytest

from cmlearn import exercises
from cmlearn.bundled import MASTERS
from cmlearn.syllabus import LESSONS

every_lesson = pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.name)


def every_exercise(kind=object):
    pairs = [
        pytest.param(lesson, exercise, id=exercise.name)
        for lesson in LESSONS
        for exercise in exercises.of_lesson(lesson)
        if isinstance(exercise, kind)
    ]
    return pytest.mark.parametrize(("lesson", "exercise"), pairs)


def read(folder, lesson):
    return nbformat.read(folder / lesson.notebook, as_version=4)


@cache
def master(lesson):
    return read(MASTERS, lesson)


def grading(cell):
    return cell.metadata.get("nbgrader", {})


def cell_named(notebook, grade_id):
    (cell,) = (cell for cell in notebook.cells if grading(cell).get("grade_id") == grade_id)
    return cell


def answer_in(source, lesson, name):
    """What an answer cell defines when nothing but the set-up cell has run before it."""
    namespace = {}
    exec(cell_named(master(lesson), "setup").source, namespace)
    exec(source, namespace)
    return namespace[name]


def variables_of(lesson_name, cell_id):
    """What one of a master's own code cells defines."""
    (lesson,) = (lesson for lesson in LESSONS if lesson.name == lesson_name)
    (cell,) = (cell for cell in master(lesson).cells if cell.id == cell_id)
    namespace = {}
    exec(f"{cell_named(master(lesson), 'setup').source}\n{cell.source}", namespace)
    return SimpleNamespace(**namespace)


def assert_prose_says(lesson_name, *claims):
    """Each claim is a phrase whose numbers the test has computed."""
    (lesson,) = (lesson for lesson in LESSONS if lesson.name == lesson_name)
    cells = [cell.source for cell in master(lesson).cells if cell.cell_type == "markdown"]
    cells += [guess.why for guess in exercises.guesses_of(lesson).values()]
    prose = re.sub(r"\s+", " ", " ".join(cells).replace("*", ""))
    assert [claim for claim in claims if claim not in prose] == []
