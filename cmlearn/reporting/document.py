"""A finished report, and its forms: text, data, a notebook's output and a standalone page."""

import math
import textwrap
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from cmlearn.drawing.words import percent, plural
from cmlearn.figures.confusion import CLASS_NAMES
from cmlearn.figures.costs import policy
from cmlearn.metrics import ConfusionMatrix, Matrix, Metric, MulticlassMatrix
from cmlearn.pages import render
from cmlearn.reporting import sections
from cmlearn.reporting.estimates import estimate, share, why_withheld
from cmlearn.reporting.evaluation import Evaluation, TwoClasses
from cmlearn.reporting.findings import Finding, find
from cmlearn.tables.writing import printable

TEXT_WIDTH = 88
HEADLINE_METRICS = ("accuracy", "precision", "recall", "roc_auc", "macro_f1")


class Report:
    def __init__(
        self, evaluation: Evaluation, title: str = "Your predictions", notes: Sequence[str] = ()
    ) -> None:
        """`notes` are sentences about how the records were read."""
        self._evaluation, self._title, self._notes = evaluation, title, notes
        self._estimates = estimate(evaluation)
        self.matrix: Matrix = evaluation if isinstance(evaluation, Matrix) else evaluation.matrix

    @cached_property
    def findings(self) -> list[Finding]:
        """What the numbers mean here, warnings first."""
        return sorted(find(self._evaluation, self._estimates), key=lambda f: f.tone != "bad")

    def to_dict(self) -> dict[str, Any]:
        """The numbers and findings, as strict JSON allows them: None for 0/0, and no infinity."""
        evaluation, estimates = self._evaluation, self._estimates.values()
        return {
            "n": self.matrix.total,
            **{e.name: e.value for e in estimates},
            **(
                _two_classes(evaluation)
                if isinstance(evaluation, TwoClasses)
                else _many(evaluation)
            ),
            "intervals": {e.name: list(e.interval) for e in estimates if e.interval},
            "withheld": {
                e.name: why_withheld(self.matrix)
                for e in estimates
                if e.value is not None and not e.interval
            },
            "baselines": {e.name: e.baseline for e in estimates if e.baseline is not None},
            "findings": [
                {"text": f"{f.headline} {f.detail}", "lesson": f.lesson} for f in self.findings
            ],
            "notes": list(self._notes),
        }

    def save(self, path: str | Path) -> None:
        """Write the report as one HTML file that needs nothing else."""
        Path(path).write_text(self._render("page.html"), encoding="utf-8", errors="replace")

    def _repr_html_(self) -> str:
        return self._render("output.html")

    def __repr__(self) -> str:
        tables = [sections.metrics_table(self._estimates), *(s.table for s in self._sections)]
        blocks = [
            textwrap.fill(self._introduction, TEXT_WIDTH),
            str(self.matrix),
            *(t.text() for t in tables if t),
        ]
        for finding in self.findings:
            text = f"{finding.headline} {finding.detail} ({finding.reference})"
            sign = "! " if finding.tone == "bad" else "- "
            blocks.append(
                textwrap.fill(text, TEXT_WIDTH, initial_indent=sign, subsequent_indent="  ")
            )
        return "\n".join(printable(line).rstrip() for line in "\n\n".join(blocks).split("\n"))

    @cached_property
    def _sections(self) -> list[sections.Section]:
        return list(sections.further_sections(self._evaluation))

    @property
    def _introduction(self) -> str:
        return " ".join([self._summary, *self._notes])

    @property
    def _summary(self) -> str:
        evaluation, records = self._evaluation, plural(self.matrix.total, "record")
        if isinstance(evaluation, MulticlassMatrix):
            return f"{records} in {plural(len(evaluation.labels), 'class', 'classes')}."
        named = "" if evaluation.class_names == CLASS_NAMES else f" (“{evaluation.class_names[1]}”)"
        cut = evaluation.threshold
        counted = "the predicted labels" if cut is None else policy(cut)
        part = percent(evaluation.matrix.prevalence)
        return f"{records}, of which {part} are positive{named}. The counts are for {counted}."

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


_RATE_KEYS = {
    "selection_rate": ConfusionMatrix.flagged_share,
    **{
        name: getattr(ConfusionMatrix, name) for name in ("precision", "recall", "f1", "fpr", "fnr")
    },
}


def _cells(m: ConfusionMatrix, with_intervals: Iterable[Metric] = ()) -> dict[str, Any]:
    data: dict[str, Any] = {"tp": m.tp, "fp": m.fp, "fn": m.fn, "tn": m.tn}
    data |= {key: rate(m) for key, rate in _RATE_KEYS.items()}
    intervals = {
        k: share(m, rate).interval for k, rate in _RATE_KEYS.items() if rate in with_intervals
    }
    if intervals:
        data["intervals"] = {key: list(interval) for key, interval in intervals.items() if interval}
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
    if groups := evaluation.groups:
        rates = sections.GROUP_RATES.values()
        data["groups"] = {
            str(name): {"n": g.total, **_cells(g, rates)} for name, g in groups.items()
        }
    return data


def _many(m: MulticlassMatrix) -> dict[str, Any]:
    rates = sections.CLASS_RATES.values()
    return {
        "labels": list(map(str, m.labels)),
        "matrix": m.counts.tolist(),
        "classes": {str(label): _cells(m.one_vs_rest(label), rates) for label in m.labels},
    }
