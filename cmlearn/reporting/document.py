"""A finished report, and its forms: text, data, a notebook's output and a standalone page."""

import math
import textwrap
from collections.abc import Collection, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from cmlearn.drawing.words import percent, plural
from cmlearn.figures.confusion import CLASS_NAMES
from cmlearn.figures.costs import policy
from cmlearn.metrics import ConfusionMatrix, Matrix, Metric, MulticlassMatrix
from cmlearn.pages import render
from cmlearn.reporting import sections
from cmlearn.reporting.comparison import Comparison
from cmlearn.reporting.estimates import estimate, share, why_withheld
from cmlearn.reporting.evaluation import Evaluation, TwoClasses, WrongRecord
from cmlearn.reporting.findings import Finding, find
from cmlearn.tables.writing import printable

HEADLINE_METRICS = ("accuracy", "precision", "recall", "roc_auc", "macro_f1")
_RATES = [getattr(ConfusionMatrix, name) for name in ("precision", "recall", "f1", "fpr", "fnr")]
_RATE_KEYS = {"selection_rate": ConfusionMatrix.flagged_share} | {r.name: r for r in _RATES}

_wrap = partial(textwrap.fill, width=88)


class Report:
    def __init__(
        self,
        evaluation: Evaluation,
        title: str = "Your predictions",
        notes: Sequence[str] = (),
        row_numbers: Sequence[int] | None = None,
        comparison: Comparison | None = None,
    ) -> None:
        """`notes` are sentences about how the records were read, and `row_numbers` a file's."""
        self._evaluation, self._title, self._notes = evaluation, title, notes
        self._comparison = comparison
        self._mistakes: list[WrongRecord] = getattr(evaluation, "confident_mistakes", [])
        self._introduction = " ".join([_summary(evaluation), *notes])
        self._estimates = estimate(evaluation)
        self.matrix: Matrix = evaluation if isinstance(evaluation, Matrix) else evaluation.matrix
        self._numbering = "Position" if row_numbers is None else "Row"
        self._rows = range(int(self.matrix.total)) if row_numbers is None else row_numbers

    @cached_property
    def findings(self) -> list[Finding]:
        """What the numbers mean here: the verdict on two models, then warnings, then the rest."""
        found = sorted(find(self._evaluation, self._estimates), key=lambda f: f.tone != "bad")
        if self._mistakes:
            first = f"{self._numbering.lower()} {self._rows[self._mistakes[0].position]}"
            detail = f"Wrong labels are often among them. The list begins with {first}."
            found.append(
                Finding("plain", "Look at its most confident mistakes.", detail, "12-audit")
            )
        return [self._comparison.finding, *found] if self._comparison else found

    def to_dict(self) -> dict[str, Any]:
        """The numbers and findings, as strict JSON allows them: None for 0/0, and no infinity."""
        evaluation, estimates = self._evaluation, self._estimates.values()
        withheld = [e.name for e in estimates if e.is_withheld]
        data = _two_classes(evaluation) if isinstance(evaluation, TwoClasses) else _many(evaluation)
        if self._comparison:
            data["comparison"] = self._comparison.to_dict()
        if hasattr(evaluation, "confident_mistakes"):
            data["confident_mistakes"] = [
                {
                    "row": self._rows[n],
                    "actual": str(actual),
                    "predicted": str(given),
                    "score": _finite(score),
                }
                for n, actual, given, score in self._mistakes
            ]
        return {
            "n": self.matrix.total,
            **{e.name: e.value for e in estimates},
            **data,
            "intervals": {e.name: list(e.interval) for e in estimates if e.interval},
            "withheld": dict.fromkeys(withheld, why_withheld(self.matrix)),
            "baselines": {e.name: e.baseline for e in estimates if e.baseline is not None},
            "findings": [{"text": f.text, "lesson": f.lesson} for f in self.findings],
            "notes": list(self._notes),
        }

    def save(self, path: str | Path) -> None:
        """Write the report as one HTML file that needs nothing else."""
        Path(path).write_text(self._render("page.html"), encoding="utf-8", errors="replace")

    def _repr_html_(self) -> str:
        return self._render("output.html")

    def __repr__(self) -> str:
        tables = [sections.metrics_table(self._estimates), *(s.table for s in self._sections)]
        blocks = [_wrap(self._introduction), str(self.matrix), *(t.text() for t in tables if t)]
        for finding in self.findings:
            text = f"{'!' if finding.tone == 'bad' else '-'} {finding.text} ({finding.reference})"
            blocks.append(_wrap(text, subsequent_indent="  "))
        return "\n".join(printable(line).rstrip() for line in "\n\n".join(blocks).split("\n"))

    @cached_property
    def _sections(self) -> list[sections.Section]:
        found = list(sections.further_sections(self._evaluation))
        if self._comparison:
            found.insert(0, sections.Section("The two models", table=self._comparison.table))
        if self._mistakes:
            found.append(sections.mistakes_section(self._mistakes, self._numbering, self._rows))
        return found

    def _render(self, template: str) -> str:
        return render(
            "cmlearn.reporting",
            template,
            title=self._title,
            introduction=self._introduction,
            headlines=[e for e in self._estimates.values() if e.name in HEADLINE_METRICS],
            findings=self.findings,
            matrix=sections.matrix_section(self._evaluation),
            metrics=sections.metrics_table(self._estimates),
            meanings=[each.meaning for each in self._estimates.values()],
            sections=self._sections,
        )


