"""The drawing kit."""

import re
from base64 import b64decode
from xml.etree import ElementTree

import numpy as np
import pytest

from cmlearn.drawing import palette
from cmlearn.drawing.axis import Axis
from cmlearn.drawing.canvas import Canvas
from cmlearn.drawing.chart import Chart
from cmlearn.drawing.geometry import Box
from tests.figures.reading import elements, points, texts

MARKUP = '"><b id="x">&amp; \' $1 and $2'


@pytest.mark.parametrize(
    ("axis", "ticks"),
    [
        (Axis(), [0, 0.2, 0.4, 0.6, 0.8, 1]),
        (Axis("", -0.31, 0.1), [-0.3, -0.2, -0.1, 0, 0.1]),
        (Axis("", 6.8, 28.2), [10, 15, 20, 25]),
        (Axis("", 0.001, 1, log=True), [0.001, 0.01, 0.1, 1]),
    ],
)
def test_ticks_are_round(axis, ticks):
    assert axis.tick_values() == ticks


def test_data_maps_to_the_plot_and_stays_inside_it():
    canvas = Canvas(300)
    chart = Chart(canvas, canvas.box, Axis("", 1, 100, log=True), Axis("", -1, 1))
    plot = chart.plot
    assert chart.x([0, 10, np.inf]) == pytest.approx([plot.x, plot.centre_x, plot.right])
    assert chart.y([-1, 0, 5]) == pytest.approx([plot.bottom, plot.centre_y, plot.y])


def test_a_line_breaks_where_its_value_is_undefined():
    canvas = Canvas(100)
    canvas.line([0, 10, 20, 30, 40], [0, 10, None, 30, 40])
    (path,) = elements(canvas.figure(""), "path")
    assert path.get("d") == "M0.0 0.0L10.0 10.0M30.0 30.0L40.0 40.0"


@pytest.mark.parametrize("point", [(0, 0), (1, 1), (0, 1), (0.5, 0.5)])
def test_labels_of_one_point_keep_apart_and_inside(point):
    canvas = Canvas(300, 300)
    chart = Chart(canvas, canvas.box, Axis(), Axis())
    for name in ("Arithmetic", "Geometric", "Harmonic"):
        chart.label(*point, name)
    first, second, third = boxes = chart.room.taken
    assert (
        first.intersection(second).area
        == first.intersection(third).area
        == second.intersection(third).area
        == 0
    )
    for box in boxes:
        assert chart.plot.intersection(box).area == pytest.approx(box.width * box.height)


def test_boxes_divide_in_proportion():
    assert Box(10, 0, 100, 5).columns(1, 2, gap=10) == [(10, 0, 30, 5), (50, 0, 60, 5)]


def test_users_text_stays_text():
    canvas = Canvas(100)
    canvas.text(0, 0, MARKUP)
    figure = canvas.figure(MARKUP, MARKUP)
    assert texts(figure) == [MARKUP]
    assert elements(figure, "svg")[0].get("aria-label") == MARKUP
    assert "<b" not in figure.html


def test_a_still_changes_colours_but_not_words():
    canvas = Canvas(100)
    canvas.text(0, 0, palette.INK, palette.POSITIVE)
    still = canvas.figure("").still
    assert f">{palette.INK}<" in still
    assert re.search(r'<text [^>]*fill="#\w{6}"', still)


def test_long_text_is_cut_to_fit():
    canvas = Canvas(100)
    canvas.text(0, 0, "long " * 1000, fit=60)
    assert texts(canvas.figure("")) == ["long long…"]


def test_a_line_is_cut_where_it_leaves_the_plot_and_resumes_where_it_returns():
    canvas = Canvas(300)
    chart = Chart(canvas, canvas.box, Axis("", 0, 8), Axis())
    chart.line([0, 4, 8, np.inf], [0, 2, 0, 0], "red")
    figure = canvas.figure("")
    corners = np.column_stack([chart.x([0, 2, 6, 8]), chart.y([0, 1, 1, 0])])
    assert np.unique(points(figure, stroke="red"), axis=0) == pytest.approx(corners, abs=0.1)
    assert elements(figure, "path")[-1].get("d").count("M") == 2


def test_a_point_beyond_an_axis_is_not_drawn_at_its_end():
    canvas = Canvas(300)
    chart = Chart(canvas, canvas.box, Axis(), Axis())
    chart.dots([0.5, 1.5], [0.5, 0.5], "red")
    chart.marker(0.5, 3, "blue")
    figure = canvas.figure("")
    assert len(points(figure, stroke="red")) == 1
    assert not len(points(figure, stroke="blue"))
    assert points(figure, fill="blue")[:, 1].min() == pytest.approx(chart.plot.y - 10)


def test_a_notebook_gets_an_image_since_an_untrusted_one_loses_inline_svg():
    canvas = Canvas(100)
    canvas.text(0, 0, MARKUP)
    html = canvas.figure(MARKUP)._repr_mimebundle_()["text/html"]
    assert "<svg" not in html and "<b" not in html
    image = ElementTree.fromstring(b64decode(re.search(r'base64,([^"]*)', html)[1]))
    assert MARKUP in image.itertext()
