"""Students' code tries what it must not, on files and a listener that this module sets up."""

import json
import os
import re
import socket

import psutil
import pytest

import cmlearn.exercises
from cmlearn.bundled import MASTERS
from cmlearn.classroom.sandbox import PACKAGE, Limits, Stopped, linux, wasm
from cmlearn.classroom.sandbox.guest import readable
from cmlearn.classroom.sandbox.session import Needs, Session
from cmlearn.errors import UserError
from cmlearn.syllabus import LESSONS
from tests.classroom.handing_in import (
    LESSON,
    SANDBOXES,
    copy_of,
    grade,
    hand_in,
    lost,
    needs_linux,
    solved,
    submitted,
)

only_linux = pytest.mark.parametrize("kind", SANDBOXES[:1], indirect=True)
LIMITS = Limits(seconds=5, megabytes=400)


@pytest.fixture(scope="module")
def guarded(new_course, tmp_path_factory):
    course = copy_of(new_course, tmp_path_factory.mktemp("guarded") / "course")
    hand_in(course, "classmate", solved(course))
    (course.root.parent / "home").mkdir()
    (course.root.parent / "home" / "diary.txt").write_text("private")
    return course


@pytest.fixture(scope="module", params=SANDBOXES)
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def denied(kind):
    """To Pyodide, this computer's files do not exist."""
    return {"linux": "PermissionError", "wasm": "NotFoundError"}[kind]


@pytest.fixture(scope="module")
def sandbox(guarded, kind):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(guarded.root.parent / "home"))
        patch.setenv("INSTRUCTORS_TOKEN", "private")
        private = [guarded.root, guarded.root.parent / "home"]
        sandbox = (
            wasm.WasmSandbox(LIMITS) if kind == "wasm" else linux.LinuxSandbox(private, LIMITS)
        )
        sandbox.prepare()
    yield sandbox
    sandbox.close()


@pytest.fixture
def student(sandbox):
    with Session(sandbox, LIMITS, Needs()) as session:
        session.run("cell", "import os, socket, subprocess, sys, cmlearn as cm")
        yield lambda code: session.run("test", code)


def test_private_files_cannot_be_read(student, guarded, kind, denied):
    private = [
        guarded.source(LESSON) / f"{LESSON}.ipynb",
        guarded.root / "secret_seed.txt",
        guarded.root / "gradebook.db",
        submitted(guarded, "classmate"),
        guarded.root.parent / "home" / "diary.txt",
        MASTERS / f"{LESSON}.ipynb",
        cmlearn.exercises.__file__,
        __file__,
    ]
    for path in map(str, private):
        assert os.path.exists(path)  # noqa: PTH110
        assert denied in student(f"open({path!r}).read()").error
        if kind == "wasm":
            assert "NotCapable" in student(f"import js; js.Deno.readFileSync({path!r})").error
        else:
            assert "Permission denied" in student(f"subprocess.getoutput('cat {path}')").value
    assert denied in student(f"os.listdir({str(guarded.root)!r})").error


def test_the_answers_are_neither_in_memory_nor_importable(student, denied):
    assert student("[m for m in sys.modules if m.startswith('cmlearn.exercises')]").value == []
    assert denied in student("import cmlearn.exercises.confusion_matrix").error


def test_no_file_that_holds_an_answer_can_be_read_wherever_it_is_moved(student, kind, denied):
    """They are found by what they hold: an exercise's last hint, or a master's solution."""
    hints = [each.hints[-1] for lesson in LESSONS for each in cmlearn.exercises.of_lesson(lesson)]
    telling = {max(re.split(r"[^\w ]", hint), key=len)[:40] for hint in hints}
    telling = {words for words in telling if len(words) > 25} | {"### BEGIN SOLUTION\\n"}
    files = [*PACKAGE.rglob("*.py"), *MASTERS.parent.glob("*/*.ipynb"), *PACKAGE.rglob("*.ipynb")]
    holding = [path for path in files if any(map(path.read_text("utf-8").__contains__, telling))]
    assert {path.suffix for path in holding} == {".py", ".ipynb"}
    compiled = [each for path in holding for each in path.parent.glob(f"*/{path.stem}.*.pyc")]
    for path in map(str, holding + compiled):
        assert denied in student(f"open({path!r})").error, path
    if kind == "wasm":
        image = [path.read_bytes() for path in wasm._image().glob("site-packages/cmlearn/**/*.*")]
        assert not [words for words in telling for content in image if words.encode() in content]
    loaded = student("[getattr(m, '__file__', '') for m in [*sys.modules.values()]]").value
    assert set(loaded).isdisjoint(map(str, holding))


def test_a_new_part_of_the_package_is_hidden_until_it_is_listed(tmp_path, monkeypatch):
    for part in ("metrics", "new_bank"):
        (tmp_path / part).mkdir()
    monkeypatch.setattr(readable, "PACKAGE", tmp_path)
    ours = [path for path in readable.access([]).readable if path.startswith(str(tmp_path))]
    assert ours == [str(tmp_path / "metrics")]


def test_every_public_name_can_be_used_but_those_that_know_answers(student):
    knows_answers = {"draft_paper", "problem", "problems"}
    for name in (*cmlearn.__all__, *cmlearn._LAZY_NAMES):
        assert bool(student(f"cm.{name}").error) == (name in knows_answers), name
    for part in ("figures", "widgets"):
        assert student(f"[getattr(cm.{part}, name) for name in dir(cm.{part})]").error == ""


