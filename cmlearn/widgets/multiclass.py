"""Widgets for more than two classes."""

from cmlearn import datasets
from cmlearn.drawing.figure import Figure
from cmlearn.figures.averaging_view import averaging_view
from cmlearn.figures.digit_view import digit_view
from cmlearn.metrics import MulticlassMatrix, multiclass_matrix
from cmlearn.widgets.controls import choice, decimal_slider, slider
from cmlearn.widgets.explorer import Explorer


def digit_confusions() -> Explorer:
    """Choose a cell of the digits' matrix, and see the handwriting that fell into it."""
    digits = datasets.digits()
    (commonest,) = multiclass_matrix(digits.y_true, digits.y_pred).top_confusions(1)

    def draw(actual: int, predicted: int, model: str, normalise: str | None) -> Figure:
        y_pred = getattr(digits, model)
        return digit_view(
            digits.images, digits.y_true, y_pred, actual, predicted, normalise or None
        )

    return Explorer(
        draw,
        actual=slider("Actual digit", commonest.actual, 0, 9),
        predicted=slider("Predicted digit", commonest.predicted, 0, 9),
        model=choice("Model", {"Weak": "y_pred", "Strong": "y_pred_strong"}),
        normalise=choice("Show", {"Counts": "", "Row shares": "true", "Column shares": "pred"}),
    )


def averaging_explorer() -> Explorer:
    """Change one class's size and recall, and see which averages notice."""

    def draw(frauds: int, recall: float, metric: str) -> Figure:
        return averaging_view(help_desk(frauds, recall), metric)

    return Explorer(
        draw,
        frauds=slider("Fraud messages", 10, 10, 200, step=10),
        recall=decimal_slider("Fraud found", 0.2, step=0.1, shown_as=".0%"),
        metric=choice("Metric", {"F1": "f1", "Precision": "precision", "Recall": "recall"}),
    )


def help_desk(frauds: int, recall: float) -> MulticlassMatrix:
    """Made-up messages. Most of the missed frauds are taken for refunds."""
    found = round(frauds * recall)
    as_orders = (frauds - found) // 8
    fraud_row = [as_orders, frauds - found - as_orders, found]
    return MulticlassMatrix([[63, 5, 2], [4, 15, 1], fraud_row], ["order", "refund", "fraud"])
