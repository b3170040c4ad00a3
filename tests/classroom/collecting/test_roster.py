import pytest

from cmlearn.errors import UserError
from tests.classroom.collecting.downloads import marks, work

A = work("a")
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,ps1 (9)
    Points Possible,,,,,10
"Lee, Sam",11,s1,slee,A,
"Ray, Jo",12,s2,jray,A,
"Student, Test",99,,x,A,
"""
MOODLE = """Identifier,Full name,Status,Grade,Maximum grade,Last modified (grade)
Participant 5,Sam Lee,Submitted for grading - 2 hours late,,10.00,-
Participant 6,Sam Lee,No submission,,10.00,-
"""


@pytest.mark.parametrize(
    ("roster", "file", "present", "missing"),
    [
        (CANVAS, "leesam_11_1_ps1.ipynb", "leesam_11", "rayjo_12"),
        (CANVAS, "slee.ipynb", "leesam_11", "rayjo_12"),
        (MOODLE, "Sam Lee_5_assignsubmission_file_ps1.ipynb", "sam-lee", "sam-lee_2"),
        ("id,grade\ns1,9\ns2,9\n", "s1.ipynb", "s1", "s2"),
        ("id\n1001.0\n1002.0\n", "1001.ipynb", "1001", "1002"),
        ("student_id\nslee\njray\n", "SLee_final.ipynb", "slee", "jray"),
        (
            "Class list\n\nSurname;First Name;Username\nLee;Sam;slee\nRay;Jo;jray\n",
            "leesam_11_1_ps1.ipynb",
            "slee",
            "jray",
        ),
        ("id,name\n1,Zoë Lee\n5,Jo Ray\n", "Zoe Lee_5_assignsubmission_file_ps1.ipynb", "1", "5"),
        (
            "email\nslee@example.org\njray@example.org\n",
            "ps1_slee_attempt_2026-03-01-10-00-00_ps1.ipynb",
            "slee",
            "jray",
        ),
        ('name\n"Lee, Sam"\n"Ray, Jo"\n', "Sam Lee.ipynb", "lee-sam", "ray-jo"),
        ("id,name\n11,Jo Ray\n12,Sam Lee\n", "leesam_11_1_ps1.ipynb", "12", "11"),
        ("id,name\n11,Samuel Lee\n12,Jo Ray\n", "leesam_11_1_ps1.ipynb", "11", "12"),
        (
            "id,name\n1,Sam Lee\n2,Jo Ray\n",
            "2-42 - Sam Lee - Dec 1, 2026 1053 PM/ps1.ipynb",
            "1",
            "2",
        ),
        ("email\nsam@a.edu\nsam@b.edu\n", "sam@a.edu.ipynb", "sam@a.edu", "sam@b.edu"),
    ],
)
def test_the_roster_shows_who_is_missing(course, roster, file, present, missing):
    collection = course.collect({file: A}, roster=roster)
    assert marks(collection) == {present: "a", missing: None}
    assert [each.student.id for each in collection.submissions if not each.folder] == [missing]
    assert course.collect() == collection


@pytest.mark.parametrize(
    ("file", "stranger"), [("wuann_11_1_ps1.ipynb", "wuann_11"), ("ann_lee.ipynb", "ann_lee")]
)
def test_a_number_or_a_surname_alone_makes_nobody_another_student(course, file, stranger):
    collection = course.collect({file: A}, roster="id,login,name\n11,lee,Sam Lee\n")
    assert marks(collection) == {stranger: "a", "lee": None}


def test_one_id_for_two_students_is_refused(course):
    roster = "id,name\n2.03E+11,Sam Lee\n2.03E+11,Jo Ray\n"
    with pytest.raises(UserError, match=r"row 2, column 'id': '2\.03E\+11' is in another row too"):
        course.collect({"Sam Lee.ipynb": A, "Jo Ray.ipynb": A}, roster=roster)


def test_a_roster_given_later_changes_no_id(course):
    files = {"leesam_11_1_ps1.ipynb": A, "kim_13_2_ps1.ipynb": A}
    course.collect(files)
    kim, lee = course.collect(files, roster="username,name\nslee,Sam Lee\n").submissions
    assert (lee.student.id, lee.student.name) == ("leesam_11", "Sam Lee")
    assert kim.notes == ["Not on the roster."]
    assert marks(course.collect(assignment="ps2")) == {"leesam_11": None}


def test_a_namesake_with_another_account_is_somebody_else(course):
    collection = course.collect({"leesam_77_1_ps1.ipynb": A}, roster=CANVAS)
    assert marks(collection) == {"leesam_11": None, "leesam_77": "a", "rayjo_12": None}


def test_canvas_may_give_last_and_first_names_apart(course):
    roster = "LastName,FirstName,ID,SIS Login ID,Section\n Points Possible,,,,\nLee,Sam,11,sl,A\n"
    (sam,) = course.collect({"leesam_11_1_ps1.ipynb": A}, roster=roster).submissions
    assert (sam.student.id, sam.student.name, sam.notes) == ("leesam_11", "Lee, Sam", [])


def moodle(*people):
    """A download and its worksheet, from each participant's number, name and username."""
    header = "Identifier,Full name,Email address,Status,Grade,Last modified (grade)\n"
    rows = [f"Participant {n},{name},{user}@example.org,,,-\n" for n, name, user in people]
    files = {f"{name}_{n}_assignsubmission_file_/x.ipynb": work(user) for n, name, user in people}
    return files, header + "".join(rows)


