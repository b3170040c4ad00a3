"""The course's interactive pictures. Each function works with no arguments."""

from importlib import import_module
from typing import Any

# A module is loaded when one of its widgets is first asked for.
_MODULES = {
    "outcomes": ("moving_records", "matrix_layouts", "metric_explorer"),
    "retrieval": ("search_results", "precision_recall_tradeoff"),
    "screening": ("thousand_people", "ppv_curve"),
    "fmeasures": ("mean_comparison", "fbeta_surface"),
    "thresholds": ("threshold_explorer", "roc_builder", "roc_beside_reference", "auc_pairs"),
    "imbalance": ("accuracy_paradox", "roc_beside_pr"),
    "costs": ("cost_explorer", "threshold_optimism"),
    "calibration": ("reliability_explorer",),
    "multiclass": ("digit_confusions", "averaging_explorer"),
    "uncertainty": ("interval_coverage", "bootstrap_explorer"),
    "detection": ("iou_explorer", "detection_explorer"),
    "audit": ("group_explorer",),
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cmlearn.widgets' has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
