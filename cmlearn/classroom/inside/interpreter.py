"""Carry out the grader's requests in a student's namespace, and reply with plain data."""

import ast
import asyncio
import inspect
import json
import os
import pickle
import random
import subprocess
import sys
import threading
import traceback
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import invalidate_caches
from typing import Any, NoReturn

import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display

from cmlearn.checking.calling import Case, run_cases
from cmlearn.checking.plain import MAX_TEXT, Plain, to_plain
from cmlearn.classroom.inside import tutor
from cmlearn.classroom.inside.outputs import SHOWN_TYPES, Outputs, captured

_ALLOW_AWAIT = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT


class Interpreter:
    """Cells bypass `run_cell`, whose hooks could hide a failure and whose tracebacks are slow."""

    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._outputs = Outputs()
        sys.modules["cmlearn.tutor"] = tutor
        shell.display_formatter.active_types = SHOWN_TYPES
        shell.user_ns.update(exit=_leave, quit=_leave)
        shell.system = self._system
        for installer in ("pip", "conda", "mamba", "micromamba", "uv"):
            shell.register_magic_function(_install_nothing, "line", installer)

    def answer(self, request: bytes) -> bytes:
        """Requests are pickled, since the grader is trusted. Replies are JSON, since we are not."""
        token, action, *arguments = pickle.loads(request)
        value, error = None, ""
        tutor.in_a_test = action == "test"
        threads = threading.active_count()
        with captured(self._shell) as self._outputs, self._shell.builtin_trap:
            try:
                value = getattr(self, action)(*arguments)
            except BaseException as raised:
                error = "".join(traceback.format_exception_only(raised)).strip()[:MAX_TEXT]
        lingers = threading.active_count() > threads or _has_children()
        return json.dumps([token, value, error, self._outputs.shown, lingers]).encode()

    def load(self, imports: Sequence[str]) -> None:
        """Import ahead of time, binding no names, and then make chance repeatable."""
        for statement in imports:
            with suppress(Exception, SystemExit):
                exec(statement, {})
        invalidate_caches()  # The student's own modules arrive next.
        random.seed(0)
        np.random.seed(0)

    def cell(self, source: str) -> None:
        try:
            value = self._execute(self._shell.transform_cell(source))
            if value is not None and not source.rstrip().endswith(";"):
                self._shell.user_ns["_"] = value
                display(value)
        finally:
            self._shell.events.trigger("post_execute")  # Matplotlib draws here.

    def test(self, source: str) -> Plain:
        return to_plain(self._execute(source))

    def call(self, expression: str, cases: Sequence[Case], off_limits: Sequence[str]) -> Plain:
        return run_cases(self._execute(expression), cases, off_limits)

    def _execute(self, python: str) -> object:
        """The value of the last statement, if that is an expression."""
        name = self._shell.compile.cache(python)
        statements = ast.parse(python, "<cell>").body
        last = statements[-1] if statements else None
        if not isinstance(last, ast.Expr):
            return self._evaluate(ast.Module(statements, []), name, "exec")
        self._evaluate(ast.Module(statements[:-1], []), name, "exec")
        return self._evaluate(ast.Expression(last.value), name, "eval")

    def _evaluate(self, tree: ast.Module | ast.Expression, name: str, mode: str) -> object:
        code = compile(tree, name, mode, _ALLOW_AWAIT)
        value = eval(code, self._shell.user_ns)
        if not code.co_flags & inspect.CO_COROUTINE:
            return value
        with ThreadPoolExecutor() as aside:  # A kernel's own event loop has this thread.
            return aside.submit(asyncio.run, value).result()

    def _system(self, command: str) -> None:
        """`!command`, without the terminal that IPython would open for it."""
        with subprocess.Popen(
            self._shell.var_expand(command, depth=1),
            shell=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        ) as process:
            for line in process.stdout or ():
                self._outputs.add_text(line)


class BareShell(InteractiveShell):
    """IPython with neither a terminal nor a kernel around it."""

    def enable_gui(self, gui: str | None = None) -> None:
        """`%matplotlib` asks for an event loop, which grading has no use for."""


def _leave(code: object = None) -> NoReturn:
    raise SystemExit(code)


def _install_nothing(_line: str) -> None:
    print("Nothing is installed during grading.")


def _has_children() -> bool:
    with suppress(ChildProcessError):
        return sys.platform == "linux" and not os.waitid(
            os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT
        )
    return False
