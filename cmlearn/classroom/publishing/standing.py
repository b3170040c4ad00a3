"""Which questions did not tell students apart, and who is falling behind."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from statistics import fmean, median
from typing import NamedTuple

from cmlearn.classroom.results import AssignmentResults, GradeStatus, Student, StudentResult

FEWEST_STUDENTS = 10  # With fewer, a question's average says little.
FEWEST_STRONGEST = 5
TOO_EASY, TOO_HARD = 0.95, 0.3  # shares of a question's points, over the class
FAR_BELOW = 0.6  # of the class's median
SLIPPED = 0.3  # of the points, against the class's median

Shares = Mapping[str, float]  # Of one assignment's marked points, by student id.


class Question(NamedTuple):
    name: str
    everybody: float  # The share of its points that they earned, as is the next.
    strongest: float | None  # The quarter of the class who did best on the other questions.

    @property
    def is_too_easy(self) -> bool:
        return self.everybody >= TOO_EASY

    @property
    def is_too_hard(self) -> bool:
        return self.everybody < TOO_HARD

    @property
    def fails_the_strongest(self) -> bool:
        """That points to a wrong key, unclear words, or something that was never taught."""
        return self.strongest is not None and self.strongest < max(0.5, self.everybody - 0.2)


class Straggler(NamedTuple):
    student: Student
    share: float | None  # None if they handed in nothing
    slipped_from: float | None  # Their average elsewhere, if they have dropped far from it.
    also_in: list[str]  # Other assignments in which they were far below the class.


def questions(results: AssignmentResults) -> list[Question]:
    """Those that are marked for enough students, and for most: blank answers are marked first."""
    marks = defaultdict(list)
    for result in results.scored:
        earned, possible = _marked(result)
        for item in result.items:
            if item.max_points and not item.hold:
                others = possible - item.max_points
                elsewhere = (earned - item.points) / others if others > 0 else 0.0
                marks[item.name].append((elsewhere, item.points / item.max_points))
    enough = max(FEWEST_STUDENTS, 0.8 * len(results.scored))
    return [_question(name, each) for name, each in marks.items() if len(each) >= enough]


def _question(name: str, marks: list[tuple[float, float]]) -> Question:
    ranked = sorted(marks, reverse=True)
    bar = ranked[max(FEWEST_STRONGEST, len(marks) // 4) - 1][0]
    strongest = [share for elsewhere, share in marks if elsewhere >= bar - 1e-9]
    told_apart = len(strongest) < len(marks)
    return Question(name, fmean(s for _, s in marks), fmean(strongest) if told_apart else None)


def _marked(result: StudentResult) -> tuple[float, float]:
    items = [item for item in result.items if not item.hold]
    return sum(item.points for item in items), sum(item.max_points for item in items)


def shares(results: AssignmentResults) -> dict[str, float]:
    """Before any penalty, and without the answers that wait for a person."""
    marked = {result.student.id: _marked(result) for result in results.scored}
    return {who: earned / possible for who, (earned, possible) in marked.items() if possible}


def stragglers(results: AssignmentResults, others: Mapping[str, Shares]) -> list[Straggler]:
    """`others` has the course's other assignments. Those behind in the most come first."""
    found = _stragglers(results, shares(results), others)
    return sorted(found, key=lambda each: (-len(each.also_in), each.share or 0.0))


def _stragglers(
    results: AssignmentResults, here: Shares, others: Mapping[str, Shares]
) -> Iterator[Straggler]:
    if not here:
        return
    # Group work and anonymous work have other ids, and a few early hand-ins are not the class.
    others = {
        name: theirs
        for name, theirs in others.items()
        if 2 * len(here.keys() & theirs.keys()) >= max(len(here), len(theirs))
    }
    middle, middles = median(here.values()), {n: median(s.values()) for n, s in others.items()}
    known = {result.student.id: result.student for result in results.students}
    absent = {result.student.id for result in results.having(GradeStatus.MISSING)}
    absent |= {who for theirs in others.values() for who in theirs if who not in known}
    for who in sorted({*here, *absent}):
        before = {name: theirs[who] for name, theirs in others.items() if who in theirs}
        share, slipped_from = here.get(who), None
        if share is not None and before:
            lead = fmean(before[name] - middles[name] for name in before)
            if share - middle <= min(lead - SLIPPED, -SLIPPED / 2):
                slipped_from = fmean(before.values())
        if share is None or share < FAR_BELOW * middle or slipped_from is not None:
            also_in = [n for n in others if before.get(n, 0.0) < FAR_BELOW * middles[n]]
            yield Straggler(known.get(who, Student(who)), share, slipped_from, also_in)
