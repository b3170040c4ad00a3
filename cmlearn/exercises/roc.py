"""Lesson 5: thresholds and ROC."""

from collections.abc import Callable
from types import SimpleNamespace

import numpy as np

import cmlearn as cm
from cmlearn.checking import cases, fields
from cmlearn.checking.exercise import Mistake
from cmlearn.checking.functions import FindTheBug, Implement
from cmlearn.checking.values import Calculate, Choose, Condition, Construct, Option
from cmlearn.exercises.auc_mistakes import AUC_MISTAKES, AUC_WEAK_SPOTS

_STRICTLY_ABOVE = "A score exactly *at* the threshold is flagged too: use `>=`, not `>`."
_BACKWARDS = "You flagged the *low* scores. A higher score means more likely positive."
_FIXED_AT_HALF = "You cut at 0.5 whatever the threshold was. Use the argument."

predict_at = FindTheBug(
    "predict_at",
    reference=lambda scores, threshold: (scores >= threshold).astype(int),
    planted=lambda scores, threshold: (scores > threshold).astype(int),
    cases=lambda random: (
        {"scores": case["scores"], "threshold": case["threshold"]}
        for case in cases.thresholded(random)
    ),
    mistakes=(
        Mistake("the low scores are flagged", lambda s, t: s <= t, _BACKWARDS),
        Mistake("the low scores are flagged", lambda s, t: s < t, _BACKWARDS),
        Mistake("the threshold is ignored", lambda s, t: s >= 0.5, _FIXED_AT_HALF),
        Mistake(
            "only equal scores are flagged",
            lambda s, t: s == t,
            "Scores at the threshold are flagged now, but those above it no longer are.",
        ),
    ),
    hints=(
        "Compare the score with the threshold in the input that the check shows.",
        "The rule is *at or above*.",
    ),
)


def _at(formula: Callable[[cm.ConfusionMatrix], object]) -> Callable[..., object]:
    return lambda y_true, scores, threshold: formula(cm.confusion_at(y_true, scores, threshold))


_point = _at(lambda m: (m.fpr, m.recall))

roc_point = Implement(
    "roc_point",
    reference=_point,
    cases=cases.thresholded,
    off_limits=("roc_curve", "fpr", "recall", "specificity", "recall_score"),
    mistakes=(
        Mistake(
            "`>` instead of `>=`",
            lambda y, s, t: _point(y, s, np.nextafter(t, np.inf)),
            _STRICTLY_ABOVE,
        ),
        Mistake("the low scores are flagged", lambda y, s, t: _point(y, -s, -t), _BACKWARDS),
        Mistake("the low scores are flagged", _at(lambda m: (1 - m.fpr, m.fnr)), _BACKWARDS),
        Mistake("the threshold is ignored", lambda y, s, t: _point(y, s, 0.5), _FIXED_AT_HALF),
        Mistake(
            "the axes are swapped",
            _at(lambda m: (m.recall, m.fpr)),
            "A point is (across, up), so FPR comes first.",
        ),
        Mistake(
            "specificity instead of the false positive rate",
            _at(lambda m: (m.specificity, m.recall)),
            "FPR is the share of the negatives that is *flagged*: 1 minus specificity.",
        ),
        Mistake(
            "divided by all records",
            _at(lambda m: (m.fp / m.total, m.tp / m.total)),
            "Each rate has its own denominator: the negatives for FPR, the positives for TPR.",
        ),
        Mistake(
            "false positives divided by the flags",
            _at(lambda m: (m.fp / m.flagged, m.recall)),
            "FPR is a share of the actual negatives, not of the flagged records.",
        ),
        Mistake(
            "precision instead of TPR",
            _at(lambda m: (m.fpr, m.tp / m.flagged)),
            "TPR is recall: divide by the actual positives.",
        ),
        Mistake(
            "counts instead of rates",
            _at(lambda m: (m.fp, m.tp)),
            "Divide each count by the size of its class.",
        ),
    ),
    hints=(
        "First turn the scores into flags. Then it is two metrics that you already know.",
        "`scores[y_true == 0] >= threshold` is True for each flagged negative. Its `np.mean` "
        "is the share of Trues.",
    ),
)

lower_the_threshold = Choose(
    "lower_the_threshold",
    options={
        "a": Option(
            "a lower threshold taken for a better model",
            "Up and left would be a gain for free. But the extra flags fall on negatives too.",
        ),
        "b": Option(
            "the direction reversed",
            "That is what *raising* it does. A lower bar lets more records over.",
        ),
        "c": Option(
            "the curve taken to depend on the threshold",
            "The curve already holds every threshold. Choosing one picks a point on it.",
        ),
        "d": Option(
            None,
            "No record loses its flag, so neither rate can fall. Each newly flagged positive "
            "moves the point up, and each negative moves it right.",
        ),
    },
    hints=(
        "With a lower threshold, can any record that was flagged stop being flagged?",
        "So can TP fall? Can FP? Their denominators are fixed.",
    ),
)


def _pairs(g: SimpleNamespace) -> int:
    return g.positives * g.negatives


