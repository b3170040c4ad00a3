"""A workspace that version 0.1.0 wrote opens whole, and its lessons still run.

In format-1.zip, a made-up learner has solved two exercises of lesson 1, failed one, seen a hint,
and left a note on the welcome page. The other lessons are untouched.
"""

import zipfile
from pathlib import Path

import nbformat
import pytest

import cmlearn as cm
from cmlearn import bundled
from cmlearn.cli import main
from cmlearn.workspace.layout import WELCOME

ARCHIVE = zipfile.ZipFile(Path(__file__).with_name("format-1.zip"))
OLD_LESSONS = [name for name in ARCHIVE.namelist() if name.endswith(".ipynb") and name != WELCOME]


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    ARCHIVE.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_work_notes_and_progress_are_all_there(workspace, capsys):
    begun, *untouched = OLD_LESSONS
    assert main(["start", "--no-launch"]) == 0
    assert (workspace / begun).read_bytes() == ARCHIVE.read(begun)
    for name in untouched:
        assert (workspace / name).read_bytes() == (bundled.LESSONS / name).read_bytes()
    assert nbformat.read(WELCOME, as_version=4).cells[-1].source == "My notes"
    assert cm.progress().rows[0].solved == 2
    cm.hint("precision")
    assert "Hint 2" in capsys.readouterr().out


@pytest.mark.parametrize("name", OLD_LESSONS)
def test_a_released_lesson_runs_on_todays_library(workspace, name):
    names, passed = {}, []
    for cell in nbformat.read(name, as_version=4).cells:
        if cell.cell_type == "code":
            try:
                exec(cell.source, names)
                passed.append(cell.id)
            except cm.CheckFailed:
                assert cell.id.endswith("-check")
    checks = [cell_id for cell_id in passed if cell_id.endswith("-check")]
    assert checks == (["name_the_outcome-check", "accuracy-check"] if name.startswith("01") else [])
