"""The gradebook's file. It alone holds people's marks, so it is checked, and copies are kept."""

import filecmp
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from nbgrader.api import Base
from nbgrader.dbutil import ALEMBIC_DIR
from sqlalchemy import create_engine
from sqlalchemy.exc import DatabaseError

from cmlearn.classroom.course import Course, check_path
from cmlearn.errors import UserError

MOST_BACKUPS = 5

# By SQLite's name for the error. Any other error means damage.
_REMEDIES = {
    "READONLY": "Give yourself the right to write to it and its folder.",
    "BUSY": "Close any other program that has it open, and run this again.",
    "FULL": "Free some disk space, and run this again.",
    "IOERR": "Check the disk and its free space, and run this again.",
}


def create_gradebook(course: Course) -> None:
    """Left to itself, nbgrader needs `alembic` on the PATH, and takes seconds to run it."""
    from alembic.migration import MigrationContext  # Slow to import, and seldom needed.
    from alembic.script import ScriptDirectory

    engine = create_engine(course.layout.db_url)
    with engine.begin() as connection:
        Base.metadata.create_all(connection)
        MigrationContext.configure(connection).stamp(ScriptDirectory(ALEMBIC_DIR), "head")
    engine.dispose()


@contextmanager
def guarded(course: Course) -> Iterator[None]:
    """Lock the course and vouch for its gradebook, which is copied before and after the work."""
    with course.locked():
        course.seed_for()  # A lost seed is found now, before anything is changed.
        if not (path := course.gradebook_file):  # A database server has its own keeper.
            yield
            return
        try:
            _check(course, path)
            _back_up(course, path)
            yield
            _back_up(course, path)
        except (sqlite3.DatabaseError, DatabaseError) as error:
            cause = getattr(error, "orig", error)
            name = getattr(cause, "sqlite_errorname", "SQLITE_CORRUPT").split("_")[1]
            remedy = _REMEDIES.get(name) or _way_out(course, path)
            raise UserError(f"{path} cannot be used: {cause}. {remedy}") from None


def _check(course: Course, path: Path) -> None:
    latest = _latest_backup(course)
    if not path.exists():
        check_path(course.root)  # nbgrader may be looking in the wrong place.
    if any(each.exists() and not os.access(each, os.W_OK) for each in (path, path.parent)):
        raise UserError(f"{path} is read-only. {_REMEDIES['READONLY']}")
    found = _assignment_ids(path)
    # The formgrader makes an empty gradebook in place of a lost one, and gives it new ids.
    if found and (not latest or found & _assignment_ids(latest)):
        return
    if latest or course.grades.exists():
        state = "is empty or is not this course's" if path.exists() else "is missing"
        raise UserError(f"{path} {state}. {_way_out(course, path)}")
    create_gradebook(course)


def _assignment_ids(path: Path) -> set[str]:
    """Reading all of the file, so that damage anywhere in it is found."""
    if not path.exists() or not path.stat().st_size:
        return set()
    with closing(sqlite3.connect(path)) as connection:
        if connection.execute("PRAGMA quick_check").fetchall() != [("ok",)]:
            raise sqlite3.DatabaseError("database disk image is malformed")
        return {row[0] for row in connection.execute("SELECT id FROM assignment")}


def _way_out(course: Course, path: Path) -> str:
    latest = _latest_backup(course) or "your own backup of it"
    return (
        f"It holds your marks and comments: copy {latest} over it. To start again without them, "
        f"move {path.name}, {course.backups.name}/ and {course.grades.name}/ out of the course."
    )


def _backups(course: Course) -> list[Path]:
    return sorted(course.backups.glob("gradebook-*.db"))


def _latest_backup(course: Course) -> Path | None:
    """Of those that are sound: a damaged one must never be copied over the gradebook."""
    for backup in reversed(_backups(course)):
        with suppress(sqlite3.DatabaseError):
            if _assignment_ids(backup):
                return backup
    return None


def _back_up(course: Course, path: Path) -> None:
    """Through SQLite, as somebody may be marking in the formgrader at this moment."""
    course.backups.mkdir(exist_ok=True)
    draft, earlier = course.backups / ".draft", _backups(course)
    draft.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as original, closing(sqlite3.connect(draft)) as copy:
        original.backup(copy)
    filecmp.clear_cache()
    if not _assignment_ids(draft) or (earlier and filecmp.cmp(draft, earlier[-1], shallow=False)):
        draft.unlink()
        return
    draft.replace(course.backups / f"gradebook-{datetime.now(UTC):%Y-%m-%d-%H%M%S}.db")
    for old in _backups(course)[:-MOST_BACKUPS]:
        old.unlink()
