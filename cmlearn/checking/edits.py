"""Small edits to Python source: each undoes a kind of slip that learners make."""

import ast
import re
from collections.abc import Iterable, Iterator
from enum import Enum
from itertools import accumulate, combinations, pairwise
from typing import Any, NamedTuple


class Kind(Enum):
    """What to tell the learner, without giving the edit away."""

    BOUNDARY = "check what a comparison does when its two sides are equal"
    COMPARISON = "a comparison asks the wrong question"
    OPERATOR = "an operator is not the one that you need"
    LOGIC = "check how the conditions are joined"
    NUMBER = "a constant is not the one that you need"
    BOUND = "a bound, an index or a count is off by one"
    AXIS = "check whether it should count the rows or the columns"
    WHOLE = "it makes an array that can hold only whole numbers"
    VARIABLE = "it uses the wrong variable"
    SWAP = "two things have changed places"
    UPDATE = "check whether it should replace the old value or add to it"
    UNUSED = "its result is worked out and then thrown away"
    INDENTATION = "check its indentation, which decides when and how often it runs"
    PLACE = "it is in the wrong place, so it runs at the wrong moment"
    FLOW = "check which lines run after it, and which are skipped"
    FUNCTION = "it calls the wrong function"
    BRACKETS = "check the brackets, which decide what is worked out first"
    OPPOSITE = "something is the opposite of what you need"
    EXTRA = "it does something that it should not"
    MISSING = "something is missing from it"


class Splice(NamedTuple):
    start: int
    end: int
    text: str


class Edit(NamedTuple):
    kind: Kind
    rarity: float  # 1 for an everyday slip, and up to 3
    line: int
    splices: tuple[Splice, ...]
    advice: str = ""  # for an edit that the new text of its line would not show


def edited(source: str, edits: Iterable[Edit]) -> str | None:
    """None if the edits overlap."""
    splices = sorted((splice for edit in edits for splice in edit.splices), reverse=True)
    if any(earlier.end > later.start for later, earlier in pairwise(splices)):
        return None
    for start, end, text in splices:
        source = source[:start] + text + source[end:]
    return source


def edits_of(source: str) -> list[Edit]:
    """Every edit to the functions in `source`, the likeliest first. Some will not compile."""
    editor = _Editor(source)
    edits = [edit for function in ast.parse(source).body for edit in editor.edits(function)]
    distinct: dict[str | None, Edit] = {}
    for edit in sorted(edits, key=lambda edit: edit.rarity):
        distinct.setdefault(edited(source, [edit]), edit)
    return [edit for text, edit in distinct.items() if text not in (source, None)]


def _alternatives(groups: str) -> dict[str, list[str]]:
    """From "a b, a c", each word and the others that it shares a group with."""
    found: dict[str, list[str]] = {}
    for group in map(str.split, groups.split(",")):
        for word in group:
            found.setdefault(word, []).extend(other for other in group if other != word)
    return found


_ARITHMETIC = _alternatives("+ - * /, & |, and or") | {"//": ["/"], "%": ["/"], "^": ["**", "&"]}
_COMPARISONS = _alternatives("< <= > >= == !=") | {
    "in": ["not in"],
    "not in": ["in"],
    "is": ["=="],
    "is not": ["!="],
}
_FUNCTIONS = _alternatives(
    "sum mean, sum len, sum max, max min, argmax argmin, argmax max, argmin min, any all, "
    "maximum minimum, zeros ones empty, mean median, log log2 log10 exp, sqrt square abs, "
    "cumsum sum, logical_and logical_or, append extend, int float, std var, zip product"
)
_OPTIONS = {"sum": "keepdims=True", "sorted": "reverse=True"}
_NEW_ARRAYS = ("array", "full", "full_like", "zeros_like", "ones_like", "empty_like")
_OPERATOR = re.compile(r"#.*|(not\s+in|is\s+not|[a-z]+|[-+*/%&|^<>=!@]+)")
_LOOPS = (ast.For, ast.While)
_FLAT = (ast.Name, ast.Constant, ast.Call, ast.Attribute, ast.Subscript)


