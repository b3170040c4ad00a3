"""What a learner calls from a notebook: check, hint, solution, progress and reference."""

from cmlearn.tutor.commands import check, hint, progress, reference, solution, start_assignment
from cmlearn.tutor.table import progress_table

__all__ = [
    "check",
    "hint",
    "progress",
    "progress_table",
    "reference",
    "solution",
    "start_assignment",
]
