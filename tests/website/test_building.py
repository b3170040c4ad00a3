"""A build that goes wrong names its cause, and costs nobody a file."""

import hashlib
import shutil
import sys
from pathlib import Path

import nbformat
import pytest

from cmlearn import bundled, runtime
from cmlearn.cli import main
from cmlearn.errors import UserError
from cmlearn.syllabus import LESSONS
from cmlearn.website import contents
from cmlearn.website.destination import INVENTORY, replacing
from cmlearn.workspace.layout import WELCOME
from tests.platforms import link
from tests.website.visiting import serving

ARCHIVE = f"pyodide-{runtime.PYODIDE_VERSION}.tgz"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def read(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != INVENTORY)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def publish(folder, files):
    with replacing(folder) as draft:
        write(draft, files)


@pytest.fixture
def site(tmp_path):
    folder = tmp_path / "www" / "site"
    publish(folder, {"index.html": "first", "files/old/a.ipynb": "first"})
    return folder


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(runtime.pooch, "os_cache", lambda name: tmp_path / "cache")
    return tmp_path / "cache"


def test_a_new_site_replaces_ours_and_keeps_what_was_added(site):
    added = {"CNAME": "course.example.org", ".git/HEAD": "ref", "files/notes.txt": "mine"}
    write(site, added)
    for release in ("second", "third"):
        publish(site, {"index.html": release})
        assert read(site) == {"index.html": release, **added}
    assert not (site / "files" / "old").exists()
    assert list(site.parent.iterdir()) == [site]


def test_an_added_file_is_not_written_over(site):
    write(site, {"notes.txt": "mine"})
    before = read(site)
    with pytest.raises(UserError, match=r"notes\.txt"):
        publish(site, {"notes.txt": "ours"})
    assert read(site) == before


def test_an_interrupted_swap_puts_the_earlier_site_back(site, monkeypatch):
    before, rename = read(site), Path.rename

    def interrupted(path, target):
        if path.name == "draft":
            raise KeyboardInterrupt
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        publish(site, {"index.html": "second"})
    assert read(site) == before


@pytest.mark.parametrize(("target", "cause"), [(".", "not a site"), ("index.html", "is a file")])
def test_somebody_elses_folder_is_left_alone(tmp_path, capsys, target, cause):
    theirs = {"index.html": "theirs", "jupyter-lite.json": "{}"}
    write(tmp_path, theirs)
    assert main(["site", str(tmp_path / target)]) == 1
    assert cause in capsys.readouterr().err
    assert read(tmp_path) == theirs


def test_the_current_folder_is_not_replaced(site, monkeypatch, capsys):
    monkeypatch.chdir(site)
    assert main(["site", "."]) == 1
    assert "from outside" in capsys.readouterr().err


def test_a_failed_download_leaves_the_earlier_site_whole(site, cache, monkeypatch, capsys):
    before = read(site)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    assert main(["site", str(site)]) == 1
    message = capsys.readouterr().err
    assert "Could not download" in message and "No matching distribution" in message
    assert read(site) == before
    assert list(site.parent.iterdir()) == [site]


def test_a_missing_extra_is_named(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "cmlearn.website", None)
    assert main(["site", str(tmp_path)]) == 1
    assert "[site]" in capsys.readouterr().err


@pytest.fixture
def mirror(tmp_path, cache, monkeypatch):
    """The runtime's place in an npm registry of our own, on a machine without npm."""
    archive = tmp_path / "registry" / "pyodide" / "-" / ARCHIVE
    write(archive.parent, {ARCHIVE: "runtime"})
    monkeypatch.setattr(runtime, "PYODIDE_SHA256", hashlib.sha256(b"runtime").hexdigest())
    with serving(tmp_path / "registry") as url:
        monkeypatch.setenv("npm_config_registry", url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("PATH", "")
        yield archive


def test_the_runtime_is_downloaded_once_and_again_if_damaged(mirror):
    runtime.pyodide().write_text("damaged")
    assert runtime.pyodide().read_text() == "runtime"
    mirror.unlink()
    assert runtime.pyodide().read_text() == "runtime"


def test_a_changed_runtime_is_refused(mirror, cache):
    mirror.write_text("something else")
    with pytest.raises(UserError, match="wrong SHA-256"):
        runtime.pyodide()
    assert list(cache.iterdir()) == []


def test_a_registry_without_the_runtime_is_named(mirror):
    mirror.unlink()
    with pytest.raises(UserError, match=r"npm registry: 404"):
        runtime.pyodide()


def test_the_runtime_is_the_one_that_the_kernel_was_made_for():
    from jupyterlite_pyodide_kernel.constants import PYODIDE_VERSION

    assert runtime.PYODIDE_VERSION == PYODIDE_VERSION


@pytest.fixture
def course(tmp_path):
    folder = tmp_path / "course"
    write(folder, {"secret_seed.txt": "secret", "release/week [1]/a b.ipynb": "{}"})
    return folder


def test_assignments_keep_their_folders_and_lose_hidden_files(course, tmp_path):
    extras = ["data/rows.csv", ".ipynb_checkpoints/a.ipynb", ".cmlearn/progress.txt"]
    write(course / "release" / "week [1]", dict.fromkeys(extras, ""))
    contents.lay_out_assignments(tmp_path / "files", course)
    assert set(read(tmp_path / "files")) == {
        WELCOME,
        "week [1]/a b.ipynb",
        "week [1]/data/rows.csv",
    }
    welcome = nbformat.read(tmp_path / "files" / WELCOME, as_version=4).cells[0].source
    assert "[week &#91;1&#93;&#58; a b](week%20%5B1%5D/a%20b.ipynb)" in welcome


def test_a_master_in_the_release_is_refused(course, tmp_path):
    shutil.copy(bundled.MASTERS / LESSONS[0].notebook, course / "release" / "week [1]")
    with pytest.raises(UserError, match="holds solutions"):
        contents.lay_out_assignments(tmp_path / "files", course)


def test_a_link_out_of_the_release_is_refused(course, tmp_path):
    link(course / "release" / "week [1]" / "data.txt", course / "secret_seed.txt")
    with pytest.raises(UserError, match="is a link"):
        contents.lay_out_assignments(tmp_path / "files", course)


def test_a_folder_with_no_release_is_refused(tmp_path):
    with pytest.raises(UserError, match="no released assignment"):
        contents.lay_out_assignments(tmp_path / "files", tmp_path)
