"""The k by k matrix and its widgets."""

from xml.etree import ElementTree

import numpy as np
import pytest
from sklearn import metrics

import cmlearn as cm
from cmlearn.figures.multiclass import MOST_CLASSES, HeatMap, class_matrix

pytestmark = pytest.mark.filterwarnings("error")
DIGITS = cm.datasets.digits()


def texts(figure):
    return [text for text in ElementTree.fromstring(figure.svg).itertext() if text.strip()]


@pytest.mark.parametrize("normalise", [None, "true", "pred", "all"])
def test_the_cells_are_scikit_learns(normalise):
    m = cm.multiclass_matrix(DIGITS.y_true, DIGITS.y_pred)
    theirs = metrics.confusion_matrix(DIGITS.y_true, DIGITS.y_pred, normalize=normalise)
    assert HeatMap(m, normalise).values == pytest.approx(theirs)


@pytest.mark.parametrize("classes", [1, 3, 12, MOST_CLASSES])
def test_every_label_heads_a_row_and_a_column_as_text(classes):
    labels = [f"<i>&{number}" for number in range(classes)]
    counts = np.random.default_rng(classes).integers(1, 5000, (classes, classes))
    shown = texts(class_matrix(cm.MulticlassMatrix(counts, labels)))
    assert [shown.count(label) for label in labels] == [2] * classes


@pytest.mark.parametrize(("normalise", "dashes"), [("true", 3), ("pred", 6), ("all", 0)])
def test_an_empty_row_or_column_is_undefined(normalise, dashes):
    figure = class_matrix(cm.MulticlassMatrix([[2, 0, 0], [0, 0, 0], [1, 0, 0]]), normalise)
    assert texts(figure).count("–") == dashes
    assert ("undefined" in figure.caption) == bool(dashes)


def test_of_too_many_classes_the_most_confused_are_shown():
    counts = np.eye(300, dtype=int)
    counts[299, 150] = 3
    figure = class_matrix(cm.MulticlassMatrix(counts))
    assert {"299", "150"} <= set(texts(figure))
    assert f"Of 300 classes, these are the {MOST_CLASSES} with most mistakes" in figure.caption


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="multiclass_matrix"):
        class_matrix([[1, 2], [3, 4]])
    with pytest.raises(ValueError, match="normalise must be one of"):
        class_matrix(cm.MulticlassMatrix([[1]]), "rows")


def test_the_digits_open_on_their_commonest_confusion():
    widget = cm.widgets.digit_confusions()
    assert "41 images: 23.2% of the 177 real 2s" in widget.figure.caption
    widget.controls["model"].value = "y_pred_strong"
    assert "None: this model never did that." in texts(widget.figure)


@pytest.mark.parametrize("metric", ["f1", "precision", "recall"])
def test_the_averages_are_scikit_learns(metric):
    widget = cm.widgets.averaging_explorer()
    widget.controls["metric"].value = getattr(cm.ConfusionMatrix, metric)
    y_true, y_pred = np.divmod(np.repeat(range(9), [63, 5, 2, 4, 15, 1, 1, 7, 2]), 3)
    for average in ("macro", "weighted"):
        value = getattr(metrics, f"{metric}_score")(y_true, y_pred, average=average)
        assert f"{average} {value:.3f}" in widget.figure.alt
