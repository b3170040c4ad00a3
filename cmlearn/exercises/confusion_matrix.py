"""Lesson 1: the confusion matrix."""

from collections.abc import Iterator

import numpy as np

from cmlearn import metrics
from cmlearn.checking import cases, values
from cmlearn.checking.calling import Case
from cmlearn.checking.exercise import Mistake
from cmlearn.checking.functions import FindTheBug, Implement
from cmlearn.checking.values import Calculate, Choose, Condition, Construct, Option
from cmlearn.checking.written import Guess, Written
from cmlearn.exercises.shared import TILDE, as_matrix, of_matrix, ratio_mistakes
from cmlearn.metrics import ConfusionMatrix

name_the_outcome = Choose(
    "name_the_outcome",
    title="Name the outcome",
    prompt="Spam is the positive class. A real job offer lands in the spam folder. Which outcome "
    "is that?\n\n"
    "- **a.** A true positive\n"
    "- **b.** A false positive\n"
    "- **c.** A false negative\n"
    "- **d.** A true negative",
    options={
        "a": Option(
            "flagged taken for right",
            "The filter did say positive. But *true* means that it was right, and it was not.",
        ),
        "b": Option(None, "The filter said *positive* (spam), and that was *false*."),
        "c": Option(
            "the second word read as the true class",
            "The email really is a negative, but the second word is what the filter *said*. "
            "A false negative would be spam that reached the inbox.",
        ),
        "d": Option(
            "the prediction left out",
            "A true negative is wanted mail that the filter left alone. This one was flagged.",
        ),
    },
    hints=(
        "Start with the second word. What did the filter say: spam (positive) or not (negative)?",
        "The first word marks that answer. Was the filter right (true) or wrong (false)?",
    ),
)

harmless_and_cleared = Calculate(
    "harmless_and_cleared",
    title="Fill in the matrix",
    prompt="An airport tests a bag scanner on made-up luggage. A threat is positive. From the "
    "numbers below, how many **true negatives** are there?",
    meanings={
        "bags": "bags scanned in all",
        "threats": "bags that really hold a threat",
        "alarms": "bags that set off the alarm",
        "caught": "threats that set off the alarm",
    },
    given={"bags": 2000, "threats": 12, "alarms": 130, "caught": 10},
    draw=lambda random: {
        "bags": 100 * random.integers(15, 60),
        "threats": random.integers(14, 25),
        "alarms": random.integers(90, 260),
        "caught": random.integers(8, 14),
    },
    answer=lambda g: g.bags - g.threats - (g.alarms - g.caught),
    explanation="Any three cells and the total fix the fourth.",
    mistakes=(
        Mistake(
            "all actual negatives counted",
            lambda g: g.bags - g.threats,
            "That is every harmless bag. Some of them set off the alarm: those are not cleared.",
        ),
        Mistake(
            "all predicted negatives counted",
            lambda g: g.bags - g.alarms,
            "That is every bag that passed in silence, including the threats that were missed.",
        ),
        Mistake(
            "true positives taken away twice",
            lambda g: g.bags - g.threats - g.alarms,
            "A caught threat is both a threat and an alarm, so you have subtracted it twice.",
        ),
        Mistake(
            "false positives instead of true negatives",
            lambda g: g.alarms - g.caught,
            "Those are the false alarms. A useful step: now take them from the harmless bags.",
        ),
    ),
    hints=(
        "Draw the four cells. `caught` is TP. Which cells add up to `alarms`? To `threats`?",
        "FP is `alarms - caught` and FN is `threats - caught`. All four add up to `bags`.",
    ),
)

