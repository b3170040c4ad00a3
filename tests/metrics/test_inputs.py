from decimal import Decimal
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest

import cmlearn as cm

Y, PREDICTED, SCORES = [1, 1, 1, 0, 0], [1, 0, 0, 1, 0], [0.75, 0.25, 0.25, 0.5, 0.0]
EXPECTED = cm.ConfusionMatrix(tp=1, fp=1, fn=2, tn=1)

CONTAINERS = {
    "list": list,
    "tuple": tuple,
    "array": np.array,
    "list of NumPy scalars": lambda values: list(np.array(values)),
    "object array": partial(np.array, dtype=object),
    "strided array": lambda values: np.repeat(values, 2)[::2],
    "masked array": np.ma.array,
    "column": lambda values: np.array(values)[:, np.newaxis],
    "nested column": lambda values: [[value] for value in values],
    "pandas": lambda values: pd.Series(values, index=range(len(values), 0, -1)),
    "pandas nullable": lambda values: pd.Series(values).convert_dtypes(),
    "pandas object": partial(pd.Series, dtype=object),
    "pandas categorical": partial(pd.Series, dtype="category"),
    "pandas frame": lambda values: pd.DataFrame({"x": values}),
    "Polars": pl.Series,
    "Polars frame": lambda values: pl.DataFrame({"x": values}),
}
SPELLINGS = [(0, 1, None), (-1, 1, None), (False, True, None), (0.0, 1.0, None)]
SPELLINGS += [("ham", "spam", "spam"), ("ok", "fraud", "fraud"), (1, 0, 0), (2, 7, 7)]
SPELLINGS += [(True, False, False), (2**62, 2**62 + 1, 2**62 + 1)]

OF_LABELS = [cm.confusion_matrix, cm.accuracy, cm.precision, cm.recall, cm.specificity, cm.f1]
OF_LABELS += [cm.balanced_accuracy, cm.mcc, cm.kappa, partial(cm.fbeta, beta=2)]
OF_SCORES = [cm.roc_curve, cm.roc_auc, cm.pr_curve, cm.average_precision, cm.threshold_counts]
OF_SCORES += [cm.brier_score, cm.log_loss, cm.calibration_curve, cm.platt_scaling, cm.roc_hull]
OF_SCORES += [cm.best_threshold, cm.youden_threshold, partial(cm.confusion_at, threshold=0.5)]


@pytest.mark.parametrize("wrap", CONTAINERS.values(), ids=CONTAINERS)
def test_every_container_and_spelling_gives_the_same_result(wrap):
    for *names, pos_label in SPELLINGS:
        y_true, y_pred = (wrap([names[label] for label in labels]) for labels in (Y, PREDICTED))
        assert cm.confusion_matrix(y_true, y_pred, pos_label=pos_label) == EXPECTED
        assert cm.accuracy(y_true, y_pred) == 0.4
        assert cm.multiclass_matrix(y_true, y_pred).one_vs_rest(names[1]) == EXPECTED
        for weights in (None, wrap([2] * 5)):
            auc = cm.roc_auc(y_true, wrap(SCORES), pos_label=pos_label, sample_weight=weights)
            assert auc == pytest.approx(2 / 3)


@pytest.mark.parametrize("dtype", ["i1", "u1", "i4", "u8", ">i8", "f2", "f4", "?"])
@pytest.mark.parametrize("copies", [1, 3000])
def test_every_dtype_of_labels(dtype, copies):
    y_true, y_pred = np.tile(Y, copies).astype(dtype), np.tile(PREDICTED, copies)
    assert np.array_equal(cm.confusion_matrix(y_true, y_pred), np.asarray(EXPECTED) * copies)
    assert cm.multiclass_matrix(y_true, y_pred).accuracy == 0.4


def test_special_column_types():
    words = ["b", "a", "c", "b"]
    columns = [pl.Series(words, dtype=kind) for kind in (pl.Categorical, pl.Enum(list("zcba")))]
    columns += [pd.Categorical(words, categories=list("zcba")), np.array(words, dtype="T")]
    for values in columns:
        assert cm.confusion_matrix(values, words) == cm.confusion_matrix(words, words)
    assert cm.roc_auc(Y, [Decimal(score) for score in SCORES]) == 2 / 3
    assert cm.roc_auc([0, 1, 1], [False, True, False]) == 0.75
    assert cm.accuracy(range(3), range(3)) == 1


