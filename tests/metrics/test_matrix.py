import math
import pickle

import numpy as np
import pytest
from pytest import approx

import cmlearn as cm

FIFTY = cm.ConfusionMatrix(tp=25, fp=10, fn=5, tn=10)
NAMES = ["accuracy", "precision", "recall", "specificity", "npv", "fpr", "fnr", "prevalence", "f1"]
NAMES += ["balanced_accuracy", "mcc", "kappa", "lr_positive", "lr_negative", "youden_j"]


def test_counts_are_keywords_only():
    with pytest.raises(TypeError):
        cm.ConfusionMatrix(25, 10, 5, 10)


@pytest.mark.parametrize("bad", [-1, math.nan, math.inf, "3", None, [1]])
def test_a_bad_count_is_named(bad):
    with pytest.raises(ValueError, match="fn"):
        cm.ConfusionMatrix(tp=1, fp=1, fn=bad, tn=1)


def test_counts_are_python_numbers():
    m = cm.confusion_matrix(np.array([1, 0]), np.array([1, 1]))
    assert {type(count) for count in (m.tp, m.fp, m.fn, m.tn)} == {int}
    assert {type(FIFTY.value(name)) for name in NAMES} == {float}


def test_as_an_array_rows_are_actual():
    assert np.asarray(FIFTY).tolist() == [[10, 10], [5, 25]]
    assert np.asarray(FIFTY).dtype == np.int64
    assert np.asarray(cm.ConfusionMatrix(tp=0.5, fp=0, fn=0, tn=1)).tolist() == [[1, 0], [0, 0.5]]


def test_a_matrix_is_two_by_two_with_a_class_absent():
    assert np.asarray(cm.confusion_matrix([1, 1], [1, 1])).tolist() == [[0, 0], [0, 2]]
    assert np.asarray(cm.confusion_matrix([0, 0], [0, 0])).tolist() == [[2, 0], [0, 0]]
    assert cm.confusion_matrix(["ham"], ["ham"], pos_label="spam").tn == 1


def test_batches_pool():
    double = cm.ConfusionMatrix(tp=50, fp=20, fn=10, tn=20)
    assert FIFTY + FIFTY == sum([FIFTY, FIFTY]) == double
    with pytest.raises(TypeError):
        FIFTY + 1
    with pytest.raises(ValueError, match="different classes as positive"):
        sum(cm.confusion_matrix([0, 1], [0, 1], pos_label=label) for label in (0, 1))


def test_a_matrix_survives_pickling_and_can_be_a_key():
    assert {FIFTY: "found"}[pickle.loads(pickle.dumps(FIFTY))] == "found"


def test_from_rates_gives_those_rates_back():
    m = cm.ConfusionMatrix.from_rates(prevalence=0.01, sensitivity=0.9, specificity=0.91, total=7)
    assert (m.prevalence, m.recall, m.specificity, m.total) == approx((0.01, 0.9, 0.91, 7))
    assert m.precision == approx(0.009 / (0.009 + 0.0891))
    with pytest.raises(ValueError, match="sensitivity must be between 0 and 1"):
        cm.ConfusionMatrix.from_rates(prevalence=0.01, sensitivity=90, specificity=0.9)


@pytest.mark.parametrize("name", NAMES)
def test_undefined_is_none_by_name_and_zero_with_a_warning_as_a_property(name):
    assert FIFTY.value(name) == getattr(FIFTY, name)
    empty = cm.ConfusionMatrix(tp=0, fp=0, fn=0, tn=0)
    assert empty.value(name) is None
    with pytest.warns(cm.UndefinedMetricWarning, match="undefined.*because") as caught:
        assert getattr(empty, name) == 0
    assert [warning.filename for warning in caught] == [__file__]


def test_a_share_gives_its_two_counts():
    assert (FIFTY.fraction("precision"), FIFTY.fraction("accuracy")) == ((25, 35), (35, 50))
    assert cm.ConfusionMatrix(tp=0, fp=0, fn=1, tn=1).fraction("precision") == (0, 0)
    with pytest.raises(ValueError, match="f1 is not one count over another"):
        FIFTY.fraction("f1")


def test_an_unknown_metric_lists_the_known_ones():
    with pytest.raises(ValueError, match=r"'precision'.*not 'tp'"):
        FIFTY.value("tp")


def test_zero_division_chooses_the_stand_in():
    assert cm.precision([1], [0], zero_division=0) == 0
    assert cm.precision([1], [0], zero_division=1) == 1
    assert math.isnan(cm.mcc([1, 0], [0, 0], zero_division=np.nan))


def test_a_likelihood_ratio_may_be_infinite():
    assert cm.ConfusionMatrix(tp=5, fp=0, fn=5, tn=5).lr_positive == math.inf
    assert cm.ConfusionMatrix(tp=0, fp=0, fn=5, tn=5).value("lr_positive") is None


def test_beta_runs_from_precision_to_recall():
    assert (FIFTY.fbeta(0), FIFTY.fbeta(math.inf)) == (FIFTY.precision, FIFTY.recall)
    assert FIFTY.fbeta(1e200) == FIFTY.recall
    assert (cm.fbeta_from(0.3, 0, 0), cm.fbeta_from(0, 0.3, math.inf)) == (0.3, 0.3)


def test_fbeta_from_covers_a_grid():
    rates = np.linspace(0, 1, 3)
    expected = [[0, 0, 0], [0, 1 / 2, 2 / 3], [0, 2 / 3, 1]]
    assert cm.fbeta_from(rates[:, np.newaxis], rates) == approx(np.array(expected))
    assert cm.fbeta_from(0.0, -0.0) == 0
    with pytest.raises(ValueError, match="recall must hold probabilities"):
        cm.fbeta_from(0.5, 80)


def test_a_perfect_weighted_model_scores_exactly_one():
    for tp, tn in np.random.default_rng(0).lognormal(sigma=5, size=(200, 2)):
        m = cm.ConfusionMatrix(tp=tp, fp=0, fn=0, tn=tn)
        assert m.mcc == m.kappa == m.accuracy == 1


def test_tables_are_labelled_and_labels_stay_text():
    tag = "<img src=x>"
    binary = cm.confusion_matrix([tag, "b"], [tag, tag], pos_label=tag)
    for m in (binary, cm.multiclass_matrix([tag, "b"], [tag, tag])):
        page = m._repr_html_()
        assert "&lt;img src=x&gt;" in page and "<img" not in page
        assert all(word in shown for word in ("Actual", "Predicted") for shown in (page, str(m)))
    assert "TP 1,234,567" in str(cm.ConfusionMatrix(tp=1234567, fp=0, fn=0, tn=0))