count_outcomes = Implement(
    "count_outcomes",
    title="Count the outcomes",
    prompt="Write a function that counts the four outcomes, and returns them in the order TP, FP, "
    "FN, TN. It is given the labels and the predictions, as NumPy arrays of 0s and 1s. Use `&`, "
    "or a plain loop if you prefer.",
    reference=of_matrix(lambda m: (m.tp, m.fp, m.fn, m.tn)),
    cases=cases.predictions,
    off_limits=("confusion_matrix", "multilabel_confusion_matrix", "count_outcomes"),
    mistakes=(
        Mistake(
            "false positives and false negatives swapped",
            of_matrix(lambda m: (m.tp, m.fn, m.fp, m.tn)),
            "The second word is what the model *said*. A false positive was predicted 1 and is "
            "really 0.",
        ),
        Mistake(
            "scikit-learn's order",
            of_matrix(lambda m: (m.tn, m.fp, m.fn, m.tp)),
            "Your true positives and true negatives have changed places, as when the table is "
            "read row by row. Return `tp, fp, fn, tn`.",
        ),
        Mistake(
            "0 taken as the positive class",
            of_matrix(lambda m: (m.tn, m.fn, m.fp, m.tp)),
            "Your four counts are in reverse order, as they are when 0 is treated as positive. "
            "Here 1 is positive.",
        ),
        Mistake(
            "shares instead of counts",
            of_matrix(lambda m: [cell / m.total for cell in (m.tp, m.fp, m.fn, m.tn)]),
            "You divided by the number of records. Return how many there are in each cell.",
        ),
        Mistake(
            "`else` belongs to the last `if` alone",
            [
                of_matrix(lambda m: (m.tp, m.fp, m.fn, m.total - m.fn)),
                of_matrix(lambda m: (m.tp, m.fp, m.fn, m.total - m.fp)),
                of_matrix(lambda m: (m.tp, m.fp, m.total - m.tn, m.tn)),
                of_matrix(lambda m: (m.tp, m.fp, m.total - m.fp, m.tn)),
            ],
            "Some records are counted twice. After separate `if`s, an `else` catches whatever "
            "the *last* one did not. Join them with `elif`.",
        ),
        Mistake(
            "`len` instead of a sum",
            of_matrix(lambda m: [m.total] * 4),
            "Each of your counts is the number of records. `len` counts the Falses too; `np.sum` "
            "counts only the Trues.",
        ),
        Mistake(
            "whether instead of how many",
            of_matrix(lambda m: [cell > 0 for cell in (m.tp, m.fp, m.fn, m.tn)]),
            "No count of yours goes above 1. Did you write `= 1` or `=+ 1` for `+= 1`?",
        ),
        Mistake(
            "every right answer counted as a true positive",
            of_matrix(lambda m: (m.tp + m.tn, m.fp, m.fn, m.tn)),
            "`actual == predicted` also holds when both are 0. A true positive needs both to be 1.",
        ),
        Mistake(
            "true negatives counted as true positives",
            of_matrix(lambda m: (m.tp + m.tn, m.fp, m.fn, 0)),
            "A record where both labels are 0 is right, but it is a true *negative*.",
        ),
        Mistake(
            "`~` on 0s and 1s",
            lambda t, p: (np.sum(t & p), np.sum(~t & p), np.sum(t & ~p), np.sum(~t & ~p)),
            TILDE,
        ),
        Mistake(
            "`|` instead of `&`",
            of_matrix(lambda m: [m.total - cell for cell in (m.tn, m.fn, m.fp, m.tp)]),
            "You count a record when *either* label fits. Each outcome needs *both* to fit.",
        ),
    ),
    hints=(
        "Each record is a pair: (actual, predicted). Which pair is each of the four outcomes?",
        "`(y_true == 1) & (y_pred == 1)` is True for each true positive, and `np.sum` counts them.",
        "A false positive is `(y_true == 0) & (y_pred == 1)`. End with `return tp, fp, fn, tn`.",
    ),
)

swap_the_positive = Choose(
    "swap_the_positive",
    title="Swap the positive class",
    prompt="A camera sorts parts into *cracked* and *good*. With *cracked* as positive, it scores "
    "TP 8, FP 5, FN 2, TN 85. Another team reports the same test with *good* as positive. How "
    "many false positives do they report?\n\n"
    "- **a.** 5\n"
    "- **b.** 8\n"
    "- **c.** 85\n"
    "- **d.** 2",
    options={
        "a": Option(
            "the outcomes taken as fixed",
            "Those 5 are good parts that were rejected. When good is positive, the camera said "
            "*negative* about them: they become false negatives.",
        ),
        "b": Option(
            "a right answer turned into a wrong one",
            "Those 8 cracked parts were rejected, rightly. They become true negatives.",
        ),
        "c": Option(
            "a right answer turned into a wrong one",
            "Those 85 good parts were passed, rightly. Renaming cannot make them errors: they "
            "become true positives.",
        ),
        "d": Option(
            None,
            "A false positive is now a part that was wrongly called good: the 2 cracked ones that "
            "passed. FP and FN change places, and so do TP and TN.",
        ),
    },
    hints=(
        "Say it in words first. With good as positive, a false positive is a part that …",
        "… the camera called good and that is really cracked. What did the first team call those?",
    ),
)


