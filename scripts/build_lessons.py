"""Generate lessons/ from solutions/ with nbgrader: python scripts/build_lessons.py [NAME ...]"""

import logging
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory

from cmlearn.bundled import LESSONS, MASTERS
from cmlearn.classroom.notebooks.masters import stub_config


def build(masters: Iterable[Path], destination: Path) -> None:
    with TemporaryDirectory() as course:
        source = Path(course, "source", "lessons")
        source.mkdir(parents=True)
        for master in masters:
            shutil.copy(master, source)
        config = stub_config()
        config.CourseDirectory.root = course
        config.CourseDirectory.assignment_id = "lessons"
        # Lessons need no gradebook, and nbgrader cannot make one without `alembic` on the PATH.
        config.GenerateAssignment.no_database = True
        config.SaveCells.enabled = False
        log = logging.getLogger("lessons")  # or nbgrader would not say what is wrong with a master
        GenerateAssignment(CourseDirectory(config=config), config=config, log=log).start()
        for lesson in Path(course, "release", "lessons").glob("*.ipynb"):
            shutil.copyfile(lesson, destination / lesson.name)


if __name__ == "__main__":
    named = [MASTERS / f"{name}.ipynb" for name in sys.argv[1:]]
    build(named or MASTERS.glob("*.ipynb"), LESSONS)