def test_integer_labels_at_the_ends_of_their_type():
    y = np.array([-128, 127, 0], dtype=np.int8)
    assert cm.confusion_matrix(y, y[::-1]).labels == (-128, 0, 127)
    assert cm.accuracy(np.array([0, 127, 5], dtype=np.int8), [0, 127, 300]) == 2 / 3


def test_a_third_label_is_seen_however_late_it_comes():
    y = np.append(np.tile([0, 1], 20_000), 2)
    with pytest.raises(ValueError, match="3 labels: 0, 1, 2"):
        cm.precision(y, y)


@pytest.mark.parametrize("base", [2**53, 2**63 - 2, 2**63, 10**30])
def test_large_integer_scores_are_not_rounded_into_ties(base):
    y_true, scores = [0, 0, 1], [-1, base, base + 1]
    assert cm.roc_auc(y_true, scores) == cm.average_precision(y_true, scores) == 1
    assert cm.roc_auc(y_true, scores, sample_weight=[1, 2, 3]) == 1
    assert cm.best_threshold(y_true, scores) == (
        base + 1,
        cm.confusion_at(y_true, scores, base + 1),
    )


def test_a_float32_score_reaches_the_threshold_that_it_was_written_as():
    scores = np.array([0.7, 0.1], dtype=np.float32)
    assert cm.confusion_at([1, 0], scores, 0.7).tp == 1
    assert cm.threshold_counts([1, 0], scores).at(0.7).tp == 1


def test_weights_add_up_in_float64():
    weights = np.array([2**24, 1, 1], dtype=np.float32)
    assert cm.confusion_matrix([1] * 3, [1] * 3, sample_weight=weights).tp == 2**24 + 2
    assert cm.threshold_counts([1] * 3, [3, 2, 1], sample_weight=weights).positives == 2**24 + 2


@pytest.mark.parametrize("function", OF_LABELS + OF_SCORES)
def test_input_is_left_as_it_was(function):
    y_true, other, weights = arrays = np.array([Y, PREDICTED, [1, 2, 3, 4, 5]], dtype=float)
    before = arrays.copy()
    function(y_true, other)
    function(y_true, other, sample_weight=weights)
    assert np.array_equal(arrays, before)


@pytest.mark.parametrize("function", OF_LABELS + OF_SCORES)
def test_every_function_applies_the_rules(function):
    for arguments, options, message in [
        (([], []), {}, "y_true is empty"),
        (([0, 1], [0, 1, 1]), {}, "different lengths, 2 and 3"),
        (([0, 1], [1]), {}, "different lengths, 2 and 1"),
        (([0, None], [0, 1]), {}, "y_true has missing values.*position 1"),
        (([0, 1], [np.nan, 1]), {}, "missing values.*position 0"),
        (([0.2, 0.9], [0, 1]), {}, "looks like a score"),
        (([0, 1], np.ones((2, 2))), {}, r"shape \(2, 2\)|must add up to 1"),
        (([0, 1], [[0], [1, 1]]), {}, "rows of different lengths"),
        (({0, 1}, [0, 1]), {}, "not set"),
        (("01", [0, 1]), {}, "not str"),
        (([0, "1"], [0, 1]), {}, "mix of text and numbers"),
        (([0, 1], [0, 1]), {"pos_label": 2}, "pos_label=2 is not among.*0, 1"),
        (([1, 1], [1, 1]), {"pos_label": "1"}, "pos_label='1' is not among"),
        (([0, 1], [0, 1]), {"sample_weight": [1, -1]}, "negative weight"),
        (([0, 1], [0, 1]), {"sample_weight": [0, 0]}, "above zero"),
        (([0, 1], [0, 1]), {"sample_weight": [1, np.inf]}, "finite"),
        (([0, 1], [0, 1]), {"sample_weight": [1, np.nan]}, "sample_weight has missing"),
        (([0, 1], [0, 1]), {"sample_weight": [1]}, "sample_weight have different lengths"),
    ]:
        with pytest.raises(ValueError, match=message):
            function(*arguments, **options)


