"""Widgets for labels that are sometimes wrong, and for a judge that is."""

import numpy as np

from cmlearn import datasets
from cmlearn.drawing.axis import Axis
from cmlearn.drawing.canvas import DASHED, Canvas, side_by_side
from cmlearn.drawing.chart import Chart
from cmlearn.drawing.geometry import Box
from cmlearn.drawing.palette import ACCENT, INK, MUTED, POSITIVE, SERIES
from cmlearn.drawing.words import decimal, percent
from cmlearn.figures.readouts import Reading, describe_readings, draw_readouts
from cmlearn.metrics import ConfusionMatrix, Matrix, Metric, binary_matrix, corrected_prevalence
from cmlearn.widgets.controls import HUNDREDTHS, Choice, Slider
from cmlearn.widgets.explorer import Explorer, Region, Scene
from cmlearn.widgets.grips import OFF_THE_TICKS, along_axis

NOISES = HUNDREDTHS[:31]
METRICS = (Matrix.accuracy, ConfusionMatrix.recall, ConfusionMatrix.precision, ConfusionMatrix.f1)
# The made-up judges' sensitivity and specificity.
JUDGES = {"Real": None, "Lenient (made up)": (0.96, 0.6), "Good (made up)": (0.92, 0.92)}
CEILING = SERIES[1]


def label_noise() -> Explorer:
    """Flip some of a test set's labels, and see what is left of a made-up model's score."""
    return Explorer(
        noise_view,
        noise=Slider("Wrong labels", 0.05, NOISES, percent=True),
        accuracy=Slider("Model's true accuracy", 0.9, (0.7, 0.8, 0.95, 0.99, 1), percent=True),
        prevalence=Slider("Prevalence", 0.5, (0.01, 0.02, 0.05, 0.1, 0.2), percent=True),
        metric=Choice("Metric", {metric.title: metric for metric in METRICS}),
    )


def judge_correction() -> Explorer:
    """Read the true pass rate back from the one that a judge reports."""
    reviews = datasets.reviews()

    def draw(
        reported: float, checked: int, judged: int, rates: tuple[float, float] | None, width: float
    ) -> Scene:
        m = binary_matrix(reviews.y_true[:checked], reviews.judge[:checked])
        if rates:
            tp, tn = round(rates[0] * m.positives), round(rates[1] * m.negatives)
            m = ConfusionMatrix(tp=tp, fn=m.positives - tp, fp=m.negatives - tn, tn=tn)
        return correction_view(round(reported * judged), judged, m, width)

    return Explorer(
        draw,
        reported=Slider("Reported pass rate", 0.176, HUNDREDTHS, percent=True),
        judged=Slider("Sentences judged", 1000, (250, 500, 2000, 10_000, 100_000)),
        checked=Slider("Checked by people", 200, (50, 100, 400, 800, len(reviews))),
        rates=Choice("Judge", JUDGES),
    )


def against_labels(accuracy: float, prevalence: float, noise: float) -> ConfusionMatrix:
    """The expected shares, if model and labels err independently, and equally on both classes."""
    classes = np.array([1 - prevalence, prevalence])
    label, prediction = (np.where(np.eye(2), right, 1 - right) for right in (1 - noise, accuracy))
    (tn, fp), (fn, tp) = (label * classes @ prediction).tolist()
    return ConfusionMatrix(tp=tp, fp=fp, fn=fn, tn=tn)


