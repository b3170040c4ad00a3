"""A report on anybody's predictions, in the course's own terms and figures."""

from numpy.typing import ArrayLike

from cmlearn.metrics import Label
from cmlearn.reporting.document import Report
from cmlearn.reporting.evaluation import Settings, evaluate

__all__ = ["Report", "report"]


def report(
    y_true: ArrayLike,
    scores: ArrayLike | None = None,
    y_pred: ArrayLike | None = None,
    *,
    pos_label: Label = None,
    threshold: float | None = None,
    groups: ArrayLike | None = None,
    fp_cost: float | None = None,
    fn_cost: float | None = None,
) -> Report:
    """Evaluate a model from its scores, its predicted labels, or both.

    `threshold` is 0.5 for probabilities. Other scores are cut where about as many records are
    flagged as are positive. A notebook shows the report as a page, and `print` shows it as text.

    >>> result = report([1, 0, 1, 0], [0.9, 0.6, 0.7, 0.1]).to_dict()
    >>> result["roc_auc"], result["tp"], result["fp"]
    (1.0, 2, 1)
    """
    settings = Settings(threshold, fp_cost, fn_cost)
    return Report(evaluate(y_true, scores, y_pred, pos_label, groups, settings))
