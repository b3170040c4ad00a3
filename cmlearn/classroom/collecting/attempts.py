"""What a student handed in at one time."""

from dataclasses import dataclass, field
from datetime import datetime

from cmlearn.classroom.collecting.entries import Entry, Unreadable, unpack
from cmlearn.classroom.collecting.names import NOTEBOOK_SUFFIX
from cmlearn.classroom.results import Student

MAX_ATTEMPT_BYTES = 200_000_000
MAX_ATTEMPT_FILES = 1_000
MAX_NESTED_ZIPS = 2
MAX_FOLDER_DEPTH = 20


@dataclass
class Attempt:
    student: Student
    submitted: datetime | None = None  # UTC; only where the download says so.
    late: bool = False
    files: list[Entry] = field(default_factory=list)

    @property
    def time(self) -> datetime:
        return self.submitted or max(file.modified for file in self.files)

    @property
    def upload(self) -> int:
        return max(file.upload for file in self.files)


def opened(files: list[Entry]) -> list[Entry]:
    """The files with their zips unpacked. Whatever is past a limit is marked, not read."""
    kept: list[Entry] = []
    room = MAX_ATTEMPT_BYTES
    queue = [(file, 0) for file in sorted(files, key=_priority)]
    for file, depth in queue:
        if file.refusal:
            kept.append(file)
        elif file.size > room or len(kept) >= MAX_ATTEMPT_FILES:
            limits = f"{MAX_ATTEMPT_FILES:,} files and {MAX_ATTEMPT_BYTES // 10**6} MB"
            kept.append(file.refused(f"is past one student's limit of {limits}"))
        elif len(file.path.parts) > MAX_FOLDER_DEPTH or (file.is_zip and depth == MAX_NESTED_ZIPS):
            kept.append(file.refused("lies too deep in folders or zips"))
        elif file.is_zip:
            room -= file.size
            try:
                queue += [(inner, depth + 1) for inner in sorted(unpack(file), key=_priority)]
            except Unreadable as reason:
                kept.append(file.refused(str(reason)))
        else:
            room -= file.size
            kept.append(file)
    return kept


def may_hold_work(file: Entry) -> bool:
    return file.is_zip or bool(NOTEBOOK_SUFFIX.search(file.path.name))


def _priority(file: Entry) -> tuple[bool, str]:
    """Notebooks come first, so that a pile of data cannot crowd them out."""
    return not may_hold_work(file), str(file.path)
