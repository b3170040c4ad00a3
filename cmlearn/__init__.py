"""A course on evaluating classifiers, and the small library behind it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cmlearn.metrics import (
    AucComparison,
    Bootstrap,
    CalibrationCurve,
    ConfusionMatrix,
    Detection,
    Interval,
    McNemarTest,
    MulticlassMatrix,
    OperatingPoint,
    PlattScaling,
    PrCurve,
    RocCurve,
    ThresholdCounts,
    TrueBox,
    UndefinedMetricWarning,
    ZeroWidthWarning,
    accuracy,
    auc_interval,
    average_precision,
    balanced_accuracy,
    best_threshold,
    binary_matrix,
    bootstrap_difference,
    bootstrap_interval,
    bootstrap_matrix,
    brier_score,
    calibration_curve,
    compare_auc,
    confusion_at,
    confusion_matrix,
    cost_threshold,
    detection_ap,
    expected_cost,
    f1,
    fbeta,
    fbeta_from,
    group_matrices,
    iou,
    iou_matrix,
    kappa,
    log_loss,
    majority_baseline,
    match_boxes,
    mcc,
    mcnemar,
    mean_average_precision,
    multiclass_matrix,
    platt_scaling,
    pr_curve,
    precision,
    random_baseline,
    recall,
    recall_at_fpr,
    recall_at_precision,
    roc_auc,
    roc_curve,
    roc_hull,
    sample_size,
    specificity,
    threshold_counts,
    wilson_interval,
    youden_threshold,
)

if TYPE_CHECKING:
    from cmlearn import datasets as datasets
    from cmlearn import figures as figures
    from cmlearn import widgets as widgets
    from cmlearn.checking.verdict import CheckFailed as CheckFailed
    from cmlearn.reporting import report as report
    from cmlearn.reporting.upload import explore_file as explore_file
    from cmlearn.tutor import check as check
    from cmlearn.tutor import hint as hint
    from cmlearn.tutor import progress as progress
    from cmlearn.tutor import reference as reference
    from cmlearn.tutor import solution as solution
    from cmlearn.tutor import start_assignment as start_assignment

__all__ = [
    "AucComparison",
    "Bootstrap",
    "CalibrationCurve",
    "ConfusionMatrix",
    "Detection",
    "Interval",
    "McNemarTest",
    "MulticlassMatrix",
    "OperatingPoint",
    "PlattScaling",
    "PrCurve",
    "RocCurve",
    "ThresholdCounts",
    "TrueBox",
    "UndefinedMetricWarning",
    "ZeroWidthWarning",
    "accuracy",
    "auc_interval",
    "average_precision",
    "balanced_accuracy",
    "best_threshold",
    "binary_matrix",
    "bootstrap_difference",
    "bootstrap_interval",
    "bootstrap_matrix",
    "brier_score",
    "calibration_curve",
    "compare_auc",
    "confusion_at",
    "confusion_matrix",
    "cost_threshold",
    "detection_ap",
    "expected_cost",
    "f1",
    "fbeta",
    "fbeta_from",
    "group_matrices",
    "iou",
    "iou_matrix",
    "kappa",
    "log_loss",
    "majority_baseline",
    "match_boxes",
    "mcc",
    "mcnemar",
    "mean_average_precision",
    "multiclass_matrix",
    "platt_scaling",
    "pr_curve",
    "precision",
    "random_baseline",
    "recall",
    "recall_at_fpr",
    "recall_at_precision",
    "roc_auc",
    "roc_curve",
    "roc_hull",
    "sample_size",
    "specificity",
    "threshold_counts",
    "wilson_interval",
    "youden_threshold",
]

# Loaded on first use, so that `import cmlearn` costs NumPy and nothing heavier.
_LAZY_MODULES = ("datasets", "figures", "widgets")
_LAZY_NAMES = {
    "CheckFailed": "cmlearn.checking.verdict",
    "check": "cmlearn.tutor",
    "hint": "cmlearn.tutor",
    "progress": "cmlearn.tutor",
    "reference": "cmlearn.tutor",
    "solution": "cmlearn.tutor",
    "start_assignment": "cmlearn.tutor",
    "explore_file": "cmlearn.reporting.upload",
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
