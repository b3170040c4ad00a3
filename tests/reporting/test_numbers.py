import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

import cmlearn as cm
from cmlearn import bundled

RNG = np.random.default_rng(0)
Y = (RNG.random(500) < 0.3).astype(int)
SCORES = (0.3 * Y + 0.7 * RNG.random(500)).round(2)


def test_two_classes_agree_with_scikit_learn():
    found, flagged = cm.report(Y, SCORES, threshold=0.4).to_dict(), SCORES >= 0.4
    expected = {
        "accuracy": metrics.accuracy_score(Y, flagged),
        "balanced_accuracy": metrics.balanced_accuracy_score(Y, flagged),
        "precision": metrics.precision_score(Y, flagged),
        "recall": metrics.recall_score(Y, flagged),
        "f1": metrics.f1_score(Y, flagged),
        "mcc": metrics.matthews_corrcoef(Y, flagged),
        "roc_auc": metrics.roc_auc_score(Y, SCORES),
        "average_precision": metrics.average_precision_score(Y, SCORES),
        "brier_score": metrics.brier_score_loss(Y, SCORES),
        "log_loss": metrics.log_loss(Y, SCORES),
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert found["intervals"]["recall"] == pytest.approx(
        proportion_confint(found["tp"], Y.sum(), method="wilson")
    )
    assert found["baselines"]["accuracy"] == pytest.approx(1 - Y.mean())
    assert found["baselines"]["brier_score"] == pytest.approx(Y.var())
    for row in found["thresholds"]:
        cells = metrics.confusion_matrix(Y, row["threshold"] <= SCORES).ravel().tolist()
        assert [row[cell] for cell in ("tn", "fp", "fn", "tp")] == cells


def test_many_classes_agree_with_scikit_learn():
    actual, predicted = np.random.default_rng(1).choice(["a", "b", "c"], (2, 200))
    found = cm.report(pd.Series(actual, dtype="category"), y_pred=predicted).to_dict()
    assert found["matrix"] == metrics.confusion_matrix(actual, predicted).tolist()
    assert found["macro_f1"] == pytest.approx(metrics.f1_score(actual, predicted, average="macro"))


def test_costs_and_groups():
    found = cm.report(Y, SCORES, groups=np.arange(500) % 2, fp_cost=1, fn_cost=5).to_dict()

    def cost(threshold):
        return np.mean(np.where(Y, 5 * (threshold > SCORES), threshold <= SCORES))

    assert found["cost"]["per_record"] == pytest.approx(cost(0.5))
    assert found["cost"]["baseline"] == pytest.approx(min(cost(-1), cost(2)))
    assert found["cost"]["best"] == pytest.approx(min(map(cost, SCORES)))
    assert found["groups"]["1"]["recall"] == metrics.recall_score(Y[1::2], SCORES[1::2] >= 0.5)


def test_calibrated_scores_are_seldom_accused():
    rng, accused = np.random.default_rng(2), 0
    for _ in range(60):
        scores = rng.beta(0.5, 4, 1000)
        accused += "face value" in str(cm.report(rng.random(1000) < scores, scores).findings)
    assert accused <= 3


def test_groups_get_selection_rates_and_both_kinds_of_fairness_are_named():
    adult = pd.read_csv(bundled.DATA / "adult.csv")
    report = cm.report(adult.y_true, adult.scores_b, threshold=0.25, groups=adult.sex)
    groups, text = report.to_dict()["groups"], " ".join(str(report).split())
    for sex, flagged in (adult.scores_b >= 0.25).groupby(adult.sex):
        assert groups[sex]["selection_rate"] == pytest.approx(flagged.mean())
        assert groups[sex]["intervals"]["selection_rate"] == pytest.approx(
            proportion_confint(flagged.sum(), len(flagged), method="wilson")
        )
        assert f"{flagged.mean():.1%} for “{sex}”" in text
    assert "demographic parity" in text
    assert "equalised odds" in text


def test_rare_positives_get_thresholds_and_digits_that_differ():
    rng = np.random.default_rng(3)
    scores = special.expit(rng.normal(-7.5, 1.7, 100_000))
    report = cm.report(rng.random(100_000) < scores, scores, fp_cost=1, fn_cost=5)
    recalls = sorted(row["recall"] for row in report.to_dict()["thresholds"])
    assert np.diff([0, *recalls, 1]).max() < 0.13
    for name in ("Brier score", "Log loss", "Cost"):
        line = next(line for line in str(report).splitlines() if line.startswith(name))
        assert len(set(re.findall(r"\d\.\d+", line)[:3])) == 3, line


@pytest.mark.parametrize("slips", [[85], [np.inf], [-0.2], [85, 40, -999], [-999] * 60])
def test_a_slip_among_probabilities_is_named(slips):
    scores = np.r_[SCORES[:7], slips, SCORES[7 + len(slips) :]]
    with pytest.raises(ValueError, match=rf"scores\[7\] is {slips[0]}, "):
        cm.report(Y, scores)
    assert "scores[7]" in str(cm.report(Y, scores, threshold=0.5).findings)


@pytest.mark.parametrize("size", [4, 500])
def test_an_infinite_probability_is_refused_beside_predicted_labels_too(size):
    with pytest.raises(ValueError, match=r"scores\[0\] is inf, .* in place of the predicted"):
        cm.report(np.arange(size) % 2, np.r_[np.inf, SCORES[1:size]], y_pred=Y[:size])


def test_scores_of_other_kinds_are_not_taken_for_slips():
    counts, linear = np.r_[2, 3, Y[2:]], np.r_[-0.02, SCORES[1:]]
    assert cm.report(Y, counts).to_dict()["roc_auc"] == pytest.approx(
        metrics.roc_auc_score(Y, counts)
    )
    assert "scores[0] is -0.02" in str(cm.report(Y, linear, y_pred=Y).findings)


def test_other_scores_get_a_threshold_on_their_own_scale():
    found = cm.report([0, 0, 1, 0, 1], [10, 20, 30, 40.12345, 50]).to_dict()
    assert (found["threshold"], found["tp"], found["fp"]) == (40, 1, 1)
    assert "brier_score" not in found


@pytest.mark.parametrize(
    ("arguments", "headline"),
    [
        ({"y_true": [0] * 39 + [1], "y_pred": [0] * 40}, "always answering “negative” gets 97.5%"),
        ({"y_true": [0] * 39 + [1], "y_pred": [0] * 40}, "flags nothing"),
        ({"y_true": Y, "scores": 1 - SCORES}, "point the wrong way"),
        ({"y_true": Y, "scores": np.arange(500) % 7 / 7}, "no better than guessing"),
        ({"y_true": Y, "scores": SCORES > 0.5}, "only two values"),
        ({"y_true": Y, "scores": SCORES**4}, "cannot be taken at face value"),
        (
            {"y_true": [0, 1] * 50 + [0] * 100, "scores": [0.5] * 100 + [0, 0.01] * 50},
            "Nothing shows",
        ),
        ({"y_true": Y, "scores": SCORES, "groups": SCORES > 0.5}, "fall unevenly"),
        ({"y_true": Y, "scores": SCORES, "groups": np.arange(500) % 25}, "No group's error rates"),
        ({"y_true": list("aabbcc"), "y_pred": list("aabbbb")}, "worst on “c”"),
    ],
)
def test_findings_fit_the_data(arguments, headline):
    assert any(
        headline in finding["text"] for finding in cm.report(**arguments).to_dict()["findings"]
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y_true": Y}, "scores, its predicted labels"),
        ({"y_true": ["a", "b"], "scores": [0, 1]}, "Which class is positive"),
        ({"y_true": [0, 1, 2], "scores": [0, 1, 2]}, "need two classes"),
        ({"y_true": Y, "scores": SCORES, "fp_cost": 1}, "both mistakes"),
        ({"y_true": Y, "y_pred": Y, "threshold": 0.3}, "nothing to do"),
    ],
)
def test_what_makes_no_sense_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        cm.report(**arguments)


