"""The widgets' shell in real JupyterLab, worked by real clicks, keys and touches."""

import re

import pytest
from playwright.sync_api import expect

from cmlearn.widgets.explorer import WAKE_UP
from tests.browser.lab import PATIENCE

expect.set_options(timeout=PATIENCE * 1000)
# Drag in the upper half, tap in the lower. Each drawing is slow, and is counted.
SCRATCH = """
import time
import cmlearn as cm
from cmlearn.drawing.canvas import Canvas
from cmlearn.drawing.geometry import Box
from cmlearn.widgets.controls import Slider
from cmlearn.widgets.explorer import Explorer, Region, Scene

def scratch():
    drawn = []
    def draw(place, width):
        time.sleep(0.2)
        drawn.append(place)
        figure = Canvas(200, width).figure("", f"at {place}, {width} wide, frame {len(drawn)}")
        along = lambda x, y: {"place": 100 * x / width}
        halves = Box(0, 0, width, 100), Box(0, 100, width, 100)
        return Scene(figure, [Region(halves[0], along), Region(halves[1], along, drag=False)])
    return Explorer(draw, place=Slider("Place", 0, range(101)))
"""


@pytest.fixture(scope="module")
def notebook(lab, browser):
    lab.write("controls.ipynb", SCRATCH, "", "")
    with lab.open(browser, "controls.ipynb", has_touch=True) as opened:
        opened.command("application:toggle-left-area")
        opened.run(opened.cells.first)
        yield opened


def show(notebook, call):
    notebook.run(notebook.cells.nth(1), call)
    notebook.widgets.scroll_into_view_if_needed()
    return notebook.widgets


def open_file(widget, path):
    with widget.page.expect_file_chooser() as chooser:
        widget.get_by_label("Open a file").click()
    chooser.value.set_files(path)


def test_a_typed_threshold_is_drawn_and_the_arrows_go_on_from_it(notebook):
    widget = show(notebook, "cm.widgets.threshold_explorer()")
    box = widget.get_by_role("textbox", name="Threshold")
    notebook.type(box, "17")
    expect(widget).to_contain_text("Flagging 17 or more finds 117 of 212")
    notebook.type(box, "99")
    expect(widget.get_by_role("status")).to_contain_text("“99” is not a number from")
    expect(box).to_have_value("17")
    widget.get_by_role("slider").press("ArrowRight")
    expect(widget).to_contain_text("Flagging 17.2 or more")
    expect(widget.get_by_role("status")).to_be_empty()


def test_a_typed_percentage_and_buttons_by_key(notebook):
    widget = show(notebook, "cm.widgets.averaging_explorer()")
    notebook.type(widget.get_by_role("textbox", name="Fraud found"), "50%")
    for key in ("Tab", "ArrowDown", "ArrowDown"):
        notebook.page.keyboard.press(key)
    expect(widget.get_by_role("img", name="Recall of fraud 0.500")).to_be_visible()
    expect(widget.get_by_role("radio", name="Recall")).to_be_focused()


def test_a_menu_keeps_the_focus_and_a_million_is_shown_whole(notebook):
    names = ("sensitivity", "fnr", "specificity", "fpr", "ppv", "npv")
    widget = show(notebook, f"cm.widgets.metric_explorer({names})")
    box = widget.get_by_role("textbox", name="TN")
    notebook.type(box, "1000000")
    expect(box).to_have_value("1,000,000")
    assert box.evaluate("box => box.scrollWidth <= box.clientWidth")
    widget.get_by_role("button", name="TN, one more").tap()
    expect(widget.get_by_role("img")).to_contain_text("1,000,001")
    menu = widget.get_by_role("combobox")
    menu.focus()
    for caption in ("False negative rate is", "Specificity is", "False positive rate is"):
        notebook.page.keyboard.press("ArrowDown")
        expect(widget).to_contain_text(caption)
        expect(menu).to_be_focused()


