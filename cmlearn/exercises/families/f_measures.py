"""Lesson 4: F-measures."""

import math
from dataclasses import replace

from cmlearn import metrics
from cmlearn.checking import cases
from cmlearn.checking.exercise import Mistake
from cmlearn.checking.functions import FindTheBug
from cmlearn.checking.problems import Dice, Problem, Redraw, family
from cmlearn.exercises.families.asking import Bug, Wrong, ask_decimal, ask_to_mend, ask_which
from cmlearn.exercises.families.stories import STORIES, draw_case, draw_matrix, table
from cmlearn.exercises.shared import LIBRARY_RATIOS
from cmlearn.metrics import fbeta_from

_ORDINARY_MEAN = "F1 taken for an ordinary mean"
_BACKWARDS = "a large beta favours precision"
_UNSQUARED = "beta is not squared"
_ACROSS_BETAS = "scores compared across betas"
_COUNTS_TN = "true negatives are counted"
_FORMULA = "F-beta is (1 + β²) × P × R / (β² × P + R)."
_LEAN = "A beta above 1 favours recall, and one below 1 favours precision."
_SQUARE = "In the formula, one miss counts as much as β² false alarms."
_HARMONIC = "F is a harmonic mean, which stays near the lower of precision and recall."
_NO_TN = "No F-measure sees the true negatives."


def _draw_rates(dice: Dice) -> tuple[float, float]:
    """Precision and recall, well apart, in either order."""
    p, r = dice.shuffled([dice.whole(30, 60, 5) / 100, dice.whole(75, 95, 5) / 100])
    return p, r


def _worked(p: float, r: float, beta: float) -> str:
    square, score = beta * beta, fbeta_from(p, r, beta)
    return f"{1 + square:g} × {p:g} × {r:g} / ({square:g} × {p:g} + {r:g}) = {score:.3f}"


@family(
    "F1 from counts",
    reveals=(_ORDINARY_MEAN, _COUNTS_TN),
    hints=("Find TP, FP and FN.", "F1 is 2 × TP / (2 × TP + FP + FN)."),
)
def f1_from_counts(dice: Dice) -> Problem:
    s, m, case = draw_case(dice)
    return ask_decimal(
        f"{case}\n\nWhat is the {s.model}'s **F1**?",
        m.f1,
        f"TP is {m.tp:,}, FP is {m.fp:,} and FN is {m.fn:,}. So F1 is 2 × {m.tp:,} / "
        f"(2 × {m.tp:,} + {m.fp:,} + {m.fn:,}) = {m.f1:.3f}, between its precision of "
        f"{m.precision:.3f} and its recall of {m.recall:.3f}.",
        Mistake(
            "the arithmetic mean",
            (m.precision + m.recall) / 2,
            f"That is the ordinary average of precision and recall. {_HARMONIC}",
        ),
        Mistake("accuracy instead of F1", m.accuracy, f"That is the accuracy. {_NO_TN}"),
        Mistake(
            "the 2 left out",
            m.tp / (m.tp + m.fp + m.fn),
            "TP counts twice, above the line and below: once for precision and once for recall.",
        ),
    )


@family(
    "Why the harmonic mean?",
    reveals=(_ORDINARY_MEAN,),
    hints=("F1 is 2 × P × R / (P + R).", "Work it out for each. A weak rate drags it down."),
)
def winner_on_f1(dice: Dice) -> Problem:
    s = dice.pick(STORIES)
    kinds = [
        (dice.share(0.2, 0.45), dice.share(0.9, 0.99)),
        (dice.share(0.4, 0.55), dice.share(0.6, 0.8)),
    ]
    kinds.append((dice.share(0.48, 0.56), dice.share(0.56, 0.62)))
    rates = {
        f"Model {name}": dice.shuffled(kind)
        for name, kind in zip("XYZ", dice.shuffled(kinds), strict=True)
    }
    f1 = {name: fbeta_from(*pair) for name, pair in rates.items()}
    best, second, _ = ranked = sorted(f1, key=lambda name: -f1[name])
    by_average = max(rates, key=lambda name: round(100 * sum(rates[name])))
    if f1[best] - f1[second] < 0.01 or (best == by_average and dice.whole(0, 3)):
        raise Redraw
    rows = ((name, f"{p:.2f}", f"{r:.2f}") for name, (p, r) in rates.items())
    scores = "; ".join(f"{name}, {score:.3f}" for name, score in f1.items())
    return ask_which(
        dice,
        f"{s.opening} Three models compete for the job.\n\n"
        f"{table(('Entry', 'Precision', 'Recall'), *rows)}\n\nWhich has the highest **F1**?",
        best,
        f"F1 is 2 × P × R / (P + R), which gives: {scores}. {_HARMONIC}",
        *(
            Wrong(name, "the arithmetic mean", f"It leads on the ordinary average. {_HARMONIC}")
            if name == by_average
            else Wrong(
                name, "F1 miscalculated", f"Its F1 is {f1[name]:.3f}, and another's is more."
            )
            for name in ranked[1:]
        ),
    )


