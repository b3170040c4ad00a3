"""The answers of lessons 1 to 6, worked out by scikit-learn from the data in the prompt alone."""

import re
from functools import partial

import numpy as np
import pytest
from sklearn import metrics as sk

import cmlearn as cm
from cmlearn.exercises.families.stories import STORIES


def numbers(text):
    return [float(each.replace(",", "")) for each in re.findall(r"\d[\d,]*(?:\.\d+)?", text)]


def rows(prompt):
    lines = (line for line in prompt.splitlines() if line.startswith("| "))
    return [line.strip("| ").split(" | ") for line in lines]


def positive_class(prompt):
    return next(story.positive for story in STORIES if prompt.startswith(story.opening))


def weighted_records(prompt):
    """Labels, predictions and how many records have them, from any of the forms of data."""
    table, positive = rows(prompt), positive_class(prompt)
    if not table:
        (paragraph,) = (part for part in prompt.split("\n\n") if part.startswith("Of "))
        if "turn out" in paragraph:
            total, flagged, tp, positives = numbers(paragraph)
            fp = flagged - tp
        else:
            total, positives, tp, fp = numbers(paragraph)
        return [1, 0, 1, 0], [1, 1, 0, 0], [tp, fp, positives - tp, total - positives - fp]
    if table[0][-1] == "Flagged?":
        records = [(row[1] == positive, row[2] == "yes", 1) for row in table[1:]]
    else:
        records = [
            (f"Really {positive}" in (row[0], head), "Flagged" in (row[0], head), *numbers(count))
            for row in table[1:]
            for head, count in zip(table[0][1:], row[1:], strict=True)
        ]
    return np.array(records).T


def complement(metric):
    return lambda *records, **weights: 1 - metric(*records, **weights)


def cell(row, column):
    return lambda *records, **weights: sk.confusion_matrix(*records, **weights)[row, column]


specificity = partial(sk.recall_score, pos_label=0)
ASKED = {
    **dict.fromkeys(("false positives", "false alarms", "Type I errors"), cell(0, 1)),
    **dict.fromkeys(("false negatives", "misses", "Type II errors"), cell(1, 0)),
    **dict.fromkeys(("recall", "sensitivity"), sk.recall_score),
    "true negatives": cell(0, 0),
    "accuracy": sk.accuracy_score,
    "wrong": sk.zero_one_loss,
    "precision": sk.precision_score,
    "specificity": specificity,
    "false positive rate": complement(specificity),
    "false negative rate": complement(sk.recall_score),
    "negative predictive value": partial(sk.precision_score, pos_label=0),
    "F1": sk.f1_score,
    "balanced accuracy": sk.balanced_accuracy_score,
    "kappa": sk.cohen_kappa_score,
    "MCC": sk.matthews_corrcoef,
    "AUC": sk.roc_auc_score,
    "average precision": sk.average_precision_score,
}


def sample(name):
    for seed in range(12):
        problem = cm.problem(name, seed)
        yield (
            problem.prompt,
            ASKED[re.findall(r"\*\*(.+?)\*\*", problem.prompt)[-1]],
            problem.answer,
        )


@pytest.mark.parametrize(
    "name",
    [
        *("count_one_outcome", "accuracy_from_counts", "rate_from_counts", "rate_of_a_test"),
        *("f1_from_counts", "balanced_from_counts", "kappa_from_counts", "mcc_by_hand"),
        "repair_with_weights",
    ],
)
def test_an_answer_from_counts(name):
    for prompt, metric, answer in sample(name):
        y_true, y_pred, weights = weighted_records(prompt)
        if thinned := re.search(r"a random 1 in (\d+)", prompt):
            weights = np.where(y_true, weights, weights * int(thinned[1]))
        assert answer == pytest.approx(metric(y_true, y_pred, sample_weight=weights))


@pytest.mark.parametrize("name", ["rate_at_a_threshold", "auc_from_scores", "ap_from_scores"])
def test_an_answer_from_scores(name):
    for prompt, metric, answer in sample(name):
        kinds, scores = np.array(rows(prompt)[1:]).T
        output = scores.astype(float)
        if threshold := re.search(r"at a threshold of (0\.\d+)", prompt):
            output = output >= float(threshold[1])
        assert answer == pytest.approx(metric(kinds == positive_class(prompt), output))


def test_f_beta_from_two_rates():
    for seed in range(12):
        problem = cm.problem("fbeta_by_hand", seed)
        precision, recall, beta, _ = numbers(problem.prompt)
        weights = [1, 1 / precision - 1, 1 / recall - 1]
        expected = sk.fbeta_score([1, 0, 1], [1, 1, 0], beta=beta, sample_weight=weights)
        assert problem.answer == pytest.approx(expected)


def test_the_chance_and_the_odds_after_a_result():
    for seed in range(12):
        for name in ("chance_after_a_result", "odds_after_a_flag"):
            problem = cm.problem(name, seed)
            prompt = problem.prompt
            found, second, common = (each / 100 for each in numbers(prompt)[:3])
            alarms = 1 - second if "specificity" in prompt else second
            weights = np.repeat([common, 1 - common], 2) * [found, 1 - found, alarms, 1 - alarms]
            table = sk.confusion_matrix(
                [1, 1, 0, 0], [1, 0, 1, 0], sample_weight=weights, normalize="pred"
            )
            negative, positive = table[:, int("not flagged" not in prompt)]
            chance = positive if f"**{positive_class(prompt)}**" in prompt else negative
            assert problem.answer == pytest.approx(
                positive / negative if "odds" in name else chance
            )
