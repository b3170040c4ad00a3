import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from cmlearn.drawing.canvas import Canvas
from cmlearn.drawing.palette import POSITIVE
from cmlearn.figures.sweep import Sweep
from cmlearn.figures.thresholds import draw_histograms
from tests.figures.reading import elements
from tests.widgets.awkward import AWKWARD_RECORDS

pytestmark = pytest.mark.filterwarnings("error")


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.floats(allow_nan=False), min_size=2, max_size=12))
def test_the_slider_runs_from_everything_to_nothing_and_no_record_is_lost(scores):
    sweep = Sweep(np.arange(len(scores)) % 2, scores)
    assert sweep.at(sweep.stops[0]).flagged == len(scores)
    assert sweep.at(sweep.stops[-1]).flagged == scores.count(np.inf)
    assert sweep.shares.sum(axis=1) == pytest.approx([1, 1])
    assert sweep.axis.low < sweep.axis.high


@pytest.mark.parametrize("case", ["large", "close together", "one outlier", "crowded at zero"])
def test_no_step_of_the_slider_jumps_over_many_records(case):
    sweep = Sweep(*AWKWARD_RECORDS[case])
    flagged = [sweep.at(stop).flagged for stop in sweep.stops]
    assert -np.diff(flagged).min() <= 0.1 * flagged[0]


def test_histograms_match_numpy():
    y_true, scores = AWKWARD_RECORDS["negative"]
    sweep = Sweep(y_true, scores)
    for label in (0, 1):
        counts, _ = np.histogram(scores[y_true == label], sweep.edges)
        assert sweep.shares[label] == pytest.approx(counts / counts.sum())


def test_thinning_keeps_the_curves_shape():
    rng = np.random.default_rng(1)
    y_true = rng.random(50_000) < 0.2
    scores = rng.normal(size=50_000) + y_true
    fpr, tpr = Sweep(y_true, scores).roc
    assert len(fpr) < 1500
    assert np.trapezoid(tpr, fpr) == pytest.approx(roc_auc_score(y_true, scores), abs=1e-3)


def test_a_bar_is_split_as_its_records_are():
    sweep = Sweep([0, 1, 1], [0, 0.5, 1])
    canvas = Canvas(300)
    draw_histograms(canvas, canvas.box, sweep, 0.51)
    bars = [path for path in elements(canvas.figure(""), "path") if path.get("fill") == POSITIVE]
    missed, found = (re.findall(r"h([\d.]+)", path.get("d")) for path in bars)
    assert len(missed) == 1
    assert missed == found
