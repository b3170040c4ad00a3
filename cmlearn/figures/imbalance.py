"""What prevalence does to the metrics of a matrix, and to the two curves of a score."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from cmlearn.drawing.canvas import Canvas
from cmlearn.drawing.chart import draw_title
from cmlearn.drawing.figure import Figure
from cmlearn.drawing.palette import MUTED, NEGATIVE, POSITIVE
from cmlearn.drawing.words import decimal, percent, plural
from cmlearn.figures.geometry import Box
from cmlearn.figures.matrix_panel import OUTCOMES
from cmlearn.figures.precision_recall import draw_pr, label_baseline
from cmlearn.figures.readouts import describe_readings, draw_readouts, readings
from cmlearn.figures.roc_panel import draw_roc, label_diagonal
from cmlearn.metrics import ConfusionMatrix, ThresholdCounts, roc_of

PAYMENTS = {
    "tp": "fraud, caught",
    "fn": "fraud, missed",
    "fp": "false alarm",
    "tn": "honest, cleared",
}
DOTS_IN_A_ROW = 25


def rival_models(models: Mapping[str, ConfusionMatrix]) -> Figure:
    """Models side by side on the same payments: a dot for each payment, then four metrics."""
    canvas = Canvas(455)
    key, panels = canvas.box.rows(18, 410, gap=10)
    _draw_key(canvas, key)
    described = []
    for box, (name, m) in zip(panels.columns(*[1] * len(models)), models.items(), strict=True):
        dots, meters = draw_title(canvas, box, name).inset(top=-6).rows(208, 160)
        outcome = f"{m.tp:.0f} of {m.positives:.0f} caught, {plural(round(m.fp), 'false alarm')}"
        canvas.text(dots.x, dots.y + 6, outcome, MUTED, size=12, fit=dots.width)
        _draw_payments(canvas, dots.inset(top=22), m)
        shown = readings(m, "accuracy", "balanced_accuracy", "kappa", "mcc")
        draw_readouts(canvas, meters, shown)
        described.append(f"{name}: {outcome}. {describe_readings(shown)}")
    name, m = max(models.items(), key=lambda model: model[1].accuracy)
    return canvas.figure(
        " ".join(described),
        f"When {percent(m.prevalence)} of payments are fraud, accuracy prefers “{name}”, which "
        f"scores {percent(m.accuracy)} and catches {m.tp:.0f} of the {m.positives:.0f} frauds.",
    )


def _draw_key(canvas: Canvas, box: Box) -> None:
    places = box.inset(right=180).columns(*[1] * len(PAYMENTS), gap=0)
    for place, (cell, meaning) in zip(places, PAYMENTS.items(), strict=True):
        outcome = OUTCOMES[cell]
        canvas.dots(place.x + 5, place.centre_y, outcome.colour, hollow=outcome.wrong)
        canvas.text(place.x + 16, place.centre_y, meaning, outcome.colour)


def _draw_payments(canvas: Canvas, box: Box, m: ConfusionMatrix) -> None:
    cells = np.repeat(list(PAYMENTS), [round(getattr(m, cell)) for cell in PAYMENTS])
    xs, ys = box.grid(len(cells), DOTS_IN_A_ROW)
    for cell, outcome in OUTCOMES.items():
        here = cells == cell
        canvas.dots(xs[here], ys[here], outcome.colour, radius=3.7, hollow=outcome.wrong)


class Traffic(NamedTuple):
    """A detector's scores on connections with a given share of attacks."""

    counts: ThresholdCounts
    auc: float
    average_precision: float


def both_curves(traffic: Traffic, threshold: float) -> Figure:
    """One threshold on the ROC curve and on the PR curve, above the alerts that it raises."""
    counts, m = traffic.counts, traffic.counts.at(threshold)
    canvas = Canvas(445)
    curves, alerts = canvas.box.rows(350, 56, gap=18)
    left, right = curves.columns(1, 1)
    auc, area = decimal(traffic.auc), decimal(traffic.average_precision)

    chart = draw_roc(canvas, left, *roc_of(counts)[:2], f"ROC curve: AUC {auc}")
    chart.marker(m.fpr, m.recall)
    label_diagonal(chart)
    chart.label(m.fpr, m.recall, f"FPR {percent(m.fpr)}")

    chart = draw_pr(canvas, right, counts, f"PR curve: average precision {area}")
    chart.marker(m.recall, m.precision)
    label_baseline(chart, counts)
    chart.label(m.recall, m.precision, f"precision {percent(m.precision)}", side="above right")

    real, false = plural(round(m.tp), "real attack"), plural(round(m.fp), "false alarm")
    bar = draw_title(canvas, alerts, f"Alerts from {plural(round(m.total), 'connection')}")
    _draw_alerts(canvas, bar.inset(top=-6), m.precision, real, false)
    return canvas.figure(
        f"ROC curve with AUC {auc}, beside a precision-recall curve with average precision "
        f"{area}. The threshold raises alerts on {real} and gives {false}.",
        f"When {percent(m.prevalence)} of connections are attacks, this threshold finds "
        f"{percent(m.recall)} of them and flags {percent(m.fpr)} of the rest, so "
        f"{percent(m.precision)} of its alerts are real.",
    )


def _draw_alerts(canvas: Canvas, box: Box, precision: float, real: str, false: str) -> None:
    split = box.width * precision
    canvas.rect(
        Box(box.x + split, box.y, box.width - split, 14), NEGATIVE, opacity=0.1, stroke=NEGATIVE
    )
    canvas.rect(Box(box.x, box.y, split, 14), POSITIVE, stroke=POSITIVE)
    canvas.text(box.x, box.y + 28, real, POSITIVE, bold=True)
    canvas.text(box.right, box.y + 28, false, NEGATIVE, anchor="end", bold=True)
