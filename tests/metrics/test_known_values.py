"""Published worked examples, and the right answers to faults that metric libraries have shipped."""

from itertools import permutations

import numpy as np
import pytest
from pytest import approx

import cmlearn as cm
from tests.metrics.cases import FAWCETT_LABELS, FAWCETT_SCORES, records_of


def test_fifty_records():
    m = cm.confusion_matrix(*records_of(tp=25, fp=10, fn=5, tn=10))
    assert (m.total, m.positives, m.negatives, m.flagged, m.cleared) == (50, 30, 20, 35, 15)
    values = m.precision, m.recall, m.specificity, m.accuracy, m.f1
    assert values == approx((0.714, 0.833, 0.5, 0.7, 0.769), abs=5e-4)
    assert (m.fpr, m.fnr, m.prevalence, m.youden_j) == approx((1 / 2, 1 / 6, 3 / 5, 1 / 3))


@pytest.mark.parametrize(
    ("fp", "fn", "expected"), [(1, 0, [0.556, 0.667, 0.833]), (0, 1, [0.833, 0.667, 0.556])]
)
def test_f_measures_of_one_half_and_one(fp, fn, expected):
    m = cm.ConfusionMatrix(tp=1, fp=fp, fn=fn, tn=0)
    for beta, value in zip((0.5, 1, 2), expected, strict=True):
        assert round(m.fbeta(beta), 3) == value
        assert round(cm.fbeta_from(m.precision, m.recall, beta), 3) == value


def test_nothing_predicted_positive():
    with pytest.warns(cm.UndefinedMetricWarning, match="nothing was predicted positive"):
        assert cm.precision([1, 0], [0, 0]) == 0
    assert cm.recall([1, 0], [0, 0]) == cm.f1([1, 0], [0, 0]) == 0


def test_occult_blood_screening():
    m = cm.ConfusionMatrix(tp=20, fp=180, fn=10, tn=1820)
    assert (m.precision, m.specificity, round(m.npv, 4)) == (0.1, 0.91, 0.9945)
    assert (m.recall, m.lr_negative, m.f1) == approx((0.667, 0.366, 0.174), abs=5e-4)
    assert round(m.lr_positive, 2) == 7.41


def test_fawcett_2006():
    assert cm.roc_auc(FAWCETT_LABELS, FAWCETT_SCORES) == 0.68
    assert round(cm.average_precision(FAWCETT_LABELS, FAWCETT_SCORES), 6) == 0.735748
    m = cm.confusion_at(FAWCETT_LABELS, FAWCETT_SCORES, 0.54)
    assert (m.tp, m.fp) == (5, 1)
    assert cm.best_threshold(FAWCETT_LABELS, FAWCETT_SCORES) == (0.54, m)


def test_chicco_and_jurman_2020():
    m = cm.ConfusionMatrix(tp=90, fn=1, fp=9, tn=0)
    assert (round(m.f1, 2), round(m.mcc, 2)) == (0.95, -0.03)


def test_newcombe_1998():
    assert cm.wilson_interval(81, 263) == approx((0.2553, 0.3662), abs=5e-5)
    assert cm.wilson_interval(0, 20) == (0, approx(0.1611, abs=5e-5))


def test_ties_do_not_follow_row_order():
    for rows in permutations([(1, 0.7), (1, 0.7), (0, 0.7), (0, 0.2)]):
        assert cm.roc_auc(*zip(*rows, strict=True)) == 0.75


@pytest.mark.parametrize("weights", [None, [1, 1, 1, 1]])
@pytest.mark.parametrize(
    ("y_true", "scores", "auc"),
    [
        ([0, 1, 0, 1], [1e-13, 3e-13, 2e-13, 4e-13], 1),
        ([1, 0, 1, 0], [np.inf, np.inf, 2, -np.inf], 0.625),
        ([1, 0, 1, 0], [1, 1, 0.6, 0.2], 0.625),
        ([1, 0, 1, 0], [0.0, -0.0, -0.0, 0.0], 0.5),
        ([1, 1, 0, 0], [0.1, 0.2, 0.3, 0.4], 0),
    ],
    ids=["near ties", "infinite", "tie at the origin", "signed zeros", "direction is not guessed"],
)
def test_awkward_scores(y_true, scores, auc, weights):
    assert cm.roc_auc(y_true, scores, sample_weight=weights) == auc
    fpr, tpr, _ = cm.roc_curve(y_true, scores, sample_weight=weights)
    assert (fpr[0], tpr[0], np.trapezoid(tpr, fpr)) == (0, 0, auc)


def test_average_precision_is_not_a_trapezoid():
    assert cm.average_precision([0, 0, 1, 0, 0], [0.5] * 5) == 0.2


def test_the_last_label_in_the_alphabet_is_not_taken_as_positive():
    y_true, scores = ["fraud", "ok", "fraud", "ok"], [0.9, 0.6, 0.5, 0.1]
    with pytest.raises(ValueError, match=r"'fraud', 'ok'.*pos_label"):
        cm.roc_auc(y_true, scores)
    assert cm.roc_auc(y_true, scores, pos_label="fraud") == 0.75


def test_minus_one_is_not_cast_to_true():
    assert cm.precision([-1, -1, 1, 1], [1, -1, 1, -1]) == 0.5


def test_a_column_is_not_broadcast_against_a_row():
    y = np.array([0, 1, 1, 0])
    assert cm.accuracy(y, y[:, np.newaxis]) == cm.accuracy(y[:, np.newaxis], y) == 1


def test_mcc_does_not_overflow():
    right, wrong = np.int32(90_000), np.int32(10_000)
    assert cm.ConfusionMatrix(tp=right, fp=wrong, fn=wrong, tn=right).mcc == 0.8
    assert cm.mcc(*records_of(right, wrong, wrong, right)) == 0.8
    assert cm.MulticlassMatrix(np.array([[9, 1], [1, 9]]) * 10**12).mcc == approx(0.8)
    for weight in (1e-120, 1e120):
        assert cm.mcc([0, 1, 1], [0, 1, 0], sample_weight=[weight] * 3) == approx(0.5)


def test_zero_weights_leave_no_point_on_a_curve():
    records, weights = ([0, 1, 0, 1], [9, 7, 5, 3]), [0, 1, 1, 1]
    assert cm.average_precision(*records, sample_weight=weights) == approx(5 / 6)
    assert cm.pr_curve(*records, sample_weight=weights).thresholds.tolist() == [3, 5, 7]
    assert 9 not in cm.roc_curve(*records, sample_weight=weights).thresholds
