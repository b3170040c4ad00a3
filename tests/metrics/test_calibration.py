import numpy as np
import pytest
from pytest import approx
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression

import cmlearn as cm
from tests.metrics.cases import forecast_cases, scored_cases


@pytest.mark.parametrize(
    ("ours", "theirs"), [(cm.brier_score, sk.brier_score_loss), (cm.log_loss, sk.log_loss)]
)
def test_losses(ours, theirs):
    for *records, weights in forecast_cases(80):
        expected = theirs(*records, sample_weight=weights)
        assert ours(*records, sample_weight=weights) == approx(expected)


@pytest.mark.parametrize("strategy", ["uniform", "quantile"])
@pytest.mark.parametrize("n_bins", [1, 4, 10])
def test_calibration_curve(strategy, n_bins):
    for y_true, y_prob, _ in forecast_cases(40):
        curve = cm.calibration_curve(y_true, y_prob, n_bins=n_bins, strategy=strategy)
        expected = calibration_curve(y_true, y_prob, n_bins=n_bins, strategy=strategy)
        assert np.array(list(curve)) == approx(np.array(expected))
        assert curve.counts.sum() == len(y_true)
        assert curve.counts @ curve.prob_true == approx(y_true.sum())


def test_a_weight_counts_as_repeats_of_a_record():
    y_true, y_prob, repeats = [0, 1, 1, 0], [0.1, 0.15, 0.9, 0.5], [3, 1, 2, 0]
    weighted = cm.calibration_curve(y_true, y_prob, sample_weight=repeats)
    repeated = cm.calibration_curve(np.repeat(y_true, repeats), np.repeat(y_prob, repeats))
    assert np.array([*weighted, weighted.counts]) == approx(np.array([*repeated, repeated.counts]))


def test_quantile_bins_hold_equal_weight():
    y_prob = np.linspace(0, 1, 4000)
    options = {"strategy": "quantile", "sample_weight": np.where(y_prob < 0.2, 50, 1)}
    counts = cm.calibration_curve(y_prob > 0.5, y_prob, **options).counts
    assert counts == approx([counts.mean()] * 5, rel=0.01)


def test_platt_scaling_is_logistic_regression_on_platts_targets():
    for y_true, scores, weights in scored_cases(40):
        w = np.ones(len(y_true)) if weights is None else weights
        positives, negatives = w @ y_true, w @ (1 - y_true)
        target = np.where(y_true, (positives + 1) / (positives + 2), 1 / (negatives + 2))
        x = scores.astype(float)[:, np.newaxis]
        model = LogisticRegression(C=np.inf, tol=1e-10, max_iter=1000).fit(
            np.vstack([x, x]), np.repeat([1, 0], len(x)), np.append(w * target, w * (1 - target))
        )
        fitted = cm.platt_scaling(y_true, scores, sample_weight=weights)(scores)
        assert fitted[w > 0] == approx(model.predict_proba(x)[w > 0, 1], abs=1e-4)


@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e9, 0), (1, 1e6), (-1, 0)])
def test_platt_scaling_does_not_depend_on_the_units(scale, shift):
    y_true, scores = [0, 0, 1, 0, 1, 1], np.arange(6.0)
    moved = scores * scale + shift
    assert cm.platt_scaling(y_true, moved)(moved) == approx(
        cm.platt_scaling(y_true, scores)(scores)
    )


def test_platt_scaling_of_constant_and_infinite_scores():
    assert cm.platt_scaling([0, 1], [0.3, 0.3]) == approx((0, 0))
    with pytest.raises(ValueError, match="finite"):
        cm.platt_scaling([0, 1], [0, np.inf])
