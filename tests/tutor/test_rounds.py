import time
from itertools import pairwise
from pathlib import Path
from statistics import mean

import pytest

import cmlearn as cm
from benchmarks import practice as simulation
from cmlearn import exercises
from cmlearn.exercises import families
from cmlearn.exercises.misconceptions import CATALOGUE
from cmlearn.syllabus import LESSONS
from cmlearn.tutor import journal
from cmlearn.tutor.choosing import lesson_of
from cmlearn.tutor.journal import Answer, Event
from cmlearn.tutor.rounds import FinalTest, Round
from tests.tutor.practising import answer_rightly, letter, play

SWAP = "precision and recall swapped"


def begin(*numbers):
    for number in numbers:
        journal.record(Event.SOLVED, exercises.of_lesson(LESSONS[number - 1])[0].name)


def skipped(round_):
    return play(round_, lambda _: None)


def lessons_of(questions):
    return [lesson_of()[question.family].number for question in questions]


def saved():
    return journal.answers(journal.read(Path()))


def test_a_round_keeps_to_the_lessons_that_are_begun_and_mixes_them():
    assert set(lessons_of(skipped(Round(seed=0)))) == {1}
    begin(1, 2, 3)
    questions = skipped(Round(seed=0))
    assert set(lessons_of(questions)) == {1, 2, 3}
    assert sum(a != b for a, b in pairwise(lessons_of(questions))) >= 7
    assert all(a.family != b.family for a, b in pairwise(questions))
    assert saved() == []


def test_a_lesson_that_is_asked_for_need_not_be_begun():
    assert lessons_of(skipped(Round([3], 4))) == lessons_of(skipped(Round(3, 4))) == [3] * 4


@pytest.mark.parametrize("seed", range(5))
def test_a_mistake_comes_back_soon_but_not_at_once_and_in_another_story(seed):
    begin(1, 2, 3)
    first = Round(mistake="recall instead of precision", seed=seed)
    missed = first.turn.question
    first.pick(letter(missed, showing=SWAP))
    again = next(q for q in play(Round(count=5, seed=seed))[2:] if SWAP in q.tested)
    assert again.story != missed.story


def test_after_a_week_away_what_is_due_comes_first():
    begin(1, 2, 3)
    reviewed = [families.of_lesson(lesson)[0].name for lesson in LESSONS[:3]]
    for name in reviewed:
        journal.remember(Answer(time.time() - 7 * 86_400, name, True))
    assert "3 due" in cm.progress().summary
    assert {question.family for question in play(Round(count=3, seed=0))} == set(reviewed)
    assert cm.progress().summary.endswith("Practice: 3 mastered.")


def test_only_the_first_try_counts():
    round_ = Round(mistake=SWAP, seed=0)
    round_.pick(letter(round_.turn.question, right=False))
    answer_rightly(round_)
    round_.go_on()
    round_.hint()
    answer_rightly(round_)
    round_.go_on()
    round_.give_up()
    assert [(a.right, a.helped) for a in saved()] == [(False, False), (True, True), (False, False)]
    assert not any(turn.scores for turn in round_.turns)


def test_every_misconception_can_be_practised_by_name():
    revealed = {
        name for lesson in LESSONS for f in families.of_lesson(lesson) for name in f.reveals
    }
    for entry in CATALOGUE:
        if entry.name in revealed:
            questions = skipped(Round(count=2, mistake=entry.name, seed=0))
            assert any(entry.name in question.tested for question in questions), entry.name


@pytest.mark.parametrize(
    "arguments",
    [{"lessons": each} for each in ([], [0], [99], "2", [True], 2.5)]
    + [{"count": each} for each in (0, 2.5, "3", 10**6)]
    + [{"mistake": "no such thing"}],
)
def test_bad_arguments_are_explained(arguments):
    with pytest.raises(ValueError, match=r"by number|number of problems|nearest name"):
        cm.practice(**arguments)


def test_the_final_test_covers_every_lesson_afresh():
    first, second = play(FinalTest(seed=0), Round.go_on), FinalTest(seed=1)
    taught = [lesson.number for lesson in LESSONS if families.of_lesson(lesson)]
    assert sorted(lessons_of(first)) == sorted(taught * 2) != lessons_of(first)
    assert second.turn.question.problem.prompt not in {q.problem.prompt for q in first}


@pytest.mark.slow
def test_simulated_misconceptions_are_found_in_half_the_problems_of_a_random_order():
    aimed, at_random = (
        mean(simulation.simulate(kind, seed)[1] for seed in range(40))
        for kind in (Round, simulation.RandomOrder)
    )
    assert aimed <= at_random / 2
