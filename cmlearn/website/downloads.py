"""Notebooks for Colab and VS Code, whose first cell installs the learner's wheel from the site."""

import re
import shutil
from pathlib import Path
from urllib.parse import quote, urlsplit

import nbformat
from nbformat.v4 import new_code_cell

from cmlearn.errors import UserError

FOLDER = "downloads"
# By its address, and never by name: somebody else may own `cmlearn` on PyPI.
_INSTALL = "# Run this first. It installs the course from its site.\n%pip install --quiet {wheel}"
_HOST = re.compile(r"[\w.-]+(:\d+)?", re.ASCII)


def public_address(typed: str) -> str:
    """With a final slash, and with nothing in it that a shell or IPython would act on."""
    scheme, _, rest = typed.strip().partition("://")
    host = re.split("[/?#]", rest)[0]
    if scheme.lower() not in ("http", "https") or not _HOST.fullmatch(host):
        raise UserError(
            f"--url is the address at which learners will open the site, and {typed!r} is not one. "
            "Give it in full, with no password, such as https://example.org/course/"
        )
    path = urlsplit(f"//{rest}").path.removesuffix("index.html").rstrip("/")
    return f"{scheme.lower()}://{host}{quote(path, safe='/%')}/"


def offer(site: Path, address: str, wheel: Path, files: Path, notebooks: list[Path]) -> None:
    """`notebooks` are paths within `files`, and keep those paths under downloads/."""
    (site / FOLDER).mkdir()
    shutil.copyfile(wheel, site / FOLDER / wheel.name)
    for path in notebooks:
        notebook = nbformat.read(files / path, as_version=4)
        install = new_code_cell(_INSTALL.format(wheel=f"{address}{FOLDER}/{wheel.name}"))
        install.id = "install-the-course"
        notebook.cells.insert(0, install)
        notebook.nbformat_minor = max(notebook.nbformat_minor, 5)  # The first with cells' ids.
        (site / FOLDER / path).parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(notebook, site / FOLDER / path)
