from pathlib import Path

import pytest

import cmlearn as cm
from cmlearn.exercises.misconceptions import CATALOGUE
from cmlearn.syllabus import LESSONS
from cmlearn.tutor import journal
from cmlearn.tutor.questions import CodeQuestion, NumberQuestion
from cmlearn.tutor.rounds import Turn
from tests.tutor.practising import letter, question_of

SWAP = "precision and recall swapped"


def press(widget, action, **more):
    widget.respond([{"action": action, "page": widget.frame["page"], **more}])
    return widget.frame["html"]


def asking(kind):
    widget, question = cm.practice(), question_of(kind)
    widget.round.turns = [Turn(question, question.starter)]
    return widget


def test_a_diagnosis_leads_to_its_passage_and_its_widget():
    Path(LESSONS[1].notebook).touch()
    widget = cm.practice(mistake=SWAP, seed=0)
    page = press(widget, "pick", value=letter(widget.round.turn.question, showing=SWAP))
    assert "Not yet" in page
    assert 'href="02-precision-recall.ipynb#Two-questions"' in page
    press(widget, "explore", value=SWAP)
    assert repr(widget.outermost.children[1]) == repr(cm.widgets.metric_explorer())
    press(widget, "go_on")
    assert widget.outermost.children == (widget,)


def test_every_cure_has_a_widget_that_opens_unaided():
    for name in {entry.cure.widget for entry in CATALOGUE}:
        assert getattr(cm.widgets, name)().frame["picture"]


def test_a_late_tap_does_not_answer_the_next_question():
    widget = cm.final_test(seed=0)
    late = {"action": "give_up", "page": widget.frame["page"]}
    widget.respond([late, late])
    assert journal.JOURNAL.read_text().count("answered") == 1


@pytest.mark.parametrize("kind", [NumberQuestion, CodeQuestion])
def test_what_cannot_be_read_stays_as_text_and_costs_no_try(kind):
    widget = asking(kind)
    page = press(widget, "submit", typed='"></textarea><img src=x>')
    assert "&lt;img src=x&gt;" in page
    assert "<img src=x" not in page
    assert widget.frame["problem"]
    assert not journal.JOURNAL.exists()


def test_the_final_test_gives_no_help_until_the_end():
    widget = cm.final_test(seed=0)
    while not widget.round.is_finished:
        page = press(widget, "hint")
        assert [
            word for word in ("Hint", "Not yet", "Right.", "olution", "✗") if word in page
        ] == []
        question = widget.round.turn.question
        if question.choices:
            page = press(widget, "pick", value=letter(question, right=False))
        else:
            page = press(widget, "give_up")
    assert f"0 of {widget.round.count} right" in page
    assert page.count("<details>") == widget.round.count
    assert "Not yet" in page
