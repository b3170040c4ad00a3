"""What a drag or a tap in a picture sets."""

import pytest

import cmlearn as cm
from cmlearn.widgets.outcomes import LAYOUTS
from tests.figures.reading import text_at
from tests.widgets.settings import set_to

RINGS = [
    ("accuracy_paradox", 2, "prevalence", 0.02),
    ("averaging_explorer", 0, "recall", 0.9),
    ("averaging_explorer", 1, "frauds", 200),
    ("group_explorer", 2, "women", 0.04),
    ("group_explorer", 1, "men", 0.18),
    ("interval_coverage", 0, "tests", 7),
    ("reliability_explorer", 0, "lean", 3),
    ("reliability_explorer", 1, "boldness", 2),
    ("search_by_example", 0, "query", 7),
    ("thousand_people", 0, "specificity", 0.7),
    ("unjudged_results", 0, "query", 3),
]


def shown(name, width=760, **settings):
    widget = getattr(cm.widgets, name)()
    set_to(widget, **settings)
    widget.respond([{"width": width}])
    return widget


def point(widget, region, place, drag=""):
    widget.respond([{"region": region, "x": place[0], "y": place[1], "drag": drag}])
    return widget.figure


@pytest.mark.parametrize("width", [358, 760])
@pytest.mark.parametrize(("name", "region", "control", "value"), RINGS)
def test_a_ring_dragged_to_a_settings_place_gives_that_setting(name, region, control, value, width):
    widget, wanted = shown(name, width), shown(name, width, **{control: value})
    point(widget, region, wanted.frame["regions"][region]["handle"])
    assert widget.settings == wanted.settings


def test_one_drag_moves_one_record_however_many_cells_it_crosses():
    widget = shown("metric_explorer")
    tn, fp, fn, tp = (region["handle"] for region in widget.frame["regions"])
    for place in (fp, tn, tp, fn):
        point(widget, 1, place, drag="one")
    assert [widget.settings[key] for key in ("tn", "fp", "fn", "tp")] == [10, 9, 6, 25]


def test_an_empty_cell_has_no_record_to_give():
    widget = shown("metric_explorer", fp=0)
    before = widget.settings
    point(widget, 1, widget.frame["regions"][0]["handle"])
    assert widget.settings == before


@pytest.mark.parametrize("layout", LAYOUTS.values())
@pytest.mark.parametrize(("positive", "outcome"), [(1, "false negatives"), (0, "false positives")])
def test_a_tapped_cell_is_followed(layout, positive, outcome):
    widget = shown("matrix_layouts", layout=layout, positive=positive)
    name = "False negative (FN)" if positive else "False positive (FP)"
    caption = point(widget, 0, text_at(widget.figure, name)).caption
    assert f"the 5 spams let through are {outcome}" in caption


def test_a_phones_digit_cells_are_as_large_as_its_keys():
    widget = shown("digit_confusions", 358)
    _, _, width, height = widget.frame["regions"][0]["box"]
    assert width / 10 >= 32 and height / 10 >= 44
    assert "4s read as 7" in point(widget, 0, text_at(widget.figure, "17")).alt
