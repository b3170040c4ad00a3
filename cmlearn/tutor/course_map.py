"""The map of a learner's progress: what is solved, mastered, shaky and due."""

from collections import Counter
from dataclasses import dataclass
from datetime import date
from html import escape
from pathlib import Path
from typing import NamedTuple

from cmlearn import exercises
from cmlearn.exercises import families
from cmlearn.exercises.misconceptions import Misconception
from cmlearn.syllabus import LESSONS, Lesson
from cmlearn.tutor import journal
from cmlearn.tutor.journal import Event
from cmlearn.tutor.learner import Learner, Standing

_SIGNS = {
    Standing.MASTERED: ("■", "#009e73"),
    Standing.LEARNING: ("◧", "#1683cc"),
    Standing.SHAKY: ("▲", "#d55e00"),
    Standing.UNTRIED: ("□", "#8a8a8a"),
}
_MOST_MISCONCEPTIONS = 5


class LessonProgress(NamedTuple):
    lesson: Lesson
    solved: int
    total: int
    present: bool  # an assignment's folder holds one lesson, not all of them
    standings: dict[str, Standing]  # by the title of each family
    due: int

    @property
    def label(self) -> str:
        return f"{self.lesson.number}. {self.lesson.title}"


@dataclass(frozen=True)
class ProgressTable:
    rows: tuple[LessonProgress, ...]
    misconceptions: list[Misconception]

    @property
    def summary(self) -> str:
        solved, total = sum(row.solved for row in self.rows), sum(row.total for row in self.rows)
        practised = _practised(*self.rows)
        return f"{solved} of {total} exercises solved." + f" Practice: {practised}." * bool(
            practised
        )

    def __repr__(self) -> str:
        lines = [
            f"{row.label:<32}{row.solved:>2} of {row.total:<4}{_practised(row)}".rstrip()
            for row in self.rows
        ]
        watched = (f"To watch: {entry.name}." for entry in self.misconceptions)
        return "\n".join([*lines, self.summary, *watched])

    def _repr_markdown_(self) -> str:
        lines = ["| Lesson | Solved | Practice |", "|:--|:--|:--|"]
        for row in self.rows:
            link = f"[{row.label}]({row.lesson.notebook})" if row.present else row.label
            signs = "&ZeroWidthSpace;".join(
                _sign(standing, title) for title, standing in row.standings.items()
            )
            solved = f"{row.solved}&nbsp;of&nbsp;{row.total}"
            lines.append(
                f"| {link}<br>{row.lesson.question} | {solved} | {signs}<br>{_practised(row)} |"
            )
        key = ", ".join(f"{_sign(standing, standing)}&nbsp;{standing}" for standing in _SIGNS)
        lines += [
            "",
            self.summary,
            "",
            f"Each mark is a kind of problem in `cm.practice()`: {key}.",
        ]
        if self.misconceptions:
            lines += ["", "**Mistakes that practice will return to**", ""]
        present = {row.lesson for row in self.rows if row.present}
        for name, truth, cure, _ in self.misconceptions:
            passage = f"lesson {cure.lesson_number}, “{cure.heading}”"
            link = f"[{passage}]({cure.link})" if cure.lesson in present else passage
            lines.append(f"- *{name}.* {truth} See {link}.")
        return "\n".join(lines)


def _sign(standing: Standing, title: str) -> str:
    sign, colour = _SIGNS[standing]
    title = escape(title).replace("|", "&#124;")
    return f'<span style="color:{colour}" title="{title}">{sign}</span>'


def _practised(*rows: LessonProgress) -> str:
    counts = Counter[str](standing for row in rows for standing in row.standings.values())
    counts["due"] = sum(row.due for row in rows)
    named = (Standing.MASTERED, Standing.LEARNING, Standing.SHAKY, "due")
    return ", ".join(f"{counts[name]} {name}" for name in named if counts[name])


def progress_table(folder: Path) -> ProgressTable:
    events = journal.read(folder)
    learner = Learner(journal.answers(events))

    def row(lesson: Lesson) -> LessonProgress:
        solved = [(Event.SOLVED, each.name) in events for each in exercises.of_lesson(lesson)]
        skills = {each.title: learner.skills[each.name] for each in families.of_lesson(lesson)}
        return LessonProgress(
            lesson,
            sum(solved),
            len(solved),
            (folder / lesson.notebook).exists(),
            {title: skill.standing for title, skill in skills.items()},
            sum(skill.is_due(date.today()) for skill in skills.values()),
        )

    return ProgressTable(tuple(map(row, LESSONS)), learner.misconceptions[:_MOST_MISCONCEPTIONS])
