"""What lateness costs, and until when each student has."""

import logging
import math
import re
from datetime import timedelta
from typing import Any, NamedTuple, Self

from nbgrader.api import Assignment, Gradebook
from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import select
from traitlets import TraitError
from traitlets.config import Config

from cmlearn.classroom.course import CONFIG
from cmlearn.classroom.gradebook.tables import Extension, StoredLateRule, add_tables
from cmlearn.errors import UserError

_SECONDS = {"hour": 3600, "day": 86_400, "week": 604_800}
_RULE = re.compile(rf"(\d+(?:\.\d+)?) ?%(?: ?(?:/|per|an?|each) ?({'|'.join(_SECONDS)}))?")


class LateRule(NamedTuple):
    """It stands where nbgrader's plugin for late penalties would."""

    percent: float
    period: str | None

    @classmethod
    def read(cls, text: str) -> Self:
        """
        >>> print(LateRule.read("10% a day"))
        loses 10% of its score for each day or part of one
        """
        text = text.strip().lower()
        found = _RULE.fullmatch({"none": "0%", "zero": "100%"}.get(text, text))
        if not found or float(found[1]) > 100:
            raise UserError(
                f"{text!r} is not a late rule. Give one such as 10%/day, 2%/hour, 25% (taken "
                "once), zero (no points for late work) or none (no penalty)."
            )
        return cls(float(found[1]), found[2])

    def late_submission_penalty(self, student: str, score: float, seconds_late: float) -> float:
        times = math.ceil(seconds_late / _SECONDS[self.period]) if self.period else 1
        return round(score * min(1, times * self.percent / 100), 6)

    def __str__(self) -> str:
        each = f" for each {self.period} or part of one" if self.period else ""
        return f"loses {self.percent:g}% of its score{each}" if self.percent else "loses nothing"


def late_rule(gradebook: Gradebook, assignment: Assignment, config: Config) -> Any:
    """The assignment's, the course's, or else nbgrader's plugin. None if lateness costs nothing."""
    add_tables(gradebook)
    for owner in (assignment.id, ""):
        if stored := gradebook.db.get(StoredLateRule, owner):
            return rule if (rule := LateRule.read(stored.rule)).percent else None
    try:
        step = AssignLatePenalties(config=config, log=logging.Logger("", logging.ERROR))
        step.init_plugin()
    except (TraitError, ImportError) as error:
        raise UserError(f"There is a mistake in {CONFIG}: {error}") from None
    plugin = step.plugin_inst
    if type(plugin) is LateSubmissionPlugin:
        return LateRule(100, None) if plugin.penalty_method == "zero" else None
    return plugin


def extensions(gradebook: Gradebook, assignment: Assignment) -> dict[str, timedelta]:
    """By student: ours, and those given through nbgrader."""
    add_tables(gradebook)
    if not (due := assignment.duedate):
        return {}
    ours = gradebook.db.scalars(select(Extension).filter_by(assignment_id=assignment.id))
    given = {row.student_id: row.extension for row in assignment.submissions if row.extension}
    return given | {each.student_id: max(each.until - due, timedelta()) for each in ours}


def apply_extensions(gradebook: Gradebook, assignment: Assignment) -> None:
    """Put them with the work that has come, where nbgrader looks for them."""
    gradebook.db.flush()
    gradebook.db.expire(assignment, ["submissions"])
    given = extensions(gradebook, assignment)
    for row in assignment.submissions:
        row.extension = given.get(row.student_id) or None
