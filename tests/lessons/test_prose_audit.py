"""The numbers in lesson 12's prose, and its scikit-learn code."""

import re
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import cmlearn as cm
from cmlearn.metrics import share_interval
from cmlearn.syllabus import LESSONS
from cmlearn.widgets.groups import CLOSE, gaps
from tests.lessons.notebooks import assert_prose_says, master

LESSON = LESSONS[11]


@pytest.fixture(scope="module")
def audit():
    """The lesson's variables, once its cells have run."""
    names = {}
    for cell in master(LESSON).cells:
        if cell.cell_type == "code" and not re.search(r"cm\.(check|progress)\(", cell.source):
            exec(cell.source, names)
    return SimpleNamespace(**names)


def test_the_leak(audit):
    a_seen, a_unseen = audit.auc_seen_and_unseen(audit.labels, audit.scores_a, audit.seen)
    b_seen, b_unseen = audit.auc_seen_and_unseen(audit.labels, audit.scores_b, audit.seen)
    assert b_unseen < a_seen <= a_unseen < 0.99 < b_seen
    assert a_unseen - a_seen < 0.02
    assert audit.claim.p_value < 1e-9
    assert not audit.people.in_training_a.any()
    leaked = audit.people.in_training_b.sum()
    assert_prose_says(
        LESSON.name,
        f"B is ahead, {audit.claim.auc_b:.3f} to {audit.claim.auc_a:.3f}",
        f"B had already met {leaked:,} of them",
        f"trained on {leaked:,} of the {len(audit.people):,} people",
        "A leads by {:.2f} to {:.2f}".format(*audit.fair.interval),
    )


def test_the_threshold(audit):
    models = {"A": audit.a_clean, "B": audit.b_clean}
    a, b = (cm.calibration_curve(audit.labels_clean, s, n_bins=5) for s in models.values())
    assert np.abs(a.prob_pred - a.prob_true).max() < 0.03
    assert (b.prob_pred - b.prob_true)[2:].min() > 0.03
    tried = {
        (name, threshold): cm.confusion_at(audit.labels_clean, models[name], threshold)
        for name, threshold in product(models, (0.25, 0.5))
    }
    cheapest = min(tried, key=lambda key: audit.cost(tried[key]))
    most_accurate = max(tried, key=lambda key: tried[key].accuracy)
    assert_prose_says(
        LESSON.name,
        f"20 / (20 + 60) = {cm.cost_threshold(fp_cost=20, fn_cost=60)}",
        "{} at {} is cheapest, at {:.2f}".format(*cheapest, audit.cost(tried[cheapest])),
        "picked {} at {}, which costs {:.2f}".format(
            *most_accurate, audit.cost(tried[most_accurate])
        ),
    )


def test_the_result(audit):
    m, ends = audit.result, f"plausibly {audit.low:.2f} to {audit.high:.2f}"
    invite_nobody = audit.cost(cm.confusion_at(audit.y_true, audit.scores, 2))
    assert round(invite_nobody / audit.cost(m)) == 3
    assert invite_nobody < audit.cost(cm.confusion_at(audit.y_true, audit.scores, 0))
    assert_prose_says(
        LESSON.name,
        f"invites {m.recall:.0%} of those who qualify, and {m.precision:.0%} of its invitations",
        f"cost {audit.cost(m):.2f} dollars a person, {ends}",
        f"The cheaper costs about {invite_nobody:.0f} dollars",
        f"On {m.total:,} people",
        f"cost {audit.cost(m):.2f} dollars a person ({ends}), against about {invite_nobody:.0f}",
    )


def test_the_groups(audit):
    women, men = audit.by_sex["Female"], audit.by_sex["Male"]
    low, high = cm.wilson_interval(women.fn, women.positives)
    assert low < men.fnr < high
    assert men.flagged_share - women.flagged_share > men.fpr - women.fpr > women.fnr - men.fnr
    by_race = cm.group_matrices(audit.y_true, audit.y_pred, audit.people.race[audit.test])
    assert (by_race["Other"].fn, by_race["Other"].positives) == (1, 2)
    assert np.round(share_interval(1, 2), 2).tolist() == [0.01, 0.99]
    assert round(by_race["Other"].fnr / by_race["White"].fnr) == 3
    white, black = by_race["White"], by_race["Black"]
    assert (
        cm.wilson_interval(black.fp, black.negatives).high
        < cm.wilson_interval(white.fp, white.negatives).low
    )
    assert sum(not m.positives for m in by_race.values()) == 1
    assert_prose_says(
        LESSON.name,
        f"{men.fpr:.1%} of men are invited and {women.fpr:.1%} of women",
        f"{men.fpr:.1%} of men are invited in vain and {women.fpr:.1%} of women",
        f"it misses {women.fnr:.0%} of women and {men.fnr:.0%} of men",
        f"{white.fpr:.1%} of White people are invited and {black.fpr:.1%} of Black people",
        f"only {women.positives} women",
        f"at all: {women.flagged_share:.1%} of women and {men.flagged_share:.1%} of men",
        f"It invites {women.flagged_share:.1%} of women and {men.flagged_share:.1%} of men",
        f"{women.prevalence:.0%} of these women qualify and {men.prevalence:.0%} of the men",
        f"would invite {women.prevalence:.0%} of these women and {men.prevalence:.0%} of the men",
        f"{white.flagged_share:.0%} of White people and {black.flagged_share:.1%} of Black people",
        *(f"Precision is {m.precision:.0%} for both" for m in (women, men)),
        f"about {round(women.prevalence, 1):.0%} of women qualify and {men.prevalence:.0%} of men",
    )


def test_two_gaps_can_be_closed_but_never_three(audit):
    sex = audit.people.sex[audit.half][~audit.seen]
    women, men = (
        cm.threshold_counts(audit.labels_clean[sex == name], audit.a_clean[sex == name])
        for name in ("Female", "Male")
    )

    def allowed(counts):
        return [m for step in range(101) if (m := counts.at(step / 100)).fnr < 0.4]

    def closed(pair):
        return sum(gap <= CLOSE for gap in gaps(dict(enumerate(pair))).values())

    assert max(map(closed, product(allowed(women), allowed(men)))) == 2
    assert closed([women.at(0.04), men.at(0.18)]) == 2
    assert_prose_says(LESSON.name, "rates below 40%", "0.04 for women and 0.18 for men")


def test_scikit_learn_gives_the_same_numbers(audit):
    prose = "\n".join(cell.source for cell in master(LESSON).cells)
    (code,) = re.findall(r"```python\n(.*?)```", prose, re.DOTALL)
    theirs = {}
    exec(code, dict(vars(audit)), theirs)
    del theirs["binomtest"], theirs["metrics"], theirs["women"]

    m = audit.result
    of_matrix = ("tn", "fp", "fn", "tp", "accuracy", "precision", "recall", "specificity", "f1")
    of_scores = ("roc_auc", "average_precision", "brier_score", "log_loss")
    assert theirs == pytest.approx(
        {
            **{name: getattr(m, name) for name in (*of_matrix, "mcc")},
            **{name: getattr(cm, name)(audit.y_true, audit.scores) for name in of_scores},
            **cm.wilson_interval(m.tp, m.positives)._asdict(),
            "cost_per_person": audit.cost(m),
            "recall_for_women": audit.by_sex["Female"].recall,
        }
    )
    assert roc_auc_score(audit.y_true, audit.y_pred) < theirs["roc_auc"] - 0.05
