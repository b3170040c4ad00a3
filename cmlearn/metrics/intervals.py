"""How far a share measured on one test set may be from the truth."""

import math
from collections.abc import Callable
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from cmlearn.metrics._internal.validation import Weight, fraction, number, whole_number
from cmlearn.metrics.metric import warn

WEIGHTED = (
    "These are sums of weights, which do not say how many records were seen. Use "
    "bootstrap_interval with sample_weight. If each weight stands for that many identical "
    "records, convert the counts with int()."
)
# With fewer records than this in either outcome, a share is too lopsided to be taken as normal.
ENOUGH_TO_BE_NORMAL = 10


class Interval(NamedTuple):
    """A confidence interval."""

    low: float
    high: float


class ZeroWidthWarning(UserWarning):
    """An interval has no width because the records show no variation, not because it is sure."""


def warn_of_zero_width() -> None:
    warn(
        "The interval has no width, because these records show no variation (a perfect model "
        "does this). It overstates the certainty. For a share, use wilson_interval.",
        ZeroWidthWarning,
    )


def tail_share(confidence: float) -> float:
    """The share left out on each side: 0.025 for 95% confidence."""
    return (1 - fraction(confidence, "confidence")) / 2


def z_score(confidence: float) -> float:
    """How many standard errors an interval reaches each way: 1.96 for 95% confidence."""
    return -NormalDist().inv_cdf(tail_share(confidence))


def two_sided_p(z: float) -> float:
    """The chance of a normal variable falling at least this many standard errors from 0."""
    return math.erfc(abs(z) / math.sqrt(2))


def wilson_interval(successes: float, trials: float, confidence: float = 0.95) -> Interval:
    """Wilson's interval for a share, such as recall: `wilson_interval(*m.fraction("recall"))`.

    >>> low, high = wilson_interval(81, 263)
    >>> round(low, 4), round(high, 4)
    (0.2553, 0.3662)
    """
    k, n = _read_share(successes, trials)
    z = z_score(confidence)
    centre = (k + z * z / 2) / (n + z * z)
    margin = z * math.sqrt(k * (n - k) / n + z * z / 4) / (n + z * z)
    return Interval(centre - margin if k else 0.0, centre + margin if k < n else 1.0)


def standard_error(successes: float, trials: float) -> float:
    """How much a measured share typically varies from one test set to the next.

    >>> standard_error(50, 100)
    0.05
    """
    k, n = _read_share(successes, trials)
    return math.sqrt(k * (n - k) / n**3)


def wald_interval(successes: float, trials: float, confidence: float = 0.95) -> Interval:
    """The share, plus or minus z standard errors. It is here to show why Wilson's is better.

    Near 0 and 1 it runs past the ends or shrinks to nothing:

    >>> wald_interval(20, 20)
    Interval(low=1.0, high=1.0)
    """
    margin = z_score(confidence) * standard_error(successes, trials)
    return Interval(successes / trials - margin, successes / trials + margin)


def coverage(recipe: Callable[[int, int], Interval], truth: float, trials: int) -> float:
    """The exact chance that a recipe's interval holds the true share, over every possible result.

    >>> round(coverage(wald_interval, 0.98, 20), 2)
    0.33
    """
    rate, k = fraction(truth, "truth"), np.arange(trials + 1)
    lows, highs = np.array([recipe(successes, trials) for successes in range(trials + 1)]).T
    log_ways = np.append(0, np.log(k[:0:-1] / k[1:]).cumsum())
    chances = np.exp(log_ways + k * np.log(rate) + (trials - k) * np.log1p(-rate))
    return float(chances[(lows <= rate) & (rate <= highs)].sum())


def _read_share(successes: float, trials: float) -> tuple[int, int]:
    if isinstance(successes, Weight) or isinstance(trials, Weight):
        raise ValueError(WEIGHTED)
    k, n = whole_number(successes, "successes"), whole_number(trials, "trials", 1)
    if k > n:
        raise ValueError(f"successes ({k}) cannot exceed trials ({n}). Are they swapped?")
    return k, n


def sample_size(
    rate: float, margin: float, confidence: float = 0.95, *, prevalence: float = 1
) -> int:
    """The records needed to measure a share near `rate` to within plus or minus `margin`.

        sample_size = ceil(rate * (1 - rate) * (z / margin) ** 2 / prevalence)

    Recall is measured on the positives alone, so give their `prevalence` to get the size of the
    whole test set. This normal approximation is too hopeful when it expects under ten records of
    the rarer outcome, so there must then be enough to narrow Wilson's interval to `margin` too.

    >>> sample_size(0.5, margin=0.05)
    385
    >>> sample_size(0.9, margin=0.05, prevalence=0.01)
    13830
    """
    rate, margin = fraction(rate, "rate"), fraction(margin, "margin")
    if not number(prevalence, "prevalence", 0, 1):
        raise ValueError("prevalence must be above 0: no test set would hold a positive.")
    z, variance = z_score(confidence), rate * (1 - rate)
    trials = variance * (z / margin) ** 2
    if trials * min(rate, 1 - rate) < ENOUGH_TO_BE_NORMAL:
        wider = (variance + math.hypot(variance, margin * (1 - 2 * rate))) / 2
        trials = max(trials, wider * (z / margin) ** 2 - z * z)
    return math.ceil(trials / prevalence)
