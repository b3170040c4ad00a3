"""Lesson 2: precision and recall."""

from collections.abc import Iterator
from itertools import product
from types import SimpleNamespace

import numpy as np

from cmlearn import metrics
from cmlearn.checking import cases, values
from cmlearn.checking.calling import Case
from cmlearn.checking.exercise import Mistake
from cmlearn.checking.functions import FindTheBug, Implement
from cmlearn.checking.values import Calculate, Choose, Condition, Construct, Option
from cmlearn.exercises.shared import LIBRARY_RATIOS, as_matrix, ratio_mistakes
from cmlearn.metrics import ConfusionMatrix

read_the_complaint = Choose(
    "read_the_complaint",
    options={
        "a": Option(
            "precision and recall swapped",
            "She says that the results she saw were good, so precision is fine. Her complaint is "
            "about what she was *not* shown.",
        ),
        "b": Option(
            "recall judged from the results alone",
            "Good results show high precision. Recall depends on the relevant cases that were "
            "left out, and she has just met several.",
        ),
        "c": Option(
            None,
            "What was flagged was right, so precision is high. Much that was relevant was missed, "
            "so recall is low. She could learn that only by looking outside the results.",
        ),
        "d": Option(
            "misses counted against precision",
            "Missed cases are false negatives, which are no part of precision. It looks only at "
            "what was flagged.",
        ),
    },
    hints=(
        "Take her two sentences one at a time. Which is about the flagged records?",
        "The cases that the other side found are relevant but were not flagged. Which "
        "cell is that?",
    ),
)

search_recall = Calculate(
    "search_recall",
    given={"documents": 5000, "relevant": 60, "shown": 25, "shown_but_useless": 7},
    draw=lambda random: {
        "documents": 500 * random.integers(6, 20),
        "relevant": random.integers(45, 95),
        "shown": random.integers(20, 40),
        "shown_but_useless": random.integers(3, 12),
    },
    answer=lambda g: (g.shown - g.shown_but_useless) / g.relevant,
    explanation="The size of the archive never came into it.",
    mistakes=(
        Mistake(
            "precision instead of recall",
            lambda g: (g.shown - g.shown_but_useless) / g.shown,
            "You divided by the results shown. Recall divides by all the relevant documents.",
        ),
        Mistake(
            "every flag counted as a find",
            lambda g: g.shown / g.relevant,
            "Some of the results were useless. Only the relevant ones count as found.",
        ),
        Mistake(
            "false positives in the numerator",
            lambda g: g.shown_but_useless / g.relevant,
            "The useless results are the false positives. Recall counts the true ones.",
        ),
        Mistake(
            "divided by all records",
            lambda g: (g.shown - g.shown_but_useless) / g.documents,
            "Recall is a share of the relevant documents, not of the whole archive.",
        ),
    ),
    hints=(
        "First find TP: the results that were shown and were relevant.",
        "Recall is TP over everything that should have been found. One number is not needed.",
    ),
)


def _counts(random: np.random.Generator) -> Iterator[Case]:
    for tp, fp, fn in (*product((1, 2, 0), repeat=3), *random.integers(1, 500, (20, 3)).tolist()):
        if tp + fp and tp + fn:
            yield {"tp": tp, "fp": fp, "fn": fn}


def _both(tp: int, fp: int, fn: int) -> tuple[float, float]:
    matrix = ConfusionMatrix(tp=tp, fp=fp, fn=fn, tn=0)
    return matrix.precision, matrix.recall


both_from_counts = FindTheBug(
    "both_from_counts",
    reference=_both,
    starter="""
def both_from_counts(tp, fp, fn):
    return tp / tp + fp, tp / tp + fn
""",
    cases=_counts,
    off_limits=LIBRARY_RATIOS,
    mistakes=(
        Mistake(
            "only precision is mended",
            lambda tp, fp, fn: (tp / (tp + fp), tp / tp + fn),
            "The first value is right now. The second has the same fault.",
        ),
        Mistake(
            "only recall is mended",
            lambda tp, fp, fn: (tp / tp + fp, tp / (tp + fn)),
            "The second value is right now. The first has the same fault.",
        ),
        Mistake(
            "precision and recall swapped",
            lambda tp, fp, fn: _both(tp, fn, fp),
            "False positives belong to precision, and false negatives to recall.",
        ),
    ),
    hints=(
        "Can a share ever be above 1? Work out `1 / 1 + 1` the way that Python does.",
        "Python divides before it adds. Brackets change that.",
    ),
)

nothing_flagged = Choose(
    "nothing_flagged",
    options={
        "a": Option(
            "0/0 taken for a measured zero",
            "A real precision of 0 means that there were flags and all were wrong. Here FP is 0: "
            "the filter has not made one false accusation.",
        ),
        "b": Option(
            "0/0 taken for a perfect score",
            "No flag was wrong, but none was right either. A share of no records is not 1.",
        ),
        "c": Option(
            "both denominators taken to be zero",
            "Recall divides by the actual positives, and there are 40. It is 0/40: a true zero.",
        ),
        "d": Option(
            None,
            "Precision is 0/0: with no flags there is nothing to measure, and the 0.0 is a "
            "convention. Recall is 0/40, a real and dismal zero.",
        ),
    },
    hints=(
        "Write down TP, FP and FN, then each metric as a fraction, without dividing.",
        "A fraction is undefined only if its *denominator* is zero.",
    ),
)


