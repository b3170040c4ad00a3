"""Lesson 5: thresholds and ROC."""

from collections.abc import Iterable
from itertools import product

import numpy as np

from cmlearn.checking import cases
from cmlearn.checking.exercise import Mistake
from cmlearn.checking.functions import FindTheBug
from cmlearn.checking.problems import Dice, Problem, Redraw, family, number_problem
from cmlearn.drawing.palette import DASHES, SERIES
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
from cmlearn.exercises.families.stories import STORIES, as_scores, draw_scores, table
from cmlearn.metrics import ConfusionMatrix, confusion_at, roc_auc, roc_curve

_DIRECTION = "the threshold's direction reversed"
_AXES = "the ROC axes misread"
_ONE_THRESHOLD = "a curve taken to depend on a threshold"
_TIES = "ties are mishandled"
_LOW_AUC = "AUC cannot fall below 0.5"
_EVERYWHERE = "a higher AUC taken as better everywhere"
_ACROSS_AND_UP = "A ROC curve has the false positive rate across and the true positive rate up."
_HIGH_FLAGGED = "A threshold flags the scores at or above it, so a lower one flags more."
_PAIRS = "AUC is the share of positive-negative pairs in which the positive scores higher."
_HALF = "A tied pair counts as half."
_CROSSING = "AUC averages over the whole curve. Compare the models where they will be used."

Points = list[tuple[float, float]]


def _roc_picture(curves: dict[str, Points]) -> str:
    """Each curve is given without its ends. A single one needs no name."""
    chart = chart_in_tenths("False positive rate", "True positive rate")
    chart.guide([0, 1], [0, 1])
    for points, colour, dash in zip(curves.values(), SERIES, DASHES, strict=False):
        fpr, tpr = np.transpose(points)
        chart.line([0, *fpr, 1], [0, *tpr, 1], colour, dash=dash)
        chart.dots(fpr, tpr, colour, radius=5)
    for row, (name, colour, dash) in enumerate(zip(curves, SERIES, DASHES, strict=False)):
        if name:
            height = 0.15 - row / 10
            chart.line([0.6, 0.7], [height, height], colour, dash=dash)
            chart.canvas.text(float(chart.x(0.72)), float(chart.y(height)), name, colour, bold=True)
    dots = (f"{name or 'It'} has dots at {listed_points(each)}." for name, each in curves.items())
    return image(chart.canvas.figure(f"A ROC plot. {' '.join(dots)}"))


@family(
    "One point of the curve",
    reveals=(_AXES, _DIRECTION, "`>` instead of `>=`"),
    hints=("Mark the records that the threshold flags.", _ACROSS_AND_UP),
)
def point_at_a_threshold(dice: Dice) -> Problem:
    s, (labels, scores), last = dice.pick(STORIES), draw_scores(dice, 9), dice.whole(2, 6)
    m, above = (confusion_at(labels, scores, scores[place]) for place in (last, last - 1))
    return ask_which(
        dice,
        f"{as_scores(s, labels, scores)}\n\nWhich point of its ROC curve belongs to a threshold of "
        f"{scores[last]:.2f}? Each is written (across, up).",
        f"({m.fpr:.2f}, {m.recall:.2f})",
        f"It flags {m.fp} of the {m.negatives} {s.negative} {s.records}, an FPR of {m.fpr:.2f}, "
        f"and {m.tp} of the {m.positives} {s.positive} ones, a TPR of {m.recall:.2f}.",
        Wrong(f"({m.recall:.2f}, {m.fpr:.2f})", "the axes are swapped", _ACROSS_AND_UP),
        Wrong(f"({m.specificity:.2f}, {m.fnr:.2f})", "the low scores are flagged", _HIGH_FLAGGED),
        Wrong(
            f"({above.fpr:.2f}, {above.recall:.2f})",
            "`>` instead of `>=`",
            "A record that scores exactly the threshold is flagged.",
        ),
    )


