"""Widgets for the F-measures."""

from functools import partial

from cmlearn.figures.fmeasure_view import BETAS, means_view, surface_view
from cmlearn.widgets.controls import decimal_slider, stops_slider
from cmlearn.widgets.explorer import Explorer

# Precision, then recall.
MODELS = {"A": (0.5, 1.0), "B": (1.0, 0.5)}


def mean_comparison() -> Explorer:
    """The arithmetic, geometric and harmonic means of a precision and a recall."""
    precision, recall = decimal_slider("Precision", 0.9), decimal_slider("Recall", 0.2)
    return Explorer(means_view, precision=precision, recall=recall)


def fbeta_surface() -> Explorer:
    """F-beta at every precision and recall, and which of two models each beta prefers."""
    return Explorer(partial(surface_view, MODELS), beta=stops_slider("Beta", 1, BETAS))
