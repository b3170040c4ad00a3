"""Lesson 8: calibration."""

from collections.abc import Callable, Iterator
from itertools import cycle, product
from types import SimpleNamespace

import numpy as np

from cmlearn import metrics
from cmlearn.checking import values
from cmlearn.checking.calling import Case
from cmlearn.checking.exercise import Mistake, adapted
from cmlearn.checking.functions import FindTheBug, Implement
from cmlearn.checking.plain import Plain
from cmlearn.checking.values import Calculate, Choose, Condition, Construct, Option
from cmlearn.checking.written import Guess, Written
from cmlearn.exercises.shared import of_example
from cmlearn.metrics import Array


def _open_forecasts(random: np.random.Generator) -> Iterator[Case]:
    """Labels, and probabilities that are never exactly 0 or 1."""
    for scores in ([0.8], [0.3], [0.999], [0.001], [0.8, 0.3], [0.6, 0.6]):
        for labels in product((1, 0), repeat=len(scores)):
            yield {"y_true": np.array(labels), "scores": np.array(scores)}
    sizes = (*range(3, 9), *range(3, 9), *random.integers(9, 60, 18), 400, 2_000)
    for size, steps in zip(sizes, cycle((10, 100, 10, 1000, 20))):
        chances = random.integers(1, steps, size) / steps
        y_true = random.random(size) < chances ** random.uniform(0.3, 3)
        yield {"y_true": y_true.astype(int), "scores": chances}


def _forecasts(random: np.random.Generator) -> Iterator[Case]:
    yield from _open_forecasts(random)
    for labels in product((1, 0), repeat=3):
        yield {"y_true": np.array(labels), "scores": np.array([1.0, 0.0, 0.5])}


def _binned_forecasts(random: np.random.Generator) -> Iterator[Case]:
    """Bins with scores inside them, outside them and on each edge."""
    bins = [(0.7, 0.9), (0.3, 0.8), (0.2, 0.6), (0.0, 0.5), (0.5, 1.0)]
    for case in _forecasts(random):
        chosen = bins if len(case["scores"]) <= 2 else random.permutation(bins)[:2].tolist()
        yield from ({**case, "low": low, "high": high} for low, high in chosen)


read_the_diagram = Choose(
    "read_the_diagram",
    title="Read the diagram",
    prompt="A spam filter's reliability diagram has a dot 0.9 across and 0.7 up. What does it "
    "tell you?\n\n"
    "- **a.** Of the emails scored about 0.7, 90% are spam.\n"
    "- **b.** Of all the spam, 70% was scored about 0.9.\n"
    "- **c.** Of the emails scored about 0.9, 70% are spam.\n"
    "- **d.** At a threshold of 0.9, the accuracy is 70%.",
    options={
        "a": Option(
            "the axes swapped",
            "Across is what the model *said* and up is what *happened*. It said 0.9.",
        ),
        "b": Option(
            "the dot read as recall",
            "A dot starts from the records with one score, and asks how many are positive. It "
            "does not start from the positives.",
        ),
        "c": Option(
            None, "It promised 90% and delivered 70%. A dot below the diagonal is an overstatement."
        ),
        "d": Option(
            "the dot read as accuracy at a threshold",
            "There is no threshold in this diagram. A dot uses only the records in its own bin, "
            "and counts positives, not right answers.",
        ),
    },
    hints=(
        "Across is what the model said, and up is what happened. Which number is the score?",
        "A dot stands for one bin of records. Its height is a share of *those* records.",
    ),
)


def _in_bin(scores: Array, low: float, high: float) -> Array:
    return (scores > low) & (scores <= high)


def _dot(
    chosen: Callable[..., Array] = _in_bin,
    height: Callable[..., float] = lambda y_true, _, inside: y_true[inside].mean(),
) -> Callable[..., tuple[float, float]]:
    """A dot of the diagram, with another rule for who is in the bin or for how high it goes."""

    def dot(y_true: Array, scores: Array, *edges: float) -> tuple[float, float]:
        inside = chosen(scores, *edges)
        if not inside.any():
            return 0.0, 0.0
        return scores[inside].mean(), height(y_true, scores, inside)

    return dot


_EDGES = "A score on an edge belongs to the bin below it: above `low`, and at most `high`."
_HEIGHT = "Divide the positives in the bin by all the records in the bin."

