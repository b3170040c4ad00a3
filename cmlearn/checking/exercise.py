"""What every kind of exercise has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, NamedTuple

from cmlearn.checking.verdict import Verdict


class Mistake(NamedTuple):
    """A known way to be wrong. An answer that behaves like `behaviour` gets the explanation.

    `behaviour` is a function, or a list of them if the mistake takes several forms. It needs no
    guard against 0/0: where it cannot be computed, it is not compared. In a problem whose numbers
    are fixed, it is the number that the mistake leads to.
    """

    name: str
    behaviour: Callable[..., Any] | Sequence[Callable[..., Any]] | float
    explanation: str

    @property
    def forms(self) -> Sequence[Callable[..., Any]]:
        if isinstance(self.behaviour, Sequence):
            return self.behaviour
        return [self.behaviour if callable(self.behaviour) else lambda _: self.behaviour]


def adapted(adapter: Callable[..., Any], *mistakes: Mistake) -> tuple[Mistake, ...]:
    """Mistakes written in handier terms than the exercise's arguments, such as a matrix."""
    return tuple(each._replace(behaviour=[*map(adapter, each.forms)]) for each in mistakes)


class WeakSpot(NamedTuple):
    """A kind of input. An answer that fails on no other kind, however it fails, is told so."""

    name: str
    applies: Callable[..., Any]
    explanation: str


@dataclass(frozen=True, eq=False)
class Exercise(ABC):
    kind: ClassVar[str]

    name: str
    hints: tuple[str, ...]  # from a nudge to nearly the answer
    _: KW_ONLY
    title: str = ""
    prompt: str = ""  # Markdown that stands alone

    @property
    def full_prompt(self) -> str:
        """The prompt, with whatever a lesson says around it or in its answer cell."""
        return self.prompt

    @abstractmethod
    def check(self, answer: object, seed: int = 0) -> Verdict:
        """Judge an answer in this process."""
