"""How often a wrong function is named or located: python benchmarks/diagnoses.py [FILE] [--show]

In a file of answers, a line `## EXERCISE: what is wrong` opens each one, and `#!` ends each line
that holds a slip. Whether a name is the right one takes a reader: `--show` prints every message.
"""

import argparse
import linecache
import math
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from time import process_time
from typing import Any, NamedTuple

import numpy as np

import cmlearn as cm
from cmlearn import exercises
from cmlearn.checking.verdict import Verdict

HELD_OUT = Path(__file__).with_name("wrong_answers") / "held_out.txt"


class Answer(NamedTuple):
    exercise: str
    label: str
    function: Any
    slips: set[int]  # lines, counted from the function's `def`


def answers(path: Path) -> Iterator[Answer]:
    _, *parts = re.split(r"^## (\w+): (.*)\n", path.read_text(encoding="utf-8"), flags=re.M)
    for number, (name, label, marked) in enumerate(zip(*[iter(parts)] * 3, strict=True)):
        source, file = re.sub(r" *#!", "", marked), f"<answer {number}>"
        linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
        names: dict[str, Any] = {"np": np, "cm": cm, "math": math}
        exec(compile(source, file, "exec"), names)
        lines = enumerate(marked.splitlines(), start=2 - names[name].__code__.co_firstlineno)
        yield Answer(name, label, names[name], {n for n, line in lines if "#!" in line})


def outcome(answer: Answer, verdict: Verdict) -> str:
    if verdict.passed:
        return "passed"
    if verdict.line and verdict.line not in answer.slips:
        return "another line"
    if verdict.misconception:
        return "named and located" if verdict.repair else "named"
    return "located" if verdict.repair else "a failing input only"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=HELD_OUT)
    parser.add_argument("--show", action="store_true")
    options = parser.parse_args()
    tally, seconds = Counter[str](), []
    for answer in answers(options.file):
        exercise, start = exercises.find(answer.exercise), process_time()
        verdict = exercise.check(answer.function)
        seconds.append(process_time() - start)
        tally[result := outcome(answer, verdict)] += 1
        if options.show:
            print(f"{answer.exercise}: {answer.label} [{result}, {seconds[-1]:.2f} s]")
            print("   ", verdict.headline, verdict.explanation, *verdict.notes, "|", verdict.repair)
    print("| Outcome | Answers |\n|---|--:|")
    print(*(f"| {result} | {count} |" for result, count in tally.most_common()), sep="\n")
    print(f"\nCPU seconds a check: median {median(seconds):.2f}, most {max(seconds):.2f}")


if __name__ == "__main__":
    main()
