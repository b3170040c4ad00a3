"""Run one test cell. Points come only from steps that ran and passed."""

import math
from collections.abc import Sequence

from cmlearn.checking.calling import CallResult, Case
from cmlearn.checking.functions import Implement
from cmlearn.checking.plain import Plain, is_number
from cmlearn.checking.values import ValueExercise
from cmlearn.checking.verdict import Status, Verdict
from cmlearn.classroom.grading.records import Mark
from cmlearn.classroom.notebooks.masters import MasterCell
from cmlearn.classroom.notebooks.steps import Check, Statement
from cmlearn.classroom.results import ItemStatus
from cmlearn.classroom.sandbox.replies import read_outcomes, read_value
from cmlearn.classroom.sandbox.session import Session
from cmlearn.classroom.sandbox.watchdog import Stopped

_LIMITS_FOR_A_CHECK = 6  # All the calls of one check may take this many times as long as a cell.


class _Failed(Exception):
    """`error` is Python's own message. `detail` is as much of it as the student may see."""

    def __init__(self, detail: str, error: str = "") -> None:
        self.detail = detail
        self.error = error


def judge(test: MasterCell, session: Session) -> tuple[Mark, str]:
    """The mark, and the error that the student's code raised, if any."""
    verdict, value = None, None
    try:
        for step in test.steps:
            if isinstance(step, Statement):
                value = _run(step, session)
                continue
            verdict, value = _verdict(step, session), None
            if not verdict.passed:
                return _rejected(verdict)
    except Stopped as stop:
        return Mark(ItemStatus.FAILED, 0.0, detail=f"Your code did not finish. {stop}"), ""
    except _Failed as failure:
        return Mark(ItemStatus.FAILED, 0.0, detail=failure.detail), failure.error
    return _credit(value, test.points or 0.0, verdict), ""


def _rejected(verdict: Verdict) -> tuple[Mark, str]:
    blank = verdict.status is Status.NOT_ATTEMPTED
    mark = Mark(ItemStatus.NOT_ATTEMPTED if blank else ItemStatus.FAILED, 0.0, verdict)
    return mark, verdict.counterexample.actual if verdict.counterexample else ""


def _run(statement: Statement, session: Session) -> Plain:
    reply = session.run("test", statement.source)
    if reply.error and statement.hidden:
        raise _Failed("A hidden test failed.", reply.error)
    if reply.error:
        raise _Failed(f"This test failed:\n{statement.source}\n{reply.error}", reply.error)
    return read_value(reply.value)


def _verdict(check: Check, session: Session) -> Verdict:
    exercise = check.exercise
    allowed = _LIMITS_FOR_A_CHECK * session.limits.seconds
    deadline = session.seconds + allowed

    def ask(*request: object) -> object:
        reply = session.ask(*request)
        if reply.error:
            raise _Failed(reply.error, reply.error)
        return reply.value

    def run(cases: Sequence[Case]) -> list[CallResult]:
        assert isinstance(exercise, Implement)
        outcomes: list[CallResult] = []
        while rest := cases[len(outcomes) :]:
            if session.seconds > deadline:
                raise Stopped(f"It was stopped after {allowed:g} s of testing.")
            reply = ask("call", check.expression, rest, exercise.off_limits, exercise.starter)
            outcomes += read_outcomes(reply, len(rest))
        return outcomes

    if isinstance(exercise, Implement):
        return exercise.judge_runs(run, check.seed)
    if isinstance(exercise, ValueExercise):
        return exercise.judge(read_value(ask("test", check.expression)))
    raise TypeError(f"{exercise.name} is a kind of exercise that cannot be graded")


def _credit(value: Plain, most: float, verdict: Verdict | None) -> Mark:
    """As in nbgrader, a test that ends with a number awards that many points."""
    earned = most
    if value is False or (isinstance(value, list) and any(part is False for part in value)):
        earned = 0.0
    elif is_number(value) and value is not True:
        earned = min(float(value), most) if math.isfinite(value) and value > 0 else 0.0
    if earned == most:
        return Mark(ItemStatus.PASSED, most, verdict)
    status = ItemStatus.PARTIAL if earned else ItemStatus.FAILED
    return Mark(status, earned, detail=f"The test awarded {earned:g} of {most:g} points.")
