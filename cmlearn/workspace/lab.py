"""JupyterLab on a workspace, set up for a learner by the files in the `jupyter` folder."""

import os
import sys
from pathlib import Path
from urllib.parse import quote

from jupyter_server.serverapp import ServerApp
from jupyterlab.labapp import LabApp

from cmlearn.workspace.manifest import STATE


def lab_server(notebook: Path) -> ServerApp:
    """A server for the notebook's folder. Its `start` opens a browser on the notebook."""
    _search_first("JUPYTER_CONFIG_PATH", Path(__file__).with_name("jupyter"))
    # The user's own `python3` kernel may belong to an environment that has no cmlearn.
    _search_first("JUPYTER_PATH", Path(sys.prefix, "share", "jupyter"))
    folder = notebook.parent
    return LabApp.initialize_server(
        [
            f"--ServerApp.root_dir={folder}",
            f"--LabApp.default_url=/lab/tree/{quote(notebook.name)}",
            # The open tabs are remembered apart from those of the learner's other projects.
            f"--LabApp.workspaces_dir={folder / STATE / 'tabs'}",
        ]
    )


def _search_first(variable: str, folder: Path) -> None:
    os.environ[variable] = os.pathsep.join(filter(None, [str(folder), os.environ.get(variable)]))
