"""The numbers in lesson 9's prose."""

import numpy as np
import pytest

import cmlearn as cm
from cmlearn.widgets.multiclass import help_desk
from tests.lessons.notebooks import assert_prose_says

LESSON = "09-multiclass"


def test_help_desk():
    desk = help_desk(frauds=10, recall=0.2)
    assert desk.counts.tolist() == [[63, 5, 2], [4, 15, 1], [1, 7, 2]]
    f1s = " + ".join(f"{f1:.3f}" for f1 in desk.average("f1", None))
    sized = zip(desk.counts.sum(axis=1), desk.average("f1", None), strict=True)
    weighted = " + ".join(f"{size} × {f1:.3f}" for size, f1 in sized)
    of_averages = cm.fbeta_from(desk.average("precision"), desk.average("recall"))
    orders, _, frauds = desk.normalised("true")[:, 1]
    assert_prose_says(
        LESSON,
        f"({' + '.join(map(str, desk.hits))}) / {desk.total}, or {desk.accuracy}",
        f"{orders:.0%} of the orders and {frauds:.0%} of the frauds",
        f"The {desk.one_vs_rest('fraud').tn} comes from all four cells",
        f"macro-F1 is ({f1s}) / 3, or {desk.average('f1'):.3f}",
        f"weighted F1 is ({weighted}) / {desk.total}, or {desk.average('f1', 'weighted'):.3f}",
        f"Micro-F1 is {desk.average('f1', 'micro')}",
        f"It is {of_averages:.3f} against {desk.average('f1'):.3f}",
    )
    assert desk.average("recall", "weighted") == pytest.approx(desk.accuracy)


def test_macro_reacts_most_while_fraud_is_rare():
    def change(average):
        return help_desk(10, 1).average("f1", average) - help_desk(10, 0).average("f1", average)

    assert change("macro") > 2 * max(change("weighted"), change("micro"))


def test_the_f1_of_the_averages_is_never_the_lower():
    for table in np.random.default_rng(0).integers(1, 30, (200, 3, 3)):
        m = cm.MulticlassMatrix(table)
        assert cm.fbeta_from(m.average("precision"), m.average("recall")) > m.average("f1") - 1e-12


def test_digits():
    digits = cm.datasets.digits()
    weak = cm.multiclass_matrix(digits.y_true, digits.y_pred)
    strong = cm.multiclass_matrix(digits.y_true, digits.y_pred_strong)
    recalls, precisions = weak.average("recall", None), weak.average("precision", None)
    seven, mistakes = weak.one_vs_rest(7), weak.total - sum(weak.hits)
    ((written, read, _),) = strong.top_confusions(1)
    assert_prose_says(
        LESSON,
        f"gets {weak.accuracy:.0%} of them right",
        f"Here are {len(digits):,} real",
        *(f"about {weak.average('f1', how):.2f}." for how in ("macro", "weighted", "micro")),
        f"2 is read as 8 in {weak.counts[2, 8]} images, and 8 as 2 in only {weak.counts[8, 2]}",
        f"worst recall is that of {recalls.argmin()}, at {recalls.min():.2f}",
        f"worst precision that of {precisions.argmin()}, at {precisions.min():.2f}",
        f"holds {weak.one_vs_rest(8).fp} of the model's {mistakes} mistakes",
        f"makes only {strong.total - sum(strong.hits)}",
        f"is to read {written} as {read}",
        f"Recall is {seven.recall:.2f} for the digit 7",
        f"precision, which is only {seven.precision:.2f}",
        f"Of the {seven.flagged} images read as 7, {seven.fp} are other digits",
    )
    assert np.argsort(-weak.counts[:, 7])[:3].tolist() == [7, 4, 9]
