"""The guest in Pyodide, which is made to behave as Python does on a student's own computer."""

import asyncio
import builtins
import os
import pickle
import sys
import threading
import time
from collections.abc import Callable
from functools import wraps
from importlib import import_module, invalidate_caches
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn

import numpy as np

from cmlearn.classroom.sandbox import NO_THREADS, TOO_NARROW
from cmlearn.classroom.sandbox.guest.interpreter import Interpreter

_USED = "cmlearn.datasets cmlearn.figures cmlearn.metrics cmlearn.widgets numpy.ma numpy.random"
_LIBRARIES = ("numpy.", "cmlearn.")
_COUNTING = "count_nonzero bincount unique searchsorted argsort histogram arange"
# These refuse 64-bit integers in the argument at this position.
_INDEXING = {"bincount": 0, "repeat": 1, "take": 1}


def modules_used() -> str:
    """Those worth a place in the snapshot. Importing them all leaves them compiled, too."""
    Interpreter().load([f"import {name}" for name in _USED.split()])
    apart = ("numpy", "cmlearn", "js", "pyodide_js", "__main__")
    return " ".join(name for name in [*sys.modules] if name.partition(".")[0] not in apart)


def serve() -> NoReturn:
    sys.path[:] = filter(None, sys.path)  # A student's `random.py` must not come before Python's.
    _count_in_64_bits()
    threading.Thread.start = _refuse_a_thread  # type: ignore[method-assign, assignment]
    asyncio._set_running_loop(None)
    asyncio.run = lambda work, **_: _Loop().run_until_complete(work)
    _Guest().serve(os.dup(0), os.dup(1))


def _refuse_a_thread(_thread: threading.Thread) -> NoReturn:
    """Python's own words for this would say that the computer had run short."""
    raise RuntimeError(NO_THREADS)


class _Guest(Interpreter):
    def answer(self, files: dict[str, bytes], request: bytes) -> bytes:  # type: ignore[override]
        """Its folder is in memory, so the notebook's files come with a request."""
        for name, content in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content)
        if files:
            invalidate_caches()
        return super().answer(*pickle.loads(request))


class _Loop(asyncio.BaseEventLoop):
    """Pyodide's own loop cannot be waited for. With no sockets, to wait is only to sleep."""

    _selector = SimpleNamespace(
        select=lambda seconds: time.sleep(1 if seconds is None else seconds)
    )

    def _process_events(self, _events: None) -> None:
        pass


def _count_in_64_bits() -> None:
    """NumPy's default integer has 32 bits here, which the product of four counts can overflow."""
    methods: Any = import_module("numpy._core._methods")
    for name in ("sum", "prod", "cumsum", "cumprod"):
        setattr(np, name, _for_students(_on_wide_input(getattr(np, name))))
    methods.umr_sum, methods.umr_prod = map(_on_wide_input, (methods.umr_sum, methods.umr_prod))
    for name, position in _INDEXING.items():
        setattr(np, name, _on_narrow_index(getattr(np, name), position))
    for name in _COUNTING.split():
        setattr(np, name, _for_students(_with_wide_result(getattr(np, name))))
    builtins.sum = _with_wide_result(sum)
    np.seterrcall(SimpleNamespace(write=_refuse_overflow))
    np.seterr(over="log")


def _for_students(wide: Callable[..., Any]) -> Callable[..., Any]:
    """NumPy and cmlearn use such results as indices, which must stay narrow."""

    @wraps(plain := wide.__wrapped__)  # type: ignore[attr-defined]
    def either(*arguments: Any, **options: Any) -> Any:
        is_library = sys._getframe(1).f_globals.get("__name__", "").startswith(_LIBRARIES)
        return (plain if is_library else wide)(*arguments, **options)

    return either


def _widened(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(_widened, value))
    is_narrow = isinstance(value, np.ndarray | np.generic) and value.dtype == np.int32
    return value.astype(np.int64) if is_narrow else value


def _on_wide_input(reduce: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(reduce)
    def wide(a: Any, axis: Any = None, dtype: Any = None, *rest: Any, **options: Any) -> Any:
        if dtype is None and isinstance(a, np.ndarray | np.generic | list | tuple | range):
            kind = np.asarray(a).dtype.kind
            dtype = {"b": np.int64, "i": np.int64, "u": np.uint64}.get(kind)
        return reduce(a, axis, dtype, *rest, **options)

    return wide


def _on_narrow_index(function: Callable[..., Any], position: int) -> Callable[..., Any]:
    @wraps(function)
    def narrow(*arguments: Any, **options: Any) -> Any:
        given = list(arguments)
        if len(given) > position and (index := np.asarray(given[position])).dtype == np.int64:
            given[position] = index.astype(np.intp, casting="same_value")
        return function(*given, **options)

    return narrow


def _with_wide_result(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def wide(*arguments: Any, **options: Any) -> Any:
        result = function(*arguments, **options)
        return result if "dtype" in options else _widened(result)

    return wide


def _refuse_overflow(warning: str) -> None:
    """An error holds the answer for a person, where a wrong number would cost it its points."""
    if "in scalar" in warning:
        raise OverflowError(TOO_NARROW)
