"""Lesson 12: the audit."""

from cmlearn.checking.exercise import Mistake
from cmlearn.checking.problems import Dice, Problem, Redraw, choice_problem, family, number_problem
from cmlearn.exercises import audit as lesson
from cmlearn.exercises.families.asking import Bug, ask_decimal, ask_to_mend
from cmlearn.exercises.families.judging import judged, judged_like
from cmlearn.exercises.families.prices import bill, draw_prices
from cmlearn.exercises.families.stories import STORIES, draw_matrix, table
from cmlearn.metrics import ConfusionMatrix

_LEAK = "a leak taken for skill"
_DECISION = "a metric chosen without the decision"
_OVERALL = "an overall rate taken for every group's"
_FAIRNESS = "the kinds of fairness taken to agree"
_GROUPS = (  # The model and its task, and two groups of the people whom it judges.
    ("A lender's model flags applicants who will miss a payment.", "Renters", "Owners"),
    ("A hospital's model flags patients who will be readmitted.", "Under 65", "65 and over"),
    ("A college's model flags students who will drop out.", "Full-time", "Part-time"),
    ("An insurer's model flags drivers who will make a claim.", "City", "Country"),
    ("A job centre's model flags people who will need training.", "Women", "Men"),
    ("A clinic's model flags patients who will miss a visit.", "Nearby", "Far away"),
)


def _by_group(names: list[str], groups: list[ConfusionMatrix]) -> str:
    rows = (
        (name, *(f"{n:,.0f}" for n in (m.tp, m.fp, m.fn, m.tn)))
        for name, m in zip(names, groups, strict=True)
    )
    return table(("Group", "TP", "FP", "FN", "TN"), *rows)


def _group(percent: int, recall: float, fpr: float) -> ConfusionMatrix:
    return ConfusionMatrix.from_rates(
        prevalence=percent / 100, sensitivity=recall, specificity=1 - fpr, total=1000
    )


@family(
    "Take the leak out",
    reveals=(_LEAK,),
    hints=(
        "New records are ones that the model has not seen.",
        "Take the seen ones from both counts.",
    ),
)
def accuracy_without_the_leak(dice: Dice) -> Problem:
    s, seen, unseen = dice.pick(STORIES), dice.whole(100, 400, 50), dice.whole(500, 900, 50)
    recalled, earned = round(seen * dice.share(0.96, 0.99)), round(unseen * dice.share(0.72, 0.88))
    total, right = seen + unseen, recalled + earned
    return ask_decimal(
        f"A supplier's {s.model} is right on {right:,} of {total:,} test {s.records}. You find "
        f"that {seen} of the test {s.records} were also in its training data, and that it is "
        f"right on {recalled} of those.\n\nWhat **accuracy** should you expect on new {s.records}?",
        earned / unseen,
        f"Only the {unseen} unseen {s.records} are a test. It is right on {right:,} − {recalled} = "
        f"{earned} of them, and {earned} / {unseen} = {earned / unseen:.3f}.",
        Mistake(
            "the leak left in", right / total, "That includes records that it may have memorised."
        ),
        Mistake(_LEAK, recalled / seen, "Those are the records that it was trained on."),
        Mistake(
            "the seen records counted as errors",
            earned / total,
            "Take the seen records out of the denominator too.",
        ),
    )


@family(
    "Which model has the skill?",
    reveals=(_LEAK,),
    hints=("Compare each model's two AUCs.", "Which records are like those that it will meet?"),
)
def skill_or_memory(dice: Dice) -> Problem:
    s, (leaky, honest) = dice.pick(STORIES), dice.shuffled("AB")
    fair = dice.share(0.8, 0.88)
    unseen = {honest: fair, leaky: fair + dice.pick((-1, 1)) * dice.share(0.04, 0.06)}
    seen = {honest: fair + dice.share(-0.003, 0.003, 3), leaky: dice.share(0.99, 0.999, 3)}
    best = max(unseen, key=unseen.__getitem__)
    words = "Expect {} to rank new records better, with an AUC near {:.2f}.".format
    rows = ((k, f"{seen[k]:.3f}", f"{unseen[k]:.3f}") for k in "AB")
    midway = (seen[leaky] + unseen[leaky]) / 2
    return choice_problem(
        dice,
        f"Two suppliers offer a {s.model}. Half of your 20,000 test {s.records} turn out to be in "
        f"{leaky}'s training data, so you work out the AUC on each half.\n\n"
        f"{table(('Model', f'Seen by {leaky}', 'Seen by neither'), *rows)}\n\n"
        "What should you report?",
        judged(
            words(best, unseen[best]),
            f"{leaky} scores {seen[leaky]:.3f} on records that it has seen, which shows memory. "
            f"Only the other half is a test. There {best} leads, with {unseen[best]:.3f}.",
            {
                words(leaky, seen[leaky]): _LEAK,
                words(leaky, midway): "the leak left in",
                words(leaky, unseen[leaky]): "the lower AUC preferred",
                words(honest, fair): "a leak taken to rule out skill",
            },
            (
                "That AUC is on records that it was trained on.",
                "That still includes the records that it was trained on.",
                "Compare the two models on the records that neither has seen.",
                "A leak spoils the seen records, not the model. Compare them on the unseen ones.",
            ),
        ),
    )


