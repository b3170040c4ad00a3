"""Each fault, and the code that shows it. A debrief gets its numbers by running that code."""

from collections.abc import Callable
from functools import cache
from textwrap import dedent
from types import CodeType, SimpleNamespace
from typing import NamedTuple

import numpy as np

import cmlearn
from cmlearn.exercises.misconceptions import Passage
from cmlearn.tutor.mystery.dossier import Dossier

# Bounds on a fault's `alarm`. A case is redrawn until one is plain and the others are quiet.
QUIET, PLAIN = 1.5, 4


class Fault(NamedTuple):
    meaning: str
    cause: str
    code: str
    reading: str  # A template of the code's variables, true whether the fault is there or not.
    alarm: Callable[[SimpleNamespace], float]  # From those variables, in standard errors.
    passage: Passage
    sound: str = "sound = case.test"  # The records to decide on.


def run(code: str, case: Dossier) -> SimpleNamespace:
    """The variables that the code leaves."""
    variables = {"np": np, "cm": cmlearn, "case": case, "print": lambda *_: None}
    exec(_compiled(code), variables)
    return SimpleNamespace(**variables)


@cache
def _compiled(code: str) -> CodeType:
    return compile(dedent(code), "<debrief>", "exec")


def _errors_apart(a: float, b: float, records: float) -> float:
    """The gap between two shares, in standard errors of a share near both."""
    middle = np.clip((a + b) / 2, 1 / (records + 2), 1 - 1 / (records + 2))
    return float(abs(a - b) / np.sqrt(middle * (1 - middle) / records))


_QUESTION_THE_DATA = Passage(12, "Step 1: question the data", "")

