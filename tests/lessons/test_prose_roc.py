"""The numbers in lesson 5's prose."""

from sklearn.metrics import roc_auc_score

import cmlearn as cm
from tests.lessons.notebooks import assert_prose_says, variables_of

biopsies = cm.datasets.biopsies()
textbook = cm.datasets.fawcett()


def test_roc():
    def auc(scores):
        return f"{cm.roc_auc(biopsies.y_true, scores):.2f}"

    low, middle, high = (cm.confusion_at(biopsies.y_true, biopsies.radius, t) for t in (12, 14, 17))
    after_six = cm.confusion_at(textbook.y_true, textbook.scores, 0.54)
    assert (after_six.tp, after_six.fp) == (5, 1)
    fpr, tpr, _ = cm.roc_curve(biopsies.y_true, biopsies.fractal_dimension)
    assert (tpr > fpr).any() and (tpr < fpr).any()
    assert_prose_says(
        "05-roc",
        f"{100 * cm.roc_auc(textbook.y_true, textbook.scores):.0f} of the 100 pairs",
        f"Radius has an AUC of {auc(biopsies.radius)}, and texture {auc(biopsies.texture)}",
        f"outline, at {auc(biopsies.fractal_dimension)}",
        f"drops from {auc(biopsies.radius)} to {auc(biopsies.radius >= 15)}",
        f"{low.tn} of the {low.cleared} lumps below 12 were benign",
        f"{high.tp} of the {high.flagged} at 17 or more",
        f"only {low.fn} cancers home",
        f"TPR is {low.recall:.2f} and FPR is {low.fpr:.2f}. That sends {low.fp} patients",
        f"against {middle.fn} at a cut of 14",
    )


def test_two_concave_curves_cross():
    cell = variables_of("05-roc", "careful-and-eager")
    careful, eager = ((cell.seven, scores) for scores in (cell.careful, cell.eager))
    for model in (careful, eager):
        assert cm.roc_hull(*model).tpr.tolist() == cm.roc_curve(*model).tpr.tolist()
    assert [cm.recall_at_fpr(*model, 0).matrix.recall for model in (careful, eager)] == [0.5, 0]
    assert_prose_says(
        "05-roc", f"higher AUC, {roc_auc_score(*eager):.2f} against {roc_auc_score(*careful):.2f}"
    )
