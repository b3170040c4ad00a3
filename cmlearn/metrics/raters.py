"""Labels that come from fallible raters: how far they agree, and how to allow for their errors."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from cmlearn.metrics._internal import validation
from cmlearn.metrics.intervals import WEIGHTED, ZeroWidthWarning, z_score
from cmlearn.metrics.matrix import ConfusionMatrix
from cmlearn.metrics.metric import ZeroDivision, check_zero_division, stand_in, warn


def fleiss_kappa(ratings: ArrayLike, *, zero_division: ZeroDivision = "warn") -> float:
    """How far the raters' agreement has come from chance to perfect.

        fleiss_kappa = (agreement - chance) / (1 - chance)

    `ratings` has a row for each record and a column for each rater. Agreement is the share of pairs
    of ratings of one record that match. Chance is the same for two ratings drawn from them all.

    >>> fleiss_kappa([["good", "good"], ["good", "bad"], ["bad", "good"], ["bad", "bad"]])
    0.0
    """
    check_zero_division(zero_division)
    given = validation.read_ratings(ratings)
    records, raters = given.shape
    if not given.any():
        return stand_in("Fleiss's kappa", "every rating is the same", zero_division)
    _, votes = np.unique(
        given + (given.max() + 1) * np.arange(records)[:, None], return_counts=True
    )
    agreement = np.sum(votes * (votes - 1.0)) / (records * raters * (raters - 1))
    chance = np.sum((np.bincount(given.ravel()) / given.size) ** 2)
    return float((agreement - chance) / (1 - chance))


@dataclass(frozen=True)
class CorrectedPrevalence:
    """An estimate and its interval, which unpacks as `low, high`. All are kept within 0 to 1."""

    estimate: float
    low: float
    high: float

    def __iter__(self) -> Iterator[float]:
        return iter((self.low, self.high))


def corrected_prevalence(
    flagged: int, total: int, judge: ConfusionMatrix, *, confidence: float = 0.95
) -> CorrectedPrevalence:
    """The share of `total` records that is positive, if a fallible judge flags `flagged` of them.

        prevalence = (flagged / total + specificity - 1) / (recall + specificity - 1)

    This is Rogan and Gladen's estimate. `judge` is the judge's matrix on other records, whose truth
    is known. The interval is Lang and Reiczigel's, and allows for the size of both samples.

    >>> result = corrected_prevalence(620, 1000, ConfusionMatrix(tp=90, fn=10, fp=30, tn=70))
    >>> round(result.estimate, 2), round(result.low, 2), round(result.high, 2)
    (0.53, 0.43, 0.64)
    """
    total = validation.whole_number(total, "total", 1)
    flagged = validation.whole_number(flagged, "flagged", 0, total)
    if not isinstance(judge, ConfusionMatrix):
        raise ValueError("judge must be a ConfusionMatrix. Make one with confusion_matrix.")
    if judge.weighted:
        raise ValueError(f"The judge's matrix must count whole records. {WEIGHTED}")
    if judge.tp * judge.tn <= judge.fp * judge.fn:
        raise ValueError(
            "The judge does no better than chance on the records whose truth is known, or was "
            "tried on one class alone. So its verdicts say nothing about the prevalence."
        )
    estimate = _rogan_gladen(flagged / total, judge.recall, judge.specificity)
    # Each share first gets a few imaginary records of both kinds, after Agresti and Coull.
    z = z_score(confidence)
    share, share_variance = _padded(flagged, total, z * z)
    recall, recall_variance = _padded(judge.tp, judge.positives, 2)
    specificity, specificity_variance = _padded(judge.tn, judge.negatives, 2)
    low, high = 0.0, 1.0
    if (skill := recall + specificity - 1) > 0:
        p = _rogan_gladen(share, recall, specificity)
        centre = p + 2 * z * z * (p * recall_variance - (1 - p) * specificity_variance)
        variance = share_variance + p**2 * recall_variance + (1 - p) ** 2 * specificity_variance
        margin = z * math.sqrt(variance) / skill
        low, high = centre - margin, centre + margin
    if high <= 0 or low >= 1:
        warn(
            f"No prevalence explains {flagged:,} flagged of {total:,}, so the interval has no "
            "width and cannot be trusted. The judge may err differently on these records: check "
            "it on some of them.",
            ZeroWidthWarning,
        )
    return CorrectedPrevalence(*np.clip([estimate, low, high], 0, 1).tolist())


def _rogan_gladen(flagged_share: float, recall: float, specificity: float) -> float:
    return (flagged_share + specificity - 1) / (recall + specificity - 1)


def _padded(part: float, whole: float, extra: float) -> tuple[float, float]:
    """A share with `extra` more records, half of each kind, and its variance."""
    share = (part + extra / 2) / (whole + extra)
    return share, share * (1 - share) / (whole + extra)
