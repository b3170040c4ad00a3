"""What an instructor wants to know about the class as a whole."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from statistics import median
from typing import NamedTuple

from cmlearn.classroom.results import (
    HOLD_ADVICE,
    AssignmentResults,
    GradeStatus,
    HoldReason,
    ItemStatus,
    Student,
    StudentResult,
)
from cmlearn.drawing.words import count, plural
from cmlearn.tables.writing import printable

MOST_CASES = 10
MOST_MISCONCEPTIONS = 3

_REPLACE_IT = "No score is given. Put a good copy in submitted/ and grade again."
_PLACE_IT = "Copy any that is a student's work to their folder in submitted/ and grade again."
_ASK_THEM = "They had the same questions, and each is graded on those. Ask them why."
_CHECK_IT = "Check that each is fair. If you correct or drop one, grade again."


class Misconception(NamedTuple):
    exercise: str
    name: str
    explanation: str  # the sentences that every one of them was told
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
    told: dict[tuple[str, str], dict[Student, list[str]]] = defaultdict(dict)
    for result in results.scored:
        for item in result.items:
            if item.verdict and (name := item.verdict.misconception) and not item.hold:
                sentences = re.split(r"(?<=[.?!])\s+", item.verdict.explanation)
                told[item.name, name][result.student] = sentences
    found = []
    for (exercise, name), accounts in told.items():
        first, *others = accounts.values()
        shared = (each for each in first if all(each in other for other in others))
        found.append(Misconception(exercise, name, " ".join(shared), list(accounts)))
    return sorted(found, key=lambda misconception: -len(misconception.students))


def _tests_nobody_passed(results: AssignmentResults) -> list[tuple[str, str]]:
    tests = [item for result in results.scored for item in result.items if not item.written]
    passed = {test.name for test in tests if test.status is ItemStatus.PASSED}
    tried: Counter[str] = Counter()
    for test in tests:
        if test.name not in passed:
            tried[test.name] += test.status is not ItemStatus.NOT_ATTEMPTED
    return [(name, f"{plural(number, 'student')} tried it") for name, number in tried.items()]


def _shared_variants(results: AssignmentResults) -> list[tuple[str, str]]:
    students = defaultdict(list)
    for result in results.students:
        for variant in sorted(result.variants):
            students[variant].append(result.student.id)
    return [(", ".join(ids), f"as {typed}") for typed, ids in students.items() if len(ids) > 1]


def matters(results: AssignmentResults) -> list[Matter]:
    unreadable = [(r.student.id, r.obstacle) for r in results.having(GradeStatus.UNREADABLE)]
    unpassed = _tests_nobody_passed(results)
    missing = [(r.student.id, r.student.name) for r in results.having(GradeStatus.MISSING)]
    late = [(r.student.id, r.student.name) for r in results.students if r.submission.late]
    doubts = _remarks(results, lambda result: result.submission.notes)
    repaired = _remarks(results, lambda result: result.repairs)
    renamed = _remarks(results, lambda result: result.submission.renamings)
    unplaced = [(file.path, file.reason) for file in results.unmatched]
    urgent = [
        _counted(unreadable, "submission", "could not be graded", _REPLACE_IT),
        _counted(unplaced, "file", "could not be placed", _PLACE_IT),
        _counted(unpassed, "test", "that nobody passed", _CHECK_IT),
        *_held(results),
        _counted(_shared_variants(results), "id", "typed by several students", _ASK_THEM),
        _counted(doubts, "submission", "to check"),
        _counted(missing, "student", "handed in nothing"),
    ]
    settled = [
        _counted(late, "late submission"),
        _counted(repaired, "submission", "repaired"),
        _counted(renamed, "submission", "with another file name"),
    ]
    everything = urgent + [matter._replace(urgent=False) for matter in settled]
    return [matter for matter in everything if matter.cases]


def _counted(cases: list[tuple[str, str]], noun: str, state: str = "", advice: str = "") -> Matter:
    return Matter(f"{plural(len(cases), noun)} {state}".strip(), advice, cases)


def _held(results: AssignmentResults) -> list[Matter]:
    cases = defaultdict(list)
    unmarked: Counter[str] = Counter()  # These are expected, and many: a count is enough.
    for result in results.scored:
        for hold in result.submission.holds:
            cases[hold.reason].append((result.student.id, hold.detail))
        for item in result.items:
            if item.hold and item.hold.reason is HoldReason.UNMARKED:
                unmarked[item.name] += 1
            elif item.hold:
                who = f"{result.student.id}, {item.name}"
                cases[item.hold.reason].append((who, item.hold.detail))
    cases[HoldReason.UNMARKED] = [(name, plural(n, "student")) for name, n in unmarked.items()]
    return [
        Matter(matter, f"{remedy}, then grade again.", cases[reason])
        for reason, (matter, remedy) in HOLD_ADVICE.items()
    ]


def _remarks(
    results: AssignmentResults, about: Callable[[StudentResult], Sequence[str]]
) -> list[tuple[str, str]]:
    return [(each.student.id, " ".join(about(each))) for each in results.students if about(each)]


def summary(results: AssignmentResults) -> str:
    """For the terminal."""
    return "\n".join(map(printable, _lines(results)))


def _lines(results: AssignmentResults) -> Iterator[str]:
    name, statuses = results.assignment, Counter(result.status for result in results.students)
    tally = ", ".join(
        f"{statuses[status]:,} {status}" for status in GradeStatus if statuses[status]
    )
    yield f"{name}: {tally or 'no submissions'}."
    if scores := results.scores:
        so_far = " so far" if statuses[GradeStatus.PENDING] else ""
        yield f"Median {count(median(scores))} of {count(results.max_score)} points{so_far}."
    everything = matters(results)
    if settled := [matter.heading for matter in everything if not matter.urgent]:
        yield f"Listed on the class page: {'; '.join(settled)}."
    for matter in (each for each in everything if each.urgent):
        yield from ("", f"{matter.heading}. {matter.advice}".strip())
        yield from (f"  {who}: {why}".removesuffix(": ") for who, why in matter.cases[:MOST_CASES])
        if len(matter.cases) > MOST_CASES:
            yield f"  and {len(matter.cases) - MOST_CASES:,} more, on the class page"
    if common := misconceptions(results)[:MOST_MISCONCEPTIONS]:
        yield from ("", "Most common mistakes:")
        for mistake in common:
            held_by = plural(len(mistake.students), "student")
            yield f"  {mistake.exercise}: {mistake.name} ({held_by})"
