"""Chromium for tests, benchmarks and screenshots."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

# The dark theme's values of the JupyterLab variables that figures use.
DARK_THEME = (
    "--jp-layout-color0:#111;--jp-inverse-layout-color1:#fff;--jp-inverse-layout-color3:#bdbdbd;"
    "--jp-border-color2:#424242;background:#111;color:#fff"
)


@contextmanager
def chromium():
    """The Chromium on PATH, or else the one from `playwright install chromium`."""
    installed = shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=installed)
        try:
            yield browser
        finally:
            browser.close()
