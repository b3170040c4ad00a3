"""A `Process` that is spoken to on its standard input and output, as any system allows."""

import os
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from cmlearn.classroom.sandbox import MAX_REPLY_BYTES, Crashed


class PipedProcess:
    overhead_bytes, slowness = 0, 1

    def __init__(
        self,
        command: Sequence[str],
        parent: str,
        environment: dict[str, str],
        cwd: Path | None = None,
    ) -> None:
        self._folder = TemporaryDirectory(dir=parent, ignore_cleanup_errors=True)
        self.scratch = Path(self._folder.name)
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=cwd or self.scratch,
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
