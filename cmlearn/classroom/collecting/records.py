"""What collecting remembers between runs: plain JSON under collected/, and nbgrader's timestamp.

The records are kept outside submitted/, where a student could hand in a forged one.
"""

import json
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from nbgrader.utils import parse_utc

from cmlearn.classroom.results import Student
from cmlearn.errors import UserError
from cmlearn.files import write_whole

TIMESTAMP = "timestamp.txt"
SECRET = "submission_secret.txt"
BOOKKEEPING = (TIMESTAMP, SECRET)  # nbgrader's exchange reads them in every copy.


@dataclass
class Receipt:
    """Where the attempt now in submitted/ came from."""

    student: Student
    timestamp: str = ""  # As written to timestamp.txt.
    time: str = ""  # The best guess at when it was handed in, for ordering attempts.
    exact: bool = False  # Whether the download itself gave that time.
    upload: int = 0
    late: bool = False
    problem: str = ""
    blocked: bool = False  # Its notebook was refused, and so is not in the folder.
    notes: list[str] = field(default_factory=list)
    renamings: list[str] = field(default_factory=list)
    digests: list[str] = field(default_factory=list)  # Of every attempt so far; this one is last.


def format_timestamp(time: datetime) -> str:
    return f"{time.isoformat(' ', 'microseconds')} UTC"


def parse_timestamp(content: bytes) -> datetime | None:
    try:
        return parse_utc(content[:100].decode("utf-8-sig").strip())
    except (ValueError, OverflowError):
        return None


def load(path: Path, default: Any) -> Any:
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError:
        return default
    except ValueError as error:
        raise UserError(f"{path} is damaged ({error}). Restore it, or delete it.") from None


def save(path: Path, record: object) -> None:
    write_whole(path, json.dumps(record, indent=1, default=asdict).encode())


def load_receipt(path: Path) -> Receipt | None:
    fields = load(path, None)
    return fields and Receipt(**fields | {"student": Student(**fields["student"])})
