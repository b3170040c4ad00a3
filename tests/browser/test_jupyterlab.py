"""The course as a learner meets it: in real JupyterLab, in Chromium."""

import shutil

import nbformat
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import cmlearn as cm
from cmlearn.bundled import LESSONS
from cmlearn.drawing import palette
from cmlearn.widgets.explorer import WAKE_UP
from tests.browser.lab import PATIENCE

expect.set_options(timeout=PATIENCE * 1000)
ACCURACY = "def accuracy(y_true, y_pred):\n    return np.mean(y_true {} y_pred)"
# Paint one colour over another, and read the pixel back.
PAINTED = """([colour, opacity, paper]) => {
    const pen = document.createElement("canvas").getContext("2d", {willReadFrequently: true});
    const probe = document.querySelector(".cm-regions");
    for (const [paint, alpha] of [[paper, 1], [colour, opacity]]) {
        probe.style.color = paint;
        pen.fillStyle = getComputedStyle(probe).color;
        pen.globalAlpha = alpha;
        pen.fillRect(0, 0, 1, 1);
    }
    return [...pen.getImageData(0, 0, 1, 1).data.slice(0, 3)];
}"""


def test_a_learner_works_through_the_first_lesson(lab, browser):
    name = "01-confusion-matrix.ipynb"
    shutil.copy(LESSONS / name, lab.folder)
    with lab.open(browser, name) as notebook:
        notebook.run_all()
        expect(notebook.cells.last.locator(".jp-OutputArea-output")).to_be_visible()

        answer = notebook.cells.filter(has_text="def accuracy(")
        check = notebook.cells.filter(has_text='cm.check("accuracy"')
        feedback = check.locator(".jp-OutputArea")
        notebook.run(answer, ACCURACY.format("!="))
        notebook.run(check)
        expect(feedback).to_contain_text("error rate")
        notebook.run(answer, ACCURACY.format("=="))
        notebook.run(check)
        expect(feedback).to_contain_text("Right.")

        widget = notebook.widgets.first
        picture = widget.get_by_role("img")
        expect(picture).to_contain_text("0.700")
        widget.get_by_role("slider", name="Positives flagged").press("ArrowRight")
        expect(picture).to_contain_text("0.720")
        assert "26 true positives" in picture.get_attribute("aria-label")
        expect(notebook.page.get_by_text(WAKE_UP).first).to_be_hidden()
        notebook.save_and_shut_down()

    # Any change to the file, as in a copy from somebody else, voids Jupyter's trust in it.
    copy = nbformat.read(lab.folder / name, 4)
    copy.cells[0].source += " "
    nbformat.write(copy, lab.folder / "untrusted.ipynb")
    for saved, trusted in ((name, True), ("untrusted.ipynb", False)):
        with lab.open(browser, saved) as notebook:
            cell = notebook.cells.filter(has_text="moving_records")
            expect(cell.get_by_text(WAKE_UP)).to_be_visible()
            assert cell.locator(".cm-still style").count() == trusted
            picture = cell.get_by_role("img", name="25 true positives")
            assert picture.evaluate("image => image.decode().then(() => image.naturalWidth)") == 760
            for stray in ("Error displaying widget", "Loading widget", "True positive (TP)"):
                assert stray not in cell.inner_text()
            notebook.run(cell, "import cmlearn as cm; cm.widgets.moving_records()")
            expect(cell.get_by_role("slider", name="Positives flagged")).to_be_visible()
            expect(cell.get_by_text(WAKE_UP)).to_be_hidden()


@pytest.fixture(scope="module")
def gallery(lab, browser):
    """Every widget, at the width of a tablet."""
    cells = [f"cm.widgets.{name}()" for name in cm.widgets.__all__]
    lab.write("gallery.ipynb", "import cmlearn as cm", *cells)
    with lab.open(browser, "gallery.ipynb", width=768) as notebook:
        notebook.command("application:toggle-left-area")
        notebook.run_all()
        expect(notebook.page.locator(".cm-picture[aria-live]")).to_have_count(len(cells))
        yield notebook


@pytest.fixture(scope="module", params=["Light", "Dark"])
def themed(gallery, request):
    gallery.use_theme(request.param)
    return gallery.page


def test_widgets_fit_a_tablet(gallery):
    parts = gallery.page.locator(".cm-widget, .cm-controls, .cm-picture")
    cut_off = "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.textContent)"
    assert parts.evaluate_all(cut_off) == []


def test_axe_finds_no_fault(themed):
    results = Axe().run(themed, context=".cm-widget")
    assert results.violations_count == 0, results.generate_report()
    assert "label" in {rule["id"] for rule in results.response["passes"]}


def test_the_palette_has_enough_contrast(themed):
    """axe cannot judge text in an SVG. WCAG asks 4.5 of text and 3 of marks."""

    def luminance(colour, opacity=1):
        channels = [
            value / 255 for value in themed.evaluate(PAINTED, [colour, opacity, palette.PAPER])
        ]
        r, g, b = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
        return 0.2126 * r + 0.7152 * g + 0.0722 * b

    def contrast(colour, background, tint):
        darker, lighter = sorted([luminance(colour), luminance(background, tint)])
        return (lighter + 0.05) / (darker + 0.05)

    for hue in palette.HUES:
        assert contrast(hue, palette.PAPER, 1) >= 3, hue
        assert contrast(palette.readable(hue), hue, 0.16) >= 4.5, hue
        assert contrast(palette.MUTED, hue, 0.16) >= 4.5, hue
        assert contrast(palette.INK, hue, 0.55) >= 4.5, hue
