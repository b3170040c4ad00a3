"""The welcome page, saved with the table of lessons and progress already showing."""

from copy import deepcopy
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from cmlearn.files import free_name, write_whole
from cmlearn.tutor import progress_table
from cmlearn.workspace.manifest import Manifest

WELCOME = "00-welcome.ipynb"
_TEMPLATE = Path(__file__).with_name(WELCOME)
_PROGRESS_CELL = "progress"


def refresh_welcome(folder: Path, manifest: Manifest) -> None:
    """Bring the table up to date, and the text too unless the learner has written in it."""
    path = folder / WELCOME
    latest = _read(_TEMPLATE)
    saved = _read_or_set_aside(path)
    page = latest if saved is None or manifest.gave(WELCOME, _text(saved)) else deepcopy(saved)
    _show_progress(page, folder)
    if page != saved:
        write_whole(path, nbformat.writes(page).encode())
    if _text(page) == _text(latest):
        manifest.record(WELCOME, _text(latest))


def _read(path: Path) -> NotebookNode:
    return nbformat.read(path, as_version=4)


def _read_or_set_aside(path: Path) -> NotebookNode | None:
    """The course opens on this page, so a damaged one makes way, keeping whatever it holds."""
    if not path.exists():
        return None
    try:
        return _read(path)
    # nbformat has no one error for a file that is not a notebook.
    except (ValueError, TypeError, AttributeError, nbformat.ValidationError):
        path.rename(free_name(path, "damaged"))
        return None


def _text(page: NotebookNode) -> bytes:
    """What was typed. Merely running this page is not work, as it would be in a lesson."""
    return "".join(cell.get("source", "") for cell in page.cells).encode()


def _show_progress(page: NotebookNode, folder: Path) -> None:
    # JupyterLab renders Markdown output, links included, even in a notebook it does not trust.
    table = {"text/markdown": progress_table(folder)._repr_markdown_()}
    for cell in page.cells:
        if cell.get("id") == _PROGRESS_CELL and cell.cell_type == "code":
            cell.outputs = [nbformat.v4.new_output("display_data", table)]
