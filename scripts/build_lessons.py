"""Put the bank's questions into solutions/, then generate lessons/ from those with nbgrader.

python scripts/build_lessons.py [NAME ...]
"""

import logging
import re
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory

from cmlearn import exercises, syllabus
from cmlearn.bundled import LESSONS, MASTERS
from cmlearn.checking.values import Calculate
from cmlearn.checking.written import Written
from cmlearn.classroom.notebooks.masters import stub_config

QUESTION = re.compile(r"^### (Exercise|In your own words)\b.*", re.MULTILINE | re.DOTALL)


def with_questions(lesson: syllabus.Lesson) -> NotebookNode:
    """The master, in the bank's words from each question's heading to the end of that cell."""
    master = nbformat.read(MASTERS / lesson.notebook, as_version=4)
    questions = exercises.questions_of(lesson)
    named = {cell.metadata.get("nbgrader", {}).get("grade_id"): cell for cell in master.cells}
    asking = [c for c in master.cells if c.cell_type == "markdown" and QUESTION.search(c.source)]
    if len(asking) != len(questions):
        sys.exit(
            f"{lesson.name} declares {len(questions)} questions, but {len(asking)} cells of its "
            "master have the heading '### Exercise' or '### In your own words'."
        )
    for number, (question, cell) in enumerate(zip(questions, asking, strict=True), start=1):
        if isinstance(question, Written):
            words = f"### In your own words: {question.title}\n\n{question.full_prompt}"
        else:
            words = f"### Exercise {number}: {question.title}\n\n{question.prompt}"
        cell.source = QUESTION.sub("", cell.source) + words
        if isinstance(question, Calculate):
            answer = named[question.name]
            for name, value in question.given.items():
                line = f"{name} = {value!r}  # {question.meanings[name]}"
                answer.source = re.sub(rf"(?m)^{name} = .*", line, answer.source, count=1)
    return master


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
    known = {lesson.name: lesson for lesson in syllabus.LESSONS}
    if unknown := set(sys.argv[1:]) - set(known):
        sys.exit(f"cmlearn/syllabus.py has no lesson called {', '.join(sorted(unknown))}.")
    chosen = [known[name] for name in sys.argv[1:] or known]
    for lesson in chosen:
        nbformat.write(with_questions(lesson), MASTERS / lesson.notebook)
    build([MASTERS / lesson.notebook for lesson in chosen], LESSONS)
