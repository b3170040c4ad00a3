"""Mechanical changes to a model solution, one at a time."""

import ast
import re
from copy import deepcopy

OPERATORS = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.FloorDiv, ast.Mult],
    ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Eq: [ast.NotEq, ast.GtE, ast.LtE],
    ast.NotEq: [ast.Eq],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
}
CALLS = {"sum": "mean", "mean": "sum", "max": "min", "min": "max", "argmax": "argmin"}
# Given `table[table, 0] += 1`, NumPy 2.1 and 2.2 write outside the array, and Python aborts later.
SELF_INDEXED = re.compile(r"\b(\w+)\[(\w+, )?\1(, \w+)?\] \S?= ")


def replacements(node, variables):
    yield from (operator() for operator in OPERATORS.get(type(node), []))
    match node:
        case ast.Constant(value=int() | float() as number):
            yield from (ast.Constant(number + step) for step in (1, -1, 0.01))
        case ast.Name(id=name, ctx=ast.Load()) if name in variables:
            yield from (ast.Name(other, ast.Load()) for other in variables if other != name)
        case ast.Name(id=name) if name in CALLS:
            yield ast.Name(CALLS[name], ast.Load())
        case ast.Attribute(attr=name) if name in CALLS:
            yield ast.Attribute(node.value, CALLS[name], ast.Load())
        case ast.BinOp():
            yield from (node.left, node.right, ast.BinOp(node.right, node.op, node.left))
        case ast.UnaryOp():
            yield node.operand
        case ast.If() | ast.AugAssign() | ast.Return():
            yield ast.Pass()


def variables_in(tree):
    nodes = list(ast.walk(tree))
    stored = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return sorted(stored | {node.arg for node in nodes if isinstance(node, ast.arg)})


def mutants(source):
    tree = ast.parse(source)
    variables = variables_in(tree)
    for parent in list(ast.walk(tree)):
        for field, value in ast.iter_fields(parent):
            for index, child in enumerate(value if isinstance(value, list) else [value]):
                for replacement in replacements(child, variables):
                    changed = deepcopy(replacement)
                    if isinstance(value, list):
                        changed = [*value[:index], changed, *value[index + 1 :]]
                    setattr(parent, field, changed)
                    if not SELF_INDEXED.search(mutant := ast.unparse(tree)):
                        yield mutant
                    setattr(parent, field, value)
