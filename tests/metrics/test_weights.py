"""A weight of 0 means absent, and a sum of weights is no count of records."""

import dataclasses
import inspect
import pickle
from functools import partial

import numpy as np
import pytest

import cmlearn as cm
from tests.metrics.cases import records_of

WEIGHTED = [
    function
    for function in (getattr(cm, name) for name in cm.__all__)
    if inspect.isfunction(function) and "sample_weight" in inspect.signature(function).parameters
]
SETTINGS = {"beta": 2, "threshold": 0.5, "min_precision": 0.5, "max_fpr": 0.3}
VARIANTS = [partial(cm.f1, average=average) for average in ("macro", "weighted", None)]
VARIANTS += [partial(cm.calibration_curve, strategy=name) for name in ("quantile", "expected")]
VARIANTS += [partial(cm.roc_curve, drop_intermediate=True)]


def plainly(result):
    if isinstance(result, cm.ConfusionMatrix | cm.MulticlassMatrix):
        return np.asarray(result), getattr(result, "labels", None)
    if isinstance(result, dict):
        return {key: plainly(value) for key, value in result.items()}
    if dataclasses.is_dataclass(result):
        return plainly(vars(result))
    return [*map(plainly, result)] if isinstance(result, tuple) else result


def records(seed):
    """Columns by name, and the same with records of weight 0 that hold anything at all."""
    rng = np.random.default_rng(seed)
    y_true, y_pred, other = rng.integers(2, size=(3, 60))
    scores = rng.random(60).round(2)
    weights = [np.ones(60), rng.random(60), rng.integers(1, 4, size=60)][seed % 3]
    clean = {"y_true": y_true, "y_pred": y_pred, "y_pred_a": y_pred, "y_pred_b": other}
    clean |= {"scores": scores, "y_prob": scores, "groups": other, "sample_weight": weights}
    at = rng.integers(61, size=7)
    absent = {"sample_weight": 0}
    junk = [1, 0, 7, 1e9, np.inf, np.nan, 0.25]
    padded = {
        name: np.insert(values.astype(float), at, absent.get(name, rng.permutation(junk)))
        for name, values in clean.items()
    }
    for each in (clean, padded):
        each["table"] = np.column_stack([1 - each["scores"], each["scores"]])
    return clean, padded


@pytest.mark.parametrize("function", WEIGHTED + VARIANTS)
def test_a_record_of_weight_0_is_absent(function):
    wanted = inspect.signature(function).parameters
    for seed in range(6):
        results = [
            function(**{name: given for name, given in (each | SETTINGS).items() if name in wanted})
            for each in records(seed)
        ]
        np.testing.assert_equal(*map(plainly, results))


@pytest.mark.parametrize("metric", [cm.f1, cm.balanced_accuracy, cm.roc_auc, cm.brier_score])
def test_a_record_of_weight_0_is_never_drawn(metric):
    for seed in range(3):
        for bootstrap, models in [
            (cm.bootstrap_interval, ["y_pred"]),
            (cm.bootstrap_difference, ["y_pred_a", "y_pred_b"]),
        ]:
            clean, padded = (
                bootstrap(
                    metric,
                    *(each[name] for name in ["y_true", *models]),
                    sample_weight=each["sample_weight"],
                    resamples=30,
                )
                for each in records(seed)
            )
            np.testing.assert_equal(plainly(clean), plainly(padded))


def test_a_message_says_that_positions_skip_absent_records():
    with pytest.raises(ValueError, match=r"scores \(without the records of weight 0\).*position 1"):
        cm.roc_auc([0, 0, 1], [1, 2, np.nan], sample_weight=[0, 1, 1])


def weighted_matrices():
    y_true, y_pred = records_of(tp=60, fp=25, fn=15, tn=100)
    options = {"sample_weight": np.where(y_true, 100, 1)}
    binary = cm.confusion_matrix(y_true, y_pred, **options)
    many = cm.multiclass_matrix(y_true, y_pred, **options)
    yield from (binary, many, many.one_vs_rest(1), pickle.loads(pickle.dumps(binary)))
    yield from (cm.confusion_matrix(y_true, y_pred) + binary, sum([many, many]))
    yield cm.confusion_matrix(y_true, y_pred, labels=[1, 0], **options)
    yield cm.confusion_at(y_true, y_pred, 1, **options)
    yield cm.threshold_counts(y_true, y_pred, **options).at(np.inf)
    yield cm.best_threshold(y_true, y_pred, **options).matrix
    yield cm.group_matrices(y_true, y_pred, ["all"] * 200, **options)["all"]
    yield cm.majority_baseline(y_true, **options)
    yield cm.majority_baseline([0, 1, 2], sample_weight=[1, 2, 3])


def test_a_weighted_matrix_has_no_interval_even_if_its_cells_are_whole():
    for m in weighted_matrices():
        assert m.weighted
        for call in [
            partial(cm.bootstrap_matrix, m, "accuracy"),
            partial(cm.wilson_interval, *m.fraction("accuracy")),
            partial(cm.wilson_interval, m.hits[1], m.actual_totals[1]),
        ]:
            with pytest.raises(ValueError, match=r"sums of weights.*bootstrap_interval"):
                call()


def test_counts_of_records_have_an_interval_however_they_are_written():
    expected = cm.ConfusionMatrix(tp=25, fp=10, fn=5, tn=10)
    y_true, y_pred = records_of(tp=26, fp=10, fn=5, tn=10)
    masked = cm.confusion_matrix(y_true, y_pred, sample_weight=np.arange(51) > 0)
    for m in (masked, cm.ConfusionMatrix(tp=25.0, fp=10.0, fn=5.0, tn=10.0)):
        assert cm.wilson_interval(*m.fraction("recall")) == cm.wilson_interval(25, 30)
        assert [*cm.bootstrap_matrix(m, "f1")] == [*cm.bootstrap_matrix(expected, "f1")]
