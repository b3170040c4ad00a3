"""The ways in which people get AUC wrong: by counting pairs, by ranks and by area."""

from collections.abc import Callable
from functools import partial

import numpy as np

import cmlearn as cm
from cmlearn.checking.exercise import Mistake, WeakSpot, tabulated

Array = np.ndarray


def _wins_and_ties(y_true: Array, scores: Array) -> tuple[int, int, int]:
    gaps = scores[y_true == 1, np.newaxis] - scores[y_true == 0]
    return int(np.sum(gaps > 0)), int(np.sum(gaps == 0)), gaps.size


def _of_pairs(formula: Callable[[int, int, int, int], float]) -> Callable[[Array, Array], float]:
    return lambda y_true, scores: formula(*_wins_and_ties(y_true, scores), len(y_true))


def _of_curve(formula: Callable[[Array, Array], float]) -> Callable[[Array, Array], float]:
    return lambda y_true, scores: formula(*cm.roc_curve(y_true, scores)[:2])


def _in_order(order: Callable[[Array], Array], y_true: Array, scores: Array) -> float:
    """The AUC when records are ranked one by one, lowest first, with no regard for ties."""
    return cm.roc_auc(y_true[order(scores)], np.arange(len(scores)))


def _on_grid(points: int, y_true: Array, scores: Array) -> float:
    steps = np.searchsorted(np.linspace(0, 1, points), scores, side="right")
    return cm.roc_auc(y_true, steps)


def _paired_by_position(y_true: Array, scores: Array) -> float:
    pairs = zip(scores[y_true == 1], scores[y_true == 0], strict=False)
    return float(np.mean([(np.sign(positive - negative) + 1) / 2 for positive, negative in pairs]))


