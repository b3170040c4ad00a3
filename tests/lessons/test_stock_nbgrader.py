"""Each lesson through nbgrader's own commands, in real kernels."""

import shutil
import subprocess
import sys

import nbformat
import pytest
from nbgrader.api import Gradebook

from cmlearn import bundled, exercises
from cmlearn.syllabus import LESSONS
from tests.lessons.notebooks import cell_named, grading, master, read


def nbgrader(course, *arguments):
    command = [sys.executable, "-m", "nbgrader", *arguments]
    finished = subprocess.run(command, cwd=course, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr


@pytest.mark.parametrize(
    "lesson",
    [
        pytest.param(each, marks=[pytest.mark.slow] * (each.number > 2), id=each.name)
        for each in LESSONS
    ],
)
def test_each_submission_earns_exactly_its_share(lesson, tmp_path):
    names = [exercise.name for exercise in exercises.of_lesson(lesson)]
    points = {
        name: grading(cell_named(master(lesson), f"{name}-check"))["points"] for name in names
    }
    partly = read(bundled.LESSONS, lesson)
    for name in names[::2]:
        cell_named(partly, name).source = cell_named(master(lesson), name).source
    cell_named(partly, names[1]).source = f"def {names[1]}(*arguments):\n    return 1 / 0"
    submissions = {
        "master": master(lesson),
        "untouched": read(bundled.LESSONS, lesson),
        "partly": partly,
    }

    (tmp_path / "source" / lesson.name).mkdir(parents=True)
    shutil.copy(bundled.MASTERS / lesson.notebook, tmp_path / "source" / lesson.name)
    for student, notebook in submissions.items():
        (tmp_path / "submitted" / student / lesson.name).mkdir(parents=True)
        nbformat.write(notebook, tmp_path / "submitted" / student / lesson.name / lesson.notebook)
    nbgrader(tmp_path, "generate_assignment", lesson.name)
    nbgrader(tmp_path, "autograde", lesson.name)

    with Gradebook(f"sqlite:///{tmp_path / 'gradebook.db'}") as gradebook:
        scores = {s: gradebook.find_submission(lesson.name, s).code_score for s in submissions}
    assert scores == {
        "master": sum(points.values()),
        "untouched": 0,
        "partly": sum(points[name] for name in names[::2]),
    }
    for student in submissions:
        graded = read(tmp_path / "autograded" / student / lesson.name, lesson)
        for cell in graded.cells:
            for output in cell.get("outputs", []):
                assert output.get("name") != "stderr", cell.source
                assert output.get("ename", "CheckFailed") == "CheckFailed", cell.source
