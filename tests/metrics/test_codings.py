"""Two ways to write the same classes or images are refused, and a model's own ways are not."""

from functools import partial

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics as sk

import cmlearn as cm

BOX = (0, 0, 10, 10)
OF_LABELS = [cm.confusion_matrix, cm.binary_matrix, cm.multiclass_matrix, cm.accuracy, cm.mcc]
OF_LABELS += [cm.balanced_accuracy, cm.kappa, cm.precision, partial(cm.f1, average="macro")]
OF_LABELS += [partial(cm.bootstrap_interval, cm.accuracy), lambda t, p: cm.mcnemar(t, t, p)]
OF_LABELS += [lambda t, p: cm.group_matrices(t, p, t)]
CODINGS = [
    ([0, 1], [-1, 1]),
    ([-1.0, 1.0], [False, True]),
    ([0, 1], [1, 2]),
    ([1, 2, 3], [0, 1, 2]),
    ([0, 1], [2, 4]),
    (["No", "Yes"], ["no", "yes"]),
    (["no", "yes"], ["no", "yes "]),
    (["no", "yes"], ["N", "Y"]),
    (["0", "1"], ["0.0", "1.0"]),
    (["0", "1"], ["-1", "1"]),
    (["not spam", "spam"], ["not_spam", "spam"]),
    (["caf\u00e9", "tea"], ["cafe\u0301", "tea"]),
]


@pytest.mark.parametrize(("true", "given"), CODINGS)
@pytest.mark.parametrize("function", OF_LABELS)
def test_a_perfect_model_in_another_coding(function, true, given):
    with pytest.raises(ValueError, match=r"two codings.* in y_true and .* in y_pred"):
        function(true * 2, given * 2)


@pytest.mark.parametrize(
    ("true", "given"),
    [*CODINGS, ([0, 1], [0, 255]), (["gray", "red", "tan"], ["grey", "red", "tan"])],
)
def test_a_fair_model_in_another_coding(true, given):
    rng = np.random.default_rng(0)
    actual, guess = rng.integers(len(true), size=(2, 200))
    predicted = np.where(rng.random(200) < 0.6, actual, guess)
    with pytest.raises(ValueError, match="two codings"):
        cm.accuracy(np.array(true)[actual], np.array(given)[predicted])


@pytest.mark.parametrize(
    ("call", "example"),
    [
        (partial(cm.accuracy, [0, 1], [-1, -1]), "0 in y_true and -1 in y_pred"),
        (partial(cm.accuracy, ["yes", "no"], ["Y", "N"]), "'no' in y_true and 'N' in y_pred"),
        (partial(cm.accuracy, ["1"], ["True"]), "'1' in y_true and 'True' in y_pred"),
        (partial(cm.accuracy, ["No", "Yes"], ["no", "yes"]), "'No' in y_true and 'no' in y_pred"),
        (partial(cm.mcc, ["ham", "spam"] * 2, [*"HSHS"]), "'ham' in y_true and 'H' in y_pred"),
        (partial(cm.accuracy, ["a", "b", "b"], ["a", "b", "B"]), "'b' in y_true and 'B' in y_pred"),
        (partial(cm.recall, ["spam"], ["spam"], pos_label="Spam"), "'Spam' in pos_label"),
        (partial(cm.f1, [*"abc"], [*"abc"], labels=[*"abC"], average="macro"), "'C' in labels"),
        (lambda: sum(cm.multiclass_matrix(y, y) for y in ([*"ab"], [*"Ab"])), "'A' in the other"),
    ],
)
def test_both_codings_are_named(call, example):
    with pytest.raises(ValueError, match=example):
        call()


@pytest.mark.parametrize(
    ("y_true", "y_pred"),
    [
        ([0, 1, 2], [0, 1, 1]),
        ([0, 1, 1], [0, 1, 2]),
        ([0, 1, 0], [0, 1, -1]),
        ([-1, 0, 1], [-1, 1, 1]),
        ([0, 1, 1, 2, 2], [3, 1, 1, 2, 2]),
        ([0, 0, 1, 1], [1, 1, 1, 2]),
        (["cat", "dog"], ["owl", "fox"]),
        (["cat"], ["dog"]),
        (["cat", "dog"] * 2, ["owl"] * 4),
        (["cat", "dog"] * 2, ["cat", "owl"] * 2),
        (["CO", "Co", "N"], ["CO", "CO", "N"]),
        (["CO", "Co", "Co"], ["CO", "Co", "N"]),
        (["A+", "B"], ["A-", "B"]),
        (["1-2", "3"], ["12", "3"]),
        (["cat", "dog", "owl"] * 40, ["cat", "dog", "dog", "unsure", "dog", "cat"] * 20),
    ],
)
def test_a_class_may_be_missing_from_either_column(y_true, y_pred):
    assert cm.accuracy(y_true, y_pred) == approx(sk.accuracy_score(y_true, y_pred))


@pytest.mark.parametrize("classes", [3, 10, 300])
def test_batches_of_one_coding_are_never_refused(classes):
    rng = np.random.default_rng(0)
    for rows in [1, 2, 3, 8, 32] * 40:
        y_true, guess = rng.integers(classes, size=(2, rows))
        y_pred = np.where(rng.random(rows) < rng.random(), y_true, guess)
        assert cm.accuracy(y_true, y_pred) == approx(np.mean(y_true == y_pred))


def test_labels_say_that_both_are_classes():
    assert cm.multiclass_matrix([0, 1], [-1, 1], labels=[-1, 0, 1]).accuracy == 0.5
    assert cm.recall(["Co", "N"], ["CO", "N"], labels=["Co", "CO", "N"], average="micro") == 0.5


def scenes(true_images, images, true_labels="ab", labels="ab"):
    boxes = [(20 * at, 0, 20 * at + 10, 10) for at in range(len(labels))]
    truths = [(i, *each) for i in true_images for each in zip(true_labels, boxes, strict=True)]
    return truths, [(i, *each, 0.9) for i in images for each in zip(labels, boxes, strict=True)]


@pytest.mark.parametrize(
    ("true", "given"),
    [
        ([1], ["1"]),
        ([1, 2], [1, "2"]),
        ([139], ["000139.jpg"]),
        ([7], ["a.jpg"]),
        (["a.jpg"], ["img/a.jpg"]),
        (["a.jpg", "b.jpg"], ["a.jpg", "/data/img/B.JPG"]),
        (["img/a.jpg"], ["img\\a"]),
        (["labels/a.txt"], ["images/a.jpg"]),
        (["a", "b", "c"], ["x", "y", "z"]),
    ],
)
def test_two_names_for_an_image(true, given):
    with pytest.raises(ValueError, match="two codings of the same images"):
        cm.mean_average_precision(*scenes(true, given))


@pytest.mark.parametrize(("true", "given"), CODINGS)
def test_two_codings_of_a_detectors_classes(true, given):
    with pytest.raises(ValueError, match="two codings of the same classes"):
        cm.mean_average_precision(*scenes(range(4), range(4), true, given))


def test_an_image_or_a_class_may_be_missing_from_either_list():
    ap = partial(cm.mean_average_precision, style="voc")
    assert ap(*scenes(["a.jpg"], ["b.jpg"])) == 0
    assert ap(*scenes(["day1/a.jpg"], ["day1/a.jpg", "day2/a.jpg"])) == 1
    assert ap(*scenes([1, 2], [1, 3])) == 0.5
    assert ap(*scenes([1, 2], [1, 2], "ab", "ac")) == 0.5
