"""Lesson 14: noisy labels."""

from collections.abc import Callable, Iterator
from itertools import product
from types import SimpleNamespace

import numpy as np

from cmlearn.checking import cases, values
from cmlearn.checking.calling import Case
from cmlearn.checking.exercise import Mistake, adapted
from cmlearn.checking.functions import FindTheBug, Implement
from cmlearn.checking.values import Calculate, Choose, Condition, Construct, Option
from cmlearn.checking.written import Guess, Written
from cmlearn.exercises.shared import of_matrix
from cmlearn.metrics import ConfusionMatrix

_PAIRS = {
    "both_yes": "both raters said yes",
    "only_first": "only the first said yes",
    "only_second": "only the second said yes",
    "both_no": "both said no",
}


def _as_matrix(pairs: SimpleNamespace) -> ConfusionMatrix:
    return ConfusionMatrix(
        tp=pairs.both_yes, fn=pairs.only_first, fp=pairs.only_second, tn=pairs.both_no
    )


def _of_pairs(formula: Callable[[ConfusionMatrix], float]) -> Callable[[SimpleNamespace], float]:
    return lambda pairs: formula(_as_matrix(pairs))


def chance_agreement(m: ConfusionMatrix) -> float:
    return (m.positives * m.flagged + m.negatives * (m.total - m.flagged)) / m.total**2


def _beyond(m: ConfusionMatrix, chance: float) -> float:
    return (m.accuracy - chance) / (1 - chance)


KAPPA_MISTAKES = (
    Mistake(
        "agreement instead of kappa",
        lambda m: m.accuracy,
        "That is how often they agree. Some of that would happen by luck, and kappa takes it out.",
    ),
    Mistake(
        "chance taken as one half",
        lambda m: _beyond(m, 0.5),
        "Chance depends on how often each rater says yes. Two who mostly say no agree by luck "
        "more than half of the time.",
    ),
    Mistake(
        "lucky noes left out",
        lambda m: _beyond(m, m.positives * m.flagged / m.total**2),
        "Raters also agree by luck when both say *no*. Add that to the chance that both say yes.",
    ),
    Mistake(
        "the gain not rescaled",
        lambda m: m.accuracy - chance_agreement(m),
        "That is the gain over chance. Divide it by the most that could be gained, 1 − chance.",
    ),
    Mistake(
        "chance accuracy instead of kappa",
        chance_agreement,
        "That is how often they would agree by luck. Now compare their real agreement with it.",
    ),
)


def _two_raters(random: np.random.Generator) -> dict[str, int]:
    yes, first, second = random.integers((8, 3, 3), (25, 12, 12)).tolist()
    return dict(zip(_PAIRS, (yes, first, second, 100 - yes - first - second), strict=True))


kappa_of_raters = Calculate(
    "kappa_of_raters",
    title="Two moderators",
    prompt="In this made-up case, two moderators read the same comments and said whether each was "
    "abusive. From the counts below, work out **Cohen's kappa** between them. Give at least three "
    "decimal places, or leave the arithmetic to Python.",
    meanings=_PAIRS,
    given={"both_yes": 12, "only_first": 8, "only_second": 3, "both_no": 77},
    draw=_two_raters,
    answer=_of_pairs(lambda m: m.kappa),
    explanation="That is well below their agreement, since most comments are civil and two "
    "raters who mostly say no will often agree by luck.",
    mistakes=adapted(_of_pairs, *KAPPA_MISTAKES),
    hints=(
        "Find three shares: how often they agree, and how often each of them says yes.",
        "Chance is first × second + (1 − first) × (1 − second), from their shares of yes.",
    ),
)

agree_by_luck = Construct(
    "agree_by_luck",
    title="Agreement that means nothing",
    prompt="Invent counts for two raters who **agree on at least 95%** of the records, yet whose "
    "**kappa is 0.1 or less**. Each rater must say yes at least once, and no at least once.",
    fields=dict.fromkeys(_PAIRS, values.as_count),
    conditions=(
        Condition(
            "a rater with only one answer",
            lambda e: min(e.both_yes, e.both_no) + min(e.only_first, e.only_second) > 0,
            "Each rater must say yes at least once, and no at least once.",
        ),
        Condition(
            "too little agreement",
            lambda e: _as_matrix(e).accuracy >= 0.95,
            "`both_yes` and `both_no` together must be at least 95% of the records.",
        ),
        Condition(
            "agreement beyond chance",
            lambda e: _as_matrix(e).kappa <= 0.1,
            "Your raters agree on the rarer answer too. Let them agree only on the common one.",
        ),
    ),
    describe=lambda e: (
        f"Their agreement is {values.told_apart(_as_matrix(e).accuracy, 0.95, 3)}, and their "
        f"kappa is {values.told_apart(_as_matrix(e).kappa, 0.1, 3)}."
    ),
    explanation="When one answer is rare, raters can agree on nearly every record and still "
    "disagree about the very records that matter.",
    hints=(
        "When do two people agree nearly always, without even looking at the records?",
        "Let both say no nearly every time, and never say yes to the same record.",
    ),
)

