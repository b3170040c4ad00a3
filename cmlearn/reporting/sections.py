"""The report's tables and figures."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from cmlearn.drawing.canvas import Figure
from cmlearn.drawing.words import count, decimal
from cmlearn.figures.calibration import reliability
from cmlearn.figures.confusion import matrix
from cmlearn.figures.costs import cost_figure, policy
from cmlearn.figures.curves import pr, roc
from cmlearn.figures.groups import error_rates_by_group
from cmlearn.figures.multiclass import class_matrix
from cmlearn.figures.thresholds import threshold_view
from cmlearn.metrics import ConfusionMatrix, CostCurve, Label, Metric, MulticlassMatrix, TextTable
from cmlearn.reporting.estimates import Estimate, places, share
from cmlearn.reporting.evaluation import Evaluation, TwoClasses, WrongRecord

CLASS_RATES = {"Precision": ConfusionMatrix.precision, "Recall": ConfusionMatrix.recall}
GROUP_RATES = {
    "Selection rate": ConfusionMatrix.flagged_share,
    **{r.title: r for r in (ConfusionMatrix.fnr, ConfusionMatrix.fpr, ConfusionMatrix.precision)},
}


class Section(NamedTuple):
    heading: str
    figure: Figure | None = None
    table: TextTable | None = None


def metrics_table(estimates: Mapping[str, Estimate]) -> TextTable:
    def cells(each: Estimate) -> list[str]:
        baseline = "" if each.baseline is None else each.written(each.baseline)
        return [each.written(each.value), "withheld" if each.is_withheld else each.span, baseline]

    rows = {each.title: cells(each) for each in estimates.values()}
    return TextTable([*rows], ["Value", "95% interval", "No model"], [*rows.values()], "Metric")


def matrix_section(evaluation: Evaluation) -> Section:
    if isinstance(evaluation, MulticlassMatrix):
        return Section("Confusion matrix", class_matrix(evaluation))
    names, scored, threshold = evaluation.class_names, evaluation.scored, evaluation.threshold
    if scored and threshold is not None:
        figure = threshold_view(scored.sweep, threshold, names)
        return Section("Confusion matrix and ROC curve", figure)
    return Section("Confusion matrix", matrix(evaluation.matrix, names))


def further_sections(evaluation: Evaluation) -> Iterator[Section]:
    if isinstance(evaluation, MulticlassMatrix):
        classes = {label: evaluation.one_vs_rest(label) for label in evaluation.labels}
        sizes = evaluation.actual_totals
        yield Section("Class by class", table=_rates("Class", classes, sizes, CLASS_RATES))
        return
    if scored := evaluation.scored:
        if evaluation.threshold is None:
            yield Section("ROC curve", roc({"Scores": scored.records}))
        yield Section("Precision-recall curve", pr(*scored.records))
        yield Section("Other thresholds", table=_thresholds(evaluation))
        if scored.are_probabilities:
            yield Section("Calibration", reliability({"Scores": scored.records}))
        if evaluation.costs and evaluation.cheapest:
            curve = CostCurve(scored.counts, evaluation.costs, evaluation.cheapest)
            yield Section("Costs", cost_figure(curve))
    if groups := evaluation.groups:
        table = _rates("Group", groups, [m.total for m in groups.values()], GROUP_RATES)
        yield Section("Groups", error_rates_by_group(groups), table)


def mistakes_section(mistakes: Sequence[WrongRecord], corner: str, rows: Sequence[int]) -> Section:
    cells = [[str(each.actual), str(each.predicted), f"{each.score:.6g}"] for each in mistakes]
    names = [str(rows[each.position]) for each in mistakes]
    table = TextTable(names, ["Label", "Predicted", "Score"], cells, corner)
    return Section("The most confident mistakes", table=table)


def _rates(
    corner: str,
    matrices: Mapping[Label, ConfusionMatrix],
    sizes: list[float],
    rates: Mapping[str, Metric],
) -> TextTable:
    def cell(each: Estimate) -> str:
        return each.written(each.value) + (f" ({each.span})" if each.interval else "")

    cells = [
        [count(size), *(cell(share(m, rate)) for rate in rates.values())]
        for size, m in zip(sizes, matrices.values(), strict=True)
    ]
    return TextTable(list(map(str, matrices)), ["Records", *rates], cells, corner)


def _thresholds(evaluation: TwoClasses) -> TextTable:
    costs, best, points = evaluation.costs, evaluation.cheapest, evaluation.operating_points
    rates = ConfusionMatrix.precision, ConfusionMatrix.recall, ConfusionMatrix.f1
    prices = [costs.of(m) for _, m in points] if costs else []
    digits = places(*sorted(prices)[:2])
    rows, cells = [], []
    for threshold, m in points:
        marks = ["in use"] * (threshold == evaluation.threshold)
        marks += ["cheapest"] * bool(best and m == best.matrix)
        mark = f" ({', '.join(marks)})" if marks else ""
        rows.append(policy(threshold).removeprefix("threshold ") + mark)
        numbers = [*map(count, (m.flagged, m.fp, m.fn)), *(decimal(rate(m)) for rate in rates)]
        cells.append([*numbers, decimal(costs.of(m), digits)] if costs else numbers)
    columns = ["Flagged", "False alarms", "Misses", *(rate.title for rate in rates)]
    return TextTable(rows, columns + ["Cost"] * bool(costs), cells, "Threshold")
