"""A drawn exercise as plain data, which judges as it did whatever becomes of its family."""

import re
from dataclasses import fields, replace
from typing import Any

from cmlearn.checking.exercise import Exercise, Mistake
from cmlearn.checking.functions import Implement
from cmlearn.checking.values import Calculate, Choose, Option


def to_data(exercise: Exercise) -> dict[str, Any] | None:
    """None for a kind that needs code to judge it."""
    settings = {
        name: value
        for name, value in vars(exercise).items()
        if isinstance(value, str | int | float) and name != "prompt"
    }
    if type(exercise) is Choose:
        return settings | {"options": exercise.options}
    if type(exercise) is Calculate:
        mistakes = [
            mistake._replace(behaviour=exercise.result_of(form))
            for mistake in exercise.mistakes
            for form in mistake.forms
        ]
        return settings | {"expected": exercise.expected, "mistakes": mistakes}
    return None


def from_data(data: dict[str, Any]) -> Calculate | Choose:
    kind = Choose if "options" in data else Calculate
    settings = {field.name: data[field.name] for field in fields(kind) if field.name in data}
    if kind is Choose:
        settings["options"] = {key: Option(*each) for key, each in data["options"].items()}
    else:
        settings["mistakes"] = tuple(Mistake(*each) for each in data["mistakes"])
        settings["answer"] = lambda _: data["expected"]
    return kind(hints=(), **settings)


def renamed(exercise: Exercise, name: str) -> Exercise:
    """The function that it asks for, if any, takes the name too."""
    if not isinstance(exercise, Implement):
        return replace(exercise, name=name)
    prompt, starter = (with_name(name, exercise, t) for t in (exercise.prompt, exercise.starter))
    return replace(exercise, name=name, prompt=prompt, starter=starter)


def with_name(name: str, exercise: Implement, text: str) -> str:
    """Code or Markdown, with `name` for that of the exercise's function."""
    defined = re.findall(r"^def (\w+)", exercise.starter, re.MULTILINE)
    old = defined[-1] if defined and exercise.name not in defined else exercise.name
    return re.sub(rf"(?<![\w.]){old}(?=\()|(?<=`){old}(?=`)", name, text)
