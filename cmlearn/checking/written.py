"""Questions that no check judges."""

from dataclasses import KW_ONLY, dataclass
from typing import ClassVar, NamedTuple


@dataclass(frozen=True)
class Written:
    """A question to answer in words, which a person marks against its rubric."""

    kind: ClassVar[str] = "written"

    name: str
    _: KW_ONLY
    title: str
    prompt: str  # Markdown that stands alone
    rubric: tuple[tuple[str, float], ...]  # what earns points, and how many

    @property
    def points(self) -> float:
        return sum(points for _, points in self.rubric)

    @property
    def full_prompt(self) -> str:
        rows = "".join(f"\n| {earns} | {points:g} |" for earns, points in self.rubric)
        return f"{self.prompt}\n\n| Rubric | Points |\n|:--|--:|{rows}"


class Guess(NamedTuple):
    """The choices under a lesson's "Predict". It is named by the variable that holds it."""

    options: tuple[str, ...]
    answer: str
    why: str
