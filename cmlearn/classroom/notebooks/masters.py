"""An assignment's notebooks as they were released, with their hidden tests put back."""

import ast
import gzip
import json
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple

from nbformat import NotebookNode, from_dict
from nbgrader import utils
from nbgrader.api import SourceCell
from traitlets.config import Config

import cmlearn
from cmlearn import exercises
from cmlearn.bundled import MASTERS
from cmlearn.checking.exercise import Exercise
from cmlearn.checking.values import Numbers, ValueExercise
from cmlearn.checking.verdict import Status, Verdict
from cmlearn.classroom.course import Course
from cmlearn.classroom.notebooks.own_code import run_own
from cmlearn.classroom.notebooks.papers import EDITION, Keys, questions_in
from cmlearn.classroom.notebooks.parsing import (
    SubmittedCell,
    UnreadableNotebook,
    read_cells,
    source_of,
    tidied,
)
from cmlearn.classroom.notebooks.pictures import embedded
from cmlearn.classroom.notebooks.syntax import (
    CHECK_MUST_STAND_ALONE,
    bound,
    mentioned,
    needed_for,
    parse,
    syntax_error,
)
from cmlearn.errors import UserError

# Version 0.1.0 kept no copies of what it released. This has its lessons' prose, by file name.
_FIRST_PROSE = Path(__file__).with_name("prose-0.1.0.json.gz")


# The grader's stand-in for the tutor does nothing, whatever it is asked.
_IDLE_PAPER = "from cmlearn import tutor as paper  # The grader knows this student's questions."


class Check(NamedTuple):
    """`cm.check(exercise, source)`. Only the source of the answer reaches the student's process."""

    exercise: Exercise
    source: str
    seed: int


class OnPaper(ValueExercise):
    """Stands for a drawn question, until it is known which version a student saw."""

    def _judge_attempt(self, answer: object) -> Verdict:
        return Verdict(Status.WRONG, "The question that this answers is not known.")


class Statement(NamedTuple):
    source: str
    hidden: bool


Step = Check | Statement


class _Context(NamedTuple):
    earlier: Sequence[ast.stmt]  # the instructor's own notebook, above the test
    course: Course
    folder: Path  # that notebook's


class Role(Enum):
    ANSWER = auto()
    LOCKED = auto()  # Tests and set-up: the instructor's version is the one that counts.
    SUPPLIED = auto()  # Prose and demonstrations, which a student may change.


class MasterCell:
    def __init__(self, node: NotebookNode) -> None:
        self.node = node  # as released
        self.kind: str = node.cell_type
        self.name: str = _name(node)
        self.released: str = node.source
        self.source: str = node.source  # with the hidden tests
        self.versions: set[str] = set()  # its tidied text in any release
        self.defines: set[str] = set()  # the names that it binds, solution included
        self.tested: set[str] = set()  # of a test: names it uses; of an answer: names asked for
        self.steps: list[Step] = []  # of an automatic test
        self.answer = ""  # of a test: the name of the answer cell above it
        self.asks = ""  # of a test: the name of its question on the paper, if it is drawn
        self.heading = ""  # of a graded cell: the last one since the graded cell before
        self.question = ""  # of a graded cell: the Markdown between that heading and its answer
        graded = utils.is_grade(node) or utils.is_task(node)
        self.points = float(node.metadata.nbgrader.points) if graded else None
        self.role = Role.LOCKED if utils.is_locked(node) or utils.is_task(node) else Role.SUPPLIED
        if utils.is_solution(node):
            self.role = Role.ANSWER


