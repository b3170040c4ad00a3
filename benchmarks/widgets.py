"""Time the widgets: python -m benchmarks.widgets

A repaint is timed from a key press on a control to the next frame that shows the new picture, in
JupyterLab with the settings of `cmlearn start`. The first table has `interact` with matplotlib
beside it; the second, every widget.
A picture has settled once it shows the end of a fast drag, timed from the pointer's last move.
"""

import os
import tempfile
from functools import partial
from pathlib import Path
from statistics import median, quantiles
from time import process_time

import cmlearn as cm
from cmlearn.workspace.lab import SETTINGS
from tests.browser.chromium import chromium
from tests.browser.lab import jupyterlab
from tests.widgets.settings import settings

MOVES = 24
WARM_UP = 2
DRAGS = 3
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
PICTURE = ".cm-picture svg, .jp-RenderedImage img"
CONTROL = ".cm-controls input, .cm-regions [tabindex], .noUi-handle"
# A drag lasts a fifth of a second, and its picture has settled when none follows for as long.
WATCH_A_DRAG = """cell => {
    let moved, painted, timer;
    const note = () => moved = performance.now();
    addEventListener("pointermove", note, true);
    window.settled = new Promise(done => {
        const finish = () => {
            watcher.disconnect();
            removeEventListener("pointermove", note, true);
            done(painted ? Math.max(painted - moved, 0) : null);
        };
        const wait = () => { clearTimeout(timer); timer = setTimeout(finish, 200); };
        const watcher = new MutationObserver(() => {
            requestAnimationFrame(() => setTimeout(() => painted = performance.now()));
            if (timer) wait();
        });
        watcher.observe(cell.querySelector(".cm-picture"), {childList: true});
        addEventListener("pointerup", wait, {capture: true, once: true});
    });
}"""
WATCH_FOR_A_MOVE = """(cell, selector) => {
    const picture = () => cell.querySelector(selector);
    const before = picture();
    let start;
    addEventListener("keydown", () => start = performance.now(), {capture: true, once: true});
    window.repaint = new Promise((done, fail) => {
        setTimeout(() => fail("The key did not change the picture."), 20000);
        const watcher = new MutationObserver(async () => {
            if (!picture() || picture() === before) return;
            watcher.disconnect();
            await picture().decode?.();
            requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
        });
        watcher.observe(cell, {subtree: true, childList: true});
    });
}"""


def repaint_times(notebook, call, moves=MOVES, keys=("ArrowLeft", "ArrowRight")):
    cell, page = notebook.cells.nth(1), notebook.page
    notebook.run(cell, call)
    cell.locator(CONTROL).first.focus()
    cell.locator(PICTURE).wait_for()
    times = []
    for move in range(WARM_UP + moves):
        page.wait_for_timeout(40 + move % 17)  # at every phase of a frame
        cell.evaluate(WATCH_FOR_A_MOVE, PICTURE)
        page.keyboard.press(keys[move % 2])
        times.append(page.evaluate("window.repaint"))
    return times[WARM_UP:]


def settling_time(notebook, selector):
    """The median for the widget on show, if dragging across this part of it moves the picture."""
    cell, page, times = notebook.cells.nth(1), notebook.page, []
    target = cell.locator(selector).first
    for turn in range(DRAGS if target.count() else 0):
        target.scroll_into_view_if_needed()
        x, y, width, height = target.bounding_box().values()
        start, end = (0.75, 0.25) if turn % 2 else (0.25, 0.75)
        page.mouse.move(x + start * width, y + (1 - start) * height)
        page.mouse.down()
        cell.evaluate(WATCH_A_DRAG)
        page.mouse.move(x + end * width, y + (1 - end) * height, steps=12)
        page.mouse.up()
        times.append(page.evaluate("window.settled"))
    times = [time for time in times if time is not None]
    return f"{median(times):.0f}" if times else ""


def print_comparison(notebook):
    print("| Rows | cmlearn, ms (90th percentile) | interact and matplotlib, ms | Times faster |")
    print("|--:|--:|--:|--:|")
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


def print_every_widget(notebook):
    print("| Widget | Repaint, ms | Settle, ms | Build, ms | Draw, ms | Slowest draw, ms | kB |")
    print("|:--|--:|--:|--:|--:|--:|--:|")
    for name in cm.widgets.__all__:
        build = getattr(cm.widgets, name)
        widget = build()
        start, controls = widget.settings, list(widget.controls.values())
        first = next((c for c in controls if c.state()["kind"] != "hidden"), controls[0])
        at_the_top = first.value == settings(first)[-1]
        # One stop of a fine slider can leave a picture of whole people as it was.
        kind = "Page" if first.state().get("last", 0) > 50 else "Arrow"
        keys = (f"{kind}Down", f"{kind}Up") if at_the_top else (f"{kind}Up", f"{kind}Down")
        repaints = repaint_times(notebook, f"cm.widgets.{name}()", 6, keys)
        settled = settling_time(notebook, ".cm-drag") or settling_time(notebook, "[type=range]")
        draws = [
            milliseconds(partial(widget.draw, **start | {key: value}))
            for key, control in widget.controls.items()
            for value in settings(control, 9)
        ]
        print(
            f"| `{name}` | {median(repaints):.0f} | {settled} "
            f"| {milliseconds(build):.0f} "
            f"| {median(draws):.1f} | {max(draws):.1f} | {len(widget.figure.html) / 1000:.0f} |"
        )


if __name__ == "__main__":
    os.environ["JUPYTER_CONFIG_PATH"] = str(SETTINGS)
    with tempfile.TemporaryDirectory() as folder, jupyterlab(folder) as lab, chromium() as browser:
        lab.write("timing.ipynb", SETUP, "")
        with lab.open(browser, "timing.ipynb") as notebook:
            notebook.run(notebook.cells.first)
            print_comparison(notebook)
            print()
            print_every_widget(notebook)
