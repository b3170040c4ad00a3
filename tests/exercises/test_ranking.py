"""Lesson 15's problems, solved from the prompt's own text by scikit-learn."""

import re

import numpy as np
import pytest
from sklearn import metrics as sk
from sklearn.preprocessing import MultiLabelBinarizer

import cmlearn as cm

pytestmark = pytest.mark.parametrize("seed", range(8))


def numbers(text):
    return [int(each.replace(",", "")) for each in re.findall(r"\d+(?:,\d{3})*", text)]


def rows(problem):
    lines = [line for line in problem.prompt.splitlines() if line.startswith("| ")]
    return [line.strip("| ").split(" | ") for line in lines[1:]]


def test_a_budget(seed):
    problem = cm.problem("score_a_budget", seed)
    total, positives, k, found, *_ = numbers(problem.prompt)
    found = k if "highest recall" in problem.prompt else found
    counts = [found, k - found, positives - found, total - positives - k + found]
    metric = sk.recall_score if "recall at" in problem.prompt else sk.precision_score
    expected = metric([1, 0, 1, 0], [1, 1, 0, 0], sample_weight=counts)
    chance = positives / total if "lift" in problem.prompt else 1
    assert problem.answer == pytest.approx(expected / chance)


def test_mean_reciprocal_rank(seed):
    problem, ranks = cm.problem("mrr_from_ranks", seed), np.arange(1, 9)
    relevant = [np.isin(ranks, numbers(cell)) for _, cell in rows(problem)]
    assert problem.answer == pytest.approx(cm.reciprocal_rank(relevant, [-ranks] * 4))


def test_average_precision(seed):
    problem, ranks = cm.problem("ap_of_a_query", seed), np.arange(1, 11)
    relevant, *hits = numbers(problem.prompt)
    of_returned = sk.average_precision_score(np.isin(ranks, hits), -ranks)
    assert problem.answer == pytest.approx(of_returned * len(hits) / relevant)


def test_ndcg(seed):
    problem = cm.problem("ndcg_from_grades", seed)
    expected = sk.ndcg_score([numbers(problem.prompt)[:5]], [[5, 4, 3, 2, 1]], k=3)
    assert problem.answer == pytest.approx(expected)


def test_bounds(seed):
    problem = cm.problem("bounds_on_precision", seed)
    k, relevant, irrelevant, _ = numbers(problem.prompt)
    expected = 1 - irrelevant / k if "highest" in problem.prompt else relevant / k
    assert problem.answer == pytest.approx(expected)


def test_tags(seed):
    problem = cm.problem("score_the_tags", seed)
    tags = MultiLabelBinarizer(classes=re.search(r"tags: (.*)\.", problem.prompt)[1].split(", "))
    columns = zip(*rows(problem), strict=True)
    tables = [tags.fit_transform([cell.split(", ") for cell in column]) for column in columns]
    metric = sk.hamming_loss if "Hamming" in problem.prompt else sk.accuracy_score
    assert problem.answer == pytest.approx(metric(*tables))
