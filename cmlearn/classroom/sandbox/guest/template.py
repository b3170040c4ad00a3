"""A warm Python that runs no student's code itself, and forks a confined copy for each.

The grader starts it and talks to it on standard input. When the grader goes, however it goes,
this ends every copy and removes their folders.
"""

import gc
import json
import os
import pickle
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import mkdtemp
from typing import NoReturn

from traitlets.config import Config

from cmlearn.classroom.sandbox.guest.confining import Confinement
from cmlearn.classroom.sandbox.guest.interpreter import BareShell, Interpreter

MAX_MESSAGE = 4096
_ALWAYS_USED = ("cmlearn.datasets", "cmlearn.figures", "cmlearn.widgets")
_WARM_UP = "import numpy as np\nnp.unique([1.5, 2])"


def main(private: list[str], memory_bytes: int, libraries: list[str]) -> None:
    os.environ["HOME"] = workplace = mkdtemp(prefix="cmlearn-")
    copies: dict[int, Path] = {}
    try:
        confinement = Confinement(list(map(Path, private)), memory_bytes)
        _serve(
            socket.socket(fileno=0), workplace, copies, confinement, _warm_interpreter(libraries)
        )
    finally:
        for pid in copies:
            _end(pid)
        _remove(Path(workplace))


def _warm_interpreter(libraries: list[str]) -> Interpreter:
    shell = BareShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    interpreter = Interpreter(shell)
    interpreter.load([f"import {name}" for name in (*_ALWAYS_USED, *libraries)])
    interpreter.answer(pickle.dumps(("", "cell", _WARM_UP)))
    del shell.user_ns["np"]
    gc.freeze()  # A collection would touch, and so copy, every page that a fork shares.
    return interpreter


def _serve(
    grader: socket.socket,
    workplace: str,
    copies: dict[int, Path],
    confinement: Confinement,
    interpreter: Interpreter,
) -> None:
    """A message with a channel asks for a new copy; one with only a process id ends that copy."""
    while True:
        message, channels, *_ = socket.recv_fds(grader, MAX_MESSAGE, 1)
        if not message:
            return
        if not channels:
            _end(int(message))
            _remove(copies.pop(int(message)))
            continue
        scratch = Path(mkdtemp(dir=workplace))
        if (pid := os.fork()) == 0:
            _be_a_copy(channels[0], scratch, confinement, interpreter)
        copies[pid] = scratch
        os.close(channels[0])
        grader.send(json.dumps([pid, str(scratch)]).encode())


def _be_a_copy(
    channel: int, scratch: Path, confinement: Confinement, interpreter: Interpreter
) -> NoReturn:
    try:
        confinement.enter(scratch)
        nowhere = os.open(os.devnull, os.O_RDWR)
        for standard in (0, 1, 2):
            os.dup2(nowhere, standard)
        os.set_inheritable(channel, False)
        os.write(channel, b"!")
        sys.path.append(str(scratch))
        requests, pid = Connection(channel), os.getpid()
        with os.fdopen(channel, "wb", closefd=False) as replies:
            while True:
                reply = interpreter.answer(requests.recv_bytes())
                if os.getpid() != pid:
                    break  # The student's code forked, and only one of us may reply.
                signal.alarm(0)
                replies.write(reply + b"\n")
                replies.flush()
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
        subprocess.run(["chmod", "-R", "u+rwx", folder])
        subprocess.run(["rm", "-rf", folder])


if __name__ == "__main__":
    main(*json.loads(sys.argv[1]))
