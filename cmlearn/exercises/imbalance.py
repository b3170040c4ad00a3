"""Lesson 6: imbalance."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import permutations, product
from typing import Any

import numpy as np

from cmlearn import metrics
from cmlearn.checking import cases, values
from cmlearn.checking.calling import Case
from cmlearn.checking.exercise import Mistake, WeakSpot, adapted
from cmlearn.checking.functions import FindTheBug, Implement
from cmlearn.checking.values import Calculate, Choose, Condition, Construct, Option
from cmlearn.checking.written import Guess, Written
from cmlearn.exercises.shared import (
    as_matrix,
    has_ties,
    of_example,
    of_given_counts,
    of_matrix,
    with_ties_broken,
)
from cmlearn.metrics import Array, ConfusionMatrix

_EACH_CLASS = "Score each *actual* class: TP / (TP + FN) and TN / (TN + FP). Then take the mean."

balanced_accuracy = Implement(
    "balanced_accuracy",
    title="Write balanced accuracy",
    prompt="Write a function that gives the balanced accuracy. `y_true` and `y_pred` are NumPy "
    "arrays of 0s and 1s, and `y_true` always holds both classes.",
    reference=metrics.balanced_accuracy,
    cases=lambda random: cases.with_both_classes(cases.predictions(random)),
    off_limits=("balanced_accuracy", "balanced_accuracy_score"),
    mistakes=adapted(
        of_matrix,
        Mistake(
            "plain accuracy",
            lambda m: m.accuracy,
            "That gives every record one vote, so the common class outvotes the rare one. "
            + _EACH_CLASS,
        ),
        Mistake(
            "precision and recall averaged",
            lambda m: (m.tp / m.flagged + m.recall) / 2,
            f"Precision and recall both leave out the true negatives. {_EACH_CLASS}",
        ),
        Mistake(
            "precision instead of recall",
            [
                lambda m: (m.tp / m.flagged + m.specificity) / 2,
                lambda m: (m.tp / m.flagged + m.tn / m.cleared) / 2,
            ],
            f"You divided by what the model *predicted*. {_EACH_CLASS}",
        ),
        Mistake(
            "NPV instead of specificity",
            lambda m: (m.recall + m.tn / m.cleared) / 2,
            f"TN / (TN + FN) divides by what the model *cleared*. {_EACH_CLASS}",
        ),
        Mistake(
            "the false positive rate instead of specificity",
            lambda m: (m.recall + m.fpr) / 2,
            "For the negatives, you took the share that was flagged. Being right means clearing.",
        ),
        Mistake(
            "a sum instead of a mean",
            lambda m: m.recall + m.specificity,
            "Recall and specificity are right. Divide their sum by 2.",
        ),
        Mistake(
            "missing brackets",
            [
                lambda m: m.recall + m.specificity / 2,
                lambda m: m.specificity + m.recall / 2,
                lambda m: (m.tp / m.tp + m.fn + m.tn / m.tn + m.fp) / 2,
            ],
            "Python divides before it adds: `a + b / 2` halves only `b`. Write `(a + b) / 2`.",
        ),
        Mistake(
            "another kind of mean",
            [
                lambda m: 2 * m.recall * m.specificity / (m.recall + m.specificity),
                lambda m: math.sqrt(m.recall * m.specificity),
            ],
            "Unlike F1, balanced accuracy is the ordinary mean: add the two, and halve.",
        ),
        Mistake(
            "only the positives scored",
            lambda m: m.recall,
            f"That is recall. {_EACH_CLASS}",
        ),
    ),
    hints=(
        "Work out the accuracy on the actual positives alone, then on the actual negatives alone.",
        "`y_pred[y_true == 1]` holds the predictions for the positives. What share of them is 1?",
        "The two shares are recall and specificity. Add them inside brackets, then halve.",
    ),
)


def _luck(m: ConfusionMatrix) -> float:
    return (m.flagged * m.positives + m.cleared * m.negatives) / m.total**2


def _gain_over(baseline: float, m: ConfusionMatrix) -> float:
    return (m.accuracy - baseline) / (1 - baseline)


kappa_by_hand = Calculate(
    "kappa_by_hand",
    title="Kappa by hand",
    prompt="Below are the counts of a made-up fraud detector. What is its Cohen's kappa? Give at "
    "least three decimal places, or leave the arithmetic to Python.",
    meanings={
        "tp": "true positives",
        "fp": "false positives",
        "fn": "false negatives",
        "tn": "true negatives",
    },
    given={"tp": 30, "fp": 70, "fn": 20, "tn": 880},
    draw=lambda random: {
        "tp": random.integers(20, 50),
        "fp": random.integers(50, 120),
        "fn": random.integers(8, 30),
        "tn": 10 * random.integers(70, 130),
    },
    answer=lambda g: as_matrix(g).kappa,
    explanation="Compare it with the accuracy: most of that was there for the taking.",
    mistakes=adapted(
        of_given_counts,
        Mistake(
            "accuracy instead of kappa",
            lambda m: m.accuracy,
            "That is the accuracy. Kappa asks how much of it is more than luck.",
        ),
        Mistake(
            "chance accuracy instead of kappa",
            _luck,
            "That is what guessing would score. Now see how far beyond it the model gets.",
        ),
        Mistake(
            "chance taken as one half",
            lambda m: _gain_over(0.5, m),
            "A fair coin scores a half. Kappa's guesser flags only as often as the model does, so "
            "it clears most records and is right far more often.",
        ),
        Mistake(
            "the majority baseline used as chance",
            lambda m: _gain_over(1 - m.prevalence, m),
            "You compared with clearing everything. Kappa's guesser raises as many flags as the "
            "model, but at random.",
        ),
        Mistake(
            "the random baseline used as chance",
            lambda m: _gain_over(m.prevalence**2 + (1 - m.prevalence) ** 2, m),
            "Your guesser flags as often as positives occur. Kappa's guesser flags as often as "
            "the *model* does.",
        ),
        Mistake(
            "lucky positives left out",
            lambda m: _gain_over(m.negatives * m.cleared / m.total**2, m),
            "A guesser is right in two ways: it flags a positive, or it clears a negative.",
        ),
        Mistake(
            "the gain not rescaled",
            lambda m: m.accuracy - _luck(m),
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
    # The product of the totals fits in 32 bits, which is NumPy's integer in a browser.
    larger = (random.integers(most, size=4).tolist() for most in (6, 40, 100) for _ in range(8))
    for counts in (*small, *larger, (90, 9, 1, 0)):
        yield dict(zip(metrics.CELLS, counts, strict=True))


def _of_counts(formula: Callable[[ConfusionMatrix], Any]) -> Callable[..., Any]:
    """Turn a function of a confusion matrix into a function of its four counts."""
    return lambda tp, fp, fn, tn: formula(ConfusionMatrix(tp=tp, fp=fp, fn=fn, tn=tn))


def _top(m: ConfusionMatrix) -> float:
    return m.tp * m.tn - m.fp * m.fn


_TOTALS = ("flagged", "cleared", "positives", "negatives")


def _totals(m: ConfusionMatrix) -> float:
    return m.flagged * m.cleared * m.positives * m.negatives


def _used_twice(used: str, lost: str, m: ConfusionMatrix) -> float:
    return _top(m) / math.sqrt(math.prod(getattr(m, used if t == lost else t) for t in _TOTALS))


mcc_from_counts = Implement(
    "mcc_from_counts",
    title="Write the MCC",
    prompt="Write a function that gives the Matthews correlation coefficient from the four "
    "counts, which are whole numbers. `np.sqrt(x)` is a square root. If a row or column of the "
    "matrix is empty, as when nothing is flagged, the formula gives 0/0: return 0.0.",
    reference=_of_counts(lambda m: m.mcc),
    cases=_counts,
    off_limits=("mcc", "matthews_corrcoef"),
    undefined=_of_counts(lambda m: m.value(type(m).mcc) is None),
    mistakes=adapted(
        _of_counts,
        Mistake(
            "the square root left out",
            lambda m: _top(m) / _totals(m),
            "Take the square root of the whole denominator: `np.sqrt(x)`, or `x ** 0.5`.",
        ),
        Mistake(
            "halved instead of rooted",
            [lambda m: _top(m) / (_totals(m) / 2), lambda m: _top(m) / _totals(m) / 2],
            "`x ** 1 / 2` is half of `x`, because powers come first. Write `x ** 0.5`.",
        ),
        Mistake(
            "missing brackets",
            [
                lambda m: m.tp * m.tn - m.fp * m.fn / math.sqrt(_totals(m)),
                lambda m: _top(m) / (_totals(m) / math.sqrt(m.cleared)),
                lambda m: _top(m) / (_totals(m) / math.sqrt(m.negatives)),
            ],
            "Put brackets around the whole numerator, and around the whole product under the root.",
        ),
        Mistake(
            "the errors added",
            lambda m: (m.tp * m.tn + m.fp * m.fn) / math.sqrt(_totals(m)),
            "The wrong answers count *against* the model: subtract FP × FN.",
        ),
        Mistake(
            "the sign reversed",
            lambda m: -m.mcc,
            "The right answers come first: TP × TN, minus FP × FN.",
        ),
        Mistake(
            "the wrong cells multiplied",
            [
                lambda m: (m.tp * m.fp - m.tn * m.fn) / math.sqrt(_totals(m)),
                lambda m: (m.tp * m.fn - m.tn * m.fp) / math.sqrt(_totals(m)),
                lambda m: (m.tp + m.tn - m.fp - m.fn) / math.sqrt(_totals(m)),
            ],
            "Multiply the two kinds of right answer, TP × TN, and the two kinds of error, FP × FN.",
        ),
        Mistake(
            "the totals added",
            lambda m: _top(m) / math.sqrt(2 * m.total),
            "The four totals under the root are multiplied together, not added.",
        ),
        Mistake(
            "one total used twice",
            [partial(_used_twice, *pair) for pair in permutations(_TOTALS, 2)],
            "Each of the two rows and two columns goes under the root once. Check your four sums.",
        ),
        Mistake(
            "MCC cannot be negative",
            [lambda m: abs(m.mcc), lambda m: max(0, m.mcc)],
            "A model can be worse than guessing, and the MCC has to show it. Keep the sign.",
        ),
    ),
    hints=(
        "Work out the numerator and the denominator on separate lines.",
        "Multiply the four bracketed sums. If that is 0, return 0.0; if not, divide by its root.",
    ),
)


def _of_curve(formula: Callable[..., Any]) -> Callable[..., float]:
    """Precision and recall from the highest threshold down, after the point at recall 0."""

    def on_records(y_true: Array, scores: Array) -> float:
        precision, recall, _ = metrics.pr_curve(y_true, scores)
        return float(formula(precision[::-1], recall[::-1]))

    return on_records


def _of_positives(formula: Callable[..., Any], y_true: Array, scores: Array) -> float:
    """The mean of a formula of the labels and the scores' gaps above each positive's score."""
    return float(np.mean([formula(y_true, scores - score) for score in scores[y_true == 1]]))


average_precision = Implement(
    "average_precision",
    title="Write average precision",
    prompt="Write a function that gives the average precision: use each positive's score as the "
    "threshold, and take the mean of the precisions. `y_true` and `scores` are NumPy arrays, and "
    "`y_true` always holds both classes. Scores may be any numbers, in any order, and may be "
    "tied. A score at or above the threshold is flagged.\n\n"
    "A short cut: the mean of some 0s and 1s is the share of 1s among them.",
    reference=metrics.average_precision,
    cases=cases.short_scored,
    off_limits=("average_precision", "average_precision_score"),
    mistakes=(
        Mistake(
            "a trapezoid area",
            [
                _of_curve(lambda p, r: np.trapezoid(p, r)),
                _of_curve(lambda p, r: np.trapezoid(p[1:], r[1:])),
                _of_curve(lambda p, r: np.trapezoid([p[1], *p[1:]], r)),
            ],
            "You joined the points with straight lines. That suits ROC, but precision does not "
            "change in a straight line between thresholds. Use the precision *at* each positive.",
        ),
        Mistake(
            "ties ranked by row order",
            [
                *with_ties_broken(metrics.average_precision),
                lambda y, s: metrics.average_precision(y[np.lexsort((y, s))], np.arange(len(s))),
            ],
            "You took tied records one at a time, so shuffling the rows would change your answer. "
            "A threshold flags *every* record at or above it.",
        ),
        Mistake(
            "`>` instead of `>=`",
            partial(_of_positives, lambda y, gaps: metrics.precision(y, gaps > 0, zero_division=0)),
            "A positive's own score must flag that positive. Flag scores at *or above* it.",
        ),
        Mistake(
            "averaged over every threshold",
            [
                _of_curve(lambda p, r: np.mean(p[1:])),
                _of_curve(lambda p, r: np.mean(p)),
                lambda y, s: np.mean([np.mean(y[s >= score]) for score in s]),
            ],
            "Only a positive adds recall, so only the positives' scores go into the mean.",
        ),
        Mistake(
            "tied positives counted once",
            _of_curve(lambda p, r: np.mean(p[1:][np.diff(r) > 0])),
            "Two positives with the same score are still two positives: each has a turn.",
        ),
        Mistake(
            "the precision before the step",
            _of_curve(lambda p, r: np.diff(r) @ p[:-1]),
            "Each gain in recall takes the precision at the threshold that *makes* the gain, not "
            "at the one before.",
        ),
        Mistake(
            "the dips filled in",
            _of_curve(lambda p, r: np.diff(r) @ np.maximum.accumulate(p[:0:-1])[::-1]),
            "You used the best precision at this recall or beyond. Object detection does that "
            "(lesson 11); here each positive takes the precision at its own score.",
        ),
        Mistake(
            "recall averaged",
            partial(_of_positives, lambda y, gaps: np.mean(gaps[y == 1] >= 0)),
            "At each threshold, divide the true positives by the records that are *flagged*.",
        ),
        Mistake(
            "the lowest scores flagged",
            lambda y, s: metrics.average_precision(y, -s),
            "A high score means positive. Flag the scores at or *above* the threshold.",
        ),
        Mistake(
            "divided by all the records",
            lambda y, s: metrics.average_precision(y, s) * np.mean(y),
            "There is one precision for each positive, so divide by the number of positives.",
        ),
        Mistake(
            "a sum instead of a mean",
            lambda y, s: metrics.average_precision(y, s) * np.sum(y),
            "You added up the precisions. Divide by the number of positives.",
        ),
        Mistake(
            "precision at one threshold",
            lambda y, s: metrics.precision(y, s >= 0.5),
            "You cut the scores at 0.5. Each positive's own score takes a turn as the threshold.",
        ),
        Mistake(
            "ROC AUC instead of average precision",
            metrics.roc_auc,
            "That is the area under the other curve. This one is made of precisions.",
        ),
    ),
    weak_spots=(
        WeakSpot(
            "ties are mishandled",
            has_ties,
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
    title="Two reports",
    prompt="Two teams test the same intrusion detector on the same kinds of network traffic, each "
    "with many thousands of attacks. Both report an AUC of 0.95. The first reports an average "
    "precision (AP) of 0.8, and the second 0.3. What explains it?\n\n"
    "- **a.** The second team used a higher threshold\n"
    "- **b.** Attacks were a larger share of the second test\n"
    "- **c.** Attacks were a smaller share of the second test\n"
    "- **d.** One team slipped: equal AUCs mean equal APs",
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
        "Both numbers take in every threshold. What else could differ between two tests?",
        "Multiply FP and TN by 100 and leave the rest. Which of TPR, FPR and precision move?",
    ),
)

high_auc_low_ap = Construct(
    "high_auc_low_ap",
    title="Fine by ROC, poor by PR",
    prompt="Invent labels and scores, as two lists of equal length, with an **AUC of 0.9 or "
    "more** and an **average precision of 0.25 or less**.\n\n"
    "About thirty records will do. `[0] * 5 + [1]` is a quick way to write five 0s and a 1, and "
    "scores may repeat.",
    fields=values.SCORED,
    conditions=(
        Condition(
            "AUC is too low",
            lambda e: of_example(metrics.roc_auc, e) >= 0.9,
            "AUC should be 0.9 or more. What can you add that the positives would all outscore?",
        ),
        Condition(
            "average precision is too high",
            lambda e: of_example(metrics.average_precision, e) <= 0.25,
            "Average precision should be 0.25 or less. Put more negatives above the positives.",
        ),
    ),
    describe=lambda e: (
        f"Your records have an AUC of {values.told_apart(of_example(metrics.roc_auc, e), 0.9)} and "
        "an average precision of "
        f"{values.told_apart(of_example(metrics.average_precision, e), 0.25)}."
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
    title="Precision in service",
    prompt="A bank's made-up test of a fraud detector kept every fraud, but only a random few of "
    "the honest payments. From the numbers below, what precision should the bank expect on *all* "
    "its payments? Give at least three decimal places.",
    meanings={
        "caught": "frauds in the test that were flagged",
        "missed": "frauds in the test that were cleared",
        "false_alarms": "honest payments in the test that were flagged",
        "one_in": "the test kept one in this many honest payments",
    },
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


def _weighted_matrix(y_true: Array, y_pred: Array, weights: Array) -> ConfusionMatrix:
    return metrics.binary_matrix(y_true, y_pred, sample_weight=weights)


weighted_precision = FindTheBug(
    "weighted_precision",
    title="Find the bug in weighted precision",
    prompt="This function should give the precision when each record counts as often as its "
    "weight. It is right whenever every weight is 1, so it passed its author's tests. Mend it.",
    reference=lambda *records: _weighted_matrix(*records).precision,
    starter="""
