"""Widgets for thresholds and ROC curves."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from reprlib import repr as brief
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cmlearn import datasets
from cmlearn.checking.calling import CallResult, run_cases
from cmlearn.drawing.axis import Axis, plain
from cmlearn.drawing.canvas import SQUARE, Canvas, side_by_side
from cmlearn.drawing.chart import Chart, draw_title
from cmlearn.drawing.geometry import Box
from cmlearn.drawing.palette import ACCENT, GRID, INK, MUTED, NEGATIVE, POSITIVE, SERIES
from cmlearn.drawing.words import count, decimal, plural
from cmlearn.figures.curves import label_diagonal, roc_chart
from cmlearn.figures.readouts import Reading, draw_readouts
from cmlearn.figures.sweep import Sweep
from cmlearn.figures.thresholds import draw_ranking
from cmlearn.metrics import Label, ThresholdCounts, roc_auc, roc_curve, roc_of, threshold_counts
from cmlearn.widgets.controls import Slider, names_of_classes, own_records, threshold_slider
from cmlearn.widgets.explorer import Explorer, Region, Scene
from cmlearn.widgets.grips import along_curve, down_ranking, threshold_scene

MOST_STEPS = 5000
# Made-up scores. Each class is symmetric about 50, so that no separation gives AUC 0.5.
POSITIVES = np.array([32, 37, 41, 45, 48, 52, 55, 59, 63, 68])
NEGATIVES = np.array([30, 36, 40, 44, 47, 53, 56, 60, 64, 70])

ROWS_SHOWN = 20
# By whether a score holds any positives, and any negatives.
MOVES = {
    (True, False): ("up", "↑", POSITIVE),
    (False, True): ("right", "→", NEGATIVE),
    (True, True): ("diagonally", "↗", INK),
}

UNWRITTEN = (
    "Your curve will appear here once you have written the function and run this cell again."
)

Point = tuple[float, float]
YOURS = SERIES[1]

# The corners of the filled part of a square, by the sign of positive minus negative.
PAIR_SHAPES = {1: ([0, 1, 1, 0], [0, 0, 1, 1]), 0: ([0, 1, 1], [0, 0, 1]), -1: ([], [])}
PAIR_MEANINGS = {
    1: "the positive scores higher",
    0: "a tie, which counts half",
    -1: "the negative scores higher",
}


def threshold_explorer(
    y_true: ArrayLike | None = None,
    scores: ArrayLike | None = None,
    *,
    pos_label: Label = None,
    score_name: str | None = None,
    class_names: tuple[str, str] | None = None,
) -> Explorer:
    """Move a threshold through the scores, and watch the matrix and the ROC point follow.

    `class_names` is (negative, positive). With no records it shows the biopsies' radius.
    """
    records = own_records(y_true, scores)
    if records is None:
        biopsies = datasets.biopsies()
        records = biopsies.y_true, biopsies.radius
        score_name = score_name or "Radius of the nuclei"
        class_names = class_names or ("benign", "malignant")
    sweep = Sweep(*records, pos_label=pos_label, score_name=score_name or "Score")
    draw = partial(threshold_scene, sweep, class_names=class_names or names_of_classes(pos_label))
    return Explorer(draw, threshold=threshold_slider(sweep))


def roc_builder(
    y_true: ArrayLike | None = None, scores: ArrayLike | None = None, *, pos_label: Label = None
) -> Explorer:
    """Build a ROC curve one score at a time. With no records it shows Fawcett's twenty."""
    example = datasets.fawcett()
    records = own_records(y_true, scores) or (example.y_true, example.scores)
    counts = threshold_counts(*records, pos_label=pos_label)
    steps = len(counts.thresholds)
    if steps > MOST_STEPS:
        raise ValueError(
            f"There are {steps:,} different scores, and roc_builder steps through at most "
            f"{MOST_STEPS:,}. Use threshold_explorer, which takes any number."
        )
    return Explorer(RocSteps(counts).view, step=Slider("Step", 0, range(steps + 1), play=True))


def roc_beside_reference(function: Callable[..., Any] | None = None) -> Explorer:
    """Draw your own `roc_point(y_true, scores, threshold) -> (fpr, tpr)` beside the reference."""
    example = datasets.fawcett()
    records = example.y_true, example.scores
    counts = threshold_counts(*records)
    cuts = [1.0, *counts.thresholds.tolist()]
    attempt = _attempted_points(function, *records, cuts)

    def draw(threshold: float) -> Scene:
        if threshold not in attempt:  # It was typed.
            attempt.update(_attempted_points(function, *records, [threshold]))
        shown = sorted({*cuts, threshold}, reverse=True)
        reference = {cut: (counts.at(cut).fpr, counts.at(cut).recall) for cut in shown}
        return attempt_view(reference, {cut: attempt[cut] for cut in shown}, threshold)

    return Explorer(draw, threshold=Slider("Threshold", 0.54, cuts))


