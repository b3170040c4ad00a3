import csv
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from cmlearn.classroom.publishing.exports import export
from cmlearn.classroom.results import AssignmentResults, ItemResult, ItemStatus, StudentResult
from cmlearn.errors import UserError
from tests.classroom.collecting.downloads import SmallCourse, marks, work
from tests.classroom.publishing.sample import sample

GRADEBOOK = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),02 Precision Recall (8),Final Score
,,,,,Manual Posting,,
    Points Possible,,,,,3.00,10.00,(read only)
"Lee, Sam",1,s1,slee,A,2,,66
"Ray, Jo",2,s2,jray,B,3,,100
Kim,4,s4,kim,A,1,,33
"""
WORKSHEETS = {
    "english": "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade),Feedback\n"
    "Participant 1,Sam Lee,Submitted,,100.00,-,- see me\nParticipant 4,Kim,Submitted,,100.00,-,\n",
    "german": "\ufeffID,Name,Status,Bewertung,Bestwertung,Zuletzt geändert (Bewertung)\n"
    'Teilnehmer/in1,Sam Lee,Abgegeben,,"100,00",-\nTeilnehmer/in4,Kim,Abgegeben,,"100,00",-\n',
    "japanese": "ID,フルネーム,ステータス,評点,最大評点,最終更新日時（評点）\n"
    "参加者1,Sam Lee,提出済み,,100.00,-\n参加者4,Kim,提出済み,,100.00,-\n",
}
TEAMS = {
    "Team A_2_assignsubmission_file/ps1.ipynb": work("9"),
    "Red_3_assignsubmission_file/ps1.ipynb": work("6"),
    "Default group_assignsubmission_file/ps1.ipynb": work("3"),
}
MEMBERS = """\
Identifier,Full name,Status,Group,Grade,Maximum grade,Last modified (grade)
Participant 1,Al Fox,Submitted,Team A,,10.00,-
Participant 2,Bo Kim,Submitted,Red,,10.00,-
Participant 3,Cy Lee,Submitted,Team A,,10.00,-
Participant 4,Di Ray,Submitted,Default group,,10.00,-
Participant 5,Ed Roe,No submission,Team C,,10.00,-
"""


@pytest.fixture
def course(tmp_path):
    return SmallCourse(tmp_path)


@pytest.fixture
def exported(course, tmp_path):
    def run(to, *results, template=None, **options):
        if template:
            options["template"] = tmp_path / "template.csv"
            options["template"].write_text(template, "utf-8")
        message = export(course, results, to, output=tmp_path / "out.csv", **options)
        return list(csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())), message

    return run


def graded(collection):
    """Each notebook's mark as its points, out of 10."""
    points = marks(collection)
    results = [
        StudentResult(each, [ItemResult("a", int(points[each.student.id]), 10, ItemStatus.PARTIAL)])
        if each.folder
        else StudentResult(each)
        for each in collection.submissions
    ]
    return AssignmentResults("ps1", 10, results)


def without_column(sheet, position):
    rows = (line.split(",") for line in sheet.splitlines())
    return "\n".join(",".join(row[:position] + row[position + 1 :]) for row in rows)


def test_canvas_gets_final_grades_only(exported):
    rows, message = exported("canvas", sample())
    assert [(row[1], row[-1]) for row in rows] == [
        ("ID", "02-precision-recall"),
        ("", "5"),
        ("1", "4.5"),
        ("2", "0"),
    ]
    assert rows[3][0].startswith("'=")
    assert all(f"'{student}'" in message for student in ["zoe", "kim", "al"])
    assert [row[1] for row in exported("canvas", sample(), partial=True)[0][2:]] == ["1", "2", "3"]


@pytest.mark.parametrize("names_apart", [False, True])
def test_canvas_gradebook_gives_the_column_and_the_scale(exported, names_apart):
    template = GRADEBOOK
    if names_apart:
        for old, new in [("Student", "LastName,FirstName"), ('"Lee, Sam"', "Lee,Sam")]:
            template = template.replace(old, new)
        for old in ["Possible", '"Ray, Jo"', "Kim", ",Manual"]:
            template = template.replace(old, f",{old}" if old[0] == "," else f"{old},")
    rows, message = exported("canvas", sample(), template=template, partial=True)
    assert [row[5:] for row in rows] == [["02 Precision Recall (8)"], ["10"], ["9"], ["0"]]
    assert rows[2][:5] == ["Lee, Sam", "1", "s1", "slee", "A"]
    assert "filled the column '02 Precision Recall (8)'" in message
    assert "scaled from 5 points to 10" in message
    assert "entered by hand: 'zoe'" in message


def titled(first, second):
    return GRADEBOOK.replace("Quiz", first).replace("02 Precision Recall", second)


