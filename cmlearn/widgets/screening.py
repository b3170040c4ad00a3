"""Widgets for what a test's result means, given how common the condition is."""

import math
from collections.abc import Iterable

import numpy as np

from cmlearn.drawing.axis import Axis
from cmlearn.drawing.canvas import Canvas, room, side_by_side
from cmlearn.drawing.chart import Chart
from cmlearn.drawing.geometry import Box
from cmlearn.drawing.palette import SERIES
from cmlearn.drawing.words import count, percent, plural
from cmlearn.figures.confusion import OUTCOMES, PEOPLE, describe_matrix, draw_matrix
from cmlearn.figures.readouts import Reading, describe_readings, draw_readouts
from cmlearn.metrics import ConfusionMatrix, number
from cmlearn.widgets.controls import Slider
from cmlearn.widgets.explorer import Explorer, Scene
from cmlearn.widgets.grips import along_axis, through_dots

PPV, NPV = ConfusionMatrix.precision, ConfusionMatrix.npv
PEOPLE_IN_A_ROW = 40
RAREST = 0.001
# Even on a logarithmic axis, and closer together where the NPV plunges.
CURVE_PREVALENCES = [*np.geomspace(RAREST, 0.6, 40).tolist(), *np.linspace(0.65, 1, 12).tolist()]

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
    sliders = _sliders(prevalence, sensitivity, specificity, (0, *PREVALENCES, 1))
    sliders["prevalence"].play = True
    return Explorer(people_view, **sliders)


def ppv_curve() -> Explorer:
    """PPV and NPV at every prevalence, for a test of your choosing."""
    return Explorer(predictive_values_view, **_sliders(0.01, 0.9, 0.91, PREVALENCES))


def _sliders(
    prevalence: float, sensitivity: float, specificity: float, prevalences: Iterable[float]
) -> dict[str, Slider]:
    return {
        name: Slider(name.title(), number(value, name, 0, 1), stops, percent=True)
        for name, value, stops in (
            ("sensitivity", sensitivity, RATES),
            ("specificity", specificity, RATES),
            ("prevalence", prevalence, prevalences),
        )
    }


def whole_people(prevalence: float, **test: float) -> ConfusionMatrix:
    sick = round(POPULATION * prevalence)
    expected = ConfusionMatrix.from_rates(prevalence=sick / POPULATION, total=POPULATION, **test)
    tp, tn = round(expected.tp), round(expected.tn)
    return ConfusionMatrix(tp=tp, fp=POPULATION - sick - tn, fn=sick - tp, tn=tn)


def people_view(prevalence: float, sensitivity: float, specificity: float) -> Scene:
    """A dot for each of a thousand whole people, grouped by their test's result."""

    def tested(specificity: float) -> ConfusionMatrix:
        return whole_people(prevalence, sensitivity=sensitivity, specificity=specificity)

    m = tested(specificity)
    canvas, left, right = side_by_side(356, 416, 300, gap=24, stacked=(92 + 0.65 * room(), None))
    rest = _draw_group(canvas, left, m, "positive", ("tp", "fp"))
    _draw_group(canvas, rest, m, "negative", ("fn", "tn"))
    table, meters = right.rows(190, 120, gap=26)
    draw_matrix(canvas, table, m, PEOPLE)
    shown = _readings(
        m,
        f"{count(m.tp)} of {count(m.flagged)} who test positive are sick",
        f"{count(m.tn)} of {count(m.cleared)} who test negative are healthy",
    )
    draw_readouts(canvas, meters.inset(left=0 if canvas.narrow else 60), shown)
    caption = "Nobody tests positive, so the PPV is undefined."
    if m.flagged:
        caption = (
            f"Counting whole people, {count(m.tp)} of the {count(m.flagged)} with a positive test "
            f"{'is' if m.tp == 1 else 'are'} sick: a positive result is right "
            f"{percent(m.precision)} of the time."
        )
    people = plural(m.total, "person", "people")
    figure = canvas.figure(f"{people}. {describe_matrix(m)} {describe_readings(shown)}", caption)
    last_positive = through_dots(
        _under_heading(canvas, left),
        PEOPLE_IN_A_ROW,
        "specificity",
        specificity,
        RATES,
        lambda rate: tested(rate).flagged,
        "Drag the ring to make more or fewer healthy people test positive.",
    )
    return Scene(figure, [last_positive])


