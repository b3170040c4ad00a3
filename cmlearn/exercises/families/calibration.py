"""Lesson 8: calibration."""

import math
from collections.abc import Callable
from statistics import fmean

from cmlearn import metrics
from cmlearn.checking.exercise import Mistake
from cmlearn.checking.problems import Dice, Problem, Redraw, choice_problem, family, number_problem
from cmlearn.exercises import calibration as lesson
from cmlearn.exercises.families.asking import (
    Bug,
    ask_decimal,
    ask_to_mend,
    chart_in_tenths,
    image,
    listed_points,
)
from cmlearn.exercises.families.judging import judged, judged_like
from cmlearn.exercises.families.prices import bill, draw_prices
from cmlearn.exercises.families.stories import STORIES, Story, table
from cmlearn.metrics import ConfusionMatrix

_MISREAD = "the reliability diagram misread"


def _opening(s: Story) -> str:
    return f"A {s.model} gives each {s.record} a score, meant as the chance of being {s.positive}."


def _listed(s: Story, labels: list[int], scores: list[float]) -> str:
    rows = zip(scores, labels, strict=True)
    shown = ((f"{score:.2f}", s.positive if label else s.negative) for score, label in rows)
    return table(("Score", "Really"), *shown)


def _draw_forecasts(dice: Dice) -> tuple[list[int], list[float], str]:
    s, labels = dice.pick(STORIES), dice.shuffled([1, 0, 0, dice.whole(0, 1)])
    scores = [dice.whole(*((35, 95) if label else (5, 65)), 5) / 100 for label in labels]
    clauses = (
        f"{score:.2f} to one that is {s.positive if label else s.negative}"
        for score, label in zip(scores, labels, strict=True)
    )
    shown = dice.form(_listed(s, labels, scores), f"It gives {'; '.join(clauses)}.")
    return labels, scores, f"{_opening(s)} Here are four {s.records}.\n\n{shown}"


def _diagram(dots: list[tuple[float, float]]) -> str:
    chart = chart_in_tenths("Mean score", "Share of positives")
    across, up = zip(*dots, strict=True)
    chart.guide([0, 1], [0, 1])
    chart.line(across, up)
    chart.dots(across, up, radius=5)
    return image(chart.canvas.figure(f"A reliability diagram with dots at {listed_points(dots)}."))


@family(
    "One dot of a reliability diagram",
    reveals=(_MISREAD, "divided by all records"),
    hints=("Keep only the records in the bin.", "Across is their mean score. Up is what happened."),
)
def dot_of_a_bin(dice: Dice) -> Problem:
    s, low = dice.pick(STORIES), dice.pick((20, 40, 60))
    scores = dice.shuffled([p / 100 for p in range(low - 17, low + 38, 3) if p % 20])[:10]
    labels = [int(dice.share(0, 1) < score) for score in scores]
    inside = [i for i, score in enumerate(scores) if low / 100 < score <= (low + 20) / 100]
    hits, count = sum(labels[i] for i in inside), len(inside)
    if count < 3 or not hits:
        raise Redraw
    dot = metrics.calibration_curve(
        [labels[i] for i in inside], [scores[i] for i in inside], n_bins=1
    )
    up, across = float(dot.prob_true[0]), float(dot.prob_pred[0])
    axes = "The mean score goes across, and the share of positives goes up."
    shares = (
        Mistake(
            "a share of all positives",
            hits / sum(labels),
            "That is a kind of recall. Divide by the records in the bin.",
        ),
        Mistake("a share of all records", hits / 10, "Divide by the records in the bin alone."),
    )
    middle = Mistake(
        "the middle of the bin instead of the mean score",
        (low + 10) / 100,
        "Scores can crowd at one end of a bin. Take the mean of those in it.",
    )
    way, answer, other, mistakes = dice.form(
        ("up", up, across, shares), ("across", across, up, (middle,))
    )
    return ask_decimal(
        f"{_opening(s)}\n\n{_listed(s, labels, scores)}\n\nIn a reliability diagram, how far "
        f"**{way}** is the dot for the bin from {low / 100} to {(low + 20) / 100}?",
        answer,
        f"The bin holds {count} {s.records}. Their mean score is {across:.3f}, which goes across. "
        f"The share that is {s.positive} is {hits} / {count} = {up:.3f}, which goes up.",
        Mistake("the axes swapped", other, axes),
        *mistakes,
    )


