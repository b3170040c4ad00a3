"""Measure the site, and run every master under Pyodide: python -m benchmarks.site [TABLE]

TABLE is `speed` or `masters`; the default is both. The exit status is 1 if a master has a fault.
A page is timed to its load event.
A live widget is timed from following a link to lesson 1 with an empty cache, through its cells, to
the first widget's answer to a key press. A repaint and the next problem of practice are timed as in
`benchmarks.widgets`.
"""

import sys
import tempfile
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter

from benchmarks.widgets import CONTROL, PICTURE, WATCH_FOR_A_MOVE, repaint_times
from cmlearn import exercises
from cmlearn.syllabus import LESSONS
from cmlearn.website import build_site, size
from tests.browser.chromium import chromium
from tests.website.visiting import serving, visiting

VISITS = 3


def seconds_to_read(visit, page):
    visit.page.goto(visit.url + page)
    return visit.page.evaluate("performance.getEntriesByType('navigation')[0].loadEventStart") / 1e3


def seconds_to_a_live_widget(visit, view):
    start = perf_counter()
    visit.arrive(LESSONS[0].notebook, view)
    cell = visit.run_to_first_widget()
    cell.locator(CONTROL).first.focus()
    cell.evaluate(WATCH_FOR_A_MOVE, PICTURE)
    visit.page.keyboard.press("ArrowRight")
    visit.page.evaluate("window.repaint")
    return perf_counter() - start


def next_problem_times(visit):
    cell, page = visit.cells.nth(1), visit.page
    visit.run(cell, "cm.practice(list(range(1, 16)), count=31, seed=0)")
    for _ in range(30):
        cell.get_by_role("button", name="Show solution").click()
        cell.get_by_role("button", name="Next").wait_for()
        page.wait_for_timeout(300)
        cell.evaluate(WATCH_FOR_A_MOVE, ".cm-round fieldset > *")
        page.keyboard.press("Enter")
        yield page.evaluate("window.repaint")


def print_speed_table(browser, url, site):
    print(f"| On a first visit | Seconds, median of {VISITS} | Fetched, MB |\n|:--|--:|--:|")
    for name, measure, where in (
        ("The front page", seconds_to_read, ""),
        ("Lesson 1, to read", seconds_to_read, f"{LESSONS[0].name}.html"),
        ("A live widget, in the notebook alone", seconds_to_a_live_widget, "notebooks"),
        ("A live widget, in JupyterLab", seconds_to_a_live_widget, "lab"),
    ):
        waits = []
        for _ in range(VISITS):
            with visiting(browser, url) as visit:
                waits.append(measure(visit, where))
        print(f"| {name} | {median(waits):.2f} | {visit.bytes_fetched(site) / 1e6:.2f} |")
    with visiting(browser, url) as visit:
        visit.arrive()
        visit.add_and_run("")
        visit.run(visit.cells.first, "import cmlearn as cm")
        repaints = repaint_times(visit, "cm.widgets.threshold_explorer()")
        problems = list(next_problem_times(visit))
    print(f"\nThe site holds {size(site) / 1e6:.1f} MB.")
    for name, times in (("A repaint", repaints), ("The next problem", problems)):
        slow = quantiles(times, n=10)[-1]
        print(f"{name} takes {median(times):.0f} ms (90th percentile {slow:.0f} ms).")


def print_masters_table(browser, url):
    print("\n| Master | Checks | Seconds, with the kernel's start | Faults |\n|:--|--:|--:|:--|")
    all_faults = []
    with visiting(browser, url) as visit:
        visit.arrive()
        for lesson in LESSONS:
            start = perf_counter()
            faults = visit.faults_in_master(lesson)
            row = (lesson.name, len(exercises.of_lesson(lesson)), f"{perf_counter() - start:.0f}")
            print("|", " | ".join(map(str, (*row, faults or "none"))), "|", flush=True)
            all_faults += faults
        all_faults += visit.elsewhere()
        print(f"\nRequests to other hosts: {visit.elsewhere() or 'none'}")
    return all_faults


def main(tables):
    with tempfile.TemporaryDirectory() as scratch:
        site = Path(scratch, "course")
        build_site(site)
        with serving(site) as url, chromium() as browser:
            if "speed" in tables:
                print_speed_table(browser, url, site)
            return bool("masters" in tables and print_masters_table(browser, url))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or ["speed", "masters"]))
