"""A report on anybody's predictions, in the course's own terms and figures.

`evaluation` checks the input and counts. `estimates` adds intervals and baselines, `findings` says
what they mean, `sections` lays out tables and figures, and `document` holds the finished report.
`labels` reads a file's classes, and `upload` opens a file in a widget.
"""

from numpy.typing import ArrayLike

from cmlearn.metrics import Label
from cmlearn.reporting.document import Report
from cmlearn.reporting.evaluation import evaluate, read_costs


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
    costs = read_costs(fp_cost, fn_cost)
    return Report(evaluate(y_true, scores, y_pred, pos_label, groups, threshold, costs))
