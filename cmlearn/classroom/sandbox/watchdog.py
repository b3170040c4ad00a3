"""Limits on time and memory, applied from outside the student's process."""

import sys
from contextlib import suppress
from typing import NamedTuple

import psutil

TICK_SECONDS = 0.05
_QUEUEING_RATE = 0.005  # Next to nothing, so that even a process stuck on a disk is ended at last.


class Limits(NamedTuple):
    seconds: float
    megabytes: int

    @property
    def memory_bytes(self) -> int:
        return self.megabytes * 2**20


class Stopped(Exception):
    """The process is of no further use. The message tells the student why."""


class Crashed(Stopped):
    def __init__(self) -> None:
        super().__init__("It made Python crash or exit.")


class Usage(NamedTuple):
    cpu_seconds: float
    memory_bytes: int
    written_bytes: int
    queueing: bool


class Watchdog:
    """Counts the time spent computing or sleeping, but not the time spent queueing for its turn."""

    def __init__(self, pid: int, limits: Limits) -> None:
        self._pid = pid
        self._limits = limits
        self._last: Usage | None = None
        self.seconds = 0.0

    def look(self) -> None:
        """Called once a tick while a reply is awaited."""
        usage = self._usage()
        if self._last:
            computed = max(0.0, usage.cpu_seconds - self._last.cpu_seconds)
            self.seconds += computed or TICK_SECONDS * (_QUEUEING_RATE if usage.queueing else 1)
        self._last = usage
        if usage.memory_bytes > self._limits.memory_bytes:
            raise self.out_of_memory()
        if usage.written_bytes > self._limits.memory_bytes:
            raise Stopped(f"It was stopped for writing more than {self._limits.megabytes} MB.")
        if self.seconds > self._limits.seconds:
            raise Stopped(f"It was stopped after {self._limits.seconds:g} s.")

    def look_last(self) -> None:
        """Memory that a slow step still holds is blamed on that step, and not on the next."""
        if self._last and self._usage().memory_bytes > self._limits.memory_bytes:
            raise self.out_of_memory()

    def out_of_memory(self) -> Stopped:
        return Stopped(f"It was stopped for using more than {self._limits.megabytes} MB of memory.")

    def _usage(self) -> Usage:
        try:
            head = psutil.Process(self._pid)
            if head.status() == psutil.STATUS_ZOMBIE:
                raise Crashed()
            family = [head, *head.children(recursive=True)]
        except psutil.Error:
            raise Crashed() from None
        members = []
        for process in family:
            with suppress(psutil.Error):
                members.append(_usage_of(process))
        if not members:
            raise Crashed()
        cpu, memory, written, queueing = zip(*members, strict=True)
        return Usage(sum(cpu), sum(memory), sum(written), any(queueing))


def _usage_of(process: psutil.Process) -> Usage:
    with process.oneshot():
        cpu, memory = sum(process.cpu_times()[:4]), process.memory_info().rss
    if sys.platform != "linux":  # Only Linux tells a sleeper from a process in the queue.
        return Usage(cpu, memory, 0, False)
    written = process.io_counters().write_chars if hasattr(process, "io_counters") else 0
    return Usage(cpu, memory, written, any(_is_queueing(t.id) for t in process.threads()))


def _is_queueing(thread: int) -> bool:
    with suppress(psutil.Error):
        return psutil.Process(thread).status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
    return False
