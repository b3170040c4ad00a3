"""Lesson 10: uncertainty."""

import math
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
from cmlearn.exercises.shared import of_matrix
from cmlearn.metrics import ConfusionMatrix


def _shares(random: np.random.Generator) -> Iterator[Case]:
    results = [(1, 4), (90, 100), (1, 2), (2, 3), (0, 5), (5, 5), (1, 1), (997, 1_000)]
    results += [(int(random.integers(n + 1)), n) for n in random.integers(2, 500, 25).tolist()]
    return ({"successes": successes, "trials": trials} for successes, trials in results)


def _of_share(formula: Callable[[float, int], float]) -> Callable[[int, int], float]:
    return lambda successes, trials: formula(successes / trials, trials)


standard_error = Implement(
    "standard_error",
    title="Write the standard error",
    prompt="Write a function that gives the standard error of a share. Statisticians call the "
    "records *trials*, and those that count towards the share *successes*. Both are whole "
    "numbers, and there is at least one trial. `np.sqrt` takes a square root.",
    reference=metrics.standard_error,
    cases=_shares,
    off_limits=("standard_error", "wald_interval", "std_prop", "sem"),
    mistakes=adapted(
        _of_share,
        Mistake(
            "no square root",
            lambda p, n: p * (1 - p) / n,
            "That is the standard error squared, which is called the variance. Take its root.",
        ),
        Mistake(
            "the trials left outside the root",
            lambda p, n: math.sqrt(p * (1 - p)) / n,
            "Divide by `trials` first, and then take the root of the whole fraction.",
        ),
        Mistake(
            "the trials left out",
            lambda p, n: math.sqrt(p * (1 - p)),
            "Your result does not shrink as the test set grows. Divide by `trials` under the root.",
        ),
        Mistake(
            "the error of the count",
            lambda p, n: math.sqrt(p * (1 - p) * n),
            "That is how far the *number* of successes strays. For the share, divide by `trials` "
            "under the root.",
        ),
        Mistake(
            "divided by the successes",
            lambda p, n: math.sqrt(p * (1 - p) / (p * n)),
            "The *n* of the formula is all the trials, whether they succeeded or not.",
        ),
        Mistake(
            "`1 - p` left out",
            lambda p, n: math.sqrt(p / n),
            "Multiply the share by one minus the share. 90 of 100 is as uncertain as 10 of 100.",
        ),
        Mistake(
            "one trial too few",
            lambda p, n: math.sqrt(p * (1 - p) / (n - 1)),
            "Some formulas divide by `n - 1`. This one divides by `trials` itself.",
        ),
        Mistake(
            "halved instead of rooted",
            lambda p, n: p * (1 - p) / n / 2,
            "`x ** 1 / 2` is half of `x`. Write `x ** 0.5` or `np.sqrt(x)`.",
        ),
        Mistake(
            "the margin instead of the standard error",
            lambda p, n: 1.96 * math.sqrt(p * (1 - p) / n),
            "Multiplying by 1.96 gives the margin of an interval. Return one standard error.",
        ),
    ),
    hints=(
        "The *p* of the formula is not an argument. Work it out first, from the two counts.",
        "With `p = successes / trials`, everything else goes inside one `np.sqrt(...)`.",
    ),
)

meaning_of_95 = Choose(
    "meaning_of_95",
    title="What 95% means",
    prompt="A report gives a model's accuracy as 0.90, with a 95% confidence interval of 0.87 to "
    "0.93. What does the 95% describe?\n\n"
    "- **a.** How many of the model's predictions can be trusted to be right\n"
    "- **b.** How often a new test set will give an accuracy from 0.87 to 0.93\n"
    "- **c.** How often intervals made in this way contain the true accuracy\n"
    "- **d.** How likely the accuracy is to stay in that range as the data changes",
    options={
        "a": Option(
            "confidence taken for accuracy",
            "The share of right predictions is the accuracy, about 0.90. A poor model can have a "
            "95% interval too.",
        ),
        "b": Option(
            "an interval for the next estimate",
            "The interval aims at the true value. A new test set has luck of its own on top of "
            "this one's: if it is the same size, it lands inside only about five times in six.",
        ),
        "c": Option(
            None,
            "The true value stays put, and the interval moves from one test set to the next. "
            "About 95 in 100 of them catch it.",
        ),
        "d": Option(
            "an interval taken to cover changing data",
            "It allows only for the luck of drawing these records. If the data changes, the true "
            "accuracy can go anywhere.",
        ),
    },
    hints=(
        "From one test set to the next, what stays still, and what changes?",
        "About 1 interval in 20 misses. What does it miss?",
    ),
)


