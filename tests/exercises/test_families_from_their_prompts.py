"""Problems of lessons 7 to 12, solved from the prompt's own text by scikit-learn and SciPy."""

import re

import numpy as np
import pytest
from scipy import spatial, stats
from sklearn import metrics

import cmlearn as cm


def problems(name):
    return [cm.problem(name, seed) for seed in range(12)]


def rows(problem):
    lines = [line for line in problem.prompt.splitlines() if line.startswith("| ")]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]


def numbers(problem):
    return np.array([[float(cell.replace(",", "")) for cell in row] for row in rows(problem)[1:]])


@pytest.mark.parametrize(
    ("name", "metric"),
    [("brier_from_scores", metrics.brier_score_loss), ("log_loss_from_scores", metrics.log_loss)],
)
def test_penalties(name, metric):
    for problem in problems(name):
        positive = re.search(r"chance of being (\w+)", problem.prompt)[1]
        records = re.findall(r"(\d\.\d\d)(?: \| | to one that is )(\w+)", problem.prompt)
        labels, scores = [kind == positive for _, kind in records], [float(p) for p, _ in records]
        assert problem.answer == pytest.approx(metric(labels, scores))


def test_averages():
    tabled = [p for p in problems("average_over_classes") if rows(p)[0][0] == ""]
    assert tabled
    for problem in tabled:
        counts = np.array([row[1:] for row in rows(problem)[1:]], dtype=int)
        counts = counts if rows(problem)[1][0].startswith("Really") else counts.T
        average, name = re.findall(r"\*\*(\w+)\*\*", problem.prompt)
        metric = getattr(metrics, f"{name.lower()}_score")
        actual, called = np.indices((3, 3)).reshape(2, -1)
        expected = metric(actual, called, average=average, sample_weight=counts.ravel())
        assert problem.answer == pytest.approx(expected)


def test_the_hull():
    for problem in problems("point_under_the_hull"):
        points = numbers(problem)
        corners = spatial.ConvexHull([*points[:, 1:], (0, 0), (1, 1), (1, 0)]).vertices
        assert np.delete(points[:, 0], corners[corners < 4]).tolist() == [problem.answer]


def test_the_cheapest_threshold():
    for problem in problems("cheapest_row"):
        thresholds, tp, fp = numbers(problem).T
        prices = re.findall(r"([\d,]+) dollars", problem.prompt)
        fp_cost, fn_cost = sorted(int(price.replace(",", "")) for price in prices)
        assert problem.answer == thresholds[np.argmin(fp * fp_cost - tp * fn_cost)]


def test_mcnemars_p_value():
    tabled = [p for p in problems("split_of_the_disagreements") if rows(p)]
    assert tabled
    for problem in tabled:
        only_a, only_b = int(rows(problem)[1][2]), int(rows(problem)[2][1])
        assert problem.answer == pytest.approx(stats.binomtest(only_a, only_a + only_b).pvalue)


def test_iou_as_the_jaccard_index_of_pixels():
    tabled = [p for p in problems("iou_of_two_boxes") if rows(p)]
    assert tabled
    for problem in tabled:
        masks = np.zeros((2, 40, 40), dtype=bool)
        for mask, row in zip(masks, rows(problem)[1:], strict=True):
            left, top, right, bottom = (int(edge) // 5 for edge in row[1:])
            mask[left:right, top:bottom] = True
        assert problem.answer == pytest.approx(metrics.jaccard_score(*masks.reshape(2, -1)))
