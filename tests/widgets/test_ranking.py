"""The ranking widgets' numbers."""

import numpy as np
from sklearn import metrics as sk

import cmlearn as cm
from tests.widgets.settings import set_to


def test_dragging_sets_the_budget():
    widget, snails = cm.widgets.budget_explorer(), cm.datasets.abalone()
    x, y, width, _ = widget.frame["regions"][0]["box"]
    widget.respond([{"region": 0, "x": x + width / 2, "y": y}])
    checked = snails.scores >= np.sort(snails.scores)[-100]
    precision, recall, *_ = sk.precision_recall_fscore_support(snails.y_true, checked)
    assert f"now 100. Precision {precision[1]:.3f}, Recall {recall[1]:.3f}" in widget.figure.alt
    assert f"a lift of {precision[1] / snails.y_true.mean():.1f}." in widget.figure.caption


def test_what_a_rank_earns():
    alt = set_to(cm.widgets.rank_discounts(), rank=15).alt
    assert "Recall at 10 0.000, Reciprocal rank 0.067, nDCG 0.250" in alt


def test_a_querys_average_precision():
    search = cm.datasets.digit_search()
    expected = sk.average_precision_score(search.y_true[4], search.row_scores[4])
    assert f"precision {expected:.3f}" in set_to(cm.widgets.search_by_example(), query=4).alt


def test_judging_both_lists_gives_the_true_precision():
    widget = cm.widgets.unjudged_results()
    captions = [set_to(widget, pooled=pool).caption for pool in widget.controls["pooled"].values]
    assert [caption[-6:-1] for caption in captions] == ["0.444", "0.794", "0.794"]
