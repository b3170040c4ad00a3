"""The numbers in lesson 7's prose."""

import numpy as np

import cmlearn as cm
from cmlearn.widgets.costs import SPAM_COSTS, _tunings
from tests.lessons.notebooks import assert_prose_says, variables_of

LESSON = "07-costs"


def test_the_worked_examples():
    filtered = cm.ConfusionMatrix(tp=25, fp=10, fn=5, tn=10)
    unfiltered = cm.ConfusionMatrix(tp=0, fp=0, fn=30, tn=20)
    textbook = cm.datasets.fawcett()
    fpr, tpr, corners = cm.roc_hull(textbook.y_true, textbook.scores)
    found, alarms = 10 * np.diff(tpr), 10 * np.diff(fpr)
    assert round(SPAM_COSTS.of(filtered) / SPAM_COSTS.of(unfiltered)) == 3
    assert (corners[3], *found[2:4].round(), *alarms[2:4].round()) == (0.38, 3, 2, 4, 4)
    assert_prose_says(
        LESSON,
        f"a lost email costs {SPAM_COSTS.fp_cost} and a delivered spam {SPAM_COSTS.fn_cost}",
        f"30 / 50 = {SPAM_COSTS.of(unfiltered)}",
        f"At a score of {cm.cost_threshold(**SPAM_COSTS._asdict())} the two choices break even",
        f"marked {corners[1]} to the one marked {corners[2]}, "
        f"you save {found[1]:.0f} misses and add {alarms[1]:.0f} false alarm",
    )


def test_the_biopsies():
    biopsies = cm.datasets.biopsies()
    equal, wary = (
        cm.best_threshold(biopsies.y_true, biopsies.radius, fn_cost=cost).matrix for cost in (1, 10)
    )
    assert cm.youden_threshold(biopsies.y_true, biopsies.radius).matrix == equal
    assert_prose_says(
        LESSON,
        f"it misses {equal.fn} cancers",
        f"the clinic misses {wary.fn}, and accepts {wary.fp} false alarms",
        f"With {equal.positives} cancers and {equal.negatives} benign lumps",
        f"a missed cancer at {equal.negatives / equal.positives:.1f} false alarms",
        f"the first {len(biopsies) // 2} biopsies",
    )


def test_the_emails():
    emails = cm.datasets.spam()
    records = emails.y_true, emails.scores
    usual, formula = (SPAM_COSTS.of(cm.confusion_at(*records, cut)) for cut in (0.5, 0.9))
    assert 1 < usual / np.mean(emails.y_true) < 1.05
    assert_prose_says(
        LESSON,
        f"At 0.5 the filter costs {usual:.3f}",
        f"At 0.9 it costs {formula:.3f}, close to the "
        f"{SPAM_COSTS.of(SPAM_COSTS.cheapest(*records).matrix):.3f}",
        f"catch {cm.recall_at_precision(*records, 0.95).matrix.recall:.0%} of the spam, "
        f"and the second {cm.recall_at_fpr(*records, 0.01).matrix.recall:.0%}",
    )


def test_the_optimism():
    emails = cm.datasets.spam()
    validation, test = zip(
        *(np.split(c, [2300]) for c in (emails.y_true, emails.scores)), strict=True
    )
    honest = SPAM_COSTS.of(cm.confusion_at(*test, SPAM_COSTS.cheapest(*validation).threshold))
    peeking = SPAM_COSTS.of(SPAM_COSTS.cheapest(*test).matrix)
    promised, delivered = np.mean([(t.promised, t.delivered) for t in _tunings(50)], axis=0)
    assert_prose_says(
        LESSON,
        f"promises {promised:.3f} on average and delivers {delivered:.3f}",
        f"The honest figure is {honest:.3f}",
        f"reports {peeking:.3f}, about {1 - peeking / honest:.0%} less",
    )


def test_the_best_f2_is_not_the_cheapest():
    cell = variables_of(LESSON, "best-f2-and-cheapest")
    best, bill = max(cell.matrices, key=cell.f2), cell.bill
    cheapest = cm.best_threshold(cell.snails.y_true, cell.snails.scores, fn_cost=4).matrix
    assert (bill(best), bill(cheapest)) == (196, 162)
    assert np.isclose(best.fbeta(2), 5 / (5 + bill(best) / best.tp))
    saved = cheapest.fn - best.fn
    assert_prose_says(
        LESSON,
        "a bill of 196, and the cheapest threshold only 162",
        " beats ".join(f"{bill(m)} / {m.tp} = {bill(m) / m.tp:.1f}" for m in (best, cheapest)),
        f"{best.fp - cheapest.fp} more false alarms to save {saved} misses, "
        f"which are worth only {4 * saved}",
    )
