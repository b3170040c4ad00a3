"""What every kind of exercise has."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from cmlearn.checking.verdict import Verdict


class Mistake(NamedTuple):
    """A known way to be wrong. An answer that behaves like `behaviour` gets the explanation.

    `behaviour` needs no guard against 0/0: where it cannot be computed, it is not compared.
    """

    name: str
    behaviour: Callable[..., Any]
    explanation: str


def tabulated(
    *rows: Any, adapt: Callable[..., Any] = lambda formula: formula
) -> tuple[Mistake, ...]:
    """Each row is a name, an explanation, and every formula that earns them."""
    return tuple(
        Mistake(name, adapt(formula), explanation)
        for name, explanation, *formulas in rows
        for formula in formulas
    )


class WeakSpot(NamedTuple):
    """A kind of input. An answer that fails on no other kind, however it fails, is told so."""

    name: str
    applies: Callable[..., Any]
    explanation: str


@dataclass(frozen=True, eq=False)
class Exercise(ABC):
    name: str
    hints: tuple[str, ...]  # from a nudge to nearly the answer

    @abstractmethod
    def check(self, answer: object, seed: int = 0) -> Verdict:
        """Judge an answer in this process."""
