"""The matrix, its tree and the ROC curves."""

import pytest

import cmlearn as cm
from tests.figures.reading import text_at, texts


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
