import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

import cmlearn as cm
from cmlearn.workspace import layout
from cmlearn.workspace.layout import WELCOME, lay_out


@pytest.fixture
def page(publish, folder):
    lay_out(folder)
    return folder / WELCOME


@pytest.fixture
def reword(tmp_path, monkeypatch):
    """Calling this publishes a newer welcome page."""

    def reword():
        newer = read(layout._TEMPLATE)
        newer.cells[0].source = "Newer words"
        monkeypatch.setattr(layout, "_TEMPLATE", tmp_path / WELCOME)
        nbformat.write(newer, tmp_path / WELCOME)

    return reword


def read(path):
    return nbformat.read(path, as_version=4)


def append(path, cell):
    notebook = read(path)
    notebook.cells.append(cell)
    nbformat.write(notebook, path)


def table(path):
    (output,) = (output for cell in read(path).cells for output in cell.get("outputs", []))
    return output.data["text/markdown"]


def solve_an_exercise(folder, monkeypatch):
    monkeypatch.chdir(folder)
    cm.check("accuracy", lambda y_true, y_pred: (y_true == y_pred).mean())


def test_the_page_shows_links_and_progress_before_it_is_run(folder, page, monkeypatch):
    nbformat.validate(read(page))
    assert "](01-confusion-matrix.ipynb)" in table(page)
    assert "\n0 of " in table(page)
    solve_an_exercise(folder, monkeypatch)
    lay_out(folder)
    assert "\n1 of " in table(page)


def test_an_assignment_is_kept_apart_from_its_lesson(folder, page, monkeypatch):
    assignment = folder / "assignments" / "01-confusion-matrix.ipynb"
    assignment.write_text("my answers")
    solve_an_exercise(assignment.parent, monkeypatch)
    assert lay_out(folder) == {}
    assert assignment.read_text() == "my answers"
    assert "\n0 of " in table(page)


def test_a_page_that_was_only_run_gets_newer_words(folder, page, reword):
    append(page, new_code_cell())
    reword()
    lay_out(folder)
    assert read(page).cells[0].source == "Newer words"


def test_notes_on_the_page_stay_while_its_table_moves_on(folder, page, reword, monkeypatch):
    append(page, new_markdown_cell("My notes: café"))
    solve_an_exercise(folder, monkeypatch)
    reword()
    for _ in range(2):
        lay_out(folder)
        assert read(page).cells[-1].source == "My notes: café"
    assert "\n1 of " in table(page)


def test_a_page_with_nothing_new_is_not_rewritten(folder, page):
    before = page.stat()
    lay_out(folder)
    assert (page.stat().st_ino, page.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


@pytest.mark.parametrize(
    "remains", [b"", b'{"cells": [{"source": "My no', b"\x80", b"[]", b"{}", b'{"nbformat": 4}']
)
def test_a_damaged_page_is_set_aside(folder, page, remains):
    page.write_bytes(remains)
    lay_out(folder)
    assert (folder / "00-welcome-damaged.ipynb").read_bytes() == remains
    assert "](01-confusion-matrix.ipynb)" in table(page)
