import csv
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup

from cmlearn.classroom.publishing import overview
from cmlearn.classroom.publishing.feedback import feedback_page
from cmlearn.classroom.publishing.overview import summary
from cmlearn.classroom.publishing.pages import publish
from cmlearn.classroom.results import AssignmentResults, ItemStatus
from tests.classroom.publishing.sample import (
    MARKED,
    MARKUP,
    RIGHT,
    SWAPPED,
    WRONG,
    course_in,
    sample,
)

NAME = "02-precision-recall"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    publish(course_in(root), sample())
    return root


def text_of(path):
    return BeautifulSoup(path.read_bytes(), "html.parser").main.get_text(" ", strip=True)


def feedback(root, student):
    return text_of(root / "feedback" / student / NAME / f"{NAME}.html")


def test_only_a_real_zero_is_a_zero(root):
    rows = list(csv.DictReader((root / f"grades/{NAME}.csv").read_text("utf-8-sig").splitlines()))
    assert [(r["student_id"], r["score"], r["status"], r["essay"]) for r in rows] == [
        ("sam", "4.5", "graded", "1.5"),
        ("jo", "0", "graded", "0"),
        ("zoe", "0", "pending", ""),
        ("kim", "", "unreadable", ""),
        ("al", "", "missing", ""),
    ]
    assert [row["name"] for row in rows[:2]] == ["Lee, Sam", f"'{MARKUP}"]


def test_feedback_has_points_diagnosis_and_counterexample_and_no_classmate(root):
    page = feedback(root, "zoe")
    for part in ["Points so far 0 of 5", "this is recall", "y_pred = [1, 0]", "Pending"]:
        assert part in page
    assert "Lee" not in page
    assert "not valid JSON" in feedback(root, "kim")
    assert not (root / "feedback/al").exists()


def test_users_text_stays_text_and_pages_load_nothing(root):
    for path in root.rglob("*.html"):
        page = BeautifulSoup(path.read_bytes(), "html.parser")
        assert not page.select("script, link, [src]")
        for link in page.select("a"):
            assert (path.parent / link["href"]).is_file()
    assert "<script>alert(1)</script>" in feedback(root, "jo")
    assert "\x1b" not in summary(sample())


def test_the_class_page_counts_only_work_that_was_marked(root):
    assert overview.passes(sample()) == {"precision": (1, 3), "essay": (0, 2)}
    assert "precision: this is recall 2 students (66.7%)" in text_of(root / f"grades/{NAME}.html")


def test_blank_answers_alone_make_no_pass_rate():
    unmarked = replace(sample(), students=sample().students[1:])
    assert overview.passes(unmarked)["essay"] == (0, 0)


def test_the_summary_says_what_needs_a_person():
    text = summary(sample())
    assert text.startswith(f"{NAME}: 2 graded, 1 pending, 1 unreadable, 1 missing.")
    for part in [
        "kim: The notebook is not valid JSON.",
        "Written answers to mark",
        "essay: 1 student",
        "1 file could",
    ]:
        assert part in text


def test_unchanged_files_are_left_alone(root):
    before = {path: path.stat().st_ino for path in root.rglob("*")}
    publish(course_in(root), sample())
    assert {path: path.stat().st_ino for path in root.rglob("*")} == before


def test_an_empty_class(tmp_path):
    nobody = AssignmentResults("ps1", 0, [])
    publish(course_in(tmp_path), nobody)
    assert "Nothing." in text_of(tmp_path / "grades/ps1.html")
    assert summary(nobody).startswith("ps1: no submissions.")


def class_with(*items):
    """A student for each item."""
    students = [
        replace(each, items=[item]) for each, item in zip(sample().students, items, strict=False)
    ]
    return replace(sample(), students=students)


def page_with(item):
    results = class_with(item)
    return BeautifulSoup(feedback_page(results, results.students[0]), "html.parser").main