@family(
    "Read a reliability diagram",
    reveals=(_MISREAD, "ranking taken for calibration"),
    hints=("Take the last dot. What was promised, and what happened?", "Now take the first dot."),
)
def shape_of_the_diagram(dice: Dice) -> Problem:
    s, bend = dice.pick(STORIES), dice.share(2.0, 2.8)
    shapes = {  # What turns the odds that a score states into the true odds: a power and a factor.
        "They are overconfident: too near to 0 and 1.": (1 / bend, 1.0),
        "They are underconfident: too near to a half.": (bend, 1.0),
        "They are too high, all the way along.": (1.0, 1 / bend**1.3),
        "They are too low, all the way along.": (1.0, bend**1.3),
        "They are calibrated, or very nearly so.": (1.0, 1.0),
    }
    right = dice.pick(list(shapes))
    power, factor = shapes[right]
    scores = [dice.whole(middle - 3, middle + 3) / 100 for middle in (13, 30, 50, 70, 87)]
    odds = [factor * (p / (1 - p)) ** power for p in scores]
    dots = [(p, round(o / (1 + o), 2)) for p, o in zip(scores, odds, strict=True)]
    (x0, y0), (x1, y1) = dots[0], dots[-1]
    return choice_problem(
        dice,
        f"{_opening(s)} Its AUC is {dice.share(0.7, 0.8):.2f}, and each dot stands for hundreds of "
        f"{s.records}.\n\n{_diagram(dots)}\n\nWhat does the diagram say of the scores?",
        judged(
            right,
            f"Of the {s.records} that score about {x0:.2f}, {y0:.0%} are {s.positive}. Of those "
            f"that score about {x1:.2f}, {y1:.0%} are. {right.replace('They', 'So the scores')}",
            {
                words: "ranking taken for calibration" if shape == (1, 1) else _MISREAD
                for words, shape in shapes.items()
            },
            (
                "Then the dots would make a curve flatter than the diagonal.",
                "Then the dots would make a curve steeper than the diagonal.",
                "Then every dot would lie below the diagonal: fewer positives than promised.",
                "Then every dot would lie above the diagonal: more positives than promised.",
                "Then the dots would lie on the diagonal. A good AUC does not put them there.",
            ),
        ),
    )


@family(
    "The Brier score by hand",
    reveals=("the gaps not squared",),
    hints=("A positive's label is 1, and a negative's 0.", "Square each gap, then take the mean."),
)
def brier_from_scores(dice: Dice) -> Problem:
    labels, scores, case = _draw_forecasts(dice)
    brier = metrics.brier_score(labels, scores)
    gaps = [abs(label - score) for label, score in zip(labels, scores, strict=True)]
    return ask_decimal(
        f"{case}\n\nWhat is the **Brier score**?",
        brier,
        "Square the gap between each score and its label, 1 or 0, and take the mean: "
        f"({' + '.join(f'{gap:.2f}²' for gap in gaps)}) / 4 = {brier:.4f}.",
        Mistake("the gaps not squared", fmean(gaps), "That is the mean gap. Square each first."),
        Mistake(
            "gaps that cancel",
            (fmean(labels) - fmean(scores)) ** 2,
            "You compared the means. Compare each score with its own label.",
        ),
        Mistake("a sum instead of a mean", 4 * brier, "Divide by the number of records."),
    )


@family(
    "Log loss by hand",
    reveals=("log loss charges the wrong chance",),
    hints=("What chance was given to what happened?", "For a negative, it is 1 minus the score."),
)
def log_loss_from_scores(dice: Dice) -> Problem:
    labels, scores, case = _draw_forecasts(dice)
    loss = metrics.log_loss(labels, scores)
    chances = [p if label else 1 - p for label, p in zip(labels, scores, strict=True)]
    rule = "A positive was given its score, and a negative 1 minus its score."
    return ask_decimal(
        f"{case}\n\nWhat is the **log loss**, with natural logarithms?",
        loss,
        f"{rule} So the loss is −({' + '.join(f'ln {p:.2f}' for p in chances)}) / 4 = {loss:.3f}.",
        Mistake(
            "the chance of what did not happen",
            fmean(-math.log(1 - p) for p in chances),
            f"Your two cases are swapped. {rule}",
        ),
        Mistake(
            "the labels ignored",
            fmean(-math.log(p) for p in scores),
            f"You charged every record as a positive. {rule}",
        ),
        Mistake("another logarithm", loss / math.log(10), "Use ln, not the logarithm to base 10."),
        Mistake("a sum instead of a mean", 4 * loss, "Divide by the number of records."),
    )


