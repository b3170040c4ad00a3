"""Widgets for rare positives. Their models are made up, so that only prevalence changes."""

from functools import cache, partial
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from cmlearn.drawing.axis import multiples
from cmlearn.drawing.canvas import SQUARE, Canvas
from cmlearn.drawing.chart import Chart, draw_title
from cmlearn.drawing.geometry import Box
from cmlearn.drawing.palette import MUTED, NEGATIVE, POSITIVE
from cmlearn.drawing.words import count, decimal, percent, plural
from cmlearn.figures.confusion import OUTCOMES
from cmlearn.figures.curves import draw_pr, draw_roc, label_baseline, label_diagonal
from cmlearn.figures.readouts import Reading, describe_readings, draw_readouts
from cmlearn.metrics import (
    ConfusionMatrix,
    Matrix,
    ThresholdCounts,
    average_precision,
    roc_auc,
    roc_of,
    threshold_counts,
)
from cmlearn.widgets.controls import Slider
from cmlearn.widgets.explorer import Explorer, Region, Scene
from cmlearn.widgets.grips import along_curve, through_dots

PAYMENTS = 500
FRAUD_SHARES = multiples(0.02, 1, 25)
# Sensitivity and specificity. At each stop of the slider they give whole numbers of payments.
RIVALS = {"Clear everything": (0, 1), "Toss a coin": (0.5, 0.5), "Fraud detector": (0.8, 0.9)}
METRICS = (Matrix.accuracy, Matrix.balanced_accuracy, Matrix.kappa, ConfusionMatrix.mcc)

CONNECTIONS = 1_000_000
ATTACK_SHARES = (0.0001, 0.0003, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5)
SCORES = np.linspace(0, 100, 401)
TYPICAL_SCORES = (35, 62)  # of a harmless connection, and of an attack
SCORE_SPREAD = 10
CUTS = range(30, 76)

PAYMENT_OUTCOMES = {
    "tp": "fraud, caught",
    "fn": "fraud, missed",
    "fp": "false alarm",
    "tn": "honest, cleared",
}
DOTS_IN_A_ROW = 25


class Traffic(NamedTuple):
    """A detector's scores on connections with a given share of attacks."""

    counts: ThresholdCounts
    auc: float
    average_precision: float


def accuracy_paradox() -> Explorer:
    """Make fraud rarer, and watch accuracy come to prefer a model that does nothing."""
    slider = Slider("Share of fraud", 0.5, FRAUD_SHARES, percent=True)
    return Explorer(rivals_view, prevalence=slider)


def roc_beside_pr() -> Explorer:
    """Make attacks rarer: the ROC curve stays where it is, and the PR curve falls."""
    return Explorer(
        roc_and_pr_view,
        prevalence=Slider("Share of attacks", 0.5, ATTACK_SHARES, percent=True),
        threshold=Slider("Threshold", 55, CUTS),
    )


@cache
def _traffic(prevalence: float) -> Traffic:
    """Each class's scores form a bell: a score's weight is the connections that receive it."""
    bells = np.exp(-0.5 * (np.subtract.outer(TYPICAL_SCORES, SCORES) / SCORE_SPREAD) ** 2)
    sizes = CONNECTIONS * np.array([[1 - prevalence], [prevalence]])
    weights = (sizes * bells / bells.sum(axis=1, keepdims=True)).ravel()
    records = np.repeat([0, 1], len(SCORES)), np.tile(SCORES, 2)
    return Traffic(
        threshold_counts(*records, sample_weight=weights),
        roc_auc(*records, sample_weight=weights),
        average_precision(*records, sample_weight=weights),
    )


def rivals_view(prevalence: float) -> Scene:
    """Models side by side on the same payments: a dot for each payment, then four metrics."""
    tested = partial(ConfusionMatrix.from_rates, prevalence=prevalence, total=PAYMENTS)
    models = {name: tested(sensitivity=tpr, specificity=tnr) for name, (tpr, tnr) in RIVALS.items()}
    canvas = Canvas(455)
    key, panels = canvas.box.rows(18, 410, gap=10)
    key, *boxes = canvas.stack(
        key, *panels.columns(*[1] * len(models)), heights=[36, *[350] * len(models)]
    )
    _draw_key(canvas, key)
    described, grips = [], []
    for box, (name, m) in zip(boxes, models.items(), strict=True):
        dots, meters = (
            draw_title(canvas, box, name).inset(top=-6).rows(150 if canvas.narrow else 208, 160)
        )
        alarms = plural(round(m.fp, 6), "false alarm")
        outcome = f"{count(m.tp)} of {count(m.positives)} caught, {alarms}"
        canvas.text(dots.x, dots.y + 6, outcome, MUTED, size=12, fit=dots.width)
        grips.append(_draw_payments(canvas, dots.inset(top=22), m, prevalence))
        shown = [Reading(metric.title, metric(m)) for metric in METRICS]
        draw_readouts(canvas, meters, shown)
        described.append(f"{name}: {outcome}. {describe_readings(shown)}")
    name, m = max(models.items(), key=lambda model: model[1].accuracy)
    figure = canvas.figure(
        " ".join(described),
        f"When {percent(m.prevalence)} of payments are fraud, accuracy prefers “{name}”, which "
        f"scores {percent(m.accuracy)} and catches {count(m.tp)} of the "
        f"{count(m.positives)} frauds.",
    )
    return Scene(figure, grips)


