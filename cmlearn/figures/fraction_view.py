"""A metric as a fraction of the matrix's cells."""

from typing import NamedTuple

from cmlearn.drawing.canvas import Canvas
from cmlearn.drawing.figure import Figure
from cmlearn.drawing.palette import ACCENT, INK, MUTED
from cmlearn.drawing.words import METRIC_NAMES, count, decimal
from cmlearn.figures.geometry import Box
from cmlearn.figures.matrix_panel import OUTCOMES, describe_matrix, draw_cell, draw_matrix
from cmlearn.metrics import ConfusionMatrix

GAP = 16


class Fraction(NamedTuple):
    """The cells to point at. The value itself is the library's, under the name `metric`."""

    title: str
    metric: str
    numerator: tuple[str, ...]
    denominator: tuple[str, ...]
    among: str
    counted: str

    def totals(self, m: ConfusionMatrix) -> list[str]:
        parts = (self.numerator, self.denominator)
        return [count(sum(getattr(m, key) for key in part)) for part in parts]

    def sentence(self, m: ConfusionMatrix) -> str:
        value, (above, below) = m.value(self.metric), self.totals(m)
        if value is None:
            return f"{self.title} is undefined: there are no {self.among} to divide by."
        return (
            f"{self.title} is {decimal(value)}: {above} of the {below} {self.among} {self.counted}."
        )


_ALL = ("tp", "tn", "fp", "fn"), "records"
_FLAGGED = ("tp", "fp"), "flagged records"
_CLEARED = ("tn", "fn"), "cleared records"
_POSITIVES = ("tp", "fn"), "actual positives"
_NEGATIVES = ("tn", "fp"), "actual negatives"
FRACTIONS = {
    metric: Fraction(METRIC_NAMES[metric], metric, numerator, *among, counted)
    for metric, numerator, among, counted in [
        ("accuracy", ("tp", "tn"), _ALL, "got the right prediction"),
        ("precision", ("tp",), _FLAGGED, "proved positive"),
        ("recall", ("tp",), _POSITIVES, "got flagged"),
        ("specificity", ("tn",), _NEGATIVES, "got cleared"),
        ("fpr", ("fp",), _NEGATIVES, "got flagged"),
        ("fnr", ("fn",), _POSITIVES, "got missed"),
        ("npv", ("tn",), _CLEARED, "proved negative"),
        ("prevalence", ("tp", "fn"), _ALL, "proved positive"),
    ]
}
FRACTIONS["sensitivity"] = FRACTIONS["recall"]._replace(title="Sensitivity")
FRACTIONS["ppv"] = FRACTIONS["precision"]._replace(title="PPV")


def fraction_view(m: ConfusionMatrix, fraction: Fraction) -> Figure:
    canvas = Canvas(290)
    left, right = canvas.box.columns(430, 274, gap=36)
    unused = OUTCOMES.keys() - set(fraction.denominator)
    cells = draw_matrix(canvas, left.inset(bottom=2), m, faded=unused)
    for key in fraction.denominator:
        cell, above = cells[key], key in fraction.numerator
        role = "numerator and denominator" if above else "denominator only"
        canvas.text(cell.centre_x, cell.y + 18, role, size=12, anchor="middle")
        if above:
            canvas.rect(cell.inset(1, 1, 1, 1), stroke=OUTCOMES[key].colour, width=3.5, radius=7)
    canvas.rect(
        _around([cells[key] for key in fraction.denominator]), stroke=INK, width=1, radius=12
    )
    draw_fraction(canvas, right, m, fraction)
    formula = " over ".join(map(_sum_of, (fraction.numerator, fraction.denominator)))
    alt = (
        f"{describe_matrix(m)} {fraction.title} is {formula}: {decimal(m.value(fraction.metric))}."
    )
    return canvas.figure(alt, fraction.sentence(m))


def draw_fraction(canvas: Canvas, box: Box, m: ConfusionMatrix, fraction: Fraction) -> None:
    """The cells above and below a line, then the result. It needs 270 by 240 pixels."""
    canvas.text(box.centre_x, box.y + 20, fraction.title, size=16, anchor="middle", bold=True)
    box = box.inset(top=44)
    width = min(96, (box.width + GAP) / len(fraction.denominator) - GAP)
    for keys, top in ((fraction.numerator, box.y), (fraction.denominator, box.y + 72)):
        span = len(keys) * (width + GAP) - GAP
        _draw_sum(canvas, Box(box.centre_x - span / 2, top, span, 52), m, keys)
    canvas.segments(
        box.centre_x - span / 2, box.y + 62, box.centre_x + span / 2, box.y + 62, width=2
    )
    working = "= " + " / ".join(fraction.totals(m))
    result = decimal(m.value(fraction.metric))
    canvas.text(box.centre_x, box.y + 154, working, size=18, anchor="middle", fit=box.width)
    canvas.text(box.centre_x, box.y + 194, result, ACCENT, size=32, anchor="middle", bold=True)


def _draw_sum(canvas: Canvas, box: Box, m: ConfusionMatrix, keys: tuple[str, ...]) -> None:
    for key, chip in zip(keys, box.columns(*[1] * len(keys), gap=GAP), strict=True):
        outcome, x, number = OUTCOMES[key], chip.centre_x, count(getattr(m, key))
        draw_cell(canvas, chip, outcome)
        canvas.text(x, chip.y + 19, number, size=18, anchor="middle", bold=True, fit=chip.width - 4)
        canvas.text(x, chip.y + 39, key.upper(), outcome.colour, size=12, anchor="middle")
        if key != keys[0]:
            canvas.text(chip.x - GAP / 2, chip.centre_y, "+", MUTED, size=16, anchor="middle")


def _around(cells: list[Box]) -> Box:
    x, y = min(cell.x for cell in cells), min(cell.y for cell in cells)
    right, bottom = max(cell.right for cell in cells), max(cell.bottom for cell in cells)
    return Box(x, y, right - x, bottom - y).inset(-4, -4, -4, -4)


def _sum_of(keys: tuple[str, ...]) -> str:
    return " + ".join(map(str.upper, keys))