def predictive_values_view(prevalence: float, sensitivity: float, specificity: float) -> Scene:
    """PPV and NPV against prevalence, with one prevalence marked."""
    test = {"sensitivity": sensitivity, "specificity": specificity}
    m, *curve = (
        ConfusionMatrix.from_rates(prevalence=p, **test) for p in [prevalence, *CURVE_PREVALENCES]
    )
    canvas, left, right = side_by_side(340, 490, 220, gap=30, stacked=(300, 120))
    scale = "log scale" if canvas.narrow else "each step is ten times the last"
    across = Axis(f"Prevalence ({scale})", RAREST, format=percent, log=True)
    chart = Chart(canvas, left.inset(right=6), across, Axis("Chance that the result is right"))
    chart.lines(CURVE_PREVALENCES, np.array([(PPV(each), NPV(each)) for each in curve], float).T)
    chart.vertical(prevalence)
    notes = "Chance of being sick, if positive", "Chance of being healthy, if negative"
    shown = _readings(m, *notes)
    chart.points(prevalence, [(reading.name, reading.value, reading.colour) for reading in shown])
    draw_readouts(canvas, right.inset(top=0 if canvas.narrow else 70), shown)
    claims = [
        f"no result is {result}"
        if value is None
        else f"{percent(value)} of {result} results are right"
        for result, (_, value, *_) in zip(("positive", "negative"), shown, strict=True)
    ]
    figure = canvas.figure(
        f"PPV and NPV against prevalence, for sensitivity {percent(sensitivity)} and specificity "
        f"{percent(specificity)}. At prevalence {percent(prevalence)}: {describe_readings(shown)}",
        f"Where {percent(prevalence)} of people are sick, {' and '.join(claims)}.",
    )
    return Scene(figure, [along_axis(chart, "prevalence", prevalence)])


def _readings(m: ConfusionMatrix, ppv_note: str, npv_note: str) -> list[Reading]:
    return [
        Reading("PPV", PPV(m), ppv_note, SERIES[0]),
        Reading("NPV", NPV(m), npv_note, SERIES[1]),
    ]


def _under_heading(canvas: Canvas, box: Box) -> Box:
    return box.inset(top=40 if canvas.narrow else 22)


def _draw_group(
    canvas: Canvas, box: Box, m: ConfusionMatrix, result: str, keys: tuple[str, str]
) -> Box:
    """Draw the people with one result, and give back the room under them."""
    sizes = [int(getattr(m, key)) for key in keys]
    canvas.text(box.x, box.y + 9, f"Test {result}: {count(sum(sizes))}", size=14, bold=True)
    # On a narrow screen the key has a line of its own, and the dots are smaller.
    drop, places, radius = (18, (5, 115), 3.2) if canvas.narrow else (0, (200, 310), 4.1)
    xs, ys = _under_heading(canvas, box).grid(sum(sizes), PEOPLE_IN_A_ROW)
    box = box.inset(top=drop)
    parts = (slice(sizes[0]), slice(sizes[0], None))
    for key, size, part, x in zip(keys, sizes, parts, np.add(box.x, places), strict=True):
        outcome = OUTCOMES[key]
        # One more dot stands beside the count, as its key. The true negatives recede.
        across, down = np.append(xs[part], x), np.append(ys[part], box.y + 9)
        opacity = 0.5 if key == "tn" else 1
        canvas.dots(
            across, down, outcome.colour, radius=radius, hollow=outcome.wrong, opacity=opacity
        )
        name = f"{count(size)} {PEOPLE[outcome.actual]}"
        canvas.text(x + 10, box.y + 9, name, outcome.colour, bold=True)
    rows = math.ceil(sum(sizes) / PEOPLE_IN_A_ROW)
    return box.inset(top=40 + rows * box.width / PEOPLE_IN_A_ROW)
