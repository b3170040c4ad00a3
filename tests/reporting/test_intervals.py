"""The report's intervals hold the truth, and are no wider than they need be on ample records."""

import numpy as np
import pytest
from scipy import optimize, special, stats
from statsmodels.stats.proportion import proportion_confint

import cmlearn as cm
from benchmarks import interval_coverage as simulation
from cmlearn.metrics import share_interval
from cmlearn.metrics.small_samples import newcombe_interval


@pytest.mark.parametrize(
    ("model", "size"),
    [
        ("strong", "10 + 10"),
        ("fair", "10 + 1,000"),
        ("nearly perfect", "30 + 30"),
        ("overlooks a fifth", "10 + 1,000"),
        ("tied", "10 + 1,000"),
    ],
)
def test_two_classes_are_covered(model, size):
    held = simulation.two_classes(model, size, runs=200)
    assert len(held) == 13
    assert min(held.values()) >= simulation.PROMISED, held


def test_many_classes_are_covered():
    held = simulation.many_classes([10] * 3, (0.6, 0.99), runs=200)
    assert min(held.values()) >= simulation.PROMISED, held


def test_every_share_is_covered_exactly():
    assert min(map(simulation.worst_for_a_share, [*range(1, 41), 100])) >= simulation.PROMISED


@pytest.mark.parametrize(("part", "whole"), [(0, 1), (9, 10), (3, 10**6), (25, 30), (81, 263)])
def test_shares_agree_with_statsmodels(part, whole):
    method = "wilson" if min(part, whole - part) >= 10 else "beta"
    expected = proportion_confint(part, whole, method=method)
    assert share_interval(part, whole) == pytest.approx(expected, rel=2e-4)


def test_newcombes_ends_solve_his_equation():
    def gap(t):
        variance = t * (1 - t) * (1 + 56.5 * ((1 - t) / (2 - t) + t / (1 + t))) / (15 * 100)
        return abs(t - 0.9) - stats.norm.ppf(0.975) * np.sqrt(variance)

    expected = optimize.brentq(gap, 0.5, 0.9), optimize.brentq(gap, 0.9, 1)
    assert newcombe_interval(0.9, 15, 100) == pytest.approx(expected)


def test_on_ample_records_they_agree_with_scipys_bootstrap():
    rng = np.random.default_rng(1)
    y = rng.random(4000) < 0.4
    scores = special.expit(1.5 * (rng.normal(size=4000) + 1.5 * (y - 0.5)))
    found = cm.report(y, scores).to_dict()["intervals"]
    of_scores = (cm.roc_auc, cm.average_precision, cm.brier_score, cm.log_loss)
    for metric in (*of_scores, cm.f1, cm.mcc, cm.balanced_accuracy):
        output = scores if metric in of_scores else scores >= 0.5
        low, high = stats.bootstrap(
            (y, output), metric, paired=True, n_resamples=1000, method="percentile", rng=0
        ).confidence_interval
        assert found[metric.__name__] == pytest.approx([low, high], abs=0.12 * (high - low))


def test_a_perfect_model_claims_no_certainty():
    found = cm.report([0, 1] * 20, [0.1, 0.9] * 20, fp_cost=1, fn_cost=1).to_dict()
    assert not found["withheld"]
    assert all(high - low > 0.05 for low, high in found["intervals"].values())


@pytest.mark.parametrize(
    ("arguments", "name", "reason"),
    [
        ({"y_true": [1] * 9 + [0] * 91, "scores": range(100)}, "roc_auc", "smallest class has 9"),
        ({"y_true": [0, 1, 2] * 3, "y_pred": [0, 1, 1] * 3}, "macro_f1", "smallest class has 3"),
        ({"y_true": [*range(31)] * 10, "y_pred": [*range(31)] * 10}, "mcc", "up to 30 classes"),
    ],
)
def test_an_interval_that_cannot_be_trusted_is_withheld_with_the_reason(arguments, name, reason):
    report = cm.report(**arguments)
    found = report.to_dict()
    assert name not in found["intervals"]
    assert "accuracy" in found["intervals"]
    assert reason in found["withheld"][name]
    assert reason in " ".join(str(report).split())
