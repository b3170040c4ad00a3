"""Ordinary Jupyter kernels, which work everywhere and prevent nothing."""

import ast
import os
import queue
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

import psutil
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

from cmlearn.classroom.sandbox import ENVIRONMENT
from cmlearn.classroom.sandbox.watchdog import Crashed

_START_SECONDS = 300
_ASK = "__import__('cmlearn.classroom.sandbox.guest.kernel', fromlist=['answer']).answer({!r})"


class Kernels:
    def prepare(self) -> None:
        """Any computer can start a kernel."""

    def launch(self, imports: Sequence[str]) -> "_Kernel":
        return _Kernel()

    def close(self) -> None:
        """Each kernel has ended with its submission."""


class _Kernel:
    def __init__(self) -> None:
        self._folder = TemporaryDirectory(prefix="cmlearn-", ignore_cleanup_errors=True)
        self.scratch = Path(self._folder.name)
        # With no folders to search, the only kernel is that of the Python we are running in.
        self._manager = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
        self._manager.start_kernel(
            cwd=str(self.scratch),
            env={**os.environ, **ENVIRONMENT},
            extra_arguments=["--HistoryManager.enabled=False"],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self.pid = cast(Any, self._manager.provisioner).pid
        self._client = self._manager.client()
        self._client.start_channels(stdin=False, hb=False, control=False)
        self._client.wait_for_ready(_START_SECONDS)

    def send(self, request: bytes) -> None:
        question = {"reply": _ASK.format(request)}
        self._client.execute("", silent=True, allow_stdin=False, user_expressions=question)

    def receive(self, seconds: float) -> bytes | None:
        try:
            message = self._client.get_shell_msg(timeout=seconds)
        except queue.Empty:
            if not self._manager.is_alive():
                raise Crashed() from None
            return None
        if message["msg_type"] != "execute_reply":
            return None
        try:
            shown = message["content"]["user_expressions"]["reply"]["data"]["text/plain"]
            return ast.literal_eval(shown).encode()
        except (KeyError, ValueError, SyntaxError):
            raise Crashed() from None

    def close(self) -> None:
        with suppress(psutil.Error):
            for child in psutil.Process(self.pid).children(recursive=True):
                child.kill()
        self._client.stop_channels()
        self._manager.shutdown_kernel(now=True)
        self._folder.cleanup()
