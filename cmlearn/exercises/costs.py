"""Lesson 7: costs and thresholds."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import cycle
from types import SimpleNamespace

import numpy as np

from cmlearn import datasets, metrics
from cmlearn.checking import cases, values
from cmlearn.checking.calling import Case
from cmlearn.checking.exercise import Mistake, adapted
from cmlearn.checking.functions import FindTheBug, Implement
from cmlearn.checking.values import Calculate, Choose, Condition, Construct, Option
from cmlearn.checking.written import Guess, Written
from cmlearn.exercises.shared import of_matrix, tuned_cost
from cmlearn.metrics import Array, ConfusionMatrix

Pricing = Callable[[ConfusionMatrix, float, float], float]


def _cost(m: ConfusionMatrix, fp_cost: float, fn_cost: float) -> float:
    return metrics.expected_cost(m, fp_cost=fp_cost, fn_cost=fn_cost)


_SWAPPED = Mistake(
    "the costs swapped",
    lambda m, fp, fn: _cost(m, fn, fp),
    "A false alarm is a *negative* that was flagged, and a miss is a *positive* that was cleared. "
    "You charged each at the other's price.",
)
_MISTAKEN_PRICES = (
    _SWAPPED,
    Mistake(
        "rates instead of counts",
        lambda m, fp, fn: m.fp / m.negatives * fp + m.fn / m.positives * fn,
        "You priced FPR and FNR, as if the two classes were the same size. It is each *error* that "
        "costs, so price the counts FP and FN.",
    ),
    Mistake(
        "the costs ignored",
        lambda m, fp, fn: _cost(m, 1, 1),
        "You counted every error as 1, as accuracy does. Multiply each kind by its own cost.",
    ),
)
_MISTAKEN_BILLS = (
    Mistake(
        "the total instead of the mean",
        lambda m, fp, fn: m.fp * fp + m.fn * fn,
        "That is the whole bill. Divide by the number of records.",
    ),
    Mistake(
        "the cost per error",
        lambda m, fp, fn: (m.fp * fp + m.fn * fn) / (m.fp + m.fn),
        "Divide by all the records, the rightly predicted ones too. They cost 0.",
    ),
)


def _of_payments(pricing: Pricing) -> Callable[..., float]:
    def on_numbers(g: SimpleNamespace) -> float:
        fp, fn = g.blocked - g.caught, g.frauds - g.caught
        m = ConfusionMatrix(tp=g.caught, fp=fp, fn=fn, tn=g.payments - g.frauds - fp)
        return pricing(m, g.block_cost, g.fraud_cost)

    return on_numbers


cost_per_payment = Calculate(
    "cost_per_payment",
    title="The bank's bill",
    prompt="A bank blocks every payment that its model flags as fraud. With the made-up numbers "
    "below, what is the expected cost per payment? Right decisions count as free. Give at least "
    "three decimal places, or leave the arithmetic to Python.",
    meanings={
        "payments": "payments in all",
        "frauds": "payments that really are fraud",
        "caught": "frauds that were blocked",
        "blocked": "payments that were blocked, honest or not",
        "block_cost": "the cost of blocking an honest payment",
        "fraud_cost": "the cost of letting a fraud through",
    },
    given={
        "payments": 20000,
        "frauds": 100,
        "caught": 70,
        "blocked": 470,
        "block_cost": 6,
        "fraud_cost": 240,
    },
    draw=lambda random: {
        "payments": 1000 * random.integers(12, 40),
        "frauds": random.integers(90, 140),
        "caught": random.integers(50, 85),
        "blocked": 10 * random.integers(30, 70),
        "block_cost": random.integers(4, 10),
        "fraud_cost": 10 * random.integers(15, 40),
    },
    answer=_of_payments(_cost),
    explanation="Compare it with no model at all, which pays for every fraud.",
    mistakes=adapted(
        _of_payments,
        _SWAPPED,
        *_MISTAKEN_BILLS,
        Mistake(
            "every flag charged as a false alarm",
            lambda m, fp, fn: (m.flagged * fp + m.fn * fn) / m.total,
            "Some of the blocked payments were fraud, and blocking those was right.",
        ),
        Mistake(
            "the caught frauds charged",
            lambda m, fp, fn: (m.fp * fp + m.tp * fn) / m.total,
            "A fraud that is caught costs nothing. Charge for those that got through.",
        ),
        Mistake(
            "every fraud charged as a miss",
            lambda m, fp, fn: (m.fp * fp + m.positives * fn) / m.total,
            "Only the frauds that were not caught are misses.",
        ),
    ),
    hints=(
        "Find the two errors first. How many blocked payments were honest? How many frauds passed?",
        "Multiply each count by its own cost, add the two, and divide by `payments`.",
    ),
)


def _priced(unpriced: Iterator[Case]) -> Iterator[Case]:
    prices = cycle(((2, 7), (7, 2), (1, 10), (3, 4), (10, 1), (0.5, 1.75), (5, 3)))
    for case, (fp_cost, fn_cost) in zip(unpriced, prices, strict=False):
        yield {**case, "fp_cost": fp_cost, "fn_cost": fn_cost}


expected_cost = Implement(
    "expected_cost",
    title="Write the expected cost",
    prompt="Write a function that gives the mean cost per record, where a false positive costs "
    "`fp_cost`, a false negative costs `fn_cost`, and right answers are free. `y_true` and "
    "`y_pred` are NumPy arrays of 0s and 1s, and hold at least one record.",
    reference=of_matrix(_cost),
    cases=lambda random: _priced(cases.predictions(random)),
    off_limits=("expected_cost",),
    mistakes=adapted(
        of_matrix,
        *_MISTAKEN_PRICES,
        *_MISTAKEN_BILLS,
        Mistake(
            "missing brackets",
            [
                lambda m, fp, fn: m.fp * fp + m.fn * fn / m.total,
                lambda m, fp, fn: m.fn * fn + m.fp * fp / m.total,
            ],
            "Python divides before it adds. Put brackets around the whole bill.",
        ),
        Mistake(
            "one kind of error left out",
            [lambda m, fp, fn: _cost(m, fp, 0), lambda m, fp, fn: _cost(m, 0, fn)],
            "The bill has two lines: one for the false alarms and one for the misses.",
        ),
        Mistake(
            "right answers charged",
            [
                lambda m, fp, fn: (m.flagged * fp + m.fn * fn) / m.total,
                lambda m, fp, fn: (m.fp * fp + m.positives * fn) / m.total,
                lambda m, fp, fn: (m.fp * fp + m.tp * fn) / m.total,
                lambda m, fp, fn: (m.fp * fp + m.tn * fn) / m.total,
            ],
            "Only errors cost anything. Count the flags that are *wrong*, and the positives that "
            "are *missed*.",
        ),
    ),
    hints=(
        "Count the false positives and the false negatives, as in lesson 1.",
        "Multiply each count by its cost. Add the two in brackets, and divide by `len(y_true)`.",
    ),
)


def _search(
    y_true: Array,
    scores: Array,
    fp_cost: float,
    fn_cost: float,
    *,
    pricing: Pricing = _cost,
    among: Callable[[Array], Iterable[float]] = lambda s: [*np.unique(s).tolist(), np.inf],
    strict: bool = False,
) -> float:
    """The cheapest threshold by some reckoning. It raises ValueError if there is a tie."""
    counts = metrics.threshold_counts(y_true, scores)
    bills = {
        t: pricing(counts.at(np.nextafter(t, np.inf) if strict else t), fp_cost, fn_cost)
        for t in among(scores)
    }
    lowest = min(bills.values())
    (threshold,) = (t for t, bill in bills.items() if bill <= lowest + 1e-12)
    return threshold


def _lowest_cost(y_true: Array, scores: Array, fp_cost: float, fn_cost: float) -> float:
    best = metrics.best_threshold(y_true, scores, fp_cost=fp_cost, fn_cost=fn_cost)
    return _cost(best.matrix, fp_cost, fn_cost)


def _position(y_true: Array, scores: Array, fp_cost: float, fn_cost: float) -> int:
    return [*scores, np.inf].index(_search(y_true, scores, fp_cost, fn_cost))


cheapest_threshold = Implement(
    "cheapest_threshold",
    title="Find the cheapest threshold",
    prompt="Write a function that finds the threshold with the lowest cost, where a false "
    "positive costs `fp_cost` and a false negative `fn_cost`. `y_true` and `scores` are NumPy "
    "arrays.\n\n"
    "The matrix changes only at a score, so try each score as the threshold. Also try `np.inf`, "
    "infinity, which flags nothing. So the candidates are `list(scores) + [np.inf]`. Return the "
    "one that costs least.\n\n"
    "A score at or above the threshold is flagged. In the check's inputs, one threshold is always "
    "cheaper than all the others.",
    reference=_search,
    cases=lambda random: _priced(cases.short_scored(random)),
    off_limits=("best_threshold",),
    mistakes=(
        Mistake(
            "flagging nothing never tried",
            partial(_search, among=np.unique),
            "Every score flags at least one record. When false alarms are dear, it can be cheapest "
            "to flag none: try `np.inf` as well.",
        ),
        Mistake(
            "always flagging nothing",
            lambda *_: np.inf,
            "You always return infinity. Does your loop keep both the best threshold so far and "
            "its cost? And does it try every score? On an array, `scores + [np.inf]` does "
            "arithmetic, so write `list(scores) + [np.inf]`.",
        ),
        Mistake(
            "`>` instead of `>=`",
            partial(_search, strict=True),
            "A score *at* the threshold is flagged too. With `>`, you land one score too low.",
        ),
        *adapted(lambda pricing: partial(_search, pricing=pricing), *_MISTAKEN_PRICES),
        Mistake(
            "the dearest threshold",
            partial(_search, pricing=lambda m, fp, fn: -_cost(m, fp, fn)),
            "You kept the threshold with the *highest* cost. Is a comparison the wrong way round?",
        ),
        Mistake(
            "the cost instead of the threshold",
            [_lowest_cost, lambda y_true, *rest: _lowest_cost(y_true, *rest) * len(y_true)],
            "You found the lowest cost. Return the threshold that gives it.",
        ),
        Mistake(
            "the position instead of the threshold",
            _position,
            "You returned the cheapest candidate's place in the list. Return the candidate itself.",
        ),
        Mistake(
            "the break-even formula used on any score",
            lambda y_true, scores, fp, fn: metrics.cost_threshold(fp_cost=fp, fn_cost=fn),
            "That formula needs scores that are true probabilities. These could be anything, so "
            "price each candidate on the records.",
        ),
    ),
    hints=(
        "Loop over the candidates, and work out the bill for each as in exercise 2.",
        "For each, `scores >= threshold` gives the predictions. Count the errors and price them.",
        "Keep the lowest cost so far, starting from `np.inf`, and the threshold that gave it.",
    ),
)

break_even = Calculate(
    "break_even",
    title="When to stop the pump",
    prompt="A factory's model gives the true probability that a pump is about to fail. The two "
    "errors have the costs below, and right decisions count as free. Above what probability does "
    "it pay to stop the pump? Give at least three decimal places.",
    meanings={
        "inspection": "the cost of stopping a pump that was sound",
        "breakdown": "the cost of leaving a failing pump running",
    },
    given={"inspection": 400, "breakdown": 4600},
    draw=lambda random: {
        "inspection": 50 * random.integers(4, 16),
        "breakdown": 100 * random.integers(25, 80),
    },
    answer=lambda g: metrics.cost_threshold(fp_cost=g.inspection, fn_cost=g.breakdown),
    explanation="Most of the pumps stopped at that threshold are sound, and it still pays.",
    mistakes=(
        Mistake(
            "the costs swapped",
            lambda g: metrics.cost_threshold(fp_cost=g.breakdown, fn_cost=g.inspection),
            "A miss is the dearer error here, so a small chance should be enough to act on. The "
            "cost of a *false alarm* goes on top.",
        ),
        Mistake(
            "odds instead of a probability",
            lambda g: g.inspection / g.breakdown,
            "The ratio of the costs gives the break-even *odds*. For a probability, divide by the "
            "sum of both costs.",
        ),
        Mistake(
            "the threshold is always a half",
            lambda g: 0.5,
            "A half is the break-even point only when the two errors cost the same.",
        ),
    ),
    hints=(
        "A failing pump is positive. Which of the two costs is that of a false alarm?",
        "Divide the cost of a false alarm by the sum of the two costs.",
    ),
)

CORNER = 0.38


def _textbook_choice(e: SimpleNamespace) -> float:
    """The cheapest threshold, or the corner if that is as cheap."""
    textbook = datasets.fawcett()
    corner = metrics.confusion_at(textbook.y_true, textbook.scores, CORNER)
    best = metrics.best_threshold(textbook.y_true, textbook.scores, **vars(e))
    as_cheap = math.isclose(_cost(corner, **vars(e)), _cost(best.matrix, **vars(e)))
    return CORNER if as_cheap else best.threshold


costs_for_a_corner = Construct(
    "costs_for_a_corner",
    title="Make a corner win",
    prompt="A model was tested on 10 positives and 10 negatives. These are the corners of its ROC "
    "hull, after the one where nothing is flagged.\n\n"
    "| Threshold | 0.8 | 0.54 | 0.38 | 0.3 | 0.1 |\n"
    "|:--|--:|--:|--:|--:|--:|\n"
    "| False alarms | 0 | 1 | 5 | 9 | 10 |\n"
    "| Misses | 8 | 5 | 2 | 0 | 0 |\n\n"
    "Invent the costs of a false alarm and of a miss, both above 0, for which **0.38 is the "
    "cheapest threshold**.",
    fields={"fp_cost": values.as_number, "fn_cost": values.as_number},
    conditions=(
        Condition(
            "an error is free",
            lambda e: e.fp_cost > 0 and e.fn_cost > 0,
            "Give both errors a cost above 0.",
        ),
        Condition(
            "false alarms are too dear",
            lambda e: _textbook_choice(e) <= CORNER,
            "To bring the threshold down, make a miss dearer or a false alarm cheaper.",
        ),
        Condition(
            "misses are too dear",
            lambda e: _textbook_choice(e) >= CORNER,
            "To bring the threshold up, make a miss cheaper or a false alarm dearer.",
        ),
    ),
    describe=lambda e: f"At your costs, the threshold to choose is {_textbook_choice(e)}.",
    explanation="Each corner wins for a range of cost ratios, set by the slopes on either side.",
    hints=(
        "Going from 0.54 to 0.38 adds 4 false alarms and saves 3 misses. That must be worth it.",
        "Going on to 0.3 adds 4 more false alarms and saves only 2 misses. That must not be.",
    ),
)

youden_assumes = Choose(
    "youden_assumes",
    title="J's hidden price",
    prompt="A disease affects 1% of the people tested. You choose the threshold with the largest "
    "Youden's J, which is TPR − FPR. What have you assumed?\n\n"
    "- **a.** Nothing at all about what the errors cost\n"
    "- **b.** A miss costs the same as a false alarm\n"
    "- **c.** A false alarm costs as much as 99 misses\n"
    "- **d.** A miss costs as much as 99 false alarms",
    options={
        "a": Option(
            "Youden's J needs no costs",
            "J asks for no costs, but it still trades one error against the other at a fixed "
            "rate. That rate is a choice of costs, made for you.",
        ),
        "b": Option(
            "J confused with accuracy",
            "Equal costs would give the most *accurate* threshold. J weighs the two *rates* "
            "equally, and here one miss moves its rate much further than one false alarm does.",
        ),
        "c": Option(
            "the costs swapped",
            "It is the other way round. With so many negatives, one false alarm barely moves FPR.",
        ),
        "d": Option(
            None,
            "Among 1,000 people, one miss takes 1/10 off J, and one false alarm 1/990. So J will "
            "accept up to 99 false alarms to save one miss, whether or not you would.",
        ),
    },
    hints=(
        "Take 1,000 people, 10 of them sick. How far does TPR fall with one more miss?",
        "How many more false alarms, among the 990 healthy people, raise FPR by as much?",
    ),
)


def _allowed_recalls(y_true: Array, scores: Array, min_precision: float) -> Array:
    precision, recall, _ = metrics.pr_curve(y_true, scores)
    return recall[:-1][precision[:-1] >= min_precision]


def _recall_at(y_true: Array, scores: Array, min_precision: float) -> float:
    m = metrics.recall_at_precision(y_true, scores, min_precision).matrix
    return m.tp / m.positives


recall_at_precision = FindTheBug(
    "recall_at_precision",
    title="Find the bug in a search for a threshold",
    prompt="This function should return the best recall of any threshold whose precision is at "
    "least `min_precision`, or 0.0 if there is none. Its author stops searching as soon as it "
    "looks hopeless. Mend it. (The mean of the flagged labels is the precision.)",
    reference=_recall_at,
    starter="""
