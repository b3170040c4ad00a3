"""The summary printed after grading."""

from collections import Counter
from collections.abc import Iterator
from statistics import median

from cmlearn.classroom.publishing import overview
from cmlearn.classroom.results import AssignmentResults, GradeStatus
from cmlearn.drawing.words import count, plural
from cmlearn.tables.writing import printable

MOST_CASES = 10
MOST_MISCONCEPTIONS = 3


def summary(results: AssignmentResults) -> str:
    return "\n".join(map(printable, _lines(results)))


def _lines(results: AssignmentResults) -> Iterator[str]:
    name, statuses = results.assignment, Counter(result.status for result in results.students)
    tally = ", ".join(
        f"{statuses[status]:,} {status}" for status in GradeStatus if statuses[status]
    )
    yield f"{name}: {tally or 'no submissions'}."
    if scores := results.scores:
        so_far = ", before written answers" if statuses[GradeStatus.PENDING] else ""
        yield f"Median {count(median(scores))} of {count(results.max_score)} points{so_far}."
    matters = overview.matters(results)
    if settled := [matter.heading for matter in matters if not matter.urgent]:
        yield f"Listed on the class page: {'; '.join(settled)}."
    for matter in (each for each in matters if each.urgent):
        yield from ("", f"{matter.heading}. {matter.advice}".strip())
        yield from (f"  {who}: {why}".removesuffix(": ") for who, why in matter.cases[:MOST_CASES])
        if len(matter.cases) > MOST_CASES:
            yield f"  and {len(matter.cases) - MOST_CASES:,} more, on the class page"
    if common := overview.misconceptions(results)[:MOST_MISCONCEPTIONS]:
        yield from ("", "Most common mistakes:")
        for mistake in common:
            held_by = plural(len(mistake.students), "student")
            yield f"  {mistake.exercise}: {mistake.name} ({held_by})"
    yield ""
    yield f"Grades      grades/{name}.csv"
    yield f"Class page  grades/{name}.html"
    yield f"Feedback    feedback/STUDENT/{name}/"
