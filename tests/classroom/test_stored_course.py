"""A course that version 0.1.0 made and graded opens whole.

stored/course-0.1.0.tar.xz is that folder, untouched, with made-up students. Lesson 1 came in two
Canvas downloads, and lesson 2 from Blackboard, with a due date and no points for late work.

    Ada  marks and comments on both, and extra credit
    Bob  an overruled test in lesson 1; late for lesson 2, with an extension, and not yet marked
    Cy   handed in lesson 1 again after it was marked; late for lesson 2
    Di   a damaged file
    Ed   only on the roster
"""

import csv
import tarfile
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from nbgrader.api import Comment, Grade
from sqlalchemy import select

from cmlearn.classroom.commands import release_assignment
from cmlearn.classroom.results import HoldReason
from cmlearn.cli import main
from tests.classroom.handing_in import (
    course_at,
    grade,
    hand_in,
    item,
    lost,
    solved,
    source,
    untouched,
)

FIRST, SECOND = "01-confusion-matrix", "02-precision-recall"


@pytest.fixture
def course(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).parent / "stored" / "course-0.1.0.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path / "stats")
    return course_at(Path())


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def standing(course):
    columns = ("name", "score", "status", "pending_points", "late", "late_penalty")
    return {
        (row["assignment"], row["student_id"]): {column: row[column] for column in columns}
        for row in rows(course.exports / "course.csv")
    }


def gradebook_rows(course):
    points = (Grade.auto_score, Grade.manual_score, Grade.extra_credit, Grade.needs_manual_grade)
    with course.gradebook() as gradebook:
        queries = (select(Grade.id, *points), select(Comment.id, Comment.manual_comment))
        return [sorted(map(tuple, gradebook.db.execute(query))) for query in queries]


def test_regrading_export_and_feedback_keep_every_score_mark_and_comment(course):
    expected, stored = standing(course), gradebook_rows(course)
    canvas = rows(course.exports / f"{FIRST}-canvas.csv")
    # The mark on Cy's earlier answer was counted both as earned and as still to be marked.
    expected[FIRST, "threecy_3"]["score"] = "10"
    for command in (["grade", "1"], ["grade", "2"], ["export"], ["export", "1", "--to", "canvas"]):
        assert main(["course", *command]) == 0
    assert gradebook_rows(course) == stored
    assert standing(course) == expected
    assert rows(course.exports / f"{FIRST}-canvas.csv") == canvas
    said = {
        (FIRST, "oneada_1"): ["Points 13.5 of 13", "Good: cost is the point.", "A miss costs more"],
        (FIRST, "twobob_2"): ["On what?", "One sign is wrong.", "Your marker set this score"],
        (FIRST, "threecy_3"): ["Second thoughts.", "An earlier answer was given 2."],
        (SECOND, "oneada_1"): ["Points 13.5 of 14", "Nearly."],
        (SECOND, "threecy_3"): ["Points 0 of 14", "Points lost for lateness 13"],
    }
    for (lesson, student), parts in said.items():
        page = (course.feedback(lesson, student) / f"{lesson}.html").read_bytes()
        text = BeautifulSoup(page, "html.parser").main.get_text(" ", strip=True)
        assert [part for part in parts if part not in text] == []


def test_what_it_handed_out_still_grades_after_a_new_release(course):
    right, blank = solved(course, SECOND), untouched(course, SECOND)
    release_assignment(course, SECOND)
    hand_in(course, "right", right, SECOND)
    hand_in(course, "blank", blank, SECOND)
    results = grade(course, SECOND)
    assert (lost(results["right"]), results["right"].repairs) == (set(), [])
    assert (results["blank"].score, results["blank"].pending) == (0, [])


def test_its_own_wording_is_no_answer_after_it_released_a_reworded_question(course):
    blank = untouched(course, SECOND)
    question = blank.cells[blank.cells.index(blank["two_products"]) - 1]["source"]
    for folder in (course.source(SECOND), course.release(SECOND)):  # It kept no earlier copy.
        path = folder / f"{SECOND}.ipynb"
        path.write_text(path.read_text("utf-8").replace("One company sells", "We sell"), "utf-8")
    assert "One company sells" in "".join(question)
    hand_in(course, "blank", blank, SECOND)
    assert grade(course, SECOND)["blank"].pending == []


def test_its_marks_wait_if_the_first_thing_done_is_to_reweight_or_hand_in_again(course):
    edited = source(course)
    edited["accuracy-check"]["metadata"]["nbgrader"]["points"] = 4
    edited.save()
    hand_in(course, "oneada_1", solved(course).write("which_filter", "A new answer."))
    results = grade(course)
    assert item(results["twobob_2"], "accuracy").hold.reason is HoldReason.REWEIGHTED
    assert item(results["twobob_2"], "which_filter").hold is None
    assert item(results["oneada_1"], "which_filter").hold.reason is HoldReason.ANSWER_CHANGED
