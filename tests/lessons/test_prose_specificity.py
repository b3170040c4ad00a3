"""The numbers in lesson 3's prose."""

import cmlearn as cm
from tests.lessons.notebooks import assert_prose_says

biopsies = cm.datasets.biopsies()


def test_specificity():
    stool = cm.ConfusionMatrix(tp=20, fp=180, fn=10, tn=1820)
    rates = {"prevalence": 0.01, "sensitivity": 0.9, "specificity": 0.91}
    town = cm.ConfusionMatrix.from_rates(**rates, total=1000)
    clinic = cm.confusion_at(biopsies.y_true, biopsies.radius, 14)
    everyone = cm.ConfusionMatrix.from_rates(
        prevalence=0.01, sensitivity=clinic.recall, specificity=clinic.specificity
    )
    assert_prose_says(
        "03-specificity",
        f"given to {stool.total:,} people",
        f"rate of {stool.fp / stool.flagged}, where the truth is {stool.fpr}",
        f"| {stool.recall:.3f} |",
        f"| {stool.precision:.3f} |",
        f"about {town.fp:.0f} people",
        f"So {town.flagged:.0f} people test positive, and {town.tp:.0f} of them",
        f"The answer is about {town.precision:.0%}",
        f"about 1 in {1 / town.precision:.0f}",
        f"0.90 / 0.09 = {town.lr_positive:.0f}",
        f"Here are {clinic.total} breast lumps",
        f"A PPV of {clinic.precision:.2f}",
        f"{clinic.prevalence:.0%} of them had cancer",
        f"It falls to {everyone.precision:.2f}",
    )
    more_sensitive = cm.ConfusionMatrix.from_rates(**{**rates, "sensitivity": 1})
    more_specific = cm.ConfusionMatrix.from_rates(**{**rates, "specificity": 0.93})
    assert more_specific.precision > more_sensitive.precision
