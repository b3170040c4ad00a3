"""The course's pictures, as SVG. The same drawing serves a widget, its still and a report."""

from cmlearn.drawing.figure import Figure
from cmlearn.figures.calibration import reliability
from cmlearn.figures.costs import cost_curve, hull
from cmlearn.figures.groups import error_rates_by_group
from cmlearn.figures.matrix_panel import matrix
from cmlearn.figures.multiclass import class_matrix
from cmlearn.figures.precision_recall import pr
from cmlearn.figures.roc_panel import roc
from cmlearn.figures.tree_view import frequency_tree

__all__ = [
    "Figure",
    "class_matrix",
    "cost_curve",
    "error_rates_by_group",
    "frequency_tree",
    "hull",
    "matrix",
    "pr",
    "reliability",
    "roc",
]