class _Editor:
    def __init__(self, source: str) -> None:
        self._source = source
        self._lines = [line + "\n" for line in source.split("\n")]
        self._line_starts = [0, 0, *accumulate(map(len, self._lines))]
        self._variables: list[str] = []

    def edits(self, function: ast.stmt) -> Iterator[Edit]:
        root = function.value if isinstance(function, ast.Assign) else function  # a lambda
        for node in ast.walk(root):
            if isinstance(node, ast.JoinedStr):  # Python 3.11 misplaces the parts of an f-string.
                node.values = []
        nodes = list(ast.walk(root))
        stored = [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
        self._variables = sorted({*stored, *(n.arg for n in nodes if isinstance(n, ast.arg))})
        for parent in nodes:
            for node in ast.iter_child_nodes(parent):
                if isinstance(node, ast.expr) and not _is_text(node):
                    yield from self._operators(node)
                    yield from self._replacements(node, parent)
                    yield from self._omissions(node, parent)
            if isinstance(parent, ast.stmt | ast.Lambda):
                yield from self._throughout(parent)
            if isinstance(parent, ast.stmt) and parent is not function:
                yield from self._statement(parent)
            for block in (getattr(parent, "body", None), getattr(parent, "orelse", None)):
                if isinstance(block, list) and block:
                    yield from self._layout(block, None if parent is function else parent)

    def _operators(self, node: ast.expr) -> Iterator[Edit]:
        match node:
            case ast.Compare(left, _, others):
                for at in map(self._between, [left, *others], others):
                    for new in _COMPARISONS.get(at.text, ()):
                        is_edge = new[0] == at.text[0] and new[0] in "<>"
                        kind = Kind.BOUNDARY if is_edge else Kind.COMPARISON
                        is_like = (new[0] in "<>") == (at.text[0] in "<>")
                        yield self._edit(kind, 1 if is_like else 2, at._replace(text=new))
            case ast.BinOp(left, _, right) | ast.BoolOp(_, [left, right, *_]):
                operands = getattr(node, "values", [left, right])
                for at in map(self._between, operands, operands[1:]):
                    signs = _ARITHMETIC.get(at.text, [])
                    if at.text in "+-" and self._span(right).text == "1":
                        yield self._put(Kind.BOUND, 1, node, self._operand(left))
                    if at.text in ("*", "**") and isinstance(right, ast.Constant):
                        signs = [*signs, "*", "**"]  # Any other power could take for ever.
                    for new in signs:
                        kind = Kind.LOGIC if new in ("&", "|", "and", "or") else Kind.OPERATOR
                        yield self._edit(kind, 1.1, at._replace(text=new))
                for kept in operands:
                    yield self._put(Kind.EXTRA, 1.8, node, self._operand(kept))
                if isinstance(node, ast.BinOp):
                    yield from self._brackets(node)
                    if isinstance(node.op, ast.Sub | ast.Div):
                        sides = self._operand(right), self._between(left, right).text
                        yield self._put(
                            Kind.SWAP, 1.2, node, f"{' '.join(sides)} {self._operand(left)}"
                        )
            case ast.UnaryOp(_, operand):
                yield self._put(Kind.OPPOSITE, 1.3, node, self._operand(operand))
                if isinstance(node.op, ast.Invert):
                    yield self._put(Kind.OPERATOR, 1.3, node, f"({self._operand(operand)} == 0)")
            case ast.Tuple(parts) | ast.List(parts) | ast.Call(_, parts):
                yield from (self._swap(1.2, *pair) for pair in combinations(parts[:6], 2))
            case ast.IfExp(_, body, orelse):
                yield self._swap(1.3, body, orelse)

    def _brackets(self, node: ast.BinOp) -> Iterator[Edit]:
        """Around each run of operands that reaches across this operator; or away; or moved."""
        start, end, _ = self._span(node)
        left = self._span(node.left).end + self._is_bracketed(node.left)
        if self._is_bracketed(node):
            closing = Splice(end, end + 1, "")
            yield self._edit(Kind.BRACKETS, 1.5, Splice(start - 1, start, ""), closing)
            yield self._edit(Kind.BRACKETS, 1.5, Splice(left, left, ")"), closing)
        if self._source[left - 1] == ")":
            yield self._edit(Kind.BRACKETS, 1.5, Splice(left - 1, left, ""), Splice(end, end, ")"))
        for first in self._terms(node.left):
            for last in self._terms(node.right):
                if first is not node.left or last is not node.right:
                    opens, closes = self._span(first).start, self._span(last).end
                    pair = Splice(opens, opens, "("), Splice(closes, closes, ")")
                    yield self._edit(Kind.BRACKETS, 1, *pair)

    def _terms(self, node: ast.expr) -> Iterator[ast.expr]:
        yield node
        if isinstance(node, ast.BinOp | ast.UnaryOp) and not self._is_bracketed(node):
            parts = (part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr))
            yield from (term for part in parts for term in self._terms(part))

    def _is_bracketed(self, node: ast.expr) -> bool:
        start, end, _ = self._span(node)
        return self._source[start - 1] + self._source[end] == "()"

    def _replacements(self, node: ast.expr, parent: ast.AST) -> Iterator[Edit]:
        if _is_exponent(node, parent) and not isinstance(node, ast.Constant):
            return
        match node:
            case ast.Constant(bool(truth)):
                yield self._put(Kind.OPPOSITE, 1.1, node, str(not truth))
            case ast.Constant(int(number) | float(number)):
                is_bound = _is_position(node, parent)
                for other in (number + 1, number - 1, 0, 1, 2, 0.5):
                    is_next = abs(other - number) == 1
                    kind = Kind.BOUND if is_bound and is_next else Kind.NUMBER
                    yield self._put(kind, 1.1 if is_next and other >= 0 else 1.4, node, repr(other))
                if isinstance(parent, ast.Assign | ast.Tuple):
                    yield self._put(Kind.NUMBER, 1.5, node, 'float("inf")')
                for name in () if _is_exponent(node, parent) else self._variables:
                    yield self._put(Kind.NUMBER, 2.4, node, name)
            case ast.Name("int") if getattr(parent, "func", None) is not node:
                yield self._put(Kind.WHOLE, 1.2, node, "float")
            case ast.Name(name) if getattr(parent, "func", None) is not node:
                if isinstance(parent, ast.Attribute) and name not in self._variables:  # a module
                    return
                rarity = 1.2 if isinstance(node.ctx, ast.Load) else 1.5
                yield from (self._put(Kind.VARIABLE, rarity, node, v) for v in self._variables)
                if _is_position(node, parent):
                    for new in ("0", *(f"len({v})" for v in self._variables)):
                        yield self._put(Kind.VARIABLE, 1.8, node, new)
                if name in self._variables and not isinstance(parent, ast.Subscript):
                    for mask in self._variables:
                        yield self._put(Kind.MISSING, 2.5, node, f"{name}[{mask}]")
            case ast.Call(ast.Name(name) | ast.Attribute(_, name) as function, arguments):
                end = self._span(function).end
                for new in _FUNCTIONS.get(name, ()):
                    at = Splice(end - len(name), end, new)
                    at = self._span(function)._replace(text=new) if new == "len" else at
                    # Any larger bound can pass a loop's test, where the slip is one of counting.
                    yield self._edit(Kind.FUNCTION, 1.6 if _is_position(node, parent) else 1.2, at)
                if name == "len" and arguments:
                    yield self._put(
                        Kind.AXIS, 1.6, arguments[0], f"{self._operand(arguments[0])}[0]"
                    )
                for kept in arguments[:2] or [getattr(function, "value", node)]:
                    yield self._put(Kind.EXTRA, 1.7, node, self._operand(kept))
                closes = self._span(node).end - 1
                if name in _OPTIONS:
                    at = Splice(closes, closes, f", {_OPTIONS[name]}")
                    yield self._edit(Kind.MISSING, 1.6, at)
                if name in _NEW_ARRAYS:
                    yield self._edit(Kind.WHOLE, 1.6, Splice(closes, closes, ", dtype=float"))
            case ast.Subscript(whole) | ast.Attribute(whole, "T"):
                yield self._put(Kind.EXTRA, 1.8, node, self._operand(whole))
                if isinstance(whole, ast.Subscript) and isinstance(node, ast.Subscript):
                    yield self._swap(1.2, whole.slice, node.slice)

    def _omissions(self, node: ast.expr, parent: ast.AST) -> Iterator[Edit]:
        """These can make up for a slip elsewhere, so they are the last to be believed."""
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        if not is_read or not isinstance(node, (*_FLAT, ast.BinOp, ast.Compare, ast.UnaryOp)):
            return
        if isinstance(parent, ast.Attribute) or getattr(parent, "func", None) is node:
            return
        if isinstance(node, ast.Constant) or _is_exponent(node, parent):
            return
        text, whole = self._span(node).text, self._operand(node)
        is_term = isinstance(parent, ast.BinOp | ast.UnaryOp)

        def put(kind: Kind, rarity: float, new: str) -> Edit:
            return self._put(kind, rarity, node, f"({new})" if is_term else new)

        if _is_position(node, parent) or text.startswith("len("):
            yield from (put(Kind.BOUND, 1.5, f"{whole} {sign} 1") for sign in "+-")
        if getattr(parent, "test", None) is node or isinstance(parent, ast.BoolOp):
            yield put(Kind.OPPOSITE, 1.8, f"not {text}")
            return
        if isinstance(parent, ast.Subscript) or isinstance(getattr(parent, "op", 0), ast.BitAnd):
            yield put(Kind.OPPOSITE, 1.7, f"~{whole}")
            yield from (put(Kind.MISSING, 2.6, f"{whole} & {name}") for name in self._variables)
        if isinstance(parent, ast.Subscript | ast.Compare) or isinstance(node, ast.Compare):
            return
        yield from (put(Kind.OPPOSITE, 2, f"{form}{whole}") for form in ("-", "1 - "))
        for form in ("2 * {}", "{} / 2", "{} ** 2", "{} ** 0.5"):
            yield put(Kind.MISSING, 2.1, form.format(whole))
        # Around a quotient, `max` would only hide the `nan` of 0/0.
        floor = [] if "/" in text or "mean" in text else ["max(0, {})"]
        for form in ("abs({})", "len({})", "sum({})", *floor):
            yield self._put(Kind.MISSING, 2.2, node, form.format(text))
        for name in self._variables:
            yield from (put(Kind.MISSING, 2.8, f"{whole} {sign} {name}") for sign in "+-*/")

    def _throughout(self, statement: ast.AST) -> Iterator[Edit]:
        """One slip that shows in several places on a line, as when it was copied from another."""
        parts = [part for part in ast.iter_child_nodes(statement) if isinstance(part, ast.expr)]
        nodes = [node for part in parts for node in ast.walk(part)]
        names = [n for n in nodes if isinstance(n, ast.Name) and n.id in self._variables]
        # `~` on labels of 0 and 1 gives the right count only by luck, so none is moved under it.
        flipped = [node.operand for node in nodes if isinstance(node, ast.UnaryOp)]
        names = [name for name in names if isinstance(name.ctx, ast.Load) and name not in flipped]
        numbers = [node for node in nodes if isinstance(node, ast.Constant)]
        yield from (self._swap(1.3, *pair) for pair in combinations(numbers[:6], 2))
        yield from (self._swap(1.5, *pair) for pair in combinations(names[:8], 2))

        def renamed(kind: Kind, new: dict[str, str]) -> Edit:
            places = (self._span(n)._replace(text=new[n.id]) for n in names if n.id in new)
            return self._edit(kind, 1.4, *places)

        used = sorted({name.id for name in names})
        yield from (renamed(Kind.SWAP, {a: b, b: a}) for a, b in combinations(used, 2))
        yield from (renamed(Kind.VARIABLE, {a: b}) for a in used for b in self._variables)

    def _statement(self, node: ast.stmt) -> Iterator[Edit]:
        start, _, text = self._span(node)
        match node:
            case ast.Assign([target], value):
                at = self._between(target, value)
                end = at.end + (self._source[at.end] == "+")  # `=+`
                yield self._edit(Kind.UPDATE, 1, Splice(at.start, end, "+="))
            case ast.AugAssign(target, _, value):
                at = self._between(target, value)
                yield self._edit(Kind.UPDATE, 1.1, at._replace(text="="))
                for new in ("+=", "-="):
                    yield self._edit(Kind.OPERATOR, 1.1, at._replace(text=new))
            case ast.Expr(ast.Constant()):
                return
            case ast.Expr(value):
                yield self._put(Kind.UNUSED, 1.1, node, f"return {text}")
                for name in self._variables:
                    yield self._put(Kind.UNUSED, 1.3, node, f"{name} = {text}")
                if isinstance(value, ast.Compare):
                    at = self._between(value.left, value.comparators[0])
                    yield self._edit(Kind.OPERATOR, 1, at._replace(text="="))
            case ast.Break() | ast.Continue() | ast.Pass() | ast.Return():
                yield from (self._put(Kind.FLOW, 1.4, node, new) for new in ("break", "continue"))
            case ast.If():
                old, new = ("elif", "if") if text.startswith("elif") else ("if", "elif")
                yield self._edit(Kind.FLOW, 1.2, Splice(start, start + len(old), new))
        deletion = self._put(Kind.EXTRA, 2.3, node, "pass")
        yield deletion._replace(advice="Delete it, with any lines that are indented under it.")

    def _layout(self, block: list[ast.stmt], parent: Any) -> Iterator[Edit]:
        """Moves out of this block, along it, and into the blocks that it holds."""
        if parent:
            outwards = parent.col_offset
            for first in range(1, len(block)):
                yield self._moved(block[first:], block[first].lineno, outwards, "Indent {} less.")
            if isinstance(parent, _LOOPS):
                for each in block:
                    yield self._moved([each], parent.lineno, outwards, "Move {} above the loop.")
        for index, (before, after) in enumerate(pairwise(block), start=1):
            above = f"Move {{}} above `{self._lines[before.lineno - 1].strip()}`."
            yield self._moved([after], before.lineno, after.col_offset, above)._replace(rarity=1.6)
            inner: Any = before
            while isinstance(inner, (*_LOOPS, ast.If)):
                inner = (inner.orelse or inner.body)[-1]
                for count in (1, 2):
                    run = block[index : index + count]
                    yield self._moved(run, after.lineno, inner.col_offset, "Indent {} further.")
            if isinstance(after, _LOOPS):
                top, advice = after.body[0], "Move {} to the top of the next loop's body."
                for each in block[:index]:
                    yield self._moved([each], top.lineno, top.col_offset, advice)
                resets = [each for each in block[:index] if isinstance(each, ast.Assign)]
                for count in range(2, len(resets) + 1):
                    yield self._moved(
                        block[index - count : index], top.lineno, top.col_offset, advice
                    )

    def _moved(self, run: list[Any], line: int, column: int, advice: str) -> Edit:
        """The statements of `run`, put at this line and column."""
        first, last = run[0].lineno, run[-1].end_lineno
        margin = (self._lines[first - 1][:1] or " ") * column
        text = "".join(
            margin + each[run[0].col_offset :] if each[: run[0].col_offset].isspace() else each
            for each in self._lines[first - 1 : last]
        )
        old = Splice(self._line_starts[first], self._line_starts[last + 1], "")
        what = "it" if first == last else f"it, with the next {last - first} line(s),"
        if line == first:
            return Edit(Kind.INDENTATION, 1, first, (old._replace(text=text),), advice.format(what))
        new = Splice(self._line_starts[line], self._line_starts[line], text)
        return Edit(Kind.PLACE, 1.2, first, (old, new), advice.replace("{}", what, 1))

    def _span(self, node: Any) -> Splice:
        def offset(line: int, column: int) -> int:  # Python counts columns in bytes.
            return self._line_starts[line] + len(self._lines[line - 1].encode()[:column].decode())

        start, end = (
            offset(node.lineno, node.col_offset),
            offset(node.end_lineno, node.end_col_offset),
        )
        return Splice(start, end, self._source[start:end])

    def _between(self, left: ast.expr, right: ast.expr) -> Splice:
        """The operator, which has no position of its own in the tree."""
        found = _OPERATOR.finditer(self._source, self._span(left).end, self._span(right).start)
        return next(Splice(*match.span(), match[1]) for match in found if match[1])

    def _operand(self, node: ast.expr) -> str:
        text = self._span(node).text
        return text if isinstance(node, _FLAT) else f"({text})"

    def _swap(self, rarity: float, one: ast.expr, other: ast.expr) -> Edit:
        a, b = self._span(one), self._span(other)
        return self._edit(Kind.SWAP, rarity, a._replace(text=b.text), b._replace(text=a.text))

    def _put(self, kind: Kind, rarity: float, node: ast.AST, text: str) -> Edit:
        return self._edit(kind, rarity, self._span(node)._replace(text=text))

    def _edit(self, kind: Kind, rarity: float, *splices: Splice) -> Edit:
        return Edit(kind, rarity, self._source.count("\n", 0, min(splices).start) + 1, splices)


def _is_text(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def _is_exponent(node: ast.expr, parent: ast.AST) -> bool:
    return isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Pow) and parent.right is node


def _is_position(node: ast.expr, parent: ast.AST) -> bool:
    """Whether it is an index, the end of a slice, or an argument of `range` or its like."""
    match parent:
        case ast.Call(ast.Name("range" | "enumerate") | ast.Attribute(_, "arange")) | ast.Slice():
            return True
    return isinstance(parent, ast.Subscript) and parent.slice is node
