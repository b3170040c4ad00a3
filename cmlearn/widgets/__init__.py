"""The course's interactive pictures. Each function works with no arguments."""

from cmlearn.widgets.calibration import reliability_explorer
from cmlearn.widgets.costs import cost_explorer, threshold_optimism
from cmlearn.widgets.cross_validation import fold_explorer, leak_explorer, split_luck
from cmlearn.widgets.detection import detection_explorer, iou_explorer
from cmlearn.widgets.fmeasures import fbeta_surface, mean_comparison
from cmlearn.widgets.groups import group_explorer
from cmlearn.widgets.imbalance import accuracy_paradox, roc_beside_pr
from cmlearn.widgets.multiclass import averaging_explorer, digit_confusions
from cmlearn.widgets.noisy_labels import judge_correction, label_noise
from cmlearn.widgets.outcomes import matrix_layouts, metric_explorer, moving_records
from cmlearn.widgets.ranking import (
    budget_explorer,
    rank_discounts,
    search_by_example,
    unjudged_results,
)
from cmlearn.widgets.retrieval import precision_recall_tradeoff, search_results
from cmlearn.widgets.screening import ppv_curve, thousand_people
from cmlearn.widgets.thresholds import (
    auc_pairs,
    roc_beside_reference,
    roc_builder,
    threshold_explorer,
)
from cmlearn.widgets.uncertainty import bootstrap_explorer, interval_coverage

__all__ = [
    "accuracy_paradox",
    "auc_pairs",
    "averaging_explorer",
    "bootstrap_explorer",
    "budget_explorer",
    "cost_explorer",
    "detection_explorer",
    "digit_confusions",
    "fbeta_surface",
    "fold_explorer",
    "group_explorer",
    "interval_coverage",
    "iou_explorer",
    "judge_correction",
    "label_noise",
    "leak_explorer",
    "matrix_layouts",
    "mean_comparison",
    "metric_explorer",
    "moving_records",
    "ppv_curve",
    "precision_recall_tradeoff",
    "rank_discounts",
    "reliability_explorer",
    "roc_beside_pr",
    "roc_beside_reference",
    "roc_builder",
    "search_by_example",
    "search_results",
    "split_luck",
    "thousand_people",
    "threshold_explorer",
    "threshold_optimism",
    "unjudged_results",
]