auc_by_hand = Calculate(
    "auc_by_hand",
    given={"positives": 8, "negatives": 15, "wrong_way_round": 18, "tied": 10},
    draw=lambda random: {
        "positives": random.integers(7, 12),
        "negatives": random.integers(13, 20),
        "wrong_way_round": random.integers(10, 30),
        "tied": 2 * random.integers(3, 8),
    },
    answer=lambda g: 1 - (g.wrong_way_round + g.tied / 2) / _pairs(g),
    explanation="You needed no curve and no threshold, only the order of the scores.",
    mistakes=(
        Mistake(
            "ties counted as wins",
            lambda g: 1 - g.wrong_way_round / _pairs(g),
            "A tied pair is not in the right order. It earns half.",
        ),
        Mistake(
            "ties counted as losses",
            lambda g: 1 - (g.wrong_way_round + g.tied) / _pairs(g),
            "A tied pair is not in the wrong order either. It earns half.",
        ),
        Mistake(
            "ties left out",
            lambda g: 1 - g.wrong_way_round / (_pairs(g) - g.tied),
            "Tied pairs stay in the total, and each earns half.",
        ),
        Mistake(
            "the area above the curve",
            lambda g: (g.wrong_way_round + g.tied / 2) / _pairs(g),
            "You counted the pairs that the model loses. AUC counts those that it wins.",
        ),
    ),
    hints=(
        "Every positive meets every negative. How many pairs is that?",
        "The pairs that are neither wrong nor tied earn 1 each, and the tied ones earn a half.",
    ),
)

roc_auc = Implement(
    "roc_auc",
    reference=cm.roc_auc,
    cases=cases.scored,
    off_limits=("roc_auc", "roc_auc_score", "auc_interval", "compare_auc"),
    mistakes=AUC_MISTAKES,
    weak_spots=AUC_WEAK_SPOTS,
    hints=(
        "Split the scores in two: `scores[y_true == 1]` and `scores[y_true == 0]`.",
        "Loop over the positives' scores. For each, count the negatives below it, and those equal.",
        "Add `np.sum(negatives < score) + 0.5 * np.sum(negatives == score)` for each positive, "
        "then divide by the number of pairs.",
    ),
)

a_low_auc = Choose(
    "a_low_auc",
    options={
        "a": Option(
            "AUC cannot fall below 0.5",
            "It can be anything from 0 to 1. A model that scores every negative above every "
            "positive has an AUC of 0.",
        ),
        "b": Option(
            "a low AUC taken for no information",
            "Scores with no information give about 0.5. These separate the classes well, only in "
            "the wrong direction.",
        ),
        "c": Option(
            None,
            "Nine pairs in ten are the wrong way round, so the negated scores have an AUC of 0.9. "
            "Find out why before you flip them: often the wrong class was taken as positive.",
        ),
        "d": Option(
            "AUC taken to depend on a threshold",
            "AUC uses only the order of the scores. No choice of threshold can change it.",
        ),
    },
    hints=(
        "Read 0.1 as a share of pairs. What happens in the other 90%?",
        "Slide the separation below zero in the grid of pairs.",
    ),
)


def _dips(example: SimpleNamespace) -> bool:
    fpr, tpr, _ = cm.roc_curve(example.y_true, example.scores)
    return bool(np.any(tpr < fpr - 1e-9))


def _auc(example: SimpleNamespace) -> float:
    return cm.roc_auc(example.y_true, example.scores)


dented_curve = Construct(
    "dented_curve",
    fields={"y_true": fields.labels, "scores": fields.numbers},
    conditions=(
        Condition(
            "the curve never dips",
            _dips,
            "No point has FPR above TPR. Which record makes the curve step right before it rises?",
        ),
        Condition(
            "AUC is too low",
            lambda e: _auc(e) > 0.5,
            "Keep the dip, and put the other records in the right order.",
        ),
    ),
    describe=lambda e: f"Your scores have an AUC of {_auc(e):.3f}.",
    explanation="It is better than chance overall, and worse than chance at some thresholds. One "
    "number cannot show you that; the curve can.",
    hints=(
        "Give the very highest score to a negative. Where is the curve after that one record?",
        "Then put a positive next, and a few more negatives at the bottom.",
    ),
)


def _biopsies_cut(g: SimpleNamespace) -> cm.ConfusionMatrix:
    biopsies = cm.datasets.biopsies()
    return cm.confusion_at(biopsies.y_true, biopsies.texture, g.cut)


needless_operations = Calculate(
    "needless_operations",
    given={"cut": 18.0},
    draw=lambda random: {"cut": random.integers(150, 220) / 10},
    answer=lambda g: _biopsies_cut(g).fp,
    explanation="Every step to the right on a ROC curve is somebody.",
    mistakes=(
        Mistake(
            "all flags instead of the wrong ones",
            lambda g: _biopsies_cut(g).flagged,
            "That includes the patients with cancer. Count only the benign lumps that are flagged.",
        ),
        Mistake(
            "false negatives instead of false positives",
            lambda g: _biopsies_cut(g).fn,
            "Those are the cancers that are missed. Count the benign lumps that are flagged.",
        ),
        Mistake(
            "true negatives instead of false positives",
            lambda g: _biopsies_cut(g).tn,
            "Those are the benign lumps *below* the cut. Count those at or above it.",
        ),
        Mistake(
            "a rate instead of a count",
            lambda g: _biopsies_cut(g).fpr,
            "That is the false positive rate. How many patients is it?",
        ),
    ),
    hints=(
        "A needless operation is a benign lump that is flagged. Which of the four cells is that?",
        "`cm.confusion_at(lumps.y_true, lumps.texture, cut)` gives the matrix.",
    ),
)

EXERCISES = (
    predict_at,
    lower_the_threshold,
    roc_point,
    auc_by_hand,
    roc_auc,
    a_low_auc,
    dented_curve,
    needless_operations,
)
