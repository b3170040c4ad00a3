"""The report's tables and figures."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from cmlearn.drawing.canvas import Figure
from cmlearn.drawing.words import count, decimal
from cmlearn.figures.calibration import reliability
from cmlearn.figures.confusion import matrix
from cmlearn.figures.costs import (
    cost_figure,
    policy,
    price,
)
from cmlearn.figures.curves import pr, roc
from cmlearn.figures.groups import RATES, error_rates_by_group
from cmlearn.figures.multiclass import class_matrix
from cmlearn.figures.readouts import METRIC_NAMES
from cmlearn.figures.thresholds import threshold_view
from cmlearn.metrics import ConfusionMatrix, CostCurve, Label, MulticlassMatrix, TextTable
from cmlearn.reporting.estimates import NAMES, Estimate, share
from cmlearn.reporting.evaluation import Evaluation, TwoClasses


class Section(NamedTuple):
    heading: str
    figure: Figure | None = None
    table: TextTable | None = None


def span(estimate: Estimate) -> str:
    return " to ".join(map(decimal, estimate.interval)) if estimate.interval else ""


def metrics_table(estimates: Mapping[str, Estimate]) -> TextTable:
    cells = [
        [decimal(each.value), span(each), "" if each.baseline is None else decimal(each.baseline)]
        for each in estimates.values()
    ]
    return TextTable(
        [NAMES[key] for key in estimates], ["Value", "95% interval", "No model"], cells, "Metric"
    )


def matrix_section(evaluation: Evaluation) -> Section:
    if isinstance(evaluation, MulticlassMatrix):
        return Section("Confusion matrix", class_matrix(evaluation))
    names, scored, threshold = evaluation.class_names, evaluation.scored, evaluation.threshold
    if scored and threshold is not None:
        return Section(
            "Confusion matrix and ROC curve", threshold_view(scored.sweep, threshold, names)
        )
    return Section("Confusion matrix", matrix(evaluation.matrix, names))


def further_sections(evaluation: Evaluation) -> Iterator[Section]:
    if isinstance(evaluation, MulticlassMatrix):
        classes = {label: evaluation.one_vs_rest(label) for label in evaluation.labels}
        yield Section(
            "Class by class", table=_rates(classes, "Class", "positives", "precision", "recall")
        )
        return
    if scored := evaluation.scored:
        if evaluation.threshold is None:
            yield Section("ROC curve", roc({"Scores": scored.records}))
        yield Section("Precision-recall curve", pr(*scored.records))
        yield Section("Other thresholds", table=_thresholds(evaluation))
        if scored.are_probabilities:
            yield Section("Calibration", reliability({"Scores": scored.records}))
        if evaluation.costs and evaluation.cheapest:
            curve = CostCurve(scored.sweep.counts, evaluation.costs, evaluation.cheapest)
            yield Section("Costs", cost_figure(curve))
    if groups := evaluation.groups:
        yield Section(
            "Groups", error_rates_by_group(groups), _rates(groups, "Group", "total", *RATES)
        )


def _rates(
    matrices: Mapping[Label, ConfusionMatrix], corner: str, size: str, *names: str
) -> TextTable:
    def cell(estimate: Estimate) -> str:
        return decimal(estimate.value) + (f" ({span(estimate)})" if estimate.interval else "")

    cells = [
        [count(getattr(m, size)), *(cell(share(m, name)) for name in names)]
        for m in matrices.values()
    ]
    columns = ["Records", *(METRIC_NAMES[name] for name in names)]
    return TextTable(list(map(str, matrices)), columns, cells, corner)


def _thresholds(evaluation: TwoClasses) -> TextTable:
    costs, best = evaluation.costs, evaluation.cheapest
    marks = {best.threshold: " (cheapest)"} if best else {}
    if evaluation.threshold is not None:
        marks[evaluation.threshold] = " (in use)"
    rows, cells = [], []
    for threshold, m in evaluation.operating_points:
        rows.append(policy(threshold).removeprefix("threshold ") + marks.get(threshold, ""))
        rates = (decimal(m.value(name)) for name in ("precision", "recall", "f1"))
        cells.append(
            [*map(count, (m.flagged, m.fp, m.fn)), *rates, *([price(costs.of(m))] if costs else [])]
        )
    columns = ["Flagged", "False alarms", "Misses", "Precision", "Recall", "F1"]
    return TextTable(rows, columns + ["Cost"] * bool(costs), cells, "Threshold")
