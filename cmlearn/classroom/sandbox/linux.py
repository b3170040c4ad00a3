"""The Linux sandbox: each process is forked from a warm template, and then confines itself."""

import json
import os
import re
import shutil
import signal
import site
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from cmlearn.classroom.sandbox import (
    ENVIRONMENT,
    MAX_REPLY_BYTES,
    Crashed,
    Limits,
    MachineFault,
    NoConfinement,
    Sandbox,
    Stopped,
)

PLATFORM = sys.platform
_CHUNK = 2**16
_SLOW_LIBRARIES = ("matplotlib.pyplot", "pandas", "scipy.stats", "seaborn", "sklearn.metrics")
_SLOW_IMPORT = re.compile(rf"\w+ ({'|'.join(name.split('.')[0] for name in _SLOW_LIBRARIES)})\b")
_spare: list["_Template"] = []


@contextmanager
def head_start() -> Iterator[None]:
    """Warm up a template on another core, while the grader is still loading."""
    if PLATFORM == "linux":
        with suppress(OSError):  # The sandbox will meet the same fault, and report it.
            _spare.append(_Template(()))
    try:
        yield
    finally:
        while _spare:
            _spare.pop().close()


class LinuxSandbox(Sandbox):
    """Notebooks that use a slow library share a second template, so the rest fork a small one."""

    def __init__(self, private: Sequence[Path], limits: Limits) -> None:
        self._settings = (list(map(str, private)), limits.memory_bytes)
        self._templates: dict[tuple[str, ...], _Template] = {}
        self._lock = threading.Lock()
        self._closed = False

    def launch(self, imports: Sequence[str]) -> "_Fork":
        if PLATFORM != "linux":
            raise NoConfinement("it does not run Linux")
        libraries = _SLOW_LIBRARIES if any(map(_SLOW_IMPORT.match, imports)) else ()
        with suppress(MachineFault):  # If the template has been killed, a new one may do.
            return _Fork(self._template(libraries))
        return _Fork(self._template(libraries))

    def _template(self, libraries: tuple[str, ...]) -> "_Template":
        with self._lock:
            if self._closed:
                raise RuntimeError("Grading has been interrupted.")
            if libraries not in self._templates or self._templates[libraries].closed:
                template = _spare.pop() if _spare and not libraries else _Template(libraries)
                template.configure(*self._settings)
                self._templates[libraries] = template
            return self._templates[libraries]

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for template in self._templates.values():
            template.close()


class _Template:
    def __init__(self, libraries: Sequence[str]) -> None:
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._lock = threading.Lock()
        self._complaint = ""
        self.closed = False
        with theirs:
            self._folder = tempfile.mkdtemp(prefix="cmlearn-")
            guest = ["-m", f"{__package__}.guest.template", json.dumps([self._folder, libraries])]
            self._process = subprocess.Popen(
                [sys.executable, "-P", *guest],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                env=_bare_environment(self._folder),
                cwd="/",
                start_new_session=True,
            )

    def configure(self, private: list[str], memory_bytes: int) -> None:
        with suppress(OSError):  # It has died, and `fork` will say why.
            self._socket.send(json.dumps([private, memory_bytes]).encode())

    def fork(self, channel: socket.socket) -> tuple[int, str]:
        with self._lock, suppress(OSError):
            socket.send_fds(self._socket, [b"fork"], [channel.fileno()])
            if reply := self._socket.recv(_CHUNK):
                return json.loads(reply)
        raise self.failure()

    def end(self, pid: int) -> None:
        try:
            self._socket.send(str(pid).encode())
        except OSError:  # The fork has died with its template, but its children have not.
            with suppress(OSError):
                os.killpg(pid, signal.SIGKILL)

    def failure(self) -> Exception:
        self.close()
        lacking = self._process.returncode == os.EX_UNAVAILABLE
        return (NoConfinement if lacking else MachineFault)(self._complaint)

    def close(self) -> None:
        with self._lock:
            if not self.closed:
                self._socket.shutdown(socket.SHUT_RDWR)
                lines = self._process.communicate()[1].decode(errors="replace").splitlines()
                self._complaint = lines[-1] if lines else "The sandbox was killed."
                self._socket.close()
                shutil.rmtree(self._folder, ignore_errors=True)
                self.closed = True


class _Fork:
    overhead_bytes, slowness = 0, 1

    def __init__(self, template: _Template) -> None:
        self._template = template
        self._socket, theirs = socket.socketpair()
        try:
            with theirs:
                self.pid, scratch = template.fork(theirs)
            if not self._socket.recv(1):  # It says one thing as soon as it is confined.
                raise template.failure()
        except BaseException:
            self._socket.close()
            raise
        self.scratch = Path(scratch)
        self._unsent = memoryview(b"")
        self._received = bytearray()

    def send(self, request: bytes) -> None:
        self._unsent = memoryview(request)

    def receive(self, seconds: float) -> bytes | None:
        """It soon returns, even if the process stops reading or trails off."""
        self._socket.settimeout(seconds)
        try:
            while self._unsent:
                self._unsent = self._unsent[self._socket.send(self._unsent) :]
            while chunk := self._socket.recv(_CHUNK):
                self._received += chunk
                if len(self._received) > MAX_REPLY_BYTES:
                    raise Stopped("It gave back far more than was asked for.")
                if chunk.endswith(b"\n"):
                    reply, self._received = bytes(self._received), bytearray()
                    return reply
                if len(chunk) < _CHUNK:
                    return None
        except TimeoutError:
            return None
        except ConnectionError:
            pass
        raise Crashed

    def was_killed(self) -> bool:
        """Its own code can send no signal, and its status stays until the template collects it."""
        try:
            status = int(Path(f"/proc/{self.pid}/stat").read_bytes().split()[-1])
        except (FileNotFoundError, ProcessLookupError):
            return True
        return status in (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP)

    def close(self) -> None:
        self._socket.close()
        self._template.end(self.pid)


def _bare_environment(folder: str) -> dict[str, str]:
    """Made afresh, so that nothing of the instructor's is in it."""
    return {
        **ENVIRONMENT,
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
        "PYTHONUSERBASE": site.getuserbase(),
        "HOME": folder,
        "TMPDIR": folder,
        "LANG": "C.UTF-8",
        "USER": "student",
    }
