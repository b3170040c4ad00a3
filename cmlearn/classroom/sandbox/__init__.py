"""What confined and unconfined processes have in common."""

import site
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from cmlearn.classroom.sandbox.guest.readable import PACKAGE
from cmlearn.errors import UserError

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


class NoConfinement(UserError):
    def __init__(self, reason: str) -> None:
        super().__init__(
            f"Students' code cannot be confined on this computer ({reason}), so it was not run.\n"
            "There are two ways forward:\n"
            "  1. Grade on Linux 5.13 or later with Landlock and libseccomp, as current Ubuntu,\n"
            "     Debian and Fedora have. A virtual machine will do.\n"
            "  2. Add --unconfined to `cmlearn course grade` (for the formgrader, set\n"
            "     c.Grading.unconfined = True in nbgrader_config.py). Students' code can then\n"
            "     read, change and send anything that you can."
        )


class Process(Protocol):
    """A Python with an interpreter from `cmlearn.classroom.sandbox.guest` in it."""

    pid: int
    scratch: Path

    def send(self, request: bytes) -> None: ...

    def receive(self, seconds: float) -> bytes | None:
        """The reply, or None if it is not all there yet. Raises `Stopped` if it never will be."""

    def close(self) -> None: ...


class Sandbox(Protocol):
    def prepare(self) -> None:
        """Raises `UserError` if no process can be launched."""

    def launch(self, imports: Sequence[str]) -> Process:
        """`imports` are the statements that it will run, in case that helps."""

    def close(self) -> None: ...
