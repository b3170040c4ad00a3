"""Ways to turn a metric of each class into one number."""

from typing import Any

import numpy as np

from cmlearn.metrics.binary import ConfusionMatrix
from cmlearn.metrics.inputs import Array, one_of
from cmlearn.metrics.labels import listed
from cmlearn.metrics.metric import Metric, ZeroDivision, check_zero_division, stand_in

AVERAGES = ("micro", "macro", "weighted", None)


def averaged(
    metric: Metric, classes: list[ConfusionMatrix], average: str | None, zero_division: ZeroDivision
) -> Any:
    """The metric over `classes`, which holds the matrix of each class against the rest."""
    one_of(average, "average", AVERAGES)
    if average == "micro":
        return metric.of(_pooled(classes), zero_division)
    values = _values(metric, classes, zero_division)
    if average is None:
        return values
    sizes = np.array([m.positives if average == "weighted" else 1 for m in classes])
    kept = ~np.isnan(values)
    if not kept.any():
        return np.nan
    return float(np.average(values[kept], weights=sizes[kept] if sizes[kept].any() else None))


def _pooled(classes: list[ConfusionMatrix]) -> ConfusionMatrix:
    cells = {cell: sum(getattr(m, cell) for m in classes) for cell in ("tp", "fp", "fn", "tn")}
    return ConfusionMatrix(**cells)


def _values(metric: Metric, classes: list[ConfusionMatrix], zero_division: ZeroDivision) -> Array:
    """The metric of each class, with one warning for all that are undefined."""
    check_zero_division(zero_division)
    values = np.array([metric(m) for m in classes], dtype=np.float64)
    if undefined := [classes[index].pos_label for index in np.flatnonzero(np.isnan(values))]:
        name = f"{metric.name} of class {listed(undefined)}"
        values[np.isnan(values)] = stand_in(name, metric.undefined_when, zero_division)
    return values
