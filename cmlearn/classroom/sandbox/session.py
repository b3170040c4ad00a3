"""The grader's side of one notebook's process: its requests, its limits and its replies."""

import json
import pickle
import secrets
import shutil
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self, get_args, get_type_hints

import psutil

from cmlearn.checking.calling import CallResult
from cmlearn.checking.plain import MAX_TEXT, Plain, to_plain
from cmlearn.classroom.notebooks.parsing import BASE64
from cmlearn.classroom.notebooks.syntax import definitions
from cmlearn.classroom.sandbox import (
    MACHINE_ERROR,
    Crashed,
    Limits,
    MachineFault,
    Process,
    Sandbox,
    Stopped,
)

_RESULT_KINDS = get_args(get_type_hints(CallResult)["kind"])
_IMPORT_SECONDS = 60
_RESTART_SECONDS = 0.5
_TICK_SECONDS = 0.05
_QUEUEING_RATE = 0.005  # Next to nothing, so that even a process stuck on a disk is ended at last.
_FULL_DISK_BYTES = 2**16


class Failure(NamedTuple):
    """A statement that raised an error."""

    error: str  # "ValueError: ..."
    names: frozenset[str] = frozenset()  # those that it would have set or changed


class Reply(NamedTuple):
    value: Any = None
    failures: tuple[Failure, ...] = ()
    shown: tuple[tuple[str, str], ...] = ()  # ("text/plain", text) or ("image/png", base 64)
    lingers: bool = False  # It left a thread or a process running.

    @property
    def error(self) -> str:
        return self.failures[0].error if self.failures else ""


class Needs(NamedTuple):
    """What a process is given before a notebook's first cell."""

    files: Mapping[str, Path] = {}
    imports: Sequence[str] = ()  # the notebook's import statements
    course_imports: Sequence[str] = ()  # those whose names supplied code relies on


class _Request(NamedTuple):
    action: str
    source: str
    options: tuple
    lingers: bool = False

    def definitions_only(self) -> "_Request":
        return _Request(self.action, definitions(self.source), self.options)


class _Killed(Crashed):
    def __init__(self) -> None:
        super().__init__("Its process was killed from outside, perhaps for lack of memory.")


class _Garbled(Stopped):
    def __init__(self) -> None:
        super().__init__("It interfered with the grader.")


