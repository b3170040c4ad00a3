"""Widgets for the F-measures."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.drawing.axis import Axis, plain
from cmlearn.drawing.canvas import Canvas, Figure
from cmlearn.drawing.chart import Chart
from cmlearn.drawing.palette import ACCENT, DASHES, INK, MUTED, SERIES
from cmlearn.drawing.words import decimal
from cmlearn.figures.readouts import Reading, describe_readings, draw_readouts
from cmlearn.metrics import fbeta_from
from cmlearn.widgets.controls import HUNDREDTHS, Slider
from cmlearn.widgets.explorer import Explorer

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
    return Explorer(partial(surface_view, MODELS), beta=Slider("Beta", 1, BETAS))


def means_view(precision: float, recall: float) -> Figure:
    canvas = Canvas(350)
    left, right = canvas.box.columns(510, 200, gap=30)
    title = f"The three means, with precision held at {plain(precision)}"
    chart = Chart(canvas, left.inset(right=90), Axis("Recall"), Axis("Mean of the two"), title)
    recalls = np.linspace(0, 1, 80) ** 2
    for curve, colour, dash in zip(
        _means(precision, recalls).values(), SERIES, DASHES, strict=False
    ):
        chart.line(recalls, curve, colour, dash=dash)
    chart.vertical(recall)
    now = zip(_means(precision, recall).items(), SERIES, strict=False)
    means = [Reading(name, float(value), colour=colour) for (name, value), colour in now][::-1]
    for mean in means:
        chart.marker(recall, mean.value or 0, mean.colour)
    _name_line_ends(chart, _means(precision, 1))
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
    return canvas.figure(describe_readings(given + means), caption)


def _name_line_ends(chart: Chart, ends: Mapping[str, np.ndarray]) -> None:
    """From the lowest line up, each name above the last."""
    y = np.inf
    for (name, end), colour in zip(ends.items(), SERIES, strict=False):
        y = min(float(chart.y(end)), y - 16)
        chart.canvas.text(chart.plot.right + 10, y, name, colour, bold=True)


def _means(precision: float, recall: ArrayLike) -> dict[str, np.ndarray]:
    pair = np.array(np.broadcast_arrays(precision, recall))
    return {
        "Harmonic (F1)": fbeta_from(precision, recall),
        "Geometric": np.sqrt(pair.prod(axis=0)),
        "Arithmetic": pair.mean(axis=0),
    }


def surface_view(models: Mapping[str, tuple[float, float]], beta: float) -> Figure:
    """F-beta over all precisions and recalls, with two models' (precision, recall) marked."""
    canvas, measure = Canvas(410), f"F{plain(beta)}"
    left, right = canvas.box.columns(390, 320, gap=30)
    upper, lower = right.rows(250, 120, gap=20)
    title = f"{measure} for every precision and recall"
    surface = Chart(canvas, left, Axis("Recall"), Axis("Precision"), title, square=True)
    _draw_contours(surface, beta)
    across = Axis("Beta", BETAS[0], BETAS[-1], ticks=(0.1, 0.5, 1, 2, 10), log=True)
    history = Chart(canvas, upper, across, Axis("F-beta", 0.4), "The two models as beta changes")
    shown = []
    for (name, (precision, recall)), colour, dash in zip(
        models.items(), SERIES[1:], DASHES, strict=False
    ):
        surface.marker(recall, precision, colour)
        surface.label(recall, precision, name, colour, side="below left")
        history.line(BETAS, [fbeta_from(precision, recall, b) for b in BETAS], colour, dash=dash)
        note = f"precision {precision:.1f}, recall {recall:.1f}"
        shown.append(
            Reading(f"{measure} of {name}", fbeta_from(precision, recall, beta), note, colour)
        )
    history.vertical(beta)
    history.points(beta, [(name, r.value, r.colour) for name, r in zip(models, shown, strict=True)])
    draw_readouts(canvas, lower.inset(left=54, right=12), shown)
    alt = f"Contours of F-beta at beta {plain(beta)}. {describe_readings(shown)}"
    return canvas.figure(alt, _verdict(models, beta))


def _draw_contours(chart: Chart, beta: float) -> None:
    """Doubling precision and recall doubles F, so every contour is one shape, scaled."""
    rays = np.array([np.minimum(SLOPES, 1), np.minimum(1 / SLOPES, 1)])
    unit = rays / fbeta_from(rays[0], rays[1], beta)
    for level in LEVELS.tolist():
        xs, ys = _within_square(level * unit[1], level * unit[0])
        xs, ys = chart.x(xs), chart.y(ys)
        chart.canvas.polygon(np.r_[xs, xs[0]], np.r_[ys, ys[-1]], ACCENT, opacity=0.075)
        chart.canvas.line(xs, ys, ACCENT, width=0.8)
        x, y = float(chart.x(level)), float(chart.y(level))
        chart.canvas.text(x, y, plain(level), INK, size=12, anchor="middle", halo=True)


def _within_square(xs: np.ndarray, ys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A curve on which x falls as y rises, from where x is 1 to where y is 1."""
    inside = (xs < 1) & (ys < 1)
    first_y, last_x = np.interp(1, xs[::-1], ys[::-1]), np.interp(1, ys, xs)
    return np.r_[1, xs[inside], last_x], np.r_[first_y, ys[inside], 1]


def _verdict(models: Mapping[str, tuple[float, float]], beta: float) -> str:
    scores = {name: fbeta_from(*rates, beta) for name, rates in models.items()}
    winner = max(scores, key=scores.__getitem__)
    outcome = "the two models tie" if len(set(scores.values())) == 1 else f"model {winner} wins"
    if beta == 1:
        return f"At beta 1, precision and recall matter equally, so {outcome}."
    favoured, other = ("recall", "precision") if beta > 1 else ("precision", "recall")
    return f"At beta {plain(beta)}, {favoured} matters more than {other}, so {outcome}."
