"""Time the metrics beside their peers, on the same arrays in the same run.

    python -m benchmarks.library [--full] [SECTION ...]

Prints Markdown. Each time is the best wall-clock time of repeated calls, with input validation on.
The peers are scikit-learn, SciPy, scors, rapidstats (which needs pyarrow), faster-coco-eval and
hotcoco. `--full` goes up to 10 million rows.
"""

import argparse
import tracemalloc
from functools import partial
from itertools import product
from unittest.mock import patch

import numpy as np
import pandas as pd
import rapidstats
import scipy.stats
import scors
from sklearn import metrics as sk

import cmlearn as cm
from benchmarks.practical_metrics import detection, large_bootstraps, tables
from benchmarks.timing import heading, made_up, ms, race, row, seconds, versus
from cmlearn.metrics._internal import kernels as tuned

MILLION = 1_000_000
PREVALENCES = {"balanced": 0.5, "rare": 0.01}

# The work, our function and scikit-learn's.
OF_LABELS = [
    ("Confusion matrix", cm.confusion_matrix, sk.confusion_matrix),
    ("Precision", cm.precision, partial(sk.precision_score, zero_division=0)),
    ("Recall", cm.recall, sk.recall_score),
    ("F1", cm.f1, sk.f1_score),
]
OF_SCORES = [
    ("ROC AUC", cm.roc_auc, sk.roc_auc_score),
    ("ROC curve", cm.roc_curve, sk.roc_curve),
    ("PR curve", cm.pr_curve, sk.precision_recall_curve),
    ("Average precision", cm.average_precision, sk.average_precision_score),
]


def core(sizes):
    columns = [f"{rows:,} rows" for rows in sizes]
    heading("Speed-up over scikit-learn (and our time)", "Work", "Data", *columns)
    for balance, prevalence in PREVALENCES.items():
        data = [made_up(rows, prevalence) for rows in sizes]
        cases = [*product(OF_LABELS, ["predicted"]), *product(OF_SCORES, ["distinct", "tied"])]
        for (work, ours, theirs), kind in cases:
            cells = [race(ours, theirs, each.y, getattr(each, kind)) for each in data]
            row(work, f"{balance}, {kind}".removesuffix(", predicted"), *cells)


def other_inputs(rows):
    """For each kind of work: our function, scikit-learn's, the arguments and the keywords."""
    y, predicted, scores, tied = made_up(rows)
    rng = np.random.default_rng(1)
    weighted, spam = {"sample_weight": rng.random(rows)}, {"pos_label": "spam"}
    words = [np.array(["ham", "spam"])[labels] for labels in (y, predicted)]
    digits = rng.integers(10, size=(2, rows))
    names = np.array([f"class {digit}" for digit in range(10)])[digits]
    matrix, f1 = (cm.confusion_matrix, sk.confusion_matrix), (cm.f1, sk.f1_score)
    auc, ap = (cm.roc_auc, sk.roc_auc_score), (cm.average_precision, sk.average_precision_score)
    return {
        "Weighted matrix": (*matrix, (y, predicted), weighted),
        "Weighted AUC": (*auc, (y, scores), weighted),
        "Weighted AUC, tied": (*auc, (y, tied), weighted),
        "Weighted ROC curve": (cm.roc_curve, sk.roc_curve, (y, scores), weighted),
        "Weighted average precision": (*ap, (y, scores), weighted),
        "F1, text array": (*f1, words, spam),
        "F1, lists of integers": (*f1, (y.tolist(), predicted.tolist()), {}),
        "F1, lists of text": (*f1, [labels.tolist() for labels in words], spam),
        "Matrix, 10 classes": (*matrix, digits, {}),
        "Matrix, 10 text classes": (*matrix, names, {}),
        "Macro F1, 10 classes": (*f1, digits, {"average": "macro"}),
        "F1, pandas integers": (*f1, (pd.Series(y), pd.Series(predicted)), {}),
        "F1, pandas text": (*f1, [pd.Series(labels) for labels in words], spam),
        "F1, pandas categories": (*f1, [pd.Series(w, dtype="category") for w in words], spam),
        "AUC, pandas": (*auc, (pd.Series(y), pd.Series(scores)), {}),
    }


