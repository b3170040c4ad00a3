"""Lesson 12: the audit."""

from collections.abc import Callable, Iterator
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
from cmlearn.exercises.shared import tuned_cost
from cmlearn.metrics import Array, ConfusionMatrix, count_outcomes


def _two_parts(random: np.random.Generator, mask_name: str) -> Iterator[Case]:
    """Scored records, and a mask that leaves both classes on each side."""
    for size in (4, 4, 4, 4, 5, 5, 6, 6, 7, 8, *random.integers(9, 40, 12), 200):
        y_true = np.append([1, 0, 1, 0], random.integers(2, size=size - 4))
        mask = np.append([True, True, False, False], random.random(size - 4) < 0.4)
        scores = (0.8 * random.random(size) + 0.2 * y_true).round(2)
        order = random.permutation(size)
        yield {"y_true": y_true[order], "scores": scores[order], mask_name: mask[order]}


def _aucs(parts: Callable[[Array], tuple[Any, Any]]) -> Callable[..., list[float]]:
    return lambda y_true, scores, seen: [metrics.roc_auc(y_true[p], scores[p]) for p in parts(seen)]


_seen_then_unseen = _aucs(lambda seen: (seen, ~seen))

auc_seen_and_unseen = Implement(
    "auc_seen_and_unseen",
    title="Split the score",
    prompt="A model may have been trained on some of its test records, and the array `seen` is "
    "True for those. Write a function that gives two AUCs: first on the records where `seen` is "
    "True, then on the rest. Both parts hold both classes. An auditor uses the library, so call "
    "`cm.roc_auc(y_true, scores)` on each part.",
    reference=_seen_then_unseen,
    cases=lambda random: _two_parts(random, "seen"),
    mistakes=(
        Mistake(
            "seen and unseen swapped",
            _aucs(lambda seen: (~seen, seen)),
            "Return the AUC where `seen` is True first.",
        ),
        Mistake(
            "the leak left in",
            _aucs(lambda seen: (seen, slice(None))),
            "Your second AUC is over all the records, the seen ones among them. Use `~seen`.",
        ),
        Mistake(
            "all records taken for the seen ones",
            _aucs(lambda seen: (slice(None), ~seen)),
            "Your first AUC is over all the records. Keep only those where `seen` is True.",
        ),
        Mistake(
            "one part used twice",
            _aucs(lambda seen: (seen, seen)),
            "Both of your AUCs are on the seen records. `~seen` picks the others.",
        ),
        Mistake(
            "an AUC from hard labels",
            lambda y_true, scores, seen: _seen_then_unseen(y_true, 1.0 * (scores >= 0.5), seen),
            "You applied a threshold first. AUC needs the scores themselves.",
        ),
    ),
    hints=(
        "`y_true[seen]` keeps the labels of the seen records. The scores need the same mask.",
        "Call `cm.roc_auc` twice: with `[seen]` on both arrays, then with `[~seen]` on both.",
    ),
)

explain_the_lead = Choose(
    "explain_the_lead",
    title="Explain the lead",
    prompt="Model B was trained on some of the people in a test set: the *seen* people. Its AUC "
    "is 0.997 on them, and 0.900 on the rest. Model A has met none of these people. Its AUC is "
    "0.920 on the seen people, and 0.931 on the rest. What do **A's two AUCs** add to the "
    "case?\n\n"
    "- **a.** They show that A, too, remembers the people whom B has seen\n"
    "- **b.** They show that the seen people are not simply easier to rank\n"
    "- **c.** They show that A's scores can be taken as probabilities\n"
    "- **d.** Nothing, since A was trained on neither part",
    options={
        "a": Option(
            "a leak seen in both models",
            "Then A would shine on them as B does. Its two AUCs are nearly the same.",
        ),
        "b": Option(
            None,
            "If those people were easy, A would do better on them too. It does not, so B's "
            "advantage comes from having met them.",
        ),
        "c": Option(
            "ranking taken for calibration",
            "AUC depends only on the order of the scores. It cannot say whether 0.8 means 80%.",
        ),
        "d": Option(
            "a comparison thrown away",
            "That is just why A is useful: it shows how the two parts compare for a model that "
            "remembers neither.",
        ),
    },
    hints=(
        "B does far better on the seen people. How might its supplier explain that innocently?",
        "If that excuse were true, how would A's two AUCs differ? Do they?",
    ),
)