def _steps(labels: list[int], scores: Iterable[float]) -> str:
    fpr, tpr, _ = roc_curve(labels, list(scores))
    moves = zip(np.diff(fpr) > 0, np.diff(tpr) > 0, strict=True)
    return ", ".join("slant" if right and up else "up" if up else "right" for right, up in moves)


@family(
    "Trace the curve",
    reveals=(_TIES, _AXES, _DIRECTION),
    hints=("Go from the highest score down.", "Records that share a score are flagged together."),
)
def trace_the_curve(dice: Dice) -> Problem:
    s, (labels, scores) = dice.pick(STORIES), draw_scores(dice, 6, tied=True)
    rule = "From the highest score down, a positive steps up and a negative steps right."
    opposite, by_row = [1 - label for label in labels], range(6, 0, -1)
    ties = "No threshold can part two records with one score, so they make one slanting step."
    return ask_which(
        dice,
        f"{as_scores(s, labels, scores)}\n\nStarting from (0, 0), which steps trace its ROC curve? "
        "A *slant* goes up and right at once.",
        _steps(labels, scores),
        f"{rule} {ties} That gives: {_steps(labels, scores)}.",
        Wrong(_steps(labels, by_row), "ties ranked by row order", ties),
        Wrong(_steps(opposite, scores), "the axes are swapped", rule),
        Wrong(_steps(opposite, by_row), "the axes are swapped", f"{rule} {ties}"),
        Wrong(
            _steps(labels, (-score for score in scores)),
            "the lowest scores flagged",
            "At (0, 0) nothing is flagged. The highest score is flagged first.",
        ),
    )


@family(
    "Read a ROC curve",
    reveals=(_AXES, _DIRECTION, "a rate and its complement swapped"),
    hints=("Which dot flags the fewest records? It has the highest threshold.", _ACROSS_AND_UP),
)
def read_a_roc_curve(dice: Dice) -> Problem:
    s, total = dice.pick(STORIES), dice.whole(2_000, 8_000, 1_000)
    positives = round(total * dice.share(*s.prevalence))
    tenths = (1, dice.whole(4, 6)), (dice.whole(2, 3), dice.whole(7, 8)), (dice.whole(5, 7), 9)
    points = [(across / 10, up / 10) for across, up in tenths]
    cuts = dice.whole(65, 85, 5), dice.whole(40, 55, 5), dice.whole(10, 30, 5)
    place, cell = dice.pick((0, 2)), dice.form("fp", "fn")
    (fpr, tpr), words = points[place], "false alarms" if cell == "fp" else "misses"

    def errors(fpr: float, tpr: float) -> int:
        rates = {"prevalence": positives / total, "sensitivity": tpr, "specificity": 1 - fpr}
        return round(getattr(ConfusionMatrix.from_rates(**rates, total=total), cell))

    worked = (
        f"{fpr:g} × {total - positives:,}" if cell == "fp" else f"(1 - {tpr:g}) × {positives:,}"
    )
    return number_problem(
        f"{s.opening} Here is its ROC curve.\n\n{_roc_picture({'': points})}\n\nThe dots lie on "
        f"grid lines. In some order, they are the thresholds {cuts[2] / 100:g}, {cuts[1] / 100:g} "
        f"and {cuts[0] / 100:g}. Among {positives:,} {s.positive} and {total - positives:,} "
        f"{s.negative} {s.records}, how many **{words}** are there at a threshold of "
        f"{cuts[place] / 100:g}?",
        errors(fpr, tpr),
        f"The {'lowest' if place else 'highest'} threshold flags the "
        f"{'most' if place else 'fewest'}, so it is the dot with FPR {fpr:g} and TPR {tpr:g}. "
        f"The {words} are {worked} = {errors(fpr, tpr):,}.",
        Mistake("the axes are swapped", errors(tpr, fpr), _ACROSS_AND_UP),
        Mistake(_DIRECTION, errors(*points[2 - place]), f"That is another dot. {_HIGH_FLAGGED}"),
        Mistake(
            "a rate and its complement swapped",
            errors(1 - fpr, 1 - tpr),
            "Those are that class's right answers. Both axes show the share that is *flagged*.",
        ),
    )


