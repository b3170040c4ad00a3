"""The files in a zip or a folder, listed alike and read only when needed."""

import io
import lzma
import os
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO

from cmlearn.errors import UserError

MAX_FILE_BYTES = 100_000_000
MAX_DOWNLOAD_BYTES = 20_000_000_000
MAX_DOWNLOAD_FILES = 100_000

_LITTER = {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", "__pycache__", ".git"}
_LITTER |= {".venv", "site-packages", "node_modules", ".virtual_documents"}
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError)
_ESCAPES = "has a path that leads out of the zip"
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1


class Unreadable(Exception):
    """One file cannot be used. The message completes a sentence that starts with its name."""


@dataclass(frozen=True)
class Entry:
    path: PurePosixPath
    size: int
    modified: datetime  # UTC
    opener: Callable[[], IO[bytes]]
    fault: str = ""
    upload: int = 0  # The LMS's serial number for the file, where it gives one.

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

    def at(self, *parts: str | PurePosixPath) -> "Entry":
        return replace(self, path=PurePosixPath(*parts))

    def refused(self, fault: str) -> "Entry":
        return replace(self, fault=fault)

    def read(self) -> bytes:
        if self.refusal:
            raise Unreadable(self.refusal)
        try:
            with self.opener() as file:
                return file.read(self.size + 1)
        except (*_DAMAGE, NotImplementedError) as error:
            raise Unreadable(f"cannot be read ({error})") from None


def from_local(time: datetime) -> datetime:
    """Zips and file names give no time zone, so this computer's is assumed."""
    return time.astimezone(UTC).replace(tzinfo=None)


@contextmanager
def open_download(source: Path) -> Iterator[list[Entry]]:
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


def _within_limits(found: Iterable[Entry], source: Path) -> list[Entry]:
    entries = list(islice(found, MAX_DOWNLOAD_FILES + 1))
    usable_bytes = sum(entry.size for entry in entries if not entry.refusal)
    if len(entries) > MAX_DOWNLOAD_FILES or usable_bytes > MAX_DOWNLOAD_BYTES:
        raise UserError(
            f"{source} is past the limit of {MAX_DOWNLOAD_FILES:,} files or "
            f"{MAX_DOWNLOAD_BYTES // 10**9} GB. Grade it in parts: they add up."
        )
    return entries


def in_folder(folder: Path) -> Iterator[Entry]:
    """Links are listed, so that they can be reported, and never followed."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not _is_litter(name))
        links = [name for name in folders if Path(parent, name).is_symlink()]
        for name in sorted(files + links):
            if not _is_litter(name):
                path = Path(parent, name)
                yield _on_disk(path, PurePosixPath(path.relative_to(folder).as_posix()))


def _on_disk(path: Path, name: PurePosixPath) -> Entry:
    status = path.lstat()
    modified = datetime.fromtimestamp(status.st_mtime, UTC).replace(tzinfo=None)
    return Entry(name, status.st_size, modified, lambda: path.open("rb"), _kind(status.st_mode))


def _kind(mode: int) -> str:
    return "" if stat.S_IFMT(mode) in (0, stat.S_IFREG) else "is a link, not an ordinary file"


def unpack(entry: Entry) -> list[Entry]:
    """The files in a zip, as if it were a folder."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(entry.read()))
    except _DAMAGE:
        raise Unreadable("is not a complete zip") from None
    folder = entry.path.with_suffix("")
    return [replace(e.at(folder, e.path), upload=entry.upload) for e in _in_zip(archive)]


def _in_zip(archive: zipfile.ZipFile) -> Iterator[Entry]:
    for member in archive.infolist():
        name = member.filename
        if not member.flag_bits & _UTF8_NAME:  # Canvas and macOS write UTF-8 without saying so.
            name = name.encode("cp437").decode("utf-8", "replace")
        name = name.replace("\\", "/")
        path = PurePosixPath(name.lstrip("/"))
        if name.endswith("/") or not path.parts or any(map(_is_litter, path.parts)):
            continue
        fault = _kind(member.external_attr >> 16)
        if name.startswith("/") or ".." in path.parts:
            fault = _ESCAPES
        elif member.flag_bits & _ENCRYPTED:
            fault = "needs a password"
        opener = partial(archive.open, member)
        yield Entry(path, member.file_size, _zip_time(member), opener, fault)


def _zip_time(member: zipfile.ZipInfo) -> datetime:
    try:
        return from_local(datetime(*member.date_time))
    except ValueError:  # Some writers leave the date as zeros.
        return datetime(1980, 1, 1)


def _is_litter(name: str) -> bool:
    return name in _LITTER or name.startswith("._")
