"""The numbers that the widgets of cmlearn.widgets.fmeasures show."""

import pytest

import cmlearn as cm
from tests.widgets.settings import set_to

pytestmark = pytest.mark.filterwarnings("error")


def test_the_three_means():
    figure = set_to(cm.widgets.mean_comparison(), precision=0.5, recall=1)
    assert "Arithmetic 0.750, Geometric 0.707, Harmonic (F1) 0.667" in figure.alt


@pytest.mark.parametrize(
    ("beta", "a", "b", "verdict"),
    [(0.5, 0.556, 0.833, "B wins"), (1, 0.667, 0.667, "tie"), (2, 0.833, 0.556, "A wins")],
)
def test_beta_chooses_between_the_two_models(beta, a, b, verdict):
    figure = set_to(cm.widgets.fbeta_surface(), beta=beta)
    assert f"F{beta} of A {a}, F{beta} of B {b}" in figure.alt
    assert verdict in figure.caption
