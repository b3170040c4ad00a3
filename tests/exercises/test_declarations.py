"""Every declared mistake is caught, and called by its own name."""

import math
from dataclasses import replace
from types import SimpleNamespace

from cmlearn import exercises
from cmlearn.checking.functions import FindTheBug, Implement
from cmlearn.checking.values import Calculate, Choose, Construct
from cmlearn.checking.verdict import Status
from tests.lessons.notebooks import every_exercise, every_lesson, grading, master


def guarded(behaviour):
    """As a learner would write it, with 0.0 where it cannot be computed."""

    def answer(*arguments):
        try:
            value = behaviour(*arguments)
        except (ArithmeticError, ValueError, IndexError):
            return 0.0
        return 0.0 if value is None or (isinstance(value, float) and math.isnan(value)) else value

    return answer


@every_lesson
def test_exercises_are_declared_in_the_lessons_order(lesson):
    declared = [exercise.name for exercise in exercises.of_lesson(lesson)]
    cells = [grading(cell).get("grade_id") for cell in master(lesson).cells]
    assert declared == [name for name in cells if name in declared]


@every_exercise()
def test_there_is_a_hint(lesson, exercise):
    assert exercise.hints


@every_exercise(Implement)
def test_each_mistaken_function_is_named(lesson, exercise):
    assert exercise.mistakes
    unwatched = replace(exercise, off_limits=())
    for mistake in exercise.mistakes:
        for form in mistake.forms:
            verdict = unwatched.check(guarded(form))
            assert (verdict.status, verdict.misconception) == (Status.WRONG, mistake.name)
            assert verdict.counterexample.expected != verdict.counterexample.actual


@every_exercise(FindTheBug)
def test_the_planted_bug_is_shown_but_not_explained(lesson, exercise):
    unwatched = replace(exercise, off_limits=())
    verdict = unwatched.check(exercise.faulty)
    assert (verdict.status, verdict.misconception) == (Status.NOT_ATTEMPTED, None)
    assert verdict.counterexample


@every_exercise(Calculate)
def test_each_mistaken_number_is_named(lesson, exercise):
    assert exercise.mistakes
    assert exercise.tells_mistakes_apart()
    for mistake in exercise.mistakes:
        for form in mistake.forms:
            number = form(SimpleNamespace(**exercise.given))
            assert exercise.check(number).misconception == mistake.name


@every_exercise(Choose)
def test_one_option_is_right_and_the_rest_are_named(lesson, exercise):
    verdicts = [exercise.check(letter) for letter in exercise.options]
    assert sum(verdict.passed for verdict in verdicts) == 1
    assert all(verdict.passed or verdict.misconception for verdict in verdicts)


@every_exercise(Construct)
def test_an_empty_example_is_refused_in_words(lesson, exercise):
    for filler in (0, 1, -1, "", [], [0], [1, 0], None):
        assert exercise.check(dict.fromkeys(exercise.fields, filler)).status is Status.WRONG
