"""Film a drag for the README, in real JupyterLab: python -m assets.pictures.rebuild"""

import tempfile
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from tests.browser.chromium import chromium
from tests.browser.lab import Notebook, jupyterlab

HERE = Path(__file__).parent
FRAMES, MILLISECONDS, REACH = 28, 140, 50
# A screenshot leaves the pointer out.
POINTER = """() => {
    const arrow = document.body.appendChild(document.createElement("div"));
    arrow.style = "position:fixed;z-index:99999;pointer-events:none";
    arrow.innerHTML = `<svg width=16 height=22>
        <path d="M1 1v17l4 -4l3 7l3 -1l-3 -7h6z" fill="black" stroke="white"/></svg>`;
    addEventListener("pointermove", ({clientX, clientY}) => {
        Object.assign(arrow.style, {left: `${clientX}px`, top: `${clientY}px`});
    }, true);
}"""


def film(notebook: Notebook, path: Path) -> None:
    page, frames = notebook.page, []
    ring = notebook.widgets.locator(".cm-handle").first.bounding_box()
    x, y = ring["x"] + ring["width"] / 2, ring["y"] + ring["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    for offset in REACH * np.sin(2 * np.pi * np.arange(1, FRAMES + 1) / FRAMES):
        page.mouse.move(x + offset, y)
        page.wait_for_timeout(200)
        frames.append(Image.open(BytesIO(notebook.widgets.screenshot())).convert("RGB"))
    page.mouse.up()
    palette = frames[-1].quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(path, save_all=True, append_images=rest, duration=MILLISECONDS, loop=0)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, jupyterlab(folder) as lab, chromium() as browser:
        lab.write("picture.ipynb", "import cmlearn as cm\ncm.widgets.threshold_explorer()", "")
        with lab.open(browser, "picture.ipynb", height=1000) as notebook:
            notebook.run_all()
            notebook.page.get_by_role("slider", name="Threshold").wait_for()
            notebook.page.evaluate(POINTER)
            for theme in ("Light", "Dark"):
                notebook.use_theme(theme)
                film(notebook, HERE / f"threshold-explorer-{theme.lower()}.gif")


if __name__ == "__main__":
    main()
