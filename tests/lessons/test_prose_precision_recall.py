"""The numbers in lesson 2's prose."""

import cmlearn as cm
from tests.lessons.notebooks import assert_prose_says

emails = cm.datasets.spam()


def test_precision_and_recall():
    low, middle, high = (cm.confusion_at(emails.y_true, emails.scores, t) for t in (0.1, 0.5, 0.9))
    assert_prose_says(
        "02-precision-recall",
        f"promises {cm.ConfusionMatrix(tp=0, fp=0, fn=20, tn=9980).accuracy:.1%} accuracy",
        f"The precision, {low.prevalence:.2f},",
        f"saves {middle.fp - high.fp} wanted emails and lets through {high.fn - middle.fn} more",
        f"precision {high.precision:.2f} and recall {high.recall:.2f}: it lets {high.fn} spam",
        f"shreds {high.fp} wanted",
        f"recall {low.recall:.2f} and precision {low.precision:.2f}: only {low.fn} spam",
        f"price of {low.fp} wanted",
    )
