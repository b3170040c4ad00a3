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
from cmlearn.checking.written import Guess, Written
from cmlearn.exercises.shared import LIBRARY_RATIOS, as_matrix, ratio_mistakes
from cmlearn.metrics import ConfusionMatrix

read_the_complaint = Choose(
    "read_the_complaint",
    title="Read the complaint",
    prompt='A lawyer says of a search tool: "Every case that it showed me was useful. Then in '
    'court the other side cited a dozen that I had never seen." What does she describe?\n\n'
    "- **a.** Low precision, high recall\n"
    "- **b.** High precision, high recall\n"
    "- **c.** High precision, low recall\n"
    "- **d.** Low precision, low recall",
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
    title="The recall of a search",
    prompt="A search tool shows the documents that it takes for relevant. Below is one made-up "
    "search. What is its recall? Give at least three decimal places, or leave the arithmetic to "
    "Python.",
    meanings={
        "documents": "documents in the archive",
        "relevant": "documents that answer the question",
        "shown": "results that the tool showed",
        "shown_but_useless": "results that were not relevant",
    },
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
    title="Find the bug in precision and recall",
    prompt="A colleague's report shows a precision of 11. Mend the function behind it, which "
    "should return the precision and the recall. Neither metric's denominator is ever zero here.",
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
    title="Two zeros",
    prompt="A broken filter flags nothing in a batch with 40 spam emails. The report says: "
    "precision 0.0, recall 0.0. Which of those was really measured?\n\n"
    "- **a.** Both: precision and recall are truly 0\n"
    "- **b.** Recall only: precision is truly 1\n"
    "- **c.** Neither: both are undefined\n"
    "- **d.** Recall only: precision is undefined",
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
    title="Write precision",
    prompt="Write a function that gives the precision. `y_true` and `y_pred` are NumPy arrays of "
    "0s and 1s. Return 0.0 for 0/0.\n\n"
    'Test the denominator with `if`. When NumPy divides by zero it gives `nan` ("not a number") '
    "and raises no error, so `try` will not catch it.",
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
    title="Write recall",
    prompt="Write a function that gives the recall. `y_true` and `y_pred` are NumPy arrays of 0s "
    "and 1s. Think about when the denominator is zero, and return 0.0 then.",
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
    title="Perfect but poor",
    prompt="Precision alone is easy to win. Invent the counts of a spam filter that meets "
    "**exactly 100 spam emails**, with **precision 1** and **recall of 0.05 or less**. Spam is "
    "positive.",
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
    title="What the advert means",
    prompt="The seller of a spam filter claims the precision and recall below for your office's "
    "mail. If the claim is true, how many **wanted emails** will be binned as spam in a month? Do "
    "not round.",
    meanings={
        "spam_a_month": "spam emails that arrive in a month",
        "claimed_recall": "the filter's recall",
        "claimed_precision": "the filter's precision",
    },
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
    title="Does precision always rise?",
    prompt="People often say that raising the threshold raises precision. Prove them wrong. "
    "Invent labels and scores, as two lists, whose **precision is lower at threshold 0.8 than at "
    "0.5**. A score at or above the threshold is flagged, and something must be flagged at both.",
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

two_products = Written(
    "two_products",
    title="Two products",
    prompt="A spam filter was tested on 4,601 emails, at three thresholds.\n\n"
    "| Threshold | Precision | Recall | Wanted emails flagged | Spam missed |\n"
    "|--:|--:|--:|--:|--:|\n"
    "| 0.1 | 0.67 | 0.98 | 885 | 31 |\n"
    "| 0.5 | 0.90 | 0.89 | 184 | 208 |\n"
    "| 0.9 | 0.96 | 0.62 | 52 | 682 |\n\n"
    "One company sells it in two forms. *Shredder* deletes what it flags. *Sorter* moves it to a "
    "folder that people glance through each day, and is sold to those who hate spam in their "
    "inbox. Choose a threshold for each, in three to five sentences.",
    rubric=(
        ("Says which metric matters more for each product, and why", 1),
        ("Gives two thresholds, each with its precision and recall", 1),
        ("Says in emails what each choice gives up", 1),
    ),
)

longer_list = Guess(
    ("Only the first", "Only the second", "Both"),
    answer="Only the first",
    why="The second answer never falls as you show more, while the first jumps about, and drifts "
    "down as the rubbish comes in.",
)

higher_threshold = Guess(
    ("Recall gains, and precision loses", "Precision gains, and recall loses", "Both gain"),
    answer="Precision gains, and recall loses",
    why="A cautious filter is usually right when it speaks, but it misses more.",
)
