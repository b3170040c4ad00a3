"""Quick forms of plain NumPy expressions. The input has been checked already.

Each is tested against its plain form, and `benchmarks.library kernels` shows what it gains.
NumPy sorts values several times quicker than it sorts records by value (`argsort`), so the scores
of each class are sorted apart and then compared.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# Integer labels below this can index a table, which is far quicker than sorting them.
SMALL_INTEGER = 2**16
# When one array is this many times longer than the other, binary search beats merging them.
LOPSIDED = 8
# Merging this many values at a time keeps the work within the processor's cache.
BLOCK = 2**15
MANY_CELLS, SMALL_CELL = 1000, 10


def distinct_numbers(labels: Array) -> list[Any]:
    """`np.unique(labels).tolist()`, with no sort for two classes or for small integers."""
    low, high = labels.min().item(), labels.max().item()
    if low == high:
        return [low]
    if labels.dtype.kind != "f" and high - low == 1:
        return [low, high]
    if np.count_nonzero(labels == low) + np.count_nonzero(labels == high) == len(labels):
        return [low, high]
    if labels.dtype.kind == "i" and low >= 0 and high < SMALL_INTEGER:
        return np.flatnonzero(np.bincount(labels.astype(np.intp, copy=False))).tolist()
    return np.unique(labels).tolist()


def recode(labels: Array, codes: dict[Any, int]) -> Array:
    """`[codes[label] for label in labels]`, where `codes` has the classes in sorted order."""
    classes, values = list(codes), np.array(list(codes.values()), dtype=np.intp)
    if labels.dtype == object:
        return np.fromiter(map(codes.__getitem__, labels), np.intp, len(labels))
    if labels.dtype.kind == "i" and classes[0] >= 0 and classes[-1] < SMALL_INTEGER:
        table = np.zeros(classes[-1] + 1, dtype=np.intp)
        table[classes] = values
        return table[labels]
    return values[np.searchsorted(np.array(classes, labels.dtype), labels)]


def sorted_where(chosen: Array, scores: Array) -> Array:
    """`np.sort(scores[chosen])`."""
    values = scores.compress(chosen)
    values.sort()
    return values


def runs(ordered: Array) -> tuple[Array, Array]:
    """The distinct values of a sorted array, and the position at which each begins."""
    is_new = np.ones(len(ordered), dtype=bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_new[1:])
    starts = np.flatnonzero(is_new)
    return ordered if len(starts) == len(ordered) else ordered[starts], starts


def count_below(ours: Array, theirs: Array) -> Array:
    """For each of our sorted values, how many of their sorted values are lower."""
    if len(ours) * LOPSIDED < len(theirs):
        return np.searchsorted(theirs, ours).astype(np.int64, copy=False)
    below = np.empty(len(ours), dtype=np.int64)
    for start in range(0, len(ours), BLOCK):
        block = ours[start : start + BLOCK]
        first, last = theirs.searchsorted(block[0]), theirs.searchsorted(block[-1])
        # A stable sort merges two sorted runs in one pass, and puts ours first in a tie.
        merged = np.concatenate((block, theirs[first:last])).argsort(kind="stable")
        places = np.flatnonzero(merged < len(block))
        below[start : start + BLOCK] = first + places - np.arange(len(block))
    return below


def pairs_won(ours: Array, theirs: Array) -> Array:
    """For each of our sorted scores, how many of theirs it beats. A tie counts as half."""
    values, starts = runs(ours)
    below = count_below(values, theirs)
    tied = np.flatnonzero(theirs.take(below, mode="clip") == values)
    won = below.astype(np.float64)
    won[tied] = (below[tied] + np.searchsorted(theirs, values[tied], side="right")) / 2
    return won if len(values) == len(ours) else won.repeat(np.diff(starts, append=len(ours)))


def counts_from_the_top(
    positive: Array, scores: Array, weights: Array | None = None
) -> tuple[Array, Array, Array]:
    """Each distinct score, highest first, and the positives and negatives at or above it."""
    if weights is not None:
        order = np.argsort(scores)[::-1]
        thresholds, starts = runs(scores[order])
        positive, weights = positive[order], weights[order]
        ends = np.append(starts[1:], len(scores)) - 1
        return thresholds, np.cumsum(weights * positive)[ends], np.cumsum(weights * ~positive)[ends]
    thresholds, cleared = runs(np.sort(scores))
    positives = sorted_where(positive, scores)
    tp = len(positives) - count_below(thresholds, positives)
    return thresholds[::-1], tp[::-1], (len(scores) - cleared - tp)[::-1]


def counts_at_positives(positive: Array, scores: Array) -> tuple[Array, Array, Array]:
    """`counts_from_the_top`, at only those scores that a positive has."""
    positives, negatives = sorted_where(positive, scores), sorted_where(~positive, scores)
    thresholds, missed = runs(positives)
    tp, fp = len(positives) - missed, len(negatives) - count_below(thresholds, negatives)
    return thresholds[::-1], tp[::-1], fp[::-1]


def row_counts(marks: Array) -> Array:
    """`marks.sum(axis=1)` of booleans, which NumPy is slow at when the rows are short."""
    return np.einsum("ij->i", marks, dtype=np.int32)


def rank_with_ties(gains: Array, scores: Array) -> tuple[Array, Array, Array]:
    """For each place in each row, highest score first: the mean gain of the records that are tied
    for it, their number, and how many of their places come before it."""
    order = np.argsort(scores, axis=1)[:, ::-1]
    ordered = np.take_along_axis(scores, order, axis=1)
    ranked = np.take_along_axis(gains, order, axis=1).astype(np.float64)
    is_new = np.ones(scores.shape, dtype=bool)
    np.not_equal(ordered[:, 1:], ordered[:, :-1], out=is_new[:, 1:])
    if is_new.all():
        return ranked, np.ones(1), np.zeros(1)
    starts = np.flatnonzero(is_new)
    sizes = np.diff(starts, append=scores.size)
    means = np.add.reduceat(ranked.ravel(), starts) / sizes
    mean, tied, first = (
        each.repeat(sizes).reshape(scores.shape) for each in (means, sizes, starts)
    )
    return mean, tied, np.arange(scores.size).reshape(scores.shape) - first


def places_among_positives(positive: Array, scores: Array) -> Array:
    """Three places for each distinct score of a positive, lowest first: for the negatives just
    below it, the negatives tied with it, and the positives that have it."""
    levels = np.unique(scores[positive])
    below = np.searchsorted(levels, scores)
    return 3 * below + (np.searchsorted(levels, scores, side="right") - below) + positive


def multinomial_like(counts: Array) -> Callable[[np.random.Generator], Array]:
    """Gives a function like `rng.multinomial(total, counts / total)`. That spends as long on a
    cell as on ten records, so where there are many cells, small ones are drawn record by record."""
    flat, total = counts.ravel(), int(counts.sum())
    if len(flat) <= MANY_CELLS:
        return lambda rng: rng.multinomial(total, flat / total).reshape(counts.shape)
    large = np.flatnonzero(flat >= SMALL_CELL)
    others = np.arange(len(flat)).repeat(np.where(flat < SMALL_CELL, flat, 0))
    shares = np.append(len(others), flat[large]) / total

    def draw(rng: np.random.Generator) -> Array:
        split = rng.multinomial(total, shares)
        drawn = np.bincount(others[rng.integers(len(others), size=split[0])], None, len(flat))
        drawn[large] = split[1:]
        return drawn.reshape(counts.shape)

    return draw
