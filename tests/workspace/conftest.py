import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from cmlearn import bundled


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Stand in a course of two lessons. Calling this publishes a version of one."""
    lessons = tmp_path / "course"
    lessons.mkdir()
    monkeypatch.setattr(bundled, "LESSONS", lessons)

    def publish(name, text):
        path = lessons / f"{name}.ipynb"
        nbformat.write(new_notebook(cells=[new_code_cell(text)]), path)
        return path.read_bytes()

    publish("01-confusion-matrix", "first edition")
    publish("02-precision-recall", "first edition")
    return publish


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "Zoë's 100% lessons"
