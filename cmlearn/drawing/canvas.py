"""A sheet to draw on, in pixels, and the finished figure. Many marks of a kind make one path."""

import re
from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import wraps
from html import escape
from typing import Any, ParamSpec, TypedDict, Unpack

import drawsvg
import numpy as np
from numpy.typing import ArrayLike

from cmlearn.drawing.geometry import Box, shortened, text_width, thin
from cmlearn.drawing.palette import INK, PAPER, in_light_theme, readable

WIDTH = 760
MARGIN = 10
# With less room than this, panels are stacked. A page without script gets a picture PHONE wide.
STACK_BELOW = 640
PHONE, WIDEST_STACK = 296, 380
SQUARE = 0  # as the height of a stacked panel: that of a square chart, with its title
FONT = "Helvetica,Arial,sans-serif"
SMALLEST_TEXT = 11
FINGER = 44  # the height of anything to tap
DASHED = "5 4"
# Line breaks, and what XML cannot hold.
UNPRINTABLE = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
SVG_STYLE = "display:block;max-width:100%;height:auto"
CAPTION_STYLE = "max-width:740px;margin:6px 10px;font-size:14px;line-height:1.5"

Arguments = ParamSpec("Arguments")
_room: ContextVar[float] = ContextVar("room", default=WIDTH)


@dataclass(frozen=True)
class Figure:
    """`svg` follows the page's theme, `alt` states its numbers, `caption` says what they mean.

    `phone_svg` is the same picture with its panels stacked, for a narrow screen.
    """

    svg: str
    alt: str
    caption: str = ""
    phone_svg: str = ""

    @property
    def still(self) -> str:
        """The picture in the light theme, to save as an .svg file."""
        return in_light_theme(self.svg)

    @property
    def html(self) -> str:
        """The picture and its caption, to place in a page."""
        return self._captioned(self.svg)

    @property
    def image_html(self) -> str:
        """The same as an <img>, which JupyterLab shows even in a notebook that is not trusted."""
        image = f'<img src="{_address(self.svg)}" alt="{escape(self.alt)}" style="{SVG_STYLE}">'
        if self.phone_svg:
            source = f"{_address(self.phone_svg)} 0.85x"  # So it can grow to fill most phones.
            phone = f'media="(max-width:{STACK_BELOW}px)" srcset="{source}"'
            image = f"<picture><source {phone}>{image}</picture>"
        return self._captioned(image)

    def _captioned(self, picture: str) -> str:
        caption = f'<p style="{CAPTION_STYLE}">{escape(self.caption)}</p>' if self.caption else ""
        # The classes stop JupyterLab and MathJax from reading "$5 to $9" as mathematics.
        return f'<div class="cm-figure tex2jax_ignore mathjax_ignore">{picture}{caption}</div>'

    def __repr__(self) -> str:
        return f"{self.alt} {self.caption}".strip()

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/html": self.image_html, "image/svg+xml": self.still, "text/plain": repr(self)}


def _address(svg: str) -> str:
    # An image cannot see the page's variables, but it can follow the page's colour scheme.
    themed = svg.replace(SVG_STYLE, f"{SVG_STYLE};color-scheme:light dark", 1)
    return f"data:image/svg+xml;base64,{b64encode(themed.encode()).decode()}"


@contextmanager
def room_of(width: float) -> Iterator[None]:
    """Any canvas that is made meanwhile fits a screen with this much room."""
    token = _room.set(WIDTH if width >= STACK_BELOW else min(width, WIDEST_STACK))
    try:
        yield
    finally:
        _room.reset(token)


def room() -> float:
    """The widest that a canvas can now be. It is under WIDTH only on a narrow screen."""
    return _room.get()


