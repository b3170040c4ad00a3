import pytest
from axe_playwright_python.sync_playwright import Axe

from cmlearn.classroom.publishing.pages import publish
from tests.browser.chromium import chromium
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
