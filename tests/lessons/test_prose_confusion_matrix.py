"""The numbers in lesson 1's prose."""

import cmlearn as cm
from tests.lessons.notebooks import assert_prose_says


def test_prose():
    example, emails = cm.datasets.fifty_records(), cm.datasets.spam()
    m = cm.confusion_matrix(example.y_true, example.y_pred)
    exclamation = cm.confusion_matrix(emails.y_true, emails.exclamation > 0)
    free = cm.confusion_matrix(emails.y_true, emails.free > 0)
    assert_prose_says(
        "01-confusion-matrix",
        f"There are {m.positives} spam emails and {m.flagged} flags",
        f"The {m.fp + m.fn} mistakes were {m.fp} false positives and {m.fn} false negatives",
        f"({m.tp} + {m.tn}) / {m.total}",
        f"an accuracy of {m.accuracy}?",
        f"{len(emails):,} emails",
        f"Both are {exclamation.accuracy:.0%} accurate",
        f"Both are {free.accuracy:.0%} accurate",
        f"one bins {exclamation.fp} wanted emails and the other {free.fp}",
        f"one lets through {exclamation.fn} spam emails and the other {free.fn}",
        f"It scores {1 - free.prevalence:.0%}",
    )
