"""Widgets for the F-measures."""

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.drawing.axis import Axis, plain
from cmlearn.drawing.canvas import SQUARE, side_by_side
from cmlearn.drawing.chart import Chart
from cmlearn.drawing.palette import ACCENT, DASHES, MUTED, SERIES
from cmlearn.drawing.words import decimal
from cmlearn.figures.readouts import Reading, describe_readings, draw_readouts
from cmlearn.metrics import fbeta_from
from cmlearn.widgets.controls import HUNDREDTHS, Slider
from cmlearn.widgets.explorer import Explorer, Scene
from cmlearn.widgets.grips import along_axis

MEANS = ("Harmonic (F1)", "Geometric", "Arithmetic")
# Precision, then recall.
MODELS = {"A": (0.5, 1.0), "B": (1.0, 0.5)}

BETAS = (0.1, 0.125, 0.2, 0.25, 0.33, 0.4, 0.5, 0.67, 0.8, 1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 8, 10)
LEVELS = np.arange(1, 10) / 10
# Directions from the origin, closer together near the axes, where contours run away.
SLOPES = np.geomspace(1e-3, 1e3, 121)


def mean_comparison() -> Explorer:
    """The arithmetic, geometric and harmonic means of a precision and a recall."""
    precision, recall = Slider("Precision", 0.9, HUNDREDTHS), Slider("Recall", 0.2, HUNDREDTHS)
    return Explorer(means_view, precision=precision, recall=recall)


def fbeta_surface() -> Explorer:
    """F-beta at every precision and recall, and which of two models each beta prefers."""
    return Explorer(surface_view, beta=Slider("Beta", 1, BETAS))


def means_view(precision: float, recall: float) -> Scene:
    canvas, left, right = side_by_side(350, 510, 200, gap=30, stacked=(300, 280))
    title = f"The three means, with precision held at {plain(precision)}"
    if canvas.narrow:  # The meters below name the lines.
        title = f"Precision held at {plain(precision)}"
    chart = Chart(
        canvas,
        left.inset(right=0 if canvas.narrow else 90),
        Axis("Recall"),
        Axis("Mean of the two"),
        title,
    )
    recalls = np.linspace(0, 1, 80) ** 2
    chart.lines(recalls, _means(precision, recalls))
    chart.vertical(recall)
    now = zip(MEANS, _means(precision, recall), SERIES, strict=False)
    means = [Reading(name, float(value), colour=colour) for name, value, colour in now][::-1]
    for mean in means:
        chart.marker(recall, mean.value or 0, mean.colour)
    y = np.inf
    for name, end, colour in zip(MEANS, _means(precision, 1), SERIES, strict=False):
        y = min(float(chart.y(end)), y - 16)  # Each name stands above the last.
        if not canvas.narrow:
            canvas.text(chart.plot.right + 10, y, name, colour, bold=True)
    given = [Reading("Precision", precision, colour=MUTED), Reading("Recall", recall, colour=MUTED)]
    upper, lower = right.inset(top=30).rows(2, 3, gap=30)
    draw_readouts(canvas, upper, given)
    draw_readouts(canvas, lower, means)
    caption = "When precision and recall are equal, all three means agree."
    if precision != recall:
        caption = (
            f"The arithmetic mean, {decimal(means[0].value)}, sits halfway; the harmonic mean, "
            f"{decimal(means[-1].value)}, is pulled towards the weaker of the two, "
            f"{'precision' if precision < recall else 'recall'}."
        )
    figure = canvas.figure(describe_readings(given + means), caption)
    return Scene(figure, [along_axis(chart, "recall", recall)])


def _means(precision: float, recall: ArrayLike) -> list[np.ndarray]:
    pair = np.array(np.broadcast_arrays(precision, recall))
    return [fbeta_from(precision, recall), np.sqrt(pair.prod(axis=0)), pair.mean(axis=0)]


def surface_view(beta: float) -> Scene:
    """F-beta over all precisions and recalls, with two models' (precision, recall) marked."""
    measure = f"F{plain(beta)}"
    canvas, left, right = side_by_side(410, 390, 320, gap=30, stacked=(SQUARE, None))
    upper, lower = right.rows(250, 120, gap=20)
    title = f"{measure} for every precision and recall"
    surface = Chart(canvas, left, Axis("Recall"), Axis("Precision"), title, square=True)
    _draw_contours(surface, beta)
    across = Axis("Beta", BETAS[0], BETAS[-1], ticks=(0.1, 0.5, 1, 2, 10), log=True)
    history = Chart(canvas, upper, across, Axis("F-beta", 0.4), "The two models as beta changes")
    shown = []
    for name, colour, dash in zip(MODELS, SERIES[1:], DASHES, strict=False):
        precision, recall = MODELS[name]
        surface.marker(recall, precision, colour)
        surface.label(recall, precision, name, colour, side="below left")
        history.line(BETAS, [fbeta_from(precision, recall, b) for b in BETAS], colour, dash=dash)
        note = f"precision {precision:.1f}, recall {recall:.1f}"
        score = fbeta_from(precision, recall, beta)
        shown.append(Reading(f"{measure} of {name}", score, note, colour))
    history.vertical(beta)
    history.points(beta, [(name, r.value, r.colour) for name, r in zip(MODELS, shown, strict=True)])
    draw_readouts(canvas, lower.inset(left=54, right=12), shown)
    alt = f"Contours of F-beta at beta {plain(beta)}. {describe_readings(shown)}"
    figure = canvas.figure(alt, _verdict(beta))
    return Scene(figure, [along_axis(history, "beta", beta, "Drag beta by its ring.")])


def _draw_contours(chart: Chart, beta: float) -> None:
    """Doubling precision and recall doubles F, so every contour is one shape, scaled."""
    rays = np.array([np.minimum(SLOPES, 1), np.minimum(1 / SLOPES, 1)])
    unit = rays / fbeta_from(rays[0], rays[1], beta)
    for level in LEVELS.tolist():
        xs, ys = _within_square(level * unit[1], level * unit[0])
        xs, ys = chart.x(xs), chart.y(ys)
        chart.canvas.polygon(np.r_[xs, xs[0]], np.r_[ys, ys[-1]], ACCENT, opacity=0.075)
        chart.canvas.line(xs, ys, ACCENT, width=0.8)
        chart.note(level, level, plain(level))


def _within_square(xs: np.ndarray, ys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A curve on which x falls as y rises, from where x is 1 to where y is 1."""
    inside = (xs < 1) & (ys < 1)
    first_y, last_x = np.interp(1, xs[::-1], ys[::-1]), np.interp(1, ys, xs)
    return np.r_[1, xs[inside], last_x], np.r_[first_y, ys[inside], 1]


def _verdict(beta: float) -> str:
    scores = {name: fbeta_from(*rates, beta) for name, rates in MODELS.items()}
    winner = max(scores, key=scores.__getitem__)
    outcome = "the two models tie" if len(set(scores.values())) == 1 else f"model {winner} wins"
    if beta == 1:
        return f"At beta 1, precision and recall matter equally, so {outcome}."
    favoured, other = ("recall", "precision") if beta > 1 else ("precision", "recall")
    return f"At beta {plain(beta)}, {favoured} matters more than {other}, so {outcome}."
