"""Writing grades/ and feedback/: a page for the class, and one for each student."""

import math
import os
import secrets
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from html import escape
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import quote

import numpy as np
from markdown_it import MarkdownIt
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.dollarmath import dollarmath_plugin

from cmlearn.checking.verdict import as_html, prose
from cmlearn.classroom.collecting import SECRET, TIMESTAMP
from cmlearn.classroom.course import Course
from cmlearn.classroom.publishing import overview
from cmlearn.classroom.publishing.exports import grade_rows
from cmlearn.classroom.results import AssignmentResults, StudentResult
from cmlearn.drawing.axis import Axis, plain, round_step
from cmlearn.drawing.canvas import Canvas, Figure
from cmlearn.drawing.chart import Chart
from cmlearn.drawing.words import plural
from cmlearn.files import write_whole
from cmlearn.pages import render
from cmlearn.syllabus import LESSONS
from cmlearn.tables import csv_text

MOST_BARS = 30
LONGEST_FORMULA = 500  # characters. Endless nesting would overflow the converter's stack.

_TITLES = {lesson.name: lesson.title for lesson in LESSONS}


def publish(course: Course, results: AssignmentResults) -> None:
    name = results.assignment
    _write_if_changed(course.grades / f"{name}.csv", csv_text(grade_rows(results)))
    _write_if_changed(course.grades / f"{name}.html", class_page(course, results))
    handed_in = {}
    for result in results.students:
        if result.submission.folder:
            folder = course.feedback(name, result.student.id)
            _write_if_changed(folder / f"{name}.html", feedback_page(results, result))
            handed_in[folder] = result.submission.folder
    if any((submitted / SECRET).exists() for submitted in handed_in.values()):
        for folder, submitted in handed_in.items():
            _address_for_the_exchange(folder, submitted)


def _address_for_the_exchange(folder: Path, submitted: Path) -> None:
    """`nbgrader release_feedback` stops at a page without both files, such as an emailed one's."""
    for name, stand_in in {TIMESTAMP: "", SECRET: secrets.token_hex(32)}.items():
        if (submitted / name).is_file() and not (submitted / name).is_symlink():
            _write_if_changed(folder / name, (submitted / name).read_bytes())
        elif not (folder / name).exists():
            _write_if_changed(folder / name, stand_in)


def _write_if_changed(path: Path, content: str | bytes) -> None:
    """An unchanged file keeps its date, which shows whose feedback needs sending again."""
    content = content.encode(errors="replace") if isinstance(content, str) else content
    if not path.exists() or path.read_bytes() != content:
        write_whole(path, content)


def feedback_page(results: AssignmentResults, result: StudentResult) -> str:
    return _render("feedback.html", results, result=result, diagnosis=as_html, markdown=_markdown)


def _mathml(latex: str, options: Mapping[str, Any]) -> str:
    """Browsers draw MathML with no script or font to fetch."""
    if len(latex) <= LONGEST_FORMULA:
        with suppress(LatexError):
            converter = LatexToMathML(max_expansions=0)
            return converter.convert_with_local_state(latex, displaystyle=options["display_mode"])
    return f"<code>{escape(latex)}</code>"


# Raw HTML stays text. A picture could not load, and a heading would pass for one of the page's own.
_MARKDOWN = MarkdownIt("js-default", {"breaks": True}).disable(["image", "heading", "lheading"])
# A $ with a space inside it or a digit outside it is money: "$5 for a miss and $1 for an alarm".
_MARKDOWN.use(
    dollarmath_plugin,
    renderer=_mathml,
    allow_space=False,
    allow_digits=False,
    allow_labels=False,
    double_inline=True,
)
_markdown = lru_cache(maxsize=256)(_MARKDOWN.render)  # Every student has the same questions.


def class_page(course: Course, results: AssignmentResults) -> str:
    scores = results.scores
    return _render(
        "class.html",
        results,
        median=median(scores) if scores else None,
        distribution=score_distribution(scores, results.max_score) if scores else None,
        passes=overview.passes(results),
        misconceptions=overview.misconceptions(results),
        matters=overview.matters(results),
        prose=prose,
        link=partial(_link, course, results.assignment),
    )


def _link(course: Course, assignment: str, student: str) -> str:
    page = os.path.relpath(course.feedback(assignment, student), course.grades)
    return quote(Path(page, f"{assignment}.html").as_posix(), errors="replace")


def _render(template: str, results: AssignmentResults, **values: object) -> str:
    title = _TITLES.get(results.assignment, results.assignment)
    return render("cmlearn.classroom.publishing", template, results=results, title=title, **values)


def score_distribution(scores: Sequence[float], max_score: float) -> Figure:
    top = max(max_score, *scores, 1)
    step = max(1, round_step(top, MOST_BARS))
    students = np.bincount(np.floor(np.divide(scores, step) + 0.5).astype(int))
    centres = step * np.flatnonzero(students)
    tallest = int(students.max())
    canvas = Canvas(240, width=420)  # narrow enough to be read on a phone
    across = Axis("Points", -step / 2, step * (math.ceil(top / step) + 0.5))
    heights = range(0, tallest + 1, max(1, math.ceil(round_step(tallest, 5))))
    chart = Chart(canvas, canvas.box, across, Axis("Students", 0, tallest * 1.2, ticks=heights))
    chart.bars(centres - 0.42 * step, centres + 0.42 * step, students[students > 0])
    middle = median(scores)
    chart.vertical(middle)
    chart.label(middle, tallest * 1.2, f"median {plain(middle)}")
    return canvas.figure(
        f"Scores of {plural(len(scores), 'student')}, from {plain(min(scores))} to "
        f"{plain(max(scores))} of {plain(max_score)} points, with a median of {plain(middle)}."
    )
