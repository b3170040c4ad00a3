"""The numbers that the widgets of cmlearn.widgets.screening show."""

import pytest

import cmlearn as cm
from cmlearn.drawing.palette import NEGATIVE, POSITIVE
from tests.figures.reading import texts
from tests.widgets.settings import dots, set_to, settings

pytestmark = pytest.mark.filterwarnings("error")


def test_a_thousand_people_are_always_a_thousand():
    widget = cm.widgets.thousand_people()
    assert "9 of 98 who test positive are sick" in texts(widget.figure)
    for prevalence in settings(widget.controls["prevalence"]):
        figure = set_to(widget, prevalence=prevalence, sensitivity=0.55)
        keys = 2  # beside the counts
        assert dots(figure, POSITIVE) - keys == round(1000 * prevalence)
        assert dots(figure, POSITIVE) + dots(figure, NEGATIVE) - 2 * keys == 1000


def test_predictive_values_follow_bayes_rule():
    figure = set_to(cm.widgets.ppv_curve(), prevalence=0.1, sensitivity=0.8, specificity=0.7)
    assert f"PPV {0.08 / 0.35:.3f}, NPV {0.63 / 0.65:.3f}" in figure.alt