FAULTS = {
    "leak": Fault(
        "The model was trained on some of the test records",
        "The model had been trained on part of the test set, and it remembers those records. "
        "All of the client's will be new to it, so only the unseen ones count.",
        """
        seen = np.isin(case.test.ids, case.training_ids)
        count = seen.sum()
        print("seen in training:", count)
        """,
        "{count:,} of the test records are in the training list.",
        lambda v: v.count,
        _QUESTION_THE_DATA,
        "sound = case.test[~seen]",
    ),
    "duplicates": Fault(
        "Some test records are counted more than once",
        "Records that the model gets right were copied into the test set again. A copy is no new "
        "evidence: these lift the figures and narrow the intervals. Count each record once.",
        """
        ids, first = np.unique(case.test.ids, return_index=True)
        rows, different = len(case.test), len(ids)
        print(rows, "rows;", different, "records")
        """,
        "The test set's {rows:,} rows hold {different:,} different records.",
        lambda v: v.rows - v.different,
        _QUESTION_THE_DATA,
        "sound = case.test[first]",
    ),
    "tuned on test": Fault(
        "The threshold was chosen on the test set",
        "The supplier chose the threshold on the test set, and said otherwise. That flatters a "
        "result: a little on a set this large, and a lot on a small one. The validation set "
        "played no part in the choice, so it is the fair test here.",
        """
        on_validation, on_test = [
            cm.best_threshold(part.y_true, part.scores, fn_cost=case.fn_cost).threshold
            for part in (case.validation, case.test)
        ]
        print("the supplier's threshold:", case.threshold)
        print("cheapest on validation:", on_validation)
        print("cheapest on test:", on_test)
        """,
        "The supplier's threshold is {case.threshold}. The cheapest is {on_validation} on the "
        "validation set, and {on_test} on the test set.",
        lambda v: np.inf if v.on_test == v.case.threshold else 0,
        Passage(7, "Where the cheapest threshold misleads", ""),
        "sound = case.validation",
    ),
    "shifted prevalence": Fault(
        "Positives are rarer or commoner in the client's records",
        "Positives are much rarer for the client than for the supplier. Recall and specificity "
        "carry over, but precision falls, and the scores will be too high.",
        """
        tested = case.test.y_true.mean()
        surveyed = case.survey.mean()
        ends = cm.wilson_interval(case.survey.sum(), len(case.survey))
        print(f"test {tested:.3f}, survey {surveyed:.3f}", np.round(ends, 3))
        """,
        "Positives are {tested:.1%} of the test set, and {surveyed:.1%} of the survey "
        "({ends.low:.1%} to {ends.high:.1%}).",
        lambda v: _errors_apart(v.tested, v.surveyed, len(v.case.survey)),
        Passage(3, "Bayes' rule", ""),
    ),
    "miscalibration": Fault(
        "The scores are not true probabilities",
        "The scores promise too much. Their order is sound and the threshold was found by search, "
        "so the flags are unharmed. It matters only if somebody reads a score as a chance.",
        """
        high = case.validation[case.validation.scores >= 0.5]
        promised, found = high.scores.mean(), high.y_true.mean()
        ends = cm.wilson_interval(high.y_true.sum(), len(high))
        print(f"promised {promised:.2f}, found {found:.2f}", np.round(ends, 2))
        """,
        "Validation records that score 0.5 or more are given a chance of {promised:.0%} on "
        "average, and {found:.0%} of them are positive ({ends.low:.0%} to {ends.high:.0%}).",
        lambda v: _errors_apart(v.promised, v.found, len(v.high)),
        Passage(8, "The reliability diagram", ""),
    ),
    "failing group": Fault(
        "The model does far worse on one group",
        "The model hardly works on one group, which is too small to spoil the total.",
        """
        flagged = case.test.scores >= case.threshold
        by_group = cm.group_matrices(case.test.y_true, flagged, case.test.groups)
        recalls = {name: m.recall for name, m in by_group.items() if m.positives}
        name = min(recalls, key=recalls.get)
        lowest, overall = by_group[name], sum(by_group.values())
        print("lowest recall:", name, round(lowest.recall, 2))
        """,
        "Recall is {overall.recall:.0%} in all, and lowest for *{name}*: {lowest.tp:,} of "
        "{lowest.positives:,}, or {lowest.recall:.0%}.",
        lambda v: _errors_apart(v.lowest.recall, v.overall.recall, v.lowest.positives),
        Passage(12, "Step 5: whom does it let down?", ""),
    ),
    "too few positives": Fault(
        "The test has too few positives to support the claim",
        "The test set is large, but recall rests on its positives alone, and those are a handful. "
        "The model may be good. This test cannot say.",
        """
        m = cm.confusion_at(case.test.y_true, case.test.scores, case.threshold)
        ends = cm.wilson_interval(m.tp, m.positives)
        print("positives:", m.positives)
        """,
        "The test set has {m.positives:,} positives, which puts recall between {ends.low:.0%} "
        "and {ends.high:.0%}.",
        lambda v: 50 / v.m.positives,
        Passage(10, "How large a test set?", ""),
    ),
    "flipped labels": Fault(
        "Many of the test labels are wrong",
        "Whoever labelled the test set could see the model's answers, and often went along with "
        "them. So many of its mistakes were marked as right. Use your expert's labels.",
        """
        label_of = dict(zip(case.test.ids, case.test.y_true))
        disputed = case.expert.y_true != [label_of[each] for each in case.expert.ids]
        flagged = case.expert.scores >= case.threshold
        count = disputed.sum()
        flattering = (disputed & (flagged != case.expert.y_true)).sum()
        print(count, "disputed;", flattering, "favour the model")
        """,
        "Your expert disputes {count:,} of the labels, and in {flattering:,} of those the "
        "supplier's label sides with the model. Careful people differ over a few.",
        lambda v: v.count / 4,
        _QUESTION_THE_DATA,
        "sound = case.expert",
    ),
}

_MEASURE = """
m = cm.confusion_at(sound.y_true, sound.scores, case.threshold)
recall = cm.wilson_interval(m.tp, m.positives)
{precision}
y_pred = sound.scores >= case.threshold
groups = cm.group_matrices(sound.y_true, y_pred, sound.groups)
measured = [g for g in groups.values() if g.positives]
worst = min(measured, key=lambda g: g.recall)
weakest = cm.wilson_interval(worst.tp, worst.positives)
print("recall:", np.round(recall, 2))
print("precision:", np.round(precision, 2))
print("worst group's recall:", np.round(weakest, 2))
"""
_PRECISION = "precision = cm.wilson_interval(m.tp, m.flagged)"
_PRECISION_AT_NEW_PREVALENCE = """\
precision = [  # Bayes' rule, at each end of the survey's interval
    m.recall * p / (m.recall * p + m.fpr * (1 - p)) for p in ends
]"""


def investigation(finding: str) -> str:
    """Code that shows the fault, if any, and then measures the model on sound evidence."""
    shifted = finding == "shifted prevalence"
    measure = _MEASURE.format(precision=_PRECISION_AT_NEW_PREVALENCE if shifted else _PRECISION)
    if finding not in FAULTS:
        return f"sound = case.test{measure}"
    return f"{dedent(FAULTS[finding].code).lstrip()}\n{FAULTS[finding].sound}{measure}"
