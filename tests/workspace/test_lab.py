"""`cmlearn start`, in a real browser."""

import json
import os
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import chromium
from tests.browser.lab import PATIENCE
from tests.workspace.two_tabs import save, type_at_the_end, type_in_both

expect.set_options(timeout=PATIENCE * 1000)
CHECKS = '\ncm.check("name_the_outcome", "b"); cm.check("line_accuracy", 0.5)'


@pytest.fixture
def address(folder, tmp_path):
    """Start the course for a user whose own `python3` kernel belongs to another environment."""
    stranger = tmp_path / "data/kernels/python3/kernel.json"
    stranger.parent.mkdir(parents=True)
    stranger.write_text(json.dumps({"argv": ["no-such-python"], "display_name": "Other"}))
    (tmp_path / "jupyter_server_config.py").write_text("c.LabApp.open_browser = False")
    environment = {
        **os.environ,
        "JUPYTER_CONFIG_DIR": str(tmp_path),
        "JUPYTER_DATA_DIR": str(tmp_path / "data"),
        "JUPYTER_PREFER_ENV_PATH": "0",
        "JUPYTER_PORT": "0",
    }
    command = [sys.executable, "-m", "cmlearn", "start", folder]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, env=environment, text=True, **pipes) as server:
        try:
            yield next(line.strip() for line in server.stdout if "token=" in line)
        finally:
            server.terminate()


def test_the_course_opens_on_a_working_welcome_page(address):
    with chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(PATIENCE * 1000)
        page.goto(address)
        lesson = page.get_by_role("link", name="1. The confusion matrix")
        lesson.wait_for()

        page.get_by_text("Python 3 (ipykernel) | Idle").wait_for()
        page.locator(".jp-CodeCell .cm-content.cm-lineWrapping").first.click()
        page.keyboard.press("Shift+Enter")
        page.locator(".jp-OutputPrompt", has_text="[1]").wait_for()

        lesson.click()
        page.get_by_role("tab", name="01-confusion-matrix.ipynb").wait_for()
        expect(page.get_by_role("menuitem", name="Kernel")).to_have_count(1)
        expect(page.get_by_role("menuitem", name="Nbgrader")).to_have_count(0)
        expect(page.get_by_text("Jupyter news")).to_have_count(0)


@pytest.mark.slow
def test_the_map_is_current_on_coming_back_and_a_failed_check_is_calm(address):
    with chromium() as browser, browser.new_context() as context:
        context.set_default_timeout(PATIENCE * 1000)
        page = open_first_lesson(context, address)
        type_at_the_end(page, "really spam", CHECKS)
        page.keyboard.press("ControlOrMeta+Enter")
        page.get_by_role("button", name="Hint 1 of").click()
        expect(page.get_by_role("button", name="Hint 2 of")).to_be_visible()
        expect(page.get_by_text("Stuck? Run")).to_be_attached()
        expect(page.get_by_text("Stuck? Run")).to_be_hidden()
        page.get_by_role("tab", name="00-welcome.ipynb").click()
        expect(page.get_by_role("row", name="1. The confusion matrix")).to_contain_text("1 of")


def test_a_file_above_jupyters_usual_limit_can_be_explored(address, tmp_path):
    big = tmp_path / "big.csv"
    big.write_text("label,score\n" + "1,0.87654321\n0,0.12345678\n" * 500_000)
    assert big.stat().st_size > 10 * 2**20
    with chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(PATIENCE * 1000)
        page.goto(address)
        page.get_by_text("Python 3 (ipykernel) | Idle").wait_for()
        page.locator(".jp-CodeCell .cm-content").first.fill(
            "import cmlearn; cmlearn.explore_file()"
        )
        page.keyboard.press("Shift+Enter")
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Open a file").click()
        chooser.value.set_files(big)
        page.get_by_text("big.csv: 1,000,000 records.").wait_for()


def open_first_lesson(context, address):
    page = context.new_page()
    page.goto(address)
    page.get_by_role("link", name="1. The confusion matrix").first.click()
    page.get_by_role("heading", name="1. The confusion matrix").wait_for()
    page.get_by_text("Python 3 (ipykernel) | Idle").wait_for()
    return page


def test_a_lesson_goes_on_from_the_middle_and_in_two_tabs(address, folder):
    with chromium() as browser, browser.new_context() as context:
        context.set_default_timeout(PATIENCE * 1000)
        older = open_first_lesson(context, address)
        type_at_the_end(older, "really spam", "\ncm.f1(example.y_true, example.y_pred)")
        older.keyboard.press("ControlOrMeta+Enter")
        older.locator(".jp-OutputArea", has_text="0.769").wait_for()
        save(older)
        typed = type_in_both(older, open_first_lesson(context, address))
    saved = (folder / "01-confusion-matrix.ipynb").read_text(encoding="utf-8")
    assert [words for words in typed if words not in saved] == []
