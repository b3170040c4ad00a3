"""A learner's progress, as a journal beside their notebooks.

One line is appended for each event, so two kernels can write at once, and a line cut short by a
crash loses nothing else.
"""

import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

STATE = ".cmlearn"
JOURNAL = Path(STATE, "progress.txt")
Events = Counter[tuple[str, ...]]


class Event(StrEnum):
    SOLVED = "solved"
    TRIED = "tried"
    HINTED = "hinted"
    REVEALED = "revealed"
    ANSWERED = "answered"  # Followed by an `Answer`, where the others have an exercise's name.


class Answer(NamedTuple):
    """A first try at a problem, or what a lesson's check showed of a misconception."""

    at: float  # Seconds since 1970.
    family: str  # Empty for a lesson's check.
    right: bool
    helped: bool = False
    tested: tuple[str, ...] = ()  # The misconceptions that a wrong answer could have shown.
    showed: str = ""
    story: str = ""  # The problem's setting, or the name of the lesson's exercise.

    @property
    def day(self) -> date:
        return date.fromtimestamp(self.at)


# What this kernel has recorded in each journal. Whatever the file lacks is counted all the same,
# and written with the next event: a folder may be read-only, and in a browser an append rewrites
# the whole file, so that one tab can write over another's line.
_recorded: defaultdict[Path, Counter[str]] = defaultdict(Counter)
_written: dict[Path, Counter[str]] = {}


def running_shell() -> Any:
    """IPython's shell, or None in plain Python."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def notebook_folder() -> Path:
    """Where the kernel started, whatever `os.chdir` has done since."""
    return Path(getattr(running_shell(), "starting_dir", "."))


def record(event: Event, exercise: str) -> None:
    path, line = _own_journal(), f"{event} {exercise}"
    saved = _saved(path)
    _recorded[path][line] = max(_recorded[path][line], saved[line]) + 1
    _append(path, saved)


def remember(answer: Answer) -> None:
    """It is written by the next `save` or `record`, so a slow disk need not hold up its verdict."""
    _recorded[_own_journal()][f"{Event.ANSWERED} {json.dumps(answer._asdict())}"] = 1


def save() -> None:
    """Write whatever the file lacks. Call it again later, in case another tab was writing too."""
    path = _own_journal()
    if _recorded[path] and not (saved := _saved(path)) >= _recorded[path]:
        _append(path, saved)


def _own_journal() -> Path:
    return (notebook_folder() / JOURNAL).absolute()


def _append(path: Path, saved: Counter[str]) -> None:
    with suppress(OSError):
        path.parent.mkdir(exist_ok=True)
        with path.open("a", encoding="utf-8") as journal:
            journal.write("".join(f"\n{line}" for line in (_recorded[path] - saved).elements()))
        _written[path] = _recorded[path].copy()


def read(folder: Path) -> Events:
    """How often each (event, subject) has happened."""
    path = (folder / JOURNAL).absolute()
    events: Events = Counter()
    for line, count in (_saved(path) | _recorded[path]).items():
        events[tuple(line.split(maxsplit=1))] += count
    return events


def answers(events: Events) -> list[Answer]:
    """Oldest first."""
    return sorted(_whole_answers(events), key=lambda answer: answer.at)


def _whole_answers(events: Events) -> Iterator[Answer]:
    for event in events:
        if event[:1] == (Event.ANSWERED,):
            with suppress(ValueError, LookupError, TypeError, OverflowError, OSError):
                fields = json.loads(event[1])
                answer = Answer(*(fields[name] for name in Answer._fields))
                if answer.day:
                    yield answer._replace(tested=tuple(answer.tested))


def _saved(path: Path) -> Counter[str]:
    try:
        return Counter(path.read_text(encoding="utf-8-sig", errors="replace").splitlines())
    except OSError as error:
        if isinstance(
            error, FileNotFoundError
        ):  # The learner may have deleted it, to start afresh.
            _recorded[path] -= _written.pop(path, Counter())
        return Counter()
