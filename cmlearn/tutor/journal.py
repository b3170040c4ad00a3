"""A learner's progress: a journal beside their notebooks, and the table that is made from it.

One line is appended for each event, so two kernels can write at once, and a line cut short by a
crash loses nothing else.
"""

import sys
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from cmlearn import exercises
from cmlearn.syllabus import LESSONS, Lesson

STATE = ".cmlearn"
JOURNAL = Path(STATE, "progress.txt")


class Event(StrEnum):
    SOLVED = "solved"
    TRIED = "tried"
    HINTED = "hinted"


# A read-only folder must not fail a right answer, or repeat the first hint for ever.
_unsaved: Counter[tuple[str, ...]] = Counter()


def running_shell() -> Any:
    """IPython's shell, or None in plain Python."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def notebook_folder() -> Path:
    """Where the kernel started, whatever `os.chdir` has done since."""
    return Path(getattr(running_shell(), "starting_dir", "."))


def record(event: Event, exercise: str) -> None:
    path = notebook_folder() / JOURNAL
    try:
        path.parent.mkdir(exist_ok=True)
        with path.open("a", encoding="utf-8") as journal:
            journal.write(f"\n{event} {exercise}")
    except OSError:
        _unsaved[event, exercise] += 1


def read(folder: Path) -> Counter[tuple[str, ...]]:
    """How often each (event, exercise) has happened."""
    events = _unsaved.copy()
    with suppress(OSError):
        lines = (folder / JOURNAL).read_text(encoding="utf-8", errors="replace").splitlines()
        events.update(tuple(line.split(maxsplit=1)) for line in lines)
    return events


class LessonProgress(NamedTuple):
    lesson: Lesson
    solved: int
    total: int
    present: bool  # an assignment's folder holds one lesson, not all of them

    @property
    def tally(self) -> str:
        bar = "●" * self.solved + "○" * (self.total - self.solved)
        return f"{bar} {self.solved} of {self.total}"

    @property
    def label(self) -> str:
        return f"{self.lesson.number}. {self.lesson.title}"


@dataclass(frozen=True)
class ProgressTable:
    rows: tuple[LessonProgress, ...]

    @property
    def summary(self) -> str:
        solved, total = sum(row.solved for row in self.rows), sum(row.total for row in self.rows)
        return f"{solved} of {total} exercises solved."

    def __repr__(self) -> str:
        lines = [f"{row.label:<32}{row.tally}" for row in self.rows]
        return "\n".join([*lines, self.summary])

    def _repr_markdown_(self) -> str:
        lines = ["| Lesson | The question | Solved |", "|:--|:--|:--|"]
        for row in self.rows:
            link = f"[{row.label}]({row.lesson.notebook})" if row.present else row.label
            tally = row.tally.replace(" ", "\N{NO-BREAK SPACE}")
            lines.append(f"| {link} | {row.lesson.question} | {tally} |")
        return "\n".join([*lines, "", self.summary])


def progress_table(folder: Path) -> ProgressTable:
    events = read(folder)

    def row(lesson: Lesson) -> LessonProgress:
        solved = [(Event.SOLVED, each.name) in events for each in exercises.of_lesson(lesson)]
        return LessonProgress(lesson, sum(solved), len(solved), (folder / lesson.notebook).exists())

    return ProgressTable(tuple(map(row, LESSONS)))
