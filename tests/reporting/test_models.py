"""A table of probabilities, a second model, and the most confident mistakes."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit, softmax
from scipy.stats import norm
from sklearn import metrics as sk

import cmlearn as cm
from cmlearn.cli import main
from cmlearn.reporting.comparison import compare_scores
from cmlearn.reporting.estimates import estimate
from cmlearn.reporting.evaluation import evaluate

ANIMALS = np.array(["cat", "cow", "owl"])


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(columns, *flags):
        pd.DataFrame(columns).to_csv("data.csv", index=False)
        status = main(["report", "data.csv", "--truth", "y", "--json", *flags])
        output = capsys.readouterr()
        return output.err if status else json.loads(output.out)

    return run


def forecasts(each=40, skill=1.5, seed=0):
    y = np.arange(3 * each) % 3
    noise = np.random.default_rng(seed).normal(size=(len(y), 3))
    return y, softmax(skill * (noise + skill * np.eye(3)[y]), axis=1)


def two_models(positives, negatives, skills, seed=0):
    rng, y = np.random.default_rng(seed), np.repeat([1, 0], [positives, negatives])
    shared = rng.normal(size=len(y))
    noises = 0.8 * shared + 0.6 * rng.normal(size=(2, len(y)))
    return y, *(expit(d * (noise + d * (y - 0.5))) for d, noise in zip(skills, noises, strict=True))


@pytest.mark.parametrize(
    ("headings", "labels"),
    [
        (["cat", "cow", "owl"], ANIMALS),
        (["P(Cat)", "P(Cow)", "P(Owl)"], ANIMALS),
        (["0", "1", "2"], ANIMALS),
        (["p0", "p1", "p2"], np.arange(3)),
        (["p0", "p1", "p2"], np.arange(1, 4)),
        (["prob_5", "prob_10", "prob_15"], np.array([5, 10, 15])),
    ],
)
def test_columns_are_matched_to_classes_in_any_order(run, headings, labels):
    y, table = forecasts()
    found = run(
        {"y": labels[y], **dict(zip(headings, table.T, strict=True))}, "--scores", *headings[::-1]
    )
    assert found["accuracy"] == approx(sk.accuracy_score(y, table.argmax(1)))
    assert found["log_loss"] == approx(sk.log_loss(y, table))
    assert found["brier_score"] == approx(sk.brier_score_loss(y, table))
    assert found["roc_auc"] == approx(sk.roc_auc_score(y, table, multi_class="ovr"))
    assert found["top_2_accuracy"] == approx(sk.top_k_accuracy_score(y, table))
    worst = np.argmax(table.max(1) * (table.argmax(1) != y))
    assert found["confident_mistakes"][0]["row"] == worst + 2
    assert found["confident_mistakes"][0]["actual"] == str(labels[y[worst]])


def test_a_class_may_have_no_record_and_nothing_is_guessed(run):
    y, table = forecasts()
    y, table = y[y < 2], table[y < 2]
    columns = {"y": ANIMALS[y], **dict(zip(ANIMALS, table.T, strict=True))}
    assert run(columns, "--scores", *ANIMALS)["log_loss"] == approx(
        sk.log_loss(y, table, labels=range(3))
    )
    assert "row " in run(columns, "--scores", "cat", "cow", "--positive", "cat")
    unnamed = {"y": ANIMALS[y], **dict(zip("abc", table.T, strict=True))}
    assert "Which class is each" in run(unnamed, "--scores", *"abc")


@pytest.mark.parametrize(
    ("labels", "headings"), [([0, 1], ["p0", "p1"]), (["no", "yes"], ["p_no", "p_yes"])]
)
def test_two_columns_are_two_classes(run, labels, headings):
    y, scores, _ = two_models(30, 50, (1, 1))
    columns = {"y": np.array(labels)[y], headings[0]: 1 - scores, headings[1]: scores}
    assert run(columns, "--scores", *headings[::-1])["roc_auc"] == approx(
        sk.roc_auc_score(y, scores)
    )
    in_notebook = cm.report(y, np.column_stack([1 - scores, scores]))
    assert in_notebook.to_dict()["tp"] == np.sum((scores >= 0.5) & (y == 1))


def test_a_wrong_label_heads_the_mistakes():
    y, scores, _ = two_models(50, 50, (2, 2))
    y[scores.argmax()] = 0
    report = cm.report(y, scores)
    assert report.to_dict()["confident_mistakes"][0]["row"] == scores.argmax()
    assert "most confident mistakes" in report._repr_html_()


@pytest.mark.parametrize(
    ("size", "skills", "better"),
    [(500, (2, 1), "“a”"), (500, (1, 2), "“b”"), (15, (1.5, 1.4), "these records cannot tell")],
)
def test_the_verdict_on_two_models(run, size, skills, better):
    y, a, b = two_models(size, size, skills)
    found = run({"y": y, "a": a, "b": b}, "--score", "a", "--compare", "b")["comparison"]
    assert {found[name]["better"] for name in ("roc_auc", "log_loss", "accuracy")} == {better}
    assert found["roc_auc"]["difference"] == approx(sk.roc_auc_score(y, a) - sk.roc_auc_score(y, b))
    labels = run({"y": y, "a": a >= 0.5, "b": b >= 0.5}, "--pred", "a", "--compare", "b")
    assert labels["comparison"]["accuracy"] == found["accuracy"]


def test_on_many_records_the_paired_interval_is_delongs():
    y, a, b = two_models(5000, 5000, (1.5, 1.4))
    found = cm.report(y, a, compare=b).to_dict()["comparison"]["roc_auc"]["interval"]
    assert found == approx(cm.compare_auc(y, a, b).interval, abs=3e-4)
    assert "cannot tell" in str(cm.report(y, a, compare=a))


@pytest.mark.slow
@pytest.mark.parametrize("sizes", [(10, 10), (10, 1000), (100, 200)])
@pytest.mark.parametrize("skills", [(1, 1), (1.5, 0.7), (3, 2), (3.5, 3.5)])
def test_paired_intervals_hold(sizes, skills):
    def differences(y, a, b):
        return compare_scores(evaluate(y, a), b, ("a", "b")).differences

    scale = 2_000_000 // sum(sizes)
    truth = [
        d.first - d.second for d in differences(*two_models(*np.multiply(sizes, scale), skills))
    ]
    truth[0] = np.subtract(*norm.cdf(np.divide(skills, np.sqrt(2))))
    ends = [[d.interval for d in differences(*two_models(*sizes, skills, n))] for n in range(400)]
    low, high = np.transpose(ends, (2, 0, 1))
    assert ((low <= truth) & (truth <= high)).mean(axis=0).min() >= 0.92


@pytest.mark.slow
@pytest.mark.parametrize(("each", "skill"), [(10, 1), (10, 3), (100, 1.5), (100, 3.5)])
def test_the_intervals_of_a_table_hold(each, skill):
    names = ("top_2_accuracy", "roc_auc", "brier_score", "log_loss")
    truth = estimate(evaluate(*forecasts(200_000, skill)))
    drawn = [estimate(evaluate(*forecasts(each, skill, seed))) for seed in range(300)]
    for name in names:
        held = [e[name].interval.low <= truth[name].value <= e[name].interval.high for e in drawn]
        assert np.mean(held) >= 0.92, name
