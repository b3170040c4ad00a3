"""The front page and the reading edition, and the way from them to a live lesson."""

import re
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from cmlearn import bundled
from cmlearn.syllabus import LESSONS
from tests.browser.chromium import chromium
from tests.browser.lab import PATIENCE
from tests.lessons.notebooks import every_lesson, grading, master, read
from tests.website.visiting import RIGHT_ANSWER, serving, shown, visiting

expect.set_options(timeout=PATIENCE * 1000)
FIRST = LESSONS[0]
PAGES = ("index", *(lesson.name for lesson in LESSONS), "metrics", "glossary")
MOST_BYTES = 500_000


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.text, self.tags = "", []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_data(self, data):
        self.text += data

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def addresses(self, *tags):
        found = (each.get("src") or each.get("href") for tag, each in self.tags if tag in tags)
        return [urlsplit(address) for address in found if address]


def letters(text):
    return re.sub(r"[\W_]", "", text)


@every_lesson
def test_a_lesson_has_its_pictures_and_formulas_and_no_answers(site, lesson):
    page, given = Page(site / f"{lesson.name}.html"), read(bundled.LESSONS, lesson).cells
    sources = "\n".join(cell.source for cell in given)
    assert len(page.addresses("img")) >= len(re.findall(r"^cm\.widgets\.", sources, re.M)) > 0
    formulas = sum(each.get("display") == "block" for _, each in page.tags)
    assert formulas == sources.count("$$") / 2
    assert not re.search(r"\\frac|\\text|Traceback|Out\[|still picture", page.text)

    answers = (cell.source for cell in master(lesson).cells if grading(cell).get("solution"))
    lines = [letters(line) for answer in answers for line in answer.splitlines()]
    # A short line, such as `return total`, may be in any other cell too.
    secret = [line for line in lines if len(line) > 12 and line not in letters(sources)]
    assert secret and [line for line in secret if line in letters(page.text)] == []


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_light_and_needs_only_the_site(site, name):
    page = Page(site / f"{name}.html")
    needed = page.addresses("img", "script", "link")
    assert [address for address in needed if address.netloc] == []
    files = {site / unquote(each.path) for each in needed if not each.path.endswith(".html")}
    assert sum(path.stat().st_size for path in {*files, site / f"{name}.html"}) < MOST_BYTES
    links = [unquote(address.path) for address in page.addresses("a") if not address.netloc]
    assert [link for link in links if not (site / link).exists()] == []


def test_a_visitor_reads_a_lesson_and_opens_it_live(site):
    with serving(site) as url, chromium() as browser, visiting(browser, url) as visit:
        visit.page.goto(url)
        visit.page.get_by_role("link", name="Start reading").click()
        visit.page.get_by_role("link", name="Open this lesson live").first.click()
        visit.wait_for(FIRST.notebook)
        widget = visit.run_to_first_widget()
        widget.get_by_role("slider", name="Positives flagged").press("ArrowRight")
        expect(widget.get_by_role("img")).to_contain_text("0.720")
        assert "Right." in shown(
            visit.add_and_run(f'{RIGHT_ANSWER}\ncm.check("accuracy", accuracy)')
        )
        assert "solved" in shown(visit.add_and_run("print(open('.cmlearn/progress.txt').read())"))
        assert visit.elsewhere() == []


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_page_suits_a_phone_and_search_finds_a_term(site, scheme):
    phone = {"width": 390, "has_touch": True, "color_scheme": scheme}
    overflowing = """[...document.querySelectorAll("html, .table-wrapper, .output, .formula, pre")]
        .filter(each => each.scrollWidth > each.clientWidth + 1).map(each => each.innerText)"""
    with serving(site) as url, chromium() as browser, visiting(browser, url, **phone) as visit:
        page = visit.page
        assert [(n, wide) for n in PAGES if page.goto(f"{url}{n}.html")
                for wide in page.evaluate(overflowing)] == []  # fmt: skip
        for name in ("index", FIRST.name, "metrics"):
            page.goto(f"{url}{name}.html")
            for picture in page.locator("article img").all():
                kept = picture.bounding_box()["height"]
                picture.scroll_into_view_if_needed()
                whole = picture.evaluate("image => image.decode().then(() => image.naturalHeight)")
                assert kept == pytest.approx(whole, abs=2)
            faults = Axe().run(page, "article").response["violations"]
            assert [f["id"] for f in faults if f["impact"] in ("serious", "critical")] == []
        page.goto(f"{url}search.html?q=harmonic")
        page.get_by_role("main").get_by_role("link", name="4. F-measures").tap()
        expect(page.get_by_role("heading", level=1)).to_contain_text("F-measures")
        assert visit.elsewhere() == []


def test_the_repository_shows_the_first_lesson_with_its_pictures():
    page = Path(__file__).parents[2] / "assets" / "first-lesson" / "README.md"
    pictures = Page(page).addresses("img")
    assert pictures and all((page.parent / picture.path).is_file() for picture in pictures)
