"""A course on evaluating classifiers, and the small library behind it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cmlearn.metrics import *  # noqa: F403
from cmlearn.metrics import __all__ as __all__

if TYPE_CHECKING:
    # ruff: noqa: F401
    from cmlearn import datasets, figures, widgets
    from cmlearn.checking.verdict import CheckFailed
    from cmlearn.classroom.notebooks.papers import draft_paper
    from cmlearn.exercises.families import problem, problems
    from cmlearn.reporting import report
    from cmlearn.reporting.upload import explore_file
    from cmlearn.tutor import (
        check,
        final_test,
        hint,
        practice,
        progress,
        reference,
        solution,
        start_assignment,
    )
    from cmlearn.tutor.guessing import guess
    from cmlearn.tutor.mystery import mystery
    from cmlearn.tutor.paper import open_paper

# Loaded on first use, so that `import cmlearn` costs NumPy and nothing heavier.
_LAZY_MODULES = ("datasets", "figures", "widgets")
_LAZY_NAMES = {
    "CheckFailed": "cmlearn.checking.verdict",
    "check": "cmlearn.tutor",
    "draft_paper": "cmlearn.classroom.notebooks.papers",
    "final_test": "cmlearn.tutor",
    "guess": "cmlearn.tutor.guessing",
    "hint": "cmlearn.tutor",
    "open_paper": "cmlearn.tutor.paper",
    "mystery": "cmlearn.tutor.mystery",
    "practice": "cmlearn.tutor",
    "progress": "cmlearn.tutor",
    "reference": "cmlearn.tutor",
    "solution": "cmlearn.tutor",
    "start_assignment": "cmlearn.tutor",
    "explore_file": "cmlearn.reporting.upload",
    "problem": "cmlearn.exercises.families",
    "problems": "cmlearn.exercises.families",
    "report": "cmlearn.reporting",
}


def __getattr__(name: str) -> Any:
    if name in _LAZY_MODULES:
        return import_module(f"cmlearn.{name}")
    if name in _LAZY_NAMES:
        return getattr(import_module(_LAZY_NAMES[name]), name)
    raise AttributeError(f"module 'cmlearn' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*globals(), *_LAZY_MODULES, *_LAZY_NAMES])
