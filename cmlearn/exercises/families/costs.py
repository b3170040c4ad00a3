"""Lesson 7: costs and thresholds."""

from collections.abc import Callable
from itertools import accumulate

from cmlearn import metrics
from cmlearn.checking.exercise import Mistake
from cmlearn.checking.problems import Dice, Problem, Redraw, choice_problem, family, number_problem
from cmlearn.exercises import costs as lesson
from cmlearn.exercises.families.asking import Bug, ask_decimal, ask_to_mend
from cmlearn.exercises.families.judging import judged, judged_like, unambiguous
from cmlearn.exercises.families.prices import bill, draw_prices
from cmlearn.exercises.families.stories import STORIES, as_paragraph, as_table, draw_matrix, table
from cmlearn.metrics import ConfusionMatrix

_SWAPPED = "You charged each error at the other's price. A false alarm is a flagged negative."
_RATES = "You priced the two error rates, as if the classes were of one size. Price the counts."
_UNPRICED = "You counted every error as 1, as accuracy does. Each kind has its own price."
Rows = dict[float, ConfusionMatrix]


def _draw_rows(dice: Dice, prevalence: tuple[float, float]) -> Rows:
    """Five thresholds, highest first. Each step down finds less and flags more negatives."""
    positives = dice.whole(100, 200, 20)
    negatives = int(round(positives / dice.share(*prevalence) - positives, -2))
    found = accumulate(
        dice.share(*r) for r in ((0.3, 0.4), (0.2, 0.25), (0.12, 0.17), (0.07, 0.1), (0.03, 0.06))
    )
    alarms = accumulate(
        dice.share(*r, 3)
        for r in ((0.005, 0.012), (0.014, 0.03), (0.04, 0.07), (0.09, 0.16), (0.2, 0.3))
    )
    rows = {}
    for threshold, tpr, fpr in zip((0.8, 0.6, 0.4, 0.2, 0.1), found, alarms, strict=True):
        tp, fp = round(tpr * positives), round(fpr * negatives)
        rows[threshold] = ConfusionMatrix(tp=tp, fp=fp, fn=positives - tp, tn=negatives - fp)
    return rows


def _shown(rows: Rows, records: str) -> str:
    m = rows[0.8]
    counts = table(("Threshold", "TP", "FP"), *((t, m.tp, f"{m.fp:,}") for t, m in rows.items()))
    return f"Of the {records}, {m.positives} are positive and {m.negatives:,} negative.\n\n{counts}"


def _best(rows: Rows, merit: Callable[[ConfusionMatrix], float]) -> float:
    second, first = sorted(rows, key=lambda t: merit(rows[t]))[-2:]
    if merit(rows[first]) - merit(rows[second]) < 0.002:
        raise Redraw
    return first


@family(
    "What the errors cost",
    reveals=("the costs swapped", "costs charged on rates", "a total taken for a cell"),
    hints=("Count the false alarms and the misses.", "Multiply each count by its own price."),
)
def cost_from_counts(dice: Dice) -> Problem:
    s, fp, fn, prices = draw_prices(dice)
    m = draw_matrix(dice, s)
    counts = dice.form(as_table, as_paragraph)(dice, s, m)
    question, among, last_step = dice.form(
        (
            f"What is the **expected cost** per {s.record}?",
            m.total,
            f"Divided by {m.total:,} {s.records}, that is {bill(m, fp, fn) / m.total:,.3f}.",
        ),
        ("What do its errors cost **in total**?", 1, ""),
    )
    return (number_problem if among == 1 else ask_decimal)(
        f"{s.opening} {prices}\n\n{counts}\n\n{question}",
        bill(m, fp, fn) / among,
        f"With FP = {m.fp} and FN = {m.fn}, the bill is {m.fp} × {fp:,} + {m.fn} × {fn:,} = "
        f"{bill(m, fp, fn):,.0f} dollars. {last_step}".strip(),
        Mistake("the costs swapped", bill(m, fn, fp) / among, _SWAPPED),
        Mistake("rates instead of counts", m.fpr * fp + m.fnr * fn, _RATES),
        Mistake(
            "every flag charged as a false alarm",
            (bill(m, fp, fn) + m.tp * fp) / among,
            f"Of the {m.flagged} flags, {m.tp} were right, and those cost nothing.",
        ),
        Mistake(
            "the total and the mean confused",
            bill(m, fp, fn) * among / m.total,
            f"The total is the whole bill. The expected cost shares it among all the {s.records}.",
        ),
    )


