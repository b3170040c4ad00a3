"""A course folder: nbgrader's usual layout, and a secret seed."""

import hashlib
import hmac
import json
import logging
import re
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout
from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import find_all_files
from sqlalchemy import make_url
from traitlets import Bool, Enum, Float, Integer, Unicode
from traitlets.config import Config, Configurable
from traitlets.config.loader import PyFileConfigLoader

from cmlearn.errors import UserError

CONFIG = "nbgrader_config.py"
SEED = "secret_seed.txt"

# nbgrader makes a search pattern and a database URL of a path without escaping it.
_MISREAD = re.compile(r"[*?]|\[.+\]|%[0-9A-Fa-f]{2}")

log = logging.getLogger("cmlearn")


class Grading(Configurable):
    """The `c.Grading` lines of nbgrader_config.py."""

    seconds = Float(5, min=0.1, help="The time that a cell may compute or sleep.").tag(config=True)
    megabytes = Integer(1000, min=300, help="The memory that a notebook may use.").tag(config=True)
    sandbox = Enum(["auto", "linux", "wasm"], "auto", help="What confines it.").tag(config=True)
    unconfined = Bool(False, help="Run students' code with all your rights.").tag(config=True)
    time_zone = Unicode("", help="The LMS's, if it is not this computer's.").tag(config=True)


class Course:
    def __init__(self, config: Config, layout: CourseDirectory) -> None:
        self.config = config
        self.layout = layout
        self.root = Path(layout.root)
        self.settings = Grading(config=config)
        self.sources = self.source(".")
        self.submissions = self.root / layout.submitted_directory
        self.collected = self.root / "collected"
        self.grades = self.root / "grades"
        self.exports = self.grades / "export"
        self.backups = self.root / "backups"
        self.state = self.root / ".cmlearn"
        url = make_url(layout.db_url)
        # None for a database server. nbgrader reads a relative path from the root.
        self.gradebook_file = None
        if url.get_backend_name() == "sqlite":
            self.gradebook_file = self.root / (url.database or "")
            layout.db_url = str(url.set(database=str(self.gradebook_file)))

    @classmethod
    def around(cls, folder: Path) -> Self:
        """The course that `folder` is in."""
        folder = folder.resolve()
        if not (root := course_root(folder)):
            raise UserError(
                f"{folder} is not in a course. Go to the course's folder, or make one with "
                "`cmlearn course init DIR`."
            )
        try:
            config = PyFileConfigLoader(CONFIG, str(root)).load_config()
            return cls(config, CourseDirectory(config=config, root=str(root)))
        except Exception as error:
            raise UserError(f"There is a mistake in {root / CONFIG}: {error}") from error

    def source(self, assignment: str) -> Path:
        return self._folder(self.layout.source_directory, assignment)

    def release(self, assignment: str) -> Path:
        return self._folder(self.layout.release_directory, assignment)

    def earlier_releases(self, assignment: str) -> Path:
        """Holds VERSION/NOTEBOOK.ipynb for each release that a later one has replaced."""
        return self.state / "released" / assignment

    def submitted(self, assignment: str, student: str) -> Path:
        return self.submissions / student / assignment

    def autograded(self, assignment: str, student: str) -> Path:
        return self._folder(self.layout.autograded_directory, assignment, student)

    def feedback(self, assignment: str, student: str) -> Path:
        return self._folder(self.layout.feedback_directory, assignment, student)

    def _folder(self, step: str, assignment: str, student: str = ".") -> Path:
        return Path(self.layout.format_path(step, student, assignment))

    def record(self, assignment: str, student: str) -> Path:
        return self.state / "graded" / assignment / f"{student}.json"

    def files_in(self, folder: Path) -> dict[str, Path]:
        """By relative name. A link could lead out of the folder, so none is followed."""
        found = sorted(map(Path, find_all_files(str(folder), self.layout.ignore)))
        return {
            path.relative_to(folder).as_posix(): path
            for path in found
            if path.is_file() and not path.is_symlink()
        }

    def assignments(self) -> list[str]:
        return sorted({path.parent.name for path in self.sources.glob("[!.]*/*.ipynb")})

    def assignment_called(self, typed: str) -> str:
        """Also by its folder, as a shell completes it, its number or an unambiguous start."""
        known = self.assignments()
        name = Path(typed).name.removesuffix(".ipynb")
        name = name.zfill(2) if name.isdigit() and name not in known else name
        matches = [name] if name in known else [each for each in known if each.startswith(name)]
        if len(matches) != 1:
            raise UserError(
                f"There is no assignment {typed!r}. This course has {', '.join(known)}."
            )
        return matches[0]

    def gradebook(self) -> Gradebook:
        return Gradebook(self.layout.db_url, self.layout.course_id)

    def seed_for(self, *purpose: object) -> int:
        """A seed from which neither the secret nor any other seed can be worked out."""
        path = self.root / SEED
        if not (secret := path.read_bytes().strip() if path.exists() else b""):
            raise UserError(
                f"{path} is {'empty' if path.exists() else 'missing'}, and the hidden tests come "
                "from it. Restore it from your backup, or write a long random text in it: the "
                "questions then stay as they are, and all work is graded again on new hidden cases."
            )
        return int.from_bytes(hmac.digest(secret, json.dumps(purpose).encode(), "sha256")[:16])

    def locked(self, quietly: bool = False) -> AbstractContextManager:
        """One run at a time changes a course. The lock ends with its process, however that ends."""
        lock = FileLock(self.state / "lock")
        self.state.mkdir(exist_ok=True)
        try:
            return lock.acquire(timeout=-1 if quietly else 0)
        except Timeout:
            log.warning("Waiting for another run in this course to finish.")
            return lock.acquire()


def course_root(folder: Path) -> Path | None:
    folder = folder.resolve()
    return next((each for each in (folder, *folder.parents) if (each / CONFIG).exists()), None)


def check_path(path: Path) -> None:
    if found := _MISREAD.search(str(path)):
        raise UserError(
            f"nbgrader cannot work in {path}, because of the {found[0]!r}. "
            "Give that folder another name."
        )


def digest(*parts: str | Path) -> str:
    """Of texts, and of the contents of files."""
    whole = hashlib.sha256()
    for part in parts:
        content = part.read_bytes() if isinstance(part, Path) else part.encode(errors="replace")
        whole.update(hashlib.sha256(content).digest())
    return whole.hexdigest()
