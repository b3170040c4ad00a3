"""The ROC hull: the thresholds that are best for some costs and prevalence."""

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.metrics.curves import RocCurve, roc_of
from cmlearn.metrics.inputs import Array
from cmlearn.metrics.labels import Label
from cmlearn.metrics.thresholds import threshold_counts


def roc_hull(
    y_true: ArrayLike,
    scores: ArrayLike,
    *,
    pos_label: Label = None,
    sample_weight: ArrayLike | None = None,
) -> RocCurve:
    """The corners of a string pulled tight over the ROC curve, from (0, 0) to (1, 1).

    >>> fpr, tpr, thresholds = roc_hull([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1])
    >>> fpr.tolist(), tpr.tolist(), thresholds.tolist()
    ([0.0, 0.0, 0.5, 1.0], [0.0, 0.5, 1.0, 1.0], [inf, 0.9, 0.4, 0.1])
    """
    counts = threshold_counts(y_true, scores, pos_label=pos_label, sample_weight=sample_weight)
    curve = roc_of(counts)
    # Counts, unlike rates, tell exactly whether three points are in line.
    x, y = np.append(0, counts.fp), np.append(0, counts.tp)
    last = len(x) - 1
    corners = [0, *_corners_between(x, y, 0, last), last]
    return RocCurve(*(values[corners] for values in curve))


def _corners_between(x: Array, y: Array, first: int, last: int) -> list[int]:
    """The point that lies highest above the chord is a corner; look either side of it in turn."""
    run, rise = x[first : last + 1] - x[first], y[first : last + 1] - y[first]
    heights = rise * run[-1] - run * rise[-1]
    if heights.max() <= 0:
        return []
    top = first + int(heights.argmax())
    return [*_corners_between(x, y, first, top), top, *_corners_between(x, y, top, last)]
