"""Built sites in browsers, under Pyodide. `python -m benchmarks.site` runs every master."""

import shutil
import subprocess
import sys
from base64 import b64decode
from pathlib import Path

import pytest
from playwright.sync_api import expect

from cmlearn.syllabus import LESSONS
from cmlearn.widgets.explorer import WAKE_UP
from cmlearn.workspace.layout import WELCOME
from tests.browser.chromium import chromium
from tests.browser.lab import PATIENCE
from tests.browser.pointer import miss_a_positive
from tests.website.visiting import PANEL, RIGHT_ANSWER, Visit, built, serving, shown, visiting
from tests.workspace.two_tabs import type_at_the_end, type_in_both

pytestmark = pytest.mark.slow
expect.set_options(timeout=PATIENCE * 1000)
FIRST = LESSONS[0]
RELEASE = "beeae54"  # The commit of version 0.1.0.
SHOW_THE_SOURCE = "import inspect\nprint(inspect.getsource(cm.ConfusionMatrix))"


@pytest.mark.parametrize("view", ["lab", "notebooks"])
def test_a_second_tab_an_endless_loop_and_a_reload_lose_nothing(site, view):
    with serving(site) as url, chromium() as browser, visiting(browser, url) as visit:
        visit.arrive(FIRST.notebook, view)
        second = Visit(visit.page.context, url)
        second.arrive(FIRST.notebook, view)
        typed = type_in_both(visit.page, second.page)
        second.page.close()

        # No cell above this one has been run.
        type_at_the_end(visit.page, "really spam", "\nwhile True: print(cm.__name__)")
        visit.page.keyboard.press("ControlOrMeta+Enter")
        expect(visit.front.get_by_text("choose Kernel > Restart Kernel")).to_be_visible()
        visit.page.get_by_role("menuitem", name="Kernel").click()
        visit.page.get_by_text("Restart Kernel…").click()
        visit.page.get_by_role("button", name="Confirm Kernel Restart").click()
        visit.wait_for_autosave()
        visit.page.reload()
        visit.wait_for(FIRST.notebook)
        kept = "".join(cell["source"] for cell in visit.notebook()["cells"])
        assert [words for words in [*typed, "while True"] if words not in kept] == []


def test_a_reload_leaves_a_still_picture_of_each_widget(site):
    with serving(site) as url, chromium() as browser, visiting(browser, url) as visit:
        visit.arrive(FIRST.notebook)
        visit.run_to_first_widget()
        visit.wait_for_autosave()
        visit.page.reload()
        visit.wait_for(FIRST.notebook)
        cells = visit.notebook()["cells"]
        index = next(n for n, cell in enumerate(cells) if "moving_records" in cell["source"])
        visit.page.evaluate(f"{PANEL}.content.scrollToItem({index}, 'start')")
        cell = visit.cells.filter(has_text="moving_records")
        expect(cell.get_by_text(WAKE_UP)).to_be_visible()
        expect(cell.get_by_role("img", name="25 true positives")).to_be_visible()
        assert "Loading widget" not in cell.inner_text()
        assert "Error displaying" not in cell.inner_text()


def test_a_learner_studies_from_a_link(site):
    with serving(site) as url, chromium() as browser, visiting(browser, url) as visit:
        visit.page.goto(url)
        visit.page.get_by_role("link", name="Your work and progress").click()
        visit.wait_for(WELCOME)
        visit.front.get_by_role("table").get_by_role("link", name=FIRST.title).click()
        visit.wait_for(FIRST.notebook)

        visit.run_all()
        cells = [cell for cell in visit.notebook()["cells"] if cell["cell_type"] == "code"]
        assert all(cell["execution_count"] for cell in cells), "Run All stopped at an exercise"

        visit.answer("accuracy", RIGHT_ANSWER)
        visit.run_all()
        assert "Hint 1" in shown(visit.add_and_run('cm.hint("accuracy")'))
        assert "def accuracy" in shown(visit.add_and_run('cm.solution("accuracy")'))
        assert "0.750" in shown(visit.add_and_run("cm.report([0, 0, 1, 1], [0.1, 0.4, 0.3, 0.8])"))
        assert "one page" in shown(visit.add_and_run("cm.reference()"))
        (error,) = visit.add_and_run("import json\njson.loads('')")
        assert "JSONDecodeError" in error["ename"]
        assert "self.tp" in shown(visit.add_and_run(SHOW_THE_SOURCE))
        complete = "requestComplete({code: 'cm.preci', cursor_pos: 8})"
        reply = visit.page.evaluate(f"{PANEL}.sessionContext.session.kernel.{complete}")
        assert "precision" in "".join(reply["content"]["matches"])

        visit.wait_for_autosave()
        visit.reload_hard(FIRST.notebook)
        assert RIGHT_ANSWER in [cell["source"] for cell in visit.notebook()["cells"]]
        widget = visit.run_to_first_widget()
        widget.get_by_role("slider", name="Positives flagged").press("ArrowRight")
        expect(widget.get_by_role("img")).to_contain_text("0.720")
        miss_a_positive(widget, leaving=25)
        assert "\n1 of " in shown(visit.add_and_run("cm.progress()"))
        assert "Hint 2" in shown(visit.add_and_run('cm.hint("accuracy")'))

        assert visit.faults_in_master(FIRST) == []
        assert any(request.endswith("pyodide.asm.wasm") for request in visit.requests)
        assert visit.elsewhere() == []


