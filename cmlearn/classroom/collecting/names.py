"""Turning people's names and their files' names into ids and paths."""

import re
import unicodedata
from pathlib import PurePosixPath

from cmlearn.classroom.results import Student

NOTEBOOK_SUFFIX = re.compile(r"\.ipynb(\s*\(\d+\)|-\d+|\.ipynb|\.json|\.txt)*$", re.IGNORECASE)

_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def _unaccented(text: str) -> str:
    bare = re.sub(r"(?<=[A-Za-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare)


def words(name: str) -> list[str]:
    """
    >>> words("O'Neil, Zoë")
    ['oneil', 'zoe']
    """
    return re.findall(r"[^\W_]+", re.sub(r"['’]", "", _unaccented(name).lower()))


def safe_id(text: str) -> str:
    """An id that is safe as a folder, in nbgrader's patterns and in a URL."""
    tidy = re.sub(r"[^\w.@-]+", "-", _unaccented(text))[:50].strip("-.@")
    return safe_name(tidy or "student")


def usual_id(name: str, lms: str, lms_id: str) -> str:
    """
    >>> usual_id("Lee, Sam", "canvas", "4711"), usual_id("Sam Lee", "moodle", "88")
    ('leesam_4711', 'sam-lee')
    """
    if lms == "blackboard" or not words(name):
        return safe_id(lms_id)
    spelled = safe_id(("" if lms == "canvas" else "-").join(words(name)))
    # Moodle numbers a student afresh for each assignment.
    return f"{spelled}_{lms_id}" if lms in ("canvas", "brightspace") else spelled


def student_of(name: str, lms: str, lms_id: str) -> Student:
    return Student(usual_id(name, lms, lms_id), unicodedata.normalize("NFC", name), lms, lms_id)


def safe_name(name: str) -> str:
    """A file name that every system accepts, and that names nothing but itself."""
    tidy = re.sub(r'[\x00-\x1f<>:"/\\|?*\ud800-\udfff]', "_", name).rstrip(". ") or "_"
    while len(tidy.encode()) > 200:
        tidy = tidy[1:]
    return f"_{tidy}" if _WINDOWS_DEVICE.match(tidy) else tidy


def safe_path(path: PurePosixPath) -> PurePosixPath:
    return PurePosixPath(*map(safe_name, path.parts))
