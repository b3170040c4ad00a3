"""The numbers in lesson 4's prose."""

import cmlearn as cm
from tests.lessons.notebooks import assert_prose_says

emails = cm.datasets.spam()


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
