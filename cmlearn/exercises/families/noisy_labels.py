"""Lesson 14: noisy labels."""

from cmlearn import metrics
from cmlearn.checking.exercise import Mistake
from cmlearn.checking.problems import Dice, Problem, Redraw, family
from cmlearn.exercises import noisy_labels as lesson
from cmlearn.exercises.families.asking import Bug, Wrong, ask_decimal, ask_to_mend, ask_which
from cmlearn.exercises.families.judging import judged_like
from cmlearn.exercises.families.stories import STORIES, draw_matrix, table
from cmlearn.metrics import ConfusionMatrix

_TRUTH = "labels taken for the truth"
_INDEPENDENT = "votes taken to remove every error"
_FACE_VALUE = "a judge's pass rate taken at face value"
_HALF_CORRECTED = "the judge's errors wrongly undone"
_EXACT = "the judge's rates taken as exact"

# What a language model judges, and what passing means.
_JUDGED = (
    ("a chatbot's answers", "answers", "correct"),
    ("summaries of meetings", "summaries", "faithful"),
    ("translations of menus", "translations", "accurate"),
    ("a help desk's replies", "replies", "polite"),
    ("captions for photographs", "captions", "truthful"),
    ("generated recipes", "recipes", "safe"),
)


@family(
    "Kappa between two raters",
    reveals=(
        "agreement taken for reliable labels",
        "the wrong baseline",
        "the gain over chance not rescaled",
    ),
    hints=("How often does each rater say yes?", "Kappa is (agreement − chance) / (1 − chance)."),
)
def kappa_between_raters(dice: Dice) -> Problem:
    s = dice.pick(STORIES)
    m = draw_matrix(dice, s, dice.whole(400, 1_000, 100))
    first, second, chance = m.positives / m.total, m.flagged / m.total, lesson.chance_agreement(m)
    counts = table(
        ("", f"Second says {s.positive}", f"Second says {s.negative}"),
        (f"First says {s.positive}", m.tp, m.fn),
        (f"First says {s.negative}", m.fp, m.tn),
    )
    totals = (
        f"The first calls {m.positives} of them {s.positive}, and the second {m.flagged}. They "
        f"give the same label to {m.tp + m.tn}."
    )
    return ask_decimal(
        f"Two people label the same {m.total:,} {s.records} as {s.positive} or {s.negative}.\n\n"
        f"{dice.form(counts, totals)}\n\nWhat is **Cohen's kappa** between them?",
        m.kappa,
        f"They agree on {m.accuracy:.4f} of the {s.records}. Chance is {first:.4f} × {second:.4f} "
        f"+ {1 - first:.4f} × {1 - second:.4f} = {chance:.4f}. So kappa is ({m.accuracy:.4f} − "
        f"{chance:.4f}) / (1 − {chance:.4f}) = {m.kappa:.3f}.",
        *(Mistake(each.name, each.forms[0](m), each.explanation) for each in lesson.KAPPA_MISTAKES),
    )


@family(
    "A perfect model, marked by wrong labels",
    reveals=(_TRUTH, "precision and recall swapped"),
    hints=(
        "The model flags the real positives, and nothing else.",
        "Build the matrix with the *labels* in place of the truth.",
    ),
)
def ceiling_of_a_metric(dice: Dice) -> Problem:
    s, total = dice.pick(STORIES), dice.whole(2_000, 6_000, 1_000)
    positives = round(total * dice.share(*s.prevalence))
    lost = round(positives * dice.share(0.06, 0.2))
    gained = round((total - positives) * dice.share(0.01, 0.05))
    m = ConfusionMatrix(tp=positives - lost, fp=lost, fn=gained, tn=total - positives - gained)
    rates = ConfusionMatrix.recall, ConfusionMatrix.precision
    asked, other = dice.form(rates, rates[::-1])
    return ask_decimal(
        f"{s.opening} It is never wrong. Of {total:,} test {s.records}, {positives:,} really are "
        f"{s.positive}. But the rater labelled {lost} of those as {s.negative}, and {gained} of "
        f"the others as {s.positive}.\n\nWhat **{asked.name}** does the test report?",
        asked.of(m),
        f"By the labels, {m.tp:,} flags are true positives, {lost} are false alarms, and {gained} "
        f"{s.records} were missed. So {asked.name} is {m.tp:,} / {m.fraction(asked).of:,} = "
        f"{asked.of(m):.3f}.",
        Mistake(_TRUTH, 1, "That is its real score, but the test marks it against the labels."),
        Mistake(
            f"{other.name} instead of {asked.name}",
            other.of(m),
            "A positive that is labelled negative looks like a false alarm. A negative that is "
            "labelled positive looks like a miss.",
        ),
        Mistake(
            "one ceiling for every metric",
            m.accuracy,
            "That is the share of labels that are right, which is the ceiling on accuracy alone.",
        ),
    )


