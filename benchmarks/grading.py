"""Time `cmlearn course grade` against stock `nbgrader autograde`, on a made-up class.

    python benchmarks/grading.py                   100 submissions; stock nbgrader grades 10
    python benchmarks/grading.py --stock 100       stock nbgrader grades them all
    python benchmarks/grading.py --large 1000      also a large class, for time and memory
    python benchmarks/grading.py --whole-lesson    the lesson itself, with its figures

The assignment is composed of a lesson's questions, with each student's own numbers and order of
options. Partial credit and the search for signs of copying are on, as they are in any new course.
Stock nbgrader grades one after another, so its time for the rest follows from its rate.
"""

import argparse
import json
import os
import random
import re
import shutil
import subprocess
import sys
import time
from contextlib import chdir, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil
from nbgrader.utils import compute_checksum

from cmlearn import exercises
from cmlearn.classroom.composing import compose
from cmlearn.classroom.course import CONFIG, Course
from cmlearn.classroom.creating import create_course
from cmlearn.classroom.notebooks.masters import read_masters
from cmlearn.classroom.notebooks.papers import Keys, as_answer
from cmlearn.syllabus import LESSONS
from cmlearn.tutor.masters import SOLUTION_MARKER
from cmlearn.tutor.paper import SHOWN, Variant

SLIPS = {"== 1": "== 0", " + ": " - ", " / ": " // ", " >= ": " > ", " - ": " + ", '"b"': '"a"'}
SLIPS |= {"= 0.": "= 0.1", "'b'": "'a'", "'c'": "'a'", "'d'": "'a'"}
SAMPLE_SECONDS = 1.0


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def made_up_submission(course: Course, assignment: str, keys: Keys | None, number: int) -> str:
    """Of the answers, about 75% are right, 20% have a slip and 5% are left blank."""
    chance = random.Random(number)
    source, notebook = (
        json.loads((folder / f"{assignment}.ipynb").read_bytes())
        for folder in (course.source(assignment), course.release(assignment))
    )
    variant = Variant(f"student{number:04}", keys.current if keys else "")
    for solved, cell in zip(source["cells"], notebook["cells"], strict=True):
        flags, text = cell["metadata"].get("nbgrader", {}), "".join(solved["source"])
        name = flags.get("grade_id", "")
        key = keys and keys.key(variant, name.removesuffix("-question"))
        if name == "student_id":
            cell["source"] = f'student_id = "{variant.student}"'
        elif key and name.endswith("-question"):
            shown = {"text/markdown": key["prompt"], "text/plain": variant.line(SHOWN)}
            cell["outputs"] = [{"output_type": "display_data", "data": shown, "metadata": {}}]
        elif not flags.get("solution") or chance.random() < 0.05:
            continue
        elif cell["cell_type"] == "markdown":
            words = SOLUTION_MARKER.sub("", text).split()
            cell["source"] = " ".join(chance.sample(words, len(words)))
        else:
            given, _, solution = text.partition("### BEGIN SOLUTION")
            solution = in_own_words(as_answer(name, key) if key else solution, chance)
            cell["source"] = SOLUTION_MARKER.sub("", f"{given}\n{solution}")
    return json.dumps(notebook)


def in_own_words(code: str, chance: random.Random) -> str:
    """With other names for its variables, so that no two students' code is the same."""
    slips = [right for right in SLIPS if right in code]
    if slips and chance.random() < 0.2:
        right = chance.choice(slips)
        code = code.replace(right, SLIPS[right], 1)
    for name in re.findall(r"^ +(\w+) = (?!.*\b\1\b)", code, re.MULTILINE):
        code = re.sub(rf"(?<![.'\"])\b{name}\b(?!=)", f"{name}_{chance.randrange(1000)}", code)
    return code


def with_class(course: Course, assignment: str, size: int, folder: Path) -> Course:
    shutil.copytree(course.root, folder)
    (master,) = read_masters(course, assignment)
    for number in range(size):
        path = folder / "submitted" / f"student{number:04}" / assignment / master.file_name
        path.parent.mkdir(parents=True)
        path.write_text(made_up_submission(course, assignment, master.keys, number), "utf-8")
    return Course.around(folder)


