"""Lesson 9: many classes."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from types import SimpleNamespace
from typing import Any

import numpy as np

from cmlearn import metrics
from cmlearn.checking import values
from cmlearn.checking.calling import Case
from cmlearn.checking.exercise import Mistake, adapted
from cmlearn.checking.functions import FindTheBug, Implement
from cmlearn.checking.plain import Plain
from cmlearn.checking.values import Calculate, Choose, Condition, Construct, Option
from cmlearn.checking.written import Guess, Written
from cmlearn.metrics import Array, ConfusionMatrix

# A table cannot be shrunk by dropping records, so the first ones are small enough to read.
_SMALL_TABLES = (
    [[1, 1, 0], [0, 1, 0], [0, 0, 1]],
    [[2, 0, 0], [0, 1, 0], [1, 2, 1]],
    [[3, 1, 0], [2, 4, 1], [0, 3, 2]],
    [[1, 0, 0], [0, 1, 0], [1, 0, 0]],
    [[0, 1, 0], [2, 1, 0], [0, 0, 1]],
    [[1, 0, 1], [0, 2, 0], [0, 0, 0]],
    [[1, 1, 0], [0, 1, 0], [0, 0, 0]],
    [[3, 1], [2, 4]],
)


def _labelled(random: np.random.Generator) -> Iterator[Case]:
    """Labels from 0 to k - 1, where some classes may not occur."""
    for actual, predicted in product(range(3), repeat=2):
        yield {"y_true": np.array([actual]), "y_pred": np.array([predicted]), "k": 3}
    for size in (2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 7, 8, *random.integers(9, 60, 14), 500):
        k = 3 if size < 9 else int(random.choice([2, 3, 4, 5, 10]))
        y_true, guesses = random.integers(0, k, (2, size))
        y_pred = np.where(random.random(size) < 0.4, y_true, guesses)
        yield {"y_true": y_true, "y_pred": y_pred, "k": k}


def _tables(random: np.random.Generator) -> Iterator[Case]:
    yield from ({"table": np.array(table)} for table in _SMALL_TABLES)
    for k in (3, 3, 3, 3, 4, 4, 4, 2, 5, 6, 10):
        mistakes = random.integers(0, 7, (k, k))
        yield {"table": mistakes + np.diag(random.integers(1, 80, k))}
        yield {"table": mistakes * (random.random((k, k)) < 0.5) + np.diag(np.arange(k) == 0)}


def _full_tables(random: np.random.Generator) -> Iterator[Case]:
    return (case for case in _tables(random) if case["table"].sum(axis=1).all())


def _tables_and_classes(random: np.random.Generator) -> Iterator[Case]:
    for case in _tables(random):
        yield from ({**case, "c": c} for c in range(len(case["table"])))


def _table(y_true: Array, y_pred: Array, k: int) -> Array:
    return metrics.multiclass_matrix(y_true, y_pred, labels=range(k)).counts


confusion_table = Implement(
    "confusion_table",
    title="Build the matrix",
    prompt="Write a function that builds the confusion matrix of `k` classes, with actual classes "
    "in the rows and predicted ones in the columns. The classes are numbered from 0 to `k - 1`. "
    "Return the k by k table of counts, even if some class never occurs. `np.zeros((k, k), "
    "dtype=int)` makes a table of zeros; a list of lists will do too.",
    reference=_table,
    cases=_labelled,
    off_limits=("confusion_matrix", "multiclass_matrix", "contingency_matrix", "crosstab"),
    mistakes=(
        Mistake(
            "rows and columns swapped",
            lambda t, p, k: _table(p, t, k),
            "The row is the actual class and the column the predicted one, in that order.",
        ),
        Mistake(
            "whether instead of how many",
            lambda t, p, k: _table(t, p, k).clip(max=1),
            "No cell of yours goes above 1. Use `+= 1`, one record at a time: given whole arrays, "
            "`table[y_true, y_pred] += 1` counts a repeated pair only once.",
        ),
        Mistake(
            "one row used k times",
            lambda t, p, k: [_table(t, p, k).sum(axis=0)] * k,
            "All your rows are alike. `[[0] * k] * k` repeats one and the same list; start from "
            "`np.zeros((k, k), dtype=int)`.",
        ),
        Mistake(
            "the table sized from the labels",
            lambda t, p, k: _table(t, p, max(*t, *p) + 1),
            "A class that never occurs still has its row and column. Take the size from `k`.",
        ),
        Mistake(
            "only right answers counted",
            lambda t, p, k: np.diag(_table(t, p, k).diagonal()),
            "The mistakes belong in the table too, off the diagonal.",
        ),
        Mistake(
            "classes counted from 1",
            lambda t, p, k: np.roll(_table(t, p, k), -1, axis=(0, 1)),
            "The classes start at 0, as Python does. Use each label as it is, with no `- 1`.",
        ),
    ),
    hints=(
        "Start with k by k zeros, whichever classes occur. Each record adds 1 to one cell.",
        "`for actual, predicted in zip(y_true, y_pred):` gives each record's row and column.",
    ),
)

which_shares = Choose(
    "which_shares",
    title="Which shares?",
    prompt="A help desk's model sends each message to one of three teams: orders, refunds or "
    "fraud. Its confusion matrix has actual classes in the rows, and predicted ones in the "
    "columns. An agent in the fraud team opens a message that the model has sent her. What gives "
    "the chance that it really is a fraud?\n\n"
    "- **a.** The (fraud, fraud) cell, as a share of its row\n"
    "- **b.** The (fraud, fraud) cell, as a share of its column\n"
    "- **c.** The (fraud, fraud) cell, as a share of the table\n"
    "- **d.** The whole diagonal, as a share of the table",
    options={
        "a": Option(
            "recall instead of precision",
            "The row starts from the real frauds, and says how many were found. The agent starts "
            "from a message that was *sent* to the fraud team.",
        ),
        "b": Option(
            None,
            "The column holds everything predicted as fraud, so its share on the diagonal is the "
            "precision for fraud.",
        ),
        "c": Option(
            "a share of all records",
            "That is how often any message is both a fraud and caught. It leaves out what the "
            "agent already knows: that this one was predicted as fraud.",
        ),
        "d": Option(
            "accuracy instead of precision",
            "That is the accuracy, and it is mostly about orders. Some predictions deserve more "
            "trust than others.",
        ),
    },
    hints=(
        "What does the agent already know: the actual class, or the predicted one?",
        "Divide by the records that fit what the agent knows. Are they a row or a column?",
    ),
)

row_shares = FindTheBug(
    "row_shares",
    title="Find the bug in normalising a matrix",
    prompt="This function should divide each cell of a confusion matrix by the total of its own "
    "row. It looks right, raises no error, and even gets the diagonal right. But its rows do not "
    "add up to 1. Mend it, with a loop if you like. No row is ever empty.",
    reference=lambda table: metrics.MulticlassMatrix(table).normalised("true"),
    starter="""
