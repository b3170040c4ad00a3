"""The learner's and the instructor's commands on Windows's Python, against the same on Linux.

Run by `.ci/wine`. Windows keeps its default encoding, and every folder has a space and an accent.
"""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import urllib3

from cmlearn.classroom.course import Course
from cmlearn.syllabus import LESSONS
from tests.classroom.handing_in import LESSON, Notebook, solved, untouched
from tests.classroom.sitting import Sitter

ROOT = Path(__file__).parents[1]
PROGRAMS = ROOT / "build/wine/windows/Scripts"
ACCURACY = "def accuracy(y_true, y_pred):\n    "
SYSTEM = "import sys; print(f'Ran on {sys.platform} − é')"
PRACTISE = """
import sys
from tests.tutor.practising import play
assert sys.platform == "win32"
play(cm.practice(lessons=[1], count=5, seed=0).round)
assert all("<svg" in getattr(cm.widgets, name)().frame["picture"] for name in cm.widgets.__all__)
"""


def run(folder, *command):
    done = subprocess.run(command, cwd=folder, input="", capture_output=True, encoding="utf-8")
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stdout + done.stderr
    return done.stdout


def windows(folder, *arguments, program="cmlearn"):
    return run(folder, "wine64", PROGRAMS / f"{program}.exe", *arguments)


def linux(folder, *arguments):
    return run(folder, sys.executable, "-m", "cmlearn", *arguments)


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def home(tmp_path):
    (folder := tmp_path / "Zoë Łukasz").mkdir()
    return folder


def test_start_and_a_lesson_with_its_checks_practice_and_widgets(home):
    assert "Zoë Łukasz\\my-lessons" in windows(home, "start", "--no-launch")
    lessons = home / "my-lessons"
    assert len([*lessons.glob("*.ipynb")]) == 1 + len(LESSONS)

    master = Notebook(ROOT / "solutions" / f"{LESSON}.ipynb")
    master.add(f"import sys; sys.path.append({f'Z:{ROOT}'!r}){PRACTISE}").save(lessons / "a.ipynb")
    windows(lessons, "-m", "nbconvert", "--execute", "--inplace", "a.ipynb", program="python")
    cells = Notebook(lessons / "a.ipynb").cells
    checks = [json.dumps(cell["outputs"]) for cell in cells if "cm.check(" in cell["source"]]
    assert checks and all("Right." in check for check in checks)
    progress = (lessons / ".cmlearn/progress.txt").read_text("utf-8")
    assert len({*re.findall(r"solved (\w+)", progress)}) == len(checks)
    assert len(re.findall(r'"family": "\w+", "right": true', progress)) == 5


