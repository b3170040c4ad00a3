import pytest

from cmlearn.classroom.collecting import Deadline, submission_in
from cmlearn.errors import UserError
from tests.classroom.collecting.downloads import marks, notebook, snapshot, work, write_folder

A, OTHER = work("a"), work("other")
SCRATCH = b'{"cells": [{"cell_type": "code", "source": "1 + 1"}]}'


def hand_in(course, files):
    return course.collect({f"Sam_1_assignsubmission_file_/{name}": c for name, c in files.items()})


@pytest.mark.parametrize(
    "files",
    [
        {"ps1.ipynb": notebook(), "ps1-Copy1.ipynb": A},
        {"ps1.ipynb": notebook("return 'other'", lesson="ps2"), "x.ipynb": A},
        {"ps1.ipynb": SCRATCH, "Untitled.ipynb": A},
        {"ps1.ipynb": A, "backup.ipynb": OTHER},
        {"ps1.json": A, "data.json": b"[1]"},
        {"ps1": A},
        {"ps1.ipynb": b"\xef\xbb\xbf" + A},
        {"mine.ipynb": notebook("return 'a'", metadata=False)},
        {".ipynb_checkpoints/ps1-checkpoint.ipynb": A},
    ],
)
def test_the_work_is_found_by_its_content(course, files):
    collection = hand_in(course, files)
    assert marks(collection) == {"sam": "a"}
    assert set(files.values()) <= set(snapshot(course.root / "submitted").values())


@pytest.mark.parametrize(
    ("files", "problem"),
    [
        ({"ps1.ipynb.pdf": b"%PDF"}, "No notebook was handed in, only 'ps1.ipynb.pdf'."),
        ({"ps1.ipynb": notebook(lesson="ps2")}, "ps1.ipynb is the notebook of ps2."),
        ({"ps1.ipynb": SCRATCH}, "ps1.ipynb is not this assignment's notebook."),
        ({"ps1.ipynb": notebook(), "work.zip": b"PK"}, "work.zip is not a complete zip."),
    ],
)
def test_the_wrong_thing_is_flagged_and_not_graded(course, files, problem):
    (submission,) = hand_in(course, files).submissions
    assert (submission.problem, submission.notebooks) == (problem, {})


def test_a_broken_notebook_goes_to_grading_before_an_untouched_one(course):
    (submission,) = hand_in(course, {"ps1.ipynb": notebook(), "ps1 (1).ipynb": A[:50]}).submissions
    assert submission.notebooks["ps1.ipynb"].read_bytes() == A[:50]
    assert "ps1 (1).ipynb was graded" in submission.notes[0]


def test_an_untouched_notebook_is_graded_and_queried(course):
    (submission,) = hand_in(course, {"ps1.ipynb": notebook()}).submissions
    assert submission.notebooks
    assert "wrong copy" in submission.notes[0]


def test_a_students_own_modules_stay_beside_the_notebook(course):
    hand_in(course, {"hw/ps1.ipynb": A, "hw/helper.py": b"x", "hw/timestamp.txt": b"1999-01-01"})
    files = snapshot(course.root / "submitted/sam/ps1")
    assert files["helper.py"] == b"x"
    assert "timestamp.txt" not in files


def test_submitted_is_read_as_it_is(course):
    files = {"sam/ps1/ps1 (1).ipynb": A, "sam/ps1/timestamp.txt": b"soon", "jo/ps1.ipynb": A}
    submitted = write_folder(course.root / "submitted", files)
    collection = course.collect()
    assert marks(collection) == {"sam": "a"}
    assert collection.submissions[0].timestamp is None
    assert collection.submissions[0].notes == ["Its timestamp.txt cannot be read as a time."]
    assert [file.path for file in collection.unmatched] == ["submitted/jo/ps1.ipynb"]
    assert snapshot(submitted) == files
    found = submission_in(course, "ps1", "sam", Deadline())
    assert found.notebooks == collection.submissions[0].notebooks


def test_another_assignments_download_is_refused_whole(course):
    files = {"sam.ipynb": A, "jo.ipynb": OTHER}
    with pytest.raises(UserError, match="work for ps1, and none for ps2"):
        course.collect(files, assignment="ps2")
    assert not (course.root / "submitted").exists()
    mixed = course.collect(files | {"kim.ipynb": notebook(lesson="ps2")}, assignment="ps2")
    assert [bool(each.problem) for each in mixed.submissions] == [True, False, True]
