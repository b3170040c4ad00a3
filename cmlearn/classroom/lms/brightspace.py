"""Brightspace: `USER-ASSIGNMENT - NAME - TIME/FILE`, with the time in the instructor's language."""

import re
from collections.abc import Mapping

from cmlearn.classroom.lms.interface import Export, Label, Lms
from cmlearn.classroom.results import Student

_FOLDER = re.compile(
    r"(?P<address>(?P<id>\d+)-\d+ - (?P<name>.+?) ?- "
    r"(?P<time>(?:(?! - ).){0,30}?\d{4}(?:(?! - ).){0,40}?))"
    r"(?: ?\(\d+\))?(?: - (?P<file>.+))?",
    re.DOTALL,
)
# A file name cannot hold a colon, so 10:53 is 1053, 10_53 or 10 h 53.
_TIME_OF_DAY = re.compile(r"(?<=\s)(\d\d?)\s?[_.h]?\s?(\d\d)(?=\D*$)")


class Brightspace(Lms):
    name = "brightspace"
    own_files = ("index.html",)
    takes_feedback = 'In Brightspace, choose "Add Feedback Files" above the submissions.'
    unaddressed = "if they handed in through Brightspace, grade that download again"

    def label(self, file_name: str) -> Label | None:
        if not (match := _FOLDER.fullmatch(file_name)):
            return None
        time = _TIME_OF_DAY.sub(r"\1:\2", match["time"])
        return Label(
            match["id"], match["name"], match["file"] or "", time=time, address=match["address"]
        )

    def feedback_names(
        self, export: Export, addresses: Mapping[str, str]
    ) -> dict[Student, list[str]]:
        """The download's own folders, whose two numbers say whose work and which assignment."""
        (results,) = export.assignments
        return {
            student: [f"{address}/feedback.html"]
            for student in (result.student for result in results.students)
            if student.lms == self.name
            and (address := addresses.get(student.id, "")).startswith(f"{student.lms_id}-")
        }