def _simple_interval(example: SimpleNamespace) -> metrics.Interval:
    return metrics.wald_interval(example.successes, example.trials)


better_than_perfect = Construct(
    "better_than_perfect",
    title="Better than perfect",
    prompt="The simple 95% interval for a share of successes is that share ± 1.96 standard "
    "errors. Invent a result with **at least 50 trials** whose simple interval **reaches above "
    "1**.",
    fields={"successes": values.as_count, "trials": values.as_count},
    conditions=(
        Condition("too few trials", lambda e: e.trials >= 50, "It needs at least 50 trials."),
        Condition(
            "an interval with no width",
            lambda e: e.successes < e.trials,
            "A perfect result has a standard error of 0, so it stops at 1. Allow a failure.",
        ),
        Condition(
            "the interval stays below 1",
            lambda e: _simple_interval(e).high > 1,
            "The margin must be larger than the distance from the share to 1. Try fewer failures.",
        ),
    ),
    describe=lambda e: (
        f"Your simple interval runs from {_simple_interval(e).low:.4f} to "
        f"{values.told_apart(_simple_interval(e).high, 1, 4)}."
    ),
    explanation="No share can be above 1. More trials do not cure this: the simple recipe needs "
    "plenty of successes *and* plenty of failures, and good models have few failures.",
    hints=(
        "The share must be close to 1, but its standard error must not be 0.",
        "Take 100 trials, and the fewest failures that leave the interval some width.",
    ),
)


def _wilson(counts: Callable[[ConfusionMatrix], tuple[float, float]]) -> Callable[..., object]:
    return of_matrix(lambda m: metrics.wilson_interval(*counts(m)))


recall_interval = FindTheBug(
    "recall_interval",
    title="Find the bug in an interval for recall",
    prompt="This function should give Wilson's 95% interval for recall, with the help of "
    "`cm.wilson_interval(successes, trials)`. Mend it. There is always at least one positive.",
    reference=_wilson(lambda m: (m.tp, m.positives)),
    starter="""
def recall_interval(y_true, y_pred):
    found = np.sum((y_true == 1) & (y_pred == 1))
    return cm.wilson_interval(found, len(y_true))
""",
    tolerance=2e-5,  # The lesson's z is 1.96, and the library's is 1.959964.
    # With nothing flagged, the interval for precision would raise an error and go unnamed.
    cases=lambda random: (case for case in cases.predictions(random) if np.any(case["y_pred"])),
    mistakes=adapted(
        _wilson,
        Mistake(
            "the interval for precision",
            lambda m: (m.tp, m.flagged),
            "Your trials are the flagged records. Recall is a share of the *actual* positives.",
        ),
        Mistake(
            "the interval for accuracy",
            lambda m: (m.tp + m.tn, m.total),
            "You count every right answer, out of every record. Recall ignores the negatives.",
        ),
        Mistake(
            "negatives counted as evidence",
            lambda m: (round(m.tp / m.positives * m.total), m.total),
            "Your interval is in the right place but too narrow. A negative record says nothing "
            "about recall, so it is not a trial.",
        ),
        Mistake(
            "the interval for the miss rate",
            lambda m: (m.fn, m.positives),
            "The trials are right now, but your successes are the positives that were *missed*.",
        ),
    ),
    hints=(
        "Say recall as “so many out of so many”. Those are the successes and the trials.",
        "`found` is right. Which records had a chance of being found?",
        "Count the positives with `np.sum`. `len` counts every record, True or False.",
    ),
)


