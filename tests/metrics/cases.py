"""Seeded made-up records, small enough that ties and absent classes turn up often."""

import numpy as np

FAWCETT_LABELS = [int(letter == "p") for letter in "ppnpppnnpnpnpnnnpnpn"]
FAWCETT_SCORES = [0.9, 0.8, 0.7, 0.6, 0.55, 0.54, 0.53, 0.52, 0.51, 0.505]
FAWCETT_SCORES += [0.4, 0.39, 0.38, 0.37, 0.36, 0.35, 0.34, 0.33, 0.3, 0.1]


def some_weights(rng, rows):
    """None, fractions, or whole numbers with zeros among them. The first two are never zero."""
    kind = rng.integers(3)
    if kind == 0:
        return None
    weights = rng.random(rows) if kind == 1 else rng.integers(3, size=rows)
    weights[:2] = 1
    return weights


def predicted_cases(count, classes=2):
    """True labels, predicted labels and weights."""
    rng = np.random.default_rng(classes)
    for _ in range(count):
        rows = rng.choice([1, 2, 3, 5, 12, 60])
        shares = rng.dirichlet(np.ones(classes), size=2)
        y_true, y_pred = (rng.choice(classes, rows, p=each) for each in shares)
        yield y_true, y_pred, some_weights(rng, rows)


def present(weights, *columns):
    """The weights and the columns without the records of weight 0, which scikit-learn keeps."""
    kept = slice(None) if weights is None else weights > 0
    return None if weights is None else weights[kept], *(column[kept] for column in columns)


def scored_cases(count):
    """Labels of both classes, scores of several types, and weights."""
    rng = np.random.default_rng(0)
    for _ in range(count):
        rows = rng.choice([2, 3, 5, 12, 60, 300])
        y_true = (rng.random(rows) < rng.choice([0.03, 0.5, 0.97])).astype(int)
        y_true[:2] = rng.permutation(2)
        scores = (rng.normal(size=rows) + rng.normal() * y_true).round(rng.choice([0, 1, 12]))
        yield y_true, scores.astype(rng.choice(["f8", "f4", "i8", "i1"])), some_weights(rng, rows)


def forecast_cases(count):
    """Like `scored_cases`, with probabilities that include 0, 1 and the edges of bins."""
    for y_true, scores, weights in scored_cases(count):
        yield y_true, np.clip(0.5 + scores.astype(float) / 4, 0, 1).round(2), weights


def records_of(tp, fp, fn, tn):
    """True and predicted labels with these outcomes."""
    return np.repeat([[1, 0, 1, 0], [1, 1, 0, 0]], [tp, fp, fn, tn], axis=1)
