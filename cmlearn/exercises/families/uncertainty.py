"""Lesson 10: uncertainty."""

from cmlearn import metrics
from cmlearn.checking.exercise import Mistake
from cmlearn.checking.problems import Dice, Problem, Redraw, choice_problem, family, number_problem
from cmlearn.exercises import uncertainty as lesson
from cmlearn.exercises.families.asking import Bug, ask_decimal, ask_to_mend
from cmlearn.exercises.families.judging import judged, judged_like
from cmlearn.exercises.families.stories import STORIES, as_paragraph, as_table, draw_matrix, table
from cmlearn.metrics import ConfusionMatrix

_EVIDENCE = "the wrong records counted as evidence"
_IN_STEP = "the margin shrinks in step with the sample"
_CONFIDENCE = "the 95% misread"
_ESTIMATE = "an estimate taken for the truth"
_RESAMPLE = "the bootstrap resamples the wrong thing"
_PAIRED = "paired results compared as if apart"
_NO_EVIDENCE = "no evidence taken for no difference"


def _paired_p(only_a: int, only_b: int) -> float:
    a_right = [1] * only_a + [0] * only_b
    return metrics.mcnemar([1] * len(a_right), a_right, [1 - right for right in a_right]).p_value


@family(
    "The margin on a rate",
    reveals=(_EVIDENCE, _IN_STEP),
    hints=("The rate is a share of which records?", "The standard error is √(p × (1 − p) / n)."),
)
def margin_of_a_rate(dice: Dice) -> Problem:
    s = dice.pick(STORIES)
    m = draw_matrix(dice, s)
    metric = dice.form(ConfusionMatrix.recall, ConfusionMatrix.precision)
    asked, z = dice.form(("standard error", 1), ("margin (1.96 standard errors)", 1.96))
    p, n = metric.of(m), m.fraction(metric).of
    if min(m.tp, n - m.tp) < 10:
        raise Redraw
    error = metrics.standard_error(m.tp, n)
    margin = f" The margin is 1.96 times that, {z * error:.3f}." if z > 1 else ""
    return ask_decimal(
        f"{s.opening}\n\n{dice.form(as_table, as_paragraph)(dice, s, m)}\n\nWhat is the "
        f"**{asked}** of its **{metric.name}**?",
        z * error,
        f"{metric.title} is {m.tp} / {n} = {p:.3f}, so it rests on {n} trials. Its standard error "
        f"is √({p:.3f} × {1 - p:.3f} / {n}) = {error:.4f}.{margin}",
        Mistake(
            _EVIDENCE,
            z * error * (n / m.total) ** 0.5,
            f"You used all {m.total:,} {s.records}. Only the {n} {metric.among} are trials.",
        ),
        Mistake(
            "divided by the successes",
            z * error / p**0.5,
            f"All {n} trials count, successful or not.",
        ),
        Mistake(
            "the trials left outside the root",
            z * error / n**0.5,
            "Divide by the trials first, then take the root.",
        ),
    )


@family(
    "How large a test set?",
    reveals=(_EVIDENCE, _IN_STEP),
    hints=(
        "The margin shrinks with the square root of the trials.",
        "Recall's trials are positives.",
    ),
)
def size_of_the_test_set(dice: Dice) -> Problem:
    s = dice.pick(STORIES)
    prevalence, positives = dice.share(*s.prevalence), dice.whole(40, 120, 20)
    recall, times = dice.whole(70, 85, 5) / 100, dice.whole(2, 4)
    margin = times * round(1.96 * metrics.standard_error(recall * positives, positives) / times, 3)
    total = positives / prevalence
    if abs(total - round(total)) > 1e-6:
        raise Redraw
    pilot = (
        f"{s.opening} A pilot finds a recall of {recall:.2f} ± {margin:.3f}, from {positives} "
        f"{s.positive} {s.records}."
    )
    rule = "The margin shrinks with the square *root* of the number of positives."
    if dice.form(True, False):
        needed = positives * times**2
        return number_problem(
            f"{pilot} Of all {s.records}, {prevalence:.0%} are {s.positive}.\n\nBy the square-root "
            f"rule, **how many {s.records} in all** must a new test set hold, for a margin of "
            f"{margin / times:.3f}?",
            round(total) * times**2,
            f"Dividing the margin by {times} takes {times}² times the positives: {needed:,}. They "
            f"are {prevalence:.0%} of the test set, so it holds {needed:,} / {prevalence} = "
            f"{round(total) * times**2:,}.",
            Mistake("the square left out", round(total) * times, rule),
            Mistake(_EVIDENCE, needed, "That many must be *positive*. Negatives come with them."),
        )
    larger = round(total) * times**2
    return ask_decimal(
        f"{pilot} A new test set has {larger:,} {s.records}, of which {prevalence:.0%} are "
        f"{s.positive}.\n\nBy the square-root rule, what **margin** will its recall have?",
        margin / times,
        f"It has {positives * times**2:,} positives, which is {times**2} times as many. So the "
        f"margin is {margin:.3f} / √{times**2} = {margin / times:.3f}.",
        Mistake("no square root", margin / times**2, rule),
        Mistake(
            "negatives counted as evidence",
            margin * (positives / larger) ** 0.5,
            "Negatives say nothing about recall. Compare the numbers of positives.",
        ),
    )


