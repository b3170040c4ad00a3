"""Lesson 13: cross-validation."""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np

from cmlearn.checking.calling import Case
from cmlearn.checking.exercise import Mistake
from cmlearn.checking.functions import FindTheBug, Implement
from cmlearn.checking.values import Calculate, Choose, Option
from cmlearn.checking.written import Guess, Written
from cmlearn.metrics import Array

which_model_learned = Choose(
    "which_model_learned",
    title="Which model has learned most?",
    prompt="Three made-up models were fitted to one training set, and then tried on a large "
    "validation set.\n\n"
    "| Accuracy | A | B | C |\n|:--|--:|--:|--:|\n"
    "| On the training set | 1.00 | 0.93 | 0.71 |\n"
    "| On the validation set | 0.84 | 0.90 | 0.71 |\n\n"
    "Which should you expect to be right most often about new records?\n\n"
    "- **a.** A, since it makes no mistakes in training\n"
    "- **b.** B, since it leads on the validation set\n"
    "- **c.** C, since its two accuracies are the same\n"
    "- **d.** A, since its two accuracies add up to most",
    options={
        "a": Option(
            "a training score taken for skill",
            "A list of the answers would score 1.00 too. On records that it had not seen, A fell "
            "to 0.84.",
        ),
        "b": Option(
            None,
            "Only the validation records are new to the models. B flatters itself a little in "
            "training, but it is still the best on those.",
        ),
        "c": Option(
            "a small gap taken for skill",
            "C does not flatter itself, but it is poor on both sets. A model that ignores the "
            "records has no gap either.",
        ),
        "d": Option(
            "the training score mixed in",
            "Memory can raise the training accuracy, so it raises the sum too. Leave it out.",
        ),
    },
    hints=("Which row is about records that the models had never seen?",),
)


def _folded(random: np.random.Generator) -> Iterator[Case]:
    yield {"y_true": np.array([1, 1, 0, 1]), "folds": np.array([0, 1, 0, 1])}
    for size, k in product((4, 5, 7, 10, 23, 60), (2, 3, 4, 7)):
        folds = random.permutation(np.arange(size) % k)
        yield {"y_true": random.integers(2, size=size), "folds": folds}


def _by_fold(score: Callable[[Array, Array], float]) -> Callable[[Array, Array], list[float]]:
    """`score` takes the labels, and a mask of the records in one fold."""

    def scores(y_true: Array, folds: Array) -> list[float]:
        if set(folds) != set(range(max(2, folds.max() + 1))):
            raise ValueError("There are at least two folds, and none is empty.")
        return [score(y_true, folds == fold) for fold in folds]

    return scores


_from_the_rest = _by_fold(lambda y_true, held: y_true[~held].mean())

baseline_out_of_fold = Implement(
    "baseline_out_of_fold",
    title="Cross-validate the simplest model",
    prompt="The simplest model ignores the features. It learns one number, the share of its "
    "training labels that are 1, and gives that as every score. Return its **out-of-fold** score "
    "for each record, in the records' order: the score from a model trained on all the *other* "
    "folds.\n\n"
    "`y_true` is an array of 0s and 1s. `folds` is an array with each record's fold, numbered "
    "from 0. There are at least two folds, and none is empty.",
    reference=_from_the_rest,
    cases=_folded,
    off_limits=("cross_val_predict",),
    mistakes=(
        Mistake(
            "trained on the test fold",
            _by_fold(lambda y_true, held: y_true[held].mean()),
            "Each score comes from the record's own fold, which is the one to leave out. Train "
            "where `folds != fold`.",
        ),
        Mistake(
            "trained on every record",
            _by_fold(lambda y_true, held: y_true.mean()),
            "Each record's own label went into its score. Leave its fold out of the training.",
        ),
        Mistake(
            "only the record itself left out",
            lambda y_true, folds: (y_true.sum() - y_true) / (len(y_true) - 1),
            "Leave out the record's whole fold, and not just the record.",
        ),
        Mistake(
            "the test fold counted in the total",
            _by_fold(lambda y_true, held: y_true[~held].sum() / len(y_true)),
            "You count the right positives. Divide by the number of *training* records.",
        ),
        Mistake(
            "one score for each fold",
            lambda y_true, folds: [y_true[folds != fold].mean() for fold in np.unique(folds)],
            "Those are the right scores. Now give every record the score of its fold.",
        ),
        Mistake(
            "the scores left in the folds' order",
            lambda y_true, folds: np.array(_from_the_rest(y_true, folds))[np.argsort(folds)],
            "Your scores are grouped by fold, so they no longer line up with the labels. Put each "
            "in its record's place.",
        ),
    ),
    hints=(
        "For a record in fold 2, the training labels are `y_true[folds != 2]`.",
        "Go through `for fold in folds:`, and append the mean of that record's training labels.",
    ),
)