@family(
    "AUC from scores",
    reveals=(_TIES, _ONE_THRESHOLD, _LOW_AUC, _DIRECTION),
    hints=("For each positive, count the negatives that score lower.", _HALF),
)
def auc_from_scores(dice: Dice) -> Problem:
    s, (labels, scores) = dice.pick(STORIES), draw_scores(dice, 7, tied=True)
    auc, cut = roc_auc(labels, scores), scores[dice.whole(2, 4)]
    sides = ([x for x, label in zip(scores, labels, strict=True) if label == c] for c in (1, 0))
    won = [positive > negative for positive, negative in product(*sides)]
    wins, pairs = sum(won), len(won)
    return ask_decimal(
        f"{as_scores(s, labels, scores)}\n\nIn use, its threshold is {cut:.2f}. What is the "
        "**AUC** of these scores?",
        auc,
        f"There are {sum(labels)} × {7 - sum(labels)} = {pairs} pairs. The {s.positive} "
        f"{s.record} scores higher in {wins}, and 1 is tied. So AUC is ({wins} + 0.5) / {pairs} = "
        f"{auc:.3f}. The threshold plays no part.",
        Mistake("ties counted as losses", wins / pairs, _HALF),
        Mistake("ties counted as wins", (wins + 1) / pairs, _HALF),
        Mistake(
            "an AUC from hard labels",
            roc_auc(labels, [int(score >= cut) for score in scores]),
            "You cut the scores at the threshold first. AUC uses the scores themselves.",
        ),
        Mistake(_LOW_AUC, 1 - auc, f"{_PAIRS} It can be below 0.5.")
        if auc < 0.5
        else Mistake(_DIRECTION, 1 - auc, f"You counted the pairs in the wrong order. {_PAIRS}"),
    )


@family(
    "What an AUC says",
    reveals=(_ONE_THRESHOLD, _LOW_AUC, _DIRECTION),
    hints=("AUC is about pairs of records.", "Does any threshold come into it?"),
)
def meaning_of_an_auc(dice: Dice) -> Problem:
    s, auc = dice.pick(STORIES), dice.pick((dice.share(0.66, 0.94), dice.share(0.08, 0.3)))
    high = max(auc, 1 - auc)
    right, other = (s.positive, s.negative) if auc > 0.5 else (s.negative, s.positive)
    pair = f"Given one of each kind, the {{}} one scores higher {high:.0%} of the time"
    return ask_which(
        dice,
        f"{s.opening}\n\nOn thousands of {s.records}, its scores have no ties and an **AUC** of "
        f"{auc:.2f}. What follows?",
        pair.format(right),
        f"{_PAIRS} Here that is {auc:.0%} of them, and the negative wins the other {1 - auc:.0%}.",
        Wrong(pair.format(other), _DIRECTION if auc > 0.5 else _LOW_AUC, _PAIRS),
        Wrong(
            f"At the threshold in use, it judges {auc:.0%} of all the {s.records} rightly",
            "accuracy instead of AUC",
            "That is accuracy, which changes with the threshold. AUC does not.",
        ),
        Wrong(
            f"At the threshold in use, it flags {auc:.0%} of the {s.positive} {s.records}",
            "AUC taken to depend on a threshold",
            "That is the TPR at one point of the curve. AUC sums up every point.",
        ),
    )


