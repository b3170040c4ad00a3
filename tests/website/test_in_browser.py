"""Built sites in Chromium, under Pyodide. `python -m benchmarks.site` runs every master."""

import csv
import zipfile

import nbformat
import pytest
from playwright.sync_api import expect

from cmlearn.classroom.course import SEED
from cmlearn.classroom.creating import create_course
from cmlearn.cli import main
from cmlearn.syllabus import LESSONS
from cmlearn.widgets.explorer import WAKE_UP
from cmlearn.workspace.layout import WELCOME
from tests.browser.chromium import chromium
from tests.browser.lab import PATIENCE
from tests.classroom.handing_in import CONFINED
from tests.lessons.notebooks import cell_named, grading, master
from tests.website.visiting import PANEL, Visit, serving, visiting
from tests.workspace.two_tabs import type_at_the_end, type_in_both

expect.set_options(timeout=PATIENCE * 1000)
FIRST = LESSONS[0]
RIGHT_ANSWER = "def accuracy(y_true, y_pred):\n    return np.mean(y_true == y_pred)"


def built(folder, *options):
    assert main(["site", str(folder), *map(str, options)]) == 0
    return folder


def shown(outputs):
    return "".join(output.get("text") or output["data"]["text/plain"] for output in outputs)


def answer(visit, exercise, source):
    visit.page.evaluate(
        f"""([id, source]) => {PANEL}.content.model.sharedModel.cells
            .find(cell => cell.id === id).setSource(source)""",
        [exercise, source],
    )


def wait_for_autosave(visit):
    visit.page.wait_for_function(f"!{PANEL}.context.model.dirty")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return built(tmp_path_factory.mktemp("public") / "course")


def test_a_second_tab_an_endless_loop_and_a_reload_lose_nothing(site):
    with serving(site) as url, chromium() as browser, visiting(browser, url) as visit:
        visit.arrive(FIRST.notebook)
        second = Visit(visit.page.context, url)
        second.arrive(FIRST.notebook)
        typed = type_in_both(visit.page, second.page)
        second.page.close()

        # No cell above this one has been run.
        type_at_the_end(visit.page, "really spam", "\nwhile True: print(cm.__name__)")
        visit.page.keyboard.press("ControlOrMeta+Enter")
        expect(visit.front.get_by_text("choose Kernel > Restart Kernel")).to_be_visible()
        visit.page.get_by_role("menuitem", name="Kernel").click()
        visit.page.get_by_text("Restart Kernel…").click()
        visit.page.get_by_role("button", name="Confirm Kernel Restart").click()
        wait_for_autosave(visit)
        visit.page.reload()
        visit.wait_for(FIRST.notebook)
        kept = "".join(cell["source"] for cell in visit.notebook()["cells"])
        assert [words for words in [*typed, "while True"] if words not in kept] == []


def test_a_reload_leaves_a_still_picture_of_each_widget(site):
    with serving(site) as url, chromium() as browser, visiting(browser, url) as visit:
        visit.arrive(FIRST.notebook)
        visit.run_to_first_widget()
        wait_for_autosave(visit)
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
        visit.arrive()
        visit.front.get_by_role("table").get_by_role("link", name=FIRST.title).click()
        visit.wait_for(FIRST.notebook)

        visit.run_all()
        cells = [cell for cell in visit.notebook()["cells"] if cell["cell_type"] == "code"]
        assert all(cell["execution_count"] for cell in cells), "Run All stopped at an exercise"

        answer(visit, "accuracy", RIGHT_ANSWER)
        visit.run_all()
        assert "Hint 1" in shown(visit.add_and_run('cm.hint("accuracy")'))
        assert "def accuracy" in shown(visit.add_and_run('cm.solution("accuracy")'))
        assert "0.750" in shown(visit.add_and_run("cm.report([0, 0, 1, 1], [0.1, 0.4, 0.3, 0.8])"))
        assert "one page" in shown(visit.add_and_run("cm.reference()"))
        assert visit.add_and_run("1 / 0")[0]["output_type"] == "error"
        complete = "requestComplete({code: 'cm.preci', cursor_pos: 8})"
        reply = visit.page.evaluate(f"{PANEL}.sessionContext.session.kernel.{complete}")
        assert "precision" in "".join(reply["content"]["matches"])

        wait_for_autosave(visit)
        visit.reload_hard(FIRST.notebook)
        assert RIGHT_ANSWER in [cell["source"] for cell in visit.notebook()["cells"]]
        widget = visit.run_to_first_widget()
        widget.get_by_role("slider", name="Positives flagged").press("ArrowRight")
        expect(widget.get_by_role("img")).to_contain_text("0.720")
        assert "\n1 of " in shown(visit.add_and_run("cm.progress()"))
        assert "Hint 2" in shown(visit.add_and_run('cm.hint("accuracy")'))

        assert visit.faults_in_master(FIRST) == []
        assert any(request.endswith("pyodide.asm.wasm") for request in visit.requests)
        assert visit.elsewhere() == []


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("teaching") / "stats"
    create_course(folder, (FIRST,))
    return folder


