"""The course as a static site: pages to read, and notebooks that run in the learner's browser."""

import tempfile
from pathlib import Path

from cmlearn import runtime
from cmlearn.website import contents, downloads, lite, reading
from cmlearn.website.course_wheel import course_wheel, kernel_wheels
from cmlearn.website.destination import replacing


def build_site(folder: Path, course: Path | None = None, url: str | None = None) -> None:
    """Build the self-study course, or else the released assignments of `course`.

    With `url`, the site's public address, it also offers notebooks that install from there.
    """
    address = None if url is None else downloads.public_address(url)
    with replacing(folder.resolve()) as draft, tempfile.TemporaryDirectory() as scratch:
        project, files = Path(scratch, "lite"), Path(scratch, "lite", "files")
        if course is None:
            offered = contents.lay_out_lessons(files)
        else:
            offered = contents.lay_out_assignments(files, course)
        ours = course_wheel(project, with_masters=course is None)
        wheels = [*runtime.wheels(), ours, *kernel_wheels(project)]
        lite.build(draft, project, runtime.pyodide(), wheels)
        if address:
            notebooks = [path for path in offered if path.suffix == ".ipynb"]
            downloads.offer(draft, address, ours, files, notebooks)
        assignments = None if course is None else offered
        reading.build(draft, Path(scratch, "reading"), assignments, with_downloads=bool(address))


def size(folder: Path) -> int:
    """In bytes."""
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
