"""Tables of scores, several labels, rankings and raters, against scikit-learn and statsmodels."""

import warnings
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import sparse
from sklearn import metrics as sk
from sklearn.datasets import make_classification
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from statsmodels.stats import inter_rater

import cmlearn as cm

seeded = pytest.mark.parametrize("seed", range(8))
NAMES = np.array(["ant", "bee", "cat", "dog", "eel"])


def forecasts(seed, classes=None):
    """Labels of every class, a table with ties, and weights on every other seed."""
    rng = np.random.default_rng(seed)
    classes = classes or 3 + seed % 3
    y = rng.permutation(np.arange(60) % classes)
    votes = rng.integers(1, 5, (60, classes)) + 2 * np.eye(classes)[y]
    return y, votes / votes.sum(axis=1, keepdims=True), rng.random(60) if seed % 2 else None


@seeded
def test_metrics_of_a_table_agree_with_scikit_learn(seed):
    y, table, weights = forecasts(seed)
    y, options = NAMES[y], {"sample_weight": weights}
    assert cm.log_loss(y, table, **options) == approx(sk.log_loss(y, table, **options))
    assert cm.brier_score(y, table, **options) == approx(sk.brier_score_loss(y, table, **options))
    for k in (1, 2):
        theirs = sk.top_k_accuracy_score(y, table, k=k, **options)
        assert cm.top_k_accuracy(y, table, k=k, **options) == approx(theirs)
    for average in ("macro", "weighted", "micro", None):
        ovr = {"multi_class": "ovr", "average": average, **options}
        assert cm.roc_auc(y, table, **ovr) == approx(sk.roc_auc_score(y, table, **ovr))
    for average in ("macro", "weighted"):
        ovo = {"multi_class": "ovo", "average": average}
        assert cm.roc_auc(y, table, **ovo) == approx(sk.roc_auc_score(y, table, **ovo))


def test_a_class_may_be_missing_from_the_labels():
    y, table, _ = forecasts(0, classes=4)
    y, table = y[y != 2], table[y != 2]
    each = [sk.roc_auc_score(y == c, table[:, c]) for c in (0, 1, 3)]
    by_heading = pd.DataFrame(table, columns=NAMES[:4]).iloc[:, ::-1]
    for truth, scores, labels in [
        (y, table, None),
        (NAMES[y], table, NAMES[:4]),
        (NAMES[y], by_heading, None),
    ]:
        assert cm.roc_auc(truth, scores, multi_class="ovr", labels=labels) == approx(np.mean(each))
        assert cm.log_loss(truth, scores, labels=labels) == approx(
            sk.log_loss(y, table, labels=range(4))
        )
    with pytest.raises(ValueError, match=r"labels=model\.classes_"):
        cm.log_loss(NAMES[y], table)


def test_rounded_rows_are_taken_and_wrong_ones_named():
    y, table, _ = forecasts(2)
    assert cm.log_loss(y, table.astype(np.float32)) == approx(cm.log_loss(y, table))
    assert cm.log_loss(y, table.round(2)) == approx(cm.log_loss(y, table), abs=0.01)
    table[7] /= 2
    with pytest.raises(ValueError, match=r"position 7 comes to 0\.5"):
        cm.log_loss(y, table)
    with pytest.raises(ValueError, match="multi_class='ovr'"):
        cm.roc_auc(y, table)


@pytest.mark.parametrize(
    "metric", [cm.roc_auc, cm.log_loss, cm.brier_score, cm.average_precision, cm.calibration_error]
)
def test_two_columns_give_what_the_positive_one_does(metric):
    y, table, _ = forecasts(1, classes=2)
    table[:, 0] = 1 - table[:, 1]
    assert metric(y, table) == approx(metric(y, table[:, 1]))
    assert metric(NAMES[y], table, pos_label="ant") == approx(metric(1 - y, table[:, 0]))


@seeded
@pytest.mark.parametrize("average", ["samples", "micro", "macro", "weighted", None])
def test_several_labels_agree_with_scikit_learn(seed, average):
    rng = np.random.default_rng(seed)
    true, given = (rng.random((2, 30, 4)) < 0.3).astype(int)
    options = {
        "average": average,
        "zero_division": seed % 2,
        "labels": [3, 0] if seed > 5 else None,
    }
    options["sample_weight"] = rng.random(30) if seed % 3 else None
    for ours, theirs in [
        (cm.precision, sk.precision_score),
        (cm.recall, sk.recall_score),
        (cm.f1, sk.f1_score),
    ]:
        assert ours(true, given, **options) == approx(theirs(true, given, **options))
    assert cm.fbeta(true, given, 2, **options) == approx(
        sk.fbeta_score(true, given, beta=2, **options)
    )


