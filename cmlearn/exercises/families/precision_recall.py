"""Lesson 2: precision and recall."""

from cmlearn.checking.exercise import Mistake
from cmlearn.checking.problems import Dice, Problem, family, number_problem
from cmlearn.exercises.families.stories import draw_case
from cmlearn.metrics import ConfusionMatrix


@family(
    "Precision or recall from counts",
    reveals=("precision and recall swapped", "divided by all records"),
    hints=("Find the true positives first.", "They are a share of which records?"),
)
def rate_from_counts(dice: Dice) -> Problem:
    story, m, case = draw_case(dice)
    precision, recall = ConfusionMatrix.precision, ConfusionMatrix.recall
    asked, other = dice.form((precision, recall), (recall, precision))
    definition = f"{asked.title} is a share of the {asked.among}."
    among = m.fraction(asked).of
    return number_problem(
        f"{case}\n\nWhat is the {story.model}'s **{asked.name}**?",
        asked.of(m),
        f"{definition} There are {among:,}, and {m.tp:,} of them are true positives, so it is "
        f"{m.tp:,} / {among:,} = {asked.of(m):.3f}.",
        Mistake(
            f"{other.name} instead of {asked.name}",
            other.of(m),
            f"You divided by the {m.fraction(other).of:,} {other.among}. {definition}",
        ),
        Mistake(
            "divided by all records",
            m.tp / m.total,
            f"You divided by all {m.total:,} {story.records}. {definition}",
        ),
    )
