"""Exercises whose answer is a value: a number, a choice or a counterexample."""

import math
import warnings
from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations
from types import SimpleNamespace
from typing import Any, NamedTuple, Self

import numpy as np

from cmlearn.checking.diagnosis import PERCENTAGE
from cmlearn.checking.exercise import Exercise, Mistake
from cmlearn.checking.plain import BLANK, Plain, is_number, is_object, leaves, to_plain
from cmlearn.checking.verdict import Status, Verdict

Numbers = Mapping[str, Any]
_DRAWS = 1_000
MAX_COUNT = 10**12


@dataclass(frozen=True, eq=False)
class ValueExercise(Exercise):
    def check(self, answer: object, seed: int = 0) -> Verdict:
        return self.judge(to_plain(answer))

    def judge(self, answer: Plain) -> Verdict:
        blanks = [leaf == BLANK for leaf in leaves(answer)]
        if answer is None or any(blanks):
            advice = f"Replace the dots in `{self.name}`, run its cell, then run this one again."
            untouched = answer is None or all(blanks)
            return Verdict(Status.NOT_ATTEMPTED if untouched else Status.WRONG, advice)
        return self._judge_attempt(answer)

    @abstractmethod
    def _judge_attempt(self, answer: Plain) -> Verdict: ...


@dataclass(frozen=True, eq=False, kw_only=True)
class Calculate(ValueExercise):
    """Work out one number. `answer` and each mistake take the given numbers as attributes."""

    kind = "calculation"

    given: Numbers = field(default_factory=dict)
    meanings: Mapping[str, str] = field(default_factory=dict)  # of each given number, in words
    draw: Callable[[np.random.Generator], Numbers] = lambda _: {}  # others, for a course of its own
    answer: Callable[[SimpleNamespace], float]
    explanation: str  # what the right number means, whichever numbers were drawn
    mistakes: tuple[Mistake, ...] = ()

    @property
    def full_prompt(self) -> str:
        rows = "".join(
            f"\n| `{name}` | {self.meanings.get(name, '')} | {number} |"
            for name, number in self.given.items()
        )
        table = f"\n\n| Name | Meaning | Value |\n|:--|:--|--:|{rows}"
        return self.prompt + table if rows else self.prompt

    def with_numbers(self, given: Numbers) -> Self:
        return replace(self, given=given)

    def draw_numbers(self, seed: int) -> dict[str, Any]:
        """Numbers on which the public answer is wrong and every known mistake stands out."""
        random = np.random.default_rng(seed)
        for _ in range(_DRAWS):
            drawn = self.with_numbers(to_plain(self.draw(random)))
            if drawn.tells_mistakes_apart() and not _agree(self.expected, drawn.expected):
                return dict(drawn.given)
        raise ValueError(f"No numbers drawn for {self.name!r} tell its mistakes apart.")

    @property
    def expected(self) -> float:
        return self.result_of(self.answer)

    def tells_mistakes_apart(self) -> bool:
        forms = (form for mistake in self.mistakes for form in mistake.forms)
        results = [self.expected, *map(self.result_of, forms)]
        return all(map(math.isfinite, results)) and all(
            abs(a - b) > 2 * max(_leeway(a), _leeway(b)) for a, b in combinations(results, 2)
        )

    def result_of(self, formula: Callable[[SimpleNamespace], float]) -> float:
        try:
            with warnings.catch_warnings(action="ignore"):
                return float(formula(SimpleNamespace(**self.given)))
        except (ArithmeticError, ValueError):
            return math.nan

    def _judge_attempt(self, answer: Plain) -> Verdict:
        if not is_number(answer) or isinstance(answer, bool) or math.isnan(answer):
            advice = "Give one number, such as `0.25` or `1 / 4`, with no quotes and no comma."
            return Verdict(Status.WRONG, advice, "not a number")
        if _agree(answer, self.expected):
            return Verdict(Status.RIGHT, f"It is {self.expected:,.7g}. {self.explanation}")
        for mistake in self.mistakes:
            if any(_agree(answer, self.result_of(form)) for form in mistake.forms):
                return Verdict(Status.WRONG, mistake.explanation, mistake.name)
        if 0 < abs(self.expected) <= 1 and _agree(answer / 100, self.expected):
            return Verdict(Status.WRONG, PERCENTAGE.explanation, PERCENTAGE.name)
        places = (0, 1, 2) if abs(self.expected) > 10 else (1, 2)
        if answer and any(answer == round(self.expected, each) for each in places):
            advice = "You are close. Give more decimal places, or let Python do the arithmetic."
            return Verdict(Status.WRONG, advice, "rounding")
        advice = f"It is not {answer:,.7g}. Say in words what is asked, then find each part."
        return Verdict(Status.WRONG, advice)


