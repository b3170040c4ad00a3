"""A learner's workspace: the folder of lessons, and JupyterLab on it."""

from pathlib import Path

from cmlearn.tutor import QUIET_ERRORS

_UPDATING = (
    '<style>.jp-Cell[aria-busy] .jp-RenderedMarkdown::before{content:"Bringing this up to date…";'
    "position:absolute;right:24px;top:0;font-size:11px;font-style:italic}</style>"
)


def _script(name: str) -> str:
    return f'<script type="module">{Path(__file__).with_name(name).read_text("utf-8")}</script>'


_PHONE = f"<style>{Path(__file__).with_name('phone.css').read_text('utf-8')}</style>"

# For the head of a JupyterLab page, served by `cmlearn start` or from the site. An untrusted
# notebook's outputs lose their styles, so the page has its own copy of `QUIET_ERRORS`.
PAGE_HEAD = _script("two_tabs.js") + _script("welcome.js") + _UPDATING + QUIET_ERRORS + _PHONE