metric_for_the_brief = Choose(
    "metric_for_the_brief",
    title="A metric for the telephone team",
    prompt="A bank's model scores people by how likely they are to qualify for an offer. Its "
    "telephone team will ring exactly 200 people, those with the highest scores, and wants as "
    "many of them as possible to qualify. Which number should choose the team's model?\n\n"
    "- **a.** Precision among the people with the top scores\n"
    "- **b.** Accuracy at the usual threshold of 0.5\n"
    "- **c.** AUC, which takes in every threshold\n"
    "- **d.** The Brier score of all the probabilities",
    options={
        "a": Option(
            None,
            "The number of calls fixes the threshold, and precision there is the share of calls "
            "that reach somebody who qualifies.",
        ),
        "b": Option(
            "a threshold that nobody will use",
            "The team stops after 200 calls, wherever 0.5 falls. Most of accuracy comes from "
            "people whom it will never ring.",
        ),
        "c": Option(
            "the whole ranking taken for its top",
            "AUC counts pairs all the way down the list. A model can win on AUC and still have "
            "the worse top 200.",
        ),
        "d": Option(
            "calibration where only order matters",
            "Halve every score, and the Brier score changes, but the team rings the same people.",
        ),
    },
    hints=(
        "Which people does the team flag? Does anybody else affect its result?",
        "Say its goal as “so many out of so many”, and name that share.",
    ),
)

PRICES: dict[str, Any] = {"fp_cost": 20, "fn_cost": 60}
ALL = slice(None)


def _cost(parts: Callable[[Array], tuple[Any, Any]]) -> Callable[..., float]:
    """`parts` picks the records that choose the threshold, and those that it is scored on."""
    return lambda y_true, scores, is_test: tuned_cost(y_true, scores, *parts(is_test), **PRICES)


def _one_fair_cost(y_true: Array, scores: Array, is_test: Array) -> float:
    """It raises ValueError if equally cheap thresholds would report different costs."""
    flagged = scores >= np.append(scores, np.inf)[:, np.newaxis]
    bills = PRICES["fp_cost"] * (flagged > y_true) + PRICES["fn_cost"] * (flagged < y_true)
    on_validation = bills[:, ~is_test].sum(axis=1)
    (cost,) = set(bills[on_validation == on_validation.min()][:, is_test].mean(axis=1))
    return cost


reported_cost = FindTheBug(
    "reported_cost",
    title="Find the bug in a reported cost",
    prompt="A colleague's function should choose the cheapest threshold, where a false alarm "
    "costs 20 and a miss 60, and return a fair estimate of its cost per person. But it tends to "
    "report a cost that is too low. Mend it.\n\n"
    "`is_test` is True for the test records and False for the validation records. There are "
    "always some of each.",
    reference=_one_fair_cost,
    starter="""
def reported_cost(y_true, scores, is_test):
    best = cm.best_threshold(y_true, scores, fp_cost=20, fn_cost=60)
    m = cm.confusion_at(y_true[is_test], scores[is_test], best.threshold)
    return cm.expected_cost(m, fp_cost=20, fn_cost=60)
""",
    cases=lambda random: (case for _ in range(4) for case in _two_parts(random, "is_test")),
    mistakes=(
        Mistake(
            "the threshold tuned on the test records",
            _cost(lambda is_test: (is_test, is_test)),
            "Now the threshold fits the test records' luck exactly, which is more hopeful still. "
            "Choose it on the *other* records.",
        ),
        Mistake(
            "the cost measured on the validation records",
            _cost(lambda is_test: (~is_test, ~is_test)),
            "The threshold was picked to look good on those. Measure it on the test records.",
        ),
        Mistake(
            "the cost measured on all the records",
            [_cost(lambda is_test: (~is_test, ALL)), _cost(lambda is_test: (ALL, ALL))],
            "Some of those chose the threshold. Choose on the validation records alone, and "
            "measure on the test records alone.",
        ),
        Mistake(
            "the two parts swapped",
            _cost(lambda is_test: (is_test, ~is_test)),
            "You keep them apart, but the wrong way round. The test records are for measuring.",
        ),
    ),
    hints=(
        "Which records does `best_threshold` get to see? Which should it never see?",
        "`~is_test` picks the validation records. Use it on both arrays in the first line.",
    ),
)


def _branch_cost(given: SimpleNamespace, fnr: float, fpr: float) -> float:
    m = ConfusionMatrix.from_rates(
        prevalence=given.prevalence, sensitivity=1 - fnr, specificity=1 - fpr
    )
    return given.customers * metrics.expected_cost(m, fp_cost=given.fp_cost, fn_cost=given.fn_cost)