@family(
    "The AUC after a change",
    reveals=(_ONE_THRESHOLD, _LOW_AUC),
    hints=("Does the change alter the order of the scores?", _PAIRS),
)
def auc_after_a_change(dice: Dice) -> Problem:
    s, auc = dice.pick(STORIES), dice.share(0.08, 0.35)
    change, reverses = dice.pick(
        (
            ("replaces each score with 1 minus that score", True),
            ("multiplies every score by -1", True),
            (f"raises the threshold from 0.5 to {dice.share(0.6, 0.9, 1)}", False),
            (f"lowers the threshold from 0.5 to {dice.share(0.1, 0.4, 1)}", False),
            (f"multiplies every score by {dice.whole(2, 10)}", False),
        )
    )
    after = 1 - auc if reverses else auc
    why = "Every pair changes its order" if reverses else "No pair changes its order"
    other = "AUC taken to depend on a threshold" if "threshold" in change else "the order misjudged"
    return ask_which(
        dice,
        f"{s.opening}\n\nOn thousands of {s.records}, a new version's scores have an AUC of only "
        f"{auc:.2f}. An engineer {change}. What is the **AUC** now?",
        f"{after:.2f}",
        f"{_PAIRS} {why}, so it is {after:.2f}. A low AUC means that the scores hold information, "
        "but point the wrong way.",
        Wrong(f"{1 - after:.2f}", other, f"{why}, and AUC sees only the order."),
        Wrong(
            "0.50",
            "a low AUC taken for no information",
            "That is the AUC of guessing. These scores tell the classes apart, but backwards.",
        ),
        Wrong(
            "It depends on the threshold",
            "AUC taken to depend on a threshold",
            "A threshold picks one point. The curve and its area belong to the scores.",
        ),
    )


def _area(points: Points) -> float:
    """The AUC of records that are tied along each stretch of the curve."""
    across, up = np.diff([(0, 0), *points, (1, 1)], axis=0).T
    scores = [*range(len(up), 0, -1)] * 2
    return roc_auc([1] * len(up) + [0] * len(up), scores, sample_weight=[*up, *across])


def _draw_rivals(dice: Dice) -> tuple[dict[str, Points], str, str]:
    """Two curves that cross, the name of the one with the higher AUC, and both AUCs in words."""
    start = dice.whole(5, 7)
    careful = start, start + 1, min(start + dice.whole(1, 2), 8)
    eager = dice.whole(3, 4), dice.whole(start + 2, 9), 10
    across = 0.1, dice.whole(2, 3) / 10, dice.whole(4, 6) / 10
    curves = {
        name: [(x, up / 10) for x, up in zip(across, heights, strict=True)]
        for name, heights in zip(
            ("Model X", "Model Y"), dice.shuffled([careful, eager]), strict=True
        )
    }
    areas = {name: round(_area(points), 6) for name, points in curves.items()}
    if abs(areas["Model X"] - areas["Model Y"]) < 0.012:
        raise Redraw
    words = " ".join(f"{name} has an AUC of {area:.3f}." for name, area in areas.items())
    return curves, max(areas, key=areas.__getitem__), words


@family(
    "Curves that cross",
    reveals=(_EVERYWHERE,),
    hints=("Turn the limit into a false positive rate.", "Which curve is higher just there?"),
)
def curves_that_cross(dice: Dice) -> Problem:
    s, total = dice.pick(STORIES), dice.whole(2_000, 8_000, 1_000)
    positives = round(total * dice.share(*s.prevalence))
    (curves, leader, areas), place = _draw_rivals(dice), dice.pick((0, 0, 0, 1))
    worse, best = sorted(curves, key=lambda name: curves[name][place])
    (fpr, tpr), limit = curves[best][place], round(curves[best][place][0] * (total - positives))
    return number_problem(
        f"{s.opening} Two models are on offer. {areas} The dots lie on grid lines.\n\n"
        f"{_roc_picture(curves)}\n\nThere are {positives:,} {s.positive} and {total - positives:,} "
        f"{s.negative} {s.records}, and the staff can cope with at most {limit:,} false alarms. "
        f"With the best choice of model and threshold, how many {s.positive} {s.records} are "
        "found?",
        round(tpr * positives),
        f"The limit is an FPR of {limit:,} / {total - positives:,} = {fpr:g}. There {best} is "
        f"higher, with a TPR of {tpr:g}, and it finds {tpr:g} × {positives:,} = "
        f"{tpr * positives:,.0f}. {_CROSSING}",
        Mistake(
            _EVERYWHERE if worse == leader else "the lower curve read",
            curves[worse][place][1] * positives,
            f"That is what {worse} finds. {_CROSSING}",
        ),
    )


