"""Metrics for classifiers, in plain NumPy. Every public name is also `cmlearn.NAME`.

A good order to read in: `binary`, `matrix`, `multiclass`, `predictions`, `thresholds`, `curves`.
Input is checked in `inputs`, `labels` and `records`, and 0/0 is settled in `undefined`, so that
the other modules can be definitions.
"""

# ruff: noqa: F401
from cmlearn.metrics.baselines import majority_baseline, random_baseline
from cmlearn.metrics.binary import RATIOS, ConfusionMatrix, count_outcomes
from cmlearn.metrics.bootstrap import (
    Bootstrap,
    bootstrap_difference,
    bootstrap_interval,
    bootstrap_matrix,
)
from cmlearn.metrics.boxes import UNMATCHED, iou, iou_matrix, match_boxes, match_in_order
from cmlearn.metrics.calibration import (
    CalibrationCurve,
    brier_score,
    calibration_curve,
    log_loss,
    squared_gaps,
    surprises,
)
from cmlearn.metrics.cost_curve import CostCurve, Costs
from cmlearn.metrics.costs import (
    ROUNDING,
    OperatingPoint,
    best_threshold,
    cost_threshold,
    expected_cost,
    recall_at_fpr,
    recall_at_precision,
    youden_threshold,
)
from cmlearn.metrics.counting import (
    binary_matrix,
    confusion_matrix,
    count_classes,
    multiclass_matrix,
)
from cmlearn.metrics.curves import (
    PrCurve,
    RocCurve,
    average_precision,
    pr_curve,
    require_both_classes,
    roc_auc,
    roc_curve,
    roc_of,
)
from cmlearn.metrics.delong import AucComparison, auc_interval, compare_auc
from cmlearn.metrics.detection import (
    COCO_IOU_THRESHOLDS,
    Detection,
    TrueBox,
    detection_ap,
    mean_average_precision,
)
from cmlearn.metrics.disagreements import McNemarTest, mcnemar
from cmlearn.metrics.fmeasure import fbeta_from
from cmlearn.metrics.groups import group_matrices
from cmlearn.metrics.hull import roc_hull
from cmlearn.metrics.inputs import Array, amount, number, one_of, read_numbers, read_probabilities
from cmlearn.metrics.intervals import (
    Interval,
    ZeroWidthWarning,
    sample_size,
    standard_error,
    wald_interval,
    wilson_interval,
    z_score,
)
from cmlearn.metrics.labels import (
    MAX_CLASSES,
    Label,
    has_default_positive,
    positive_label,
    read_labels,
    read_positives,
)
from cmlearn.metrics.matrix import Matrix
from cmlearn.metrics.metric import CELLS, Metric, OneClassError, Ratio, UndefinedMetricWarning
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
from cmlearn.metrics.recalibration import PlattScaling, platt_scaling
from cmlearn.metrics.records import read_predicted
from cmlearn.metrics.small_samples import (
    average_precision_interval,
    f1_interval,
    matrix_interval,
    mean_interval,
    roc_auc_interval,
    share_interval,
)
from cmlearn.metrics.tables import Table, count
from cmlearn.metrics.thresholds import ThresholdCounts, confusion_at, threshold_counts
