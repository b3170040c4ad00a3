"""A download, zipped or not: its files, read only when needed, and whose attempt each is in."""

import io
import lzma
import os
import re
import stat
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO

from nbgrader.utils import parse_utc

from cmlearn.classroom.lms import SYSTEMS
from cmlearn.classroom.lms.interface import Label, read_time, to_utc
from cmlearn.classroom.lms.students import Roster, safe_id, student_of, words
from cmlearn.classroom.results import Student, UnmatchedFile
from cmlearn.errors import UserError

MAX_FILE_BYTES = 100_000_000
MAX_DOWNLOAD_BYTES = 20_000_000_000
MAX_DOWNLOAD_FILES = 100_000
MAX_ATTEMPT_BYTES = 200_000_000
MAX_ATTEMPT_FILES = 1_000
MAX_NESTED_ZIPS = 2
MAX_FOLDER_DEPTH = 20

TIMESTAMP = "timestamp.txt"
UNDATED = datetime(1980, 1, 1)
NOTEBOOK_SUFFIX = re.compile(r"\.ipynb(\s*\(\d+\)|-\d+|\.ipynb|\.json|\.txt)*$", re.IGNORECASE)

_LITTER = {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", "__pycache__", ".git"}
_LITTER |= {".venv", "site-packages", "node_modules", ".virtual_documents"}
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError)
_ESCAPES = "has a path that leads out of the zip"
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1
_EXPLORER_ENCODING = "oem" if os.name == "nt" else "cp850"
_COPY = re.compile(r"(\s*\(\d+\)|-Copy\d+| (- )?copy( \d+)?)+$", re.IGNORECASE)
_NOBODY = re.compile(
    r"\..*|untitled\d*|notebook|submitted|submissions?|downloads?|assignment|homework|",
    re.IGNORECASE,
)


class UnusableFile(Exception):
    """One file cannot be used. The message completes a sentence that starts with its name."""


@dataclass(frozen=True)
class File:
    path: PurePosixPath
    size: int
    modified: datetime  # UTC
    opener: Callable[[], IO[bytes]]
    fault: str = ""
    upload: int = 0  # The LMS's serial number for the file, where it gives one.
    address: str = ""  # As in its `Label`.

    @property
    def refusal(self) -> str:
        if self.size > MAX_FILE_BYTES:
            return f"is larger than the limit of {MAX_FILE_BYTES // 10**6} MB"
        return self.fault

    @property
    def escapes(self) -> bool:
        return self.fault == _ESCAPES

    @property
    def is_zip(self) -> bool:
        return self.path.suffix.lower() == ".zip"

    @property
    def may_hold_work(self) -> bool:
        return self.is_zip or bool(NOTEBOOK_SUFFIX.search(self.path.name))

    @property
    def is_checkpoint(self) -> bool:
        return ".ipynb_checkpoints" in self.path.parts

    def at(self, *parts: str | PurePosixPath) -> "File":
        return replace(self, path=PurePosixPath(*parts))

    def refused(self, fault: str) -> "File":
        return replace(self, fault=fault)

    def read(self) -> bytes:
        if self.refusal:
            raise UnusableFile(self.refusal)
        try:
            with self.opener() as file:
                return file.read(self.size + 1)
        except (*_DAMAGE, NotImplementedError) as error:
            raise UnusableFile(f"cannot be read ({error})") from None

    def read_or_nothing(self) -> bytes:
        with suppress(UnusableFile):
            return self.read()
        return b""


@contextmanager
def open_download(source: Path) -> Iterator[list[File]]:
    if source.is_dir():
        yield _within_limits(in_folder(source), source)
    elif not source.is_file():
        raise UserError(f"There is no zip or folder at {source}.")
    elif source.suffix.lower() == ".ipynb":
        yield [_on_disk(source.resolve(), PurePosixPath(source.name))]
    else:
        try:
            archive = zipfile.ZipFile(source)
        except _DAMAGE:
            raise UserError(f"{source} is not a complete zip. Download it again.") from None
        with archive:
            yield _within_limits(_in_zip(archive), source)


def _within_limits(found: Iterable[File], source: Path) -> list[File]:
    files = list(islice(found, MAX_DOWNLOAD_FILES + 1))
    usable_bytes = sum(file.size for file in files if not file.refusal)
    if len(files) > MAX_DOWNLOAD_FILES or usable_bytes > MAX_DOWNLOAD_BYTES:
        raise UserError(
            f"{source} is past the limit of {MAX_DOWNLOAD_FILES:,} files or "
            f"{MAX_DOWNLOAD_BYTES // 10**9} GB. Grade it in parts: they add up."
        )
    return files


