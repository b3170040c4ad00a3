"""What student code may read: Python, the system's libraries, and cmlearn without its answers."""

import os
import site
import sys
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cmlearn.bundled import DATA
from cmlearn.classroom.sandbox import PACKAGE

# The parts of cmlearn that hold no answers. Whatever is added or moved is hidden until it is here.
_OPEN_PARTS = """
    __init__ bundled checking datasets drawing errors figures files metrics pages reporting
    syllabus tables widgets
"""
ESSENTIAL = (os.__file__, np.__file__, PACKAGE / "__init__.py", DATA)
_IN_A_PREFIX = ("bin", "lib", "lib64", "libexec", "pyvenv.cfg")
_SYSTEM = """
    /bin /lib /lib64 /usr/share/fonts /usr/share/zoneinfo /usr/share/locale /usr/share/matplotlib
    /etc/ld.so.cache /etc/localtime /etc/mime.types /etc/fonts /etc/matplotlibrc
    /dev/zero /dev/urandom /proc/cpuinfo /proc/meminfo /sys/devices/system/cpu /sys/fs/cgroup
"""


class Access(NamedTuple):
    readable: list[str]
    listable: list[str]
    roots: list[str]  # The few paths that hold all that is readable, and some that is not.


def open_parts() -> list[Path]:
    return [part for part in PACKAGE.iterdir() if part.stem in _OPEN_PARTS.split()]


def access(private: Collection[Path]) -> Access:
    """Nothing in a `private` folder can be read, but for a Python that is installed there."""
    private = [path.resolve() for path in private]
    prefixes = {sys.prefix, sys.base_prefix, "/usr"}
    roots = _resolved(
        *(Path(prefix, part) for prefix in prefixes for part in _IN_A_PREFIX),
        *map(Path, [*_SYSTEM.split(), *site.getsitepackages(), site.getusersitepackages()]),
        *open_parts(),
        DATA,
    )
    hidden = [*private, PACKAGE, *_other_copies(prefixes)]
    listable = [root for root in [*roots, PACKAGE] if root.is_dir() and not _holds(root, private)]
    readable = [part for root in roots for part in _without(root, hidden)]
    return Access(list(map(str, readable)), list(map(str, listable)), list(map(str, roots)))


def _other_copies(prefixes: Collection[str]) -> list[Path]:
    """Another Python on this machine may have cmlearn too, masters and all."""
    pattern = "lib*/python*/*-packages/cmlearn"
    copies = [copy for prefix in prefixes for copy in Path(prefix).glob(pattern)]
    return _resolved(*copies, Path(site.getusersitepackages(), "cmlearn"))


def _resolved(*paths: Path) -> list[Path]:
    return sorted({path.resolve() for path in paths if path.exists()})


def _holds(folder: Path, paths: Collection[Path]) -> bool:
    return any(path.is_relative_to(folder) for path in paths)


def _without(path: Path, hidden: Collection[Path]) -> Iterator[Path]:
    """Landlock can only allow, so a folder that holds something hidden is allowed in pieces."""
    if not _holds(path, hidden):
        yield path
    elif path not in hidden:
        for part in path.iterdir():
            if not part.is_symlink():
                yield from _without(part, hidden)
