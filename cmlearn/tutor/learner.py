"""What a learner's first tries say of them: their standing in each family of problems, when each
is due, and how likely they are to hold each misconception."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from enum import StrEnum

from fsrs import Card, Rating, Scheduler

from cmlearn.exercises.misconceptions import CATALOGUE, Misconception
from cmlearn.tutor.journal import Answer

# The chance that a learner holds a misconception: before any answer, once they have shown it,
# and at most. So two right answers clear it, however often it was shown.
PRIOR, SUSPECTED, CONFIRMED = 0.05, 0.5, 0.95
# How much likelier each kind of answer is from one who holds it. These are assumed, not fitted.
_SHOWN, _RIGHT, _OTHERWISE_WRONG = 20, 0.2, 0.7
# Reviews are whole days apart. Within a day, it is the round that returns to a mistake.
_SCHEDULER = Scheduler(learning_steps=(), relearning_steps=(), enable_fuzzing=False)


class Standing(StrEnum):
    MASTERED = "mastered"
    LEARNING = "on the way"
    SHAKY = "shaky"
    UNTRIED = "not tried"


@dataclass
class Skill:
    """A learner's record in one family."""

    card: Card = field(default_factory=lambda: Card(card_id=0))
    streak: list[date] = field(default_factory=list)  # The latest run of unaided right answers.

    def review(self, answer: Answer) -> None:
        rating = (Rating.Hard if answer.helped else Rating.Good) if answer.right else Rating.Again
        self.card, _ = _SCHEDULER.review_card(self.card, rating, _start_of(answer.day))
        self.streak = [*self.streak[-2:], answer.day] if rating is Rating.Good else []

    @property
    def standing(self) -> Standing:
        if self.card.last_review is None:
            return Standing.UNTRIED
        if len(self.streak) >= 3 or len(set(self.streak)) >= 2:
            return Standing.MASTERED
        return Standing.LEARNING if self.streak else Standing.SHAKY

    def is_due(self, today: date) -> bool:
        return self.card.last_review is not None and self.card.due <= _start_of(today)

    def chance_forgotten(self, today: date) -> float:
        return 1 - _SCHEDULER.get_card_retrievability(self.card, _start_of(today))


class Learner:
    def __init__(self, answers: Iterable[Answer] = ()) -> None:
        self.skills: defaultdict[str, Skill] = defaultdict(Skill)
        self.beliefs: defaultdict[str, float] = defaultdict(lambda: PRIOR)
        self.answers: list[Answer] = []
        self.last_tested: dict[str, int] = {}  # For each misconception, a place in `answers`.
        self.times_shown: Counter[str] = Counter()
        for answer in answers:
            self.note(answer)

    def note(self, answer: Answer) -> None:
        if answer.family:
            self.skills[answer.family].review(answer)
        for name in filter(None, {*answer.tested, answer.showed}):
            self.beliefs[name] = _updated(self.beliefs[name], name, answer)
            self.last_tested[name] = len(self.answers)
        self.times_shown[answer.showed] += 1
        self.answers.append(answer)

    @property
    def misconceptions(self) -> list[Misconception]:
        """Those shown and not yet cleared, the surest first."""
        held = (entry for entry in CATALOGUE if self.beliefs[entry.name] >= SUSPECTED)
        return sorted(held, key=lambda entry: -self.beliefs[entry.name])


def _updated(belief: float, name: str, answer: Answer) -> float:
    """Bayes' rule, in odds."""
    odds = belief / (1 - belief)
    if name == answer.showed:
        return min(max(1 - 1 / (1 + odds * _SHOWN), SUSPECTED), CONFIRMED)
    if answer.right and not answer.helped:
        return 1 - 1 / (1 + odds * _RIGHT)
    # Giving up, or needing a hint, clears nobody of a mistake that they have made.
    return belief if belief >= SUSPECTED else 1 - 1 / (1 + odds * _OTHERWISE_WRONG)


def _start_of(day: date) -> datetime:
    """The learner's own calendar day, in the zone that the scheduler insists on."""
    return datetime.combine(day, time(), UTC)
