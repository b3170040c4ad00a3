"""The numbers in the optional sections of lessons 7 to 9, worked out with scikit-learn."""

import numpy as np
from pytest import approx
from sklearn import metrics as sk
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

import cmlearn as cm


def test_the_decision_curve_of_the_biopsies():
    lumps = cm.datasets.biopsies()
    y, risk = (
        lumps.y_true[284:],
        cm.platt_scaling(lumps.y_true[:284], lumps.radius[:284])(lumps.radius[284:]),
    )

    def gain(t):
        _, fp, _, tp = sk.confusion_matrix(y, risk >= t).ravel()
        return ((tp - y.sum()) - (fp - np.sum(y == 0)) * t / (1 - t)) / 285

    assert round(gain(0.1), 3) == 0.023
    assert gain(0.02) < 0.003 and gain(0.2) > 0.08
    assert "use the model" in cm.figures.decision_curve(y, risk).svg


def test_the_slopes_and_the_staircase():
    emails = cm.datasets.spam()
    y, forest = emails.y_true, emails.forest_scores
    for scores, slope in [(forest, 1.5), (emails.bayes_scores, 0.4)]:
        p = scores.clip(0.001, 0.999)
        fitted = LogisticRegression(C=1e9).fit(np.log(p / (1 - p))[:, None], y)
        assert round(fitted.coef_.item(), 1) == slope
    assert cm.calibration_error(y, np.full(len(y), y.mean())) == approx(0, abs=1e-9)
    staircase = IsotonicRegression(out_of_bounds="clip").fit(forest[:50], y[:50])
    assert round(sk.brier_score_loss(y[2300:], staircase.predict(forest[2300:])), 4) == 0.0423
    assert round(sk.brier_score_loss(y[2300:], forest[2300:]), 4) == 0.0389


def test_every_digits_auc_is_above_the_accuracy():
    digits = cm.datasets.digits()
    accuracy = sk.accuracy_score(digits.y_true, digits.probabilities.argmax(axis=1))
    aucs = [sk.roc_auc_score(digits.y_true == c, digits.probabilities[:, c]) for c in range(10)]
    assert min(aucs) > accuracy