def _leeway(number: float) -> float:
    """Three decimal places will do, or two significant figures for a small number."""
    return max(min(0.00051, 0.05 * abs(number)), 1e-12)


def _agree(answer: float, expected: float) -> bool:
    return abs(answer - expected) <= _leeway(expected)


class Option(NamedTuple):
    """The right option is the one with no misconception."""

    misconception: str | None
    explanation: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Choose(ValueExercise):
    """Pick one lettered option. A right answer has the others explained too."""

    kind = "choice"

    options: Mapping[str, Option]

    def _judge_attempt(self, answer: Plain) -> Verdict:
        if (letter := letter_in(answer)) not in self.options:
            letters = ", ".join(f'`"{option}"`' for option in self.options)
            return Verdict(Status.WRONG, f"Answer with one letter, in quotes: {letters}.")
        misconception, explanation = self.options[letter]
        if misconception:
            return Verdict(Status.WRONG, explanation, misconception)
        others = (
            f"*Why not {key}?* {o.explanation}" for key, o in self.options.items() if key != letter
        )
        return Verdict(Status.RIGHT, explanation, notes=tuple(others))


def letter_in(answer: Plain) -> str:
    """As it may be typed: `"B"`, `"(b)"` or `["b"]`."""
    if isinstance(answer, list) and len(answer) == 1:
        answer = answer[0]
    return answer.strip(" ().").lower() if isinstance(answer, str) else ""


class Condition(NamedTuple):
    """Something that a counterexample must do. `name` says what is amiss when it does not."""

    name: str
    holds: Callable[[SimpleNamespace], Any]
    explanation: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Construct(ValueExercise):
    """Build an example, as a dict, that meets every condition. There are many right answers."""

    kind = "example"

    fields: Mapping[str, Callable[[Plain], Any]]  # each key's reader, such as `as_count`
    conditions: tuple[Condition, ...]
    describe: Callable[[SimpleNamespace], str]  # a sentence on what the learner's example does
    explanation: str

    def _judge_attempt(self, answer: Plain) -> Verdict:
        if not isinstance(answer, dict) or is_object(answer) or answer.keys() != self.fields.keys():
            keys = ", ".join(f'`"{field}"`' for field in self.fields)
            return Verdict(Status.WRONG, f"Give a dict with the keys {keys}.")
        try:
            with warnings.catch_warnings(action="ignore"):
                example = SimpleNamespace(**{key: self._read(key, answer[key]) for key in answer})
                unmet = next((c for c in self.conditions if not c.holds(example)), None)
                description = self.describe(example)
        except (ValueError, ArithmeticError) as problem:
            return Verdict(Status.WRONG, f"That example cannot be used. {problem}")
        if unmet:
            return Verdict(Status.WRONG, f"{description} {unmet.explanation}", unmet.name)
        return Verdict(Status.RIGHT, f"{description} {self.explanation}")

    def _read(self, key: str, value: Plain) -> Any:
        try:
            return self.fields[key](value)
        except ValueError as problem:
            raise ValueError(f"`{key}` must be {problem}.") from None


def told_apart(number: float, other: float, places: int = 3) -> str:
    """`number`, with as many more decimal places as it takes to see which side of `other` it is."""
    while (
        places < 15
        and round(number, places) == round(other, places)
        and abs(number - other) > 1e-14
    ):
        places += 1
    return f"{number:.{places}f}"


# Readers for the fields of a learner's example. An error says what the field must be.


def as_number(value: Plain) -> float:
    if not is_number(value) or not math.isfinite(value):
        raise ValueError("a number")
    return float(value)


def as_share(value: Plain) -> float:
    if not is_number(value) or not 0 <= value <= 1:
        raise ValueError("a number from 0 to 1")
    return float(value)


def as_count(value: Plain) -> int:
    if not is_number(value) or not 0 <= value <= MAX_COUNT or value != int(value):
        raise ValueError(f"a whole number from 0 to {MAX_COUNT:,}")
    return int(value)


def as_numbers(value: Plain) -> np.ndarray:
    if not isinstance(value, list) or not value or not all(map(is_number, value)):
        raise ValueError("a list of numbers")
    if not all(map(math.isfinite, value)):
        raise ValueError("a list of finite numbers")
    return np.array(value, dtype=float)


def as_labels(value: Plain) -> np.ndarray:
    if not isinstance(value, list) or not value or any(label not in (0, 1) for label in value):
        raise ValueError("a list of 0s and 1s")
    return np.array(value, dtype=int)


COUNTS = dict.fromkeys(("tp", "fp", "fn", "tn"), as_count)
SCORED = {"y_true": as_labels, "scores": as_numbers}
