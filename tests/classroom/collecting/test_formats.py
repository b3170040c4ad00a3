import io
from datetime import datetime

import pytest
from nbgrader.coursedir import CourseDirectory

from cmlearn.classroom.collecting import collect
from cmlearn.classroom.lms.interface import to_utc
from cmlearn.errors import UserError
from tests.classroom.collecting.downloads import (
    SmallCourse,
    marks,
    notebook,
    snapshot,
    work,
    write_folder,
    write_zip,
)
from tests.platforms import WINDOWS


def zipped(files):
    return write_zip(io.BytesIO(), files).getvalue()


A, B, OLD = work("a"), work("b"), work("old")
DOWNLOADS = {
    "canvas": (
        {
            "leesam_11_900_ps1.ipynb": OLD,
            "leesam_11_905_ps1-1.ipynb": A,
            "müllerzoë_LATE_12_901_01_02_ps1 (1).ipynb": B,
            "kim_13_text.html": b"hello",
        },
        {"leesam_11": "a", "mullerzoe_12": "b", "kim_13": None},
    ),
    "canvas, anonymous": (
        {"anon_aB3x9_900_ps1.ipynb": A, "LATE_anon_77777_901_ps1.ipynb": B},
        {"anon_aB3x9": "a", "anon_77777": "b"},
    ),
    "moodle": (
        {
            "Sam Lee_5_assignsubmission_file_/ps1.ipynb": A,
            "李明_6_assignsubmission_file/x/ps1.ipynb.json": B,
            "Sam Lee_5_assignsubmission_onlinetext_/onlinetext.html": b"hello",
        },
        {"sam-lee": "a", "李明": "b"},
    ),
    "moodle, flat, one name twice": (
        {
            "Sam Lee_5_assignsubmission_file_ps1.ipynb": A,
            "Sam Lee_6_assignsubmission_file_ps1.ipynb.txt": B,
        },
        {"sam-lee_5": "a", "sam-lee_6": "b"},
    ),
    "moodle, anonymous": (
        {"Participant_5_assignsubmission_file_/ps1.ipynb": A},
        {"participant_5": "a"},
    ),
    "moodle, groups": (
        {
            "Team A_2_assignsubmission_file/ps1.ipynb": A,
            "Default group_assignsubmission_file/ps1.ipynb": B,
        },
        {"team-a": "a", "default-group": "b"},
    ),
    "blackboard": (
        {
            "Set_1_s_lee_attempt_2026-03-02-09-00-00_ps1.ipynb": A,
            "Set_1_s_lee_attempt_2026-03-01-23-00-00_ps1.ipynb": OLD,
            "Set_1_s_lee_attempt_2026-03-02-09-00-00.txt": b"Name: Sam Lee (s_lee)\r\n",
            "Set_1_s_kim_poging_2026-03-01-10-00-00_my_ps1.ipynb": B,
        },
        {"s_lee": "a", "s_kim": "b"},
    ),
    "brightspace": (
        {
            "7-42 - Sam Lee - Jul 30, 2026 1053 PM/ps1.ipynb": A,
            "7-42 - Sam Lee - Jul 30, 2026 1201 AM/ps1.ipynb": OLD,
            "7-42 - Sam Lee - Jul 31, 2026 900 AM/figure.png": b"",
            "index.html": b"",
            "8-42 - Jo Smith-Ray - 05 March 2026 612\u202fPM - ps1.ipynb": B,
        },
        {"sam-lee_7": "a", "jo-smith-ray_8": "b"},
    ),
    "a file each": (
        {
            "sam.ipynb": A,
            "sam.pdf": b"",
            "ps1_Jo Ray (1).ipynb": B,
            "student-1.ipynb": A,
            "student-2.ipynb": B,
        },
        {"sam": "a", "Jo-Ray": "b", "student-1": "a", "student-2": "b"},
    ),
    "a folder each": (
        {
            "sam/ps1.ipynb": A,
            "jo/deep/final.IPYNB": B,
            "kim/report.pdf": b"",
            "al/ps1_2026_03_x.ipynb": A,
        },
        {"sam": "a", "jo": "b", "kim": None, "al": "a"},
    ),
    "dates in names": (
        {"sam_2026_03_01.ipynb": A, "jo_2026_03_02.ipynb": B},
        {"sam_2026_03_01": "a", "jo_2026_03_02": "b"},
    ),
    "numbers in names": (
        {"hw_2_1_sam.ipynb": A, "hw_2_1_jo.ipynb": B},
        {"hw_2_1_sam": "a", "hw_2_1_jo": "b"},
    ),
    "one folder": ({"sam/ps1.ipynb": A}, {"sam": "a"}),
    "a zip each": (
        {
            "sam.zip": zipped(
                {"hw/ps1.ipynb": A, "hw/.ipynb_checkpoints/ps1-checkpoint.ipynb": OLD}
            ),
            "jo.zip": zipped({"inner.zip": zipped({"ps1.ipynb": B})}),
        },
        {"sam": "a", "jo": "b"},
    ),
    "another submitted folder": (
        {
            "sam/ps1/ps1.ipynb": A,
            "sam/ps1/timestamp.txt": b"2026-03-01 10:00:00 UTC",
            "sam/ps2/ps2.ipynb": notebook(lesson="ps2"),
            "jo/ps1/ps1.ipynb": B,
        },
        {"sam": "a", "jo": "b"},
    ),
    "the download zipped again": (
        {"submissions.zip": zipped({"leesam_11_9_ps1.ipynb": A})},
        {"leesam_11": "a"},
    ),
}