class Session:
    """One notebook's namespace, which survives whatever a cell does to its process.

    When a request is stopped, a new process takes over and the earlier ones are made again.
    Well-behaved notebooks pay nothing for this, and it needs no fork.
    """

    def __init__(self, sandbox: Sandbox, limits: Limits, needs: Needs) -> None:
        self._sandbox = sandbox
        self._needs = needs
        self._history: list[_Request] = []
        self._process: Process | None = None
        self.limits = limits
        self.seconds = 0.0
        self.fault = ""  # of the machine: any failure may be its doing

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._end()

    def run(self, action: str, source: str, *options: object) -> Reply:
        """A request whose effects later ones see. Of a stopped cell, they see the definitions."""
        try:
            reply = self.ask(action, source, *options)
        except Stopped:
            self._history.append(_Request(action, definitions(source, computed=True), options))
            raise
        self._history.append(_Request(action, source, options, reply.lingers))
        return reply

    def ask(self, *request: Any) -> Reply:
        try:
            return self._exchange(self._process or self._restore(), request, self.limits)
        except Stopped as stop:
            # A process may be killed from outside, or by what an earlier cell left running.
            if not isinstance(stop, Crashed) and not any(each.lingers for each in self._history):
                raise
            whole = self._history
            if not isinstance(stop, _Killed):
                self._history = [old.definitions_only() if old.lingers else old for old in whole]
        try:
            return self._exchange(self._restore(), request, self.limits)
        except Stopped as stop:
            self._history = whole  # The earlier cells were not to blame.
            if isinstance(stop, _Killed):
                self.fault = str(stop)
            raise

    def _restore(self) -> Process:
        while True:
            process = self._start()
            for index, old in enumerate(self._history):
                try:
                    self._exchange(process, (old.action, old.source, *old.options), self.limits)
                except _Killed:
                    raise
                except Stopped:
                    less = old.definitions_only()
                    self._history[index : index + 1] = [] if less == old else [less]
                    break
            else:
                return process

    def _start(self) -> Process:
        """Libraries load off the student's clock, and before any file of theirs could be one."""
        files, imports, course_imports = self._needs
        self._process = process = self._sandbox.launch(imports)
        patient = self.limits._replace(seconds=_IMPORT_SECONDS)
        try:
            self._exchange(process, ("load", imports, course_imports, list(files)), patient)
        except _Killed:
            raise
        except Stopped as stop:
            if not imports:
                raise MachineFault(f"Python could not be started. {stop}") from None
            # The cell with that import will bear the cost.
            self._needs = Needs(files, (), course_imports)
            return self._start()
        for name, path in files.items():
            (process.scratch / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, process.scratch / name)
        return process

    def _exchange(self, process: Process, request: tuple, limits: Limits) -> Reply:
        watchdog, token = _Watchdog(process, limits), secrets.token_hex(8)
        try:
            process.send(pickle.dumps((token, *request)))
            while (data := process.receive(_TICK_SECONDS)) is None:
                watchdog.look()
            watchdog.look_last()
            reply = _read_reply(data, token)
            if any("MemoryError" in error.partition(":")[0] for error, _ in reply.failures):
                raise watchdog.out_of_memory()
        except Stopped as stop:
            killed = isinstance(stop, Crashed) and process.was_killed()
            self.seconds += _RESTART_SECONDS
            self._end()
            raise (_Killed() if killed else stop) from None
        finally:
            self.seconds += watchdog.seconds
        if words := MACHINE_ERROR.search(data.decode("latin-1")):
            self.fault = f'The computer ran short of something: an error said "{words[0]}".'
        return reply

    def _end(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(OSError):  # The student's code may have caught the error.
                if shutil.disk_usage(process.scratch).free < _FULL_DISK_BYTES:
                    self.fault = "The disk for temporary files was full."
            process.close()


# Whatever a student's process says is read with no trust in it.


def read_call_results(value: object, most: int) -> list[CallResult]:
    if not isinstance(value, list) or not 0 < len(value) <= most:
        raise _Garbled
    return list(map(_call_result, value))


def read_value(value: object) -> Plain:
    """Converted again, because the limits on size and depth were applied beside student code."""
    return value if type(value) is float else to_plain(value)


def _read_reply(data: bytes, token: str) -> Reply:
    """The request's `token` must come back, or replies could fall out of step with requests."""
    with suppress(ValueError, RecursionError):
        match json.loads(data):
            case [echo, value, list(failures), list(shown), bool(lingers)] if echo == token:
                return Reply(value, (*map(_failure, failures),), (*map(_output, shown),), lingers)
    raise _Garbled


def _call_result(fields: Any) -> CallResult:
    match fields:
        case [kind, value, str(message), int(number), str(line), bool(printed), bool(floors)] if (
            kind in _RESULT_KINDS
        ):
            message, line = message[:MAX_TEXT], line[:MAX_TEXT]
            return CallResult(kind, read_value(value), message, number, line, printed, floors)
    raise _Garbled


def _failure(fields: object) -> Failure:
    match fields:
        case [str(error), list(names)] if error:
            return Failure(error[:MAX_TEXT], frozenset(map(str, names)))
    raise _Garbled


def _output(fields: object) -> tuple[str, str]:
    match fields:
        case ["text/plain", str(text)]:
            return "text/plain", text
        case ["image/png", str(picture)] if BASE64.fullmatch(picture):
            return "image/png", picture
    raise _Garbled


class _Usage(NamedTuple):
    cpu_seconds: float
    memory_bytes: int
    written_bytes: int
    queueing: bool


class _Watchdog:
    """Counts the time spent computing or sleeping, but not the time spent queueing for its turn."""

    def __init__(self, process: Process, limits: Limits) -> None:
        self._pid, self._overhead = process.pid, process.overhead_bytes
        self._limits, self._slowness = limits, process.slowness
        # Where waiting in the queue looks like sleep, it is allowed as long as computing is.
        self._sleeping_rate = 1 if sys.platform == "linux" else 1 / process.slowness
        self._last: _Usage | None = None
        self.seconds = 0.0

    def look(self) -> None:
        """Called once a tick while a reply is awaited."""
        usage = self._usage()
        if self._last:
            computed = max(0.0, usage.cpu_seconds - self._last.cpu_seconds) / self._slowness
            rate = _QUEUEING_RATE if usage.queueing else self._sleeping_rate
            self.seconds += computed or _TICK_SECONDS * rate
        self._last = usage
        if usage.memory_bytes > self._limits.memory_bytes:
            raise self.out_of_memory()
        if usage.written_bytes > self._limits.memory_bytes:
            raise Stopped(f"It was stopped for writing more than {self._limits.megabytes} MB.")
        if self.seconds > self._limits.seconds:
            raise Stopped(f"It was stopped after {self._limits.seconds:g} s.")

    def look_last(self) -> None:
        """Memory that a slow step still holds is blamed on that step, and not on the next."""
        if self._last and self._usage().memory_bytes > self._limits.memory_bytes:
            raise self.out_of_memory()

    def out_of_memory(self) -> Stopped:
        return Stopped(f"It was stopped for using more than {self._limits.megabytes} MB of memory.")

    def _usage(self) -> _Usage:
        """Of the process and all its descendants."""
        members = []
        with suppress(psutil.Error):
            if (head := psutil.Process(self._pid)).status() != psutil.STATUS_ZOMBIE:
                for process in (head, *head.children(recursive=True)):
                    with suppress(psutil.Error):
                        members.append(_usage_of(process))
        if not members:
            raise Crashed
        cpu, memory, written, queueing = zip(*members, strict=True)
        return _Usage(sum(cpu), sum(memory) - self._overhead, sum(written), any(queueing))


def _usage_of(process: psutil.Process) -> _Usage:
    with process.oneshot():
        cpu, memory = sum(process.cpu_times()[:4]), process.memory_info().rss
    if sys.platform != "linux":  # Only Linux tells a sleeper from a process in the queue.
        return _Usage(cpu, memory, 0, False)
    written = process.io_counters().write_chars if hasattr(process, "io_counters") else 0
    return _Usage(cpu, memory, written, any(_is_queueing(t.id) for t in process.threads()))


def _is_queueing(thread: int) -> bool:
    with suppress(psutil.Error):
        return psutil.Process(thread).status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
    return False
