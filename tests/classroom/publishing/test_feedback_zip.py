"""Each zip is read by the rules of the LMS's own importer, to see whom every file would reach."""

import io
import json
import re
import zipfile
from dataclasses import replace

import nbformat
import pytest

from cmlearn.classroom.publishing.feedback import feedback_notebook, write_zip
from cmlearn.classroom.results import AssignmentResults, StudentResult
from cmlearn.errors import UserError
from tests.classroom.collecting.downloads import SmallCourse, marks, work
from tests.classroom.collecting.downloads import write_zip as zipped
from tests.classroom.publishing.sample import MARKUP, RIGHT, UNMARKED, WRONG, sample

WORKSHEET = "Identifier,Full name,Email address,Group,Grade,Maximum grade,Last modified (grade)\n"


@pytest.fixture
def course(tmp_path):
    return SmallCourse(tmp_path)


def hand_back(course, collection, to, waiting=(), **options):
    """The work that each file quotes, by its name, and what the instructor is told."""
    students = []
    for each, mark in zip(collection.submissions, marks(collection).values(), strict=True):
        answer = replace(RIGHT, answer=f"work_of_{mark}")
        students.append(StudentResult(each, [answer, *[UNMARKED] * (mark in waiting)]))
    told = write_zip(course, AssignmentResults("ps1", 3, students), to, **options)
    with zipfile.ZipFile(course.exports / f"ps1-feedback-{to}.zip") as archive:
        assert len(set(archive.namelist())) == len(archive.namelist())
        files = {name: archive.read(name) for name in archive.namelist()}
    return {name: quoted(content) for name, content in files.items()}, told


def quoted(content):
    if zipfile.is_zipfile(io.BytesIO(content)):
        content = zipfile.ZipFile(io.BytesIO(content)).read("feedback.html")
    (mark,) = re.findall(r"work_of_(\w+)", content.decode())
    return mark


def by_moodle(files):
    """mod/assign/feedback/file/importziplib.php splits a folder's name at its underscores."""
    pieces = {name: name.partition("/")[0].split("_") for name in files}
    assert all(each[2:4] == ["assignsubmission", "file"] for each in pieces.values())
    assert len({each[1] for each in pieces.values()}) == len(files)
    return {int(pieces[name][1]): mark for name, mark in files.items()}


def by_canvas(files):
    """app/models/abstract_assignment.rb takes the first two numbers for the user and the file."""

    def reached(name):
        pieces = name.split("_")
        ids = pieces[1:3] if pieces[0] == "anon" else [p for p in pieces if p.isdigit()][:2]
        return *ids, name.rpartition(".")[2]

    return {reached(name): mark for name, mark in files.items()}


def test_moodle_keeps_namesakes_apart_and_reads_no_number_in_a_name(course):
    people = {11: "Sam Lee", 12: "Sam Lee", 13: "Al_11_assignsubmission_file Bo", 14: "李 明"}
    rows = "".join(f"Participant {n},{name},s{n}@x.edu,,,3,-\n" for n, name in people.items())
    people[13] = "Al 11 assignsubmission file Bo"  # as Moodle's download spells it
    files = {f"{name}_{n}_assignsubmission_file_/a.ipynb": work(n) for n, name in people.items()}
    files, _ = hand_back(course, course.collect(files, roster=WORKSHEET + rows), "moodle")
    assert by_moodle(files) == {n: str(n) for n in people}


def test_moodle_gives_a_groups_feedback_to_its_members_and_not_to_whoever_has_its_number(course):
    rows = [
        (1, "Ann", "Red"),
        (2, "Bo", "Red"),
        (3, "Cy", "Blue"),
        (4, "Di", "Blue"),
        (5, "Ed", ""),
    ]
    sheet = WORKSHEET + "".join(f"Participant {n},{a},{a}@x.edu,{g},,3,-\n" for n, a, g in rows)
    download = {
        "Red_3_assignsubmission_file_/a.ipynb": work("red"),
        "Blue_5_assignsubmission_file_/a.ipynb": work("blue"),
    }
    with pytest.raises(UserError, match="--template"):
        hand_back(course, course.collect(download), "moodle")
    files, _ = hand_back(course, course.collect(download, roster=sheet), "moodle")
    assert by_moodle(files) == {1: "red", 2: "red", 3: "blue", 4: "blue"}


