import math

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from statsmodels.stats import contingency_tables, proportion

import cmlearn as cm
from cmlearn.metrics import wald_interval
from tests.metrics.cases import FAWCETT_LABELS, FAWCETT_SCORES, records_of

RATINGS = [3, 5, 1, 4, 4, 2, 2, 3, 5, 1, 3, 3, 4, 2, 1, 4, 5, 2, 3, 1]
CONSTANT = [1] * 20


@pytest.mark.parametrize("confidence", [0.5, 0.95, 0.999])
def test_wilson_interval_is_statsmodels(confidence):
    for k, n in [(0, 1), (1, 1), (3, 7), (20, 20), (1, 10**9), (np.int32(90_000), np.int32(10**6))]:
        expected = proportion.proportion_confint(k, n, 1 - confidence, method="wilson")
        assert cm.wilson_interval(k, n, confidence) == approx(expected)


@pytest.mark.parametrize("rate", [0.02, 0.5, 0.9])
def test_wilson_coverage(rate):
    low, high = np.transpose([cm.wilson_interval(k, 200) for k in range(201)])
    assert 0.93 < stats.binom.pmf(range(201), 200, rate) @ ((low <= rate) & (rate <= high)) < 0.97


def test_wald_interval_is_statsmodels_but_not_cut_off():
    assert wald_interval(81, 263) == approx(proportion.proportion_confint(81, 263))
    assert wald_interval(1, 20).low < 0


def test_sample_size_is_statsmodels():
    for rate, margin in [(0.5, 0.03), (0.95, 0.01), (0.2, 0.1)]:
        expected = proportion.samplesize_confint_proportion(rate, margin, alpha=0.1)
        assert cm.sample_size(rate, margin, 0.9) == math.ceil(expected)
        assert cm.sample_size(rate, margin, 0.9, prevalence=0.1) == math.ceil(expected * 10)


@pytest.mark.parametrize(
    ("rate", "margin"), [(0.99, 0.05), (0.02, 0.02), (0.999, 0.002), (0.95, 0.1)]
)
def test_sample_size_holds_its_margin_near_0_and_1(rate, margin):
    size = cm.sample_size(rate, margin)
    within = np.abs(np.arange(size + 1) / size - rate) <= margin
    assert stats.binom.pmf(range(size + 1), size, rate) @ within > 0.95
    low, high = proportion.proportion_confint(rate * size, size, method="wilson")
    assert (high - low) / 2 == approx(margin, rel=0.02)


# The expected values of the next two tests are from ci.auc and roc.test in R's pROC 1.19.1.
@pytest.mark.parametrize(
    ("scores", "confidence", "expected"),
    [
        (FAWCETT_SCORES, 0.95, (0.431051138503, 0.928948861497)),
        (RATINGS, 0.95, (0.737312468135, 1)),
        (RATINGS, 0.8, (0.786701637741, 0.973298362259)),
    ],
)
def test_auc_interval_is_procs(scores, confidence, expected):
    assert cm.auc_interval(FAWCETT_LABELS, scores, confidence) == approx(expected, abs=1e-11)


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (RATINGS, (-1.3140086396352, 0.1888432968115, -0.4983182797161, 0.0983182797161)),
        (CONSTANT, (1.41713247892, 0.1564441982736, -0.0689488614968, 0.4289488614968)),
        (FAWCETT_SCORES, (0, 1, 0, 0)),
    ],
)
def test_compare_auc_is_procs(other, expected):
    result = cm.compare_auc(FAWCETT_LABELS, FAWCETT_SCORES, other)
    assert (result.z, result.p_value, *result.interval) == approx(expected, abs=1e-11)
    assert (result.auc_a, result.auc_b) == (0.68, cm.roc_auc(FAWCETT_LABELS, other))


def test_delong_without_variation_warns():
    with pytest.warns(cm.ZeroWidthWarning):
        assert cm.auc_interval(FAWCETT_LABELS, FAWCETT_LABELS) == (1, 1)
    with pytest.warns(cm.ZeroWidthWarning):
        assert cm.auc_interval(FAWCETT_LABELS, CONSTANT) == (0.5, 0.5)
    with pytest.warns(cm.ZeroWidthWarning):
        result = cm.compare_auc(FAWCETT_LABELS, CONSTANT, FAWCETT_LABELS)
    assert (result.z, result.p_value) == (-math.inf, 0)


def test_delong_coverage_and_false_alarms():
    rng = np.random.default_rng(0)
    y_true, true_auc = np.repeat([0, 1], [140, 60]), stats.norm.cdf(0.5)
    covered, alarms = [], []
    for _ in range(1500):
        a, b = y_true + rng.normal(size=200) + rng.normal(size=(2, 200))
        low, high = cm.auc_interval(y_true, a)
        covered.append(low <= true_auc <= high)
        alarms.append(cm.compare_auc(y_true, a, b).p_value < 0.05)
    assert 0.93 < np.mean(covered) < 0.97
    assert 0.03 < np.mean(alarms) < 0.07


@pytest.mark.parametrize(("only_a", "only_b"), [(0, 1), (5, 0), (6, 16), (121, 59), (9000, 9300)])
def test_mcnemar_is_statsmodels(only_a, only_b):
    a, b = np.array(["wrong", "right"])[records_of(tp=4, fn=only_a, fp=only_b, tn=3)]
    for options in [{}, {"exact": False}, {"exact": False, "correction": False}]:
        expected = contingency_tables.mcnemar([[4, only_a], [only_b, 3]], **options).pvalue
        assert cm.mcnemar(["right"] * len(a), a, b, **options) == approx((only_a, only_b, expected))


@pytest.mark.parametrize("exact", [True, False])
def test_mcnemar_of_a_draw(exact):
    assert cm.mcnemar([0, 1], [0, 1], [0, 1], exact=exact).p_value == 1
    assert cm.mcnemar([0, 1], [0, 0], [1, 1], exact=exact).p_value == 1


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (cm.wilson_interval, (5, 3), "cannot exceed"),
        (cm.wilson_interval, (0, 0), "trials must be 1 or more"),
        (cm.wilson_interval, (-1, 3), "successes must be 0 or more"),
        (cm.wilson_interval, (0.7, 100), "whole number"),
        (cm.wilson_interval, (1, 3, 95), "Write 95% as 0.95"),
        (cm.sample_size, (0.5, 0), "margin must be above 0"),
        (cm.auc_interval, ([0, 0, 1], [1, 2, 3]), "two records of each class"),
        (cm.auc_interval, ([0, 0], [1, 2]), "one class"),
        (cm.compare_auc, (FAWCETT_LABELS, RATINGS, [1]), "scores_b have different lengths"),
        (cm.mcnemar, ([0, 1], [0, 1], [0.2, 0.9]), "y_pred_b holds 0.2"),
    ],
)
def test_errors_name_the_cause(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)
