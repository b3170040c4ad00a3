"""Lesson 4: F-measures."""

import math
from collections.abc import Callable, Iterator
from itertools import product
from operator import attrgetter
from types import SimpleNamespace

import numpy as np

from cmlearn import metrics
from cmlearn.checking import cases, values
from cmlearn.checking.calling import Case
from cmlearn.checking.exercise import Mistake, adapted
from cmlearn.checking.functions import FindTheBug, Implement
from cmlearn.checking.values import Calculate, Choose, Condition, Construct, Option
from cmlearn.checking.written import Guess, Written
from cmlearn.exercises.shared import as_matrix, of_matrix
from cmlearn.metrics import Array, ConfusionMatrix

_LIBRARY_F = (
    *("f1", "fbeta", "fbeta_from", "f1_score", "fbeta_score"),
    *("precision_recall_fscore_support", "classification_report"),
)
_BETAS = (2.0, 0.5, 1.0, 3.0, 0.25, 10.0, 1.5)

# Each is a function of precision, recall and beta.
_MISTAKEN_MEANS = (
    Mistake(
        "the arithmetic mean",
        lambda p, r, beta: (p + r) / 2,
        "You averaged precision and recall in the ordinary way, which lets a high one hide a low "
        "one. F is their *harmonic* mean.",
    ),
    Mistake(
        "the geometric mean",
        lambda p, r, beta: math.sqrt(p * r),
        "The root of the product is the geometric mean. F is the *harmonic* mean, which stays "
        "closer still to the lower value.",
    ),
    Mistake(
        "the leading factor is missing",
        lambda p, r, beta: p * r / (beta**2 * p + r),
        "A perfect model should score 1, and yours scores less. The factor in front is 1 + β², "
        "which is 2 for F1.",
    ),
    Mistake(
        "missing brackets",
        lambda p, r, beta: (1 + beta**2) * p * r / (beta**2 * p) + r,
        "Python divides before it adds. Put brackets around the whole denominator.",
    ),
)
_HALF_SQUARED = "β² appears twice: in the factor in front, and in the denominator."
_MISTAKEN_WEIGHTS = (
    Mistake(
        "beta is not squared",
        lambda p, r, beta: metrics.fbeta_from(p, r, math.sqrt(beta)),
        "The formula uses β², in both places. Beta 1 hides this, since 1² is 1.",
    ),
    Mistake(
        "beta favours precision",
        lambda p, r, beta: metrics.fbeta_from(r, p, beta),
        "Your large beta leans towards precision, but it should lean towards *recall*. In the "
        "denominator β² multiplies precision or, with counts, FN.",
    ),
    Mistake(
        "beta is ignored",
        lambda p, r, beta: metrics.fbeta_from(p, r),
        "You computed F1, whatever beta was.",
    ),
    Mistake(
        "beta is squared in one place only",
        [
            lambda p, r, beta: (1 + beta**2) * p * r / (beta * p + r),
            lambda p, r, beta: (1 + beta) * p * r / (beta**2 * p + r),
        ],
        _HALF_SQUARED,
    ),
    Mistake(
        "beta is doubled, not squared",
        lambda p, r, beta: metrics.fbeta_from(p, r, math.sqrt(2 * beta)),
        "`beta * 2` doubles it. A square is `beta ** 2`.",
    ),
    Mistake(
        "the whole factor is squared",
        lambda p, r, beta: (1 + beta) ** 2 * p * r / (beta**2 * p + r),
        "The factor is `1 + beta**2`, not `(1 + beta)**2`.",
    ),
    Mistake(
        "F1's factor is kept",
        lambda p, r, beta: 2 * p * r / (beta**2 * p + r),
        "The 2 in F1 is really 1 + β², so it must change with beta.",
    ),
    Mistake(
        "β² multiplies both",
        lambda p, r, beta: (1 + beta**2) * p * r / (beta**2 * (p + r)),
        "In the denominator β² multiplies precision alone. Recall is added afterwards.",
    ),
    Mistake(
        "beta is missing from the denominator",
        lambda p, r, beta: (1 + beta**2) * p * r / (p + r),
        _HALF_SQUARED,
    ),
    Mistake(
        "a weighted arithmetic mean",
        lambda p, r, beta: (p + beta**2 * r) / (1 + beta**2),
        "The weights are right, but F is a *harmonic* mean.",
    ),
    Mistake(
        "missing brackets",
        [
            lambda p, r, beta: 1 + beta**2 * p * r / (beta**2 * p + r),
            lambda p, r, beta: (1 + beta**2) * p * r / beta**2 * p + r,
        ],
        "Python multiplies and divides before it adds. Put brackets around `1 + beta**2`, and "
        "around the whole denominator.",
    ),
)


