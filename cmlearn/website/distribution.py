"""A Pyodide distribution of our own, trimmed and compiled so that a kernel starts quickly."""

import json
import re
import tarfile
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from deno import find_deno_bin
from packaging.utils import parse_wheel_filename

from cmlearn import runtime
from cmlearn.website.course_wheel import zipped

_LOCK, _STDLIB = "pyodide-lock.json", "python_stdlib.zip"
_FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", _STDLIB, _LOCK)
_COMPILER = Path(__file__).with_name("bytecode.js")
# Tests, type stubs, C and Fortran tools, the page's JavaScript, and lexers for other languages.
_NEVER_RUN = re.compile(
    r"/tests/|\.(pyi|pxd|h|a)$|^numpy/f2py/|\.data/data/share/|^anywidget/.*\.(js|map)$"
    r"|^pygments/lexers/(?!(__init__|_mapping|python|special)\.py)"
)


def assemble(folder: Path, archive: Path, wheels: list[Path]) -> list[str]:
    """Gives the packages' names. A kernel loads them all at once, so the lock lists no needs."""
    folder.mkdir(parents=True)
    with tarfile.open(archive) as npm_package:
        for name in _FILES:
            packed = npm_package.extractfile(f"package/{name}")
            assert packed
            (folder / name).write_bytes(packed.read())
    packages = dict(_add(folder, wheel.name, _trimmed(wheel)) for wheel in wheels)
    _lock(folder, packages)

    compiled = _compile(folder)
    stdlib = _members(folder / _STDLIB)
    for name in [name for name in compiled if name.removesuffix("c") in stdlib]:
        del stdlib[name.removesuffix("c")]
        stdlib[name] = compiled.pop(name)
    (folder / _STDLIB).write_bytes(zipped(stdlib))
    compiled["bytecode-0.dist-info/METADATA"] = b"Name: bytecode\nVersion: 0\n"
    packages.update([_add(folder, "bytecode-0-py3-none-any.whl", compiled)])
    _lock(folder, packages)
    return list(packages)


def _members(archive: Path) -> dict[str, bytes]:
    with ZipFile(archive) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def _trimmed(wheel: Path) -> dict[str, bytes]:
    return {name: data for name, data in _members(wheel).items() if not _NEVER_RUN.search(name)}


def _add(folder: Path, file_name: str, members: Mapping[str, bytes]) -> tuple[str, object]:
    name, version, *_ = parse_wheel_filename(file_name)
    content = zipped(members)
    digest = sha256(content).hexdigest()
    # After a new build, a wheel of the same name from a browser's cache would fail its check.
    served = Path(digest[:12], file_name)
    (folder / served.parent).mkdir()
    (folder / served).write_bytes(content)
    return name, {
        "name": name,
        "version": str(version),
        "file_name": served.as_posix(),
        "sha256": digest,
        "package_type": "package",
        "install_dir": "site",
        "imports": [],
        "depends": [],
    }


def _lock(folder: Path, packages: Mapping[str, object]) -> None:
    lock = json.loads((folder / _LOCK).read_bytes()) | {"packages": packages}
    (folder / _LOCK).write_text(json.dumps(lock, indent=1), encoding="utf-8")


def _compile(folder: Path) -> dict[str, bytes]:
    """The .pyc file of each module that a lesson imports. Only Pyodide itself can write them."""
    with TemporaryDirectory() as scratch:
        compiled = Path(scratch, "compiled.zip")
        runtime.run(
            *(find_deno_bin(), "run", "--no-prompt", "--no-remote", "--no-npm", "--no-config"),
            *("--allow-read", "--allow-write", _COMPILER, folder, compiled),
            purpose="compile the browser's Python packages",
        )
        return _members(compiled)
