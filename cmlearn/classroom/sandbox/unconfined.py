"""No sandbox: an ordinary Python for each notebook, which works everywhere and prevents nothing."""

import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from cmlearn.classroom.sandbox import ENVIRONMENT, MAX_REPLY_BYTES, Crashed, Sandbox

_INSTALLERS = """pip pip3 pipx uv poetry pipenv conda mamba micromamba
    sudo apt apt-get dnf brew choco winget npm"""
_INSTALL_NOTHING = "Nothing is installed during grading."
# For an installer that is called by its full path, and so misses its stand-in.
_DRY_RUN = {f"{name}_DRY_RUN": "true" for name in ("PIP", "CONDA", "MAMBA")} | {"UV_OFFLINE": "1"}


class NoSandbox(Sandbox):
    def __init__(self) -> None:
        self._folder = TemporaryDirectory(prefix="cmlearn-", ignore_cleanup_errors=True)
        self._environment = {**os.environ, **ENVIRONMENT, **_DRY_RUN}
        stand_ins = Path(self._folder.name)
        for name in _INSTALLERS.split():
            (stand_ins / name).write_text(f"#!/bin/sh\necho {_INSTALL_NOTHING}\n")
            (stand_ins / name).chmod(0o700)
            (stand_ins / f"{name}.bat").write_text(f"@echo {_INSTALL_NOTHING}\n")
            (stand_ins / f"{name}.py").write_text(f"main = print\nprint({_INSTALL_NOTHING!r})\n")
        for path in ("PATH", "PYTHONPATH"):
            usual = filter(None, [self._environment.get(path)])
            self._environment[path] = os.pathsep.join([str(stand_ins), *usual])

    def launch(self, imports: Sequence[str]) -> "_Python":
        return _Python(self._folder.name, self._environment)

    def close(self) -> None:
        self._folder.cleanup()


class _Python:
    def __init__(self, parent: str, environment: dict[str, str]) -> None:
        self._folder = TemporaryDirectory(dir=parent, ignore_cleanup_errors=True)
        self.scratch = Path(self._folder.name)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=self.scratch,
            env=environment,
            start_new_session=True,
        )
        self.pid = self._process.pid
        self._talker = ThreadPoolExecutor(1)  # Windows cannot wait on a pipe for a limited time.

    def send(self, request: bytes) -> None:
        self._reply = self._talker.submit(self._exchange, request)

    def _exchange(self, request: bytes) -> bytes:
        assert self._process.stdin and self._process.stdout
        with suppress(OSError):
            self._process.stdin.write(request)
            self._process.stdin.flush()
        return self._process.stdout.readline(MAX_REPLY_BYTES)

    def receive(self, seconds: float) -> bytes | None:
        with suppress(TimeoutError):
            if reply := self._reply.result(seconds):
                return reply
            raise Crashed
        return None

    def was_killed(self) -> bool:
        with suppress(subprocess.TimeoutExpired):
            return -self._process.wait(1) in (1, 9, 15)  # SIGHUP, SIGKILL and SIGTERM
        return False

    def close(self) -> None:
        with suppress(psutil.Error):
            for child in psutil.Process(self.pid).children(recursive=True):
                child.kill()
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self.pid, 9)  # An orphan is no longer among the children.
        with suppress(OSError), self._process:
            self._process.kill()
        self._talker.shutdown()
        self._folder.cleanup()


def _be_the_guest(grader: int) -> None:
    from cmlearn.classroom.sandbox.guest.interpreter import Interpreter

    def end_with_the_grader() -> None:
        psutil.Process(grader).wait()
        os._exit(0)

    threading.Thread(target=end_with_the_grader, daemon=True).start()
    Interpreter().serve(os.dup(0), os.dup(1))


if __name__ == "__main__":
    _be_the_guest(int(sys.argv[1]))