@family(
    "How often is the majority wrong?",
    reveals=(_INDEPENDENT,),
    hints=(
        "A majority of three is wrong when exactly two are wrong, or all three are.",
        "Take the misleading records and the others separately, then add.",
    ),
)
def errors_of_a_majority(dice: Dice) -> Problem:
    s, hard, slip = dice.pick(STORIES), dice.share(0.02, 0.08), dice.share(0.08, 0.2)

    def outvoted(error: float) -> float:
        return 3 * error**2 * (1 - error) + error**3

    answer, alone = hard + (1 - hard) * outvoted(slip), hard + (1 - hard) * slip
    return ask_decimal(
        f"Three people label {s.records} as {s.positive} or {s.negative}. Of all the {s.records}, "
        f"{hard:.0%} are so misleading that everybody gets them wrong. On each of the rest, each "
        f"person slips with a chance of {slip:.0%}, independently of the others.\n\nWhat share of "
        "the **majority votes** is wrong?",
        answer,
        f"On the rest, two or three slip with a chance of 3 × {slip}² × {1 - slip:.2f} + {slip}³ = "
        f"{outvoted(slip):.4f}. No vote saves the misleading ones, so the share is {hard} + "
        f"{1 - hard:.2f} × {outvoted(slip):.4f} = {answer:.3f}.",
        Mistake(
            "shared errors left out",
            outvoted(slip),
            f"The majority is also wrong on the misleading {s.records}.",
        ),
        Mistake(
            "shared errors taken as independent",
            outvoted(alone),
            f"All three go wrong on the *same* misleading {s.records}, so none is outvoted there.",
        ),
        Mistake("one rater's errors", alone, "That is for one person. A lone slip is outvoted."),
        Mistake(
            "only unanimous errors counted",
            hard + (1 - hard) * slip**3,
            "Two wrong votes out of three are enough.",
        ),
    )


def _draw_judge(dice: Dice) -> tuple[str, str, ConfusionMatrix]:
    """A story with its check of the judge, the name of its records, and the judge's matrix."""
    work, records, good = dice.pick(_JUDGED)
    passes, fails = dice.pick((50, 100, 200)), dice.pick((50, 100, 200))
    tp, tn = round(passes * dice.share(0.66, 0.96)), round(fails * dice.share(0.6, 0.96))
    story = (
        f"A language model judges {work}, and passes those that it finds {good}. In a check "
        f"against people, it passed {tp} of the {passes} {records} that they passed, and "
        f"{fails - tn} of the {fails} that they failed."
    )
    return story, records, ConfusionMatrix(tp=tp, fn=passes - tp, fp=fails - tn, tn=tn)


@family(
    "Correct a judge's pass rate",
    reveals=(_FACE_VALUE, _HALF_CORRECTED),
    hints=(
        "What would the judge report if nothing deserved to pass? And if everything did?",
        "The true rate is how far the report has come from the first of those to the second.",
    ),
)
def true_pass_rate(dice: Dice) -> Problem:
    story, records, m = _draw_judge(dice)
    total = dice.pick((500, 1_000, 2_000))
    passed = round(total * (m.fpr + m.youden_j * dice.share(0.2, 0.9)))
    estimate = metrics.corrected_prevalence(passed, total, m).estimate
    rates = passed / total, m.recall, m.specificity
    return ask_decimal(
        f"{story}\n\nIt now passes {passed:,} of {total:,} new {records}. What is the **corrected "
        "pass rate**: the share of them that people would be expected to pass?",
        estimate,
        f"Its sensitivity is {m.recall:g}, and it falsely passes {m.fpr:g} of the failures. It "
        f"reports {rates[0]:g}, so the estimate is ({rates[0]:g} − {m.fpr:g}) / ({m.recall:g} − "
        f"{m.fpr:g}) = {estimate:.3f}.",
        *(Mistake(e.name, e.forms[0](*rates), e.explanation) for e in lesson.CORRECTION_MISTAKES),
    )


