"""The PR and cost pictures show the right numbers, on any records."""

from xml.etree import ElementTree

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

import cmlearn as cm
from cmlearn.figures.curves import staircase
from cmlearn.metrics import CostCurve, Costs
from cmlearn.widgets.costs import _tunings
from cmlearn.widgets.imbalance import ATTACK_SHARES, _traffic


def scored(seed, size, places=2):
    random = np.random.default_rng(seed)
    y_true = np.append([0, 1], random.random(size - 2) < 0.1)
    return y_true, np.round(random.normal(y_true), places)


def pictures(*records, **label):
    yield cm.figures.pr(*records, **label)
    yield cm.figures.hull(*records, **label)
    for fp_cost, fn_cost in ((1, 5), (0, 1), (1, 0), (0, 0), (1e9, 1e-3)):
        yield cm.figures.cost_curve(*records, fp_cost=fp_cost, fn_cost=fn_cost, **label)


@pytest.mark.parametrize(("size", "places"), [(5, 0), (60, 1), (300, 3), (50_000, 6)])
def test_the_tinted_area_is_the_average_precision(size, places):
    records = scored(size, size, places)
    recall, precision = staircase(cm.threshold_counts(*records))
    area = np.trapezoid(precision, recall)
    assert area == pytest.approx(average_precision_score(*records), abs=0.003)


@pytest.mark.parametrize("seed", range(4))
def test_the_cost_curve_is_a_direct_count_and_touches_the_cheapest(seed):
    y_true, scores = scored(seed, 200)
    costs = Costs(2, 15)

    def counted(threshold):
        return np.mean(np.where(y_true, 15 * (scores < threshold), 2 * (scores >= threshold)))

    counts, thresholds = cm.threshold_counts(y_true, scores), [-np.inf, 0.123, *scores, np.inf]
    heights = [counted(threshold) for threshold in thresholds]
    assert costs.along(counts, thresholds) == pytest.approx(heights)
    curve = CostCurve(counts, costs, costs.cheapest(y_true, scores))
    assert curve.lowest == pytest.approx(min(heights))


@pytest.mark.parametrize(
    "scores",
    [[0.5] * 4, [4, 1, 3, 2], [1, 4, 2, 3], [np.inf, np.inf, 2, -np.inf], [4e-13, 3e-13, 2e-13, 0]],
)
def test_awkward_scores_draw_cleanly(scores):
    for figure in pictures(["fraud", "ok", "fraud", "ok"], scores, pos_label="fraud"):
        assert ElementTree.fromstring(figure.still).tag.endswith("svg")
        assert "nan" not in figure.html


def test_many_records_make_a_small_picture():
    assert max(len(figure.svg) for figure in pictures(*scored(0, 200_000, 9))) < 60_000


def test_one_class_is_refused():
    with pytest.raises(ValueError, match="only one class"):
        cm.figures.pr([0, 0], [0.1, 0.2])


def test_prevalence_moves_average_precision_and_not_auc():
    traffic = [_traffic(share) for share in ATTACK_SHARES]
    assert np.ptp([each.auc for each in traffic]) < 1e-9
    assert np.all(np.diff([each.average_precision for each in traffic]) > 0)
    assert [each.counts.at(55).prevalence for each in traffic] == pytest.approx(ATTACK_SHARES)


def test_each_share_of_attacks_is_labelled_exactly():
    slider = cm.widgets.roc_beside_pr().controls["prevalence"]
    labels, shares = map(slider.shown, slider.stops), slider.stops
    assert [float(label.removesuffix("%")) / 100 for label in labels] == pytest.approx(shares)


def test_optimism_shrinks_as_the_sample_grows():
    gaps = [np.mean([t.delivered - t.promised for t in _tunings(size)]) for size in (50, 200, 2000)]
    assert gaps[0] > gaps[1] > gaps[2] > 0
