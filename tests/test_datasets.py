from collections import Counter

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.metrics import (
    average_precision_score,
    confusion_matrix,
    log_loss,
    roc_auc_score,
)

from cmlearn import bundled, datasets

NAMES = sorted(path.stem for path in bundled.DATA.glob("*.csv"))


def load(name):
    return getattr(datasets, name)()


@pytest.mark.parametrize(
    ("name", "records", "positives"),
    [
        ("fifty_records", 50, 30),
        ("fawcett", 20, 10),
        ("spam", 4601, 1813),
        ("biopsies", 569, 212),
        ("abalone", 2338, 58),
        ("adult", 8000, 1926),
        ("reviews", 1200, 563),
    ],
)
def test_sizes_and_labels(name, records, positives):
    data = load(name)
    assert {len(column) for column in vars(data).values()} == {len(data)} == {records}
    assert data.y_true.dtype.kind == "i"
    assert Counter(data.y_true) == {1: positives, 0: records - positives}


@pytest.mark.parametrize("name", NAMES)
def test_a_change_to_one_load_does_not_reach_the_next(name):
    first, second = vars(load(name)), vars(load(name))
    assert not any(np.shares_memory(first[column], second[column]) for column in first)


@pytest.mark.parametrize("name", NAMES)
def test_display_names_every_column_of_the_file_and_the_credit(name):
    data = load(name)
    header = (bundled.DATA / f"{name}.csv").read_text().partition("\n")[0].split(",")
    assert list(vars(data)) == header
    assert all(f"`{column}`" in data._repr_markdown_() for column in header)
    assert data.credit in data._repr_markdown_()
    assert ", ".join(header) in repr(data)


@pytest.mark.parametrize("name", sorted(set(NAMES) - {"fawcett"}))
def test_the_halves_share_each_class_equally(name):
    y_true = load(name).y_true
    first, second = np.split(y_true, [len(y_true) // 2])
    assert abs(np.bincount(first) - np.bincount(second)).max() <= 1


@pytest.mark.parametrize("name", ["spam", "abalone", "adult"])
def test_no_score_is_a_certainty(name):
    scores = np.array([values for column, values in vars(load(name)).items() if "scores" in column])
    assert 0 < scores.min() < scores.max() < 1


def test_worked_examples_give_their_known_values():
    fifty, fawcett = datasets.fifty_records(), datasets.fawcett()
    assert confusion_matrix(fifty.y_true, fifty.y_pred).tolist() == [[10, 10], [5, 25]]
    assert roc_auc_score(fawcett.y_true, fawcett.scores) == pytest.approx(0.68)
    assert round(average_precision_score(fawcett.y_true, fawcett.scores), 6) == 0.735748


def test_biopsies_are_the_original_rows_with_malignant_as_positive():
    data, (features, benign) = datasets.biopsies(), load_breast_cancer(return_X_y=True)
    ours = np.column_stack(list(vars(data).values()))
    theirs = np.column_stack([1 - benign, features[:, [0, 1, 6, 9]]])
    assert sorted(ours.tolist()) == sorted(theirs.tolist())


def test_digits_keep_their_own_images():
    def pairs(labels, images):
        return sorted(zip(labels.tolist(), images.tolist(), strict=True))

    data, original = datasets.digits(), load_digits()
    assert pairs(data.y_true, data.images) == pairs(original.target, original.images)
    assert np.mean(data.y_pred == data.y_true) < 0.9 < np.mean(data.y_pred_strong == data.y_true)


def test_naive_bayes_ranks_well_but_is_overconfident():
    data = datasets.spam()
    assert roc_auc_score(data.y_true, data.bayes_scores) > 0.95
    assert log_loss(data.y_true, data.bayes_scores) > 2 * log_loss(data.y_true, data.scores)


def test_rare_positives_part_auc_from_average_precision():
    data = datasets.abalone()
    assert round(roc_auc_score(data.y_true, data.scores), 2) == 0.93
    assert round(average_precision_score(data.y_true, data.scores), 2) == 0.37


@pytest.mark.parametrize("split", ["validation", "test"])
def test_the_planted_leak_reverses_the_ranking_of_the_models(split):
    data = datasets.adult()

    def lead_of_b(rows):
        a, b = (roc_auc_score(data.y_true[rows], s[rows]) for s in (data.scores_a, data.scores_b))
        return b - a

    assert (data.in_training_a.sum(), data.in_training_b.sum()) == (0, 3221)
    assert lead_of_b(data.split == split) > 0.01
    assert lead_of_b((data.split == split) & ~data.in_training_b) < -0.02
