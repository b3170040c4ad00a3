"""On rare classes, logits and tied scores, what is read off a figure is true of the records."""

from functools import cache

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.metrics import roc_curve

import cmlearn as cm
from cmlearn.drawing.canvas import Canvas
from cmlearn.drawing.palette import ACCENT, INK, NEGATIVE, POSITIVE
from cmlearn.figures.calibration import readable_curve
from cmlearn.figures.sweep import Sweep
from cmlearn.figures.thresholds import draw_histograms
from tests.figures.reading import axis_reader, points, text_at, texts

pytestmark = pytest.mark.filterwarnings("error")
FORMS = {
    "probabilities": expit,
    "logits": lambda odds: odds,
    "odds": np.exp,
    "tenths": lambda odds: expit(odds).round(1),
    "ratings": lambda odds: np.digitize(odds, [-7, -4, -2, 1]) + 1,
}
every_form = pytest.mark.parametrize("form", FORMS)
every_prevalence = pytest.mark.parametrize("prevalence", [0.001, 0.002, 0.01, 0.5, 0.999])


@cache
def records(prevalence, form="probabilities"):
    """100,000 records whose probabilities are calibrated, and have an AUC of 0.92."""
    random = np.random.default_rng(1)
    y_true = random.random(100_000) < prevalence
    return y_true, FORMS[form](2 * random.normal(2 * y_true) - 2 + logit(prevalence))


def histograms(sweep, threshold):
    canvas = Canvas(300)
    draw_histograms(canvas, canvas.box, sweep, threshold)
    return canvas.figure("")


@every_form
@every_prevalence
def test_the_axis_holds_each_class_and_the_slider_parts_it(prevalence, form):
    y_true, scores = records(prevalence, form)
    sweep = Sweep(y_true, scores)
    for label, own in enumerate([scores[~y_true], scores[y_true]]):
        assert np.mean((sweep.axis.low <= own) & (own <= sweep.axis.high)) >= 0.98
        counted = np.bincount(np.digitize(own, sweep.edges[1:-1]), minlength=len(sweep.edges) - 1)
        assert sweep.shares[label] == pytest.approx(counted / len(own))
        if form not in ("tenths", "ratings"):
            assert np.bincount(np.digitize(own, sweep.stops)).max() <= 0.3 * len(own)


@every_form
@every_prevalence
@pytest.mark.parametrize("fn_cost", [5, 100])
def test_the_cost_curve_and_its_cheapest_point_are_where_they_belong(prevalence, form, fn_cost):
    y_true, scores = records(prevalence, form)
    fpr, tpr, thresholds = roc_curve(y_true, scores, drop_intermediate=False)
    costs = fpr * np.mean(~y_true) + fn_cost * (1 - tpr) * np.mean(y_true)
    figure = cm.figures.cost_curve(y_true, scores, fp_cost=1, fn_cost=fn_cost)
    threshold_at = axis_reader(figure, across=True, log="Threshold (log scale)" in texts(figure))
    cost_at = axis_reader(figure, across=False)
    slack = cost_at(0) - cost_at(1)

    def is_true(x, y, claimed):
        """Whether a threshold within a pixel and a half of x has the cost that y says."""
        first, last = np.searchsorted(-thresholds, -threshold_at([x + 1.5, x - 1.5]), "right")
        near = claimed[first - 1 : last]
        return near.min() - slack <= cost_at(y) <= near.max() + slack

    line = points(figure, stroke=ACCENT, stroke_width=2.5)
    assert len(line) >= 2
    assert all(is_true(x, y, costs) for x, y in line)
    dots = points(figure, stroke=ACCENT, stroke_width=12)
    if costs.argmin() == 0:
        assert not len(dots) and "flagging nothing" in figure.caption
    else:
        ((x, y),) = dots
        assert is_true(x, y, costs)
        assert cost_at(y) == pytest.approx(costs.min(), abs=slack)


