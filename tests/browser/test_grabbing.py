"""The course's pictures in real JupyterLab, grabbed by a mouse, a finger and the keys."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.pointer import drag, middle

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


def test_the_threshold_on_the_histograms_and_along_the_curve(notebook):
    widget = show(notebook, "threshold_explorer")
    box, handles = widget.get_by_role("textbox"), widget.locator(".cm-handle")
    x, _ = middle(handles.first)
    drag(handles.first, 50, 0, notebook.finger)
    expect(box).to_have_value(re.compile(r"^(1[7-9]|20)"))
    expect(widget).to_contain_text(re.compile("and 0 false|price of [01] false"))
    assert middle(handles.first)[0] == pytest.approx(x + 50, abs=12)
    drag(handles.last, 130, -150, notebook.finger)
    expect(box).to_have_value(re.compile(r"^1[0-3]"))


def test_a_record_changes_its_column_but_never_its_row(notebook):
    widget = show(notebook, "moving_records")
    true_positives = widget.locator(".cm-drag").last
    width = true_positives.bounding_box()["width"]
    drag(true_positives.locator(".cm-handle"), 0, -130, notebook.finger)
    drag(true_positives.locator(".cm-handle"), -width, 0, notebook.finger)
    expect(widget.get_by_role("img", name="24 true positives, 6 false negatives")).to_be_visible()
    true_positives.press("ArrowRight")
    expect(widget.get_by_role("img", name="25 true positives")).to_be_visible()


def test_a_box_is_moved_and_resized(notebook):
    widget = show(notebook, "iou_explorer")
    scale = widget.locator(".cm-drag").first.bounding_box()["width"] / 120
    drag(widget.locator(".cm-handle").first, -30 * scale, -20 * scale, notebook.finger)
    expect(widget).to_contain_text("An IoU of 1.000")
    drag(widget.locator(".cm-handle").last, -30 * scale, -22.5 * scale, notebook.finger)
    expect(widget).to_contain_text("An IoU of 0.250")


def test_a_cell_is_tapped_and_the_arrows_go_on_from_it(notebook):
    widget = show(notebook, "digit_confusions")
    grid = widget.get_by_role("application")
    _, _, width, height = grid.bounding_box().values()
    (grid.tap if notebook.finger else grid.click)(position={"x": 0.75 * width, "y": 0.45 * height})
    expect(widget).to_contain_text("4s read as 7")
    grid.press("ArrowUp")
    grid.press("ArrowRight")
    expect(widget).to_contain_text("3s read as 8")


def test_a_rate_is_dragged_and_its_groups_threshold_follows(notebook):
    widget = show(notebook, "group_explorer")
    women, men = widget.get_by_role("textbox").all()
    drag(widget.locator(".cm-handle").nth(1), 60, 0, notebook.finger)
    expect(men).to_have_value(re.compile(r"^0\.[5-7]"))
    expect(women).to_have_value("0.25")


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
