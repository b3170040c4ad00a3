"""Lesson 3: specificity and prevalence."""

from collections.abc import Callable, Iterator
from itertools import product
from types import SimpleNamespace

import numpy as np

from cmlearn import metrics
from cmlearn.checking import cases, values
from cmlearn.checking.calling import Case
from cmlearn.checking.exercise import Mistake, adapted
from cmlearn.checking.functions import FindTheBug, Implement
from cmlearn.checking.values import Calculate, Choose, Condition, Construct, Option
from cmlearn.checking.written import Guess, Written
from cmlearn.exercises.shared import (
    LIBRARY_RATIOS,
    TILDE,
    of_given_counts,
    of_matrix,
    ratio_mistakes,
)
from cmlearn.metrics import ConfusionMatrix

specificity = Implement(
    "specificity",
    title="Write specificity",
    prompt="Write a function that gives the specificity. `y_true` and `y_pred` are NumPy arrays "
    "of 0s and 1s. Return 0.0 for 0/0.",
    reference=metrics.specificity,
    cases=cases.predictions,
    off_limits=LIBRARY_RATIOS,
    undefined=lambda y_true, y_pred: y_true.all(),
    mistakes=(
        *ratio_mistakes(ConfusionMatrix.specificity),
        Mistake(
            "`~` on 0s and 1s",
            [
                lambda t, p: np.sum(~t & ~p) / np.sum(~t),
                lambda t, p: np.sum(~t & ~p) / (np.sum(~t & ~p) + np.sum(~t & p)),
            ],
            TILDE,
        ),
    ),
    hints=(
        "Specificity is recall for the negatives. Look only at records where `y_true == 0`.",
        "Count those that were also predicted 0, and divide by all of them, unless there are none.",
    ),
)

false_positive_rate = FindTheBug(
    "false_positive_rate",
    title="Find the bug in the false positive rate",
    prompt="For a test with TP 20, FP 180, FN 10 and TN 1,820, this function gives a false "
    "positive rate of 0.9, where the truth is 0.09. The metric's name has misled its author. Mend "
    "it.",
    reference=of_matrix(lambda m: m.fpr),
    starter="""
def false_positive_rate(y_true, y_pred):
    fp = np.sum((y_true == 0) & (y_pred == 1))
    out_of = np.sum(y_pred == 1)
    return fp / out_of if out_of else 0.0
""",
    cases=cases.predictions,
    off_limits=LIBRARY_RATIOS,
    undefined=lambda y_true, y_pred: y_true.all(),
    # The false discovery rate is the planted bug.
    mistakes=tuple(m for m in ratio_mistakes(ConfusionMatrix.fpr) if "discovery" not in m.name),
    hints=(
        "The numerator is right. The false positive rate is a share of *whom*?",
        "It is a share of the people who are really healthy, whatever the test told them.",
    ),
)

read_the_leaflet = Choose(
    "read_the_leaflet",
    title="Read the leaflet",
    prompt="A leaflet says that a test has a sensitivity of 95%. What follows from that?\n\n"
    "- **a.** Of the people who test positive, 95% are sick\n"
    "- **b.** Of the people who are sick, 95% test positive\n"
    "- **c.** Of the people who are tested, 95% get the right result\n"
    "- **d.** Of the people who test negative, 5% are sick",
    options={
        "a": Option(
            "P(positive | sick) read as P(sick | positive)",
            "That starts from the people who test positive, so it is the PPV. Sensitivity starts "
            "from the people who are sick.",
        ),
        "b": Option(None, "Sensitivity is P(positive | sick): it starts from the sick people."),
        "c": Option(
            "sensitivity taken for accuracy",
            "That counts healthy people too. Sensitivity says nothing at all about them.",
        ),
        "d": Option(
            "a miss rate read as a chance of being sick",
            "5% of the *sick* test negative. What share of the *negatives* are sick is another "
            "question, and depends on how rare the disease is.",
        ),
    },
    hints=(
        "Each option begins by naming a group of people. That group is its denominator.",
        "Sensitivity is TP / (TP + FN). Who are the people in TP + FN?",
    ),
)