def _tables(random: np.random.Generator) -> Iterator[Case]:
    yield {"table": np.array([[1, 2], [3, 4]])}
    for most in (2, 3, 10, 1_000):
        yield from ({"table": table} for table in random.integers(most, size=(8, 2, 2)))


unpack_table = FindTheBug(
    "unpack_table",
    title="Find the bug in reading a matrix",
    prompt="This function should return TP, FP, FN and TN from a 2 by 2 confusion matrix as "
    "scikit-learn prints it, with no labels. Its author learned from a textbook with another "
    "layout. Mend it.",
    reference=lambda table: (table[1, 1], table[0, 1], table[1, 0], table[0, 0]),
    starter="""
def unpack_table(table):
    tp, fp = table[0]
    fn, tn = table[1]
    return tp, fp, fn, tn
""",
    cases=_tables,
    mistakes=(
        Mistake(
            "rows taken for predictions",
            lambda table: table.ravel()[::-1],
            "TP and TN are right now, but FP and FN are swapped. The top row holds the *actual* "
            "negatives, so its errors are false positives.",
        ),
        Mistake(
            "TP is always top left",
            lambda table: table.T.ravel(),
            "That is how many textbooks print it. Here class 0 comes first, so top left is TN.",
        ),
    ),
    hints=(
        "Compare the bare table above with the labelled one. Which count is top left?",
        "The top row is the actual negatives: `tn, fp`. Only two names need to move.",
    ),
)

accuracy = Implement(
    "accuracy",
    title="Write accuracy",
    prompt="Write a function that gives the accuracy. `y_true` and `y_pred` are NumPy arrays of "
    "0s and 1s. Return a share from 0 to 1, not a percentage, and do not round it.",
    reference=metrics.accuracy,
    cases=cases.predictions,
    off_limits=(
        *("accuracy", "error_rate"),
        *("accuracy_score", "zero_one_loss", "hamming_loss", "classification_report"),
    ),
    mistakes=(
        Mistake(
            "missing brackets",
            [
                of_matrix(lambda m: m.tp + m.tn / m.total),
                of_matrix(lambda m: m.tn + m.tp / m.total),
                of_matrix(lambda m: (m.tp + m.tn) / m.tp + m.fp + m.fn + m.tn),
                of_matrix(lambda m: m.tp + m.tn / m.tp + m.fp + m.fn + m.tn),
            ],
            "Python divides before it adds. Put brackets around the whole numerator and "
            "around the whole denominator.",
        ),
        Mistake(
            "the classes averaged",
            of_matrix(lambda m: (m.tp / m.positives + m.tn / m.negatives) / 2),
            "You scored each class and averaged the two. That is *balanced* accuracy (lesson 6). "
            "Plain accuracy counts every record once.",
        ),
        Mistake(
            "totals compared, not records",
            of_matrix(lambda m: 1 - abs(m.flagged - m.positives) / m.total),
            "In the totals, a false alarm and a miss cancel out. Compare record by record.",
        ),
        Mistake(
            "a label used as a position",
            lambda y_true, y_pred: np.mean(y_true[y_true] == y_pred[y_true]),
            "`for i in y_true` gives the labels, 0 or 1. For positions, use `range(len(y_true))`.",
        ),
        Mistake(
            "the last record is skipped",
            lambda y_true, y_pred: np.sum(y_true[:-1] == y_pred[:-1]) / len(y_true),
            "Your last record never counts as right. `range(n)` already stops at `n - 1`.",
        ),
        Mistake(
            "the first record is skipped",
            lambda y_true, y_pred: np.sum(y_true[1:] == y_pred[1:]) / len(y_true),
            "Your first record never counts as right. Python counts from 0.",
        ),
        Mistake(
            "the total is one too few",
            of_matrix(lambda m: (m.tp + m.tn) / (m.total - 1)),
            "Divide by the number of records exactly: `len(y_true)`.",
        ),
        *ratio_mistakes(ConfusionMatrix.accuracy),
    ),
    hints=(
        "A prediction is right when it equals the actual label, whether both are 1 or both are 0.",
        "`y_true == y_pred` is True for each right prediction. Count them, then divide by all.",
    ),
)