folds_for_the_wards = Choose(
    "folds_for_the_wards",
    title="Choose the folds",
    prompt="A made-up team has 6,000 X-rays from 12 hospitals, each with its own machine. Many "
    "patients were X-rayed twice, and one X-ray in ten shows a fracture. The model will be sold "
    "to **other hospitals**. Which folds tell the team how well it will work there?\n\n"
    "- **a.** Stratified, so that each fold has its share of the fractures\n"
    "- **b.** Grouped, so that each patient's X-rays are in one fold\n"
    "- **c.** Grouped, so that each hospital's X-rays are in one fold\n"
    "- **d.** Shuffled, with many folds, so that luck evens out",
    options={
        "a": Option(
            "stratifying taken to stop a leak",
            "That evens out the classes, but every test X-ray still comes from a machine that "
            "the model has studied.",
        ),
        "b": Option(
            "the wrong group kept together",
            "That tests new patients at the *same* hospitals. The model may lean on the quirks of "
            "those 12 machines.",
        ),
        "c": Option(
            None,
            "Each round then meets hospitals that it has never seen, as the buyers' will be. A "
            "patient's X-rays stay together too, if the patient kept to one hospital.",
        ),
        "d": Option(
            "shuffling taken to stop a leak",
            "More folds cannot mend the wrong question. Shuffling puts every hospital on both "
            "sides of every split.",
        ),
    },
    hints=("When the model is in use, what will be new to it? Make that new in each test fold.",),
)


where_to_oversample = Choose(
    "where_to_oversample",
    title="Where do the copies go?",
    prompt="One payment in fifty is a fraud. A team wants to oversample, by copying the frauds "
    "until the classes are equal. It also wants a fair cross-validated **precision**. What should "
    "it copy, and when?\n\n"
    "- **a.** All the frauds, before the records are cut into folds\n"
    "- **b.** All the frauds, before the records are cut into stratified folds\n"
    "- **c.** In each round, the frauds of the training set and of the test fold\n"
    "- **d.** In each round, the frauds of the training set and no others",
    options={
        "a": Option(
            "oversampled before the split",
            "Copies of one fraud then fall on both sides, so the model only has to remember it.",
        ),
        "b": Option(
            "stratifying taken to stop a leak",
            "Stratifying shares the copies out evenly, so each fraud is still on both sides.",
        ),
        "c": Option(
            "the test fold oversampled",
            "No copy crosses the split, but half of each test fold is now fraud. Precision "
            "depends on the prevalence, so it comes out far too high.",
        ),
        "d": Option(
            None,
            "The model learns from equal classes, and is tested on unseen payments in their real "
            "mix.",
        ),
    },
    hints=(
        "Could a test record have a copy in the training set?",
        "What happens to precision when positives become more common?",
    ),
)


def _train_and_test(random: np.random.Generator) -> Iterator[Case]:
    yield {"train": np.array([1.0, 3.0]), "test": np.array([4.0, 8.0, 9.0])}
    for size, tested in product((4, 5, 9, 30), (2, 3, 7)):
        train, test = random.permutation(40)[:size], random.permutation(60)[:tested]
        yield {"train": train / 2, "test": test / 2}


def _scaled(train: Array, test: Array) -> Array:
    if np.ptp(train) == 0:
        raise ValueError("The training values are not all the same.")
    return (test - train.mean()) / train.std()


scaled_test_fold = FindTheBug(
    "scaled_test_fold",
    title="Find the leak in the scaling",
    prompt="`train` and `test` are arrays with one feature's values in a training set and a test "
    "fold. This function should scale the test values: take away a mean, then divide by a "
    "standard deviation (`np.std`). But it leaks. Mend it. The training values are never all the "
    "same.",
    reference=_scaled,
    starter="""
def scaled_test_fold(train, test):
    values = np.concatenate([train, test])
    return (test - np.mean(values)) / np.std(values)
""",
    cases=_train_and_test,
    mistakes=(
        Mistake(
            "the test fold scaled by itself",
            lambda train, test: (test - test.mean()) / test.std(),
            "Now the two sets are in different units, and a record's value depends on the others "
            "that are tested with it. Use the numbers that training found.",
        ),
        Mistake(
            "half of the scaling still leaks",
            [
                lambda train, test: (test - train.mean()) / np.r_[train, test].std(),
                lambda train, test: (test - np.r_[train, test].mean()) / train.std(),
                lambda train, test: (test - train.mean()) / test.std(),
                lambda train, test: (test - test.mean()) / train.std(),
            ],
            "The mean and the standard deviation are both learned from data. One of yours still "
            "depends on the test values.",
        ),
        Mistake(
            "the training values returned",
            lambda train, test: _scaled(train, train),
            "Learn the two numbers from `train`, but apply them to `test`.",
        ),
    ),
    hints=(
        "Which values would you have on the day that the model is trained?",
        "Both the mean and the standard deviation must come from `train` alone.",
    ),
)

