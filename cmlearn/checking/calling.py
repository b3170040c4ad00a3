"""Call a learner's function on cases, and report what happened as plain data.

This is the only part of checking that runs beside the learner's code. It knows no answers.
"""

import dis
import io
import linecache
import signal
import sys
import threading
import traceback
import warnings
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from copy import deepcopy
from types import FrameType
from typing import Any, Literal, NamedTuple

import numpy as np

from cmlearn.checking.plain import BLANK, MAX_TEXT, Plain, to_plain

Case = dict[str, Any]  # arguments by name, in the order that the function takes them

CPU_SECONDS = 3  # for each call, so that a right answer is not failed for being slow
_OTHER_LIBRARIES = ("sklearn.metrics", "scipy.stats", "statsmodels", "pycocotools")
_LIBRARIES = ("cmlearn.metrics", *_OTHER_LIBRARIES)
_DO_NOTHING = {"RESUME", "NOP", "LOAD_CONST", "RETURN_VALUE", "RETURN_CONST"}


class Outcome(NamedTuple):
    kind: Literal["value", "error", "unattempted", "borrowed", "timeout", "uncallable"]
    value: Plain = None
    message: str = ""  # "TypeError: ...", or the name of what was borrowed
    line_number: int = 0
    line: str = ""
    printed: bool = False


Runner = Callable[[Sequence[Case]], list[Outcome]]


class _Timeout(BaseException):
    """Not an Exception, so that a learner's `except Exception` cannot swallow it."""


class _Sink(io.TextIOBase):
    used = False

    def write(self, text: str) -> int:
        self.used = True
        return len(text)


def run_cases(function: Any, cases: Sequence[Case], off_limits: Collection[str]) -> list[Outcome]:
    """One outcome a case. `off_limits` names library functions that would do the work instead."""
    if function is None or function is Ellipsis or _is_empty(function):
        return [Outcome("unattempted")] * len(cases)
    if not callable(function):
        return [Outcome("uncallable", to_plain(function))] * len(cases)
    outcomes: list[Outcome] = []
    sink = _Sink()
    try:
        with _silenced(sink), _time_limit() as rewind, _watching(off_limits) as borrowed:
            for case in cases:
                rewind()
                outcomes.append(_call(function, case, sink))
                if borrowed:
                    return [Outcome("borrowed", message=borrowed[0])] * len(cases)
    except _Timeout as timeout:
        stuck = Outcome("timeout", None, "", *_learners_line(timeout, function))
        return outcomes + [stuck] * (len(cases) - len(outcomes))
    return outcomes


def fresh_arguments(case: Case) -> list[Any]:
    """Copies, because a function may change its input."""
    return [
        part.copy() if isinstance(part, np.ndarray) else deepcopy(part) for part in case.values()
    ]


def _call(function: Callable[..., object], case: Case, sink: _Sink) -> Outcome:
    arguments = fresh_arguments(case)
    try:
        value = to_plain(function(*arguments))
    except NotImplementedError:
        return Outcome("unattempted")
    except (Exception, SystemExit) as error:
        message = f"{type(error).__name__}: {error}"[:MAX_TEXT]
        return Outcome("error", None, message, *_learners_line(error, function))
    return Outcome("unattempted") if value == BLANK else Outcome("value", value, printed=sink.used)


def _is_empty(function: object) -> bool:
    """Whether the body is nothing but a docstring, `pass` or `...`."""
    code = getattr(function, "__code__", None)
    return code is not None and all(
        step.opname in _DO_NOTHING and ("CONST" not in step.opname or step.argval is None)
        for step in dis.get_instructions(code)
    )


def _learners_line(error: BaseException, function: object) -> tuple[int, str]:
    """The last line that ran in the learner's own notebook, and not inside a library."""
    notebook = getattr(function, "__globals__", None)
    steps = [
        step for step in traceback.walk_tb(error.__traceback__) if step[0].f_globals is notebook
    ]
    if not steps:
        return 0, ""
    frame, number = steps[-1]
    return number or 0, linecache.getline(frame.f_code.co_filename, number or 0).strip()[:MAX_TEXT]


@contextmanager
def _silenced(sink: Any) -> Iterator[None]:
    # Besides the clutter, nbgrader fails any cell that writes to stderr.
    with redirect_stdout(sink), redirect_stderr(sink), warnings.catch_warnings(action="ignore"):
        yield


@contextmanager
def _time_limit() -> Iterator[Callable[[], object]]:
    """CPU time, so a busy machine changes nothing. Windows and browsers have no such timer."""
    timed = sys.platform not in ("win32", "emscripten")
    if not timed or threading.current_thread() is not threading.main_thread():
        yield lambda: None
        return

    def stop(_signal: int, _frame: FrameType | None) -> None:
        raise _Timeout

    previous = signal.signal(signal.SIGPROF, stop)
    try:
        yield lambda: signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)


@contextmanager
def _watching(off_limits: Collection[str]) -> Iterator[list[str]]:
    """Note each off-limits library function that the learner's code calls, under whatever alias."""
    borrowed: list[str] = []
    names = frozenset(off_limits)

    def on_call(frame: FrameType, _event: str, _argument: object) -> None:
        if frame.f_code.co_name in names and _module(frame).startswith(_LIBRARIES):
            callers = (caller for caller, _ in traceback.walk_stack(frame.f_back))
            # scikit-learn's precision goes through its F-score: that is not the learner's doing.
            if not any(_module(caller).startswith(_OTHER_LIBRARIES) for caller in callers):
                borrowed.append(frame.f_code.co_name)

    previous = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield borrowed
    finally:
        sys.settrace(previous)


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))