@pytest.mark.parametrize(
    ("assignment", "first", "second"),
    [
        ("hw1", "Homework 1", "HW1 Reflection"),
        ("hw1", "HW1", "hw 1"),
        ("hw1", "HW1+", "HW10"),
        ("hw1-1", "Quiz", "HW 11"),
        ("final-score", "Quiz", "Essay"),
    ],
)
def test_only_an_exact_title_is_taken_unasked(exported, assignment, first, second):
    with pytest.raises(UserError, match="--column") as refusal:
        exported("canvas", sample(assignment=assignment), template=titled(first, second))
    assert str(refusal.value).endswith(f"'{first} (7)', '{second} (8)'.")


@pytest.mark.parametrize("column", ["Homework 1", "homework 1 (7)"])
def test_the_chosen_column_is_remembered_even_if_renamed(exported, column):
    hw1, template = sample(assignment="hw1"), titled("Homework 1", "HW1")
    assert exported("canvas", hw1, template=template, column=column)[0][2][5] == "2.7"
    assert exported("canvas", hw1, template=titled("Week 1", "HW1"))[0][0][5] == "Week 1 (7)"
    with pytest.raises(UserError, match="--template again"):
        exported("canvas", hw1)
    with pytest.raises(UserError, match="Two assignments"):
        exported("canvas", hw1, sample(assignment="homework-1"), template=template)


def test_a_grade_that_canvas_already_has_is_not_replaced_unsaid(exported):
    _, message = exported("canvas", sample(), template=GRADEBOOK.replace("B,3,,", "B,3,0.1,"))
    assert "another grade in the sheet, which this replaces: 'rayjo_2'" in message


def test_an_excused_student_stays_excused(exported):
    rows, message = exported("canvas", sample(), template=GRADEBOOK.replace("B,3,,", "B,3,EX,"))
    assert [row[1] for row in rows[2:]] == ["1"]
    assert "excused: 'rayjo_2'" in message


@pytest.mark.parametrize("template", [None, titled("Quiz", "ps1")])
def test_anonymous_canvas_work_is_exported_once_it_has_names(course, exported, template):
    hidden = graded(course.collect({"anon_aB3_900_ps1.ipynb": work("7")}))
    with pytest.raises(UserError, match="end the anonymity"):
        exported("canvas", hidden, template=template)
    shown = graded(course.collect({"leesam_1_900_ps1.ipynb": work("7")}))
    assert [(r[1], r[5]) for r in exported("canvas", shown, template=template)[0][2:]] == [
        ("1", "7")
    ]


def test_a_canvas_groups_grade_goes_to_its_members(course, exported):
    template, files = titled("Quiz", "ps1"), {"team_1_2_900_ps1.ipynb": work("7")}
    rows, _ = exported("canvas", graded(course.collect(files)), template=template)
    assert [(row[1], row[5]) for row in rows[2:]] == [("2", "7")]
    groups = 'name,login_id,group_name\n"Ray, Jo",jray,Team_1\nKim,kim,Team_1\nSam Lee,slee,B\n'
    rows, _ = exported("canvas", graded(course.collect(roster=groups)), template=template)
    assert [(row[1], row[5]) for row in rows[2:]] == [("2", "7"), ("4", "7")]


def test_a_list_of_groups_holds_for_one_assignment(course):
    course.collect(roster="name,group\nSam Lee,Red\n", assignment="ps2")
    collection = course.collect({"red_2_900_ps1.ipynb": work("7")})
    assert not any(each.members for each in collection.submissions)


@pytest.mark.parametrize("lms", ["moodle", ""])
@pytest.mark.parametrize("language", WORKSHEETS)
def test_moodle_gets_only_the_columns_that_it_requires(exported, language, lms):
    start = datetime.now(UTC).replace(microsecond=0)
    (header, (participant, grade, date)), _ = exported(
        "moodle", sample(lms), template=WORKSHEETS[language]
    )
    given = list(csv.reader(WORKSHEETS[language].lstrip("\ufeff").splitlines()))
    assert header == [given[0][at] for at in (0, 3, 5)]
    assert (participant, grade) == (given[1][0], "90,00" if language == "german" else "90.00")
    assert datetime.fromisoformat(date) >= start


@pytest.mark.parametrize(
    ("header", "cells", "grade"),
    [
        ("Note,Dernière modification (note)", ",-", "4.50"),
        ("Arvosana,Maksimi,Muokattu (arviointi)", ",10,-", "9.00"),
    ],
)
def test_moodles_columns_are_found_by_either_sign(exported, header, cells, grade):
    rows, _ = exported("moodle", sample("moodle"), template=f"Id,Nom,{header}\nP1,Sam,{cells}\n")
    assert rows[1][1] == grade


def test_a_grade_that_moodle_has_is_not_replaced_in_silence(exported):
    template = WORKSHEETS["english"].replace("Lee,Submitted,", "Lee,Submitted,95.00")
    assert "which this replaces: 'sam-lee'" in exported("moodle", sample(), template=template)[1]


