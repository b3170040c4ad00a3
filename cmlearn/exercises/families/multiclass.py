"""Lesson 9: many classes."""

from statistics import fmean

from cmlearn.checking.exercise import Mistake
from cmlearn.checking.problems import Dice, Problem, Redraw, choice_problem, family, number_problem
from cmlearn.exercises import multiclass as lesson
from cmlearn.exercises.families.asking import Bug, ask_decimal, ask_to_mend
from cmlearn.exercises.families.judging import judged, judged_like, unambiguous
from cmlearn.exercises.families.stories import table
from cmlearn.metrics import ConfusionMatrix, MulticlassMatrix, fbeta_from

_SORTERS = (  # The model, its records, and their classes from commonest to rarest.
    ("help desk's model", "messages", ("billing", "delivery", "complaint")),
    ("recycling robot", "items", ("plastic", "paper", "glass")),
    ("camera trap", "photos", ("deer", "fox", "badger")),
    ("sleep monitor", "minutes of sleep", ("light", "deep", "dreaming")),
    ("satellite model", "fields", ("wheat", "barley", "oats")),
    ("library's model", "books", ("fiction", "history", "poetry")),
    ("toll camera", "vehicles", ("car", "van", "bus")),
    ("fruit grader", "apples", ("ripe", "unripe", "bruised")),
)
_AVERAGES = "the averages confused"
_DIAGONAL = "only the diagonal counted as true negatives"
_MICRO = "micro-F1 equal to accuracy taken for a bug"
_PRECISION, _RECALL, _F1 = ConfusionMatrix.precision, ConfusionMatrix.recall, ConfusionMatrix.f1


def _draw_sorter(dice: Dice) -> tuple[str, tuple[str, ...], MulticlassMatrix]:
    """An opening sentence, the classes, and their matrix."""
    model, records, classes = dice.pick(_SORTERS)
    sizes = (dice.whole(200, 400, 100), dice.pick((50, 100)), dice.pick((20, 25)))
    counts = []
    for row, size in enumerate(sizes):
        cells = [max(1, round(size * dice.share(0.02, 0.08 + 0.11 * row))) for _ in sizes]
        cells[row] += size - sum(cells)
        counts.append(cells)
    order = dice.shuffled(range(3))
    names = tuple(classes[i] for i in order)
    matrix = MulticlassMatrix([[counts[i][j] for j in order] for i in order], names)
    return f"A {model} sorts {records} into three classes, one class each.", names, matrix


def _sizes(names: tuple[str, ...], matrix: MulticlassMatrix) -> str:
    a, b, c = (f"{n} for {name}" for n, name in zip(matrix.actual_totals, names, strict=True))
    return f"The actual class sizes are {a}, {b} and {c}."


def _grid(dice: Dice, names: tuple[str, ...], rows: list[list[object]]) -> str:
    """`rows` are the actual classes, but they may be shown as the columns."""
    down, across = "Really", "Called"
    if dice.form(False, True):
        down, across, rows = across, down, [list(column) for column in zip(*rows, strict=True)]
    body = ((f"{down} {name}", *row) for name, row in zip(names, rows, strict=True))
    return table(("", *(f"{across} {name}" for name in names)), *body)


@family(
    "One class against the rest",
    reveals=(_DIAGONAL, "false positives and false negatives swapped", "a total taken for a cell"),
    hints=("Read the headings first.", "Every other class now counts as one negative class."),
)
def outcome_of_one_class(dice: Dice) -> Problem:
    opening, names, matrix = _draw_sorter(dice)
    name = dice.pick(names)
    m = matrix.one_vs_rest(name)
    swapped = "false positives and false negatives swapped"
    errors = f"A false positive is wrongly *called* {name}. A false negative *really is* {name}."
    total = "That total includes the right answers on the diagonal."
    negatives = (
        "true negatives",
        m.tn,
        Mistake(
            _DIAGONAL,
            sum(matrix.hits) - m.tp,
            "A mix-up between two *other* classes is a true negative too.",
        ),
        Mistake(
            "all other rows counted as true negatives",
            m.negatives,
            f"Some of those were called {name}, which makes them false positives.",
        ),
    )
    asked, answer, *mistakes = dice.form(
        negatives,
        negatives,
        (
            "false positives",
            m.fp,
            Mistake(swapped, m.fn, errors),
            Mistake("a total taken for a cell", m.flagged, total),
        ),
        (
            "false negatives",
            m.fn,
            Mistake(swapped, m.fp, errors),
            Mistake("a total taken for a cell", m.positives, total),
        ),
    )
    return number_problem(
        f"{opening}\n\n{_grid(dice, names, matrix.counts.tolist())}\n\nWith *{name}* as the "
        f"positive class, how many **{asked}** are there?",
        answer,
        f"Of the {m.flagged} called {name}, {m.tp} are right, so FP = {m.fp}. Of the {m.positives} "
        f"that really are {name}, {m.tp} are found, so FN = {m.fn}. The rest are true negatives: "
        f"{m.total} − {m.tp} − {m.fp} − {m.fn} = {m.tn}.",
        *mistakes,
    )