chance_healthy = Calculate(
    "chance_healthy",
    title="A negative result",
    prompt="Below are the counts of a test at a made-up clinic, with *sick* as positive. A "
    "patient there tests negative. What is the probability that he is healthy?",
    meanings={
        "tp": "true positives",
        "fp": "false positives",
        "fn": "false negatives",
        "tn": "true negatives",
    },
    given={"tp": 45, "fp": 95, "fn": 15, "tn": 345},
    draw=lambda random: {
        "tp": random.integers(30, 70),
        "fp": random.integers(75, 130),
        "fn": random.integers(8, 28),
        "tn": random.integers(250, 480),
    },
    answer=of_given_counts(lambda m: m.npv),
    explanation="That is the negative predictive value: it starts from the people who "
    "were cleared.",
    mistakes=adapted(
        of_given_counts,
        Mistake(
            "specificity instead of NPV",
            lambda m: m.specificity,
            "That starts from the healthy people. This patient does not know if he is one of "
            "them; he knows only that he tested negative.",
        ),
        Mistake(
            "the chance of being sick instead",
            lambda m: 1 - m.npv,
            "You have the right group, but that is the share of them who are sick.",
        ),
        Mistake(
            "PPV instead of NPV",
            lambda m: m.precision,
            "That is for a patient who tested positive.",
        ),
        Mistake(
            "sensitivity instead of NPV",
            lambda m: m.recall,
            "That starts from the sick people. Start from those who tested negative.",
        ),
    ),
    hints=(
        "What does the patient know? That picks out one row or one column.",
        "He is in the predicted-negative column: TN + FN. Which of those are healthy?",
    ),
)


def _ppv(prevalence: float, sensitivity: float, specificity: float) -> float:
    return ConfusionMatrix.from_rates(
        prevalence=prevalence, sensitivity=sensitivity, specificity=specificity
    ).precision


_MISTAKEN_PPVS = (
    Mistake(
        "P(positive | sick) read as P(sick | positive)",
        lambda sick, found, cleared: found,
        "That is the sensitivity, which starts from the actual positives. PPV starts from the "
        "people who test positive.",
    ),
    Mistake(
        "specificity and false positive rate swapped",
        lambda sick, found, cleared: _ppv(sick, found, 1 - cleared),
        "Specificity is the share of the actual negatives who are *cleared*. The false positives "
        "are the rest of them: `1 - specificity`.",
    ),
    Mistake(
        "prevalence left out",
        lambda sick, found, cleared: _ppv(0.5, found, cleared),
        "That would be right if half of all people were actual positives. Multiply each rate by "
        "the share of people that it applies to.",
    ),
    Mistake(
        "odds instead of a probability",
        lambda sick, found, cleared: sick * found / ((1 - sick) * (1 - cleared)),
        "You divided TP by FP. Divide by everyone who tests positive: TP + FP.",
    ),
)


def _of_athletes(formula: Callable[..., float]) -> Callable[..., float]:
    return lambda g: formula(g.doping / g.athletes, g.test_sensitivity, g.test_specificity)


chance_of_doping = Calculate(
    "chance_of_doping",
    title="A drug test",
    prompt="In a made-up sport every athlete is tested for drugs, with the numbers below. One "
    "tests positive. What is the probability that she is doping? Count the athletes in each "
    "group, and do not round along the way.",
    meanings={
        "athletes": "athletes tested",
        "doping": "athletes who really are doping",
        "test_sensitivity": "the test's sensitivity",
        "test_specificity": "the test's specificity",
    },
    given={"athletes": 10000, "doping": 200, "test_sensitivity": 0.8, "test_specificity": 0.97},
    draw=lambda random: {
        "athletes": 10000,
        "doping": 100 * random.integers(1, 7),
        "test_sensitivity": random.integers(70, 91) / 100,
        "test_specificity": random.integers(93, 99) / 100,
    },
    answer=_of_athletes(_ppv),
    explanation="A small share of the many clean athletes is still a lot of people.",
    mistakes=(
        *adapted(_of_athletes, *_MISTAKEN_PPVS),
        Mistake(
            "specificity read as PPV",
            lambda g: g.test_specificity,
            "That is the chance that a clean athlete is cleared. Start from the positive tests.",
        ),
    ),
    hints=(
        "Draw the tree. How many dopers test positive? How many clean athletes are there?",
        "FP is the clean athletes times `1 - test_specificity`. The answer is TP / (TP + FP).",
    ),
)


