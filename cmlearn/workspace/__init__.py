"""A learner's workspace: the folder of lessons, and JupyterLab on it."""

from pathlib import Path

_SCRIPT = Path(__file__).with_name("two_tabs.js").read_text(encoding="utf-8")
# For the head of a JupyterLab page, served by `cmlearn start` or from the site.
TWO_TABS = f'<script type="module">{_SCRIPT}</script>'
