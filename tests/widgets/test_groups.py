"""The numbers that the widgets of cmlearn.widgets.groups show."""

import pytest

import cmlearn as cm
from tests.widgets.settings import set_to


@pytest.mark.parametrize(("women", "men", "closed"), [(0.25, 0.25, 1), (0.04, 0.18, 2), (0, 1, 0)])
def test_the_gaps_that_two_thresholds_close(women, men, closed):
    figure = set_to(cm.widgets.group_explorer(), women=women, men=men)
    assert f"close {closed} of the 3 gaps" in figure.caption
    assert figure.svg.count(": closed") == closed
