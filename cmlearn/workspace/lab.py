"""Open JupyterLab on a workspace, set up for a learner by the files in the `jupyter` folder."""

import os
from pathlib import Path
from urllib.parse import quote

from cmlearn.workspace.manifest import STATE

_SETTINGS = Path(__file__).with_name("jupyter")


def launch(notebook: Path) -> None:
    """Serve the notebook's folder and open a browser on the notebook, until it is shut down."""
    # First on both paths: a `python3` kernel of another environment would not have cmlearn.
    for variable in ("JUPYTER_CONFIG_PATH", "JUPYTER_PATH"):
        paths = [str(_SETTINGS), os.environ.get(variable)]
        os.environ[variable] = os.pathsep.join(filter(None, paths))

    from jupyterlab.labapp import LabApp

    folder = notebook.parent.absolute()
    LabApp.launch_instance(
        [
            f"--ServerApp.root_dir={folder}",
            f"--LabApp.default_url=/lab/tree/{quote(notebook.name)}",
            # The open tabs are remembered apart from those of the learner's other projects.
            f"--LabApp.workspaces_dir={folder / STATE / 'tabs'}",
        ]
    )
