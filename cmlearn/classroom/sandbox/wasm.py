"""The WebAssembly sandbox: Pyodide, in a Deno that may read its own image and do nothing else."""

import json
import os
import pickle
import re
import shutil
import subprocess
import sys
import tarfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from zipfile import ZipFile

from deno import find_deno_bin

from cmlearn import runtime
from cmlearn.bundled import DATA, REFERENCE
from cmlearn.classroom.course import log
from cmlearn.classroom.sandbox import (
    ENVIRONMENT,
    PACKAGE,
    WASM_SLOWNESS,
    Limits,
    MachineFault,
    Sandbox,
)
from cmlearn.classroom.sandbox.guest.readable import open_parts
from cmlearn.classroom.sandbox.piped import PipedProcess

# A widget's JavaScript, under .data/, has paths that can pass Windows's limit of 260 characters.
_NEVER_RUN = re.compile(r"/tests/|\.data/")
_SCRIPT = Path(__file__).with_name("guest") / "pyodide.js"
# What the interpreter is made of. The Linux sandbox has the same in its memory.
_INTERPRETER = """
    __init__ notebooks/__init__ notebooks/parsing notebooks/syntax
    sandbox/__init__ sandbox/guest/__init__ sandbox/guest/interpreter sandbox/guest/wasm
    sandbox/guest/integers
"""
# The compiled modules that the snapshot has imported.
_EXTENSIONS = ("numpy/_core/_multiarray_umath.*", "numpy/linalg/_umath*.so", "numpy/random/*.so")
_NOTHING_ELSE = "--no-prompt --no-remote --no-npm --no-config --no-lock --no-code-cache"
_PAGE_BYTES, _MAX_PAGES = 2**16, 2**16
_UNUSED_SECONDS = 7 * 24 * 3600


class WasmSandbox(Sandbox):
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._lock = threading.Lock()
        self._keeper: subprocess.Popen[bytes] | None = None
        self._closed = False

    def launch(self, imports: Sequence[str]) -> PipedProcess:
        with self._lock:
            if self._closed:
                raise RuntimeError("Grading has been interrupted.")
            if not self._keeper:
                self._image, self._folder = _image(), mkdtemp(prefix="cmlearn-")
                self._keeper = subprocess.Popen(
                    [sys.executable, "-P", Path(__file__).with_name("keeper.py"), self._folder],
                    stdin=subprocess.PIPE,
                    bufsize=0,
                    start_new_session=True,
                )
            # A backstop for what could happen between two of the watchdog's looks.
            pages = min(2 * self._limits.memory_bytes // _PAGE_BYTES, _MAX_PAGES)
            # V8's optimiser would double the cost of starting, and run on the student's clock.
            flags = f"--v8-flags=--liftoff-only,--wasm-max-mem-pages={pages}"
            environment = _bare_environment(self._image)
            process = _Deno(_deno("serve", flags), self._folder, environment, self._image)
            try:
                assert self._keeper.stdin
                self._keeper.stdin.write(b"%d\n" % process.pid)
            except OSError:
                process.close()
                raise MachineFault("The sandbox was killed.") from None
            return process

    def close(self) -> None:
        with self._lock:
            if self._keeper and not self._closed:
                self._keeper.communicate()
            self._closed = True


class _Deno(PipedProcess):
    """It cannot open `scratch`. Whatever is put there moves to its own folder, in its memory."""

    overhead_bytes, slowness = 250 * 2**20, WASM_SLOWNESS

    def send(self, request: bytes) -> None:
        files = {}
        for path in [path for path in self.scratch.rglob("*") if path.is_file()]:
            files[path.relative_to(self.scratch).as_posix()] = path.read_bytes()
            path.unlink()
        super().send(pickle.dumps((files, request)))


def _deno(task: str, *options: str) -> list[str]:
    """To be run in the image. Deno would read a path with a comma in it as two paths."""
    inside = {name: value for name, value in ENVIRONMENT.items() if name != "PYTHONPATH"}
    return [
        *(find_deno_bin(), "run", *_NOTHING_ELSE.split(), "--allow-read=.", *options),
        *("start.js", task, json.dumps(inside)),
    ]


def _bare_environment(image: Path) -> dict[str, str]:
    """Deno keeps web storage without asking permission, so its folders are put inside a file."""
    folders = ("DENO_DIR", "TMPDIR", "TMP", "TEMP")
    return {
        **dict.fromkeys(folders, str(image / "start.js" / "nowhere")),
        **{name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ},
        "HOME": str(image),
        "NO_COLOR": "1",
        "DENO_NO_UPDATE_CHECK": "1",
        "DENO_NO_PACKAGE_JSON": "1",
    }


def _image() -> Path:
    """The folder of all that a process may read. It is built once for each version of cmlearn."""
    ours = _our_files()
    digest = sha256(f"{runtime.PYODIDE_SHA256} {runtime.PINS.read_bytes()!r}".encode())
    for name, path in sorted({**ours, "builder": Path(__file__)}.items()):
        digest.update(name.encode() + sha256(path.read_bytes()).digest())
    image = runtime.cache().resolve() / f"sandbox-{digest.hexdigest()[:16]}"
    if not image.exists():
        for old in image.parent.glob("sandbox-*"):
            with suppress(OSError):
                if time.time() - old.stat().st_mtime > _UNUSED_SECONDS:
                    shutil.rmtree(old)
        with TemporaryDirectory(prefix="sandbox-", dir=image.parent) as scratch:
            _build(draft := Path(scratch, "image"), ours)
            with suppress(OSError):  # Another grader may have finished first.
                draft.rename(image)
    os.utime(image)
    return image


def _our_files() -> dict[str, Path]:
    parts = [
        *open_parts(),
        *(PACKAGE / "classroom" / f"{name}.py" for name in _INTERPRETER.split()),
    ]
    files = {
        f"site-packages/cmlearn/{path.relative_to(PACKAGE).as_posix()}": path
        for part in parts
        for path in (part, *part.rglob("*"))
        if path.is_file() and path.suffix != ".pyc"
    }
    for path in filter(Path.is_file, DATA.rglob("*")):
        name = path.relative_to(REFERENCE.parents[1]).as_posix()
        files[f"site-packages/cmlearn/_bundled/{name}"] = path
    return files | {"start.js": _SCRIPT}


def _build(image: Path, ours: dict[str, Path]) -> None:
    pyodide, wheels, packages = runtime.pyodide(), runtime.wheels(), image / "site-packages"
    log.warning("Preparing the sandbox, which takes some seconds.")
    image.mkdir()
    with tarfile.open(pyodide) as archive:
        for member in archive:
            if content := archive.extractfile(member):
                (image / Path(member.name).name).write_bytes(content.read())
    for wheel in wheels:
        with ZipFile(wheel) as zipped:
            wanted = [name for name in zipped.namelist() if not _NEVER_RUN.search(name)]
            zipped.extractall(packages, wanted)
    for name, path in ours.items():
        (image / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, image / name)
    linked = (path for pattern in _EXTENSIONS for path in sorted(packages.glob(pattern)))
    names = (path.relative_to(packages).as_posix() for path in linked)
    (image / "extensions").write_text(" ".join(names), encoding="utf-8")
    command = _deno("snapshot", "--allow-write=.")  # No student's code runs in it.
    runtime.run(*command, purpose="prepare the sandbox", folder=image)
