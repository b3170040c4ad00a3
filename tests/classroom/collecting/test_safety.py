import io
import shutil
import stat
import zipfile

import pytest

from cmlearn.classroom.collecting import collect, downloads
from cmlearn.errors import UserError
from tests.classroom.collecting.downloads import (
    SmallCourse,
    marks,
    snapshot,
    work,
    write_folder,
    write_zip,
)
from tests.platforms import link

OLD, NEW = work("old"), work("new")
NAMES = {
    "canvas": ("sam_1_10_ps1.ipynb", "sam_1_20_ps1.ipynb"),
    "moodle": ("Sam_1_assignsubmission_file_ps1.ipynb",) * 2,
    "blackboard": tuple(f"ps1_sam_attempt_2026-03-0{d}-10-00-00_ps1.ipynb" for d in "12"),
    "plain": ("sam.ipynb",) * 2,
}


@pytest.mark.parametrize("lms", NAMES)
def test_a_newer_attempt_shelves_the_old_and_an_older_one_changes_nothing(course, lms):
    old, new = NAMES[lms]
    course.collect({old: OLD}, day=1)
    assert [*marks(course.collect({new: NEW}, day=2)).values()] == ["new"]
    assert OLD in snapshot(course.root / "collected").values()
    again = course.collect({old: OLD}, day=1)
    assert [*marks(again).values()] == ["new"]
    assert "older" in again.unmatched[0].reason


def test_a_later_pdf_does_not_displace_a_notebook(course):
    course.collect({"sam_1_10_ps1.ipynb": OLD})
    assert marks(course.collect({"sam_1_20_ps1.pdf": b""}, day=2)) == {"sam_1": "old"}


def test_the_instructors_mending_survives_the_same_download(course):
    course.collect({"sam_1_10_ps1.pdf": b""})
    write_folder(course.root, {"submitted/sam_1/ps1/ps1.ipynb": NEW})
    collection = course.collect({"sam_1_10_ps1.pdf": b""}, day=2)
    assert marks(collection) == {"sam_1": "new"}
    assert not collection.submissions[0].problem


def test_a_later_attempt_from_the_exchange_stays(course):
    files = {"ps1.ipynb": NEW, "timestamp.txt": b"2026-03-05 10:00:00.000000 UTC"}
    write_folder(course.root / "submitted/sam/ps1", files)
    assert marks(course.collect({"sam.ipynb": OLD})) == {"sam": "new"}


@pytest.mark.parametrize("moves", range(4))
@pytest.mark.parametrize("after_moving", [False, True])
def test_killed_at_any_move_it_ends_the_same(tmp_path, monkeypatch, moves, after_moving):
    course, move, budget = SmallCourse(tmp_path), shutil.move, iter(range(moves))
    course.collect({"sam.ipynb": OLD, "jo.ipynb": OLD})

    def dying_move(*paths):
        dies = next(budget, None) is None
        if after_moving or not dies:
            move(*paths)
        if dies:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(shutil, "move", dying_move)
        course.collect({"sam.ipynb": NEW, "jo.ipynb": NEW}, day=2)
    assert marks(course.collect({"sam.ipynb": NEW, "jo.ipynb": NEW}, day=2)) == {
        "sam": "new",
        "jo": "new",
    }
    assert [*snapshot(course.root / "collected").values()].count(OLD) == 2


def test_nothing_is_written_outside_a_students_folder(course):
    link = zipfile.ZipInfo("jo_2_1_ps1.ipynb")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    inner = write_zip(io.BytesIO(), {"../../out.py": b"", "ps1.ipynb": NEW}).getvalue()
    escapes = {"../out.ipynb": NEW, "..\\out.ipynb": NEW, f"{course.folder}/out.ipynb": NEW}
    odd = {"sam_1_2_..": b"", "sam_1_3_a": b"", "sam_1_4_a/b": b"", "sam_1_5_" + "x" * 300: b""}
    collection = course.collect({"sam_1_1_a.zip": inner, link: b"../ps1.ipynb", **escapes, **odd})
    assert marks(collection) == {"sam_1": "new", "jo_2": None}
    assert len(collection.unmatched) == len(escapes)
    assert not list(course.folder.rglob("out.*"))
    assert not any(path.is_symlink() for path in course.folder.rglob("*"))


def test_links_in_folders_are_not_followed(course):
    source = write_folder(course.folder / "in", {"sam.ipynb": NEW, "al.ipynb": NEW})
    link(source / "jo.ipynb", course.root / "source/ps1/ps1.ipynb")
    (course.root / "submitted").mkdir()
    link(course.root / "submitted/al", course.root / "source")
    masters = snapshot(course.root / "source")
    assert marks(collect(course, "ps1", source)) == {"sam": "new", "jo": None, "al": None}
    assert snapshot(course.root / "source") == masters


def test_one_students_excess_costs_only_that_student(course, monkeypatch):
    monkeypatch.setattr(downloads, "MAX_FILE_BYTES", 5000)
    monkeypatch.setattr(downloads, "MAX_ATTEMPT_FILES", 3)
    data = {f"jo/{n}.csv": b"" for n in range(9)}
    collection = course.collect({"sam/ps1.ipynb": NEW + b" " * 5000, "jo/ps1.ipynb": NEW, **data})
    jo, sam = collection.submissions
    assert marks(collection) == {"jo": "new", "sam": None}
    assert "larger than the limit" in sam.problem
    assert "Left out" in jo.notes[0]


def test_a_damaged_member_costs_only_its_student(course):
    source = write_zip(course.folder / "in.zip", {"sam.ipynb": OLD, "jo.ipynb": NEW})
    source.write_bytes(source.read_bytes().replace(b"'old'", b"'bad'"))
    assert marks(collect(course, "ps1", source)) == {"jo": "new", "sam": None}


def test_a_download_past_the_limit_is_refused_before_any_writing(course, monkeypatch):
    monkeypatch.setattr(downloads, "MAX_DOWNLOAD_FILES", 1)
    with pytest.raises(UserError, match="past the limit"):
        course.collect({"sam.ipynb": NEW, "jo.ipynb": NEW})
    assert not (course.root / "submitted").exists()
