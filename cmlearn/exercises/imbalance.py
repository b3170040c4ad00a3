"""Lesson 6: imbalance."""

from collections.abc import Iterator
from itertools import product
from types import SimpleNamespace

import numpy as np

import cmlearn as cm
from cmlearn.checking import cases, fields
from cmlearn.checking.calling import Case
from cmlearn.checking.exercise import Mistake, WeakSpot
from cmlearn.checking.functions import FindTheBug, Implement
from cmlearn.checking.trials import keep_records
from cmlearn.checking.values import Calculate, Choose, Condition, Construct, Option
from cmlearn.exercises import imbalance_mistakes as known
from cmlearn.exercises.ratios import CELLS, as_matrix
from cmlearn.metrics import ROUNDING, require_both_classes


def _balanced_accuracy(y_true: np.ndarray, y_pred: np.ndarray) -> float:
    m = cm.binary_matrix(y_true, y_pred)
    require_both_classes(m.positives, m.negatives)
    return m.balanced_accuracy


balanced_accuracy = Implement(
    "balanced_accuracy",
    reference=_balanced_accuracy,
    cases=lambda random: (c for c in cases.predictions(random) if np.ptp(c["y_true"])),
    off_limits=("balanced_accuracy", "balanced_accuracy_score"),
    mistakes=known.BALANCED_ACCURACY_MISTAKES,
    hints=(
        "Work out the accuracy on the actual positives alone, then on the actual negatives alone.",
        "`y_pred[y_true == 1]` holds the predictions for the positives. What share of them is 1?",
        "The two shares are recall and specificity. Add them inside brackets, then halve.",
    ),
)


def _luck(g: SimpleNamespace) -> float:
    m = as_matrix(g)
    return (m.flagged * m.positives + m.cleared * m.negatives) / m.total**2


def _gain_over(baseline: float, g: SimpleNamespace) -> float:
    return (as_matrix(g).accuracy - baseline) / (1 - baseline)


kappa_by_hand = Calculate(
    "kappa_by_hand",
    given={"tp": 30, "fp": 70, "fn": 20, "tn": 880},
    draw=lambda random: {
        "tp": random.integers(20, 50),
        "fp": random.integers(50, 120),
        "fn": random.integers(8, 30),
        "tn": 10 * random.integers(70, 130),
    },
    answer=lambda g: as_matrix(g).kappa,
    explanation="Compare it with the accuracy: most of that was there for the taking.",
    mistakes=(
        Mistake(
            "accuracy instead of kappa",
            lambda g: as_matrix(g).accuracy,
            "That is the accuracy. Kappa asks how much of it is more than luck.",
        ),
        Mistake(
            "chance accuracy instead of kappa",
            _luck,
            "That is what guessing would score. Now see how far beyond it the model gets.",
        ),
        Mistake(
            "chance taken as one half",
            lambda g: _gain_over(0.5, g),
            "A fair coin scores a half. Kappa's guesser flags only as often as the model does, so "
            "it clears most records and is right far more often.",
        ),
        Mistake(
            "the majority baseline used as chance",
            lambda g: _gain_over(1 - as_matrix(g).prevalence, g),
            "You compared with clearing everything. Kappa's guesser raises as many flags as the "
            "model, but at random.",
        ),
        Mistake(
            "the random baseline used as chance",
            lambda g: _gain_over(
                as_matrix(g).prevalence ** 2 + (1 - as_matrix(g).prevalence) ** 2, g
            ),
            "Your guesser flags as often as positives occur. Kappa's guesser flags as often as "
            "the *model* does.",
        ),
        Mistake(
            "lucky positives left out",
            lambda g: _gain_over((g.tn + g.fp) * (g.tn + g.fn) / as_matrix(g).total ** 2, g),
            "A guesser is right in two ways: it flags a positive, or it clears a negative.",
        ),
        Mistake(
            "the gain not rescaled",
            lambda g: as_matrix(g).accuracy - _luck(g),
            "That is the gain over chance. Divide by the most that could be gained: 1 − chance.",
        ),
    ),
    hints=(
        "You need three shares of all the records: right, flagged, and actually positive.",
        "Chance is flagged × positive + (1 − flagged) × (1 − positive), using those shares.",
    ),
)