def test_a_cheapest_threshold_among_outliers_is_still_on_the_axis():
    y_true = np.append(np.arange(1000) % 2, 1)
    scores = np.append(np.arange(1000)[::-1] / -1000 - y_true[:-1], 50)
    figure = cm.figures.cost_curve(y_true, scores, fp_cost=100, fn_cost=1)
    ((x, _),) = points(figure, stroke=ACCENT, stroke_width=12)
    assert axis_reader(figure, across=True)(x) == pytest.approx(50, abs=0.1)


@pytest.mark.parametrize(("threshold", "way"), [(9, "above"), (np.inf, "above"), (-40, "below")])
def test_a_threshold_beyond_the_scores_is_not_drawn_among_them(threshold, way):
    figure = histograms(Sweep(*records(0.001, "logits")), threshold)
    assert f"the threshold is {way} this range" in texts(figure)
    assert not len(points(figure, stroke=INK))


def test_the_threshold_does_not_strike_through_a_class_name():
    figure = histograms(Sweep(*records(0.002)), 0.5)
    (x, _), _ = points(figure, stroke=INK)
    assert text_at(figure, "Actual negative")[0] == pytest.approx(x - 6, abs=0.1)


def test_each_rating_has_a_bar_centred_on_it():
    figure = histograms(Sweep(*records(0.01, "ratings")), 5)
    for colour in (NEGATIVE, POSITIVE):
        middles = np.sort(points(figure, fill=colour)[:, 0]) + 5
        assert axis_reader(figure, across=True)(middles) == pytest.approx([1, 2, 3, 4, 5], abs=0.01)


@pytest.mark.parametrize("prevalence", [0.001, 0.002, 0.01])
def test_reliability_tells_rare_calibrated_scores_from_tripled_ones(prevalence):
    y_true, scores = records(prevalence)
    good, bad = (readable_curve(y_true, s) for s in (scores, np.minimum(3 * scores, 1)))
    expected = good.prob_pred * good.counts
    assert expected == pytest.approx([scores.sum() / 10] * 10, rel=0.1)
    assert (good.prob_true * good.counts).sum() == pytest.approx(y_true.sum())
    assert np.median(good.prob_true / good.prob_pred) == pytest.approx(1, abs=0.2)
    assert np.median(bad.prob_true / bad.prob_pred) == pytest.approx(1 / 3, abs=0.1)
    figure = cm.figures.reliability({"": (y_true, scores)})
    dots = points(figure, stroke=ACCENT, stroke_linecap="round")
    score_at = axis_reader(figure, across=True, log=True)
    assert score_at(dots[:, 0]) == pytest.approx(good.prob_pred, rel=0.01)


@every_form
def test_a_hulls_label_is_a_threshold_that_reaches_its_corner(form):
    y_true, scores = records(0.01, form)
    corners = set(zip(*cm.roc_hull(y_true, scores)[:2], strict=True))
    claims = cm.figures.hull(y_true, scores).alt.replace("−", "-").split(" Threshold ")[1:]
    reached = [cm.confusion_at(y_true, scores, float(claim.split()[0])) for claim in claims]
    assert reached
    assert {(m.fpr, m.recall) for m in reached} <= corners


def test_a_tiny_prevalence_is_not_written_as_zero():
    figure = cm.figures.pr(np.arange(10_000) < 2, np.zeros(10_000))
    assert "Average precision 0.0002, Prevalence 0.0002" in figure.alt
    (_, y), *_ = points(figure, stroke_width=2.5)
    assert y < 100


def test_a_small_saving_is_given_enough_digits_to_be_seen():
    y_true, scores = np.arange(10_000) < 5000, np.arange(10_000) == 0
    caption = cm.figures.cost_curve(y_true, scores, fp_cost=2, fn_cost=1).caption
    assert "0.4999 per record, against 0.5 if you flag nothing" in caption
    alt = cm.widgets.reliability_explorer(y_true, 0.5 * scores).figure.alt
    assert "costs 0.5000 a record. The cheapest is threshold 0.5, at 0.4999." in alt
