"""Confined processes, forked from a warm template."""

import json
import os
import re
import select
import site
import socket
import struct
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from cmlearn.classroom.sandbox import ENVIRONMENT, NoConfinement
from cmlearn.classroom.sandbox.watchdog import Crashed, Limits, Stopped

PLATFORM = sys.platform
MAX_REPLY_BYTES = 8 * 2**20
_CHUNK = 2**16
_SLOW_LIBRARIES = ("matplotlib.pyplot", "pandas", "scipy.stats", "seaborn", "sklearn.metrics")
_SLOW_IMPORT = re.compile(rf"\w+ ({'|'.join(name.split('.')[0] for name in _SLOW_LIBRARIES)})\b")


class LinuxSandbox:
    """Notebooks that use a slow library share a second template, so the rest fork a small one."""

    def __init__(self, course: Path, limits: Limits) -> None:
        self._settings = ([str(course), str(Path.home())], limits.memory_bytes)
        self._templates: dict[tuple[str, ...], _Template] = {}
        self._lock = threading.Lock()
        self._closed = False

    def prepare(self) -> None:
        self.launch(()).close()

    def launch(self, imports: Sequence[str]) -> "_Copy":
        if PLATFORM != "linux":
            raise NoConfinement("it does not run Linux")
        libraries = _SLOW_LIBRARIES if any(map(_SLOW_IMPORT.match, imports)) else ()
        with self._lock:
            if self._closed:
                raise RuntimeError("Grading has been interrupted.")
            if libraries not in self._templates:
                self._templates[libraries] = _Template(json.dumps([*self._settings, libraries]))
        return _Copy(self._templates[libraries])

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for template in self._templates.values():
            template.close()


class _Template:
    def __init__(self, settings: str) -> None:
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._complaints = tempfile.TemporaryFile()  # noqa: SIM115
        self._lock = threading.Lock()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "cmlearn.classroom.sandbox.guest.template", settings],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=self._complaints,
                env=_bare_environment(),
                cwd="/",
                start_new_session=True,
            )

    def fork(self, channel: socket.socket) -> tuple[int, str]:
        with self._lock, suppress(ConnectionError):
            socket.send_fds(self._socket, [b"fork"], [channel.fileno()])
            if reply := self._socket.recv(_CHUNK):
                return json.loads(reply)
        raise self.failure()

    def end(self, pid: int) -> None:
        with suppress(OSError):
            self._socket.send(str(pid).encode())

    def failure(self) -> NoConfinement:
        self._complaints.seek(0)
        lines = self._complaints.read().decode(errors="replace").splitlines()
        return NoConfinement(lines[-1] if lines else "the sandbox was ended")

    def close(self) -> None:
        self._socket.shutdown(socket.SHUT_RDWR)
        self._process.wait()
        self._socket.close()
        self._complaints.close()


class _Copy:
    def __init__(self, template: _Template) -> None:
        self._template = template
        self._socket, theirs = socket.socketpair()
        with theirs:
            self.pid, scratch = template.fork(theirs)
        self.scratch = Path(scratch)
        if not self._socket.recv(1):  # It says one thing as soon as it is confined.
            raise template.failure()
        self._unsent = memoryview(b"")
        self._received = bytearray()
        self._socket.setblocking(False)

    def send(self, request: bytes) -> None:
        self._unsent = memoryview(struct.pack("!i", len(request)) + request)

    def receive(self, seconds: float) -> bytes | None:
        """Never blocks for longer, even on a process that stops reading or trails off."""
        try:
            while self._exchange(seconds):
                if self._received.endswith(b"\n"):
                    reply, self._received = bytes(self._received), bytearray()
                    return reply
        except (ConnectionError, EOFError):
            raise Crashed from None
        return None

    def _exchange(self, seconds: float) -> bool:
        """Whether there is reason to try again at once."""
        writing = [self._socket] if self._unsent else []
        readable, writable, _ = select.select([self._socket], writing, [], seconds)
        if writable:
            self._unsent = self._unsent[self._socket.send(self._unsent) :]
        if not readable:
            return bool(writable)
        if not (chunk := self._socket.recv(_CHUNK)):
            raise EOFError
        self._received += chunk
        if len(self._received) > MAX_REPLY_BYTES:
            raise Stopped("It gave back far more than was asked for.")
        return len(chunk) == _CHUNK or chunk.endswith(b"\n")

    def close(self) -> None:
        self._socket.close()
        self._template.end(self.pid)


def _bare_environment() -> dict[str, str]:
    """Made afresh, so that nothing of the instructor's is in it."""
    return {
        **ENVIRONMENT,
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
        "PYTHONUSERBASE": site.getuserbase(),
        "TMPDIR": tempfile.gettempdir(),
        "LANG": "C.UTF-8",
        "USER": "student",
    }
