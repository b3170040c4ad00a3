"""Writing grades/ and feedback/."""

from contextlib import suppress
from pathlib import Path
from statistics import median

from cmlearn.checking import feedback
from cmlearn.classroom.collecting.records import TIMESTAMP
from cmlearn.classroom.publishing import overview
from cmlearn.classroom.publishing.spreadsheet import grade_rows
from cmlearn.classroom.results import AssignmentResults, StudentResult
from cmlearn.figures.grades import pass_rates, score_distribution
from cmlearn.pages import render
from cmlearn.syllabus import LESSONS
from cmlearn.tables import csv_text
from cmlearn.workspace.files import write_whole

_FOR_THE_EXCHANGE = (TIMESTAMP, "submission_secret.txt")  # `nbgrader release_feedback` reads them.
_TITLES = {lesson.name: lesson.title for lesson in LESSONS}


def publish(root: Path, results: AssignmentResults) -> None:
    name = results.assignment
    write_text(root / "grades" / f"{name}.csv", csv_text(grade_rows(results)))
    write_text(root / "grades" / f"{name}.html", class_page(results))
    for result in results.students:
        if handed_in := result.submission.folder:
            folder = root / "feedback" / result.student.id / name
            write_text(folder / f"{name}.html", feedback_page(results, result))
            for file in (handed_in / each for each in _FOR_THE_EXCHANGE):
                if file.is_file() and not file.is_symlink():
                    _write_if_changed(folder / file.name, file.read_bytes())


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
