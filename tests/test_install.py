"""The course works away from the checkout, and run.py sets itself up."""

import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

import run
from cmlearn import bundled

ROOT = Path(__file__).parent.parent
USE_THE_PACKAGE = """
import cmlearn as cm
print(cm.__file__, len(cm.datasets.adult()), sep="\\n")
cm.reference()
"""


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def notebooks(folder):
    return sorted(path.name for path in folder.glob("*.ipynb"))


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    """A source archive, and the wheel that is built from it."""
    folder = tmp_path_factory.mktemp("dist")
    call(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT)
    return folder


@pytest.fixture
def wheel(dist):
    return next(dist.glob("*.whl"))


@pytest.fixture
def git_url(dist, tmp_path):
    """A repository of the files as they stand, whether or not they are committed yet."""
    with tarfile.open(next(dist.glob("*.tar.gz"))) as archive:
        archive.extractall(tmp_path / "source", filter="data")
    (repository,) = (tmp_path / "source").iterdir()
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for step in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "Test"]):
        call("git", *step, cwd=repository)
    return f"git+{repository.as_uri()}"


@pytest.mark.parametrize("source", ["wheel", "git_url"])
def test_an_installed_course_needs_no_checkout(source, request, tmp_path):
    site = tmp_path / "site"
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--no-compile"]
    package = request.getfixturevalue(source)
    call(sys.executable, "-m", "pip", "install", *offline, "--target", site, package)
    elsewhere = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(site)}}

    printed = call(sys.executable, "-X", "utf8", "-c", USE_THE_PACKAGE, **elsewhere)
    location, records, heading, *_ = printed.splitlines()
    assert Path(location).is_relative_to(site)
    assert records == "8000"
    assert heading == "# The metrics on one page"

    call(shutil.which("cmlearn", path=site / "bin"), "start", "--no-launch", **elsewhere)
    assert notebooks(tmp_path / "my-lessons") == ["00-welcome.ipynb", *notebooks(bundled.LESSONS)]
    assert notebooks(site / "cmlearn/_bundled/solutions") == notebooks(bundled.MASTERS) != []
    assert (site / "cmlearn/workspace/jupyter/labconfig/page_config.json").exists()


@pytest.fixture
def installs(tmp_path, monkeypatch):
    """Point run.py at a scratch project. Gives the (extras, force) that pip is asked for."""
    asked = []

    def install(extras, force):
        asked.append((extras, force))
        return True

    (tmp_path / "pyproject.toml").write_text("first")
    for name in ("ENVIRONMENT", "PYTHON", "RECEIPT", "ROOT"):
        monkeypatch.setattr(run, name, tmp_path / getattr(run, name).relative_to(run.ROOT))
    monkeypatch.setattr(run, "install", install)
    return asked


def test_run_installs_only_what_is_missing_or_changed(installs):
    for extras in ("", "", run.TEST, "", run.SITE):
        run.set_up(extras)
    assert installs == [("", True), (run.TEST, False)]
    (run.ROOT / "pyproject.toml").write_text("second")
    run.set_up("")
    assert installs[2:] == [("", False)]
    assert Path(call(run.PYTHON, "-c", "import sys; print(sys.prefix)").strip()) == run.ENVIRONMENT


def test_run_repairs_an_interrupted_install(installs, monkeypatch):
    def interrupt(extras, force):
        raise KeyboardInterrupt

    run.set_up("")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(run, "install", interrupt)
        run.set_up(run.TEST)
    run.set_up("")
    assert installs == [("", True), ("", True)]


def test_run_rebuilds_an_environment_that_lost_its_python(installs):
    run.set_up("")
    run.PYTHON.unlink()
    run.set_up("")
    assert installs == [("", True), ("", True)]


def test_the_course_still_starts_after_the_test_tools_fail_to_download(installs, monkeypatch):
    run.set_up("")
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="install failed"):
        patch.setattr(run, "install", lambda extras, force: False)
        run.set_up(run.TEST)
    run.set_up("")
    assert installs == [("", True)]


@pytest.mark.parametrize(
    ("typed", "command"),
    [
        ("", "cmlearn start"),
        ("--fresh 3", "cmlearn start --fresh 3"),
        ("course init stats", "cmlearn course init stats"),
        ("test -k roc", "pytest -n auto -k roc"),
    ],
)
def test_run_passes_on_its_arguments(installs, monkeypatch, typed, command):
    handed_over = []
    monkeypatch.chdir(run.ROOT)
    monkeypatch.setattr(run, "get_chromium", lambda: None)
    monkeypatch.setattr(run, "hand_over", lambda *arguments: handed_over.extend(arguments))
    run.main(typed.split())
    assert handed_over == command.split()
