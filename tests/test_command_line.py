"""What every command shares."""

import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from cmlearn.errors import UserError
from cmlearn.files import write_whole


def cmlearn(*arguments, **environment):
    command = [sys.executable, "-m", "cmlearn", *arguments]
    return subprocess.check_output(command, env=os.environ | environment).decode()


def test_the_version_is_the_installed_one():
    assert cmlearn("--version").strip() == f"cmlearn {version('cmlearn')}"


def test_piped_output_loses_no_character(tmp_path):
    folder = tmp_path / "−1 名前"
    assert folder.name in cmlearn("start", folder, "--no-launch", PYTHONIOENCODING="cp1252")


def test_a_file_that_windows_has_locked_is_named_and_kept(tmp_path, monkeypatch):
    def locked(draft, target):
        raise PermissionError(13, "Access is denied")

    grades = tmp_path / "grades.csv"
    grades.write_bytes(b"old")
    monkeypatch.setattr(Path, "replace", locked)
    with pytest.raises(UserError, match=r"grades\.csv.*Excel"):
        write_whole(grades, b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]
