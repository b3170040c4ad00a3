"""Mistakes shared by every exercise that divides some cells of the matrix by others."""

from collections.abc import Callable, Iterator
from itertools import combinations
from types import SimpleNamespace
from typing import Any

import numpy as np

from cmlearn.checking.exercise import Mistake
from cmlearn.metrics import ConfusionMatrix, count_outcomes

Cells = tuple[str, ...]
CELLS = ("tp", "fp", "fn", "tn")

# Swap the arguments or the positive class, and any of these becomes any other.
LIBRARY_RATIOS = (
    *("precision", "recall", "specificity", "npv", "fpr", "fnr", "fbeta"),
    *("precision_score", "recall_score", "fbeta_score"),
    *("precision_recall_fscore_support", "classification_report"),
)

# Numerator, denominator, and the ratio in words.
_RATIOS: dict[str, tuple[Cells, Cells, str]] = {
    "accuracy": (("tp", "tn"), CELLS, "of all records, the share predicted rightly"),
    "the error rate": (("fp", "fn"), CELLS, "of all records, the share predicted wrongly"),
    "prevalence": (("tp", "fn"), CELLS, "of all records, the share that is positive"),
    "the flagged share": (("tp", "fp"), CELLS, "of all records, the share that was flagged"),
    "precision": (("tp",), ("tp", "fp"), "of the flagged records, the share that is positive"),
    "the false discovery rate": (
        ("fp",),
        ("tp", "fp"),
        "of the flagged records, the share that is negative",
    ),
    "recall": (("tp",), ("tp", "fn"), "of the actual positives, the share that was flagged"),
    "the false negative rate": (
        ("fn",),
        ("tp", "fn"),
        "of the actual positives, the share that was missed",
    ),
    "specificity": (("tn",), ("fp", "tn"), "of the actual negatives, the share that was cleared"),
    "the false positive rate": (
        ("fp",),
        ("fp", "tn"),
        "of the actual negatives, the share that was flagged",
    ),
    "the false omission rate": (
        ("fn",),
        ("fn", "tn"),
        "of the cleared records, the share that is positive",
    ),
    "the negative predictive value": (
        ("tn",),
        ("fn", "tn"),
        "of the cleared records, the share that is negative",
    ),
}


def as_matrix(counts: SimpleNamespace) -> ConfusionMatrix:
    """The matrix of a learner's example, or of a question's numbers, with the four counts."""
    return ConfusionMatrix(**vars(counts))


def of_matrix(formula: Callable[..., Any]) -> Callable[..., Any]:
    """Turn a function of a confusion matrix into a function of labels and predictions."""

    def on_labels(y_true: np.ndarray, y_pred: np.ndarray, *others: Any) -> Any:
        return formula(count_outcomes(y_true == 1, y_pred == 1), *others)

    return on_labels


def _other_ratio(name: str, instead_of: str) -> Mistake:
    top, bottom, meaning = _RATIOS[name]
    return Mistake(
        f"{name} instead of {instead_of}",
        _ratio(top, bottom),
        f"You computed {_formula(top, bottom)}: {meaning}. {_definition(instead_of)}",
    )


def ratio_mistakes(target: str) -> Iterator[Mistake]:
    """Another named ratio; then any other numerator, or any other denominator."""
    yield from (_other_ratio(name, target) for name in _RATIOS if name != target)
    top, bottom, _ = _RATIOS[target]
    named = {ratio[:2] for ratio in _RATIOS.values()}
    for cells in (chosen for size in (1, 2, 3, 4) for chosen in combinations(CELLS, size)):
        for part, wanted, ratio in (
            ("numerator", top, (cells, bottom)),
            ("denominator", bottom, (top, cells)),
        ):
            if ratio not in named and ratio[0] != ratio[1]:
                fault = f"Your {part} {_difference(cells, wanted)}"
                explanation = f"You computed {_formula(*ratio)}. {fault}. {_definition(target)}"
                yield Mistake(f"the wrong {part}", _ratio(*ratio), explanation)
    yield Mistake(
        f"F1 instead of {target}",
        of_matrix(lambda m: m.value("f1")),
        f"You computed F1, which blends precision and recall (lesson 4). {_definition(target)}",
    )
    yield Mistake(
        "a count instead of a share",
        of_matrix(lambda m: _total(m, top)),
        f"You counted {_sum(top)} and did not divide. {_definition(target)}",
    )
    yield Mistake(
        "one is added to the denominator",
        of_matrix(lambda m: _total(m, top) / (_total(m, bottom) + 1)),
        "That avoids 0/0, but it changes every other answer. Test for zero with `if`.",
    )
    if len(bottom) == 2:
        for first, second in (bottom, bottom[::-1]):
            yield _missing_brackets(top, first, second)


def _difference(used: Cells, wanted: Cells) -> str:
    missing = " and ".join(cell.upper() for cell in wanted if cell not in used)
    extra = " and ".join(cell.upper() for cell in used if cell not in wanted)
    faults = [missing and f"leaves out {missing}", extra and f"should not hold {extra}"]
    return ", and ".join(filter(None, faults))


def _definition(name: str) -> str:
    return f"{name.capitalize()} means: {_RATIOS[name][2]}."


def _missing_brackets(top: Cells, first: str, second: str) -> Mistake:
    typed = f"{_sum(top)} / {first} + {second}".lower()
    return Mistake(
        "missing brackets",
        of_matrix(lambda m: _total(m, top) / getattr(m, first) + getattr(m, second)),
        f"Python divides before it adds, so `{typed}` divides by `{first}` alone. "
        "Put brackets around the whole denominator.",
    )


def _ratio(top: Cells, bottom: Cells) -> Callable[..., float]:
    return of_matrix(lambda m: _total(m, top) / _total(m, bottom))


def _total(matrix: ConfusionMatrix, cells: Cells) -> float:
    return sum(getattr(matrix, cell) for cell in cells)


def _sum(cells: Cells) -> str:
    return " + ".join(cells).upper()


def _formula(top: Cells, bottom: Cells) -> str:
    return " / ".join(f"({_sum(side)})" if len(side) > 1 else _sum(side) for side in (top, bottom))