@family(
    "A metric for the brief",
    reveals=(_DECISION,),
    hints=(
        "What will be done with the model's output?",
        "Is it the order, the flags or the values?",
    ),
)
def metric_from_the_decision(dice: Dice) -> Problem:
    s, fp, fn, prices = draw_prices(dice)
    top, cap = dice.whole(20, 80, 10), dice.whole(1, 5)
    briefs = {
        "The expected cost at the threshold in use": (
            f"Every flag will be acted on. {prices}",
            f"Both errors have a price, so compare {fp:,} × FP + {fn:,} × FN per record.",
        ),
        "The precision among the highest scores": (
            f"Each week, staff will look at exactly the {top} highest-scoring {s.records}, and "
            f"want as many of those as possible to be {s.positive}.",
            f"Only the top {top} are ever used, so count the positives among them.",
        ),
        "The recall at a capped false positive rate": (
            f"At most {cap}% of the {s.negative} {s.records} may be flagged. Within that rule, it "
            "should find all that it can.",
            f"The rule caps the false positive rate at {cap}%, and what is found is recall.",
        ),
        "The Brier score, with a reliability diagram": (
            "Nothing will be acted on automatically. Staff will read each score as the chance "
            f"that the {s.record} is {s.positive}.",
            "The scores' values will be used, so they must be judged as probabilities.",
        ),
    }
    right = dice.pick(list(briefs))
    brief, reason = briefs[right]
    return choice_problem(
        dice,
        f"You must choose a {s.model} that scores {s.records} for being {s.positive}. {brief}\n\n"
        "What should you compare the candidates by?",
        judged(
            right,
            reason,
            dict.fromkeys([*briefs, "The AUC, which covers every threshold"], _DECISION),
            (
                "That needs a price for each error, and the brief gives none.",
                "That fits a fixed number of records to look at, and the brief sets none.",
                "That fits a limit on false alarms, and the brief sets none.",
                "That judges the scores as chances, and nobody here will read them so.",
                "AUC averages over thresholds that nobody will use, and ignores calibration.",
            ),
        ),
    )


@family(
    "Choose for the work in hand",
    reveals=(_DECISION,),
    hints=("Which records will anybody look at?", "Only one column describes those."),
)
def finds_within_a_budget(dice: Dice) -> Problem:
    s, budget = dice.pick(STORIES), dice.pick((100, 200))
    aucs = dice.shuffled([dice.share(low, low + 0.02) for low in (0.8, 0.84, 0.88)])
    tops = dice.shuffled([dice.share(low, low + 0.05) for low in (0.5, 0.6, 0.7)])
    best, by_auc = max(tops), tops[aucs.index(max(aucs))]
    rows = ((k, f"{a:.2f}", f"{t:.2f}") for k, a, t in zip("ABC", aucs, tops, strict=True))
    shown = table(("Model", "AUC", f"Precision in the top {budget}"), *rows)
    return number_problem(
        f"Staff can check only the {budget} highest-scoring {s.records} in a batch, and want to "
        f"find those that are {s.positive}. Three models are tried on such a "
        f"batch.\n\n{shown}\n\nWith the right model for this job, **how many** do they find?",
        round(best * budget),
        f"Only the top {budget} are used, so choose by the precision there: {best:.2f} × {budget} "
        f"= {best * budget:.0f}.",
        Mistake(
            _DECISION,
            by_auc * budget,
            "You chose by AUC, which also judges the order of records that nobody will check.",
        ),
    )


