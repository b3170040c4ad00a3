"""What problems and the lessons' checks say of a learner's misconceptions."""

import time

from cmlearn.checking.exercise import Exercise
from cmlearn.checking.problems import Problem
from cmlearn.checking.verdict import Verdict
from cmlearn.exercises.misconceptions import misconception_behind
from cmlearn.tutor.journal import Answer, Event, answers, notebook_folder, read, record, remember


def tested_by(problem: Problem) -> tuple[str, ...]:
    """The misconceptions that a wrong answer to it can show."""
    entries = filter(None, map(misconception_behind, problem.mistakes))
    return tuple(dict.fromkeys(entry.name for entry in entries))


def shown_by(verdict: Verdict | None) -> str:
    entry = misconception_behind(verdict.misconception) if verdict else None
    return entry.name if entry else ""


def record_check(exercise: Exercise, verdict: Verdict) -> None:
    """A first try counts as one in practice does. So does a later mistake, but only once."""
    before, name, showed = read(notebook_folder()), exercise.name, shown_by(verdict)
    is_first = not any((event, name) in before for event in Event)
    tested = tested_by(Problem(exercise, None, "")) if is_first else ()
    if tested or (showed and all((a.story, a.showed) != (name, showed) for a in answers(before))):
        remember(Answer(time.time(), "", verdict.passed, False, tested, showed, name))
    record(Event.SOLVED if verdict.passed else Event.TRIED, name)