def _baselines(given: SimpleNamespace) -> tuple[float, float]:
    return _branch_cost(given, fnr=1, fpr=0), _branch_cost(given, fnr=0, fpr=1)


def _saving(given: SimpleNamespace) -> float:
    return min(_baselines(given)) - _branch_cost(given, given.fnr, given.fpr)


branch_saving = Calculate(
    "branch_saving",
    title="Is it worth having?",
    prompt="A bank's model chooses which customers to invite to an offer, and one who qualifies "
    "is a positive. Below are made-up figures for one branch. With no model, the branch would "
    "invite everybody or nobody, whichever costs less. How many dollars does the model save it, "
    "in all?",
    meanings={
        "customers": "customers of the branch",
        "prevalence": "the share who qualify",
        "fnr": "the model's false negative rate",
        "fpr": "the model's false positive rate",
        "fp_cost": "dollars for inviting one who does not qualify",
        "fn_cost": "dollars for not inviting one who does",
    },
    given={
        "customers": 5000,
        "prevalence": 0.2,
        "fnr": 0.15,
        "fpr": 0.18,
        "fp_cost": 20,
        "fn_cost": 60,
    },
    draw=lambda random: {
        "customers": 1000 * random.integers(3, 10),
        "prevalence": random.choice([0.15, 0.2, 0.3, 0.35]),
        "fnr": random.integers(10, 20) / 100,
        "fpr": random.integers(12, 22) / 100,
        **PRICES,
    },
    answer=_saving,
    explanation="A model is worth what it saves over the best that could be done without it.",
    mistakes=(
        Mistake(
            "the dearer baseline",
            lambda g: max(_baselines(g)) - _branch_cost(g, g.fnr, g.fpr),
            "That flatters the model. Work out both baselines, and compare with the cheaper.",
        ),
        Mistake(
            "the cost instead of the saving",
            lambda g: _branch_cost(g, g.fnr, g.fpr),
            "That is what the model's mistakes cost. Take it from the cost of having no model.",
        ),
        Mistake(
            "the baseline instead of the saving",
            lambda g: min(_baselines(g)),
            "That is the cost of having no model. The model's own mistakes cost something too.",
        ),
        Mistake(
            "the subtraction backwards",
            lambda g: -_saving(g),
            "A saving is the cost without the model, less the cost with it.",
        ),
        Mistake(
            "rates taken as shares of everybody",
            lambda g: min(_baselines(g)) - g.customers * (g.fnr * g.fn_cost + g.fpr * g.fp_cost),
            "The false negative rate is a share of those who qualify, and the false positive rate "
            "a share of those who do not.",
        ),
        Mistake(
            "false alarms left out",
            lambda g: min(_baselines(g)) - _branch_cost(g, g.fnr, 0),
            "The model also invites some people who do not qualify, and each has a price.",
        ),
        Mistake(
            "the saving for one customer",
            lambda g: _saving(g) / g.customers,
            "That is per customer. The question asks for the whole branch.",
        ),
    ),
    hints=(
        "Count those who qualify and those who do not. Inviting nobody misses all of the first; "
        "inviting everybody wastes a check on all of the second.",
        "The model misses `fnr` of the first and invites `fpr` of the second. Price those "
        "mistakes, and take the total from the cheaper baseline.",
    ),
)


def _grouped(random: np.random.Generator) -> Iterator[Case]:
    def case(y_true: Any, y_pred: Any, groups: Any) -> Case:
        arrays = {"y_true": y_true, "y_pred": y_pred, "groups": groups}
        return {name: np.array(a) for name, a in arrays.items()} | {"group": str(groups[0])}

    for actual, predicted in product((1, 0), repeat=2):
        yield case([actual], [predicted], ["north"])
    for size in (2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 8, *random.integers(12, 70, 20), 400):
        groups = random.choice(["north", "south", "east"][: 2 + size % 2], size)
        y_true, y_pred = random.integers(2, size=(2, size))
        yield case(y_true, y_pred, groups)


def _in_group(rates: Callable[..., Any]) -> Callable[..., Any]:
    """`rates` is given the matrix of the group, and that of everybody."""

    def of_records(y_true: Array, y_pred: Array, groups: Array, group: str) -> Any:
        positive, flagged, member = y_true == 1, y_pred == 1, groups == group
        if not member.any():
            raise ValueError("The group has no records.")
        return rates(
            count_outcomes(positive[member], flagged[member]), count_outcomes(positive, flagged)
        )

    return of_records


