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
import time
import traceback
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import invalidate_caches
from typing import Any, NoReturn

import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display

from cmlearn.checking.calling import Case, run_cases
from cmlearn.checking.plain import MAX_TEXT, Plain, to_plain
from cmlearn.classroom.sandbox.guest import tutor
from cmlearn.classroom.sandbox.guest.outputs import SHOWN_TYPES, Outputs, captured

_MOMENT_SECONDS = 0.2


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

    def call(
        self, expression: str, cases: Sequence[Case], off_limits: Sequence[str], starter: str
    ) -> Plain:
        return run_cases(self._execute(expression), _ForAMoment(cases), off_limits, starter)

    def _execute(self, python: str) -> object:
        """The last statement's value, or the first error.

        A line that fails, such as an import that is not installed here, spares those below it.
        """
        name = self._shell.compile.cache(python)
        value, errors = None, []
        for statement in ast.parse(python, "<cell>").body:
            try:
                value = self._evaluate(statement, name)
            except Exception as error:
                errors.append(error)
        if errors:
            raise errors[0]
        return value

    def _evaluate(self, statement: ast.stmt, name: str) -> object:
        compiler = self._shell.compile  # It remembers `from __future__`.
        with compiler.extra_flags(ast.PyCF_ALLOW_TOP_LEVEL_AWAIT):
            if isinstance(statement, ast.Expr):
                code = compiler(ast.Expression(statement.value), name, "eval")
            else:
                code = compiler(ast.Module([statement], []), name, "exec")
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


class _ForAMoment(list[Case]):
    """Runs out early for a slow function, so that the time limit falls on each call, not on all."""

    def __iter__(self) -> Iterator[Case]:
        deadline = time.monotonic() + _MOMENT_SECONDS
        for case in super().__iter__():
            yield case
            if time.monotonic() > deadline:
                return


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
