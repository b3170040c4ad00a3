"""JupyterLite's own build, with the settings in the folder `settings`."""

import json
import shutil
import sys
from pathlib import Path
from string import Template

from jupyterlite_pyodide_kernel.constants import PYODIDE_KERNEL_NPM_NAME, PYODIDE_KERNEL_PLUGIN_ID

from cmlearn.website import runtime
from cmlearn.workspace import TWO_TABS
from cmlearn.workspace.layout import WELCOME

_SETTINGS = Path(__file__).with_name("settings")
_STARTUP = Path(__file__).with_name("page_startup.js")
_WITH_EXTENSIONS = ("anywidget-", "jupyterlab_widgets-")
_KERNEL = Path(sys.prefix, "share", "jupyter", "labextensions", PYODIDE_KERNEL_NPM_NAME)


def build(site: Path, project: Path, pyodide: Path, wheels: list[Path]) -> None:
    """Make `site` from `project`, a scratch folder whose `files` are what the learner sees."""
    shutil.copytree(_SETTINGS, project, dirs_exist_ok=True, copy_function=shutil.copyfile)
    kernel_wheels = sorted(_KERNEL.glob("static/pypi/*kernel-*.whl"))
    kernel_wheels += _KERNEL.glob("static/pypi/piplite-*.whl")
    packages = runtime.assemble(project / "static" / "pyodide", pyodide, wheels + kernel_wheels)
    _load_at_start(packages, project / "jupyter-lite.json")
    widgets = [wheel for wheel in wheels if wheel.name.startswith(_WITH_EXTENSIONS)]
    runtime.run(
        *(sys.executable, "-m", "jupyterlite_core", "build", "--output-dir", site),
        *(f"--LiteBuildConfig.federated_extensions={path}" for path in (_KERNEL, *widgets)),
        purpose="build JupyterLite",
        folder=project,
    )
    _add_startup_script(site / "lab" / "index.html")
    # Served from a branch, GitHub Pages would otherwise drop files whose names start with "_".
    (site / ".nojekyll").touch()


def _load_at_start(packages: list[str], config: Path) -> None:
    settings = json.loads(config.read_bytes())
    kernel = settings["jupyter-config-data"]["litePluginSettings"][PYODIDE_KERNEL_PLUGIN_ID]
    kernel["loadPyodideOptions"] = {"packages": packages}
    config.write_text(json.dumps(settings), encoding="utf-8")


def _add_startup_script(page: Path) -> None:
    script = Template(_STARTUP.read_text(encoding="utf-8")).substitute(welcome=WELCOME)
    head = f"<script>{{\n{script}}}</script>{TWO_TABS}</head>"
    page.write_bytes(page.read_bytes().replace(b"</head>", head.encode(), 1))
