from functools import partial

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import cmlearn as cm
from tests.metrics.cases import records_of

LABELS = records_of(tp=60, fp=25, fn=15, tn=100)


def by_records(metric):
    """The same metric, disguised so that its records are redrawn one by one."""
    return lambda *records, **options: metric(*records, **options)


@pytest.mark.parametrize("metric", [cm.f1, by_records(cm.f1), partial(cm.fbeta, beta=1)])
def test_f1_interval_is_scipys(metric):
    def f1(y_true, y_pred, axis):
        return 2 * (y_true & y_pred).sum(axis) / (y_true + y_pred).sum(axis)

    expected = stats.bootstrap(LABELS, f1, paired=True, method="percentile", rng=1)
    result = cm.bootstrap_interval(metric, *LABELS)
    assert tuple(result) == approx(tuple(expected.confidence_interval), abs=0.008)
    assert (result.estimate, len(result.samples)) == (0.75, 2000)


def test_drawing_cells_is_like_drawing_records():
    rng = np.random.default_rng(0)
    y_true = rng.choice(list("abc"), 150)
    a, b = (np.where(rng.random(150) < share, y_true, "a") for share in (0.8, 0.6))
    options = {"average": "macro", "resamples": 600}
    for bootstrap, models in [(cm.bootstrap_interval, [a]), (cm.bootstrap_difference, [a, b])]:
        cells = bootstrap(cm.f1, y_true, *models, **options)
        records = bootstrap(by_records(cm.f1), y_true, *models, **options)
        assert cells.estimate == approx(records.estimate)
        assert stats.ks_2samp(cells.samples, records.samples).pvalue > 0.01
    from_matrix = cm.bootstrap_matrix(cm.confusion_matrix(y_true, a), "accuracy", resamples=600)
    assert tuple(from_matrix) == approx(cm.wilson_interval((y_true == a).sum(), 150), abs=0.02)


def test_auc_intervals_are_close_to_delongs():
    rng = np.random.default_rng(0)
    a, b = LABELS[0] + rng.normal(size=200) + rng.normal(scale=0.3, size=(2, 200))
    interval = cm.bootstrap_interval(cm.roc_auc, LABELS[0], a)
    assert tuple(interval) == approx(cm.auc_interval(LABELS[0], a), abs=0.01)
    difference = cm.bootstrap_difference(cm.roc_auc, LABELS[0], a, b)
    assert tuple(difference) == approx(cm.compare_auc(LABELS[0], a, b).interval, abs=0.005)


def test_coverage():
    rng, covered = np.random.default_rng(0), []
    for tp, fp, fn, tn in rng.multinomial(300, [0.3, 0.125, 0.075, 0.5], size=400):
        m = cm.ConfusionMatrix(tp=tp, fp=fp, fn=fn, tn=tn)
        low, high = cm.bootstrap_matrix(m, "f1", resamples=400, seed=rng.integers(2**31))
        covered.append(low <= 0.75 <= high)
    assert 0.92 < np.mean(covered) < 0.98


def test_a_seed_repeats_and_both_routes_agree():
    from_matrix = cm.bootstrap_matrix(cm.confusion_matrix(*LABELS), lambda m: m.fbeta(1))
    assert np.array_equal(from_matrix.samples, cm.bootstrap_interval(cm.f1, *LABELS).samples)
    assert tuple(from_matrix) != tuple(cm.bootstrap_interval(cm.f1, *LABELS, seed=1))


def test_weights_travel_with_their_records():
    weights = np.where(LABELS[0] == LABELS[1], 1, 1e-9)
    assert cm.bootstrap_interval(cm.accuracy, *LABELS, sample_weight=weights).low == approx(1)


@pytest.mark.parametrize("metric", [cm.recall, by_records(cm.recall), cm.roc_auc])
def test_too_many_undefined_resamples_are_refused(metric):
    with pytest.raises(ValueError, match=r"undefined.* in 2\d\d of 2,000 resamples"):
        cm.bootstrap_interval(metric, *records_of(tp=1, fp=5, fn=1, tn=43))


