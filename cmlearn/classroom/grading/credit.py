"""Partial credit. Grading finds the kind of a named mistake, and the course gives it a share.

The default shares reward only what shows work on this very question.
"""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from typing import NamedTuple, Self

from cmlearn.checking.diagnosis import PERCENTAGE, SECOND_MISTAKE
from cmlearn.checking.exercise import Exercise
from cmlearn.checking.functions import FindTheBug, Implement, answered_cases
from cmlearn.checking.plain import Plain, is_number, leaves
from cmlearn.checking.values import Calculate
from cmlearn.checking.verdict import Verdict
from cmlearn.classroom.course import Course
from cmlearn.classroom.grading.records import Mark
from cmlearn.classroom.results import ItemStatus
from cmlearn.errors import UserError
from cmlearn.exercises.misconceptions import misconception_behind
from cmlearn.files import write_whole

FILE = "partial_credit.json"


class Kind(NamedTuple):
    percent: int
    reason: str  # The student is told it.


# The names are stored, in graded records and in the course's file.
KINDS = {
    "edge": Kind(75, "it is right except in a special case"),
    "slip": Kind(50, "the method is right, but for a slip"),
    "formula": Kind(25, "part of the method is right"),
    "misconception": Kind(25, "the working follows from one mistaken idea"),
    "substitute": Kind(0, "it works out something else"),
    "error": Kind(0, "it gives no result that shows its method"),
    "choice": Kind(0, "it is a wrong option, or an example that does not do what was asked"),
    "bug": Kind(0, "the function is still faulty"),
}

# Each pattern is of a mistake's name, or of its entry's in the catalogue.
_EDGE = re.compile(
    r"0/0 is not handled|ties are mishandled|`>` instead of `>=`|exactly (enough|0\.5) .*"
    r"|(both edges|the wrong edge) .*|flagging nothing never tried"
    r"|a tie counted as a majority|a rate outside 0 to 1"
)
_SLIP = re.compile(
    r"a percentage|rounding|close but not exact|the .* in the wrong order"
    r"|missing brackets|the (first|last) record is skipped|the guard against 0/0 is too wide"
    r"|one is added to the denominator|the total is one too few|one trial too few"
    r"|`(\* 2|else|return|~)` .*|only \w+ is mended"
)
_UNFINISHED = re.compile(r"((a count|counts|a sum|shares|the total) instead of|the leading) .*")
# The answer to another question, or one that leaves this question's point out, can be pasted in.
_SUBSTITUTE = re.compile(
    r".*( instead\b| ignored| not used).*|plain accuracy|the (plain|lower of the) .*"
    r"|the arithmetic mean|only the (first|last) .*|every record in the bin|beta is fixed at 2"
    r"|lesson 6's average precision|the wrong (numerator|denominator)|the classes averaged"
    r"|true negatives are counted|only the positives scored|P\(positive .*|the division is missing"
    r"|the break-even formula .*|totals compared, not records|the reported rate left uncorrected"
    r"|right cells taken for right records"
)
_REVERSED = ("the fraction upside down", "one minus the answer")
_NO_WORK = ("the library did the work", "not a function", "always the same answer")
_NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?")


def kind_for_function(
    exercise: Implement, seed: int, verdict: Verdict, results: Collection[Plain]
) -> str:
    """Empty if it can earn nothing, whatever the course's shares."""
    mistake = verdict.misconception
    # Two mistakes go by the first one's name, and together they can make any other measure.
    if mistake is None or mistake in _NO_WORK or SECOND_MISTAKE in verdict.explanation:
        return ""
    if mistake in (spot.name for spot in exercise.weak_spots):
        kind = "edge"
    else:
        kind = _kind_by_name(mistake, [each.name for each in exercise.mistakes], edges=True)
    if kind == "error":
        return kind
    # A constant, or little more, agrees with many a mistake and owes nothing to the input.
    expected = [value for _, value in answered_cases(exercise, seed)[: len(results)]]
    if (variety := _variety(results)) < 2 or 4 * variety < _variety(expected):
        return ""
    if isinstance(exercise, FindTheBug):  # Most of it was given, so only mending earns anything.
        mended = mistake.endswith("is mended") or (kind == "edge" and _planted(exercise) != mistake)
        return kind if mended else "bug"
    return kind


