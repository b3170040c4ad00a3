"""What the lessons share: ways to apply a formula, and mistakes that several can meet."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from types import SimpleNamespace
from typing import Any

import numpy as np

from cmlearn import metrics
from cmlearn.checking.exercise import Mistake
from cmlearn.metrics import CELLS, RATIOS, Array, ConfusionMatrix, Ratio, count_outcomes

Cells = tuple[str, ...]

# Swap the arguments or the positive class, and any of these becomes any other.
LIBRARY_RATIOS = (
    *("precision", "recall", "specificity", "npv", "fpr", "fnr", "fbeta"),
    *("false_discovery_rate", "false_omission_rate"),
    *("precision_score", "recall_score", "fbeta_score"),
    *("precision_recall_fscore_support", "classification_report"),
)
TILDE = "`~` means *not* only for True and False: `~0` is -1. Write `y_true == 0`."


def as_matrix(counts: SimpleNamespace) -> ConfusionMatrix:
    """The matrix of a learner's example, or of a question's numbers, with the four counts."""
    return ConfusionMatrix(**vars(counts))


def of_example(metric: Callable[..., float], example: SimpleNamespace) -> float:
    """A metric of a learner's scored records, rid of the noise that could put it past a bound."""
    return round(metric(example.y_true, example.scores), 12)


def of_matrix(formula: Callable[..., Any]) -> Callable[..., Any]:
    """Turn a function of a confusion matrix into a function of labels and predictions."""

    def on_labels(y_true: Array, y_pred: Array, *others: Any) -> Any:
        return formula(count_outcomes(y_true == 1, y_pred == 1), *others)

    return on_labels


def of_given_counts(formula: Callable[[ConfusionMatrix], Any]) -> Callable[..., Any]:
    """Turn a function of a confusion matrix into a function of a question's four counts."""
    return lambda given: formula(as_matrix(given))


def with_ties_broken(metric: Callable[..., float]) -> list[Callable[..., float]]:
    """The metric when tied records are ranked one by one, in each order that a sort can give."""

    def ranked(sign: int, kind: Any, y_true: Array, scores: Array) -> float:
        lowest_first = np.argsort(sign * scores, kind=kind)[::sign]
        return metric(y_true[lowest_first], np.arange(len(scores)))

    return [partial(ranked, sign, kind) for kind in ("stable", None) for sign in (1, -1)]


def tuned_cost(y_true: Array, scores: Array, tune: Any, measure: Any, **prices: Any) -> float:
    """The cost on the records that `measure` picks, of the best threshold for those of `tune`."""
    threshold = metrics.best_threshold(y_true[tune], scores[tune], **prices).threshold
    matrix = metrics.confusion_at(y_true[measure], scores[measure], threshold)
    return metrics.expected_cost(matrix, **prices)


def has_ties(y_true: Array, scores: Array) -> bool:
    return len(np.unique(scores)) < len(scores)


def ratio_mistakes(target: Ratio) -> Iterator[Mistake]:
    """Another named ratio; then any other numerator, or any other denominator."""
    top, bottom = target.numerator, target.denominator
    definition = f"{_name(target).capitalize()} means: {target.meaning.lower()}."
    named = {(ratio.numerator, ratio.denominator): ratio for ratio in RATIOS}
    for sides, other in named.items():
        if other is not target:
            text = f"You computed {_formula(*sides)}: {other.meaning.lower()}. {definition}"
            yield Mistake(f"{_name(other)} instead of {_name(target)}", _ratio(*sides), text)
    for cells in (chosen for size in (1, 2, 3, 4) for chosen in combinations(CELLS, size)):
        for part, wanted, sides in (
            ("numerator", top, (cells, bottom)),
            ("denominator", bottom, (top, cells)),
        ):
            if sides not in named and sides[0] != sides[1]:
                fault = f"Your {part} {_difference(cells, wanted)}"
                text = f"You computed {_formula(*sides)}. {fault}. {definition}"
                yield Mistake(f"the wrong {part}", _ratio(*sides), text)
    yield Mistake(
        f"F1 instead of {_name(target)}",
        of_matrix(ConfusionMatrix.f1),
        f"You computed F1, which blends precision and recall (lesson 4). {definition}",
    )
    yield Mistake(
        "a count instead of a share",
        of_matrix(lambda m: _total(m, top)),
        f"You counted {_sum(top)} and did not divide. {definition}",
    )
    yield Mistake(
        "one is added to the denominator",
        of_matrix(lambda m: _total(m, top) / (_total(m, bottom) + 1)),
        "That avoids 0/0, but it changes every other answer. Test for zero with `if`.",
    )
    for first, second in (bottom, bottom[::-1]) if len(bottom) == 2 else ():
        yield Mistake(
            "missing brackets",
            of_matrix(lambda m, a=first, b=second: _total(m, top) / getattr(m, a) + getattr(m, b)),
            f"Python divides before it adds, so `{' + '.join(top)} / {first} + {second}` divides "
            f"by `{first}` alone. Put brackets around the whole denominator.",
        )


def _name(ratio: Ratio) -> str:
    """As it reads in the middle of a sentence."""
    words = ratio.title.replace("NPV", "negative predictive value").lower()
    return f"the {words}" if " " in words else words


def _difference(used: Cells, wanted: Cells) -> str:
    missing = " and ".join(cell.upper() for cell in wanted if cell not in used)
    extra = " and ".join(cell.upper() for cell in used if cell not in wanted)
    faults = [missing and f"leaves out {missing}", extra and f"should not hold {extra}"]
    return ", and ".join(filter(None, faults))


def _ratio(top: Cells, bottom: Cells) -> Callable[..., float]:
    return of_matrix(lambda m: _total(m, top) / _total(m, bottom))


def _total(matrix: ConfusionMatrix, cells: Cells) -> float:
    return sum(getattr(matrix, cell) for cell in cells)


def _sum(cells: Cells) -> str:
    return " + ".join(cells).upper()


def _formula(top: Cells, bottom: Cells) -> str:
    return " / ".join(f"({_sum(side)})" if len(side) > 1 else _sum(side) for side in (top, bottom))