def auc_pairs() -> Explorer:
    """Pull two classes' scores apart, and count the pairs that are in the right order."""
    return Explorer(pairs_view, separation=Slider("Separation", 12, range(-40, 41, 2)))


class RocSteps:
    """A step takes in all the records that share the next score."""

    def __init__(self, counts: ThresholdCounts) -> None:
        self.counts = counts
        self.fpr, self.tpr, _ = roc_of(counts)
        self.gains = np.diff(np.column_stack([counts.tp, counts.fp]), axis=0, prepend=0)

    def view(self, step: int) -> Scene:
        canvas, left, right = side_by_side(424, 310, 400, gap=30, stacked=(None, SQUARE))
        cut = self._draw_list(
            canvas, draw_title(canvas, left, "Records, from the highest score"), step
        )
        chart = roc_chart(canvas, right, "The curve so far")
        self._draw_path(chart, step)
        tp, fp = self.gains[:step].sum(axis=0).tolist()
        fpr, tpr = self.fpr[step], self.tpr[step]
        chart.marker(fpr, tpr)
        label_diagonal(chart)
        found = f"{count(tp)} of {plural(self.counts.positives, 'positive')}"
        alarms = f"{count(fp)} of {plural(self.counts.negatives, 'negative')}"
        chart.label(fpr, tpr, f"FP {count(fp)}, TP {count(tp)}")
        figure = canvas.figure(
            f"ROC curve after step {step} of {len(self.gains)}: {found} and {alarms} flagged. "
            f"True positive rate {decimal(tpr)}, false positive rate {decimal(fpr)}.",
            f"{self._last_move(step)}: {found} and {alarms} are flagged.",
        )
        points = np.column_stack([self.fpr, self.tpr])
        return Scene(
            figure, [cut, along_curve(chart, "step", step, range(len(points)), points.__getitem__)]
        )

    def _last_move(self, step: int) -> str:
        if not step:
            return "With the threshold above every score, the curve starts at (0, 0)"
        score, records, (direction, _, _) = self._step(step - 1)
        return (
            f"Lowering the threshold to {score} takes in {records}, so the curve moves {direction}"
        )

    def _step(self, index: int) -> tuple[str, str, tuple[str, str, str]]:
        positives, negatives = self.gains[index].tolist()
        kinds = ((positives, "positive"), (negatives, "negative"))
        records = " and ".join(plural(number, kind) for number, kind in kinds if number)
        score = plain(float(f"{self.counts.thresholds[index]:.6g}"))
        return score, records, MOVES[positives > 0, negatives > 0]

    def _draw_list(self, canvas: Canvas, box: Box, step: int) -> Region:
        """A long list scrolls, to keep the current step in view."""
        rows = min(ROWS_SHOWN, len(self.gains))
        first = min(max(step - rows // 2, 0), len(self.gains) - rows)
        for index, y in enumerate(draw_ranking(canvas, box, rows, step - first), start=first):
            score, records, (_, arrow, colour) = self._step(index)
            taken = index < step
            canvas.text(box.x + 74, y, score, INK if taken else MUTED, anchor="end", fit=72)
            canvas.text(box.x + 92, y, records, colour, bold=index == step - 1, fit=box.width - 120)
            if taken:
                canvas.text(box.right - 14, y, arrow, colour, size=14, anchor="middle", bold=True)
        return down_ranking(box, "step", step, first)

    def _draw_path(self, chart: Chart, step: int) -> None:
        chart.line(self.fpr, self.tpr, GRID, width=2.5)
        xs, ys = chart.x(self.fpr), chart.y(self.tpr)
        for kind, (_, _, colour) in MOVES.items():
            at = np.flatnonzero(((self.gains[:step] > 0) == kind).all(axis=1))
            chart.canvas.segments((xs[at], ys[at], xs[at + 1], ys[at + 1]), colour, width=3.5)
        if len(self.gains) <= 3 * ROWS_SHOWN:
            chart.dots(self.fpr[:step], self.tpr[:step], INK, radius=2.8)


def _attempted_points(
    function: object, y_true: np.ndarray, scores: np.ndarray, thresholds: list[float]
) -> dict[float, Point | str]:
    """At each threshold, the function's (fpr, tpr), or a sentence on why there is none."""
    cases = [{"y_true": y_true, "scores": scores, "threshold": cut} for cut in thresholds]
    return dict(zip(thresholds, map(_point, run_cases(function, cases), thresholds), strict=True))


def _point(result: CallResult, threshold: float) -> Point | str:
    at = f"At threshold {plain(threshold)} your function"
    match result.kind, result.value:
        case "value", [int() | float() as fpr, int() | float() as tpr] if (
            0 <= fpr <= 1 and 0 <= tpr <= 1
        ):
            return float(fpr), float(tpr)
        case "value", value if value is not None:
            return (
                f"{at} gave {brief(value)}, but a point is two numbers from 0 to 1: the false "
                "positive rate, then the true positive rate."
            )
        case "error", _:
            return f"{at} stopped with {result.message}"
        case "stopped", _:
            return f"Your function was stopped, as it took {result.message}. Does each loop end?"
    return UNWRITTEN


def attempt_view(
    reference: Mapping[float, Point], attempt: Mapping[float, Point | str], threshold: float
) -> Scene:
    """Both map thresholds to (fpr, tpr). Where an attempt gave no point, it holds the reason."""
    canvas, left, right = side_by_side(380, 1, 1, stacked=(SQUARE, SQUARE))
    ours = roc_chart(canvas, left, "The reference")
    theirs = roc_chart(canvas, right, "Your function")
    fpr, tpr = np.array(list(reference.values())).T
    ours.line(fpr, tpr)
    ours.dots(fpr, tpr)
    _mark_point(ours, reference[threshold], ACCENT)
    theirs.line(fpr, tpr, GRID, width=5)
    agrees = {cut: _points_agree(attempt[cut], point) for cut, point in reference.items()}
    _draw_attempt(theirs, attempt, agrees)
    grips = [along_curve(ours, "threshold", threshold, list(reference), reference.__getitem__)]
    given, at = attempt[threshold], f"At threshold {plain(threshold)}"
    alt = f"{at} the reference gives {_coordinates(reference[threshold])}"
    if isinstance(given, str):
        missing = "No point yet" if canvas.narrow else "No point of yours to draw yet"
        theirs.label(0.5, 0.2, missing, MUTED, side="right")
        return Scene(canvas.figure(f"{alt}.", given), grips)
    _mark_point(theirs, given, YOURS, hollow=not agrees[threshold])
    alt += f" and your function gives {_coordinates(given)}"
    score = f"{sum(agrees.values())} of {len(agrees)} thresholds"
    caption = f"{alt}; they agree at {score}, and rings mark the rest."
    if all(agrees.values()):
        caption = f"Your function agrees at all {len(agrees)} thresholds."
    return Scene(canvas.figure(f"{alt}.", caption), grips)


def _draw_attempt(
    chart: Chart, attempt: Mapping[float, Point | str], agrees: Mapping[float, bool]
) -> None:
    points = [(math.nan, math.nan) if isinstance(p, str) else p for p in attempt.values()]
    fpr, tpr = np.array(points).T
    right = np.array(list(agrees.values()))
    chart.line(fpr, tpr, YOURS)
    chart.dots(fpr[right], tpr[right], YOURS)
    chart.dots(fpr[~right], tpr[~right], YOURS, radius=4.5, hollow=True)


def _mark_point(chart: Chart, point: Point, colour: str, hollow: bool = False) -> None:
    chart.marker(*point, colour, hollow=hollow)
    chart.label(*point, _coordinates(point), colour)


def _points_agree(given: Point | str, expected: Point) -> bool:
    return not isinstance(given, str) and math.dist(given, expected) < 1e-6


def _coordinates(point: Point) -> str:
    return f"({decimal(point[0], 2)}, {decimal(point[1], 2)})"


def pairs_view(separation: int) -> Scene:
    positives, negatives = POSITIVES[::-1] + separation / 2, NEGATIVES[::-1] - separation / 2
    records = np.repeat([1, 0], [len(positives), len(negatives)]), np.append(positives, negatives)
    order, auc = np.sign(positives[:, None] - negatives), roc_auc(*records)
    tally = {sign: int(np.sum(order == sign)) for sign in PAIR_SHAPES}
    canvas, left, right = side_by_side(410, 320, 390, gap=30, stacked=(None, SQUARE))
    scores, key, meter = left.rows(180, 96, 60, gap=24)
    strip = _draw_scores(canvas, scores, positives, negatives)
    _draw_pair_key(canvas, key.inset(left=20), tally)
    area = Reading("AUC", auc, "The filled share of the grid")
    draw_readouts(canvas, meter.inset(20, 0, 12), [area])
    grid = _draw_pair_grid(canvas, right, positives, negatives, order)
    grid.line(*roc_curve(*records)[:2], INK)
    ties = f" and ties in {count(tally[0])} more, at half each" if tally[0] else ""
    worse = ": worse than guessing" if auc < 0.5 else ""
    pairs = f"{count(tally[1])} of {order.size} pairs{ties}"
    counted = f"The positive outscores the negative in {pairs}"
    figure = canvas.figure(
        f"A grid of every positive against every negative. {counted}. AUC {decimal(auc)}.",
        f"{counted}, so the area under the ROC curve (the heavy line) is {decimal(auc)}{worse}.",
    )
    pull = Region(
        strip.plot,
        lambda x, _: {"separation": 2 * (strip.x_at(x) - POSITIVES.mean())},
        handle=(float(strip.x(positives.mean())), strip.plot.bottom),
        hint="Drag the positives by the ring under them.",
        keys=("separation",),
    )
    return Scene(figure, [pull])


def _draw_scores(canvas: Canvas, box: Box, positives: np.ndarray, negatives: np.ndarray) -> Chart:
    chart = Chart(canvas, box, Axis("Score", 0, 100), Axis(ticks=()), "Made-up scores", left=20)
    for name, scores, height, colour in (
        ("Negatives", negatives, 0.66, NEGATIVE),
        ("Positives", positives, 0.18, POSITIVE),
    ):
        chart.dots(scores, height, colour, radius=4)
        x, y = float(chart.x(scores.mean())), float(chart.y(height)) - 18
        canvas.text(x, y, name, colour, anchor="middle", bold=True, halo=True)
    return chart


def _draw_pair_key(canvas: Canvas, box: Box, tally: dict[int, int]) -> None:
    for sign, row in zip(PAIR_SHAPES, box.rows(1, 1, 1, gap=6), strict=True):
        square = row._replace(width=row.height).inset(0, 2, 4, 2)
        canvas.rect(square, stroke=MUTED, width=1)
        xs, ys = np.array(PAIR_SHAPES[sign]) * square.width
        canvas.polygon(square.x + xs, square.bottom - ys, ACCENT, opacity=0.5)
        canvas.text(row.x + 62, row.centre_y, count(tally[sign]), size=16, anchor="end", bold=True)
        canvas.text(row.x + 70, row.centre_y, PAIR_MEANINGS[sign])


def _draw_pair_grid(
    canvas: Canvas, box: Box, positives: np.ndarray, negatives: np.ndarray, order: np.ndarray
) -> Chart:
    axes = Axis(ticks=()), Axis(ticks=())
    chart = Chart(canvas, box.inset(bottom=42), *axes, "One square for each pair", square=True)
    plot = chart.plot
    xs, ys = (np.linspace(0, 1, len(scores) + 1) for scores in (negatives, positives))
    for sign, (across, up) in PAIR_SHAPES.items():
        rows, columns = np.nonzero(order == sign)
        # A NaN ends each shape, so that they all make one path.
        corners_x = xs[columns, None] + np.append(across, np.nan) * xs[1]
        corners_y = ys[rows, None] + np.append(up, np.nan) * ys[1]
        canvas.polygon(chart.x(corners_x.ravel()), chart.y(corners_y.ravel()), ACCENT, opacity=0.5)
    canvas.segments((chart.x(xs), plot.y, chart.x(xs), plot.bottom), GRID)
    canvas.segments((plot.x, chart.y(ys), plot.right, chart.y(ys)), GRID)
    for x, score in zip(chart.x(xs + xs[1] / 2), negatives, strict=False):
        canvas.text(x, plot.bottom + 14, count(score), NEGATIVE, size=12, anchor="middle")
    for y, score in zip(chart.y(ys + ys[1] / 2), positives, strict=False):
        canvas.text(plot.x - 8, y, count(score), POSITIVE, size=12, anchor="end")
    canvas.text(plot.centre_x, plot.bottom + 34, "The negative's score", NEGATIVE, anchor="middle")
    x, y = box.x + 8, plot.centre_y
    canvas.text(x, y, "The positive's score", POSITIVE, anchor="middle", upright=True)
    return chart
