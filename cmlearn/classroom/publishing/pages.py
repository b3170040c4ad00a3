"""Writing grades/ and feedback/."""

import secrets
from contextlib import suppress
from pathlib import Path
from statistics import median

from cmlearn.checking import feedback
from cmlearn.classroom.collecting.records import SECRET, TIMESTAMP
from cmlearn.classroom.publishing import overview
from cmlearn.classroom.publishing.spreadsheet import grade_rows
from cmlearn.classroom.results import AssignmentResults, StudentResult
from cmlearn.figures.grades import pass_rates, score_distribution
from cmlearn.files import write_whole
from cmlearn.pages import render
from cmlearn.syllabus import LESSONS
from cmlearn.tables import csv_text

_TITLES = {lesson.name: lesson.title for lesson in LESSONS}


def publish(root: Path, results: AssignmentResults) -> None:
    name = results.assignment
    write_text(root / "grades" / f"{name}.csv", csv_text(grade_rows(results)))
    write_text(root / "grades" / f"{name}.html", class_page(results))
    handed_in = {}
    for result in results.students:
        if result.submission.folder:
            folder = root / "feedback" / result.student.id / name
            write_text(folder / f"{name}.html", feedback_page(results, result))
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
            write_text(folder / name, stand_in)


def write_text(path: Path, text: str) -> None:
    _write_if_changed(path, text.encode(errors="replace"))


def _write_if_changed(path: Path, content: bytes) -> None:
    """An unchanged file keeps its date, which shows whose feedback needs sending again."""
    with suppress(FileNotFoundError):
        if path.read_bytes() == content:
            return
    write_whole(path, content)


def feedback_page(results: AssignmentResults, result: StudentResult) -> str:
    return _render("feedback.html", results, result=result, diagnosis=feedback.as_html)


def class_page(results: AssignmentResults) -> str:
    scores, passes = results.scores, overview.passes(results)
    return _render(
        "class.html",
        results,
        median=median(scores) if scores else None,
        distribution=score_distribution(scores, results.max_score) if scores else None,
        pass_rates=pass_rates(passes) if passes else None,
        misconceptions=overview.misconceptions(results),
        matters=overview.matters(results),
        prose=feedback.prose,
    )


def _render(template: str, results: AssignmentResults, **values: object) -> str:
    title = _TITLES.get(results.assignment, results.assignment)
    return render("cmlearn.classroom.publishing", template, results=results, title=title, **values)
