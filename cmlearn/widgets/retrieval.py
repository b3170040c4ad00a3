"""Widgets for precision and recall."""

from dataclasses import replace

from numpy.typing import ArrayLike

from cmlearn import datasets
from cmlearn.drawing.axis import Axis
from cmlearn.figures.sweep import Sweep
from cmlearn.figures.tradeoff_view import Tradeoff, search_view, tradeoff_view
from cmlearn.metrics import Label, threshold_counts
from cmlearn.widgets.controls import slider
from cmlearn.widgets.explorer import Explorer
from cmlearn.widgets.scored import names_of_classes, own_records, threshold_slider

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


def search_results() -> Explorer:
    """Show more or fewer of a made-up search's results, and follow precision and recall."""
    ranks = range(1, len(RESULTS) + 1)
    counts = threshold_counts([relevant for _, relevant in RESULTS], [-rank for rank in ranks])
    matrices = {float(shown): counts.at(-shown) for shown in (0, *ranks)}
    tradeoff = Tradeoff.of(Axis("Results shown", 0, len(RESULTS)), matrices)
    return Explorer(
        lambda shown: search_view(QUERY, RESULTS, tradeoff, matrices[shown]),
        shown=slider("Results shown", 5, 0, len(RESULTS)),
    )


def precision_recall_tradeoff(
    y_true: ArrayLike | None = None, scores: ArrayLike | None = None, *, pos_label: Label = None
) -> Explorer:
    """Precision and recall against the threshold. With no records it shows a spam filter."""
    records, class_names = own_records(y_true, scores), names_of_classes(pos_label)
    if records is None:
        emails = datasets.spam()
        records, class_names = (emails.y_true, emails.scores), ("wanted", "spam")
    sweep = Sweep(*records, pos_label=pos_label)
    matrices = {stop: sweep.at(stop) for stop in sweep.stops}
    tradeoff = Tradeoff.of(replace(sweep.axis, label="Threshold"), matrices)
    return Explorer(
        lambda threshold: tradeoff_view(tradeoff, threshold, sweep.at(threshold), class_names),
        threshold=threshold_slider(sweep),
    )