precision = Implement(
    "precision",
    reference=metrics.precision,
    cases=cases.predictions,
    off_limits=LIBRARY_RATIOS,
    undefined=lambda y_true, y_pred: not y_pred.any(),
    mistakes=tuple(ratio_mistakes(ConfusionMatrix.precision)),
    hints=(
        "Precision looks only at the flagged records. How many are there, and how many are right?",
        "The numerator is `np.sum((y_true == 1) & (y_pred == 1))`. The denominator counts the 1s "
        "in `y_pred`.",
        "Before dividing, write `if flagged == 0: return 0.0`.",
    ),
)

recall = Implement(
    "recall",
    reference=metrics.recall,
    cases=cases.predictions,
    off_limits=LIBRARY_RATIOS,
    undefined=lambda y_true, y_pred: not y_true.any(),
    mistakes=tuple(ratio_mistakes(ConfusionMatrix.recall)),
    hints=(
        "The numerator is the same as precision's. Only the denominator changes.",
        "The denominator counts the 1s in `y_true`, and it is that count which may be zero.",
    ),
)

perfect_but_poor = Construct(
    "perfect_but_poor",
    fields=values.COUNTS,
    conditions=(
        Condition("not 100 spam emails", lambda e: e.tp + e.fn == 100, "TP + FN must come to 100."),
        Condition(
            "nothing is flagged",
            lambda e: e.tp + e.fp > 0,
            "With no flags, precision is undefined, not perfect.",
        ),
        Condition("precision is below 1", lambda e: e.fp == 0, "One false positive spoils it."),
        Condition(
            "recall is too high",
            lambda e: as_matrix(e).recall <= 0.05,
            "Make the filter more timid still.",
        ),
    ),
    describe=lambda e: (
        f"Your filter flags {e.tp + e.fp:,} in all, and finds {e.tp:,} of the {e.tp + e.fn:,} spam."
    ),
    explanation="Perfect precision is cheap: flag only what you are surest of.",
    hints=(
        "Precision is 1 when one particular cell is 0 and another is not.",
        "Let the filter flag a single email, rightly. Where does the rest of the spam go?",
    ),
)


wanted_mail_lost = Calculate(
    "wanted_mail_lost",
    given={"spam_a_month": 1200, "claimed_recall": 0.9, "claimed_precision": 0.96},
    draw=lambda random: {
        "spam_a_month": 100 * random.integers(8, 40),
        "claimed_recall": random.choice([0.72, 0.84, 0.9, 0.78]),
        "claimed_precision": random.choice([0.75, 0.8, 0.96]),
    },
    answer=lambda g: g.spam_a_month * g.claimed_recall * (1 / g.claimed_precision - 1),
    explanation="Percentages that sound fine can stand for a lot of lost mail. Turn them "
    "into counts.",
    mistakes=(
        Mistake(
            "false negatives instead of false positives",
            lambda g: g.spam_a_month * (1 - g.claimed_recall),
            "That is the spam that gets through. The question is about wanted mail that is binned.",
        ),
        Mistake(
            "precision taken as a share of the spam",
            lambda g: g.spam_a_month * (1 - g.claimed_precision),
            "Precision is a share of the *flagged* emails, so first find how many are flagged.",
        ),
        Mistake(
            "precision taken as a share of the true positives",
            lambda g: g.spam_a_month * g.claimed_recall * (1 - g.claimed_precision),
            "You have TP right, but the flagged emails are TP *and* FP: `flagged = tp "
            "/ precision`.",
        ),
        Mistake(
            "all flags instead of the wrong ones",
            lambda g: g.spam_a_month * g.claimed_recall / g.claimed_precision,
            "That is everything flagged. Take away the flags that were right.",
        ),
    ),
    hints=(
        "Recall tells you how much of the spam is caught. That is TP.",
        "Precision is TP / flagged, so flagged is TP / precision. FP is what is left over.",
    ),
)


def _precision_at(example: SimpleNamespace, threshold: float) -> float | None:
    matrix = metrics.confusion_at(example.y_true, example.scores, threshold)
    return matrix.value(ConfusionMatrix.precision)


def _describe_precisions(example: SimpleNamespace) -> str:
    both = [_precision_at(example, threshold) for threshold in (0.5, 0.8)]
    low, high = (
        "undefined" if one is None else values.told_apart(one, other or 0, 2)
        for one, other in (both, both[::-1])
    )
    return f"Precision is {low} at 0.5, and {high} at 0.8."


precision_falls = Construct(
    "precision_falls",
    fields=values.SCORED,
    conditions=(
        Condition(
            "nothing is flagged at 0.8",
            lambda e: _precision_at(e, 0.8) is not None,
            "Give at least one record a score of 0.8 or more.",
        ),
        Condition(
            "precision does not fall",
            lambda e: (_precision_at(e, 0.8) or 0) < (_precision_at(e, 0.5) or 0),
            "Raising the threshold drops the records between 0.5 and 0.8. What must they be, for "
            "that to hurt?",
        ),
    ),
    describe=_describe_precisions,
    explanation="It can happen when a model is confidently wrong. Recall can never rise with the "
    "threshold; precision only *tends* to.",
    hints=(
        "Two records are enough: one that scores above 0.8, and one between 0.5 and 0.8.",
        "Let the model's most confident flag be a mistake.",
    ),
)
