"""Widgets for the four outcomes, and the metrics that are fractions of them."""

from collections.abc import Iterable
from dataclasses import replace

from cmlearn import datasets
from cmlearn.drawing.figure import Figure
from cmlearn.figures.fraction_view import FRACTIONS, Fraction, fraction_view
from cmlearn.figures.layouts_view import layouts_view
from cmlearn.figures.matrix_panel import OUTCOMES, STANDARD, Layout, require_two_classes
from cmlearn.figures.records_view import records_view
from cmlearn.metrics import ConfusionMatrix, count_outcomes, one_of
from cmlearn.widgets.controls import choice, count_box, slider
from cmlearn.widgets.explorer import Explorer

LAYOUTS = {
    "scikit-learn's": STANDARD,
    "Positives first": Layout(positives_first=True),
    "Predicted in rows": Layout(positives_first=True, predicted_in_rows=True),
}


def moving_records() -> Explorer:
    """Flag more or fewer of 50 records, and watch them move among the four cells."""
    shown = start = _fifty_records()

    def draw(tp: int, fp: int) -> Figure:
        nonlocal shown
        before = shown
        shown = replace(start, tp=tp, fp=fp, fn=start.positives - tp, tn=start.negatives - fp)
        return records_view(shown, before)

    return Explorer(
        draw,
        tp=slider("Positives flagged", int(start.tp), 0, int(start.positives)),
        fp=slider("Negatives flagged", int(start.fp), 0, int(start.negatives)),
    )


def matrix_layouts() -> Explorer:
    """The same records under rival layouts, and with either class as the positive one."""
    classes = ("wanted", "spam")
    # Four different counts, so that each can be followed from one layout to the next.
    matrices = (
        ConfusionMatrix(tp=60, fp=5, fn=10, tn=25),
        ConfusionMatrix(tp=25, fp=10, fn=5, tn=60),
    )

    def draw(layout: Layout, positive: int) -> Figure:
        names = classes[1 - positive], classes[positive]
        return layouts_view(matrices[positive], layout, names)

    positive = choice("Positive class", {classes[1]: 1, classes[0]: 0})
    return Explorer(draw, layout=choice("Layout", LAYOUTS), positive=positive)


def metric_explorer(
    metrics: Iterable[str] = ("precision", "recall"), matrix: ConfusionMatrix | None = None
) -> Explorer:
    """Edit the four counts, and see which of them each metric divides by which.

    `metrics` are chosen from accuracy, precision, recall, sensitivity, specificity, fpr, fnr,
    ppv, npv and prevalence.
    """
    start = _fifty_records() if matrix is None else matrix
    require_two_classes(start)
    fractions = _fractions([metrics] if isinstance(metrics, str) else metrics)
    controls = {key: count_box(key.upper(), getattr(start, key)) for key in OUTCOMES}
    if len(fractions) > 1:
        controls["metric"] = choice("Metric", {each.title: each for each in fractions})

    def draw(metric: Fraction = fractions[0], **counts: float) -> Figure:
        return fraction_view(replace(start, **counts), metric)

    return Explorer(draw, **controls)


def _fractions(metrics: Iterable[str]) -> list[Fraction]:
    names = [str(metric).strip().lower() for metric in metrics]
    for name in names or [""]:
        one_of(name, "Each metric", tuple(FRACTIONS))
    return [FRACTIONS[name] for name in names]


def _fifty_records() -> ConfusionMatrix:
    records = datasets.fifty_records()
    return count_outcomes(records.y_true == 1, records.y_pred == 1)
