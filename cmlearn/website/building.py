"""The steps of a build, in order."""

import tempfile
from pathlib import Path

from cmlearn.website import contents, downloads, lite, own_wheels
from cmlearn.website.destination import replacing


def build_site(folder: Path, course: Path | None = None) -> None:
    """Build the self-study course, or else the released assignments of `course`."""
    with replacing(folder.resolve()) as draft, tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch)
        if course is None:
            contents.lay_out_lessons(project / "files")
        else:
            contents.lay_out_assignments(project / "files", course)
        wheels = [
            *downloads.wheels(),
            own_wheels.course_wheel(project, with_masters=course is None),
            own_wheels.empty_jedi(project),
        ]
        lite.build(draft, project, downloads.pyodide(), wheels)


def size(folder: Path) -> int:
    """In bytes."""
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
