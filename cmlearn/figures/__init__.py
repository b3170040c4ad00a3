"""The course's pictures, as SVG. The same drawing serves a widget, its still and a report."""

from cmlearn.drawing.canvas import Figure
from cmlearn.figures.calibration import reliability
from cmlearn.figures.confusion import frequency_tree, matrix
from cmlearn.figures.costs import cost_curve, decision_curve
from cmlearn.figures.curves import hull, pr, roc
from cmlearn.figures.groups import error_rates_by_group
from cmlearn.figures.multiclass import class_matrix

__all__ = [
    "Figure",
    "class_matrix",
    "cost_curve",
    "decision_curve",
    "error_rates_by_group",
    "frequency_tree",
    "hull",
    "matrix",
    "pr",
    "reliability",
    "roc",
]
