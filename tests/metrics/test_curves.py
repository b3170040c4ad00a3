"""Curves agree with scikit-learn, and chosen thresholds with trying every one."""

from fractions import Fraction

import numpy as np
import pytest
from pytest import approx
from scipy.spatial import ConvexHull
from sklearn import metrics as sk

import cmlearn as cm
from tests.metrics.cases import scored_cases


def assert_same_curve(ours, theirs):
    for our_values, their_values in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(our_values, their_values, atol=1e-12)


def test_areas():
    for y_true, scores, weights in scored_cases(250):
        for ours, theirs in [
            (cm.roc_auc, sk.roc_auc_score),
            (cm.average_precision, sk.average_precision_score),
        ]:
            # Given float32 scores, scikit-learn 1.10 also adds up in float32.
            expected = theirs(y_true, scores.astype(float), sample_weight=weights)
            assert ours(y_true, scores, sample_weight=weights) == approx(expected, abs=1e-12)


def test_curves():
    for *records, weights in scored_cases(200):
        for drop in (False, True):
            options = {"sample_weight": weights, "drop_intermediate": drop}
            assert_same_curve(cm.roc_curve(*records, **options), sk.roc_curve(*records, **options))
        expected = sk.precision_recall_curve(*records, sample_weight=weights)
        assert_same_curve(cm.pr_curve(*records, sample_weight=weights), expected)


def test_more_pairs_than_32_bits_hold_and_more_scores_than_one_block():
    rng = np.random.default_rng(0)
    y_true = rng.integers(2, size=150_000)
    records = y_true, (rng.normal(size=len(y_true)) + y_true).round(5)
    assert cm.roc_auc(*records) == approx(sk.roc_auc_score(*records), abs=1e-12)
    assert cm.average_precision(*records) == approx(sk.average_precision_score(*records), abs=1e-12)
    assert_same_curve(cm.pr_curve(*records), sk.precision_recall_curve(*records))


def test_precision_and_recall_of_one_class():
    assert cm.average_precision([1, 1], [0.2, 0.4]) == 1
    with pytest.warns(cm.UndefinedMetricWarning, match="no actual positives"):
        assert cm.average_precision([0, 0], [0.2, 0.4]) == 0
    with pytest.warns(cm.UndefinedMetricWarning, match="no actual positives"):
        assert not cm.pr_curve([0, 0], [0.2, 0.4]).recall.any()


def test_looking_up_a_threshold_matches_counting_at_it():
    for y_true, scores, weights in scored_cases(60):
        counts = cm.threshold_counts(y_true, scores, sample_weight=weights)
        for threshold in [-np.inf, -1000, 0, 0.05, 1000, np.inf, *scores[:5]]:
            expected = cm.confusion_matrix(y_true, scores >= threshold, sample_weight=weights)
            assert np.asarray(counts.at(threshold)) == approx(np.asarray(expected))
            assert cm.confusion_at(y_true, scores, threshold, sample_weight=weights) == expected


def every_choice():
    """Records with whole weights, and each threshold's matrix, from the highest threshold down."""
    for y_true, scores, weights in scored_cases(120):
        if len(y_true) < 100 and (weights is None or weights.dtype.kind == "i"):
            records = {"y_true": y_true, "scores": scores, "sample_weight": weights}
            thresholds = [np.inf, *np.unique(scores)[::-1]]
            yield records, [(t, cm.confusion_at(threshold=t, **records)) for t in thresholds]


def test_best_threshold_is_the_highest_of_the_cheapest():
    for records, choices in every_choice():
        expected = min(choices, key=lambda choice: choice[1].fp + 3 * choice[1].fn)
        assert cm.best_threshold(**records, fp_cost=0.1, fn_cost=0.3) == expected


def test_youden_threshold():
    def exact_j(choice):
        (tn, fp), (fn, tp) = np.asarray(choice[1], dtype=int).tolist()
        return Fraction(tp, tp + fn) - Fraction(fp, fp + tn)

    for records, choices in every_choice():
        assert cm.youden_threshold(**records) == max(choices, key=exact_j)


@pytest.mark.parametrize("limit", [0, 0.2, 0.5, 0.6, 1])
def test_best_recall_within_a_limit(limit):
    for records, choices in every_choice():
        precise = [(t, m) for t, m in choices if not m.flagged or m.precision >= limit]
        quiet = [(t, m) for t, m in choices if m.fpr <= limit]
        for found, allowed in [
            (cm.recall_at_precision(**records, min_precision=limit), precise),
            (cm.recall_at_fpr(**records, max_fpr=limit), quiet),
        ]:
            assert found == max(allowed, key=lambda choice: choice[1].tp)


def test_an_infinite_score_cannot_be_cleared():
    records = [0, 1], [np.inf, 0]
    threshold, matrix = cm.best_threshold(*records, fp_cost=9)
    assert matrix == cm.confusion_at(*records, threshold)
    with pytest.raises(ValueError, match="infinite"):
        cm.recall_at_fpr(*records, 0)


@pytest.mark.parametrize(
    "scores", [[np.inf, 2, np.inf, -np.inf], [2**53 + 1, 2**53, 2**62 + 1, 0], [10**30, 1, 2, 3]]
)
def test_every_threshold_of_the_roc_curve_gives_its_point(scores):
    positive = np.array([True, False, False, True])
    for curve in (cm.roc_curve, cm.roc_hull):
        fpr, tpr, thresholds = curve(positive, scores)
        flagged = np.array([[score >= t for score in scores] for t in thresholds.tolist()])
        assert flagged[:, positive].mean(axis=1).tolist() == tpr.tolist()
        assert flagged[:, ~positive].mean(axis=1).tolist() == fpr.tolist()


def test_costs():
    m = cm.ConfusionMatrix(tp=25, fp=10, fn=5, tn=10)
    assert cm.expected_cost(m, fp_cost=1, fn_cost=1) == approx(1 - m.accuracy)
    assert cm.expected_cost(m, fp_cost=2, fn_cost=100) == 10.4
    assert cm.cost_threshold(fp_cost=3, fn_cost=1) == 0.75
    with pytest.raises(ValueError, match="fn_cost cannot be negative"):
        cm.expected_cost(m, fp_cost=1, fn_cost=-1)
    with pytest.raises(ValueError, match="both 0"):
        cm.cost_threshold(fp_cost=0, fn_cost=0)


def test_the_hull_is_scipys():
    for *records, weights in scored_cases(100):
        fpr, tpr, _ = cm.roc_curve(*records, sample_weight=weights)
        expected = ConvexHull([*zip(fpr, tpr, strict=True), (1, 0)])
        hull = cm.roc_hull(*records, sample_weight=weights)
        assert np.trapezoid(hull.tpr, hull.fpr) == approx(expected.volume)
        assert len(hull.fpr) == len(expected.vertices) - 1
        for *point, threshold in zip(*hull, strict=True):
            m = cm.confusion_at(*records, threshold, sample_weight=weights)
            assert [m.fpr, m.recall] == approx(point)
