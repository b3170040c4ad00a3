"""The numbers in lesson 14's prose and explanations."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import cohen_kappa_score

import cmlearn as cm
from cmlearn.widgets.noisy_labels import against_labels
from tests.lessons.notebooks import assert_prose_says

LESSON = "14-noisy-labels"
REVIEWS = cm.datasets.reviews()
FIRST, SECOND = REVIEWS.votes[:, :2].T


def test_agreement():
    assert np.mean(FIRST == SECOND) == pytest.approx(7 / 8, abs=0.005)
    for kappa in (cohen_kappa_score(FIRST, SECOND), cm.fleiss_kappa(REVIEWS.votes)):
        assert kappa == pytest.approx(3 / 4, abs=0.03)
    by_hand = cm.ConfusionMatrix(tp=25, fn=15, fp=5, tn=55)
    assert (by_hand.positives, by_hand.flagged, by_hand.accuracy) == (40, 30, 0.8)
    assert_prose_says(
        LESSON,
        f"the ratings for {len(REVIEWS):,}",
        f"They agree on {np.mean(FIRST == SECOND):.1%}",
        f"chance is 0.12 + 0.42 = {0.4 * 0.3 + 0.6 * 0.7:.2f}",
        f"(1 − 0.54) = {by_hand.kappa:.2f}. They have come {by_hand.kappa:.0%}",
    )


def test_the_ceiling():
    for metric in (cm.accuracy, cm.precision, cm.recall, cm.f1, cm.roc_auc):
        assert metric(FIRST, REVIEWS.y_true) == pytest.approx(0.91, abs=0.01)
    rare = against_labels(1, 0.05, 0.05)
    assert rare.recall == pytest.approx(0.5)
    assert against_labels(0.9, 0.05, 0.1).recall > against_labels(1, 0.05, 0.1).recall
    assert_prose_says(
        LESSON,
        "about 0.91 on everything",
        f"{10_000 * rare.tp:.0f} positives keep their label, and {10_000 * rare.fn:.0f} of the",
    )


def test_votes():
    one, five, nine = (
        np.sum((REVIEWS.votes[:, :raters].mean(axis=1) > 0.5) != REVIEWS.y_true)
        for raters in (1, 5, 9)
    )
    assert one - five > 0.9 * (one - nine)
    assert_prose_says(
        LESSON,
        f"wrong only {stats.binom.sf(1, 3, 0.1):.1%} of the time",
        f"on {one} of our 1,200",
        f"falls from {one} to {nine}",
        f"wrong on about {1200 * stats.binom.sf(4, 9, one / 1200):.0f} of the 1,200",
    )


def test_the_judge():
    check = cm.confusion_matrix(REVIEWS.y_true[:200], REVIEWS.judge[:200])
    passed = REVIEWS.judge[200:].sum()
    corrected = cm.corrected_prevalence(passed, 1000, check)
    assert_prose_says(
        LESSON,
        f"only {passed / 1000:.0%} of the sentences are praise",
        f"finds only {check.recall:.0%} of the praise",
        f"still pass {check.fpr:.0%} of them",
        f"({passed / 1000} − {check.fpr:.2f}) / ({check.recall:.2f} − {check.fpr:.2f}), or about "
        f"{corrected.estimate:.2f}",
        "The first interval, {:.2f} to {:.2f}".format(*cm.wilson_interval(passed, 1000)),
        f"the panel's {REVIEWS.y_true[200:].mean():.2f}",
        "The second, {:.2f} to {:.2f}".format(*corrected),
        "a narrower interval, {:.2f} to {:.2f}".format(*cm.wilson_interval(check.positives, 200)),
        f"called {passed / 1000:.1%} of them",
        f"sensitivity was {check.recall:.2f} and its specificity {check.specificity:.2f}",
        "is {:.0%}, with a 95% interval of {:.0%} to {:.0%}".format(corrected.estimate, *corrected),
    )


def test_only_more_checks_narrow_the_interval():
    def width(judged, checks):
        judge = cm.ConfusionMatrix(tp=45 * checks, fn=5 * checks, fp=10 * checks, tn=40 * checks)
        low, high = cm.corrected_prevalence(judged * 6 // 10, judged, judge)
        return high - low

    assert width(220_000, 1) > 0.99 * width(20_000, 1)
    assert width(20_000, 5) / width(20_000, 1) == pytest.approx(0.5, abs=0.1)