@pytest.mark.filterwarnings("error")
@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.data())
def test_any_small_data_gives_every_form_without_a_warning(data):
    def column(values):
        return data.draw(st.lists(values, min_size=rows, max_size=rows))

    rows, kind = data.draw(st.integers(2, 6)), data.draw(st.sampled_from(["scores", "two", "many"]))
    if kind == "many":
        arguments = {
            "y_true": [0, 1, 2, *column(st.integers(0, 3))],
            "y_pred": [0, 0, 0, *column(st.integers(0, 4))],
        }
    else:
        arguments = {"y_true": column(st.booleans()), "groups": column(st.sampled_from("ab"))}
        arguments |= {
            "fp_cost": data.draw(st.integers(0, 2)),
            "fn_cost": data.draw(st.integers(0, 2)),
        }
        if kind == "two":
            arguments["y_pred"] = column(st.booleans())
        else:
            arguments["y_true"][:2] = True, False
            arguments["scores"] = column(st.floats(0, 1) | st.floats(allow_nan=False))
    report = cm.report(**arguments)
    assert json.loads(json.dumps(report.to_dict(), allow_nan=False))["n"] == len(
        arguments["y_true"]
    )
    assert "nan" not in f"{report} {report._repr_html_()}"


def test_a_notebooks_report_needs_only_what_pyodide_has():
    script = (
        "import sys, cmlearn as cm, cmlearn.reporting.upload;"
        "cm.report([0, 1], [0.2, 0.7])._repr_html_(); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"nbgrader", "pandas", "python_calamine", "scipy"} & set(loaded)
