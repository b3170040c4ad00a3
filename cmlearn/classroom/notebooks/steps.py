"""A test cell as steps: checks that the grader judges, and plain statements."""

import ast
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple

import cmlearn
from cmlearn import exercises
from cmlearn.checking.exercise import Exercise
from cmlearn.checking.values import Numbers
from cmlearn.classroom.notebooks.syntax import mentioned, needed_for, parse
from cmlearn.classroom.sandbox.guest.tutor import CHECK_MUST_STAND_ALONE


class Check(NamedTuple):
    """`cm.check(exercise, expression)`. Only the expression reaches the student's process."""

    exercise: Exercise
    expression: str
    seed: int


class Statement(NamedTuple):
    source: str
    hidden: bool


Step = Check | Statement


class Context(NamedTuple):
    earlier: Sequence[ast.stmt]  # the instructor's own notebook, above the test
    import_from: Sequence[Path]
    seed_for: Callable[..., int]


def read_steps(source: str, released: str, context: Context) -> list[Step]:
    """Statements that only declare an exercise are run here, and kept from the student."""
    statements = parse(source)
    if not statements:
        raise SyntaxError("it holds no test that Python can read")
    calls = {each: call for each in statements if (call := _check_call(each))}
    declared = [part for call in calls.values() for part in _declaration(call)]
    declaring = needed_for(declared, statements)
    sent = [each for each in statements if each not in calls and each not in declaring]
    sent += needed_for([*sent, *(call.args[1] for call in calls.values())], declaring)
    if any(_is_check(node) for statement in sent for node in ast.walk(statement)):
        raise ValueError(CHECK_MUST_STAND_ALONE)
    namespace = _run(needed_for(declared, [*context.earlier, *statements]), context.import_from)
    visible = set(map(ast.dump, parse(released)))
    steps: list[Step] = []
    for statement in statements:
        hidden = ast.dump(statement) not in visible
        if statement in calls:
            steps.append(_check(calls[statement], hidden, namespace, context))
        elif statement in sent:
            steps.append(Statement(ast.unparse(statement), hidden))
    return steps


def names_tested(steps: Sequence[Step]) -> set[str]:
    sources = (step.expression if isinstance(step, Check) else step.source for step in steps)
    return mentioned(statement for source in sources for statement in parse(source))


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
    return isinstance(node, ast.Attribute) and ast.unparse(node) in ("cm.check", "cmlearn.check")


def _declaration(call: ast.Call) -> list[ast.expr]:
    return [call.args[0], *(keyword.value for keyword in call.keywords)]


def _run(statements: list[ast.stmt], import_from: Sequence[Path]) -> dict[str, Any]:
    namespace = {"cm": cmlearn}
    search_path, modules = sys.path[:], set(sys.modules)
    sys.path[:0] = map(str, import_from)
    try:
        with redirect_stdout(None):
            exec(compile(ast.Module(statements, []), "<source>", "exec"), namespace)
    finally:
        sys.path[:] = search_path
        # The formgrader lives on, and must see the next correction to the instructor's module.
        for name in set(sys.modules) - modules:
            if Path(getattr(sys.modules[name], "__file__", None) or "").parent in import_from:
                del sys.modules[name]
    return namespace


def _check(call: ast.Call, hidden: bool, namespace: dict[str, Any], context: Context) -> Check:
    def build(exercise: str | Exercise, *, seed: int = 0, given: Numbers | None = None) -> Check:
        exercise = exercises.resolve(exercise, given)
        seed = context.seed_for("cases", exercise.name, seed) if hidden else seed
        return Check(exercise, ast.unparse(call.args[1]), seed)

    exercise, *options = (eval(ast.unparse(part), namespace) for part in _declaration(call))
    return build(exercise, **{str(k.arg): v for k, v in zip(call.keywords, options, strict=True)})
