"""How often the report's 95% intervals hold the truth: `python benchmarks/interval_coverage.py`.

Test sets are drawn from made-up populations, whose true values scikit-learn works out. The table
that this prints is in docs/report.md. It exits with 1 if any interval holds less than 92%.
"""

import argparse
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy import special, stats
from sklearn import metrics

from cmlearn.metrics import share_interval
from cmlearn.reporting.estimates import FEWEST_RECORDS, estimate
from cmlearn.reporting.evaluation import evaluate, read_costs

PROMISED = 0.92
FP_COST, FN_COST = 1, 10
NORMAL = stats.norm.ppf((np.arange(50_000) + 0.5) / 50_000)


def binormal(auc: float, spread: float = 1) -> np.ndarray:
    """The evidence of the positives, where that of the negatives is NORMAL."""
    return stats.norm.ppf(auc) * np.hypot(1, spread) + spread * NORMAL


# Each model: the evidence of its negatives and of its positives.
MODELS = {
    "weak": (NORMAL, binormal(0.6)),
    "fair": (NORMAL, binormal(0.8)),
    "strong": (NORMAL, binormal(0.95)),
    "nearly perfect": (NORMAL, binormal(0.995)),
    "uneven spread": (NORMAL, binormal(0.9, spread=2.5)),
    "overlooks a fifth": (NORMAL, np.r_[NORMAL[2::5], binormal(0.999)[np.arange(50_000) % 5 > 0]]),
    "wrong labels": (np.r_[NORMAL, binormal(0.999)[25::50]], binormal(0.999)),
    "tied": (np.floor(NORMAL / 2) * 2, np.floor(binormal(0.95) / 2) * 2),
}
# Positives and negatives. Exactly so many at the fewest, and otherwise so many on average.
SIZES = {"10 + 10": (10, 10), "30 + 30": (30, 30), "10 + 1,000": (10, 1000)}
SIZES |= {"25 + 5,000": (25, 5000), "300 + 700": (300, 700)}
# The records of each class, and the recalls from the first class to the last.
MANY_SIZES = ([10] * 3, [10] * 8, [15, 30, 500], [100] * 4)
MANY_RECALLS = ((0.4, 0.5), (0.6, 0.99), (0.97, 0.97))

Shares = dict[str, float]


def true_of_labels(actual: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> Shares:
    def of(metric, **options):
        return metric(actual, predicted, sample_weight=weights, **options)

    truth = {
        "accuracy": of(metrics.accuracy_score),
        "balanced_accuracy": of(metrics.balanced_accuracy_score),
        "mcc": of(metrics.matthews_corrcoef),
    }
    if actual.max() > 1:
        return truth | {"macro_f1": of(metrics.f1_score, average="macro")}
    precision, recall, f1, _ = of(metrics.precision_recall_fscore_support, zero_division=np.nan)
    cost = np.where(actual, FN_COST, FP_COST) * (actual != predicted)
    truth |= {"precision": precision[1], "recall": recall[1], "f1": f1[1], "npv": precision[0]}
    return truth | {"specificity": recall[0], "cost": np.average(cost, weights=weights)}


def class_sizes(rng: np.random.Generator, usual: np.ndarray) -> np.ndarray:
    if usual.min() == FEWEST_RECORDS:
        return usual
    while (sizes := rng.multinomial(usual.sum(), usual / usual.sum())).min() < FEWEST_RECORDS:
        pass
    return sizes


def coverage(truth: Shares, evaluations: Iterator) -> Shares:
    """For each metric, the share of its intervals that hold the truth."""
    held = defaultdict(list)
    for evaluation in evaluations:
        for each in estimate(evaluation).values():
            if each.value is not None:
                low, high = each.interval
                held[each.title].append(low - 1e-12 <= truth[each.name] <= high + 1e-12)
    return {title: float(np.mean(hits)) for title, hits in held.items()}


def two_classes(model: str, size: str, runs: int) -> Shares:
    rng, usual, evidence = np.random.default_rng(0), np.array(SIZES[size][::-1]), MODELS[model]
    gap, middle = evidence[1].mean() - evidence[0].mean(), np.mean([e.mean() for e in evidence])
    scores = [special.expit(gap * (e - middle) + np.log(usual[1] / usual[0])) for e in evidence]
    lengths, everybody = np.array([len(e) for e in evidence]), np.concatenate(scores)
    actual, weights = np.repeat([0, 1], lengths), np.repeat(usual / lengths, lengths)
    threshold, costs = min(0.5, 5 * usual[1] / usual.sum()), read_costs(FP_COST, FN_COST)
    truth = true_of_labels(actual, everybody >= threshold, weights)
    for name, metric in {
        "roc_auc": metrics.roc_auc_score,
        "average_precision": metrics.average_precision_score,
        "brier_score": metrics.brier_score_loss,
        "log_loss": metrics.log_loss,
    }.items():
        truth[name] = metric(actual, everybody, sample_weight=weights)

    def draw():
        sizes = class_sizes(rng, usual)
        drawn = np.concatenate([rng.choice(s, n) for s, n in zip(scores, sizes, strict=True)])
        return evaluate(np.repeat([0, 1], sizes), drawn, threshold=threshold, costs=costs)

    return coverage(truth, (draw() for _ in range(runs)))


def many_classes(sizes: list[int], recalls: tuple[float, float], runs: int) -> Shares:
    rng, usual, k = np.random.default_rng(0), np.array(sizes), len(sizes)
    recall = np.linspace(*recalls, k)[:, None]
    rows = np.where(np.eye(k), recall, (1 - recall) / (k - 1))
    actual, predicted = np.indices((k, k)).reshape(2, -1)
    truth = true_of_labels(actual, predicted, (rows * usual[:, None]).ravel())

    def draw():
        cells = rng.multinomial(class_sizes(rng, usual), rows).ravel()
        return evaluate(actual.repeat(cells), y_pred=predicted.repeat(cells))

    return coverage(truth, (draw() for _ in range(runs)))


def worst_for_a_share(records: int) -> float:
    """Exactly, over every true share. Coverage is lowest just outside the end of an interval."""
    parts = np.arange(records + 1)[:, None]
    low, high = np.array([share_interval(k, records) for k in range(records + 1)]).T[..., None]
    truths = np.r_[low - 1e-9, high + 1e-9].clip(0, 1).T
    held = (low <= truths) & (truths <= high)
    return float((stats.binom.pmf(parts, records, truths) * held).sum(axis=0).min())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000, help="test sets from each population")
    runs = parser.parse_args().runs
    columns = {size: [two_classes(model, size, runs) for model in MODELS] for size in SIZES}
    columns["Many classes"] = [many_classes(*c, runs) for c in product(MANY_SIZES, MANY_RECALLS)]
    lowest: dict[str, dict[str, float]] = defaultdict(dict)
    for heading, results in columns.items():
        for title in dict.fromkeys(title for result in results for title in result):
            lowest[title][heading] = min(result.get(title, 1) for result in results)
    print("| Metric |", " | ".join(columns), "|\n|---|" + "--:|" * len(columns))
    for title, row in lowest.items():
        print(f"| {title} |", " | ".join(f"{row[c]:.1%}" if c in row else "" for c in columns), "|")
    shares = min(map(worst_for_a_share, [*range(1, 201), 500, 1000]))
    print(f"\nAny share of 1 to 200, 500 or 1,000 records, exactly: at least {shares:.1%}")
    return min(shares, *(min(row.values()) for row in lowest.values())) < PROMISED


if __name__ == "__main__":
    sys.exit(main())
