"""The results that prompts quote, so as to stand alone, are the ones that the data gives."""

import numpy as np

import cmlearn as cm
from cmlearn import exercises

EMAILS = cm.datasets.spam()


def assert_prompt_says(name, *claims):
    prompt = (exercises.find_written(name) or exercises.find(name)).prompt.replace("−", "-")
    assert [claim for claim in claims if claim not in prompt] == []


def row(*cells):
    return f"| {' | '.join(map(str, cells))} |"


def test_spam_rules():
    rules = [EMAILS.exclamation > 0, EMAILS.free > 0, EMAILS.dollar > 0, EMAILS.free >= 0]
    matrices = [cm.confusion_matrix(EMAILS.y_true, flags) for flags in rules]
    counts = (row(*(f"{n:,}" for n in (m.tp, m.fp, m.fn, m.tn))) for m in matrices[:2])
    assert_prompt_says("which_filter", *counts)
    scores = (row(*(f"{m.fbeta(beta):.2f}" for beta in (0.5, 1, 2))) for m in matrices)
    assert_prompt_says("contest_rules", *scores)


def test_thresholds():
    for cut in (0.1, 0.5, 0.9):
        m = cm.confusion_at(EMAILS.y_true, EMAILS.scores, cut)
        rates = f"{m.precision:.2f}", f"{m.recall:.2f}"
        assert_prompt_says("two_products", row(cut, *rates, m.fp, m.fn))
    lumps = cm.datasets.biopsies()
    for cut in (12, 14, 17):
        m = cm.confusion_at(lumps.y_true, lumps.radius, cut)
        assert_prompt_says("where_to_cut", row(cut, f"{m.recall:.2f}", f"{m.fpr:.3f}", m.fn, m.fp))
    textbook = cm.datasets.fawcett()
    cuts = cm.roc_hull(textbook.y_true, textbook.scores).thresholds[1:]
    corners = [cm.confusion_at(textbook.y_true, textbook.scores, cut) for cut in cuts]
    rows = row(*cuts), row(*(m.fp for m in corners)), row(*(m.fn for m in corners))
    assert_prompt_says("costs_for_a_corner", *rows)
    sure = EMAILS.y_true[EMAILS.bayes_scores >= 0.99]
    assert_prompt_says("trust_the_score", f"{len(sure):,} emails", f"{np.sum(sure == 0)} of those")


def test_digits():
    digits = cm.datasets.digits()
    table = np.asarray(cm.multiclass_matrix(digits.y_true, digits.y_pred))
    for digit in (1, 7, 8):
        column = table[:, digit]
        worst = ", ".join(f"{n} ({column[n]} times)" for n in np.argsort(-column)[1:3])
        totals = table[digit].sum(), column.sum(), column[digit]
        assert_prompt_says("reply_about_digits", row(digit, *totals, worst))


def test_comparisons():
    snails = cm.datasets.abalone()
    both = cm.compare_auc(snails.y_true, snails.scores, snails.forest_scores)
    assert_prompt_says(
        "read_the_p_value",
        f"{both.auc_a:.3f} and {both.auc_b:.3f}",
        "{:.3f} and {:.3f}".format(*both.interval),
        f"p-value of {both.p_value:.2f}",
    )
    for scores in (EMAILS.scores, EMAILS.forest_scores):
        interval = cm.wilson_interval(np.sum(((scores >= 0.5) == EMAILS.y_true)[:400]), 400)
        assert_prompt_says("reply_to_the_manager", "{:.3f} to {:.3f}".format(*interval))


def test_audit():
    people = cm.datasets.adult()
    for scores in (people.scores_a, people.scores_b):
        for seen in (True, False):
            part = (people.split == "validation") & (people.in_training_b == seen)
            auc = cm.roc_auc(people.y_true[part], scores[part])
            assert_prompt_says("explain_the_lead", f"{auc:.3f} on {'the' if seen else 'the rest'}")
    test = (people.split == "test") & ~people.in_training_b
    y_true, y_pred = people.y_true[test], people.scores_a[test] >= 0.25
    groups = {
        **cm.group_matrices(y_true, y_pred, people.race[test]),
        **cm.group_matrices(y_true, y_pred, people.sex[test]),
    }
    missed = (f"{groups[name].fn} of {groups[name].positives}" for name in ("White", "Other"))
    assert_prompt_says("the_smallest_group", *missed)
    called = {"Female": "women", "Male": "men", "Black": "Black people", "White": "White people"}
    invited = (f"{groups[name].fpr:.1%} of {words}" for name, words in called.items())
    assert_prompt_says("recommendation", f"{test.sum():,} test records", *invited)