@family(
    "F-beta from precision and recall",
    reveals=(_BACKWARDS, _UNSQUARED, _ORDINARY_MEAN),
    hints=("Square beta first.", _FORMULA),
)
def fbeta_by_hand(dice: Dice) -> Problem:
    s, (p, r), beta = dice.pick(STORIES), _draw_rates(dice), dice.form(0.5, 2, 3)
    return ask_decimal(
        f"{s.opening}\n\nIts precision is {p:g} and its recall is {r:g}. What is its "
        f"**F{beta:g}**, the F-beta with a beta of {beta:g}?",
        fbeta_from(p, r, beta),
        f"{_FORMULA} That is {_worked(p, r, beta)}, which leans towards its "
        f"{'recall' if beta > 1 else 'precision'}.",
        Mistake(_BACKWARDS, fbeta_from(r, p, beta), f"P and R have changed places. {_LEAN}"),
        Mistake(_UNSQUARED, fbeta_from(p, r, math.sqrt(beta)), f"You used β for β². {_FORMULA}"),
        Mistake(
            "a weighted arithmetic mean",
            (p + beta * beta * r) / (1 + beta * beta),
            f"That is an ordinary average, with weights. {_HARMONIC}",
        ),
    )


@family(
    "Choose beta for a brief",
    reveals=(_BACKWARDS, _UNSQUARED),
    hints=("Which metric sees the error that matters more?", _SQUARE),
)
def beta_for_a_brief(dice: Dice) -> Problem:
    s, root, misses_matter = (
        dice.pick(STORIES),
        dice.pick((2, 2, 4, 5, 10)),
        dice.pick((True, False)),
    )
    worse, milder = (s.miss, s.false_alarm) if misses_matter else (s.false_alarm, s.miss)
    beta = root if misses_matter else 1 / root
    return ask_which(
        dice,
        f"{s.opening}\n\nAfter one kind of error, {worse}. After the other, {milder}. The buyer "
        f"wants an F-measure whose formula counts the first kind {root * root} times as heavily "
        "as the second. Which **beta** does that?",
        f"{beta:g}",
        f"The first kind is a {'miss' if misses_matter else 'false alarm'}. {_SQUARE} So β² is "
        f"{'' if misses_matter else '1 / '}{root * root}, and beta is {beta:g}.",
        Wrong(f"{1 / beta:g}", _BACKWARDS, f"That leans the wrong way. {_LEAN}"),
        Wrong(f"{beta * beta:g}", _UNSQUARED, f"That is β², not beta. {_SQUARE}"),
        Wrong(f"{1 / (beta * beta):g}", _BACKWARDS, f"That leans the wrong way. {_SQUARE}"),
    )


@family(
    "Score two rivals fairly",
    reveals=(_ACROSS_BETAS, _BACKWARDS),
    hints=("Score both with the buyer's beta.", _FORMULA),
)
def lead_on_one_beta(dice: Dice) -> Problem:
    s, (beta, other) = dice.pick(STORIES), dice.form((2, 0.5), (0.5, 2))
    a, b = _draw_rates(dice), _draw_rates(dice)
    of_a, of_b, boast = fbeta_from(*a, beta), fbeta_from(*b, beta), fbeta_from(*b, other)
    rows = ("A", *a, f"F{beta:g} = {of_a:.4f}"), ("B", *b, f"F{other:g} = {boast:.4f}")
    return ask_decimal(
        f"{s.opening} Two makers report on the same {s.records}.\n\n"
        f"{table(('Maker', 'Precision', 'Recall', 'Headline'), *rows)}\n\nThe buyer chose "
        f"F{beta:g} in advance. By that measure, what is **A's score minus B's**? It may be "
        "negative.",
        of_a - of_b,
        f"B's F{beta:g} is {_worked(*b, beta)}. So the difference is {of_a:.4f} - "
        f"{of_b:.4f} = {of_a - of_b:.3f}.",
        Mistake(
            _ACROSS_BETAS,
            of_a - boast,
            "You compared the headlines, which are two different measures. Use one beta for both.",
        ),
        Mistake(
            _BACKWARDS,
            fbeta_from(*a, other) - boast,
            f"That is the difference in F{other:g}. {_LEAN}",
        ),
    )