def weighted_precision(y_true, y_pred, weights):
    flagged = y_pred == 1
    tp = np.sum(weights[flagged & (y_true == 1)])
    fp = np.sum(y_pred[y_true == 0])
    return tp / (tp + fp) if tp + fp > 0 else 0.0
""",
    cases=_weighted,
    off_limits=("precision", "precision_score"),
    mistakes=(
        Mistake(
            "the weights ignored",
            lambda y_true, y_pred, weights: metrics.precision(y_true, y_pred),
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

reply_to_the_vendor = Written(
    "reply_to_the_vendor",
    title="Reply to the vendor",
    prompt='A vendor writes: "On 5,000 attacks and 5,000 harmless connections, our detector had '
    '95% recall, 95% specificity and 95% precision." On your network, 1 connection in 1,000 is an '
    "attack. Reply in four to six sentences.",
    rubric=(
        ("Says which of the three figures can carry over to your network, and why", 1),
        ("Estimates the precision that you would see, and compares it with a baseline", 1),
        ("Asks for a more useful test or metric, and says what it would show", 1),
    ),
)

when_nothing_wins = Guess(
    ("About 1 payment in 3", "About 1 in 10", "About 1 in 100", "About 1 in 1,000"),
    answer="About 1 in 10",
    why="Once fraud is down to 10%, doing nothing wins, because the detector is wrong about more "
    "payments than there are frauds.",
)

shape_of_guessing = Guess(
    ("A diagonal again", "A level line at 0.5", "A level line at the prevalence"),
    answer="A level line at the prevalence",
    why="Of any snails flagged at random, about 2.5% are old, however many you flag.",
)

rarer_attacks = Guess(
    ("The ROC curve", "The PR curve", "Both", "Neither"),
    answer="The PR curve",
    why="At 1 in 1,000, AP is 0.25 although AUC is still 0.97: TPR is a share of the attacks and "
    "FPR a share of the rest, so neither cares how many there are of each.",
)