accuracy_on_paper = Calculate(
    "accuracy_on_paper",
    title="The score on paper",
    prompt="A model with two classes is tested against labels of which some are wrong. The "
    "model's errors and the labels' errors are independent: neither makes the other more likely. "
    "From the numbers below, what **accuracy** should you expect the test to report? Give at "
    "least three decimal places, or leave the arithmetic to Python.",
    meanings={
        "true_accuracy": "the share of predictions that match the truth",
        "noise": "the share of labels that are wrong",
    },
    given={"true_accuracy": 0.9, "noise": 0.08},
    draw=lambda random: {
        "true_accuracy": int(random.integers(78, 94)) / 100,
        "noise": int(random.integers(5, 16)) / 100,
    },
    answer=lambda g: g.true_accuracy * (1 - g.noise) + (1 - g.true_accuracy) * g.noise,
    explanation="A prediction matches its label when both are right, and when both are wrong.",
    mistakes=(
        Mistake(
            "labels taken for the truth",
            lambda g: g.true_accuracy,
            "That is its score against the truth. The test has only the labels to mark it by.",
        ),
        Mistake(
            "two wrongs left out",
            lambda g: g.true_accuracy * (1 - g.noise),
            "With two classes, a wrong prediction *matches* a wrong label, and is marked right.",
        ),
        Mistake(
            "the noise subtracted",
            lambda g: g.true_accuracy - g.noise,
            "A wrong label costs a mark only where the model was right. Where the model was wrong "
            "too, it gains one.",
        ),
        Mistake(
            "the ceiling instead of the score",
            lambda g: 1 - g.noise,
            "That is what a perfect model would score. This one makes errors of its own.",
        ),
    ),
    hints=(
        "There are two ways for a prediction to match its label. What are they?",
        "Both are right with a chance of `true_accuracy * (1 - noise)`. Add both being wrong.",
    ),
)

above_the_ceiling = Choose(
    "above_the_ceiling",
    title="Better than the labels",
    prompt="One rater labelled 50,000 photographs. A careful review finds that 10% of those "
    "labels are wrong. A model is trained on half of them, and matches the rater's labels on 97% "
    "of the other half. What follows?\n\n"
    "- **a.** The model is right about 97% of the photographs\n"
    "- **b.** The model has learned to repeat many of the rater's errors\n"
    "- **c.** The review is mistaken, since no model can score above 90%\n"
    "- **d.** The model is right more than 97% of the time, since noise lowers a score",
    options={
        "a": Option(
            "labels taken for the truth",
            "It *matches the rater* on 97%. Wherever it matches a wrong label, it is wrong.",
        ),
        "b": Option(
            None,
            "The rater is wrong on 10%, and the model departs from the rater on only 3%. So it "
            "repeats the rater's error on at least 7% of the photographs.",
        ),
        "c": Option(
            "the ceiling taken for a hard limit",
            "90% is what a model that is always *right* would score. One that shares the rater's "
            "habits can score more.",
        ),
        "d": Option(
            "noise taken always to lower a score",
            "That holds when the model's errors and the labels' are independent. This model "
            "learned from the same rater.",
        ),
    },
    hints=(
        "What would a model that is always right score against these labels?",
        "To score more than that, what must a model say where the label is wrong?",
    ),
)


def _votes(random: np.random.Generator) -> Iterator[Case]:
    yield {"votes": np.array([[1, 1, 0], [0, 0, 1]])}
    for raters in (1, 2, 3, 4, 5):
        yield {"votes": np.array(list(product((1, 0), repeat=raters)))}
    for records, raters in product((2, 3, 6, 40), (2, 3, 4, 7, 20)):
        yield {"votes": random.integers(2, size=(records, raters))}


