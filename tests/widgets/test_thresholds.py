"""The numbers that the widgets of cmlearn.widgets.thresholds show."""

import numpy as np
import pytest
from sklearn import metrics

import cmlearn as cm
from cmlearn.widgets.thresholds import NEGATIVES, POSITIVES
from tests.figures.reading import elements, texts
from tests.widgets.settings import set_to, settings

pytestmark = pytest.mark.filterwarnings("error")


def described(y_true, y_pred):
    (tn, fp), (fn, tp) = metrics.confusion_matrix(y_true, y_pred).tolist()
    return cm.figures.matrix(cm.ConfusionMatrix(tp=tp, fp=fp, fn=fn, tn=tn)).alt


@pytest.mark.parametrize(
    ("name", "data", "column"),
    [("precision_recall_tradeoff", "spam", "scores"), ("threshold_explorer", "biopsies", "radius")],
)
def test_threshold_widgets_match_scikit_learn(name, data, column):
    widget, records = getattr(cm.widgets, name)(), getattr(cm.datasets, data)()
    for threshold in settings(widget.controls["threshold"]):
        flagged = getattr(records, column) >= threshold
        assert described(records.y_true, flagged) in set_to(widget, threshold=threshold).alt


def test_fawcetts_curve_step_by_step():
    figure = set_to(cm.widgets.roc_builder(), step=6)
    assert "threshold to 0.54" in figure.caption
    assert "FP 1, TP 5" in texts(figure)


def test_a_tie_is_one_diagonal_step():
    widget = cm.widgets.roc_builder([1, 1, 0, 0], [0.7, 0.7, 0.7, 0.2])
    assert widget.controls["step"].stops == [0, 1, 2]
    assert (
        "2 positives and 1 negative, so the curve moves diagonally"
        in set_to(widget, step=1).caption
    )


@pytest.mark.parametrize("separation", [-40, -6, 0, 12, 40])
def test_the_filled_squares_are_the_auc(separation):
    scores = np.append(POSITIVES + separation, NEGATIVES)
    auc = metrics.roc_auc_score(np.repeat([1, 0], 10), scores)
    figure = set_to(cm.widgets.auc_pairs(), separation=separation)
    assert f"AUC {auc:.3f}" in figure.alt
    tinted = [path.get("d") for path in elements(figure, "path") if path.get("fill-opacity")]
    # A square has three more corners after its first, and a triangle two. The key has one of each.
    halves = sum(shape.count("L") - 1 for d in tinted for shape in d.split("M")[1:]) - 3
    assert halves / 200 == pytest.approx(auc)
