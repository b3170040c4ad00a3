"""A problem as it is put to a learner: its options, and how to read what they tap or type."""

import ast
import linecache
import math
import operator
import re
from collections.abc import Callable
from itertools import count
from random import Random
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from cmlearn import metrics
from cmlearn.checking.calling import run_cases
from cmlearn.checking.diagnosis import PERCENTAGE
from cmlearn.checking.problems import Problem
from cmlearn.checking.values import Calculate, Choose
from cmlearn.checking.verdict import Verdict
from cmlearn.exercises.families.stories import STORIES
from cmlearn.tutor.evidence import tested_by

MAX_NUMBER, MAX_CODE = 300, 20_000  # characters
_OPERATIONS: dict[object, Callable[..., float]] = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul},
    **{ast.Div: operator.truediv, ast.Pow: math.pow, ast.USub: operator.neg, ast.UAdd: float},
    **{"sqrt": math.sqrt, "log": math.log, "ln": math.log, "exp": math.exp},
}
_SIGNS = {"−": "-", "–": "-", "×": "*", "÷": "/", "^": "**", **dict.fromkeys("$€£", "")}
_versions = count(1)


class NotAnAnswer(ValueError):
    """What was typed cannot be judged as it stands, so it does not use up the first try."""


class Choice(NamedTuple):
    words: str  # Markdown
    answer: Any


class Question:
    """One with lettered options. The other kinds take typed answers too."""

    starter = ""  # What the box for an answer holds at first.

    def __init__(self, family: str, problem: Problem) -> None:
        self.family, self.problem = family, problem
        self.prompt, self.choices = self._set_out()
        self.tested = tested_by(problem)
        stories = (story.model for story in STORIES if story.model in problem.prompt)
        self.story = next(stories, problem.prompt[:30])

    def _set_out(self) -> tuple[str, dict[str, Choice]]:
        prompt, *listed = re.split(r"\n- \*\*([a-z])\.\*\* ", self.problem.prompt)
        pairs = zip(listed[::2], listed[1::2], strict=True)
        return prompt, {letter: Choice(words, letter) for letter, words in pairs}

    def judge_typed(self, text: str) -> Verdict:
        raise NotAnAnswer("Choose one of the options.")


class NumberQuestion(Question):
    def _set_out(self) -> tuple[str, dict[str, Choice]]:
        exercise = self.problem.exercise
        assert isinstance(exercise, Calculate)
        right = exercise.expected
        given = SimpleNamespace(**exercise.given)
        wrong = [float(form(given)) for each in exercise.mistakes for form in each.forms]
        self._numbers = [right, *wrong]
        # Two options would be a coin's toss, so a problem with few mistakes gets near misses.
        chance = Random(self.problem.prompt)
        spares = [right * factor for factor in (0.6, 0.75, 0.9, 1.1, 1.25)] if right else [1.0, 2.0]
        chance.shuffle(spares)
        options = {_written(number): number for number in self._numbers}
        for spare in spares:
            spare = float(round(spare)) if right.is_integer() and abs(right) > 1 else spare
            plausible = abs(spare) <= 1 or not 0 < abs(right) <= 1
            if len(options) < 3 and plausible and not self.problem.check(spare).passed:
                options.setdefault(_written(spare), spare)
        shuffled = chance.sample(list(options.items()), len(options))
        lettered = zip("abcdefghij", shuffled, strict=False)
        return self.problem.prompt, {letter: Choice(*option) for letter, option in lettered}

    def judge_typed(self, text: str) -> Verdict:
        typed = read_number(text)
        # 0.67 means 2/3, unless it could as well be the rounding of another known result.
        meant = [number for number in self._numbers if _is_rounding(typed, number)]
        verdict = self.problem.check(meant[0] if len(meant) == 1 else typed)
        if verdict.misconception == PERCENTAGE.name:
            raise NotAnAnswer("If that is a percentage, put % after it.")
        if verdict.misconception == "rounding":
            raise NotAnAnswer("Give more decimal places, or type the sum itself.")
        return verdict


class CodeQuestion(Question):
    def _set_out(self) -> tuple[str, dict[str, Choice]]:
        self.starter = getattr(self.problem.exercise, "starter", "")
        return self.problem.prompt.removesuffix(f"```python\n{self.starter}\n```"), {}

    def judge_typed(self, text: str) -> Verdict:
        if len(text) > MAX_CODE:
            raise NotAnAnswer(f"That is over {MAX_CODE:,} characters. A small change will do.")
        filename, name = f"<practice {next(_versions)}>", self.problem.answer.__name__
        linecache.cache[filename] = (len(text), None, text.splitlines(keepends=True), filename)
        names: dict[str, Any] = {"np": np, "cm": metrics}
        # Lines outside the function run within the same limits as the function does.
        (run,) = run_cases(lambda: exec(compile(text, filename, "exec"), names), [{}])
        if run.kind != "value":
            raise NotAnAnswer(f"That does not run: {run.message.replace(f'{filename}, ', '')}")
        if name not in names:
            raise NotAnAnswer(f"Keep the function's name, {name}.")
        return self.problem.check(names[name])


def ask(family: str, problem: Problem) -> Question:
    if isinstance(problem.exercise, Calculate):
        return NumberQuestion(family, problem)
    return (Question if isinstance(problem.exercise, Choose) else CodeQuestion)(family, problem)


def read_number(text: str) -> float:
    """A number or a sum, as people type them.

    >>> [read_number(text) for text in ("3/4", "75%", "0,75", "1,200", "45 / (45 + 15)")]
    [0.75, 0.75, 0.75, 1200.0, 0.75]
    """
    if len(text) > MAX_NUMBER:
        raise NotAnAnswer(f"That is over {MAX_NUMBER} characters. Type a number or a short sum.")
    text = text.translate(str.maketrans(_SIGNS)).strip().lstrip("= ").removesuffix(".").lower()
    thousands = r"(?<![\d.,])[1-9]\d{0,2}([,\s]\d{3})+(?![\d,])"
    text = re.sub(thousands, lambda match: re.sub(r"\D", "", match[0]), text).replace(",", ".")
    text = re.sub(r"([\d.]+)\s*%", r"(\1/100)", text).replace("%", "/100")
    try:
        number = _value(ast.parse(text, mode="eval").body)
    except (SyntaxError, KeyError, TypeError, ValueError, ArithmeticError):
        number = math.nan
    if not math.isfinite(number):
        raise NotAnAnswer("Type a number or a sum, such as 0.75, 75%, 3/4 or 45/(45+15).")
    return number


def _value(node: ast.expr) -> float:
    match node:
        case ast.Constant(int(number) | float(number)):
            return float(number)
        case ast.UnaryOp(sign, operand):
            return _OPERATIONS[type(sign)](_value(operand))
        case ast.BinOp(left, sign, right):
            return _OPERATIONS[type(sign)](_value(left), _value(right))
        case ast.Call(ast.Name(name), [argument]):
            return _OPERATIONS[name](_value(argument))
    raise ValueError


def _is_rounding(typed: float, number: float) -> bool:
    """To two decimal places or more, if that leaves two significant figures."""
    places = next((places for places in range(2, 7) if abs(round(typed, places) - typed) < 1e-9), 7)
    return abs(typed) >= 10 ** (1 - places) and abs(typed - number) <= 0.5 * 10**-places + 1e-9


def _written(number: float) -> str:
    if abs(number - round(number)) < 1e-9:
        return f"{round(number):,}"
    return f"{number:,.{max(3, 1 - math.floor(math.log10(abs(number))))}f}"
