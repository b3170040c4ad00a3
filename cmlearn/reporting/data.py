"""A report as the plain values that strict JSON allows: None for 0/0, and no infinity."""

import math
from collections.abc import Mapping
from typing import Any

from cmlearn.metrics import ConfusionMatrix, MulticlassMatrix
from cmlearn.reporting.estimates import Estimate
from cmlearn.reporting.evaluation import Evaluation, TwoClasses


def as_data(evaluation: Evaluation, estimates: Mapping[str, Estimate]) -> dict[str, Any]:
    counts = _two_classes(evaluation) if isinstance(evaluation, TwoClasses) else _many(evaluation)
    return {
        **counts,
        **{name: each.value for name, each in estimates.items()},
        "intervals": {name: list(e.interval) for name, e in estimates.items() if e.interval},
        "baselines": {name: e.baseline for name, e in estimates.items() if e.baseline is not None},
    }


def _cells(m: ConfusionMatrix) -> dict[str, Any]:
    rates = {name: m.value(name) for name in ("precision", "recall", "f1", "fpr", "fnr")}
    return {"tp": m.tp, "fp": m.fp, "fn": m.fn, "tn": m.tn, **rates}


def _finite(threshold: float | None) -> float | None:
    return threshold if threshold is not None and math.isfinite(threshold) else None


def _two_classes(evaluation: TwoClasses) -> dict[str, Any]:
    m = evaluation.matrix
    data = {"n": m.total, "prevalence": m.prevalence, "threshold": _finite(evaluation.threshold)}
    data |= _cells(m)
    if points := evaluation.operating_points:
        data["thresholds"] = [{"threshold": _finite(t), **_cells(each)} for t, each in points]
    if costs := evaluation.costs:
        data["cost"] = {"per_record": costs.of(m), "baseline": evaluation.cost_baseline[0]}
        if best := evaluation.cheapest:
            data["cost"] |= {
                "best_threshold": _finite(best.threshold),
                "best": costs.of(best.matrix),
            }
    if groups := evaluation.groups:
        data["groups"] = {
            str(name): {"n": each.total, **_cells(each)} for name, each in groups.items()
        }
    return data


def _many(m: MulticlassMatrix) -> dict[str, Any]:
    return {
        "n": m.total,
        "labels": list(map(str, m.labels)),
        "matrix": m.counts.tolist(),
        "classes": {str(label): _cells(m.one_vs_rest(label)) for label in m.labels},
    }
