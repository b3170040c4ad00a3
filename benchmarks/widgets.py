"""Time the widgets: python -m benchmarks.widgets

The first table is from a key press on the slider to the next frame that shows the new picture,
in real JupyterLab, beside `interact` with matplotlib. The second is Python's time alone.
"""

import tempfile
from functools import partial
from pathlib import Path
from statistics import median, quantiles
from time import process_time

import cmlearn as cm
from tests.browser.chromium import chromium
from tests.browser.lab import jupyterlab
from tests.widgets.settings import settings

MOVES = 40
WARM_UP = 4
SIZES = (1_000, 1_000_000)
SETUP = f"""
import sys
sys.path.insert(0, {str(Path(__file__).parents[1])!r})
import numpy as np
import cmlearn as cm
from benchmarks.matplotlib_explorer import matplotlib_explorer

def records(size):
    rng = np.random.default_rng(0)
    y_true = rng.random(size) < 0.3
    return y_true, rng.normal(size=size) + 1.5 * y_true
"""
TIME_ONE_MOVE = """async (cell, key) => {
    const picture = () => cell.querySelector(".cm-picture svg, .jp-RenderedImage img");
    const before = picture();
    const changed = new Promise(done => {
        const watcher = new MutationObserver(() => {
            if (picture() && picture() !== before) { watcher.disconnect(); done(); }
        });
        watcher.observe(cell, {subtree: true, childList: true});
    });
    const start = performance.now();
    cell.querySelector(".noUi-handle").dispatchEvent(new KeyboardEvent("keydown", {key}));
    await changed;
    await picture().decode?.();
    await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - start;
}"""


def repaint_times(notebook, call):
    cell = notebook.cells.nth(1)
    notebook.run(cell, call)
    cell.locator(".cm-picture svg, .jp-RenderedImage img").wait_for()
    times = []
    for move in range(WARM_UP + MOVES):
        notebook.page.wait_for_timeout(100 + move % 17)  # at every phase of a frame
        times.append(cell.evaluate(TIME_ONE_MOVE, "ArrowRight" if move // 10 % 2 else "ArrowLeft"))
    return times[WARM_UP:]


def print_browser_table():
    print("| Rows | cmlearn, ms (90th percentile) | interact and matplotlib, ms | Times faster |")
    print("|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder, jupyterlab(folder) as lab, chromium() as browser:
        lab.write("timing.ipynb", SETUP, "")
        with lab.open(browser, "timing.ipynb") as notebook:
            notebook.run(notebook.cells.first)
            for size in SIZES:
                ours, theirs = (
                    repaint_times(notebook, f"{explorer}(*records({size}))")
                    for explorer in ("cm.widgets.threshold_explorer", "matplotlib_explorer")
                )
                shown = (f"{median(t):.0f} ({quantiles(t, n=10)[-1]:.0f})" for t in (ours, theirs))
                print(f"| {size:,} | {' | '.join(shown)} | {median(theirs) / median(ours):.1f} |")


def milliseconds(work):
    start = process_time()
    work()
    return 1000 * (process_time() - start)


def print_python_table():
    print("| Widget | Build, ms | Draw, median ms | Draw, slowest ms | Picture, kB |")
    print("|:--|--:|--:|--:|--:|")
    for name in cm.widgets.__all__:
        build = getattr(cm.widgets, name)
        widget = build()
        start = {key: control.value for key, control in widget.controls.items()}
        draws = [
            milliseconds(partial(widget.draw, **start | {key: value}))
            for key, control in widget.controls.items()
            for value in settings(control, 15)
        ]
        print(
            f"| `{name}` | {milliseconds(build):.0f} | {median(draws):.1f} | {max(draws):.1f} "
            f"| {len(widget.picture.value) / 1000:.0f} |"
        )


if __name__ == "__main__":
    print_browser_table()
    print()
    print_python_table()
