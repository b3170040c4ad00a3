"""Two models on the same records. Pairing cancels the luck that they share."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cmlearn import metrics
from cmlearn.drawing.words import decimal
from cmlearn.metrics import Array, Interval, TextTable
from cmlearn.reporting.estimates import FEWEST_RECORDS, places
from cmlearn.reporting.evaluation import Evaluation, Scored, TwoClasses
from cmlearn.reporting.findings import Finding

CANNOT_TELL = "these records cannot tell"


class Difference(NamedTuple):
    """`interval` is for `first - second`, and is None where there are too few records for one."""

    name: str
    title: str
    first: float
    second: float
    interval: Interval | None
    higher_is_better: bool = True

    @property
    def winner(self) -> int | None:
        """0 for the first model, 1 for the second, or None if the gap could be luck."""
        if not self.interval or self.interval.low <= 0 <= self.interval.high:
            return None
        return 0 if (self.interval.low > 0) == self.higher_is_better else 1

    def written(self, number: float) -> str:
        return decimal(number, min(places(self.first, self.second), 6))

    @property
    def span(self) -> str:
        return " to ".join(map(self.written, self.interval)) if self.interval else "withheld"


class Comparison(NamedTuple):
    """The verdict rests on the first difference alone: among many, one would stand out by luck."""

    names: tuple[str, str]
    differences: list[Difference]

    def better(self, difference: Difference) -> str:
        return CANNOT_TELL if difference.winner is None else self.names[difference.winner]

    @property
    def finding(self) -> Finding:
        main, (a, b) = self.differences[0], self.names
        doing = "ranks the records better" if main.name == "roc_auc" else "is more accurate"
        first, second = main.written(main.first), main.written(main.second)
        detail = f"{main.title} is {first} for {a} and {second} for {b}."
        if main.interval:
            detail += f" The 95% interval for the difference is {main.span}."
        else:
            detail += (
                f" An interval for the difference needs {FEWEST_RECORDS} records of each class."
            )
        if main.winner is None:
            headline = f"These records cannot tell which model {doing}."
            return Finding(
                "plain",
                headline,
                f"{detail} That does not show them to be equal.",
                "10-uncertainty",
            )
        return Finding(
            "good", f"Of the two, {self.better(main)} {doing}.", detail, "10-uncertainty"
        )

    @property
    def table(self) -> TextTable:
        cells = [
            [*map(d.written, (d.first, d.second, d.first - d.second)), d.span, self.better(d)]
            for d in self.differences
        ]
        columns = [*self.names, "Difference", "95% interval", "Better"]
        return TextTable([d.title for d in self.differences], columns, cells, "Metric")

    def to_dict(self) -> dict[str, object]:
        by_metric = {
            d.name: {"values": [d.first, d.second], "difference": d.first - d.second}
            | {"interval": d.interval and list(d.interval), "better": self.better(d)}
            for d in self.differences
        }
        return {"models": list(self.names), "verdict": self.finding.headline, **by_metric}


def compare_scores(
    evaluation: Evaluation,
    scores: ArrayLike,
    names: tuple[str, str],
    place: Callable[[int], str] = "compare[{}]".format,
) -> Comparison:
    if not (isinstance(evaluation, TwoClasses) and evaluation.scored):
        raise ValueError("Scores are compared for two classes. For more, compare predicted labels.")
    ours, (positive, _) = evaluation.scored, evaluation.scored.records
    rival = Scored(positive, scores, place)
    if not evaluation.threshold_was_given:
        rival.refuse_slips(choosing_threshold=True)
    enough = min(evaluation.matrix.actual_totals) >= FEWEST_RECORDS
    both = ours.scores, rival.scores
    interval = metrics.auc_difference_interval(positive, *both) if enough else None
    a, b = (metrics.roc_auc(positive, each) for each in both)
    differences = [Difference("roc_auc", "ROC AUC", a, b, interval)]
    if ours.are_probabilities and rival.are_probabilities:
        differences += _of_forecasts(positive, both, evaluation.threshold, enough)
    return Comparison(names, differences)


def compare_labels(y_true: ArrayLike, *y_preds: ArrayLike, names: tuple[str, str]) -> Comparison:
    records = [metrics.read_predicted(y_true, each) for each in y_preds]
    a, b = (
        r.actual.positions_in(r.classes) == r.predicted.positions_in(r.classes) for r in records
    )
    return Comparison(
        names, [_of_means("accuracy", "Accuracy", a, b, 1, len(a) >= 2 * FEWEST_RECORDS)]
    )


def _of_forecasts(
    positive: Array, both: tuple[Array, Array], threshold: float | None, enough: bool
) -> Iterator[Difference]:
    if threshold is not None:
        a, b = ((scores >= threshold) == positive for scores in both)
        yield _of_means("accuracy", "Accuracy", a, b, 1, enough)
    for name, title, loss in (
        ("brier_score", "Brier score", metrics.squared_gaps),
        ("log_loss", "Log loss", metrics.surprises),
    ):
        a, b, other_a, other_b = (
            loss(y, s.astype(float)) for y in (positive, ~positive) for s in both
        )
        # The widest gap that any of these records would show, whichever its class.
        widest = max(np.abs(a - b).max(), np.abs(other_a - other_b).max())
        yield _of_means(name, title, a, b, float(widest), enough)._replace(higher_is_better=False)


def _of_means(name: str, title: str, a: Array, b: Array, widest: float, enough: bool) -> Difference:
    low, high = metrics.mean_interval(widest + a - b.astype(float), 2 * widest)
    interval = Interval(low - widest, high - widest) if enough else None
    return Difference(name, title, float(a.mean()), float(b.mean()), interval)
