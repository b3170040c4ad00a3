"""The ways in which people get a cost, or the cheapest threshold, wrong."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

import cmlearn as cm
from cmlearn.checking.exercise import tabulated
from cmlearn.exercises.ratios import of_matrix

Array = np.ndarray
Pricing = Callable[[cm.ConfusionMatrix, float, float], float]


def cost(m: cm.ConfusionMatrix, fp_cost: float, fn_cost: float) -> float:
    return cm.expected_cost(m, fp_cost=fp_cost, fn_cost=fn_cost)


def _swapped(m: cm.ConfusionMatrix, fp_cost: float, fn_cost: float) -> float:
    return cost(m, fn_cost, fp_cost)


def _of_rates(m: cm.ConfusionMatrix, fp_cost: float, fn_cost: float) -> float:
    return m.fp / m.negatives * fp_cost + m.fn / m.positives * fn_cost


SWAPPED = (
    "the costs swapped",
    "A false alarm is a *negative* that was flagged, and a miss is a *positive* that was cleared. "
    "You charged each at the other's price.",
)
RATES = (
    "rates instead of counts",
    "You priced FPR and FNR, as if the two classes were the same size. It is each *error* that "
    "costs, so price the counts FP and FN.",
)
UNPRICED = (
    "the costs ignored",
    "You counted every error as 1, as accuracy does. Multiply each kind by its own cost.",
)

EXPECTED_COST_MISTAKES = tabulated(
    (*SWAPPED, _swapped),
    (*RATES, _of_rates),
    (*UNPRICED, lambda m, fp, fn: cost(m, 1, 1)),
    (
        "the total instead of the mean",
        "That is the whole bill. Divide by the number of records.",
        lambda m, fp, fn: m.fp * fp + m.fn * fn,
    ),
    (
        "the cost per error",
        "Divide by all the records, the rightly predicted ones too. They cost 0.",
        lambda m, fp, fn: (m.fp * fp + m.fn * fn) / (m.fp + m.fn),
    ),
    (
        "missing brackets",
        "Python divides before it adds. Put brackets around the whole bill.",
        lambda m, fp, fn: m.fp * fp + m.fn * fn / m.total,
        lambda m, fp, fn: m.fn * fn + m.fp * fp / m.total,
    ),
    (
        "one kind of error left out",
        "The bill has two lines: one for the false alarms and one for the misses.",
        lambda m, fp, fn: cost(m, fp, 0),
        lambda m, fp, fn: cost(m, 0, fn),
    ),
    (
        "right answers charged",
        "Only errors cost anything. Count the flags that are *wrong*, and the positives that "
        "are *missed*.",
        lambda m, fp, fn: (m.flagged * fp + m.fn * fn) / m.total,
        lambda m, fp, fn: (m.fp * fp + m.positives * fn) / m.total,
        lambda m, fp, fn: (m.fp * fp + m.tp * fn) / m.total,
        lambda m, fp, fn: (m.fp * fp + m.tn * fn) / m.total,
    ),
    adapt=of_matrix,
)


def candidates(scores: Array) -> list[float]:
    return [*np.unique(scores).tolist(), np.inf]


def _search(
    y_true: Array,
    scores: Array,
    fp_cost: float,
    fn_cost: float,
    *,
    pricing: Pricing = cost,
    among: Callable[[Array], Iterable[float]] = candidates,
    strict: bool = False,
) -> float:
    """The cheapest threshold by some reckoning. A tie could go either way, so it predicts none."""
    counts = cm.threshold_counts(y_true, scores)
    bills = {
        t: pricing(counts.at(np.nextafter(t, np.inf) if strict else t), fp_cost, fn_cost)
        for t in among(scores)
    }
    lowest = min(bills.values())
    (threshold,) = (t for t, bill in bills.items() if bill <= lowest + 1e-12)
    return threshold


def sole_cheapest(y_true: Array, scores: Array, fp_cost: float, fn_cost: float) -> float:
    """The library's answer. It raises ValueError if another threshold is just as good."""
    _search(y_true, scores, fp_cost, fn_cost)
    return cm.best_threshold(y_true, scores, fp_cost=fp_cost, fn_cost=fn_cost).threshold


def _lowest_cost(y_true: Array, scores: Array, fp_cost: float, fn_cost: float) -> float:
    best = cm.best_threshold(y_true, scores, fp_cost=fp_cost, fn_cost=fn_cost)
    return cost(best.matrix, fp_cost, fn_cost)


def _position(y_true: Array, scores: Array, fp_cost: float, fn_cost: float) -> int:
    return [*scores, np.inf].index(sole_cheapest(y_true, scores, fp_cost, fn_cost))


THRESHOLD_MISTAKES = tabulated(
    (
        "flagging nothing never tried",
        "Every score flags at least one record. When false alarms are dear, it can be cheapest "
        "to flag none: try `np.inf` as well.",
        partial(_search, among=np.unique),
    ),
    (
        "always flagging nothing",
        "You always return infinity. On an array, `scores + [np.inf]` does arithmetic; to "
        "lengthen it, write `list(scores) + [np.inf]`. If that is not it, does your loop ever "
        "replace its first guess?",
        lambda *_: np.inf,
    ),
    (
        "`>` instead of `>=`",
        "A score *at* the threshold is flagged too. With `>`, you land one score too low.",
        partial(_search, strict=True),
    ),
    (*SWAPPED, partial(_search, pricing=_swapped)),
    (*RATES, partial(_search, pricing=_of_rates)),
    (*UNPRICED, partial(_search, pricing=lambda m, fp, fn: cost(m, 1, 1))),
    (
        "the dearest threshold",
        "You kept the threshold with the *highest* cost. Is a comparison the wrong way round?",
        partial(_search, pricing=lambda m, fp, fn: -cost(m, fp, fn)),
    ),
    (
        "the cost instead of the threshold",
        "You found the lowest cost. Return the threshold that gives it.",
        _lowest_cost,
        lambda y_true, *rest: _lowest_cost(y_true, *rest) * len(y_true),
    ),
    (
        "the position instead of the threshold",
        "You returned the cheapest candidate's place in the list. Return the candidate itself.",
        _position,
    ),
    (
        "the break-even formula used on any score",
        "That formula needs scores that are true probabilities. These could be anything, so "
        "price each candidate on the records.",
        lambda y_true, scores, fp, fn: cm.cost_threshold(fp_cost=fp, fn_cost=fn),
    ),
)
