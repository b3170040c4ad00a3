"""The widgets of lessons 1 to 5 show scikit-learn's numbers, or published ones."""

import numpy as np
import pytest
from sklearn import metrics

import cmlearn as cm
from cmlearn.drawing.palette import NEGATIVE, POSITIVE
from cmlearn.widgets.outcomes import FRACTIONS
from cmlearn.widgets.retrieval import RESULTS
from cmlearn.widgets.thresholds import NEGATIVES, POSITIVES
from tests.figures.reading import elements, text_at, texts
from tests.widgets.settings import set_to, settings

pytestmark = pytest.mark.filterwarnings("error")
STOOL_TEST = cm.ConfusionMatrix(tp=20, fp=180, fn=10, tn=1820)


def dots(figure, colour):
    paths = elements(figure, "path")
    return sum(path.get("d").count("h0") for path in paths if path.get("stroke") == colour)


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
    widget.controls["layout"].index = layout
    assert order in widget.figure.alt
    names = [text for text in texts(widget.figure) if text.endswith(")")]
    names.sort(key=lambda name: text_at(widget.figure, name)[::-1])
    assert ", ".join(name[-3:-1] for name in names) == order


def test_the_other_class_as_positive_renames_the_counts():
    y_true, y_pred = np.repeat([[1, 0, 1, 0], [1, 1, 0, 0]], [25, 10, 5, 60], axis=1)
    widget = cm.widgets.matrix_layouts()
    assert described(y_true, y_pred) in widget.figure.alt
    assert described(1 - y_true, 1 - y_pred) in set_to(widget, positive=0).alt


@pytest.mark.parametrize("name", FRACTIONS)
def test_the_highlighted_cells_give_the_librarys_value(name):
    m, fraction = cm.ConfusionMatrix(tp=2, fp=30, fn=500, tn=70), FRACTIONS[name]
    above, below = map(int, fraction.totals(m))
    assert above / below == m.value(fraction.metric)
    shown = texts(cm.widgets.metric_explorer([name], m).figure)
    assert {f"= {above} / {below}", f"{above / below:.3f}"} <= set(shown)
    assert shown.count("numerator and denominator") == len(fraction.numerator)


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


def test_search_results_match_scikit_learn_and_precision_goes_both_ways():
    relevant, widget = [flag for _, flag in RESULTS], cm.widgets.search_results()
    assert (len(relevant), sum(relevant)) == (20, 8)
    before = 1
    for shown in range(2, 21):
        precision, recall, *_ = metrics.precision_recall_fscore_support(
            relevant, np.arange(20) < shown, average="binary"
        )
        figure = set_to(widget, shown=shown)
        assert f"Precision {precision:.3f}, Recall {recall:.3f}" in figure.alt
        assert ("precision rises" in figure.caption) == (precision > before)
        assert ("precision falls" in figure.caption) == (precision < before)
        before = precision


@pytest.mark.parametrize(
    ("name", "data", "column"),
    [("precision_recall_tradeoff", "spam", "scores"), ("threshold_explorer", "biopsies", "radius")],
)
def test_threshold_widgets_match_scikit_learn(name, data, column):
    widget, records = getattr(cm.widgets, name)(), getattr(cm.datasets, data)()
    for threshold in settings(widget.controls["threshold"]):
        flagged = getattr(records, column) >= threshold
        assert described(records.y_true, flagged) in set_to(widget, threshold=threshold).alt


def test_a_thousand_people_are_always_a_thousand():
    widget = cm.widgets.thousand_people()
    assert "9 of 98 who test positive are sick" in texts(widget.figure)
    for prevalence in settings(widget.controls["prevalence"]):
        figure = set_to(widget, prevalence=prevalence, sensitivity=0.55)
        keys = 2  # beside the counts
        assert dots(figure, POSITIVE) - keys == round(1000 * prevalence)
        assert dots(figure, POSITIVE) + dots(figure, NEGATIVE) - 2 * keys == 1000


def test_predictive_values_follow_bayes_rule():
    figure = set_to(cm.widgets.ppv_curve(), prevalence=0.1, sensitivity=0.8, specificity=0.7)
    assert f"PPV {0.08 / 0.35:.3f}, NPV {0.63 / 0.65:.3f}" in figure.alt


def test_the_three_means():
    figure = set_to(cm.widgets.mean_comparison(), precision=0.5, recall=1)
    assert "Arithmetic 0.750, Geometric 0.707, Harmonic (F1) 0.667" in figure.alt


@pytest.mark.parametrize(
    ("beta", "a", "b", "verdict"),
    [(0.5, 0.556, 0.833, "B wins"), (1, 0.667, 0.667, "tie"), (2, 0.833, 0.556, "A wins")],
)
def test_beta_chooses_between_the_two_models(beta, a, b, verdict):
    figure = set_to(cm.widgets.fbeta_surface(), beta=beta)
    assert f"F{beta} of A {a}, F{beta} of B {b}" in figure.alt
    assert verdict in figure.caption


def test_fawcetts_curve_step_by_step():
    figure = set_to(cm.widgets.roc_builder(), step=6)
    assert "threshold to 0.54" in figure.caption
    assert "FP 1, TP 5" in texts(figure)


def test_a_tie_is_one_diagonal_step():
    widget = cm.widgets.roc_builder([1, 1, 0, 0], [0.7, 0.7, 0.7, 0.2])
    assert widget.controls["step"].max == 2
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