@seeded
def test_ndcg_agrees_with_scikit_learn(seed):
    grades, scores = np.random.default_rng(seed).integers(4, size=(2, 9, 12))
    for k in (None, 1, 5, 50):
        assert cm.ndcg(grades, scores, k=k) == approx(sk.ndcg_score(grades, scores, k=k))
    assert cm.ndcg(grades[0], scores[0]) == approx(sk.ndcg_score(grades[:1], scores[:1]))


@seeded
def test_rankings_agree_with_trec_eval(seed):
    trec_eval = pytest.importorskip("pytrec_eval")
    rng = np.random.default_rng(seed)
    grades, scores = rng.integers(3, size=(6, 8)) * (rng.random((6, 8)) < 0.5), rng.random((6, 8))
    judged, run = (
        {
            f"q{q}": {f"d{d}": value for d, value in enumerate(row)}
            for q, row in enumerate(table.tolist())
        }
        for table in (grades, scores)
    )
    ours = {
        "P_5": cm.precision_at_k(grades, scores, k=5),
        "P_10": cm.precision_at_k(grades, scores),
        "recall_5": cm.recall_at_k(grades, scores, k=5, zero_division=0),
        "recip_rank": cm.reciprocal_rank(grades, scores),
        "ndcg_cut_5": cm.ndcg(grades, scores, k=5, zero_division=0),
    }
    queries = trec_eval.RelevanceEvaluator(judged, set(ours)).evaluate(run).values()
    assert ours == approx({name: np.mean([query[name] for query in queries]) for name in ours})


@seeded
@pytest.mark.parametrize("metric", [cm.precision_at_k, cm.recall_at_k, cm.reciprocal_rank, cm.ndcg])
def test_a_tie_gives_the_mean_of_every_order(seed, metric):
    rng = np.random.default_rng(seed)
    y, scores = rng.permutation([1, 1, 0, 0, seed % 2]), rng.integers(2, size=5)
    options = {} if metric is cm.reciprocal_rank else {"k": 2}
    broken = scores + np.array(list(permutations(range(5)))) / 10
    assert metric(y, scores, **options) == approx(metric(np.tile(y, (120, 1)), broken, **options))


@seeded
def test_fleiss_kappa_agrees_with_statsmodels(seed):
    ratings = np.random.default_rng(seed).integers(3, size=(25, 2 + seed))
    theirs = inter_rater.fleiss_kappa(inter_rater.aggregate_raters(ratings)[0])
    assert cm.fleiss_kappa(NAMES[ratings]) == approx(theirs)


@pytest.mark.parametrize(
    ("prevalence", "recall", "specificity", "known"),
    [(0.6, 0.9, 0.7, 50), (0.05, 0.95, 0.95, 30), (0.9, 0.8, 0.8, 200)],
)
def test_a_corrected_prevalences_interval_holds(prevalence, recall, specificity, known):
    rng, held = np.random.default_rng(0), []
    for _ in range(1500):
        tp, tn = rng.binomial(known, [recall, specificity])
        judge = cm.ConfusionMatrix(tp=tp, fn=known - tp, tn=tn, fp=known - tn)
        flagged = rng.binomial(500, prevalence * recall + (1 - prevalence) * (1 - specificity))
        with warnings.catch_warnings(action="ignore", category=cm.ZeroWidthWarning):
            low, high = cm.corrected_prevalence(flagged, 500, judge)
        held.append(low <= prevalence <= high)
    assert 0.93 <= np.mean(held) < 1


@pytest.mark.parametrize("flagged", [0, 1000])
def test_a_rate_that_no_prevalence_explains_is_not_passed_off_as_certain(flagged):
    with pytest.warns(cm.ZeroWidthWarning, match="No prevalence explains"):
        cm.corrected_prevalence(flagged, 1000, cm.ConfusionMatrix(tp=50, fn=20, fp=20, tn=50))


