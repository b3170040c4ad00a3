"""An exam, from a download to the zip that goes back."""

import zipfile
from base64 import b64decode

import pytest
from bs4 import BeautifulSoup

from cmlearn.classroom.commands import grade_assignment
from cmlearn.classroom.composing import compose
from cmlearn.classroom.gradebook.history import shares_elsewhere
from cmlearn.cli import main
from tests.classroom.handing_in import LESSON, grade, hand_in, source, untouched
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
