"""Every mutant of a model solution that behaves differently is rejected."""

from cmlearn.checking import calling
from cmlearn.checking.functions import Implement, answered_cases
from cmlearn.checking.plain import same
from tests.exercises.mutants import mutants
from tests.lessons.notebooks import answer_in, cell_named, every_exercise, master


def behaviour(function, cases):
    return [[outcome.kind, outcome.value] for outcome in calling.run_cases(function, cases)]


def further_cases(exercise):
    """Ten times what a check tries, from other seeds."""
    for seed in range(100, 110):
        yield from (case for case, _ in answered_cases(exercise, seed))


@every_exercise(Implement)
def test_only_equivalent_mutants_pass(lesson, exercise, monkeypatch):
    monkeypatch.setattr(calling, "CPU_SECONDS", 1)
    monkeypatch.setattr(type(exercise), "_explain", lambda *_: None)  # only the verdict matters
    source = cell_named(master(lesson), exercise.name).source.split("\n### BEGIN SOLUTION\n")[-1]
    cases = list(further_cases(exercise))
    model = behaviour(answer_in(source, lesson, exercise.name), cases)

    rejected = 0
    for mutant in mutants(source):
        function = answer_in(mutant, lesson, exercise.name)
        verdict = exercise.check(function)
        if verdict and verdict.passed:
            assert same(behaviour(function, cases), model), mutant
        else:
            rejected += 1
    assert rejected