def _summary(evaluation: Evaluation) -> str:
    if isinstance(evaluation, MulticlassMatrix):
        return f"{plural(evaluation.total, 'record')} in {len(evaluation.labels):,} classes."
    m, names, threshold = evaluation.matrix, evaluation.class_names, evaluation.threshold
    records, part = plural(m.total, "record"), percent(m.prevalence)
    named = "" if names == CLASS_NAMES else f" (“{names[1]}”)"
    counted = "the predicted labels" if threshold is None else policy(threshold)
    return f"{records}, of which {part} are positive{named}. The counts are for {counted}."


def _cells(m: ConfusionMatrix, with_intervals: Collection[Metric] = ()) -> dict[str, Any]:
    data: dict[str, Any] = {"tp": m.tp, "fp": m.fp, "fn": m.fn, "tn": m.tn}
    data |= {key: rate(m) for key, rate in _RATE_KEYS.items()}
    if shares := {key: share(m, r) for key, r in _RATE_KEYS.items() if r in with_intervals}:
        data["intervals"] = {key: list(e.interval) for key, e in shares.items() if e.interval}
    return data


def _finite(threshold: float | None) -> float | None:
    return threshold if threshold is not None and math.isfinite(threshold) else None


def _two_classes(evaluation: TwoClasses) -> dict[str, Any]:
    m = evaluation.matrix
    data = {"prevalence": m.prevalence, "threshold": _finite(evaluation.threshold), **_cells(m)}
    if points := evaluation.operating_points:
        data["thresholds"] = [{"threshold": _finite(t), **_cells(each)} for t, each in points]
    if costs := evaluation.costs:
        data["cost"] = {"per_record": costs.of(m), "baseline": evaluation.cost_baseline[0]}
        if best := evaluation.cheapest:
            data["cost"].update(best_threshold=_finite(best.threshold), best=costs.of(best.matrix))
    if groups := evaluation.groups.items():
        rates = sections.GROUP_RATES.values()
        data["groups"] = {str(name): {"n": g.total, **_cells(g, rates)} for name, g in groups}
    return data


def _many(m: MulticlassMatrix) -> dict[str, Any]:
    rates = sections.CLASS_RATES.values()
    return {
        "labels": list(map(str, m.labels)),
        "matrix": m.counts.tolist(),
        "classes": {str(label): _cells(m.one_vs_rest(label), rates) for label in m.labels},
    }