@family(
    "Which model is calibrated?",
    reveals=(
        "the Brier score taken for calibration alone",
        "ranking taken for calibration",
        _MISREAD,
    ),
    hints=("Neither AUC nor the Brier score settles it.", "Compare each score with its own share."),
)
def which_is_calibrated(dice: Dice) -> Problem:
    s = dice.pick([story for story in STORIES if story.prevalence[1] >= 0.3])
    lures: list[tuple[str, Callable[..., float], Callable[..., str], str]] = [
        ("Brier score", metrics.brier_score, min, "the Brier score taken for calibration alone"),
        ("AUC", metrics.roc_auc, max, "ranking taken for calibration"),
    ]
    title, metric, better, mistake = dice.form(*lures)
    rows, values, calibrated, findings = [], {}, [], []
    for name, low in zip(
        "AB", dice.shuffled([dice.whole(12, 17), dice.whole(21, 25)]), strict=True
    ):
        high, shift = 70 - low, dice.pick((0, 0, 8, -8))
        scores = [(low - shift) / 100, (high + shift) / 100]
        weights = [5 * low, 5 * high, 500 - 5 * low, 500 - 5 * high]
        values[name] = metric([1, 1, 0, 0], scores * 2, sample_weight=weights)
        rows += [(name, f"{p:.2f}", 500, n) for p, n in zip(scores, weights, strict=False)]
        calibrated += [] if shift else [name]
        findings.append(
            f"{name} says {scores[0]:.2f} and {scores[1]:.2f}, where the shares are "
            f"{low / 100:.2f} and {high / 100:.2f}."
        )
    if abs(values["A"] - values["B"]) < 0.005:
        raise Redraw
    winner = better(values, key=values.__getitem__)
    words = {"A": "Only A.", "B": "Only B.", "AB": "Both.", "": "Neither."}
    return choice_problem(
        dice,
        f"Two models score the same 1,000 {s.records} for the chance of being {s.positive}. Each "
        f"uses only two scores. A's {title} is {values['A']:.3f} and B's is {values['B']:.3f}, so "
        f"a report calls {winner} the only one whose scores can be read as probabilities.\n\n"
        f"{table(('Model', 'Score', s.records.capitalize(), s.positive.capitalize()), *rows)}\n\n"
        "Which is calibrated on these records?",
        judged(
            words["".join(calibrated)],
            f"{' '.join(findings)} A model is calibrated when these agree. The {title} cannot "
            "settle that, since it rewards telling the classes apart.",
            {text: mistake if key == winner else _MISREAD for key, text in words.items()},
            (
                f"Check {'B' if ('A' in key) == ('A' in calibrated) else 'A'} again: does each "
                f"score match its share of positives? The {title} cannot say."
                for key in words
            ),
        ),
    )


@family(
    "Change the scores",
    reveals=("the Brier score taken for calibration alone", "ranking taken for calibration"),
    hints=(
        "Is the order of the records kept?",
        "Does each new score match its share of positives?",
    ),
)
def scores_rewritten(dice: Dice) -> Problem:
    s = dice.pick(STORIES)
    prevalence = dice.share(*s.prevalence)
    kept = "The AUC stays, calibration is lost, and the Brier score worsens."
    flat = "The AUC falls, calibration stays, and the Brier score worsens."
    hard = "The AUC falls, calibration is lost, and the Brier score worsens."
    order = "The order is kept, and AUC sees nothing else. But a chance of 0.6 now scores"
    change, right, working = dice.pick(
        (
            ("halves every score", kept, f"{order} 0.3"),
            ("squares every score", kept, f"{order} 0.36"),
            (
                f"replaces every score with {prevalence:.2f}",
                flat,
                "All the records tie, so the AUC is 0.5. The one score matches its share, "
                f"{prevalence:.0%}, so it is calibrated, but it tells nobody apart",
            ),
            (
                "rounds every score to 0 or 1",
                hard,
                "The order within each half is lost, and a chance of 0.6 now scores 1",
            ),
        )
    )
    blunted = "The AUC falls, calibration stays, and so does the Brier score."
    unchanged = "The AUC stays, calibration stays, and so does the Brier score."
    return choice_problem(
        dice,
        f"{_opening(s)} The scores spread from 0 to 1 and are calibrated, and {prevalence:.0%} of "
        f"the {s.records} are {s.positive}. An update **{change}**. What happens?",
        judged(
            right,
            f"{working}. The Brier score rewards both calibration and ranking, so it worsens.",
            {
                kept: "the order taken to be kept",
                flat: "a changed score taken as calibrated",
                hard: "ranking taken for calibration",
                unchanged: "ranking taken for calibration"
                if right == kept
                else "the order taken to be kept",
                blunted: "the Brier score taken for calibration alone",
            },
            (
                "The AUC stays only if the order does, and this update makes ties.",
                "After this update, a score no longer matches its share of positives.",
                "Ask two separate things: is the order kept, and does each score match its share?",
                "The same AUC needs the same order, and calibration needs the right values too.",
                "The Brier score rewards ranking as well as calibration, so it cannot stay if "
                "AUC falls.",
            ),
        ),
    )