@pytest.mark.parametrize("write", [write_zip, write_folder])
@pytest.mark.parametrize("wrapper", ["", "Week 3/"])
@pytest.mark.parametrize("name", DOWNLOADS)
def test_each_student_gets_their_latest_notebook(course, name, wrapper, write):
    files, expected = DOWNLOADS[name]
    files = {wrapper + path: content for path, content in files.items()}
    litter = {f"__MACOSX/._{next(iter(files))}": b"\0", ".DS_Store": b"\0"}
    source = write(course.folder / "download", files | litter)
    collection = collect(course, "ps1", source)
    assert marks(collection) == expected
    assert collection.unmatched == []
    for each in collection.submissions:
        assert bool(each.problem) == (expected[each.student.id] is None)
        assert each.problem or each.notebooks["ps1.ipynb"] == each.folder / "ps1.ipynb"
        assert len(list(each.folder.glob("*.ipynb"))) == len(each.notebooks)
        assert CourseDirectory().get_existing_timestamp(each.folder) == each.timestamp

    before = snapshot(course.folder)
    assert collect(course, "ps1", source) == collection == collect(course, "ps1")
    assert snapshot(course.folder) == before


def test_blackboard_gives_the_name_and_the_time(course):
    kim, lee = course.collect(
        DOWNLOADS["blackboard"][0], due=to_utc(datetime(2026, 3, 2))
    ).submissions
    assert (lee.student.name, lee.late, kim.late) == ("Sam Lee", True, False)
    assert lee.timestamp == to_utc(datetime(2026, 3, 2, 9))


@pytest.mark.parametrize(
    ("names", "roster", "accounts"),
    [
        (["team_1_4711_9001_ps1.ipynb"], None, ["4711"]),
        (["team_1_LATE_4711_9001_ps1.ipynb"], None, ["4711"]),
        (["lab_101_47_901_ps1.ipynb", "lab_102_48_902_ps1.ipynb"], None, ["47", "48"]),
        (["lab_101_47_901_ps1.ipynb"], 'Student,ID,Section\n"Lee, Sam",47,A\nJo,101,A', ["47"]),
        (["leesam_4711_9001_2026_ps1.ipynb"], None, ["4711"]),
        (["leesam_7_9_1_ps1.ipynb"], 'Student,ID,Section\n"Lee, Sam",7,A\nJo,9,A', ["7"]),
    ],
)
def test_the_number_in_a_canvas_groups_name_is_no_user(course, names, roster, accounts):
    submissions = course.collect(dict.fromkeys(names, A), roster=roster).submissions
    assert [each.student.lms_id for each in submissions if each.folder] == accounts