def _draw_key(canvas: Canvas, box: Box) -> None:
    places = box.inset(right=180).columns(*[1] * len(PAYMENT_OUTCOMES), gap=0)
    if canvas.narrow:
        places = box.cells(2, 2, gap=0, row_gap=2)
    for place, (cell, meaning) in zip(places, PAYMENT_OUTCOMES.items(), strict=True):
        outcome = OUTCOMES[cell]
        canvas.dots(place.x + 5, place.centre_y, outcome.colour, hollow=outcome.wrong)
        canvas.text(place.x + 16, place.centre_y, meaning, outcome.colour)


def _draw_payments(canvas: Canvas, box: Box, m: ConfusionMatrix, prevalence: float) -> Region:
    ends = np.rint(np.cumsum([getattr(m, cell) for cell in PAYMENT_OUTCOMES])).astype(int)
    cells = np.repeat(list(PAYMENT_OUTCOMES), np.diff(ends, prepend=0))
    in_a_row = int(box.width / 8.3) if canvas.narrow else DOTS_IN_A_ROW
    xs, ys = box.grid(len(cells), in_a_row)
    for cell, outcome in OUTCOMES.items():
        here = cells == cell
        canvas.dots(xs[here], ys[here], outcome.colour, radius=3.7, hollow=outcome.wrong)
    hint = "Drag the last fraud by its ring."
    return through_dots(
        box, in_a_row, "prevalence", prevalence, FRAUD_SHARES, lambda share: share * PAYMENTS, hint
    )


def roc_and_pr_view(prevalence: float, threshold: float) -> Scene:
    """One threshold on the ROC curve and on the PR curve, above the alerts that it raises."""
    traffic = _traffic(prevalence)
    counts, m = traffic.counts, traffic.counts.at(threshold)
    canvas = Canvas(445)
    curves, alerts = canvas.box.rows(350, 56, gap=18)
    left, right, alerts = canvas.stack(*curves.columns(1, 1), alerts, heights=(SQUARE, SQUARE, 62))
    auc, area = decimal(traffic.auc), decimal(traffic.average_precision)

    def grip(chart: Chart, *rates: str) -> Region:
        point = attrgetter(*rates)
        return along_curve(chart, "threshold", threshold, CUTS, lambda cut: point(counts.at(cut)))

    chart = draw_roc(canvas, left, *roc_of(counts)[:2], f"ROC curve: AUC {auc}")
    chart.marker(m.fpr, m.recall)
    label_diagonal(chart)
    chart.label(m.fpr, m.recall, f"FPR {percent(m.fpr)}")
    grips = [grip(chart, "fpr", "recall")]

    chart = draw_pr(canvas, right, counts, f"PR curve: average precision {area}")
    chart.marker(m.recall, m.precision)
    label_baseline(chart, counts)
    chart.label(m.recall, m.precision, f"precision {percent(m.precision)}", side="above right")
    grips.append(grip(chart, "recall", "precision"))

    real, false = plural(round(m.tp), "real attack"), plural(round(m.fp), "false alarm")
    bar = draw_title(canvas, alerts, f"Alerts from {plural(round(m.total), 'connection')}")
    _draw_alerts(canvas, bar.inset(top=-6), m.precision, real, false)
    figure = canvas.figure(
        f"ROC curve with AUC {auc}, beside a precision-recall curve with average precision "
        f"{area}. The threshold raises alerts on {real} and gives {false}.",
        f"When {percent(m.prevalence)} of connections are attacks, this threshold finds "
        f"{percent(m.recall)} of them and flags {percent(m.fpr)} of the rest, so "
        f"{percent(m.precision)} of its alerts are real.",
    )
    return Scene(figure, grips)


def _draw_alerts(canvas: Canvas, box: Box, precision: float, real: str, false: str) -> None:
    split = box.width * precision
    bar = box._replace(height=14)
    canvas.rect(bar.inset(left=split), NEGATIVE, opacity=0.1, stroke=NEGATIVE)
    canvas.rect(bar._replace(width=split), POSITIVE, stroke=POSITIVE)
    canvas.text(box.x, box.y + 28, real, POSITIVE, bold=True)
    canvas.text(box.right, box.y + 28, false, NEGATIVE, anchor="end", bold=True)