def as_stock(course: Course, assignment: str) -> None:
    """Stock nbgrader restores locked cells, and must not pay for drawing each paper anew."""
    (course.root / CONFIG).write_text("")
    (master,) = read_masters(course, assignment)
    with course.gradebook() as gradebook:
        for cell in (cell for cell in master.cells if cell.name == "paper"):
            kept = gradebook.find_source_cell(cell.name, assignment, assignment)
            kept.source, kept.checksum = cell.released, compute_checksum(cell.node)
        gradebook.db.commit()


def measure(course: Course, *command: str) -> Cost:
    """Wall time, and the peak memory of all its processes, with shared pages counted once."""
    start, cpu_before, peak = time.perf_counter(), sum(os.times()[2:4]), 0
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
    return Cost(time.perf_counter() - start, sum(os.times()[2:4]) - cpu_before, peak / 2**20)


def memory_of(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return process.memory_full_info().pss
    return 0


def passes(course: Course, assignment: str) -> dict[tuple[str, str], bool]:
    """Only whether each test passed, since stock nbgrader gives no partial credit."""
    with course.gradebook() as gradebook:
        return {
            (notebook.student.id, grade.name): grade.auto_score == grade.max_score
            for notebook in gradebook.notebook_submissions(assignment, assignment)
            for grade in notebook.grades
        }


def row(label: str, size: int, cost: Cost) -> None:
    print(
        f"| {label} | {size:,} | {cost.seconds:.1f} | {cost.seconds / size:.3f} "
        f"| {cost.cpu_seconds:.1f} | {cost.megabytes:.0f} |",
        flush=True,
    )


def compare(
    blank: Course, assignment: str, size: int, stock_size: int, large: int, sandbox: str
) -> None:
    folder, grade = (
        blank.root.parent,
        ("cmlearn", "course", "grade", assignment, "--sandbox", sandbox),
    )
    print("| Command | Submissions | Seconds | Seconds each | CPU seconds | Peak MB |")
    print("|:--|--:|--:|--:|--:|--:|")
    ours = with_class(blank, assignment, size, folder / "ours")
    row("`cmlearn course grade`", size, first := measure(ours, *grade))
    row("The same again, with nothing changed", size, measure(ours, *grade))
    if large:
        crowd = with_class(blank, assignment, large, folder / "large")
        row("`cmlearn course grade`", large, measure(crowd, *grade))

    stock = with_class(blank, assignment, stock_size, folder / "stock")
    as_stock(stock, assignment)
    autograde = ("nbgrader", "autograde", assignment)
    row("Stock `nbgrader autograde`", stock_size, theirs := measure(stock, *autograde))
    start_up = measure(stock, *autograde).seconds  # It skips what it has graded.
    whole_class = start_up + (theirs.seconds - start_up) * size / stock_size

    expected, found = passes(stock, assignment), passes(ours, assignment)
    agreeing = sum(found[cell] == passed for cell, passed in expected.items())
    how = "measured" if stock_size == size else f"projected from {stock_size}"
    print(
        f"\n{assignment}, on {len(os.sched_getaffinity(0))} cores. For {size} submissions stock "
        f"nbgrader takes {whole_class:.0f} s ({how}), which is {whole_class / first.seconds:.1f} "
        f"times as long, with no feedback. Tests agree in {agreeing} of {len(expected)} cells."
    )
    for cell in (cell for cell in expected if found[cell] != expected[cell]):
        print(f"Only {'stock nbgrader' if expected[cell] else 'cmlearn'} passes {cell}.")
    sys.exit(agreeing != len(expected))


def main() -> None:
    lessons = {lesson.name: lesson for lesson in LESSONS}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--lesson", choices=lessons, default="02-precision-recall")
    parser.add_argument("--whole-lesson", action="store_true")
    parser.add_argument("--submissions", type=int, default=100)
    parser.add_argument("--stock", type=int, default=10, help="how many stock nbgrader grades")
    parser.add_argument("--large", type=int, default=0, help="the size of a further, large class")
    parser.add_argument("--sandbox", choices=["linux", "wasm"], default="linux")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        create_course(Path(folder, "blank"), (lessons[options.lesson],))
        blank = Course.around(Path(folder, "blank"))
        assignment = options.lesson if options.whole_lesson else "homework"
        if not options.whole_lesson:
            questions = exercises.questions_of(lessons[options.lesson])
            with chdir(blank.root):
                compose(blank, assignment, [each.name for each in questions], exam=False)
        stock_size = min(options.stock, options.submissions)
        compare(blank, assignment, options.submissions, stock_size, options.large, options.sandbox)


if __name__ == "__main__":
    main()
