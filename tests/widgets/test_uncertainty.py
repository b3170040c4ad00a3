"""The numbers that the widgets of cmlearn.widgets.uncertainty show."""

import re

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

import cmlearn as cm
from cmlearn.metrics import coverage, wald_interval
from tests.widgets.settings import set_to


@pytest.mark.parametrize(("truth", "trials"), [(0.5, 10), (0.7, 100), (0.98, 20), (0.99, 1000)])
@pytest.mark.parametrize(
    ("recipe", "method"), [(wald_interval, "normal"), (cm.wilson_interval, "wilson")]
)
def test_coverage_agrees_with_statsmodels(recipe, method, truth, trials):
    results = np.arange(trials + 1)
    low, high = proportion_confint(results, trials, method=method)
    expected = stats.binom.pmf(results, trials, truth)[(low <= truth) & (truth <= high)].sum()
    assert coverage(recipe, truth, trials) == pytest.approx(expected)


@pytest.mark.parametrize("metric", ["f1", "accuracy", "precision", "recall"])
def test_the_bootstrap_settles_on_the_librarys_interval(metric):
    chosen = getattr(cm.ConfusionMatrix, metric)
    caption = set_to(cm.widgets.bootstrap_explorer(), resamples=2000, metric=chosen).caption
    ends = re.search(r"from (\S+) to (\S+)\.$", caption).groups()
    expected = cm.bootstrap_matrix(cm.ConfusionMatrix(tp=25, fp=10, fn=5, tn=10), metric)
    assert list(map(float, ends)) == pytest.approx(list(expected), abs=0.025)


def test_one_resample_gives_no_interval():
    assert "middle 95%" not in set_to(cm.widgets.bootstrap_explorer(), resamples=1).html