line_accuracy = Calculate(
    "line_accuracy",
    title="Accuracy on the production line",
    prompt="A camera on a production line rejects the parts that it takes for cracked. Below is "
    "one made-up shift of its work. What is its accuracy? Give a share, to at least three decimal "
    "places, or leave the arithmetic to Python.",
    meanings={
        "parts": "parts inspected in all",
        "cracked": "parts that really are cracked",
        "missed": "cracked parts that the camera passed",
        "wrongly_rejected": "good parts that the camera rejected",
    },
    given={"parts": 800, "cracked": 40, "missed": 14, "wrongly_rejected": 30},
    draw=lambda random: {
        "parts": 50 * random.integers(10, 24),
        "cracked": random.integers(30, 70),
        "missed": random.integers(6, 25),
        "wrongly_rejected": random.integers(20, 60),
    },
    answer=lambda g: 1 - (g.missed + g.wrongly_rejected) / g.parts,
    explanation="Now compare it with a camera that is switched off and passes every part.",
    mistakes=(
        Mistake(
            "the error rate instead of accuracy",
            lambda g: (g.missed + g.wrongly_rejected) / g.parts,
            "That is the share that the camera got wrong. Accuracy is the share it got right.",
        ),
        Mistake(
            "false positives left out",
            lambda g: 1 - g.missed / g.parts,
            "You counted the missed cracks as errors. Rejecting a good part is an error too.",
        ),
        Mistake(
            "false negatives left out",
            lambda g: 1 - g.wrongly_rejected / g.parts,
            "You counted the rejected good parts as errors. A missed crack is an error too.",
        ),
        Mistake(
            "only the positives scored",
            lambda g: 1 - g.missed / g.cracked,
            "That is the share of the *cracked* parts it got right. Accuracy is over all parts.",
        ),
    ),
    hints=(
        "The camera can be wrong in two ways. How many errors did it make in all?",
        "Every part that is not an error is right. Divide those by `parts`.",
    ),
)


accurate_but_useless = Construct(
    "accurate_but_useless",
    title="Accurate but useless",
    prompt="At an airport, threats are very rare. A threat is positive. Invent the counts of a "
    "bag scanner that meets **at least 10 threats**, catches **none of them**, and still has an "
    "**accuracy of 99% or more**.",
    fields=values.COUNTS,
    conditions=(
        Condition(
            "too few threats", lambda e: e.tp + e.fn >= 10, "It needs at least 10 threats: TP + FN."
        ),
        Condition("it catches a threat", lambda e: e.tp == 0, "This scanner should catch none."),
        Condition(
            "accuracy is too low",
            lambda e: as_matrix(e).accuracy >= 0.99,
            "Which cell can grow, and raise accuracy, without a single threat being caught?",
        ),
    ),
    describe=lambda e: (
        f"Your scanner catches {e.tp:,} of {e.tp + e.fn:,} threats, "
        f"with an accuracy of {values.told_apart(100 * as_matrix(e).accuracy, 99, 2)}%."
    ),
    explanation="When positives are rare, the true negatives drown out everything else.",
    hints=(
        "If it catches none of 10 threats, two of the four counts are settled.",
        "Let it raise no false alarms either. How many harmless bags make 10 errors 1% of all?",
    ),
)

which_filter = Written(
    "which_filter",
    title="Which filter?",
    prompt="You must install one of two spam filters, which were tested on the same 4,601 emails. "
    "Spam is positive.\n\n"
    "| Bins any email with | TP | FP | FN | TN |\n"
    "|:--|--:|--:|--:|--:|\n"
    "| an exclamation mark | 1,511 | 747 | 302 | 2,041 |\n"
    '| the word "free" | 989 | 252 | 824 | 2,536 |\n\n'
    "Binned mail is deleted, and nobody sees it again. Which do you choose, and why? Would you "
    "choose differently if you were screening bags for weapons at an airport? Write three to five "
    "sentences.",
    rubric=(
        (
            "Says what a false positive and a false negative are for the email user, and which is "
            "worse",
            1,
        ),
        ("Supports the choice with counts from both matrices, not with accuracy", 1),
        ("Says how the balance between the two errors changes at the airport, and why", 1),
    ),
)

five_mistakes = Guess(
    ("Yes, exactly 5", "No, it may have made fewer", "No, it may have made more"),
    answer="No, it may have made more",
    why="It made 15, because in the totals a wrong flag and a missed spam cancel out.",
)
