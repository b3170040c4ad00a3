"""JupyterLab on a workspace, set up for a learner by the files in the `jupyter` folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

from ipykernel.kernelspec import write_kernel_spec
from jinja2 import ChoiceLoader, DictLoader, Environment
from jupyter_server.serverapp import ServerApp
from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection
from jupyterlab.labapp import LabApp

from cmlearn.tutor.journal import STATE
from cmlearn.workspace import PAGE_HEAD

SETTINGS = Path(__file__).with_name("jupyter")


class PromptConnection(ZMQChannelsWebsocketConnection):
    """During a drag, Nagle's algorithm would hold each frame 40 ms behind the kernel's "busy"."""

    def connect(self) -> Any:
        self.websocket_handler.set_nodelay(True)
        return super().connect()


@contextmanager
def lab_server(notebook: Path) -> Iterator[ServerApp]:
    """A server for the notebook's folder. Its `start` opens a browser on the notebook."""
    with TemporaryDirectory() as data:
        # The user's own `python3` kernel may belong to an environment that has no cmlearn.
        kernel = Path(data, "kernels", "python3")
        write_kernel_spec(kernel, extra_arguments=["--ext=cmlearn.tutor.resuming"])
        _search_first("JUPYTER_PATH", Path(data))
        _search_first("JUPYTER_CONFIG_PATH", SETTINGS)
        server = LabApp.initialize_server(
            [
                f"--ServerApp.root_dir={notebook.parent}",
                f"--LabApp.default_url=/lab/tree/{quote(notebook.name)}",
                # The open tabs are remembered apart from those of the learner's other projects.
                f"--LabApp.workspaces_dir={notebook.parent / STATE / 'tabs'}",
            ]
        )
        _add_to_head(server.web_app.settings["lab_jinja2_env"], PAGE_HEAD)
        yield server


def _search_first(variable: str, folder: Path) -> None:
    os.environ[variable] = os.pathsep.join(filter(None, [str(folder), os.environ.get(variable)]))


def _add_to_head(templates: Environment, html: str) -> None:
    assert templates.loader
    page, *_ = templates.loader.get_source(templates, "index.html")
    page = page.replace("</head>", f"{{% raw %}}{html}{{% endraw %}}</head>", 1)
    templates.loader = ChoiceLoader([DictLoader({"index.html": page}), templates.loader])
