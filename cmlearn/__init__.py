"""A course on evaluating classifiers, and the small library behind it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cmlearn.metrics.binary import ConfusionMatrix
from cmlearn.metrics.counting import binary_matrix, confusion_matrix, multiclass_matrix
from cmlearn.metrics.curves import (
    PrCurve,
    RocCurve,
    average_precision,
    pr_curve,
    roc_auc,
    roc_curve,
)
from cmlearn.metrics.fmeasure import fbeta_from
from cmlearn.metrics.multiclass import MulticlassMatrix
from cmlearn.metrics.predictions import (
    accuracy,
    balanced_accuracy,
    f1,
    fbeta,
    kappa,
    mcc,
    precision,
    recall,
    specificity,
)
from cmlearn.metrics.thresholds import ThresholdCounts, confusion_at, threshold_counts
from cmlearn.metrics.undefined import UndefinedMetricWarning

if TYPE_CHECKING:
    from cmlearn import datasets as datasets
    from cmlearn import figures as figures
    from cmlearn import widgets as widgets
    from cmlearn.checking.verdict import CheckFailed as CheckFailed
    from cmlearn.reporting import report as report
    from cmlearn.tutor import check as check
    from cmlearn.tutor import hint as hint
    from cmlearn.tutor import progress as progress
    from cmlearn.tutor import solution as solution
    from cmlearn.tutor import start_assignment as start_assignment

__all__ = [
    "ConfusionMatrix",
    "MulticlassMatrix",
    "PrCurve",
    "RocCurve",
    "ThresholdCounts",
    "UndefinedMetricWarning",
    "accuracy",
    "average_precision",
    "balanced_accuracy",
    "binary_matrix",
    "confusion_at",
    "confusion_matrix",
    "f1",
    "fbeta",
    "fbeta_from",
    "kappa",
    "mcc",
    "multiclass_matrix",
    "pr_curve",
    "precision",
    "recall",
    "roc_auc",
    "roc_curve",
    "specificity",
    "threshold_counts",
]

# Loaded on first use, so that `import cmlearn` costs NumPy and nothing heavier.
_LAZY_MODULES = ("datasets", "figures", "widgets")
_LAZY_NAMES = {
    "CheckFailed": "cmlearn.checking.verdict",
    "check": "cmlearn.tutor",
    "hint": "cmlearn.tutor",
    "progress": "cmlearn.tutor",
    "solution": "cmlearn.tutor",
    "start_assignment": "cmlearn.tutor",
    "report": "cmlearn.reporting",
}


def __getattr__(name: str) -> Any:
    if name in _LAZY_MODULES:
        return import_module(f"cmlearn.{name}")
    if name in _LAZY_NAMES:
        return getattr(import_module(_LAZY_NAMES[name]), name)
    raise AttributeError(f"module 'cmlearn' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*globals(), *_LAZY_MODULES, *_LAZY_NAMES])