def test_start_serves_jupyterlab(home):
    (home / "jupyter_server_config.py").write_text("c.LabApp.open_browser = False")
    environment = os.environ | {"JUPYTER_CONFIG_DIR": f"Z:{home}", "JUPYTER_PORT": "0"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    command = ["wine64", PROGRAMS / "cmlearn.exe", "start"]
    with subprocess.Popen(command, cwd=home, env=environment, encoding="utf-8", **pipes) as server:
        try:
            address = next(line.strip() for line in server.stdout if "token=" in line)
            patient = urllib3.Retry(
                connect=8, backoff_factor=0.5
            )  # It prints that before it listens.
            page = urllib3.request("GET", address, retries=patient, timeout=120)
            assert "jupyter-config-data" in page.data.decode()
        finally:
            server.kill()


def test_report(home):
    rows = [f"{'été' if n % 3 else 'hiver'},{n * 37 % 100 / 100}" for n in range(200)]
    (home / "mes données.csv").write_text("\n".join(["vérité,score", *rows]), "utf-8")
    command = ["report", "mes données.csv", "--truth=vérité", "--score=score", "--positive=été"]
    assert windows(home, *command) == linux(home, *command)
    windows(home, *command, "--html", "résumé 1.html")
    assert "été" in (home / "résumé 1.html").read_text("utf-8")


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    """A course that was made on Windows, beside two downloads."""
    (folder := tmp_path_factory.mktemp("taught") / "Zoë Łukasz").mkdir()
    windows(folder, "course", "init", "été 2030")
    root = folder / "été 2030"
    with (root / "nbgrader_config.py").open("a") as config:
        config.write("c.Grading.time_zone = 'Europe/Berlin'\n")
    windows(root, "course", "new", "quiz", "rate_from_counts", "rate_from_counts=2", "--exam")
    windows(root, "course", "release", "1")
    assert "17:00 CET" in windows(root, "course", "due", "1", "2030-03-01", "17:00")
    assert "10%" in windows(root, "course", "late", "10%/day")

    course = Course.around(root)
    right = f"{ACCURACY}return (y_true == y_pred).mean()"
    work = {
        "Zoë Right": solved(course).write("accuracy", "from mine import accuracy").add(SYSTEM),
        "Łukasz Late": solved(course),
        "Wanda Wrong": solved(course).write("accuracy", f"{right} * 100"),
        # No loop is tried, because Wine does not tell one process the CPU time of another.
        "Hal Hog": solved(course).add("hog = []\nwhile True: hog.append(b'x' * 10**7)"),
        "Bob Blank": untouched(course),
    }
    with zipfile.ZipFile(folder / "devoirs 1.zip", "w") as moodle:
        for number, (name, notebook) in enumerate(work.items(), start=1):
            place = f"{name}_{number}_assignsubmission_file_"
            moodle.writestr(f"{place}/leçon.ipynb", json.dumps(notebook.content))
            moodle.writestr(f"{place}/mine.py", right)
    (folder / "élèves.csv").write_text("\n".join(["Name", *work]), "utf-8")
    Sitter(course, "quiz", "ada").solve().save(folder / "quiz" / "ada.ipynb")
    Sitter(course, "quiz", "bob").solve("answer_2").save(folder / "quiz" / "bob.ipynb")
    return root


def teach(cmlearn, taught, name, *options):
    """Grade a copy of the course and hand it back. Gives the exported grades."""
    root = shutil.copytree(taught, taught.with_name(name))
    download = ["../devoirs 1.zip", "--roster", "../élèves.csv"]
    download += ["--handed-in", "łukasz-late", "2030-03-01 18:00"]
    download += ["--handed-in", "rest", "2030-03-01 16:00"]
    cmlearn(root, "course", "grade", "1", *download, *options)
    assert "submissions: 0." in cmlearn(root, "course", "grade", "1", *options)
    cmlearn(root, "course", "grade", "quiz", "../quiz", *options)
    cmlearn(root, "course", "export", "--partial", "--output", "notes é.csv")
    cmlearn(root, "course", "feedback", "1", "--partial", "--to", "moodle", "--output", "é.zip")
    with zipfile.ZipFile(root / "é.zip") as feedback:
        pages = feedback.namelist()
    return table(root / "grades" / f"{LESSON}.csv"), table(root / "notes é.csv"), pages


@pytest.fixture(scope="module")
def on_linux(taught):
    lesson, *_ = outcome = teach(linux, taught, "linux")
    scores = {row["name"].split()[1]: row["score"] for row in lesson}
    assert scores == {"Right": "10", "Late": "9", "Wrong": "9", "Hog": "10", "Blank": "0"}
    return outcome


@pytest.mark.parametrize(("system", "options"), [("emscripten", []), ("win32", ["--unconfined"])])
def test_grades_and_feedback_are_those_of_linux(taught, on_linux, system, options):
    assert teach(windows, taught, system, *options) == on_linux
    graded = Course.around(taught.with_name(system)).autograded(LESSON, "zoe-right")
    assert f"Ran on {system} − é" in str(Notebook(graded / f"{LESSON}.ipynb").cells)
