"""Time every exercise's check, and every master: python benchmarks/checks.py"""

from collections.abc import Callable, Iterator
from contextlib import chdir, redirect_stdout, suppress
from io import StringIO
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import nbformat
from nbclient import NotebookClient

import cmlearn as cm
from cmlearn import bundled, exercises
from cmlearn.checking.functions import Implement
from cmlearn.syllabus import LESSONS, Lesson


def model_answers(lesson: Lesson) -> dict[str, Any]:
    names: dict[str, Any] = {}
    for cell in nbformat.read(bundled.MASTERS / lesson.notebook, as_version=4).cells:
        if cell.id == "setup" or cell.id in {each.name for each in exercises.of_lesson(lesson)}:
            exec(cell.source, names)
    return names


def unlike_any_mistake(right: Callable[..., Any]) -> Callable[..., Any]:
    """The slowest kind of wrong answer: every known mistake is tried on it in vain."""

    def spoil(value: Any) -> Any:
        return [spoil(part) for part in value] if hasattr(value, "__len__") else 0.37 * value + 0.11

    return lambda *arguments: spoil(right(*arguments))


def milliseconds(name: str, answer: object, seed: int) -> float:
    with redirect_stdout(StringIO()):
        start = perf_counter()
        with suppress(cm.CheckFailed):
            cm.check(name, answer, seed=seed)
        return 1000 * (perf_counter() - start)


def check_times() -> Iterator[tuple[str, str, float]]:
    for lesson in LESSONS:
        answers = model_answers(lesson)
        for exercise in exercises.of_lesson(lesson):
            name, right = exercise.name, answers[exercise.name]
            if isinstance(exercise, Implement):
                # A new seed each time, so that no case is remembered.
                yield "Function, right", name, milliseconds(name, right, 1)
                yield "Function, wrong", name, milliseconds(name, unlike_any_mistake(right), 2)
            else:
                yield "Number, choice or example", name, milliseconds(name, right, 0)


def master_seconds(lesson: Lesson) -> float:
    notebook = nbformat.read(bundled.MASTERS / lesson.notebook, as_version=4)
    client = NotebookClient(notebook)
    with client.setup_kernel():
        start = perf_counter()
        for index, cell in enumerate(notebook.cells):
            client.execute_cell(cell, index)
        return perf_counter() - start


def main() -> None:
    times = list(check_times())
    print("| Check | Exercises | Median | Slowest |\n|---|--:|--:|---|")
    for kind in dict.fromkeys(kind for kind, _, _ in times):
        taken = [(ms, name) for each, name, ms in times if each == kind]
        middle, (most, name) = median(ms for ms, _ in taken), max(taken)
        print(f"| {kind} | {len(taken)} | {middle:.1f} ms | {most:.0f} ms (`{name}`) |")
    rows = [f"| {lesson.name} | {master_seconds(lesson):.1f} |" for lesson in LESSONS]
    print("\n| Master | Seconds, once the kernel is up |\n|---|--:|", *rows, sep="\n")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, chdir(scratch):
        main()
