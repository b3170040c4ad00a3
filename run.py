"""Set up the course in .venv and run it. This needs nothing but Python 3.11 or newer.

python run.py                    start the course (takes the options of `cmlearn start`)
python run.py test [ARGUMENTS]   run the tests (takes pytest's arguments)
python run.py COMMAND ...        run any other cmlearn command
"""

import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
WINDOWS = os.name == "nt"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if WINDOWS else "bin/python")
# Says what is installed. It is absent during an install, so an interrupted one is noticed.
RECEIPT = ENVIRONMENT / "installed.json"
EXTRAS = (PLAIN, SITE, TEST) = ("", "[site]", "[test,site]")  # each includes those before it


def succeeds(*arguments: str) -> bool:
    """Run the environment's Python."""
    return subprocess.call([PYTHON, *arguments], cwd=ROOT) == 0


def read_receipt() -> dict:
    try:
        return json.loads(RECEIPT.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}


def set_up(extras: str) -> None:
    """Install the course, unless it is installed already from this very pyproject.toml."""
    if not (PYTHON.exists() and succeeds("-c", "")):
        venv.create(ENVIRONMENT, clear=True, symlinks=not WINDOWS)
    pyproject = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    wanted = {"root": str(ROOT), "pyproject": pyproject, "extras": extras}
    before = read_receipt()
    if before in [{**wanted, "extras": more} for more in EXTRAS[EXTRAS.index(extras) :]]:
        return
    RECEIPT.unlink(missing_ok=True)
    # Packages that were cut short, or moved with the folder, look installed to pip but are not.
    installed = install(extras, force=before.get("root") != str(ROOT))
    RECEIPT.write_text(json.dumps(wanted if installed else before))
    if not installed:
        sys.exit("The install failed: see above. Check your connection and run this again.")


def install(extras: str, force: bool) -> bool:
    print(f"Installing into {ENVIRONMENT}. The first time takes a few minutes.", flush=True)
    if subprocess.call([PYTHON, "-m", "ensurepip", "--default-pip"], stdout=subprocess.DEVNULL):
        sys.exit("This Python cannot set up pip. On Debian or Ubuntu: apt install python3-venv")
    pip = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    return succeeds(*pip, *(["--force-reinstall"] if force else []), "--editable", f".{extras}")


def get_chromium() -> None:
    on_path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not (on_path or succeeds("-m", "playwright", "install", "chromium")):
        print("Could not download Chromium. The browser tests need `chromium` on PATH.", flush=True)


def hand_over(*arguments: str) -> None:
    """Become the environment's Python, so that Ctrl+C and the exit status are the program's."""
    os.environ["PATH"] = os.pathsep.join([str(PYTHON.parent), *os.get_exec_path()])
    command = [str(PYTHON), "-P", "-m", *arguments]
    if WINDOWS:  # Which has no true exec.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


def main(arguments: list) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"The course needs Python 3.11 or newer. This is {sys.version.split()[0]}.")
    if arguments in (["-h"], ["--help"]):
        print(__doc__)
    elif arguments[:1] == ["test"]:
        set_up(TEST)
        get_chromium()
        os.chdir(ROOT)
        hand_over("pytest", "-n", "auto", *arguments[1:])
    else:
        set_up(SITE if arguments[:1] == ["site"] else PLAIN)
        names_a_command = arguments and not arguments[0].startswith("-")
        hand_over("cmlearn", *(arguments if names_a_command else ["start", *arguments]))


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit("Stopped. Run this again to finish setting up.")
