"""The interpreter of an ordinary Jupyter kernel, for grading without confinement."""

from functools import cache

from IPython.core.getipython import get_ipython

from cmlearn.classroom.sandbox.guest.interpreter import Interpreter


def answer(request: bytes) -> str:
    return _interpreter().answer(request).decode()


@cache
def _interpreter() -> Interpreter:
    return Interpreter(get_ipython())
