"""JupyterLite's own build, with the settings in the folder `settings`."""

import json
import shutil
import sys
from pathlib import Path
from string import Template

from jupyterlite_pyodide_kernel.constants import PYODIDE_KERNEL_NPM_NAME, PYODIDE_KERNEL_PLUGIN_ID

from cmlearn import runtime
from cmlearn.website.distribution import assemble
from cmlearn.workspace import PAGE_HEAD
from cmlearn.workspace.layout import WELCOME

_HERE = Path(__file__).parent
_WITH_EXTENSIONS = ("anywidget-", "jupyterlab_widgets-")
_KERNEL = Path(sys.prefix, "share", "jupyter", "labextensions", PYODIDE_KERNEL_NPM_NAME)
_PYODIDE = "static/pyodide"


def build(site: Path, project: Path, pyodide: Path, wheels: list[Path]) -> None:
    """Make `site` from `project`, a scratch folder whose `files` are what the learner sees."""
    shutil.copytree(_HERE / "settings", project, dirs_exist_ok=True, copy_function=shutil.copyfile)
    kernel_wheels = sorted(_KERNEL.glob("static/pypi/*kernel-*.whl"))
    kernel_wheels += _KERNEL.glob("static/pypi/piplite-*.whl")
    packages = assemble(project / _PYODIDE, pyodide, wheels + kernel_wheels)
    widgets = [wheel for wheel in wheels if wheel.name.startswith(_WITH_EXTENSIONS)]
    runtime.run(
        *(sys.executable, "-m", "jupyterlite_core", "build", "--output-dir", site),
        *(f"--LiteBuildConfig.federated_extensions={path}" for path in (_KERNEL, *widgets)),
        purpose="build JupyterLite",
        folder=project,
    )
    _start_python_early(site, packages)
    head = f"<script>{{\n{_script('page_startup.js', welcome=WELCOME)}}}</script>{PAGE_HEAD}</head>"
    for page in (site / "lab" / "index.html", site / "notebooks" / "index.html"):
        page.write_bytes(page.read_bytes().replace(b"</head>", head.encode(), 1))
    # Served from a branch, GitHub Pages would otherwise drop files whose names start with "_".
    (site / ".nojekyll").touch()


def _start_python_early(site: Path, packages: list[str]) -> None:
    """page_startup.js starts early_kernel.js: the kernel's own worker, with Python under way."""
    python = f"{_PYODIDE}/early_python.js"
    (site / python).write_text(_script("early_python.js", packages=json.dumps(packages)), "utf-8")
    (worker,) = site.glob(f"extensions/{PYODIDE_KERNEL_NPM_NAME}/static/comlink.worker.*.js")
    imports = (f'import "./{path}";\n' for path in (python, worker.relative_to(site).as_posix()))
    (site / "early_kernel.js").write_text("".join(imports), encoding="utf-8")

    config = site / "jupyter-lite.json"
    settings = json.loads(config.read_bytes())
    kernel = settings["jupyter-config-data"]["litePluginSettings"][PYODIDE_KERNEL_PLUGIN_ID]
    kernel |= {"pyodideUrl": f"./{python}", "loadPyodideOptions": {"packages": packages}}
    config.write_text(json.dumps(settings), encoding="utf-8")


def _script(name: str, **values: str) -> str:
    return Template((_HERE / name).read_text(encoding="utf-8")).substitute(values)
