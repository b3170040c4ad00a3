"""Pyodide and its wheels: downloads that are pinned by hash and cached."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pooch
from jupyter_builder.constants import JPBLD_NPM_URL
from tqdm import tqdm

from cmlearn.errors import UserError

# The release of jupyterlite-pyodide-kernel in pyproject.toml is made for this Pyodide.
PYODIDE_VERSION = "314.0.8"
PYODIDE_SHA256 = "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb"
PINS = Path(__file__).with_name("wheels.txt")
_BROWSER = ("--python-version=3.14", "--platform=pyemscripten_2026_0_wasm32", "--platform=win32")
_PYODIDE_BYTES, _WHEEL_BYTES = 6_490_000, 10_250_000  # for the progress bars
_LINES_SHOWN = 12


def pyodide() -> Path:
    """The runtime, as the npm registry packs it."""
    archive = cache() / f"pyodide-{PYODIDE_VERSION}.tgz"
    if archive.exists() and pooch.file_hash(archive) == PYODIDE_SHA256:
        return archive
    with _downloading("Pyodide", _PYODIDE_BYTES) as scratch:
        download = scratch / archive.name
        _fetch_pyodide(download)
        if pooch.file_hash(download) != PYODIDE_SHA256:
            raise UserError(
                f"The npm registry sent a {archive.name} with the wrong SHA-256, so it was not "
                "used. Try again, or use another registry."
            )
        return download.replace(archive)


def wheels() -> list[Path]:
    """The pinned wheels, from the index that pip is set to use."""
    wanted = re.findall(r"--hash=sha256:(\w+)", PINS.read_text(encoding="utf-8"))
    if not _cached_wheels().keys() >= set(wanted):
        with _downloading("Python packages", _WHEEL_BYTES) as scratch:
            run(
                *(sys.executable, "-m", "pip", "download", "--quiet"),
                *("--disable-pip-version-check", "--only-binary=:all:", *_BROWSER, "--no-deps"),
                *("--require-hashes", "--requirement", PINS, "--dest", cache()),
                purpose="download Pyodide's packages with pip",
                TMPDIR=str(scratch),
            )
    cached = _cached_wheels()
    return [cached[digest] for digest in wanted]


def run(*command: str | Path, purpose: str, folder: Path | None = None, **variables: str) -> None:
    """Run quietly. A failure says what was being done, and the program's last words."""
    done = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    )
    if done.returncode:
        last_words = "\n".join(done.stdout.strip().splitlines()[-_LINES_SHOWN:])
        raise UserError(f"Could not {purpose}:\n{last_words}")


def cache() -> Path:
    folder = pooch.os_cache("cmlearn")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def _downloading(what: str, size: int) -> Iterator[Path]:
    """A folder to download into, and a bar that follows its size, whichever program fills it."""

    def follow() -> None:
        while not done.wait(0.2):
            with suppress(OSError):  # A file has just been moved.
                found = sum(file.stat().st_size for file in scratch.rglob("*") if file.is_file())
                bar.update(max(0, min(found, size) - bar.n))

    done = threading.Event()
    with (
        tempfile.TemporaryDirectory(dir=cache(), ignore_cleanup_errors=True) as name,
        tqdm(None, f"Downloading {what}", size, unit="B", unit_scale=True, disable=None) as bar,
    ):
        scratch, follower = Path(name), threading.Thread(target=follow)
        follower.start()
        try:
            yield scratch
        finally:
            done.set()
            follower.join()
        bar.update(size - bar.n)


def _cached_wheels() -> dict[str, Path]:
    return {pooch.file_hash(wheel): wheel for wheel in cache().glob("*.whl")}


def _fetch_pyodide(target: Path) -> None:
    purpose = "download Pyodide from the npm registry"
    # Where npm is installed, only it knows all of its settings: mirror, proxy, credentials.
    if npm := shutil.which("npm"):
        options = ("--cache=.", "--logs-max=0", "--fetch-retries=1", "--no-update-notifier")
        package = f"pyodide@{PYODIDE_VERSION}"
        run(npm, "pack", package, *options, purpose=purpose, folder=target.parent)
        return
    registry = os.getenv("npm_config_registry") or os.getenv("NPM_CONFIG_REGISTRY")  # noqa: SIM112
    url = f"{(registry or JPBLD_NPM_URL).rstrip('/')}/pyodide/-/{target.name}"
    try:
        pooch.HTTPDownloader()(url, target, None)
    except OSError as error:
        raise UserError(f"Could not {purpose}: {error}") from error