def recall_at_precision(y_true, scores, min_precision):
    best = 0.0
    for threshold in sorted(scores, reverse=True):
        flagged_labels = y_true[scores >= threshold]
        if np.mean(flagged_labels) < min_precision:
            break
        best = np.sum(flagged_labels) / np.sum(y_true)
    return best
""",
    cases=lambda random: cases.with_argument(
        cases.short_scored(random), "min_precision", (0.5, 0.625, 0.75, 0.5, 1.0)
    ),
    off_limits=("recall_at_precision",),
    mistakes=(
        Mistake(
            "the first threshold that will do",
            lambda *arguments: min(_allowed_recalls(*arguments), default=0.0),
            "Several thresholds may be precise enough. Keep the *highest* recall among them.",
        ),
        Mistake(
            "exactly enough is refused",
            lambda y_true, scores, least: max(
                _allowed_recalls(y_true, scores, least + 1e-9), default=0.0
            ),
            "*At least* includes a precision that equals the requirement.",
        ),
    ),
    hints=(
        "Work out the precision at each threshold of the input shown. Does it only ever fall?",
        "After a dip, precision can rise again. `break` leaves a loop; `continue` skips one turn.",
    ),
)

tuned_on_the_test = Choose(
    "tuned_on_the_test",
    title="Only one number",
    prompt="A team tries 200 thresholds on its 150 test records, and reports the lowest cost. "
    "What should you expect on new records of the same kind?\n\n"
    "- **a.** The same cost, since the model itself was not retrained\n"
    "- **b.** A higher cost, since the winner was partly lucky\n"
    "- **c.** A lower cost, since small tests exaggerate errors\n"
    "- **d.** The same cost, provided that they tried enough thresholds",
    options={
        "a": Option(
            "tuning the threshold on the test set is harmless",
            "The threshold is part of the classifier, and it was fitted to those very records. "
            "One number is enough to fit some of their luck.",
        ),
        "b": Option(
            None,
            "The winner of many tries is partly good and partly lucky, and the luck stays behind. "
            "Choose on one set of records, and measure on another.",
        ),
        "c": Option(
            "the bias points the wrong way",
            "They kept the *lowest* of many costs, so luck can only have been picked in their "
            "favour.",
        ),
        "d": Option(
            "more tries taken for a cure",
            "More tries can only lower the reported cost, and give luck more chances. The cure "
            "is fresh records.",
        ),
    },
    hints=(
        "Which records chose the threshold? Which records measured it?",
        "Of 200 costs that each hold some luck, is the lowest likely to be a lucky one?",
    ),
)

VALIDATION, TEST, ALL = slice(284), slice(284, None), slice(None)


def _biopsy_cost(g: SimpleNamespace, chosen_on: slice, measured_on: slice) -> float:
    lumps = datasets.biopsies()
    return tuned_cost(lumps.y_true, lumps.concavity, chosen_on, measured_on, **vars(g))


honest_cost = Calculate(
    "honest_cost",
    title="An honest report",
    prompt="`cm.datasets.biopsies()` holds 569 breast lumps, with `y_true` 1 for cancer. A clinic "
    "will flag them by `concavity`: how deep the dents in a nucleus's outline are. It wants the "
    "cheapest threshold at the costs below.\n\n"
    "Use the **first 284** biopsies as the validation set and the rest as the test set. What "
    "expected cost should it report? Use the library's `cm.best_threshold`, `cm.confusion_at` and "
    "`cm.expected_cost`, and do not round.",
    meanings={
        "fp_cost": "the cost of one false alarm",
        "fn_cost": "the cost of one miss",
    },
    given={"fp_cost": 1, "fn_cost": 10},
    draw=lambda random: {"fp_cost": random.integers(2, 10), "fn_cost": random.integers(12, 100)},
    answer=lambda g: _biopsy_cost(g, VALIDATION, TEST),
    explanation="The records that measured it had no say in the threshold, so you can report it.",
    mistakes=(
        Mistake(
            "measured on the validation set",
            lambda g: _biopsy_cost(g, VALIDATION, VALIDATION),
            "That is the cost on the records that chose the threshold. Take the threshold to the "
            "test records, and make a new matrix there.",
        ),
        Mistake(
            "tuned on the test set",
            lambda g: _biopsy_cost(g, TEST, TEST),
            "You let the test records choose their own threshold. Choose on the validation set.",
        ),
        Mistake(
            "the records not split",
            lambda g: _biopsy_cost(g, ALL, ALL),
            "You chose and measured on all the records. Each half has one job.",
        ),
        Mistake(
            "tuned on all the records",
            lambda g: _biopsy_cost(g, ALL, TEST),
            "The test records helped to choose your threshold. Choose on the first half alone.",
        ),
        Mistake(
            "measured on all the records",
            lambda g: _biopsy_cost(g, VALIDATION, ALL),
            "Your threshold is right, but half of the records that measured it also chose it. "
            "Measure on the second half alone.",
        ),
        Mistake(
            "the halves swapped",
            lambda g: _biopsy_cost(g, TEST, VALIDATION),
            "The method is sound, but here the *first* half chooses and the second measures.",
        ),
    ),
    hints=(
        "Give `cm.best_threshold` the two costs and the first half: `lumps.y_true[:284]` and "
        "`lumps.concavity[:284]`.",
        "Pass its `.threshold` to `cm.confusion_at` with the `[284:]` records, then price that "
        "matrix with `cm.expected_cost`.",
    ),
)

two_customers = Written(
    "two_customers",
    title="Two customers",
    prompt="One model spots water leaks from the sound in a pipe. Your firm will sell it in a "
    "gadget for homes, and to a chemical plant that has an engineer on duty. A colleague proposes "
    "a threshold of 0.5 for both. Reply in four to six sentences.",
    rubric=(
        ("Says what a false alarm and a miss cost each customer", 1),
        ("Says which threshold should be lower, and what 0.5 assumes", 1),
        ("Says which records would choose each threshold, and which would measure it", 1),
    ),
)

dearer_misses = Guess(
    ("To a higher threshold", "To a lower threshold", "It stays where it is"),
    answer="To a lower threshold",
    why="Dearer misses push the threshold down, so that more is flagged.",
)

doubled_costs = Guess(
    ("It moves to a higher threshold", "It moves to a lower threshold", "It stays where it is"),
    answer="It stays where it is",
    why="Doubling both costs doubles the bill and moves nothing: only their *ratio* matters.",
)

best_f2_is_cheapest = Guess(
    ("Yes", "No"),
    answer="No",
    why="For the snails, the best F2 runs up a bill of 196, and the cheapest threshold only 162.",
)

lower_cost = Guess(
    ("On the sample that tuned it", "On the rest", "About the same on both"),
    answer="On the sample that tuned it",
    why="Tuned on 50 emails, a threshold promises 0.119 on average and delivers 0.285.",
)
