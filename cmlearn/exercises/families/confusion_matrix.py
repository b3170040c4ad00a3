"""Lesson 1: the confusion matrix."""

from cmlearn.checking import cases
from cmlearn.checking.exercise import Mistake
from cmlearn.checking.functions import FindTheBug
from cmlearn.checking.problems import Dice, Problem, family, number_problem
from cmlearn.exercises.families.asking import Bug, Wrong, ask_decimal, ask_to_mend, ask_which
from cmlearn.exercises.families.stories import STORIES, Story, as_paragraph, draw_case, draw_matrix
from cmlearn.exercises.shared import of_matrix
from cmlearn.metrics import CELLS, ConfusionMatrix

_NAMES = {
    "tp": "true positive",
    "fp": "false positive",
    "fn": "false negative",
    "tn": "true negative",
}
_OTHER_NAMES = {"fp": ("false alarms", "Type I errors"), "fn": ("misses", "Type II errors")}
# Each outcome's name when the other class is called positive.
_RENAMED = {"tp": "tn", "fp": "fn", "fn": "fp", "tn": "tp"}
# Whether the rows are the actual classes, and whether the positive class comes first.
_LAYOUTS = ((True, False), (True, True), (False, False), (False, True))
_READ_BACKWARDS = "The second word is what the model said, and the first is whether it was right."
_ERRORS = "A false positive is a false alarm, and a false negative is a miss."


def _is_positive(cell: str) -> bool:
    return cell in ("tp", "fn")


def _is_flagged(cell: str) -> bool:
    return cell in ("tp", "fp")


def _described(story: Story, cell: str) -> str:
    kind = story.positive if _is_positive(cell) else story.negative
    return f"{kind} and {'flagged' if _is_flagged(cell) else 'not flagged'}"


@family(
    "Name the outcome",
    reveals=(
        "the second word read as the true class",
        "false positives and false negatives swapped",
        "the positive class taken as fixed",
    ),
    hints=("What did the model say? That is the second word.", "Was it right? That is the first."),
)
def outcome_of_a_record(dice: Dice) -> Problem:
    story = dice.pick(STORIES)
    cell = dice.pick(dice.form(("fp", "fn"), ("fp", "fn"), ("tp", "tn")))
    kind = story.positive if _is_positive(cell) else story.negative
    act = "flagged" if _is_flagged(cell) else "not flagged"
    wrong = []
    for other in (each for each in CELLS if each != cell):
        if other == _RENAMED[cell] and cell in _OTHER_NAMES:
            name = "false positives and false negatives swapped"
        elif other == _RENAMED[cell]:
            name = "the positive class taken as fixed"
        elif cell not in _OTHER_NAMES:
            name = "a right answer called false"
        else:
            name = "flagged taken for right" if other[1] == cell[1] else "the prediction left out"
        meaning = f"That would be {story.one} that is {_described(story, other)}."
        wrong.append(Wrong(f"A {_NAMES[other]}", name, meaning))
    return ask_which(
        dice,
        f"{story.opening}\n\nOne {story.record} is really {kind}, and is {act}. "
        "Which outcome is that?",
        f"A {_NAMES[cell]}",
        f"The {story.model} said *{_NAMES[cell].split()[1]}*, and it was "
        f"{'wrong' if cell in _OTHER_NAMES else 'right'}: a {_NAMES[cell]}. {_READ_BACKWARDS}",
        *wrong,
    )


