"""One notebook's namespace, which survives whatever a cell does to its process."""

import pickle
import secrets
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

from cmlearn.classroom.notebooks.syntax import definitions
from cmlearn.classroom.sandbox import Process, Sandbox
from cmlearn.classroom.sandbox.replies import Reply, read_reply
from cmlearn.classroom.sandbox.watchdog import TICK_SECONDS, Crashed, Limits, Stopped, Watchdog

_IMPORT_SECONDS = 60
_RESTART_SECONDS = 0.5


class _Step(NamedTuple):
    action: str
    source: str
    lingers: bool = False


class Session:
    """When a step is stopped, a new process takes over and the earlier steps are run again.

    Well-behaved notebooks pay nothing for this, and it needs no fork.
    """

    def __init__(
        self,
        sandbox: Sandbox,
        limits: Limits,
        files: Mapping[str, Path],
        imports: Sequence[str],
    ) -> None:
        self._sandbox = sandbox
        self.limits = limits
        self._files = files
        self._imports = imports
        self._history: list[_Step] = []
        self._process: Process | None = None
        self.seconds = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._end()

    def run(self, action: str, source: str) -> Reply:
        """A step whose effects later steps see. Of a stopped cell, they see the definitions."""
        try:
            reply = self.ask(action, source)
        except Stopped:
            self._history.append(_Step(action, definitions(source)))
            raise
        self._history.append(_Step(action, source, reply.lingers))
        return reply

    def ask(self, *request: Any) -> Reply:
        try:
            return self._exchange(self._process or self._restore(), request, self.limits)
        except Stopped as stop:
            # A process may be killed from outside, or by what an earlier cell left running.
            if not isinstance(stop, Crashed) and not any(step.lingers for step in self._history):
                raise
        whole = self._history
        self._history = [_tamed(step) if step.lingers else step for step in whole]
        try:
            return self._exchange(self._restore(), request, self.limits)
        except Stopped:
            self._history = whole  # The earlier cells were not to blame.
            raise

    def _restore(self) -> Process:
        while True:
            process = self._start()
            for index, step in enumerate(self._history):
                try:
                    self._exchange(process, step[:2], self.limits)
                except Stopped:
                    tamed = _tamed(step)
                    self._history[index : index + 1] = [] if tamed == step else [tamed]
                    break
            else:
                return process

    def _start(self) -> Process:
        """Libraries load off the student's clock, and before any file of theirs could be one."""
        self._process = process = self._sandbox.launch(self._imports)
        patient = self.limits._replace(seconds=_IMPORT_SECONDS)
        try:
            self._exchange(process, ("load", self._imports), patient)
        except Stopped as stop:
            if not self._imports:
                raise RuntimeError(f"Python could not be started. {stop}") from None
            self._imports = ()  # The cell with that import will bear the cost.
            return self._start()
        for name, path in self._files.items():
            (process.scratch / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, process.scratch / name)
        return process

    def _exchange(self, process: Process, request: tuple, limits: Limits) -> Reply:
        watchdog, token = Watchdog(process.pid, limits), secrets.token_hex(8)
        try:
            process.send(pickle.dumps((token, *request)))
            while (data := process.receive(TICK_SECONDS)) is None:
                watchdog.look()
            watchdog.look_last()
            reply = read_reply(data, token)
            if "MemoryError" in reply.error.partition(":")[0]:
                raise watchdog.out_of_memory()
        except Stopped:
            self.seconds += _RESTART_SECONDS
            self._end()
            raise
        finally:
            self.seconds += watchdog.seconds
        return reply

    def _end(self) -> None:
        if self._process:
            self._process.close()
        self._process = None


def _tamed(step: _Step) -> _Step:
    return _Step(step.action, definitions(step.source))