def _counts(random: np.random.Generator) -> Iterator[Case]:
    small = sorted(product(range(3), repeat=4), key=sum)[1:]
    larger = (random.integers(most, size=4).tolist() for most in (6, 40, 3_000) for _ in range(8))
    for counts in (*small, *larger, (90, 9, 1, 0)):
        yield dict(zip(CELLS, counts, strict=True))


mcc_from_counts = Implement(
    "mcc_from_counts",
    reference=known.of_counts(lambda m: m.mcc),
    cases=_counts,
    off_limits=("mcc", "matthews_corrcoef"),
    undefined=known.of_counts(lambda m: m.value("mcc") is None),
    mistakes=known.MCC_MISTAKES,
    hints=(
        "Work out the numerator and the denominator on separate lines.",
        "Multiply the four bracketed sums. If that is 0, return 0.0; if not, divide by its root.",
    ),
)


def short_scored(random: np.random.Generator) -> Iterator[Case]:
    """Scored records, few enough for an answer that loops over them inside a loop."""
    shortened = (keep_records(case, slice(100)) for case in cases.scored(random))
    return (case for case in shortened if np.ptp(case["y_true"]))


def _average_precision(y_true: np.ndarray, scores: np.ndarray) -> float:
    require_both_classes(np.sum(y_true == 1), np.sum(y_true == 0))
    return cm.average_precision(y_true, scores)


average_precision = Implement(
    "average_precision",
    reference=_average_precision,
    cases=short_scored,
    off_limits=("average_precision", "average_precision_score"),
    mistakes=known.AVERAGE_PRECISION_MISTAKES,
    weak_spots=(
        WeakSpot(
            "ties are mishandled",
            lambda y_true, scores: len(set(scores)) < len(scores),
            "Your function is right until records share a score. A threshold flags them together.",
        ),
    ),
    hints=(
        "You need no sorting. Loop over the positives' scores: `scores[y_true == 1]`.",
        "With one of them as the threshold, `y_true[scores >= threshold]` holds the labels of the "
        "flagged records. Their mean is the precision.",
        "Collect those precisions in a list, and return its mean.",
    ),
)

two_reports = Choose(
    "two_reports",
    options={
        "a": Option(
            "average precision taken to need a threshold",
            "A threshold picks one point of the PR curve. Average precision is the area under "
            "all of it, so nobody chooses a threshold.",
        ),
        "b": Option(
            "the effect of prevalence reversed",
            "With more attacks and less harmless traffic, more of the alerts are real. That "
            "would *raise* average precision.",
        ),
        "c": Option(
            None,
            "TPR and FPR are each a share of one class, so the ROC curve stays. But each real "
            "alert now comes with more false ones, so precision is lower.",
        ),
        "d": Option(
            "precision taken for a property of the model",
            "Both can be right. Unlike AUC, average precision depends on how much of each class "
            "the detector meets.",
        ),
    },
    hints=(
        "In the widget, which slider changes average precision? Does it change AUC?",
        "Multiply FP and TN by 100 and leave the rest. Which of TPR, FPR and precision move?",
    ),
)

high_auc_low_ap = Construct(
    "high_auc_low_ap",
    fields={"y_true": fields.labels, "scores": fields.numbers},
    conditions=(
        Condition(
            "AUC is too low",
            lambda e: cm.roc_auc(e.y_true, e.scores) >= 0.9,
            "AUC should be 0.9 or more. What can you add that the positives would all outscore?",
        ),
        Condition(
            "average precision is too high",
            lambda e: cm.average_precision(e.y_true, e.scores) <= 0.25 + ROUNDING,
            "Average precision should be 0.25 or less. Put more negatives above the positives.",
        ),
    ),
    describe=lambda e: (
        f"Your records have an AUC of {cm.roc_auc(e.y_true, e.scores):.3f} and an average "
        f"precision of {cm.average_precision(e.y_true, e.scores):.3f}."
    ),
    explanation="Easy negatives at the bottom raise AUC, and leave average precision untouched.",
    hints=(
        "One positive is enough. How many negatives must outscore it for a precision of 0.25?",
        "AUC is then the share of the negatives that lie below it. Add low-scoring negatives "
        "until that share is nine in ten.",
    ),
)

