"""Metrics of predicted labels agree with scikit-learn."""

from functools import partial

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics as sk

import cmlearn as cm
from tests.metrics.cases import predicted_cases, present, records_of

BY_CLASS = {
    "precision": (cm.precision, sk.precision_score),
    "recall": (cm.recall, sk.recall_score),
    "f1": (cm.f1, sk.f1_score),
    "f0.5": (partial(cm.fbeta, beta=0.5), partial(sk.fbeta_score, beta=0.5)),
    "f0": (partial(cm.fbeta, beta=0), partial(sk.fbeta_score, beta=0)),
    "f-inf": (partial(cm.fbeta, beta=np.inf), partial(sk.fbeta_score, beta=np.inf)),
}
OVERALL = {
    "accuracy": (cm.accuracy, sk.accuracy_score),
    "balanced": (cm.balanced_accuracy, sk.balanced_accuracy_score),
    "mcc": (partial(cm.mcc, zero_division=0), sk.matthews_corrcoef),
    "kappa": (partial(cm.kappa, zero_division=np.nan), sk.cohen_kappa_score),
}


@pytest.mark.parametrize("average", ["binary", "micro", "macro", "weighted", None])
@pytest.mark.parametrize(("ours", "theirs"), BY_CLASS.values(), ids=BY_CLASS)
def test_metrics_by_class(ours, theirs, average):
    for index, (*labels, weights) in enumerate(
        predicted_cases(36, 2 if average == "binary" else 4)
    ):
        options = {"average": average, "zero_division": [0, 1, np.nan][index % 3]}
        options["labels"] = [3, 0, 9] if index % 4 == 0 else None
        kept_weights, *kept = present(weights, *labels)
        expected = theirs(*kept, sample_weight=kept_weights, **options)
        assert ours(*labels, sample_weight=weights, **options) == approx(expected, nan_ok=True)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize(("ours", "theirs"), OVERALL.values(), ids=OVERALL)
def test_overall_metrics(ours, theirs, classes):
    for *labels, weights in predicted_cases(80, classes):
        expected = theirs(*labels, sample_weight=weights)
        assert ours(*labels, sample_weight=weights) == approx(expected, nan_ok=True, abs=1e-7)


def test_specificity_is_the_recall_of_the_negatives():
    for *labels, weights in predicted_cases(40):
        options = {"sample_weight": weights, "zero_division": 0}
        expected = sk.recall_score(*labels, pos_label=0, **options)
        assert cm.specificity(*labels, **options) == approx(expected)


def test_likelihood_ratios():
    labels = records_of(tp=7, fp=3, fn=2, tn=11)
    m = cm.confusion_matrix(*labels)
    assert (m.lr_positive, m.lr_negative) == approx(sk.class_likelihood_ratios(*labels))


@pytest.mark.parametrize("labels", [[0, 1, 2, 3], [3, 1, 0, 2, 7], [1, 0], [0, 1]])
def test_matrices_and_their_normalisations(labels):
    for y_true, y_pred, weights in predicted_cases(30, 4):
        if not np.isin(y_true, labels).any():
            continue
        options = {"labels": labels, "sample_weight": weights}
        expected = partial(sk.confusion_matrix, y_true, y_pred, **options)
        assert np.asarray(cm.confusion_matrix(y_true, y_pred, **options)) == approx(expected())
        m = cm.multiclass_matrix(y_true, y_pred, **options)
        if all(m.actual_totals) and all(m.predicted_totals):
            for over in ("true", "pred", "all"):
                assert m.normalised(over) == approx(expected(normalize=over))


def test_one_against_the_rest():
    for y_true, y_pred, weights in predicted_cases(40, 4):
        m = cm.multiclass_matrix(y_true, y_pred, sample_weight=weights)
        weights, y_true, y_pred = present(weights, y_true, y_pred)
        expected = sk.multilabel_confusion_matrix(y_true, y_pred, sample_weight=weights)
        assert np.array([m.one_vs_rest(label) for label in m.labels]) == approx(expected)


