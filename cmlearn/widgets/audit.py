"""The widget for comparing error rates across groups."""

from cmlearn import datasets
from cmlearn.drawing.figure import Figure
from cmlearn.figures.group_thresholds import group_gaps
from cmlearn.metrics import threshold_counts
from cmlearn.widgets.controls import decimal_slider
from cmlearn.widgets.explorer import Explorer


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

    def draw(women: float, men: float) -> Figure:
        return group_gaps({"Women": of_women.at(women), "Men": of_men.at(men)})

    return Explorer(
        draw,
        women=decimal_slider("Threshold, women", 0.25),
        men=decimal_slider("Threshold, men", 0.25),
    )