@pytest.mark.parametrize("encoding", ["utf-8", "oem" if WINDOWS else "cp850"])
def test_accents_survive_a_zip_that_names_no_encoding(course, encoding):
    student = "Zoë Søren Müller".encode(encoding, "ignore").decode(encoding)  # America's has no ø.
    name = f"{student}.ipynb"
    stand_in = "x" * len(name.encode(encoding))
    source = write_zip(course.folder / "in.zip", {stand_in: A})
    source.write_bytes(source.read_bytes().replace(stand_in.encode(), name.encode(encoding)))
    assert collect(course, "ps1", source).submissions[0].student.name == student


def test_the_courses_folders_may_have_other_names(tmp_path):
    course = SmallCourse(tmp_path, source_directory="masters", submitted_directory="in/box")
    assert marks(course.collect({"sam.ipynb": A})) == {"sam": "a"}
    assert (course.root / "in/box/sam/ps1/ps1.ipynb").read_bytes() == A
    assert {path.name for path in course.root.iterdir()} == {"masters", "in", "collected"}


def test_files_that_are_nobodys_are_listed(course):
    files = {
        "sam.ipynb": A,
        "jo.ipynb": B,
        "ps1 (2).ipynb": A,
        "Untitled.ipynb": A,
        "notes.pdf": b"",
    }
    collection = course.collect(files)
    assert {file.path for file in collection.unmatched} == set(files) - {"sam.ipynb", "jo.ipynb"}


def test_a_file_name_cannot_claim_to_be_a_classmates(course):
    name = "Al_5_assignsubmission_file_x_6_assignsubmission_file_ps1.ipynb"
    assert [each.student.lms_id for each in course.collect({name: A}).submissions] == ["5"]


def test_a_lone_zip_is_one_students_or_the_whole_class(course):
    assert marks(course.collect({"sam.zip": zipped({"hw/ps1.ipynb": A})})) == {"sam": "a"}
    everyone = zipped({"jo.ipynb": B, "al.ipynb": A})
    assert set(marks(course.collect({"class.zip": everyone}))) == {"sam", "jo", "al"}


def test_names_that_fold_to_one_id_stay_apart(course):
    found = marks(course.collect({"José.ipynb": A, "jose.ipynb": B}))
    assert sorted(found.values()) == ["a", "b"]


def test_ids_hold_across_assignments_and_downloads(course):
    course.collect({"leesam_11_1_ps1.ipynb": A, "Jo Ray_5_assignsubmission_file_ps1.ipynb": A})
    twin = course.collect({"Jo Ray_6_assignsubmission_file_ps1.ipynb": B})
    assert marks(twin) == {"leesam_11": "a", "jo-ray": "a", "jo-ray_6": "b"}
    later = {"kimsam_11_2_ps2.ipynb": b"{}", "Jo Ray_77_assignsubmission_file_ps2.ipynb": b"{}"}
    assert set(marks(course.collect(later, assignment="ps2"))) == {"leesam_11", "jo-ray_77"}


def test_what_is_no_download_is_refused(course):
    write_folder(course.folder, {"cut.zip": b"PK\x03\x04"})
    for name, message in [
        ("cut.zip", "not a complete zip"),
        ("gone", "no zip or folder"),
        (".", "the course itself"),
    ]:
        with pytest.raises(UserError, match=message):
            collect(course, "ps1", course.folder / name)
    with pytest.raises(UserError, match=r"holds no submissions: 'notes\.pdf'"):
        course.collect({"notes.pdf": b""})