fits_when_nested = Calculate(
    "fits_when_nested",
    title="Count the fits",
    prompt="A team cross-validates a model together with its threshold. In each outer round, it "
    "cross-validates on that round's training set to get scores, and tries some thresholds on "
    "them. Then it fits the model to the whole of that training set, and flags the test fold. "
    "**How many times is a model fitted** in all?",
    meanings={"outer": "outer folds", "inner": "inner folds", "tried": "thresholds tried"},
    given={"outer": 10, "inner": 4, "tried": 20},
    draw=lambda random: {
        "outer": int(random.integers(5, 13)),
        "inner": int(random.integers(3, 8)),
        "tried": 10 * int(random.integers(2, 6)),
    },
    answer=lambda g: g.outer * (g.inner + 1),
    explanation="Each outer round fits once for each inner fold, and then once more. Trying a "
    "threshold needs no fit, since it only cuts scores that are already there.",
    mistakes=(
        Mistake(
            "the last fit of each round left out",
            [lambda g: g.outer * g.inner, lambda g: g.outer * g.inner + 1],
            "The inner fits only choose the threshold. *Each* outer round then fits once more, to "
            "score its test fold.",
        ),
        Mistake(
            "the threshold tuned once for all the folds",
            lambda g: g.outer + g.inner,
            "A threshold that is tuned once has seen records from every test fold. Each outer "
            "round runs inner folds of its own.",
        ),
        Mistake(
            "a fit for every threshold",
            [
                lambda g: g.outer * g.inner * g.tried,
                lambda g: g.outer * (g.inner * g.tried + 1),
                lambda g: g.outer * (g.inner + 1) * g.tried,
            ],
            "A threshold only cuts the scores. One set of scores serves for all of them.",
        ),
    ),
    hints=("Count the fits in one outer round first.", "Does a new threshold change any score?"),
)


def _fold_counts(random: np.random.Generator) -> Iterator[Case]:
    yield {"tp": np.array([1, 2]), "fp": np.array([0, 6])}
    yield {"tp": np.array([3, 0, 1]), "fp": np.array([1, 0, 4])}
    for k, most in product((2, 3, 5, 10), (3, 9, 200)):
        tp, fp = random.integers(most, size=(2, k))
        yield {"tp": tp, "fp": fp}


def _pooled(tp: Array, fp: Array) -> float:
    if not np.any(tp + fp):
        raise ValueError("Some fold has a flagged record.")
    return tp.sum() / (tp + fp).sum()


pooled_precision = Implement(
    "pooled_precision",
    title="Pool the folds",
    prompt="`tp` and `fp` are arrays with the true positives and the false positives of each test "
    "fold. Return the **pooled** precision: that of all the folds' records, taken as one test "
    "set. A fold may have flagged nothing, but at least one has flagged something.",
    reference=_pooled,
    cases=_fold_counts,
    mistakes=(
        Mistake(
            "the folds averaged instead of pooled",
            [
                lambda tp, fp: np.mean(tp / (tp + fp)),
                lambda tp, fp: np.mean(tp / np.maximum(tp + fp, 1)),
                lambda tp, fp: np.mean(tp[tp + fp > 0] / (tp + fp)[tp + fp > 0]),
            ],
            "That gives a fold with one flag the same say as a fold with a hundred. Add up the "
            "counts first, and divide once.",
        ),
        Mistake(
            "one precision for each fold",
            lambda tp, fp: tp / (tp + fp),
            "Pooling gives one number. Add up each count with `np.sum` before you divide.",
        ),
        Mistake(
            "divided by the false alarms alone",
            lambda tp, fp: tp.sum() / fp.sum(),
            "Precision is a share of all the flags, true and false.",
        ),
    ),
    hints=("How many true positives are there in all? And how many flags?",),
)

review_the_gene_study = Written(
    "review_the_gene_study",
    title="Review the study",
    prompt="A made-up study has three blood samples from each of 40 patients, 8 of whom later "
    "fell ill. It measures 5,000 genes in each sample. Its methods say:\n\n"
    "> We kept the 20 genes that differed most between the ill and the well. We copied the ill "
    "patients' samples until the classes were equal, then shuffled all the samples into ten "
    "folds. The cross-validated AUC was 0.98.\n\n"
    "The authors want to try the test on new patients. In four to six sentences, tell them why "
    "0.98 cannot be trusted, and how to get a number that can.",
    rubric=(
        ("Explains how choosing genes and copying samples before the split each leak", 1),
        ("Sees that one patient's samples fall on both sides, and asks for grouped folds", 1),
        ("Moves both steps inside the folds, to be done on the training records alone", 1),
    ),
)

on_its_own_records = Guess(
    ("About 0.6", "About 0.9", "Exactly 1"),
    answer="Exactly 1",
    why="The record nearest to each lump is that lump itself, so the model reads off the answer.",
)

scans_of_noise = Guess(
    ("About 0.5", "About 0.7", "Above 0.9"),
    answer="Above 0.9",
    why="A test scan's nearest neighbours are the same patient's other scans, with the same label.",
)

best_of_the_noise = Guess(
    ("About 0.5", "About 0.6", "Above 0.8"),
    answer="Above 0.8",
    why="Among so many features, some match the labels by luck, in the test folds too.",
)
