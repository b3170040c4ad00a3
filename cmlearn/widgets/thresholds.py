"""Widgets for thresholds and ROC curves."""

from functools import partial

from numpy.typing import ArrayLike

from cmlearn import datasets
from cmlearn.figures.matrix_panel import CLASS_NAMES
from cmlearn.figures.sweep import Sweep
from cmlearn.figures.threshold_view import threshold_view
from cmlearn.metrics.labels import Label
from cmlearn.widgets.explorer import Explorer
from cmlearn.widgets.scored import own_records, threshold_slider


def threshold_explorer(
    y_true: ArrayLike | None = None,
    scores: ArrayLike | None = None,
    *,
    pos_label: Label = None,
    score_name: str | None = None,
    class_names: tuple[str, str] | None = None,
) -> Explorer:
    """Move a threshold through the scores, and watch the matrix and the ROC point follow.

    `class_names` is (negative, positive). With no records it shows the biopsies' radius.
    """
    records = own_records(y_true, scores)
    if records is None:
        biopsies = datasets.biopsies()
        records = biopsies.y_true, biopsies.radius
        score_name = score_name or "Radius of the nuclei"
        class_names = class_names or ("benign", "malignant")
    sweep = Sweep(*records, pos_label=pos_label, score_name=score_name or "Score")
    draw = partial(threshold_view, sweep, class_names=class_names or CLASS_NAMES)
    return Explorer(draw, threshold=threshold_slider(sweep))
