"""The one way to call a learner's function: silenced, within limits, and reported as plain data.

This is the only part of checking that runs beside the learner's code. It knows no answers.
"""

import dis
import io
import linecache
import os
import sys
import time
import traceback
import tracemalloc
import warnings
import weakref
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from copy import deepcopy
from functools import cache, lru_cache, partial
from pathlib import Path
from time import monotonic
from types import CodeType, FrameType
from typing import Any, Literal, NamedTuple

import numpy as np

from cmlearn.checking.plain import MAX_TEXT, Plain, to_plain

Case = dict[str, Any]  # arguments by name, in the order that the function takes them

# Each limit is for one call. CPU time comes first, so that a busy machine changes no verdict.
CPU_SECONDS: float = 3
WAITING_SECONDS: float = 60
MEGABYTES = 256

_cpu_time = getattr(time, "thread_time", monotonic)  # A browser has no CPU clock.
_OTHER_LIBRARIES = ("sklearn.metrics", "scipy.stats", "statsmodels", "pycocotools")
_LIBRARIES = ("cmlearn.metrics", *_OTHER_LIBRARIES)
_EMPTY_BODIES = ("pass", "return ...", "raise NotImplementedError", "raise NotImplementedError()")
_EMPTY_FUNCTIONS = "".join(f"def empty(): {body}\n" for body in _EMPTY_BODIES)
_FLOORS = {"//", "//=", "floor", "floor_divide", "trunc", "divmod"}
_CASTS, _DIVISIONS = {"int", "int32", "int64"}, {"/", "/=", "divide", "mean", "average"}
_JUMP_TO_ITSELF = bytes([dis.opmap["JUMP_BACKWARD"], 1])  # `while True: pass` starts no new line


class CallResult(NamedTuple):
    kind: Literal["value", "error", "unattempted", "borrowed", "stopped", "uncallable"]
    value: Plain = None
    message: str = ""  # "TypeError: ...", the limit that was passed, or what was borrowed
    line_number: int = 0
    line: str = ""
    printed: bool = False
    rounds_down: bool = False  # whether the code that ran has `//`, `int` or the like


Runner = Callable[[Sequence[Case]], list[CallResult]]


def run_cases(
    function: Any, cases: Sequence[Case], off_limits: Collection[str] = (), starter: str = ""
) -> list[CallResult]:
    """One result a case. Once a call has been stopped, the other cases are not tried.

    `off_limits` names library functions that would do the work instead, and `starter` is the
    source of the function as it was handed out.
    """
    if function is None or function is Ellipsis or _is_written_as(function, _EMPTY_FUNCTIONS):
        return [CallResult("unattempted")] * len(cases)
    if starter and _is_written_as(function, starter):
        return [CallResult("unattempted", message="the starter")] * len(cases)
    if not callable(function):
        return [CallResult("uncallable", to_plain(function))] * len(cases)
    watch = _Watch(off_limits)
    with _silenced() as sink:
        results = list(_calls(function, cases, watch, sink))
    if watch.borrowed:
        return [CallResult("borrowed", message=watch.borrowed)] * len(cases)
    return results + results[-1:] * (len(cases) - len(results)) if watch.limit_passed else results


def fresh_arguments(case: Case) -> list[Any]:
    """Copies, because a function may change its input."""
    return [
        part.copy() if isinstance(part, np.ndarray) else deepcopy(part) for part in case.values()
    ]


def _calls(
    function: Any, cases: Sequence[Case], watch: "_Watch", sink: "_Sink"
) -> Iterator[CallResult]:
    # A generator, so that an exception which a stopped call leaves half handled ends with it.
    for case in cases:
        arguments = fresh_arguments(case)
        try:
            value = watch.call(function, arguments)
            result = CallResult("value", value, printed=sink.used, rounds_down=watch.rounds_down)
        except _Stopped:
            result = CallResult("stopped", None, watch.limit_passed, *watch.stopped_at)
        except (Exception, SystemExit) as error:
            message = f"{type(error).__name__}: {error}"[:MAX_TEXT]
            steps = traceback.walk_tb(error.__traceback__)
            own = [step for step in steps if is_learners(step[0].f_code.co_filename)]
            result = CallResult("error", None, message, *(_line(*own[-1]) if own else (0, "")))
        yield result
        if watch.borrowed or watch.limit_passed:
            return