def inputs(sizes):
    # scikit-learn takes several seconds a call on a million text labels.
    sizes = [100, 10_000, max(sizes) // 10]
    heading(
        "Other input: speed-up over scikit-learn", "Work", *(f"{rows:,} rows" for rows in sizes)
    )
    cases = [other_inputs(rows) for rows in sizes]
    for work in cases[0]:
        by_size = [each[work] for each in cases]
        row(work, *(race(ours, peer, *args, **options) for ours, peer, args, options in by_size))


def compiled(sizes):
    heading(
        "Compiled peers: speed-up over the faster", "Work", "Rows", "rapidstats", "scors", "Ours"
    )
    large = [rows for rows in sizes if rows >= MILLION]
    for rows, (balance, prevalence) in product(large, PREVALENCES.items()):
        y, predicted, distinct, tied = made_up(rows, prevalence)
        for kind in ("int64", "bool"):
            pair = y.astype(kind), predicted.astype(kind)
            peer = seconds(rapidstats.metrics.confusion_matrix, *pair)
            ours = versus(seconds(cm.confusion_matrix, *pair), peer)
            row(f"Matrix, {balance}, {kind}", f"{rows:,}", ms(peer), "has none", ours)
        for kind, scores in {"distinct": distinct, "tied": tied}.items():
            peers = [seconds(auc, y, scores) for auc in (rapidstats.metrics.roc_auc, scors.roc_auc)]
            ours = versus(seconds(cm.roc_auc, y, scores), min(peers))
            row(f"AUC, {balance}, {kind}", f"{rows:,}", *map(ms, peers), ours)


def plain_counts(positive, scores):
    order = np.argsort(-scores)
    ends = np.append(np.flatnonzero(np.diff(scores[order])), len(scores) - 1)
    return scores[order][ends], np.cumsum(positive[order])[ends], np.cumsum(~positive[order])[ends]


def kernel_cases(y, scores):
    """For each tuned kernel: its arguments, and the plain NumPy that it stands for."""
    positive, ordered = y == 1, np.sort(scores)
    ours, theirs = np.sort(scores[positive]), np.sort(scores[~positive])
    digits = np.random.default_rng(1).integers(10, size=len(y))
    return {
        tuned.distinct_numbers: ((y,), np.unique),
        tuned.recode: (
            (digits, {digit: digit for digit in range(10)}),
            lambda labels, codes: np.searchsorted(list(codes), labels),
        ),
        tuned.sorted_where: ((positive, scores), lambda chosen, values: np.sort(values[chosen])),
        tuned.runs: ((ordered,), partial(np.unique, return_index=True)),
        tuned.count_below: ((np.unique(scores), ours), lambda a, b: b.searchsorted(a)),
        tuned.pairs_won: (
            (ours, theirs),
            lambda a, b: (b.searchsorted(a) + b.searchsorted(a, side="right")) / 2,
        ),
        tuned.counts_from_the_top: ((positive, scores), plain_counts),
    }


def kernels(sizes):
    columns = [f"{balance}, {kind}" for balance in PREVALENCES for kind in ("distinct", "tied")]
    heading("Each kernel's speed-up over its plain form, at a million rows", "Kernel", *columns)
    data = [made_up(MILLION, prevalence) for prevalence in PREVALENCES.values()]
    cases = [kernel_cases(each.y, scores) for each in data for scores in (each.distinct, each.tied)]
    for kernel in cases[0]:
        races = (race(kernel, each[kernel][1], *each[kernel][0]) for each in cases)
        row(f"`{kernel.__name__}`", *races)
    # This one also shortens the arithmetic that follows it, so all of average precision is timed.
    pairs = [(each.y, scores) for each in data for scores in (each.distinct, each.tied)]
    ours = [seconds(cm.average_precision, *pair) for pair in pairs]
    with patch.object(tuned, "counts_at_positives", tuned.counts_from_the_top):
        plain = [seconds(cm.average_precision, *pair) for pair in pairs]
    row("`counts_at_positives`", *map(versus, ours, plain))


def bootstrap(sizes):
    title = "Bootstrap of F1, 2,000 resamples"
    heading(title, "Rows", "SciPy over scikit-learn", "`bootstrap_interval`")
    for rows in (100, 10_000):
        pair = made_up(rows)[:2]
        options = {"paired": True, "vectorized": False, "method": "percentile"}
        peer = seconds(scipy.stats.bootstrap, pair, sk.f1_score, n_resamples=2000, **options)
        row(f"{rows:,}", ms(peer), versus(seconds(cm.bootstrap_interval, cm.f1, *pair), peer))


def peak_bytes(function, *arguments):
    tracemalloc.start()
    function(*arguments)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def memory(sizes):
    heading("Peak memory at a million rows, beyond the input", "Work", "Ours", "scikit-learn")
    y, predicted, distinct, tied = made_up(MILLION)
    weighted = {"sample_weight": distinct[::-1].copy()}
    kinds = [(OF_LABELS, "", predicted), (OF_SCORES, "", distinct), (OF_SCORES, ", tied", tied)]
    for (works, kind, values), options in product(kinds, [{}, weighted]):
        for work, *functions in works:
            ours, theirs = (peak_bytes(partial(f, **options), y, values) / 1e6 for f in functions)
            name = work + kind + (", weighted" if options else "")
            row(name, f"{ours:.1f} MB", f"{theirs:.1f} MB")


def made_up_scenes(boxes):
    """Ten objects of five classes to an image, each with a detection that is slightly off."""
    rng = np.random.default_rng(2)
    true = np.tile(rng.uniform(0, 500, (boxes, 2)), 2) + np.array([0, 0, 50, 50])
    found = true + rng.uniform(-9, 9, (boxes, 4))
    images, labels = (np.arange(boxes) // 10).tolist(), rng.integers(5, size=boxes).tolist()
    truths = list(zip(images, labels, true.tolist(), strict=True))
    return truths, list(zip(images, labels, found.tolist(), rng.random(boxes), strict=True))


def other_calls(rows):
    """The arguments of each public function that has no peer above."""
    y, predicted, scores, tied = made_up(rows)
    labelled, scored, groups = (y, predicted), (y, scores), np.arange(rows) % 5
    truths, detections = made_up_scenes(max(10, rows // 100))
    boxes = [box for _, _, box in truths[:1000]]
    matrix, costs = cm.confusion_matrix(*labelled), {"fp_cost": 1, "fn_cost": 5}
    of_labels = [cm.accuracy, cm.specificity, cm.balanced_accuracy, cm.mcc, cm.kappa]
    of_scores = [cm.threshold_counts, cm.best_threshold, cm.youden_threshold, cm.roc_hull]
    of_forecasts = [cm.brier_score, cm.log_loss, cm.calibration_curve, cm.platt_scaling]
    return [
        *(partial(f, *labelled) for f in [*of_labels, cm.binary_matrix, cm.multiclass_matrix]),
        *(partial(f, *scored) for f in [*of_scores, *of_forecasts, cm.auc_interval]),
        *(partial(f, *scored, 0.8) for f in [cm.recall_at_precision, cm.recall_at_fpr]),
        *(partial(f, y) for f in [cm.majority_baseline, cm.random_baseline]),
        partial(cm.confusion_at, *scored, 0.5),
        partial(cm.threshold_counts(*scored).at, 0.5),
        partial(cm.fbeta, *labelled, 2),
        partial(cm.fbeta_from, scores, tied, 2),
        partial(cm.expected_cost, matrix, **costs),
        partial(cm.cost_threshold, **costs),
        partial(cm.wilson_interval, matrix.tp, matrix.positives),
        partial(cm.sample_size, 0.9, 0.01),
        partial(cm.compare_auc, *scored, tied),
        partial(cm.mcnemar, *labelled, predicted[::-1]),
        partial(cm.bootstrap_matrix, matrix, cm.ConfusionMatrix.f1),
        partial(cm.bootstrap_interval, cm.f1, *labelled),
        partial(cm.bootstrap_difference, cm.f1, *labelled, predicted[::-1]),
        partial(cm.group_matrices, *labelled, groups),
        partial(cm.iou, *boxes[:2]),
        partial(cm.iou_matrix, boxes, boxes),
        partial(cm.match_boxes, boxes, boxes, scores[: len(boxes)]),
        partial(cm.detection_ap, *scored, rows),
        partial(cm.mean_average_precision, truths, detections),
    ]


def rest(sizes):
    heading("Every other function", "Function", "100 rows", "1,000,000 rows")
    for small, large in zip(other_calls(100), other_calls(MILLION), strict=True):
        row(f"`{small.func.__qualname__}`", ms(seconds(small)), ms(seconds(large)))
    print("\nBoxes: 10 and 1,000 in one image, or 10 and 10,000 for `mean_average_precision`.")


RACES = (core, inputs, tables, compiled, detection, bootstrap, large_bootstraps, kernels)
SECTIONS = {run.__name__: run for run in (*RACES, memory, rest)}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--full", action="store_true", help="go up to 10 million rows")
    parser.add_argument("sections", nargs="*", help=f"any of: {', '.join(SECTIONS)}")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(sorted(unknown))}")
    sizes = [100, 10_000, MILLION] + [10 * MILLION] * options.full
    for name in options.sections or SECTIONS:
        SECTIONS[name](sizes)


if __name__ == "__main__":
    main()
