"""The list of lessons, with how far the learner has come in each."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from cmlearn import exercises
from cmlearn.syllabus import LESSONS, Lesson
from cmlearn.tutor import journal
from cmlearn.tutor.journal import Event


class Row(NamedTuple):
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
    rows: tuple[Row, ...]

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
    events = journal.read(folder)

    def row(lesson: Lesson) -> Row:
        solved = [(Event.SOLVED, each.name) in events for each in exercises.of_lesson(lesson)]
        return Row(lesson, sum(solved), len(solved), (folder / lesson.notebook).exists())

    return ProgressTable(tuple(map(row, LESSONS)))