@family(
    "Is the model worth having?",
    reveals=("TP is always top left",),
    hints=("scikit-learn's order is TN, FP, FN, TP.", "Price flagging nothing, and flagging all."),
)
def saving_over_no_model(dice: Dice) -> Problem:
    s, fp, fn, prices = draw_prices(dice)
    m = draw_matrix(dice, s)
    nothing, everything, cost = m.positives * fn, m.negatives * fp, bill(m, fp, fn)
    saving = min(nothing, everything) - cost
    if saving <= 0:
        raise Redraw
    turned = ConfusionMatrix(tp=m.tn, fp=m.fn, fn=m.fp, tn=m.tp)
    return number_problem(
        f"{s.opening} {prices} With 1 for {s.positive}, scikit-learn's `confusion_matrix(y_true, "
        f"y_pred).ravel()` gives `[{m.tn}, {m.fp}, {m.fn}, {m.tp}]`.\n\nWith no model, you would "
        "flag everything or nothing, whichever is cheaper. How many dollars does the model "
        f"**save** on these {s.records}, in total?",
        saving,
        f"The order is TN, FP, FN, TP, so the model costs {m.fp} × {fp:,} + {m.fn} × {fn:,} = "
        f"{cost:,.0f}. Flagging nothing costs {nothing:,}, and flagging everything {everything:,}. "
        f"Against the cheaper of those, it saves {saving:,.0f}.",
        Mistake(
            "the dearer baseline",
            max(nothing, everything) - cost,
            "That flatters the model. Compare it with the *cheaper* way to do without it.",
        ),
        Mistake("the cost instead of the saving", cost, "That is what the model's errors cost."),
        Mistake(
            "TP is always top left",
            min(turned.positives * fn, turned.negatives * fp) - bill(turned, fp, fn),
            "scikit-learn puts the negatives first: TN, FP, FN, TP.",
        ),
    )


@family(
    "The group that the total hides",
    reveals=(_OVERALL, "a rate and its complement swapped"),
    hints=("Take the known group's counts from everybody's.", "Use the group's own denominator."),
)
def rate_of_the_other_group(dice: Dice) -> Problem:
    opening, *names = dice.pick(_GROUPS)
    large, small = dice.shuffled(names)
    rate, who, fate = dice.form(
        ("false negative rate", "positives", "missed"),
        ("false positive rate", "negatives", "flagged"),
    )
    many, few = dice.whole(600, 1500, 100), dice.whole(40, 120, 10)
    errors, hidden = round(many * dice.share(0.05, 0.12)), round(few * dice.share(0.25, 0.45))
    overall = (errors + hidden) / (many + few)
    return ask_decimal(
        f"{opening} Of {many + few:,} actual {who}, {errors + hidden} are {fate}, so a report says "
        f'that its {rate} is "only {overall:.0%} for everybody". '
        f"The group *{large}* has {many:,} of "
        f"the {who}, and {errors} of those are {fate}. The rest are in the group "
        f"*{small}*.\n\nWhat is the **{rate}** for *{small}*?",
        hidden / few,
        f"That group has {many + few:,} − {many:,} = {few} {who}, and {errors + hidden} − "
        f"{errors} = {hidden} are {fate}. Its rate is {hidden} / {few} = {hidden / few:.3f}, but "
        "the group is too small to move the overall rate much.",
        Mistake("the group ignored", overall, "That is everybody's rate. The large group sets it."),
        Mistake(
            "divided by everybody's totals",
            hidden / (many + few),
            f"Divide by this group's own {who}.",
        ),
        Mistake(
            "success rates instead of error rates",
            1 - hidden / few,
            "That is the share that it gets right.",
        ),
    )


@family(
    "Which kind of fairness?",
    reveals=(_FAIRNESS, _OVERALL),
    hints=(
        "Demographic parity compares the shares flagged.",
        "Equalised odds compares FNR and FPR.",
    ),
)
def which_fairness_holds(dice: Dice) -> Problem:
    opening, *names = dice.pick(_GROUPS)
    parity, odds = dice.pick((True, False)), dice.pick((True, False))
    first, second = (
        (dice.whole(10, 40, 10), dice.whole(6, 9) / 10, dice.whole(1, 3) / 10) for _ in range(2)
    )
    groups = [
        _group(*first),
        _group(first[0] if parity and odds else second[0], *(first if odds else second)[1:]),
    ]
    rates = [
        [round(metric.of(m), 6) for m in groups]
        for metric in (ConfusionMatrix.flagged_share, ConfusionMatrix.fnr, ConfusionMatrix.fpr)
    ]
    gaps = [abs(a - b) for a, b in rates]
    if (gaps[0] == 0, gaps[1] == gaps[2] == 0) != (parity, odds) or 0 < gaps[0] < 0.05:
        raise Redraw
    b, times = groups[1], dice.whole(2, 3)
    groups[1] = ConfusionMatrix(tp=b.tp * times, fp=b.fp * times, fn=b.fn * times, tn=b.tn * times)
    words = {
        (True, True): "Both.",
        (True, False): "Demographic parity only.",
        (False, True): "Equalised odds only.",
        (False, False): "Neither.",
    }
    selected, missed, alarmed = (f"{a:.2f} and {b:.2f}" for a, b in rates)
    return choice_problem(
        dice,
        f"{opening}\n\n{_by_group(names, groups)}\n\nWhich holds between these groups: demographic "
        "parity, equalised odds, both or neither?",
        judged(
            words[parity, odds],
            f"The selection rates are {selected}, so demographic parity "
            f"{'holds' if parity else 'fails'}. The false negative rates are {missed}, and the "
            f"false positive rates {alarmed}, so equalised odds {'holds' if odds else 'fails'}.",
            {
                text: _FAIRNESS
                if parity != odds and p == o
                else _OVERALL
                if p and o
                else "the groups' rates miscounted"
                for (p, o), text in words.items()
            },
            (
                "Compare the groups' selection rates, (TP + FP) / total, for demographic parity."
                if p != parity
                else "Compare the groups' FNR, and then their FPR, for equalised odds."
                for p, _ in words
            ),
        ),
    )