def _of_rates(formula: Callable[..., float]) -> Callable[..., float]:
    return lambda m, beta=1.0: formula(m.tp / (m.tp + m.fp), m.tp / (m.tp + m.fn), beta)


def _nothing_found(y_true: Array, y_pred: Array, beta: float = 1) -> bool:
    return not np.any(y_true & y_pred)


f1_by_hand = Calculate(
    "f1_by_hand",
    title="F1 by hand",
    prompt="What is the F1 of a made-up spam filter with the counts below? Before you compute it, "
    "guess whether it lies nearer its precision or its recall.",
    meanings={
        "tp": "true positives",
        "fp": "false positives",
        "fn": "false negatives",
        "tn": "true negatives",
    },
    given={"tp": 30, "fp": 10, "fn": 70, "tn": 390},
    draw=lambda random: {
        "tp": random.integers(20, 50),
        "fp": random.integers(4, 16),
        "fn": random.integers(55, 100),
        "tn": random.integers(250, 600),
    },
    answer=lambda g: as_matrix(g).f1,
    explanation="It lies between precision and recall, nearer the lower one.",
    mistakes=(
        *adapted(_of_rates, *_MISTAKEN_MEANS),
        Mistake(
            "accuracy instead of F1",
            lambda g: as_matrix(g).accuracy,
            "You used the true negatives. F1 is built from precision and recall, which do not.",
        ),
    ),
    hints=(
        "Find precision and recall first. One of the four counts is not needed.",
        "Then F1 is `2 * p * r / (p + r)`.",
    ),
)

f1 = Implement(
    "f1",
    title="Write F1",
    prompt="Write a function that gives F1, from precision and recall or straight from the "
    "counts. `y_true` and `y_pred` are NumPy arrays of 0s and 1s, and any 0/0 gives 0.0.",
    reference=metrics.f1,
    cases=cases.predictions,
    off_limits=_LIBRARY_F,
    undefined=_nothing_found,
    mistakes=adapted(
        of_matrix,
        *adapted(_of_rates, *_MISTAKEN_MEANS),
        Mistake(
            "the plain product",
            lambda m: m.tp / m.flagged * m.tp / m.positives,
            "You multiplied precision by recall. Double that, and divide by their sum.",
        ),
        Mistake(
            "the true positives are not doubled",
            lambda m: m.tp / (m.tp + m.fp + m.fn),
            "TP / (TP + FP + FN) is another metric, the Jaccard index. F1 counts TP twice, above "
            "and below: once for precision and once for recall.",
        ),
        Mistake(
            "the true positives are doubled on top only",
            lambda m: 2 * m.tp / (m.tp + m.fp + m.fn),
            "A perfect model would score 2. The denominator is 2 TP + FP + FN.",
        ),
        Mistake(
            "missing brackets",
            lambda m: 2 * m.tp / 2 * m.tp + m.fp + m.fn,
            "Python works from left to right. Put brackets around the whole denominator.",
        ),
        Mistake(
            "specificity in place of precision",
            lambda m: metrics.fbeta_from(m.tn / m.negatives, m.tp / m.positives),
            "F1 combines *precision* and recall. It never uses the true negatives.",
        ),
        Mistake(
            "true negatives are counted",
            [
                lambda m: 2 * m.tp / (2 * m.tp + m.fp + m.tn),
                lambda m: 2 * m.tp / (2 * m.tp + m.fn + m.tn),
                lambda m: 2 * m.tp / (m.tp + m.total),
                lambda m: (m.tp / m.positives + m.tn / m.negatives) / 2,
            ],
            "F1 never uses the true negatives. Its errors are FP and FN.",
        ),
        Mistake(
            "the lower of the two",
            lambda m: min(m.tp / m.flagged, m.tp / m.positives),
            "F1 stays *near* the lower of precision and recall, but the higher counts too.",
        ),
        Mistake(
            "0 taken as the positive class",
            lambda m: ConfusionMatrix(tp=m.tn, fp=m.fn, fn=m.fp, tn=m.tp).f1,
            "You computed F1 for class 0. Here 1 is positive.",
        ),
        *(
            Mistake(
                f"{name} instead of F1",
                attrgetter(name),
                f"Your result is the {name}. F1 combines precision *and* recall: check "
                "that you compute both, each with its own denominator.",
            )
            for name in ("precision", "recall", "accuracy")
        ),
    ),
    hints=(
        "Count TP, FP and FN, then use the form with counts: it has only one division.",
        "Its denominator is `2 * tp + fp + fn`. If that is zero, return 0.0.",
    ),
)