def _resamples(random: np.random.Generator) -> Iterator[Case]:
    draws = np.array([[0, 0, 1], [2, 1, 2]])
    yield {"draws": draws, "y_true": np.array([1, 0, 1]), "y_pred": np.array([1, 0, 0])}
    for size, resamples in product((2, 3, 4, 5, 8, 40), (2, 3, 1, 7)):
        y_true, y_pred = random.integers(2, size=(2, size))
        draws = random.integers(size, size=(resamples, size))
        yield {"draws": draws, "y_true": y_true, "y_pred": y_pred}


def _each_resample(measure: Callable[..., object]) -> Callable[..., list[object]]:
    return lambda draws, y_true, y_pred: [measure(rows, y_true, y_pred) for rows in draws]


_accuracies = _each_resample(lambda rows, t, p: metrics.accuracy(t[rows], p[rows]))


def _only(place: int) -> list[Callable[..., object]]:
    """One resample's accuracy, in a list or by itself."""
    return [lambda *a: [_accuracies(*a)[place]], lambda *a: _accuracies(*a)[place]]


resampled_accuracies = Implement(
    "resampled_accuracies",
    title="Write the bootstrap",
    prompt="Write the heart of a bootstrap for accuracy. We have made the random draws for you: "
    "`draws` holds one array of positions for each resample. In `for rows in draws:`, `rows` is "
    "each of those arrays in turn.\n\n"
    "`y_true` and `y_pred` are arrays of 0s and 1s. Return a list with the accuracy of each "
    "resample, in that order.",
    reference=_accuracies,
    cases=_resamples,
    mistakes=(
        Mistake(
            "labels parted from their predictions",
            [
                _each_resample(lambda rows, t, p: np.mean(t[rows] == p)),
                _each_resample(lambda rows, t, p: np.mean(t == p[rows])),
            ],
            "You resampled one array and not the other, so they no longer describe the same "
            "records. Index both with the same positions.",
        ),
        Mistake(
            "repeats dropped",
            _each_resample(lambda rows, t, p: np.mean((t == p)[np.unique(rows)])),
            "A record that was drawn twice counts twice. That keeps the resample at full size.",
        ),
        Mistake(
            "the draws not used",
            _each_resample(lambda rows, t, p: np.mean(t == p)),
            "Each of your values is the accuracy of the whole test set. Pick out `rows` first.",
        ),
        Mistake(
            "counts instead of shares",
            _each_resample(lambda rows, t, p: np.sum(t[rows] == p[rows])),
            "You counted the right answers. Divide by the number of records in the resample.",
        ),
        Mistake(
            "divided by the number of resamples",
            lambda draws, t, p: (t == p)[draws].sum(axis=1) / len(draws),
            "`len(draws)` is how many resamples there are. Each has `len(rows)` records.",
        ),
        Mistake(
            "the resamples averaged",
            lambda draws, t, p: np.mean((t == p)[draws]),
            "Their mean only repeats the estimate, roughly. The interval comes from how they "
            "*differ*, so return them all.",
        ),
        Mistake(
            "`return` inside the loop",
            _only(0),
            "Your function stops after the first resample. Append each accuracy to a list, and "
            "return the list once the loop has ended.",
        ),
        Mistake(
            "only the last resample kept",
            _only(-1),
            "Start the list before the loop, and append to it inside the loop.",
        ),
    ),
    hints=(
        "For one resample, `y_true[rows]` gives its labels. What gives its predictions?",
        "Start an empty list. For each `rows` in `draws`, append the share of places where the "
        "resampled labels equal the resampled predictions.",
    ),
)


def _two_models(random: np.random.Generator) -> Iterator[Case]:
    single = [np.array(record).reshape(3, 1) for record in product((1, 0), repeat=3)]
    sizes = (2, 2, 3, 3, 4, 5, 6, 8, *random.integers(9, 60, 14), 500)
    for y_true, pred_a, pred_b in single + [random.integers(2, size=(3, n)) for n in sizes]:
        yield {"y_true": y_true, "pred_a": pred_a, "pred_b": pred_b}


