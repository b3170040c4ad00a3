"""A finished report, and its forms: text, data, a notebook's output and a standalone page."""

import textwrap
from functools import cached_property
from pathlib import Path
from typing import Any

from cmlearn.drawing.words import percent, plural
from cmlearn.figures.confusion import CLASS_NAMES
from cmlearn.figures.costs import policy
from cmlearn.metrics import Matrix, MulticlassMatrix
from cmlearn.pages import render
from cmlearn.reporting import findings, sections
from cmlearn.reporting.data import as_data
from cmlearn.reporting.estimates import MEANINGS, NAMES, estimate
from cmlearn.reporting.evaluation import Evaluation
from cmlearn.reporting.findings import Finding
from cmlearn.reporting.score_findings import on_scores
from cmlearn.tables.writing import printable

TEXT_WIDTH = 88
HEADLINE_METRICS = ("accuracy", "precision", "recall", "roc_auc", "macro_f1")


class Report:
    def __init__(self, evaluation: Evaluation, title: str = "Your predictions") -> None:
        self._evaluation, self._title = evaluation, title
        self._estimates = estimate(evaluation)
        self.matrix: Matrix = evaluation if isinstance(evaluation, Matrix) else evaluation.matrix

    @cached_property
    def findings(self) -> list[Finding]:
        """What the numbers mean here, warnings first."""
        evaluation, sizes = self._evaluation, list(self.matrix.actual_totals)
        if isinstance(evaluation, MulticlassMatrix):
            names, found = evaluation.labels, [*findings.on_classes(evaluation)]
        else:
            names = CLASS_NAMES
            found = [
                *findings.on_mistakes(evaluation.matrix),
                *on_scores(evaluation, self._estimates),
                *findings.on_costs(evaluation),
                *findings.on_groups(evaluation.groups),
                *findings.on_sample_size(evaluation.matrix),
            ]
        accuracy = findings.on_accuracy(self._estimates["accuracy"], names[sizes.index(max(sizes))])
        return sorted([accuracy, *found], key=lambda finding: finding.tone != "bad")

    def to_dict(self) -> dict[str, Any]:
        """The numbers and findings, ready for `json.dumps`."""
        said = [{"text": f"{f.headline} {f.detail}", "lesson": f.lesson} for f in self.findings]
        return as_data(self._evaluation, self._estimates) | {"findings": said}

    def save(self, path: str | Path) -> None:
        """Write the report as one HTML file that needs nothing else."""
        Path(path).write_text(self._render("page.html"), encoding="utf-8", errors="replace")

    def _repr_html_(self) -> str:
        return self._render("output.html")

    def __repr__(self) -> str:
        tables = [sections.metrics_table(self._estimates), *(s.table for s in self._sections)]
        blocks = [self._introduction, str(self.matrix), *(t.text() for t in tables if t)]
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
        evaluation, records = self._evaluation, plural(self.matrix.total, "record")
        if isinstance(evaluation, MulticlassMatrix):
            return f"{records} in {plural(len(evaluation.labels), 'class', 'classes')}."
        named = "" if evaluation.class_names == CLASS_NAMES else f" (“{evaluation.class_names[1]}”)"
        cut = evaluation.threshold
        counted = "the predicted labels" if cut is None else policy(cut)
        share = percent(evaluation.matrix.prevalence)
        return f"{records}, of which {share} are positive{named}. The counts are for {counted}."

    def _render(self, template: str) -> str:
        return render(
            "cmlearn.reporting",
            template,
            title=self._title,
            introduction=self._introduction,
            headlines=[(NAMES[k], e) for k, e in self._estimates.items() if k in HEADLINE_METRICS],
            span=sections.span,
            findings=self.findings,
            matrix=sections.matrix_section(self._evaluation),
            metrics=sections.metrics_table(self._estimates),
            meanings=[MEANINGS[key] for key in self._estimates],
            sections=self._sections,
        )
