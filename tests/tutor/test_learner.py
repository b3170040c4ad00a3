from datetime import date, datetime, timedelta

import pytest

from cmlearn.tutor.journal import Answer
from cmlearn.tutor.learner import Learner, Standing

SWAP = "precision and recall swapped"
MONDAY = date(2027, 1, 4)


def answer(day=0, right=True, hour=12, **more):
    at = datetime(2027, 1, 4, hour) + timedelta(day)
    return Answer(at.timestamp(), "family", right, tested=(SWAP,), **more)


def skill(*answers):
    return Learner(answers).skills["family"]


@pytest.mark.parametrize(
    ("answers", "standing"),
    [
        ([], Standing.UNTRIED),
        ([answer()] * 2, Standing.LEARNING),
        ([answer()] * 3, Standing.MASTERED),
        ([answer(), answer(day=1)], Standing.MASTERED),
        ([answer(day, helped=True) for day in range(5)], Standing.SHAKY),
        ([answer(), answer(1), answer(2, right=False)], Standing.SHAKY),
        ([answer(), answer(1, right=False), answer(2)], Standing.LEARNING),
    ],
)
def test_mastery_takes_a_run_of_unaided_first_tries(answers, standing):
    assert skill(*answers).standing is standing


def test_a_miss_late_at_night_is_due_the_next_morning():
    missed = skill(answer(right=False, hour=23))
    assert not missed.is_due(MONDAY)
    assert missed.is_due(MONDAY + timedelta(1))


def test_reviews_that_go_well_grow_further_apart():
    days = [0]
    for _ in range(3):
        reviewed = skill(*map(answer, days))
        days.append(next(day for day in range(999) if reviewed.is_due(MONDAY + timedelta(day))))
    assert 1 < days[1] < days[2] - days[1] < days[3] - days[2]


def test_a_misconception_stays_until_unaided_answers_clear_it():
    learner = Learner([answer(right=False, showed=SWAP)] * 9)
    for later in (answer(helped=True), answer(right=False), answer()):
        learner.note(later)
        assert [entry.name for entry in learner.misconceptions] == [SWAP]
    learner.note(answer())
    assert learner.misconceptions == []
