"""Lesson 3: specificity and prevalence."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from cmlearn.checking.calling import Case
from cmlearn.checking.exercise import Mistake
from cmlearn.checking.functions import FindTheBug
from cmlearn.checking.problems import Dice, Problem, Redraw, family
from cmlearn.exercises.families.asking import (
    Bug,
    Wrong,
    ask_decimal,
    ask_to_mend,
    ask_which,
    percent,
)
from cmlearn.exercises.families.stories import STORIES, Story, draw_case
from cmlearn.exercises.shared import Cells
from cmlearn.metrics import ConfusionMatrix as M
from cmlearn.metrics import Ratio

_COMPLEMENT = "a rate and its complement swapped"
_SWAPPED = "sensitivity and specificity swapped"
_REVERSED = "P(positive | sick) read as P(sick | positive)"
_NO_PREVALENCE = "prevalence left out"
_ODDS = "odds and probability confused"
_TWO_CLASSES = "Sensitivity is about the actual positives, and specificity about the negatives."
_TREE = "Imagine 10,000 records, and split them by what they really are."

_NAMES = {
    M.recall: "sensitivity",
    M.specificity: "specificity",
    M.fpr: "false positive rate",
    M.fnr: "false negative rate",
    M.precision: "positive predictive value",
    M.npv: "negative predictive value",
}
# For each rate, the others that it is taken for.
_CONFUSED_WITH: dict[Ratio, dict[Ratio, str]] = {
    M.recall: {M.fnr: _COMPLEMENT, M.specificity: _SWAPPED, M.precision: _REVERSED},
    M.specificity: {M.fpr: _COMPLEMENT, M.recall: _SWAPPED, M.npv: _REVERSED},
    M.fpr: {M.specificity: _COMPLEMENT, M.fnr: _SWAPPED, M.false_discovery_rate: _REVERSED},
    M.fnr: {M.recall: _COMPLEMENT, M.fpr: _SWAPPED, M.false_omission_rate: _REVERSED},
    M.precision: {M.false_discovery_rate: _COMPLEMENT, M.recall: _REVERSED},
    M.npv: {M.false_omission_rate: _COMPLEMENT, M.specificity: _REVERSED},
}


def _in_words(s: Story, rate: Ratio, share: str) -> str:
    """As in "of the flagged emails, 80% are malicious"."""
    truths: dict[Cells, str] = {("tp", "fn"): s.positive, ("fp", "tn"): s.negative}
    results: dict[Cells, str] = {("tp", "fp"): "flagged", ("fn", "tn"): "cleared"}
    groups, others = (truths, results) if rate.denominator in truths else (results, truths)
    (part,) = (word for cells, word in others.items() if rate.numerator[0] in cells)
    return f"of the {groups[rate.denominator]} {s.records}, {share} are {part}"


def _expected(prevalence: float, sensitivity: float, specificity: float) -> M:
    return M.from_rates(
        prevalence=prevalence, sensitivity=sensitivity, specificity=specificity, total=10_000
    )


def _draw_test(dice: Dice) -> tuple[Story, M, str]:
    """A story, the counts to expect in 10,000 records, and the three rates in words."""
    s = dice.pick(STORIES)
    m = _expected(dice.share(*s.prevalence), dice.share(0.7, 0.96), dice.share(0.75, 0.97))
    rates = (
        f"Its sensitivity is {percent(m.recall)} and its specificity is {percent(m.specificity)}."
    )
    counted = (
        f"It flags {percent(m.recall)} of the {s.positive} {s.records} and {percent(m.fpr)} of the "
        f"{s.negative} ones."
    )
    common = f"Of all the {s.records}, {percent(m.prevalence)} are {s.positive}."
    return s, m, f"{s.opening}\n\n{dice.form(rates, counted)} {common}"


@family(
    "A test's rates from its counts",
    reveals=(_COMPLEMENT, _SWAPPED, _REVERSED),
    hints=("Does this rate start from the truth, or from the result?", "Find that group first."),
)
def rate_of_a_test(dice: Dice) -> Problem:
    s, m, case = draw_case(dice)
    asked = dice.form(M.specificity, M.specificity, M.fpr, M.fnr, M.npv, M.recall)
    part, of = m.fraction(asked)
    meaning = f"The {_NAMES[asked]} asks: {_in_words(s, asked, 'what share')}?"
    return ask_decimal(
        f"{case}\n\nWhat is the {s.model}'s **{_NAMES[asked]}**?",
        asked.of(m),
        f"{meaning} That is {part:,} / {of:,} = {asked.of(m):.3f}.",
        *(
            Mistake(
                name,
                other.of(m),
                f"You found that, {_in_words(s, other, percent(other.of(m)))}. {meaning}",
            )
            for other, name in _CONFUSED_WITH[asked].items()
        ),
    )


@family(
    "What does the leaflet say?",
    reveals=(_COMPLEMENT, _SWAPPED, _REVERSED),
    hints=("Does this rate start from the truth, or from the result?",),
)
def read_a_rate(dice: Dice) -> Problem:
    s, asked = dice.pick(STORIES), dice.pick(list(_NAMES))
    share = percent(dice.share(0.03, 0.2) if asked in (M.fpr, M.fnr) else dice.share(0.7, 0.97))
    right = _in_words(s, asked, share)
    return ask_which(
        dice,
        f"{s.opening} Those that it does not flag are *cleared*.\n\nIts leaflet gives a "
        f"**{_NAMES[asked]}** of {share}. What does that mean?",
        right.capitalize(),
        f"The {_NAMES[asked]} is a share of the {asked.among}: {right}.",
        *(
            Wrong(
                _in_words(s, other, share).capitalize(),
                name,
                f"That would be a {_NAMES[other]} of {share}."
                if other in _NAMES
                else f"That is the share of the {other.among} about which the test is wrong.",
            )
            for other, name in _CONFUSED_WITH[asked].items()
        ),
    )


@family(
    "The chance after a result",
    reveals=(_REVERSED, _NO_PREVALENCE, _SWAPPED),
    hints=(_TREE, "How many of each kind get this result?"),
)
def chance_after_a_result(dice: Dice) -> Problem:
    s, m, case = _draw_test(dice)
    asked, reverse, result, kind = dice.form(
        (M.precision, M.recall, "flagged", s.positive),
        (M.precision, M.recall, "flagged", s.positive),
        (M.false_omission_rate, M.fnr, "not flagged", s.positive),
        (M.npv, M.specificity, "not flagged", s.negative),
    )
    part, of = m.fraction(asked)
    of_positives, of_negatives = (m.tp, m.fp) if asked is M.precision else (m.fn, m.tn)
    return ask_decimal(
        f"{case}\n\nOne {s.record} is **{result}**. What is the probability that this "
        f"{s.record} is **{kind}**?",
        asked.of(m),
        f"Of 10,000 {s.records}, {m.positives:,.0f} are {s.positive}, and {of_positives:,.0f} of "
        f"those are {result}. So are {of_negatives:,.0f} of the {m.negatives:,.0f} {s.negative} "
        f"ones. The probability is {part:,.0f} / {of:,.0f} = {asked.of(m):.3f}.",
        Mistake(
            _REVERSED,
            reverse.of(m),
            f"That is the share of the {kind} {s.records} that are {result}. Start instead from "
            f"all those that are {result}.",
        ),
        Mistake(
            _NO_PREVALENCE,
            asked.of(_expected(0.5, m.recall, m.specificity)),
            f"That would hold if half of the {s.records} were {s.positive}. {_TREE}",
        ),
        Mistake(_SWAPPED, asked.of(_expected(m.prevalence, m.specificity, m.recall)), _TWO_CLASSES),
    )


@family(
    "The same test in another place",
    reveals=(_NO_PREVALENCE,),
    hints=(
        "Which class has become commoner?",
        "True positives come from one, false from the other.",
    ),
)
def move_to_another_place(dice: Dice) -> Problem:
    s, here, case = _draw_test(dice)
    there = _expected(dice.share(*s.prevalence), here.recall, here.specificity)
    if abs(there.prevalence - here.prevalence) < 0.015 or abs(there.npv - here.npv) < 0.002:
        raise Redraw
    ppv, npv = ("rises", "falls") if there.precision > here.precision else ("falls", "rises")
    return ask_which(
        dice,
        f"{case}\n\nIt is moved to a place where {percent(there.prevalence)} are {s.positive}. Its "
        'sensitivity and specificity stay the same. The seller says: "So a result means just what '
        'it meant before." What really happens to the predictive values?',
        f"PPV {ppv} and NPV {npv}",
        f"Work each out for 10,000 {s.records}. PPV goes from {here.precision:.3f} to "
        f"{there.precision:.3f}, and NPV from {here.npv:.3f} to {there.npv:.3f}. The commoner a "
        "class is, the more a result that points to it can be trusted.",
        Wrong(
            f"PPV {npv} and NPV {ppv}",
            "the effect of prevalence reversed",
            "The rarer the positives, the more of the flags come from the negatives.",
        ),
        Wrong(
            "Neither of them changes",
            "predictive values taken as properties of the test",
            "Each predictive value mixes the two classes, so it depends on how common each is.",
        ),
        Wrong(
            f"PPV {ppv} and NPV {ppv}",
            "the effect of prevalence reversed",
            "As one class gets rarer the other gets commoner, so the two move opposite ways.",
        ),
    )


def _updated(before: float, ratio: float) -> float:
    """The probability after a result with this likelihood ratio."""
    return M(tp=before * ratio, fp=1 - before, fn=0, tn=0).precision


@family(
    "Update a belief",
    reveals=(_ODDS,),
    hints=("Turn the probability into odds.", "Multiply, then turn the odds back."),
)
def update_with_a_ratio(dice: Dice) -> Problem:
    s, before = dice.pick(STORIES), dice.whole(10, 60, 5) / 100
    result, ratio = dice.form(("flags", dice.whole(3, 15)), ("clears", dice.whole(10, 40, 5) / 100))
    odds, after = before / (1 - before), _updated(before, ratio)
    return ask_decimal(
        f"{s.opening}\n\nFrom other evidence, an expert gives one {s.record} a probability of "
        f"{before:g} of being {s.positive}. Then the {s.model} {result} that {s.record}, a result "
        f"whose likelihood ratio is {ratio:g}. What is the **probability** now?",
        after,
        f"The odds were {before:g} / {1 - before:g} = {odds:.4g}. Times {ratio:g}, they are "
        f"{odds * ratio:.4g}. As a probability, that is {odds * ratio:.4g} / "
        f"(1 + {odds * ratio:.4g}) = {after:.3f}.",
        Mistake(
            "odds instead of a probability",
            odds * ratio,
            "Those are the new odds. The probability is odds / (1 + odds).",
        ),
        Mistake(
            "the probability multiplied, not the odds",
            before * ratio,
            "A likelihood ratio multiplies the odds, which are p / (1 - p).",
        ),
        Mistake(
            "a probability used as odds",
            before * ratio / (1 + before * ratio),
            "Your last step is right, but begin with the odds, p / (1 - p).",
        ),
    )


@family(
    "From a test's rates to the odds",
    reveals=(_ODDS, _NO_PREVALENCE, _COMPLEMENT),
    hints=("LR+ is sensitivity divided by the false positive rate.", "Multiply the odds by it."),
)
def odds_after_a_flag(dice: Dice) -> Problem:
    s, m, case = _draw_test(dice)
    before, ratio = m.positives / m.negatives, m.lr_positive
    return ask_decimal(
        f"{case}\n\nOne {s.record} is flagged. What are the **odds** that this {s.record} is "
        f"{s.positive}? (Odds of 1 to 4 are 0.25.)",
        before * ratio,
        f"The odds before are {m.prevalence:.2f} / {1 - m.prevalence:.2f} = {before:.4g}. LR+ is "
        f"{m.recall:.2f} / {m.fpr:.2f} = {ratio:.4g}. Their product is {before * ratio:.3f}.",
        Mistake(_ODDS, m.precision, "That is the probability. The odds are p / (1 - p)."),
        Mistake(
            "a probability used as odds",
            m.prevalence * ratio,
            "You multiplied the prevalence. Turn it into odds first: p / (1 - p).",
        ),
        Mistake(_NO_PREVALENCE, ratio, "That is LR+. It has still to multiply the odds before."),
        Mistake(
            "specificity instead of the false positive rate",
            before * m.recall / m.specificity,
            "LR+ divides by the share of the negatives that is flagged: 1 - specificity.",
        ),
    )


def _rates(_: np.random.Generator) -> Iterator[Case]:
    for rates in product((0.1, 0.01, 0.35, 0.8), (0.9, 0.6, 0.99), (0.8, 0.95, 0.55)):
        yield dict(zip(("prevalence", "sensitivity", "specificity"), rates, strict=True))


def _both_values(*rates: float) -> tuple[float, float]:
    m = _expected(*rates)
    return m.precision, m.npv


_PREDICTIVE_VALUES = FindTheBug(
    "predictive_values",
    (),
    prompt="It takes three shares, each above 0 and below 1, and should return PPV and then NPV.",
    reference=_both_values,
    cases=_rates,
    off_limits=("precision", "npv", "from_rates"),
)
_BAYES = (
    """
    def predictive_values(prevalence, sensitivity, specificity):
        tp = prevalence * sensitivity
        fn = prevalence * (1 - sensitivity)
        fp = (1 - prevalence) * (1 - specificity)
        tn = (1 - prevalence) * specificity
        return tp / (tp + fp), tn / (tn + fn)
    """,
    """
    def predictive_values(prevalence, sensitivity, specificity):
        odds = prevalence / (1 - prevalence)
        if_flagged = odds * sensitivity / (1 - specificity)
        if_cleared = odds * (1 - sensitivity) / specificity
        ppv = if_flagged / (1 + if_flagged)
        npv = 1 / (1 + if_cleared)
        return ppv, npv
    """,
)
_FPR = "The share of the negatives that is flagged is 1 - specificity."
_BAYES_BUGS = (
    Bug(_COMPLEMENT, "* (1 - specificity)", "* specificity", _FPR),
    Bug(_COMPLEMENT, "sensitivity / (1 - specificity)", "sensitivity / specificity", _FPR),
    Bug(_SWAPPED, "tp = prevalence * sensitivity", "tp = prevalence * specificity", _TWO_CLASSES),
    Bug(_REVERSED, "tp / (tp + fp)", "tp / (tp + fn)", "PPV is a share of the flagged records."),
    Bug(_REVERSED, "tn / (tn + fn)", "tn / (tn + fp)", "NPV is a share of the cleared records."),
    Bug(
        _NO_PREVALENCE,
        "tn = (1 - prevalence) * specificity",
        "tn = specificity",
        "Specificity is a share of the negatives alone, not of every record.",
    ),
    Bug(
        _ODDS, "odds = prevalence / (1 - prevalence)", "odds = prevalence", "Odds are p / (1 - p)."
    ),
    Bug(
        _ODDS,
        "ppv = if_flagged / (1 + if_flagged)",
        "ppv = if_flagged",
        "A probability is odds / (1 + odds).",
    ),
)


@family(
    "Mend Bayes' rule",
    reveals=(_COMPLEMENT, _SWAPPED, _REVERSED, _NO_PREVALENCE, _ODDS),
    hints=("Say in words what each line works out.", _TREE),
)
def predictive_values(dice: Dice) -> Problem:
    return ask_to_mend(dice, _PREDICTIVE_VALUES, _BAYES, _BAYES_BUGS)
