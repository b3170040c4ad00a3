"""What an instructor wants to know about the class as a whole."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from cmlearn.classroom.results import (
    HOLD_ADVICE,
    AssignmentResults,
    GradeStatus,
    ItemStatus,
    Student,
    StudentResult,
)
from cmlearn.drawing.words import plural


class Misconception(NamedTuple):
    exercise: str
    name: str
    explanation: str
    students: list[Student]


class Matter(NamedTuple):
    """One kind of thing to attend to or to know, and its cases as (who or what, why)."""

    heading: str
    advice: str
    cases: list[tuple[str, str]]
    urgent: bool = True


def passes(results: AssignmentResults) -> dict[str, tuple[int, int]]:
    """For each item: how many have full points, and how many have been marked."""
    statuses: dict[str, Counter[ItemStatus]] = defaultdict(Counter)
    for result in results.scored:
        for item in result.items:
            statuses[item.name][item.status] += 1
    return {name: (seen[ItemStatus.PASSED], _marked(seen)) for name, seen in statuses.items()}


def _marked(seen: Counter[ItemStatus]) -> int:
    """Until marking has begun, the blank answers alone would make a pass rate of 0%."""
    if set(seen) == {ItemStatus.PENDING, ItemStatus.NOT_ATTEMPTED}:
        return 0
    return seen.total() - seen[ItemStatus.PENDING]


def misconceptions(results: AssignmentResults) -> list[Misconception]:
    """The most widely held comes first."""
    found: dict[tuple[str, str], Misconception] = {}
    for result in results.scored:
        for item in result.items:
            if item.verdict and (name := item.verdict.misconception):
                first = Misconception(item.name, name, item.verdict.explanation, [])
                found.setdefault((item.name, name), first).students.append(result.student)
    return sorted(found.values(), key=lambda misconception: -len(misconception.students))


def matters(results: AssignmentResults) -> list[Matter]:
    unreadable = [(r.student.id, r.obstacle) for r in results.having(GradeStatus.UNREADABLE)]
    unmarked = Counter(
        item.name for result in results.scored for item in result.pending if not item.hold
    )
    missing = [(r.student.id, r.student.name) for r in results.having(GradeStatus.MISSING)]
    late = [(r.student.id, r.student.name) for r in results.students if r.submission.late]
    doubts = _remarks(results, lambda result: result.submission.notes)
    absent = _remarks(results, lambda result: result.absent)
    repaired = _remarks(results, lambda result: result.repairs)
    renamed = _remarks(results, lambda result: result.submission.renamings)
    everything = [
        Matter(
            f"{plural(len(unreadable), 'submission')} could not be graded",
            "No score is given. Put a good copy in submitted/ and grade again.",
            unreadable,
        ),
        Matter(
            f"{plural(len(results.unmatched), 'file')} could not be placed",
            "Copy any that is a student's work to their folder in submitted/ and grade again.",
            [(file.path, file.reason) for file in results.unmatched],
        ),
        Matter(
            f"{plural(len(absent), 'submission')} may have lost points for a missing library",
            "Install any that you know and allow, then grade again.",
            absent,
        ),
        Matter(
            f"{plural(unmarked.total(), 'written answer')} to mark",
            "Mark them in the formgrader, then grade again.",
            [(name, plural(number, "student")) for name, number in unmarked.items()],
        ),
        *_held(results),
        Matter(f"{plural(len(doubts), 'submission')} to check", "", doubts),
        Matter(f"{plural(len(missing), 'student')} handed in nothing", "", missing),
        Matter(plural(len(late), "late submission"), "", late, urgent=False),
        Matter(f"{plural(len(repaired), 'submission')} repaired", "", repaired, urgent=False),
        Matter(
            f"{plural(len(renamed), 'submission')} with another file name",
            "",
            renamed,
            urgent=False,
        ),
    ]
    return [matter for matter in everything if matter.cases]


def _held(results: AssignmentResults) -> list[Matter]:
    cases = defaultdict(list)
    for result in results.scored:
        for hold in result.submission.holds:
            cases[hold.reason].append((result.student.id, hold.detail))
        for item in result.items:
            if item.hold:
                who = f"{result.student.id}, {item.name}"
                cases[item.hold.reason].append((who, item.hold.detail))
    return [
        Matter(matter, f"{remedy}, then grade again.", cases[reason])
        for reason, (matter, remedy) in HOLD_ADVICE.items()
    ]


def _remarks(
    results: AssignmentResults, about: Callable[[StudentResult], Sequence[str]]
) -> list[tuple[str, str]]:
    return [(each.student.id, " ".join(about(each))) for each in results.students if about(each)]
