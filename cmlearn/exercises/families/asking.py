"""Ways to ask a question that several lessons' families share."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import replace
from textwrap import dedent
from typing import NamedTuple

from cmlearn.checking.exercise import Mistake
from cmlearn.checking.functions import FindTheBug
from cmlearn.checking.problems import (
    Dice,
    Problem,
    Redraw,
    choice_problem,
    mending_problem,
    number_problem,
)
from cmlearn.checking.values import Option
from cmlearn.drawing.axis import Axis, multiples
from cmlearn.drawing.canvas import Canvas, Figure
from cmlearn.drawing.chart import Chart
from cmlearn.exercises.families.stories import STORIES


def ask_decimal(prompt: str, answer: float, solution: str, *mistakes: Mistake) -> Problem:
    if abs(answer) < 0.011:  # Three places would be too few for the checker.
        raise Redraw
    how = "Give a decimal, to three places, and do not round along the way."
    return number_problem(f"{prompt} {how}", answer, solution, *mistakes)


class Wrong(NamedTuple):
    """A wrong option, and the mistake that leads to it."""

    words: str
    mistake: str
    explanation: str


def ask_which(dice: Dice, question: str, right: str, solution: str, *wrong: Wrong) -> Problem:
    options = {words: Option(mistake, explanation) for words, mistake, explanation in wrong}
    options[right] = Option(None, solution)
    if len(options) <= len(wrong):
        raise Redraw
    return choice_problem(dice, question, options)


class Bug(NamedTuple):
    """An edit that spoils a function. It applies to each version that holds the `sound` text."""

    mistake: str
    sound: str
    faulty: str
    explanation: str


def ask_to_mend(
    dice: Dice, exercise: FindTheBug, versions: Sequence[str], bugs: Sequence[Bug], model: str = ""
) -> Problem:
    """Plant one bug in one version of a function, whose job is in the exercise's prompt.

    `model` names what the function evaluates, where no story's model would fit.
    """
    story, code = dice.pick(STORIES), dedent(dice.form(*versions)).strip()
    spoilt = {bug: code.replace(bug.sound, bug.faulty, 1) for bug in bugs if bug.sound in code}
    bug = dice.pick(list(spoilt))
    prompt = (
        f"A team evaluates its {model or story.model} with this function. {exercise.prompt} "
        "It has one mistake. Mend it."
    )
    mistakes = tuple(
        Mistake(each.mistake, replace(exercise, starter=source).faulty, each.explanation)
        for each, source in spoilt.items()
    )
    planted = replace(exercise, prompt=prompt, starter=spoilt[bug], mistakes=mistakes)
    mend = f"{bug.explanation} Change `{bug.faulty}` to `{bug.sound}`."
    return mending_problem(planted, code, mend)


def chart_in_tenths(across: str, up: str) -> Chart:
    """Square axes with a grid line at every tenth, so that points on them can be read exactly."""
    canvas, tenths = Canvas(380, width=400), multiples(0.1, 0, 10)
    return Chart(
        canvas, canvas.box, Axis(across, ticks=tenths), Axis(up, ticks=tenths), square=True
    )


def listed_points(points: Sequence[tuple[float, float]]) -> str:
    """For a picture's alt text."""
    return ", ".join(f"({across:g} across, {up:g} up)" for across, up in points)


def image(figure: Figure) -> str:
    """Markdown that holds the picture itself."""
    # Markdown has room for one picture only, so its text grows where a phone shrinks it.
    legible = "<style>@media (max-width:366px){text{font-size:16px}}</style>"
    svg = figure.still.replace("</svg>", f"{legible}</svg>")
    return f"![{figure.alt}](data:image/svg+xml;base64,{b64encode(svg.encode()).decode()})"


def percent(share: float) -> str:
    return f"{round(100 * share, 1):g}%"
