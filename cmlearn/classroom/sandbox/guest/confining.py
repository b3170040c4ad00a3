"""Give up, for good, everything that a student's code must not have."""

import os
import resource
import signal
import struct
import tempfile
from pathlib import Path

from cmlearn.classroom.sandbox.guest import landlock, syscalls
from cmlearn.classroom.sandbox.guest.libc import call, prctl
from cmlearn.classroom.sandbox.guest.readable import access

MAX_FILE_BYTES = 200 * 2**20
_MAX_NEW_TASKS = 500
_DIE_WITH_PARENT, _ADOPT_ORPHANS, _NO_NEW_PRIVILEGES = 1, 36, 38
_CAPABILITIES_VERSION = 0x2008_0522


class Confinement:
    """Worked out once; then each fork enters it."""

    def __init__(self, private: list[Path], memory_bytes: int) -> None:
        landlock.version()
        self._access = access(private)
        self._filter = syscalls.compile_filter()
        self._memory_bytes = memory_bytes

    def enter(self, scratch: Path) -> None:
        os.setsid()
        prctl(_DIE_WITH_PARENT, signal.SIGKILL)
        prctl(_ADOPT_ORPHANS, 1)  # so that the watchdog finds every descendant
        os.chdir(scratch)
        os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(scratch)
        self._limit_resources()
        call("capset", struct.pack("Ii", _CAPABILITIES_VERSION, 0), bytes(24))
        prctl(_NO_NEW_PRIVILEGES, 1)
        landlock.restrict([*self._access.readable, "/proc/self"], self._access.listable, scratch)
        syscalls.install(self._filter)

    def _limit_resources(self) -> None:
        """Backstops for what could happen between two of the watchdog's looks."""
        tasks = int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2])
        limits = {
            resource.RLIMIT_DATA: 2 * self._memory_bytes,
            resource.RLIMIT_FSIZE: MAX_FILE_BYTES,
            resource.RLIMIT_NPROC: tasks + _MAX_NEW_TASKS,
            resource.RLIMIT_CORE: 0,
        }
        for kind, wanted in limits.items():
            ceiling = resource.getrlimit(kind)[1]
            limit = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
            resource.setrlimit(kind, (limit, limit))