def test_a_lesson_is_live_on_a_phone_in_the_dark(site):
    phone = {"width": 390, "has_touch": True, "is_mobile": True, "color_scheme": "dark"}
    with serving(site) as url, chromium() as browser, visiting(browser, url, **phone) as visit:
        visit.arrive(FIRST.notebook, "notebooks")
        visit.page.context.new_page().goto(url)  # This tab keeps the service worker in use.
        visit.page.bring_to_front()
        visit.reload_hard(FIRST.notebook)
        assert FIRST.notebook in shown(visit.add_and_run("import os\nos.listdir()"))
        widget = visit.run_to_first_widget()
        assert widget.locator(".cm-widget").bounding_box()["width"] > 340
        slider = widget.get_by_role("slider", name="Positives flagged")
        slider.tap(position={"x": slider.bounding_box()["width"] - 2, "y": 20})
        expect(widget.get_by_role("img")).to_contain_text("0.800")
        miss_a_positive(widget, leaving=29, finger=True)
        expect(visit.page.locator("body")).to_have_attribute("data-jp-theme-light", "false")
        run = visit.page.locator('[data-jp-item-name="run"]').bounding_box()
        assert min(run["width"], run["height"]) >= 44
        visit.add_and_run("cm.reference()")
        expect(visit.cells.last).to_contain_text("It misleads when")
        hidden = "box => [box.scrollWidth - box.clientWidth, box.scrollHeight - box.clientHeight]"
        for box in (".jp-Cell-outputArea", ".jp-OutputArea-output"):
            assert max(visit.cells.last.locator(box).evaluate(hidden)) <= 1
        assert visit.page.evaluate("document.documentElement.scrollWidth") == 390


def test_work_stored_by_the_released_site_is_kept(tmp_path):
    root, archive = Path(__file__).parents[2], tmp_path / "released.zip"
    if subprocess.run(["git", "archive", "-o", archive, RELEASE], cwd=root).returncode:
        pytest.skip("The repository's history is needed.")
    shutil.unpack_archive(archive, released := tmp_path / "released")
    site = tmp_path / "public" / "course"
    subprocess.run([sys.executable, "-m", "cmlearn", "site", site], cwd=released, check=True)
    assert not (site / "notebooks").exists()

    with serving(site) as url, chromium() as browser, visiting(browser, url) as visit:
        visit.page.goto(url)
        visit.wait_for(WELCOME)
        visit.arrive(FIRST.notebook)
        visit.answer("accuracy", RIGHT_ANSWER)
        visit.run_all()
        visit.command("docmanager:save")
        visit.page.goto("about:blank")

        built(site)
        for view in ("lab", "notebooks"):
            visit.arrive(FIRST.notebook, view)
            assert RIGHT_ANSWER in [cell["source"] for cell in visit.notebook()["cells"]]
            assert "\n1 of " in shown(visit.add_and_run("import cmlearn\ncmlearn.progress()"))
            visit.run_to_first_widget()
            visit.wait_for_autosave()
        visit.page.goto(url)
        expect(visit.page.get_by_role("link", name="Start reading")).to_be_visible()


def test_a_lesson_runs_in_firefox(site):
    from selenium import webdriver
    from selenium.webdriver.common.actions.action_builder import ActionBuilder
    from selenium.webdriver.common.actions.pointer_input import PointerInput
    from selenium.webdriver.support.ui import WebDriverWait

    program, driver = shutil.which("firefox-esr") or shutil.which("firefox"), "geckodriver"
    if not (program and shutil.which(driver)):
        pytest.skip("Firefox and geckodriver are needed.")
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("-headless")
    service = webdriver.FirefoxService(shutil.which(driver))
    with serving(site) as url, webdriver.Firefox(options, service) as firefox:
        until, run = WebDriverWait(firefox, PATIENCE).until, firefox.execute_script
        firefox.set_script_timeout(PATIENCE)
        firefox.get(f"{url}{FIRST.name}.html")
        firefox.find_element("link text", "Open this lesson live").click()
        status = f"window.{PANEL.replace('.', '?.')}?.sessionContext?.session?.kernel?.status"
        until(lambda _: run(f"return {status}") == "idle")
        cells = f"{PANEL}.content.model.sharedModel.cells"
        run(f"{cells}.find(cell => cell.id === 'accuracy').setSource(arguments[0])", RIGHT_ANSWER)
        run("return jupyterapp.commands.execute('notebook:run-all-cells')")
        assert "1 of " in run(f"return JSON.stringify({PANEL}.context.model.toJSON())")
        journal = "jupyterapp.serviceManager.contents.get('.cmlearn/progress.txt', {content: true})"
        assert b"solved accuracy" in b64decode(run(f"return {journal}")["content"])

        first_widget = f"{cells}.findIndex(cell => cell.source.startsWith('cm.widgets.'))"
        run(f"return {PANEL}.content.scrollToItem({first_widget}, 'start')")
        slider = "input[type=range][aria-label='Positives flagged']"
        until(lambda _: firefox.find_element("css selector", slider)).send_keys(
            webdriver.Keys.RIGHT
        )
        picture = firefox.find_element("css selector", ".cm-picture")
        until(lambda _: "0.720" in picture.text)
        cell = firefox.find_elements("css selector", ".cm-drag")[3]  # the true positives
        for kind, accuracy in (("mouse", "0.700"), ("touch", "0.680")):
            run("arguments[0].scrollIntoView({block: 'center'})", cell)
            actions = ActionBuilder(firefox, mouse=PointerInput(kind, kind))
            pointer = actions.pointer_action.move_to(cell.find_element("class name", "cm-handle"))
            pointer.pointer_down().move_by(-cell.rect["width"], 0).pointer_up()
            actions.perform()
            until(lambda _, accuracy=accuracy: accuracy in picture.text)
