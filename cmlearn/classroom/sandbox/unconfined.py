"""No sandbox: an ordinary Python for each notebook, which works everywhere and prevents nothing."""

import os
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from cmlearn.classroom.sandbox import ENVIRONMENT, Sandbox
from cmlearn.classroom.sandbox.piped import PipedProcess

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

    def launch(self, imports: Sequence[str]) -> PipedProcess:
        command = [sys.executable, "-P", "-m", __name__, str(os.getpid())]
        return PipedProcess(command, self._folder.name, self._environment)

    def prepare(self) -> None:
        """Nothing to find out. A Windows launcher that is killed at once can strand its child."""

    def close(self) -> None:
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