@family(
    "What recalibrating saves",
    reveals=("ranking taken for calibration", "the costs swapped"),
    hints=("Is the group flagged before? Is it flagged after?", "Price both, and subtract."),
)
def saving_from_recalibrating(dice: Dice) -> Problem:
    s, fp, fn, prices = draw_prices(dice)
    threshold, count = metrics.cost_threshold(fp_cost=fp, fn_cost=fn), dice.whole(200, 600, 100)
    score, share = dice.shuffled(
        [round(threshold * dice.share(*r), 2) for r in ((0.3, 0.7), (1.4, 2.2))]
    )
    positives = round(count * share)
    flagging = ConfusionMatrix(tp=positives, fp=count - positives, fn=0, tn=0)
    clearing = ConfusionMatrix(tp=0, fp=0, fn=positives, tn=count - positives)
    before, after = (flagging, clearing) if score > threshold else (clearing, flagging)
    saving = bill(before, fp, fn) - bill(after, fp, fn)
    return number_problem(
        f"{_opening(s)} {prices} It flags at the break-even threshold, {threshold:.3f}.\n\nA group "
        f"of {count} {s.records} all score {score:.2f}, but {positives} of them are {s.positive}. "
        f"Recalibrating changes their score to {share:.2f}, and leaves the AUC as it was. How many "
        "dollars does that **save** on this group, in total?",
        saving,
        f"Flagging the group costs {flagging.fp} × {fp:,} = {bill(flagging, fp, fn):,.0f}, and "
        f"clearing it {positives} × {fn:,} = {bill(clearing, fp, fn):,.0f}. The new score crosses "
        f"the threshold to the cheaper side, which saves {saving:,.0f}.",
        Mistake(
            "ranking taken for calibration",
            0,
            "The order is the same, but the group has crossed the threshold.",
        ),
        Mistake(
            "the costs swapped",
            abs(bill(before, fn, fp) - bill(after, fn, fp)),
            "A flagged negative is a false alarm, and a cleared positive is a miss.",
        ),
        Mistake(
            "the cost instead of the saving",
            bill(before, fp, fn),
            "That is the old bill. The new choice has a cost too: take it away.",
        ),
    )


_BRIER = """
def mean_penalty(y_true, scores):
    gaps = scores - y_true
    return np.mean(gaps ** 2)
"""
_LOG_LOSS = """
def mean_penalty(y_true, scores):
    chances = np.where(y_true == 1, scores, 1 - scores)
    return np.mean(-np.log(chances))
"""


@family(
    "Mend the penalty",
    reveals=("the gaps not squared", "log loss charges the wrong chance"),
    hints=("Work out by hand what a negative that scores 0.2 should pay.", "Then try two records."),
)
def mean_penalty(dice: Dice) -> Problem:
    title, like, source = dice.form(
        ("Brier score", lesson.brier_score, _BRIER), ("log loss", lesson.log_loss, _LOG_LOSS)
    )
    task = (
        f"It should give the **{title}** of the `scores`, where the array `y_true` holds 1 for a "
        "positive and 0 for a negative."
    )
    bugs = (
        Bug(
            "gaps that cancel",
            "np.mean(gaps ** 2)",
            "np.mean(gaps) ** 2",
            "Gaps cancel unless each is squared first.",
        ),
        Bug("the gaps not squared", "gaps ** 2", "np.abs(gaps)", "The gaps must be squared."),
        Bug(
            "scores turned into predictions",
            "scores - y_true",
            "np.round(scores) - y_true",
            "Rounding hides how sure a score is.",
        ),
        Bug(
            "the chance of what did not happen",
            "y_true == 1",
            "y_true == 0",
            "It charges the chance of what did not happen.",
        ),
        Bug(
            "the labels ignored",
            "y_true == 1",
            "scores >= 0.5",
            "The label, not the score, says what happened.",
        ),
        Bug(
            "a sum instead of a mean",
            "np.mean(-",
            "np.sum(-",
            "The loss is a mean over the records.",
        ),
    )
    exercise = judged_like(like, "mean_penalty", task)
    return ask_to_mend(dice, exercise, (source,), bugs)