def noise_view(
    noise: float, accuracy: float, prevalence: float, metric: Metric, width: float
) -> Scene:
    def score(accuracy: float, noise: float) -> float:
        return metric.of(against_labels(accuracy, prevalence, noise))

    real, measured, ceiling = score(accuracy, 0), score(accuracy, noise), score(1, noise)
    labelled = against_labels(1, prevalence, noise).prevalence
    canvas, panel, side = _chart_and_meters(width, 4)
    across, up = Axis("Wrong labels", 0, NOISES[-1], format=percent), Axis(metric.title)
    chart = Chart(canvas, panel, across, up, "What the test reports")
    chart.line(NOISES, [score(1, each) for each in NOISES], CEILING, dash=DASHED)
    chart.line(NOISES, [score(accuracy, each) for each in NOISES])
    chart.vertical(noise)
    chart.points(noise, [("perfect model", ceiling, CEILING), ("this model", measured, ACCENT)])
    meters = [
        Reading("Ceiling", ceiling, "a perfect model, by the labels", CEILING),
        Reading("Measured", measured, "this model, by the labels"),
        Reading("Real", real, "this model, by the truth", MUTED),
        Reading("Labelled positive", labelled, f"{percent(prevalence)} really are", POSITIVE),
    ]
    draw_readouts(canvas, side, meters)
    figure = canvas.figure(
        f"{metric.title} against the share of wrong labels. {describe_readings(meters)}",
        f"With {percent(noise)} of the labels wrong, this model scores {decimal(measured)} in "
        f"place of {decimal(real)}, and a perfect one scores {decimal(ceiling)}.",
    )
    return Scene(figure, [along_axis(chart, "noise", noise, "Drag the line by its ring.")])


def correction_view(passed: int, judged: int, m: ConfusionMatrix, width: float) -> Scene:
    """`m` is the judge's matrix on the records that people checked."""
    reported, spread = passed / judged, None
    canvas, panel, side = _chart_and_meters(width, 3)
    across, up = Axis("True pass rate", format=percent), Axis("Reported pass rate", format=percent)
    chart = Chart(canvas, panel, across, up, "What the judge reports", left=62)
    chart.guide([0, 1], [0, 1])
    chart.line([0, 1], [m.fpr, m.recall])
    if m.fpr <= reported <= m.recall:
        result = corrected_prevalence(passed, judged, m)
        spread = result.high - result.low
        chart.area(list(result), [reported] * 2, CEILING)
        chart.line(list(result), [reported] * 2, CEILING, width=4)
        chart.guide([0, result.estimate, result.estimate], [reported, reported, 0], INK)
        chart.marker(result.estimate, reported)
        chart.label(result.estimate, reported, f"corrected: {percent(result.estimate)}")
        caption = (
            f"A report of {percent(reported)} points to a true rate of {percent(result.estimate)}, "
            f"with a 95% interval of {percent(result.low)} to {percent(result.high)}."
        )
    else:
        chart.guide([0, 1], [reported] * 2, INK)
        caption = (
            f"This judge should report from {percent(m.fpr)} to {percent(m.recall)}, so no true "
            f"rate explains {percent(reported)}. That is luck, or the judge's errors have changed."
        )
    chart.label(0.9, m.fpr + 0.9 * m.youden_j, "this judge", ACCENT)
    chart.label(0.75, 0.75, "a perfect judge", MUTED, side="above left", bold=False)
    meters = [
        Reading("Sensitivity", m.recall, f"{m.tp} of {m.positives} that people passed"),
        Reading("Specificity", m.specificity, f"{m.tn} of {m.negatives} that people failed"),
        Reading("Width", spread, "of the 95% interval", CEILING),
    ]
    draw_readouts(canvas, side, meters)
    alt = f"The reported pass rate against the true one. {describe_readings(meters)}"
    plot = chart.plot
    region = Region(
        plot,
        lambda _, y: {"reported": (plot.bottom - y) / plot.height},
        handle=(plot.x + OFF_THE_TICKS, float(chart.y(reported))),
        hint="Drag the reported rate up or down by its ring.",
        keys=("reported",),
    )
    return Scene(canvas.figure(alt, caption), [region])


def _chart_and_meters(width: float, meters: int) -> tuple[Canvas, Box, Box]:
    """Side by side, or one above the other on a phone."""
    if width >= 600:
        canvas, left, right = side_by_side(340, 5, 2, width=width)
        return canvas, left, right.inset(top=30)
    canvas = Canvas(336 + 54 * meters, width)
    top, bottom = canvas.box.rows(300, 54 * meters)
    return canvas, top, bottom
