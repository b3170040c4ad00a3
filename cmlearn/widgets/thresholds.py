"""Widgets for thresholds and ROC curves."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cmlearn import datasets
from cmlearn.figures.pairs_view import pairs_view
from cmlearn.figures.roc_attempt_view import attempt_view
from cmlearn.figures.roc_steps_view import RocSteps
from cmlearn.figures.sweep import Sweep
from cmlearn.figures.threshold_view import threshold_view
from cmlearn.metrics import Label, threshold_counts
from cmlearn.widgets.attempt import attempted_point
from cmlearn.widgets.controls import slider, stops_slider
from cmlearn.widgets.explorer import Explorer
from cmlearn.widgets.scored import names_of_classes, own_records, threshold_slider

MOST_STEPS = 5000
# Made-up scores. Each class is symmetric about 50, so that no separation gives AUC 0.5.
POSITIVES = np.array([32, 37, 41, 45, 48, 52, 55, 59, 63, 68])
NEGATIVES = np.array([30, 36, 40, 44, 47, 53, 56, 60, 64, 70])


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
    draw = partial(threshold_view, sweep, class_names=class_names or names_of_classes(pos_label))
    return Explorer(draw, threshold=threshold_slider(sweep))


def roc_builder(
    y_true: ArrayLike | None = None, scores: ArrayLike | None = None, *, pos_label: Label = None
) -> Explorer:
    """Build a ROC curve one score at a time. With no records it shows Fawcett's twenty."""
    example = datasets.fawcett()
    records = own_records(y_true, scores) or (example.y_true, example.scores)
    counts = threshold_counts(*records, pos_label=pos_label)
    steps = len(counts.thresholds)
    if steps > MOST_STEPS:
        raise ValueError(
            f"There are {steps:,} different scores, and roc_builder steps through at most "
            f"{MOST_STEPS:,}. Use threshold_explorer, which takes any number."
        )
    return Explorer(RocSteps(counts).view, step=slider("Step", 0, 0, steps))


def roc_beside_reference(function: Callable[..., Any] | None = None) -> Explorer:
    """Draw your own `roc_point(y_true, scores, threshold) -> (fpr, tpr)` beside the reference."""
    example = datasets.fawcett()
    records = example.y_true, example.scores
    counts = threshold_counts(*records)
    matrices = {cut: counts.at(cut) for cut in [1.0, *counts.thresholds.tolist()]}
    reference = {cut: (m.fpr, m.recall) for cut, m in matrices.items()}
    attempt = {cut: attempted_point(function, *records, cut) for cut in reference}
    threshold = stops_slider("Threshold", 0.54, reference)
    return Explorer(partial(attempt_view, reference, attempt), threshold=threshold)


def auc_pairs() -> Explorer:
    """Pull two classes' scores apart, and count the pairs that are in the right order."""
    return Explorer(
        lambda separation: pairs_view(POSITIVES + separation / 2, NEGATIVES - separation / 2),
        separation=slider("Separation", 12, -40, 40, step=2),
    )