@pytest.mark.parametrize("as_roster", [False, True])
@pytest.mark.parametrize(
    "sheet",
    [
        MEMBERS,
        without_column(MEMBERS, 1),
        "ID,Name,Status,Gruppe,Bewertung,Bestwertung,Geändert (Bewertung)\n"
        + MEMBERS.partition("\n")[2],
    ],
)
def test_every_member_gets_their_moodle_groups_grade(course, exported, sheet, as_roster):
    results = graded(course.collect(TEAMS, roster=sheet if as_roster else None))
    rows, _ = exported("moodle", results, template=None if as_roster else sheet)
    grades = {row[0][-1]: row[1] for row in rows[1:]}
    assert grades == {"1": "9.00", "2": "6.00", "3": "9.00", "4": "3.00"}


@pytest.mark.parametrize("number", [1, 2])
def test_a_group_may_be_named_after_a_member(course, exported, number):
    files = {f"Al Fox_{number}_assignsubmission_file/ps1.ipynb": work("9")}
    rows, _ = exported(
        "moodle", graded(course.collect(files, roster=MEMBERS.replace("Team A", "Al Fox")))
    )
    assert [row[:2] for row in rows[1:]] == [["Participant 1", "9.00"], ["Participant 3", "9.00"]]


def test_the_spreadsheet_has_a_row_for_each_member(course, exported):
    rows, _ = exported("csv", graded(course.collect(TEAMS, roster=MEMBERS)))
    scores = {row[1]: row[3] for row in rows[1:]}
    assert scores == {"al-fox": "9", "bo-kim": "6", "cy-lee": "9", "di-ray": "3", "ed-roe": ""}


@pytest.mark.parametrize(
    "sheet", [None, without_column(MEMBERS, 3), without_column(without_column(MEMBERS, 3), 1)]
)
def test_a_groups_number_is_never_taken_for_a_participants(course, exported, sheet):
    with pytest.raises(UserError, match=r"(?i)group"):
        exported("moodle", graded(course.collect(TEAMS)), template=sheet)


@pytest.mark.parametrize(
    ("names", "roster", "participants"),
    [
        (["Participant_7", "Participant_8"], None, ["7", "8"]),
        (["Sam Lee_7", "Jo Ray_8", "Al Fox_9"], 'name\n"Lee, Sam"\nJo Ray\n', ["7", "8"]),
        (["Sam Lee_7", "Red Pandas_8"], "name\nSam Lee\nJo Ray\nAl Fox\n", None),
        (["Red Pandas_8"], None, None),
        (["Participant group 1_8"], None, None),
    ],
)
def test_moodle_needs_no_worksheet_for_known_students(
    course, exported, names, roster, participants
):
    files = {f"{name}_assignsubmission_file/ps1.ipynb": work("7") for name in names}
    results = graded(course.collect(files, roster=roster))
    if not participants:
        with pytest.raises(UserError, match="--template"):
            exported("moodle", results)
        return
    (header, *rows), message = exported("moodle", results)
    assert header == ["Identifier", "Grade", "Last modified (grade)"]
    assert sorted(row[:2] for row in rows) == [[f"Participant {n}", "7.00"] for n in participants]
    assert "out of 10" in message
    assert ("by hand: 'al-fox'" in message) == bool(roster)


@pytest.mark.parametrize("revealed", [False, True])
def test_anonymous_moodle_work_goes_by_its_number(course, exported, revealed):
    results = graded(course.collect({"Participant_2_assignsubmission_file/ps1.ipynb": work("7")}))
    sheet = without_column(MEMBERS, 3)
    rows, _ = exported("moodle", results, template=sheet if revealed else without_column(sheet, 1))
    assert [row[:2] for row in rows[1:]] == [["Participant 2", "7.00"]]


def test_plain_csv_has_a_row_for_each_student_and_assignment(exported, tmp_path):
    rows, _ = exported("csv", sample(), replace(sample(), assignment="ps2"))
    assert len(rows) == 11
    assert rows[6][:6] == ["ps2", "sam", "Lee, Sam", "4.5", "5", "graded"]
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbfassignment")


@pytest.mark.parametrize(
    ("to", "results", "template", "message"),
    [
        ("canvas", [sample("moodle")], None, "--template"),
        ("canvas", [sample()], WORKSHEETS["english"], "Its columns are 'Identifier'"),
        ("moodle", [sample()], GRADEBOOK, "Its columns are 'Student'"),
        ("moodle", [sample(), sample()], None, "Name the one"),
        ("moodle", [sample()], WORKSHEETS["english"].replace("Maximum Grade", "Scale"), "a scale"),
    ],
)
def test_what_cannot_be_exported_says_why(exported, to, results, template, message):
    with pytest.raises(UserError, match=message):
        exported(to, *results, template=template)
