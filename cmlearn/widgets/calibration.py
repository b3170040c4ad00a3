"""A widget for calibration."""

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.drawing.figure import Figure
from cmlearn.figures.calibration import BINS
from cmlearn.figures.reliability_view import reliability_view
from cmlearn.metrics import Array, Label, read_positives, read_probabilities, roc_auc
from cmlearn.widgets.controls import stops_slider
from cmlearn.widgets.explorer import Explorer
from cmlearn.widgets.scored import own_records

BOLDNESS = (0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.8, 1, 1.2, 1.4, 1.6, 1.8, 2, 2.5, 3, 3.5, 4)
LEANS = (0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 7, 10)


def reliability_explorer(
    y_true: ArrayLike | None = None, scores: ArrayLike | None = None, *, pos_label: Label = None
) -> Explorer:
    """Bend probabilities without changing their order, and see which metrics notice.

    With no records it shows made-up ones that start out calibrated.
    """
    labels, given = own_records(y_true, scores) or _calibrated_records()
    positive = read_positives(labels, pos_label)
    probabilities = read_probabilities(given, "scores", len(positive))
    # Measured before bending, which keeps the order but can round scores near 1 into ties.
    auc = roc_auc(positive, probabilities)

    def draw(boldness: float, lean: float, bins: int) -> Figure:
        return reliability_view(positive, bend(probabilities, boldness, lean), auc, bins)

    return Explorer(
        draw,
        boldness=stops_slider("Boldness", 1, BOLDNESS),
        lean=stops_slider("Lean to positive", 1, LEANS),
        bins=stops_slider("Bins", BINS, (2, 3, 5, 15, 20, 30)),
    )


def bend(probabilities: Array, boldness: float, lean: float) -> Array:
    """Raise the odds to the power `boldness`, then multiply them by `lean`.

    >>> bend(np.array([0, 0.5, 0.75, 1]), boldness=2, lean=1)
    array([0. , 0.5, 0.9, 1. ])
    """
    in_favour = lean * probabilities**boldness
    return in_favour / (in_favour + (1 - probabilities) ** boldness)


def _calibrated_records() -> tuple[Array, Array]:
    """Fifty records at each of 0.02, 0.04 and so on, with exactly that share of them positive."""
    positives, place = np.divmod(np.arange(50, 50 * 50), 50)
    return place < positives, positives / 50
