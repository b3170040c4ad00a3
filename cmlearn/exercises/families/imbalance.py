"""Lesson 6: imbalance."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from cmlearn.checking.calling import Case
from cmlearn.checking.exercise import Mistake
from cmlearn.checking.functions import FindTheBug
from cmlearn.checking.problems import Dice, Problem, Redraw, family
from cmlearn.drawing.chart import steps
from cmlearn.exercises.families.asking import (
    Bug,
    Wrong,
    ask_decimal,
    ask_to_mend,
    ask_which,
    chart_in_tenths,
    image,
    listed_points,
)
from cmlearn.exercises.families.stories import (
    STORIES,
    as_scores,
    as_table,
    draw_case,
    draw_matrix,
    draw_scores,
)
from cmlearn.metrics import CELLS, ConfusionMatrix, average_precision, confusion_at, pr_curve

_BASELINE = "the wrong baseline"
_WRONG_RATES = "balanced accuracy from the wrong rates"
_NOT_RESCALED = "the gain over chance not rescaled"
_NEGATIVE_MCC = "MCC cannot be negative"
_TRAPEZOID = "average precision is a trapezoid area"
_ROC_MOVES = "imbalance changes the ROC curve"
_NO_PREVALENCE = "prevalence left out"
_FLATTERED = "high accuracy taken for skill"
_BALANCED = "Balanced accuracy is the mean of recall and specificity."
_KAPPA = "Kappa is (accuracy - chance) / (1 - chance)."
_CHANCE = "Chance is the accuracy of a guesser who raises as many flags as the model, at random."
_SIGN = "The MCC is negative when FP × FN is more than TP × TN."
_STEPS = (
    "Keep to the steps: a straight line between points credits precision that no threshold has."
)
_ONE_CLASS = "Each rate of a ROC curve is a share of one class, so it ignores how common that is."
_HOLDS = "stays the same"
# Where a stock guess at the baseline happens to be right.
_RIGHT_GUESSES = ("chance taken as one half", "balanced accuracy"), (_BASELINE, "precision")


def _guesser(prevalence: float, flagged_share: float) -> ConfusionMatrix:
    return ConfusionMatrix.from_rates(
        prevalence=prevalence, sensitivity=flagged_share, specificity=1 - flagged_share
    )


@family(
    "The score of no skill",
    reveals=(_BASELINE,),
    hints=("It flags the same share of each class.", "Fill in the matrix for 10,000 records."),
)
def score_with_no_skill(dice: Dice) -> Problem:
    s = dice.pick(STORIES)
    common, rate = dice.share(*s.prevalence), dice.whole(10, 40, 5) / 100
    m = _guesser(common, rate)
    asked, answer, why = dice.form(
        (
            "accuracy",
            m.accuracy,
            f"It flags {rate:g} of the positives and clears {1 - rate:g} of the negatives: "
            f"{rate:g} × {common:g} + {1 - rate:g} × {1 - common:g}",
        ),
        (
            "precision",
            m.precision,
            "Its flags are a random handful, so precision is the prevalence",
        ),
        ("recall", m.recall, "It flags the same share of the positives as of everything else"),
        (
            "balanced accuracy",
            m.balanced_accuracy,
            f"{_BALANCED} Here that is ({rate:g} + {1 - rate:g}) / 2",
        ),
    )
    guesses = {
        "chance taken as one half": (0.5, "A half is not the baseline of every metric."),
        "the majority baseline used as chance": (
            1 - common,
            "That is the accuracy of flagging nothing.",
        ),
        _BASELINE: (common, "That is the prevalence, which is the baseline of precision."),
    }
    return ask_decimal(
        f"{s.opening}\n\nOf all the {s.records}, {common:.0%} are {s.positive}. As a baseline, a "
        f"guesser flags {rate:.0%} of the {s.records} at random. What **{asked}** can it expect?",
        answer,
        f"{why}. The answer is {answer:.3f}.",
        *(
            Mistake(name, value, f"{text} Fill in the guesser's matrix, and work out its {asked}.")
            for name, (value, text) in guesses.items()
            if (name, asked) not in _RIGHT_GUESSES
        ),
    )


@family(
    "Balanced accuracy from counts",
    reveals=(_WRONG_RATES, _FLATTERED),
    hints=("Score each class separately.", _BALANCED),
)
def balanced_from_counts(dice: Dice) -> Problem:
    s, m, case = draw_case(dice)
    return ask_decimal(
        f"{case}\n\nWhat is the {s.model}'s **balanced accuracy**?",
        m.balanced_accuracy,
        f"Recall is {m.tp:,} / {m.positives:,} = {m.recall:.4f}, and specificity is {m.tn:,} / "
        f"{m.negatives:,} = {m.specificity:.4f}. Their mean is {m.balanced_accuracy:.3f}.",
        Mistake(
            "precision and recall averaged",
            (m.precision + m.recall) / 2,
            f"You averaged precision and recall. {_BALANCED}",
        ),
        Mistake("plain accuracy", m.accuracy, f"That gives each record one vote. {_BALANCED}"),
    )


@family(
    "Kappa from counts",
    reveals=(_NOT_RESCALED, _BASELINE, _FLATTERED),
    hints=(_CHANCE, _KAPPA),
)
def kappa_from_counts(dice: Dice) -> Problem:
    s, m, case = draw_case(dice)
    common, rate = m.prevalence, m.flagged_share
    chance = _guesser(common, rate).accuracy
    return ask_decimal(
        f"{case}\n\nWhat is the {s.model}'s **kappa**?",
        m.kappa,
        f"Its accuracy is {m.accuracy:.4f}. It flags {rate:.4f} of the {s.records}, and "
        f"{common:.4f} are {s.positive}, so chance is {rate:.4f} × {common:.4f} + {1 - rate:.4f} × "
        f"{1 - common:.4f} = {chance:.4f}. Kappa is ({m.accuracy:.4f} - {chance:.4f}) / "
        f"(1 - {chance:.4f}) = {m.kappa:.3f}.",
        Mistake("the gain not rescaled", m.accuracy - chance, f"That is the top half. {_KAPPA}"),
        Mistake("chance taken as one half", 2 * m.accuracy - 1, f"You used 0.5. {_CHANCE}"),
        Mistake(
            "the majority baseline used as chance",
            1 - m.error_rate / min(common, 1 - common),
            f"You used the accuracy of always naming the commoner class. {_CHANCE}",
        ),
        Mistake("accuracy instead of kappa", m.accuracy, f"That is the accuracy. {_KAPPA}"),
    )


@family(
    "The MCC from counts",
    reveals=(_NEGATIVE_MCC,),
    hints=("On top is TP × TN - FP × FN.", "Under the root, multiply the row and column totals."),
)
def mcc_by_hand(dice: Dice) -> Problem:
    s = dice.pick(STORIES)
    m = draw_matrix(dice, s, dice.whole(200, 500, 100))
    if dice.pick((True, False)):  # A model whose output is wired backwards.
        m = ConfusionMatrix(tp=m.fn, fp=m.tn, fn=m.tp, tn=m.fp)
    totals = m.flagged, m.cleared, m.positives, m.negatives
    return ask_decimal(
        f"{s.opening} Here is the first test of a new version.\n\n{as_table(dice, s, m)}\n\n"
        "What is its **MCC**?",
        m.mcc,
        f"It is ({m.tp} × {m.tn} - {m.fp} × {m.fn}) / √({' × '.join(map(str, totals))}) = "
        f"{m.mcc:.3f}, which is {'better' if m.mcc > 0 else 'worse'} than guessing.",
        Mistake("the sign reversed", -m.mcc, f"The size is right, but not the sign. {_SIGN}"),
        Mistake(
            "the errors left out",
            m.mcc * m.tp * m.tn / (m.tp * m.tn - m.fp * m.fn),
            "The numerator sets the right answers against the wrong: TP × TN - FP × FN.",
        ),
    )


@family(
    "Judge a claim of skill",
    reveals=(_NEGATIVE_MCC, _BASELINE),
    hints=("What does guessing score on this metric?", "Does that depend on the prevalence?"),
)
def better_than_guessing(dice: Dice) -> Problem:
    s = dice.pick(STORIES)
    common = dice.share(*s.prevalence)
    metric, baseline = dice.pick(
        (
            *[("an MCC", 0.0)] * 2,
            ("a kappa", 0.0),
            ("a balanced accuracy", 0.5),
            ("an AUC", 0.5),
            *[("an average precision", common)] * 2,
        )
    )
    score = baseline + dice.pick((-1, 1)) * dice.share(0.08, 0.3)
    if score < 0.02 and baseline:
        raise Redraw
    why = f"With no skill, a model can expect {metric} of {baseline:g} here."

    def verdict(guessing: float) -> str:
        if abs(score - guessing) < 0.02:
            raise Redraw
        return f"It is {'better' if score > guessing else 'worse'}: guessing scores {guessing:g}"

    return ask_which(
        dice,
        f"{s.opening}\n\nOn many thousands of {s.records}, of which {common:.0%} are {s.positive}, "
        f'a report gives it {metric} of {score:.2f}. Its maker says: "That is better than '
        'guessing." How does it really compare?',
        verdict(baseline),
        f"{why} So {score:.2f} is {'better' if score > baseline else 'worse'} than guessing.",
        *(Wrong(verdict(each), _BASELINE, why) for each in (0, 0.5, common) if each != baseline),
        Wrong(
            "That score is outside the metric's range",
            _NEGATIVE_MCC if metric == "an MCC" else "the range mistaken",
            f"It is possible: this metric runs from {0 if baseline else -1} to 1.",
        ),
    )


def _trapezoids(recall: list[float], precision: list[float]) -> float:
    corners = pairwise(zip(recall, precision, strict=True))
    return sum(abs(x2 - x1) * (y1 + y2) / 2 for (x1, y1), (x2, y2) in corners)


@family(
    "Average precision from scores",
    reveals=(_TRAPEZOID,),
    hints=("Use each positive's score as the threshold.", "Take the mean of those precisions."),
)
def ap_from_scores(dice: Dice) -> Problem:
    s, (labels, scores) = dice.pick(STORIES), draw_scores(dice, 7, tied=dice.form(False, True))
    precision, recall, _ = (each.tolist() for each in pr_curve(labels, scores))
    found = (confusion_at(labels, scores, x) for x, y in zip(scores, labels, strict=True) if y)
    fractions, answer = [f"{m.tp}/{m.flagged}" for m in found], average_precision(labels, scores)
    return ask_decimal(
        f"{as_scores(s, labels, scores)}\n\nWhat is its **average precision**?",
        answer,
        f"Use each {s.positive} {s.record}'s score as the threshold, and take the mean of the "
        f"precisions: ({' + '.join(fractions)}) / {len(fractions)} = {answer:.3f}.",
        Mistake("a trapezoid area", _trapezoids(recall, precision), _STEPS),
        Mistake(
            "averaged over every threshold",
            float(np.mean(precision[:-1])),
            "Only a threshold that finds a positive adds recall, so only those count.",
        ),
    )


@family(
    "Read a precision-recall curve",
    reveals=(_TRAPEZOID,),
    hints=("Average precision is the area under the steps.", "Add up width times height."),
)
def read_a_pr_curve(dice: Dice) -> Problem:
    s = dice.pick(STORIES)
    recall = [0, *(each / 10 for each in sorted(dice.shuffled(range(2, 9))[:2])), 1]
    heights = [dice.whole(8, 9) / 10, dice.whole(6, 7) / 10, dice.whole(2, 5) / 10]
    points, widths = list(zip(recall[1:], heights, strict=True)), np.diff(recall)
    # Weighted records that have this curve: three tied groups of positives and negatives.
    false_alarms = np.diff([0, *(r / p - r for r, p in points)])
    weights = [*widths, *false_alarms]
    answer = average_precision([1, 1, 1, 0, 0, 0], [3, 2, 1] * 2, sample_weight=weights)
    chart = chart_in_tenths("Recall", "Precision")
    chart.line(*steps(recall, [*heights, heights[-1]]))
    chart.dots(recall[1:], heights, radius=5)
    alt = f"A precision-recall curve of three steps, which end in dots at {listed_points(points)}."
    areas = " + ".join(f"{w:.1f} × {h:g}" for w, h in zip(widths, heights, strict=True))
    return ask_decimal(
        f"{s.opening} It gives only three different scores. Here is its precision-recall curve "
        f"on a hand-picked test set. The dots lie on grid lines."
        f"\n\n{image(chart.canvas.figure(alt))}\n\n"
        "What is its **average precision**?",
        answer,
        f"It is the area under the steps, each as wide as the recall that it adds: {areas} = "
        f"{answer:.3f}.",
        Mistake(
            "a trapezoid area",
            [lambda _, y=y: _trapezoids(recall, [y, *heights]) for y in (1, heights[0])],
            _STEPS,
        ),
        Mistake(
            "averaged over every threshold",
            sum(heights) / 3,
            "That is the plain mean of the heights. A wide step finds more, so it counts for more.",
        ),
    )


@family(
    "What moves with prevalence?",
    reveals=(_ROC_MOVES, _NO_PREVALENCE),
    hints=("Which metrics are made of shares of one class?", "Which mix the two classes?"),
)
def what_prevalence_moves(dice: Dice) -> Problem:
    s, more = dice.pick(STORIES), dice.pick((True, False))
    steady = dice.pick(("AUC", "AUC", "recall", "specificity", "balanced accuracy"))
    moving = dice.pick(("precision", "average precision", "F1"))
    first, second = dice.shuffled([steady, moving])
    real, even = f"where {dice.share(*s.prevalence):.0%} are {s.positive}", "where half are"
    if s.prevalence[1] > 0.4:  # Too near a half for a clear change.
        raise Redraw
    before, after = (real, even) if more else (f"{even} {s.positive}", real)
    way = "rises" if more else "falls"

    def outcome(of_steady: str, of_moving: str) -> str:
        does = {steady: of_steady, moving: of_moving}
        return f"Its {first} {does[first]}, and its {second} {does[second]}"

    mixes = f"Its {moving} depends on how many false alarms there are for each positive."
    within = f"Its {steady} rests on shares taken within a class, which ignore the mix."
    return ask_which(
        dice,
        f"{s.opening}\n\nIt is tested on a large set of {s.records} {before}, and then on one "
        f"{after}. The model, its threshold and what each class is like stay the same. What "
        "happens in the second test, apart from luck?",
        outcome(_HOLDS, way),
        f"{within} {mixes} There are now {'fewer' if more else 'more'}, so it {way}.",
        Wrong(outcome(way, way), "rarity taken to harm every metric", within),
        Wrong(outcome(way, _HOLDS), "rarity taken to harm every metric", f"{within} {mixes}"),
        Wrong(outcome(_HOLDS, _HOLDS), "precision taken for a property of the model", mixes),
    )


@family(
    "Repair a thinned-out test",
    reveals=(_NO_PREVALENCE, _ROC_MOVES),
    hints=("How many real records does each kept negative stand for?", "Weight both FP and TN."),
)
def repair_with_weights(dice: Dice) -> Problem:
    s, weight = dice.pick(STORIES), dice.pick((4, 5, 10, 20, 25))
    full = draw_matrix(dice, s, dice.whole(2_000, 6_000, 500))
    kept = replace(full, fp=round(full.fp / weight), tn=round(full.tn / weight))
    if kept.fp < 3:
        raise Redraw
    m = replace(kept, fp=kept.fp * weight, tn=kept.tn * weight)
    asked = dice.form(
        *(ConfusionMatrix.precision,) * 2, ConfusionMatrix.accuracy, ConfusionMatrix.fpr
    )
    half_weighted = asked.of(replace(kept, fp=m.fp))
    both = f"Every kept {s.negative} {s.record} stands for {weight}, flagged or not."
    mistakes = [Mistake("the weights ignored", asked.of(kept), f"That is the test's own. {both}")]
    if asked is ConfusionMatrix.fpr:
        mistakes = [Mistake(_ROC_MOVES, half_weighted, f"{both} {_ONE_CLASS}")]
    elif asked is ConfusionMatrix.accuracy:
        mistakes.append(Mistake("only the errors weighted", half_weighted, both))
    part, of = m.fraction(asked)
    return ask_decimal(
        f"{s.opening} A test kept every {s.positive} {s.record}, but only a random 1 in {weight} "
        f"of the {s.negative} ones.\n\n{as_table(dice, s, kept)}\n\nWhat **{asked.title.lower()}** "
        f"should be expected on *all* the {s.records}?",
        asked.of(m),
        f"{both} So FP becomes {m.fp:,} and TN becomes {m.tn:,}, and the {asked.title.lower()} is "
        f"{part:,} / {of:,} = {asked.of(m):.3f}.",
        *mistakes,
    )


def _counts(random: np.random.Generator) -> Iterator[Case]:
    for most in (4, 6, 10, 200):
        for counts in random.integers(1, most, (8, 4)).tolist():
            yield dict(zip(CELLS, counts, strict=True))


def _three_scores(*counts: int) -> tuple[float, float, float]:
    m = ConfusionMatrix(**dict(zip(CELLS, counts, strict=True)))
    return m.balanced_accuracy, m.kappa, m.mcc


_SKILL = FindTheBug(
    "skill_scores",
    (),
    prompt="It takes four counts, each above 0, and should return balanced accuracy, kappa and "
    "the MCC.",
    reference=_three_scores,
    cases=_counts,
    off_limits=("balanced_accuracy", "kappa", "mcc", "cohen_kappa_score", "matthews_corrcoef"),
)
_SCORING = (
    """
    def skill_scores(tp, fp, fn, tn):
        total = tp + fp + fn + tn
        positives, negatives = tp + fn, tn + fp
        flagged, cleared = tp + fp, tn + fn
        balanced = (tp / positives + tn / negatives) / 2
        chance = (flagged * positives + cleared * negatives) / total**2
        kappa = ((tp + tn) / total - chance) / (1 - chance)
        mcc = (tp * tn - fp * fn) / (positives * negatives * flagged * cleared) ** 0.5
        return balanced, kappa, mcc
    """,
)
_LUCK = "chance = (flagged * positives + cleared * negatives) / total**2"
_SCORING_BUGS = (
    Bug("precision and recall averaged", "tn / negatives", "tp / flagged", _BALANCED),
    Bug(_WRONG_RATES, "tn / negatives", "tn / cleared", _BALANCED),
    Bug("chance taken as one half", _LUCK, "chance = 0.5", _CHANCE),
    Bug(_BASELINE, _LUCK, "chance = max(positives, negatives) / total", _CHANCE),
    Bug(
        "the gain not rescaled",
        "((tp + tn) / total - chance) / (1 - chance)",
        "(tp + tn) / total - chance",
        _KAPPA,
    ),
    Bug(_NEGATIVE_MCC, "(tp * tn - fp * fn)", "abs(tp * tn - fp * fn)", _SIGN),
)


@family(
    "Mend three scores of skill",
    reveals=(_WRONG_RATES, _BASELINE, _NOT_RESCALED, _NEGATIVE_MCC),
    hints=("Run the check, and see which of the three is wrong.", f"{_BALANCED} {_KAPPA} {_SIGN}"),
)
def skill_scores(dice: Dice) -> Problem:
    return ask_to_mend(dice, _SKILL, _SCORING, _SCORING_BUGS)
