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
_written_to: set[Path] = set()


def running_shell() -> Any:
    """IPython's shell, or None in plain Python."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def notebook_folder() -> Path:
    """Where the kernel started, whatever `os.chdir` has done since."""
    return Path(getattr(running_shell(), "starting_dir", "."))


def record(event: Event, subject: str | Answer) -> None:
    path = (notebook_folder() / JOURNAL).absolute()
    line = f"{event} {subject if isinstance(subject, str) else json.dumps(subject._asdict())}"
    saved = _saved(path)
    _recorded[path][line] = max(_recorded[path][line], saved[line]) + 1
    with suppress(OSError):
        path.parent.mkdir(exist_ok=True)
        with path.open("a", encoding="utf-8") as journal:
            journal.write("".join(f"\n{each}" for each in (_recorded[path] - saved).elements()))
        _written_to.add(path)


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
        if isinstance(error, FileNotFoundError) and path in _written_to:
            _written_to.remove(path)  # The learner has deleted it, to start afresh.
            _recorded[path].clear()
        return Counter()
