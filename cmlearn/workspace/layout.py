"""Put the lessons in a folder and keep them up to date, without ever writing over work."""

import json
from contextlib import suppress
from enum import Enum
from pathlib import Path

from cmlearn import bundled
from cmlearn.errors import UserError
from cmlearn.files import free_name, write_whole
from cmlearn.workspace.manifest import Manifest
from cmlearn.workspace.welcome import WELCOME, refresh_welcome

# An assignment has the file name of its lesson, so the two cannot share a folder.
ASSIGNMENTS = "assignments"
_FRESH = "To get the latest version beside yours, start with --fresh and the lesson's number."


class Change(Enum):
    """What happened to some lessons, or why they were left alone, as the learner is told it."""

    ADDED = "Added: {}."
    UPDATED = "Updated, as you had not begun them: {}."
    OUTDATED = "Kept as you left them, though there is a newer version: {}. " + _FRESH
    UNKNOWN_VERSION = "Kept as you left them, with no record of their version: {}. " + _FRESH
    DAMAGED = "Kept, but damaged, so Jupyter cannot open them: {}. " + _FRESH


def choose_folder(default: str) -> Path:
    """The current folder if it is a workspace already, so that none is made inside another."""
    return Path() if Path(WELCOME).exists() else Path(default)


def lay_out(folder: Path) -> dict[str, Change]:
    """Make or update a workspace. Gives the lessons that there is news of, by name."""
    _refuse_unfit(folder)
    manifest = Manifest(folder)
    changes = {lesson.stem: _bring_in(lesson, folder, manifest) for lesson in _lessons()}
    refresh_welcome(folder, manifest)
    with suppress(OSError):  # Lessons open without it.
        (folder / ASSIGNMENTS).mkdir()
    return {name: change for name, change in changes.items() if change}


def find_lesson(wanted: str) -> Path:
    """The course's own copy of a lesson, from its number, name or file name."""
    key = Path(wanted).stem.lower()
    for lesson in _lessons():
        number, _, topic = lesson.stem.partition("-")
        if key.zfill(len(number)) == number or key in (lesson.stem, topic):
            return lesson
    names = ", ".join(lesson.stem for lesson in _lessons())
    raise UserError(f"There is no lesson {wanted!r}. Give the number or name of one of: {names}.")


def fresh_copy(lesson: Path, folder: Path) -> Path:
    """Put an untouched copy of a lesson beside the learner's, under a name that is free."""
    copy = free_name(folder / lesson.name, "fresh")
    content = lesson.read_bytes()
    write_whole(copy, content)
    Manifest(folder).record(lesson.name, content)
    return copy


def _lessons() -> list[Path]:
    return sorted(bundled.LESSONS.glob("*.ipynb"))


def _refuse_unfit(folder: Path) -> None:
    if folder.is_file():
        raise UserError(f"{folder} is a file. Name a folder to keep your lessons in.")
    if folder.resolve() in (bundled.LESSONS.resolve(), bundled.MASTERS.resolve()):
        raise UserError(
            f"{folder} holds the course's own copies, which an upgrade replaces. "
            "Name another folder to keep your work in."
        )


def _bring_in(lesson: Path, folder: Path, manifest: Manifest) -> Change | None:
    target, latest = folder / lesson.name, lesson.read_bytes()
    theirs = target.read_bytes() if target.exists() else None
    if theirs == latest:
        change = None
    elif theirs is None or manifest.gave(lesson.name, theirs):
        write_whole(target, latest)
        change = Change.ADDED if theirs is None else Change.UPDATED
    else:
        return _news_of_work(lesson.name, theirs, latest, manifest)
    manifest.record(lesson.name, latest)
    return change


def _news_of_work(name: str, theirs: bytes, latest: bytes, manifest: Manifest) -> Change | None:
    try:
        json.loads(theirs)
    except ValueError:
        return Change.DAMAGED
    if name not in manifest:
        return Change.UNKNOWN_VERSION
    return None if manifest.gave(name, latest) else Change.OUTDATED
