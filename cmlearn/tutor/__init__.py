"""What a learner calls from a notebook: check, hint, solution and progress."""

from cmlearn.tutor.commands import check, hint, progress, solution, start_assignment
from cmlearn.tutor.table import progress_table

__all__ = ["check", "hint", "progress", "progress_table", "solution", "start_assignment"]