group_error_rates = Implement(
    "group_error_rates",
    title="One group's error rates",
    prompt="Write a function that gives one group's error rates. `y_true` and `y_pred` are NumPy "
    "arrays of 0s and 1s, and `groups` holds a name for each record. For the records whose name "
    "equals `group`, return the false negative rate, then the false positive rate. Give 0.0 for a "
    "rate that is 0/0. Do not call `cm.group_matrices`.",
    reference=_in_group(lambda m, _: (m.fnr, m.fpr)),
    cases=_grouped,
    off_limits=("group_matrices",),
    undefined=_in_group(lambda m, _: not (m.positives and m.negatives)),
    mistakes=adapted(
        _in_group,
        Mistake(
            "the two rates swapped",
            lambda m, _: (m.fpr, m.fnr),
            "The false negative rate comes first: of the positives, the share that was missed.",
        ),
        Mistake(
            "the group ignored",
            lambda _, everybody: (everybody.fnr, everybody.fpr),
            "Those are everybody's rates. Keep only the records where `groups == group`.",
        ),
        Mistake(
            "divided by the whole group",
            lambda m, _: (m.fn / m.total, m.fp / m.total),
            "Divide the misses by the group's *positives*, and the false alarms by its "
            "*negatives*. Otherwise a group with few positives seems to be rarely missed.",
        ),
        Mistake(
            "divided by everybody's totals",
            lambda m, every: (m.fn / every.positives, m.fp / every.negatives),
            "You count the group's errors, but everybody's positives and negatives. The "
            "denominators must come from the group too.",
        ),
        Mistake(
            "divided by the predictions",
            lambda m, _: (m.fn / m.cleared, m.fp / m.flagged),
            "Both rates are shares of an *actual* class: FN / (FN + TP) and FP / (FP + TN).",
        ),
        Mistake(
            "recall instead of the false negative rate",
            lambda m, _: (m.recall, m.fpr),
            "Your first number is the share of positives that was found. Give the share missed.",
        ),
        Mistake(
            "specificity instead of the false positive rate",
            lambda m, _: (m.fnr, m.specificity),
            "Your second number is the share of negatives cleared. Give the share flagged.",
        ),
        Mistake(
            "success rates instead of error rates",
            lambda m, _: (m.recall, m.specificity),
            "Those are recall and specificity. Each error rate counts the *wrong* answers.",
        ),
        Mistake(
            "counts instead of shares",
            lambda m, _: (m.fn, m.fp),
            "Groups differ in size, so divide: by the group's positives, and by its negatives.",
        ),
    ),
    hints=(
        "`groups == group` is a mask. Use it on `y_true` and `y_pred`, and the rest is lesson 3.",
        "Count TP, FP, FN and TN in the group. Return FN / (FN + TP) and FP / (FP + TN), testing "
        "each denominator for zero.",
    ),
)

the_smallest_group = Choose(
    "the_smallest_group",
    title="The smallest group",
    prompt="An audit gives a model's false negative rate for each group of people. In the largest "
    "group it is 15%: 79 of 516 positives are missed. In the group *Other* it is 50%: 1 of 2. "
    "What should the audit say about *Other*?\n\n"
    "- **a.** The model fails this group about three times as often as the largest group\n"
    "- **b.** Its interval overlaps the others, so the model treats this group equally\n"
    "- **c.** Nothing: a group this small should be left out of the report\n"
    "- **d.** It rests on too few people to judge, and more records are needed",
    options={
        "a": Option(
            "a rate read without its interval",
            "It is one miss among two people. The interval runs from 1% to 99%.",
        ),
        "b": Option(
            "no evidence taken for no difference",
            "The interval holds the other groups' rates, and also rates that would be dreadful. "
            "Nothing has been shown either way.",
        ),
        "c": Option(
            "a small group hidden",
            "These people will still be scored. A reader needs to know that the model is "
            "untested for them.",
        ),
        "d": Option(
            None,
            "Give the count and the interval, and say that you do not know. A group with no "
            "positives at all needs the same warning.",
        ),
    },
    hints=(
        "Look at the counts behind the 50%. How wide must its interval be?",
        "Can that interval rule out good treatment? Can it rule out bad? Should readers be told?",
    ),
)


def _town(value: Plain) -> ConfusionMatrix:
    if not isinstance(value, dict) or value.keys() != values.COUNTS.keys():
        raise ValueError('a dict with the keys `"tp"`, `"fp"`, `"fn"` and `"tn"`')
    try:
        counts = {cell: values.as_count(count) for cell, count in value.items()}
    except ValueError:
        raise ValueError("a dict of whole numbers, none of them negative") from None
    return ConfusionMatrix(**counts)


