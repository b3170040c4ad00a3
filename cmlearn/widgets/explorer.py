"""Controls above a picture that Python draws afresh when they change."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from inspect import signature
from typing import Any, NamedTuple

from cmlearn.drawing.canvas import PHONE, WIDTH, Figure, room_of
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
    nearest stop. A drag keeps the `settings` that it began with, and if `relative` they are given
    the distance moved in place of the point.

    A ring at `handle` shows what to grab, and `hint` says so in words. `keys` names the slider
    that the arrow keys step, or two: one for left and right, and one for up and down.
    """

    box: Box
    settings: Callable[[float, float], Mapping[str, Any]]
    drag: bool = True
    handle: tuple[float, float] | None = None
    hint: str = ""
    keys: tuple[str, ...] = ()
    relative: bool = False
    carries: str = ""  # the colour of a dot that goes with the pointer

    def state(self) -> dict[str, Any]:
        handle = self.handle and list(map(float, self.handle))
        plain = {name: getattr(self, name) for name in ("drag", "hint", "keys", "carries")}
        return {"box": list(map(float, self.box)), "handle": handle, **plain}


class Scene(NamedTuple):
    """What `draw` returns in place of a bare figure, if parts of the figure take the pointer."""

    figure: Figure
    regions: Sequence[Region] = ()


class Explorer(Shell):
    """`draw` is called with each control's value, under that control's keyword.

    Its canvas fits the room that the picture has. If it has a parameter called `width`, it is
    given that room, in pixels, and lays the picture out for itself.
    """

    _esm = script(__package__, "explorer.js")
    _css = styles(__package__, "explorer.css")
    wake_up = WAKE_UP

    def __init__(self, draw: Callable[..., Figure | Scene], **controls: Control) -> None:
        self.draw, self.controls = draw, controls
        self._width, self._takes_width = WIDTH, "width" in signature(draw).parameters
        self._held: tuple[str, Region] | None = None  # the latest drag, and what it took hold of
        self._redraw()  # Before a connection is opened, in case it raises.
        super().__init__()
        self._publish()

    @property
    def settings(self) -> dict[str, Any]:
        values = {name: control.value for name, control in self.controls.items()}
        return values | ({"width": self._width} if self._takes_width else {})

    @property
    def figure(self) -> Figure:
        """The picture for the controls' present values."""
        if (self.settings, self._width) != self._drawn_for:
            self._redraw()
        return self._scene.figure

    def _redraw(self) -> None:
        self._scene = self._drawn(self._width)
        self._drawn_for = self.settings, self._width

    def _drawn(self, width: int) -> Scene:
        if self._takes_width:
            drawn = self.draw(**self.settings | {"width": width})
        else:
            with room_of(width):
                drawn = self.draw(**self.settings)
        return drawn if isinstance(drawn, Scene) else Scene(drawn)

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
            self._width = min(gesture["width"], WIDTH)
        elif "region" in gesture:
            for name, value in self._pointed_at(gesture).items():
                control = self.controls[name]
                control.value = control.nearest(value) if isinstance(control, Slider) else value
        elif gesture["control"] in self.controls:
            control = self.controls[gesture["control"]]
            control.value = control.read(gesture)

    def _pointed_at(self, gesture: Gesture) -> Mapping[str, Any]:
        drag = gesture.get("drag", "")
        if not (drag and self._held and self._held[0] == drag):
            self._held = drag, self._scene.regions[gesture["region"]]
        region = self._held[1]
        x, y = gesture["start"] if region.relative else (0, 0)
        return region.settings(gesture["x"] - x, gesture["y"] - y)

    def _publish(self, batch: str = "", problem: str = "") -> None:
        self.show(
            batch,
            problem,
            picture=self.figure.html,
            controls=[
                {"name": name, "label": control.label, **control.state()}
                for name, control in self.controls.items()
            ],
            regions=[region.state() for region in self._scene.regions],
        )

    def __repr__(self) -> str:
        return repr(self.figure)

    def still(self) -> dict[str, str]:
        if not self.figure.svg:
            return {"text/plain": repr(self)}
        wide = self.figure if self._width == WIDTH else self._drawn(WIDTH).figure
        return replace(wide, phone_svg=self._drawn(PHONE).figure.svg)._repr_mimebundle_()