def test_many_small_classes_are_refused_on_every_route():
    y_true = np.repeat(np.arange(60), 3)
    y_pred = np.where(np.arange(180) % 4, y_true, y_true[::-1])
    m, weights = cm.confusion_matrix(y_true, y_pred), 1 + np.arange(180) % 2
    for call in [
        partial(cm.bootstrap_interval, cm.recall, y_true, y_pred, average="macro"),
        partial(cm.bootstrap_interval, cm.f1, y_true, y_pred, average="macro"),
        partial(cm.bootstrap_interval, cm.balanced_accuracy, y_true, y_pred),
        partial(cm.bootstrap_interval, cm.balanced_accuracy, y_true, y_pred, sample_weight=weights),
        partial(cm.bootstrap_difference, cm.balanced_accuracy, y_true, y_pred, y_true),
        partial(cm.bootstrap_matrix, m, "balanced_accuracy"),
        partial(cm.bootstrap_matrix, m, lambda m: m.average("recall")),
    ]:
        with pytest.raises(ValueError, match="too few records"):
            call(resamples=40)
    # Weighted recall is accuracy, to which a class that was not drawn is no loss.
    weighted = cm.bootstrap_interval(cm.recall, y_true, y_pred, average="weighted", resamples=40)
    assert weighted.samples == approx(
        cm.bootstrap_interval(cm.accuracy, y_true, y_pred, resamples=40).samples
    )


def test_a_few_undefined_resamples_are_counted_and_widen_the_interval():
    m = cm.ConfusionMatrix(tp=25, fp=10, fn=5, tn=10)
    whole = cm.bootstrap_matrix(m, "f1")
    for hidden in np.quantile(whole.samples, [0.01, 0.99]):
        beyond = np.less if hidden < whole.estimate else np.greater
        result = cm.bootstrap_matrix(m, lambda m, t=hidden, f=beyond: None if f(m.f1, t) else m.f1)
        assert result.undefined == beyond(whole.samples, hidden).sum() == 2000 - len(result.samples)
        assert result.undefined and result.low <= whole.low and whole.high <= result.high


def test_weighted_labels_are_redrawn_like_their_records():
    weights = np.where(LABELS[0], 100, 1)
    options = {"sample_weight": weights, "resamples": 600}
    cells = cm.bootstrap_interval(cm.f1, *LABELS, **options)
    records = cm.bootstrap_interval(by_records(cm.f1), *LABELS, **options)
    assert cells.estimate == approx(records.estimate)
    assert stats.ks_2samp(cells.samples, records.samples).pvalue > 0.01


def test_an_infinite_ratio_is_a_bound_and_not_nan():
    result = cm.bootstrap_matrix(cm.ConfusionMatrix(tp=9, fp=1, fn=3, tn=20), "lr_positive")
    assert 1 < result.low < result.high == np.inf


def test_a_perfect_model_warns_and_a_model_does_not_differ_from_itself():
    with pytest.warns(cm.ZeroWidthWarning):
        assert tuple(cm.bootstrap_interval(cm.f1, LABELS[0], LABELS[0])) == (1, 1)
    with pytest.warns(cm.ZeroWidthWarning):
        assert tuple(cm.bootstrap_difference(cm.f1, *LABELS, LABELS[1], resamples=50)) == (0, 0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (partial(cm.bootstrap_interval, cm.precision, [1, 0], [0, 0]), "undefined"),
        (partial(cm.bootstrap_interval, cm.roc_auc, [1, 1], [0, 1]), "one class"),
        (partial(cm.bootstrap_interval, cm.f1, *LABELS, average=None), "one number"),
        (partial(cm.bootstrap_interval, cm.f1, *LABELS, resamples=0), "resamples"),
        (partial(cm.bootstrap_interval, cm.f1, ["a"], ["b"]), "pos_label"),
        (partial(cm.bootstrap_interval, "f1", *LABELS), "must be a function"),
        (partial(cm.bootstrap_matrix, cm.random_baseline([0, 1]), "f1"), "whole records"),
        (partial(cm.bootstrap_matrix, cm.confusion_matrix(*LABELS), cm.f1), "takes labels"),
        (partial(cm.bootstrap_matrix, cm.multiclass_matrix(*LABELS), "f1"), "must be one of"),
        (
            partial(cm.bootstrap_matrix, cm.multiclass_matrix(*LABELS), cm.ConfusionMatrix.f1),
            "must be one of",
        ),
    ],
)
def test_errors_name_the_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
