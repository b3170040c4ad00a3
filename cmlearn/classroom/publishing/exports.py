"""`cmlearn course export`."""

from collections.abc import Sequence
from pathlib import Path

from cmlearn.classroom.lms.grades import Registrar, canvas_rows, moodle_rows
from cmlearn.classroom.publishing.pages import write_text
from cmlearn.classroom.publishing.spreadsheet import course_rows
from cmlearn.classroom.results import AssignmentResults
from cmlearn.errors import UserError
from cmlearn.tables import csv_text
from cmlearn.tables.writing import printable

_SHEETS = {"canvas": canvas_rows, "moodle": moodle_rows}


def export(
    root: Path,
    results: Sequence[AssignmentResults],
    to: str,
    *,
    template: Path | None = None,
    output: Path | None = None,
    partial: bool = False,
) -> str:
    """Write the file, and say what the instructor should know before importing it."""
    if template and to not in _SHEETS:
        raise UserError("A template is for an LMS. Add --to canvas or --to moodle.")
    subject = results[0].assignment if len(results) == 1 else "course"
    name = f"{subject}-{to}" if to in _SHEETS else subject
    output = output or root / "grades" / "export" / f"{name}.csv"
    if template and output.resolve() == template.resolve():
        raise UserError(f"{output} is the template. Choose another name for the output.")
    registrar = Registrar(partial)
    rows = _SHEETS[to](results, template, registrar) if to in _SHEETS else course_rows(results)
    write_text(output, csv_text(rows))
    return "\n".join(map(printable, [f"Wrote {output}", *registrar.remarks]))
