"""One notebook in two browser tabs, with real clicks and keys."""

from playwright.sync_api import expect


def editor(page, text):
    return page.locator(".jp-NotebookPanel:visible .jp-CodeCell .cm-content", has_text=text).first


def type_at_the_end(page, text, words):
    page.bring_to_front()
    # Before version 4.5, JupyterLab keeps in the page only the cells that are near the screen.
    for offset in range(0, 20_000, 400):
        if editor(page, text).count():
            break
        notebook = page.locator(".jp-NotebookPanel:visible .jp-WindowedPanel-outer")
        notebook.evaluate("(notebook, offset) => notebook.scrollTo(0, offset)", offset)
        page.wait_for_timeout(200)
    editor(page, text).click()
    page.keyboard.press("ControlOrMeta+End")
    page.keyboard.type(words, delay=40)


def save(page):
    page.keyboard.press("ControlOrMeta+s")
    expect(page.locator(".lm-TabBar-tab.lm-mod-current.jp-mod-dirty")).to_have_count(0)


def type_in_both(older, newer):
    """Gives the words that were typed, every one of which must be kept."""
    type_at_the_end(newer, "fifty_records", "  # from the newer tab")
    save(newer)
    type_at_the_end(older, "fifty_records", "\n# the older tab goes on typing, across an autosave")
    type_at_the_end(newer, "fifty_records", "\n# at once")
    save(newer)
    older.bring_to_front()
    save(older)
    for page in (older, newer):
        expect(page.get_by_text("File Changed")).to_have_count(0)
    return ["from the newer tab", "the older tab goes on typing, across an autosave", "at once"]
