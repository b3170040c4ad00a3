"""Lesson 5: thresholds and ROC."""

from collections.abc import Callable
from functools import partial
from types import SimpleNamespace

import numpy as np

from cmlearn import datasets, metrics
from cmlearn.checking import cases, values
from cmlearn.checking.exercise import Mistake, WeakSpot, adapted
from cmlearn.checking.functions import FindTheBug, Implement
from cmlearn.checking.values import Calculate, Choose, Condition, Construct, Option
from cmlearn.checking.written import Guess, Written
from cmlearn.exercises.shared import has_ties, of_example, with_ties_broken
from cmlearn.metrics import Array, ConfusionMatrix

_STRICTLY_ABOVE = "A score exactly *at* the threshold is flagged too: use `>=`, not `>`."
_BACKWARDS = "You flagged the *low* scores. A higher score means more likely positive."
_FIXED_AT_HALF = "You cut at 0.5 whatever the threshold was. Use the argument."

predict_at = FindTheBug(
    "predict_at",
    title="Find the bug in applying a threshold",
    prompt="This function should turn scores into predictions at a threshold. It agrees with "
    "`cm.confusion_at` about what is flagged nearly all the time, which is the worst kind of bug. "
    "Mend it. (`.astype(int)` turns True and False into 1 and 0.)",
    reference=lambda scores, threshold: (scores >= threshold).astype(int),
    starter="""
def predict_at(scores, threshold):
    return (scores > threshold).astype(int)
""",
    cases=lambda random: (
        {"scores": case["scores"], "threshold": case["threshold"]}
        for case in cases.thresholded(random)
    ),
    mistakes=(
        Mistake("the low scores are flagged", [np.less_equal, np.less], _BACKWARDS),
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


lower_the_threshold = Choose(
    "lower_the_threshold",
    title="Lower the threshold",
    prompt="You lower a model's threshold, far enough that more records are flagged. What happens "
    "to its point on the ROC plot?\n\n"
    "- **a.** The point moves up, left, or both\n"
    "- **b.** The point moves down, left, or both\n"
    "- **c.** The whole curve moves upwards\n"
    "- **d.** The point moves up, right, or both",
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


def _at(formula: Callable[[ConfusionMatrix], object]) -> Callable[..., object]:
    return lambda y_true, scores, threshold: formula(
        metrics.confusion_at(y_true, scores, threshold)
    )


_point = _at(lambda m: (m.fpr, m.recall))

roc_point = Implement(
    "roc_point",
    title="One point of the ROC curve",
    prompt="Write a function that gives one point of the ROC curve: the FPR, then the TPR, at a "
    "threshold. `y_true` and `scores` are NumPy arrays, and both classes are always present. A "
    "score at or above the threshold is flagged.",
    reference=_point,
    cases=cases.thresholded,
    off_limits=("roc_curve",),
    mistakes=(
        Mistake(
            "`>` instead of `>=`",
            lambda y, s, t: _point(y, s, np.nextafter(t, np.inf)),
            _STRICTLY_ABOVE,
        ),
        Mistake(
            "the low scores are flagged",
            [lambda y, s, t: _point(y, -s, -t), _at(lambda m: (1 - m.fpr, m.fnr))],
            _BACKWARDS,
        ),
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


_MISCOUNTED_PAIRS = (
    Mistake(
        "ties counted as losses",
        lambda wins, ties, pairs, n: wins / pairs,
        "When a positive and a negative have the same score, the pair earns half. On the "
        "curve, a tie is a diagonal step, with a triangle under it.",
    ),
    Mistake(
        "ties counted as wins",
        lambda wins, ties, pairs, n: (wins + ties) / pairs,
        "When a positive and a negative have the same score, the pair earns only half. "
        "Otherwise a model that gave everything one score would be perfect.",
    ),
    Mistake(
        "ties left out",
        lambda wins, ties, pairs, n: wins / (pairs - ties),
        "Tied pairs stay in the total, and each earns half.",
    ),
    Mistake(
        "the area above the curve",
        lambda wins, ties, pairs, n: 1 - (wins + ties / 2) / pairs,
        "Yours is 1 minus the AUC: the pairs that the model loses. A pair is won when the "
        "*positive* scores higher. If you built the curve, check that FPR goes across and TPR up.",
    ),
)


def _of_given_pairs(formula: Callable[..., float]) -> Callable[..., float]:
    def on_numbers(g: SimpleNamespace) -> float:
        pairs = g.positives * g.negatives
        return formula(pairs - g.wrong_way_round - g.tied, g.tied, pairs, g.positives + g.negatives)

    return on_numbers


auc_by_hand = Calculate(
    "auc_by_hand",
    title="AUC by hand",
    prompt="Someone has compared the score of every positive with that of every negative in a "
    "made-up test, with the results below. What is the AUC?",
    meanings={
        "positives": "positive records",
        "negatives": "negative records",
        "wrong_way_round": "pairs in which the negative scores higher",
        "tied": "pairs in which the two score the same",
    },
    given={"positives": 8, "negatives": 15, "wrong_way_round": 18, "tied": 10},
    draw=lambda random: {
        "positives": random.integers(7, 12),
        "negatives": random.integers(13, 20),
        "wrong_way_round": random.integers(10, 30),
        "tied": 2 * random.integers(3, 8),
    },
    answer=_of_given_pairs(lambda wins, ties, pairs, n: (wins + ties / 2) / pairs),
    explanation="You needed no curve and no threshold, only the order of the scores.",
    mistakes=adapted(_of_given_pairs, *_MISCOUNTED_PAIRS),
    hints=(
        "Every positive meets every negative. How many pairs is that?",
        "The pairs that are neither wrong nor tied earn 1 each, and the tied ones earn a half.",
    ),
)


def _of_pairs(formula: Callable[..., float]) -> Callable[..., float]:
    """`formula` is given the numbers of wins, of ties, of pairs and of records."""

    def on_records(y_true: Array, scores: Array) -> float:
        gaps = scores[y_true == 1, np.newaxis] - scores[y_true == 0]
        return formula(int(np.sum(gaps > 0)), int(np.sum(gaps == 0)), gaps.size, len(y_true))

    return on_records


def _of_curve(formula: Callable[..., float]) -> Callable[..., float]:
    return lambda y, s: formula(*metrics.roc_curve(y, s)[:2])


def _on_grid(points: int, y_true: Array, scores: Array) -> float:
    steps = np.searchsorted(np.linspace(0, 1, points), scores, side="right")
    return metrics.roc_auc(y_true, steps)


def _paired_by_position(y_true: Array, scores: Array) -> float:
    pairs = zip(scores[y_true == 1], scores[y_true == 0], strict=False)
    return float(np.mean([(np.sign(positive - negative) + 1) / 2 for positive, negative in pairs]))


def _is_extreme(y_true: Array, scores: Array) -> bool:
    return scores.min() <= 0 or scores.max() >= 1


roc_auc = Implement(
    "roc_auc",
    title="Write AUC",
    prompt="Write a function that gives the area under the ROC curve. Count pairs or add up area, "
    "as you like. `y_true` and `scores` are NumPy arrays, and both classes are always present. "
    "Scores may be any numbers, and may be tied.",
    reference=metrics.roc_auc,
    cases=cases.scored,
    off_limits=("roc_auc", "roc_auc_score", "auc_interval", "compare_auc"),
    mistakes=(
        *adapted(_of_pairs, *_MISCOUNTED_PAIRS),
        Mistake(
            "ties counted twice",
            _of_pairs(lambda wins, ties, pairs, n: (wins + 1.5 * ties) / pairs),
            "A tie earns a half, and yours earns a whole win as well. Is there a `>=` that "
            "should be `>`?",
        ),
        Mistake(
            "ties ranked by row order",
            with_ties_broken(metrics.roc_auc),
            "You took tied records one at a time, so shuffling the rows would change your answer. "
            "Tied scores cross the threshold together, and each tied pair earns half.",
        ),
        Mistake(
            "AUC cannot fall below 0.5",
            [
                lambda y, s: 0.5 + abs(metrics.roc_auc(y, s) - 0.5),
                lambda y, s: max(0.5, metrics.roc_auc(y, s)),
            ],
            "You flipped or raised a low result. A model can rank backwards: AUC has to show it.",
        ),
        Mistake(
            "a ROC curve from hard labels",
            [
                lambda y, s: metrics.roc_auc(y, 1.0 * (s >= 0.5)),
                lambda y, s: metrics.roc_auc(y, 1.0 * (s > 0.5)),
                lambda y, s: metrics.roc_auc(y, s.round()),
            ],
            "You cut the scores at 0.5 first, which leaves one point of the curve and throws away "
            "their order. Use the scores themselves.",
        ),
        Mistake(
            "accuracy instead of AUC",
            [lambda y, s: metrics.accuracy(y, s >= 0.5), lambda y, s: metrics.accuracy(y, s > 0.5)],
            "You cut the scores at 0.5 and counted right answers. AUC uses no threshold: it "
            "compares positives with negatives.",
        ),
        Mistake(
            "lost pairs are subtracted",
            lambda y, s: 2 * metrics.roc_auc(y, s) - 1,
            "Yours is 2 × AUC − 1, known as the Gini coefficient. A lost pair earns 0, not −1.",
        ),
        Mistake(
            "the gap between the mean scores",
            lambda y, s: s[y == 1].mean() - s[y == 0].mean(),
            "AUC does not ask how far apart the scores are, only how often the positive's is "
            "higher.",
        ),
        Mistake(
            "records paired by position",
            _paired_by_position,
            "You set the first positive against the first negative, and so on. Each positive must "
            "meet *every* negative.",
        ),
        Mistake(
            "a count instead of a share",
            [
                _of_pairs(lambda wins, ties, pairs, n, tie=tie: wins + tie * ties)
                for tie in (0.5, 0, 1)
            ],
            "You did not divide. A win earns 1 and a tie half; divide their total by all the "
            "pairs.",
        ),
        Mistake(
            "the wrong number of pairs",
            [
                _of_pairs(lambda wins, ties, pairs, n: (wins + ties / 2) / n),
                _of_pairs(lambda wins, ties, pairs, n: (wins + ties / 2) / n**2),
                _of_pairs(lambda wins, ties, pairs, n: (wins + ties / 2) / (n * (n - 1))),
                _of_pairs(lambda wins, ties, pairs, n: (2 * wins + ties) / (n * (n - 1))),
            ],
            "Each pair is one positive and one negative, so there are positives × "
            "negatives of them.",
        ),
        Mistake(
            "missing brackets",
            [
                _of_pairs(lambda wins, ties, pairs, n: wins + ties / 2 / pairs),
                lambda y, s: metrics.roc_auc(y, s) * np.sum(y == 0) ** 2,
                lambda y, s: metrics.roc_auc(y, s) * np.sum(y == 1) ** 2,
            ],
            "Python works from left to right, dividing before it adds. Put brackets around the "
            "whole numerator, and around positives × negatives.",
        ),
        Mistake(
            "the curve is walked backwards",
            lambda y, s: -metrics.roc_auc(y, s),
            "Your area is negative because FPR runs from 1 down to 0. Start at the highest "
            "threshold.",
        ),
        Mistake(
            "the curve does not start at (0, 0)",
            _of_curve(lambda fpr, tpr: float(np.trapezoid(tpr[1:], fpr[1:]))),
            "The first point is the one where nothing is flagged. Without it, the first step's "
            "area is lost.",
        ),
        Mistake(
            "the curve does not reach (1, 1)",
            _of_curve(lambda fpr, tpr: float(np.trapezoid(tpr[:-1], fpr[:-1]))),
            "The last point is the one where everything is flagged. With `>` in place of `>=`, the "
            "lowest score never is.",
        ),
        Mistake(
            "the mean height of the points",
            _of_curve(lambda fpr, tpr: float(np.mean(tpr))),
            "The points are not evenly spaced. Weigh each height by the width of its step.",
        ),
        Mistake(
            "ranks start at 0",
            lambda y, s: metrics.roc_auc(y, s) - 1 / np.sum(y == 0),
            "The rank formula counts from 1, and Python's positions count from 0.",
        ),
        Mistake(
            "a fixed grid of thresholds",
            [partial(_on_grid, points) for points in (11, 100, 101, 1000, 1001)],
            "Evenly spaced thresholds from 0 to 1 cannot separate close scores, or any outside "
            "that range. Use the scores themselves as thresholds.",
        ),
        Mistake(
            "close scores treated as tied",
            [
                lambda y, s, places=places: metrics.roc_auc(y, s.round(places))
                for places in (1, 2, 3, 8)
            ],
            "You rounded the scores, or compared them with a tolerance. Any difference, however "
            "small, puts two records in order.",
        ),
        Mistake(
            "scores assumed to lie between 0 and 1",
            lambda y, s: metrics.roc_auc(y, s.clip(0, 1)),
            "A score can be any number, such as a radius or a temperature. Only the order matters.",
        ),
        Mistake(
            "repeated scores counted once",
            lambda y, s: metrics.roc_auc(*np.unique([y, s], axis=1)),
            "Two records with the same score are still two records. Did you put the scores in a "
            "set?",
        ),
    ),
    weak_spots=(
        WeakSpot(
            "ties are mishandled",
            has_ties,
            "Your function is right until records share a score. They cross the threshold "
            "together, and each tied pair earns half.",
        ),
        WeakSpot(
            "scores assumed to lie between 0 and 1",
            _is_extreme,
            "Your function is right while the scores lie strictly between 0 and 1. A score can be "
            "any number, such as a radius or a temperature.",
        ),
        WeakSpot(
            "close or extreme scores are lost",
            lambda y, s: _is_extreme(y, s) or np.any(np.diff(np.unique(s)) < 0.11),
            "Your function is right while the scores are well spaced between 0 and 1. A fixed grid "
            "of thresholds does that, and so does rounding. Use the scores themselves as "
            "thresholds.",
        ),
    ),
    hints=(
        "Split the scores in two: `scores[y_true == 1]` and `scores[y_true == 0]`.",
        "Loop over the positives' scores. For each, count the negatives below it, and those equal.",
        "Add `np.sum(negatives < score) + 0.5 * np.sum(negatives == score)` for each positive, "
        "then divide by the number of pairs.",
    ),
)

a_low_auc = Choose(
    "a_low_auc",
    title="A low AUC",
    prompt="A colleague's model has an AUC of 0.1 on thousands of records. What does that tell "
    "you?\n\n"
    "- **a.** The AUC code is wrong, since AUC cannot be below 0.5\n"
    "- **b.** The scores hold almost no information about the class\n"
    "- **c.** The scores hold much information, but point the wrong way\n"
    "- **d.** The threshold is badly chosen, and a new one would mend it",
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
    fpr, tpr, _ = metrics.roc_curve(example.y_true, example.scores)
    return bool(np.any(tpr < fpr - 1e-9))


dented_curve = Construct(
    "dented_curve",
    title="A dent in the ROC curve",
    prompt="Invent labels and scores, as two lists, whose **AUC is above 0.5** although the ROC "
    "curve **dips below the diagonal** somewhere. Four records are enough. To see your curve, "
    "give the two lists to `cm.widgets.roc_builder`.",
    fields=values.SCORED,
    conditions=(
        Condition(
            "the curve never dips",
            _dips,
            "No point has FPR above TPR. Which record makes the curve step right before it rises?",
        ),
        Condition(
            "AUC is too low",
            lambda e: of_example(metrics.roc_auc, e) > 0.5,
            "Keep the dip, and put the other records in the right order.",
        ),
    ),
    describe=lambda e: (
        f"Your scores have an AUC of {values.told_apart(of_example(metrics.roc_auc, e), 0.5)}."
    ),
    explanation="It is better than chance overall, and worse than chance at some thresholds. One "
    "number cannot show you that; the curve can.",
    hints=(
        "Give the very highest score to a negative. Where is the curve after that one record?",
        "Then put a positive next, and a few more negatives at the bottom.",
    ),
)


def _biopsies_cut(g: SimpleNamespace) -> ConfusionMatrix:
    biopsies = datasets.biopsies()
    return metrics.confusion_at(biopsies.y_true, biopsies.texture, g.cut)


needless_operations = Calculate(
    "needless_operations",
    title="Count the patients",
    prompt="`cm.datasets.biopsies()` holds 569 breast lumps, with `y_true` 1 for cancer and 0 for "
    "benign. A laboratory can measure only their `texture`. Suppose that every lump at or above "
    "the cut below were operated on. How many of these patients would have an operation for a "
    "benign lump? You may use the library.",
    meanings={
        "cut": "the lowest texture that is operated on",
    },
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

where_to_cut = Written(
    "where_to_cut",
    title="Where to cut",
    prompt="A laboratory will use the radius of cells' nuclei as a first test for cancer: flagged "
    "patients get a fuller examination, and the rest go home. It has tried three cuts on 212 "
    "cancers and 357 benign lumps.\n\n"
    "| Flagged from | TPR | FPR | Cancers missed | False alarms |\n"
    "|--:|--:|--:|--:|--:|\n"
    "| 12 | 0.97 | 0.543 | 6 | 194 |\n"
    "| 14 | 0.85 | 0.146 | 32 | 52 |\n"
    "| 17 | 0.55 | 0.003 | 95 | 1 |\n\n"
    'Its director says, "The AUC is 0.94, so we will be right about 94% of patients." Correct her '
    "and recommend a cut, in four to six sentences.",
    rubric=(
        ("Says what an AUC of 0.94 does mean, and why it is not accuracy", 1),
        ("Recommends a cut, with its TPR and FPR or its counts", 1),
        ("Justifies the cut by what each error does to a patient", 1),
    ),
)

moving_point = Guess(
    ("Towards the top left", "Towards the top right", "Towards the bottom left"),
    answer="Towards the top right",
    why="A lower threshold flags more of both classes, so neither rate can fall.",
)

no_false_alarms = Guess(
    ("Yes", "No"),
    answer="No",
    why="Here the eager model has the higher AUC, 0.80 against 0.75, but with no false alarms it "
    "finds nothing, while the careful one finds half of the positives.",
)
