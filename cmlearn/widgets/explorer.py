"""The shell of every widget: controls above a picture that is drawn afresh when they change."""

from collections.abc import Callable
from html import escape
from importlib.resources import files
from typing import Any

import ipywidgets
from IPython.display import display

from cmlearn.drawing.canvas import Figure


def _on_arrival(script: str, style: str = "") -> str:
    """An HTML widget runs no <script>, but a <style> reports when it has joined the page."""
    return f'<style onload="{escape(script)}">{style}</style>'


def _read(name: str) -> str:
    return files("cmlearn.widgets").joinpath(name).read_text(encoding="utf-8")


SETUP = _on_arrival(_read("explorer.js"), _read("explorer.css"))
STAND_BY = _on_arrival(_read("asleep.js"))
WAKE_UP = "This is a still picture. Run the cell to bring back its controls."


class Explorer(ipywidgets.VBox):
    """`draw` is called with each control's value, under that control's keyword."""

    def __init__(self, draw: Callable[..., Figure], **controls: ipywidgets.ValueWidget) -> None:
        self.draw, self.controls = draw, controls
        self.figure = self._drawn()
        self.picture = ipywidgets.HTML(self.figure.html, _dom_classes=["cm-picture"])
        panel = ipywidgets.Box(list(controls.values()), _dom_classes=["cm-controls"])
        setup = ipywidgets.HTML(SETUP, _dom_classes=["cm-setup"])
        super().__init__([panel, self.picture, setup], _dom_classes=["cm-widget"])
        for control in controls.values():
            control.observe(self._repaint, "value")

    def _drawn(self) -> Figure:
        return self.draw(**{name: control.value for name, control in self.controls.items()})

    def _repaint(self, _change: object) -> None:
        self.figure = self._drawn()
        self.picture.value = self.figure.html

    def __repr__(self) -> str:
        return repr(self.figure)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        """The live widget, and a still picture for viewers in which no widget runs."""
        still = {"image/svg+xml": self.figure.still, "text/plain": repr(self)}
        return super()._repr_mimebundle_(**options) | still

    def _ipython_display_(self) -> None:
        """Follow the widget with a hidden picture, for when its notebook is reopened."""
        asleep = f"<div hidden><p><em>{WAKE_UP}</em></p>{self.figure.html}</div>"
        display(self._repr_mimebundle_(), raw=True)
        display({"text/html": STAND_BY + asleep}, raw=True)
