"""What holds for every registered widget."""

import re
from itertools import pairwise
from xml.etree import ElementTree

import pytest

import cmlearn as cm
from cmlearn.widgets import shell
from cmlearn.widgets.controls import Slider
from tests.figures.reading import elements
from tests.widgets.settings import set_to, settings, tour, type_in

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(params=cm.widgets.__all__)
def build(request):
    return getattr(cm.widgets, request.param)


def test_every_control_changes_the_picture(build):
    widget = build()
    assert widget.controls
    for name, control in widget.controls.items():
        assert control.label
        start, pictures = control.value, set()
        for value in settings(control, 3):
            pictures.add(set_to(widget, **{name: value}).svg)
        assert len(pictures) > 1, name
        control.value = start


def test_every_setting_gives_a_small_described_picture_in_silence(build, capfd):
    for figure in tour(build(), most=4):
        assert re.search(r"\d", figure.alt)
        assert figure.caption
        assert elements(figure, "svg")[0].get("aria-label") == figure.alt
        assert not re.search(r'\bnan\b|None["<]', figure.html)
        assert "<style" not in figure.html
        assert len(figure.html) < 150_000
    assert capfd.readouterr() == ("", "")


def test_on_a_phone_the_picture_fits_without_shrinking(build):
    widget = build()
    widget.respond([{"width": 310}])
    assert float(elements(widget.figure, "svg")[0].get("width")) <= 310
    assert min(float(text.get("font-size")) for text in elements(widget.figure, "text")) >= 11


@pytest.mark.parametrize("width", [310, 760])
def test_a_handle_that_is_grabbed_and_not_moved_stays_where_it_is(build, width):
    widget = build()
    widget.respond([{"width": width}])
    for at, region in enumerate(widget.frame["regions"]):
        if region["handle"]:
            x, y = region["handle"]
            widget.respond([{"region": at, "x": x, "y": y, "start": [x, y]}])
            assert widget.frame["problem"] == ""
            assert widget.frame["regions"][at]["handle"] == pytest.approx([x, y], abs=1)


@pytest.mark.parametrize("width", [310, 760])
def test_every_region_answers_the_pointer_and_the_keys(build, width):
    widget = build()
    widget.respond([{"width": width}])
    regions = widget.frame["regions"]
    assert regions or any(control.get("play") for control in widget.frame["controls"])
    start = {name: control.value for name, control in widget.controls.items()}
    assert {key for region in regions for key in region["keys"]} <= set(start)
    assert bool(regions) == any(region["keys"] and region["hint"] for region in regions)
    for at, region in enumerate(regions):
        left, top, across, down = region["box"]
        pictures = set()
        for x, y in ((-0.3, -0.3), (0.5, 0.5), (0.9, 0.1), (1.3, 1.3)):
            set_to(widget, **start)
            point = {"x": left + x * across, "y": top + y * down, "start": [left, top]}
            widget.respond([{"region": at, **point}])
            assert widget.frame["problem"] == ""
            pictures.add(widget.figure.alt + widget.figure.caption)
        assert len(pictures) > 1, region["hint"]


def test_a_number_typed_between_any_two_stops_is_drawn(build):
    widget = build()
    for name, slider in widget.controls.items():
        if not isinstance(slider, Slider):
            continue
        start = slider.value
        for low, high in list(pairwise(slider.stops))[:: len(slider.stops) // 3]:
            value = (low + high) // 2 if slider.whole else round(0.63 * low + 0.37 * high, 9)
            frame = type_in(widget, **{name: slider.shown(value)})
            assert frame["problem"] == ""
            assert slider.value == value
            assert frame["picture"] == widget.figure.html
            assert not re.search(r'\bnan\b|None["<]', frame["picture"])
        slider.value = start


def test_the_display_carries_a_still_that_is_the_same_every_time(build, monkeypatch):
    outputs = []
    monkeypatch.setattr(shell, "display", lambda data, **_: outputs.append(data))
    build()._ipython_display_()
    still, live = outputs
    assert "application/vnd.jupyter.widget-view+json" in live
    svg = still["image/svg+xml"]
    assert ElementTree.fromstring(svg).get("aria-label") in still["text/plain"]
    assert '<source media="(max-width:' in still["text/html"]
    assert "var(" not in svg
    assert "color-mix(" not in svg
    assert svg == build().figure.still