def row_shares(table):
    totals = np.sum(table, axis=1)
    return table / totals
""",
    cases=_full_tables,
    off_limits=("normalised", "confusion_matrix"),
    mistakes=(
        Mistake(
            "columns instead of rows",
            lambda table: table / table.sum(axis=0),
            "Now each *column* adds up to 1. Each cell needs the total of its own row. Those "
            "totals come from `axis=1`, and must stand in a column, one beside each row.",
        ),
        Mistake(
            "rows divided by column totals",
            lambda table: table / table.sum(axis=0)[:, None],
            "`axis=0` adds down the columns. A row's total comes from `axis=1`.",
        ),
        Mistake(
            "shares of the whole table",
            lambda table: table / table.sum(),
            "Your whole table adds up to 1. Each row should, by itself.",
        ),
        Mistake(
            "the result left on its side",
            lambda table: table.T / table.sum(axis=1),
            "The shares are right, but rows and columns have changed places. Turn it back.",
        ),
        Mistake(
            "shares stored in a table of whole numbers",
            lambda table: table // table.sum(axis=1, keepdims=True),
            "The fractions were cut off, by `//` or by writing them into an array of integers. "
            "Build a new table, or start from `table.astype(float)`.",
        ),
    ),
    hints=(
        "Take the failing input. Which total was the second cell of the first row divided by?",
        "NumPy lays a flat list of totals *across* each row, so each column gets one divisor.",
        "Divide row by row in a loop, or stand the totals in a column: give `np.sum` the argument "
        "`keepdims=True`.",
    ),
)


def _against_the_rest(formula: Callable[..., Any]) -> Callable[..., Any]:
    """Turn a function of class c's two-class matrix into a function of the table and c."""
    return lambda table, c: formula(metrics.MulticlassMatrix(table).one_vs_rest(c), table)


