"""A ROC curve built by walking down the records from the highest score."""

import numpy as np

from cmlearn.drawing.axis import plain
from cmlearn.drawing.canvas import Canvas
from cmlearn.drawing.chart import Chart, draw_title
from cmlearn.drawing.figure import Figure
from cmlearn.drawing.palette import GRID, INK, MUTED, NEGATIVE, POSITIVE
from cmlearn.drawing.words import count, decimal, plural
from cmlearn.figures.geometry import Box
from cmlearn.figures.ranking_panel import draw_ranking
from cmlearn.figures.roc_panel import label_diagonal, roc_chart
from cmlearn.metrics import ThresholdCounts, roc_of

ROWS_SHOWN = 20
# By whether a score holds any positives, and any negatives.
MOVES = {
    (True, False): ("up", "↑", POSITIVE),
    (False, True): ("right", "→", NEGATIVE),
    (True, True): ("diagonally", "↗", INK),
}


class RocSteps:
    """A step takes in all the records that share the next score."""

    def __init__(self, counts: ThresholdCounts) -> None:
        self.counts = counts
        self.fpr, self.tpr, _ = roc_of(counts)
        self.gains = np.diff(np.column_stack([counts.tp, counts.fp]), axis=0, prepend=0)

    def view(self, step: int) -> Figure:
        canvas = Canvas(424)
        left, right = canvas.box.columns(310, 400, gap=30)
        self._draw_list(canvas, draw_title(canvas, left, "Records, from the highest score"), step)
        chart = roc_chart(canvas, right, "The curve so far")
        self._draw_path(chart, step)
        tp, fp = self.gains[:step].sum(axis=0).tolist()
        fpr, tpr = self.fpr[step], self.tpr[step]
        chart.marker(fpr, tpr)
        label_diagonal(chart)
        found = f"{count(tp)} of {plural(self.counts.positives, 'positive')}"
        alarms = f"{count(fp)} of {plural(self.counts.negatives, 'negative')}"
        chart.label(fpr, tpr, f"FP {count(fp)}, TP {count(tp)}")
        return canvas.figure(
            f"ROC curve after step {step} of {len(self.gains)}: {found} and {alarms} flagged. "
            f"True positive rate {decimal(tpr)}, false positive rate {decimal(fpr)}.",
            f"{self._last_move(step)}: {found} and {alarms} are flagged.",
        )

    def _last_move(self, step: int) -> str:
        if not step:
            return "With the threshold above every score, the curve starts at (0, 0)"
        score, records, (direction, _, _) = self._step(step - 1)
        return (
            f"Lowering the threshold to {score} takes in {records}, so the curve moves {direction}"
        )

    def _step(self, index: int) -> tuple[str, str, tuple[str, str, str]]:
        positives, negatives = self.gains[index].tolist()
        kinds = ((positives, "positive"), (negatives, "negative"))
        records = " and ".join(plural(number, kind) for number, kind in kinds if number)
        score = plain(float(f"{self.counts.thresholds[index]:.6g}"))
        return score, records, MOVES[positives > 0, negatives > 0]

    def _draw_list(self, canvas: Canvas, box: Box, step: int) -> None:
        """A long list scrolls, to keep the current step in view."""
        rows = min(ROWS_SHOWN, len(self.gains))
        first = min(max(step - rows // 2, 0), len(self.gains) - rows)
        for index, y in enumerate(draw_ranking(canvas, box, rows, step - first), start=first):
            score, records, (_, arrow, colour) = self._step(index)
            taken = index < step
            canvas.text(box.x + 74, y, score, INK if taken else MUTED, anchor="end", fit=72)
            canvas.text(box.x + 92, y, records, colour, bold=index == step - 1, fit=box.width - 120)
            if taken:
                canvas.text(box.right - 14, y, arrow, colour, size=14, anchor="middle", bold=True)

    def _draw_path(self, chart: Chart, step: int) -> None:
        chart.line(self.fpr, self.tpr, GRID, width=2.5)
        xs, ys = chart.x(self.fpr), chart.y(self.tpr)
        for kind, (_, _, colour) in MOVES.items():
            at = np.flatnonzero(((self.gains[:step] > 0) == kind).all(axis=1))
            chart.canvas.segments(xs[at], ys[at], xs[at + 1], ys[at + 1], colour, width=3.5)
        if len(self.gains) <= 3 * ROWS_SHOWN:
            chart.dots(self.fpr[:step], self.tpr[:step], INK, radius=2.8)