def test_labels_decide_the_kind_of_matrix():
    words = ["ham", "spam"]
    assert cm.confusion_matrix([0, 1], [1, 1], labels=[0, 1]).fp == 1
    assert cm.confusion_matrix([0, 1], [1, 1], labels=[0, 1, 2]).labels == (0, 1, 2)
    assert cm.confusion_matrix(words, words, labels=words).labels == ("ham", "spam")
    assert cm.confusion_matrix(words, ["ham"] * 2, labels=words, pos_label="ham").fp == 1


def test_undefined_classes_share_one_warning():
    with pytest.warns(cm.UndefinedMetricWarning, match="precision of class 'b', 'c'") as caught:
        assert cm.precision(list("abc"), list("aaa"), average="macro") == approx(1 / 9)
    assert len(caught) == 1
    with pytest.warns(cm.UndefinedMetricWarning, match="empty row or column"):
        assert cm.MulticlassMatrix([[2, 0], [2, 0]]).normalised("pred")[0].tolist() == [0.5, 0]


def test_top_confusions_leave_out_the_diagonal_and_empty_cells():
    m = cm.MulticlassMatrix([[9, 1, 0], [3, 9, 0], [0, 1, 9]], labels=list("abc"))
    assert m.top_confusions() == [("b", "a", 3), ("a", "b", 1), ("c", "b", 1)]


def test_batches_with_different_classes_pool():
    first, second = (list("abc"), list("acc")), (list("dba"), list("ddd"))
    together = cm.confusion_matrix(first[0] + second[0], first[1] + second[1])
    assert sum(cm.confusion_matrix(*batch) for batch in (first, second)) == together


def test_a_large_matrix_shows_a_corner_and_says_so():
    m = cm.MulticlassMatrix(np.eye(200))
    assert "first 30 of 200" in str(m) and m._repr_html_().count("<td") == 900


@pytest.mark.parametrize(
    ("counts", "labels", "message"),
    [([[1, 2]], None, "square"), ([[-1]], None, "negative"), ([[1]], ["a", "b"], "needs 1 label")],
)
def test_bad_tables(counts, labels, message):
    with pytest.raises(ValueError, match=message):
        cm.MulticlassMatrix(counts, labels)


def test_baselines():
    y_true = ["ok"] * 8 + ["fraud"] * 2
    assert cm.majority_baseline(y_true, pos_label="fraud").accuracy == 0.8
    assert cm.majority_baseline(y_true, pos_label="ok").recall == 1
    assert cm.majority_baseline([0, 0, 1], sample_weight=[1, 1, 5]).recall == 1
    assert cm.majority_baseline([0, 1, 2, 2]).predicted_totals == [0, 0, 4]
    guess = cm.random_baseline(y_true, pos_label="fraud")
    assert (guess.accuracy, guess.precision, guess.mcc) == approx((0.68, 0.2, 0))
    assert cm.random_baseline(y_true, pos_label="fraud", rate=0.9).recall == approx(0.9)
    assert cm.random_baseline([0, 1, 2, 2]).accuracy == 0.375
    with pytest.raises(ValueError, match="needs two classes"):
        cm.random_baseline([0, 1, 2], rate=0.5)


def test_each_group_gets_the_matrix_of_its_own_records():
    for y_true, y_pred, weights in predicted_cases(30):
        groups = np.resize(["south", "north", "east"], len(y_true))
        found = cm.group_matrices(y_true, y_pred, groups, sample_weight=weights)
        assert list(found) == sorted(set(present(weights, groups)[1]))
        for name, m in found.items():
            inside = (groups == name) * (1 if weights is None else weights)
            cells = np.bincount(2 * y_true + y_pred, inside, 4)
            assert np.ravel(m) == approx(cells)
