"""The course's pictures in real JupyterLab, grabbed by a mouse, a finger and the keys."""

import re

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow
DEVICES = {
    "mouse": {},
    "finger": {"width": 390, "height": 844, "has_touch": True, "is_mobile": True},
}


@pytest.fixture(scope="module", params=DEVICES)
def notebook(request, lab, browser):
    name = f"{request.param}.ipynb"
    lab.write(name, "import cmlearn as cm", "", "")
    with lab.open(browser, name, **DEVICES[request.param]) as opened:
        opened.finger = request.param == "finger"
        opened.page.evaluate("jupyterapp.shell.collapseLeft()")
        opened.run(opened.cells.first)
        yield opened


def show(notebook, name):
    notebook.run(notebook.cells.nth(1), f"cm.widgets.{name}()")
    widget = notebook.widgets
    expect(widget.get_by_role("img")).to_have_attribute(
        "width", re.compile(r"^[23]\d\d" if notebook.finger else "^760"), timeout=30_000
    )
    assert widget.evaluate("widget => widget.scrollWidth <= widget.clientWidth")
    return widget


def middle(locator):
    locator.evaluate("node => node.scrollIntoView({block: 'center'})")
    x, y, width, height = locator.bounding_box().values()
    return x + width / 2, y + height / 2


def drag(notebook, locator, right, down):
    (x, y), page = middle(locator), notebook.page
    if not notebook.finger:
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + right, y + down, steps=8)
        page.mouse.up()
        return
    touch = page.context.new_cdp_session(page)
    for step in range(10):
        kind = {0: "touchStart", 9: "touchEnd"}.get(step, "touchMove")
        points = [{"x": x + right * step / 8, "y": y + down * step / 8}] * (step < 9)
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})


def test_the_threshold_on_the_histograms_and_along_the_curve(notebook):
    widget = show(notebook, "threshold_explorer")
    box, handles = widget.get_by_role("textbox"), widget.locator(".cm-handle")
    x, _ = middle(handles.first)
    drag(notebook, handles.first, 50, 0)
    expect(box).to_have_value(re.compile(r"^(1[7-9]|20)"))
    expect(widget).to_contain_text(re.compile("and 0 false|price of [01] false"))
    assert middle(handles.first)[0] == pytest.approx(x + 50, abs=12)
    drag(notebook, handles.last, 130, -150)
    expect(box).to_have_value(re.compile(r"^1[0-3]"))


def test_a_record_changes_its_column_but_never_its_row(notebook):
    widget = show(notebook, "moving_records")
    true_positives = widget.locator(".cm-drag").last
    width = true_positives.bounding_box()["width"]
    drag(notebook, true_positives.locator(".cm-handle"), 0, -130)
    drag(notebook, true_positives.locator(".cm-handle"), -width, 0)
    expect(widget.get_by_role("img", name="24 true positives, 6 false negatives")).to_be_visible()
    true_positives.press("ArrowRight")
    expect(widget.get_by_role("img", name="25 true positives")).to_be_visible()


def test_a_box_is_moved_and_resized(notebook):
    widget = show(notebook, "iou_explorer")
    scale = widget.locator(".cm-drag").first.bounding_box()["width"] / 120
    drag(notebook, widget.locator(".cm-handle").first, -30 * scale, -20 * scale)
    expect(widget).to_contain_text("An IoU of 1.000")
    drag(notebook, widget.locator(".cm-handle").last, -30 * scale, -22.5 * scale)
    expect(widget).to_contain_text("An IoU of 0.250")


def test_a_cell_is_tapped_and_the_arrows_go_on_from_it(notebook):
    widget = show(notebook, "digit_confusions")
    grid = widget.get_by_role("application")
    side = grid.bounding_box()["width"] / 10
    (grid.tap if notebook.finger else grid.click)(position={"x": 7.5 * side, "y": 4.5 * side})
    expect(widget).to_contain_text("4s read as 7")
    grid.press("ArrowUp")
    grid.press("ArrowRight")
    expect(widget).to_contain_text("3s read as 8")


def test_a_build_up_plays_to_its_end(notebook):
    widget = show(notebook, "roc_builder")
    widget.get_by_role("slider").fill("17")
    expect(widget.get_by_role("textbox")).to_have_value("17")
    widget.get_by_role("button", name="Play").click()
    expect(widget.get_by_role("img", name="step 20 of 20")).to_be_visible()
    expect(widget.get_by_role("button", name="Play")).to_be_visible()


def test_drawing_again(notebook):
    widget = show(notebook, "threshold_optimism")
    widget.get_by_role("button", name="Draw again").press("Enter")
    expect(widget.get_by_role("img", name="Sample 2,")).to_be_visible()
