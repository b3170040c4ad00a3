"""A learner carries on from the middle of a reopened notebook."""

import os
import shutil
from types import SimpleNamespace

import nbformat
import pytest
from IPython.core.interactiveshell import InteractiveShell
from nbformat.v4 import new_code_cell, new_notebook
from traitlets.config import Config

from cmlearn.bundled import MASTERS
from cmlearn.syllabus import LESSONS
from cmlearn.tutor import course_map, journal, resuming

ANSWER = {"nbgrader": {"solution": True}}


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("JPY_SESSION_NAME", raising=False)
    shell = InteractiveShell(config=Config(HistoryManager={"enabled": False}), user_ns={})
    monkeypatch.setattr(journal, "running_shell", lambda: shell)
    return shell


def kernel(shell):
    """A function that runs a cell in a kernel that has just started."""
    shell.user_ns.clear()
    resumer = resuming.Resumer(shell)

    def run(cell_id, source):
        resumer.prepare(cell_id, source)
        exec(source, shell.user_ns)
        return SimpleNamespace(**shell.user_ns)

    return run


def save(name="lesson.ipynb", **cells):
    made = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells.values()]
    for cell_id, cell in zip(cells, made, strict=True):
        cell.id = cell_id
    nbformat.write(new_notebook(cells=made), name)


def test_only_the_cells_that_are_needed_run(shell, capsys):
    save(a="x = 2\nprint('noise')", loop="while True: z = 1", b="def f(): return x", c="y = f()")
    assert kernel(shell)("c", "y = f()").y == 2
    said = capsys.readouterr().out
    assert "earlier cells" in said and "noise" not in said


def test_a_name_has_the_value_that_it_has_at_that_place(shell):
    save(a="m = 1", b="first = m", c="m = 2", d="second = m")
    run = kernel(shell)
    assert run("b", "first = m").first == 1
    assert run("d", "second = m").second == 2


def test_what_the_learner_has_run_is_never_replaced(shell, capsys):
    save(a="x, y = 1, 2", b="total = x + y")
    run = kernel(shell)
    run("new", "x = 10")
    assert capsys.readouterr().out == ""
    assert run("b", "total = x + y").total == 12


def test_an_answer_that_was_never_run_is_not_run(shell):
    save(a=new_code_cell("answer = 1", metadata=ANSWER), b="answer")
    with pytest.raises(NameError):
        kernel(shell)("b", "answer")


def test_an_answer_is_never_taken_from_a_copy(shell, monkeypatch):
    for name, answer in [("mine.ipynb", 1), ("copy.ipynb", 2)]:
        save(name, a="k = 5", b=f"answer = {answer}", c="got = answer")
    run = kernel(shell)
    assert run("c", "got = k").got == 5
    with pytest.raises(NameError):
        run("c", "got = answer")
    monkeypatch.setenv("JPY_SESSION_NAME", "mine.ipynb")
    assert kernel(shell)("c", "got = answer").got == 1


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.name)
def test_any_cell_of_a_lesson_can_be_the_first(shell, lesson):
    notebook = nbformat.read(shutil.copy(MASTERS / lesson.notebook, "."), as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for cell in cells:
        cell.execution_count = 1
    nbformat.write(notebook, lesson.notebook)
    for cell in cells:
        shell.user_ns.clear()
        resuming.Resumer(shell).prepare(cell.id, cell.source)
        needs = resuming.analyse(cell.id, cell.source).needs
        assert needs - shell.user_ns.keys() <= vars(resuming.builtins).keys(), cell.id


def test_progress_stays_beside_the_notebook_after_chdir(shell, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    os.chdir("elsewhere")
    journal.record(journal.Event.SOLVED, "accuracy")
    assert course_map.progress_table(tmp_path).rows[0].solved == 1