class OutOfTime(Exception):
    """A leash has used up its time."""


@contextmanager
def leashed(off_limits: Collection[str], seconds: float) -> Iterator["Leash"]:
    with _silenced():
        yield Leash(off_limits, seconds)


class _Stopped(BaseException):
    """Raised in the learner's code once it has passed a limit."""


class _Watch:
    """Follows a call line by line. Unlike a signal, tracing works on every platform and thread."""

    def __init__(self, off_limits: Collection[str]) -> None:
        self.borrowed = ""  # the first off-limits function called, under whatever alias
        self.rounds_down = False
        self.limit_passed = ""
        self.stopped_at = (0, "")
        self._off_limits = frozenset(off_limits)
        self._counting_memory = False

    def call(self, function: Callable[..., object], arguments: list[Any]) -> Plain:
        self._began, self._cpu_began = monotonic(), _cpu_time()
        self._next_look = self._began + 0.05
        self._memory_began = tracemalloc.get_traced_memory()[0]
        previous = sys.gettrace()
        sys.settrace(self._on_call)
        try:
            value = to_plain(function(*arguments))
        finally:
            sys.settrace(previous)
            self._stop_counting_memory()
        if self.limit_passed:  # A library that the function called has swallowed the exception.
            raise _Stopped
        return value

    def _on_call(self, frame: FrameType, _event: str, _argument: object) -> Any:
        code = frame.f_code
        if code.co_name in self._off_limits and _module(frame).startswith(_LIBRARIES):
            callers = (caller for caller, _ in traceback.walk_stack(frame.f_back))
            # scikit-learn's precision goes through its F-score: that is not the learner's doing.
            if not any(_module(caller).startswith(_OTHER_LIBRARIES) for caller in callers):
                self.borrowed = self.borrowed or code.co_name
        if not is_learners(code.co_filename):
            return None
        self.rounds_down = self.rounds_down or _rounds_down(code)
        frame.f_trace_opcodes = _JUMP_TO_ITSELF in code.co_code
        return self._on_line

    def _on_line(self, frame: FrameType, event: str, _argument: object) -> None:
        if monotonic() < self._next_look or event not in ("line", "opcode"):
            return
        if not self.limit_passed:
            self.limit_passed = self._look()
            self.stopped_at = _line(frame, frame.f_lineno)
        if self.limit_passed:
            # Python turns tracing off when a tracer raises, and then drops `f_trace`. Turning it
            # on again at that moment stops the next line too, even in a bare `except:`.
            self._next_look = 0
            frame.f_trace = partial(self._on_line)
            weakref.finalize(frame.f_trace, self._resume, frame)
            raise _Stopped

    def _resume(self, frame: FrameType) -> None:
        sys.settrace(self._on_call)
        frame.f_trace = self._on_line

    def _look(self) -> str:
        """The limit that has been passed, if any."""
        held = tracemalloc.get_traced_memory()[0] - self._memory_began
        if held > MEGABYTES * 1e6:
            return f"more than {MEGABYTES} MB of memory"
        if _cpu_time() - self._cpu_began > CPU_SECONDS:
            return f"more than {CPU_SECONDS:g} seconds"
        if monotonic() - self._began > WAITING_SECONDS:
            return f"more than {WAITING_SECONDS:g} seconds"
        # Counting memory is slow, so it is done in short spells, and goes on only while it grows.
        if not tracemalloc.is_tracing():
            tracemalloc.start()
            self._counting_memory = True
        elif held < 50_000:
            self._stop_counting_memory()
        self._next_look = monotonic() + (0.005 if tracemalloc.is_tracing() else 0.05)
        return ""

    def _stop_counting_memory(self) -> None:
        if self._counting_memory:
            tracemalloc.stop()
            self._counting_memory = False


