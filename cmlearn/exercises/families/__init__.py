"""The families that generate problems: one module a lesson, named after it."""

from functools import cache
from importlib import import_module

from cmlearn.checking.problems import Family, Problem
from cmlearn.exercises import no_such_exercise
from cmlearn.syllabus import LESSONS, Lesson


@cache
def of_lesson(lesson: Lesson) -> tuple[Family, ...]:
    try:
        module = import_module(f"{__name__}.{lesson.topic}")
    except ModuleNotFoundError as error:
        if error.name != f"{__name__}.{lesson.topic}":
            raise
        return ()
    return tuple(value for value in vars(module).values() if isinstance(value, Family))


def find(name: str) -> Family:
    for lesson in LESSONS:
        for family in of_lesson(lesson):
            if family.name == name:
                return family
    raise no_such_exercise(name, problems())


def problems() -> list[str]:
    """The names of the families that generate problems, in the course's order."""
    return [family.name for lesson in LESSONS for family in of_lesson(lesson)]


def problem(name: str, seed: int = 0) -> Problem:
    """One problem of a family. The same seed gives the same problem, on every platform.

    >>> drawn = problem("rate_from_counts", seed=7)
    >>> drawn.check(drawn.answer).passed
    True
    """
    return find(name).problem(seed)
