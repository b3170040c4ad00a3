"""The Linux sandbox's template: a warm Python that runs no student's code, and forks one for each.

The grader starts it and talks to it on standard input. When the grader goes, however it goes,
this ends every fork and removes their folders. Its last line on standard error says why it failed.
"""

import gc
import inspect
import json
import os
import pickle
import signal
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import NoReturn

import numpy as np

from cmlearn import datasets
from cmlearn.classroom.sandbox.guest.interpreter import Interpreter

_MAX_MESSAGE = 2**16
_ALWAYS_USED = ("cmlearn.figures", "cmlearn.widgets")
_TYPICAL_ANSWER = "lambda x: (__import__('numpy').sum((x == 1) & (x > 0.5)) / x.sum(), x.mean())"
_WARMING_ROUNDS = 10

Confine = Callable[[Path], None]


def main(folder: str, libraries: list[str]) -> None:
    """The first message has the settings.

    After that, one with a channel asks for a new fork, and one with a process id ends that fork.
    """
    grader, forks = socket.socket(fileno=0), dict[int, Path]()
    try:
        interpreter = _warm_interpreter(libraries)
        if not (settings := grader.recv(_MAX_MESSAGE)):
            return
        private, memory_bytes = json.loads(settings)
        confine = _confinement(list(map(Path, private)), memory_bytes, Path(folder))
        gc.freeze()  # A collection would touch, and so copy, every page that a fork shares.
        while True:
            message, channels, *_ = socket.recv_fds(grader, _MAX_MESSAGE, 1)
            if not message:
                return
            if not channels:
                _end(int(message))
                _remove(forks.pop(int(message)))
                continue
            scratch = Path(mkdtemp(dir=folder))
            if (pid := os.fork()) == 0:
                _be_the_guest(channels[0], scratch, confine, interpreter)
            forks[pid] = scratch
            os.close(channels[0])
            grader.send(json.dumps([pid, str(scratch)]).encode())
    finally:
        for pid in forks:
            _end(pid)
        _remove(Path(folder))


def _warm_interpreter(libraries: list[str]) -> Interpreter:
    """What is done once here is not done again in every fork."""
    interpreter = Interpreter()
    interpreter.load([f"import {name}" for name in (*_ALWAYS_USED, *libraries)])
    for name, read in inspect.getmembers(datasets, inspect.isfunction):
        if read.__module__ == datasets.__name__ and not name.startswith("_"):
            with suppress(TypeError):  # It takes arguments.
                read()
    # Python rewrites code as it gets hot, and NumPy notes each mix of types that it has met.
    cases = pickle.dumps([{"x": np.arange(3)}])
    for _ in range(_WARMING_ROUNDS):
        interpreter.answer("", "cell", "__import__('numpy').unique([1.5, 2])")
        interpreter.answer("", "test", "{'a': [1, 0.5, 'b']}")
        interpreter.answer("", "call", _TYPICAL_ANSWER, pickle.loads(cases))
    return interpreter


def _confinement(private: list[Path], memory_bytes: int, folder: Path) -> Confine:
    try:
        from cmlearn.classroom.sandbox.guest.confinement import Confinement, require_landlock

        require_landlock()
    except RuntimeError as lack:  # That is also how pyseccomp says that there is no libseccomp.
        subprocess.run(["true"])  # It says the same if it could not start a program to look.
        print(lack, file=sys.stderr)
        sys.exit(os.EX_UNAVAILABLE)
    return Confinement(private, memory_bytes, folder).enter


def _be_the_guest(
    channel: int, scratch: Path, confine: Confine, interpreter: Interpreter
) -> NoReturn:
    try:
        confine(scratch)
        os.set_inheritable(channel, False)
        os.write(channel, b"!")
        interpreter.serve(channel, channel)
    except OSError as error:
        print(error, file=sys.stderr, flush=True)
    finally:
        os._exit(0)


def _end(pid: int) -> None:
    os.kill(pid, signal.SIGKILL)  # It may not have made its group yet.
    with suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)
    os.waitpid(pid, 0)


def _remove(folder: Path) -> None:
    """`shutil.rmtree` gives up on folders that are deeply nested or unreadable."""
    try:
        folder.rmdir()
    except OSError:
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, folder], stderr=subprocess.DEVNULL)


if __name__ == "__main__":
    main(*json.loads(sys.argv[1]))
