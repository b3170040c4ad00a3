"""The numbers in lesson 8's prose."""

import numpy as np

import cmlearn as cm
from cmlearn.widgets.calibration import bend
from tests.lessons.notebooks import assert_prose_says

LESSON = "08-calibration"
EMAILS = cm.datasets.spam()
Y, FOREST, BAYES = EMAILS.y_true, EMAILS.forest_scores, EMAILS.bayes_scores


def mean_gap(y_true, scores):
    curve = cm.calibration_curve(y_true, scores, n_bins=10)
    return np.average(np.abs(curve.prob_true - curve.prob_pred), weights=curve.counts)


def test_worked_examples():
    (share,), (score,) = cm.calibration_curve([1, 0, 1, 1, 0], [0.72, 0.74, 0.75, 0.76, 0.78])
    assert_prose_says(
        LESSON,
        f"4 / (4 + 1), or {cm.cost_threshold(fp_cost=4, fn_cost=1)}",
        f"a dot {score:.2f} across and {share:.2f} up",
        f"three records score {cm.brier_score([1, 0, 0], [0.9, 0.2, 0.7]):.2f}",
        f"every time scores {cm.brier_score([1, 0, 0], [0.5] * 3)}",
        "penalties are {:.2f}, {:.2f} and {:.2f}".format(*-np.log([0.9, 0.8, 0.3])),
        f"their log loss is {cm.log_loss([1, 0, 0], [0.9, 0.2, 0.7]):.2f}",
        f"grows by {cm.log_loss([1], [0.01]) - cm.log_loss([1], [0.1]):.1f}",
        f"ours at about {cm.log_loss([1], [0]):.0f}",
    )


def test_squared_gaps_reward_honesty_and_plain_ones_bluffing():
    days, forecasts = np.arange(10) < 7, np.arange(101) / 100
    assert min(forecasts, key=lambda forecast: cm.brier_score(days, [forecast] * 10)) == 0.7
    assert min(forecasts, key=lambda forecast: np.abs(forecast - days).mean()) == 1


def test_three_filters():
    bins = cm.calibration_curve(Y, BAYES, n_bins=10).counts
    same_for_all = cm.brier_score(Y, np.full(len(Y), Y.mean()))
    assert_prose_says(
        LESSON,
        f"the truth was {Y[FOREST.round(1) == 0.8].mean():.0%}",
        f"puts {(bins[0] + bins[-1]) / len(Y):.0%} of the emails in the two end bins",
        f"as few as {bins.min()} emails",
        f"The forest wins, with {cm.brier_score(Y, FOREST):.3f}",
        f"1.4 takes it from {cm.log_loss(Y, FOREST):.3f} "
        f"to {cm.log_loss(Y, bend(FOREST, 1.4, 1)):.3f}",
        f"Since {Y.mean():.0%} of the mail is spam",
        f"Its {same_for_all:.3f} is far worse than the {cm.brier_score(Y, BAYES):.3f}",
    )
    assert mean_gap(Y, EMAILS.scores) < min(mean_gap(Y, FOREST), mean_gap(Y, BAYES))
    assert cm.log_loss(Y, bend(BAYES, 0.5, 1)) < cm.log_loss(Y, BAYES)


def test_recalibration():
    recalibrate = cm.platt_scaling(Y[:2300], FOREST[:2300])
    y_test, raw = Y[2300:], FOREST[2300:]
    before, after = (cm.confusion_at(y_test, scores, 0.8) for scores in (raw, recalibrate(raw)))
    assert_prose_says(
        LESSON,
        f"0.7 now becomes {recalibrate([0.7])[0]:.2f}",
        f"The cost fell from {4 * before.fp + before.fn} to {4 * after.fp + after.fn}",
    )
    assert cm.roc_auc(y_test, raw) == cm.roc_auc(y_test, recalibrate(raw))
    curve = cm.calibration_curve(y_test, recalibrate(raw), n_bins=5)
    strays = curve.counts[np.abs(curve.prob_true - curve.prob_pred) > 0.03]
    assert len(strays) == 2
    assert strays.max() < 100
    assert mean_gap(y_test, recalibrate(raw)) < mean_gap(y_test, raw) / 2


def test_written_answer():
    sure = Y[BAYES >= 0.99]
    assert_prose_says(
        LESSON,
        f"Its AUC is {cm.roc_auc(Y, BAYES):.2f}",
        f"Of the {len(sure):,} emails scored 0.99 or more, {np.sum(sure == 0)} are wanted",
        f"about {100 * np.mean(sure == 0):.0f} in a hundred",
    )
