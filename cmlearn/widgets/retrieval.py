"""Widgets for precision and recall."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from cmlearn import datasets
from cmlearn.drawing.axis import Axis, plain
from cmlearn.drawing.canvas import Canvas, side_by_side
from cmlearn.drawing.chart import Chart, draw_title
from cmlearn.drawing.geometry import Box
from cmlearn.drawing.palette import INK, MUTED, SERIES
from cmlearn.drawing.words import count, percent, plural
from cmlearn.figures.confusion import CLASS_COLOURS, describe_matrix, draw_matrix
from cmlearn.figures.readouts import Reading, describe_readings, draw_readouts
from cmlearn.figures.sweep import Sweep
from cmlearn.figures.thresholds import draw_ranking
from cmlearn.metrics import ConfusionMatrix, Label, threshold_counts
from cmlearn.widgets.controls import Slider, names_of_classes, own_records, threshold_slider
from cmlearn.widgets.explorer import Explorer, Scene
from cmlearn.widgets.grips import along_axis, down_ranking

QUERY = "jaguar, the animal"
# From the best match down, each with whether it is relevant.
RESULTS = (
    ("Jaguar: habitat and diet", True),
    ("The biggest cat of the Americas", True),
    ("Used Jaguar cars for sale", False),
    ("How jaguars hunt in rivers", True),
    ("Jaguar engine repair guide", False),
    ("Jaguars win in extra time", False),
    ("Jaguar or leopard? Read the spots", True),
    ("Jaguar cubs born at the zoo", True),
    ("The Jaguar electric guitar", False),
    ("Protecting the jaguar's forests", True),
    ("A history of the Jaguar jet", False),
    ("Jaguar dealers near you", False),
    ("Tracking jaguars by camera", True),
    ("Retro games for the Jaguar", False),
    ("Jaguars season tickets", False),
    ("Jaguar print cushions", False),
    ("Panthera onca: a field study", True),
    ("Classic Jaguar owners' club", False),
    ("Hotel Jaguar: book a room", False),
    ("Jaguar spare parts", False),
)

METRICS = (ConfusionMatrix.precision, ConfusionMatrix.recall)


def search_results() -> Explorer:
    """Show more or fewer of a made-up search's results, and follow precision and recall."""
    ranks = range(1, len(RESULTS) + 1)
    counts = threshold_counts([relevant for _, relevant in RESULTS], [-rank for rank in ranks])
    across, stops = Axis("Results shown", 0, len(RESULTS)), range(len(RESULTS) + 1)
    tradeoff = Tradeoff(across, stops, lambda shown: counts.at(-shown))
    return Explorer(
        partial(search_view, tradeoff), shown=Slider("Results shown", 5, stops, play=True)
    )


def precision_recall_tradeoff(
    y_true: ArrayLike | None = None, scores: ArrayLike | None = None, *, pos_label: Label = None
) -> Explorer:
    """Precision and recall against the threshold. With no records it shows a spam filter."""
    records, class_names = own_records(y_true, scores), names_of_classes(pos_label)
    if records is None:
        emails = datasets.spam()
        records, class_names = (emails.y_true, emails.scores), ("wanted", "spam")
    sweep = Sweep(*records, pos_label=pos_label, score_name="Threshold")
    draw = partial(tradeoff_view, Tradeoff(sweep.axis, sweep.stops, sweep.at), class_names)
    return Explorer(draw, threshold=threshold_slider(sweep))


class Tradeoff:
    """Precision and recall along an axis. `at` gives the matrix at any setting on it."""

    def __init__(self, axis: Axis, stops: Sequence[float], at: Callable[[float], ConfusionMatrix]):
        self.axis, self.stops, self.at = axis, stops, at
        self.curves = np.array([[metric(m) for metric in METRICS] for m in map(at, stops)], float).T

    def draw(self, canvas: Canvas, box: Box, setting: float, shown: list[Reading]) -> Chart:
        chart = Chart(canvas, box, self.axis, Axis("Precision and recall"))
        chart.lines(self.stops, self.curves)
        chart.vertical(setting)
        chart.points(setting, [(name, value, colour) for name, value, _, colour in shown])
        return chart


