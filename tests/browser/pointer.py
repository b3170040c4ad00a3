"""A real mouse or finger on a widget's picture, in Chromium."""

from playwright.sync_api import expect


def middle(locator):
    locator.evaluate("node => node.scrollIntoView({block: 'center'})")
    locator.hover(trial=True)  # It waits until the page has stopped moving.
    x, y, width, height = locator.bounding_box().values()
    return x + width / 2, y + height / 2


def drag(locator, right, down, finger=False):
    (x, y), page = middle(locator), locator.page
    if not finger:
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


def miss_a_positive(widget, leaving, finger=False):
    """In `moving_records`, carry a true positive into the cell on its left."""
    cell = widget.locator(".cm-drag").last
    drag(cell.locator(".cm-handle"), -cell.bounding_box()["width"], 0, finger)
    expect(widget.get_by_role("img", name=f"{leaving} true positives")).to_be_visible()