one_against_rest = Implement(
    "one_against_rest",
    title="One class against the rest",
    prompt="`table` is a k by k NumPy array of counts, with actual classes in the rows and "
    "predicted ones in the columns. Class number `c` is to be positive, and all the others "
    "negative. Write a function that returns its four counts: TP, FP, FN, TN.",
    reference=_against_the_rest(lambda m, _: (m.tp, m.fp, m.fn, m.tn)),
    cases=_tables_and_classes,
    off_limits=("one_vs_rest", "multilabel_confusion_matrix"),
    mistakes=adapted(
        _against_the_rest,
        Mistake(
            "false positives and false negatives swapped",
            lambda m, _: (m.tp, m.fn, m.fp, m.tn),
            "False positives were *predicted* as c, so they are in its column. Its row holds the "
            "misses.",
        ),
        Mistake(
            "only the diagonal counted as true negatives",
            lambda m, table: (m.tp, m.fp, m.fn, table.trace() - m.tp),
            "A mix-up between two *other* classes is still a true negative for c: it was not c, "
            "and was not predicted as c.",
        ),
        Mistake(
            "true positives counted as errors too",
            [
                lambda m, _: (m.tp, m.flagged, m.positives, m.tn),
                lambda m, _: (m.tp, m.flagged, m.positives, m.tn - m.tp),
                lambda m, _: (m.tp, m.flagged, m.positives, m.tn - 2 * m.tp),
            ],
            "The row and the column both run through the diagonal cell. Take it out of each.",
        ),
        Mistake(
            "true positives taken away twice",
            lambda m, _: (m.tp, m.fp, m.fn, m.tn - m.tp),
            "Taking the whole row and the whole column from the total removes their shared cell "
            "twice. The four counts must add up to the total.",
        ),
        Mistake(
            "true positives left among the true negatives",
            lambda m, _: (m.tp, m.fp, m.fn, m.tn + m.tp),
            "The true negatives are what is left after *all three* other counts are taken away.",
        ),
        Mistake(
            "all other rows counted as true negatives",
            lambda m, _: (m.tp, m.fp, m.fn, m.negatives),
            "Some records of the other classes were predicted as c. Those are false positives.",
        ),
    ),
    hints=(
        "Cross out row c and column c. The cell where they meet is TP. What is left uncrossed?",
        "FP is the rest of the column, FN the rest of the row, and the four add up to the total.",
    ),
)

_CLASSES = ("order", "refund", "fraud")


def _f1s(given: SimpleNamespace) -> Array:
    return np.array([given.order_f1, given.refund_f1, given.fraud_f1])


def _sizes(given: SimpleNamespace) -> Array:
    return np.array([given.orders, given.refunds, given.frauds])


