"""Counting in sorted arrays, which is all that curves and AUC need.

NumPy sorts plain values several times quicker than it sorts records by value (`argsort`), so the
scores of each class are sorted apart and then compared.
"""

import numpy as np

from cmlearn.metrics.inputs import Array

# When one array is this many times longer than the other, binary search beats merging them.
LOPSIDED = 8
# Merging this many values at a time keeps the work within the processor's cache.
BLOCK = 2**15


def sorted_scores(scores: Array, chosen: Array) -> Array:
    """The scores of the chosen records, from lowest to highest."""
    values = scores.compress(chosen)
    values.sort()
    return values


def distinct(ordered: Array) -> tuple[Array, Array]:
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


def half_wins(ours: Array, theirs: Array) -> Array:
    """For each of our sorted scores: 2 points for each of theirs below it, and 1 for each tie."""
    values, starts = distinct(ours)
    points = count_below(values, theirs)
    tied = np.flatnonzero(theirs.take(points, mode="clip") == values)
    ties = np.searchsorted(theirs, values[tied], side="right") - points[tied]
    points *= 2
    points[tied] += ties
    return points if len(values) == len(ours) else points.repeat(np.diff(starts, append=len(ours)))
