"""The numbers that the widgets of cmlearn.widgets.retrieval show."""

import numpy as np
import pytest
from sklearn import metrics

import cmlearn as cm
from cmlearn.widgets.retrieval import RESULTS
from tests.widgets.settings import set_to

pytestmark = pytest.mark.filterwarnings("error")


def test_search_results_match_scikit_learn_and_precision_goes_both_ways():
    relevant, widget = [flag for _, flag in RESULTS], cm.widgets.search_results()
    assert (len(relevant), sum(relevant)) == (20, 8)
    before = 1
    for shown in range(2, 21):
        precision, recall, *_ = metrics.precision_recall_fscore_support(
            relevant, np.arange(20) < shown, average="binary"
        )
        figure = set_to(widget, shown=shown)
        assert f"Precision {precision:.3f}, Recall {recall:.3f}" in figure.alt
        assert ("precision rises" in figure.caption) == (precision > before)
        assert ("precision falls" in figure.caption) == (precision < before)
        before = precision
