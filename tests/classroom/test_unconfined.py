"""Grading with no sandbox, which works on any system."""

import errno
import os
import runpy
import zipfile
from contextlib import ExitStack, closing

import psutil
import pytest

from cmlearn.classroom.grading.grader import MAX_WORKERS
from cmlearn.classroom.sandbox import PACKAGE, Limits, Stopped
from cmlearn.classroom.sandbox.session import Needs, Session
from cmlearn.classroom.sandbox.unconfined import NoSandbox
from tests.platforms import not_on_windows

LIMITS = Limits(seconds=20, megabytes=1000)
WAYS_TO_INSTALL = [
    "!pip install {0}",
    "!pip3 install {0}",
    "!{{sys.executable}} -m pip install {0}",
    "!{{sys.executable}} -I -m pip install {0}",
    "!uv pip install {0}",
    "%pip install {0}",
    "pip install {0}",
    "%conda install {0}",
    "!conda install {0}",
    "subprocess.check_call([sys.executable, '-m', 'pip', 'install', *{0!r}.split()])",
    "import os; os.system('pip install {0}')",
    "import pip; pip.main(['install', *{0!r}.split()])",
]


@pytest.fixture
def sandbox():
    with closing(NoSandbox()) as sandbox:
        yield sandbox


def test_nothing_is_installed(sandbox, tmp_path):
    wheel, target = tmp_path / "canary-1-py3-none-any.whl", tmp_path / "target"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("canary.py", "")
        archive.writestr("canary-1.dist-info/RECORD", "")
        archive.writestr("canary-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        archive.writestr("canary-1.dist-info/METADATA", "Name: canary\nVersion: 1")
    with Session(sandbox, LIMITS, Needs()) as session:
        session.run("cell", "import subprocess, sys")
        for way in WAYS_TO_INSTALL:
            reply = session.run(
                "cell", way.format(f"--target {target.as_posix()} {wheel.as_posix()}")
            )
            assert not reply.error and not [*target.glob("*")], way


def test_a_loop_is_stopped_and_what_came_before_is_kept(sandbox):
    with Session(sandbox, LIMITS._replace(seconds=0.5), Needs()) as session:
        pid = session.run("test", "import os; kept = len('abc'); os.getpid()").value
        with pytest.raises(Stopped, match="stopped after"):
            session.run("cell", "while True: os.write(1, b'noise')")
        assert session.run("test", "kept").value == 3
    assert not psutil.pid_exists(pid)


@not_on_windows("It has no such limit.")
def test_all_the_workers_fit_in_the_256_open_files_of_macos(sandbox):
    before = psutil.Process().num_fds()
    with ExitStack() as stack:
        for _ in range(2):
            stack.enter_context(Session(sandbox, LIMITS, Needs())).run("cell", "1")
        each = (psutil.Process().num_fds() - before) / 2
    assert 0 < each * MAX_WORKERS <= 256 / 2
    assert psutil.Process().num_fds() == before


def test_an_error_that_windows_has_no_words_for_is_not_a_shortage(monkeypatch):
    words = {errno.EDQUOT: "Unknown error"}
    monkeypatch.setattr(
        os, "strerror", lambda code, usual=os.strerror: words.get(code, usual(code))
    )
    shortage = runpy.run_path(PACKAGE / "classroom/sandbox/__init__.py")["MACHINE_ERROR"]
    assert shortage.search(os.strerror(errno.ENOSPC))
    assert not shortage.search("ValueError: Unknown error type")
