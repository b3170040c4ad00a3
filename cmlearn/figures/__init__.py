"""The course's pictures, as SVG. The same drawing serves a widget, its still and a report."""

from cmlearn.figures.figure import Figure
from cmlearn.figures.matrix_panel import matrix
from cmlearn.figures.roc_panel import roc
from cmlearn.figures.tree_view import frequency_tree

__all__ = ["Figure", "frequency_tree", "matrix", "roc"]
