"""The intervals for average precision and the losses, by simulated coverage."""

import numpy as np
import pytest
from scipy import special, stats
from sklearn import metrics

import cmlearn as cm
from cmlearn.reporting import score_intervals

MEASURES = (metrics.average_precision_score, metrics.brier_score_loss, metrics.log_loss)


def draw(random, size, prevalence, gap, mislabelled):
    y = random.random(size) < prevalence
    scores = special.expit(gap * (random.normal(size=size) + gap * (y - 0.5)))
    return y & (random.random(size) >= mislabelled), scores


def intervals(y, scores):
    counts = cm.threshold_counts(y, scores)
    return (
        score_intervals.average_precision_interval(cm.average_precision(y, scores), counts),
        score_intervals.brier_interval(y, scores),
        score_intervals.log_loss_interval(y, scores),
    )


@pytest.mark.parametrize(
    ("size", "model"),
    [
        (100, (0.5, 1, 0)),
        (500, (0.5, 3, 0)),
        (300, (0.1, 1.5, 0)),
        (2000, (0.02, 2, 0)),
        (1000, (0.3, 5, 0.1)),
    ],
)
def test_coverage(size, model):
    random = np.random.default_rng(0)
    population = draw(random, 300_000, *model)
    truths = [measure(*population) for measure in MEASURES]
    ends = np.array([intervals(*draw(random, size, *model)) for _ in range(500)])
    coverage = np.mean((ends[..., 0] <= truths) & (truths <= ends[..., 1]), axis=0)
    assert coverage.min() > 0.91
    assert coverage[1:].max() < 0.98


def test_the_report_agrees_with_scipys_bootstrap():
    y, scores = draw(np.random.default_rng(1), 2000, 0.3, 5, 0.2)
    scores = scores.round(6)
    found = cm.report(y, scores).to_dict()["intervals"]
    for metric in (cm.average_precision, cm.brier_score, cm.log_loss):
        low, high = stats.bootstrap(
            (y, scores), metric, paired=True, n_resamples=1000, method="percentile", rng=0
        ).confidence_interval
        assert found[metric.__name__] == pytest.approx([low, high], abs=0.12 * (high - low))


def test_a_loss_is_in_the_middle_of_its_interval_on_a_log_scale():
    found = cm.report([1, 0, 1, 0] * 9, [0, 0.2, 0.7, 0] * 9).to_dict()
    for name in ("brier_score", "log_loss"):
        assert stats.gmean(found["intervals"][name]) == pytest.approx(found[name])


def test_a_perfect_model_claims_no_certainty():
    found = cm.report([0, 1] * 20, [0.1, 0.9] * 20).to_dict()["intervals"]
    assert found["average_precision"] == list(cm.wilson_interval(20, 20))
    assert not {"brier_score", "log_loss"} & found.keys()