@family(
    "A metric for one class",
    reveals=(_DIAGONAL, "precision and recall swapped", "F1 taken for an ordinary mean"),
    hints=("Find TP, FP, FN and TN for this class.", "Then use the formula for two classes."),
)
def metric_of_one_class(dice: Dice) -> Problem:
    opening, names, matrix = _draw_sorter(dice)
    name = dice.pick(names)
    m = matrix.one_vs_rest(name)
    p, r, right = m.precision, m.recall, sum(matrix.hits) - m.tp
    bases = f"Precision is a share of those *called* {name}, and recall of those that really are."
    asked, answer, working, mistake = dice.form(
        ("precision", p, f"{m.tp} / {m.flagged}", Mistake("recall instead of precision", r, bases)),
        ("recall", r, f"{m.tp} / {m.positives}", Mistake("precision instead of recall", p, bases)),
        (
            "F1",
            m.f1,
            f"2 × {m.tp} / (2 × {m.tp} + {m.fp} + {m.fn})",
            Mistake("the arithmetic mean", (p + r) / 2, "F1 is the *harmonic* mean of the two."),
        ),
        (
            "specificity",
            m.specificity,
            f"{m.tn} / {m.negatives}",
            Mistake(
                _DIAGONAL,
                right / (right + m.fp),
                "Mix-ups of two other classes are true negatives.",
            ),
        ),
    )
    return ask_decimal(
        f"{opening}\n\n{_grid(dice, names, matrix.counts.tolist())}\n\nWhat is the **{asked}** for "
        f"*{name}*, against the rest?",
        answer,
        f"For {name}, TP = {m.tp}, FP = {m.fp}, FN = {m.fn} and TN = {m.tn}. So the {asked} is "
        f"{working} = {answer:.3f}.",
        mistake,
    )


@family(
    "From shares back to counts",
    reveals=("precision and recall swapped", "prevalence left out"),
    hints=("Turn the shares into counts first.", "Precision is a share of those given that name."),
)
def precision_from_shares(dice: Dice) -> Problem:
    opening, names, matrix = _draw_sorter(dice)
    c, shares = dice.whole(0, 2), matrix.normalised("true")
    m = matrix.one_vs_rest(names[c])
    sizes = _sizes(names, matrix)
    grid = _grid(dice, names, [[f"{100 * share:.4g}%" for share in row] for row in shares])
    return ask_decimal(
        f"{opening} {sizes} Each cell is a share of its *actual* class.\n\n{grid}"
        f"\n\nWhat is the **precision** for *{names[c]}*?",
        m.precision,
        f"Multiply each share by the size of its actual class. Those called {names[c]} number "
        f"{' + '.join(map(str, matrix.counts[:, c]))} = {m.flagged}, so the precision is {m.tp} / "
        f"{m.flagged} = {m.precision:.3f}.",
        Mistake(
            "recall instead of precision",
            m.recall,
            "Shares of the actual class put *recall* on the diagonal.",
        ),
        Mistake(
            "prevalence left out",
            shares[c, c] / shares[:, c].sum(),
            "You added shares of classes that differ in size. Turn them into counts first.",
        ),
    )


@family(
    "Macro, weighted or micro",
    reveals=(_AVERAGES, "the F1 of the macro averages"),
    hints=("Macro and weighted start from each class's own value.", "Micro adds the counts first."),
)
def average_over_classes(dice: Dice) -> Problem:
    opening, names, matrix = _draw_sorter(dice)
    kind, metric = dice.form("macro", "weighted", "micro"), dice.form(_PRECISION, _RECALL, _F1)
    word, classes = "F1" if metric is _F1 else metric.name, [matrix.one_vs_rest(n) for n in names]
    values = {k: matrix.average(metric, k) for k in ("macro", "weighted", "micro")}
    each = [f"{metric.of(m):.4f}" for m in classes]
    weighted = " + ".join(f"{m.positives} × {v}" for m, v in zip(classes, each, strict=True))
    working = {
        "macro": f"Take the plain mean of each class's {word}: ({' + '.join(each)}) / 3",
        "weighted": f"Weight each class's {word} by its actual size: ({weighted}) / {matrix.total}",
        "micro": "Add up the counts first. FP and FN have the same total, so micro precision, "
        f"recall and F1 are all the accuracy: {sum(matrix.hits)} / {matrix.total}",
    }
    rule = (
        "Macro gives each class one vote, weighted goes by class size, and micro pools the counts."
    )
    others = {round(value, 9): k for k, value in values.items() if k != kind}
    mistakes = [
        Mistake(_AVERAGES, v, f"That is the {k} average. {rule}") for v, k in others.items()
    ]
    if (kind, metric) == ("macro", _F1):
        of_means = fbeta_from(matrix.average(_PRECISION), matrix.average(_RECALL))
        mistakes.append(
            Mistake("the F1 of the macro averages", of_means, "F1 first, average last.")
        )
    counts = ((name, m.tp, m.fp, m.fn) for name, m in zip(names, classes, strict=True))
    shown = dice.form(
        table(("Class", "TP", "FP", "FN"), *counts), _grid(dice, names, matrix.counts.tolist())
    )
    return ask_decimal(
        f"{opening}\n\n{shown}\n\nWhat is the **{kind}** average of **{word}**?",
        values[kind],
        f"{working[kind]} = {values[kind]:.3f}.",
        *unambiguous(values[kind], *mistakes),
    )


