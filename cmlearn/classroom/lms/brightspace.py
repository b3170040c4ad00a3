"""Brightspace: `USER-ASSIGNMENT - NAME - TIME/FILE`, with the time in the instructor's language."""

import re

from cmlearn.classroom.lms.interface import Label, Lms

_FOLDER = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<time>(?:(?! - ).){0,30}?\d{4}(?:(?! - ).){0,40}?)"
    r"(?: ?\(\d+\))?(?: - (?P<file>.+))?",
    re.DOTALL,
)
# A file name cannot hold a colon, so 10:53 is 1053, 10_53 or 10 h 53.
_TIME_OF_DAY = re.compile(r"(?<=\s)(\d\d?)\s?[_.h]?\s?(\d\d)(?=\D*$)")


class Brightspace(Lms):
    name = "brightspace"
    own_files = ("index.html",)

    def label(self, file_name: str) -> Label | None:
        if not (match := _FOLDER.fullmatch(file_name)):
            return None
        time = _TIME_OF_DAY.sub(r"\1:\2", match["time"])
        return Label(match["id"], match["name"], match["file"] or "", time=time)
