"""The numbers in lesson 6's prose."""

import numpy as np
from sklearn.linear_model import LogisticRegression

import cmlearn as cm
from cmlearn.widgets.imbalance import RIVALS, _traffic
from tests.lessons.notebooks import assert_prose_says

LESSON = "06-imbalance"


def rivals(prevalence):
    return [
        cm.ConfusionMatrix.from_rates(prevalence=prevalence, sensitivity=found, specificity=cleared)
        for found, cleared in RIVALS.values()
    ]


def test_the_paradox():
    percentages = range(2, 51, 2)
    for percentage in percentages:
        lazy, _, detector = rivals(percentage / 100)
        for name in ("balanced_accuracy", "kappa", "mcc"):
            assert detector.value(name) > (lazy.value(name) or 0)
    wins = [p for p in percentages if rivals(p / 100)[0].accuracy > rivals(p / 100)[2].accuracy]
    lazy, _, detector = rivals(0.02)
    assert_prose_says(
        LESSON,
        f"detector that is {detector.accuracy:.0%} accurate",
        f"catches {detector.recall:.0%} of fraud and flags {detector.fpr:.0%}",
        f"Once fraud is down to {max(wins)}%",
        f"2% of payments, her line scores {lazy.accuracy:.0%}",
    )


def test_the_worked_examples():
    m = cm.ConfusionMatrix(tp=25, fp=10, fn=5, tn=60)
    chance = cm.random_baseline([1] * 30 + [0] * 70, rate=m.flagged / m.total).accuracy
    eager = cm.ConfusionMatrix(tp=90, fp=9, fn=1, tn=0)
    assert round(3 * m.kappa) == 2
    assert np.isclose(m.kappa, (m.accuracy - chance) / (1 - chance))
    assert np.isclose(
        cm.average_precision([1, 0, 1, 0, 1], [0.9, 0.8, 0.6, 0.6, 0.2]), (1 + 0.5 + 0.6) / 3
    )
    assert_prose_says(
        LESSON,
        f"It flags {m.flagged / m.total:.0%} of the emails, and {m.prevalence:.0%} are spam",
        f"Kappa is ({m.accuracy} − {chance:.2f}) / (1 − {chance:.2f})",
        f"{eager.positives} of {eager.total} records are positive",
        f"√({eager.flagged} × {eager.cleared} × {eager.positives} × {eager.negatives})",
        f"F1 says {eager.f1:.2f} and the MCC says −{-eager.mcc:.2f}",
    )


def test_the_snails():
    snails = cm.datasets.abalone()
    y_true, scores = snails.y_true, snails.scores
    m, low = (cm.confusion_at(y_true, scores, threshold) for threshold in (0.5, 0.05))
    keep = (y_true == 1) | (np.random.default_rng(0).random(len(snails)) < 1 / 40)
    kept = y_true[keep], scores[keep]
    thinned = cm.confusion_at(*kept, 0.05)
    weighted = cm.confusion_at(*kept, 0.05, sample_weight=np.where(kept[0] == 1, 1, 40))
    assert abs(cm.roc_auc(*kept) - cm.roc_auc(y_true, scores)) < 0.02
    assert round(5 * (1 - low.precision)) == 4
    assert_prose_says(
        LESSON,
        f"{m.positives} of the {m.total:,} snails are old, a prevalence of {m.prevalence:.1%}",
        f"flagged at random, about {m.prevalence:.1%} are old",
        f"{m.accuracy:.1%} is barely above the {cm.majority_baseline(y_true).accuracy:.1%}",
        f"Ours gets {m.balanced_accuracy:.3f}, because it finds only {m.tp} of the {m.positives}",
        f"{low.fpr:.0%} of a large class is {low.fp} false alarms, against {low.tp} real finds",
        f"from {cm.average_precision(y_true, scores):.2f} to {cm.average_precision(*kept):.2f}",
        f"Weights bring {thinned.precision:.2f} down to {weighted.precision:.2f}, "
        f"near the real {low.precision:.2f}",
        f"rests on the {thinned.fp} false alarms",
    )


def test_the_intrusions():
    rare = _traffic(0.001)
    m = cm.ConfusionMatrix.from_rates(
        prevalence=0.001, sensitivity=0.95, specificity=0.95, total=100_000
    )
    assert_prose_says(
        LESSON,
        f"AP is {rare.average_precision:.2f} although AUC is still {rare.auc:.2f}",
        f"catch {m.tp:.0f} of the {m.positives:.0f} attacks and raise about {m.fp:,.0f} false "
        f"alarms, a precision of about {m.precision:.0%}",
        f"some {m.precision / m.prevalence:.0f} times the {m.prevalence:.1%}",
        f"about {round(m.fp / m.tp, -1):.0f} false alerts",
    )


def test_a_useful_detector_can_be_less_accurate_than_doing_nothing():
    lazy, _, detector = rivals(0.02)
    assert detector.recall > 0.5
    assert detector.accuracy < lazy.accuracy


def test_training_on_one_negative_in_forty_overstates_the_odds_about_forty_times():
    random = np.random.default_rng(0)
    y_true = random.random(100_000) < 0.025
    size = random.normal(y_true)[:, None]
    keep = y_true | (random.random(len(y_true)) < 1 / 40)
    thinned, whole = (
        LogisticRegression().fit(size[rows], y_true[rows]).decision_function(size)
        for rows in (keep, slice(None))
    )
    times = np.exp(np.mean(thinned - whole))
    assert_prose_says(LESSON, f"overstates its odds about {round(times, -1):.0f} times")
