"""Time `cmlearn course grade` against stock `nbgrader autograde`, on a made-up class.

    python benchmarks/grading.py                   100 submissions; stock nbgrader grades 15
    python benchmarks/grading.py --stock 100       stock nbgrader grades them all
    python benchmarks/grading.py --large 1000      also a large class, for time and memory

Stock nbgrader grades one after another, so its time for the rest follows from its rate.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil

from cmlearn.classroom.course import CONFIG, Course
from cmlearn.classroom.creating import create_course
from cmlearn.syllabus import LESSONS
from cmlearn.tutor.masters import SOLUTION_MARKER

SLIPS = {"== 1": "== 0", " + ": " - ", " / ": " // ", " >= ": " > ", " - ": " + ", '"b"': '"a"'}
SAMPLE_SECONDS = 1.0


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def made_up_submission(course: Course, lesson: str, number: int) -> str:
    """Of the answers, about 75% are right, 20% have a slip and 5% are left blank."""
    chance = random.Random(number)
    source, notebook = (
        json.loads((folder / f"{lesson}.ipynb").read_bytes())
        for folder in (course.source(lesson), course.release(lesson))
    )
    for solved, cell in zip(source["cells"], notebook["cells"], strict=True):
        if not cell["metadata"].get("nbgrader", {}).get("solution") or chance.random() < 0.05:
            continue
        given, begin, solution = "".join(solved["source"]).partition("### BEGIN SOLUTION")
        slips = [right for right in SLIPS if right in solution]
        if slips and chance.random() < 0.2:
            right = chance.choice(slips)
            solution = solution.replace(right, SLIPS[right], 1)
        cell["source"] = f"{SOLUTION_MARKER.sub('', given + begin + solution)}\n# Student {number}"
    return json.dumps(notebook)


def with_class(course: Course, lesson: str, size: int, folder: Path) -> Course:
    shutil.copytree(course.root, folder)
    for number in range(size):
        path = folder / "submitted" / f"student{number:04}" / lesson / f"{lesson}.ipynb"
        path.parent.mkdir(parents=True)
        path.write_text(made_up_submission(course, lesson, number), encoding="utf-8")
    return Course.around(folder)


def measure(course: Course, *command: str) -> Cost:
    """Wall time, and the peak memory of all its processes, with shared pages counted once."""
    start, peak = time.perf_counter(), 0
    with (course.root / "log.txt").open("w+") as log:
        process = psutil.Popen(
            [sys.executable, "-m", *command], cwd=course.root, stdout=log, stderr=subprocess.STDOUT
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(map(memory_of, family)))
                process.wait(SAMPLE_SECONDS)
        if process.wait():
            log.seek(0)
            sys.exit(log.read())
    return Cost(time.perf_counter() - start, peak / 2**20)


def memory_of(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return process.memory_full_info().pss
    return 0


def scores(course: Course, lesson: str) -> dict[tuple[str, str], float | None]:
    with course.gradebook() as gradebook:
        notebooks = gradebook.notebook_submissions(lesson, lesson)
        return {
            (n.student.id, grade.name): grade.auto_score for n in notebooks for grade in n.grades
        }


def row(label: str, size: int, cost: Cost) -> None:
    print(
        f"| {label} | {size:,} | {cost.seconds:.1f} | {cost.seconds / size:.3f} "
        f"| {cost.megabytes:.0f} |",
        flush=True,
    )


def compare(blank: Course, lesson: str, size: int, stock_size: int, large: int) -> None:
    folder, grade = blank.root.parent, ("cmlearn", "course", "grade", lesson)
    print("| Command | Submissions | Seconds | Seconds each | Peak MB |\n|:--|--:|--:|--:|--:|")
    ours = with_class(blank, lesson, size, folder / "ours")
    row("`cmlearn course grade`", size, first := measure(ours, *grade))
    row("The same again, with nothing changed", size, measure(ours, *grade))
    if large:
        crowd = with_class(blank, lesson, large, folder / "large")
        row("`cmlearn course grade`", large, measure(crowd, *grade))

    stock = with_class(blank, lesson, stock_size, folder / "stock")
    (stock.root / CONFIG).write_text("")
    autograde = ("nbgrader", "autograde", lesson)
    row("Stock `nbgrader autograde`", stock_size, theirs := measure(stock, *autograde))
    start_up = measure(stock, *autograde).seconds  # It skips what it has graded.
    whole_class = start_up + (theirs.seconds - start_up) * size / stock_size

    expected, found = scores(stock, lesson), scores(ours, lesson)
    agreeing = sum(found[cell] == score for cell, score in expected.items())
    how = "measured" if stock_size == size else f"projected from {stock_size}"
    print(
        f"\n{lesson}, on {len(os.sched_getaffinity(0))} cores. For {size} submissions stock "
        f"nbgrader takes {whole_class:.0f} s ({how}), which is {whole_class / first.seconds:.1f} "
        f"times as long, with no feedback. Scores agree in {agreeing} of {len(expected)} cells."
    )
    sys.exit(agreeing != len(expected))


def main() -> None:
    lessons = {lesson.name: lesson for lesson in LESSONS}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--lesson", choices=lessons, default="02-precision-recall")
    parser.add_argument("--submissions", type=int, default=100)
    parser.add_argument("--stock", type=int, default=15, help="how many stock nbgrader grades")
    parser.add_argument("--large", type=int, default=0, help="the size of a further, large class")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        create_course(Path(folder, "blank"), (lessons[options.lesson],))
        blank = Course.around(Path(folder, "blank"))
        stock_size = min(options.stock, options.submissions)
        compare(blank, options.lesson, options.submissions, stock_size, options.large)


if __name__ == "__main__":
    main()