@family(
    "Macro-F1 from a report",
    reveals=("the F1 of the macro averages", _AVERAGES, "F1 taken for an ordinary mean"),
    hints=("Each class needs an F1 of its own.", "F1 is 2 × precision × recall over their sum."),
)
def macro_f1_from_a_report(dice: Dice) -> Problem:
    opening, names, matrix = _draw_sorter(dice)
    p, r = (
        [round(metric.of(matrix.one_vs_rest(n)), 2) for n in names]
        for metric in (_PRECISION, _RECALL)
    )
    f1, sizes = fbeta_from(p, r).tolist(), matrix.actual_totals
    rows = (
        (n, f"{a:.2f}", f"{b:.2f}", size) for n, a, b, size in zip(names, p, r, sizes, strict=True)
    )
    return ask_decimal(
        f"{opening}\n\n{table(('Class', 'Precision', 'Recall', 'Support'), *rows)}\n\nFrom these "
        f"figures, what is the **macro-F1**?",
        fmean(f1),
        f"Take each class's F1 first, and average last: ({' + '.join(f'{f:.4f}' for f in f1)}) / 3 "
        f"= {fmean(f1):.3f}.",
        Mistake(
            "the F1 of the macro averages",
            fbeta_from(fmean(p), fmean(r)),
            "You averaged first and took one F1. Take each class's F1 first.",
        ),
        Mistake("weighted instead of macro", fmean(f1, sizes), "Macro ignores the support."),
        Mistake("the arithmetic mean", fmean(p + r), "Within a class, F1 is the *harmonic* mean."),
    )


@family(
    "Choose an average",
    reveals=(_AVERAGES, "precision and recall swapped"),
    hints=("Who has one vote here: a class or a record?", "Is the worry misses, or wrong labels?"),
)
def average_for_the_case(dice: Dice) -> Problem:
    opening, names, matrix = _draw_sorter(dice)
    sizes = dict(zip(names, matrix.actual_totals, strict=True))
    rare = min(names, key=sizes.__getitem__)
    needs = {
        "Micro-F1": (
            "Every record matters equally, and so does every mistake.",
            "One vote for each record is the micro average, which here is the accuracy.",
        ),
        "Macro recall": (
            "Each class matters equally, however rare, and what counts is how much of it is found.",
            "One vote for each class is the macro average, and the share found is recall.",
        ),
        "Macro precision": (
            "Each class matters equally, however rare, and what counts is whether its label can "
            "be trusted.",
            "One vote for each class is the macro average, and trust in a label is precision.",
        ),
        f"Recall for {rare}": (
            f"All that matters is how much of the class *{rare}* is found.",
            "When only one class matters, any average would hide it among the others.",
        ),
    }
    right = dice.pick(list(needs))
    wrong = dict.fromkeys([*needs, "Weighted precision"], _AVERAGES)
    if right.startswith("Macro"):
        wrong |= dict.fromkeys(("Macro recall", "Macro precision"), "precision and recall swapped")
    return choice_problem(
        dice,
        f"{opening} {_sizes(names, matrix)} {needs[right][0]} Which number fits that need best?",
        judged(
            right,
            needs[right][1],
            wrong,
            (
                "The micro average gives each record one vote, so the big class decides it.",
                "Macro recall gives each class one vote, and asks how much of it is found.",
                "Macro precision gives each class one vote, and asks whether its label is right.",
                "That looks at one class and ignores the other two.",
                "That follows the big class, and judges labels rather than records.",
            ),
        ),
    )


