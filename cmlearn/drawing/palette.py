"""The course's colours. A class keeps its hue throughout; right is filled, wrong is hollow.

The hues follow Okabe and Ito's colour-blind-safe set, and stand out on white and on black.
The greys are JupyterLab's where it defines them. Elsewhere they are the browser's own, which
are light or dark as the page's `color-scheme` is.
"""

import re

POSITIVE = "#dd6408"
NEGATIVE = "#1683cc"
# For things that are not a class: models, metrics, groups.
SERIES = ("#009a70", "#b95aa8", "#a8860a", "#808080")
ACCENT = SERIES[0]
HUES = (POSITIVE, NEGATIVE, *SERIES)
# One for each of SERIES, so that lines differ by more than colour.
DASHES = (None, "8 5", "2 5", "10 5 2 5")

PAPER = "var(--jp-layout-color0,Canvas)"
INK = "var(--jp-inverse-layout-color1,CanvasText)"
MUTED = "var(--jp-inverse-layout-color3,color-mix(in srgb,CanvasText 65%,Canvas))"
GRID = "var(--jp-border-color2,#80808040)"

_LIGHT_THEME = {PAPER: "#ffffff", INK: "#212121", MUTED: "#616161", GRID: "#e0e0e0"}
_HUE_SHARE = 0.68
_PAINT = re.compile(r' (fill|stroke)="([^"]*)"')


def readable(colour: str) -> str:
    """A colour for text: a hue is darkened in a light theme and lightened in a dark one."""
    return f"color-mix(in srgb,{colour} {_HUE_SHARE:.0%},{INK})" if colour in HUES else colour


def in_light_theme(svg: str) -> str:
    """The drawing with plain colours, for programs that know no CSS."""
    plain = _LIGHT_THEME | {readable(hue): _darkened(hue) for hue in HUES}
    return _PAINT.sub(lambda paint: f' {paint[1]}="{plain.get(paint[2], paint[2])}"', svg)


def _darkened(colour: str) -> str:
    channels = zip(bytes.fromhex(colour[1:]), bytes.fromhex(_LIGHT_THEME[INK][1:]), strict=True)
    return "#" + bytes(round(ink + (hue - ink) * _HUE_SHARE) for hue, ink in channels).hex()
