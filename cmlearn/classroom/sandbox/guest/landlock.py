"""Landlock: the files that a process and its children may open. See `man 7 landlock`."""

import os
import struct
from collections.abc import Iterable
from pathlib import Path

from cmlearn.classroom.sandbox.guest.libc import call

# These numbers are the same on every architecture.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1

_EXECUTE, _WRITE_FILE, _READ_FILE, _LIST = 1 << 0, 1 << 1, 1 << 2, 1 << 3
_RIGHTS_BY_VERSION = {1: 13, 2: 14}  # Later versions know at least 15.


def version() -> int:
    """Raises OSError where the kernel has no Landlock."""
    return call("syscall", _CREATE_RULESET, None, 0, _ASK_VERSION)


def restrict(readable: Iterable[str], listable: Iterable[str], writable: Path) -> None:
    everything = (1 << _RIGHTS_BY_VERSION.get(version(), 15)) - 1
    ruleset = call("syscall", _CREATE_RULESET, struct.pack("Q", everything), 8, 0)
    for path in readable:
        _allow(ruleset, path, _READ_FILE | _EXECUTE)
    for path in listable:
        _allow(ruleset, path, _LIST)
    _allow(ruleset, os.devnull, _READ_FILE | _WRITE_FILE)
    _allow(ruleset, writable, everything)
    call("syscall", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _allow(ruleset: int, path: str | Path, rights: int) -> None:
    try:
        target = os.open(path, os.O_PATH)
    except OSError:
        return  # What cannot be found stays forbidden.
    call("syscall", _ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights, target), 0)
    os.close(target)