def kind_for_value(exercise: Exercise, mistake: str | None, answer: Plain, question: str) -> str:
    """Likewise."""
    if mistake is None or not isinstance(exercise, Calculate):
        return "choice" if mistake else ""
    if mistake == PERCENTAGE.name:
        return "slip"
    if not is_number(answer) or _needs_no_work(answer, exercise, question):
        return ""
    return _kind_by_name(mistake, [each.name for each in exercise.mistakes], edges=False)


def _kind_by_name(mistake: str, declared: Sequence[str], *, edges: bool) -> str:
    """In a calculation no case is special, and no other question's answer can be pasted."""
    entry = misconception_behind(mistake)
    if edges and (_EDGE.fullmatch(mistake) or (entry and _EDGE.fullmatch(entry.name))):
        return "edge"
    if _SLIP.fullmatch(mistake):
        return "slip"
    if mistake not in (*declared, *_REVERSED):
        return "error"
    if edges and _SUBSTITUTE.fullmatch(mistake) and not _UNFINISHED.fullmatch(mistake):
        return "substitute"
    return "misconception" if entry else "formula"


def _variety(values: Collection[Plain]) -> int:
    return len(set(map(repr, values)))


@lru_cache(maxsize=64)
def _planted(exercise: FindTheBug) -> str | None:
    """The name of the mistake that the function has as it is handed out."""
    plain = Implement(**{each.name: getattr(exercise, each.name) for each in fields(Implement)})
    return replace(plain, starter="", off_limits=()).check(exercise.faulty).misconception


def _needs_no_work(answer: float, exercise: Calculate, question: str) -> bool:
    """Whether it is a round guess, such as 0.5, or is copied from the question."""
    shown = [float(n.replace(",", "")) for n in _NUMBER.findall(f"{question} {exercise.prompt}")]
    shown += filter(is_number, leaves(list(exercise.given.values())))
    copied = any(abs(answer - each) < 1e-3 * abs(each) for n in shown for each in (n, n / 100))
    return copied or abs(answer - float(f"{answer:.1g}")) <= 1e-3 * abs(answer)


@dataclass(frozen=True)
class Shares:
    """A course's percentages, by mistake or kind, where they are not the defaults.

    A course without the file gives no partial credit: it was made before there was any.
    """

    on: bool = False
    changed: Mapping[str, float] | None = None

    @classmethod
    def of(cls, course: Course) -> Self:
        try:
            stored = json.loads((course.root / FILE).read_bytes())
            if not all(0 <= percent <= 100 for percent in stored["percent"].values()):
                raise ValueError("a share is not from 0 to 100")
            return cls(stored["on"] is True, stored["percent"])
        except FileNotFoundError:
            return cls()
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise UserError(
                f"There is a mistake in {course.root / FILE}: {error}. Correct it, or delete it "
                "and run `cmlearn course credit on`."
            ) from None

    def save(self, course: Course) -> None:
        stored = {"on": self.on, "percent": self.changed or {}}
        write_whole(course.root / FILE, f"{json.dumps(stored, indent=2)}\n".encode())

    def percent(self, kind: str, mistake: str = "") -> float:
        changed = self.changed or {}
        return changed.get(mistake, changed.get(kind, KINDS[kind].percent))

    def credited(self, mark: Mark, most: float) -> tuple[Mark, str]:
        """The mark with its share of the points, and a sentence that says why."""
        mistake = mark.verdict and mark.verdict.misconception
        if not (self.on and mistake and mark.mistake_kind in KINDS) or mark.hold:
            return mark, ""
        if not (percent := self.percent(mark.mistake_kind, mistake)):
            return mark, ""
        reason = KINDS[mark.mistake_kind].reason
        if mistake in (self.changed or {}) or not KINDS[mark.mistake_kind].percent:
            reason = "your instructor gives that to everybody who made this mistake"
        status = ItemStatus.PARTIAL if percent < 100 else ItemStatus.PASSED
        credited = replace(mark, status=status, points=round(most * percent / 100, 4))
        return credited, f"This answer earns {percent:g}% of the points, because {reason}."
