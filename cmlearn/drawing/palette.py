"""The course's colours. A class keeps its hue throughout; right is filled, wrong is hollow.

The hues follow Okabe and Ito's colour-blind-safe set, and stand out on white and on black.
The greys are JupyterLab's theme variables, with the light theme's values as fallbacks.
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

PAPER = "var(--jp-layout-color0,#ffffff)"
INK = "var(--jp-inverse-layout-color1,#212121)"
MUTED = "var(--jp-inverse-layout-color3,#616161)"
GRID = "var(--jp-border-color2,#e0e0e0)"

_HUE_PERCENT = 68
_PAINT = re.compile(r' (?:fill|stroke)="[^"]*"')
_VARIABLE = re.compile(r"var\(--jp-[\w-]+,(#\w{6})\)")
_MIX = re.compile(rf"color-mix\(in srgb,#(\w{{6}}) {_HUE_PERCENT}%,#(\w{{6}})\)")


def readable(colour: str) -> str:
    """A colour for text: a hue is darkened in a light theme and lightened in a dark one."""
    return f"color-mix(in srgb,{colour} {_HUE_PERCENT}%,{INK})" if colour in HUES else colour


def in_light_theme(svg: str) -> str:
    """The drawing with plain colours, for programs that know no CSS."""
    return _PAINT.sub(lambda paint: _MIX.sub(_mixed, _VARIABLE.sub(r"\1", paint[0])), svg)


def _mixed(match: re.Match[str]) -> str:
    channels = zip(*map(bytes.fromhex, match.groups()), strict=True)
    return "#" + bytes(round(ink + (hue - ink) * _HUE_PERCENT / 100) for hue, ink in channels).hex()