@family(
    "Is the requirement met?",
    reveals=(_ESTIMATE, _CONFIDENCE),
    hints=("Look at both ends of the interval.", "Is the required value inside it?"),
)
def interval_against_a_requirement(dice: Dice) -> Problem:
    s, name = dice.pick(STORIES), dice.pick(("recall", "precision"))
    required, n = dice.whole(70, 80, 5) / 100, dice.pick((40, 60, 150, 300, 500))
    hits = round(n * (required + dice.pick((-1, 1)) * dice.share(0.03, 0.12)))
    low, high = metrics.wilson_interval(hits, n)
    if min(abs(low - required), abs(high - required)) < 0.005:
        raise Redraw
    met, failed = (
        f"There is good evidence that the true {name} is {side} {required:.2f}."
        for side in ("above", "below")
    )
    unsure = f"This test cannot say on which side of {required:.2f} the true {name} lies."
    right, where = (
        (met, "lies wholly above")
        if low > required
        else (failed, "lies wholly below")
        if high < required
        else (unsure, "reaches both sides of")
    )
    wrong = dict.fromkeys((met, failed, unsure), "the interval misread")
    if right == unsure:
        wrong[met if hits / n > required else failed] = _ESTIMATE
    wrong[f"Of all future test sets, 95% will give a {name} inside this interval."] = (
        "an interval for the next estimate"
    )
    return choice_problem(
        dice,
        f"A buyer needs a {s.model} with a {name} of at least {required:.2f}. A test gives {hits} "
        f"/ {n} = {hits / n:.3f}, with a 95% interval from {low:.3f} to {high:.3f}. What follows?",
        judged(
            right,
            f"The interval {where} {required:.2f}. It is a range for the *true* {name}: neither "
            f"the estimate of {hits / n:.3f} nor that of the next test set is the truth.",
            wrong,
            (
                "That needs the whole interval above the requirement, not just the estimate.",
                "That needs the whole interval below the requirement, not just the estimate.",
                "It can, when the whole interval lies on one side.",
                "The interval is for the true value. Another estimate has its own luck too.",
            ),
        ),
    )


@family(
    "What the 95% promises",
    reveals=(_CONFIDENCE, _ESTIMATE),
    hints=("The true value stays put, and the intervals move.", "The 95% describes the method."),
)
def intervals_that_miss(dice: Dice) -> Problem:
    s, teams, level = dice.pick(STORIES), dice.whole(100, 400, 100), dice.pick((90, 95, 99))
    accuracy = dice.whole(80, 88)
    verb, share, error = dice.form(
        ("miss", 100 - level, 100 - accuracy), ("contain", level, accuracy)
    )
    answer = teams * share // 100
    return number_problem(
        f"A {s.model} has a true accuracy of {accuracy}%. Each of {teams} teams tests it on its "
        f"own large random sample of {s.records}, and reports a {level}% confidence "
        f"interval.\n\nOn average, **how many** of the intervals will **{verb}** the true "
        "accuracy?",
        answer,
        f"The method catches the true value in {level}% of test sets, however good the model is. "
        f"So {share}% of {teams} intervals {verb} it, which is {answer}.",
        Mistake(
            "confidence taken for accuracy",
            teams * error / 100,
            "The accuracy is how often the *model* is right. The confidence is how often the "
            "*interval* is.",
        ),
        Mistake(
            _ESTIMATE,
            0 if verb == "miss" else teams,
            "Some samples are unlucky enough that even their interval misses.",
        ),
    )


