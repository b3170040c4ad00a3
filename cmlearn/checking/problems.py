"""Families of problems. A family draws an ordinary exercise, with its words, from a seed."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from cmlearn.checking.exercise import Exercise, Mistake
from cmlearn.checking.functions import FindTheBug
from cmlearn.checking.values import Calculate, Choose, Option
from cmlearn.checking.verdict import Verdict

T = TypeVar("T")
_DRAWS = 200


class Redraw(Exception):
    """These numbers make a poor problem, so the family draws others."""


class Dice:
    """Chance that is the same on every platform: Python promises that of `random()` alone."""

    def __init__(self, seed: str, form: str) -> None:
        self._numbers, self._form = random.Random(seed), random.Random(form)

    def form(self, *options: T) -> T:
        """A choice that bears on difficulty, such as what is asked. An exam holds these equal."""
        return options[int(self._form.random() * len(options))]

    def pick(self, options: Sequence[T]) -> T:
        return options[self.whole(0, len(options) - 1)]

    def whole(self, low: int, high: int, step: int = 1) -> int:
        """From `low` to `high`, both included."""
        return low + step * int(self._numbers.random() * ((high - low) // step + 1))

    def share(self, low: float, high: float, places: int = 2) -> float:
        return self.whole(round(low * 10**places), round(high * 10**places)) / 10**places

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return sorted(items, key=lambda _: self._numbers.random())


@dataclass(frozen=True)
class Problem:
    exercise: Exercise
    answer: Any  # A right one: a number, a letter or a function.
    solution: str  # Worked in this problem's numbers, as Markdown.

    @property
    def prompt(self) -> str:
        """Markdown that stands alone."""
        return self.exercise.prompt

    @property
    def mistakes(self) -> list[str]:
        """The names of the mistakes that a wrong answer to this problem can show."""
        if isinstance(self.exercise, Choose):
            return [o.misconception for o in self.exercise.options.values() if o.misconception]
        return [mistake.name for mistake in getattr(self.exercise, "mistakes", ())]

    def check(self, answer: object) -> Verdict:
        return self.exercise.check(answer)

    def _repr_markdown_(self) -> str:
        return self.prompt


@dataclass(frozen=True)
class Family:
    name: str
    title: str
    draw: Callable[[Dice], Problem]
    reveals: tuple[str, ...]  # The catalogue's misconceptions that its problems can show.
    hints: tuple[str, ...]

    def problem(self, seed: int = 0, form: int | None = None) -> Problem:
        """Problems with one `form` ask the same kind of question, of other stories and numbers."""
        form = seed if form is None else form
        for attempt in range(_DRAWS):
            try:
                drawn = self.draw(Dice(f"{self.name} {seed} {attempt}", f"{self.name} {form}"))
            except Redraw:
                continue
            named = replace(drawn.exercise, name=self.name, title=self.title, hints=self.hints)
            return replace(drawn, exercise=named)
        raise ValueError(f"No numbers drawn for {self.name!r} make a fair problem.")


def family(
    title: str, *, reveals: tuple[str, ...], hints: tuple[str, ...]
) -> Callable[[Callable[[Dice], Problem]], Family]:
    """Declare a family, which takes the name of the function that draws its problems."""
    return lambda draw: Family(draw.__name__, title, draw, reveals, hints)


def number_problem(prompt: str, answer: float, solution: str, *mistakes: Mistake) -> Problem:
    """Each mistake's behaviour is the number that it leads to."""
    exercise = Calculate(
        "", (), prompt=prompt, answer=lambda _: answer, explanation=solution, mistakes=mistakes
    )
    if not exercise.tells_mistakes_apart():
        raise Redraw
    return Problem(exercise, answer, solution)


def choice_problem(dice: Dice, question: str, options: dict[str, Option]) -> Problem:
    """`options` has each option's words. The right one's explanation is the worked solution."""
    lettered = dict(zip("abcdef", dice.shuffled(list(options)), strict=False))
    listed = "\n".join(f"- **{letter}.** {words}" for letter, words in lettered.items())
    judged = {letter: options[words] for letter, words in lettered.items()}
    (right,) = (letter for letter, option in judged.items() if not option.misconception)
    exercise = Choose("", (), prompt=f"{question}\n\n{listed}", options=judged)
    return Problem(exercise, right, judged[right].explanation)


def mending_problem(exercise: FindTheBug, mended: str, explanation: str) -> Problem:
    """`exercise` has the prompt and the faulty `starter`, and is named after its function."""
    shown = replace(exercise, prompt=f"{exercise.prompt}\n\n```python\n{exercise.starter}\n```")
    answer = replace(exercise, starter=mended).faulty
    return Problem(shown, answer, f"{explanation}\n\n```python\n{mended}\n```")