@family(
    "The break-even threshold",
    reveals=(
        "the costs swapped",
        "the threshold is always a half",
        "odds and probability confused",
    ),
    hints=(
        "Flagging risks a false alarm, and clearing risks a miss.",
        "The two risks are equal at the cost of a false alarm over the sum of both costs.",
    ),
)
def threshold_from_prices(dice: Dice) -> Problem:
    s, fp, fn, prices = draw_prices(dice)
    threshold = metrics.cost_threshold(fp_cost=fp, fn_cost=fn)
    slips = (
        ("the costs swapped", 1 - threshold, "The cost of a *false alarm* goes on top."),
        ("the threshold is always a half", 0.5, "A half is right only when the costs are equal."),
        ("odds instead of a probability", fp / fn, "Divide by the *sum* of the two costs."),
    )
    opening = f"{s.opening} Its scores are true probabilities. {prices}"
    working = f"The two choices break even at {fp:,} / ({fp:,} + {fn:,}) = {threshold:.3f}."
    if dice.form(True, False):
        question = "Above what score is it cheaper to flag than to clear?"
        mistakes = (Mistake(*slip) for slip in slips)
        return ask_decimal(f"{opening}\n\n{question}", threshold, working, *mistakes)
    scores = dice.shuffled([dice.whole(low, low + 11) / 100 for low in range(2, 90, 12)])
    if min(abs(score - threshold) for score in scores) < 0.005:
        raise Redraw
    count = sum(score > threshold for score in scores)
    counted = (Mistake(name, sum(p >= t for p in scores), why) for name, t, why in slips)
    return number_problem(
        f"{opening}\n\nEight {s.records} score {', '.join(f'{p:.2f}' for p in scores)}. To keep "
        "the expected cost lowest, **how many** of them should be flagged?",
        count,
        f"{working} Flag the {count} that score more.",
        *unambiguous(count, *counted),
    )


@family(
    "The cheapest threshold",
    reveals=("the costs swapped", "costs charged on rates", "the threshold is always a half"),
    hints=("The misses are the positives less TP.", "Work out the bill for every row."),
)
def cheapest_row(dice: Dice) -> Problem:
    s, fp, fn, prices = draw_prices(dice)
    rows = _draw_rows(dice, s.prevalence)
    best = _best(rows, lambda m: -bill(m, fp, fn))
    bills = "; ".join(f"{bill(m, fp, fn):,.0f} at {t}" for t, m in rows.items())
    return number_problem(
        f"{s.opening} {prices}\n\n{_shown(rows, s.records)}\n\nWhich of these thresholds is "
        "**cheapest**? Give the threshold.",
        best,
        f"Each bill is {fp:,} × FP + {fn:,} × FN, where FN = {rows[best].positives} − TP: {bills}. "
        f"The lowest is at {best}.",
        *unambiguous(
            best,
            Mistake("the costs swapped", _best(rows, lambda m: -bill(m, fn, fp)), _SWAPPED),
            Mistake(
                "rates instead of counts",
                _best(rows, lambda m: -m.fpr * fp - m.fnr * fn),
                _RATES,
            ),
            Mistake("the costs ignored", _best(rows, lambda m: -bill(m, 1, 1)), _UNPRICED),
        ),
    )


