import pytest
from axe_playwright_python.sync_playwright import Axe
from nbgrader.apps import NbGraderAPI
from playwright.sync_api import expect

import cmlearn as cm
from cmlearn.classroom.publishing.pages import publish
from tests.browser.chromium import chromium
from tests.classroom.handing_in import LESSON, grade, hand_in, solved
from tests.classroom.publishing.sample import course_in, sample


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 390)])
def test_pages_are_accessible_and_fit_the_screen(tmp_path, scheme, width):
    publish(course_in(tmp_path), sample())
    with chromium() as browser:
        page = browser.new_page(color_scheme=scheme, viewport={"width": width, "height": 800})
        for pattern in ["grades/*.html", "feedback/jo/*/*.html"]:
            page.goto(next(tmp_path.glob(pattern)).as_uri())
            checked = Axe().run(page)
            assert checked.violations_count == 0, checked.generate_report()
            assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_feedback_page_opened_from_a_file_shows_the_work_and_runs_nothing(course):
    answer = "def accuracy(y_true, y_pred):\n    return np.mean(y_true != y_pred)"
    essay = "A miss is **worse**. <script>document.title = 'mine'</script>" + "x" * 300
    hand_in(course, "ada #1", solved(course).write("accuracy", answer).write("which_filter", essay))
    grade(course)
    with course.gradebook() as gradebook:
        gradebook.find_grade("accuracy-check", LESSON, LESSON, "ada #1").manual_score = 2
        gradebook.find_comment("accuracy", LESSON, LESSON, "ada #1").manual_comment = "One *sign*."
        gradebook.db.commit()
    grade(course)
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 390, "height": 800})
        page.goto((course.grades / f"{LESSON}.html").as_uri())
        page.get_by_role("link", name="ada #1").click()
        exercise = page.locator(".item", has_text="Exercise 6: write accuracy")
        expect(exercise.locator(".answer")).to_have_text(answer)
        expect(exercise.locator("em", has_text="sign")).to_be_visible()
        expect(exercise.get_by_text("Not yet")).to_be_hidden()
        exercise.get_by_text("What the automatic test said").click()
        expect(exercise.get_by_text("Not yet")).to_be_visible()
        written = page.locator(".item", has_text="In your own words")
        expect(written.get_by_role("columnheader", name="Rubric")).to_be_visible()
        expect(written.locator(".answer")).to_contain_text("A miss is worse. <script>")
        assert "feedback for ada #1" in page.title()
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        checked = Axe().run(page)
        assert checked.violations_count == 0, checked.generate_report()


@pytest.mark.slow
def test_a_saved_figure_keeps_its_size_on_a_phone_and_runs_nothing(course, monkeypatch):
    saved = cm.figures.roc({"mine": ([0, 1], [0.2, 0.7])})._repr_mimebundle_()
    script = "document.title='mine'"
    forged = f'<source media="(max-width:640px)" srcset="x" onerror="{script}">'
    saved["text/html"] = f"<script>{script}</script>{forged}{saved['text/html']}"
    notebook = solved(course).add("import no_such_plotter")
    cell = next(each for each in notebook.cells if "no_such_plotter" in each["source"])
    cell["outputs"] = [{"output_type": "display_data", "data": saved, "metadata": {}}]
    hand_in(course, "ada", notebook)
    grade(course)
    monkeypatch.chdir(course.root)
    assert NbGraderAPI(config=course.config).generate_feedback(LESSON)["success"]
    path = course.root / "feedback" / "ada" / LESSON / f"{LESSON}.html"
    assert script not in path.read_text(encoding="utf-8")
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 390, "height": 800}, is_mobile=True)
        page.route("http*://**", lambda route: route.abort())  # nbgrader's page asks for MathJax.
        page.goto(path.as_uri())
        widths = "image => [image.width, image.naturalWidth]"
        shown, whole = page.get_by_alt_text("A saved picture").evaluate(widths)
        assert shown == whole < 390 == page.evaluate("document.documentElement.scrollWidth")