@family(
    "Spot the resample",
    reveals=(_RESAMPLE,),
    hints=("A resample is as large as the test set.", "Each record keeps its own two values."),
)
def spot_the_resample(dice: Dice) -> Problem:
    s, size = dice.pick(STORIES), dice.whole(5, 6)
    absent, *kinds = dice.shuffled(["TP", "FP", "FN", "TN"])
    if absent in ("TP", "TN"):
        raise Redraw
    records = dice.shuffled([*kinds, *(dice.pick(kinds) for _ in range(size - 3))])
    drawn, short, long, parted = (
        sorted(dice.pick(records) for _ in range(size + extra)) for extra in (0, -2, 2, -1)
    )
    if drawn == sorted(records):
        raise Redraw
    return choice_problem(
        dice,
        f"A {s.model} is tested on a few {s.records}, and the outcomes are {', '.join(records)}. "
        "Which of these could be a **bootstrap resample** of that test set?",
        judged(
            ", ".join(drawn),
            f"A resample draws {size} whole records, with repeats. So it has {size} outcomes, and "
            f"no {absent}: that could only come from pairing one record's label with another's "
            "prediction.",
            {
                ", ".join(short): "repeats dropped",
                ", ".join(long): _RESAMPLE,
                ", ".join(sorted([*parted, absent])): "labels parted from their predictions",
            },
            (
                "That is too short. A record that is drawn twice counts twice.",
                "That is too long. A resample is as large as the test set.",
                f"No record is an {absent}. Each keeps its own label and prediction.",
            ),
        ),
    )


@family(
    "McNemar's test by hand",
    reveals=(_PAIRED,),
    hints=("Only the records that one model alone got right count.", "Each is a toss of a coin."),
)
def split_of_the_disagreements(dice: Dice) -> Problem:
    s, total, neither = dice.pick(STORIES), dice.whole(200, 900, 100), dice.whole(2, 9)
    opening = f"Two versions of a {s.model}, A and B, are tested on the same {total} {s.records}."
    shared = "A record that both got wrong cannot tell them apart."
    if dice.form(True, False):
        only_a, only_b, neither = dice.whole(8, 30), dice.whole(8, 30), 4 * neither
        return number_problem(
            f"{opening} A makes {only_b + neither} errors and B makes {only_a + neither}. On "
            f"{neither} {s.records}, both are wrong.\n\nMcNemar's test tosses a coin for some of "
            f"the {s.records}. For **how many**?",
            only_a + only_b,
            f"A alone is right on {only_a + neither} − {neither} = {only_a}, and B alone on "
            f"{only_b + neither} − {neither} = {only_b}. These {only_a + only_b} are the tosses.",
            Mistake("each model's errors counted", only_a + only_b + 2 * neither, shared),
            Mistake(
                "shared successes counted",
                total - neither,
                "A record that both got right cannot tell them apart.",
            ),
            Mistake(_PAIRED, total, "Only the records on which they differ count."),
        )
    wins = dice.whole(3, 7)
    p = _paired_p(wins, 0)
    counts = table(
        ("", "B right", "B wrong"),
        ("A right", total - wins - neither, wins),
        ("A wrong", 0, neither),
    )
    return ask_decimal(
        f"{opening}\n\n{counts}\n\nWhat is the **p-value** of McNemar's test, counting a split as "
        f"lopsided either way?",
        p,
        f"They differ on {wins} {s.records}, and A wins them all. A coin gives {wins} heads or "
        f"{wins} tails with a chance of 2 / {2**wins} = {p:.4f}.",
        Mistake("each model's errors counted", _paired_p(wins + neither, neither), shared),
        Mistake(
            "one direction only", p / 2, "B winning them all would be as lopsided. Count both."
        ),
    )


@family(
    "Is one model better?",
    reveals=(_NO_EVIDENCE, _ESTIMATE),
    hints=(
        "Could luck alone give such a gap?",
        "Failing to show a gap does not show that it is 0.",
    ),
)
def verdict_on_two_models(dice: Dice) -> Problem:
    s, total = dice.pick(STORIES), dice.whole(400, 900, 100)
    fewer = dice.whole(6, 20)
    more = fewer + dice.whole(3, 26)
    p, gap = _paired_p(more, fewer), (more - fewer) / total
    margin = 1.96 * (more + fewer) ** 0.5 / total
    if p < 0.001 or 0.03 < p < 0.09:
        raise Redraw
    ahead, behind = dice.shuffled("AB")
    evidence, reason = dice.form(
        (
            f"McNemar's test gives a p-value of {p:.3f}.",
            f"Equal models would give a split this lopsided {p:.1%} of the time, which is "
            f"{'below' if p < 0.05 else 'above'} the customary 5%.",
        ),
        (
            f"The 95% interval for that gap runs from {gap - margin:.3f} to {gap + margin:.3f}.",
            f"The interval {'leaves out' if p < 0.05 else 'includes'} 0, the gap between equal "
            "models.",
        ),
    )
    better, unsure = (
        f"There is good evidence that {ahead} is more accurate.",
        "This test cannot tell which is more accurate.",
    )
    sequel = (
        "So the lead is hard to put down to luck."
        if p < 0.05
        else "So the lead may be luck, but a real gap is not ruled out either."
    )
    return choice_problem(
        dice,
        f"Two versions of a {s.model} are tested on the same {total} {s.records}. {ahead}'s "
        f"accuracy is higher than {behind}'s by {gap:.3f}. {evidence} At the customary level, "
        "what follows?",
        judged(
            better if p < 0.05 else unsure,
            f"{reason} {sequel}",
            {
                better: _ESTIMATE,
                unsure: "the evidence overlooked",
                "There is good evidence that they are equally accurate.": _NO_EVIDENCE,
                f"On any other test set, {ahead} would also come out ahead.": _ESTIMATE,
            },
            (
                "Equal models would often show a lead like this, by luck.",
                "Equal models would rarely show a lead like this.",
                "A test can fail to show a gap, but that never shows that there is none.",
                "Each test set has its own luck, so no result is sure to repeat.",
            ),
        ),
    )


