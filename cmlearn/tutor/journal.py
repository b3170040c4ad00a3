"""A learner's progress, kept beside their notebooks.

One line is appended for each event, so two kernels can write at once, and a line cut short by a
crash loses nothing else.
"""

from collections import Counter
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

JOURNAL = Path(".cmlearn", "progress.txt")


class Event(StrEnum):
    SOLVED = "solved"
    TRIED = "tried"
    HINTED = "hinted"


# A read-only folder must not fail a right answer, or repeat the first hint for ever.
_unsaved: Counter[tuple[str, ...]] = Counter()


def record(event: Event, exercise: str) -> None:
    try:
        JOURNAL.parent.mkdir(exist_ok=True)
        with JOURNAL.open("a", encoding="utf-8") as journal:
            journal.write(f"\n{event} {exercise}")
    except OSError:
        _unsaved[event, exercise] += 1


def read(folder: Path = Path()) -> Counter[tuple[str, ...]]:
    """How often each (event, exercise) has happened."""
    events = _unsaved.copy()
    with suppress(OSError):
        lines = (folder / JOURNAL).read_text(encoding="utf-8", errors="replace").splitlines()
        events.update(tuple(line.split(maxsplit=1)) for line in lines)
    return events
