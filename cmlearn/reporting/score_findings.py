"""Findings about scores: how they rank the records, and whether they are probabilities."""

from collections.abc import Iterator, Mapping

from cmlearn.drawing.words import decimal, percent, plural
from cmlearn.figures.calibration import BINS
from cmlearn.figures.costs import policy
from cmlearn.metrics import calibration_curve, wilson_interval
from cmlearn.reporting.estimates import Estimate
from cmlearn.reporting.evaluation import Scored, TwoClasses
from cmlearn.reporting.findings import Finding

NOTABLE_GAP = 0.05  # Between a bin's mean score and its share of positives.
FEWEST_SURPRISES = 5  # Wilson's interval is too narrow for a bin of a few records.
FLATTERING_GAP = 0.3  # Between ROC AUC and average precision.


def on_scores(evaluation: TwoClasses, estimates: Mapping[str, Estimate]) -> Iterator[Finding]:
    if not (scored := evaluation.scored):
        return
    yield from _on_ranking(estimates["roc_auc"], estimates["average_precision"])
    if len(scored.sweep.counts.thresholds) == 2:
        detail = (
            "They look like predicted labels. Give the scores behind them for a real ROC curve."
        )
        yield Finding("bad", "The scores take only two values.", detail, "05-roc")
    elif scored.are_probabilities:
        yield _on_calibration(scored)
    else:
        detail = "Some lie outside 0 to 1, so calibration is left out."
        if evaluation.threshold is not None and not evaluation.threshold_was_given:
            detail += (
                f" The counts are for {policy(evaluation.threshold)}, which flags about as many "
                "records as are positive. Set your own if you have one."
            )
        yield Finding("plain", "The scores are not probabilities.", detail, "08-calibration")


def _on_ranking(auc: Estimate, precision: Estimate) -> Iterator[Finding]:
    assert auc.value is not None and precision.value is not None
    low, high = auc.interval or (auc.value, auc.value)
    stated = f"A positive outscores a negative in {percent(auc.value)} of pairs (ROC AUC)"
    if high < 0.5:
        detail = f"{stated}. Check which class is positive, and that a high score stands for it."
        yield Finding("bad", "The scores point the wrong way.", detail, "05-roc")
    elif low <= 0.5:
        detail = f"{stated}, which these records cannot tell from the 50% of guessing."
        yield Finding("bad", "The scores may be no better than guessing.", detail, "05-roc")
    elif auc.value == 1:
        detail = "Check that the model never saw these records, and that no input gives the answer."
        yield Finding("plain", "The scores part the classes perfectly.", detail, "12-audit")
    else:
        detail = f"{stated}, where guessing gets 50%."
        yield Finding("good", "The scores rank better than guessing.", detail, "05-roc")
        if auc.value > 0.8 and auc.value - precision.value > FLATTERING_GAP:
            detail = (
                f"It is {decimal(auc.value)}, but average precision is {decimal(precision.value)}: "
                f"only {percent(precision.baseline)} of the records are positive."
            )
            yield Finding("bad", "ROC AUC flatters this model.", detail, "06-imbalance")


def _on_calibration(scored: Scored) -> Finding:
    curve = calibration_curve(*scored.records, n_bins=BINS)
    misses = []
    for size, score, seen in zip(
        curve.counts.tolist(), curve.prob_pred, curve.prob_true, strict=True
    ):
        # One of ten bins would often stray by luck, so each gets a tenth of the usual leeway.
        low, high = wilson_interval(round(seen * size), size, 1 - 0.05 / BINS)
        notable = min(NOTABLE_GAP, max(score, seen) / 2)
        gap = abs(score - seen)
        if not low <= score <= high and gap > notable and size * gap >= FEWEST_SURPRISES:
            misses.append((size * gap, size, score, seen))
    if not misses:
        detail = "In no band of scores does the share of positives clearly differ from the score."
        return Finding(
            "plain", "Nothing shows the probabilities to be off.", detail, "08-calibration"
        )
    _, size, score, seen = max(misses)
    detail = (
        f"Of {plural(size, 'record')} scored about {percent(score)}, {percent(seen)} are positive."
    )
    return Finding("bad", "The scores cannot be taken at face value.", detail, "08-calibration")
