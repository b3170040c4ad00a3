"""How each learning management system names the files in its bulk download."""

import os
import re
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from dateutil.parser import parse as parse_date

from cmlearn.classroom.collecting.attempts import Attempt, may_hold_work
from cmlearn.classroom.collecting.entries import Entry, Unreadable, from_local
from cmlearn.classroom.collecting.names import student_of

_CANVAS_FILE = r"_(?:(?P<upload>\d+)_|(?=(?:text|link)\.html$))(?P<file>.+)"
_BRIGHTSPACE_DAY = r"[^\W\d]+\.? \d\d?,? \d{4}|\d\d? [^\W\d]+\.?,? \d{4}|\d{4}-\d\d-\d\d"
_PATTERNS = [
    (lms, re.compile(pattern, re.IGNORECASE | re.DOTALL))
    for lms, pattern in [
        ("moodle", r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)"),
        (
            "blackboard",
            r"(?P<id>.+?_.+?)_(?:attempt|poging|versuch|intento|tentativ[aeo])"
            r"_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))?",
        ),
        (
            "brightspace",
            rf"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<day>{_BRIGHTSPACE_DAY}),? "
            r"(?P<hour>\d\d?)[:_.h]?(?P<minute>\d\d)\s?(?P<half>[AP]\.?M\.?)?"
            r"(?: ?\(\d+\))?(?: - (?P<file>.+))?",
        ),
        ("canvas", r"(?P<late>late_)?(?P<id>anon_[a-z0-9]+)" + _CANVAS_FILE),
        ("canvas", r"(?P<name>.*?)_(?P<late>late_)?(?P<id>\d+)" + _CANVAS_FILE),
    ]
]
_RECEIPT_NAME = re.compile(r"[^:\n]+: *(?P<name>.+?) \((?P<username>[^()\n]+)\)\s*$", re.MULTILINE)


class Claim(NamedTuple):
    """What a file's path says about it."""

    lms: str
    fields: dict[str, str]
    file: Entry  # Under the name that the student gave it.


def sort_download(entries: list[Entry], assignment: str) -> tuple[list[Attempt], list[Entry]]:
    """The attempts that an LMS has labelled, and the files that it has not."""
    claims = [_claim(entry) for entry in entries]
    rest = [entry for entry, claim in zip(entries, claims, strict=True) if not claim]
    found = [claim for claim in claims if claim]
    systems = {claim.lms for claim in found}
    if systems == {"canvas"} and _fit_canvas_by_chance(found, rest):
        return [], entries
    if "brightspace" in systems:
        rest = [entry for entry in rest if entry.path.name != "index.html"]
    _identify_blackboard([claim for claim in found if claim.lms == "blackboard"], assignment)
    return _attempts(found), rest


def _fit_canvas_by_chance(claims: list[Claim], rest: list[Entry]) -> bool:
    """Names such as sam_2026_03_ps1 and hw_2_1_sam must not turn a class into one student."""
    accounts = {(claim.fields["id"], claim.fields.get("name")) for claim in claims}
    uploads = {(claim.fields["id"], claim.file.upload) for claim in claims}
    work = {claim.file.path.parts[0] for claim in claims if may_hold_work(claim.file)}
    return (
        len(claims) < sum(map(may_hold_work, rest))
        or len(accounts) >= 2 * len(dict(accounts))
        or len(uploads) == 1 < len(work)
    )


def _claim(entry: Entry) -> Claim | None:
    parts = entry.path.parts
    for depth, part in enumerate(parts):
        if part.startswith("."):
            return None
        for lms, pattern in _PATTERNS:
            below = parts[depth + 1 :]
            # A folder such as course_2026_01_downloads wraps the download; it is no student.
            if lms == "canvas" and below and _claim(entry.at(*below)):
                continue
            if match := pattern.fullmatch(part):
                fields = match.groupdict(default="")
                file = (
                    entry.at(fields["file"], *below) if fields["file"] or below else entry.at(part)
                )
                return Claim(lms, fields, replace(file, upload=int(fields.get("upload") or 0)))
    return None


def _identify_blackboard(claims: list[Claim], assignment: str) -> None:
    """Split "title_username". Either half may hold underscores, so the receipts decide."""
    stems = {claim.fields["id"] for claim in claims}
    shared = os.path.commonprefix(list(stems))  # noqa: RUF071
    title = shared[: shared.rfind("_") + 1]
    if title.startswith(f"{assignment}_"):
        title = f"{assignment}_"
    names = {}
    for claim in claims:
        stem = claim.fields["id"]
        if not claim.fields["file"] and (receipt := _read_receipt(claim.file)):
            names[stem] = receipt["name"]
            if stem.endswith(f"_{receipt['username']}") and stem.startswith(shared):
                title = stem.removesuffix(receipt["username"])
    for claim in claims:
        stem = claim.fields["id"]
        username = stem.removeprefix(title) if title and stem.startswith(title) else ""
        claim.fields.update(id=username or stem.rpartition("_")[2], name=names.get(stem, ""))


def _read_receipt(file: Entry) -> re.Match[str] | None:
    with suppress(Unreadable):
        return _RECEIPT_NAME.match(file.read()[:500].decode("utf-8-sig", "replace"))
    return None


def _attempts(claims: list[Claim]) -> list[Attempt]:
    attempts: dict[tuple[str, str, datetime | None], Attempt] = {}
    for lms, fields, file in sorted(claims, key=lambda claim: claim.file.upload):
        submitted = _submitted(fields)
        key = (lms, fields["id"], submitted)
        if key not in attempts:
            attempts[key] = Attempt(
                student_of(fields.get("name", ""), lms, fields["id"]), submitted
            )
        attempts[key].files.append(file)
        attempts[key].late = bool(fields.get("late"))
    return list(attempts.values())


def _submitted(fields: dict[str, str]) -> datetime | None:
    with suppress(ValueError, OverflowError, OSError):
        if "time" in fields:
            return from_local(datetime.strptime(fields["time"], "%Y-%m-%d-%H-%M-%S"))
        if "day" in fields:
            return from_local(parse_date("{day} {hour}:{minute} {half}".format(**fields)))
    return None
