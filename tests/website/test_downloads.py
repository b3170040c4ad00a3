"""Notebooks for Colab and VS Code. The slow tests install Colab's own versions with pip."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook
from packaging.requirements import Requirement
from playwright.sync_api import expect

import cmlearn as cm
from cmlearn import exercises
from cmlearn.errors import UserError
from cmlearn.syllabus import LESSONS
from cmlearn.tutor.questions import NumberQuestion
from cmlearn.website.course_wheel import REQUIREMENTS
from cmlearn.website.downloads import public_address
from tests.browser.chromium import chromium
from tests.browser.lab import PATIENCE
from tests.browser.pointer import miss_a_positive
from tests.browser.test_practice import on
from tests.lessons.notebooks import every_lesson, master
from tests.tutor.practising import letter, question_of
from tests.website.visiting import faults_of

COLAB = Path(__file__).with_name("colab.txt")


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        ("https://a.test", "https://a.test/"),
        (" HTTPS://a.test:8443/course/index.html?x=1#top ", "https://a.test:8443/course/"),
        ("https://a.test/my course", "https://a.test/my%20course/"),
        ("https://a.test/my%20course/", "https://a.test/my%20course/"),
        ("https://a.test/q&a;{x}$y", "https://a.test/q%26a%3B%7Bx%7D%24y/"),
    ],
)
def test_an_address_is_taken_as_it_is_typed(typed, address):
    assert public_address(typed) == address


@pytest.mark.parametrize(
    "typed", ["", "a.test/b", "ftp://a.test", "https://", "https://i:pw@a.test"]
)
def test_what_is_no_public_address_is_refused(typed):
    with pytest.raises(UserError, match="Give it in full"):
        public_address(typed)


def test_colabs_versions_meet_the_wheels_requirements():
    pins = dict(line.split("==") for line in COLAB.read_text().splitlines() if "==" in line)
    wanted = [each for each in map(Requirement, REQUIREMENTS) if each.name in pins]
    assert wanted and [each for each in wanted if pins[each.name] not in each.specifier] == []


def installed(python):
    listing = subprocess.check_output([python, "-m", "pip", "list", "--format=json"], cwd="/")
    return {each["name"].lower(): each["version"] for each in json.loads(listing)}


def colabs_python():
    """3.13, or else this one. pyenv puts a version on PATH even where it refuses to run it."""
    found = shutil.which("python3.13")
    runs = found and subprocess.run([found, "-V"], capture_output=True).returncode == 0
    return found if runs else sys.executable


@pytest.fixture(scope="module")
def colab(tmp_path_factory, site):
    """The Python of an environment like Colab's, in which a download's first cell has been run."""
    folder = tmp_path_factory.mktemp("colab")
    subprocess.run([colabs_python(), "-m", "venv", folder], check=True)
    python = shutil.which("python", path=folder / ("Scripts" if os.name == "nt" else "bin"))
    subprocess.run([python, "-m", "pip", "install", "-q", "--no-compile", "-r", COLAB], check=True)
    kernel = ("-m", "ipykernel", "install", "--sys-prefix", "--name", "colab")
    subprocess.run([python, *kernel], check=True)
    before = installed(python)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JUPYTER_PATH", str(folder / "share" / "jupyter"))
        patch.delenv("PYTHONPATH", raising=False)
        download = nbformat.read(site / "downloads" / LESSONS[0].notebook, as_version=4)
        nbformat.validate(download)
        run(download.cells[:3], folder)
        assert installed(python).items() > before.items(), "pip replaced one of Colab's packages"
        yield python


def run(cells, folder):
    notebook = nbformat.reads(nbformat.writes(new_notebook(cells=cells)), as_version=4)
    NotebookClient(notebook, kernel_name="colab").execute(cwd=folder)
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


@pytest.mark.slow
@every_lesson
def test_a_master_passes_on_colabs_versions(colab, lesson, tmp_path):
    cells = run(master(lesson).cells, tmp_path)
    assert [(cell.id, fault) for cell in cells for fault in faults_of(cell)] == []
    journal = (tmp_path / ".cmlearn" / "progress.txt").read_text().splitlines()
    assert {f"solved {each.name}" for each in exercises.of_lesson(lesson)} <= set(journal)


@pytest.mark.slow
def test_all_else_that_a_learner_calls_works_on_colabs_versions(colab, tmp_path):
    calls = [
        "import cmlearn as cm",
        *(f"cm.widgets.{name}()" for name in cm.widgets.__all__),
        *('cm.hint("accuracy")', 'cm.solution("accuracy")', "cm.reference()", "cm.progress()"),
        *("cm.report([0, 0, 1, 1], [0.1, 0.4, 0.3, 0.8])", "cm.explore_file()"),
        *("cm.practice()", "cm.final_test()"),
    ]
    cells = run(list(map(new_code_cell, calls)), tmp_path)
    assert [(cell.source, fault) for cell in cells for fault in faults_of(cell)] == []
    assert all(cell.outputs for cell in cells[1:])


@pytest.mark.slow
def test_a_widget_and_practice_work_under_ipywidgets_7_outside_jupyterlab(colab, tmp_path):
    question = question_of(NumberQuestion)
    sources = ("import cmlearn as cm", "cm.widgets.moving_records()", on(question.family))
    notebook = new_notebook(cells=list(map(new_code_cell, sources)))
    notebook.metadata.kernelspec = {"name": "colab", "display_name": "colab"}
    nbformat.write(notebook, tmp_path / "a.ipynb")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    token, private = secrets.token_hex(), ("JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR")
    with subprocess.Popen(
        [
            colab,
            "-m",
            "notebook",
            "--no-browser",
            "--allow-root",
            "--ip=127.0.0.1",
            f"--port={port}",
        ],
        cwd=tmp_path,
        env=os.environ | dict.fromkeys(private, str(tmp_path)) | {"JUPYTER_TOKEN": token},
    ) as server:
        try:
            while server.poll() is None and not list(tmp_path.glob("nbserver-*-open.html")):
                time.sleep(0.1)
            with chromium() as browser:
                page = browser.new_page()
                page.set_default_timeout(PATIENCE * 1000)
                # The page first asks the kernel for its widgets, and would drop any made meanwhile.
                with page.expect_console_message(lambda said: "fallback to fetching" in said.text):
                    page.goto(f"http://127.0.0.1:{port}/notebooks/a.ipynb?token={token}")
                page.evaluate("Jupyter.notebook.execute_all_cells()")
                page.get_by_role("slider", name="Positives flagged").press("ArrowRight")
                expect(page.locator(".cm-picture")).to_contain_text("0.720")
                expect(page.locator(".cm-still").first).to_be_hidden()
                miss_a_positive(page.locator(".cm-widget").first, leaving=25)
                box = page.locator(".cm-round").get_by_role("textbox")
                box.click()
                page.keyboard.type(f"{question.choices[letter(question)].words}\n")
                expect(page.locator(".cm-round")).to_contain_text("Right.")
        finally:
            server.terminate()
