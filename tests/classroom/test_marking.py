"""Marking a question across the class: at the desk, and then in a browser with two markers."""

import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from cmlearn.classroom.gradebook.hand_marks import HandMark
from cmlearn.classroom.marking.desk import split_rubric
from cmlearn.classroom.marking.server import open_desk
from cmlearn.classroom.results import GradeStatus, HoldReason
from cmlearn.cli import main
from cmlearn.errors import UserError
from tests.browser.chromium import chromium
from tests.browser.lab import PATIENCE, jupyterlab
from tests.classroom.handing_in import LESSON, copy_of, grade, hand_in, item, source, untouched

QUESTION = "which_filter"
MARKUP = "<img src=x onerror=\"document.title='ran'\"> **bold** </script>"
ESSAYS = {
    "ada_1001": "A lost email is worse than a spam, so I would take the free rule.\n\nada_1001",
    "bob_1002": f"The other rule has fewer misses. {MARKUP}",
    "cyd_1003": "Both have the same accuracy, so it makes no difference.",
    "dee_1004": "At an airport a miss is much worse than a false alarm.",
}


@pytest.fixture(scope="module")
def graded(new_course, tmp_path_factory):
    course = copy_of(new_course, tmp_path_factory.mktemp("marking") / "course")
    for student, essay in ESSAYS.items():
        hand_in(course, student, untouched(course).write(QUESTION, essay))
    hand_in(course, "damaged", untouched(course)).write_text("{")
    grade(course)
    return course


@pytest.fixture
def course(graded, tmp_path):
    return copy_of(graded, tmp_path / "course")


def answer_of(desk, student):
    answers = (desk.open(0, "me", each)["answer"] for each in desk.open(0, "me")["ids"])
    return next(each for each in answers if each["text"][:20] == ESSAYS[student][:20])


def save(desk, answer, points, ticked=(), comment="", marker="me"):
    mark = HandMark(points, list(ticked), comment)
    return desk.save(0, marker, answer["id"], answer["revision"], mark)


@contextmanager
def in_formgrader(course, student):
    with course.gradebook() as gradebook:
        yield gradebook.find_grade(QUESTION, LESSON, LESSON, student)
        gradebook.db.commit()


def test_a_rubric_is_read_from_its_table():
    table = "Rubric | Points\n---|---\nNames `tp` | 1.5 points\nWhy | 1\n**Total** | 2.5"
    assert split_rubric(f"Say.\n\n{table}") == ("Say.\n\n", {"Names `tp`": 1.5, "Why": 1})
    assert split_rubric(vague := table.replace("| 1\n", "| 0 to 2\n")) == (vague, {})


def test_a_mark_is_the_formgraders_and_waits_again_for_a_new_answer(course):
    desk = open_desk(course, LESSON)
    view, answer = desk.open(0, "me"), answer_of(desk, "ada_1001")
    assert (view["waiting"], len(view["ids"])) == (4, 4)
    assert "ada_1001" not in f"{view} {answer}"
    rows = [words for words, _ in view["rubric"][:2]]
    for refused in (None, -1, 3.5, float("nan")):
        with pytest.raises(UserError, match="from 0 to 3"):
            save(desk, answer, refused)
    assert save(desk, answer, 2, rows, "Good.\n\nAnd bags?")["comments"] == ["Good.", "And bags?"]
    with in_formgrader(course, "ada_1001") as stored:
        assert (stored.score, stored.needs_manual_grade) == (2, False)
    result = grade(course)["ada_1001"]
    marked = item(result, QUESTION)
    assert (result.status, result.score, marked.ticked) == (GradeStatus.GRADED, 2, rows)
    assert marked.comment == "Good.\n\nAnd bags?"
    page = (course.feedback(LESSON, "ada_1001") / f"{LESSON}.html").read_text("utf-8")
    assert [page.count(words) for words, _ in view["rubric"]] == [2, 2, 1]

    seen = answer_of(desk, "ada_1001")
    hand_in(course, "ada_1001", untouched(course).write(QUESTION, f"{ESSAYS['ada_1001']} More."))
    assert item(grade(course)["ada_1001"], QUESTION).hold.reason is HoldReason.ANSWER_CHANGED
    refusal = save(desk, seen, 2, rows, seen["mark"]["comment"])
    assert (refusal["conflict"], refusal["answer"]["why"]) == (
        True,
        "An earlier answer was given 2.",
    )
    save(desk, refusal["answer"], 2)
    assert grade(course)["ada_1001"].status is GradeStatus.GRADED


def test_two_markers_get_different_answers_and_neither_overwrites_the_other(course):
    desks = {"a": open_desk(course, LESSON), "b": open_desk(course, LESSON)}
    mine, theirs = (desk.open(0, marker)["answer"] for marker, desk in desks.items())
    assert mine["id"] != theirs["id"]
    with ThreadPoolExecutor() as pool:
        replies = [*pool.map(lambda m: save(desks[m], mine, 1, comment=m, marker=m), desks)]
    (refused,) = (reply for reply in replies if reply["conflict"])
    assert refused["answer"]["mark"]["comment"] == "ab"[1 - replies.index(refused)]

    seen = answer_of(desks["a"], "cyd_1003")
    with in_formgrader(course, "cyd_1003") as stored:
        stored.manual_score, stored.needs_manual_grade = 0.5, False
    assert save(desks["a"], seen, 3)["answer"]["mark"]["points"] == 0.5


@pytest.mark.slow
def test_the_rubric_follows_the_questions_points(course):
    edited = source(course)
    edited[QUESTION]["metadata"]["nbgrader"]["points"] = 6
    edited.save()
    assert [points for _, points in open_desk(course, LESSON).open(0, "me")["rubric"]] == [2, 2, 2]


