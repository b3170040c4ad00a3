"""What can be told about a cell's code without running it."""

import ast
import threading
import warnings
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from IPython.core.inputtransformer2 import TransformerManager

MAX_CHARACTERS = 50_000
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
_parsing = threading.Lock()  # Python 3.11's parser is not safe across threads.


@lru_cache(maxsize=256)
def parse(source: str) -> Sequence[ast.stmt]:
    """The statements, with IPython's magics as calls. None, if the cell cannot be read."""
    if len(source) > MAX_CHARACTERS:
        return ()
    with _parsing, warnings.catch_warnings(action="ignore"):
        for as_python in (str, lambda text: TransformerManager().transform_cell(text)):
            try:
                return ast.parse(as_python(source)).body
            except (SyntaxError, ValueError, IndexError, RuntimeError, MemoryError):
                continue
    return ()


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


def definitions(source: str) -> str:
    """The imports, functions, classes and simple assignments: what is left of a stopped cell."""
    kept = [
        statement
        for statement in parse(source)
        if isinstance(statement, _SCOPES + _IMPORTS)
        or (isinstance(statement, ast.Assign) and not _calls(statement))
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


def libraries(statements: Iterable[str]) -> set[str]:
    """The top-level packages that these import statements name."""
    modules = []
    for node in (node for statement in statements for node in parse(statement)):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            modules.append(node.module)
    return {module.partition(".")[0] for module in modules}


def only_shows(source: str, harmless: set[str]) -> bool:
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


def _root(node: ast.expr) -> str | None:
    """`cm`, for `cm.widgets.roc`."""
    while isinstance(node, ast.Attribute):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


def _outside_scopes(trees: Iterable[ast.AST]) -> Iterator[ast.AST]:
    pending = list(trees)
    while pending:
        yield (node := pending.pop())
        if not isinstance(node, (*_SCOPES, ast.Lambda, ast.comprehension)):
            pending.extend(ast.iter_child_nodes(node))