choose_beta = Choose(
    "choose_beta",
    title="Choose beta",
    prompt="A model flags cracks in roof tiles. The maker wants an F-measure whose formula counts "
    "a missed crack four times as heavily as a false alarm. Which is it?\n\n"
    "- **a.** F0.5\n"
    "- **b.** F1\n"
    "- **c.** F2\n"
    "- **d.** F4",
    options={
        "a": Option(
            "a large beta favours precision",
            "A beta below 1 leans towards precision, so it would reward a model that raises few "
            "alarms and misses cracks.",
        ),
        "b": Option(
            "F1 taken as neutral",
            "F1 is a choice too: its formula counts a false alarm and a miss alike.",
        ),
        "c": Option(
            None,
            "In the formula a miss counts as much as β² false alarms, and 2² is 4. That is a lean, "
            "not a price: lesson 7 shows the difference.",
        ),
        "d": Option(
            "beta is not squared",
            "It leans the right way, but F4's formula counts a miss as 4², or 16, false alarms.",
        ),
    },
    hints=(
        "Which is worse here, a false positive or a false negative? Which metric does it harm?",
        "In the form with counts, what is FN multiplied by?",
    ),
)


def _rates(random: np.random.Generator) -> Iterator[Case]:
    pairs = (*product((0.5, 1.0, 0.0), repeat=2), *random.random((26, 2)).round(2).tolist())
    return cases.with_argument(({"p": p, "r": r} for p, r in pairs), "beta", _BETAS)


f_from_rates = FindTheBug(
    "f_from_rates",
    title="Find the bug in F-beta",
    prompt="This function should give F-beta from a precision `p` and a recall `r`. It passed all "
    "of its author's tests, which all used a beta of 1. Mend it.",
    reference=metrics.fbeta_from,
    starter="""
def f_from_rates(p, r, beta):
    if p + r == 0:
        return 0.0
    return (1 + beta) * p * r / (beta * p + r)
""",
    cases=_rates,
    off_limits=_LIBRARY_F,
    mistakes=_MISTAKEN_WEIGHTS[1:],
    hints=(
        "It is right when beta is 1. What can you do to 1 without changing it?",
        "Compare each `beta` in the code with the formula above.",
    ),
)

fbeta = Implement(
    "fbeta",
    title="Write F-beta",
    prompt="Write a function that gives F-beta from labels and predictions, which are NumPy "
    "arrays of 0s and 1s. `beta` is any number above 0, and any 0/0 gives 0.0.",
    reference=lambda y_true, y_pred, beta: metrics.fbeta(y_true, y_pred, beta=beta),
    cases=lambda random: cases.with_argument(cases.predictions(random), "beta", _BETAS),
    off_limits=_LIBRARY_F,
    undefined=_nothing_found,
    mistakes=adapted(
        of_matrix,
        *adapted(_of_rates, *_MISTAKEN_WEIGHTS, *_MISTAKEN_MEANS),
        Mistake(
            "beta is fixed at 2",
            lambda m, beta: m.fbeta(2),
            "You computed F2, whatever beta was. Use the argument.",
        ),
        Mistake(
            "the misses are not weighted",
            lambda m, b: (1 + b**2) * m.tp / ((1 + b**2) * m.tp + m.fn + m.fp),
            "In the form with counts, FN is multiplied by β². That is what makes a miss cost more.",
        ),
    ),
    hints=(
        "Start from your `f1`. The form with counts again needs only one test for zero.",
        "With `w = beta ** 2`, the numerator is `(1 + w) * tp`. In the denominator, which kind of "
        "error should a large beta make expensive?",
    ),
)


def _lead(example: SimpleNamespace, beta: float) -> float:
    """How far model A is ahead of model B."""
    a = metrics.fbeta_from(example.precision_a, example.recall_a, beta)
    return round(a - metrics.fbeta_from(example.precision_b, example.recall_b, beta), 12)


def _winner(lead: float) -> str:
    return "a tie" if lead == 0 else "A ahead" if lead > 0 else "B ahead"


beta_flips_the_winner = Construct(
    "beta_flips_the_winner",
    title="Rig the contest",
    prompt="Invent a precision and a recall for each of two models, so that **A beats B on F1**, "
    "but **B beats A on F2**.",
    fields=dict.fromkeys(("precision_a", "recall_a", "precision_b", "recall_b"), values.as_share),
    conditions=(
        Condition(
            "A does not win on F1",
            lambda e: _lead(e, 1) > 0,
            "F1 likes balance: give A two good, similar values.",
        ),
        Condition(
            "B does not win on F2",
            lambda e: _lead(e, 2) < 0,
            "F2 leans towards recall, so that is where B must be strong.",
        ),
    ),
    describe=lambda e: f"F1 has {_winner(_lead(e, 1))}, and F2 has {_winner(_lead(e, 2))}.",
    explanation="Whoever picks beta after seeing the results can pick the winner.",
    hints=(
        "Give B precision 0.5 and recall 1. Its F1 is then 0.667, and its F2 0.833.",
        "When precision equals recall, every F is that same number. Put A between B's two scores.",
    ),
)

