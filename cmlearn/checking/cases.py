"""Test inputs: those that many exercises share, and how to take records out of one."""

from collections.abc import Iterable, Iterator
from itertools import combinations_with_replacement, cycle, product
from typing import Any

import numpy as np

from cmlearn.checking.calling import Case

# (actual, predicted), with the true positive first so that examples read naturally.
_OUTCOMES = ((1, 1), (1, 0), (0, 1), (0, 0))


def predictions(random: np.random.Generator) -> Iterator[Case]:
    """`y_true` and `y_pred`: every confusion matrix of up to five records, and larger ones."""
    for size in (1, 2):
        yield from map(_labelled, product(_OUTCOMES, repeat=size))
    for size in (3, 4, 5):
        for records in combinations_with_replacement(_OUTCOMES, size):
            yield _labelled(random.permutation(records))
    for size in (6, 6, 7, 7, 8, 8, *random.integers(9, 60, 18), 300, 2_500):
        yield _labelled(random.choice(_OUTCOMES, size, p=random.dirichlet([2] * 4)))
    # Lopsided batches, as when positives are rare or a model flags nothing.
    for shares in ([0.01, 0.01, 0.02, 0.96], [0, 0.3, 0, 0.7], [0.6, 0.4, 0, 0], [0, 0, 0.3, 0.7]):
        yield _labelled(random.choice(_OUTCOMES, 150, p=shares))


def _labelled(records: Any) -> Case:
    y_true, y_pred = np.array(records).T.copy()
    return {"y_true": y_true, "y_pred": y_pred}


def scored(random: np.random.Generator) -> Iterator[Case]:
    """`y_true` with both classes, and `scores`: tied, nearly tied, backwards, outside 0 to 1."""
    for size in (2, 3):
        for ranks in product(range(size), repeat=size):
            if len(set(ranks)) == max(ranks) + 1:
                scores = np.array([0.8, 0.5, 0.2])[list(ranks)]
                for labels in product((1, 0), repeat=size):
                    if 0 < sum(labels) < size:
                        yield {"y_true": np.array(labels), "scores": scores}
    for pair in ([3.0, 2.0], [-2.0, -3.0], [1.0, 0.0], [1.0, 1.0], [0.0, 0.0], [0.5002, 0.5001]):
        for labels in ((1, 0), (0, 1)):
            yield {"y_true": np.array(labels), "scores": np.array(pair)}
    yield {"y_true": np.array([0, 1, 0, 1]), "scores": np.array([1e-13, 3e-13, 2e-13, 4e-13])}
    sizes = (*range(4, 9), *range(4, 9), *random.integers(9, 40, 14))
    for size, places, scale in zip(sizes, cycle((1, 2, 1, 3)), cycle((1, 1, 20))):
        y_true = _draw_labels(random, size, random.uniform(0.2, 0.8))
        scores = (random.random(size) + random.uniform(-0.4, 0.6) * y_true + 0.4) / 2
        yield {"y_true": y_true, "scores": np.round(scale * scores - scale // 2, places)}
    # Few positives and few distinct scores keep this quick for an answer made of plain loops.
    y_true = _draw_labels(random, 1_100, 0.02)
    yield {"y_true": y_true, "scores": np.round(0.3 * random.random(1_100) + 0.1 * y_true, 2)}


def short_scored(random: np.random.Generator) -> Iterator[Case]:
    """Scored records, few enough for an answer that loops over them inside a loop."""
    return with_both_classes(keep_records(case, slice(100)) for case in scored(random))


def thresholded(random: np.random.Generator) -> Iterator[Case]:
    """As `scored`, with a `threshold` that is on a score, between scores or beyond them all."""
    for number, case in enumerate(scored(random)):
        scores = case["scores"]
        yield {**case, "threshold": float(random.choice(scores))}
        if number % 3 == 0:
            beside = random.choice([scores.min() - 1, scores.mean().round(2), scores.max() + 1])
            yield {**case, "threshold": float(beside)}


def with_both_classes(cases: Iterable[Case]) -> Iterator[Case]:
    return (case for case in cases if has_both_classes(case["y_true"]))


def with_argument(cases: Iterable[Case], name: str, values: Iterable[Any]) -> Iterator[Case]:
    """Give each case one more argument, taking `values` in turn."""
    return ({**case, name: value} for case, value in zip(cases, cycle(values)))


def record_count(case: Case) -> int:
    """The length of the first argument if it has one value a record, and otherwise 0."""
    first = next(iter(case.values()), None)
    return len(first) if isinstance(first, np.ndarray) and first.ndim == 1 else 0


def keep_records(case: Case, keep: slice | np.ndarray) -> Case:
    count = record_count(case)
    return {
        name: part[keep] if isinstance(part, np.ndarray) and len(part) == count else part
        for name, part in case.items()
    }


def has_both_classes(labels: Any) -> bool:
    return isinstance(labels, np.ndarray) and set(labels.flat) == {0, 1}


def _draw_labels(random: np.random.Generator, size: int, prevalence: float) -> np.ndarray:
    others = random.random(size - 2) < prevalence
    return random.permutation([0, 1, *others.astype(int)])