weighted_by_hand = Calculate(
    "weighted_by_hand",
    title="A weighted average",
    prompt="A made-up help desk sorts messages into orders, refunds and frauds, with the results "
    "below. What is its weighted F1, to at least three decimal places?",
    meanings={
        "orders": "messages that really are orders",
        "refunds": "messages that really are refunds",
        "frauds": "messages that really are frauds",
        "order_f1": "the F1 for orders",
        "refund_f1": "the F1 for refunds",
        "fraud_f1": "the F1 for frauds",
    },
    given={
        "orders": 320,
        "refunds": 60,
        "frauds": 20,
        "order_f1": 0.95,
        "refund_f1": 0.7,
        "fraud_f1": 0.1,
    },
    draw=lambda random: {
        "orders": 10 * random.integers(25, 60),
        "refunds": 10 * random.integers(5, 12),
        "frauds": random.integers(10, 30),
        "order_f1": random.integers(88, 97) / 100,
        "refund_f1": random.integers(55, 80) / 100,
        "fraud_f1": random.integers(10, 30) / 100,
    },
    answer=lambda g: np.average(_f1s(g), weights=_sizes(g)),
    explanation="From that number alone, nobody would guess how badly fraud is handled.",
    mistakes=(
        Mistake(
            "the macro average instead of the weighted one",
            lambda g: _f1s(g).mean(),
            "You gave each class the same say. Weight each by its number of records.",
        ),
        Mistake(
            "not divided by the total",
            lambda g: _f1s(g) @ _sizes(g),
            "That is the weighted sum. Divide it by the number of messages.",
        ),
        Mistake(
            "the sum divided by the number of classes",
            lambda g: _f1s(g) @ _sizes(g) / len(_CLASSES),
            "Divide by the sum of the weights, which is the number of messages.",
        ),
        Mistake(
            "divided twice",
            lambda g: np.average(_f1s(g), weights=_sizes(g)) / len(_CLASSES),
            "The classes' shares already add up to 1. Do not divide by the number of classes too.",
        ),
        Mistake(
            "rare classes given more weight",
            lambda g: np.average(_f1s(g), weights=1 / _sizes(g)),
            "Despite its name, the weighted average does not make up for imbalance. The *big* "
            "classes count for more.",
        ),
    ),
    hints=(
        "Imagine that each message carries the F1 of its own class. What is their mean?",
        "Multiply each F1 by its class's size, add the three, and divide by all the messages.",
    ),
)

three_equal_numbers = Choose(
    "three_equal_numbers",
    title="Three equal numbers",
    prompt="A model gives each record one of ten classes. Taken over all ten, its micro "
    "precision, micro recall and micro-F1 all equal its accuracy, to the last digit. What does "
    "that tell you?\n\n"
    "- **a.** The code has a bug: these are different metrics.\n"
    "- **b.** The ten classes all have the same number of records.\n"
    "- **c.** Nothing new: that is so for every model of this kind.\n"
    "- **d.** The mistakes are spread evenly over the ten classes.",
    options={
        "a": Option(
            "micro-F1 equal to accuracy taken for a bug",
            "The code is fine. Pool the counts: TP is the diagonal, and FP and FN are each "
            "everything off it.",
        ),
        "b": Option(
            "equality put down to balanced classes",
            "The help desk's classes are far from equal in size, and it happened there too.",
        ),
        "c": Option(
            None,
            "Each mistake is one FN for its actual class and one FP for the predicted class. So "
            "pooled FP equals pooled FN, and precision, recall and F1 are all the diagonal over "
            "the total.",
        ),
        "d": Option(
            "equality read as evenly spread errors",
            "Pooling forgets which class a mistake came from, so it cannot show that. The help "
            "desk fails on one class, and it happened there too.",
        ),
    },
    hints=(
        "Try a small matrix. Can you make its micro-F1 differ from its accuracy?",
        "A fraud is predicted as a refund. What does that add to the pooled FP? To the pooled FN?",
    ),
)


_F1, _PRECISION, _RECALL = ConfusionMatrix.f1, ConfusionMatrix.precision, ConfusionMatrix.recall


def _average(metric: metrics.Metric, how: str | None, table: Array) -> Any:
    return metrics.MulticlassMatrix(table).average(metric, how, zero_division=0)


