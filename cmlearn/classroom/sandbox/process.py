"""What confined and unconfined processes have in common."""

import site
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from cmlearn.classroom.sandbox.guest.readable import PACKAGE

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


class Process(Protocol):
    """A Python with an interpreter from `cmlearn.classroom.sandbox.guest` in it."""

    pid: int
    scratch: Path

    def send(self, request: bytes) -> None: ...

    def receive(self, seconds: float) -> bytes | None:
        """The reply, or None if it is not all there yet. Raises `Stopped` if it never will be."""

    def close(self) -> None: ...


class Launcher(Protocol):
    def prepare(self) -> None:
        """Raises `UserError` if no process can be launched."""

    def launch(self, imports: Sequence[str]) -> Process:
        """`imports` are the statements that it will run, in case that helps."""

    def close(self) -> None: ...
