"""An argument of the wrong shape is refused with an example of the right one."""

import pytest

import cmlearn as cm

Y_TRUE, SCORES = [0, 1, 0, 1], [0.1, 0.9, 0.4, 0.3]
MATRIX = cm.ConfusionMatrix(tp=1, fp=2, fn=3, tn=4)


@pytest.mark.parametrize("draw", [cm.figures.roc, cm.figures.reliability])
@pytest.mark.parametrize("models", [{}, (Y_TRUE, SCORES), {"A": SCORES}, {"A": 0.5}])
def test_a_model_needs_a_name_and_a_pair(draw, models):
    with pytest.raises(ValueError, match=r'"My model": \(y_true, scores\)'):
        draw(models)


@pytest.mark.parametrize("names", ["no", ["sick"], ("a", "b", "c"), {"a", "b"}])
def test_there_are_two_class_names_in_order(names):
    for draw in (cm.figures.matrix, cm.figures.frequency_tree):
        with pytest.raises(ValueError, match="class_names must be two names"):
            draw(MATRIX, names)
    with pytest.raises(ValueError, match="class_names must be two names"):
        cm.widgets.threshold_explorer(Y_TRUE, SCORES, class_names=names)


def test_each_group_needs_a_matrix():
    with pytest.raises(ValueError, match="a matrix for each group"):
        cm.figures.error_rates_by_group({"Women": MATRIX, "Men": 0.3})