@family(
    "A threshold without prices",
    reveals=("a metric taken to need no costs", "P(positive | sick) read as P(sick | positive)"),
    hints=(
        "Work out the rate that the rule names, for every row.",
        "FPR is FP over the negatives.",
    ),
)
def threshold_by_rule(dice: Dice) -> Problem:
    s = dice.pick(STORIES)
    rows = _draw_rows(dice, s.prevalence)
    edge = rows[dice.pick((0.6, 0.4, 0.2))]
    cap, floor = int(100 * edge.fpr + 1.5) / 100, int(100 * edge.precision - 1.5) / 100
    confused = "false positives divided by the flags"
    bases = "FPR is a share of the *negatives*, and precision is a share of the *flags*."

    def within(allowed: Callable[[ConfusionMatrix], bool]) -> float:
        return min((t for t, m in rows.items() if allowed(m)), default=0.8)

    rule, metric, best, mistake = dice.form(
        (
            "the largest **Youden's J**",
            ConfusionMatrix.youden_j,
            _best(rows, ConfusionMatrix.youden_j.of),
            Mistake(
                "J confused with accuracy",
                _best(rows, ConfusionMatrix.accuracy.of),
                "That one makes the fewest errors. J is TPR − FPR, which weighs rates, not counts.",
            ),
        ),
        (
            f"the highest recall with a **false positive rate of at most {cap:.2f}**",
            ConfusionMatrix.fpr,
            within(lambda m: m.fpr <= cap),
            Mistake(confused, within(lambda m: m.false_discovery_rate <= cap), bases),
        ),
        (
            f"the highest recall with a **precision of at least {floor:.2f}**",
            ConfusionMatrix.precision,
            within(lambda m: m.precision >= floor),
            Mistake(
                "specificity read as PPV",
                within(lambda m: m.specificity >= floor),
                "You used the share of the negatives that is cleared. Precision is TP / (TP + FP).",
            ),
        ),
    )
    values = "; ".join(f"{metric.of(m):.3f} at {t}" for t, m in rows.items())
    return number_problem(
        f"{s.opening}\n\n{_shown(rows, s.records)}\n\nWhich threshold has {rule}? Give the "
        "threshold.",
        best,
        f"{metric.title} is {values}. So the rule picks {best}, with recall "
        f"{rows[best].recall:.3f}.",
        mistake,
    )


@family(
    "Under the ROC hull",
    reveals=(),
    hints=(
        "Sketch the points, with (0, 0) and (1, 1), and pull a string tight over them.",
        "Along the hull, each step is less steep than the one before.",
    ),
)
def point_under_the_hull(dice: Dice) -> Problem:
    s, thresholds = dice.pick(STORIES), (0.8, 0.6, 0.4, 0.2)
    slopes = [dice.whole(5, 6), dice.whole(3, 4), 2, 1]
    dent = dice.whole(0, 2)
    slopes[dent], slopes[dent + 1] = slopes[dent + 1], slopes[dent]
    across = [dice.whole(3, 7) for _ in slopes]
    up = [run * slope for run, slope in zip(across, slopes, strict=True)]
    weights = [*up, 100 - sum(up), *across, 100 - sum(across)]
    hull = metrics.roc_hull([1] * 5 + [0] * 5, [*thresholds, 0] * 2, sample_weight=weights)
    under = [t for t in thresholds if t not in hull.thresholds]
    if len(under) != 1 or sum(up) < 60:
        raise Redraw
    points = zip(thresholds, accumulate(across), accumulate(up), strict=True)
    rows = ((t, f"{x / 100:.2f}", f"{y / 100:.2f}") for t, x, y in points)
    return number_problem(
        f"{s.opening} Its ROC curve joins (0, 0), these four points and (1, 1).\n\n"
        f"{table(('Threshold', 'FPR', 'TPR'), *rows)}\n\nOne point lies **under the ROC hull**, "
        "so it is never the cheapest, whatever the costs. Give its threshold.",
        under[0],
        f"The steps up to the four points have slopes of {', '.join(map(str, slopes))}. The step "
        f"after {under[0]} is steeper than the step before it, so the string passes above that "
        "point: if the step to it is worth taking, so is the next.",
    )


@family(
    "The price that Youden's J assumes",
    reveals=("a metric taken to need no costs", "the costs swapped"),
    hints=("How far does one miss move TPR?", "How many false alarms move FPR as far?"),
)
def price_behind_j(dice: Dice) -> Problem:
    s = dice.pick(STORIES)
    positives, ratio = dice.whole(20, 90, 10), round(1 / dice.share(*s.prevalence)) - 1
    negatives = positives * ratio
    return number_problem(
        f"{s.opening} Of {positives + negatives:,} {s.records}, {positives} are {s.positive}. An "
        "engineer picks the threshold with the largest Youden's J, \"so that we need not put a "
        'price on errors".\n\nOn these records, one miss lowers J as much as **how many** false '
        "alarms do?",
        ratio,
        f"J is TPR − FPR. A miss takes 1/{positives} off it, and a false alarm 1/{negatives:,}. So "
        f"J has set a price after all: {negatives:,} / {positives} = {ratio} false alarms a miss.",
        Mistake("J confused with accuracy", 1, "Accuracy counts errors alike. J weighs *rates*."),
        Mistake("the costs swapped", 1 / ratio, "Positives are fewer, so a miss moves J *more*."),
        Mistake(
            "all records taken for the negatives",
            ratio + 1,
            f"FPR is a share of the {negatives:,} negatives alone.",
        ),
    )


