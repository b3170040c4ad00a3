"""The numbers in lesson 10's prose and explanations."""

import re

import numpy as np
import pytest
from scipy import stats

import cmlearn as cm
from cmlearn.metrics import coverage, standard_error, wald_interval, z_score
from tests.lessons.notebooks import assert_prose_says

LESSON = "10-uncertainty"


def test_intervals():
    emails = cm.datasets.spam()
    batches = ((emails.scores >= 0.5) == emails.y_true)[:1000].reshape(10, 100).mean(axis=1)
    assert batches.std() == pytest.approx(standard_error(90, 100), abs=0.01)
    z = z_score(0.95)
    assert_prose_says(
        LESSON,
        f"They run from {batches.min()} to {batches.max()}.",
        f"0.9 × 0.1 / 100, which is {standard_error(90, 100):.2f}",
        f"within {z:.2f} standard errors",
        f"it gives 0.90 ± {wald_interval(90, 100).high - 0.9:.2f}",
        "which means {:.2f} to {:.2f}".format(*wald_interval(90, 100)),
        f"Coverage falls to {coverage(wald_interval, 0.98, 20):.0%}",
        f"as low as {cm.wilson_interval(20, 20).low:.2f}",
        f"plausibly {0.9977 - 0.0006:.4f} to {0.9977 + 0.0006:.4f}",
        f"twice as wide: {0.9977 - z * 0.0006:.4f} to {0.9977 + z * 0.0006:.4f}",
    )


def test_what_the_coverage_widget_is_said_to_show():
    widget = cm.widgets.interval_coverage()
    for positives in (100, 200, 500, 1000):
        widget.controls["positives"].value = positives
        assert re.search("missed by [23] of", widget.figure.caption)
        assert coverage(wald_interval, 0.7, positives) == pytest.approx(0.95, abs=0.01)
    assert coverage(cm.wilson_interval, 0.98, 20) > 0.93


def test_a_second_estimate_lands_in_the_first_interval_five_times_in_six():
    assert 2 * stats.norm.cdf(z_score(0.95) / np.sqrt(2)) - 1 == pytest.approx(5 / 6, abs=0.005)


def test_the_two_filters():
    emails = cm.datasets.spam()
    labels, old, new = emails.y_true[:400], emails.scores[:400] >= 0.5, emails.forest_scores[:400]
    new = new >= 0.5
    old_right, new_right = np.sum(old == labels), np.sum(new == labels)
    assert cm.wilson_interval(old_right, 400).high > cm.wilson_interval(new_right, 400).low
    wins, losses, p = cm.mcnemar(labels, new, old)
    low, high = cm.bootstrap_difference(cm.accuracy, labels, new, old, resamples=500)
    assert_prose_says(
        LESSON,
        f"it gets {new_right} right, and the old one gets {old_right}",
        f"so the p-value is 2/32, about {cm.mcnemar([1] * 5, [1] * 5, [0] * 5).p_value:.2f}",
        f"wins {wins} to {losses}",
        f"about {10_000 * p:.0f} times in 10,000",
        f"between {100 * low:.3g} and {100 * high:.3g} percentage points",
        f"the new one {wins} times and the old one {losses} times",
        f"McNemar's p is {p:.4f}",
        f"the gain at {100 * low:.3g} to {100 * high:.3g} percentage points",
    )


def test_the_abalone():
    snails = cm.datasets.abalone()
    records = snails.y_true, snails.scores
    ap = cm.bootstrap_interval(cm.average_precision, *records, resamples=1000)
    low, high = cm.auc_interval(*records)
    comparison = cm.compare_auc(*records, snails.forest_scores)
    assert 0 < -comparison.interval.low < comparison.interval.high
    assert_prose_says(
        LESSON,
        f"The estimate is {ap.estimate:.2f}, but anything from {ap.low:.2f} to {ap.high:.2f}",
        f"{len(snails):,} snails, yet only {snails.y_true.sum()} are old",
        f"The AUC of {comparison.auc_a:.2f} could well be {low:.2f} or {high:.2f}",
        f"a {comparison.p_value:.0%} chance",
    )
