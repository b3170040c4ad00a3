"""Carry out the grader's requests in a student's namespace, and reply with plain data."""

import ast
import asyncio
import inspect
import io
import json
import os
import pickle
import random
import re
import signal
import subprocess
import sys
import threading
import time
import traceback
from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from importlib import invalidate_caches
from pathlib import Path, PureWindowsPath
from types import ModuleType
from typing import Any, NoReturn

import numpy as np
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display
from traitlets.config import Config

from cmlearn import _LAZY_NAMES
from cmlearn.checking.calling import Case, run_cases
from cmlearn.checking.plain import MAX_TEXT, Plain, to_plain
from cmlearn.classroom.notebooks.parsing import MAX_PICTURE_CHARACTERS, MAX_TEXT_CHARACTERS
from cmlearn.classroom.notebooks.syntax import (
    CHECK_MUST_STAND_ALONE,
    blocks,
    changed,
    without_magics,
)

_MAX_OUTPUTS = 50
_MOMENT_SECONDS = 0.2
_COLAB_FOLDER = re.compile(r"(?<![^\s'\"=])/content(/g?drive/My ?Drive)?(?![^/\s'\"])")
_OTHER_FOLDER = re.compile(r"(/\w.*/|(~|\.\.|[A-Za-z]:)[/\\]).*")


class Interpreter:
    """Cells bypass `run_cell`, whose hooks could hide a failure and whose tracebacks are slow."""

    def __init__(self) -> None:
        shell: Any = _Shell.instance(config=Config({"HistoryManager": {"enabled": False}}))
        self._shell = shell
        self._names: dict[str, Any] = shell.user_ns
        self._course_names: dict[str, Any] = {}
        self._failures: list[tuple[str, list[str]]] = []
        self._tutor = _Tutor("cmlearn.tutor")
        homes = (home for home in _LAZY_NAMES.values() if home.startswith("cmlearn.tutor"))
        sys.modules.update(dict.fromkeys(homes, self._tutor))
        shell.display_formatter.active_types = ["text/plain", "image/png"]
        self._names.update(exit=_leave, quit=_leave)
        for installer in ("pip", "conda", "mamba", "micromamba", "uv"):
            shell.register_magic_function(_install_nothing, "line", installer)

    def serve(self, requests_from: int, replies_to: int) -> NoReturn:
        """Requests are pickled, since the grader is trusted. Replies are JSON, since we are not."""
        try:
            nowhere, pid = os.open(os.devnull, os.O_RDWR), os.getpid()
            for standard in (0, 1, 2):
                os.dup2(nowhere, standard)
            sys.path.append(str(Path.cwd()))
            requests, replies = os.fdopen(requests_from, "rb"), os.fdopen(replies_to, "wb")
            # If the student's code forks, only one of us may reply.
            while (reply := self.answer(*pickle.load(requests))) and os.getpid() == pid:
                replies.write(reply + b"\n")
                replies.flush()
        finally:
            os._exit(0)

    def answer(self, token: str, action: str, *arguments: object) -> bytes:
        value, threads = None, threading.active_count()
        self._failures = []
        self._tutor.in_a_test = action == "test"
        self._shell.display_pub = outputs = _Outputs()
        stream: Any = _Stream(outputs)
        with redirect_stdout(stream), redirect_stderr(stream), self._shell.builtin_trap:
            try:
                value = getattr(self, action)(*arguments)
            except BaseException as error:
                self._failures.append((_described(error), []))
        if hasattr(signal, "alarm"):
            signal.alarm(0)
        lingers = threading.active_count() > threads or _has_children()
        return json.dumps([token, value, self._failures, outputs.shown, lingers]).encode()

    def load(
        self, imports: Sequence[str], course_imports: Sequence[str] = (), files: Sequence[str] = ()
    ) -> None:
        """Import ahead of time, binding no names, and then make chance repeatable."""
        for statement in (*imports, *course_imports):
            with suppress(Exception, SystemExit):
                exec(statement, {}, self._course_names if statement in course_imports else {})
        self._folder, self._files = Path.cwd().as_posix(), files
        if files:
            invalidate_caches()  # The student's own modules arrive next.
        random.seed(0)
        np.random.seed(0)

    def cell(self, source: str, supplied: bool = False, number: int = 0) -> None:
        """`number` is the cell's in the student's notebook, by which `Out[3]` refers to it."""
        names, results = self._names, self._shell.history_manager.output_hist
        if number - 1 in results:
            names["_"] = results[number - 1]
        try:
            # Only a cell of one line can be a magic with no `%`, such as `pip install x`.
            as_python = without_magics if "\n" in source.strip() else self._shell.transform_cell
            value = self._execute(source, as_python, supplied, relocate=True)
            if value is not None and not source.rstrip().endswith(";"):
                names.update(_=value, __=names.get("_"), ___=names.get("__"))
                if number:
                    results[number] = names[f"_{number}"] = value
                display(value)
        finally:
            self._shell.events.trigger("post_execute")  # Matplotlib draws here.

    def test(self, source: str) -> Plain:
        return to_plain(self._execute(source, str, supplied=True))

    def call(self, expression: str, cases: Sequence[Case], *options: Any) -> Plain:
        function = self._execute(expression, str, supplied=True)
        with self._as_supplied():
            return None if self._failures else run_cases(function, _ForAMoment(cases), *options)

    def _execute(
        self, source: str, as_python: Callable[[str], str], supplied: bool, relocate: bool = False
    ) -> object:
        """The last statement's value. A statement that fails, or is no Python, spares the rest."""
        value = None
        for block in blocks(source, as_python):
            if block.error:
                self._failures.append((block.error, sorted(block.names_intended)))
            file = self._shell.compile.cache(block.python)
            for statement in block.statements:
                if relocate and ("/content" in source or self._files):
                    self._relocate(statement)
                try:
                    value = self._evaluate_either_way(statement, file, supplied)
                except Exception as error:
                    value = None
                    self._failures.append((_described(error), sorted(changed(statement))))
        return value

    def _relocate(self, statement: ast.stmt) -> None:
        """A path on Colab, or to the student's copy of one of our files, is led to our folder."""
        for node in ast.walk(statement):
            if isinstance(node, ast.Constant) and isinstance(text := node.value, str):
                name = _OTHER_FOLDER.fullmatch(text) and PureWindowsPath(text).name
                ours = [file for file in self._files if file.rpartition("/")[2] == name]
                if ours and text.lstrip("/") not in ours:  # not the end of `folder + "/data/x"`
                    file = max(ours, key=lambda file: (text.endswith(file), len(file)))
                    node.value = f"{self._folder}/{file}"
                else:
                    node.value = _COLAB_FOLDER.sub(lambda _: self._folder, text)

    def _evaluate_either_way(self, statement: ast.stmt, file: str, supplied: bool) -> object:
        """Once a student has reused a name such as `cm`, code means its author's, or the other."""
        if not self._reused():
            return self._evaluate(statement, file)
        errors = []
        for as_supplied in (supplied, not supplied):
            try:
                with self._as_supplied(as_supplied):
                    return self._evaluate(statement, file)
            except (AttributeError, TypeError, NameError) as error:
                errors.append(error)
        raise errors[0]

    def _reused(self) -> dict[str, Any]:
        names, ours = self._names, self._course_names
        return {name: names[name] for name in ours if names.get(name, ours[name]) is not ours[name]}

    @contextmanager
    def _as_supplied(self, wanted: bool = True) -> Iterator[None]:
        theirs = self._reused() if wanted else {}
        self._names.update(self._course_names if wanted else {})
        try:
            yield
        finally:
            still_ours = theirs.keys() - self._reused().keys()
            self._names.update({name: theirs[name] for name in still_ours})

    def _evaluate(self, statement: ast.stmt, file: str) -> object:
        compiler = self._shell.compile  # It remembers `from __future__`.
        with compiler.extra_flags(ast.PyCF_ALLOW_TOP_LEVEL_AWAIT):
            if isinstance(statement, ast.Expr):
                code = compiler(ast.Expression(statement.value), file, "eval")
            else:
                code = compiler(ast.Module([statement], []), file, "exec")
        value = eval(code, self._names)
        return asyncio.run(value) if code.co_flags & inspect.CO_COROUTINE else value


