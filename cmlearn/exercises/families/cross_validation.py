"""Lesson 13: cross-validation."""

from cmlearn.checking.exercise import Mistake
from cmlearn.checking.functions import FindTheBug
from cmlearn.checking.problems import Dice, Problem, Redraw, family, number_problem
from cmlearn.exercises import cross_validation as lesson
from cmlearn.exercises.families.asking import Bug, Wrong, ask_decimal, ask_to_mend, ask_which
from cmlearn.exercises.families.stories import STORIES, table
from cmlearn.metrics import ConfusionMatrix

_FLATTERY = "a training score taken for skill"
_ROLES = "the training and test folds confused"
_ANY_FOLDS = "any folds taken to do"
_HARMLESS = "preparing the data taken as harmless"
_TUNED = "cross-validation taken to excuse tuning"
_POOLING = "pooling and averaging confused"


@family(
    "Which model will do best?",
    reveals=(_FLATTERY,),
    hints=("Which accuracy was measured on records that the model had not seen?",),
)
def best_out_of_fold(dice: Dice) -> Problem:
    s, best = dice.pick(STORIES), dice.share(0.86, 0.92)
    steady = best - dice.share(0.04, 0.07)
    results = [
        (best + dice.share(0.02, 0.05), best),
        (dice.share(0.98, 1), best - dice.share(0.04, 0.09)),
        (steady, steady),
    ]
    names = [f"Model {letter}" for letter in dice.shuffled("ABC")]
    rows = sorted((n, f"{a:.2f}", f"{b:.2f}") for n, (a, b) in zip(names, results, strict=True))
    return ask_which(
        dice,
        f"A team tries three models for its {s.model}, on many thousands of {s.records}.\n\n"
        f"{table(('Accuracy', 'On the training set', 'Out of fold'), *rows)}\n\n"
        f"Which should be right most often about new {s.records}?",
        names[0],
        f"Only the out-of-fold accuracy comes from unseen records, and {best:.2f} is the highest.",
        Wrong(names[1], _FLATTERY, "It leads only on records whose answers it was shown."),
        Wrong(
            names[2],
            "a small gap taken for skill",
            "Its two accuracies agree, but another model does better on unseen records.",
        ),
    )


