"""What an assignment can be composed of: the course's exercises and families, and one's own."""

import re
from dataclasses import replace
from difflib import get_close_matches
from functools import lru_cache
from inspect import signature
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cmlearn import exercises
from cmlearn.checking.exercise import Exercise
from cmlearn.checking.functions import Implement
from cmlearn.checking.problems import Dice, Family, Problem, choice_problem
from cmlearn.checking.values import Calculate, Choose
from cmlearn.checking.written import Written
from cmlearn.classroom.course import digest
from cmlearn.classroom.notebooks.own_code import own_files, run_own
from cmlearn.errors import UserError
from cmlearn.exercises import families
from cmlearn.syllabus import LESSONS, Lesson
from cmlearn.tutor.masters import points_of

OWN = "my_exercises.py"  # beside nbgrader_config.py

_OPTION = re.compile(r"^- \*\*([a-z])\.\*\* (.*(?:\n  .*)*)\n?", re.MULTILINE)
_LEANS_ON_ORDER = re.compile(r"of (the above|these)|\b[a-f] (and|or) [b-f]\b|[Oo]ption [a-f]\b")


class Entry(NamedTuple):
    declared: Exercise | Family | Written
    lesson: Lesson | None  # None for the instructor's own

    @property
    def name(self) -> str:
        return self.declared.name

    @property
    def is_public(self) -> bool:
        """Whether the package holds the one answer that everybody would give."""
        return bool(self.lesson) and not isinstance(self.declared, Family)

    @property
    def is_drawn(self) -> bool:
        """Whether it goes on the students' papers. Any other is set in cells of its own."""
        varies = isinstance(self.declared, Family | Calculate | Choose)
        return varies or not (self.lesson or isinstance(self.declared, Written))

    @property
    def kind(self) -> str:
        return "family" if isinstance(self.declared, Family) else self.declared.kind

    @property
    def points(self) -> float:
        if isinstance(self.declared, Written):
            return self.declared.points
        if self.is_public:
            return points_of(self.name)
        return 2 if isinstance(self.problem(0, 0).exercise, Implement) else 1

    def problem(self, seed: int, form: int) -> Problem:
        """A calculation gets other numbers, and a choice another order, as far as they allow."""
        match self.declared:
            case Family() as family:
                return family.problem(seed, form)
            case Calculate() as asked:
                if asked.draw(np.random.default_rng(0)):
                    asked = asked.with_numbers(asked.draw_numbers(seed))
                asked = replace(asked, prompt=asked.full_prompt)
                return Problem(asked, asked.expected, asked.explanation)
            case Choose() as choice:
                return _shuffled(choice, Dice(str(seed), ""))
            case Implement() as task:
                stub = task.starter or f"def {task.name}({_arguments(task)}):\n    ..."
                prompt = f"{task.full_prompt}\n\n```python\n{stub}\n```"
                return Problem(replace(task, prompt=prompt), task.reference, "")
        raise ValueError("it has no answer to prove it by. Make it a family, with an example")


def _arguments(task: Implement) -> str:
    case = next(iter(task.cases(np.random.default_rng(0))), None)
    return ", ".join(case or signature(task.reference).parameters)


def _shuffled(choice: Choose, dice: Dice) -> Problem:
    words = dict(_OPTION.findall(choice.prompt))
    explained = " ".join([*words.values(), *(each.explanation for each in choice.options.values())])
    if words.keys() == choice.options.keys() and not _LEANS_ON_ORDER.search(explained):
        options = {words[letter]: option for letter, option in choice.options.items()}
        return choice_problem(dice, _OPTION.sub("", choice.prompt).strip(), options)
    (right,) = (letter for letter, option in choice.options.items() if not option.misconception)
    return Problem(choice, right, choice.options[right].explanation)


def bank(root: Path | None = None) -> dict[str, Entry]:
    """In the course's order, and then those of the course in the folder `root`."""
    path = root / OWN if root and (root / OWN).exists() else None
    return _bank(path, digest(*own_files(path.parent)) if path else "")


def find(name: str, root: Path) -> Entry:
    if name not in (entries := bank(root)):
        close = get_close_matches(name, entries, n=1)
        advice = f"Did you mean {close[0]}?" if close else "`cmlearn course exercises` lists them."
        raise UserError(f"There is no exercise or family called {name!r}. {advice}")
    return entries[name]


@lru_cache(maxsize=4)
def _bank(path: Path | None, _version: str) -> dict[str, Entry]:
    entries = {
        declared.name: Entry(declared, lesson)
        for lesson in LESSONS
        for declared in (*exercises.questions_of(lesson), *families.of_lesson(lesson))
    }
    names: dict[str, Any] = {"__name__": Path(OWN).stem, "__file__": str(path)}
    try:
        if path:
            run_own(compile(path.read_bytes(), path, "exec"), names, path.parent)
    except Exception as error:
        raise UserError(f"There is a mistake in {path}: {error!r}") from error
    for each in (v for v in names.values() if isinstance(v, Exercise | Family | Written)):
        if entries.setdefault(each.name, Entry(each, None)).declared is not each:
            raise UserError(f"The name {each.name} is taken. Give yours in {path} another.")
    return entries
