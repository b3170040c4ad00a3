"""Widgets for choosing a threshold by its cost."""

from functools import cache

import numpy as np

from cmlearn import datasets
from cmlearn.figures.cost_view import cost_view
from cmlearn.figures.costs import CostCurve, Costs
from cmlearn.figures.optimism import Tuning, optimism
from cmlearn.figures.sweep import Sweep
from cmlearn.metrics import roc_hull, threshold_counts
from cmlearn.widgets.controls import slider, stops_slider
from cmlearn.widgets.explorer import Explorer
from cmlearn.widgets.scored import threshold_slider

PRICES = (1, 2, 3, 5, 10, 20, 50, 100)
SPAM_COSTS = Costs(fp_cost=9, fn_cost=1)
SAMPLE_SIZES = (50, 100, 200, 500, 1000, 2000)
SAMPLES = 30


def cost_explorer() -> Explorer:
    """Price the two errors, and look for the cheapest cut on the biopsies' radius."""
    biopsies = datasets.biopsies()
    records = biopsies.y_true, biopsies.radius
    sweep, corners = Sweep(*records, score_name="Threshold on the radius"), roc_hull(*records)

    @cache
    def curve(costs: Costs) -> CostCurve:
        return CostCurve(sweep, costs, costs.cheapest(*records))

    return Explorer(
        lambda threshold, **prices: cost_view(curve(Costs(**prices)), corners, threshold),
        fp_cost=stops_slider("Cost of a false alarm", 1, PRICES),
        fn_cost=stops_slider("Cost of a miss", 10, PRICES),
        threshold=threshold_slider(sweep),
    )


def threshold_optimism() -> Explorer:
    """Tune a spam filter's threshold on a random sample, then try it on the other emails."""
    return Explorer(
        lambda size, sample: optimism(_tunings(size), sample - 1, SPAM_COSTS),
        size=stops_slider("Emails for tuning", 50, SAMPLE_SIZES),
        sample=slider("Sample", 1, 1, SAMPLES),
    )


@cache
def _tunings(size: int) -> list[Tuning]:
    emails, random = datasets.spam(), np.random.default_rng(0)
    tunings = []
    for _ in range(SAMPLES):
        parts = np.split(random.permutation(len(emails)), [size])
        sample, fresh = ((emails.y_true[rows], emails.scores[rows]) for rows in parts)
        threshold = SPAM_COSTS.cheapest(*sample).threshold
        seen, unseen = threshold_counts(*sample), threshold_counts(*fresh)
        promised, delivered = (SPAM_COSTS.of(counts.at(threshold)) for counts in (seen, unseen))
        tunings.append(Tuning(seen, unseen, threshold, promised, delivered))
    return tunings