def _if_defined(formula: Callable[[Array], float]) -> Callable[[Array], float]:
    """So that a mistake is recognised however the learner treats a class with no right answer."""
    return lambda table: formula(table) if table.diagonal().all() else np.nan


def _macro_rates(table: Array) -> tuple[float, float]:
    return _average(_PRECISION, "macro", table), _average(_RECALL, "macro", table)


macro_f1 = Implement(
    "macro_f1",
    title="Write macro-F1",
    prompt="Write a function that gives macro-F1, as scikit-learn defines it. `table` is a k by k "
    "NumPy array of counts, with actual classes in the rows. A class with no true positives has "
    "an F1 of 0.0, even where the formula gives 0/0, and it still counts in the mean.",
    reference=partial(_average, _F1, "macro"),
    cases=_tables,
    off_limits=(
        *("average", "per_class", "classification_report"),
        *("f1_score", "fbeta_score", "precision_recall_fscore_support"),
    ),
    undefined=lambda table: not table.diagonal().all(),
    mistakes=adapted(
        _if_defined,
        Mistake(
            "the F1 of the macro averages",
            lambda table: metrics.fbeta_from(*_macro_rates(table)),
            "You averaged the precisions and the recalls, then took one F1. Take each class's F1 "
            "first, and average last.",
        ),
        Mistake(
            "micro instead of macro",
            partial(_average, _F1, "micro"),
            "You pooled the counts, which gives the accuracy. Each class needs an F1 of its own.",
        ),
        Mistake(
            "weighted instead of macro",
            partial(_average, _F1, "weighted"),
            "You weighted the classes by size. In a macro average each has the same say.",
        ),
        Mistake(
            "macro recall instead of macro-F1",
            partial(_average, _RECALL, "macro"),
            "You used only the rows. F1 also needs the false positives, from the class's column.",
        ),
        Mistake(
            "macro precision instead of macro-F1",
            partial(_average, _PRECISION, "macro"),
            "You used only the columns. F1 also needs the false negatives, from the class's row.",
        ),
        Mistake(
            "the plain mean of precision and recall",
            lambda table: sum(_macro_rates(table)) / 2,
            "Within a class, F1 is the *harmonic* mean. Only the mean over the classes is plain.",
        ),
        Mistake(
            "a sum instead of a mean",
            lambda table: _average(_F1, None, table).sum(),
            "Divide by the number of classes, `len(table)`.",
        ),
        Mistake(
            "always three classes",
            lambda table: _average(_F1, None, table)[:3].sum() / 3,
            "The table can be of any size. It has `len(table)` classes.",
        ),
        Mistake(
            "always divided by 3",
            lambda table: _average(_F1, None, table).sum() / 3,
            "The table can be of any size. Divide by the number of classes, `len(table)`.",
        ),
        Mistake(
            "the 2 left out of F1",
            lambda table: _average(_F1, "macro", table) / 2,
            "Your result is half the right one. F1 is 2 TP / (2 TP + FP + FN).",
        ),
        Mistake(
            "true positives counted as errors too",
            lambda table: np.mean(1 / (1 + 1 / _average(_F1, None, table))),
            "A row's total is TP + FN and a column's is TP + FP. Take TP out to get the errors.",
        ),
        Mistake(
            "only the first class counts",
            lambda table: _average(_F1, None, table)[0],
            "That is the F1 of class 0. Is `return` indented inside the loop?",
        ),
        Mistake(
            "only the last class counts",
            lambda table: _average(_F1, None, table)[-1],
            "That is the F1 of the last class. Keep every class's F1, then take their mean.",
        ),
    ),
    hints=(
        "Loop over `range(len(table))`. Find each class's TP, FP and FN as in exercise 4.",
        "A class's F1 is 2 TP / (2 TP + FP + FN), or 0.0 if its TP is 0. Average those last.",
    ),
)


