"""Practice on a built site, under Pyodide."""

import pytest
from playwright.sync_api import expect

from cmlearn.cli import main
from cmlearn.syllabus import LESSONS
from cmlearn.workspace.layout import WELCOME
from tests.browser.chromium import chromium
from tests.browser.lab import PATIENCE
from tests.website.visiting import Visit, serving, visiting

expect.set_options(timeout=PATIENCE * 1000)


@pytest.mark.slow
def test_two_tabs_practise_and_the_map_shows_both_on_the_next_visit(tmp_path):
    assert main(["site", str(tmp_path / "course")]) == 0
    with serving(tmp_path / "course") as url, chromium() as browser, visiting(browser, url) as one:
        tabs = {}
        for number in (1, 2):  # A tab that loads behind another has no current notebook.
            tab = tabs[number] = Visit(one.page.context, url) if tabs else one
            tab.arrive(LESSONS[number - 1].notebook)
            tab.add_and_run(f"import cmlearn as cm\ncm.practice({number}, seed=0)")
        for _ in range(3):
            for button in ("Show solution", "Next"):
                for tab in tabs.values():
                    tab.widgets.get_by_role("button", name=button).click()
        for tab in tabs.values():
            expect(tab.widgets).to_contain_text("4 of 10")
            tab.add_and_run("pass")  # An answer is shown first, and saved a moment later.
        tabs[2].page.close()
        one.page.reload()
        one.page.wait_for_function("window.jupyterapp?.restored.then(() => true)")
        one.command("docmanager:open", path=WELCOME)
        expect(one.front.get_by_text("exercises solved")).to_contain_text("6 shaky")
        assert one.elsewhere() == []
