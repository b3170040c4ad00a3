"""Which problem comes next: the one that is worth most to this learner now."""

from collections.abc import Sequence
from datetime import date
from functools import cache
from random import Random

from cmlearn import exercises
from cmlearn.checking.problems import Family
from cmlearn.exercises import families
from cmlearn.syllabus import LESSONS, Lesson
from cmlearn.tutor.journal import Event, Events
from cmlearn.tutor.learner import SUSPECTED, Learner, Standing
from cmlearn.tutor.questions import CodeQuestion, Question, ask

_DRAWS = 24  # The most problems that are drawn to choose one.
# A problem is worth the chance that it shows a misconception, plus one of these.
_WORTH = {
    Standing.SHAKY: 0.06,
    Standing.UNTRIED: 0.006,
    Standing.LEARNING: 0.003,
    Standing.MASTERED: 0.0003,
}
_WORTH_WHEN_DUE = 0.25
_RECENT = 6  # problems
_SITTING = 1_800  # seconds


@cache
def lesson_of() -> dict[str, Lesson]:
    """By the name of a family."""
    return {family.name: lesson for lesson in LESSONS for family in families.of_lesson(lesson)}


def has_begun(lesson: Lesson, events: Events) -> bool:
    return any(
        (event, each.name) in events for each in exercises.of_lesson(lesson) for event in Event
    )


def next_question(
    pool: Sequence[Family],
    learner: Learner,
    asked: Sequence[Question],
    now: float,
    chance: Random,
    aim: str = "",
) -> Question:
    """`asked` holds the round's questions so far, and `aim` a misconception to keep to."""
    today = date.fromtimestamp(now)
    recent = [question.family for question in reversed(asked[-_RECENT:])]

    # The latest lesson counts twice, so that lessons take turns.
    recent_lessons = [lesson_of()[name] for name in recent + recent[:1]]
    suspected = {entry.name for entry in learner.misconceptions}

    def worth(family: Family, tested: Sequence[str], story: str = "") -> float:
        skill = learner.skills[family.name]
        # Where a misconception explains a miss, it alone decides when to come back.
        is_explained = skill.standing is Standing.SHAKY and suspected.intersection(family.reveals)
        total = _WORTH[Standing.LEARNING if is_explained else skill.standing]
        if skill.is_due(today):
            total += _WORTH_WHEN_DUE + skill.chance_forgotten(today)
        total += sum(_worth_testing(name, learner, now, story, name == aim) for name in tested)
        if family.name in recent:
            total *= min(1, (recent.index(family.name) + 1) / min(len(pool), _RECENT)) ** 4
        return total * 0.7 ** recent_lessons.count(lesson_of()[family.name])

    # One problem tests only some of what its family can reveal, so the best are drawn and compared.
    hopes = {each: worth(each, each.reveals) * chance.uniform(0.9, 1) for each in pool}
    drawn: dict[Question, float] = {}
    for _ in range(_DRAWS):
        family = max(hopes, key=hopes.__getitem__)
        if drawn and max(drawn.values()) >= hopes[family]:
            break
        question = fresh_question(family, chance)
        # Whoever cannot find a bug shows no mistake by name.
        tested = () if isinstance(question, CodeQuestion) else question.tested
        is_repeat = any(question.problem.prompt == each.problem.prompt for each in asked)
        is_astray = aim and aim not in tested
        drawn[question] = 0 if is_repeat or is_astray else worth(family, tested, question.story)
        hopes[family] *= 0.75
    return max(drawn, key=drawn.__getitem__)


def fresh_question(family: Family, chance: Random) -> Question:
    return ask(family.name, family.problem(chance.randrange(10**9)))


def _worth_testing(name: str, learner: Learner, now: float, story: str, is_aim: bool) -> float:
    """A mistake comes back in another story, and not while its diagnosis is fresh in the mind."""
    belief = 10 if is_aim else learner.beliefs[name]
    if name not in learner.last_tested:
        return belief
    place = learner.last_tested[name]
    last, since = learner.answers[place], len(learner.answers) - 1 - place
    # One that keeps coming up waits longer each time: more of the same will not cure it today.
    wait = 0 if is_aim or belief < SUSPECTED else 2 * learner.times_shown[name] ** 2
    if last.family and since < wait and now - last.at < _SITTING:
        return 0
    return belief * (0.3 if story == last.story != "" else 1)
