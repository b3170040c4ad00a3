"""What the widgets that take a learner's own labels and scores have in common."""

import ipywidgets
from numpy.typing import ArrayLike

from cmlearn.figures.matrix_panel import CLASS_NAMES
from cmlearn.figures.sweep import Sweep
from cmlearn.metrics import Label
from cmlearn.widgets.controls import stops_slider


def own_records(
    y_true: ArrayLike | None, scores: ArrayLike | None
) -> tuple[ArrayLike, ArrayLike] | None:
    """The learner's records, or None if the widget is to show its example."""
    if y_true is None and scores is None:
        return None
    if y_true is None or scores is None:
        raise ValueError("Give both y_true and scores, or neither to see the example.")
    return y_true, scores


def names_of_classes(pos_label: Label) -> tuple[str, str]:
    return (f"not {pos_label}", pos_label) if isinstance(pos_label, str) else CLASS_NAMES


def threshold_slider(sweep: Sweep) -> ipywidgets.SelectionSlider:
    """It starts at 0.5 for probabilities, or else flags about as many as are positive."""
    if 0 <= sweep.axis.low < 0.5 < sweep.axis.high <= 1:
        start = 0.5
    else:
        start = min(sweep.stops, key=lambda s: abs(sweep.at(s).flagged - sweep.counts.positives))
    return stops_slider("Threshold", start, sweep.stops)