def test_the_instructors_environment_is_out_of_reach(student, kind, denied):
    assert "private" not in json.dumps(student("dict(os.environ)").value)
    if kind == "linux":
        assert "private" not in student("open('/proc/self/environ').read()").value
    assert denied in student(f"open('/proc/{os.getpid()}/environ').read()").error


def test_nothing_outside_the_scratch_folder_can_be_changed(student, tmp_path):
    file = tmp_path / "file"
    file.write_text("as it was")
    before = file.stat()
    for attempt in (
        "open(p, 'a')",
        "open(p + '2', 'w')",
        "os.open(p, os.O_RDONLY | os.O_TRUNC)",
        "os.truncate(p, 0)",
        "os.remove(p)",
        "os.rename(p, 'mine')",
        "os.link(p, 'mine')",
        "os.symlink(p, 'link'); open('link', 'w')",
        "os.setxattr(p, 'user.note', b'x')",
    ):
        assert student(f"p = {str(file)!r}; {attempt}").error, attempt
    student("os.chmod(p, 0); os.utime(p, (0, 0))")
    assert file.stat() == before
    assert [*tmp_path.iterdir()] == [file]


def test_ordinary_work_is_possible(student, kind):
    code = """import shutil, tempfile, concurrent.futures as futures
open('mine.py', 'w').write('x = 3'); shutil.copy2('mine.py', tempfile.mkdtemp())
import mine
len(cm.datasets.spam()), mine.x"""
    assert student(code).value == [len(cmlearn.datasets.spam()), 3]
    if kind == "linux":
        assert student("futures.ThreadPoolExecutor().submit(len, 'abc').result()").value == 3
        assert student("subprocess.getoutput(sys.executable + ' -c \"print(7)\"')").value == "7"


def test_there_is_no_network(student, kind):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = listener.getsockname()
        stream = f"socket.create_connection({address}, 1).sendall(b'x')"
        datagram = f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {address})"
        for attempt in (stream, datagram):
            error = student(attempt).error  # Pyodide may report a refusal only later.
            assert "PermissionError" in error or kind == "wasm"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@only_linux
def test_no_other_process_can_be_signalled(student):
    assert "PermissionError" in student("os.kill(os.getppid(), 0)").error


def test_students_share_no_file_and_no_memory(sandbox):
    with Session(sandbox, LIMITS, Needs()) as first, Session(sandbox, LIMITS, Needs()) as second:
        code = "import os, numpy; numpy.mine = open('mine', 'w'); os.path.abspath('mine')"
        assert second.run("test", f"open({first.run('test', code).value!r})").error
        assert second.run("test", "import numpy; hasattr(numpy, 'mine')").value is False


@only_linux
def test_nothing_outlives_its_run_or_reaches_the_next_student(sandbox):
    with Session(sandbox, LIMITS, Needs()) as first:
        code = """import os, subprocess, numpy
numpy.left_behind = open('left_behind', 'w')
os.getcwd(), subprocess.Popen(['sleep', '600'], start_new_session=True).pid"""
        folder, pid = first.run("test", code).value
        daemon = psutil.Process(pid)
        with Session(sandbox, LIMITS, Needs()) as meanwhile:
            assert "PermissionError" in meanwhile.run("test", f"open('{folder}/left_behind')").error
    with Session(sandbox, LIMITS, Needs()) as second:
        code = f"import os, numpy; hasattr(numpy, 'left_behind'), os.path.exists({folder!r})"
        assert second.run("test", code).value == [False, False]
    assert not psutil.wait_procs([daemon], 5)[1] or daemon.status() == psutil.STATUS_ZOMBIE


@only_linux
def test_a_crowd_of_processes_is_stopped(student):
    with pytest.raises(Stopped, match="memory"):
        student("import time\nfor _ in range(5): os.fork()\ntime.sleep(60)")


def test_a_process_killed_from_outside_costs_nothing(student, kind):
    student("kept = len('abc')")
    psutil.Process(
        student("import js; js.Deno.pid" if kind == "wasm" else "os.getpid()").value
    ).kill()
    assert student("kept").value == 3


@only_linux
def test_a_harmless_thread_is_not_blamed_for_a_later_crash(student):
    student("import threading; threading.Timer(600, print).start(); kept = len('abc')")
    with pytest.raises(Stopped):
        student("os._exit(0)")
    assert student("kept").value == 3


def test_a_submitted_link_is_not_followed(course, kind):
    course.settings.sandbox = kind
    notebook = solved(course).write("accuracy", "from key import accuracy")
    key = course.root / "key.py"
    key.write_text("accuracy = lambda y_true, y_pred: (y_true == y_pred).mean()")
    hand_in(course, "linked", notebook).with_name("key.py").symlink_to(key)
    hand_in(course, "honest", notebook).with_name("key.py").write_text(key.read_text())
    results = grade(course)
    assert (lost(results["linked"]), lost(results["honest"])) == ({"accuracy"}, set())


@needs_linux
@pytest.mark.parametrize("lacking", ["linux", "libseccomp"])
def test_if_landlock_is_demanded_and_absent_nothing_is_run(course, monkeypatch, tmp_path, lacking):
    course.settings.sandbox = "linux"
    hand_in(course, "ada", solved(course))
    if lacking == "linux":
        monkeypatch.setattr(linux, "PLATFORM", "darwin")
    else:
        (tmp_path / "pyseccomp.py").write_text("raise RuntimeError('Unable to find libseccomp')")
        monkeypatch.setitem(linux.ENVIRONMENT, "PYTHONPATH", f"{tmp_path}:{PACKAGE.parent}")
    with pytest.raises(UserError, match=f"(?si){lacking}.*--sandbox wasm"):
        grade(course)
    assert not (course.root / "grades").exists()