AUC_MISTAKES = (
    Mistake(
        "ties counted as losses",
        _of_pairs(lambda wins, ties, pairs, n: wins / pairs),
        "When a positive and a negative have the same score, the pair earns half. On the curve, "
        "a tie is a diagonal step, with a triangle under it.",
    ),
    Mistake(
        "ties counted as wins",
        _of_pairs(lambda wins, ties, pairs, n: (wins + ties) / pairs),
        "When a positive and a negative have the same score, the pair earns only half. Otherwise "
        "a model that gave everything one score would be perfect.",
    ),
    Mistake(
        "ties left out",
        _of_pairs(lambda wins, ties, pairs, n: wins / (pairs - ties)),
        "Tied pairs stay in the total, and each earns half.",
    ),
    Mistake(
        "ties counted twice",
        _of_pairs(lambda wins, ties, pairs, n: (wins + 1.5 * ties) / pairs),
        "A tie earns a half, and yours earns a whole win as well. Is there a `>=` that "
        "should be `>`?",
    ),
    *tabulated(
        (
            "ties ranked by row order",
            "You took tied records one at a time, so shuffling the rows would change your answer. "
            "Tied scores cross the threshold together, and each tied pair earns half.",
            partial(_in_order, lambda s: np.argsort(s, kind="stable")),
            partial(_in_order, lambda s: np.argsort(-s, kind="stable")[::-1]),
            partial(_in_order, np.argsort),
            partial(_in_order, lambda s: np.argsort(-s)[::-1]),
        )
    ),
    Mistake(
        "the area above the curve",
        lambda y_true, scores: 1 - cm.roc_auc(y_true, scores),
        "Yours is 1 minus the AUC. A pair is won when the *positive* scores higher. If you built "
        "the curve, check that FPR goes across and TPR up.",
    ),
    Mistake(
        "AUC cannot fall below 0.5",
        lambda y_true, scores: 0.5 + abs(cm.roc_auc(y_true, scores) - 0.5),
        "You flipped a result below 0.5. A model can rank backwards, and AUC has to show it.",
    ),
    Mistake(
        "AUC cannot fall below 0.5",
        lambda y_true, scores: max(0.5, cm.roc_auc(y_true, scores)),
        "You raised the result to 0.5. A model can rank backwards, and AUC has to show it.",
    ),
    *tabulated(
        (
            "a ROC curve from hard labels",
            "You cut the scores at 0.5 first, which leaves one point of the curve and throws away "
            "their order. Use the scores themselves.",
            lambda y_true, scores: cm.roc_auc(y_true, 1.0 * (scores >= 0.5)),
            lambda y_true, scores: cm.roc_auc(y_true, 1.0 * (scores > 0.5)),
            lambda y_true, scores: cm.roc_auc(y_true, scores.round()),
        )
    ),
    *tabulated(
        (
            "accuracy instead of AUC",
            "You cut the scores at 0.5 and counted right answers. AUC uses no threshold: "
            "it compares "
            "positives with negatives.",
            lambda y_true, scores: cm.accuracy(y_true, scores >= 0.5),
            lambda y_true, scores: cm.accuracy(y_true, scores > 0.5),
        )
    ),
    Mistake(
        "lost pairs are subtracted",
        lambda y_true, scores: 2 * cm.roc_auc(y_true, scores) - 1,
        "Yours is 2 × AUC − 1, known as the Gini coefficient. A lost pair earns 0, not −1.",
    ),
    Mistake(
        "the gap between the mean scores",
        lambda y_true, scores: scores[y_true == 1].mean() - scores[y_true == 0].mean(),
        "AUC does not ask how far apart the scores are, only how often the positive's is higher.",
    ),
    Mistake(
        "records paired by position",
        _paired_by_position,
        "You set the first positive against the first negative, and so on. Each positive must "
        "meet *every* negative.",
    ),
    Mistake(
        "a count instead of a share",
        _of_pairs(lambda wins, ties, pairs, n: wins + ties / 2),
        "You counted the pairs that are won. Divide by the number of pairs.",
    ),
    *tabulated(
        (
            "the wrong number of pairs",
            "Each pair is one positive and one negative, so there are positives × "
            "negatives of them.",
            _of_pairs(lambda wins, ties, pairs, n: (wins + ties / 2) / n),
            _of_pairs(lambda wins, ties, pairs, n: (wins + ties / 2) / n**2),
            _of_pairs(lambda wins, ties, pairs, n: (wins + ties / 2) / (n * (n - 1))),
            _of_pairs(lambda wins, ties, pairs, n: (2 * wins + ties) / (n * (n - 1))),
        )
    ),
    *tabulated(
        (
            "missing brackets",
            "Python works from left to right, dividing before it adds. Put brackets "
            "around the whole "
            "numerator, and around positives × negatives.",
            _of_pairs(lambda wins, ties, pairs, n: wins + ties / 2 / pairs),
            lambda y_true, scores: cm.roc_auc(y_true, scores) * np.sum(y_true == 0) ** 2,
            lambda y_true, scores: cm.roc_auc(y_true, scores) * np.sum(y_true == 1) ** 2,
        )
    ),
    Mistake(
        "the curve is walked backwards",
        lambda y_true, scores: -cm.roc_auc(y_true, scores),
        "Your area is negative because FPR runs from 1 down to 0. Start at the highest threshold.",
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
        lambda y_true, scores: cm.roc_auc(y_true, scores) - 1 / np.sum(y_true == 0),
        "The rank formula counts from 1, and Python's positions count from 0.",
    ),
    *tabulated(
        (
            "a fixed grid of thresholds",
            "Evenly spaced thresholds from 0 to 1 cannot separate close scores, or any "
            "outside that "
            "range. Use the scores themselves as thresholds.",
            *(partial(_on_grid, points) for points in (11, 100, 101, 1000, 1001)),
        )
    ),
    *tabulated(
        (
            "close scores treated as tied",
            "You rounded the scores, or compared them with a tolerance. Any difference, however "
            "small, puts two records in order.",
            *(
                lambda y_true, scores, places=places: cm.roc_auc(y_true, scores.round(places))
                for places in (1, 2, 3, 8)
            ),
        )
    ),
    Mistake(
        "scores assumed to lie between 0 and 1",
        lambda y_true, scores: cm.roc_auc(y_true, scores.clip(0, 1)),
        "A score can be any number, such as a radius or a temperature. Only the order matters.",
    ),
    Mistake(
        "repeated scores counted once",
        lambda y_true, scores: cm.roc_auc(*np.unique([y_true, scores], axis=1)),
        "Two records with the same score are still two records. Did you put the scores in a set?",
    ),
)


def _has_ties(y_true: Array, scores: Array) -> bool:
    return len(np.unique(scores)) < len(scores)


def _is_extreme(y_true: Array, scores: Array) -> bool:
    return scores.min() <= 0 or scores.max() >= 1


AUC_WEAK_SPOTS = (
    WeakSpot(
        "ties are mishandled",
        _has_ties,
        "Your function is right until records share a score. They cross the threshold together, "
        "and each tied pair earns half.",
    ),
    WeakSpot(
        "scores assumed to lie between 0 and 1",
        _is_extreme,
        "Your function is right while the scores lie strictly between 0 and 1. A score can be any "
        "number, such as a radius or a temperature.",
    ),
    WeakSpot(
        "close or extreme scores are lost",
        lambda y_true, s: _is_extreme(y_true, s) or np.any(np.diff(np.unique(s)) < 0.11),
        "Your function is right while the scores are well spaced between 0 and 1. A fixed grid of "
        "thresholds does that, and so does rounding. Use the scores themselves as thresholds.",
    ),
)