def _rates(random: np.random.Generator) -> Iterator[Case]:
    plain = product((0.1, 0.5, 0.01, 0.0, 1.0), (0.9, 1.0, 0.0), (0.8, 1.0, 0.0))
    for rates in (*plain, *random.uniform(0.001, 0.999, (30, 3)).round(3).tolist()):
        yield dict(zip(("prevalence", "sensitivity", "specificity"), rates, strict=True))


ppv_from_rates = Implement(
    "ppv_from_rates",
    title="Write Bayes' rule",
    prompt="Write a function that gives the probability of being sick after a positive test (the "
    "PPV), from the prevalence and the test's sensitivity and specificity. Each argument is one "
    "number from 0 to 1. Return 0.0 if nobody would test positive.",
    reference=_ppv,
    cases=_rates,
    off_limits=("precision", "from_rates"),
    undefined=lambda sick, found, cleared: sick * found + (1 - sick) * (1 - cleared) == 0,
    mistakes=(
        *_MISTAKEN_PPVS,
        Mistake(
            "false positives drawn from everyone",
            lambda sick, found, cleared: sick * found / (sick * found + 1 - cleared),
            "Only the healthy can be false positives: multiply by `1 - prevalence` too.",
        ),
        Mistake(
            "the division is missing",
            lambda sick, found, cleared: sick * found,
            "That is the share of *everyone* who is a true positive. Divide by all who "
            "test positive.",
        ),
        Mistake(
            "sensitivity and specificity swapped",
            lambda sick, found, cleared: _ppv(sick, cleared, found),
            "Sensitivity applies to the sick, and specificity to the healthy.",
        ),
    ),
    hints=(
        "Work as in the tree, with a population of 1. What share of everyone is a true positive?",
        "`tp = prevalence * sensitivity`, and FP is the healthy share times their false "
        "positive rate.",
    ),
)

moving_the_test = Choose(
    "moving_the_test",
    title="Moving the test",
    prompt="A test moves from a hospital to a screening van, where the disease is much rarer. Its "
    "sensitivity and specificity stay the same. What else happens?\n\n"
    "- **a.** PPV falls and NPV rises\n"
    "- **b.** PPV rises and NPV falls\n"
    "- **c.** PPV and NPV stay the same\n"
    "- **d.** PPV and NPV both fall",
    options={
        "a": Option(
            None,
            "Far more healthy people now stand beside each sick one, so false positives crowd out "
            "the true ones and PPV falls. A negative result becomes still safer.",
        ),
        "b": Option(
            "the direction reversed",
            "That happens when the disease becomes more *common*. Rarity makes a positive result "
            "harder to believe.",
        ),
        "c": Option(
            "predictive values taken as properties of the test",
            "Sensitivity and specificity each stay within one row. PPV and NPV mix the rows, so "
            "they depend on how large each row is.",
        ),
        "d": Option(
            "rarity taken to harm every metric",
            "PPV does fall. But with fewer sick people there are fewer to miss, so NPV rises.",
        ),
    },
    hints=(
        "Go back to the 1,000 people, and move only the prevalence slider.",
        "With fewer sick people, TP and FN both shrink, while FP and TN hardly change.",
    ),
)