@pytest.mark.parametrize("other", [("Yes", "No"), ("y", "n")])
def test_raters_who_write_the_same_classes_in_two_ways_are_refused(other):
    with pytest.raises(ValueError, match=r"two codings.*column 2"):
        cm.fleiss_kappa([["yes", "yes", other[0]], ["no", "no", other[1]]])


def test_a_sparse_matrix_is_refused_by_name():
    with pytest.raises(ValueError, match=r"y_true\.toarray"):
        cm.f1(sparse.eye(3), np.eye(3), average="samples")


def test_a_judge_with_no_skill_is_refused():
    with pytest.raises(ValueError, match="no better than chance"):
        cm.corrected_prevalence(5, 10, cm.ConfusionMatrix(tp=5, fn=5, fp=5, tn=5))


@seeded
def test_isotonic_scaling_agrees_with_scikit_learn(seed):
    y, table, weights = forecasts(seed, classes=2)
    theirs = IsotonicRegression(out_of_bounds="clip").fit(table[:, 1].round(9), y, weights)
    ours = cm.isotonic_scaling(y, table[:, 1].round(9), sample_weight=weights)
    assert ours(np.linspace(0, 1, 77)) == approx(theirs.predict(np.linspace(0, 1, 77)))


def test_a_decision_curve_is_the_net_benefit_at_each_threshold():
    y, table, _ = forecasts(0, classes=2)
    cuts = [0, 0.25, 0.5, 0.99]
    cells = [sk.confusion_matrix(y, table[:, 1] >= cut).ravel() for cut in cuts]
    expected = [(tp - fp * t / (1 - t)) / 60 for t, (_, fp, _, tp) in zip(cuts, cells, strict=True)]
    assert cm.net_benefit(y, table[:, 1], cuts) == approx(expected)


@pytest.mark.parametrize(
    ("classes", "name", "metric", "options"),
    [
        (2, "f1", cm.f1, {}),
        (2, "roc_auc", cm.roc_auc, {"response_method": "predict_proba"}),
        (3, "f1_macro", cm.f1, {"average": "macro"}),
        (3, "roc_auc_ovr", cm.roc_auc, {"response_method": "predict_proba", "multi_class": "ovr"}),
        (
            3,
            "neg_log_loss",
            cm.log_loss,
            {"response_method": "predict_proba", "greater_is_better": False},
        ),
    ],
)
def test_a_metric_serves_as_a_scorer_in_a_search(classes, name, metric, options):
    data = make_classification(90, n_classes=classes, n_informative=4, random_state=0)
    scoring = {"ours": sk.make_scorer(metric, **options), "theirs": name}
    search = GridSearchCV(LogisticRegression(), {"C": [0.1, 1]}, scoring=scoring, refit=False, cv=3)
    results = search.fit(*data).cv_results_
    assert results["mean_test_ours"] == approx(results["mean_test_theirs"])


@seeded
def test_the_quick_bootstraps_are_the_plain_ones(seed):
    y, table, weights = forecasts(seed, classes=2)
    options = {"resamples": 50, "sample_weight": weights}
    quick = cm.bootstrap_difference(cm.roc_auc, y, table[:, 1], table[::-1, 1], **options)
    plain = cm.bootstrap_difference(
        lambda *a, **k: cm.roc_auc(*a, **k), y, table[:, 1], table[::-1, 1], **options
    )
    assert quick.samples == approx(plain.samples)
    y, table, _ = forecasts(seed)
    for metric in (cm.f1, cm.specificity):
        quick = cm.bootstrap_interval(metric, y, table.argmax(1), average="macro", resamples=50)
        plain = cm.bootstrap_interval(
            metric, y, table.argmax(1), average="macro", resamples=50, zero_division="warn"
        )
        assert quick.samples == approx(plain.samples)
    assert cm.bootstrap_interval(cm.log_loss, y, table, resamples=50).estimate == approx(
        sk.log_loss(y, table)
    )


def test_many_small_cells_are_drawn_with_the_right_chances():
    from cmlearn.metrics._internal.kernels import multinomial_like

    counts, rng = np.tile([0, 1, 3, 40], 300), np.random.default_rng(0)
    drawn = np.array([multinomial_like(counts)(rng) for _ in range(200)])
    assert set(drawn.sum(axis=1)) == {counts.sum()}
    assert drawn.reshape(-1, 4).mean(axis=0) == approx([0, 1, 3, 40], rel=0.02)
    assert drawn.reshape(-1, 4).var(axis=0) == approx([0, 1, 3, 40], rel=0.05)
