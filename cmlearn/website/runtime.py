"""A Pyodide distribution that holds our wheels and no others, so that it needs no other host."""

import json
import shutil
import tarfile
from pathlib import Path

import pooch
from packaging.utils import parse_wheel_filename

_LOCK = "pyodide-lock.json"
_FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip", _LOCK)


def assemble(folder: Path, archive: Path, wheels: list[Path]) -> list[str]:
    """Gives the packages' names. A kernel loads them all at once, so the lock lists no needs."""
    folder.mkdir(parents=True)
    with tarfile.open(archive) as npm_package:
        members = [npm_package.getmember(f"package/{name}") for name in _FILES]
        npm_package.extractall(folder, map(_flattened, members), filter="data")
    packages = dict(_add(wheel, folder) for wheel in wheels)
    lock = json.loads((folder / _LOCK).read_bytes()) | {"packages": packages}
    (folder / _LOCK).write_text(json.dumps(lock, indent=1), encoding="utf-8")
    return list(packages)


def _flattened(member: tarfile.TarInfo) -> tarfile.TarInfo:
    return member.replace(name=Path(member.name).name)


def _add(wheel: Path, folder: Path) -> tuple[str, dict[str, object]]:
    name, version, *_ = parse_wheel_filename(wheel.name)
    digest = pooch.file_hash(wheel)
    # After a new build, a wheel of the same name from a browser's cache would fail its check.
    served = Path(digest[:12], wheel.name)
    (folder / served.parent).mkdir()
    shutil.copyfile(wheel, folder / served)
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