def _gap(north: float, south: float) -> float:
    return round(abs(north - south), 12)


def _describe_towns(towns: SimpleNamespace) -> str:
    north, south = towns.north, towns.south
    rates = (
        f"In the {name}, FNR is {values.told_apart(m.fnr, other.fnr)}, FPR "
        f"{values.told_apart(m.fpr, other.fpr)} and precision {m.precision:.3f}."
        for name, m, other in (("north", north, south), ("south", south, north))
    )
    gap = values.told_apart(_gap(north.precision, south.precision), 0.2)
    return f"{' '.join(rates)} The precisions are {gap} apart."


two_towns = Construct(
    "two_towns",
    title="Equal errors, unequal precision",
    prompt="One model is used in two towns. Invent each town's counts, with **the same false "
    "negative rate** and **the same false positive rate**, so that their **precisions differ by "
    "0.2 or more**. Every count must be at least 1.",
    fields={"north": _town, "south": _town},
    conditions=(
        Condition(
            "an empty cell", lambda e: np.all([e.north, e.south]), "Every count must be at least 1."
        ),
        Condition(
            "the false negative rates differ",
            lambda e: not _gap(e.north.fnr, e.south.fnr),
            "FN and TP must be in the same proportion in both towns.",
        ),
        Condition(
            "the false positive rates differ",
            lambda e: not _gap(e.north.fpr, e.south.fpr),
            "FP and TN must be in the same proportion in both towns.",
        ),
        Condition(
            "the precisions are too close",
            lambda e: _gap(e.north.precision, e.south.precision) >= 0.2,
            "With both error rates fixed, only one thing can move precision. Make it very "
            "different in the two towns.",
        ),
    ),
    describe=_describe_towns,
    explanation="The model errs in just the same way in both, yet a flag means less where "
    "positives are rarer.",
    hints=(
        "Make up a north with TP equal to FP. Multiplying TP and FN by the same number leaves "
        "both rates alone.",
        "Give the south the same FP and TN, and ten times as many TP and FN.",
    ),
)

recommendation = Written(
    "recommendation",
    title="Your recommendation",
    prompt="A bank wants a model to choose whom to invite to a cheaper mortgage. A wasted "
    "invitation costs it 20 dollars, and a missed customer 60. Your audit of two models, on "
    "census records from 1994, found this.\n\n"
    "- Supplier B claims an AUC of 0.943, against A's 0.925, but trained on 3,221 of the 8,000 "
    "people tested. On people new to both, A leads by 0.02 to 0.04.\n"
    "- On validation records, A at a threshold of 0.25 is cheapest. On 2,398 test records it "
    "costs 4.70 dollars a person (4.20 to 5.20). The better of inviting everybody or nobody costs "
    "about 14.\n"
    "- It invites 12.4% of women and 42.9% of men, where 9% and 30% qualify. It misses 19% of the "
    "72 women who qualify, and 14% of the men. Of those who do not qualify, it invites 5.5% of "
    "women and 24.3% of men, and 7.7% of Black people and 18.5% of White people. Some racial "
    "groups have only a handful of positives, or none.\n\n"
    "Write your recommendation to the bank, in six to eight sentences, for a reader who knows no "
    "statistics. You may advise against both models, if you give your reasons.",
    rubric=(
        (
            "Says which model and threshold to use, if any, and why supplier B's figure cannot be "
            "trusted",
            1,
        ),
        ("Gives the cost on the test half, with its interval and a baseline", 1),
        (
            "Says how the errors fall on different groups, what is still unknown, and what to do "
            "about it",
            1,
        ),
    ),
)

end_of_the_matter = Guess(
    (
        "Yes, B is the better model",
        "No, 8,000 people are too few",
        "No, the test itself may be unsound",
    ),
    answer="No, the test itself may be unsound",
    why="A tiny p-value rules out luck, and says nothing about how the test was made.",
)

which_number = Guess(
    ("Accuracy", "AUC", "F1", "Expected cost"),
    answer="Expected cost",
    why="The brief puts a price on each kind of error, and only expected cost uses those prices.",
)

women_and_men = Guess(
    ("Yes to both", "Only the error rates will be the same", "No to both"),
    answer="No to both",
    why="Leaving a column out does not hide it: the model's other inputs, such as whether someone "
    "is a husband or a wife, reveal much of it.",
)
