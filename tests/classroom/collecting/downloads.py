"""Made-up courses, notebooks and downloads."""

import json
import re
import zipfile

from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from cmlearn.classroom.collecting import Deadline, collect
from cmlearn.classroom.course import Course

NOTEBOOK = "ps1.ipynb"


def notebook(answer="pass", lesson="ps1", metadata=True):
    sources = {
        "intro": f"# Lesson {lesson}",
        "story": f"The story of {lesson}",
        "answer": f"def {lesson}_metric():\n    {answer}",
        "test": f"assert {lesson}_metric()",
    }
    cells = [
        {
            "cell_type": "code",
            "source": source,
            "metadata": {"nbgrader": {"grade_id": f"{lesson}-{name}"}} if metadata else {},
        }
        for name, source in sources.items()
    ]
    return json.dumps({"cells": cells}).encode()


def work(mark):
    return notebook(f"return '{mark}'")


def write_folder(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def write_zip(target, files, day=1):
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in files.items():
            member = (
                zipfile.ZipInfo(name, (2026, 3, day, 12, 0, 0)) if isinstance(name, str) else name
            )
            archive.writestr(member, content)
    return target


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def marks(collection):
    """Each student's id, with the mark in the notebook that would be graded."""
    return {
        each.student.id: (path := each.notebooks.get(NOTEBOOK))
        and re.search(r"return '(\w+)'|$", path.read_text())[1]
        for each in collection.submissions
    }


class SmallCourse(Course):
    def __init__(self, folder, **layout):
        super().__init__(Config(), CourseDirectory(root=str(folder / "course"), **layout))
        self.folder = folder
        masters = {f"{n}/{n}.ipynb": notebook(lesson=n) for n in ("ps1", "ps2")}
        write_folder(self.sources, masters)

    def collect(
        self,
        files=None,
        *,
        day=1,
        assignment="ps1",
        roster=None,
        due=None,
        extensions=None,
        **options,
    ):
        source = files and write_zip(self.folder / "download.zip", files, day)
        if roster:
            options["roster"] = (
                write_folder(self.folder, {"roster.csv": roster.encode()}) / "roster.csv"
            )
        return collect(
            self, assignment, source, deadline=Deadline(due, extensions or {}), **options
        )
