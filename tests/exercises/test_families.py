"""Every family: on a few seeds, and on 1,000 among the slow tests."""

import re
from hashlib import sha256

import pytest

import cmlearn as cm
from cmlearn import exercises
from cmlearn.checking.functions import FindTheBug
from cmlearn.checking.values import Calculate, Choose
from cmlearn.exercises import families
from cmlearn.exercises.misconceptions import CATALOGUE, misconception_behind
from cmlearn.syllabus import LESSONS
from tests.lessons.notebooks import master

FEW, MANY = 20, 1_000


def wrong_answers(problem):
    """Each named mistake, and an answer that makes it."""
    exercise = problem.exercise
    if isinstance(exercise, Choose):
        options = exercise.options.items()
        return [(o.misconception, letter) for letter, o in options if o.misconception]
    if isinstance(exercise, Calculate):
        return [(m.name, form(None)) for m in exercise.mistakes for form in m.forms]
    return []


@pytest.mark.parametrize("seeds", [FEW, pytest.param(MANY, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", cm.problems())
def test_one_answer_is_right_and_each_mistake_is_told_apart(name, seeds):
    revealed, judged = set(), set()
    for seed in range(seeds):
        problem = cm.problem(name, seed)
        revealed |= {misconception_behind(mistake) for mistake in problem.mistakes}
        words = re.sub(
            r"data:image[^)]*|```.*?```", "", problem.prompt + problem.solution, flags=re.S
        )
        assert not re.search(r"\b(nan|inf|None)\b|np\.float|\d\.\d{7}", words), seed
        if isinstance(problem.exercise, FindTheBug):
            if problem.exercise.starter in judged or (judged and seeds == FEW):
                continue
            judged.add(problem.exercise.starter)
            assert not problem.check(problem.exercise.faulty).passed, seed
        assert problem.check(problem.answer).passed, seed
        for mistake, answer in wrong_answers(problem):
            verdict = problem.check(answer)
            assert (verdict.passed, verdict.misconception) == (False, mistake), seed
    found, declared = {each.name for each in revealed if each}, set(families.find(name).reveals)
    assert found == declared if seeds == MANY else found <= declared


@pytest.mark.parametrize("name", cm.problems())
def test_a_seed_fixes_the_problem_and_others_change_it(name):
    assert cm.problem(name, 10**30).prompt == cm.problem(name, 10**30).prompt
    in_one_form = {families.find(name).problem(seed, form=1).prompt for seed in range(20)}
    assert len(in_one_form) > 5


@pytest.mark.parametrize(
    ("name", "seed", "digest"),
    [
        ("count_one_outcome", 0, "19c439ab6a71"),
        ("lay_out_a_matrix", 1, "799beeb7b5b9"),
        ("rate_from_counts", 2**31 + 7, "28586203ee5a"),
        ("raise_the_threshold", 3, "a6d269ed5f75"),
        ("chance_after_a_result", 10**30, "9226aa05ee36"),
        ("f_score", 5, "241e05c44345"),
        ("curves_that_cross", 6, "c891061eb099"),
        ("kappa_from_counts", 7, "3664cb57112c"),
    ],
)
def test_a_seed_gives_the_same_problem_on_every_platform(name, seed, digest):
    """An exam is set on one machine and marked on another. New wording needs a new digest."""
    problem = cm.problem(name, seed)
    words = re.sub(r"data:image[^)]*", "", problem.prompt + problem.solution)
    assert sha256(words.encode()).hexdigest()[:12] == digest


def test_no_family_has_the_name_of_another_or_of_an_exercise():
    names = [each.name for lesson in LESSONS for each in exercises.of_lesson(lesson)]
    assert len({*names, *cm.problems()}) == len(names) + len(cm.problems())


def test_each_misconception_leads_to_a_passage_and_a_widget():
    text = {lesson: "\n".join(c.source for c in master(lesson).cells) for lesson in LESSONS}
    for entry in CATALOGUE:
        assert f"## {entry.cure.heading}\n" in text[entry.cure.lesson], entry.name
        assert entry.cure.widget in cm.widgets.__all__


def test_a_mistake_belongs_to_one_misconception():
    names = [name for e in CATALOGUE for name in (e.name, *e.forms.split("; ")) if name]
    assert len(names) == len(set(names))
