"""What the grader found in one submission, kept as JSON.

A record is the last thing written for a student, and the gradebook is filled from the records. So
a run that is killed leaves each submission either done or still to do.
"""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cmlearn.checking.verdict import Counterexample, Status, Verdict
from cmlearn.classroom.results import Drawn, Hold, HoldReason, ItemStatus
from cmlearn.files import write_whole


@dataclass
class Mark:
    status: ItemStatus
    points: float | None  # None, for a person to give
    verdict: Verdict | None = None
    detail: str = ""
    answer: str = ""  # a digest of the answer
    outdated: float | None = None  # what a person gave to an earlier answer
    text: str = ""  # the answer itself, unless it was left as it was released
    hold: Hold | None = None  # why a person must confirm the points that were lost
    drawn: Drawn | None = None
    mistake_kind: str = ""  # if it can earn partial credit, which `points` leaves out


@dataclass
class Record:
    fingerprint: str = ""  # of everything that the marks depend on
    problem: str = ""
    repairs: list[str] = field(default_factory=list)
    marks: dict[str, dict[str, Mark]] = field(default_factory=dict)  # by notebook, then by cell
    untouched: dict[str, list[str]] = field(default_factory=dict)  # answer cells, by notebook
    absent: list[str] = field(default_factory=list)  # libraries that its held marks may have needed
    environment: str = ""  # If it has a hold or met a fault: it is graded again once this differs.

    def mark(self, notebook: str, cell: str) -> Mark | None:
        return self.marks.get(notebook, {}).get(cell)


def write_record(path: Path, record: Record) -> None:
    write_json(path, record)


def read_record(path: Path) -> Record:
    """A record that is missing or damaged reads as work still to do."""
    try:
        fields = json.loads(path.read_bytes())
        marks = {
            notebook: {cell: _mark(**mark) for cell, mark in cells.items()}
            for notebook, cells in fields["marks"].items()
        }
        return Record(**fields | {"marks": marks})
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return Record(problem="It has not been graded yet.")


def write_json(path: Path, content: object) -> None:
    # A student's text may hold lone surrogates, which no page or spreadsheet could.
    text = json.dumps(content, ensure_ascii=False, default=vars)
    write_whole(path, text.encode(errors="replace"))


def _mark(status: str, verdict: dict | None, hold: dict | None = None, **rest: Any) -> Mark:
    rest["hold"] = hold and Hold(HoldReason(hold["reason"]), hold["detail"])
    rest["drawn"] = rest.get("drawn") and Drawn(**rest["drawn"])
    return Mark(ItemStatus(status), verdict=_verdict(**verdict) if verdict else None, **rest)


def _verdict(status: str, counterexample: dict | None, notes: list[str], **rest: Any) -> Verdict:
    example = Counterexample(**counterexample) if counterexample else None
    return Verdict(Status(status), counterexample=example, notes=tuple(notes), **rest)