reliability_point = Implement(
    "reliability_point",
    title="Place one dot",
    prompt="Write a function that places one dot of a reliability diagram. A bin holds the "
    "records whose score is **above** `low` and **at most** `high`. Return their mean score, then "
    "the share of them that is positive. For an empty bin, return `0.0, 0.0`.\n\n"
    "`y_true` and `scores` are NumPy arrays, so `low < scores <= high` will not work: join two "
    "comparisons with `&`.",
    reference=_dot(),
    cases=_binned_forecasts,
    off_limits=("calibration_curve",),
    undefined=lambda _, scores, low, high: not _in_bin(scores, low, high).any(),
    mistakes=(
        Mistake("both edges included", _dot(lambda s, a, b: (s >= a) & (s <= b)), _EDGES),
        Mistake("both edges left out", _dot(lambda s, a, b: (s > a) & (s < b)), _EDGES),
        Mistake("the wrong edge included", _dot(lambda s, a, b: (s >= a) & (s < b)), _EDGES),
        Mistake(
            "every record in the bin",
            _dot(lambda s, a, b: (s > a) | (s <= b)),
            "You used all the records. Keep those above `low` *and* at most `high`, with `&`.",
        ),
        Mistake(
            "the middle of the bin instead of the mean score",
            lambda y, s, a, b: ((a + b) / 2, y[_in_bin(s, a, b)].mean()),
            "Scores can crowd at one end of a bin. Use the mean of those that are in it.",
        ),
        Mistake(
            "a count instead of a share",
            _dot(height=lambda y, _, inside: y[inside].sum()),
            f"You counted the bin's positives and did not divide. {_HEIGHT}",
        ),
        Mistake(
            "a share of all records",
            _dot(height=lambda y, _, inside: y[inside].sum() / len(y)),
            f"Your denominator takes in records from outside the bin. {_HEIGHT}",
        ),
        Mistake(
            "a share of all positives",
            _dot(height=lambda y, _, inside: y[inside].sum() / y.sum()),
            f"You found how many of the positives land in this bin, a kind of recall. {_HEIGHT}",
        ),
        Mistake(
            "the labels not narrowed to the bin",
            _dot(height=lambda y, *_: y.mean()),
            "Your second number is the prevalence. Put the same mask on `y_true` as on `scores`.",
        ),
        Mistake(
            "the share flagged instead of the share of positives",
            _dot(height=lambda _, s, inside: (s[inside] >= 0.5).mean()),
            "A record is positive if its *label* is 1, whatever its score. Count in `y_true`.",
        ),
        Mistake(
            "accuracy instead of the share of positives",
            _dot(height=lambda y, s, inside: (y == (s >= 0.5))[inside].mean()),
            f"No threshold is needed, and no record is right or wrong. {_HEIGHT}",
        ),
    ),
    hints=(
        "Make one mask that is True for the records in the bin, and use it on both arrays.",
        "The mean of 0s and 1s is the share of 1s. Test for an empty bin before taking a mean.",
        "`in_bin = (scores > low) & (scores <= high)`; then `scores[in_bin]` and `y_true[in_bin]`.",
    ),
)


def _summed(mean: Callable[..., float]) -> Mistake:
    advice = "That is the total, which grows with the test set. Divide by the number of records."
    return Mistake("a sum instead of a mean", lambda y, s: len(y) * mean(y, s), advice)


_NOT_SQUARED = Mistake(
    "the gaps not squared",
    lambda y, s: np.abs(s - y).mean(),
    "That is the mean gap, which rewards bluffing: it is least when every score is 0 or 1. Square "
    "each gap before you take the mean.",
)


def _of_days(formula: Callable[..., float]) -> Callable[..., float]:
    def on_numbers(g: SimpleNamespace) -> float:
        y_true = np.repeat([1, 0], [g.wet_days, g.dry_days])
        return formula(y_true, np.full(len(y_true), g.forecast))

    return on_numbers


