"""What a learner finds in the site's file browser: a welcome page, and lessons or assignments.

Each function gives the files that it laid out, but for the welcome page.
"""

import re
import shutil
from pathlib import Path
from urllib.parse import quote

import nbformat
from nbformat.v4 import new_markdown_cell

from cmlearn.errors import UserError
from cmlearn.syllabus import LESSONS
from cmlearn.tutor.journal import STATE
from cmlearn.workspace.layout import ASSIGNMENTS, WELCOME, lay_out

_TEXTS = Path(__file__).with_name("texts")
_KERNEL = {"kernelspec": {"name": "python", "display_name": "Python", "language": "python"}}
_INSTRUCTORS_ONLY = re.compile(rb"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)")


def lay_out_lessons(files: Path) -> list[Path]:
    """The self-study workspace, with its advice on coming back rewritten for the browser."""
    lay_out(files)
    shutil.rmtree(files / STATE)
    (files / ASSIGNMENTS).rmdir()
    page = nbformat.read(files / WELCOME, as_version=4)
    (advice,) = (cell for cell in page.cells if cell.id == "coming-back")
    advice.source = _text("coming-back")
    # No server is there to join an output's lines, and the table of contents needs them joined.
    nbformat.write(page, files / WELCOME, split_lines=False)
    return [Path(lesson.notebook) for lesson in LESSONS]


def lay_out_assignments(files: Path, course: Path) -> list[Path]:
    """A course's released assignments, a folder each. Nothing else of the course is read."""
    release = course / "release"
    released = _released_files(release)
    notebooks = [path for path in released if path.suffix == ".ipynb"]
    if not notebooks:
        raise UserError(
            f"There is no released assignment in {release}. Give --course the folder that "
            "`cmlearn course init` made, after `cmlearn course release`."
        )
    for path in released:
        (files / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(release / path, files / path)
    links = "\n".join(map(_link, notebooks))
    sources = [_text("assignments").format(links=links), _text("coming-back")]
    nbformat.write(
        nbformat.v4.new_notebook(cells=list(map(new_markdown_cell, sources)), metadata=_KERNEL),
        files / WELCOME,
    )
    return released


def _released_files(release: Path) -> list[Path]:
    """Hidden files are the instructor's own: checkpoints, progress, version control."""
    paths = sorted(path.relative_to(release) for path in release.glob("*/**/*"))
    visible = [path for path in paths if not any(part.startswith(".") for part in path.parts)]
    for path in visible:
        _refuse_private(release / path, release)
    return [path for path in visible if (release / path).is_file()]


def _refuse_private(path: Path, release: Path) -> None:
    if not path.resolve().is_relative_to(release.resolve()):
        raise UserError(
            f"{path} is a link to something outside {release}, and the site is public. "
            "If students may see it, put a copy there instead."
        )
    if path.suffix == ".ipynb" and _INSTRUCTORS_ONLY.search(path.read_bytes()):
        raise UserError(
            f"{path} holds solutions or hidden tests, and the site is public. "
            "Remove it, then run `cmlearn course release` again."
        )


def _link(notebook: Path) -> str:
    folder = notebook.parent.as_posix()
    label = folder if folder == notebook.stem else f"{folder}: {notebook.stem}"
    literal = re.sub(r"[^\w\s]", lambda mark: f"&#{ord(mark[0])};", label).replace("_", r"\_")
    return f"- [{literal}]({quote(notebook.as_posix())})"


def _text(name: str) -> str:
    return (_TEXTS / f"{name}.md").read_text(encoding="utf-8").strip()