@family(
    "Choose a model and a cut",
    reveals=(_EVERYWHERE,),
    hints=("Cross out the rows that break the requirement.", "Take the best of those left."),
)
def choose_a_cut(dice: Dice) -> Problem:
    s, (curves, leader, areas) = dice.pick(STORIES), _draw_rivals(dice)
    cuts = dice.whole(65, 85, 5) / 100, dice.whole(35, 55, 5) / 100
    rows = {
        f"{name} at {cut:g}": point
        for name, points in curves.items()
        for cut, point in zip(cuts, points, strict=False)
    }
    need = dice.pick(sorted(tpr for _, tpr in rows.values())[1:]) - 0.05
    enough = [row for row, (_, tpr) in rows.items() if tpr > need]
    best = min(enough, key=lambda row: rows[row][0])
    if sum(rows[row][0] == rows[best][0] for row in enough) > 1:
        raise Redraw
    listed = ((row, f"{tpr:.1f}", f"{fpr:.1f}") for row, (fpr, tpr) in rows.items())
    return ask_which(
        dice,
        f"{s.opening} Two models are on offer. {areas}\n\n"
        f"{table(('Model and threshold', 'TPR', 'FPR'), *listed)}\n\nWith each miss, {s.miss}. "
        f"So the buyer must find at least {need:.0%} of the {s.positive} {s.records}, and beyond "
        "that wants as few false alarms as possible. Which row should it choose?",
        best,
        f"Of the rows with a TPR of {need:.2f} or more, {best} has the lowest FPR: "
        f"{rows[best][0]:g}. {_CROSSING}",
        *(
            Wrong(
                row,
                _EVERYWHERE if leader in row and leader not in best else "the requirement misread",
                "It finds enough, but another row does so with fewer false alarms."
                if row in enough
                else f"It finds only {rows[row][1]:.0%}, whatever the model's AUC.",
            )
            for row in rows
            if row != best
        ),
    )


_AREA = FindTheBug(
    "area_under_roc",
    (),
    prompt="It takes NumPy arrays of labels, with both 0s and 1s, and of scores, which may be "
    "tied. It should return the AUC.",
    reference=roc_auc,
    cases=cases.short_scored,
    off_limits=("roc_auc", "roc_auc_score", "auc_interval", "compare_auc"),
)
_MEASURING = (
    """
    def area_under_roc(y_true, scores):
        positives, negatives = scores[y_true == 1], scores[y_true == 0]
        wins = 0
        for score in positives:
            wins += np.sum(score > negatives)
            wins += 0.5 * np.sum(score == negatives)
        return wins / (len(positives) * len(negatives))
    """,
    """
    def area_under_roc(y_true, scores):
        area = x = y = 0
        for threshold in sorted(set(scores), reverse=True):
            flagged = scores >= threshold
            fpr = np.mean(flagged[y_true == 0])
            tpr = np.mean(flagged[y_true == 1])
            area += (fpr - x) * (y + tpr) / 2
            x, y = fpr, tpr
        return area
    """,
)
_MEASURING_BUGS = (
    Bug("ties counted as wins", "+= 0.5 * np.sum(score ==", "+= np.sum(score ==", _HALF),
    Bug("ties counted twice", "score > negatives", "score >= negatives", _HALF),
    Bug("ties counted as wins", "* (y + tpr) / 2", "* tpr", "A tie makes a slanting step."),
    Bug(_DIRECTION, "score > negatives", "score < negatives", _PAIRS),
    Bug(_DIRECTION, "scores >= threshold", "scores <= threshold", _HIGH_FLAGGED),
    Bug("`>` instead of `>=`", "scores >= threshold", "scores > threshold", _HIGH_FLAGGED),
    Bug(_LOW_AUC, "return area", "return max(area, 1 - area)", "An AUC can be below 0.5."),
)


@family(
    "Mend the AUC",
    reveals=(_TIES, _DIRECTION, _LOW_AUC, "`>` instead of `>=`"),
    hints=("Try one positive and one negative: in order, out of order, and tied.", _PAIRS),
)
def area_under_roc(dice: Dice) -> Problem:
    return ask_to_mend(dice, _AREA, _MEASURING, _MEASURING_BUGS)