def tradeoff_view(tradeoff: Tradeoff, class_names: tuple[str, str], threshold: float) -> Scene:
    m = tradeoff.at(threshold)
    canvas, left, right = side_by_side(340, 400, 316, gap=24)
    table, meters = right.rows(180, 116, gap=24)
    shown = _readings(m, "flagged records are positive", "positives are flagged")
    chart = tradeoff.draw(canvas, left, threshold, shown)
    draw_matrix(canvas, table, m, class_names)
    draw_readouts(canvas, meters.inset(left=0 if canvas.narrow else 78), shown)
    if m.flagged:
        caption = (
            f"A threshold of {plain(threshold)} catches {percent(m.recall)} of the positives, "
            f"and {percent(m.precision)} of what it flags really is positive."
        )
    else:
        caption = f"A threshold of {plain(threshold)} flags nothing, so precision is undefined."
    alt = f"Precision and recall against the threshold, now {plain(threshold)}."
    figure = canvas.figure(f"{alt} {describe_matrix(m)} {describe_readings(shown)}", caption)
    return Scene(figure, [along_axis(chart, "threshold", threshold)])


def search_view(tradeoff: Tradeoff, shown: int) -> Scene:
    m = tradeoff.at(shown)
    canvas, left, right = side_by_side(424, 330, 380, gap=30)
    results = draw_title(canvas, left, f"Made-up results for “{QUERY}”")
    _draw_results(canvas, results, shown)
    curves, meters = right.rows(280, 112, gap=12)
    rates = _readings(m, "results shown are relevant", "relevant results are shown")
    chart = tradeoff.draw(canvas, curves, shown, rates)
    draw_readouts(canvas, meters.inset(left=54, right=12), rates)
    if not shown:
        caption = "With nothing shown, recall is 0 and precision is undefined."
    elif RESULTS[shown - 1][1]:
        trend = "starts at 1" if shown == 1 else "rises" if m.fp else "stays at 1"
        caption = f"Result {shown} is relevant, so recall rises and precision {trend}."
    else:
        caption = f"Result {shown} is not relevant, so precision falls and recall stays as it was."
    alt = f"{plural(shown, 'result')} of {len(RESULTS)} shown, {count(m.tp)} of them relevant."
    figure = canvas.figure(f"{alt} {describe_readings(rates)}", caption)
    cut = down_ranking(results, "shown", shown)
    return Scene(figure, [cut, along_axis(chart, "shown", shown, cut.hint)])


def _readings(m: ConfusionMatrix, *notes: str) -> list[Reading]:
    shares = (" of ".join(map(count, m.fraction(ratio))) for ratio in METRICS)
    return [
        Reading(ratio.title, ratio(m), f"{share} {note}", colour)
        for ratio, share, note, colour in zip(METRICS, shares, notes, SERIES, strict=False)
    ]


def _draw_results(canvas: Canvas, box: Box, shown: int) -> None:
    middles = draw_ranking(canvas, box, len(RESULTS), shown)
    fit = box.width - 54 if canvas.narrow else None
    for rank, (y, (title, relevant)) in enumerate(zip(middles, RESULTS, strict=True), start=1):
        colour = CLASS_COLOURS[relevant]
        canvas.text(box.x + 20, y, str(rank), MUTED, size=12, anchor="end")
        canvas.dots(box.x + 34, y, colour, hollow=relevant != (rank <= shown))
        canvas.text(box.x + 48, y, title, INK if rank <= shown else MUTED, fit=fit)
        if relevant and canvas.narrow:
            canvas.text(box.right - 6, y, "✓", colour, anchor="end", bold=True)
        elif relevant:
            canvas.text(box.right - 6, y, "relevant", colour, size=12, anchor="end", bold=True)