only_one_right = Implement(
    "only_one_right",
    title="Count the disagreements",
    prompt="Two models have made predictions for the same records. `y_true`, `pred_a` and "
    "`pred_b` are NumPy arrays of 0s and 1s. Write a function that returns two counts: the "
    "records that only model A got right, then those that only model B got right.",
    reference=lambda y_true, pred_a, pred_b: metrics.mcnemar(y_true, pred_a, pred_b)[:2],
    cases=_two_models,
    off_limits=("mcnemar",),
    mistakes=(
        Mistake(
            "the models swapped",
            lambda t, a, b: metrics.mcnemar(t, b, a)[:2],
            "The first count is where A is *right* and B is wrong.",
        ),
        Mistake(
            "flagging taken for being right",
            lambda t, a, b: (np.sum(a > b), np.sum(b > a)),
            "You counted where only one model said 1. Compare each model with `y_true`: a 0 can "
            "be the right answer.",
        ),
        Mistake(
            "shared successes counted",
            lambda t, a, b: (np.sum(a == t), np.sum(b == t)),
            "A record that both got right cannot tell them apart. Count it for neither.",
        ),
        Mistake(
            "each model's errors counted",
            lambda t, a, b: (np.sum(b != t), np.sum(a != t)),
            "A record that both got wrong cannot tell them apart. Count it for neither.",
        ),
        Mistake(
            "only the positives counted",
            lambda t, a, b: (np.sum((a > b) & (t == 1)), np.sum((b > a) & (t == 1))),
            "Clearing a negative that the other model flags is a win too.",
        ),
        Mistake(
            "the two counts added",
            lambda t, a, b: np.sum(a != b),
            "That is all the disagreements. Return two counts: those that A won, and those that "
            "B won.",
        ),
        Mistake(
            "`|` instead of `&`",
            lambda t, a, b: (np.sum((a == t) | (b != t)), np.sum((b == t) | (a != t))),
            "Both things must hold: this model is right *and* the other is wrong.",
        ),
    ),
    hints=(
        "`pred_a == y_true` is True where A is right. What is True where B is wrong?",
        "Join those two with `&`, each in its own brackets, and count. Then swap the models.",
    ),
)

read_the_p_value = Choose(
    "read_the_p_value",
    title="Read the result",
    prompt="On the same test set, two models have AUCs of 0.932 and 0.908. A paired test puts the "
    "difference between −0.020 and 0.067, with a p-value of 0.29. What may you conclude about "
    "their true AUCs?\n\n"
    "- **a.** They are equal, since the p-value is well above 0.05\n"
    "- **b.** There is a 29% chance that they are equal\n"
    "- **c.** The first is higher, since its estimate is higher\n"
    "- **d.** This test set cannot tell which one is higher",
    options={
        "a": Option(
            "no evidence taken for no difference",
            "The interval holds 0, but it also holds a sizeable lead for the first model. Failing "
            "to show a difference does not show that there is none.",
        ),
        "b": Option(
            "the p-value read backwards",
            "It is the chance of a gap this large *if* they are equal, not the chance that they "
            "are equal. That is the same swap as P(positive | sick) for P(sick | positive).",
        ),
        "c": Option(
            "an estimate taken for the truth",
            "It is the better bet, but no conclusion: equally good models would show a gap this "
            "large on more than a quarter of test sets.",
        ),
        "d": Option(
            None,
            "The interval runs from a small lead for the second model to a larger one for the "
            "first. It would take more old snails to settle it.",
        ),
    },
    hints=(
        "Look at the interval for the difference. Which true differences are still plausible?",
        "It holds negative values, zero and positive values. Has any of those been ruled out?",
    ),
)


def _pilot_study(random: np.random.Generator) -> dict[str, float]:
    margins = [(0.12, 0.04), (0.12, 0.02), (0.1, 0.02), (0.09, 0.03), (0.08, 0.02)]
    pilot_margin, wanted_margin = random.choice(margins)
    return {
        "pilot_positives": 5 * int(random.integers(8, 13)),
        "pilot_margin": pilot_margin,
        "wanted_margin": wanted_margin,
        "one_in": 10 * int(random.integers(2, 9)),
    }


