"""What holds for every registered widget."""

import re
from xml.etree import ElementTree

import pytest

import cmlearn as cm
from tests.figures.reading import elements
from tests.widgets.settings import set_to, settings, tour

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(params=cm.widgets.__all__)
def build(request):
    return getattr(cm.widgets, request.param)


def test_every_control_changes_the_picture(build):
    widget = build()
    assert widget.controls
    for name, control in widget.controls.items():
        assert control.description
        start, pictures = control.value, set()
        for value in settings(control, 3):
            assert set_to(widget, **{name: value}).html == widget.picture.value
            pictures.add(widget.figure.svg)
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


def test_the_display_carries_a_still_that_is_the_same_every_time(build):
    bundle = build()._repr_mimebundle_()
    assert "application/vnd.jupyter.widget-view+json" in bundle
    still = bundle["image/svg+xml"]
    assert ElementTree.fromstring(still).get("aria-label") in bundle["text/plain"]
    assert "var(" not in still
    assert "color-mix(" not in still
    assert still == build().figure.still