def test_a_fast_drag_skips_frames_and_ends_where_the_pointer_does(notebook):
    widget, mouse = show(notebook, "scratch()"), notebook.page.mouse
    expect(widget).to_contain_text("760 wide")
    x, y, width, _ = widget.get_by_role("img").bounding_box().values()
    mouse.move(x + 0.1 * width, y + 50)
    mouse.down()
    mouse.move(x + 0.9 * width, y + 150, steps=40)
    mouse.up()
    expect(widget).to_contain_text("at 90,")
    expect(widget.get_by_role("slider")).to_have_value("90")
    assert int(re.search(r"frame (\d+)", widget.inner_text())[1]) < 40


def test_on_a_phone_a_scene_learns_its_width_and_a_finger_works_it(notebook):
    page = notebook.page
    widget = show(notebook, "scratch()")
    page.set_viewport_size({"width": 390, "height": 800})
    expect(widget).to_contain_text(re.compile(r" [23]\d\d wide"))
    widget.scroll_into_view_if_needed()
    x, y, width, _ = widget.get_by_role("img").bounding_box().values()
    page.touchscreen.tap(x + 0.25 * width, y + 150)
    expect(widget).to_contain_text("at 25,")
    x, y, width, height = widget.get_by_role("slider").bounding_box().values()
    assert height >= 44
    page.touchscreen.tap(x + width / 2, y + height / 2)
    expect(widget).to_contain_text(re.compile("at (49|50|51),"))
    assert widget.evaluate("widget => widget.scrollWidth <= widget.clientWidth")
    page.set_viewport_size({"width": 1280, "height": 900})


def test_exploring_files(notebook, tmp_path):
    widget, path = show(notebook, "cm.explore_file()"), tmp_path / "mine.csv"
    path.write_text("is_fraud,model_output\n1,0.9\n0,0.6\n0,0.1\n")
    open_file(widget, path)
    expect(widget).to_contain_text("Flagging 0.5 or more finds 1 of 1 positive")
    expect(widget.get_by_role("radio", name="model_output").last).to_be_checked()

    # More than a Jupyter server takes in one message, with columns that have to be chosen.
    rows = (f"{n},{n},{n},{'x' * 9999},{'ab'[n % 2]},{n / 1200}\n" for n in range(1200))
    path.write_text("id,age,fee,notes,kind,output\n" + "".join(rows))
    open_file(widget, path)
    expect(widget).to_contain_text("1,200 records. Choose the scores.")
    widget.get_by_role("radio", name="b", exact=True).click()
    widget.get_by_role("combobox", name="Scores").press("End")
    expect(widget).to_contain_text("finds 300 of 600 positives")
    widget.get_by_role("combobox", name="True labels").press("Home")
    expect(widget).to_contain_text("Is it a column of IDs")

    with path.open("wb") as file:
        file.truncate(200_000_001)
    open_file(widget, path)
    expect(widget.get_by_role("status")).to_contain_text("over the limit of 200 MB")


def test_after_a_restart_the_picture_stays_and_says_what_to_do(notebook):
    widget = show(notebook, "cm.widgets.moving_records()")
    expect(widget.get_by_role("slider").first).to_be_enabled()
    notebook.page.get_by_role("button", name="Restart the kernel", exact=True).click()
    notebook.page.get_by_role("dialog").get_by_role("button", name="Confirm").click()
    expect(widget.get_by_role("status")).to_have_text(WAKE_UP)
    expect(widget.get_by_role("img", name="25 true positives")).to_be_visible()
    expect(widget.get_by_role("slider").first).to_be_disabled()
    expect(notebook.page.get_by_text("| Idle")).to_be_visible()
    widget = show(notebook, "import cmlearn as cm; cm.widgets.moving_records()")
    widget.get_by_role("slider", name="Positives flagged").press("ArrowRight")
    expect(widget.get_by_role("img", name="26 true positives")).to_be_visible()