def ids_by_work(collection):
    return {
        next(each.folder.glob("*.ipynb")).read_text().split("'")[1]: each.student.id
        for each in collection.submissions
        if each.folder
    }


def as_ps2(files):
    return {name: content.replace(b"ps1", b"ps2") for name, content in files.items()}


@pytest.mark.parametrize("worksheet_first", [True, False])
def test_moodles_namesakes_keep_their_ids(course, worksheet_first):
    files, sheet = moodle((5, "Sam Lee", "one"), (6, "Sam Lee", "two"))
    first = ids_by_work(course.collect(files, roster=sheet if worksheet_first else None))
    course.collect(roster=sheet)
    files, sheet = moodle((5, "Sam Lee", "two"), (6, "Sam Lee", "one"))
    unsure = course.collect(as_ps2(files), assignment="ps2")
    assert not ids_by_work(unsure)
    assert ["--roster" in file.reason for file in unsure.unmatched] == [True, True]
    assert ids_by_work(course.collect(as_ps2(files), assignment="ps2", roster=sheet)) == first


def test_namesakes_that_version_0_1_numbered_keep_their_ids(course):
    files, sheet = moodle((5, "Sam Lee", "one"), (6, "Sam Lee", "two"))
    first = ids_by_work(course.collect(files, roster=sheet))
    old = '{"moodle:5": "sam-lee_5", "moodle:6": "sam-lee_6"}'
    (course.collected / "students.json").write_text(old)
    files, sheet = moodle((6, "Sam Lee", "one"), (7, "Sam Lee", "two"))
    assert ids_by_work(course.collect(as_ps2(files), assignment="ps2", roster=sheet)) == first


def test_a_namesake_who_joins_later_gets_an_id_of_their_own(course):
    files, sheet = moodle((5, "Sam Lee", "one"))
    course.collect(files, roster=sheet)
    files, sheet = moodle((8, "Sam Lee", "two"), (9, "Sam Kim", "one"))
    later = course.collect(as_ps2(files), assignment="ps2", roster=sheet)
    assert ids_by_work(later) == {"one": "sam-lee", "two": "sam-lee_8"}


def test_a_moodle_number_means_nothing_in_another_assignment(course):
    course.collect(moodle((5, "Sam Lee", "sam"))[0])
    later = course.collect(as_ps2(moodle((5, "Jo Ray", "jo"))[0]), assignment="ps2")
    assert ids_by_work(later) == {"jo": "jo-ray"}


def test_anonymous_work_keeps_its_id_once_canvas_shows_names(course):
    (hidden,) = course.collect({"anon_aB3_900_ps1.ipynb": A}, roster=CANVAS).submissions
    assert not hidden.notes
    for _ in range(2):
        shown, missing = course.collect({"leesam_11_900_ps1.ipynb": A}).submissions
        assert (shown.student.id, shown.student.lms_id) == ("anon_aB3", "11")
        assert missing.student.id == "rayjo_12"
    later = course.collect(as_ps2({"leesam_11_950_ps2.ipynb": A}), assignment="ps2")
    assert ids_by_work(later) == {"a": "leesam_11"}


def test_moodles_worksheet_gives_lateness(course):
    collection = course.collect({"Sam Lee_5_assignsubmission_file_ps1.ipynb": A}, roster=MOODLE)
    assert [each.late for each in collection.submissions] == [True, False]


def test_namesakes_who_all_handed_in_are_not_missing(course):
    files = {f"Sam Lee_{n}_assignsubmission_file_ps1.ipynb": A for n in (5, 6)}
    collection = course.collect(files, roster="id,name\na1,Sam Lee\na2,Sam Lee\n")
    assert marks(collection) == {"sam-lee_5": "a", "sam-lee_6": "a"}


def test_a_roster_without_students_names_its_columns(course):
    with pytest.raises(UserError, match="Its columns are 'room', 'seat'"):
        course.collect(roster="room,seat\n1,2\n")
