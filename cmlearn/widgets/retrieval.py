"""Widgets for precision and recall."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from cmlearn import datasets
from cmlearn.drawing.axis import Axis, plain
from cmlearn.drawing.canvas import Canvas, Figure
from cmlearn.drawing.chart import Chart, draw_title
from cmlearn.drawing.geometry import Box
from cmlearn.drawing.palette import DASHES, INK, MUTED, SERIES
from cmlearn.drawing.words import count, percent, plural
from cmlearn.figures.confusion import CLASS_COLOURS, describe_matrix, draw_matrix
from cmlearn.figures.readouts import Reading, describe_readings, draw_readouts
from cmlearn.figures.sweep import Sweep
from cmlearn.figures.thresholds import draw_ranking
from cmlearn.metrics import ConfusionMatrix, Label, threshold_counts
from cmlearn.widgets.controls import Slider, names_of_classes, own_records, threshold_slider
from cmlearn.widgets.explorer import Explorer

QUERY = "jaguar, the animal"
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
    matrices = {float(shown): counts.at(-shown) for shown in (0, *ranks)}
    tradeoff = Tradeoff.of(Axis("Results shown", 0, len(RESULTS)), matrices)
    return Explorer(
        lambda shown: search_view(QUERY, RESULTS, tradeoff, matrices[shown]),
        shown=Slider("Results shown", 5, range(len(RESULTS) + 1)),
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
    matrices = {stop: sweep.at(stop) for stop in sweep.stops}
    tradeoff = Tradeoff.of(sweep.axis, matrices)
    return Explorer(
        lambda threshold: tradeoff_view(tradeoff, threshold, sweep.at(threshold), class_names),
        threshold=threshold_slider(sweep),
    )


class Tradeoff(NamedTuple):
    """A row of precisions and a row of recalls, at settings along an axis. NaN is 0/0."""

    axis: Axis
    settings: Sequence[float]
    values: np.ndarray

    @classmethod
    def of(cls, axis: Axis, matrices: dict[float, ConfusionMatrix]) -> Self:
        values = [[metric(m) for m in matrices.values()] for metric in METRICS]
        return cls(axis, list(matrices), np.array(values, dtype=float))


def tradeoff_view(
    tradeoff: Tradeoff, threshold: float, m: ConfusionMatrix, class_names: tuple[str, str]
) -> Figure:
    canvas = Canvas(340)
    left, right = canvas.box.columns(400, 316, gap=24)
    table, meters = right.rows(180, 116, gap=24)
    _draw_curves(canvas, left, tradeoff, threshold, m)
    draw_matrix(canvas, table, m, class_names)
    shown = _readings(m, "flagged records are positive", "positives are flagged")
    draw_readouts(canvas, meters.inset(left=78), shown)
    if m.flagged:
        caption = (
            f"A threshold of {plain(threshold)} catches {percent(m.recall)} of the positives, "
            f"and {percent(m.precision)} of what it flags really is positive."
        )
    else:
        caption = f"A threshold of {plain(threshold)} flags nothing, so precision is undefined."
    alt = f"Precision and recall against the threshold, now {plain(threshold)}."
    return canvas.figure(f"{alt} {describe_matrix(m)} {describe_readings(shown)}", caption)


def search_view(
    query: str, results: Sequence[tuple[str, bool]], tradeoff: Tradeoff, m: ConfusionMatrix
) -> Figure:
    """`results` are titles from the best match down, each with whether it is relevant."""
    canvas, shown = Canvas(424), int(m.flagged)
    left, right = canvas.box.columns(330, 380, gap=30)
    _draw_results(
        canvas, draw_title(canvas, left, f"Made-up results for “{query}”"), results, shown
    )
    curves, meters = right.rows(280, 112, gap=12)
    _draw_curves(canvas, curves, tradeoff, shown, m)
    rates = _readings(m, "results shown are relevant", "relevant results are shown")
    draw_readouts(canvas, meters.inset(left=54, right=12), rates)
    if not shown:
        caption = "With nothing shown, recall is 0 and precision is undefined."
    elif results[shown - 1][1]:
        rises = "rises" if m.fp or shown == 1 else "stays at 1"
        caption = f"Result {shown} is relevant, so recall rises"
        caption += f" and precision {rises}." if shown > 1 else " and precision starts at 1."
    else:
        caption = f"Result {shown} is not relevant, so precision falls and recall stays as it was."
    alt = f"{plural(shown, 'result')} of {len(results)} shown, {count(m.tp)} of them relevant."
    return canvas.figure(f"{alt} {describe_readings(rates)}", caption)


def _readings(m: ConfusionMatrix, *notes: str) -> list[Reading]:
    return [
        Reading(
            ratio.title, ratio(m), f"{count(m.tp)} of {count(m.fraction(ratio).of)} {note}", colour
        )
        for ratio, note, colour in zip(METRICS, notes, SERIES, strict=False)
    ]


def _draw_curves(
    canvas: Canvas, box: Box, tradeoff: Tradeoff, setting: float, m: ConfusionMatrix
) -> None:
    chart = Chart(canvas, box, tradeoff.axis, Axis("Precision and recall"))
    for values, colour, dash in zip(tradeoff.values, SERIES, DASHES, strict=False):
        chart.line(tradeoff.settings, values, colour, dash=dash)
    chart.vertical(setting)
    colours = zip(METRICS, SERIES, strict=False)
    chart.points(setting, [(metric.title, metric(m), colour) for metric, colour in colours])


def _draw_results(
    canvas: Canvas, box: Box, results: Sequence[tuple[str, bool]], shown: int
) -> None:
    middles = draw_ranking(canvas, box, len(results), shown)
    for rank, (y, (title, relevant)) in enumerate(zip(middles, results, strict=True), start=1):
        colour = CLASS_COLOURS[relevant]
        canvas.text(box.x + 20, y, str(rank), MUTED, size=12, anchor="end")
        canvas.dots(box.x + 34, y, colour, hollow=relevant != (rank <= shown))
        canvas.text(box.x + 48, y, title, INK if rank <= shown else MUTED)
        if relevant:
            canvas.text(box.right - 6, y, "relevant", colour, size=12, anchor="end", bold=True)