class Leash(_Watch):
    """For trying thousands of edited functions, many of which never end, within `seconds` in all.

    A call is allowed a number of lines, since no clock is fine enough on every platform.
    """

    def __init__(self, off_limits: Collection[str], seconds: float) -> None:
        super().__init__(off_limits)
        self.rounds_down = True  # It is slow to find out, and nobody asks.
        self._deadline = _cpu_time() + seconds

    def run(self, function: Callable[..., object], case: Case, lines: int) -> CallResult:
        self.check_time()
        self._lines_left = self._lines_seen = lines
        self.limit_passed = self.borrowed = ""
        try:
            value = self.call(function, fresh_arguments(case))
        except _Stopped:
            return CallResult("stopped")
        except (Exception, SystemExit) as error:
            return CallResult("error", message=type(error).__name__)
        return CallResult("borrowed") if self.borrowed else CallResult("value", value)

    def check_time(self) -> None:
        if _cpu_time() > self._deadline:
            raise OutOfTime

    def _on_line(self, frame: FrameType, event: str, argument: object) -> None:
        self._lines_left -= 1
        if self._lines_left < 0:
            self._next_look = 0
        super()._on_line(frame, event, argument)

    def _look(self) -> str:
        now = _cpu_time()
        self._next_look = monotonic() + 0.005
        # A list that doubles on each line fills the memory long before the lines run out.
        is_slow = now - self._cpu_began > 0.03 and self._lines_left > self._lines_seen - 20
        self._lines_seen = self._lines_left
        return "too long" if self._lines_left < 0 or now > self._deadline or is_slow else ""


@cache
def is_learners(filename: str) -> bool:
    """Whether code is in a notebook or a script, and not in Python, cmlearn or another library."""
    python, cmlearn = Path(dis.__file__).parent, Path(__file__).parents[1]
    ours = filename.startswith(("<frozen", f"{python}{os.sep}", f"{cmlearn}{os.sep}"))
    return not ours and f"-packages{os.sep}" not in filename


@lru_cache(maxsize=256)
def _rounds_down(code: CodeType) -> bool:
    operators = (step.argrepr for step in dis.get_instructions(code) if step.opname == "BINARY_OP")
    words = {*operators, *code.co_names}
    # `int` around a count loses nothing.
    return bool(words & _FLOORS or (words & _CASTS and words & _DIVISIONS))


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def _line(frame: FrameType, number: int | None) -> tuple[int, str]:
    return number or 0, linecache.getline(frame.f_code.co_filename, number or 0).strip()[:MAX_TEXT]


def _is_written_as(function: object, source: str) -> bool:
    """Whether it is a function that `source` defines, apart from comments, docstring and layout."""
    code = getattr(function, "__code__", None)
    return isinstance(code, CodeType) and _steps(code) in _functions_in(source)


@cache
def _functions_in(source: str) -> list[object]:
    parts = compile(source, "<starter>", "exec").co_consts
    return [_steps(part) for part in parts if isinstance(part, CodeType)]


@lru_cache(maxsize=256)
def _steps(code: CodeType) -> list[tuple[str, Any]]:
    return [
        (step.opname, _steps(step.argval) if isinstance(step.argval, CodeType) else step.argval)
        for step in dis.get_instructions(code)
        if step.opname != "NOP"
    ]


class _Sink(io.TextIOBase):
    used = False

    def write(self, text: str) -> int:
        self.used = True
        return len(text)


@contextmanager
def _silenced() -> Iterator[_Sink]:
    """Besides the clutter, nbgrader fails any cell that writes to stderr."""
    sink: Any = _Sink()
    with ExitStack() as stack:
        if (ipython := sys.modules.get("IPython")) and ipython.get_ipython():
            stack.enter_context(ipython.utils.capture.capture_output(stdout=False, stderr=False))
        with redirect_stdout(sink), redirect_stderr(sink), warnings.catch_warnings(action="ignore"):
            yield sink