def _narrowing(given: SimpleNamespace) -> float:
    return given.pilot_margin / given.wanted_margin


people_to_screen = Calculate(
    "people_to_screen",
    title="Plan the study",
    prompt="A made-up pilot study measured a screening test's **recall**, and the margin of its "
    "interval was too wide. From the numbers below, how many **people in all** must a new study "
    "screen to reach the margin that is wanted?\n\n"
    "Assume that recall stays the same, and scale up from the pilot by the square-root rule.",
    meanings={
        "pilot_positives": "sick people in the pilot",
        "pilot_margin": "the margin of the pilot's recall",
        "wanted_margin": "the margin that is wanted",
        "one_in": "one person in this many is sick",
    },
    given={"pilot_positives": 50, "pilot_margin": 0.12, "wanted_margin": 0.03, "one_in": 20},
    draw=_pilot_study,
    answer=lambda g: g.pilot_positives * _narrowing(g) ** 2 * g.one_in,
    explanation="Nearly all of them are healthy, and add nothing to what is known about recall.",
    mistakes=(
        Mistake(
            "only the positives counted",
            lambda g: g.pilot_positives * _narrowing(g) ** 2,
            "That is how many *sick* people it needs. How many must be screened to find them?",
        ),
        Mistake(
            "the square left out",
            lambda g: g.pilot_positives * _narrowing(g) * g.one_in,
            "The margin shrinks with the square root of the records, so the records must grow "
            "with the *square* of the narrowing.",
        ),
        Mistake(
            "the square and the healthy left out",
            lambda g: g.pilot_positives * _narrowing(g),
            "The positives must grow with the *square* of the narrowing, and each comes with "
            "many healthy people.",
        ),
        Mistake(
            "a root instead of a square",
            lambda g: g.pilot_positives * math.sqrt(_narrowing(g)) * g.one_in,
            "The margin goes with the root of the records. To get back to records, square.",
        ),
        Mistake(
            "the margins upside down",
            lambda g: g.pilot_positives / _narrowing(g) ** 2 * g.one_in,
            "That is smaller than the pilot. A narrower margin needs more people.",
        ),
    ),
    hints=(
        "How many times narrower must the margin be? Twice as narrow takes four times as many.",
        "Multiply `pilot_positives` by the square of that. Then turn sick people into all people.",
    ),
)

reply_to_the_manager = Written(
    "reply_to_the_manager",
    title="Reply to the manager",
    prompt="Two spam filters were tested on the same 400 emails, which date from 1999. The 95% "
    "interval for the old one's accuracy is 0.881 to 0.936, and for the new one's 0.930 to "
    "0.971.\n\n"
    "Only the new filter was right on 22 emails, and only the old one on 5, for which McNemar's "
    "p-value is 0.0015. A paired bootstrap puts the gain at 1.75 to 6.5 percentage points.\n\n"
    'Your manager has read only the first two intervals, and writes: "They overlap, so there is '
    'no difference. And with one test set we cannot know anyway." Reply in three to five '
    "sentences.",
    rubric=(
        ("Explains why overlapping intervals do not settle it, and cites the paired result", 1),
        ("Says how large the gain may be, with an interval that came from this one test set", 1),
        ("Names something that the interval does not allow for", 1),
    ),
)

spread_of_accuracy = Guess(
    ("About 0.01", "About 0.08", "About 0.3"),
    answer="About 0.08",
    why="They run from 0.87 to 0.95.",
)

more_positives = Guess(
    ("They miss less often, and get shorter", "They only get shorter"),
    answer="They only get shorter",
    why="Any 50 bars may be lucky, but the long-run share that catches the truth hardly moves.",
)

overlapping_intervals = Guess(
    ("It is just luck", "It is real, since 382 is more than 365", "Not enough to say"),
    answer="Not enough to say",
    why="Each interval allows for an easy or a hard test set, but both filters sat the *same* "
    "test, so there is a sharper way to compare them.",
)
