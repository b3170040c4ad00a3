"""Where students' code runs. This module is the interface that every sandbox has.

A sandbox launches processes, each with a `guest.interpreter.Interpreter` in it, and carries bytes
to and from them. Everything else is shared: `session` makes the requests and applies the limits.
"""

import errno
import os
import re
import site
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

import cmlearn
from cmlearn.errors import UserError

PACKAGE = Path(cmlearn.__file__).resolve().parent
MAX_REPLY_BYTES = 8 * 2**20
WASM_SLOWNESS = 10  # Loops and calls of NumPy take about this many times as long there.
NO_THREADS = "The WebAssembly sandbox has no threads."
TOO_NARROW = "A number was too large for the 32-bit integers of the WebAssembly sandbox."

# The same wherever code runs, so that a score can be repeated.
ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "JOBLIB_MULTIPROCESSING": "0",
    "POLARS_MAX_THREADS": "1",
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "NBGRADER_EXECUTION": "autograde",
    "PIP_NO_INDEX": "1",
}
if PACKAGE.parent not in (Path(folder).resolve() for folder in site.getsitepackages()):
    ENVIRONMENT["PYTHONPATH"] = str(PACKAGE.parent)

# How the system says that it has run short of something, or that a disk is failing.
_SHORTAGES = ("ENOSPC", "EDQUOT", "EFBIG", "EROFS", "EIO", "EMFILE", "ENFILE", "ENOMEM", "EAGAIN")
_IN_WORDS = [os.strerror(getattr(errno, name)) for name in _SHORTAGES]
MACHINE_ERROR = re.compile(
    # Windows has no words for a quota.
    "|".join(re.escape(words) for words in _IN_WORDS if words != "Unknown error")
    # Python and NumPy have words of their own.
    + r"|can't start new thread|No usable temporary directory|requested and \d{1,12} written"
)


class Limits(NamedTuple):
    seconds: float
    megabytes: int

    @property
    def memory_bytes(self) -> int:
        return self.megabytes * 2**20


class Stopped(Exception):
    """The process is of no further use. The message tells the student why."""


class Crashed(Stopped):
    def __init__(self, message: str = "It made Python crash or exit.") -> None:
        super().__init__(message)


class MachineFault(UserError):
    def __init__(self, cause: object) -> None:
        super().__init__(
            f"Grading was stopped by a fault of this computer: {cause}\n"
            "No score has been lowered. Remove the cause and run the command again."
        )


class NoConfinement(UserError):
    def __init__(self, reason: str) -> None:
        super().__init__(
            f"Students' code cannot be confined by Landlock here ({reason}), so it was not run.\n"
            'Add --sandbox wasm to `cmlearn course grade`, or set c.Grading.sandbox = "auto"\n'
            "in nbgrader_config.py. The WebAssembly sandbox does not need Landlock."
        )


class Process(Protocol):
    pid: int
    scratch: Path  # its working folder, which is new and ends with it
    overhead_bytes: int  # the memory that its sandbox takes, which does not count as the student's
    slowness: int  # how many seconds of computing count as one

    def send(self, request: bytes) -> None: ...

    def receive(self, seconds: float) -> bytes | None:
        """The reply, or None if it is not all there yet. Raises `Stopped` if it never will be."""

    def was_killed(self) -> bool:
        """Of one that has crashed: whether that was the doing of something other than its code."""

    def close(self) -> None: ...


class Sandbox(Protocol):
    """Several threads may use one at once."""

    def launch(self, imports: Sequence[str]) -> Process:
        """`imports` are the statements that it will run, in case that helps.

        Raises `NoConfinement` if this computer never could, and `MachineFault` if it cannot now.
        """

    def prepare(self) -> None:
        """Find out now whether `launch` works."""
        self.launch(()).close()

    def close(self) -> None: ...
