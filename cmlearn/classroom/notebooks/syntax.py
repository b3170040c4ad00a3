"""What can be told about a cell's code without running it."""

import ast
import re
import threading
import warnings
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from IPython.core.inputtransformer2 import TransformerManager

CHECK_MUST_STAND_ALONE = "Write cm.check(exercise, answer) by itself, at the left margin."
MAX_CHARACTERS = 50_000
_MAX_ATTEMPTS = 100  # at parsing parts of one cell
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
_TIMED_OR_SILENCED = re.compile(r"\A(\s*)%%(time|capture) *$", re.MULTILINE)
# A statement starts at the margin, or after a line that seems to end one.
_STATEMENT_START = re.compile(r"^(?=[^\s#])|^([^\s#]|( {1,4}|\t)return\b).*[^\s:,([{\\] *\n", re.M)
# An f-string that reuses its quotes, a t-string, a type parameter or alias, or `except A, B:`.
_NEWER_SYNTAX = re.compile(
    r"""SyntaxError.*\n *(.*\b[rR]?[fFtT][rR]?["'].*\{|(def|class) \w+\[|type \w|except [\w.]+,)"""
)
_parsing = threading.Lock()  # Python 3.11's parser is not safe across threads.


class Block(NamedTuple):
    """Lines of a cell: statements, or something that is not Python."""

    python: str
    statements: Sequence[ast.stmt] = ()
    error: str = ""
    error_line: int = 0

    @property
    def names_intended(self) -> set[str]:
        """Those that it seems meant to set, had it been Python."""
        defined = re.findall(r"^(?:async )?(?:def|class|type) +(\w+)", self.python, re.MULTILINE)
        assigned = re.findall(r"^[ \t]*(\w[\w, ]*)(?:[-+*/]?=|[.[])", self.python, re.MULTILINE)
        return set(defined or re.findall(r"\w+", " ".join(assigned)))


def without_magics(source: str) -> str:
    may_have_some = re.search(r"^[ \t]*[%!?]|= *[%!]|\? *$|\A\s*([ \t]\S|>>>|In \[)", source, re.M)
    return TransformerManager().transform_cell(source) if may_have_some else source


def blocks(source: str, as_python: Callable[[str], str] = without_magics) -> Iterator[Block]:
    """A cell cut around its syntax errors, so that the statements that parse can still count."""
    source = _TIMED_OR_SILENCED.sub(r"\1", source)
    if not (whole := _block(source, as_python)).error:
        yield whole
        return
    starts = sorted({0, len(source), *(each.end() for each in _STATEMENT_START.finditer(source))})
    lines = list(accumulate(source.count("\n", *span) for span in pairwise([0, *starts])))
    first, last = 0, len(starts) - 1
    for _ in range(_MAX_ATTEMPTS):
        block = _block("#\n" * lines[first] + source[starts[first] : starts[last]], as_python)
        if block.error and last > first + 1:  # Try without what lies below the error.
            last = max(first + 1, min(last - 1, bisect_left(lines, block.error_line)))
            continue
        yield block
        first, last = last, len(starts) - 1
        if first == last:
            return
    yield whole


def _block(source: str, as_python: Callable[[str], str]) -> Block:
    try:
        with _parsing, warnings.catch_warnings(action="ignore"):
            python = as_python(source)
            return Block(python, ast.parse(python).body)
    except SyntaxError as error:
        number = error.lineno or 1
        line = "".join(source.split("\n")[number - 1 : number]).strip()[:200]
        message = f"{type(error).__name__}: {error.msg} (line {number})\n    {line}"
        return Block(source, (), message, number)
    except (ValueError, IndexError, RuntimeError, MemoryError):
        return Block(source, (), "SyntaxError: Python cannot read this cell.")


@lru_cache(maxsize=256)
def parse(source: str) -> Sequence[ast.stmt]:
    """The statements that can be read, with IPython's magics as calls."""
    readable = blocks(source) if len(source) <= MAX_CHARACTERS else ()
    return [statement for block in readable for statement in block.statements]


def syntax_error(source: str) -> str:
    return next((block.error for block in blocks(source) if block.error), "")


def may_be_newer_syntax(error: str) -> bool:
    """Whether a later Python than ours might have read the line that this error quotes."""
    return bool(_NEWER_SYNTAX.match(error))


def bound(statements: Iterable[ast.AST]) -> set[str]:
    """The names that these statements give a value to."""
    names = set()
    for node in _outside_scopes(statements):
        if isinstance(node, _SCOPES):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
    return names