def in_folder(folder: Path) -> Iterator[File]:
    """Links are listed, so that they can be reported, and never followed."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not _is_litter(name))
        links = [name for name in folders if Path(parent, name).is_symlink()]
        for name in sorted(files + links):
            if not _is_litter(name):
                path = Path(parent, name)
                yield _on_disk(path, PurePosixPath(path.relative_to(folder).as_posix()))


def _on_disk(path: Path, name: PurePosixPath) -> File:
    status = path.lstat()
    modified = datetime.fromtimestamp(status.st_mtime, UTC).replace(tzinfo=None)
    return File(name, status.st_size, modified, lambda: path.open("rb"), _fault(status.st_mode))


def _fault(mode: int) -> str:
    return "" if stat.S_IFMT(mode) in (0, stat.S_IFREG) else "is a link, not an ordinary file"


def unpack(file: File) -> list[File]:
    """The files in a zip, as if it were a folder."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(file.read()))
    except _DAMAGE:
        raise UnusableFile("is not a complete zip") from None
    folder = file.path.with_suffix("")
    return [
        replace(e, path=folder / e.path, upload=file.upload, address=file.address)
        for e in _in_zip(archive)
    ]


def _in_zip(archive: zipfile.ZipFile) -> Iterator[File]:
    for member in archive.infolist():
        name = _zip_name(member).replace("\\", "/")
        path = PurePosixPath(name.lstrip("/"))
        if name.endswith("/") or not path.parts or any(map(_is_litter, path.parts)):
            continue
        fault = _fault(member.external_attr >> 16)
        if name.startswith("/") or ".." in path.parts:
            fault = _ESCAPES
        elif member.flag_bits & _ENCRYPTED:
            fault = "needs a password"
        opener = partial(archive.open, member)
        yield File(path, member.file_size, _zip_time(member), opener, fault)


def _zip_name(member: zipfile.ZipInfo) -> str:
    """Canvas and macOS write UTF-8 without saying so; Windows Explorer writes its code page."""
    for encoding in () if member.flag_bits & _UTF8_NAME else ("utf-8", _EXPLORER_ENCODING):
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode(encoding)
    return member.filename


def _zip_time(member: zipfile.ZipInfo) -> datetime:
    try:
        return to_utc(datetime(*member.date_time))
    except ValueError:  # Some writers leave the date as zeros.
        return UNDATED


def _is_litter(name: str) -> bool:
    return name in _LITTER or name.startswith("._")


def unzipped(files: list[File]) -> list[File]:
    """The files with their zips unpacked. Whatever is past a limit is marked, not read."""
    kept: list[File] = []
    room = MAX_ATTEMPT_BYTES
    queue = [(file, 0) for file in sorted(files, key=_notebooks_first)]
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
                queue += [(each, depth + 1) for each in sorted(unpack(file), key=_notebooks_first)]
            except UnusableFile as reason:
                kept.append(file.refused(str(reason)))
        else:
            room -= file.size
            kept.append(file)
    return kept


def _notebooks_first(file: File) -> tuple[bool, str]:
    """A pile of data must not crowd them out."""
    return not file.may_hold_work, str(file.path)


@dataclass
class Attempt:
    """What a student handed in at one time."""

    student: Student
    clock: datetime | None = None  # The time that the LMS showed, in a zone that it does not name.
    submitted: datetime | None = None  # UTC; only where the download gives a time.
    late: bool = False
    files: list[File] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def time(self) -> datetime:
        """Good for ordering attempts, and for no penalty: a file's date is often the download's."""
        return self.submitted or max(file.modified for file in self.files)

    @property
    def upload(self) -> int:
        return max(file.upload for file in self.files)

    def passed_over(self, reason: str) -> UnmatchedFile:
        return UnmatchedFile(f"{self.student.label}: {self.files[0].path}", reason)


def attempts_in(
    files: list[File], titles: list[str], roster: Roster
) -> tuple[list[Attempt], list[File]]:
    """The attempts, and the files that are nobody's. The assignment's name is the first title."""

    def sort(some: list[File]) -> tuple[list[Attempt], list[File]]:
        attempts, rest = _by_label(some, titles[0], roster)
        return (attempts, rest) if attempts else _by_owner(some, titles, roster)

    attempts, rest = sort(files)
    if any(attempt.student.lms for attempt in attempts):
        return attempts, rest
    work = [file for file in files if file.may_hold_work]
    if len(work) == 1 and work[0].is_zip:  # One student's zip, or the download wrapped again.
        with suppress(UnusableFile):
            inner, unsorted = sort(unpack(work[0]))
            if len(inner) > len(attempts) or any(attempt.student.lms for attempt in inner):
                return inner, unsorted + [file for file in files if file is not work[0]]
    return attempts, rest


