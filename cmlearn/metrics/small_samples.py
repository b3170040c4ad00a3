"""The report's intervals, which keep their 95% with few records, rare positives or a strong model.

Textbook intervals measure the variation that the records show. A strong model's small test set
often shows no mistake at all, and those intervals then shrink just when they should not. Most of
these allow for one more record that the sample might have held: the worst possible for the low end,
and the best for the high end. For a share, that is Clopper and Pearson's exact interval.
"""

import math
from bisect import bisect_left
from collections.abc import Callable

import numpy as np

from cmlearn.metrics._internal.validation import Array
from cmlearn.metrics.comparisons import placement_gap
from cmlearn.metrics.curves import ThresholdCounts
from cmlearn.metrics.intervals import Interval, tail_share, wilson_interval, z_score
from cmlearn.metrics.matrix import ConfusionMatrix
from cmlearn.metrics.multiclass import MulticlassMatrix

# With fewer successes or failures than this, Wilson's 95% interval can hold as little as 84%.
FEW_OUTCOMES = 10
TAIL = tail_share(0.95)


def share_interval(part: float, whole: float, confidence: float = 0.95) -> Interval:
    """Wilson's interval, or Clopper and Pearson's where the share is a few records from 0 or 1.

    >>> [round(end, 3) for end in share_interval(9, 10)]
    [0.555, 0.997]
    """
    wilson = wilson_interval(part, whole, confidence)
    rest, tail = whole - part, tail_share(confidence)
    if min(part, rest) >= FEW_OUTCOMES:
        return wilson
    low = _beta_quantile(part, rest + 1, tail) if part else 0.0
    return Interval(low, _beta_quantile(part + 1, rest, 1 - tail) if rest else 1.0)


def f1_interval(m: ConfusionMatrix) -> Interval:
    """F1 is 2J / (1 + J), where J is a share: tp out of tp + fp + fn."""
    return Interval(*(2 * j / (1 + j) for j in share_interval(m.tp, m.tp + m.fp + m.fn)))


def matrix_interval(
    counts: Array, metric: Callable[[MulticlassMatrix], float | None], lowest: float = 0
) -> Interval:
    """For any metric from `lowest` to 1. The jackknife leaves out each kind of record in turn."""

    def measure(cell: tuple[int, ...], change: int) -> float:
        changed = counts.copy()
        changed[cell] += change
        return metric(MulticlassMatrix(changed)) or 0.0

    possible = [cell for cell in np.ndindex(counts.shape) if counts[cell[0]].any()]
    without = np.array([measure(cell, -1) for cell in possible if counts[cell]])
    sizes, value = counts[counts > 0], measure((0, 0), 0)
    variance = sizes @ (without - np.average(without, weights=sizes)) ** 2
    with_one_more = [measure(cell, +1) for cell in possible]
    return _with_one_more(value, variance, min(with_one_more), max(with_one_more), lowest)


def mean_interval(losses: Array, worst: float, sizes: Array | None = None) -> Interval:
    """For a mean of losses from 0 to `worst`. `sizes` says how many records have each."""
    records = len(losses) if sizes is None else sizes.sum()
    mean = float(np.average(losses, weights=sizes))
    variance = float(np.average((losses - mean) ** 2, weights=sizes)) / records
    least, most = ((mean * records + loss) / (records + 1) for loss in (0, worst))
    return _with_one_more(mean, variance, least, most, 0, worst)


def newcombe_interval(auc: float, positives: float, negatives: float) -> Interval:
    """The AUCs that lie within 1.96 of their own standard errors of `auc` (Newcombe, 2006).

    >>> [round(end, 2) for end in newcombe_interval(1.0, 10, 10)]
    [0.8, 1.0]
    """
    others, z, steps = (positives + negatives) / 2 - 1, z_score(0.95), 2**30

    def errors_above(step: int) -> float:
        true = (step + 0.5) / steps
        spread = 1 + others * ((1 - true) / (2 - true) + true / (1 + true))
        return (true - auc) / math.sqrt(true * (1 - true) * spread / (positives * negatives))

    return Interval(*(bisect_left(range(steps), e, key=errors_above) / steps for e in (-z, z)))