@family(
    "Is the report wrong?",
    reveals=(_MICRO, _AVERAGES),
    hints=("Each mistake is one class's FP and another's FN.", "So what must micro-F1 equal?"),
)
def check_the_averages(dice: Dice) -> Problem:
    opening, _, matrix = _draw_sorter(dice)
    accuracy, macro = matrix.accuracy, matrix.average(_F1)
    if accuracy - macro < 0.03:
        raise Redraw
    sound = dice.pick((True, False))
    micro = accuracy if sound else accuracy - dice.share(0.01, 0.02, 3)
    fine, unequal = (
        "Nothing: these numbers can all be right.",
        "Micro-F1 should equal the accuracy, and it does not.",
    )
    return choice_problem(
        dice,
        f"{opening} The classes differ in size. A report over all three gives accuracy "
        f"{accuracy:.3f}, micro precision {accuracy:.3f}, micro-F1 {micro:.3f} and macro-F1 "
        f"{macro:.3f}. What, if anything, must be a bug?",
        judged(
            fine if sound else unequal,
            "Each mistake is one FP and one FN, so micro precision, recall and F1 all equal the "
            f"accuracy, {accuracy:.3f}. The report's micro-F1 {'does' if sound else 'does not'}. "
            "Macro-F1 can be lower, when a rare class does badly.",
            {
                fine: "micro-F1 taken to differ from accuracy",
                unequal: "the report misread",
                "Micro precision should not equal the accuracy, and it does.": _MICRO,
                "Macro-F1 should equal the accuracy, and it does not.": _AVERAGES,
            },
            (
                "Compare micro-F1 with the accuracy. Each mistake is one FP and one FN.",
                "Look again: the report gives the same number for both.",
                "Each record gets one label, so the pooled precision *is* the accuracy.",
                "Macro-F1 gives a rare class a full vote, so it can be far from the accuracy.",
            ),
        ),
    )


@family(
    "Micro-F1 without the matrix",
    reveals=(_MICRO,),
    hints=("A mistake is a miss for one class.", "It is also a false alarm for another."),
)
def micro_from_the_errors(dice: Dice) -> Problem:
    opening, _, matrix = _draw_sorter(dice)
    right, micro = sum(matrix.hits), matrix.average(_F1, "micro")
    wrong = matrix.total - right
    return ask_decimal(
        f"{opening} It gets {wrong} of {matrix.total} wrong. A colleague says that micro-F1 needs "
        "the whole matrix, since it cannot be as simple as the accuracy.\n\nWhat is the "
        "**micro-F1**?",
        micro,
        f"Each mistake is one class's FP and another's FN. So micro-F1 is 2 × {right} / (2 × "
        f"{right} + {wrong} + {wrong}) = {micro:.3f}, which is the accuracy.",
        Mistake(
            _MICRO,
            2 * right / (2 * right + wrong),
            "You counted each mistake once. It is both an FP and an FN.",
        ),
    )


_BY_LOOP = """
def mean_f1(table):
    scores = []
    for c in range(len(table)):
        tp = table[c, c]
        fp = table[:, c].sum() - tp
        fn = table[c, :].sum() - tp
        scores.append(2 * tp / (2 * tp + fp + fn))
    return np.mean(scores)
"""
_BY_ARRAYS = """
def mean_f1(table):
    tp = np.diag(table)
    actual, predicted = table.sum(axis=1), table.sum(axis=0)
    return np.mean(2 * tp / (actual + predicted))
"""


@family(
    "Mend macro-F1",
    reveals=("the averages confused",),
    hints=("Check one class's F1 first.", "Then check that every class has the same say."),
)
def mean_f1(dice: Dice) -> Problem:
    task = (
        "It should give the **macro-F1** of `table`, an array of counts with a row for each "
        "actual class and a column for each predicted one. Every class occurs."
    )
    bugs = (
        Bug(
            "true positives counted as errors too",
            "table[:, c].sum() - tp",
            "table[:, c].sum()",
            "The column holds TP as well as FP.",
        ),
        Bug(
            "weighted instead of macro",
            "np.mean(scores)",
            "np.average(scores, weights=table.sum(axis=1))",
            "That is the weighted average.",
        ),
        Bug(
            "micro instead of macro",
            "np.mean(2 * tp / (actual + predicted))",
            "2 * tp.sum() / (actual + predicted).sum()",
            "Pooling the counts gives micro-F1.",
        ),
        Bug(
            "macro recall instead of macro-F1",
            "table.sum(axis=0)",
            "table.sum(axis=-1)",
            "The predicted totals are the columns' sums.",
        ),
    )
    exercise = judged_like(lesson.macro_f1, "mean_f1", task)
    return ask_to_mend(dice, exercise, (_BY_LOOP, _BY_ARRAYS), bugs, dice.pick(_SORTERS)[0])
