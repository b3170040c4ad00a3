"""Widgets for choosing a threshold by its cost."""

from functools import cache
from typing import NamedTuple

import numpy as np

from cmlearn import datasets
from cmlearn.drawing.axis import Axis, plain
from cmlearn.drawing.canvas import SQUARE, Canvas
from cmlearn.drawing.chart import Chart, draw_title
from cmlearn.drawing.geometry import Box
from cmlearn.drawing.palette import ACCENT, DASHES, GRID, INK, MUTED, NEGATIVE, POSITIVE, SERIES
from cmlearn.drawing.words import count, plural
from cmlearn.figures.costs import (
    COST_AXIS,
    describe_cost_curve,
    draw_cost_curve,
    label_cost_curve,
    policy,
    price,
)
from cmlearn.figures.curves import HULL_COLOUR, draw_hull
from cmlearn.figures.sweep import Sweep
from cmlearn.metrics import (
    ConfusionMatrix,
    CostCurve,
    Costs,
    RocCurve,
    ThresholdCounts,
    roc_hull,
    threshold_counts,
)
from cmlearn.widgets.controls import Again, Slider, threshold_slider
from cmlearn.widgets.explorer import Explorer, Scene
from cmlearn.widgets.grips import along_axis, along_roc

PRICES = (1, 2, 3, 5, 10, 20, 50, 100)
SPAM_COSTS = Costs(fp_cost=9, fn_cost=1)
SAMPLE_SIZES = (50, 100, 200, 500, 1000, 2000)
SAMPLES = 30

PROMISED, DELIVERED = SERIES[:2]
THRESHOLDS = np.linspace(0, 1, 51).tolist()
COST = Axis(COST_AXIS, 0, 1)


class Tuning(NamedTuple):
    """The threshold that is cheapest on `sample`, and its cost there and on `fresh`."""

    sample: ThresholdCounts
    fresh: ThresholdCounts
    threshold: float
    promised: float
    delivered: float


def cost_explorer() -> Explorer:
    """Price the two errors, and look for the cheapest cut on the biopsies' radius."""
    biopsies = datasets.biopsies()
    records = biopsies.y_true, biopsies.radius
    sweep, corners = Sweep(*records, score_name="Threshold on the radius"), roc_hull(*records)

    @cache
    def curve(costs: Costs) -> CostCurve:
        return CostCurve(sweep.counts, costs, costs.cheapest(*records))

    return Explorer(
        lambda threshold, **prices: cost_view(sweep, curve(Costs(**prices)), corners, threshold),
        fp_cost=Slider("Cost of a false alarm", 1, PRICES),
        fn_cost=Slider("Cost of a miss", 10, PRICES),
        threshold=threshold_slider(sweep),
    )


def threshold_optimism() -> Explorer:
    """Tune a spam filter's threshold on a random sample, then try it on the other emails."""
    return Explorer(
        optimism_view,
        size=Slider("Emails for tuning", 50, SAMPLE_SIZES),
        sample=Again("Draw again", SAMPLES),
    )


@cache
def _tunings(size: int) -> list[Tuning]:
    emails, random = datasets.spam(), np.random.default_rng(0)
    tunings = []
    for _ in range(SAMPLES):
        parts = np.split(random.permutation(len(emails)), [size])
        sample, fresh = ((emails.y_true[rows], emails.scores[rows]) for rows in parts)
        threshold = SPAM_COSTS.cheapest(*sample).threshold
        seen, unseen = threshold_counts(*sample), threshold_counts(*fresh)
        promised, delivered = (SPAM_COSTS.of(counts.at(threshold)) for counts in (seen, unseen))
        tunings.append(Tuning(seen, unseen, threshold, promised, delivered))
    return tunings


def cost_view(sweep: Sweep, curve: CostCurve, corners: RocCurve, threshold: float) -> Scene:
    m = sweep.at(threshold)
    cost = curve.costs.of(m)
    canvas = Canvas(425)
    charts, bill = canvas.box.rows(316, 74)
    left, right, bill = canvas.stack(*charts.columns(410, 300), bill, heights=(280, SQUARE, 74))

    chart = draw_cost_curve(canvas, left, curve, sweep.axis)
    chart.vertical(threshold)
    chart.marker(threshold, cost)
    label_cost_curve(chart, curve)
    chart.label(threshold, cost, f"yours: {price(cost)}", side="above right")

    roc = draw_hull(canvas, right, sweep, corners, "ROC curve")
    _draw_roc_space(roc, curve, m)
    items = _draw_bill(canvas, bill, m, curve.costs)
    figure = canvas.figure(
        f"Cost curve and ROC hull. {items} {describe_cost_curve(curve)}",
        f"Your threshold costs {price(cost)} per record, and the cheapest choice, "
        f"{policy(curve.best.threshold)}, costs {price(curve.lowest)}.",
    )
    return Scene(
        figure, [along_axis(chart, "threshold", threshold), along_roc(roc, sweep, threshold)]
    )