@pytest.fixture(scope="module")
def course_site(course):
    return built(course.with_name("assignments"), "--course", course)


def everything_in(site):
    """Each file's name and content, with our own wheel unpacked."""
    for path in site.rglob("*"):
        if path.match("cmlearn-*.whl"):
            with zipfile.ZipFile(path) as wheel:
                yield from ((name, wheel.read(name)) for name in wheel.namelist())
        elif path.is_file():
            yield path.relative_to(site).as_posix(), path.read_bytes()


def test_a_courses_site_holds_nothing_private(course, course_site):
    contents = dict(everything_in(course_site))
    (model_answer,) = (
        cell.source
        for cell in master(FIRST).cells
        if cell.cell_type == "markdown" and grading(cell).get("solution")
    )
    private = [
        (course / SEED).read_bytes().strip(),
        max(model_answer.split("\n"), key=len).encode(),
    ]
    assert "cmlearn/tutor/journal.py" in contents
    assert [name for name, data in contents.items() if any(p in data for p in private)] == []
    assert [name for name in contents if "solutions" in name or "classroom" in name] == []
    notebooks = {name for name in contents if name.endswith(".ipynb")} - {"jupyter-lite.ipynb"}
    released = f"files/{FIRST.name}/{FIRST.notebook}"
    assert {name for name in notebooks if "/jupyter-lite" not in name} == {
        f"files/{WELCOME}",
        released,
    }
    assert contents[released] == (course / "release" / FIRST.name / FIRST.notebook).read_bytes()


def test_a_downloaded_assignment_grades_like_any_other(course, course_site, monkeypatch):
    submitted = course / "submitted"
    with serving(course_site) as url, chromium() as browser, visiting(browser, url) as visit:
        visit.arrive()
        visit.front.get_by_role("link", name=FIRST.name).click()
        visit.wait_for(f"{FIRST.name}/{FIRST.notebook}")
        answer(visit, "accuracy", RIGHT_ANSWER)
        visit.run_all()
        assert "no solutions" in shown(visit.add_and_run('cm.solution("accuracy")'))
        wait_for_autosave(visit)
        with visit.page.expect_download() as download:
            visit.command("docmanager:download")
        download.value.save_as(submitted / "browser" / FIRST.name / FIRST.notebook)
        assert visit.elsewhere() == []

    local = nbformat.read(course / "release" / FIRST.name / FIRST.notebook, as_version=4)
    cell_named(local, "accuracy").source = RIGHT_ANSWER
    (submitted / "local" / FIRST.name).mkdir(parents=True)
    nbformat.write(local, submitted / "local" / FIRST.name / FIRST.notebook)
    monkeypatch.chdir(course)
    assert main(["course", "grade", FIRST.name, *([] if CONFINED else ["--unconfined"])]) == 0
    with (course / "grades" / f"{FIRST.name}.csv").open(encoding="utf-8-sig") as grades:
        results = {
            row["student_id"]: (row["score"], row["status"]) for row in csv.DictReader(grades)
        }
    assert results["browser"] == results["local"]
    assert float(results["browser"][0]) == grading(cell_named(local, "accuracy-check"))["points"]