brier_by_hand = Calculate(
    "brier_by_hand",
    title="Score a forecaster",
    prompt="Glenn Brier devised his score for weather forecasts. A made-up forecaster gives the "
    "same chance of rain every day, and rain is positive. From the numbers below, what is her "
    "Brier score, to at least three decimal places?",
    meanings={
        "forecast": "the chance of rain that she gave each day",
        "wet_days": "days on which it rained",
        "dry_days": "days on which it did not",
    },
    given={"forecast": 0.8, "wet_days": 6, "dry_days": 4},
    draw=lambda random: {
        "forecast": random.choice([0.6, 0.7, 0.75, 0.85, 0.9]),
        "wet_days": random.integers(3, 15),
        "dry_days": random.integers(2, 12),
    },
    answer=_of_days(metrics.brier_score),
    explanation="Try other forecasts: the score is lowest when it equals the share of wet days.",
    mistakes=adapted(
        _of_days,
        _NOT_SQUARED,
        _summed(metrics.brier_score),
        Mistake(
            "the bin's gap instead of each day's",
            lambda y, s: (s - y).mean() ** 2,
            "You compared the forecast with the *share* of wet days. The Brier score compares it "
            "with each day's own label, 1 or 0.",
        ),
        Mistake(
            "wet and dry days swapped",
            lambda y, s: metrics.brier_score(1 - y, s),
            "A wet day's label is 1, so its gap is `1 - forecast`. A dry day's is `forecast`.",
        ),
        Mistake(
            "two days instead of all of them",
            lambda y, s: metrics.brier_score([1, 0], s[:2]),
            "You averaged one wet day and one dry day. Count each as often as it happened.",
        ),
    ),
    hints=(
        "What is the squared gap on one wet day, whose label is 1? And on one dry day?",
        "Multiply each by the number of such days, add, and divide by all the days.",
    ),
)

brier_score = Implement(
    "brier_score",
    title="Write the Brier score",
    prompt="Write a function that gives the Brier score. `y_true` and `scores` are NumPy arrays, "
    "and the scores run from 0 to 1. In Python a square is `x ** 2`, which works on a whole array "
    "too.",
    reference=metrics.brier_score,
    cases=_forecasts,
    off_limits=("brier_score", "brier_score_loss", "mean_squared_error", "root_mean_squared_error"),
    mistakes=(
        _NOT_SQUARED,
        _summed(metrics.brier_score),
        Mistake(
            "gaps that cancel",
            [
                lambda y, s: (s - y).mean(),
                lambda y, s: (y - s).mean(),
                lambda y, s: (s - y).mean() ** 2,
            ],
            "Gaps above and below 0 cancel in your mean. Put the whole gap in brackets, and "
            "square it with `** 2` before you take the mean.",
        ),
        Mistake(
            "`* 2` instead of `** 2`",
            [lambda y, s: (s - y).mean() * 2, lambda y, s: (y - s).mean() * 2],
            "Your result is twice the mean gap. `* 2` doubles a number; `** 2` squares it.",
        ),
        Mistake(
            "missing brackets",
            [lambda y, s: (y - s**2).mean(), lambda y, s: (s**2 - y).mean()],
            "Python squares before it subtracts. Put brackets around the gap.",
        ),
        Mistake(
            "a square root taken",
            lambda y, s: metrics.brier_score(y, s) ** 0.5,
            "The Brier score is the mean of the squares. No root is taken afterwards.",
        ),
        Mistake(
            "scores turned into predictions",
            [lambda y, s: (y != (s >= 0.5)).mean(), lambda y, s: (y != (s > 0.5)).mean()],
            "A threshold throws away how sure the model was, and leaves the error rate. Use "
            "the scores as they are.",
        ),
        Mistake(
            "only the positives scored",
            lambda y, s: ((1 - s[y == 1]) ** 2).mean(),
            "A high score on a negative is a gap too. Use every record.",
        ),
        Mistake(
            "0 taken as the positive class",
            lambda y, s: metrics.brier_score(1 - y, s),
            "A score is the chance of a 1, so compare it with `y_true` itself.",
        ),
    ),
    hints=(
        "Subtracting one array from another gives every record's gap at once.",
        "Square the gaps with `** 2`, minding the brackets, then take `np.mean`.",
    ),
)


def _probabilities(value: Plain) -> Array:
    scores = values.as_numbers(value)
    if scores.min() < 0 or scores.max() > 1:
        raise ValueError("a list of numbers from 0 to 1")
    return scores


right_order_wrong_chances = Construct(
    "right_order_wrong_chances",
    title="Right order, wrong chances",
    prompt="Invent a few labels and scores with a perfect **AUC of 1**, and a **Brier score above "
    "0.25**: worse than saying 0.5 every time. Give two lists of equal length, with scores from 0 "
    "to 1.",
    fields={"y_true": values.as_labels, "scores": _probabilities},
    conditions=(
        Condition(
            "the order is not perfect",
            lambda e: of_example(metrics.roc_auc, e) == 1,
            "Every positive must score higher than every negative, if only by a little.",
        ),
        Condition(
            "the Brier score is too good",
            lambda e: of_example(metrics.brier_score, e) > 0.25,
            "Keep the order, but move all the scores towards the same end.",
        ),
    ),
    describe=lambda e: (
        f"Your scores have an AUC of {values.told_apart(of_example(metrics.roc_auc, e), 1)} and a "
        f"Brier score of {values.told_apart(of_example(metrics.brier_score, e), 0.25)}."
    ),
    explanation="Some threshold would sort these records perfectly, yet the scores mislead.",
    hints=(
        "Two records are enough, one of each class. AUC asks only which has the higher score.",
        "Give the negative a very high score, and the positive a slightly higher one.",
    ),
)