def test_a_test_that_nobody_passed_is_listed():
    assert "1 test that nobody passed" in summary(class_with(WRONG, WRONG))
    assert "precision: 2 students tried it" in summary(class_with(WRONG, WRONG))
    assert "nobody passed" not in summary(class_with(WRONG, RIGHT))
    assert "nobody passed" not in summary(class_with(MARKED))


def test_an_overruled_score_says_so_and_folds_the_diagnosis_away():
    page = page_with(replace(WRONG, points=3, status=ItemStatus.PASSED, overruled=0.0))
    assert "Not yet" in page.details.extract().text
    assert "Your marker set this score. The automatic test gave 0." in page.text
    assert "Not yet" not in page.text


@pytest.mark.parametrize("field", ["comment", "answer", "question"])
def test_markdown_is_rendered_safely(field):
    text = """**Good**, see `recall` and [this](https://example.org/a).
<img src=x onerror=alert(1)> [a](javascript:alert(1)) [b](JaVa&#83;cript:x) ![c](https://example.org)
<style>main { display: none }</style>
# Points: 100
"""
    page = page_with(replace(MARKED, answer_is_code=False, **{field: text})).select_one(".item")
    assert page.find("strong", string="Good") and page.find("code", string="recall")
    assert not page.select("img, style, h1")
    assert all(link["href"].startswith("https://example.org") for link in page.select("a"))
    assert "<img src=x onerror=alert(1)>" in page.text


def test_the_class_page_quotes_only_what_everybody_was_told():
    def told(number):
        explanation = f"You gave {number}. Divide by the flagged records."
        return replace(WRONG, verdict=replace(SWAPPED, explanation=explanation))

    (mistake,) = overview.misconceptions(class_with(told(0.25), told(0.75)))
    assert (mistake.explanation, len(mistake.students)) == ("Divide by the flagged records.", 2)


def shown_as(field, text):
    results = sample()
    result = replace(results.students[0], items=[replace(MARKED, **{"comment": "", field: text})])
    return BeautifulSoup(feedback_page(results, result), "html.parser").find(class_="item")


@pytest.mark.parametrize("field", ["question", "comment"])
@pytest.mark.parametrize("form", ["So ${}$.", "$${}$$", "So\n$$\n{}\n$$\nhere."])
def test_latex_becomes_mathml(field, form):
    fraction = shown_as(field, form.format(r"\frac{a_1}{\text{all}}")).find("mfrac")
    assert [part.get_text() for part in fraction.children] == ["a1", "all"]


@pytest.mark.parametrize("text", ["A miss costs $5 and an alarm $1.", "$5-$10", "5$ or 10$"])
def test_money_is_not_latex(text):
    assert text in shown_as("comment", text).get_text()


@pytest.mark.parametrize("command", ["text", "operatorname", "href", "unknown"])
def test_markup_in_latex_stays_text(command):
    shown = shown_as("comment", f"$\\{command}{{<script>x</script>}}$")
    assert shown.find("script") is None
    assert "<script>" in shown.get_text()


@pytest.mark.parametrize("latex", [r"\sqrt{" * 100_000, r"\newcommand{\a}{{{{\a}}}}\a", "{" * 500])
def test_a_formula_without_end_is_shown_as_it_was_typed(latex):
    assert shown_as("comment", f"${latex}$").code.get_text() == latex


def test_feedback_explains_part_marks_and_points_to_practice_on_a_known_mistake():
    known = replace(SWAPPED, misconception="recall instead of precision")
    item = replace(WRONG, verdict=known, credit="It earns half.", ticked=["Names the cost"])
    for part in ["It earns half.", "Names the cost", 'mistake="recall instead of precision"']:
        assert part in page_with(item).text
    assert "cm.practice" not in page_with(replace(item, status=ItemStatus.PASSED)).text
    slip = replace(SWAPPED, misconception="`^` for a power")
    assert "cm.practice" not in page_with(replace(item, verdict=slip)).text