@family(
    "What is in one round?",
    reveals=(_ROLES,),
    hints=("Each fold has an equal share of each class.", "A round tests on one fold only."),
)
def size_of_a_round(dice: Dice) -> Problem:
    s, k = dice.pick(STORIES), dice.pick((4, 5, 8, 10))
    total = dice.whole(4_000, 20_000, 4_000)
    positives = k * max(2, round(total * dice.share(*s.prevalence) / k))
    asked, count = dice.form((f"{s.positive} {s.records}", positives), (s.records, total))
    verb, folds = dice.form(("train", k - 1), ("test", 1))
    rule = f"A round tests on one fold, and trains on the other {k - 1}."
    return number_problem(
        f"A {s.model} is cross-validated on {total:,} {s.records}, of which {positives:,} are "
        f"{s.positive}, with {k} stratified folds. How many **{asked}** does one round "
        f"**{verb}** on?",
        count // k * folds,
        f"Each fold holds {count:,} / {k} = {count // k:,} of them. {rule} So it {verb}s on "
        f"{count // k * folds:,}.",
        Mistake(_ROLES, count // k * (k - folds), rule),
        Mistake("trained on every record", count, f"That is all of them. {rule}"),
    )


@family(
    "Which kind of fold?",
    reveals=(_ANY_FOLDS,),
    hints=("In use, what will be new to the model? Make that new in each test fold.",),
)
def kind_of_fold(dice: Dice) -> Problem:
    s, sites, years = dice.pick(STORIES), dice.whole(10, 40), dice.whole(4, 9)
    cases = {
        "Grouped by site": (
            f"They were gathered in one week at {sites} sites, each with its own quirks. The "
            "model will be used at other sites.",
            "The sites will be new to the model, so each test fold must hold whole sites.",
        ),
        "Time-ordered": (
            f"They were gathered at one site over {years} years, in which they slowly changed. "
            "The model will be used there next year.",
            "The model must cope with a later time, so it must train on the past alone.",
        ),
        "Stratified": (
            f"They were gathered at one site in one week, and only {5 * years} of them are "
            f"{s.positive}. The model will be used there on more of the same.",
            "The records are unrelated, but the positives are few, so share them out evenly.",
        ),
    }
    right = dice.form(*cases)
    story, why = cases[right]
    limits = {
        "Grouped by site": "There is only one site, so it cannot be held out.",
        "Time-ordered": "One week holds no change over time to guard against.",
        "Stratified": "That evens out the classes, but leaves related records on both sides.",
        "Plainly shuffled": "Shuffling takes no account of classes, sites or dates.",
    }
    return ask_which(
        dice,
        f"A team has {dice.whole(600, 3_000, 100):,} {s.records} for its {s.model}. {story} "
        "Which folds suit it best?",
        right,
        why,
        *(Wrong(kind, _ANY_FOLDS, limit) for kind, limit in limits.items() if kind != right),
    )


# Steps that learn from the records or copy them, and what each gives away.
_LEAKS = {
    "Keep the {n} features that best separate the classes": "the test labels help to choose them",
    "Copy each positive record {n} times": "copies of one record fall on both sides",
    "Scale each feature by its mean and standard deviation": "the test records shape the units",
    "Fill each missing value with its feature's mean": "the test records help to set the mean",
}
_FIXED_RULES = (
    "Turn each yes or no into 1 or 0",
    "Drop the column that holds each record's serial number",
    "Replace each record's date by its day of the week",
    "Round each measurement to two decimal places",
)


@family(
    "Which step leaks?",
    reveals=(_HARMLESS,),
    hints=(
        "Which steps come before the split?",
        "Which of those learn from records, or copy them?",
    ),
)
def step_that_leaks(dice: Dice) -> Problem:
    s, n = dice.pick(STORIES), dice.whole(5, 12)
    first, second = dice.shuffled(list(_LEAKS))[:2]
    fixed, other = dice.shuffled(_FIXED_RULES)[:2]
    risky, inside, leaks = first.format(n=n), second.format(n=n), dice.pick((True, True, False))
    before = dice.shuffled([fixed, risky if leaks else other])
    steps = [*before, "Cut the records into five folds"]
    steps.append(f"In each round, using the training set alone: {inside[0].lower()}{inside[1:]}")
    listed = "\n".join(f"{number}. {step}." for number, step in enumerate(steps, start=1))
    alarm = "a safe step taken for a leak"
    wrong = [
        Wrong(f"Step {number}", alarm, "That is a fixed rule, which learns nothing from records.")
        for number, step in enumerate(before, start=1)
        if step != risky
    ]
    wrong.append(Wrong("Step 4", alarm, "It is done after the split, without the test fold."))
    right, why = "No step", "Steps 1 and 2 are fixed rules, and step 4 never sees a test fold."
    if leaks:
        wrong.append(Wrong(right, _HARMLESS, "Folds cannot undo what was done before the split."))
        right = f"Step {before.index(risky) + 1}"
        why = f"{right} comes before the split, so {_LEAKS[first]}."
    return ask_which(
        dice,
        f"A team cross-validates its {s.model} like this.\n\n{listed}\n\nWhich step leaks?",
        right,
        why,
        *wrong,
    )


@family(
    "Which cross-validated cost is fair?",
    reveals=(_TUNED, _FLATTERY),
    hints=("For each cost, ask whether the records that it counts helped to choose anything.",),
)
def cost_across_folds(dice: Dice) -> Problem:
    s, honest = dice.pick(STORIES), dice.whole(300, 900, 10)
    tuned, trained = honest - dice.whole(20, 60, 10), honest - dice.whole(100, 200, 10)
    ways = [
        ("Training scores, cut at the threshold that is cheapest on them", trained),
        ("Out-of-fold scores, cut at the threshold that is cheapest on them", tuned),
        ("Out-of-fold scores, each fold cut at a threshold tuned without it", honest),
    ]
    return ask_which(
        dice,
        f"A team works out the cost of its {s.model}'s mistakes on the same {s.records} in three "
        f"ways.\n\n{table(('Way', 'Cost'), *dice.shuffled(ways))}\n\nWhich is the fair estimate "
        f"for as many new {s.records}?",
        str(honest),
        f"Only for {honest} did each test fold play no part in the model *or* its threshold.",
        Wrong(
            str(tuned), _TUNED, "The scores are fair, but the threshold was picked to suit them."
        ),
        Wrong(str(trained), _FLATTERY, "Both the model and the threshold have seen these records."),
    )


@family(
    "Pool or average",
    reveals=(_POOLING,),
    hints=("To pool, add the counts and divide once. To average, divide in each fold first.",),
)
def pool_or_average(dice: Dice) -> Problem:
    s, metric = dice.pick(STORIES), dice.form(ConfusionMatrix.precision, ConfusionMatrix.recall)
    counts = [(dice.whole(1, 20), dice.whole(0, 12), dice.whole(0, 12)) for _ in range(3)]
    folds = [ConfusionMatrix(tp=tp, fp=fp, fn=fn, tn=0) for tp, fp, fn in counts]
    tp, fp, fn = map(sum, zip(*counts, strict=True))
    whole = ConfusionMatrix(tp=tp, fp=fp, fn=fn, tn=0)
    pooled, mean = metric.of(whole), sum(metric.of(m) for m in folds) / 3
    if abs(pooled - mean) < 0.01:
        raise Redraw
    shares = " + ".join(f"{m.tp}/{m.fraction(metric).of}" for m in folds)
    pooling = f"Pooling adds the counts first: {tp} / {whole.fraction(metric).of} = {pooled:.3f}."
    averaging = f"Averaging gives each fold an equal say: ({shares}) / 3 = {mean:.3f}."
    asked, answer, solution, other, slip = dice.form(
        ("pooled over the folds", pooled, pooling, mean, "averaged. Add up the counts first"),
        ("averaged over the folds", mean, averaging, pooled, "pooled. Divide in each fold first"),
    )
    rows = ((number, *row) for number, row in enumerate(counts, start=1))
    return ask_decimal(
        f"A {s.model} is cross-validated with three folds, one for each site.\n\n"
        f"{table(('Fold', 'TP', 'FP', 'FN'), *rows)}\n\nWhat is its **{metric.name}**, "
        f"**{asked}**?",
        answer,
        solution,
        Mistake(_POOLING, other, f"You {slip}."),
    )


_OUT_OF_FOLD = (
    """
    def share_in_other_folds(y_true, folds):
        scores = np.zeros(len(y_true))
        for fold in np.unique(folds):
            train = y_true[folds != fold]
            scores[folds == fold] = np.sum(train) / len(train)
        return scores
    """,
    """
    def share_in_other_folds(y_true, folds):
        scores = []
        for fold in folds:
            train = y_true[folds != fold]
            scores.append(np.sum(train) / len(train))
        return scores
    """,
)


@family(
    "Mend the cross-validation",
    reveals=(_ROLES,),
    hints=("Follow one round. Which records does it learn from, and how many are there?",),
)
def share_in_other_folds(dice: Dice) -> Problem:
    exercise = FindTheBug(
        "share_in_other_folds",
        (),
        prompt="`folds` holds each record's fold. The function should give each record the share "
        "of 1s among the labels of all the other folds.",
        reference=lesson.baseline_out_of_fold.reference,
        cases=lesson.baseline_out_of_fold.cases,
    )
    sound = "y_true[folds != fold]"
    bugs = (
        Bug(
            "trained on the test fold",
            sound,
            "y_true[folds == fold]",
            "It learns from the one fold that it should leave out.",
        ),
        Bug("trained on every record", sound, "y_true[folds >= 0]", "It leaves no fold out."),
        Bug(
            "the test fold counted in the total",
            "/ len(train)",
            "/ len(y_true)",
            "It divides by all the records, and not by those that it trained on.",
        ),
    )
    return ask_to_mend(dice, exercise, _OUT_OF_FOLD, bugs)