good_test_poor_ppv = Construct(
    "good_test_poor_ppv",
    title="A superb test whose alarms are nearly all false",
    prompt="Invent a disease and a test for it, where **sensitivity and specificity are both at "
    "least 0.99**, some people are sick, and yet **PPV is below 0.1**. Give each number as a "
    "share from 0 to 1.",
    fields=dict.fromkeys(("prevalence", "sensitivity", "specificity"), values.as_share),
    conditions=(
        Condition(
            "the test is not good enough",
            lambda e: min(e.sensitivity, e.specificity) >= 0.99,
            "Sensitivity and specificity must both be at least 0.99.",
        ),
        Condition("nobody is sick", lambda e: e.prevalence > 0, "Keep prevalence above 0."),
        Condition(
            "PPV is too high",
            lambda e: _ppv(**vars(e)) < 0.1,
            "You need more than nine false positives for each true one.",
        ),
    ),
    describe=lambda e: f"Your test has a PPV of {values.told_apart(_ppv(**vars(e)), 0.1)}.",
    explanation="Unless its specificity is exactly 1, any test drowns in false alarms once the "
    "disease is rare enough.",
    hints=(
        "Make the test only as good as it has to be. One number is left to choose.",
        "About 1 person in 100 will be a false positive. How few must be sick?",
    ),
)


def _odds_after(g: SimpleNamespace) -> float:
    return g.chance_before / (1 - g.chance_before) * g.likelihood_ratio


after_the_scan = Calculate(
    "after_the_scan",
    title="After the scan",
    prompt="From a patient's symptoms, a doctor judges the probability of a disease. Then a scan "
    "comes back positive. With the numbers below, what is the probability now?",
    meanings={
        "chance_before": "the probability before the scan",
        "likelihood_ratio": "the likelihood ratio of a positive scan",
    },
    given={"chance_before": 0.2, "likelihood_ratio": 6},
    draw=lambda random: {
        "chance_before": random.integers(8, 31) / 100,
        "likelihood_ratio": random.integers(3, 13),
    },
    answer=lambda g: _odds_after(g) / (1 + _odds_after(g)),
    explanation="Into odds, multiply, and back again: that is all of Bayes' rule.",
    mistakes=(
        Mistake(
            "the probability multiplied, not the odds",
            lambda g: g.chance_before * g.likelihood_ratio,
            "A likelihood ratio multiplies *odds*. Used on a probability, it could go above 1.",
        ),
        Mistake(
            "odds instead of a probability",
            _odds_after,
            "Those are the new odds. Turn them back: probability is odds / (1 + odds).",
        ),
        Mistake(
            "a probability used as odds",
            lambda g: 1 - 1 / (1 + g.chance_before * g.likelihood_ratio),
            "You converted at the end, but not at the start. The odds before are p / (1 - p).",
        ),
    ),
    hints=(
        "There are three steps, and the first is to turn `chance_before` into odds.",
        "Odds are `p / (1 - p)`. Multiply by the ratio, then go back with `odds / (1 + odds)`.",
    ),
)

tell_the_patient = Written(
    "tell_the_patient",
    title="Tell the patient",
    prompt="A disease affects 1 person in 100. A test for it catches 90% of the sick, and clears "
    '91% of the healthy. Your patient has tested positive. She has read that the test is "90% '
    'accurate", and she is frightened. Answer her in four to six sentences, with no formula and '
    "no technical terms.",
    rubric=(
        ("Gives her chance of being sick, using counts of people", 1),
        ("Explains why it is so far from 90%", 1),
        ("Says why the result still matters, and what should happen next", 1),
    ),
)

chance_of_being_sick = Guess(
    ("About 90%", "About 50%", "About 9%", "About 1%"),
    answer="About 9%",
    why="Most of the people who test positive are healthy, and by the middle of this lesson you "
    "will be able to show why.",
)

raising_ppv = Guess(
    ("Perfect sensitivity", "A few more points of specificity", "They do about the same"),
    answer="A few more points of specificity",
    why="The healthy are so many that a small error rate among them outnumbers all the sick.",
)