majority_vote = Implement(
    "majority_vote",
    title="Write the majority vote",
    prompt="`votes` is a NumPy array of 0s and 1s, with a row for each record and a column for "
    "each of any number of raters. Return one label for each record: 1 if **more than half** of "
    "its votes are 1, and otherwise 0. So a tie gives 0.",
    reference=lambda votes: (votes.mean(axis=1) > 0.5).astype(int),
    cases=_votes,
    off_limits=("mode",),
    mistakes=(
        Mistake(
            "a tie counted as a majority",
            lambda votes: votes.mean(axis=1) >= 0.5,
            "Exactly half is not more than half. Use `>`.",
        ),
        Mistake(
            "a label for each rater",
            lambda votes: votes.mean(axis=0) > 0.5,
            "You went down the columns. A record's votes lie along its row, which is `axis=1`.",
        ),
        Mistake(
            "one vote taken for a majority",
            lambda votes: votes.any(axis=1),
            "You give 1 if *any* rater does. Compare the share of 1s with a half.",
        ),
        Mistake(
            "every vote required",
            lambda votes: votes.all(axis=1),
            "You give 1 only if *all* the raters do. More than half is enough.",
        ),
        Mistake(
            "three raters assumed",
            lambda votes: votes.sum(axis=1) >= 2,
            "Two votes are a majority of three, but there may be any number of raters.",
        ),
        Mistake(
            "shares instead of labels",
            lambda votes: votes.mean(axis=1),
            "Those are the shares of votes. Turn each into a label by comparing it with a half.",
        ),
    ),
    hints=(
        "`votes.mean(axis=1)` gives the mean of each row. What does a mean of 0s and 1s tell you?",
        "Compare those means with 0.5. `.astype(int)` turns True and False into 1 and 0.",
    ),
)

judge_rates = FindTheBug(
    "judge_rates",
    title="Find the bug in a judge's rates",
    prompt="`people` and `judge` are NumPy arrays of verdicts on the same records: 1 for pass and "
    "0 for fail. This function should return the judge's sensitivity and specificity, taking the "
    "people to be right. Mend it. Each array holds both verdicts.",
    reference=of_matrix(lambda m: (m.recall, m.specificity)),
    starter="""
def judge_rates(people, judge):
    sensitivity = np.mean(people[judge == 1] == 1)
    specificity = np.mean(people[judge == 0] == 0)
    return sensitivity, specificity
""",
    cases=lambda random: (
        {"people": case["y_true"], "judge": case["y_pred"]}
        for case in cases.predictions(random)
        if all(map(cases.has_both_classes, case.values()))
    ),
    mistakes=adapted(
        of_matrix,
        Mistake(
            "the judge still taken for the truth",
            [lambda m: (m.recall, m.npv), lambda m: (m.precision, m.specificity)],
            "One rate is right now. The other is still a share of the *judge's* verdicts.",
        ),
        Mistake(
            "the two rates in the wrong order",
            lambda m: (m.specificity, m.recall),
            "Sensitivity comes first. It is about the records that people passed.",
        ),
        Mistake(
            "false passes instead of specificity",
            lambda m: (m.recall, m.fpr),
            "Of the records that people failed, specificity is the share that the judge *failed*.",
        ),
    ),
    hints=(
        "Sensitivity is a share of which records: those that people passed, or that the judge did?",
        "`people[judge == 1]` picks the records that the judge passed. Turn that round.",
    ),
)


def _reports(random: np.random.Generator) -> Iterator[Case]:
    rates = [(0.6, 0.9, 0.7), (0.2, 0.4, 0.95), (0.3, 1.0, 1.0), (0.1, 0.9, 0.8), (0.9, 0.8, 0.9)]
    rates += random.uniform((0, 0.55, 0.55), 1, (30, 3)).round(2).tolist()
    names = "reported", "sensitivity", "specificity"
    return (dict(zip(names, each, strict=True)) for each in rates)


def _unclipped(reported: float, sensitivity: float, specificity: float) -> float:
    return (reported + specificity - 1) / (sensitivity + specificity - 1)


def _clipped(formula: Callable[..., float]) -> Callable[..., float]:
    return lambda *rates: min(max(formula(*rates), 0), 1)


CORRECTION_MISTAKES = (
    Mistake(
        "the reported rate left uncorrected",
        lambda reported, *_: reported,
        "That is the share that the judge passed, errors and all.",
    ),
    Mistake(
        "false passes left in",
        lambda reported, sensitivity, _: reported / sensitivity,
        "That allows for the passes that the judge misses, but not for those that it invents.",
    ),
    Mistake(
        "the correction not rescaled",
        lambda reported, _, specificity: reported + specificity - 1,
        "That is how far the report is above the judge's lowest. Divide by the distance from its "
        "lowest report to its highest.",
    ),
    Mistake(
        "the judge's errors applied again",
        lambda reported, found, cleared: reported * found + (1 - reported) * (1 - cleared),
        "That goes from a true rate to a reported one. You need to go the other way.",
    ),
    Mistake(
        "the judge's two rates swapped",
        lambda reported, sensitivity, specificity: _unclipped(reported, specificity, sensitivity),
        "False passes come from records that should fail, so their rate is 1 − *specificity*.",
    ),
)