@family(
    "Count one outcome",
    reveals=("false positives and false negatives swapped", "a total taken for a cell"),
    hints=("Say what those records really are, and what the model said.", "Fill in all four."),
)
def count_one_outcome(dice: Dice) -> Problem:
    story, m, case = draw_case(dice)
    cell = dice.pick(dice.form(("fp", "fn"), ("fp", "fn"), ("tn",)))
    asked = dice.pick((f"{_NAMES[cell]}s", *_OTHER_NAMES.get(cell, ())))
    count = getattr(m, cell)
    kind, row = (story.positive, m.positives) if cell == "fn" else (story.negative, m.negatives)
    said, column = ("flagged", m.flagged) if cell == "fp" else ("not flagged", m.cleared)
    meaning = f"The {asked} are the {story.records} that are {_described(story, cell)}."
    mistakes = [
        Mistake("a total taken for a cell", row, f"That is every {kind} one. {meaning}"),
        Mistake("a total taken for a cell", column, f"That is every one that is {said}. {meaning}"),
    ]
    if cell in _OTHER_NAMES:
        swapped, other = "false positives and false negatives swapped", getattr(m, _RENAMED[cell])
        mistakes.append(Mistake(swapped, other, f"That is the other kind of error. {meaning}"))
    return number_problem(
        f"{case}\n\nHow many **{asked}** are there?",
        count,
        f"{meaning} There are {row:,} {kind} {story.records}. Take away the {row - count:,} that "
        f"are {'not flagged' if cell == 'fp' else 'flagged'}, and {count:,} are left.",
        *mistakes,
    )


def _laid_out(m: ConfusionMatrix, actual_rows: bool, positive_first: bool) -> list[list[float]]:
    rows = [[m.tn, m.fp], [m.fn, m.tp]] if actual_rows else [[m.tn, m.fn], [m.fp, m.tp]]
    return [row[::-1] for row in rows[::-1]] if positive_first else rows


def _layout(story: Story, actual_rows: bool, positive_first: bool) -> str:
    rows, columns = ("actual", "predicted") if actual_rows else ("predicted", "actual")
    first = story.positive if positive_first else story.negative
    return f"Its rows are {rows}, its columns are {columns}, and *{first}* comes first in both."


@family(
    "Read a matrix with no headings",
    reveals=("TP is always top left",),
    hints=("Write the headings in before you read a number.", _READ_BACKWARDS),
)
def read_a_bare_matrix(dice: Dice) -> Problem:
    story, actual_rows, positive_first = dice.pick(STORIES), *dice.pick(_LAYOUTS)
    m, cell = draw_matrix(dice, story), dice.pick(dice.form(("fp", "fn"), ("tp", "tn")))
    top, bottom = _laid_out(m, actual_rows, positive_first)
    count, layout = getattr(m, cell), _layout(story, actual_rows, positive_first)
    place = ("top left", "top right", "bottom left", "bottom right")[[*top, *bottom].index(count)]
    meaning = f"The {_NAMES[cell]}s are {_described(story, cell)}."
    return number_problem(
        f"{story.opening}\n\nA program prints its confusion matrix with no headings. {layout}\n\n"
        f"```\n{top[0]:5} {top[1]:5}\n{bottom[0]:5} {bottom[1]:5}\n```\n\n"
        f"How many **{_NAMES[cell]}s** are there?",
        count,
        f"{meaning} In this layout that is the {place} cell: {count:,}.",
        Mistake(
            "rows and columns swapped" if cell in _OTHER_NAMES else "the classes' order reversed",
            getattr(m, _RENAMED[cell]),
            f"In this layout, that cell holds the {_NAMES[_RENAMED[cell]]}s. {meaning}",
        ),
    )


@family(
    "Lay out a matrix",
    reveals=("TP is always top left",),
    hints=("Work out all four counts first.", "Draw the headings, then fill in the cells."),
)
def lay_out_a_matrix(dice: Dice) -> Problem:
    story, layout = dice.pick(STORIES), dice.pick(_LAYOUTS)
    m = draw_matrix(dice, story)
    return ask_which(
        dice,
        f"{story.opening}\n\n{as_paragraph(dice, story, m)}\n\nA program stores the confusion "
        f"matrix as a list of two rows. {_layout(story, *layout)} What does it hold?",
        f"`{_laid_out(m, *layout)}`",
        f"The counts are TP {m.tp:,}, FP {m.fp:,}, FN {m.fn:,} and TN {m.tn:,}. The first row "
        f"holds the {story.records} that are {'really' if layout[0] else 'predicted to be'} "
        f"{story.positive if layout[1] else story.negative}, so it is `{_laid_out(m, *layout)}`.",
        *(
            Wrong(
                f"`{_laid_out(m, *other)}`",
                "the classes' order reversed"
                if other[0] == layout[0]
                else "rows and columns swapped",
                f"That is another layout. {_layout(story, *other)}",
            )
            for other in _LAYOUTS
            if other != layout
        ),
    )