@family(
    "What a test has not ruled out",
    reveals=(_NO_EVIDENCE, _ESTIMATE),
    hints=(
        "Every gap inside the interval fits the data.",
        "Take the end that favours the new one.",
    ),
)
def gap_not_ruled_out(dice: Dice) -> Problem:
    s, yearly = dice.pick(STORIES), dice.whole(10_000, 60_000, 10_000)
    gap, margin = dice.share(0.005, 0.015, 3), dice.share(0.02, 0.035, 3)
    most = round((gap + margin) * yearly)
    return number_problem(
        f"A new {s.model} is more accurate than the old one by {gap:.3f}, with a 95% interval "
        f"from {gap - margin:.3f} to {gap + margin:.3f}. A manager says that this proves them "
        f"equal.\n\nOut of {yearly:,} {s.records}, **how many** more might the new one get right, "
        "at the most, going by the interval?",
        most,
        f"The interval includes 0, but it also includes {gap + margin:.3f}, which is {most:,} in "
        f"{yearly:,}. The test has not shown a gap, and has not ruled one out.",
        Mistake(_NO_EVIDENCE, 0, "A gap of 0 fits the data, but so does the rest of the interval."),
        Mistake(_ESTIMATE, gap * yearly, "That is the estimate. The true gap may be larger."),
    )


_RESAMPLING = """
def resampled(draws, y_true, y_pred):
    values = []
    for rows in draws:
        right = y_true[rows] == y_pred[rows]
        values.append(np.mean(right))
    return values
"""
_PAIRING = """
def compare_results(y_true, pred_a, pred_b):
    a_right, b_right = pred_a == y_true, pred_b == y_true
    return np.sum(a_right & ~b_right), np.sum(b_right & ~a_right)
"""


@family(
    "Mend the bootstrap",
    reveals=("the bootstrap resamples the wrong thing",),
    hints=(
        "Follow a resample in which one record comes up twice.",
        "Do labels keep their partners?",
    ),
)
def resampled(dice: Dice) -> Problem:
    task = (
        "It should list the accuracy on each bootstrap resample. Each row of the array `draws` "
        "holds the positions of the records in one resample."
    )
    bugs = (
        Bug(
            "labels parted from their predictions",
            "y_pred[rows]",
            "y_pred",
            "Labels and predictions must be drawn together.",
        ),
        Bug(
            "repeats dropped",
            "in draws",
            "in map(np.unique, draws)",
            "A record drawn twice counts twice.",
        ),
        Bug(
            "divided by the number of resamples",
            "np.mean(right)",
            "np.sum(right) / len(draws)",
            "Divide by the records, not the resamples.",
        ),
    )
    exercise = judged_like(lesson.resampled_accuracies, "resampled", task)
    return ask_to_mend(dice, exercise, (_RESAMPLING,), bugs)


@family(
    "Mend the paired counts",
    reveals=("paired results compared as if apart",),
    hints=("Follow a record that both get wrong.", "Then follow a negative that only one clears."),
)
def compare_results(dice: Dice) -> Problem:
    task = (
        "From arrays of 0s and 1s, it should count the records that only version A got right, "
        "and then those that only version B did."
    )
    bugs = (
        Bug(
            "each model's errors counted",
            "a_right & ~b_right",
            "~b_right",
            "An error that both make is no win for A.",
        ),
        Bug(
            "shared successes counted",
            "b_right & ~a_right",
            "b_right",
            "A success that both have is no win for B.",
        ),
        Bug(
            "flagging taken for being right",
            "pred_b == y_true",
            "pred_b == 1",
            "Flagging a record is not the same as being right.",
        ),
    )
    exercise = judged_like(lesson.only_one_right, "compare_results", task)
    return ask_to_mend(dice, exercise, (_PAIRING,), bugs)
