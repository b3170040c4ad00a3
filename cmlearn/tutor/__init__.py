"""What a learner calls from a notebook: checks, hints, solutions, practice and progress.

Practice and the map load when they are called, so that a lesson's first check is quick.
"""

from collections.abc import Iterable
from contextlib import suppress
from html import escape
from typing import TYPE_CHECKING

from cmlearn import exercises
from cmlearn.bundled import MASTERS, REFERENCE
from cmlearn.checking.exercise import Exercise
from cmlearn.checking.values import Numbers
from cmlearn.checking.verdict import CheckFailed, Status, Verdict, as_html, as_text, card, prose
from cmlearn.exercises.misconceptions import misconception_behind
from cmlearn.tutor.evidence import record_check
from cmlearn.tutor.journal import Event, notebook_folder, read, record, running_shell
from cmlearn.tutor.masters import model_solution

if TYPE_CHECKING:
    from cmlearn.tutor.course_map import ProgressTable
    from cmlearn.tutor.round_widget import RoundWidget
    from cmlearn.tutor.rounds import Round

__all__ = [
    "check",
    "final_test",
    "hint",
    "practice",
    "progress",
    "reference",
    "solution",
    "start_assignment",
]

# A failed check must raise, or nbgrader would give its points. Its card says all there is to say,
# so the error is one grey line, and JupyterLab is told to hide just that line.
_GREY = "\x1b[90m{}\x1b[0m"
QUIET_ERRORS = (
    "<style>.jp-OutputArea-child:has(.cmlearn-card)+"
    ".jp-OutputArea-child:has(pre>.ansi-black-intense-fg:only-child){display:none}</style>"
)
_BUTTON = (
    "display:inline-block;margin:.3em 0;padding:.7em 1em;border:1px solid #888;"
    "border-radius:6px;cursor:pointer"
)
_TRIES_BEFORE_SOLUTION = 2

_self_study = True
_repairs: dict[str, str] = {}  # by exercise, the edit that would mend its latest answer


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
    _repairs[exercise.name] = verdict.repair
    if verdict.status is not Status.NOT_ATTEMPTED:
        record_check(exercise, verdict)
    text = as_text(verdict)
    if verdict.passed:
        _show(text, {"text/html": as_html(verdict)})
        return
    if running_shell():
        help_ = _cure(verdict) + _help(exercise)
        _show(text, {"text/html": as_html(verdict) + help_ + QUIET_ERRORS})
    summary = f'Stuck? Run cm.hint("{exercise.name}") in a new cell.'
    raise CheckFailed(text, verdict, _GREY.format(summary))


def _cure(verdict: Verdict) -> str:
    entry = misconception_behind(verdict.misconception)
    if not entry or not _self_study:
        return ""
    cure = entry.cure
    passage = f"lesson {cure.lesson_number}, “{escape(cure.heading)}”"
    if (notebook_folder() / cure.lesson.notebook).exists():
        passage = f'<a href="{escape(cure.link)}">{passage}</a>'
    widget = prose(f"`cm.widgets.{cure.widget}()`")
    return f'<p style="margin:.6em 0">See {passage}, or try {widget}.</p>'


def _help(exercise: Exercise) -> str:
    """Buttons that need no kernel, script or trust. Each hint opens on the button for the next."""
    events, hints = read(notebook_folder()), _hints(exercise)
    html = ""
    for number, text in reversed(list(enumerate(hints, start=1))):
        seen = number <= events[Event.HINTED, exercise.name]
        html = _button(f"Hint {number} of {len(hints)}", card([prose(text)]) + html, seen)
    has_struggled = events[Event.TRIED, exercise.name] >= _TRIES_BEFORE_SOLUTION
    if _has_solutions() and (has_struggled or events[Event.HINTED, exercise.name] >= len(hints)):
        from cmlearn.tutor.markup import rendered

        with suppress(ValueError):  # An instructor's own exercise is in no master.
            html += _button("Show solution", card([rendered(model_solution(exercise.name))]))
    return html


def _button(label: str, html: str, is_open: bool = False) -> str:
    summary = f'<summary role="button" style="{_BUTTON}">{label}</summary>'
    return f'<details class="mathjax_ignore"{" open" * is_open}>{summary}{html}</details>'


def _hints(exercise: Exercise) -> tuple[str, ...]:
    repair = _self_study and _repairs.get(exercise.name)
    return (*exercise.hints, repair) if repair else exercise.hints


def _has_solutions() -> bool:
    return _self_study and MASTERS.is_dir()


def hint(exercise: str | Exercise) -> None:
    """Show the next hint, below those already seen."""
    if exercises.find_written(exercise):
        model = f' Then `cm.solution("{exercise}")` shows a model answer.' if _self_study else ""
        _say([f"This is for your own words. Write a sentence for each row of its rubric.{model}"])
        return
    exercise = exercises.resolve(exercise)
    record(Event.HINTED, exercise.name)
    hints = _hints(exercise)
    seen = hints[: read(notebook_folder())[Event.HINTED, exercise.name]]
    lines = [f"*Hint {n} of {len(hints)}.* {text}" for n, text in enumerate(seen, start=1)]
    if len(seen) < len(hints):
        lines.append("Run this again for the next one.")
    elif _self_study:
        lines.append(f'That is all. `cm.solution("{exercise.name}")` shows a solution.')
    _say(lines or ["This exercise has no hints."])


def solution(exercise: str) -> None:
    """Show a model solution, or a model written answer. Assignments have none."""
    if _has_solutions():
        _show_markdown(model_solution(exercise))
        record(Event.REVEALED, exercise)
    else:
        _say([f'An assignment has no solutions to show. Try `cm.hint("{exercise}")`.'])


def practice(
    lessons: Iterable[int] | int | None = None,
    count: int = 10,
    *,
    mistake: str | None = None,
    seed: int | None = None,
) -> "RoundWidget | None":
    """A round of fresh problems on what is due and weakest, from the lessons that you have begun.

    `lessons` chooses lessons by number, and `mistake` keeps to one that a check has named.
    """
    from cmlearn.tutor.rounds import Round

    return _on_screen(Round(lessons, count, mistake, seed))


def final_test(*, seed: int | None = None) -> "RoundWidget | None":
    """Fresh problems from every lesson, with no hints. The diagnoses come at the end."""
    from cmlearn.tutor.rounds import FinalTest

    return _on_screen(FinalTest(seed=seed))


def _on_screen(round_: "Round") -> "RoundWidget | None":
    if not _self_study:
        _say(["Practice shows solutions, so it is off in an assignment. Use another notebook."])
        return None
    from cmlearn.tutor.round_widget import RoundWidget

    return RoundWidget(round_)


def progress() -> "ProgressTable":
    """The lessons, with what you have solved, and what is mastered, shaky and due."""
    from cmlearn.tutor.course_map import progress_table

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
