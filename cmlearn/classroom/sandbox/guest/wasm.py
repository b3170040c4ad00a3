"""The guest in Pyodide, which is made to behave as Python does on a student's own computer."""

import asyncio
import gc
import os
import pickle
import sys
import threading
import time
from importlib import import_module, invalidate_caches
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn

from cmlearn.checking import calling
from cmlearn.checking.plain import Plain
from cmlearn.classroom.sandbox import NO_THREADS, WASM_SLOWNESS
from cmlearn.classroom.sandbox.guest import integers
from cmlearn.classroom.sandbox.guest.interpreter import Interpreter

_USED = "cmlearn.datasets cmlearn.figures cmlearn.metrics cmlearn.widgets numpy.ma numpy.random"


def prepare() -> "_Guest":
    """All that can be done once, before the snapshot from which each process starts."""
    guest = _Guest()
    for name in _USED.split():
        import_module(name)
    integers.widen_instead_of_wrapping()
    threading.Thread.start = _refuse_a_thread  # type: ignore[method-assign, assignment]
    asyncio.run = lambda work, **_: _Loop().run_until_complete(work)
    time.sleep = lambda seconds: import_module("_clock").sleep(float(seconds))
    time.thread_time = time.process_time = calling._cpu_time = _cpu_seconds
    calling.WAITING_SECONDS *= WASM_SLOWNESS
    invalidate_caches()  # One of them holds a file open, which a snapshot cannot.
    gc.collect()
    gc.freeze()
    return guest


def _cpu_seconds() -> float:
    """As the watchdog counts them."""
    return import_module("_clock").cpu_seconds() / WASM_SLOWNESS


def _refuse_a_thread(_thread: threading.Thread) -> NoReturn:
    """Python's own words for this would say that the computer had run short."""
    raise RuntimeError(NO_THREADS)


class _Guest(Interpreter):
    def start(self) -> NoReturn:
        sys.path[:] = filter(None, sys.path)  # A student's `random.py` must come after Python's.
        asyncio._set_running_loop(None)
        self.serve(os.dup(0), os.dup(1))

    def answer(self, files: dict[str, bytes], request: bytes) -> bytes:  # type: ignore[override]
        """Its folder is in memory, so the notebook's files come with a request."""
        for name, content in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content)
        if files:
            invalidate_caches()
        return super().answer(*pickle.loads(request))

    def call(self, *arguments: Any) -> Plain:
        """A function that catches every error, to give 0 for 0/0, must not hide a refusal."""
        integers.refusals.clear()
        results = super().call(*arguments)
        self._failures += [(refusal, []) for refusal in integers.refusals[:1]]
        return results


class _Loop(asyncio.BaseEventLoop):
    """Pyodide's own loop cannot be waited for. With no sockets, to wait is only to sleep."""

    _selector = SimpleNamespace(
        select=lambda seconds: time.sleep(1 if seconds is None else seconds)
    )

    def _process_events(self, _events: None) -> None:
        pass
