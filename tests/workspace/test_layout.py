import shutil
from pathlib import Path

import nbformat
import pytest

from cmlearn import bundled
from cmlearn.cli import main
from cmlearn.workspace.layout import WELCOME, Change, find_lesson, fresh_copy, lay_out

FIRST, SECOND = "01-confusion-matrix", "02-precision-recall"


@pytest.fixture
def lesson(publish, folder):
    lay_out(folder)
    return folder / f"{FIRST}.ipynb"


def answer(notebook):
    notebook.cells[0].source = "my answer"


def only_run(notebook):
    notebook.cells[0].execution_count = 1


def sign(notebook):
    notebook.metadata["authors"] = [{"name": "me"}]


def work_on(path, change=answer):
    notebook = nbformat.read(path, as_version=4)
    change(notebook)
    nbformat.write(notebook, path)
    return path.read_bytes()


def test_a_new_workspace_has_the_lessons_and_a_second_start_has_no_news(publish, folder):
    assert lay_out(folder) == {FIRST: Change.ADDED, SECOND: Change.ADDED}
    names = sorted(path.name for path in folder.iterdir())
    assert names == [".cmlearn", WELCOME, f"{FIRST}.ipynb", f"{SECOND}.ipynb", "assignments"]
    assert lay_out(folder) == {}


def test_new_lessons_and_new_versions_of_untouched_ones_come_in(publish, folder, lesson):
    latest = publish(FIRST, "second edition")
    publish("03-specificity", "first edition")
    assert lay_out(folder) == {FIRST: Change.UPDATED, "03-specificity": Change.ADDED}
    assert lesson.read_bytes() == latest


@pytest.mark.parametrize("change", [answer, only_run, sign])
def test_work_is_kept_and_a_newer_version_is_told_of(publish, folder, lesson, change):
    work = work_on(lesson, change)
    assert lay_out(folder) == {}
    publish(FIRST, "second edition")
    assert lay_out(folder) == lay_out(folder) == {FIRST: Change.OUTDATED}
    assert lesson.read_bytes() == work


def test_a_renamed_lesson_is_left_alone_and_its_link_works_again(folder, lesson):
    work = work_on(lesson)
    renamed = lesson.rename(folder / "mine.ipynb")
    assert lay_out(folder) == {FIRST: Change.ADDED}
    assert renamed.read_bytes() == work


@pytest.mark.parametrize("remains", [b"", b'{"cells": [{"source": "my ans', b"\x80\x81"])
def test_a_damaged_lesson_is_kept(publish, folder, lesson, remains):
    lesson.write_bytes(remains)
    publish(FIRST, "second edition")
    assert lay_out(folder) == {FIRST: Change.DAMAGED}
    assert lesson.read_bytes() == remains


@pytest.mark.parametrize("manifest", [None, b"", b"{", b"[1]", b"null", b"\x80"])
def test_losing_the_manifest_loses_no_work(publish, folder, lesson, manifest):
    work = work_on(lesson)
    if manifest is None:
        shutil.rmtree(folder / ".cmlearn")
    else:
        (folder / ".cmlearn/lessons.json").write_bytes(manifest)
    assert lay_out(folder) == {FIRST: Change.UNKNOWN_VERSION}
    publish(FIRST, "second edition")
    publish(SECOND, "second edition")
    assert lay_out(folder) == {FIRST: Change.UNKNOWN_VERSION, SECOND: Change.UPDATED}
    assert lesson.read_bytes() == work


def test_an_interrupted_update_is_finished_by_the_next(publish, folder, lesson, monkeypatch):
    def fill_the_disk(path, content):
        with path.open("wb") as file:
            file.write(content[:10])
        raise OSError("No space left on device")

    publish(FIRST, "second edition")
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(Path, "write_bytes", fill_the_disk)
        lay_out(folder)
    assert lay_out(folder) == {FIRST: Change.UPDATED}


def test_fresh_copies_overwrite_nothing_and_end_the_reminder(publish, folder, lesson):
    work = work_on(lesson)
    latest = publish(FIRST, "second edition")
    copy = fresh_copy(find_lesson("1"), folder)
    more_work = work_on(copy)
    another = fresh_copy(find_lesson("1"), folder)
    assert (copy.stem, another.stem) == (f"{FIRST}-fresh", f"{FIRST}-fresh-2")
    assert lay_out(folder) == {}
    assert [path.read_bytes() for path in (lesson, copy, another)] == [work, more_work, latest]


@pytest.mark.parametrize("typed", ["2", "02", SECOND, f"x/{SECOND}.ipynb", "Precision-Recall"])
def test_a_lesson_is_found_however_it_is_typed(publish, typed):
    assert find_lesson(typed).stem == SECOND


def test_the_command_tells_what_it_did(publish, folder, lesson, capsys):
    work_on(lesson)
    publish(FIRST, "second edition")
    assert main(["start", str(folder), "--no-launch", "--fresh", "2"]) == 0
    told = capsys.readouterr().out
    assert f"newer version: {FIRST}." in told
    assert f"{SECOND}-fresh.ipynb" in told


def test_starting_inside_a_workspace_does_not_nest_another(publish, tmp_path, monkeypatch):
    for place in (tmp_path, tmp_path / "my-lessons"):
        monkeypatch.chdir(place)
        main(["start", "--no-launch"])
    assert list(tmp_path.rglob(WELCOME)) == [tmp_path / "my-lessons" / WELCOME]


@pytest.mark.parametrize("typed", ["13", "", "roc curves"])
def test_an_unknown_lesson_is_refused_before_anything_is_written(publish, folder, capsys, typed):
    assert main(["start", str(folder), "--no-launch", "--fresh", typed]) == 1
    assert f"{FIRST}, {SECOND}" in capsys.readouterr().err
    assert not folder.exists()


def test_unfit_folders_are_refused(lesson, capsys):
    for unfit, cause in [(lesson, "is a file"), (bundled.LESSONS, "the course's own copies")]:
        assert main(["start", str(unfit), "--no-launch"]) == 1
        assert cause in capsys.readouterr().err
