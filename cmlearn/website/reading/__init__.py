"""The front page and the reading edition: Markdown that Sphinx turns into pages and a search."""

import shutil
import sys
from pathlib import Path

from cmlearn import bundled, runtime
from cmlearn.pages import render
from cmlearn.syllabus import LESSONS
from cmlearn.workspace.layout import WELCOME

_SPHINX = Path(__file__).with_name("sphinx")


def build(site: Path, source: Path, assignments: list[Path] | None, with_downloads: bool) -> None:
    """Add the pages to `site`. With `assignments`, a release's files, there are no lessons."""
    source.mkdir()
    lessons = LESSONS if assignments is None else ()
    if lessons:
        runtime.run(
            *(sys.executable, "-m", f"{__name__}.transcript", source),
            purpose="run the lessons for their pictures",
        )

    def write(page: str, template: str, **values: object) -> None:
        text = render(__name__, template, lessons=lessons, downloads=with_downloads, **values)
        (source / f"{page}.md").write_text(text, encoding="utf-8")

    for lesson in lessons:
        transcript = (source / f"{lesson.name}.md").read_text(encoding="utf-8")
        heading, _, body = transcript.partition("\n")
        write(lesson.name, "lesson.md", lesson=lesson, heading=heading, body=body)
    write("index", "course.md" if lessons else "assignments.md", files=assignments, welcome=WELCOME)
    write("glossary", "glossary.md")
    shutil.copyfile(bundled.REFERENCE, source / "metrics.md")
    runtime.run(
        *(sys.executable, "-m", "sphinx", "--quiet", "--conf-dir", _SPHINX),
        *("--doctree-dir", source / "doctrees", source, source / "html"),
        purpose="build the reading edition with Sphinx",
    )
    shutil.copytree(source / "html", site, dirs_exist_ok=True)
    if lessons:
        shutil.copytree(source / "pictures", site / "pictures")
