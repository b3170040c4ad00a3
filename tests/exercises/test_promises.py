"""An answer is never called on input that its question rules out, even while an example shrinks."""

from ast import literal_eval

import numpy as np
import pytest

from cmlearn.checking import cases
from cmlearn.checking.calling import run_cases
from cmlearn.checking.functions import Implement
from tests.lessons.notebooks import every_exercise


def both_classes(y_true, *_):
    return set(y_true) == {0, 1}


def one_cheapest(y, scores, fp, fn):
    bills = [fp * sum((scores >= t) > y) + fn * sum((scores >= t) < y) for t in {*scores, np.inf}]
    return bills.count(min(bills)) == 1


# In the words of each question. All of them also promise that no array is empty.
PROMISES = {
    "both_from_counts": lambda tp, fp, fn: tp + fp and tp + fn,
    "ppv_from_rates": lambda *rates: all(0 <= rate <= 1 for rate in rates),
    "fbeta": lambda y_true, y_pred, beta: beta > 0,
    "roc_point": both_classes,
    "roc_auc": both_classes,
    "balanced_accuracy": both_classes,
    "average_precision": both_classes,
    "cheapest_threshold": one_cheapest,
    "recall_at_precision": lambda y_true, *_: y_true.any(),
    "brier_score": lambda _, scores: 0 <= scores.min() <= scores.max() <= 1,
    "log_loss": lambda _, scores: 0 < scores.min() <= scores.max() < 1,
    "confusion_table": lambda y_true, y_pred, k: max(*y_true, *y_pred) < k,
    "row_shares": lambda table: table.sum(axis=1).all(),
    "one_against_rest": lambda table, c: c < len(table),
    "standard_error": lambda successes, trials: trials >= max(1, successes),
    "recall_interval": lambda y_true, _: y_true.any(),
    "resampled_accuracies": lambda draws, y_true, _: draws.shape[1] == len(y_true) > draws.max(),
    "iou": lambda *boxes: all(box[0] < box[2] and box[1] < box[3] for box in boxes),
    "count_detections": lambda nearest, _, n_true: nearest.max() < n_true,
    "voc_ap": lambda hits, n_true: n_true >= max(1, hits.sum()),
    "precision_at_k": lambda _, scores, k: 1 <= k <= len(set(scores)) == len(scores),
    "ndcg": lambda grades, k: grades.any() and 1 <= k <= len(grades),
    "auc_seen_and_unseen": lambda y, _, seen: both_classes(y[seen]) and both_classes(y[~seen]),
    "reported_cost": lambda _, __, is_test: is_test.any() and not is_test.all(),
    "group_error_rates": lambda _, __, groups, group: group in groups,
    "baseline_out_of_fold": lambda _, folds: len(set(folds)) == folds.max() + 1 > 1,
    "scaled_test_fold": lambda train, _: len(set(train)) > 1,
    "pooled_precision": lambda tp, fp: (tp + fp).any(),
}


@every_exercise(Implement)
@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("wrong_from", [0, 5])
def test_every_input_keeps_the_questions_promises(lesson, exercise, seed, wrong_from):
    tried = []

    def answer(*arguments):
        if 0 < cases.record_count(dict(enumerate(arguments))) < wrong_from:
            return exercise.reference(*arguments)
        return np.add(exercise.reference(*arguments), 0.123 * len(tried))

    def run(batch):
        tried.extend(batch)
        return run_cases(answer, batch)

    example = exercise.judge_runs(run, seed).counterexample
    assert all(literal_eval(text) is not None for text in example.arguments.values())
    for case in tried:
        assert all(map(np.size, case.values()))
        assert PROMISES.get(exercise.name, lambda *_: True)(*case.values()), case


def test_an_instructors_exercise_keeps_both_classes_without_asking():
    flags = Implement("flags", reference=lambda y, s: np.sum(s > 0), cases=cases.scored, hints=())
    example = flags.check(lambda y, s: -1).counterexample
    assert sorted(literal_eval(example.arguments["y_true"])) == [0, 1]
