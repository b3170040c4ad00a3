"""Made-up students' notebooks, and a way to grade them."""

import json
import shutil
import sys
from copy import deepcopy

import pytest

from cmlearn.classroom.commands import grade_assignment
from cmlearn.classroom.course import Course
from cmlearn.tutor.masters import SOLUTION_MARKER

LESSON = "01-confusion-matrix"
CONFINED = sys.platform == "linux"
needs_linux = pytest.mark.skipif(not CONFINED, reason="confinement needs Linux")
SANDBOXES = [pytest.param("linux", marks=needs_linux), pytest.param("wasm", marks=pytest.mark.slow)]


class Notebook:
    """A notebook to edit. Every edit returns it, so that edits can be chained."""

    def __init__(self, path):
        self.path = path
        self.content = json.loads(path.read_text(encoding="utf-8"))
        self.cells = self.content["cells"]
        for cell in self.cells:
            cell["source"] = "".join(cell["source"])

    def __getitem__(self, name):
        return next(cell for cell in self.cells if name_of(cell) == name)

    def write(self, name, source):
        self[name]["source"] = source
        return self

    def append(self, name, source):
        return self.write(name, f"{self[name]['source']}\n{source}")

    def add(self, source, after="setup", kind="code", **nbgrader):
        cell = {"cell_type": kind, "source": source, "metadata": {}, "id": f"n{len(self.cells)}"}
        if kind == "code":
            cell |= {"outputs": [], "execution_count": None}
        if nbgrader:
            flags = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
            cell["metadata"]["nbgrader"] = flags | nbgrader
        return self._insert(cell, after)

    def add_test(self, name, source, after, points=1):
        return self.add(source, after, grade_id=name, grade=True, locked=True, points=points)

    def delete(self, *names):
        for name in names:
            self.cells.remove(self[name])
        return self

    def copy(self, name, after, source=None):
        cell = deepcopy(self[name])
        return self._insert(cell | {"source": source or cell["source"]}, after)

    def move(self, name, after):
        cell = self[name]
        return self.delete(name)._insert(cell, after)

    def strip(self, *keys):
        for cell in self.cells:
            cell["metadata"] = {}
            for key in keys:
                del cell[key]
        return self

    def _insert(self, cell, after):
        self.cells.insert(self.cells.index(self[after]) + 1, cell)
        return self

    def save(self, path=None):
        path = path or self.path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(self.content), encoding="utf-8")
        return path


def name_of(cell):
    return cell["metadata"].get("nbgrader", {}).get("grade_id")


def source(course, lesson=LESSON):
    return Notebook(course.source(lesson) / f"{lesson}.ipynb")


def untouched(course, lesson=LESSON):
    return Notebook(course.release(lesson) / f"{lesson}.ipynb")


def solved(course, lesson=LESSON):
    notebook = untouched(course, lesson)
    for cell in source(course, lesson).cells:
        if cell["metadata"].get("nbgrader", {}).get("solution"):
            notebook.write(name_of(cell), SOLUTION_MARKER.sub("", cell["source"]))
    return notebook


def written_answer(notebook):
    """The name of the cell that a person marks."""
    flags = (cell["metadata"].get("nbgrader", {}) for cell in notebook.cells)
    return next(each["grade_id"] for each in flags if each.get("solution") and each.get("grade"))


def submitted(course, student, lesson=LESSON):
    return course.root / "submitted" / student / lesson / f"{lesson}.ipynb"


def hand_in(course, student, notebook, lesson=LESSON):
    return notebook.save(submitted(course, student, lesson))


def grade(course, lesson=LESSON):
    """Each student's result, by id."""
    results = grade_assignment(course, lesson).results
    return {result.student.id: result for result in results.students}


def lost(result):
    """The automatic tests that did not get full marks."""
    assert result.items, result.obstacle
    return {
        item.name for item in result.items if not item.written and item.points < item.max_points
    }


def item(result, name):
    return next(each for each in result.items if each.name == name)


def copy_of(course, folder, *settings):
    shutil.copytree(course.root, folder)
    return course_at(folder, *settings)


def course_at(folder, *settings):
    """Where there is no confinement, it is graded without, as its instructor would have to."""
    with (folder / "nbgrader_config.py").open("a") as config:
        config.writelines(f"{line}\n" for line in settings)
        config.write("" if CONFINED else "c.Grading.unconfined = True\n")
    return Course.around(folder)
