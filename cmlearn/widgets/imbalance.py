"""Widgets for rare positives. Their models are made up, so that only prevalence changes."""

from functools import cache

import numpy as np

from cmlearn.drawing.figure import Figure
from cmlearn.drawing.words import percent
from cmlearn.figures.imbalance import Traffic, both_curves, rival_models
from cmlearn.metrics import ConfusionMatrix, average_precision, roc_auc, threshold_counts
from cmlearn.widgets.controls import decimal_slider, slider, stops_slider
from cmlearn.widgets.explorer import Explorer

PAYMENTS = 500
# Sensitivity and specificity. At each step of the slider they give whole numbers of payments.
RIVALS = {"Clear everything": (0, 1), "Toss a coin": (0.5, 0.5), "Fraud detector": (0.8, 0.9)}

CONNECTIONS = 1_000_000
ATTACK_SHARES = (0.0001, 0.0003, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5)
SCORES = np.linspace(0, 100, 401)
TYPICAL_SCORES = (35, 62)  # of a harmless connection, and of an attack
SCORE_SPREAD = 10


def accuracy_paradox() -> Explorer:
    """Make fraud rarer, and watch accuracy come to prefer a model that does nothing."""

    def draw(prevalence: float) -> Figure:
        return rival_models(
            {
                name: ConfusionMatrix.from_rates(
                    prevalence=prevalence, sensitivity=found, specificity=cleared, total=PAYMENTS
                )
                for name, (found, cleared) in RIVALS.items()
            }
        )

    return Explorer(draw, prevalence=decimal_slider("Share of fraud", 0.5, 0.02, 0.5, 0.02, ".0%"))


def roc_beside_pr() -> Explorer:
    """Make attacks rarer: the ROC curve stays where it is, and the PR curve falls."""
    return Explorer(
        lambda prevalence, threshold: both_curves(_traffic(prevalence), threshold),
        prevalence=stops_slider("Share of attacks", 0.5, ATTACK_SHARES, percent),
        threshold=slider("Threshold", 55, 30, 75),
    )


@cache
def _traffic(prevalence: float) -> Traffic:
    """Each class's scores form a bell: a score's weight is the connections that receive it."""
    bells = np.exp(-0.5 * (np.subtract.outer(TYPICAL_SCORES, SCORES) / SCORE_SPREAD) ** 2)
    sizes = CONNECTIONS * np.array([[1 - prevalence], [prevalence]])
    weights = (sizes * bells / bells.sum(axis=1, keepdims=True)).ravel()
    records = np.repeat([0, 1], len(SCORES)), np.tile(SCORES, 2)
    return Traffic(
        threshold_counts(*records, sample_weight=weights),
        roc_auc(*records, sample_weight=weights),
        average_precision(*records, sample_weight=weights),
    )
