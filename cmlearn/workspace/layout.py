"""A learner's workspace: a welcome page and their copy of each lesson, kept up to date without
ever writing over work."""

import json
from contextlib import suppress
from copy import deepcopy
from enum import Enum
from hashlib import sha256
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from cmlearn import bundled
from cmlearn.errors import UserError
from cmlearn.files import free_name, write_whole
from cmlearn.tutor.course_map import progress_table
from cmlearn.tutor.journal import STATE

WELCOME = "00-welcome.ipynb"
_TEMPLATE = Path(__file__).with_name(WELCOME)
_PROGRESS_CELL = "progress"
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


class Manifest:
    """The SHA-256 of each notebook as it was given. If it is lost, each one counts as work."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / STATE / "lessons.json"
        try:
            self._digests = dict(json.loads(self._path.read_bytes()))
        except (FileNotFoundError, TypeError, ValueError):
            self._digests = {}

    def __contains__(self, name: str) -> bool:
        return name in self._digests

    def gave(self, name: str, content: bytes) -> bool:
        return self._digests.get(name) == sha256(content).hexdigest()

    def record(self, name: str, content: bytes) -> None:
        if not self.gave(name, content):
            self._digests[name] = sha256(content).hexdigest()
            write_whole(self._path, json.dumps(self._digests, indent=1).encode())


def choose_folder(default: str) -> Path:
    """The current folder if it is a workspace already, so that none is made inside another."""
    return Path() if Path(WELCOME).exists() else Path(default)


def lay_out(folder: Path) -> dict[str, Change]:
    """Make or update a workspace. Gives the lessons that there is news of, by name."""
    _refuse_unfit(folder)
    manifest = Manifest(folder)
    changes = {lesson.stem: _bring_in(lesson, folder, manifest) for lesson in _lessons()}
    _refresh_welcome(folder, manifest)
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


def _refresh_welcome(folder: Path, manifest: Manifest) -> None:
    """Bring the table up to date, and the text too unless the learner has written in it."""
    path = folder / WELCOME
    latest = _read(_TEMPLATE)
    saved = _read_or_set_aside(path)
    page = latest if saved is None or manifest.gave(WELCOME, _text(saved)) else deepcopy(saved)
    _show_progress(page, folder)
    if page != saved:
        write_whole(path, nbformat.writes(page).encode())
    if _text(page) == _text(latest):
        manifest.record(WELCOME, _text(latest))


def _read(path: Path) -> NotebookNode:
    return nbformat.read(path, as_version=4)


def _read_or_set_aside(path: Path) -> NotebookNode | None:
    """The course opens on this page, so a damaged one makes way, keeping whatever it holds."""
    if not path.exists():
        return None
    try:
        return _read(path)
    # nbformat has no one error for a file that is not a notebook.
    except (ValueError, TypeError, AttributeError, nbformat.ValidationError):
        path.rename(free_name(path, "damaged"))
        return None


def _text(page: NotebookNode) -> bytes:
    """What was typed. Merely running this page is not work, as it would be in a lesson."""
    return "".join(cell.get("source", "") for cell in page.cells).encode()


def _show_progress(page: NotebookNode, folder: Path) -> None:
    # JupyterLab renders Markdown output, links included, even in a notebook it does not trust.
    table = {"text/markdown": progress_table(folder)._repr_markdown_()}
    for cell in page.cells:
        if cell.get("id") == _PROGRESS_CELL and cell.cell_type == "code":
            cell.outputs = [nbformat.v4.new_output("display_data", table)]
