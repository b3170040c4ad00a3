"""One threshold seen three ways: on the scores, as a matrix, and as a point on the ROC curve."""

from cmlearn.drawing.axis import plain
from cmlearn.drawing.canvas import Canvas
from cmlearn.drawing.figure import Figure
from cmlearn.drawing.palette import NEGATIVE, POSITIVE
from cmlearn.drawing.words import count, percent, plural
from cmlearn.figures.histogram_panel import draw_histograms
from cmlearn.figures.matrix_panel import CLASS_NAMES, describe_matrix, draw_matrix
from cmlearn.figures.readouts import Reading, describe_readings, draw_readouts
from cmlearn.figures.roc_panel import draw_roc, label_diagonal
from cmlearn.figures.sweep import Sweep


def threshold_view(
    sweep: Sweep, threshold: float, class_names: tuple[str, str] = CLASS_NAMES
) -> Figure:
    m = sweep.at(threshold)
    canvas = Canvas(450)
    left, right = canvas.box.columns(410, 300)
    scores, table = left.rows(250, 165)
    curve, meters = right.rows(316, 84, gap=26)
    draw_histograms(canvas, scores, sweep, threshold, class_names, "Scores, cut by the threshold")
    draw_matrix(canvas, table.inset(right=12), m, class_names)
    chart = draw_roc(canvas, curve, *sweep.roc)
    chart.marker(m.fpr, m.recall)
    label_diagonal(chart)
    chart.label(m.fpr, m.recall, f"threshold {plain(threshold)}")
    rates = [
        Reading("True positive rate", m.recall, colour=POSITIVE),
        Reading("False positive rate", m.fpr, colour=NEGATIVE),
    ]
    draw_readouts(canvas, meters.inset(left=54, right=10), rates)
    return canvas.figure(
        f"Score histograms and ROC curve at threshold {plain(threshold)}. "
        f"{describe_matrix(m)} {describe_readings(rates)}",
        f"Flagging {plain(threshold)} or more finds {count(m.tp)} of "
        f"{plural(m.positives, 'positive')} ({percent(m.recall)}), at the price of "
        f"{plural(m.fp, 'false alarm')} among {plural(m.negatives, 'negative')} "
        f"({percent(m.fpr)}).",
    )