def _by_label(
    files: list[File], assignment: str, roster: Roster
) -> tuple[list[Attempt], list[File]]:
    """The attempts that an LMS has labelled, and the files that it has not."""
    labels = {file: label for file in files if (label := _label(file))}
    rest = [file for file in files if file not in labels]
    systems = {label.lms for label in labels.values()}
    for lms in systems:
        own = [label for label in labels.values() if label.lms == lms]
        SYSTEMS[lms].settle(own, assignment, roster)
        rest = [file for file in rest if file.path.name not in SYSTEMS[lms].own_files]
    found = [(label, _as_handed_in(file, label)) for file, label in labels.items()]
    if systems == {"canvas"} and _fit_by_chance(found, rest):
        return [], files
    attempts: dict[tuple[str, str, str], Attempt] = {}
    for label, file in sorted(found, key=lambda each: each[0].upload):
        if (key := (label.lms, label.account or label.name, label.time)) not in attempts:
            clock = read_time(label.time)
            student = student_of(label.name, label.lms, label.account)
            attempts[key] = Attempt(student, clock, clock and to_utc(clock))
            if label.time and not clock:
                attempts[key].notes.append(f"Its time, {label.time!r}, cannot be read.")
        attempts[key].files.append(file)
        attempts[key].notes += filter(None, [label.note])
        attempts[key].late = label.late
    return list(attempts.values()), rest


def _label(file: File, start: int = 0) -> Label | None:
    for depth, part in enumerate(file.path.parts[start:], start):
        if part.startswith(".") or depth > MAX_FOLDER_DEPTH:
            return None
        for name, lms in SYSTEMS.items():
            if label := lms.label(part):
                # A folder such as course_2026_01_downloads wraps the download; it is no student.
                inner = name == "canvas" and _label(file, depth + 1)
                return inner or replace(label, lms=name, depth=depth, read=file.read_or_nothing)
    return None


def _as_handed_in(file: File, label: Label) -> File:
    part, *below = file.path.parts[label.depth :]
    path = (label.file, *below) if label.file or below else (part,)
    return replace(file.at(*path), upload=label.upload, address=label.address)


def _fit_by_chance(found: list[tuple[Label, File]], rest: list[File]) -> bool:
    """Names such as sam_2026_03_ps1 and hw_2_1_sam must not turn a class into one student."""
    accounts = {(label.account, label.name) for label, _ in found}
    uploads = {(label.account, label.upload) for label, _ in found}
    work = {file.path.parts[0] for _, file in found if file.may_hold_work}
    return (
        len(found) < sum(file.may_hold_work for file in rest)
        or len(accounts) >= 2 * len(dict(accounts))
        or len(uploads) == 1 < len(work)
    )


def _by_owner(
    files: list[File], titles: list[str], roster: Roster
) -> tuple[list[Attempt], list[File]]:
    """The attempts in a file or folder named after each student, and the files that are nobody's.

    `titles` are the names of the assignment and its notebooks, which no student is called by.
    """
    spellings = ["[\\W_]*".join(words(title)) for title in sorted(titles, key=len, reverse=True)]
    title = re.compile(rf"(?<![^\W_])({'|'.join(spellings)})(-\d$)?(?![^\W_])", re.IGNORECASE)
    wrapper = _wrapper(files, title)
    attempts: dict[str, Attempt] = {}
    rest = []

    def is_loose(file: File) -> bool:
        """A loose PDF may belong to a student, but cannot show that there is one."""
        return len(file.path.parts) == len(wrapper) + 1 and not file.may_hold_work

    for file in sorted(files, key=is_loose):
        wrapped, parts = file.path.parts[: len(wrapper)], file.path.parts[len(wrapper) :]
        owner = _owner(parts, title) if wrapped == wrapper and parts else ""
        student = Student(safe_id(owner), name=owner if " " in owner else "")
        if owner and (not is_loose(file) or owner in attempts or roster.find(student) is not None):
            attempts.setdefault(owner, Attempt(student)).files.append(file.at(*parts[1:] or parts))
        else:
            rest.append(file)
    _keep_apart(attempts)
    return [_as_nbgrader_left_it(attempt, titles[0]) for attempt in attempts.values()], rest


def _keep_apart(attempts: dict[str, Attempt]) -> None:
    """José, Jose and jose are three people, even where their folders would be one."""
    demand = Counter(attempt.student.id.casefold() for attempt in attempts.values())
    for owner, attempt in attempts.items():
        usual_id = attempt.student.id
        if demand[usual_id.casefold()] > 1 and owner != usual_id.casefold():
            mark = zlib.crc32(ascii(owner).encode())
            attempt.student = replace(attempt.student, id=f"{usual_id}_{mark:08x}")


def _owner(parts: tuple[str, ...], title: re.Pattern[str]) -> str:
    name = parts[0]
    if len(parts) == 1:
        name = re.sub(r"(?<=.)\.\w+$", "", NOTEBOOK_SUFFIX.sub(".ipynb", name))
    name = title.sub("", _COPY.sub("", name)).strip(" _-")
    return "" if _NOBODY.fullmatch(name) else name


def _wrapper(files: list[File], title: re.Pattern[str]) -> tuple[str, ...]:
    """The folders around the whole class, as opposed to the folder of its only student."""
    paths = [file.path.parts for file in files if file.may_hold_work]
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
            attempt.submitted = parse_timestamp(file.read_or_nothing())
            attempt.files = [file for file in attempt.files if file.path.parts[0] == assignment]
            break
    return attempt


def parse_timestamp(content: bytes) -> datetime | None:
    try:
        return parse_utc(content[:100].decode("utf-8-sig").strip())
    except (ValueError, OverflowError):
        return None
