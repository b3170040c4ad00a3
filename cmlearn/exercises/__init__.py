"""The course's exercises, declared as data: one module a lesson, named after it."""

from difflib import get_close_matches
from functools import cache
from importlib import import_module

from cmlearn.checking.exercise import Exercise
from cmlearn.checking.values import Calculate, Numbers
from cmlearn.syllabus import LESSONS, Lesson


@cache
def of_lesson(lesson: Lesson) -> tuple[Exercise, ...]:
    """The exercises that the lesson's module declares, in their order there."""
    module = import_module(f"{__name__}.{lesson.topic}")
    return tuple(value for value in vars(module).values() if isinstance(value, Exercise))


def find(name: str) -> Exercise:
    known = []
    for lesson in LESSONS:
        for exercise in of_lesson(lesson):
            if exercise.name == name:
                return exercise
            known.append(exercise.name)
    raise no_such_exercise(name, known)


def resolve(exercise: str | Exercise, given: Numbers | None = None) -> Exercise:
    """The exercise that a call of `cm.check` means, in a notebook and in the grader alike."""
    found = exercise if isinstance(exercise, Exercise) else find(exercise)
    return (
        found.with_numbers(given) if given is not None and isinstance(found, Calculate) else found
    )


def no_such_exercise(name: object, known: list[str]) -> ValueError:
    close = get_close_matches(name, known, n=1) if isinstance(name, str) else []
    advice = f"Did you mean {close[0]!r}?" if close else 'Give its name in quotes, as in "recall".'
    return ValueError(f"There is no exercise called {name!r}. {advice}")
