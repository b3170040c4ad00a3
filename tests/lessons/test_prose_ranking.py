"""The numbers in lesson 15's prose, worked out by scikit-learn or by counting."""

import numpy as np
from sklearn import metrics as sk
from sklearn.neighbors import NearestNeighbors

import cmlearn as cm
from cmlearn.exercises.ranking import switch_the_search
from tests.lessons.notebooks import assert_prose_says, variables_of

LESSON = "15-ranking"
SEARCH = cm.datasets.digit_search()


def in_order(table, scores):
    return np.take_along_axis(table, np.argsort(-scores), axis=-1)


def test_the_budget():
    snails = cm.datasets.abalone()
    found = np.append(0, in_order(snails.y_true, snails.scores).cumsum())
    old = found[-1]
    assert_prose_says(
        LESSON,
        f"Only {old} of her {len(snails):,} are old",
        f"there are {found[50]}.",
        f"{found[50]} / 50 = {found[50] / 50:.2f}",
        f"{found[50]} / {old} = {found[50] / old:.2f}",
        f"about {found[50] / 50 / snails.y_true.mean():.0f} times",
        f"It finds {found[200]}.",
        f"Recall is only {found[10] / old:.2f}",
        f"10 / {old} = {10 / old:.2f}",
    )


def test_the_rankers_are_nearest_neighbour_searches_without_ties():
    digits = cm.datasets.digits()
    rows, pixels = digits.images.sum(axis=2), digits.images.reshape(-1, 64)
    for features, scores in ((rows, SEARCH.row_scores), (pixels, SEARCH.pixel_scores)):
        distances, _ = NearestNeighbors().fit(features[50:250]).kneighbors(features[:50], 200)
        np.testing.assert_allclose(np.floor(np.sort(-scores)), distances**2, atol=1e-6)
        assert np.diff(np.sort(scores)).all()
    assert (SEARCH.y_true == np.equal.outer(digits.y_true[:50], digits.y_true[50:250])).all()


def test_the_search_and_its_pool():
    old, new = (
        in_order(SEARCH.y_true, s)[:, :10] for s in (SEARCH.row_scores, SEARCH.pixel_scores)
    )
    judged = SEARCH.row_scores >= np.sort(SEARCH.row_scores)[:, [-10]]
    known = in_order(judged, SEARCH.pixel_scores)[:, :10]
    low, doubt = np.mean(new * known), np.mean(~known)
    assert new[7].sum() < old[7].sum()
    assert min(old[:, 0].mean(), new[:, 0].mean()) > 0.5
    assert new[3][~known[3]].tolist() == [1] * 7
    assert_prose_says(
        LESSON,
        f"{low:.0%} of the new one's results are marked right, against {old.mean():.0%}",
        f"ahead, {new.mean():.2f} to {old.mean():.2f}",
        f"figures, {old.mean():.3f} and {low:.3f}",
        f"{low:.3f} + {doubt:.3f} = {low + doubt:.3f}",
    )
    rows = f"| Old | {old.mean():.3f} | 0 |\n| New | {low:.3f} | {doubt:.3f} |"
    assert rows in switch_the_search.prompt


def test_the_examples_by_hand():
    grades, scores = [[1, 0, 3, 2, 0]], [[5, 4, 3, 2, 1]]
    earned, ideal = (sk.dcg_score(grades, order, k=3) for order in (scores, grades))
    returned = sk.average_precision_score([1, 0, 0, 1], [4, 3, 2, 1])
    assert_prose_says(
        LESSON,
        f"(1 + 2/4 + 0) / 3 = {returned * 2 / 3:g}.",
        f"0/{np.log2(3):.3f} + 3/2 = {earned:g}.",
        f"{earned:g} / {ideal:.3f} = {sk.ndcg_score(grades, scores, k=3):.3f}",
    )


def test_the_tags():
    cell = variables_of(LESSON, "tags")
    tables = cell.true_tags, cell.predicted_tags
    assert (cell.digits.y_true[0], cell.true_tags[0].tolist()) == (8, [1, 1, 0, 0])
    assert np.ptp(sk.f1_score(*tables, average=None)) < 0.05
    assert_prose_says(
        LESSON,
        f"here {sk.hamming_loss(*tables):.2f}, is the Hamming loss",
        f"here {sk.accuracy_score(*tables):.2f}, is the exact match",
    )