precision_in_service = Calculate(
    "precision_in_service",
    given={"caught": 160, "missed": 40, "false_alarms": 12, "one_in": 250},
    draw=lambda random: {
        "caught": random.integers(120, 260),
        "missed": random.integers(25, 70),
        "false_alarms": random.integers(6, 20),
        "one_in": 50 * random.integers(1, 5),
    },
    answer=lambda g: g.caught / (g.caught + g.one_in * g.false_alarms),
    explanation="The thinned-out test promised far more. Recall, though, needed no repair.",
    mistakes=(
        Mistake(
            "resampling the test set is harmless",
            lambda g: g.caught / (g.caught + g.false_alarms),
            "That is the precision on the thinned-out test. Each honest payment there stands for "
            "`one_in` real ones, and so does each false alarm.",
        ),
        Mistake(
            "the wrong class weighted",
            lambda g: g.one_in * g.caught / (g.one_in * g.caught + g.false_alarms),
            "Every fraud was kept, so the frauds need no weight. It is the honest payments that "
            "were thinned out.",
        ),
        Mistake(
            "the true alerts left out",
            lambda g: g.caught / (g.one_in * g.false_alarms),
            "You divided by the false alarms alone. The frauds that were caught are alerts too.",
        ),
        Mistake(
            "the precision scaled instead of the count",
            lambda g: g.caught / (g.caught + g.false_alarms) / g.one_in,
            "Only the false alarms grow. Multiply them first, then work out the precision.",
        ),
        Mistake(
            "recall instead of precision",
            lambda g: g.caught / (g.caught + g.missed),
            "That is the share of the frauds that is caught. Precision is a share of the alerts.",
        ),
    ),
    hints=(
        "How many false alarms would there have been if every honest payment had been kept?",
        "Precision is `caught` divided by all the alerts: `caught` plus those false alarms.",
    ),
)


def _weighted(random: np.random.Generator) -> Iterator[Case]:
    for case in cases.predictions(random):
        yield {**case, "weights": random.choice([0.5, 2.0, 3.0, 10.0], len(case["y_true"]))}


def _weighted_matrix(
    y_true: np.ndarray, y_pred: np.ndarray, weights: np.ndarray
) -> cm.ConfusionMatrix:
    return cm.binary_matrix(y_true, y_pred, sample_weight=weights)


def _only_tp_weighted(y_true: np.ndarray, y_pred: np.ndarray, weights: np.ndarray) -> float:
    tp = _weighted_matrix(y_true, y_pred, weights).tp
    return tp and tp / (tp + cm.binary_matrix(y_true, y_pred).fp)


weighted_precision = FindTheBug(
    "weighted_precision",
    reference=lambda *records: _weighted_matrix(*records).precision,
    planted=_only_tp_weighted,
    cases=_weighted,
    off_limits=("precision", "precision_score"),
    mistakes=(
        Mistake(
            "the weights ignored",
            lambda y_true, y_pred, weights: cm.precision(y_true, y_pred),
            "Now both counts are plain counts. Each should be a sum of weights.",
        ),
        Mistake(
            "recall instead of precision",
            lambda *records: _weighted_matrix(*records).recall,
            "The weights are right, but you added up the misses. A false positive is a record "
            "with label 0 that was flagged.",
        ),
        Mistake(
            "every negative counted as a false alarm",
            lambda y_true, y_pred, weights: (
                _weighted_matrix(y_true, np.where(y_true, y_pred, 1), weights).precision
            ),
            "You added the weights of all the negatives. Only those that were flagged are false "
            "positives.",
        ),
        Mistake(
            "weights divided by a count",
            lambda y_true, y_pred, weights: weights @ (y_true * y_pred) / int(np.sum(y_pred)),
            "The numerator is a sum of weights, so the denominator must be one too.",
        ),
    ),
    hints=(
        "A record of weight 10 should count as 10 records, whichever cell it falls in.",
        "Compare the lines for `tp` and `fp`. Which of them uses the weights?",
    ),
)

EXERCISES = (
    balanced_accuracy,
    kappa_by_hand,
    mcc_from_counts,
    average_precision,
    two_reports,
    high_auc_low_ap,
    precision_in_service,
    weighted_precision,
)