def _draw_roc_space(chart: Chart, curve: CostCurve, yours: ConfusionMatrix) -> None:
    """With the line of points that would cost the same as the cheapest one."""
    best = curve.best.matrix
    slope = curve.costs.fp_cost * best.negatives / (curve.costs.fn_cost * best.positives)
    fpr = np.clip(best.fpr + (np.array([0, 1]) - best.recall) / slope, 0, 1)
    tpr = best.recall + slope * (fpr - best.fpr)
    chart.line(fpr, tpr, INK, width=1.2)
    chart.marker(best.fpr, best.recall, ACCENT)
    chart.marker(yours.fpr, yours.recall)
    chart.label(best.fpr, best.recall, "cheapest", ACCENT)
    chart.label(yours.fpr, yours.recall, "yours")
    canvas, x, y = chart.canvas, chart.plot.right - 112, chart.plot.bottom - 32
    for down, name, colour in ((y, "hull", HULL_COLOUR), (y + 18, "equal cost", INK)):
        canvas.segments((x, down, x + 22, down), colour, width=1.5)
        canvas.text(x + 28, down, name, colour, size=12, halo=True)


def _draw_bill(canvas: Canvas, box: Box, m: ConfusionMatrix, costs: Costs) -> str:
    """Two bars that share out the total. Returns the same in words."""
    total = costs.of(m) * m.total
    heading = f"Your bill for {plural(m.total, 'record')}: {count(round(total))}"
    rows = draw_title(canvas, box, heading).rows(1, 1, gap=8)
    items = (
        (plural(m.fp, "false alarm"), costs.fp_cost, m.fp * costs.fp_cost, NEGATIVE),
        (plural(m.fn, "miss", "misses"), costs.fn_cost, m.fn * costs.fn_cost, POSITIVE),
    )
    sums = []
    for row, (errors, each, amount, colour) in zip(rows, items, strict=True):
        words, bar = row.columns(240, 90 if canvas.narrow else 480, gap=12)
        sums.append(f"{errors} × {plain(each)} = {count(amount)}")
        canvas.text(words.x, words.centre_y, sums[-1], colour, bold=True, fit=words.width)
        if amount:
            share = bar._replace(width=bar.width * amount / total)
            canvas.rect(share, colour, opacity=0.16, stroke=colour)
    return f"{heading}, from {' and '.join(sums)}."


def optimism_view(size: int, sample: int) -> Scene:
    """One tuning in full, beside the outcome of them all."""
    tunings = _tunings(size)
    one = tunings[sample - 1]
    promised, delivered = np.array([(t.promised, t.delivered) for t in tunings]).T
    canvas = Canvas(390)
    key, charts = canvas.box.rows(18, 340)
    key, left, right = canvas.stack(key, *charts.columns(1, 1), heights=(36, 280, 280))
    second = (key.x, key.y + 29) if canvas.narrow else (key.x + 330, key.y + 9)
    for (x, y), colour, hollow, text in (
        ((key.x, key.y + 9), PROMISED, True, f"promised, on the {size:,} emails used for tuning"),
        (second, DELIVERED, False, "delivered, on all the other emails"),
    ):
        canvas.dots(x + 6, y, colour, hollow=hollow)
        canvas.text(x + 18, y, text, colour, fit=key.width - 12)
    _draw_one_tuning(canvas, left, one, f"Sample {sample}")
    chart = _draw_all_tunings(canvas, right, promised, delivered, sample - 1)
    means = price(promised.mean()), price(delivered.mean())
    figure = canvas.figure(
        f"Sample {sample}, of {size:,} emails, promises a cost of {price(one.promised)} and "
        f"delivers {price(one.delivered)}. The means are {means[0]} and {means[1]}.",
        f"Tuned on {size:,} emails, a threshold promises {means[0]} per email on average and "
        f"delivers {means[1]}; {np.sum(delivered > promised)} of the {len(tunings)} samples "
        "deliver a higher cost than they promised.",
    )
    return Scene(figure, [along_axis(chart, "sample", sample, "Drag the ring to pick a sample.")])


def _draw_one_tuning(canvas: Canvas, box: Box, one: Tuning, title: str) -> None:
    chart = Chart(canvas, box, Axis("Threshold"), COST, title)
    thresholds = sorted({*THRESHOLDS, one.threshold})
    chart.line(thresholds, SPAM_COSTS.along(one.fresh, thresholds), DELIVERED)
    chart.line(thresholds, SPAM_COSTS.along(one.sample, thresholds), PROMISED, dash=DASHES[1])
    chart.line([one.threshold] * 2, [one.promised, one.delivered], INK, width=1.5)
    chart.marker(one.threshold, one.delivered, DELIVERED)
    chart.marker(one.threshold, one.promised, PROMISED, hollow=True)
    chart.label(one.threshold, one.promised, price(one.promised), PROMISED, side="below")
    chart.label(one.threshold, one.delivered, price(one.delivered), DELIVERED, side="above")


def _draw_all_tunings(
    canvas: Canvas, box: Box, promised: np.ndarray, delivered: np.ndarray, shown: int
) -> Chart:
    numbers = np.arange(1, len(promised) + 1)
    across = Axis("Sample", 0, len(numbers) + 1)
    chart = Chart(canvas, box, across, COST, f"All {len(numbers)} samples")
    xs = chart.x(numbers)
    canvas.rect(Box(xs[shown] - 5, chart.plot.y, 10, chart.plot.height), GRID, opacity=0.8)
    canvas.segments((xs, chart.y(promised), xs, chart.y(delivered)), MUTED)
    series = (("delivered", delivered, DELIVERED), ("promised", promised, PROMISED))
    for row, (name, values, colour) in enumerate(series):
        mean = float(values.mean())
        chart.guide([across.low, across.high], [mean] * 2, colour)
        chart.dots(numbers, values, colour, hollow=name == "promised")
        x, y = chart.plot.right - 4, chart.plot.y + 12 + 18 * row
        canvas.text(x, y, f"mean {name}: {price(mean)}", colour, anchor="end", bold=True, halo=True)
    return chart