@family(
    "Has the target been met?",
    reveals=(_FACE_VALUE, _EXACT),
    hints=(
        "Which interval allows for all that is unknown about the judge?",
        "Is the target inside that interval?",
    ),
)
def judged_against_a_target(dice: Dice) -> Problem:
    story, records, m = _draw_judge(dice)
    total, target = 5_000, dice.whole(30, 80, 5) / 100
    passed = round(total * (m.fpr + m.youden_j * (target + dice.share(-0.25, 0.2))))
    raw, full = (
        metrics.wilson_interval(passed, total),
        metrics.corrected_prevalence(passed, total, m),
    )
    exact = [(end - m.fpr) / m.youden_j for end in raw]
    if (
        min(abs(end - target) for end in (*raw, *full, *exact)) < 0.005
        or not 0 < exact[0] < exact[1] < 1
    ):
        raise Redraw
    met, missed = (
        f"There is good evidence that the target is {word}." for word in ("met", "missed")
    )
    unsure = "These records cannot tell whether the target is met."

    def verdict(low: float, high: float) -> str:
        return met if low > target else missed if high < target else unsure

    right = verdict(*full)
    traps = {
        verdict(*exact): (_EXACT, "The judge's two rates are estimates too, from few records."),
        verdict(*raw): (_FACE_VALUE, "The share that the judge passed includes its errors."),
    }
    # Most draws cannot tell, which would make that answer worth guessing.
    if set(traps) == {right} or (right == unsure and dice.whole(0, 7)):
        raise Redraw
    misread = "the interval misread", "Compare the target with both ends of the widest interval."
    rows = [
        ("The share that the judge passed", *raw),
        ("Corrected, allowing for the luck of the new records", *exact),
        ("Corrected, allowing for the luck of the new records and of the check", *full),
    ]
    shown = ((name, f"{low:.3f}", f"{high:.3f}") for name, low, high in dice.shuffled(rows))
    return ask_which(
        dice,
        f"{story} It then passes {passed:,} of {total:,} new {records}.\n\n"
        f"{table(('95% interval', 'From', 'To'), *shown)}\n\nThe target is that people would pass "
        f"at least {target:.0%} of such {records}. What follows?",
        right,
        f"The rate must be corrected, and both samples have luck in them. That interval runs from "
        f"{full.low:.3f} to {full.high:.3f}, and {target:.2f} is "
        f"{ {met: 'below', missed: 'above', unsure: 'inside'}[right] } it.",
        *(
            Wrong(each, *traps.get(each, misread))
            for each in (met, missed, unsure)
            if each != right
        ),
    )


@family(
    "Mend a correction",
    reveals=(_HALF_CORRECTED,),
    hints=(
        "If `reported` equals `1 - specificity`, the true rate is 0. Does the function agree?",
        "The judge's reports run from 1 − specificity up to its sensitivity.",
    ),
)
def mend_correction(dice: Dice) -> Problem:
    job = (
        "It should correct the pass rate that a judge reports, for the judge's errors, and keep "
        "the result within 0 to 1."
    )
    versions = (
        """
        def mend_correction(reported, sensitivity, specificity):
            lowest = 1 - specificity
            rate = (reported - lowest) / (sensitivity - lowest)
            return min(max(rate, 0), 1)
        """,
        """
        def mend_correction(reported, sensitivity, specificity):
            excess = reported + specificity - 1
            skill = sensitivity + specificity - 1
            return np.clip(excess / skill, 0, 1)
        """,
    )
    swapped = "False passes come from records that should fail: their rate is 1 − specificity."
    left_in = "The judge's false passes must be taken from its report."
    span = "The judge's reports run from 1 − specificity up to its sensitivity: divide by that gap."
    outside = "Luck can push the formula below 0, as well as above 1."
    bugs = (
        Bug("the judge's two rates swapped", "1 - specificity", "1 - sensitivity", swapped),
        Bug(
            "the judge's two rates swapped",
            "reported + specificity",
            "reported + sensitivity",
            swapped,
        ),
        Bug("false passes left in", "(reported - lowest) /", "reported /", left_in),
        Bug("false passes left in", "= reported + specificity - 1", "= reported", left_in),
        Bug("the correction not rescaled", "(sensitivity - lowest)", "(1 - lowest)", span),
        Bug("the correction not rescaled", "excess / skill", "excess * skill", span),
        Bug("a rate outside 0 to 1", "min(max(rate, 0), 1)", "min(rate, 1)", outside),
    )
    exercise = judged_like(lesson.corrected_rate, "mend_correction", job)
    return ask_to_mend(
        dice, exercise, versions, bugs, dice.pick(("chatbot", "translator", "summariser"))
    )