def _positives_only(y_true: Array, scores: Array) -> float:
    return np.mean(-y_true * np.log(scores))


log_loss = FindTheBug(
    "log_loss",
    title="Find the bug in log loss",
    prompt="This function should give the log loss. By it, a spam filter that scores every email "
    "0.999 is nearly perfect. Mend it. The check's scores are never exactly 0 or 1, so you need "
    "no cap on the penalty.",
    reference=metrics.log_loss,
    starter="""
def log_loss(y_true, scores):
    penalties = -y_true * np.log(scores)
    return np.mean(penalties)
""",
    cases=_open_forecasts,
    off_limits=("log_loss",),
    mistakes=(
        _summed(metrics.log_loss),
        Mistake(
            "the labels ignored",
            lambda _, s: -np.log(s).mean(),
            "You charged every record as a positive. A negative was given the chance `1 - score`.",
        ),
        Mistake(
            "every record charged as a negative",
            lambda _, s: -np.log(1 - s).mean(),
            "`1 - score` is right for a negative. A positive was given the chance `score`.",
        ),
        Mistake(
            "the negatives left out",
            lambda y, s: -np.log(s[y == 1]).mean(),
            "Then a score of 1 for everything would be perfect. Negatives must pay too.",
        ),
        Mistake(
            "the positives charged twice",
            lambda y, s: _positives_only(y, s) - np.log(1 - s).mean(),
            "Your new penalty falls on every record. Only the negatives should pay it.",
        ),
        Mistake(
            "only the negatives charged",
            lambda y, s: _positives_only(1 - y, 1 - s),
            "Now the positives pay nothing. Keep their penalty, and add that of the negatives.",
        ),
        Mistake(
            "the chance of what did not happen",
            lambda y, s: metrics.log_loss(1 - y, s),
            "Your two cases are swapped. A positive was given `score`, a negative `1 - score`.",
        ),
        Mistake(
            "the minus sign lost",
            lambda y, s: -metrics.log_loss(y, s),
            "The logarithm of a chance is below 0. The minus sign makes it a penalty.",
        ),
        Mistake(
            "the minus sign on one class only",
            lambda y, s: _positives_only(y, s) - _positives_only(1 - y, 1 - s),
            "Your negatives earn a reward. Both logarithms need the minus sign.",
        ),
        Mistake(
            "1 minus the logarithm",
            lambda y, s: np.mean(np.where(y == 1, -np.log(s), np.log(s) - 1)),
            "Take the score from 1 *inside* the logarithm: `np.log(1 - scores)`.",
        ),
        Mistake(
            "another logarithm",
            [
                lambda y, s: metrics.log_loss(y, s) / np.log(2),
                lambda y, s: metrics.log_loss(y, s) / np.log(10),
            ],
            "Log loss uses the natural logarithm, `np.log`, not `np.log2` or `np.log10`.",
        ),
    ),
    hints=(
        "What does this function charge a negative that was given a score of 0.99?",
        "For a negative, the chance given to what happened is `1 - score`.",
        "`np.where(y_true == 1, a, b)` takes from `a` for positives and from `b` for negatives.",
    ),
)

what_brier_says = Choose(
    "what_brier_says",
    title="What a Brier score says",
    prompt="On the same test set, model A has a Brier score of 0.08 and model B has 0.12. What "
    "can you be sure of?\n\n"
    "- **a.** A's reliability diagram lies nearer to the diagonal.\n"
    "- **b.** A ranks the records better, so its AUC is higher.\n"
    "- **c.** A makes fewer mistakes, whatever the threshold.\n"
    "- **d.** None of those three: any of them could be false.",
    options={
        "a": Option(
            "the Brier score taken for calibration alone",
            "A could be the worse calibrated, and win by telling the classes apart, as naive Bayes "
            "beat the filter that says the same of every email.",
        ),
        "b": Option(
            "the Brier score taken for ranking alone",
            "The two could have the very same AUC. Bend the scores without changing their order, "
            "and the Brier score moves while the AUC stands still.",
        ),
        "c": Option(
            "the Brier score taken for an error rate",
            "It uses no threshold. It is a mean over all scores, and B may still make fewer "
            "mistakes at the threshold that you use.",
        ),
        "d": Option(
            None,
            "The score mixes calibration with telling the classes apart. To learn where A is "
            "better, look at the reliability diagrams and the AUCs.",
        ),
    },
    hints=(
        "Giving every record the prevalence as its score is perfectly calibrated. Does that win?",
        "Halve every score. Does the Brier score change? Does the AUC?",
    ),
)


