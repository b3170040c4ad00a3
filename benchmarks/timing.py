"""What the library's benchmarks share: made-up records, a stopwatch and Markdown tables."""

import time
from typing import NamedTuple

import numpy as np

SECONDS_OF_REPEATS = 0.15
SLOW_SECONDS = 1.5


class Records(NamedTuple):
    y: np.ndarray
    predicted: np.ndarray
    distinct: np.ndarray
    tied: np.ndarray


def made_up(rows, prevalence=0.5, seed=0):
    """int64 labels and float64 scores with an AUC near 0.85. Tied scores have two decimals."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(rows) < max(2, rows * prevalence)).astype(np.int64)
    scores = 1 / (1 + np.exp(0.75 - 1.5 * y - rng.normal(size=rows)))
    return Records(y, (scores >= 0.5).astype(np.int64), scores, scores.round(2))


def seconds(function, *arguments, **options):
    """The best of several calls: at least three, unless they are slow, as a first call is noisy."""
    times, spent = [], 0
    while spent < (SECONDS_OF_REPEATS if len(times) >= 3 else SLOW_SECONDS):
        before = time.perf_counter()
        function(*arguments, **options)
        times.append(time.perf_counter() - before)
        spent += times[-1]
    return min(times)


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def ms(duration):
    return f"{duration * 1000:,.0f} ms" if duration >= 0.1 else f"{duration * 1000:.3g} ms"


def versus(ours, theirs):
    return f"{theirs / ours:.1f}x ({ms(ours)})"


def race(ours, theirs, *arguments, **options):
    times = [seconds(function, *arguments, **options) for function in (ours, theirs)]
    return versus(*times)
