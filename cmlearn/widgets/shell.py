"""The shell of every widget: Python makes each frame, and the browser only shows it.

The browser (shell.js) sends a batch of gestures, and sends no more until a frame answers it.
So however fast the learner moves, Python only ever draws the latest settings.
"""

from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import anywidget
import traitlets
from IPython.display import display

from cmlearn.widgets.controls import Gesture

_VIEW = "application/vnd.jupyter.widget-view+json"
# The note waits for a widget that may be on its way. Where JupyterLab finds none, its own
# "Loading widget..." or "model not found" is hidden. Other notebooks ignore that rule.
STILL_STYLE = (
    "@keyframes cm-wait{from{visibility:hidden}}.cm-still em{animation:cm-wait 1.5s step-end}"
    ".jp-OutputArea-child:has(.cm-still)+.jp-OutputArea-child:not(:has(.cm-widget)){display:none}"
)


def script(package: str, name: str) -> str:
    """A widget's own script, after the shell's."""
    return _text(__package__, "shell.js") + _text(package, name)


def styles(package: str, name: str) -> str:
    return _text(__package__, "shell.css") + _text(package, name)


def _text(package: str, name: str) -> str:
    return files(package).joinpath(name).read_text(encoding="utf-8")


class Shell(anywidget.AnyWidget):
    frame = traitlets.Dict().tag(sync=True)
    wake_up: str  # What to do about a widget that has lost its kernel.

    def __init__(self) -> None:
        super().__init__()
        self.outermost: Any = self  # Or a box that holds this widget and others.
        self.on_msg(lambda _, batch, buffers: self.respond(batch["gestures"], batch["id"], buffers))

    def respond(self, gestures: Sequence[Gesture], batch: str = "", buffers: Sequence = ()) -> None:
        """Apply the gestures, then `show` one frame."""
        raise NotImplementedError

    def still(self) -> dict[str, str]:
        """What a saved notebook shows, by media type."""
        raise NotImplementedError

    def show(self, batch: str, problem: str, **content: Any) -> None:
        self.frame = {
            **content,
            "still": f"cm-still-{self.model_id}",
            "wake_up": self.wake_up,
            "answers": batch,
            "problem": problem,
        }

    def _ipython_display_(self) -> None:
        """A still, which needs no kernel, script or trust, then the widget, which hides it."""
        still = self.still()
        still["text/html"] = (
            f'<div class="cm-still {self.frame["still"]}"><style>{STILL_STYLE}</style>'
            f"<p><em>{self.wake_up}</em></p>{still.get('text/html', '')}</div>"
        )
        display(still, raw=True)
        live, metadata = self._repr_mimebundle_() or ({}, {})
        view = live[_VIEW] | {"model_id": self.outermost.model_id}
        display({_VIEW: view, "text/plain": ""}, metadata=metadata, raw=True)