@family(
    "Equal error rates, unequal results",
    reveals=(_FAIRNESS,),
    hints=("Imagine 1,000 people from the second group.", "Work out their TP and their FP."),
)
def under_equalised_odds(dice: Dice) -> Problem:
    opening, known, other = dice.pick(_GROUPS)
    recall, fpr = dice.whole(60, 90, 10) / 100, dice.whole(10, 20, 10) / 100
    percents = dice.shuffled([dice.whole(5, 15, 5), dice.whole(25, 40, 5)])
    a, b = (_group(percent, recall, fpr) for percent in percents)
    name, metric, working = dice.form(
        ("precision", ConfusionMatrix.precision, f"{b.tp:.0f} / {b.flagged:.0f}"),
        ("selection rate", ConfusionMatrix.flagged_share, f"{b.flagged:.0f} / 1,000"),
    )
    return ask_decimal(
        f"{opening} In both of two groups, its false negative rate is {1 - recall:.2f} and its "
        f"false positive rate {fpr:.2f}. In the group *{known}*, {percents[0]}% are positive and "
        f"the {name} is {metric.of(a):.3f}. In the group *{other}*, {percents[1]}% are "
        f"positive.\n\nWhat is the **{name}** for *{other}*?",
        metric.of(b),
        f"Of 1,000 such people, {b.positives:.0f} are positive. It flags {b.tp:.0f} of them and "
        f"{b.fp:.0f} of the rest, so the {name} is {working} = {metric.of(b):.3f}.",
        Mistake(
            _FAIRNESS,
            metric.of(a),
            f"Where base rates differ, equal error rates give each group a different {name}.",
        ),
    )


_BY_MASK = """
def rates_in_group(y_true, y_pred, groups, group):
    inside = groups == group
    positives, negatives = inside & (y_true == 1), inside & (y_true == 0)
    fnr = np.sum(positives & (y_pred == 0)) / np.sum(positives)
    fpr = np.sum(negatives & (y_pred == 1)) / np.sum(negatives)
    return fnr, fpr
"""
_BY_SLICE = """
def rates_in_group(y_true, y_pred, groups, group):
    actual, said = y_true[groups == group], y_pred[groups == group]
    return np.mean(said[actual == 1] == 0), np.mean(said[actual == 0] == 1)
"""


@family(
    "Mend a group's error rates",
    reveals=(
        "an overall rate taken for every group's",
        "divided by all records",
        "precision and recall swapped",
        "a rate and its complement swapped",
    ),
    hints=("Say in words what each denominator holds.", "Is anybody from another group counted?"),
)
def rates_in_group(dice: Dice) -> Problem:
    task = (
        "From arrays of labels, predictions and groups, it should give the false negative rate "
        "and the false positive rate within one `group`, which holds both classes."
    )
    bugs = (
        Bug(
            "divided by everybody's totals",
            "/ np.sum(positives)",
            "/ np.sum(y_true == 1)",
            "That divides by everybody's positives.",
        ),
        Bug(
            "divided by the whole group",
            "/ np.sum(negatives)",
            "/ np.sum(inside)",
            "FPR is a share of the group's negatives.",
        ),
        Bug(
            "the group ignored",
            "inside & (y_true == 0)",
            "y_true == 0",
            "Other groups' negatives are counted.",
        ),
        Bug(
            "divided by the predictions",
            "said[actual == 1] == 0",
            "actual[said == 0] == 1",
            "FNR starts from the actual positives.",
        ),
        Bug(
            "specificity instead of the false positive rate",
            "said[actual == 0] == 1",
            "said[actual == 0] == 0",
            "That is specificity.",
        ),
    )
    exercise = judged_like(lesson.group_error_rates, "rates_in_group", task)
    return ask_to_mend(dice, exercise, (_BY_MASK, _BY_SLICE), bugs)
