"""What a learner calls from a notebook: check, hint, solution, progress and reference."""

from cmlearn import exercises
from cmlearn.bundled import MASTERS, REFERENCE
from cmlearn.checking.exercise import Exercise
from cmlearn.checking.values import Numbers
from cmlearn.checking.verdict import CheckFailed, Status, as_html, as_text, card, prose
from cmlearn.syllabus import WRITTEN_ANSWERS
from cmlearn.tutor.journal import (
    Event,
    ProgressTable,
    notebook_folder,
    progress_table,
    read,
    record,
    running_shell,
)
from cmlearn.tutor.masters import model_solution

__all__ = ["check", "hint", "progress", "reference", "solution", "start_assignment"]

_self_study = True


def start_assignment() -> None:
    """Turn `solution` off for this notebook, and say so: it looks just like its lesson."""
    global _self_study
    _self_study = False
    _say(["This notebook is an assignment. When you have finished, save it and hand it in."])


def check(
    exercise: str | Exercise, answer: object, *, seed: int = 0, given: Numbers | None = None
) -> None:
    """Show a pass, or say what is wrong and raise `CheckFailed`.

    `seed` draws other test inputs, and `given` holds a course's own numbers for a calculation.
    """
    exercise = exercises.resolve(exercise, given)
    verdict = exercise.check(answer, seed)
    if verdict.status is not Status.NOT_ATTEMPTED:
        record(Event.SOLVED if verdict.passed else Event.TRIED, exercise.name)
    text = as_text(verdict)
    if verdict.passed or running_shell():
        _show(text, {"text/html": as_html(verdict)})
    if not verdict.passed:
        raise CheckFailed(text, verdict, f'Stuck? Run cm.hint("{exercise.name}") in a new cell.')


def hint(exercise: str | Exercise) -> None:
    """Show the next hint, below those already seen."""
    if exercise in WRITTEN_ANSWERS:
        model = f' Then `cm.solution("{exercise}")` shows a model answer.' if _self_study else ""
        _say([f"This is for your own words. Write a sentence for each row of its rubric.{model}"])
        return
    exercise = exercises.resolve(exercise)
    record(Event.HINTED, exercise.name)
    seen = exercise.hints[: read(notebook_folder())[Event.HINTED, exercise.name]]
    lines = [f"*Hint {n} of {len(exercise.hints)}.* {text}" for n, text in enumerate(seen, start=1)]
    if len(seen) < len(exercise.hints):
        lines.append("Run this again for the next one.")
    elif _self_study:
        lines.append(f'That is all. `cm.solution("{exercise.name}")` shows a solution.')
    _say(lines or ["This exercise has no hints."])


def solution(exercise: str) -> None:
    """Show a model solution, or a model written answer. Assignments have none."""
    if _self_study and MASTERS.is_dir():
        _show_markdown(model_solution(exercise))
    else:
        _say([f'An assignment has no solutions to show. Try `cm.hint("{exercise}")`.'])


def progress() -> ProgressTable:
    """The lessons, and how many of each one's exercises you have solved."""
    return progress_table(notebook_folder())


def reference() -> None:
    """Show the metrics on one page: how to choose one, its formula, and when it misleads."""
    _show_markdown(REFERENCE.read_text(encoding="utf-8"))


def _say(lines: list[str]) -> None:
    _show("\n".join(lines), {"text/html": card(list(map(prose, lines)))})


def _show_markdown(markdown: str) -> None:
    _show(markdown, {"text/markdown": markdown})


def _show(text: str, rich: dict[str, str]) -> None:
    if running_shell():
        from IPython.display import display

        display({"text/plain": text, **rich}, raw=True)
    else:
        print(text)
