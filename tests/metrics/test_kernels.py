"""Each tuned kernel gives what its plain definition gives."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from cmlearn.metrics._internal import kernels
from tests.metrics.cases import present, scored_cases


@pytest.fixture(autouse=True)
def several_blocks(monkeypatch):
    monkeypatch.setattr(kernels, "BLOCK", 7)


def label_columns():
    rng = np.random.default_rng(0)
    for classes in [[1], [0, 1], [-1, 1], [4, 5], [0, 3, 127], [-128, 0, 127], [0, 1, 2**20]]:
        for kind in ["i8", "f8", "i1"][: 2 if max(classes) > 127 else 3]:
            yield rng.choice(classes, 30).astype(kind)


def test_distinct_numbers():
    for labels in label_columns():
        assert kernels.distinct_numbers(labels) == sorted(set(labels.tolist()))


def test_recode():
    for numbers in label_columns():
        for labels in (numbers, numbers.astype(str), numbers.astype(object)):
            codes = {label: 9 - at for at, label in enumerate(sorted(set(labels.tolist())))}
            assert_array_equal(kernels.recode(labels, codes), [codes[x] for x in labels.tolist()])


def test_sorted_where_and_runs():
    for y_true, scores, _ in scored_cases(60):
        ordered = kernels.sorted_where(y_true == 1, scores)
        assert ordered.tolist() == sorted(scores[y_true == 1].tolist())
        np.testing.assert_equal(kernels.runs(ordered), np.unique(ordered, return_index=True))


def test_count_below_and_pairs_won():
    for y_true, scores, _ in scored_cases(150):
        ours, theirs = np.sort(scores[y_true == 1]), np.sort(scores[y_true == 0])
        wins, ties = np.greater.outer(ours, theirs).sum(1), np.equal.outer(ours, theirs).sum(1)
        assert_array_equal(kernels.count_below(ours, theirs), wins)
        assert_array_equal(kernels.pairs_won(ours, theirs), wins + ties / 2)


def counted_at(thresholds, positive, scores, weights=None):
    flagged = (scores >= thresholds[:, np.newaxis]) * (1 if weights is None else weights)
    return thresholds, flagged[:, positive].sum(axis=1), flagged[:, ~positive].sum(axis=1)


def test_counts_from_the_top():
    for y_true, scores, weights in scored_cases(100):
        weights, positive, scores = present(weights, y_true == 1, scores)
        expected = counted_at(np.unique(scores)[::-1], positive, scores, weights)
        assert_allclose(kernels.counts_from_the_top(positive, scores, weights), expected)


def test_counts_at_positives():
    for y_true, scores, _ in scored_cases(100):
        expected = counted_at(np.unique(scores[y_true == 1])[::-1], y_true == 1, scores)
        assert_array_equal(kernels.counts_at_positives(y_true == 1, scores), expected)
