"""Photograph the README's widget in real JupyterLab: python -m assets.pictures.rebuild"""

import tempfile
from pathlib import Path

from tests.browser.chromium import chromium
from tests.browser.lab import jupyterlab

HERE = Path(__file__).parent


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, jupyterlab(folder) as lab, chromium() as browser:
        lab.write("picture.ipynb", "import cmlearn as cm\ncm.widgets.threshold_explorer()", "")
        with lab.open(browser, "picture.ipynb", scale=2) as notebook:
            notebook.run_all()
            notebook.page.get_by_role("slider", name="Threshold").wait_for()
            for theme in ("Light", "Dark"):
                notebook.use_theme(theme)
                notebook.widgets.screenshot(path=HERE / f"threshold-explorer-{theme.lower()}.png")


if __name__ == "__main__":
    main()
