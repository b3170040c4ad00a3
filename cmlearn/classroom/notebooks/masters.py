"""An assignment's notebooks as they were released, with their hidden tests put back."""

import ast
import json
import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from pathlib import Path

from nbformat import NotebookNode, from_dict
from nbgrader import utils
from nbgrader.api import SourceCell
from traitlets.config import Config

from cmlearn.classroom.course import Course
from cmlearn.classroom.notebooks.parsing import source_of
from cmlearn.classroom.notebooks.steps import Context, Step, names_tested, read_steps
from cmlearn.classroom.notebooks.syntax import bound, parse
from cmlearn.errors import UserError


class Role(Enum):
    ANSWER = auto()
    LOCKED = auto()  # Tests and set-up: the instructor's version is the one that counts.
    SUPPLIED = auto()  # Prose and demonstrations, which a student may change.


@dataclass(eq=False)
class MasterCell:
    node: NotebookNode  # as released
    source: str  # with the hidden tests
    defines: set[str]  # the names that it binds, solution included
    steps: tuple[Step, ...] = ()  # of an automatic test
    answer: str = ""  # of a test: the name of the answer cell above it
    tested: frozenset[str] = frozenset()  # of a test: names it uses; of an answer: names asked for
    heading: str = ""  # of a graded cell: the last one since the graded cell before

    @cached_property
    def name(self) -> str:
        return self.node.metadata.get("nbgrader", {}).get("grade_id", "")

    @cached_property
    def role(self) -> Role:
        if utils.is_solution(self.node):
            return Role.ANSWER
        locked = utils.is_locked(self.node) or utils.is_task(self.node)
        return Role.LOCKED if locked else Role.SUPPLIED

    @cached_property
    def points(self) -> float | None:
        graded = utils.is_grade(self.node) or utils.is_task(self.node)
        return float(self.node.metadata.nbgrader.points) if graded else None

    @cached_property
    def kind(self) -> str:
        return self.node.cell_type

    @cached_property
    def released(self) -> str:
        return self.node.source


@dataclass
class Master:
    name: str
    cells: list[MasterCell]
    metadata: dict

    @property
    def file_name(self) -> str:
        return f"{self.name}.ipynb"

    @property
    def graded(self) -> list[MasterCell]:
        return [cell for cell in self.cells if cell.points is not None]


def stub_config() -> Config:
    """A comment only: nbgrader's usual `raise` would stop Run All at the first exercise."""
    config = Config()
    config.ClearSolutions.code_stub = {"python": "# YOUR CODE HERE"}
    config.ClearSolutions.text_stub = "YOUR ANSWER HERE"
    return config


def read_masters(course: Course, assignment: str) -> list[Master]:
    with course.gradebook() as gradebook:
        return [
            _read(course, assignment, notebook.name, {c.name: c for c in notebook.source_cells})
            for notebook in gradebook.find_assignment(assignment).notebooks
        ]


def _read(course: Course, assignment: str, name: str, saved: dict[str, SourceCell]) -> Master:
    released = _load(course.release(assignment) / f"{name}.ipynb")
    cells = [MasterCell(node, node.source, set()) for node in released.cells]
    named = {cell.name: cell for cell in cells if cell.name in saved}
    for cell in named.values():
        cell.source = saved[cell.name].source
        cell.node.metadata.nbgrader.checksum = saved[cell.name].checksum
    earlier: list[ast.stmt] = []
    context = Context(earlier, [course.source(assignment), course.root], course.seed_for)
    answer = None
    for node in _load(course.source(assignment) / f"{name}.ipynb").cells:
        statements = parse(node.source) if node.cell_type == "code" else ()
        if match := named.get(node.metadata.get("nbgrader", {}).get("grade_id")):
            match.defines = bound(statements)
            if match.kind == "code" and match.role is Role.ANSWER:
                answer = match
            elif match.kind == "code" and utils.is_grade(match.node):
                _read_test(match, answer, context)
        earlier += statements
    _set_headings(cells)
    return Master(name, cells, released.metadata)


def _set_headings(cells: list[MasterCell]) -> None:
    headings: list[str] = []
    for cell in cells:
        if cell.points is not None:
            cell.heading, headings = "".join(headings[-1:]), []
        elif cell.kind == "markdown":
            headings += re.findall(r"^#{2,} +(.+)", cell.released, re.MULTILINE)


def _read_test(test: MasterCell, answer: MasterCell | None, context: Context) -> None:
    try:
        test.steps = tuple(read_steps(test.source, test.released, context))
    except Exception as error:
        raise UserError(f"The test cell {test.name!r} cannot be used: {error}") from error
    test.tested = frozenset(names_tested(test.steps))
    if answer:
        test.answer = answer.name
        answer.tested |= test.tested & answer.defines


def _load(path: Path) -> NotebookNode:
    """Without validation, which nbgrader has done."""
    notebook = from_dict(json.loads(path.read_bytes()))
    for cell in notebook.cells:
        cell.source = source_of(cell)
    return notebook