def also_for_phones(draw: Callable[Arguments, Figure]) -> Callable[Arguments, Figure]:
    """Draw a figure twice, so that a page can choose its layout with no script."""

    @wraps(draw)
    def both(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Figure:
        figure = draw(*arguments, **keywords)
        with room_of(PHONE):
            return replace(figure, phone_svg=draw(*arguments, **keywords).svg)

    return both


class Pen(TypedDict, total=False):
    width: float
    dash: str | None


class Paint(Pen, total=False):
    """`opacity` is that of the fill: a low one gives a tint that suits both themes."""

    opacity: float
    stroke: str


class Canvas:
    """Later marks cover earlier ones, except that text is always on top."""

    def __init__(self, height: float, width: float = WIDTH) -> None:
        self.narrow = room() < WIDTH
        self.sheet = Box(0, 0, min(width, room()) if self.narrow else width, height)
        self.box = self.sheet.inset(MARGIN, MARGIN, MARGIN, MARGIN)
        self._marks: list[drawsvg.DrawingElement] = []
        self._texts: list[drawsvg.DrawingElement] = []
        self.rect(self.sheet, PAPER)

    def stack(self, *panels: Box, heights: Sequence[float | None] = ()) -> list[Box]:
        """The panels as they are, or on a narrow screen one under another, at full width.

        Give it every panel, before drawing. Each keeps its height, unless `heights` has another.
        """
        if not self.narrow:
            return list(panels)
        stacked, top, width = [], self.box.y, self.box.width
        for panel, given in zip(panels, heights or [None] * len(panels), strict=True):
            height = panel.height if given is None else given or width + 12
            stacked.append(Box(self.box.x, top, width, height))
            top += height + 20
        self.box = stacked[0].around(stacked[-1])
        self.sheet = self.box.inset(-MARGIN, -MARGIN, -MARGIN, -MARGIN)
        self._marks.clear()
        self.rect(self.sheet, PAPER)
        return stacked

    def text(
        self,
        x: float,
        y: float,
        text: str,
        colour: str = INK,
        *,
        size: float = 13,
        anchor: str = "start",
        bold: bool = False,
        halo: bool = False,
        upright: bool = False,
        fit: float | None = None,
    ) -> None:
        """One line, centred on `y`. With `fit` it shrinks, then is cut, to that many pixels."""
        text = UNPRINTABLE.sub(" ", text)
        if fit is not None and (width := text_width(text, size, bold)) > fit:
            size = max(int(size * fit / width), min(size, SMALLEST_TEXT))
            text = shortened(text, fit, size, bold)
        style: dict[str, Any] = {"fill": readable(colour), "text_anchor": anchor}
        if bold:
            style["font_weight"] = "bold"
        if halo:
            style |= {"stroke": PAPER, "stroke_width": 3, "paint_order": "stroke"}
        if upright:
            style["transform"] = f"rotate(-90 {x:.1f} {y:.1f})"
        self._texts.append(drawsvg.Text(text, size, f"{x:.1f}", f"{y + 0.35 * size:.1f}", **style))

    def rect(
        self, box: Box, fill: str = "none", *, radius: float = 0, **paint: Unpack[Paint]
    ) -> None:
        sides = (f"{side:.1f}" for side in box)
        self._marks.append(drawsvg.Rectangle(*sides, rx=radius or None, **_paint(fill, **paint)))

    def rects(self, sides: Sequence[ArrayLike], fill: str, **paint: Unpack[Paint]) -> None:
        """Many at once: `sides` holds their xs, ys, widths and heights."""
        paint.setdefault("width", 1)
        self.path(_repeat("M%.1f %.1fh%.1fv%.1fH%.1fz", *sides, sides[0]), **_paint(fill, **paint))

    def line(self, xs: ArrayLike, ys: ArrayLike, colour: str = INK, **pen: Unpack[Pen]) -> None:
        """A line through the points, broken wherever one is NaN or None."""
        self.path(_through(xs, ys), **_paint(stroke=colour, **pen))

    def segments(self, ends: Sequence[ArrayLike], colour: str = INK, **pen: Unpack[Pen]) -> None:
        """Separate straight lines, each from (x1, y1) to (x2, y2): `ends` holds those four."""
        pen.setdefault("width", 1)
        self.path(_repeat("M%.1f %.1fL%.1f %.1f", *ends), **_paint(stroke=colour, **pen))

    def polygon(self, xs: ArrayLike, ys: ArrayLike, fill: str, *, opacity: float = 1) -> None:
        self.path(_through(xs, ys), **_paint(fill, opacity))

    def arrowhead(self, x: float, y: float, towards: complex, colour: str = INK) -> None:
        """A triangle that stands on (x, y). `towards` is 1 for right, and 1j for down."""
        corners = complex(x, y) + np.array([6j, 10, -6j]) * np.exp(1j * np.angle(towards))
        self.polygon(corners.real, corners.imag, colour)

    def dots(
        self,
        xs: ArrayLike,
        ys: ArrayLike,
        colour: str,
        *,
        radius: float = 5,
        hollow: bool = False,
        **attributes: Any,
    ) -> None:
        """Discs, or rings if `hollow`. Each is the round cap of a line of no length."""
        outline = _repeat("M%.1f %.1fh0", xs, ys)
        layers = [(colour, radius), (PAPER, radius - min(0.42 * radius, 2.8))]
        for paint, reach in layers[: 1 + hollow]:
            style = _paint(stroke=paint, width=round(2 * reach, 1))
            self.path(outline, stroke_linecap="round", **style, **attributes)

    def path(self, outline: str, **attributes: Any) -> None:
        """Any SVG path. Attributes are not escaped: keep users' text out of them."""
        if outline:
            self._marks.append(drawsvg.Path(outline, **attributes))

    def figure(self, alt: str, caption: str = "") -> Figure:
        """Finish. `alt` states the numbers for someone who cannot see the picture."""
        drawing = drawsvg.Drawing(
            self.sheet.width,
            self.sheet.height,
            role="img",
            aria_label=escape(UNPRINTABLE.sub(" ", alt)),
            font_family=FONT,
            stroke_linejoin="round",
            style=SVG_STYLE,
        )
        drawing.extend(self._marks + self._texts)
        return Figure(drawing.as_svg(header=""), alt, caption)


def side_by_side(
    height: float,
    left: float,
    right: float,
    *,
    gap: float = 28,
    width: float = WIDTH,
    stacked: Sequence[float | None] = (),
) -> tuple[Canvas, Box, Box]:
    """A canvas and its two panels, whose widths are in proportion to `left` and `right`.

    On a narrow screen the second goes under the first, and `stacked` can give their heights there.
    """
    canvas = Canvas(height, width)
    first, second = canvas.stack(*canvas.box.columns(left, right, gap=gap), heights=stacked)
    return canvas, first, second


def _paint(
    fill: str = "none",
    opacity: float = 1,
    stroke: str = "",
    width: float = 1.5,
    dash: str | None = None,
) -> dict[str, Any]:
    style: dict[str, Any] = {"fill": fill}
    if opacity != 1:
        style["fill_opacity"] = f"{opacity:.3f}"
    if stroke:
        style |= {"stroke": stroke, "stroke_width": width, "stroke_dasharray": dash}
    return style


def _repeat(template: str, *columns: ArrayLike) -> str:
    """The template filled in once for each row that holds no NaN."""
    rows = np.column_stack(np.broadcast_arrays(*(np.asarray(c, dtype=float) for c in columns)))
    rows = rows[np.isfinite(rows).all(axis=1)]
    return template * len(rows) % tuple(rows.ravel().tolist())


def _through(xs: ArrayLike, ys: ArrayLike) -> str:
    x, y = thin(xs, ys, resolution=0.5)
    gaps = np.flatnonzero(np.diff(np.isfinite(x + y))) + 1
    runs = (_repeat("L%.1f %.1f", *run.T) for run in np.split(np.column_stack([x, y]), gaps))
    return "".join("M" + run[1:] for run in runs if run)
