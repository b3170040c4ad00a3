"""Writing grades/ and feedback/: pages for staff, and one for each student."""

import math
import os
import secrets
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median
from urllib.parse import quote

import numpy as np

from cmlearn.checking.verdict import prose
from cmlearn.classroom.collecting import SECRET, TIMESTAMP
from cmlearn.classroom.course import Course, digest
from cmlearn.classroom.notebooks.parsing import UnreadableNotebook, read_cells
from cmlearn.classroom.publishing import overview, standing
from cmlearn.classroom.publishing.copying import Sign, signs_of_copying
from cmlearn.classroom.publishing.exports import grade_rows
from cmlearn.classroom.publishing.feedback import feedback_page, page
from cmlearn.classroom.publishing.markup import as_markup
from cmlearn.classroom.results import AssignmentResults
from cmlearn.drawing.axis import Axis, plain, round_step
from cmlearn.drawing.canvas import Canvas, Figure, also_for_phones
from cmlearn.drawing.chart import Chart
from cmlearn.drawing.words import plural
from cmlearn.files import write_whole
from cmlearn.tables import csv_text
from cmlearn.tutor.masters import model_solution

MOST_BARS = 30


class Published:
    """Where an assignment's results go. Staff keep an exam's feedback until it is returned.

    That lapses with a new paper or new work, since somebody may have yet to sit it.
    """

    def __init__(self, course: Course, results: AssignmentResults) -> None:
        assignment = results.assignment
        self._course, self._name = course, assignment
        self.grades = course.grades / f"{assignment}.csv"
        self.class_page = course.grades / f"{assignment}.html"
        self.copying = course.grades / "copying" / f"{assignment}.html"
        self._unreturned = course.grades / "unreturned" / assignment
        self._returned = course.state / "returned" / assignment
        self._sitting = _sitting(course, results) if results.is_exam else b""
        returned = self._returned.read_bytes() if self._returned.exists() else b""
        self.is_withheld = results.is_exam and returned != self._sitting

    def feedback(self, student: str) -> Path:
        if self.is_withheld:
            return self._unreturned / f"{student}.html"
        return self._course.feedback(self._name, student) / f"{self._name}.html"

    def note_returned(self) -> None:
        write_whole(self._returned, self._sitting)
        shutil.rmtree(self._unreturned, ignore_errors=True)

    def link(self, path: Path) -> str:
        """From the class page."""
        return quote(Path(os.path.relpath(path, self._course.grades)).as_posix(), errors="replace")


def _sitting(course: Course, results: AssignmentResults) -> bytes:
    papers = sorted(course.release(results.assignment).glob("*.ipynb"))
    work = (path for each in results.students for path in each.submission.notebooks.values())
    return digest(*papers, *work).encode()


def publish(
    course: Course, results: AssignmentResults, others: Mapping[str, standing.Shares] = {}
) -> None:
    """`others` has the course's other assignments."""
    files = Published(course, results)
    _write_if_changed(files.grades, csv_text(grade_rows(results)))
    if signs := _signs(course, results):
        _write_if_changed(
            files.copying, page("copying.html", results, signs=signs, markdown=as_markup)
        )
    else:
        files.copying.unlink(missing_ok=True)
    _write_if_changed(files.class_page, _class_page(files, results, signs, others))
    handed_in = {}
    for result in results.students:
        if result.submission.folder:
            path = files.feedback(result.student.id)
            _write_if_changed(path, feedback_page(results, result))
            handed_in[path.parent] = result.submission.folder
    if not files.is_withheld and any((each / SECRET).exists() for each in handed_in.values()):
        for folder, submitted in handed_in.items():
            _address_for_the_exchange(folder, submitted)


def _signs(course: Course, results: AssignmentResults) -> list[Sign]:
    solutions = {}
    for name in {item.name for each in results.scored for item in each.items if not item.drawn}:
        with suppress(LookupError, ValueError):  # It is the instructor's own.
            solution = model_solution(name.rpartition(": ")[2])
            solutions[name] = solution.removeprefix("```python\n").removesuffix("\n```")
    handout = set[str]()
    earlier = course.earlier_releases(results.assignment).glob("*/*.ipynb")
    for path in [*course.release(results.assignment).glob("*.ipynb"), *earlier]:
        with suppress(UnreadableNotebook):
            handout.update(cell.source for cell in read_cells(path) if cell.name != "paper")
    return signs_of_copying(results, handout, solutions)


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


def _class_page(
    files: Published,
    results: AssignmentResults,
    signs: Sequence[Sign],
    others: Mapping[str, standing.Shares],
) -> str:
    scores, shares = results.scores, standing.shares(results)
    return page(
        "class.html",
        results,
        files=files,
        median=median(scores) if scores else None,
        median_share=median(shares.values()) if shares else None,
        distribution=score_distribution(scores, results.max_score) if scores else None,
        passes=overview.passes(results),
        misconceptions=overview.misconceptions(results),
        matters=overview.matters(results),
        questions=standing.questions(results),
        stragglers=standing.stragglers(results, others),
        signs=signs,
        prose=prose,
    )


@also_for_phones
def score_distribution(scores: Sequence[float], max_score: float) -> Figure:
    top = max(max_score, *scores, 1)
    step = max(1, round_step(top, MOST_BARS))
    students = np.bincount(np.floor(np.divide(scores, step) + 0.5).astype(int))
    centres = step * np.flatnonzero(students)
    tallest = int(students.max())
    canvas = Canvas(240, width=420)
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
