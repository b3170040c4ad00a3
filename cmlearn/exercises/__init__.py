"""The course's exercises, declared as data: one module a lesson, named after it."""

from difflib import get_close_matches
from functools import cache
from importlib import import_module
from typing import Any

from cmlearn.checking.exercise import Exercise
from cmlearn.checking.values import Calculate, Numbers
from cmlearn.checking.written import Guess, Written
from cmlearn.syllabus import LESSONS, Lesson


@cache
def _declared(lesson: Lesson, kind: type) -> dict[str, Any]:
    module = import_module(f"{__name__}.{lesson.topic}")
    return {name: value for name, value in vars(module).items() if isinstance(value, kind)}


def of_lesson(lesson: Lesson) -> tuple[Exercise, ...]:
    """The exercises that the lesson's module declares, in their order there."""
    return tuple(_declared(lesson, Exercise).values())


def written_of(lesson: Lesson) -> tuple[Written, ...]:
    return tuple(_declared(lesson, Written).values())


def guesses_of(lesson: Lesson) -> dict[str, Guess]:
    return _declared(lesson, Guess)


def questions_of(lesson: Lesson) -> tuple[Exercise | Written, ...]:
    return (*of_lesson(lesson), *written_of(lesson))


def find_written(name: object) -> Written | None:
    written = (question for lesson in LESSONS for question in written_of(lesson))
    return next((question for question in written if question.name == name), None)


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