@dataclass
class Master:
    name: str
    cells: list[MasterCell]
    metadata: dict
    texts: set[str]  # of every cell of every release, tidied
    imports: list[str]  # the statements that bind names, such as `cm`, that nothing else binds
    keys: Keys | None  # to its drawn questions

    @property
    def file_name(self) -> str:
        return f"{self.name}.ipynb"

    @property
    def is_exam(self) -> bool:
        return bool(self.metadata.get("cmlearn", {}).get("exam"))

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
    cells = [MasterCell(node) for node in released.cells]
    named = {cell.name: cell for cell in cells if cell.name in saved}
    for cell in named.values():
        cell.source = saved[cell.name].source
        cell.node.metadata.nbgrader.checksum = saved[cell.name].checksum
    keys = None
    for cell in cells:
        if edition := EDITION.search(cell.released):
            keys, cell.source = Keys(course, assignment, edition[1]), _IDLE_PAPER
    earlier: list[ast.stmt] = []
    context = _Context(earlier, course, course.source(assignment))
    answer = None
    for node in _load(course.source(assignment) / f"{name}.ipynb").cells:
        code = _IDLE_PAPER if "draft_paper(" in node.source else node.source
        statements = parse(code) if node.cell_type == "code" else ()
        if match := named.get(_name(node)):
            match.defines = bound(statements)
            if match.kind == "code" and match.role is Role.ANSWER:
                answer = match
            elif match.kind == "code" and utils.is_grade(match.node):
                _read_test(match, answer, context)
        earlier += statements
    _set_questions(cells, course.files_in(course.release(assignment)))
    texts = _set_versions(cells, _earlier_cells(course, assignment, f"{name}.ipynb"))
    imports = _lasting_imports(cells, earlier)
    return Master(name, cells, released.metadata, texts, imports, keys)


def _name(node: NotebookNode) -> str:
    return node.metadata.get("nbgrader", {}).get("grade_id", "")


def _earlier_cells(course: Course, assignment: str, file_name: str) -> Iterator[SubmittedCell]:
    """The lesson's own prose is among them, since it may have gone out before any was kept."""
    for path in course.earlier_releases(assignment).glob("*/*.ipynb"):
        with suppress(UnreadableNotebook):
            yield from read_cells(path) if path.name == file_name else ()
    with suppress(UnreadableNotebook):
        lesson = read_cells(MASTERS / file_name)
        yield from (cell for cell in lesson if cell.kind == "markdown" and not cell.name)
    for text in json.loads(gzip.decompress(_FIRST_PROSE.read_bytes())).get(file_name, ()):
        yield SubmittedCell({"source": text})


def _set_versions(cells: list[MasterCell], earlier: Iterable[SubmittedCell]) -> set[str]:
    """Gives them all. A cell with no name may once have been any that has since gone."""
    current = {tidied(cell.released) for cell in cells}
    gone = {old: text for old in earlier if (text := tidied(old.source)) not in current}
    for cell in cells:
        olds = (old for old in gone if (old.name, old.kind) == (cell.name, cell.kind))
        cell.versions = {tidied(cell.released), *map(gone.__getitem__, olds)}
    return {*current, *gone.values()}


def _lasting_imports(cells: list[MasterCell], solved: list[ast.stmt]) -> list[str]:
    """Those of the supplied cells, unless the notebook gives the name another value somewhere."""
    code = [cell for cell in cells if cell.kind == "code" and cell.points is None]
    supplied = (
        each for cell in code if cell.role is not Role.ANSWER for each in parse(cell.source)
    )
    imports = (each for each in supplied if isinstance(each, ast.Import | ast.ImportFrom))
    kept = {ast.unparse(each): bound([each]) for each in imports}
    others = {"*", *bound(each for each in solved if ast.unparse(each) not in kept)}
    return [statement for statement, names in kept.items() if not names & others]


def _set_questions(cells: list[MasterCell], files: Mapping[str, Path]) -> None:
    heading, above, answered = "", list[str](), False
    for cell in cells:
        answered |= cell.role is Role.ANSWER and cell.name != "student_id"
        if cell.kind == "markdown" and not answered:
            *before, text = re.split(r"^#{2,} +(.+)", cell.released, flags=re.MULTILINE)
            text = embedded(text, cell.node.get("attachments", {}), files)
            heading, above = (before[-1], [text]) if before else (heading, [*above, text])
        elif heading and not answered and cell.points is None and not _shows_question(cell):
            above.append(f"```\n{cell.released}\n```")
        if cell.points is not None:
            # With no heading of its own, an exercise may follow a whole lesson.
            cell.heading, cell.question = heading, "\n\n".join(above if heading else above[-1:])
            heading, above, answered = "", [], False
            if exercise := next((s.exercise for s in cell.steps if isinstance(s, Check)), None):
                cell.heading = cell.heading or exercise.title
                cell.question = cell.question or exercise.full_prompt


def _shows_question(cell: MasterCell) -> bool:
    return bool(questions_in(cell.released, "show"))


