"""The numbers in the prose of lessons 2 to 5."""

import cmlearn as cm
from tests.lessons.notebooks import assert_prose_says

emails, biopsies, textbook = cm.datasets.spam(), cm.datasets.biopsies(), cm.datasets.fawcett()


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
        f"gives {stool.fp / stool.flagged}, where the library gave {stool.fpr}",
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


def test_f_measures():
    def ranked(beta):
        rules = ("exclamation", "dollar", "free")
        flags = {rule: getattr(emails, rule) > 0 for rule in rules}
        return sorted((cm.fbeta(emails.y_true, flags[rule], beta=beta), rule) for rule in rules)

    assert_prose_says(
        "04-f-measures",
        "the {1} rule comes first on F2, with {0:.2f}".format(*ranked(2)[-1]),
        f"score {cm.fbeta_from(emails.y_true.mean(), 1, 2):.2f} on F2",
        f"last on F0.5, with {ranked(0.5)[0][0]:.2f}",
        "the {1} rule wins, with {0:.2f}".format(*ranked(0.5)[-1]),
    )
    assert ranked(0.5)[0][1] == "exclamation"


def test_roc():
    def auc(scores):
        return f"{cm.roc_auc(biopsies.y_true, scores):.2f}"

    low, middle, high = (cm.confusion_at(biopsies.y_true, biopsies.radius, t) for t in (12, 14, 17))
    after_six = cm.confusion_at(textbook.y_true, textbook.scores, 0.54)
    assert (after_six.tp, after_six.fp) == (5, 1)
    fpr, tpr, _ = cm.roc_curve(biopsies.y_true, biopsies.fractal_dimension)
    assert (tpr > fpr).any() and (tpr < fpr).any()
    assert_prose_says(
        "05-roc",
        f"{100 * cm.roc_auc(textbook.y_true, textbook.scores):.0f} of the 100 pairs",
        f"Radius has an AUC of {auc(biopsies.radius)}, and texture {auc(biopsies.texture)}",
        f"outline, at {auc(biopsies.fractal_dimension)}",
        f"drops from {auc(biopsies.radius)} to {auc(biopsies.radius >= 15)}",
        f"{low.tn} of the {low.cleared} lumps below 12 were benign",
        f"{high.tp} of the {high.flagged} at 17 or more",
        f"only {low.fn} cancers home",
        f"TPR is {low.recall:.2f} and FPR is {low.fpr:.2f}. That sends {low.fp} patients",
        f"against {middle.fn} at a cut of 14",
    )