@pytest.mark.parametrize(
    "values",
    [
        ["a", float("nan")],
        ["a", None],
        np.ma.array([0, 1], mask=[False, True]),
        *(pd.Series([1, None], dtype=kind) for kind in ("Int64", "Float64", "boolean", "category")),
        *(pd.Series(["a", None], dtype=kind) for kind in ("string", "str", "object", "category")),
        pd.Series([1, pd.NA], dtype=object),
        *(pl.Series([value, None]) for value in (1, 1.0, True, "a")),
        pl.Series(["a", None], dtype=pl.Categorical),
    ],
)
def test_every_kind_of_missing_value(values):
    with pytest.raises(ValueError, match=r"y_true has missing values.*position 1"):
        cm.accuracy(values, values)
    with pytest.raises(ValueError, match=r"scores (has missing values|must hold numbers)"):
        cm.roc_auc([0, 1], values)


@pytest.mark.parametrize(
    ("function", "y_true", "other", "message"),
    [
        (cm.accuracy, [0, 1], [0.2, 0.9], "y_pred holds 0.2.*threshold"),
        (cm.accuracy, [0, 1], [0, np.inf], "y_pred holds inf"),
        (cm.accuracy, [0, 1], ["0", "1"], "mix of text and numbers in y_true and y_pred"),
        (cm.accuracy, [0, 1], [1j, 1], "integers, booleans or text"),
        (cm.accuracy, [0, 1], pd.Series([[0], [1]]), "one label per record"),
        (cm.precision, [1, 2], [1, 2], "1, 2.*pos_label"),
        (cm.precision, [-1, 0], [-1, 0], "-1, 0.*pos_label"),
        (cm.precision, [0, 1, 2], [0, 1, 1], "3 labels.*average="),
        (cm.confusion_matrix, ["a", "b"], ["a", "b"], "'a', 'b'.*pos_label"),
        (cm.roc_auc, [0, 1], ["0.1", "0.2"], "must hold numbers.*'0.1'"),
        (cm.roc_auc, [0, 1, 2], [1, 2, 3], "needs two classes"),
        (cm.roc_auc, [1, 1], [1, 2], "one class.*no negatives"),
        (cm.roc_curve, [0, 0], [1, 2], "one class.*no positives"),
        (partial(cm.roc_auc, sample_weight=[1, 0]), [0, 1], [1, 2], "one class"),
        (cm.brier_score, [0, 1], [10, 90], "between 0 and 1"),
        (cm.log_loss, [0, 1], [-0.1, 1], "between 0 and 1"),
        (partial(cm.f1, average="mean"), [0, 1], [0, 1], "average must be one of"),
        (partial(cm.f1, zero_division=2), [0, 1], [0, 1], "zero_division must be"),
        (partial(cm.fbeta, beta=-1), [0, 1], [0, 1], "beta must be 0 or more"),
        (partial(cm.fbeta, beta=np.nan), [0, 1], [0, 1], "beta must be a number"),
        (partial(cm.confusion_at, threshold="0.5"), [0, 1], [0, 1], "threshold must be a number"),
        (partial(cm.confusion_matrix, labels=[0, 0]), [0, 1], [0, 1], "each class once"),
        (partial(cm.confusion_matrix, labels=[5, 6]), [0, 1], [0, 1], "None of labels"),
    ],
)
def test_errors_name_the_cause(function, y_true, other, message):
    with pytest.raises(ValueError, match=message):
        function(y_true, other)


@pytest.mark.parametrize("rows", [1001, 50_000])
@pytest.mark.parametrize("dtype", [int, float, str, object])
def test_an_id_column_is_refused(rows, dtype):
    ids = np.arange(rows).astype(dtype)
    with pytest.raises(ValueError, match="more than 1,000 different labels"):
        cm.confusion_matrix(ids, ids)
    assert cm.f1(ids[:1000], ids[:1000], average="macro") == 1