def _row(value: Plain) -> list[int]:
    if not isinstance(value, list) or len(value) != len(_CLASSES):
        raise ValueError("a list of three counts")
    try:
        return [values.as_count(cell) for cell in value]
    except ValueError as problem:
        raise ValueError(f"a list of three counts, each {problem}") from None


def _rows(example: SimpleNamespace) -> Array:
    return np.array([getattr(example, name) for name in _CLASSES], dtype=np.int64)


def _f1_of(example: SimpleNamespace, how: str) -> float:
    return round(_average(_F1, how, _rows(example)), 12)


averages_disagree = Construct(
    "averages_disagree",
    title="Make the averages disagree",
    prompt="A help desk sorts messages into three classes. Invent its confusion matrix, with a "
    "**weighted F1 of 0.9 or more** and a **macro-F1 below 0.5**. Each list is a row: how many "
    "messages of that class were predicted as order, refund and fraud. No row may be all zeros.",
    fields=dict.fromkeys(_CLASSES, _row),
    conditions=(
        Condition(
            "a class has no records",
            lambda e: _rows(e).sum(axis=1).all(),
            "Every row needs at least one message.",
        ),
        Condition(
            "weighted F1 is too low",
            lambda e: _f1_of(e, "weighted") >= 0.9,
            "Make one class much bigger than the others, and get that one right.",
        ),
        Condition(
            "macro-F1 is too high",
            lambda e: _f1_of(e, "macro") < 0.5,
            "With two classes near 1, the mean of three stays above 0.5. How many must do badly?",
        ),
    ),
    describe=lambda e: (
        f"Your matrix has a weighted F1 of {values.told_apart(_f1_of(e, 'weighted'), 0.9)} and a "
        f"macro-F1 of {values.told_apart(_f1_of(e, 'macro'), 0.5)}."
    ),
    explanation="Both could be reported as “the F1”, so always ask which average was used.",
    hints=(
        "The weighted average listens to the biggest class, and the macro average to all three.",
        "Try a model that says *order* every time, at a desk where nearly everything is one.",
    ),
)

reply_about_digits = Written(
    "reply_about_digits",
    title="Reply about the digits",
    prompt="A weak model reads 1,797 handwritten digits, and makes 292 mistakes. Here are its "
    "results for three of the ten digits.\n\n"
    "| Digit | Real ones | Read as this digit | Of those, right | Most often wrongly read as it "
    "|\n"
    "|--:|--:|--:|--:|:--|\n"
    "| 1 | 182 | 178 | 142 | 2 (11 times), 8 (10 times) |\n"
    "| 7 | 179 | 240 | 177 | 4 (17 times), 9 (16 times) |\n"
    "| 8 | 174 | 269 | 147 | 2 (41 times), 3 (28 times) |\n\n"
    'Your manager writes: "Micro-F1 is 0.84 and accuracy agrees, so that is confirmed twice. '
    'Recall is 0.99 for the digit 7, so at least we can trust the machine when it says 7." Reply '
    "in three to five sentences, and say what you would work on first.",
    rubric=(
        ("Explains why micro-F1 agreeing with accuracy confirms nothing", 1),
        ("Uses the right metric, with its value, to say how far a predicted 7 can be trusted", 1),
        ("Names a confusion to work on first, supported by counts from the matrix", 1),
    ),
)

same_size = Guess(
    ("Yes, about the same", "No, the orders' is much larger", "No, the frauds' is much larger"),
    answer="No, the frauds' is much larger",
    why="That is 7% of the orders and 70% of the frauds.",
)

order_sent_to_refunds = Guess(
    ("A false positive", "A false negative", "A true negative"),
    answer="A true negative",
    why="The model was wrong about it, but not *about fraud*.",
)

f1_of_the_averages = Guess(
    ("Yes", "No"),
    answer="No",
    why="It is 0.622 against 0.606: averaging first lets one class's precision make up for "
    "another's recall, so it is never the lower of the two.",
)
