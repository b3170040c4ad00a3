"""A real JupyterLab on the loopback interface, and a notebook open in it."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import nbformat

PATIENCE = 120  # seconds
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false"},
    # Every cell stays in the page, where a test can find it.
    "notebook-extension/tracker": {"windowingMode": "none"},
}


class Lab(NamedTuple):
    folder: Path
    url: str
    token: str

    def write(self, name, *sources):
        """Save a notebook of code cells in the served folder."""
        notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, self.folder / name)

    @contextmanager
    def open(self, browser, name, width=1280, height=900, scale=1, **device):
        viewport = {"width": width, "height": height}
        with browser.new_context(viewport=viewport, device_scale_factor=scale, **device) as context:
            page = context.new_page()
            page.set_default_timeout(PATIENCE * 1000)
            page.goto(f"{self.url}lab/tree/{name}?reset&token={self.token}")
            page.wait_for_function(
                "window.jupyterapp?.shell.currentWidget?.sessionContext"
                "?.session?.kernel?.status === 'idle'"
            )
            yield Notebook(page)


class Notebook:
    def __init__(self, page):
        self.page = page
        self.cells = page.locator(".jp-Notebook .jp-CodeCell")
        self.widgets = page.locator(".cm-widget")

    def command(self, name, **arguments):
        """Do what a menu item does, and wait for it."""
        script = "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }"
        self.page.evaluate(script, [name, arguments])

    def run_all(self):
        self.command("notebook:run-all-cells")

    def run(self, cell, source=None):
        """Run a cell, after typing `source` over what it held."""
        cell.locator(".cm-content").click()
        if source is not None:
            self.page.keyboard.press("ControlOrMeta+a")
            self.page.keyboard.insert_text(source)
        self.command("notebook:run-cell")

    def type(self, box, text):
        box.click(click_count=3)
        self.page.keyboard.type(text)
        self.page.keyboard.press("Enter")

    def save_and_shut_down(self):
        self.command("docmanager:save")
        self.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")

    def use_theme(self, theme):
        """Switch to "Light" or "Dark"."""
        self.command("apputils:change-theme", theme=f"JupyterLab {theme}")
        self.page.wait_for_selector(f'body[data-jp-theme-name="JupyterLab {theme}"] #main')
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")


@contextmanager
def jupyterlab(folder):
    """Serve `folder`, with settings of its own so that the user's are left alone."""
    # Windows cannot delete the log while a kernel that is ending still has it open.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        home, token = Path(scratch), secrets.token_hex()
        for plugin, values in SETTINGS.items():
            path = home / f"lab/user-settings/@jupyterlab/{plugin}.jupyterlab-settings"
            path.parent.mkdir(parents=True)
            path.write_text(json.dumps(values))
        names = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
        environment = os.environ | dict.fromkeys(names, scratch) | {"JUPYTER_TOKEN": token}
        with (home / "log").open("w") as log:
            server = subprocess.Popen(_command(folder), env=environment, stdout=log, stderr=log)
        try:
            yield Lab(Path(folder), _address(server, home), token)
        finally:
            server.terminate()
            try:
                server.wait(20)
            except subprocess.TimeoutExpired:  # It can hang on a kernel that is restarting.
                server.kill()


def _command(folder):
    return [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"),
        *("--ip=127.0.0.1", "--port=0", f"--ServerApp.root_dir={folder}"),
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]


def _address(server, home):
    deadline = time.monotonic() + PATIENCE
    while server.poll() is None and time.monotonic() < deadline:
        for path in home.glob("jpserver-*.json"):
            if (text := path.read_text()).endswith("}"):
                return json.loads(text)["url"]
        time.sleep(0.1)
    raise RuntimeError(f"JupyterLab did not start:\n{(home / 'log').read_text()}")