def roc_auc_interval(auc: float, counts: ThresholdCounts) -> Interval:
    """Newcombe's interval, widened to what DeLong's variance and one more record call for.

    Newcombe's supposes smooth scores. Alone, it is too narrow where scores are tied or a model
    overlooks some positives entirely. The extra record, of the rarer class, wins half its pairs.
    """
    positives, negatives = np.diff(counts.tp, prepend=0), np.diff(counts.fp, prepend=0)
    wins = 1 - (counts.fp - negatives / 2) / counts.negatives
    losses = (counts.tp - positives / 2) / counts.positives
    variance = positives @ (wins - auc) ** 2 / counts.positives**2
    variance += negatives @ (losses - auc) ** 2 / counts.negatives**2
    extra = auc + (0.5 - auc) / (min(counts.positives, counts.negatives) + 1)
    low, high = _with_one_more(auc, float(variance), extra, extra)
    smooth = newcombe_interval(auc, counts.positives, counts.negatives)
    return Interval(min(low, smooth.low), max(high, smooth.high))


def auc_difference_interval(positive: Array, scores_a: Array, scores_b: Array) -> Interval:
    """DeLong's paired interval. The extra record wins half its pairs more for one model."""
    gap = placement_gap(positive, scores_a, scores_b)
    rarer = min(np.count_nonzero(positive), np.count_nonzero(~positive))
    least, most = ((gap.mean * rarer + extra) / (rarer + 1) for extra in (-0.5, 0.5))
    return _with_one_more(gap.mean, gap.standard_error**2, least, most, lowest=-1)


def average_precision_interval(value: float, counts: ThresholdCounts) -> Interval:
    """By the delta method, which adds up the square of each record's pull on the value.

    A record moves the precision of every positive at or below its score. A positive also adds a
    precision of its own to the mean. The extra record is a positive ranked last, or first.
    """
    positives, negatives = np.diff(counts.tp, prepend=0), np.diff(counts.fp, prepend=0)
    flagged, precision, size = counts.tp + counts.fp, counts.precision, counts.positives
    up, down = (
        np.cumsum((positives / flagged * room)[::-1])[::-1] for room in (1 - precision, precision)
    )
    variance = (positives @ (precision - value + up) ** 2 + negatives @ down**2) / size**2
    least = value * size / (size + 1)
    most = (1 + positives @ ((counts.tp + 1) / (flagged + 1))) / (size + 1)
    return _with_one_more(value, variance, least, most)


def _with_one_more(
    value: float, variance: float, least: float, most: float, lowest: float = 0, highest: float = 1
) -> Interval:
    """One more record could take the value to `least` or `most`, and adds to its variance.

    Each end is read off the beta distribution with that mean and variance, which is skewed as an
    estimate is near the end of its range. Tiwari, Clegg and Zou (2006) do the same for rates.
    """
    if not (width := highest - lowest):
        return Interval(value, value)

    def end(moved: float, tail: float) -> float:
        mean, spread = (moved - lowest) / width, (variance + (moved - value) ** 2) / width**2
        if not (1e-12 < mean < 1 - 1e-12 and spread > 1e-24):
            return float(moved)
        records = max(mean * (1 - mean) / spread - 1, 1)
        return lowest + width * _beta_quantile(mean * records, (1 - mean) * records, tail)

    low, high = end(min(least, value), TAIL), end(max(most, value), 1 - TAIL)
    return Interval(max(min(low, value), lowest), min(max(high, value), highest))


_STEPS = np.sinh(np.linspace(-3.2, 3.2, 1201))  # Fine in the middle, out to 12 standard deviations.


def _beta_quantile(a: float, b: float, share: float) -> float:
    """NumPy has no such function, so this adds up the density over the log-odds."""
    log_odds = math.log(a / b) + _STEPS * math.sqrt(1 / a + 1 / b + 1 / a**2 + 1 / b**2)
    log_density = -a * np.logaddexp(0, -log_odds) - b * np.logaddexp(0, log_odds)
    density = np.exp(log_density - log_density.max())
    below = np.cumsum((density[1:] + density[:-1]) * np.diff(log_odds))
    return math.exp(-np.logaddexp(0, -np.interp(share * below[-1], below, log_odds[1:])))
