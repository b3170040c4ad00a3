"""95% intervals for average precision and the two losses, each in one pass over the records."""

import math

import numpy as np

from cmlearn.metrics import (
    Array,
    Interval,
    ThresholdCounts,
    squared_gaps,
    surprises,
    wilson_interval,
    z_score,
)


def average_precision_interval(value: float, counts: ThresholdCounts) -> Interval:
    """Wilson's interval, taking average precision as a share of the positives.

    That model (Boyd, Eng and Page, 2013) is too hopeful when negatives are strewn among the top
    scores, so the trials are cut to as many as would give the variance that the records show.
    """
    trials = int(counts.positives)
    if variance := _variance(value, counts):
        trials = max(1, min(trials, round(value * (1 - value) / variance)))
    return wilson_interval(round(value * trials), trials)


def _variance(value: float, counts: ThresholdCounts) -> float:
    """The delta method: the sum, over the records, of the square of each one's pull on the value.

    A record moves the precision of every positive at or below its score. A positive also adds
    a precision of its own to the mean.
    """
    positives, negatives = np.diff(counts.tp, prepend=0), np.diff(counts.fp, prepend=0)
    precision, reach = counts.precision, positives / (counts.tp + counts.fp)
    up, down = (np.cumsum((reach * room)[::-1])[::-1] for room in (1 - precision, precision))
    squares = positives * (precision - value + up) ** 2 + negatives * down**2
    return float(squares.sum()) / counts.positives**2


def brier_interval(positive: Array, scores: Array) -> Interval | None:
    return _of_mean(squared_gaps(positive, scores), highest=1)


def log_loss_interval(positive: Array, scores: Array) -> Interval | None:
    return _of_mean(surprises(positive, scores))


def _of_mean(losses: Array, highest: float = math.inf) -> Interval | None:
    """From the standard error of the mean's logarithm, since a few large losses skew it upwards."""
    if math.isclose(losses.min(), losses.max(), abs_tol=1e-12):
        return None
    mean, error = float(losses.mean()), losses.std(ddof=1) / math.sqrt(len(losses))
    factor = math.exp(z_score(0.95) * error / mean)
    return Interval(mean / factor, min(mean * factor, highest))