@contextmanager
def marking_page(course):
    command = [sys.executable, "-m", "cmlearn", "course", "mark", "1", "--no-browser"]
    jupyter = dict.fromkeys(("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR"), str(course.root.parent))
    options = {"cwd": course.root, "env": os.environ | jupyter, "stdout": subprocess.PIPE}
    # A shell's background job ignores Ctrl+C, and so would its children.
    options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, text=True, **options) as server:
        try:
            yield re.search(r"http\S+", server.stdout.readline())[0]
            server.send_signal(signal.SIGINT)
            assert "0 of 4 left to mark" in server.communicate(timeout=60)[0]
        finally:
            server.kill()


@pytest.mark.slow
def test_two_markers_in_a_browser(course, tmp_path):
    with marking_page(course) as address, chromium() as browser:
        desk = browser.new_page(viewport={"width": 1280, "height": 800})
        phone = browser.new_page(viewport={"width": 390, "height": 800})
        bare = address.partition("?")[0]
        assert "/login" in phone.goto(bare).url
        assert phone.request.post(bare, data="{}").status == 403
        for page in (desk, phone):
            page.goto(address)
            expect(page.locator("#state")).to_have_text("To mark")
        assert desk.inner_text("#text") != phone.inner_text("#text")
        assert desk.request.get(bare.replace(f"marking/{LESSON}", "api/contents")).status == 404

        desk.keyboard.press("Enter")
        expect(desk.locator("#error")).to_contain_text("Give a mark first")
        desk.keyboard.type("13cUse the counts.")
        desk.on("dialog", lambda dialog: dialog.accept())
        desk.reload()
        expect(desk.locator("#comment")).to_have_value("Use the counts.")
        desk.keyboard.press("Enter")
        expect(desk.locator("#left")).to_have_text("3 of 4 left to mark")
        desk.keyboard.type("2q")
        desk.screenshot(path=tmp_path / "desk.png")
        desk.keyboard.press("Enter")
        expect(desk.locator("#left")).to_have_text("2 of 4 left to mark")
        desk.keyboard.type("0\n")
        expect(desk.locator("#notice")).to_contain_text("Another marker")
        desk.keyboard.type("123q\n")
        expect(desk.locator("#done")).to_be_visible()

        phone.locator("#rubric label").first.click()
        phone.fill("#comment", "Which is worse?")
        phone.screenshot(path=tmp_path / "phone.png", full_page=True)
        phone.click("#save")
        expect(phone.locator("#conflict")).to_contain_text("It has 3 of 3. Use the counts.")
        phone.screenshot(path=tmp_path / "conflict.png")
        assert phone.evaluate("document.documentElement.scrollWidth") <= 390
        phone.click("#insist")
        expect(phone.locator("#work")).to_be_hidden()

        texts = []
        for position in range(1, 5):
            desk.keyboard.press("ArrowRight")
            expect(desk.locator("#position")).to_have_text(f"Answer {position}")
            expect(desk.locator("#state")).to_have_text("Marked")
            texts.append(desk.inner_text("#text").replace("\u2060", ""))
            assert not re.search("_100", desk.content())
        assert ESSAYS["bob_1002"] in texts
        assert desk.title() == f"Marking {LESSON}"
    marks = (item(result, QUESTION) for result in grade(course).values() if result.items)
    assert sorted((mark.points, mark.comment) for mark in marks) == [
        (0, ""),
        (1, "Use the counts."),
        (1, "Use the counts.\n\nWhich is worse?"),
        (2, "Use the counts."),
    ]


@pytest.mark.slow
def test_the_stock_formgrader_shows_our_marks_and_can_change_them(course, monkeypatch, tmp_path):
    desk = open_desk(course, LESSON)
    for student in ESSAYS:
        save(desk, answer_of(desk, student), 2, list(desk.questions[0].rubric)[:2], "Use counts.")
    monkeypatch.chdir(course.root)
    with jupyterlab(course.root) as lab, chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.set_default_timeout(1000 * PATIENCE)
        page.goto(f"{lab.url}lab?token={lab.token}")
        page.get_by_role("menuitem", name="Nbgrader").click()
        page.get_by_role("menuitem", name="Formgrader").click()
        formgrader = page.frame_locator("iframe")
        formgrader.get_by_role("link", name="Manual Grading").click()
        for heading in ("Assignment ID", "Notebook ID"):
            formgrader.locator("th", has_text=heading).wait_for()
            formgrader.locator("tbody").get_by_role("link", name=LESSON).click()
        formgrader.locator("tbody tr", has_text="ada_1001").get_by_text("Submission #").click()
        boxes = {QUESTION: ("2", "0.5"), f"{QUESTION}-comment": ("Use counts.", "Look again.")}
        for name, (ours, changed) in boxes.items():
            box = formgrader.locator(f"#{name}")
            expect(box).to_have_value(ours, timeout=1000 * PATIENCE)
            with page.expect_response(re.compile("api/(grade|comment)/")):
                box.fill(changed)
                box.press("Tab")
        page.screenshot(path=tmp_path / "formgrader.png")
    mark = answer_of(desk, "ada_1001")["mark"]
    assert mark == {"points": 0.5, "ticked": [], "comment": "Look again."}
    assert main(["course", "export"]) == 0
    exported = (course.exports / f"{LESSON}.csv").read_text("utf-8-sig")
    assert re.findall(r",([\d.]+),\d+,graded", exported) == ["0.5", "2", "2", "2"]
