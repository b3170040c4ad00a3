"""A site that is built with --course: what it holds, and grading what is downloaded from it."""

import csv
import json
import zipfile

import nbformat
import pytest

from cmlearn.classroom.course import SEED
from cmlearn.classroom.creating import create_course
from cmlearn.cli import main
from cmlearn.syllabus import LESSONS
from cmlearn.workspace.layout import WELCOME
from tests.browser.chromium import chromium
from tests.lessons.notebooks import cell_named, grading, master
from tests.website.visiting import RIGHT_ANSWER, built, serving, shown, visiting

FIRST = LESSONS[0]
ASSIGNMENT = f"{FIRST.name}/{FIRST.notebook}"
ODD_NAME = "rows <b>&{{ 1 }}#.csv"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("teaching") / "stats"
    create_course(folder, (FIRST,))
    return folder


@pytest.fixture(scope="module")
def course_site(course):
    (odd := course / "release" / FIRST.name / ODD_NAME).touch()
    site = built(course.with_name("assignments"), "--course", course, "--url", "https://a.test/b")
    odd.unlink()
    return site


def everything_in(site):
    """Each file's name and content, with our own wheels unpacked."""
    for path in site.rglob("*"):
        if path.match("cmlearn-*.whl") or path.match("bytecode-*.whl"):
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
        f"downloads/{ASSIGNMENT}",
    }
    assert {path.stem for path in course_site.glob("*.html")} == {
        *("index", "metrics", "glossary", "search")
    }
    assert contents[released] == (course / "release" / FIRST.name / FIRST.notebook).read_bytes()


def test_the_front_page_lists_each_file_as_text(course_site):
    page = (course_site / "index.html").read_text(encoding="utf-8")
    assert f'href="notebooks/?path={ASSIGNMENT}"' in page
    assert f'href="downloads/{ASSIGNMENT}"' in page
    assert "rows &lt;b&gt;&amp;{{ 1 }}#.csv" in page
    assert "/rows%20%3Cb%3E%26%7B%7B%201%20%7D%7D%23.csv" in page


def answered(path):
    notebook = nbformat.read(path, as_version=4)
    cell_named(notebook, "accuracy").source = RIGHT_ANSWER
    return notebook


def as_colab_saves(notebook, keeps_metadata):
    """Format 4.0, with Colab's own ids in each cell's metadata, and widgets with no `state`."""
    widget = {"application/vnd.jupyter.widget-view+json": {"model_id": "a1"}, "text/plain": ""}
    for number, cell in enumerate(notebook.cells, start=1):
        del cell["id"]
        cell.metadata = {**(cell.metadata if keeps_metadata else {}), "id": f"Xq_{number:09}"}
        if cell.cell_type == "code":
            cell.execution_count = number
            if cell.source.startswith("cm.widgets."):
                cell.outputs = [{"output_type": "display_data", "data": widget, "metadata": {}}]
    notebook.nbformat_minor = 0
    notebook.metadata = {
        "colab": {"provenance": []},
        "kernelspec": {"name": "python3", "display_name": "Python 3"},
        "widgets": {
            "application/vnd.jupyter.widget-state+json": {"a1": {"model_name": "AnyModel"}}
        },
    }
    return notebook


def assert_graded_like_any_other(course, monkeypatch, notebooks):
    local = answered(course / "release" / ASSIGNMENT)
    for student, notebook in {"local": local, **notebooks}.items():
        (course / "submitted" / student / FIRST.name).mkdir(parents=True, exist_ok=True)
        (course / "submitted" / student / ASSIGNMENT).write_text(json.dumps(notebook))
    monkeypatch.chdir(course)
    assert main(["course", "grade", FIRST.name]) == 0
    with (course / "grades" / f"{FIRST.name}.csv").open(encoding="utf-8-sig") as grades:
        rows = {row["student_id"]: (row["score"], row["status"]) for row in csv.DictReader(grades)}
    assert {rows[student] for student in notebooks} == {rows["local"]}
    assert float(rows["local"][0]) == grading(cell_named(local, "accuracy-check"))["points"]


def test_a_notebook_from_colab_grades_like_any_other(course, course_site, monkeypatch):
    download = course_site / "downloads" / ASSIGNMENT
    assert "%pip install --quiet https://a.test/b/downloads/" in answered(download).cells[0].source
    notebooks = {
        "colab": as_colab_saves(answered(download), keeps_metadata=True),
        "stripped": as_colab_saves(answered(download), keeps_metadata=False),
    }
    assert_graded_like_any_other(course, monkeypatch, notebooks)


@pytest.mark.slow
def test_a_download_from_the_browser_grades_like_any_other(course, course_site, monkeypatch):
    with serving(course_site) as url, chromium() as browser, visiting(browser, url) as visit:
        visit.page.goto(url)
        visit.page.get_by_role("link", name="Open live").click()
        visit.wait_for(ASSIGNMENT)
        visit.answer("accuracy", RIGHT_ANSWER)
        visit.run_all()
        assert "no solutions" in shown(visit.add_and_run('cm.solution("accuracy")'))
        visit.wait_for_autosave()
        visit.page.get_by_role("menuitem", name="File").click()
        with visit.page.expect_download() as download:
            visit.page.get_by_role("menuitem", name="Download").click()
        notebook = json.loads(download.value.path().read_bytes())
        assert visit.elsewhere() == []
    assert_graded_like_any_other(course, monkeypatch, {"browser": notebook})
