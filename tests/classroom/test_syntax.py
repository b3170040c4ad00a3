"""Reading a cell that has syntax errors in it."""

import ast
import random

import pytest

from cmlearn.classroom.notebooks.syntax import bound, parse, syntax_error

STATEMENTS = [
    "a = 1",
    "import numpy as np",
    "def f(x):\n    y = (x +\n         1)\n\n# A comment at the margin\n    return y",
    "@decorated\nclass C:\n    x = 1",
    "if a:\n    b = 1\nelse:\n    b = 2",
    "try:\n    c = 1\nexcept ValueError:\n    c = 2",
    "d = [\n1,\n2,\n]",
    "%matplotlib inline",
    "listing = !ls",
    "e = (7\n     % 2)",
]
NOT_PYTHON = ["print(", "x = [1,", ")", "for i in", "def g(:", "it's prose", "x = 'open", "1 +"]


@pytest.mark.parametrize("seed", range(5))
def test_lines_that_are_not_python_cost_no_statement(seed):
    chance = random.Random(seed)
    for _ in range(40):
        parts = chance.choices(STATEMENTS, k=5)
        expected = [ast.dump(statement) for part in parts for statement in parse(part)]
        for line in [chance.choice(NOT_PYTHON)] * chance.randint(1, 3):
            parts.insert(chance.randint(0, len(parts)), line)
        source = "\n".join(parts)
        assert list(map(ast.dump, parse(source))) == expected, source
        assert syntax_error(source)


def test_a_function_with_an_error_inside_is_not_cut_short():
    source = "a = 1\ndef f():\n    b = 2\n    c = (b +\n    return c\nd = 3"
    assert bound(parse(source)) == {"a", "d"}
    assert "line 4" in syntax_error(source)


def test_statements_keep_their_lines():
    assert [each.lineno for each in parse("\nprint(\n\na = 1\n%ls\n)(\nb = 2")] == [4, 5, 7]
