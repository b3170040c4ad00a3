"""The source of a learner's function and of its helpers, in a form that can be edited and run."""

import ast
import inspect
from collections.abc import Callable, Iterator
from copy import copy
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from cmlearn.checking.calling import is_learners

_MOST_CHARACTERS = 6_000
# An edit can make code do what its author never meant, so only code that just calculates is edited.
_CALCULATORS = """
    builtins bisect cmlearn collections copy decimal fractions functools heapq itertools math numpy
    operator pandas scipy sklearn statistics typing warnings _bisect _functools _heapq _operator
"""
_EFFECTS = """
    __import__ breakpoint dump eval exec input open save savetxt savez to_csv tofile write
"""


class Line(NamedTuple):
    function: str
    number: int  # counted from the `def` as 1
    text: str
    in_helper: bool


class Listing(NamedTuple):
    source: str
    lines: list[Line]
    names: dict[str, Any]  # what the source uses and does not define

    def compiled(self, source: str) -> Callable[..., Any]:
        """The function as `source` has it. It shares no list or array with the notebook."""
        names: dict[str, Any] = {
            name: copy(value) if isinstance(value, list | dict | set | np.ndarray) else value
            for name, value in self.names.items()
        }
        exec(compile(source, "<edited>", "exec", dont_inherit=True), names)
        return names[self.lines[0].function]


def listing_of(answer: Any) -> Listing | None:
    """None if Python has not kept the source, or if it is very long, or not safe to edit."""
    try:
        return _listing(answer) if _is_own(answer) else None
    except (OSError, SyntaxError, ValueError, RecursionError):
        return None


def _listing(answer: FunctionType) -> Listing | None:
    source, lines, names = "", [], {}
    functions = {answer.__name__.strip("<>").replace("lambda", "answer"): answer}
    waiting = list(functions.items())
    for name, function in waiting:
        text = _definition(function, name)
        if not text or len(source := source + text) > _MOST_CHARACTERS:
            return None
        numbered = enumerate(text.split("\n")[:-1], start=1)
        lines += [Line(name, n, line.strip(), function is not answer) for n, line in numbered]
        scope = {**function.__globals__, **inspect.getclosurevars(function).nonlocals}
        tree = ast.parse(text)
        used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        for key in sorted(used & scope.keys() - functions.keys()):
            if _is_own(scope[key]):
                functions[key] = scope[key]
                waiting.append((key, scope[key]))
            else:
                names[key] = scope[key]
        packages = {each.partition(".")[0] for each in _modules(tree, names)}
        words = used | {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
        if packages - {*_CALCULATORS.split()} or words & {*_EFFECTS.split()}:
            return None
    return Listing(source, lines, names)


def _is_own(value: object) -> bool:
    return isinstance(value, FunctionType) and is_learners(value.__code__.co_filename)


def _definition(function: FunctionType, name: str) -> str | None:
    """At the margin, under this name, and without decorators."""
    code: CodeType = function.__code__
    file = "".join(inspect.findsource(code)[0])
    for node in ast.walk(ast.parse(file)):
        if not isinstance(node, ast.Lambda | ast.FunctionDef):
            continue
        start = min(each.lineno for each in [node, *getattr(node, "decorator_list", ())])
        if (getattr(node, "name", "<lambda>"), start) != (code.co_name, code.co_firstlineno):
            continue
        if isinstance(node, ast.Lambda):
            text = ast.get_source_segment(file, node) or ""
            return f"{name} = ({text})\n" if "\n" in text else f"{name} = {text}\n"
        lines, margin = file.split("\n")[node.lineno - 1 : node.end_lineno], node.col_offset
        text = "\n".join(line[margin:] if line[:margin].isspace() else line for line in lines)
        return f"def {name}{text[text.index('(') :]}\n"
    return None


def _modules(tree: ast.AST, names: dict[str, Any]) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module or ""
    for value in names.values():
        if isinstance(value, ModuleType):
            yield value.__name__
        else:
            yield getattr(value, "__module__", None) or type(value).__module__
