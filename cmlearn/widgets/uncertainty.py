"""Widgets for confidence intervals and the bootstrap."""

from collections.abc import Callable
from functools import cache

import numpy as np

from cmlearn import datasets
from cmlearn.drawing.figure import Figure
from cmlearn.drawing.words import METRIC_NAMES, percent
from cmlearn.figures.intervals import OUTCOMES, bootstrap_view, catches, coverage_view
from cmlearn.metrics import ConfusionMatrix, Interval, binary_matrix, wald_interval, wilson_interval
from cmlearn.widgets.controls import choice, slider, stops_slider
from cmlearn.widgets.explorer import Explorer

Recipe = Callable[[int, int], Interval]

TEST_SETS = 50
SEED = 5  # The first draw is typical: two or three misses at each size from 100 up.
RESAMPLES = (1, 2, 3, 4, 5, 10, 20, 50, 100, 200, 500, 1000, 2000)
FEWEST_FOR_AN_INTERVAL = 20


def interval_coverage() -> Explorer:
    """Test one made-up model many times, and count the intervals that catch its true recall."""

    def draw(truth: float, positives: int, recipe: Recipe, batch: int) -> Figure:
        found = np.random.default_rng([SEED, batch]).binomial(positives, truth, TEST_SETS)
        intervals = _every_interval(recipe, positives)[found]
        return coverage_view(
            truth, found / positives, intervals, coverage(recipe, truth, positives)
        )

    return Explorer(
        draw,
        truth=stops_slider("True recall", 0.7, (0.5, 0.6, 0.8, 0.9, 0.95, 0.98, 0.99), percent),
        positives=stops_slider("Positives in a test set", 100, (10, 20, 50, 200, 500, 1000)),
        batch=slider("Draw again", 1, 1, 20),
        recipe=choice("Recipe", {"Simple": wald_interval, "Wilson": wilson_interval}),
    )


@cache
def _every_interval(recipe: Recipe, trials: int) -> np.ndarray:
    return np.array([recipe(successes, trials) for successes in range(trials + 1)])


def coverage(recipe: Recipe, truth: float, trials: int) -> float:
    """The exact chance that an interval holds the truth, summed over every possible result."""
    k = np.arange(trials + 1)
    log_ways = np.append(0, np.log(k[:0:-1] / k[1:]).cumsum())
    chances = np.exp(log_ways + k * np.log(truth) + (trials - k) * np.log1p(-truth))
    return float(chances[catches(_every_interval(recipe, trials), truth)].sum())


def bootstrap_explorer() -> Explorer:
    """Resample the fifty records again and again, and watch an interval take shape."""
    example = datasets.fifty_records()
    m = binary_matrix(example.y_true, example.y_pred)
    size = len(example)
    copies = np.random.default_rng(0).multinomial(size, [1 / size] * size, max(RESAMPLES))
    starts = np.cumsum([0, *(getattr(m, outcome) for outcome in OUTCOMES)])[:-1]
    cells = np.add.reduceat(copies, starts, axis=1).tolist()

    @cache
    def value(metric: str, resample: int) -> float | None:
        return ConfusionMatrix(**dict(zip(OUTCOMES, cells[resample], strict=True))).value(metric)

    def draw(resamples: int, metric: str) -> Figure:
        values = np.array([value(metric, resample) for resample in range(resamples)])
        middle = Interval(*np.quantile(values, [0.025, 0.975]).tolist())
        interval = middle if resamples >= FEWEST_FOR_AN_INTERVAL else None
        return bootstrap_view(m, metric, copies[resamples - 1], values, interval)

    metrics = ("f1", "accuracy", "precision", "recall")
    return Explorer(
        draw,
        resamples=stops_slider("Resamples", 200, RESAMPLES),
        metric=choice("Metric", {METRIC_NAMES[metric]: metric for metric in metrics}),
    )
