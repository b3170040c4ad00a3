"""A download that no LMS has labelled: a file or a folder for each student, named after them."""

import re
import zlib
from collections import Counter
from contextlib import suppress
from dataclasses import replace

from cmlearn.classroom.collecting.attempts import Attempt, may_hold_work
from cmlearn.classroom.collecting.entries import Entry, Unreadable
from cmlearn.classroom.collecting.names import NOTEBOOK_SUFFIX, safe_id, words
from cmlearn.classroom.collecting.records import TIMESTAMP, parse_timestamp
from cmlearn.classroom.collecting.roster import Roster
from cmlearn.classroom.results import Student

_COPY = re.compile(r"(\s*\(\d+\)|-Copy\d+| (- )?copy( \d+)?)+$", re.IGNORECASE)
_NOBODY = re.compile(
    r"\..*|untitled\d*|notebook|submitted|submissions?|downloads?|assignment|homework|",
    re.IGNORECASE,
)


def sort_folder(
    entries: list[Entry], titles: list[str], roster: Roster
) -> tuple[list[Attempt], list[Entry]]:
    """Each student's attempt, and the files that are nobody's.

    `titles` are the names of the assignment and its notebooks, which no student is called by.
    """
    spellings = ["[\\W_]*".join(words(title)) for title in sorted(titles, key=len, reverse=True)]
    title = re.compile(rf"(?<![^\W_])({'|'.join(spellings)})(-\d$)?(?![^\W_])", re.IGNORECASE)
    wrapper = _wrapper(entries, title)
    attempts: dict[str, Attempt] = {}
    rest = []

    def is_loose(entry: Entry) -> bool:
        """A loose PDF may belong to a student, but cannot show that there is one."""
        return len(entry.path.parts) == len(wrapper) + 1 and not may_hold_work(entry)

    for entry in sorted(entries, key=is_loose):
        wrapped, parts = entry.path.parts[: len(wrapper)], entry.path.parts[len(wrapper) :]
        owner = _owner(parts, title) if wrapped == wrapper and parts else ""
        student = Student(safe_id(owner), name=owner if " " in owner else "")
        if owner and (not is_loose(entry) or owner in attempts or roster.find(student) is not None):
            attempts.setdefault(owner, Attempt(student)).files.append(entry.at(*parts[1:] or parts))
        else:
            rest.append(entry)
    _keep_apart(attempts)
    return [_as_nbgrader_left_it(attempt, titles[0]) for attempt in attempts.values()], rest


def _keep_apart(attempts: dict[str, Attempt]) -> None:
    """José, Jose and jose are three people, even where their folders would be one."""
    demand = Counter(attempt.student.id.casefold() for attempt in attempts.values())
    for owner, attempt in attempts.items():
        plain_id = attempt.student.id
        if demand[plain_id.casefold()] > 1 and owner != plain_id.casefold():
            mark = zlib.crc32(ascii(owner).encode())
            attempt.student = replace(attempt.student, id=f"{plain_id}_{mark:08x}")


def _owner(parts: tuple[str, ...], title: re.Pattern[str]) -> str:
    name = parts[0]
    if len(parts) == 1:
        name = re.sub(r"(?<=.)\.\w+$", "", NOTEBOOK_SUFFIX.sub(".ipynb", name))
    name = title.sub("", _COPY.sub("", name)).strip(" _-")
    return "" if _NOBODY.fullmatch(name) else name


def _wrapper(entries: list[Entry], title: re.Pattern[str]) -> tuple[str, ...]:
    """The folders around the whole class, as opposed to the folder of its only student."""
    paths = [entry.path.parts for entry in entries if may_hold_work(entry)]
    wrapper: tuple[str, ...] = ()
    while len({parts[0] for parts in paths}) == 1 and all(len(parts) > 1 for parts in paths):
        inside = [parts[1:] for parts in paths]
        owners = {_owner(parts, title) for parts in inside} - {""}
        in_a_folder = all(len(parts) > 1 for parts in inside)
        if _owner(paths[0], title) and len(owners) < (1 if in_a_folder else 2):
            break
        wrapper, paths = (*wrapper, paths[0][0]), inside
    return wrapper


def _as_nbgrader_left_it(attempt: Attempt, assignment: str) -> Attempt:
    """In a copy of another submitted/ folder, take this assignment and its timestamp."""
    for file in attempt.files:
        if file.path.parts == (assignment, TIMESTAMP):
            with suppress(Unreadable):
                attempt.submitted = parse_timestamp(file.read())
            attempt.files = [file for file in attempt.files if file.path.parts[0] == assignment]
            break
    return attempt