@family(
    "Change the positive class",
    reveals=("the positive class taken as fixed",),
    hints=("No decision changes. Only the names do.", "An error is still an error."),
)
def change_the_positive_class(dice: Dice) -> Problem:
    story = dice.pick(STORIES)
    m, cell = draw_matrix(dice, story), dice.pick(dice.form(("fp", "fn"), ("tp", "tn")))
    before = _RENAMED[cell]
    flipped = ("t" if cell[0] == "f" else "f") + cell[1]
    return number_problem(
        f"{story.opening}\n\nIt scores TP {m.tp:,}, FP {m.fp:,}, FN {m.fn:,} and TN {m.tn:,}. "
        f"Another team reports the same test with *{story.negative}* as the positive class. "
        f"How many **{_NAMES[cell]}s** does that team report?",
        getattr(m, before),
        f"Right answers stay right and errors stay errors, but *positive* and *negative* change "
        f"places. So their {_NAMES[cell]}s are the first team's {_NAMES[before]}s: "
        f"{getattr(m, before):,}.",
        Mistake(
            "the outcomes taken as fixed",
            getattr(m, cell),
            f"That is the count with *{story.positive}* as positive. The names change with it.",
        ),
        Mistake(
            "a right answer turned into a wrong one",
            getattr(m, flipped),
            "A change of names cannot make a right answer wrong, or a wrong one right.",
        ),
    )


@family(
    "Accuracy from counts",
    reveals=("only the positives scored", "the error rate instead of accuracy"),
    hints=("There are two ways to be right, and two to be wrong.", "Divide by all the records."),
)
def accuracy_from_counts(dice: Dice) -> Problem:
    story, m, case = draw_case(dice)
    both = "Accuracy is the share of right answers, and the rest are errors."
    if dice.form(True, True, False):
        return ask_decimal(
            f"{case}\n\nWhat is the {story.model}'s **accuracy**?",
            m.accuracy,
            f"It rightly flags {m.tp:,} and rightly clears {m.tn:,}, so its accuracy is "
            f"({m.tp:,} + {m.tn:,}) / {m.total:,} = {m.accuracy:.3f}.",
            Mistake("the error rate instead of accuracy", m.error_rate, both),
            Mistake("only the positives scored", m.tp / m.total, "True negatives are right too."),
            Mistake("only the positives scored", m.recall, f"The {story.negative} ones count too."),
        )
    return ask_decimal(
        f"{case}\n\nWhat share of all the {story.records} does it get **wrong**?",
        m.error_rate,
        f"It raises {m.fp:,} false alarms and has {m.fn:,} misses, so the share is "
        f"({m.fp:,} + {m.fn:,}) / {m.total:,} = {m.error_rate:.3f}.",
        Mistake("accuracy instead of the error rate", m.accuracy, both),
        Mistake("false positives left out", m.fn / m.total, "A false alarm is an error too."),
        Mistake("false negatives left out", m.fp / m.total, "A miss is an error too."),
    )


@family(
    "Better than doing nothing?",
    reveals=(
        "high accuracy taken for skill",
        "only the positives scored",
        "the error rate instead of accuracy",
    ),
    hints=("Which class is commoner?", "Always naming that class is right for all of its records."),
)
def beat_doing_nothing(dice: Dice) -> Problem:
    story = dice.pick(STORIES)
    m = draw_matrix(dice, story)
    right = m.tp + m.tn
    baseline = (
        f"Flagging nothing is right for all {m.negatives:,} {story.negative} {story.records}."
    )
    return number_problem(
        f"{story.opening}\n\n{as_paragraph(dice, story, m)}\n\nIts maker calls it "
        f'"{m.accuracy:.0%} accurate". How many **more right answers** does it give than a model '
        "that never flags anything? If it gives fewer, answer with a negative number.",
        right - m.negatives,
        f"{baseline} The {story.model} is right for {m.tp:,} + {m.tn:,} = {right:,}, and "
        f"{right:,} - {m.negatives:,} = {right - m.negatives:,}.",
        Mistake("high accuracy taken for skill", right, f"That is every right answer. {baseline}"),
        Mistake(
            "false positives left out",
            m.tp,
            f"It gains {m.tp:,} true positives, but each false alarm loses a right answer.",
        ),
        Mistake(
            "the error rate instead of accuracy",
            right - m.positives,
            f"You took away the {m.positives:,} that flagging nothing gets wrong. {baseline}",
        ),
    )


