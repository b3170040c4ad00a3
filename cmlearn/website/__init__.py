"""The course as a static JupyterLite site, in which Python runs inside the learner's browser."""

import tempfile
from pathlib import Path

from cmlearn.website import contents, lite, runtime
from cmlearn.website.course_wheel import course_wheel, empty_jedi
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
            *runtime.wheels(),
            course_wheel(project, with_masters=course is None),
            empty_jedi(project),
        ]
        lite.build(draft, project, runtime.pyodide(), wheels)


def size(folder: Path) -> int:
    """In bytes."""
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
