"""The WebAssembly sandbox: its JavaScript side, its speed and its missing packages."""

import os
import socket
import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from cmlearn.classroom.creating import create_course
from cmlearn.classroom.results import HoldReason
from cmlearn.classroom.sandbox import PACKAGE, Limits, Stopped, linux, wasm
from cmlearn.classroom.sandbox.session import Needs, Session
from cmlearn.syllabus import LESSONS
from tests.classroom.handing_in import (
    LESSON,
    copy_of,
    course_at,
    grade,
    hand_in,
    item,
    lost,
    solved,
    untouched,
)

slow = pytest.mark.slow
LIMITS = Limits(seconds=5, megabytes=400)
WASM = ("c.Grading.sandbox = 'wasm'", "c.Grading.unconfined = False")
HEAD = "def accuracy(y_true, y_pred):\n    "
SECRET = "a canary"
OWN = "new URL(Deno.mainModule)"
# Takes the guest's place, so that promises can be settled. It has the same command and environment.
SCRIPT = """
const inWorker = (code) => new Promise((resolve, reject) => {
  const worker = new Worker(`data:text/javascript,${encodeURIComponent(code)}`, { type: "module" });
  worker.onmessage = (event) => resolve(event.data);
  worker.onerror = (event) => { event.preventDefault(); reject(event.message); };
});
try { console.log("DONE", JSON.stringify(await eval(`(async () => ${Deno.args[2]})()`))); }
catch (error) { console.log("REFUSED", String(error)); }
Deno.exit();
"""


@pytest.fixture(scope="module")
def sandbox():
    with closing(wasm.WasmSandbox(LIMITS)) as sandbox:
        yield sandbox


@pytest.fixture
def student(sandbox):
    with Session(sandbox, LIMITS, Needs()) as session:
        session.run("cell", "import os, sys, numpy as np; from pyodide.code import run_js")
        yield lambda code: session.run("test", code)


@pytest.fixture
def javascript(tmp_path):
    image = tmp_path / "an image, with a comma"
    image.mkdir()
    (image / "start.js").write_text(SCRIPT)
    environment = wasm._bare_environment(image)
    return lambda code: subprocess.check_output(
        [*wasm._deno("serve"), code], env=environment, cwd=image, text=True, timeout=60
    )


@pytest.fixture
def canary(tmp_path):
    (path := tmp_path / "canary.json").write_text(f'"{SECRET}"')
    return path


def test_javascript_can_read_its_image_and_nothing_else(javascript, canary):
    assert "DONE" in javascript(f"Deno.readTextFileSync({OWN})")
    path, url = repr(str(canary)), repr(canary.as_uri())
    static = f"import x from {url} with {{type: 'json'}}; postMessage(x)"
    assert "DONE 1" in javascript("inWorker('postMessage(1)')")
    for attempt in (
        f"Deno.readTextFileSync({path})",
        f"(await import('node:fs')).readFileSync({path}, 'utf8')",
        f"(await import('node:module')).createRequire({url})({path})",
        f"(await fetch({url})).text()",
        f"import({url}, {{with: {{type: 'json'}}}})",
        f"import('data:text/javascript,' + encodeURIComponent({static!r}))",
        f"inWorker({static!r})",
        f"new (await import('node:sqlite')).DatabaseSync({path})",
        "[...Deno.readDirSync('..')]",
    ):
        said = javascript(attempt)
        assert "REFUSED" in said and "access" in said and SECRET not in said, (attempt, said)


def test_javascript_can_change_and_keep_nothing(javascript, canary, tmp_path):
    before = sorted(tmp_path.rglob("*"))
    attach = f"ATTACH '{tmp_path / 'new.db'}' AS new; CREATE TABLE new.t (x)"
    for attempt in (
        f"Deno.removeSync({str(canary)!r})",
        f"Deno.writeTextFileSync({OWN}, '')",
        "Deno.writeTextFileSync('new', '')",
        "Deno.makeTempFileSync()",
        f"new (await import('node:sqlite')).DatabaseSync(':memory:').exec({attach!r})",
        "(await import('node:v8')).writeHeapSnapshot('heap')",
        "localStorage.setItem('left', 'behind')",
        "(await caches.open('left')).put('http://left.invalid/', new Response('behind'))",
        "Deno.openKv()",
    ):
        assert "REFUSED" in javascript(attempt), attempt
    javascript("(await import('node:trace_events')).createTracing({categories: ['v8']}).enable()")
    javascript("process.report.writeReport('report')")
    assert sorted(tmp_path.rglob("*")) == before


def test_javascript_reaches_no_network_program_or_environment(javascript):
    waiting = [sys.executable, "-c", "import sys; sys.stdin.read()"]
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        subprocess.Popen(waiting, stdin=subprocess.PIPE) as bystander,
    ):
        port = listener.getsockname()[1]
        for attempt in (
            f"fetch('http://127.0.0.1:{port}')",
            f"import('http://127.0.0.1:{port}/x.js')",
            f"Deno.connect({{hostname: '127.0.0.1', port: {port}}})",
            "Deno.listen({hostname: '127.0.0.1', port: 0})",
            "new Deno.Command(Deno.execPath(), {args: ['--version']}).outputSync()",
            f"Deno.kill({bystander.pid})",
            f"process.kill({bystander.pid})",
            "(await import('node:inspector')).open(0, '127.0.0.1')",
            "Deno.env.toObject()",
        ):
            assert "REFUSED" in javascript(attempt), attempt
        assert bystander.poll() is None
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@slow
def test_the_guest_has_those_permissions_and_no_more(student, canary):
    for right in ("read", "write", "net", "env", "run", "sys", "ffi"):
        state = student(f"run_js('Deno.permissions.querySync({{name: \"{right}\"}}).state')")
        assert state.value in ("prompt", "denied"), right
    assert "NotCapable" in student(f"import js; js.Deno.readFileSync({str(canary)!r})").error
    assert "NotCapable" in student("run_js('Deno.removeSync(new URL(Deno.mainModule + 2))')").error