def test_canvas_gets_the_id_and_the_kind_of_the_file_that_was_graded(course, tmp_path):
    inner = zipped(tmp_path / "inner.zip", {"ps1.ipynb": work("kim")}).read_bytes()
    download = {
        "leesam_LATE_4711_9001_2_ps1.ipynb": work("sam"),
        "leesam_LATE_4711_9007_notes.pdf": b"%PDF",
        "team_1_4712_9002_ps1.ipynb": work("team"),
        "kim_4713_9003_all.zip": inner,
        "al_4714_9004_ps1.pdf": b"%PDF",
    }
    files, told = hand_back(course, course.collect(download), "canvas", unfinished=True)
    assert by_canvas(files) == {
        ("4711", "9001", "ipynb"): "sam",
        ("4712", "9002", "ipynb"): "team",
        ("4713", "9003", "zip"): "kim",
    }
    assert re.search("1 to be sent by hand.*al_4714", told)
    again = course.collect({"leesam_4711_9100_ps1.ipynb": work("later")}, day=2)
    assert by_canvas(hand_back(course, again, "canvas")[0])["4711", "9100", "ipynb"] == "later"


def test_canvas_takes_anonymous_work_back(course):
    collection = course.collect({"anon_12345_9001_ps1.ipynb": work("a")})
    assert by_canvas(hand_back(course, collection, "canvas")[0]) == {
        ("12345", "9001", "ipynb"): "a"
    }


def test_brightspace_gets_its_own_folders_back(course):
    folders = {
        "7-42 - Sam Lee - Jul 30, 2026 1053 PM": "a",
        "71-42 - Sam Lee - Jul 30, 2026 1054 PM": "b",
    }
    download = {f"{folder}/ps1.ipynb": work(mark) for folder, mark in folders.items()}
    download["7-42 - Sam Lee - Jul 29, 2026 900 AM/ps1.ipynb"] = work("old")
    files, _ = hand_back(course, course.collect(download), "brightspace")
    assert files == {f"{folder}/feedback.html": mark for folder, mark in folders.items()}


@pytest.mark.parametrize("to", ["moodle", "brightspace"])
def test_one_systems_numbers_are_never_given_to_another(course, to):
    with pytest.raises(UserError):
        hand_back(course, course.collect({"leesam_4711_9001_ps1.ipynb": work("a")}), to)
    assert not course.exports.exists()


def test_work_that_waits_is_left_out_unless_it_is_asked_for(course):
    collection = course.collect({f"s_{n}_9{n}_ps1.ipynb": work(n) for n in (101, 102)})
    files, told = hand_back(course, collection, "canvas", waiting=["102"])
    assert list(files.values()) == ["101"]
    assert "1 left out, as they wait for a person" in told
    assert len(hand_back(course, collection, "canvas", waiting=["102"], unfinished=True)[0]) == 2


def test_a_receipt_from_an_earlier_version_is_completed_by_the_same_download(course):
    download = {"leesam_4711_9001_ps1.ipynb": work("a")}
    collection = course.collect(download)
    (path,) = course.collected.rglob("leesam_4711.json")
    path.write_text(
        json.dumps({k: v for k, v in json.loads(path.read_text()).items() if k != "address"})
    )
    with pytest.raises(UserError, match="grade that download again"):
        hand_back(course, collection, "canvas")
    assert len(hand_back(course, course.collect(download), "canvas")[0]) == 1


def test_the_notebook_is_valid_keeps_text_as_text_and_has_practice_to_run():
    mistaken = replace(WRONG.verdict, misconception="recall instead of precision")
    item = replace(WRONG, verdict=mistaken, answer=f"a = 1\n\n# $5 `{MARKUP}` $1", comment="$x^2$")
    result = replace(sample().students[1], items=[item])
    notebook = nbformat.reads(feedback_notebook(sample(), result), as_version=4)
    nbformat.validate(notebook)
    _, shown, practice = (cell.source for cell in notebook.cells)
    assert not re.search("<script|[\n$`]", shown)
    assert r"\(x^2\)" in shown
    assert practice.endswith('cm.practice(mistake="recall instead of precision", count=5)')
