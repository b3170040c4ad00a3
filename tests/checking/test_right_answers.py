"""Right answers pass, whatever their style."""

import sys
import warnings
from collections import Counter, namedtuple
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

import cmlearn as cm
from cmlearn import exercises

Counts = namedtuple("Counts", "tp fp fn tn")


def counts(y_true, y_pred):
    pairs = Counter(zip(y_true, y_pred, strict=True))
    return Counts(pairs[1, 1], pairs[0, 1], pairs[1, 0], pairs[0, 0])


def noisy(y_true, y_pred):
    print("working", y_true)
    print("careful", file=sys.stderr)
    warnings.warn("careful", stacklevel=1)
    return np.nan_to_num((y_true * y_pred).sum() / y_pred.sum())


def destructive(y_true, y_pred):
    flagged = y_pred.sum()
    y_true &= y_pred
    y_pred[:] = 7
    return y_true.sum() / flagged if flagged else 0


def with_try(y_true, y_pred):
    tp, _, fn, _ = counts(y_true, y_pred)
    try:
        return tp / (tp + fn)
    except ZeroDivisionError:
        return 0


def f1_from_the_librarys_parts(y_true, y_pred):
    p, r = cm.precision(y_true, y_pred), metrics.recall_score(y_true, y_pred)
    return 2 * p * r / (p + r) if p + r else 0.0


def fbeta_by_weights(y_true, y_pred, beta):
    tp, fp, fn, _ = counts(y_true, y_pred)
    alpha = 1 / (1 + beta**2)
    return 1 / (alpha * (tp + fp) / tp + (1 - alpha) * (tp + fn) / tp) if tp else 0.0


def auc_by_loops(y_true, scores):
    won = pairs = 0
    for i in range(len(y_true)):
        if y_true[i] == 1:
            for j in range(len(y_true)):
                if y_true[j] == 0:
                    pairs += 1
                    won += 1 if scores[i] > scores[j] else 0.5 if scores[i] == scores[j] else 0
    return won / pairs


def auc_by_area(y_true, scores):
    cuts = [np.inf, *sorted(set(scores), reverse=True)]
    tpr, fpr = ([np.mean(scores[y_true == label] >= cut) for cut in cuts] for label in (1, 0))
    return np.trapezoid(tpr, fpr)


def auc_by_ranks(y_true, scores):
    p, n = y_true.sum(), (1 - y_true).sum()
    return (stats.rankdata(scores)[y_true == 1].sum() - p * (p + 1) / 2) / (p * n)


class CallableObject:
    def __call__(self, y_true, y_pred):
        return np.mean(y_true == y_pred)


def fbeta_in_float32(y_true, y_pred, beta):
    tp, fp, fn, _ = np.float32(counts(y_true, y_pred))
    p, r = tp / max(tp + fp, 1), tp / max(tp + fn, 1)
    return (1 + beta**2) * p * r / (beta**2 * p + r) if tp else 0.0


RIGHT = [
    ("fbeta", fbeta_in_float32),
    ("count_outcomes", lambda t, p: counts(t, p)._asdict().values()),
    ("precision", lambda t, p: t @ p / (p.sum() + 1e-12)),
    ("roc_point", lambda t, s, cut: (1 - cm.specificity(t, s >= cut), cm.recall(t, s >= cut))),
    ("count_outcomes", counts),
    ("count_outcomes", lambda t, p: list(counts(t, p))),
    ("count_outcomes", lambda t, p: np.array(counts(t, p), dtype=float)),
    ("count_outcomes", lambda t, p: pd.Series(counts(t, p))),
    ("count_outcomes", lambda t, p: map(int, counts(t, p))),
    ("accuracy", CallableObject()),
    ("accuracy", lambda t, p: np.float32(np.mean(t == p))),
    ("accuracy", lambda t, p: np.array(np.mean(t == p))),
    ("accuracy", lambda t, p: Fraction(int(np.sum(t == p)), len(t))),
    ("accuracy", lambda t, p: Decimal(int(np.sum(t == p))) / len(t)),
    ("accuracy", lambda t, p: 1 - np.abs(t - p).mean()),
    ("accuracy", lambda t, p: np.trace(np.asarray(cm.confusion_matrix(t, p))) / len(t)),
    ("precision", noisy),
    ("precision", destructive),
    ("precision", lambda t, p: t @ p / max(p.sum(), 1)),
    ("recall", with_try),
    ("specificity", lambda t, p: 1 - p[t == 0].mean() if 0 in t else 0.0),
    ("f1", f1_from_the_librarys_parts),
    ("fbeta", fbeta_by_weights),
    ("roc_auc", auc_by_loops),
    ("roc_auc", auc_by_area),
    ("roc_auc", auc_by_ranks),
    ("roc_auc", lambda t, s: metrics.auc(*metrics.roc_curve(t, s)[:2])),
    ("predict_at", lambda scores, threshold: scores >= threshold),
    ("search_recall", 0.3),
    ("chance_healthy", 0.958),
    ("chance_healthy", Fraction(345, 360)),
    ("harmless_and_cleared", np.int64(1868)),
    ("name_the_outcome", " (B) "),
    ("dented_curve", {"scores": np.array([4, 3, 2, 1]), "y_true": (False, True, False, False)}),
]


@pytest.mark.parametrize(("name", "answer"), RIGHT)
def test_a_right_answer_passes_in_silence(name, answer, capsys):
    with warnings.catch_warnings(action="error"):
        verdict = exercises.find(name).check(answer)
    assert verdict.passed, verdict
    assert capsys.readouterr() == ("", "")
