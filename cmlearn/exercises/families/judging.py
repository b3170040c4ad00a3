"""Wrong answers for a problem, and bugs to be judged as a lesson's exercise is."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from cmlearn.checking.calling import Case
from cmlearn.checking.exercise import Mistake
from cmlearn.checking.functions import FindTheBug, Implement
from cmlearn.checking.problems import Redraw
from cmlearn.checking.values import Option


def unambiguous(answer: float, *mistakes: Mistake) -> list[Mistake]:
    """The mistakes that lead to a number of their own, where some are bound to coincide."""
    numbers = [round(mistake.forms[0](None), 9) for mistake in mistakes]
    seen = Counter([round(answer, 9), *numbers])
    if kept := [m for m, number in zip(mistakes, numbers, strict=True) if seen[number] == 1]:
        return kept
    raise Redraw


def judged(
    right: str, working: str, mistakes: dict[str, str], why_not: Iterable[str]
) -> dict[str, Option]:
    """Options of which any may be `right`. Each has a mistake and a reason, for when it is not."""
    wrong = map(Option, mistakes.values(), why_not)
    return dict(zip(mistakes, wrong, strict=True)) | {right: Option(None, working)}


def judged_like(exercise: Implement, name: str, prompt: str) -> FindTheBug:
    """A function to mend, with the reference and cases of `exercise`, less those that give 0/0."""

    def cases(random: np.random.Generator) -> Iterator[Case]:
        undefined = exercise.undefined or (lambda *_: False)
        return (case for case in exercise.cases(random) if not undefined(*case.values()))

    return FindTheBug(
        name,
        (),
        prompt=prompt,
        reference=exercise.reference,
        cases=cases,
        off_limits=exercise.off_limits,
    )
