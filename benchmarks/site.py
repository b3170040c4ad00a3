"""Measure the site, and run every master under Pyodide: python -m benchmarks.site [TABLE]

TABLE is `speed` or `masters`; the default is both. The exit status is 1 if a master has a fault.
A live widget is timed from following a link to lesson 1 with an empty cache, through its cells, to
the first widget's answer to a key press. A repaint is timed as in `benchmarks.widgets`.
"""

import sys
import tempfile
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter
from urllib.parse import unquote, urlsplit

from benchmarks.widgets import TIME_ONE_MOVE, repaint_times
from cmlearn import exercises
from cmlearn.syllabus import LESSONS
from cmlearn.website import build_site, size
from tests.browser.chromium import chromium
from tests.website.visiting import serving, visiting

VISITS = 3


def seconds_to_a_live_widget(visit):
    start = perf_counter()
    visit.arrive(LESSONS[0].notebook)
    cell = visit.run_to_first_widget()
    cell.evaluate(TIME_ONE_MOVE, "ArrowRight")
    return perf_counter() - start


def bytes_fetched(visit, site):
    paths = {site.parent / unquote(urlsplit(url).path).lstrip("/") for url in visit.requests}
    return sum(path.stat().st_size for path in paths if path.is_file())


def print_speed_table(browser, url, site):
    waits = []
    for _ in range(VISITS):
        with visiting(browser, url) as visit:
            waits.append(seconds_to_a_live_widget(visit))
            fetched = bytes_fetched(visit, site)
    with visiting(browser, url) as visit:
        visit.arrive()
        visit.add_and_run("")
        visit.run(visit.cells.first, "import cmlearn as cm")
        repaints = repaint_times(visit, "cm.widgets.threshold_explorer()")
    print("| Measure | Result |\n|:--|--:|")
    print(f"| Size of the site | {size(site) / 1e6:.1f} MB |")
    print(f"| Fetched on a first visit | {fetched / 1e6:.1f} MB |")
    print(f"| From the link to a live widget, median of {VISITS} | {median(waits):.1f} s |")
    slow = quantiles(repaints, n=10)[-1]
    print(f"| Repaint, median (90th percentile) | {median(repaints):.0f} ({slow:.0f}) ms |\n")


def print_masters_table(browser, url):
    print("| Master | Checks | Seconds, with the kernel's start | Faults |\n|:--|--:|--:|:--|")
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