def _read_test(test: MasterCell, answer: MasterCell | None, context: _Context) -> None:
    try:
        test.steps = _read_steps(test.source, test.released, context)
    except Exception as error:
        raise UserError(f"The test cell {test.name!r} cannot be used: {error}") from error
    test.tested = mentioned(each for step in test.steps for each in parse(step.source))
    test.asks = next(iter(questions_in(test.source, "check")), "")
    if answer:
        test.answer = answer.name
        answer.tested |= test.tested & answer.defines


def _load(path: Path) -> NotebookNode:
    """Without validation, which nbgrader has done."""
    notebook = from_dict(json.loads(path.read_bytes()))
    for cell in notebook.cells:
        cell.source = source_of(cell)
    return notebook


def _read_steps(source: str, released: str, context: _Context) -> list[Step]:
    """Statements that only declare an exercise are run here, and kept from the student."""
    statements = parse(source)
    if (error := syntax_error(source)) or not statements:
        raise SyntaxError(f"it holds no test that Python can read. {error}".strip())
    calls = {each: call for each in statements if (call := _check_call(each))}
    declared = [part for call in calls.values() for part in _declaration(call)]
    declaring = needed_for(declared, statements)
    sent = [each for each in statements if each not in calls and each not in declaring]
    sent += needed_for([*sent, *(call.args[1] for call in calls.values())], declaring)
    if any(_is_check(node) for statement in sent for node in ast.walk(statement)):
        raise ValueError(CHECK_MUST_STAND_ALONE)
    namespace = _run(needed_for(declared, [*context.earlier, *statements]), context)
    visible = set(map(ast.dump, parse(released)))
    steps: list[Step] = []
    for statement in statements:
        hidden = ast.dump(statement) not in visible
        if statement in calls:
            steps.append(_check(calls[statement], hidden, namespace, context))
        elif statement in sent:
            steps.append(Statement(ast.unparse(statement), hidden))
    return steps


def answers_checked(source: str) -> dict[str, ast.expr]:
    """What a cell first passes to `cm.check`, by exercise."""
    calls = filter(None, map(_check_call, reversed(parse(source))))
    return {ast.dump(call.args[0]): call.args[1] for call in calls}


def _check_call(statement: ast.stmt) -> ast.Call | None:
    match statement:
        case ast.Expr(ast.Call(function, [_, _]) as call) if _is_check(function):
            return call
    return None


def _is_check(node: ast.AST) -> bool:
    checks = ("cm.check", "cmlearn.check", "paper.check")
    return isinstance(node, ast.Attribute) and ast.unparse(node) in checks


def _declaration(call: ast.Call) -> list[ast.expr]:
    return [call.args[0], *(keyword.value for keyword in call.keywords)]


def _run(statements: list[ast.stmt], context: _Context) -> dict[str, Any]:
    namespace = {"cm": cmlearn}
    search_path, modules = sys.path[:], set(sys.modules)
    folders = context.folder, context.course.root
    sys.path[:0] = map(str, folders)
    try:
        with redirect_stdout(None):
            _evaluate(ast.Module(statements, []), namespace, context)
    finally:
        sys.path[:] = search_path
        # The formgrader lives on, and must see the next correction to the instructor's module.
        for name in set(sys.modules) - modules:
            path = Path(getattr(sys.modules[name], "__file__", None) or "")
            places = (folder.joinpath(*name.split(".")) for folder in folders)
            if any(place in (path.parent, path.parent / path.stem) for place in places):
                del sys.modules[name]
    return namespace


def _evaluate(tree: ast.Module | ast.Expression, names: dict[str, Any], context: _Context) -> Any:
    code = compile(tree, context.folder, "exec" if isinstance(tree, ast.Module) else "eval")
    return run_own(code, names, context.course.root)


def _check(call: ast.Call, hidden: bool, namespace: dict[str, Any], context: _Context) -> Check:
    seed_for = context.course.seed_for
    if ast.unparse(call.func) == "paper.check":
        name = ast.literal_eval(call.args[0])
        return Check(OnPaper(name, ()), ast.unparse(call.args[1]), seed_for("cases", name))

    def build(exercise: str | Exercise, *, seed: int = 0, given: Numbers | None = None) -> Check:
        exercise = exercises.resolve(exercise, given)
        seed = seed_for("cases", exercise.name, seed) if hidden else seed
        return Check(exercise, ast.unparse(call.args[1]), seed)

    parts = map(ast.Expression, _declaration(call))
    exercise, *options = (_evaluate(part, namespace, context) for part in parts)
    return build(exercise, **{str(k.arg): v for k, v in zip(call.keywords, options, strict=True)})
