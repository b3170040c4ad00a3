"""The course's exercises, declared as data: one module a lesson, named after it."""

from difflib import get_close_matches
from functools import cache
from importlib import import_module
from importlib.util import find_spec

from cmlearn.checking.exercise import Exercise
from cmlearn.syllabus import LESSONS, Lesson


@cache
def of_lesson(lesson: Lesson) -> tuple[Exercise, ...]:
    module = f"{__name__}.{lesson.name[3:].replace('-', '_')}"
    return import_module(module).EXERCISES if find_spec(module) else ()


def locate(name: str) -> tuple[Lesson, Exercise]:
    """An exercise, and the lesson that it is in."""
    names = []
    for lesson in LESSONS:
        for exercise in of_lesson(lesson):
            if exercise.name == name:
                return lesson, exercise
            names.append(exercise.name)
    close = get_close_matches(str(name), names, n=1)
    advice = f"Did you mean {close[0]!r}?" if close else 'Give its name in quotes, as in "recall".'
    raise ValueError(f"There is no exercise called {name!r}. {advice}")


def find(name: str) -> Exercise:
    return locate(name)[1]
