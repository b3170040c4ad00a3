"""The numbers that the widgets of cmlearn.widgets.outcomes show."""

import numpy as np
import pytest
from sklearn import metrics

import cmlearn as cm
from cmlearn.drawing.palette import NEGATIVE, POSITIVE
from cmlearn.widgets.outcomes import LAYOUTS, RATIO_NAMES
from tests.figures.reading import text_at, texts
from tests.widgets.settings import dots, set_to

pytestmark = pytest.mark.filterwarnings("error")
STOOL_TEST = cm.ConfusionMatrix(tp=20, fp=180, fn=10, tn=1820)


def described(y_true, y_pred):
    (tn, fp), (fn, tp) = metrics.confusion_matrix(y_true, y_pred).tolist()
    return cm.figures.matrix(cm.ConfusionMatrix(tp=tp, fp=fp, fn=fn, tn=tn)).alt


def test_records_move_along_their_rows_and_none_is_lost():
    widget = cm.widgets.moving_records()
    assert {"= 35 / 50", "0.700"} <= set(texts(widget.figure))
    assert "cm-arriving" not in widget.figure.svg
    for tp, fp, accuracy in [(30, 0, "1.000"), (0, 20, "0.000"), (12, 3, "0.580")]:
        figure = set_to(widget, tp=tp, fp=fp)
        assert accuracy in texts(figure)
        assert (dots(figure, POSITIVE), dots(figure, NEGATIVE)) == (30, 20)
    assert set_to(widget, tp=15).svg.count("cm-arriving") == 3


@pytest.mark.parametrize(
    ("layout", "order"), [(0, "TN, FP, FN, TP"), (1, "TP, FN, FP, TN"), (2, "TP, FP, FN, TN")]
)
def test_layouts_put_the_cells_where_they_say(layout, order):
    widget = cm.widgets.matrix_layouts()
    set_to(widget, layout=list(LAYOUTS.values())[layout])
    assert order in widget.figure.alt
    names = [text for text in texts(widget.figure) if text.endswith(")")]
    names.sort(key=lambda name: text_at(widget.figure, name)[::-1])
    assert ", ".join(name[-3:-1] for name in names) == order


def test_the_other_class_as_positive_renames_the_counts():
    y_true, y_pred = np.repeat([[1, 0, 1, 0], [1, 1, 0, 0]], [25, 10, 5, 60], axis=1)
    widget = cm.widgets.matrix_layouts()
    assert described(y_true, y_pred) in widget.figure.alt
    assert described(1 - y_true, 1 - y_pred) in set_to(widget, positive=0).alt


@pytest.mark.parametrize("name", RATIO_NAMES)
def test_the_highlighted_cells_give_the_librarys_value(name):
    m, (_, ratio) = cm.ConfusionMatrix(tp=2, fp=30, fn=500, tn=70), RATIO_NAMES[name]
    above, below = (
        sum(getattr(m, key) for key in keys) for keys in (ratio.numerator, ratio.denominator)
    )
    assert above / below == ratio(m)
    shown = texts(cm.widgets.metric_explorer([name], m).figure)
    assert {f"= {above} / {below}", f"{above / below:.3f}"} <= set(shown)
    assert shown.count("numerator and denominator") == len(ratio.numerator)


@pytest.mark.parametrize("name", ["accuracy", "precision", "prevalence"])
@pytest.mark.parametrize("size", [99_999, 888_888, 10**6, 10**9, 10**12])
def test_large_counts_are_shown_whole(name, size):
    m = cm.ConfusionMatrix(tp=size, fp=size, fn=size, tn=size)
    assert [text for text in texts(cm.widgets.metric_explorer(name, m).figure) if "…" in text] == []


@pytest.mark.parametrize(
    ("name", "value"),
    [("PPV", "0.100"), ("npv", "0.995"), ("Sensitivity", "0.667"), ("specificity", "0.910")],
)
def test_the_published_screening_example(name, value):
    assert value in texts(cm.widgets.metric_explorer(name, STOOL_TEST).figure)


def test_zero_over_zero_is_undefined():
    figure = set_to(cm.widgets.metric_explorer(), tp=0, fp=0)
    assert "undefined" in texts(figure)
    assert "no flagged records" in figure.caption
    assert "Precision undefined" in set_to(cm.widgets.search_results(), shown=0).alt
    assert "PPV undefined" in cm.widgets.thousand_people(0, 0.9, 1).figure.alt


def test_weighted_counts_are_not_rounded():
    m = cm.ConfusionMatrix(tp=0.5, fp=1.5, fn=1, tn=1)
    assert "0.250" in texts(cm.widgets.metric_explorer(matrix=m).figure)