corrected_rate = Implement(
    "corrected_rate",
    title="Write the correction",
    prompt="A judge passes a share `reported` of some records. Given its `sensitivity` and "
    "`specificity`, which add up to more than 1, return the estimate of the true pass rate.\n\n"
    "Luck can push the formula below 0 or above 1. Return 0 or 1 then: `np.clip(x, 0, 1)` does "
    "that.",
    reference=_clipped(_unclipped),
    cases=_reports,
    off_limits=("corrected_prevalence",),
    mistakes=(
        *adapted(_clipped, *CORRECTION_MISTAKES),
        Mistake(
            "a rate outside 0 to 1",
            _unclipped,
            "Your formula is right, but no share is below 0 or above 1. Clip the result.",
        ),
    ),
    hints=(
        "If nothing deserved to pass, the judge would report `1 - specificity`. If everything "
        "did, what would it report?",
        "Take the lowest from `reported`, and divide by the highest minus the lowest. Then clip.",
    ),
)

narrow_the_interval = Choose(
    "narrow_the_interval",
    title="Spend the budget",
    prompt="A judge has graded 20,000 of a chatbot's answers. Its sensitivity and specificity "
    "were measured on 100 other answers, which people graded. The corrected pass rate has an "
    "interval that is too wide to act on. What will narrow it most, and keep it honest?\n\n"
    "- **a.** Have the judge grade 200,000 more answers\n"
    "- **b.** Use Wilson's interval on the share that the judge passed\n"
    "- **c.** Have people grade 400 more answers, to check the judge on\n"
    "- **d.** Ask the judge about each answer five times, and count every verdict",
    options={
        "a": Option(
            "more verdicts taken to cure the judge",
            "With 20,000 verdicts, the share that the judge passes is already known closely. The "
            "doubt is about the judge's errors.",
        ),
        "b": Option(
            "an interval on the uncorrected rate",
            "That interval is narrow, but it is for what the judge *says*. It can lie far from "
            "the true rate.",
        ),
        "c": Option(
            None,
            "Nearly all the doubt comes from two rates that rest on 100 answers between them. "
            "Five times as many roughly halves the margin.",
        ),
        "d": Option(
            "repeated verdicts taken for new evidence",
            "A judge mostly repeats its own errors. Five verdicts on one answer are not five "
            "answers, and they say nothing of whether the judge is right.",
        ),
    },
    hints=(
        "The correction uses three measured shares. How many records lie behind each?",
        "The share with the fewest records behind it has the widest margin.",
    ),
)

reply_about_the_dashboard = Written(
    "reply_about_the_dashboard",
    title="Reply about the dashboard",
    prompt="A language model read 1,000 sentences from product reviews, and called 17.6% of them "
    "praise. On 200 other sentences, which a panel of people labelled, its sensitivity was 0.39 "
    "and its specificity 0.99. The corrected rate is 44%, with a 95% interval of 30% to 57%.\n\n"
    'Your manager writes: "Only 17.6% is praise, and with 1,000 sentences that cannot be luck. '
    'Our target is 50%, so we have missed it badly." Reply in three to five sentences.',
    rubric=(
        ("Explains which way the judge errs, and why more sentences would not cure that", 1),
        ("Gives the corrected rate and its interval, and says that the target is unsettled", 1),
        ("Proposes more labels from people, or names something that the correction assumes", 1),
    ),
)

two_people = Guess(
    ("About 2 in 3", "About 7 in 8", "About 99 in 100"),
    answer="About 7 in 8",
    why="They agree on 87.6% of the sentences, although all the raters were screened and trained.",
)

recall_of_a_perfect_model = Guess(
    ("About 0.95", "About 0.9", "About 0.5"),
    answer="About 0.5",
    why="Of 10,000 records, 475 positives keep their label, and 475 of the 9,500 negatives are "
    "labelled positive. The model rightly leaves those alone, and is charged with missing them.",
)

nine_votes = Guess(
    ("Hardly any", "About half as many", "Just as many"),
    answer="About half as many",
    why="The count falls from 106 to 54, and most of that gain comes with the first five votes.",
)
