"""Made-up prices for the errors in each story."""

from cmlearn.checking.problems import Dice
from cmlearn.exercises.families.stories import STORIES, Story
from cmlearn.metrics import ConfusionMatrix, expected_cost

# A false alarm costs a few of these many dollars, and a miss several false alarms.
_UNITS = {
    "email": 1,
    "patient": 20,
    "payment": 5,
    "weld": 10,
    "document": 2,
    "tree": 2,
    "pipe": 200,
}


def draw_prices(dice: Dice) -> tuple[Story, int, int, str]:
    """A story, the cost of a false alarm, the cost of a miss, and sentences that give both."""
    story = dice.pick([story for story in STORIES if story.record in _UNITS])
    fp_cost, fn_cost = (_UNITS[story.record] * dice.whole(*r) for r in ((2, 6), (13, 45)))
    prices = [
        f"{fp_cost:,} dollars when {story.false_alarm}",
        f"{fn_cost:,} dollars when {story.miss}",
    ]
    words = f"It costs {', and '.join(dice.shuffled(prices))}. Right answers cost nothing."
    return story, fp_cost, fn_cost, words


def bill(m: ConfusionMatrix, fp_cost: float, fn_cost: float) -> float:
    """What all the errors cost together."""
    return round(expected_cost(m, fp_cost=fp_cost, fn_cost=fn_cost) * m.total, 6)