fair_contest = Choose(
    "fair_contest",
    title="Two press releases",
    prompt="Two teams test their spam filters on the same emails. One reports an F2 of 0.83, and "
    "the other an F0.5 of 0.78. Whose filter is better?\n\n"
    "- **a.** The first team's, because 0.83 is above 0.78\n"
    "- **b.** We cannot tell until both are scored with one beta\n"
    "- **c.** The first team's, because F2 is the stricter test\n"
    "- **d.** We can tell by converting the F2 into an F0.5",
    options={
        "a": Option(
            "scores compared across betas",
            "These are two different metrics. One model can score 0.56 on F0.5 and 0.83 on F2 "
            "without changing at all.",
        ),
        "b": Option(
            None,
            "Each team may have picked the beta that flatters it. Choose one from what the errors "
            "cost, then score both models with it on the same records.",
        ),
        "c": Option(
            "a larger beta taken as a harder test",
            "No beta is stricter than another. F2 is above F0.5 for a model whose recall beats "
            "its precision, and below it otherwise.",
        ),
        "d": Option(
            "F scores taken as convertible",
            "Many pairs of precision and recall share one F2, and they differ on F0.5. One number "
            "cannot be turned into the other.",
        ),
    },
    hints=(
        "Work out F0.5 and F2 for one model, with precision 0.5 and recall 1.",
        "If one model's scores differ that much, what does a gap between two betas show?",
    ),
)

high_f1_no_skill = Construct(
    "high_f1_no_skill",
    title="A fine F1 with no skill",
    prompt="Invent the counts of a model that meets **at least 10 negatives**, clears **none of "
    "them**, and still has an **F1 of 0.95 or more**.",
    fields=values.COUNTS,
    conditions=(
        Condition("too few negatives", lambda e: e.fp + e.tn >= 10, "FP + TN must be at least 10."),
        Condition("a negative is cleared", lambda e: e.tn == 0, "This model should clear none."),
        Condition(
            "F1 is too low",
            lambda e: as_matrix(e).f1 >= 0.95,
            "Which count can grow until the false positives hardly matter?",
        ),
    ),
    describe=lambda e: (
        f"Your model clears {e.tn:,} of {e.fp + e.tn:,} negatives, and its F1 is "
        f"{values.told_apart(as_matrix(e).f1, 0.95)}."
    ),
    explanation="When positives are common, saying yes to everything earns a fine F1.",
    hints=(
        "Let the model flag everything. Then two cells are 0.",
        "With 10 false positives, F1 is 2 TP / (2 TP + 10). How large must TP be?",
    ),
)

contest_rules = Written(
    "contest_rules",
    title="The rules of the contest",
    prompt="You are judging a contest between spam filters, and the winner will delete what it "
    "flags. On the same emails, three entries and a baseline score like this.\n\n"
    "| Flags any email with | F0.5 | F1 | F2 |\n"
    "|:--|--:|--:|--:|\n"
    "| an exclamation mark | 0.70 | 0.74 | 0.79 |\n"
    "| a dollar sign | 0.75 | 0.69 | 0.64 |\n"
    '| the word "free" | 0.73 | 0.65 | 0.58 |\n'
    "| anything at all (the baseline) | 0.45 | 0.57 | 0.76 |\n\n"
    "Write the contest's rules, in three to five sentences. Which beta do you announce, which "
    "entry would win, and what else do you print beside the score?",
    rubric=(
        ("Chooses a beta, and justifies it by what each error costs", 1),
        ("Names the winner under that beta, and says why beta is announced in advance", 1),
        ("Names something that F hides, and what to report to reveal it", 1),
    ),
)

lowest_mean = Guess(
    ("The arithmetic mean", "The geometric mean", "The harmonic mean"),
    answer="The harmonic mean",
    why="The three agree when precision equals recall, and when those differ, the harmonic mean "
    "stays closest to the weaker one.",
)

winner_on_f2 = Guess(
    ("Model A", "Model B", "They tie"),
    answer="Model A",
    why="In F2 a miss counts as much as four false alarms, and model A misses nothing.",
)
