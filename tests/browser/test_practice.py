"""Practice in real JupyterLab, by keys and by taps. A twin in this process has the answers."""

from contextlib import contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from cmlearn.tutor.questions import CodeQuestion, NumberQuestion
from cmlearn.tutor.rounds import FinalTest
from tests.browser.lab import PATIENCE
from tests.tutor.practising import letter, mended, question_of

pytestmark = pytest.mark.slow
expect.set_options(timeout=PATIENCE * 1000)
PHONE = {"width": 390, "height": 800, "has_touch": True, "is_mobile": True}


@contextmanager
def running(lab, browser, source, **device):
    lab.write("practice.ipynb", f"import cmlearn as cm\n{source}")
    with lab.open(browser, "practice.ipynb", **device) as notebook:
        notebook.run_all()
        yield notebook, notebook.page.locator(".cm-round")


def on(family):
    """Source for a round whose every problem is the family's first."""
    return (
        "from cmlearn.tutor import questions, rounds\n"
        f"rounds.Round._next = lambda _: questions.ask({family!r}, cm.problem({family!r}))\n"
        "cm.practice(count=2)"
    )


def test_a_round_by_keys_alone(lab, browser):
    question = question_of(NumberQuestion)
    with running(lab, browser, on(question.family)) as (notebook, round_):
        keys = notebook.page.keyboard
        round_.get_by_role("textbox").click()
        for typed, shown in [
            ("abc", "Type a number"),
            (question.choices[letter(question, right=False)].words, "Not yet"),
            (question.choices[letter(question)].words, "Right."),
        ]:
            keys.type(typed)
            keys.press("Enter")
            expect(round_).to_contain_text(shown)
        keys.press("Enter")
        expect(round_).to_contain_text("2 of 2")
        round_.get_by_role("button", name="Show options").press("Enter")
        keys.press(letter(question))
        expect(round_).to_contain_text("Right.")
        keys.press("n")
        expect(round_).to_contain_text("1 of 2 right at the first try")
        assert notebook.cells.count() <= 2, "A key reached the notebook"


def test_code_is_mended_in_the_round(lab, browser):
    question = question_of(CodeQuestion)
    with running(lab, browser, on(question.family)) as (notebook, round_):
        round_.get_by_role("textbox").press("Shift+Enter")
        expect(round_).to_contain_text("The bug is still there")
        round_.get_by_role("textbox").fill(mended(question))
        notebook.page.keyboard.press("Shift+Enter")
        expect(round_).to_contain_text("Right.")


def test_the_final_test_by_taps_on_a_dark_phone(lab, browser, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    twin = FinalTest(seed=1)
    with running(lab, browser, "cm.final_test(seed=1)", **PHONE) as (notebook, round_):
        notebook.use_theme("Dark")
        notebook.page.evaluate("jupyterapp.shell.collapseLeft()")
        right = 0
        while not twin.is_finished:
            expect(round_).to_contain_text(f"Final test: {len(twin.turns)} of")
            assert round_.evaluate("round => round.scrollWidth <= round.clientWidth")
            assert round_.locator("img").evaluate_all("all => all.every(i => i.naturalWidth)")
            notebook.page.wait_for_timeout(500)  # Any sooner, a tap could be half of a double tap.
            question = twin.turn.question
            if question.choices:
                right += 1
                round_.locator(f'[data-action="pick"][data-value="{letter(question)}"]').tap()
            else:
                round_.get_by_role("button", name="I do not know").tap()
            twin.go_on()
        expect(round_).to_contain_text(f"{right} of {twin.count} right")
        round_.locator("summary").first.tap()
        found = Axe().run(notebook.page, context=".cm-round")
        assert found.violations_count == 0, found.generate_report()