@family(
    "F2 or the bill",
    reveals=("a metric taken to need no costs", "the costs swapped"),
    hints=("Each bill is FP + 4 FN.", "F2 is 5 TP / (5 TP + the bill)."),
)
def f2_against_the_bill(dice: Dice) -> Problem:
    s, positives, agree = dice.pick(STORIES), dice.whole(50, 90, 10), dice.pick((True, False))
    tp, fp, more = dice.whole(20, 30), dice.whole(10, 40), dice.whole(10, 18)
    extra = 4 * more + (dice.whole(-30, -5) if agree else dice.whole(4, 20))
    strict = ConfusionMatrix(tp=tp, fp=fp, fn=positives - tp, tn=0)
    loose = ConfusionMatrix(tp=tp + more, fp=fp + extra, fn=positives - tp - more, tn=0)
    if agree and dice.pick((True, False)):
        loose = ConfusionMatrix(tp=tp + 3, fp=fp + extra + 40, fn=positives - tp - 3, tn=0)
    both = dict(zip("AB", dice.shuffled([strict, loose]), strict=True))
    cheap = min(both, key=lambda k: bill(both[k], 1, 4))
    high = max(both, key=lambda k: both[k].fbeta(2))
    if abs(strict.fbeta(2) - loose.fbeta(2)) < 0.01:
        raise Redraw
    working = " ".join(
        f"{k}'s bill is {m.fp} + 4 × {m.fn} = {bill(m, 1, 4):.0f}, and its F2 is {m.fbeta(2):.3f}."
        for k, m in both.items()
    )
    swapped = min(both, key=lambda k: bill(both[k], 4, 1))

    def slip(c: str, h: str) -> str:
        if c == h == high:
            return "a metric taken to need no costs"
        return "the costs swapped" if c == swapped != cheap else "F2 or the bill miscounted"

    words = "{} is cheaper, and {} has the higher F2.".format
    rows = ((k, m.tp, m.fp, m.fn) for k, m in both.items())
    return choice_problem(
        dice,
        f'{s.opening} A miss costs 4 times what a false alarm does. A colleague says, "Then the '
        'setting with the higher F2 must be the cheaper one."\n\n'
        f"{table(('Setting', 'TP', 'FP', 'FN'), *rows)}\n\nWhat is true of these two settings?",
        judged(
            words(cheap, high),
            f"{working} F2 seeks the lowest bill *for each positive found*, so it need not agree.",
            {words(c, h): slip(c, h) for c in "AB" for h in "AB"},
            (
                "Work out both F2 scores: 5 TP / (5 TP + FP + 4 FN)."
                if c == cheap
                else "Work out both bills: FP + 4 FN. F2 alone does not say which is lower."
                for c in "AB"
                for _ in "AB"
            ),
        ),
    )


@family(
    "A cost that will hold up",
    reveals=("tuning the threshold on the test set is harmless",),
    hints=(
        "One set chooses the threshold.",
        "The other set measures that threshold, and no other.",
    ),
)
def cost_to_report(dice: Dice) -> Problem:
    s, fp, _, _ = draw_prices(dice)
    thresholds = (0.1, 0.2, 0.3, 0.4, 0.5)
    validation, test = ({t: fp * dice.whole(30, 48) / 100 for t in thresholds} for _ in range(2))
    chosen = min(thresholds, key=validation.__getitem__)
    if sorted(validation.values())[1] == validation[chosen] or test[chosen] < validation[chosen]:
        raise Redraw
    sets = dice.shuffled([("Validation set", validation), ("Test set", test)])
    rows = ((t, *(f"{costs[t]:.2f}" for _, costs in sets)) for t in thresholds)
    return number_problem(
        f"You must choose a threshold for a {s.model}, and say what it will cost on new "
        f"{s.records}. Here is the cost per {s.record}, in dollars, on two separate sets.\n\n"
        f"{table(('Threshold', *(name for name, _ in sets)), *rows)}\n\nWhich **cost** should you "
        "report?",
        test[chosen],
        f"The validation set chooses {chosen}, where it costs {validation[chosen]:.2f}. The test "
        f"set had no say in that, so its cost at {chosen} is the one to report: "
        f"{test[chosen]:.2f}.",
        Mistake(
            "measured on the validation set",
            validation[chosen],
            "Those records chose the threshold, so its cost on them is partly luck.",
        ),
        Mistake(
            "tuned on the test set",
            min(test.values()),
            "You let the test set choose its own threshold. Choose on the validation set.",
        ),
    )


