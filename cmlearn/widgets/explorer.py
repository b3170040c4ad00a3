"""Controls above a picture that Python draws afresh when they change."""

from collections.abc import Callable, Mapping, Sequence
from inspect import signature
from typing import Any, NamedTuple

from cmlearn.drawing.canvas import WIDTH, Figure
from cmlearn.drawing.geometry import Box
from cmlearn.widgets.controls import Control, Gesture, Slider
from cmlearn.widgets.shell import Shell, script, styles

WAKE_UP = (
    "This is a still picture. Run the cell to bring back its controls. "
    "If a name is not defined, first run the cells above it."
)


class Region(NamedTuple):
    """A part of the picture to drag in, or only to tap.

    `settings` turns a point, in the canvas's pixels, into values for controls. A slider takes its
    nearest stop. The controls stay in view, so a keyboard can do all that the pointer can.
    """

    box: Box
    settings: Callable[[float, float], Mapping[str, Any]]
    drag: bool = True


class Scene(NamedTuple):
    """What `draw` returns in place of a bare figure, if parts of the figure take the pointer."""

    figure: Figure
    regions: Sequence[Region] = ()


class Explorer(Shell):
    """`draw` is called with each control's value, under that control's keyword.

    If it has a parameter called `width`, that is the room for the picture, in pixels.
    """

    _esm = script(__package__, "explorer.js")
    _css = styles(__package__, "explorer.css")
    wake_up = WAKE_UP

    def __init__(self, draw: Callable[..., Figure | Scene], **controls: Control) -> None:
        self.draw, self.controls = draw, controls
        self._room = {"width": WIDTH} if "width" in signature(draw).parameters else {}
        self._redraw()  # Before a connection is opened, in case it raises.
        super().__init__()
        self._publish()

    @property
    def settings(self) -> dict[str, Any]:
        return {name: control.value for name, control in self.controls.items()} | self._room

    @property
    def figure(self) -> Figure:
        """The picture for the controls' present values."""
        if self.settings != self._drawn_for:
            self._redraw()
        return self._scene.figure

    def _redraw(self) -> None:
        drawn = self.draw(**self.settings)
        self._scene = drawn if isinstance(drawn, Scene) else Scene(drawn)
        self._drawn_for = self.settings

    def respond(self, gestures: Sequence[Gesture], batch: str = "", buffers: Sequence = ()) -> None:
        """Answer with one frame. An error goes in the frame, since no cell would show it."""
        before, problem = [(control, control.value) for control in self.controls.values()], ""
        for gesture in gestures:
            try:
                self._apply({**gesture, "buffers": buffers})
            except ValueError as error:
                problem = str(error)
            except IndexError:  # The option or region has gone since the gesture was made.
                continue
        try:
            self._publish(batch, problem)
        except Exception as error:
            for control, value in before:
                control.value = value
            self._publish(batch, f"That could not be drawn. {type(error).__name__}: {error}")

    def _apply(self, gesture: Gesture) -> None:
        if "width" in gesture:
            self._room["width"] = min(gesture["width"], WIDTH)
        elif "region" in gesture:
            region = self._scene.regions[gesture["region"]]
            for name, value in region.settings(gesture["x"], gesture["y"]).items():
                control = self.controls[name]
                control.value = control.nearest(value) if isinstance(control, Slider) else value
        elif gesture["control"] in self.controls:
            control = self.controls[gesture["control"]]
            control.value = control.read(gesture)

    def _publish(self, batch: str = "", problem: str = "") -> None:
        self.show(
            batch,
            problem,
            picture=self.figure.html,
            controls=[
                {"name": name, "label": control.label, **control.state()}
                for name, control in self.controls.items()
            ],
            regions=[
                {"box": list(map(float, box)), "drag": drag} for box, _, drag in self._scene.regions
            ],
            wants_width=bool(self._room),
        )

    def __repr__(self) -> str:
        return repr(self.figure)

    def still(self) -> dict[str, str]:
        return self.figure._repr_mimebundle_() if self.figure.svg else {"text/plain": repr(self)}
