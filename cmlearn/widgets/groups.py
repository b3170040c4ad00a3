"""The widget for comparing error rates across groups."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from cmlearn import datasets
from cmlearn.drawing.canvas import Canvas
from cmlearn.drawing.chart import Chart
from cmlearn.drawing.geometry import Box
from cmlearn.drawing.palette import ACCENT, INK, MUTED
from cmlearn.drawing.words import UNDEFINED
from cmlearn.figures.groups import DOT_DROP, Groups, describe_groups, draw_group_rates, panel_height
from cmlearn.metrics import ConfusionMatrix, Ratio, ThresholdCounts, threshold_counts
from cmlearn.widgets.controls import HUNDREDTHS, Slider
from cmlearn.widgets.explorer import Explorer, Region, Scene
from cmlearn.widgets.grips import along_track

CLOSE = 0.02
GAP_HEIGHT = 34
RATES = (ConfusionMatrix.fnr, ConfusionMatrix.fpr, ConfusionMatrix.precision)


def group_explorer() -> Explorer:
    """Give women and men a threshold each, and try to make all their error rates equal.

    It shows model A on the validation records of `datasets.adult` that neither model has seen.
    """
    people = datasets.adult()
    validation = (people.split == "validation") & ~people.in_training_b
    of_women, of_men = (
        threshold_counts(people.y_true[rows], people.scores_a[rows])
        for rows in (validation & (people.sex == sex) for sex in ("Female", "Male"))
    )
    return Explorer(
        lambda **thresholds: gaps_view({"women": of_women, "men": of_men}, thresholds),
        women=Slider("Threshold, women", 0.25, HUNDREDTHS),
        men=Slider("Threshold, men", 0.25, HUNDREDTHS),
    )


def gaps(groups: Groups) -> dict[Ratio, float | None]:
    """How far apart two groups are in each rate; None where either rate is undefined."""
    pairs = {metric: [m.value(metric) for m in groups.values()] for metric in RATES}
    return {
        metric: None if first is None or second is None else abs(first - second)
        for metric, (first, second) in pairs.items()
    }


def gaps_view(counts: Mapping[str, ThresholdCounts], thresholds: Mapping[str, float]) -> Scene:
    groups: Groups = {name.title(): each.at(thresholds[name]) for name, each in counts.items()}
    canvas = Canvas(panel_height(groups) + GAP_HEIGHT + 34)
    rows = [[rate] for rate in RATES] if canvas.narrow else [list(RATES)]
    charts: dict[Ratio, Chart] = {}
    strips: dict[Ratio, Box] = {}
    for box, rates in zip(canvas.stack(*[canvas.box] * len(rows)), rows, strict=True):
        charts |= draw_group_rates(canvas, box.inset(bottom=GAP_HEIGHT + 14), groups, rates)
        strip = box.inset(top=box.height - GAP_HEIGHT)
        strips |= dict.fromkeys(rates, strip)
        canvas.text(
            strip.x, strip.centre_y, "Gap" if canvas.narrow else "Gap between them", bold=True
        )
    apart = gaps(groups)
    closed = [metric for metric, gap in apart.items() if gap is not None and gap <= CLOSE]
    for metric, gap in apart.items():
        plot, is_closed = charts[metric].plot, metric in closed
        badge = strips[metric]._replace(x=plot.x, width=plot.width)
        if is_closed:
            canvas.rect(badge, ACCENT, opacity=0.3, stroke=ACCENT, radius=8)
        else:
            canvas.rect(badge, stroke=MUTED, width=1, radius=8)
        words = _percentage_points(gap) + (": closed" if is_closed else "")
        canvas.text(badge.centre_x, badge.centre_y, words, INK, anchor="middle", bold=True)
    listed = [f"{rate.title.lower()} {_percentage_points(gap)}" for rate, gap in apart.items()]
    figure = canvas.figure(
        f"{describe_groups(groups, RATES)} Gaps: {', '.join(listed)}.",
        f"These thresholds close {len(closed)} of the {len(apart)} gaps to within "
        f"{100 * CLOSE:g} percentage points.",
    )

    def grip(rate: Ratio, row: int, name: str) -> Region:
        chart = charts[rate]
        strip = chart.plot.rows(*[1] * len(counts), gap=0)[row]

        def pixels_of(cuts: Sequence[float]) -> ArrayLike:
            xs = chart.x([rate.of(counts[name].at(cut)) for cut in cuts])
            return xs, np.full_like(xs, strip.centre_y + DOT_DROP)

        hint = "Drag a ringed rate, and its group's threshold follows."
        return along_track(strip, name, thresholds[name], HUNDREDTHS, pixels_of, hint)

    # Precision can rise and fall with the threshold, so it cannot be dragged to one.
    return Scene(figure, [grip(rate, *each) for rate in RATES[:2] for each in enumerate(counts)])


def _percentage_points(gap: float | None) -> str:
    return UNDEFINED if gap is None else f"{100 * gap:.1f} points"