@slow
def test_the_snapshot_holds_no_open_file_and_more_can_be_imported(student):
    files = "[f.name for f in gc.get_objects() if isinstance(f, io.FileIO) and f.closefd]"
    assert sorted(student(f"import gc, io; gc.unfreeze(); {files}").value, key=str) == [3, 4]
    assert student("import importlib.metadata as m; m.version('numpy') == np.__version__").value
    assert student("np.fft.fft([1, 2]).real").value == [3, -1]


@slow
def test_memory_and_time_in_javascript_count(student, sandbox):
    with pytest.raises(Stopped, match="memory"):
        student("run_js('const a = []; for (;;) a.push(new Uint8Array(1e7).fill(1))')")
    brief = Session(sandbox, LIMITS._replace(seconds=0.2), Needs())
    with brief, pytest.raises(Stopped, match=r"after 0\.2 s"):
        brief.run("test", "from pyodide.code import run_js; run_js('for (;;);')")


@slow
def test_an_answer_that_is_quick_enough_in_ordinary_python_is_quick_enough(new_course, tmp_path):
    """On its longest input, this takes about 0.4 s there, and about 3 s here."""
    course = copy_of(new_course, tmp_path / "course", *WASM, "c.Grading.seconds = 1")
    pairs = "sum(a == y_pred[j] for i, a in enumerate(y_true) for j in range(i + 1) if i == j)"
    hand_in(course, "ada", solved(course).write("accuracy", f"{HEAD}return {pairs} / len(y_true)"))
    assert lost(grade(course)["ada"]) == set()


@slow
def test_nothing_outlives_a_grader_that_is_killed():
    script = """import sys
from cmlearn.classroom.sandbox import Limits, session, wasm
run = session.Session(wasm.WasmSandbox(Limits(60, 400)), Limits(60, 400), session.Needs())
run.run("cell", "1")
print(run._process.pid, run._process.scratch, flush=True)
run.run("cell", "while True: pass")"""
    command = [sys.executable, "-c", script]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=PACKAGE.parent) as grader:
        pid, scratch = grader.stdout.readline().strip().split(" ", 1)
        guest = psutil.Process(int(pid))
        assert not psutil.wait_procs([guest], 1)[0]
        grader.kill()
        grader.stdout.read()  # The keeper holds the other end until it is done.
    assert not psutil.wait_procs([guest], 5)[1] or guest.status() == psutil.STATUS_ZOMBIE
    assert not os.path.exists(scratch)  # noqa: PTH110


@slow
def test_it_is_the_default_without_landlock(new_course, tmp_path, monkeypatch):
    course = copy_of(new_course, tmp_path / "course", "c.Grading.unconfined = False")
    monkeypatch.setattr(linux, "PLATFORM", "darwin")
    notebook = solved(course).write("accuracy", "from mine import accuracy")
    mine = (
        f"import sys\nassert sys.platform == 'emscripten'\n{HEAD}return (y_true == y_pred).mean()"
    )
    hand_in(course, "ada", notebook).with_name("mine.py").write_text(mine)
    assert lost(grade(course)["ada"]) == set()


@slow
def test_what_pyodide_cannot_run_is_held_and_can_be_graded_without_it(new_course, tmp_path):
    course = copy_of(new_course, tmp_path / "course", *WASM)
    right = f"{HEAD}return (y_true == y_pred).mean()"
    answers = {
        "pandas": f"import pandas as pd\n{HEAD}return pd.Series(y_true == y_pred).mean()",
        "command": f"open('a.py', 'w').write({right!r})\n!cp a.py b.py\n%run b.py",
        "wide": f"{HEAD}n = np.array([2**20])\n    try: n *= n\n    except: return 0.0\n"
        "    return n[0] * np.mean(y_true == y_pred) / 2**40",
    }
    for name, answer in answers.items():
        hand_in(course, name, solved(course).write("accuracy", answer))
    hand_in(course, "plain", solved(course))
    holds = {name: item(result, "accuracy").hold for name, result in grade(course).items()}
    assert holds["pandas"].reason is HoldReason.MISSING_LIBRARY
    assert holds["wide"].reason is holds["command"].reason is HoldReason.NOT_RUNNABLE
    command = [sys.executable, "-m", "cmlearn", "course", "grade", LESSON, "--unconfined"]
    assert "submissions: 3." in subprocess.check_output(command, cwd=course.root, text=True)
    assert [lost(result) for result in grade(course).values()] == [set()] * 4


@slow
def test_every_lesson_gives_full_marks_when_solved_and_none_when_blank(tmp_path):
    create_course(tmp_path / "course", LESSONS)
    course = course_at(tmp_path / "course", *WASM)
    for lesson in sorted(path.name for path in course.sources.iterdir() if path.is_dir()):
        hand_in(course, "solved", solved(course, lesson), lesson)
        hand_in(course, "blank", untouched(course, lesson), lesson)
        results = grade(course, lesson)
        assert (lost(results["solved"]), results["blank"].score) == (set(), 0), lesson


@slow
def test_the_image_fits_in_the_longest_path_that_windows_allows():
    cache, image = rf"C:\Users\{'x' * 60}\AppData\Local\cmlearn\cmlearn\Cache", wasm._image()
    assert max(len(f"{cache}/{path.relative_to(image.parent)}") for path in image.rglob("*")) < 260
