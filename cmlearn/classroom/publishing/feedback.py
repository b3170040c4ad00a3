"""What one student is told about their work, as a page or as a notebook, and the zip for an LMS."""

import io
import json
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath

from cmlearn.checking.verdict import as_html
from cmlearn.classroom.collecting.submitted import Submitted
from cmlearn.classroom.course import Course
from cmlearn.classroom.lms import SYSTEMS
from cmlearn.classroom.lms.interface import Export
from cmlearn.classroom.notebooks.parsing import SubmittedCell
from cmlearn.classroom.notebooks.pictures import pictures_of, without_attachments
from cmlearn.classroom.publishing.markup import as_markup
from cmlearn.classroom.results import (
    AssignmentResults,
    Drawn,
    GradeStatus,
    ItemResult,
    ItemStatus,
    Student,
    StudentResult,
)
from cmlearn.errors import UserError
from cmlearn.exercises.misconceptions import Misconception, misconception_behind
from cmlearn.files import write_whole
from cmlearn.pages import render
from cmlearn.syllabus import LESSONS
from cmlearn.tables.writing import printable

_TITLES = {lesson.name: lesson.title for lesson in LESSONS}
_KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
# Jupyter would end the HTML at a blank line, and take prices and backticks for its own markup.
_FOR_A_CELL = str.maketrans({"\n": "&#10;", "\r": "", "$": "&#36;", "`": "&#96;"})


def page(template: str, results: AssignmentResults, **values: object) -> str:
    title = _TITLES.get(results.assignment, results.assignment)
    return render("cmlearn.classroom.publishing", template, results=results, title=title, **values)


def feedback_page(results: AssignmentResults, result: StudentResult) -> str:
    return _part("feedback.html", results, result, for_jupyter=False)


def feedback_notebook(results: AssignmentResults, result: StudentResult) -> str:
    """The page's parts as cells. The line that starts practice is a cell to run."""

    def cell(template: str, **values: object) -> dict[str, object]:
        html = _part(template, results, result, for_jupyter=True, **values).translate(_FOR_A_CELL)
        ignored = f'<div class="mathjax_ignore tex2jax_ignore">{html}</div>'
        return {"cell_type": "markdown", "source": ignored}

    def cells() -> Iterator[dict[str, object]]:
        yield cell("feedback_opening.html")
        for item in result.items:
            yield cell("feedback_item.html", item=item)
            if _to_practise(item):
                unrun: dict[str, object] = {"outputs": [], "execution_count": None}
                yield {"cell_type": "code", "source": _practice(item), **unrun}

    numbered = [{"id": f"cell-{n}", "metadata": {}, **each} for n, each in enumerate(cells())]
    about = {"metadata": {"kernelspec": _KERNEL}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps({"cells": numbered, **about}, ensure_ascii=False, indent=1)


def _part(
    template: str,
    results: AssignmentResults,
    result: StudentResult,
    for_jupyter: bool,
    **values: object,
) -> str:
    return page(
        template,
        results,
        result=result,
        for_jupyter=for_jupyter,
        diagnosis=as_html,
        markdown=partial(as_markup, for_jupyter=for_jupyter),
        without_attachments=without_attachments,
        pictures=_pictures,
        worked_solution=_worked_solution,
        to_practise=_to_practise,
        practice=_practice,
        **values,
    )


def _pictures(item: ItemResult) -> list[str]:
    """Those that the marker saw."""
    if not item.shown_in:
        return []
    folder, notebook, name = item.shown_in
    content = (folder / f"{notebook}.ipynb").read_bytes()
    cells = map(SubmittedCell, json.loads(content)["cells"] if b"image/" in content else ())
    return [picture for cell in cells if cell.name == name for picture in pictures_of(cell)]


def _worked_solution(drawn: Drawn) -> str:
    """The working does not always end with the answer."""
    with suppress(ValueError):
        return f"The answer is {float(drawn.right):.6g}.\n\n{drawn.solution}"
    if "```" in drawn.solution or not drawn.right:
        return drawn.solution
    return f"```\n{drawn.right}\n```\n\n{drawn.solution}"


def _to_practise(item: ItemResult) -> Misconception | None:
    """A slip of Python has no practice, and a marker may have found that there was no mistake."""
    settled_as_wrong = item.status in (ItemStatus.FAILED, ItemStatus.PARTIAL)
    mistake = item.verdict.misconception if item.verdict and settled_as_wrong else None
    return misconception_behind(mistake)


def _practice(item: ItemResult) -> str:
    assert item.verdict
    mistake = json.dumps(item.verdict.misconception, ensure_ascii=False)
    return f"import cmlearn as cm\n\ncm.practice(mistake={mistake}, count=5)"


def write_zip(
    course: Course,
    results: AssignmentResults,
    to: str,
    *,
    template: Path | None = None,
    output: Path | None = None,
    unfinished: bool = False,
) -> str:
    """Write the one file that the LMS takes, and say who is not in it."""
    name, submitted = results.assignment, Submitted(course, results.assignment)
    if template and to != "moodle":
        raise UserError("--template is for Moodle's grading worksheet.")
    if to == "moodle" and not template and submitted.worksheet.exists():
        template = submitted.worksheet
    output = output or course.exports / f"{name}-feedback-{to}.zip"
    if output.suffix.lower() != ".zip":
        raise UserError(f"The output is a zip, so end its name with .zip, not {output.name}.")
    job = Export([results], template, submitted.roster(), unfinished, None, {})
    addresses = {receipt.student.id: receipt.address for receipt in submitted.receipts()}
    names = SYSTEMS[to].feedback_names(job, addresses)
    waiting = [] if unfinished else results.having(GradeStatus.PENDING)
    job.tell(
        results, _students(waiting), "left out, as they wait for a person (--partial adds them)"
    )
    ready = [
        result
        for result in results.students
        if result.submission.folder and (unfinished or result.status is not GradeStatus.PENDING)
    ]
    by_hand = [result for result in ready if not names.get(result.student)]
    job.tell(results, _students(by_hand), f"to be sent by hand: {SYSTEMS[to].unaddressed}")
    if len(by_hand) == len(ready):
        raise UserError(printable(" ".join(["There is no feedback to hand back.", *job.remarks])))
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for result in ready:
            for path in names.get(result.student, ()):
                file = _as_file(PurePosixPath(path).suffix, results, result)
                archive.writestr(path.encode(errors="replace").decode(), file)
    write_whole(output, content.getvalue())
    wrote = f"Wrote {output}, with feedback on {len(ready) - len(by_hand):,} of the submissions."
    return "\n".join(map(printable, [wrote, SYSTEMS[to].takes_feedback, *job.remarks]))


def _students(results: list[StudentResult]) -> list[Student]:
    return [result.student for result in results]


def _as_file(suffix: str, results: AssignmentResults, result: StudentResult) -> bytes:
    if suffix == ".zip":
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            archive.writestr("feedback.html", _as_file(".html", results, result))
        return content.getvalue()
    write = feedback_notebook if suffix == ".ipynb" else feedback_page
    return write(results, result).encode(errors="replace")
