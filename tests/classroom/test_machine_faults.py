"""A fault of the grader's computer is never a score, and never a reason to drop confinement."""

import errno
import os
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from cmlearn.classroom.commands import grade_assignment
from cmlearn.classroom.grading.records import read_record
from cmlearn.classroom.results import HoldReason
from cmlearn.classroom.sandbox import PACKAGE, Limits, MachineFault, Stopped, linux
from cmlearn.classroom.sandbox.session import Needs, Session
from cmlearn.classroom.sandbox.unconfined import NoSandbox
from tests.classroom.handing_in import LESSON, grade, hand_in, lost, needs_linux, solved

pytestmark = needs_linux
LIMITS = Limits(seconds=5, megabytes=400)
FROM_A_FILE = """np.save("ones", np.ones(500_000))
one = np.load("ones.npy")[0]
def accuracy(y_true, y_pred):
    return np.mean(y_true == y_pred) * one"""


def grade_under(limit, course):
    command = f"ulimit {limit}; exec '{sys.executable}' -m cmlearn course grade {LESSON}"
    return subprocess.run(["sh", "-c", command], cwd=course.root, capture_output=True, text=True)


def test_a_file_that_cannot_be_written_holds_the_mark_until_the_next_run(course):
    hand_in(course, "ada", solved(course).write("accuracy", FROM_A_FILE))
    assert grade_under("-f 2000", course).returncode == 0
    hold = read_record(course.record(LESSON, "ada")).marks[LESSON]["accuracy-check"].hold
    assert hold.reason is HoldReason.MACHINE_FAULT
    assert lost(grade(course)["ada"]) == set()
    assert grade_assignment(course, LESSON).newly_graded == 0


@pytest.mark.parametrize("limit", ["-n 9", "-d 900000"])
def test_a_shortage_stops_the_run_and_is_named(course, limit):
    hand_in(course, "ada", solved(course))
    run = grade_under(limit, course)
    assert "fault of this computer" in run.stderr and "unconfined" not in run.stderr
    assert not read_record(course.record(LESSON, "ada")).marks


def test_a_full_disk_stops_the_run_and_the_next_one_finishes_it(course, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    hand_in(course, "ada", solved(course)).with_name("notes.txt").write_text("mine")
    with monkeypatch.context() as patch, pytest.raises(MachineFault, match="No space left"):
        patch.setattr(shutil, "copyfile", full)
        grade(course)
    assert lost(grade(course)["ada"]) == set()


@pytest.fixture
def sandbox(tmp_path):
    with closing(linux.LinuxSandbox([tmp_path], LIMITS)) as sandbox:
        yield sandbox


def test_a_killed_template_is_replaced_and_leaves_nothing(sandbox):
    with Session(sandbox, LIMITS, Needs()) as session:
        code = "import os; kept = len('abc'); os.getppid(), os.getcwd()"
        template, folder = session.run("test", code).value
        psutil.Process(template).kill()
        assert [session.run("test", f"{s}; kept").value for s in ("0", "sum(range(10**7))")] == [
            3,
            3,
        ]
    assert not session.fault and not Path(folder).parent.exists()


@pytest.mark.parametrize("kind", ["linux", "none"])
def test_being_killed_again_and_again_is_a_fault_but_crashing_is_not(sandbox, monkeypatch, kind):
    with closing(NoSandbox()) as none:
        sandbox = sandbox if kind == "linux" else none
        with Session(sandbox, LIMITS, Needs()) as session, pytest.raises(Stopped, match="crash"):
            session.run("cell", "import ctypes; ctypes.string_at(0)")
        assert not session.fault

        def launch_and_kill(imports, launch=sandbox.launch):
            process = launch(imports)
            psutil.Process(process.pid).kill()
            return process

        monkeypatch.setattr(sandbox, "launch", launch_and_kill)
        with Session(sandbox, LIMITS, Needs()) as session, pytest.raises(Stopped):
            session.run("cell", "1")
        assert "killed" in session.fault


def test_a_sandbox_that_cannot_read_its_own_python_runs_nothing(sandbox, tmp_path, monkeypatch):
    no_rules = "import cmlearn.classroom.sandbox.guest.confinement as c; c._allow = lambda *_: None"
    (tmp_path / "sitecustomize.py").write_text(no_rules)
    monkeypatch.setitem(linux.ENVIRONMENT, "PYTHONPATH", f"{tmp_path}:{PACKAGE.parent}")
    with pytest.raises(MachineFault, match=r"cannot read .*os\.py") as fault:
        sandbox.prepare()
    assert "unconfined" not in str(fault.value)


@needs_linux
def test_a_template_with_a_head_start_is_confined_alike_and_never_left_running(tmp_path):
    (tmp_path / "secret").write_text("private")
    before = set(psutil.Process().children())
    with linux.head_start():
        started = set(psutil.Process().children())
        with closing(linux.LinuxSandbox([tmp_path], LIMITS)) as sandbox:
            with Session(sandbox, LIMITS, Needs()) as session:
                reply = session.run("test", f"open({str(tmp_path / 'secret')!r})")
            assert set(psutil.Process().children()) == started != before
    assert "PermissionError" in reply.error
    with linux.head_start():
        pass
    assert set(psutil.Process().children()) == before