@family(
    "What an accuracy hides",
    reveals=("high accuracy taken for skill",),
    hints=("How many errors does it make in all?", "Suppose that as many as possible are misses."),
)
def flaw_in_an_accuracy_claim(dice: Dice) -> Problem:
    story, total = dice.pick(STORIES), dice.whole(2_000, 9_000, 1_000)
    positives = round(total * dice.share(*story.prevalence))
    errors = total * dice.whole(2, 9) // 100
    accuracy, fewest = 1 - errors / total, max(positives - errors, 0)
    return number_problem(
        f"{story.opening}\n\nOf {total:,} {story.records}, {positives:,} are {story.positive}. "
        f'The seller says: "On these its accuracy is exactly {accuracy:.0%}, so it finds '
        f'{accuracy:.0%} of the {story.positive} ones." The accuracy is true. What is the '
        f"**smallest number** of {story.positive} {story.records} that it could have flagged?",
        fewest,
        f"It makes {errors:,} errors, and accuracy does not say of which kind. As many as "
        f"{positives - fewest:,} could be misses, which leaves {positives:,} - "
        f"{positives - fewest:,} = {fewest:,} found.",
        Mistake(
            "high accuracy taken for skill",
            round(accuracy * positives),
            f"That is the seller's claim. But the errors could fall on the {story.positive} "
            f"{story.records} far more than on the others.",
        ),
    )


_FOUR_COUNTS = FindTheBug(
    "four_counts",
    (),
    prompt="It takes NumPy arrays of 0s and 1s, where 1 is positive, and should return the counts "
    "TP, FP, FN and TN, in that order.",
    reference=of_matrix(lambda m: (m.tp, m.fp, m.fn, m.tn)),
    cases=cases.predictions,
    off_limits=("confusion_matrix", "multilabel_confusion_matrix", "count_outcomes"),
)
_COUNTING = (
    """
    def four_counts(y_true, y_pred):
        positive, flagged = y_true == 1, y_pred == 1
        tp = np.sum(positive & flagged)
        fp = np.sum(flagged) - tp
        fn = np.sum(positive) - tp
        tn = np.sum(~positive & ~flagged)
        return tp, fp, fn, tn
    """,
    """
    def four_counts(y_true, y_pred):
        tp = fp = fn = tn = 0
        for label, guess in zip(y_true, y_pred):
            right = label == guess
            if guess == 1:
                tp += right
                fp += not right
            else:
                tn += right
                fn += not right
        return tp, fp, fn, tn
    """,
)
_TOTAL = "a total taken for a cell"
_COUNTING_BUGS = (
    Bug(_TOTAL, "fp = np.sum(flagged) - tp", "fp = np.sum(flagged)", "Some flags are right."),
    Bug(_TOTAL, "fn = np.sum(positive) - tp", "fn = np.sum(positive)", "Some positives are found."),
    Bug(_TOTAL, "np.sum(~positive & ~flagged)", "np.sum(~flagged)", "Some of those are misses."),
    Bug(_TOTAL, "tn += right", "tn += 1", "Some of the cleared records are misses."),
    Bug(
        "the second word read as the true class", "if guess == 1", "if label == 1", _READ_BACKWARDS
    ),
    Bug("false positives and false negatives swapped", "tp, fp, fn, tn", "tp, fn, fp, tn", _ERRORS),
    Bug("0 taken as the positive class", "if guess == 1", "if guess == 0", "Here 1 is positive."),
)


@family(
    "Mend a count of the outcomes",
    reveals=(
        _TOTAL,
        "the second word read as the true class",
        "false positives and false negatives swapped",
        "the positive class taken as fixed",
    ),
    hints=("Follow one false alarm through the code, then one miss.", _READ_BACKWARDS),
)
def four_counts(dice: Dice) -> Problem:
    return ask_to_mend(dice, _FOUR_COUNTS, _COUNTING, _COUNTING_BUGS)
