"""A report on anybody's predictions, in the course's own terms and figures.

`evaluation` checks the input and counts. `estimates` adds intervals and baselines, `findings` says
what they mean, `sections` lays out tables and figures, and `document` holds the finished report.
`comparison` pairs two models, `labels` reads a file's classes,
and `upload` opens a file in a widget.
"""

from numpy.typing import ArrayLike

from cmlearn.metrics import Label, is_table, read_scored
from cmlearn.reporting.comparison import compare_labels, compare_scores
from cmlearn.reporting.document import Report
from cmlearn.reporting.evaluation import TwoClasses, evaluate, read_costs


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
    labels: ArrayLike | None = None,
    compare: ArrayLike | None = None,
) -> Report:
    """Evaluate a model from its scores, its predicted labels, or both.

    `scores` may be predict_proba's table, whose columns `labels` can name. `compare` is a second
    model's scores on the same records, or its predicted labels if there are no `scores`.

    `threshold` is 0.5 for probabilities. Other scores are cut where about as many records are
    flagged as are positive. A notebook shows the report as a page, and `print` shows it as text.

    >>> result = report([1, 0, 1, 0], [0.9, 0.6, 0.7, 0.1]).to_dict()
    >>> result["roc_auc"], result["tp"], result["fp"]
    (1.0, 2, 1)
    """
    costs = read_costs(fp_cost, fn_cost)
    evaluation = evaluate(
        y_true, scores, y_pred, pos_label, groups, threshold, costs, labels=labels
    )
    comparison, names = None, ("the first model", "the second model")
    if compare is not None and scores is not None:
        if is_table(compare) and isinstance(evaluation, TwoClasses):
            compare = read_scored(y_true, compare, pos_label, labels=labels)[1]
        comparison = compare_scores(evaluation, compare, names)
    elif compare is not None and y_pred is not None:
        comparison = compare_labels(y_true, y_pred, compare, names=names)
    return Report(evaluation, comparison=comparison)
