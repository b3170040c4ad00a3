import csv

import pytest

from cmlearn.classroom.publishing.exports import export
from cmlearn.errors import UserError
from tests.classroom.publishing.sample import sample

GRADEBOOK = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),HW 02 Precision Recall (8),Final Score
    Points Possible,,,,,3.00,10.00,(read only)
"Lee, Sam",1,s1,slee,A,2,,66
"Ray, Jo",2,s2,jray,B,3,,100
Kim,4,s4,kim,A,1,,33
"""
WORKSHEETS = {
    "english": "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade)\n"
    "Participant 1,Sam Lee,Submitted,,100.00,-\nParticipant 4,Kim,Submitted,,100.00,-\n",
    "german": "\ufeffID,Name,Status,Bewertung,Bestwertung,Zuletzt geändert (Bewertung)\n"
    'Teilnehmer/in1,Sam Lee,Abgegeben,,"100,00",-\nTeilnehmer/in4,Kim,Abgegeben,,"100,00",-\n',
    "japanese": "ID,フルネーム,ステータス,評点,最大評点,最終更新日時（評点）\n"
    "参加者1,Sam Lee,提出済み,,100.00,-\n参加者4,Kim,提出済み,,100.00,-\n",
}


@pytest.fixture
def exported(tmp_path):
    def run(to, *results, template=None, **options):
        if template:
            options["template"] = tmp_path / "template.csv"
            options["template"].write_text(template, "utf-8")
        message = export(tmp_path, results, to, output=tmp_path / "out.csv", **options)
        return list(csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())), message

    return run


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


def test_canvas_gradebook_gives_the_column_and_the_scale(exported):
    rows, message = exported("canvas", sample(), template=GRADEBOOK, partial=True)
    assert [row[5:] for row in rows] == [["HW 02 Precision Recall (8)"], ["10"], ["9"], ["0"]]
    assert rows[2][:5] == ["Lee, Sam", "1", "s1", "slee", "A"]
    assert "scaled from 5 points to the 10" in message
    assert "entered by hand: 'zoe'" in message


@pytest.mark.parametrize("lms", ["moodle", ""])
@pytest.mark.parametrize("language", WORKSHEETS)
def test_moodle_gets_its_own_worksheet_back(exported, language, lms):
    rows, _ = exported("moodle", sample(lms), template=WORKSHEETS[language])
    expected = list(csv.reader(WORKSHEETS[language].lstrip("\ufeff").splitlines()))
    expected[1][3] = "90,00" if language == "german" else "90.00"
    assert rows == expected


@pytest.mark.parametrize(
    ("header", "cells", "grade"),
    [
        ("Note,Dernière modification (note)", ",-", "4.50"),
        ("Arvosana,Maksimi,Muokattu (arviointi)", ",10,-", "9.00"),
    ],
)
def test_moodles_columns_are_found_by_either_sign(exported, header, cells, grade):
    rows, _ = exported("moodle", sample("moodle"), template=f"Id,Nom,{header}\nP1,Sam,{cells}\n")
    assert rows[1][2] == grade


def test_moodle_without_a_worksheet(exported):
    rows, _ = exported("moodle", sample("moodle"))
    assert rows[1] == ["Participant 1", "Lee, Sam", "4.5", "5", "-"]
    assert [row[2] for row in rows[2:]] == ["0", "", "", ""]


def test_plain_csv_has_a_row_for_each_student_and_assignment(exported):
    rows, _ = exported("csv", sample(), sample(assignment="ps2"))
    assert len(rows) == 11
    assert rows[6][:6] == ["ps2", "sam", "Lee, Sam", "4.5", "5", "graded"]


@pytest.mark.parametrize(
    ("to", "results", "template", "message"),
    [
        ("canvas", [sample("moodle")], None, "--template"),
        ("canvas", [sample()], WORKSHEETS["english"], "Its columns are 'Identifier'"),
        ("moodle", [sample()], GRADEBOOK, "Its columns are 'Student'"),
        ("moodle", [sample(), sample()], None, "Name the one"),
    ],
)
def test_what_cannot_be_exported_says_why(exported, to, results, template, message):
    with pytest.raises(UserError, match=message):
        exported(to, *results, template=template)
