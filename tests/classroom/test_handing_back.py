"""An exam, from a download to the zip that goes back."""

import shutil
import zipfile
from base64 import b64decode, b64encode

import pytest
from bs4 import BeautifulSoup

from cmlearn.classroom.commands import grade_assignment
from cmlearn.classroom.composing import compose
from cmlearn.classroom.gradebook.hand_marks import HandMark
from cmlearn.classroom.gradebook.history import shares_elsewhere
from cmlearn.classroom.marking.server import open_desk
from cmlearn.classroom.publishing.pages import Published
from cmlearn.classroom.results import HoldReason
from cmlearn.cli import main
from cmlearn.errors import UserError
from tests.classroom.handing_in import (
    LESSON,
    grade,
    hand_in,
    item,
    source,
    untouched,
    written_answer,
)
from tests.classroom.sitting import Sitter


@pytest.fixture
def exam(course, tmp_path, monkeypatch):
    """Ann gets both questions right, and Bo the first wrong."""
    compose(course, "quiz", ["read_a_roc_curve", "rate_from_counts"], exam=True)
    ann, bo = (Sitter(course, "quiz", name).solve() for name in ("ann", "bo"))
    ann.save(tmp_path / "download/7-42 - Ann - Jul 30, 2026 1053 PM/quiz.ipynb")
    bo.write("answer_1", "answer_1 = 0.0123").run()
    bo.save(tmp_path / "download/8-42 - Bo - Jul 30, 2026 1053 PM/quiz.ipynb")
    monkeypatch.chdir(course.root)
    return grade_assignment(course, "quiz", tmp_path / "download").results


def test_an_exam_stays_with_staff_until_it_is_handed_back(course, exam, capsys):
    def links():
        page = BeautifulSoup((course.grades / "quiz.html").read_bytes(), "html.parser")
        return [(course.grades / link["href"]).resolve() for link in page.select("th a")]

    assert not list(course.root.glob("feedback/**/*.html"))
    assert [path.parent for path in links() if path.exists()] == [
        course.grades / "unreturned/quiz"
    ] * 2
    assert main(["course", "feedback", "quiz", "--to", "canvas"]) == 1
    assert not list(course.root.glob("feedback/**/*.html"))

    assert main(["course", "feedback", "quiz", "--to", "brightspace"]) == 0
    assert "Add Feedback Files" in capsys.readouterr().out
    with zipfile.ZipFile(course.exports / "quiz-feedback-brightspace.zip") as archive:
        pages = [archive.read(name) for name in sorted(archive.namelist())]
    assert pages == [path.read_bytes() for path in links()]
    assert links() == sorted(course.root.glob("feedback/*/quiz/quiz.html"))
    ann, bo = (BeautifulSoup(page, "html.parser").main for page in pages)
    assert "answer_1 = 0.0123" in bo.text and "0.0123" not in ann.text
    assert "The solution" in bo.text and "The solution" not in ann.text
    assert bo.img["src"].startswith("data:image/svg+xml;base64,")
    assert bo.img["src"] in exam.students[1].items[0].question

    assert shares_elsewhere(course, "another") == {"quiz": {"ann_7": 1, "bo_8": 0.5}}
    assert not shares_elsewhere(course, "quiz")


def test_an_exam_that_is_set_or_sat_again_stays_with_staff_again(course, exam):
    assert main(["course", "feedback", "quiz"]) == 0
    assert not Published(course, grade_assignment(course, "quiz").results).is_withheld
    shutil.rmtree(course.source("quiz"))
    with pytest.raises(UserError, match="Work was handed in for an earlier quiz"):
        compose(course, "quiz", ["read_a_roc_curve", "rate_from_counts"], exam=True)
    shutil.rmtree(course.submissions)
    compose(course, "quiz", ["read_a_roc_curve", "rate_from_counts"], exam=True)
    Sitter(course, "quiz", "cy").hand_in("cy")
    grade(course, "quiz")
    assert not course.feedback("quiz", "cy").exists()
    assert "The solution" in (course.grades / "unreturned/quiz/cy.html").read_text("utf-8")


def test_the_marker_and_the_student_see_all_of_a_written_answer(course):
    """Pictures as Jupyter, VS Code and Colab paste them, as a file, and in added cells."""
    gifs = [b64encode(b"GIF89a" + bytes([n])).decode() for n in range(6)]
    notebook = untouched(course)
    essay = written_answer(notebook)
    pasted = f"![image.png](data:image/gif;base64,{gifs[1]})"
    notebook.write(essay, f'See ![a](attachment:a.gif), {pasted} and <img src="b.gif" width=9>.')
    notebook[essay]["attachments"] = {"a.gif": {"image/gif": gifs[0]}}
    notebook.add("Also ![a](attachment:a.gif)", essay, "markdown").add("draw()", essay)
    drawing, more = notebook.cells[notebook.cells.index(notebook[essay]) + 1 :][:2]
    more["attachments"] = {"a.gif": {"image/gif": gifs[3]}}
    drawing["outputs"] = [{"output_type": "display_data", "data": {"image/gif": gifs[4]}}]
    hand_in(course, "ann", notebook).with_name("b.gif").write_bytes(b64decode(gifs[2]))
    grade(course)
    desk = open_desk(course, LESSON)
    shown = desk.open(0, "me")["answer"]
    assert shown["text"].startswith("See [picture], [picture] and [picture].")
    assert shown["text"].endswith("draw()\n\nAlso [picture]")
    assert sorted(shown["pictures"]) == [f"data:image/gif;base64,{gif}" for gif in gifs[:5]]
    page = (course.feedback(LESSON, "ann") / f"{LESSON}.html").read_bytes()
    pictures = BeautifulSoup(page, "html.parser").select("img")
    assert [each["src"] for each in pictures] == shown["pictures"]

    desk.save(0, "me", shown["id"], shown["revision"], HandMark(2, [], ""))
    assert not item(grade(course)["ann"], essay).hold
    notebook[essay]["attachments"] = {"a.gif": {"image/gif": gifs[5]}}
    hand_in(course, "ann", notebook)
    assert item(grade(course)["ann"], essay).hold.reason is HoldReason.ANSWER_CHANGED


def test_a_questions_attached_and_released_pictures_are_in_its_feedback(course):
    dot = "R0lGODlhAQABAAAAACw="
    notebook = source(course)
    asked = notebook.cells[notebook.cells.index(notebook["accuracy"]) - 1]
    asked["source"] += "\n\n![a](attachment:a.gif) ![b](b%201.gif) ![c](https://example.org/c.png)"
    asked["attachments"] = {"a.gif": {"image/gif": dot}}
    (notebook.save().parent / "b 1.gif").write_bytes(b64decode(dot))
    hand_in(course, "ann", untouched(course))
    grade(course)
    page = (course.feedback(LESSON, "ann") / f"{LESSON}.html").read_bytes()
    pictures = BeautifulSoup(page, "html.parser").select("img")
    assert [each["src"] for each in pictures] == [f"data:image/gif;base64,{dot}"] * 2
