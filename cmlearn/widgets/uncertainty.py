"""Widgets for confidence intervals and the bootstrap."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from cmlearn import datasets
from cmlearn.drawing.axis import Axis
from cmlearn.drawing.canvas import Canvas, Figure, side_by_side
from cmlearn.drawing.chart import Chart, draw_title
from cmlearn.drawing.geometry import Box
from cmlearn.drawing.palette import ACCENT, INK, MUTED, SERIES
from cmlearn.drawing.words import decimal, percent, plural
from cmlearn.figures.confusion import OUTCOMES
from cmlearn.figures.readouts import Reading, describe_readings, draw_readouts
from cmlearn.metrics import (
    Array,
    ConfusionMatrix,
    Interval,
    Matrix,
    Metric,
    binary_matrix,
    coverage,
    wald_interval,
    wilson_interval,
)
from cmlearn.widgets.controls import Again, Choice, Slider
from cmlearn.widgets.explorer import Explorer, Scene
from cmlearn.widgets.grips import along_axis

Recipe = Callable[[int, int], Interval]

TEST_SETS = 50
SEED = 5  # The first draw is typical: two or three misses at each size from 100 up.
RESAMPLES = (1, 2, 3, 4, 5, 10, 20, 50, 100, 200, 500, 1000, 2000)
FEWEST_FOR_AN_INTERVAL = 20
METRICS = (ConfusionMatrix.f1, Matrix.accuracy, ConfusionMatrix.precision, ConfusionMatrix.recall)

MISS = SERIES[1]
# The order in which a resample lists its records.
LISTED = ("tp", "fn", "fp", "tn")
# Centred on multiples of 0.02, where the accuracies of 50 records fall.
BIN_EDGES = np.linspace(0.29, 1.01, 37)

_cached_coverage = cache(coverage)


def interval_coverage() -> Explorer:
    """Test one made-up model many times, and count the intervals that catch its true recall."""
    return Explorer(
        coverage_view,
        truth=Slider("True recall", 0.7, (0.5, 0.6, 0.8, 0.9, 0.95, 0.98, 0.99), percent=True),
        positives=Slider("Positives in a test set", 100, (10, 20, 50, 200, 500, 1000)),
        tests=Slider("Test sets", TEST_SETS, range(1, TEST_SETS + 1), play=True),
        batch=Again("Draw again", 20),
        recipe=Choice("Recipe", {"Simple": wald_interval, "Wilson": wilson_interval}),
    )


def bootstrap_explorer() -> Explorer:
    """Resample the fifty records again and again, and watch an interval take shape."""
    example = datasets.fifty_records()
    m = binary_matrix(example.y_true, example.y_pred)
    size = len(example)
    copies = np.random.default_rng(0).multinomial(size, [1 / size] * size, max(RESAMPLES))
    starts = np.cumsum([0, *(getattr(m, outcome) for outcome in LISTED)])[:-1]
    cells = np.add.reduceat(copies, starts, axis=1).tolist()

    @cache
    def value(metric: Metric, resample: int) -> float | None:
        return metric(ConfusionMatrix(**dict(zip(LISTED, cells[resample], strict=True))))

    def draw(resamples: int, metric: Metric) -> Figure:
        values = np.array([value(metric, resample) for resample in range(resamples)])
        return bootstrap_view(m, metric, copies[resamples - 1], values)

    return Explorer(
        draw,
        resamples=Slider("Resamples", 200, RESAMPLES, play=True),
        metric=Choice("Metric", {metric.title: metric for metric in METRICS}),
    )


def coverage_view(truth: float, positives: int, recipe: Recipe, batch: int, tests: int) -> Scene:
    """One bar a test set, beside the share of all possible test sets that would catch."""
    found = np.random.default_rng([SEED, batch]).binomial(positives, truth, TEST_SETS)
    intervals = np.array([recipe(successes, positives) for successes in found.tolist()])
    floor = min(math.floor(10 * intervals.min()) / 10, truth - 0.4)
    estimates, intervals = found[:tests] / positives, intervals[:tests]
    caught = (intervals[:, 0] <= truth) & (truth <= intervals[:, 1])
    long_run = _cached_coverage(recipe, truth, positives)
    canvas, left, right = side_by_side(360, 540, 176, gap=24, stacked=(300, 246))
    up = Axis("Recall", floor, 1.1, ticks=[n / 10 for n in range(11) if n / 10 >= floor - 1e-9])
    across = Axis("Test set", 0, TEST_SETS + 1)
    chart = Chart(canvas, left, across, up, "One made-up model, many test sets")
    places = np.arange(1, tests + 1)
    for shown, colour in ((caught, ACCENT), (~caught, MISS)):
        x, (lows, highs) = chart.x(places[shown]), chart.y(intervals[shown]).T
        canvas.segments((x, lows, x, highs), colour, width=1.5 if canvas.narrow else 2.5)
        radius = 2.4 if canvas.narrow else 3.8
        chart.dots(places[shown], estimates[shown], colour, radius=radius, hollow=colour == MISS)
    chart.line([0, TEST_SETS + 1], [truth] * 2, INK, width=1.5)
    key, readouts = right.inset(top=right.height - 116), right.inset(top=30, bottom=120)
    if canvas.narrow:
        key, readouts = right.inset(top=-16), right.inset(top=76)
    _draw_key(canvas, key, truth)
    meters = [
        Reading("Caught here", caught.mean(), f"{caught.sum()} of {plural(tests, 'test set')}"),
        Reading("Coverage", long_run, "in the long run; 0.95 promised"),
        Reading("Width", np.diff(intervals).mean(), "of the average bar", MUTED),
    ]
    draw_readouts(canvas, readouts, meters)
    drawn = plural(tests, "interval")
    figure = canvas.figure(
        f"{drawn} for a true recall of {percent(truth)}. {describe_readings(meters)}",
        f"The true recall is missed by {tests - caught.sum()} of the {drawn}; in the "
        f"long run this recipe catches it {percent(long_run)} of the time.",
    )
    return Scene(figure, [along_axis(chart, "tests", tests, "Drag the ring for fewer test sets.")])


def _draw_key(canvas: Canvas, box: Box, truth: float) -> None:
    rows = [(f"true recall, {percent(truth)}", INK), ("catches it", ACCENT), ("misses it", MISS)]
    for row, (words, colour) in enumerate(rows):
        y = box.y + 16 + 24 * row
        canvas.segments((box.x, y, box.x + 28, y), colour, width=1.5 if colour == INK else 2.5)
        if colour != INK:
            canvas.dots(box.x + 14, y, colour, radius=3.8, hollow=colour == MISS)
        canvas.text(box.x + 36, y, words, colour)


def bootstrap_view(m: ConfusionMatrix, metric: Metric, copies: Array, values: Array) -> Figure:
    """`values` has the metric of each resample; `copies`, how often the last drew each record."""
    name, resamples = metric.title, len(values)
    middle = Interval(*np.quantile(values, [0.025, 0.975]).tolist())
    interval = middle if resamples >= FEWEST_FOR_AN_INTERVAL else None
    canvas = Canvas(440)
    top, bottom = canvas.stack(*canvas.box.rows(176, 230, gap=14), heights=(230, None))
    title = f"Resample {resamples:,}: each dash is a record, with a dot for each time it was drawn"
    if canvas.narrow:
        title = f"Resample {resamples:,}: a dot for each draw"
    _draw_resample(canvas, draw_title(canvas, top, title), m, copies)
    _draw_histogram(canvas, bottom, name, values, interval)
    latest = f"{name} is {decimal(values[-1])} in this resample"
    so_far = f"an interval needs more than {plural(resamples, 'resample')}"
    if interval:
        so_far = f"the middle 95% runs from {decimal(interval.low)} to {decimal(interval.high)}"
    return canvas.figure(
        f"A histogram of {plural(resamples, 'resample')}: {so_far}. "
        f"{latest}, which leaves out {plural(np.sum(copies == 0), 'record')}.",
        f"{latest} and {decimal(metric(m))} on the test set itself; {so_far}.",
    )


def _draw_resample(canvas: Canvas, box: Box, m: ConfusionMatrix, copies: Array) -> None:
    """On a narrow screen it takes two lines, of 25 records each."""
    lines = [LISTED[:1], LISTED[1:]] if canvas.narrow else [LISTED]
    for line, outcomes in zip(box.rows(*[1] * len(lines), gap=6), lines, strict=True):
        sizes = {outcome: getattr(m, outcome) for outcome in outcomes}
        _draw_records(canvas, line, sizes, copies)
        copies = copies[sum(sizes.values()) :]


def _draw_records(canvas: Canvas, box: Box, sizes: dict[str, int], copies: Array) -> None:
    plot = box.inset(left=54, right=0 if canvas.narrow else 12, bottom=42)
    gap = 16 if canvas.narrow else 22
    pitch = (plot.width - gap * (len(sizes) - 1)) / sum(sizes.values())
    radius = min(5, 0.45 * pitch)
    rise = min(2.4 * radius, plot.height / copies.max())
    canvas.text(box.x, plot.bottom + 14, "Test set", MUTED, size=12)
    canvas.text(box.x, plot.bottom + 32, "Drawn", size=12)
    first = 0
    for column, (outcome, size) in enumerate(sizes.items()):
        colour, wrong = OUTCOMES[outcome].colour, OUTCOMES[outcome].wrong
        records = np.arange(first, first + size)
        xs, times = plot.x + (records + 0.5) * pitch + column * gap, copies[records]
        levels = np.concatenate([np.arange(n) for n in times])
        canvas.dots(
            np.repeat(xs, times),
            plot.bottom - 4 - radius - rise * levels,
            colour,
            radius=radius,
            hollow=wrong,
        )
        canvas.segments(
            (xs - 0.9 * radius, plot.bottom, xs + 0.9 * radius, plot.bottom), colour, width=2.5
        )
        middle, label = xs.mean(), outcome.upper()
        canvas.text(middle, plot.bottom + 14, f"{len(xs)} {label}", MUTED, size=12, anchor="middle")
        drawn = f"{times.sum()} {label}"
        canvas.text(middle, plot.bottom + 32, drawn, colour, anchor="middle", bold=True)
        first += len(records)


def _draw_histogram(
    canvas: Canvas, box: Box, name: str, values: Array, interval: Interval | None
) -> None:
    heights, _ = np.histogram(values.clip(BIN_EDGES[0], BIN_EDGES[-1]), BIN_EDGES)
    ceiling = 1.45 * max(heights.max(), 5)
    across, up = Axis(name, BIN_EDGES[0], BIN_EDGES[-1]), Axis("Resamples", 0, ceiling)
    chart = Chart(canvas, box, across, up, f"{name} in every resample so far")
    filled = np.flatnonzero(heights)
    chart.bars(BIN_EDGES[filled] + 0.002, BIN_EDGES[filled + 1] - 0.002, heights[filled])
    if interval:
        chart.area(interval, [ceiling] * 2, ACCENT)
        for end in interval:
            chart.guide([end, end], [0, ceiling], ACCENT)
        chart.label(interval.low, ceiling, "middle 95%", ACCENT, side="below left")
    chart.line([values[-1]] * 2, [0, 0.78 * ceiling], INK, width=1.5)
    chart.marker(values[-1], 0)
    chart.label(values[-1], 0.78 * ceiling, "this resample", side="above", bold=False)