@family(
    "Which records can measure it?",
    reveals=("tuning the threshold on the test set is harmless",),
    hints=(
        "What was each region's data used for?",
        "Records that chose anything flatter the choice.",
    ),
)
def records_to_report_on(dice: Dice) -> Problem:
    s, tries = dice.pick(STORIES), dice.whole(20, 90, 10)
    trained, tuned, fresh = dice.shuffled(["North", "South", "West"])
    uses = [
        f"{trained}'s were used to train the model.",
        f"{tuned}'s were used to price {tries} thresholds, and the cheapest was kept.",
        f"{fresh}'s were used to price that one threshold, and nothing was changed afterwards.",
    ]
    none = "No region: it takes fresh records."
    peeked = dice.pick((True, False))
    if peeked:
        uses[2] = (
            f"{fresh}'s were used to price that threshold, and then to find a cheaper one, which "
            "replaced it."
        )
    why_not = {
        trained: "The model was fitted to those records.",
        tuned: "Those records had a say in the threshold, so luck flatters its cost on them.",
        fresh: f"{fresh}'s records chose the final threshold, so they are no longer a test.",
        none: f"{fresh}'s records chose nothing, so they are still a fair test.",
    }
    mistakes = (
        "measured on the training set",
        "measured on the validation set",
        "tuned on the test set",
        "a fair test refused",
    )
    return choice_problem(
        dice,
        f"A team building a {s.model} has {s.records} from three similar regions. "
        f"{' '.join(uses)}\n\nWhich region's records give an honest cost for the final threshold?",
        judged(
            none if peeked else fresh,
            "Records that helped to choose the model or its threshold flatter it. "
            f"{why_not[fresh if peeked else none]}",
            dict(zip(why_not, mistakes, strict=True)),
            why_not.values(),
        ),
    )


_BY_ARRAYS = """
def cost_per_record(y_true, y_pred, fp_cost, fn_cost):
    fp = np.sum((y_true == 0) & (y_pred == 1))
    fn = np.sum((y_true == 1) & (y_pred == 0))
    return (fp * fp_cost + fn * fn_cost) / len(y_true)
"""
_BY_LOOP = """
def cost_per_record(y_true, y_pred, fp_cost, fn_cost):
    total = 0
    for actual, predicted in zip(y_true, y_pred):
        if actual != predicted:
            total += fn_cost if actual == 1 else fp_cost
    return total / len(y_true)
"""


@family(
    "Mend the bill",
    reveals=("the costs swapped", "a total taken for a cell"),
    hints=(
        "Follow one false alarm through the code, then one miss.",
        "What is the bill shared by?",
    ),
)
def cost_per_record(dice: Dice) -> Problem:
    task = (
        "It should give the expected cost per record, from arrays that hold 1 for a positive and "
        "0 for a negative."
    )
    bugs = (
        Bug(
            "the costs swapped",
            "fp * fp_cost + fn * fn_cost",
            "fn * fp_cost + fp * fn_cost",
            "The prices are swapped.",
        ),
        Bug(
            "every flag charged as a false alarm",
            "(y_true == 0) & (y_pred == 1)",
            "y_pred == 1",
            "Right flags are charged too.",
        ),
        Bug(
            "the costs swapped",
            "actual == 1",
            "predicted == 1",
            "A miss is an error on an *actual* positive.",
        ),
        Bug(
            "only the last error charged", "total +=", "total =", "Only the last error is charged."
        ),
    )
    exercise = judged_like(lesson.expected_cost, "cost_per_record", task)
    return ask_to_mend(dice, exercise, (_BY_ARRAYS, _BY_LOOP), bugs)
