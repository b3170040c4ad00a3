import numpy as np
import pytest
from sklearn.metrics import confusion_matrix

import cmlearn as cm
from cmlearn.widgets.noisy_labels import against_labels
from tests.widgets.settings import set_to


def test_the_expected_matrix_is_what_flipping_labels_gives():
    truth, slips, flips = np.random.default_rng(0).random((3, 200_000)) < [[0.2], [0.15], [0.08]]
    simulated = confusion_matrix(truth ^ flips, truth ^ slips, normalize="all")
    m = against_labels(0.85, 0.2, 0.08)
    assert [m.tn, m.fp, m.fn, m.tp] == pytest.approx(simulated.ravel(), abs=0.003)


def test_the_judge_starts_on_the_lessons_numbers():
    caption = cm.widgets.judge_correction().figure.caption
    assert "17.6% points to a true rate of 43.8%, with a 95% interval of 29.9% to 56.6%" in caption


@pytest.mark.parametrize("reported", [0, 0.6])
def test_a_report_that_the_judge_cannot_give_gets_no_interval(reported):
    figure = set_to(cm.widgets.judge_correction(), reported=reported)
    assert "no true rate explains" in figure.caption
    assert "Width undefined" in figure.alt