@family(
    "Two press releases",
    reveals=(_ACROSS_BETAS, "prevalence left out"),
    hints=("Is it the same measure?", "Is it the same mix of positives and negatives?"),
)
def flaw_in_a_comparison(dice: Dice) -> Problem:
    s, (beta, other) = dice.pick(STORIES), dice.shuffled(("0.5", "1", "2"))[:2]
    low = dice.share(0.62, 0.76)
    high, flaw = low + dice.share(0.03, 0.08), dice.pick(("beta", "beta", "mix", "none"))
    rare, common = (f"{share:.0%}" for share in s.prevalence)
    tests = f"Both used one test set, in which {rare} of the {s.records} are {s.positive}."
    if flaw == "mix":
        tests = f"In A's test {common} of the {s.records} are {s.positive}, and in B's {rare}."
    options = {
        "none": "Yes: it is one measure, on one test",
        "beta": "No: they quote different measures",
        "mix": "No: their tests have different mixes",
    }
    why = {
        "none": f"Both quote F{beta} on the same {s.records}, so the scores can be compared.",
        "beta": f"The test is the same, but F{beta} and F{other} are different measures. Score "
        "both models with one beta.",
        "mix": f"Both quote F{beta}, but F contains precision, which is easier to get where "
        "positives are commoner.",
    }
    overlooked = {"beta": _ACROSS_BETAS, "mix": "prevalence left out"}
    return ask_which(
        dice,
        f"{s.opening}\n\nMaker A reports an F{beta} of {high:.2f}, and maker B an "
        f'F{other if flaw == "beta" else beta} of {low:.2f}. {tests} A says: "Ours beat theirs in '
        'a fair comparison." Is that so?',
        options[flaw],
        why[flaw],
        *(
            Wrong(words, overlooked[flaw] if key == "none" else "the wrong flaw named", why[flaw])
            for key, words in options.items()
            if key != flaw
        ),
    )


@family(
    "What F can see",
    reveals=(_COUNTS_TN,),
    hints=("Which outcome are the new records?", "Look for that cell in the formula."),
)
def what_moves_f(dice: Dice) -> Problem:
    s, beta, more = dice.pick(STORIES), dice.pick((0.5, 1, 2)), dice.whole(20, 90, 10)
    m = draw_matrix(dice, s)
    cell, kind, result = dice.pick(
        (
            *[("tn", s.negative, "clears")] * 3,
            ("fp", s.negative, "flags"),
            ("fn", s.positive, "clears"),
            ("tp", s.positive, "flags"),
        )
    )
    after = replace(m, **{cell: getattr(m, cell) + more})
    right = {"tn": "It stays the same", "tp": "It rises"}.get(cell, "It falls")
    why = f"They add to {cell.upper()}. " + (
        _NO_TN if cell == "tn" else "That cell is in the formula."
    )
    name = _COUNTS_TN if cell == "tn" else "a cell's part in F mistaken"
    return ask_which(
        dice,
        f"{s.opening}\n\nIt scores TP {m.tp:,}, FP {m.fp:,}, FN {m.fn:,} and TN {m.tn:,}. Then "
        f"{more} more {kind} {s.records} join the test, and it {result} them all. What happens to "
        f"its **F{beta:g}**?",
        right,
        f"{why} F{beta:g} was {m.fbeta(beta):.3f}, and is now {after.fbeta(beta):.3f}.",
        *(Wrong(w, name, why) for w in ("It rises", "It falls", "It stays the same") if w != right),
    )


_F_SCORE = FindTheBug(
    "f_score",
    (),
    prompt="It takes NumPy arrays of 0s and 1s and a beta above 0, and should return F-beta, or "
    "0.0 if there is no true positive.",
    reference=lambda y_true, y_pred, beta: metrics.fbeta(y_true, y_pred, beta=beta),
    cases=lambda random: cases.with_argument(cases.predictions(random), "beta", (2, 0.5, 1, 3)),
    off_limits=(*LIBRARY_RATIOS, "fbeta_from"),
)
_SCORING = (
    """
    def f_score(y_true, y_pred, beta):
        tp = np.sum((y_true == 1) & (y_pred == 1))
        if tp == 0:
            return 0.0
        p, r = tp / np.sum(y_pred), tp / np.sum(y_true)
        weight = beta**2
        return (1 + weight) * p * r / (weight * p + r)
    """,
    """
    def f_score(y_true, y_pred, beta):
        hits = np.sum((y_true == 1) & (y_pred == y_true))
        misses = np.sum((y_true == 1) & (y_pred == 0))
        alarms = np.sum((y_true == 0) & (y_pred == 1))
        weight = beta**2
        top = (1 + weight) * hits
        return top / (top + weight * misses + alarms) if hits else 0.0
    """,
)
_SCORING_BUGS = (
    Bug(_UNSQUARED, "weight = beta**2", "weight = beta", _SQUARE),
    Bug("beta is doubled, not squared", "beta**2", "beta * 2", _SQUARE),
    Bug(_BACKWARDS, "(weight * p + r)", "(p + weight * r)", _LEAN),
    Bug(_BACKWARDS, "weight * misses + alarms", "misses + weight * alarms", _LEAN),
    Bug(_COUNTS_TN, "(y_true == 1) & (y_pred == y_true)", "y_pred == y_true", _NO_TN),
    Bug(
        "a weighted arithmetic mean",
        "(1 + weight) * p * r / (weight * p + r)",
        "(p + weight * r) / (1 + weight)",
        _HARMONIC,
    ),
)


@family(
    "Mend F-beta",
    reveals=(_UNSQUARED, _BACKWARDS, _COUNTS_TN, _ORDINARY_MEAN),
    hints=("Try a beta other than 1.", _FORMULA),
)
def f_score(dice: Dice) -> Problem:
    return ask_to_mend(dice, _F_SCORE, _SCORING, _SCORING_BUGS)
