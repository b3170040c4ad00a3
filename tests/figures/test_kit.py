import re

import numpy as np
import pytest

import cmlearn as cm
from cmlearn.drawing import palette
from cmlearn.drawing.axis import Axis
from cmlearn.drawing.canvas import Canvas
from cmlearn.drawing.chart import Chart
from cmlearn.drawing.geometry import Box
from tests.figures.reading import elements, text_at, texts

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
    assert first.overlap(second) == first.overlap(third) == second.overlap(third) == 0
    for box in boxes:
        assert chart.plot.overlap(box) == pytest.approx(box.width * box.height)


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


def test_the_matrix_has_actual_in_rows_and_negatives_first():
    figure = cm.figures.matrix(cm.ConfusionMatrix(tn=1, fp=2, fn=3, tp=4))
    assert sorted("4321", key=lambda count: text_at(figure, count)[::-1]) == list("1234")
    assert figure._repr_mimebundle_().keys() == {"text/html", "image/svg+xml", "text/plain"}


def test_roc_curves_state_their_areas():
    example = cm.datasets.fawcett()
    tied = [1, 1, 0, 0], [0.7, 0.7, 0.7, 0.2]
    figure = cm.figures.roc({"Fawcett": (example.y_true, example.scores), "tied": tied})
    assert figure.alt == "ROC curves: Fawcett, AUC 0.680; tied, AUC 0.750."


@pytest.mark.parametrize("models", [{}, ([0, 1], [0.1, 0.2]), {"model": [0.1, 0.2, 0.3]}])
def test_roc_says_how_to_give_the_curves(models):
    with pytest.raises(ValueError, match=r"\(y_true, scores\)"):
        cm.figures.roc(models)


def test_the_tree_of_the_published_screening_example():
    figure = cm.figures.frequency_tree(cm.ConfusionMatrix(tp=20, fp=180, fn=10, tn=1820))
    assert {"2,030", "2,000", "30", "66.7%", "91%"} <= set(texts(figure))
    assert "20 sick among the 200 that test positive: 10%" in texts(figure)


def test_an_empty_tree_is_undefined():
    assert "undefined" in texts(
        cm.figures.frequency_tree(cm.ConfusionMatrix(tp=0, fp=0, fn=0, tn=0))
    )