def _flagging(g: SimpleNamespace) -> float:
    return (g.flagged - g.really_spam) * g.fp_cost


cost_of_trusting = Calculate(
    "cost_of_trusting",
    title="The cost of trusting a score",
    prompt="A made-up, overconfident spam filter scores a group of emails 0.99, so all are "
    "flagged. With the numbers below, how much **more** does that cost, in total, than clearing "
    "them all would have?",
    meanings={
        "flagged": "emails in the group",
        "really_spam": "emails in the group that are spam",
        "fp_cost": "the cost of one false alarm",
        "fn_cost": "the cost of one miss",
    },
    given={"flagged": 200, "really_spam": 130, "fp_cost": 4, "fn_cost": 1},
    draw=lambda random: {
        "flagged": 10 * random.integers(20, 26),
        "really_spam": random.integers(105, 140),
        "fp_cost": random.integers(6, 13),
        "fn_cost": random.integers(1, 3),
    },
    answer=lambda g: _flagging(g) - g.really_spam * g.fn_cost,
    explanation="The threshold was right for true chances. It was the scores that were wrong.",
    mistakes=(
        Mistake(
            "only the cost of flagging",
            lambda g: _flagging(g),
            "That is what flagging them costs. Clearing them is not free either: take that away.",
        ),
        Mistake(
            "only the cost of clearing",
            lambda g: g.really_spam * g.fn_cost,
            "That is what clearing them costs. Take it from the cost of flagging them.",
        ),
        Mistake(
            "both costs added",
            lambda g: _flagging(g) + g.really_spam * g.fn_cost,
            "You either flag the group or clear it, and pay for one. Take the difference.",
        ),
        Mistake(
            "the cost per email",
            lambda g: (_flagging(g) - g.really_spam * g.fn_cost) / g.flagged,
            "That is the extra cost of one email, on average. Give the total for the group.",
        ),
        Mistake(
            "the difference backwards",
            lambda g: g.really_spam * g.fn_cost - _flagging(g),
            "Flagging is the dearer choice here. Take the cost of clearing from it.",
        ),
        Mistake(
            "the two costs swapped",
            lambda g: g.really_spam * g.fp_cost - (g.flagged - g.really_spam) * g.fn_cost,
            "A flagged wanted email is a false alarm, at `fp_cost`. A cleared spam is a miss.",
        ),
        Mistake(
            "right flags charged for",
            lambda g: g.flagged * g.fp_cost - g.really_spam * g.fn_cost,
            "Flagging a spam costs nothing. Only the wanted emails are false alarms.",
        ),
    ),
    hints=(
        "Flag them all: how many are false alarms? Clear them all: how many are misses?",
        "Price each of those two choices, then subtract the second from the first.",
    ),
)

trust_the_score = Written(
    "trust_the_score",
    title="Trust the score?",
    prompt='A colleague likes a spam filter: "Its AUC is 0.95. So when it says 0.99 or more, it '
    'is wrong at most once in a hundred, and we can delete those emails unseen."\n\n'
    "In a test, it scored 1,277 emails 0.99 or more, and 68 of those were wanted. Reply to your "
    "colleague in three to five sentences.",
    rubric=(
        ("Explains why AUC cannot support a claim about what a score of 0.99 means", 1),
        ("Uses the counts to say how often it is really wrong, and names the fault", 1),
        ("Proposes a remedy, and says which records to fit it on and which to check it on", 1),
    ),
)

share_at_08 = Guess(
    ("About 65%", "About 80%", "About 95%"),
    answer="About 95%",
    why="The filter said 80%, and the truth was 95%: it is a fine filter, but its scores do not "
    "mean what they seem to.",
)

best_brier = Guess(
    ("The random forest", "Logistic regression", "Naive Bayes"),
    answer="The random forest",
    why="The forest wins, with 0.042, although logistic regression is nearer the diagonal.",
)

too_bold = Guess(
    ("Above 0.8", "Still at 0.8", "Below 0.8"),
    answer="Above 0.8",
    why="A bold model says 0.8 when the true chance is lower, so a threshold of 0.8 flags too "
    "much.",
)
