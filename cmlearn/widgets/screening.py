"""Widgets for what a test's result means, given how common the condition is."""

from collections.abc import Iterable

import ipywidgets

from cmlearn.drawing.figure import Figure
from cmlearn.drawing.words import percent
from cmlearn.figures.screening_view import RAREST, people_view, predictive_values_view
from cmlearn.metrics import ConfusionMatrix, number
from cmlearn.widgets.controls import stops_slider
from cmlearn.widgets.explorer import Explorer

POPULATION = 1000
PREVALENCES = (
    *(RAREST, 0.002, 0.003, 0.005, 0.01, 0.015, 0.02, 0.03, 0.04),
    *(twentieths / 20 for twentieths in range(1, 20)),
)
RATES = (*(hundredths / 100 for hundredths in range(101)), 0.995, 0.999)


def thousand_people(
    prevalence: float = 0.01, sensitivity: float = 0.9, specificity: float = 0.91
) -> Explorer:
    """Test 1,000 people, and see who is among those with a positive result."""

    def draw(prevalence: float, **test: float) -> Figure:
        sick = round(POPULATION * prevalence)
        m = ConfusionMatrix.from_rates(prevalence=sick / POPULATION, total=POPULATION, **test)
        tp, tn = round(m.tp), round(m.tn)
        return people_view(ConfusionMatrix(tp=tp, fp=POPULATION - sick - tn, fn=sick - tp, tn=tn))

    return Explorer(draw, **_sliders(prevalence, sensitivity, specificity, (0, *PREVALENCES, 1)))


def ppv_curve() -> Explorer:
    """PPV and NPV at every prevalence, for a test of your choosing."""
    return Explorer(predictive_values_view, **_sliders(0.01, 0.9, 0.91, PREVALENCES))


def _sliders(
    prevalence: float, sensitivity: float, specificity: float, prevalences: Iterable[float]
) -> dict[str, ipywidgets.SelectionSlider]:
    return {
        name: stops_slider(name.title(), number(value, name, 0, 1), stops, percent)
        for name, value, stops in (
            ("sensitivity", sensitivity, RATES),
            ("specificity", specificity, RATES),
            ("prevalence", prevalence, prevalences),
        )
    }