class _Shell(InteractiveShell):
    """IPython with neither a terminal nor a kernel around it."""

    def enable_gui(self, gui: str | None = None) -> None:
        """`%matplotlib` asks for an event loop, which grading has no use for."""

    def system(self, cmd: str) -> None:
        """`!command`, without the terminal that IPython would open for it."""
        with subprocess.Popen(
            self.var_expand(cmd, depth=1),
            shell=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        ) as process:
            sys.stdout.writelines(process.stdout or ())


class _Tutor(ModuleType):
    """Stands in for `cmlearn.tutor`, which knows the answers. The grader reaches the verdicts."""

    in_a_test = False

    def check(self, *_: object, **__: object) -> None:
        """A student's own check does nothing. One buried in a test must not pass unexamined."""
        if self.in_a_test:
            raise RuntimeError(CHECK_MUST_STAND_ALONE)

    def __getattr__(self, name: str) -> Callable[..., None]:
        if name.startswith("_"):
            raise AttributeError(name)
        return lambda *_, **__: None


class _Outputs(DisplayPublisher):
    """What a cell shows, up to a limit. Text and pictures are kept; HTML and scripts are not."""

    def __init__(self) -> None:
        super().__init__()
        self.shown: list[list[str]] = []
        self._text_room, self._picture_room = MAX_TEXT_CHARACTERS, MAX_PICTURE_CHARACTERS

    def add_text(self, text: str) -> None:
        room = self._text_room
        if room < 0 or not text:
            return
        self._text_room -= len(text)
        kept = text if len(text) <= room else f"{text[:room]}\n[The rest was left out.]"
        if self.shown and self.shown[-1][0] == "text/plain":
            self.shown[-1][1] += kept
        else:
            self.shown.append(["text/plain", kept])

    def publish(self, data: dict[str, Any], *_: Any, **__: Any) -> None:
        picture = data.get("image/png")
        if isinstance(picture, bytes):
            picture = b64encode(picture).decode()
        if picture and len(picture) <= self._picture_room and len(self.shown) < _MAX_OUTPUTS:
            self._picture_room -= len(picture)
            self.shown.append(["image/png", picture])
        elif "text/plain" in data:
            self.add_text(f"{data['text/plain']}\n")

    def clear_output(self, wait: bool = False) -> None:
        self.shown.clear()


class _Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, outputs: _Outputs) -> None:
        self._outputs = outputs

    def write(self, text: str) -> int:
        self._outputs.add_text(text)
        return len(text)


class _ForAMoment(list[Case]):
    """Runs out early for a slow function, so that the time limit falls on each call, not on all."""

    def __iter__(self) -> Iterator[Case]:
        deadline = time.monotonic() + _MOMENT_SECONDS
        for case in super().__iter__():
            yield case
            if time.monotonic() > deadline:
                return


def _described(error: BaseException) -> str:
    return "".join(traceback.format_exception_only(error)).strip()[:MAX_TEXT]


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
