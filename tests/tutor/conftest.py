import pytest

from cmlearn import tutor


@pytest.fixture(autouse=True)
def workspace(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tutor, "_self_study", True)
    return tmp_path