def changed(statement: ast.stmt) -> set[str]:
    """What it binds, and the `x` of `x[0] = 1` or of `x.append(1)`."""
    names = bound([statement])
    for node in _outside_scopes([statement]):
        match node:
            case ast.Expr(ast.Call(ast.Attribute() as target)):
                names.add(_root(target))
            case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                names.add(_root(node))
    return names


def sources_of(names: Iterable[str], statements: Sequence[ast.stmt], fixed: set[str]) -> set[str]:
    """These names, and those that their values are made from. `fixed` ones are made from none."""
    made_from: dict[str, set[str]] = defaultdict(set)
    for statement in statements:
        for name in changed(statement) - fixed:
            made_from[name] |= mentioned([statement]) - _local_names(statement)
    found, waiting = set(), [*names, "*"]  # `from library import *` may set any.
    while waiting:
        found.add(name := waiting.pop())
        waiting += made_from.pop(name, ())
    return found


def _local_names(statement: ast.stmt) -> set[str]:
    if not isinstance(statement, ast.FunctionDef):
        return set()
    arguments = (node.arg for node in ast.walk(statement) if isinstance(node, ast.arg))
    return {*arguments, *bound(statement.body)}


def results_used(source: str, number: int) -> set[int]:
    """The cells whose results the cell of this number reads, as `Out[3]`, `_3` or `_`."""
    used = set()
    suspect = re.search(r"\b(Out|_oh|_+\d*)\b", source)
    for node in (node for each in parse(source) for node in ast.walk(each)) if suspect else ():
        match node:
            case ast.Subscript(ast.Name("Out" | "_oh"), ast.Constant(int(other))):
                used.add(other)
            case ast.Name(name, ast.Load()) if re.fullmatch(r"Out|_oh|_+|_\d{1,9}", name):
                used.add(int(name[1:]) if name[1:].isdigit() else number - 1)
    return used


def is_placeholder(statement: ast.stmt) -> bool:
    """Such as `answer = ...`."""
    return isinstance(statement, ast.Assign) and getattr(statement.value, "value", None) is ...


def numbers_set(source: str) -> dict[str, float]:
    """The first plain number given to each name."""
    numbers = {}
    for statement in reversed(parse(source)):
        match statement:
            case ast.Assign([ast.Name(name)], ast.Constant(int(number) | float(number))):
                numbers[name] = number
    return numbers


def mentioned(trees: Iterable[ast.AST]) -> set[str]:
    return {node.id for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Name)}


def needed_for(trees: Iterable[ast.AST], earlier: Sequence[ast.stmt]) -> list[ast.stmt]:
    """Those of the `earlier` statements that define what `trees` use, directly or not."""
    needed: set[ast.stmt] = set()
    names = mentioned(trees)
    while more := [each for each in earlier if each not in needed and bound([each]) & names]:
        needed.update(more)
        names |= mentioned(more)
    return [statement for statement in earlier if statement in needed]


def definitions(source: str, computed: bool = False) -> str:
    """The imports, functions, classes and assignments; those with a call only if `computed`."""
    kept = [
        statement
        for statement in parse(source)
        if isinstance(statement, _SCOPES + _IMPORTS)
        or (isinstance(statement, ast.Assign) and (computed or not _calls(statement)))
    ]
    try:
        return "\n".join(map(ast.unparse, kept))
    except (RecursionError, ValueError):
        return ""


def imports(sources: Iterable[str]) -> list[str]:
    """Every import statement, wherever it stands, once and in order."""
    statements = (each for source in sources if "import" in source for each in parse(source))
    nodes = (node for statement in statements for node in ast.walk(statement))
    return list(dict.fromkeys(ast.unparse(node) for node in nodes if isinstance(node, _IMPORTS)))


@lru_cache(maxsize=256)
def only_shows(source: str, harmless: frozenset[str]) -> bool:
    """Whether the cell binds nothing, and calls only what is reached from the `harmless` names."""
    statements = parse(source)
    return bool(statements) and all(
        isinstance(statement, ast.Expr)
        and not bound([statement])
        and all(_root(call.func) in harmless for call in _calls(statement))
        for statement in statements
    )


def _calls(tree: ast.AST) -> list[ast.Call]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.Call)]


def _root(node: ast.expr) -> str:
    """`cm`, for `cm.widgets.roc`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _outside_scopes(trees: Iterable[ast.AST]) -> Iterator[ast.AST]:
    pending = list(trees)
    while pending:
        yield (node := pending.pop())
        if not isinstance(node, (*_SCOPES, ast.Lambda, ast.comprehension)):
            pending.extend(ast.iter_child_nodes(node))
