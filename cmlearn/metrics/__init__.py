"""Metrics for classifiers, in plain NumPy. Every public name is also `cmlearn.NAME`.

Read `matrix`, `predictions` and `curves` first: they hold the metrics of lessons 1 to 5. Input is
checked in `_internal`, which also has the tuned kernels, so that the rest can be definitions.
"""

# ruff: noqa: F401
from cmlearn.metrics._internal.validation import (
    MAX_CLASSES,
    Array,
    Label,
    amount,
    has_default_positive,
    number,
    one_of,
    positive_label,
    read_labels,
    read_numbers,
    read_positives,
    read_predicted,
    read_probabilities,
)
from cmlearn.metrics.bootstrap import (
    Bootstrap,
    bootstrap_difference,
    bootstrap_interval,
    bootstrap_matrix,
)
from cmlearn.metrics.calibration import (
    CalibrationCurve,
    PlattScaling,
    brier_score,
    calibration_curve,
    log_loss,
    platt_scaling,
    squared_gaps,
    surprises,
)
from cmlearn.metrics.comparisons import (
    AucComparison,
    McNemarTest,
    auc_interval,
    compare_auc,
    mcnemar,
)
from cmlearn.metrics.costs import (
    CostCurve,
    Costs,
    OperatingPoint,
    best_threshold,
    cost_threshold,
    expected_cost,
    recall_at_fpr,
    recall_at_precision,
    youden_threshold,
)
from cmlearn.metrics.curves import (
    PrCurve,
    RocCurve,
    ThresholdCounts,
    average_precision,
    confusion_at,
    pr_curve,
    roc_auc,
    roc_curve,
    roc_hull,
    roc_of,
    threshold_counts,
)
from cmlearn.metrics.detection import (
    COCO_IOU_THRESHOLDS,
    UNMATCHED,
    Detection,
    TrueBox,
    detection_ap,
    iou,
    iou_matrix,
    match_boxes,
    match_in_order,
    mean_average_precision,
)
from cmlearn.metrics.intervals import (
    Interval,
    ZeroWidthWarning,
    coverage,
    sample_size,
    standard_error,
    wald_interval,
    wilson_interval,
    z_score,
)
from cmlearn.metrics.matrix import RATIOS, ConfusionMatrix, Matrix, count_outcomes, fbeta_from
from cmlearn.metrics.metric import (
    CELLS,
    Metric,
    OneClassError,
    Ratio,
    UndefinedMetricWarning,
    require_both_classes,
)
from cmlearn.metrics.multiclass import MulticlassMatrix
from cmlearn.metrics.predictions import (
    accuracy,
    balanced_accuracy,
    binary_matrix,
    confusion_matrix,
    count_classes,
    f1,
    fbeta,
    group_matrices,
    kappa,
    majority_baseline,
    mcc,
    multiclass_matrix,
    precision,
    random_baseline,
    recall,
    specificity,
)
from cmlearn.metrics.small_samples import (
    average_precision_interval,
    f1_interval,
    matrix_interval,
    mean_interval,
    roc_auc_interval,
    share_interval,
)
from cmlearn.metrics.tables import TextTable
