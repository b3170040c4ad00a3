"""A round of practice, and the final test: what is asked, and what counts."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from numbers import Integral
from random import Random

from cmlearn.checking.problems import Family
from cmlearn.checking.verdict import Status, Verdict
from cmlearn.exercises import families
from cmlearn.exercises.misconceptions import CATALOGUE, misconception_behind
from cmlearn.syllabus import LESSONS, Lesson
from cmlearn.tutor import journal
from cmlearn.tutor.choosing import fresh_question, has_begun, lesson_of, next_question
from cmlearn.tutor.evidence import shown_by
from cmlearn.tutor.journal import Answer
from cmlearn.tutor.learner import Learner
from cmlearn.tutor.questions import NotAnAnswer, Question

MAX_COUNT = 1_000
_TESTED_PER_LESSON = 2


@dataclass
class Turn:
    """A question, and what the learner has done with it."""

    question: Question
    typed: str
    picked: list[str] = field(default_factory=list)
    hints_seen: int = 0
    verdict: Verdict | None = None  # On the latest try.
    first_verdict: Verdict | None = None
    first_try: Answer | None = None
    is_over: bool = False  # It is answered rightly, or its solution is shown.

    @property
    def hints(self) -> tuple[str, ...]:
        """The edit that would mend the latest try comes last."""
        repair = [self.verdict.repair] if self.verdict and self.verdict.repair else []
        return (*self.question.problem.exercise.hints, *repair)

    @property
    def scores(self) -> bool:
        return bool(self.first_try and self.first_try.right and not self.first_try.helped)


class Round:
    title = "Practice"
    gives_help = True

    def __init__(
        self,
        lessons: Iterable[int] | int | None = None,
        count: int = 10,
        mistake: str | None = None,
        seed: int | None = None,
    ) -> None:
        if not _is_whole(count) or not 1 <= count <= MAX_COUNT:
            raise ValueError(f"count is the number of problems: from 1 to {MAX_COUNT:,}.")
        self.count, self.chance = count, Random(seed)
        self.lessons = None if lessons is None else _numbered(lessons)
        self.aim = "" if mistake is None else _misconception_named(mistake)
        self.begin()

    def begin(self) -> None:
        """Start from the journal as it is now, with whatever other notebooks have added."""
        self.folder = journal.notebook_folder()
        events = journal.read(self.folder)
        self.learner = Learner(journal.answers(events))
        self.begun = [lesson for lesson in LESSONS if has_begun(lesson, events)]
        self.pool = self._pool()
        self.turns: list[Turn] = []
        self.is_finished = False
        self.go_on()

    @property
    def turn(self) -> Turn:
        return self.turns[-1]

    def go_on(self) -> None:
        """To the next question, if there is one. One left unanswered counts for nothing."""
        if len(self.turns) == self.count:
            self.is_finished = True
        else:
            question = self._next()
            self.turns.append(Turn(question, question.starter))

    def pick(self, letter: str) -> None:
        question = self.turn.question
        self._take(question.problem.check(question.choices[letter].answer), letter)

    def submit(self, text: str) -> None:
        self.turn.typed = text
        self._take(self.turn.question.judge_typed(text))

    def hint(self) -> None:
        self.turn.hints_seen += 1

    def give_up(self) -> None:
        self._count(None)
        self.turn.is_over = True

    def _take(self, verdict: Verdict, letter: str = "") -> None:
        self.turn.picked.append(letter)
        self.turn.verdict, self.turn.is_over = verdict, verdict.passed
        if verdict.status is not Status.NOT_ATTEMPTED:
            self._count(verdict)

    def _count(self, verdict: Verdict | None) -> None:
        turn, question = self.turn, self.turn.question
        if turn.first_try:
            return
        turn.first_verdict = verdict
        turn.first_try = Answer(
            time.time(),
            question.family,
            right=bool(verdict and verdict.passed),
            helped=turn.hints_seen > 0,
            tested=question.tested,
            showed=shown_by(verdict),
            story=question.story,
        )
        self.learner.note(turn.first_try)
        journal.remember(turn.first_try)

    def _next(self) -> Question:
        asked = [turn.question for turn in self.turns]
        return next_question(self.pool, self.learner, asked, time.time(), self.chance, self.aim)

    def _pool(self) -> list[Family]:
        pool = _families_of(self.lessons or LESSONS)
        if not pool:
            raise ValueError("Those lessons have no problems to practise.")
        if entry := misconception_behind(self.aim):
            revealing = [family for family in pool if entry.name in family.reveals]
            reached = max([entry.cure.lesson, *self.begun, *(self.lessons or ())])
            within_reach = [each for each in revealing if lesson_of()[each.name] <= reached]
            return within_reach or revealing or _families_of([entry.cure.lesson])
        if self.lessons:
            return pool
        tried = {answer.family for answer in self.learner.answers}
        begun = self.begun or LESSONS[:1]
        return [each for each in pool if lesson_of()[each.name] in begun or each.name in tried]


class FinalTest(Round):
    """Problems from every lesson, whatever the learner's record. Each gets one try."""

    title = "Final test"
    gives_help = False

    def _pool(self) -> list[Family]:
        pool = []
        for lesson in LESSONS:
            own = families.of_lesson(lesson)
            pool += self.chance.sample(own, min(_TESTED_PER_LESSON, len(own)))
        self.count = len(pool)
        return self.chance.sample(pool, len(pool))

    def _next(self) -> Question:
        return fresh_question(self.pool[len(self.turns)], self.chance)

    def _take(self, verdict: Verdict, letter: str = "") -> None:
        if verdict.status is Status.NOT_ATTEMPTED:
            raise NotAnAnswer("You have not changed the code yet.")
        super()._take(verdict, letter)
        self.go_on()

    def give_up(self) -> None:
        super().give_up()
        self.go_on()


def _families_of(lessons: Iterable[Lesson]) -> list[Family]:
    return [family for lesson in lessons for family in families.of_lesson(lesson)]


def _is_whole(number: object) -> bool:
    return isinstance(number, Integral) and not isinstance(number, bool)


def _numbered(lessons: Iterable[int] | int) -> list[Lesson]:
    numbers = list(lessons) if isinstance(lessons, Iterable) else [lessons]
    known = [lesson.number for lesson in LESSONS]
    if not numbers or not all(_is_whole(n) and n in known for n in numbers):
        raise ValueError(f"Give lessons by number, from 1 to {known[-1]}, as in lessons=[2, 3].")
    return [lesson for lesson in LESSONS if lesson.number in numbers]


def _misconception_named(mistake: str) -> str:
    if entry := misconception_behind(str(mistake).strip().rstrip(".")):
        return entry.name
    (nearest,) = get_close_matches(str(mistake), [each.name for each in CATALOGUE], 1, 0)
    raise ValueError(f"There is no practice on {mistake!r}. The nearest name is {nearest!r}.")
