"""What a check concludes."""

from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    NOT_ATTEMPTED = "not attempted"


@dataclass(frozen=True)
class Counterexample:
    """An input on which the answer is wrong, written as Python."""

    arguments: dict[str, str]
    expected: str
    actual: str


@dataclass(frozen=True)
class Verdict:
    """`explanation` and `notes` are our prose, and may hold `code` and *emphasis*."""

    status: Status
    explanation: str = ""
    misconception: str | None = None
    counterexample: Counterexample | None = None
    location: str | None = None  # the learner's line that raised
    notes: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        return self.status is Status.RIGHT

    @property
    def headline(self) -> str:
        if self.status is Status.WRONG:
            return f"Not yet: {self.misconception}." if self.misconception else "Not yet."
        return f"{self.status.capitalize()}."


class CheckFailed(AssertionError):
    """An answer is wrong or missing. `misconception` names the mistake, if it is a known one."""

    def __init__(self, message: str, verdict: Verdict, summary: str) -> None:
        super().__init__(message)
        self.verdict = verdict
        self.misconception = verdict.misconception
        self._summary = summary

    def __reduce__(self) -> tuple[type, tuple[str, Verdict, str]]:
        return CheckFailed, (str(self), self.verdict, self._summary)

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback; the diagnosis is already on screen."""
        return [self._summary]
