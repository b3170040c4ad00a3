"""A finished picture, and the forms in which it is shown."""

from dataclasses import dataclass
from html import escape
from typing import Any

from cmlearn.drawing.palette import in_light_theme

CAPTION_STYLE = "max-width:740px;margin:6px 10px;font-size:14px;line-height:1.5"


@dataclass(frozen=True)
class Figure:
    """`svg` follows the page's theme, `alt` states its numbers, `caption` says what they mean."""

    svg: str
    alt: str
    caption: str = ""

    @property
    def still(self) -> str:
        """The picture in the light theme, to save as an .svg file."""
        return in_light_theme(self.svg)

    @property
    def html(self) -> str:
        """The picture and its caption, to place in a page."""
        caption = f'<p style="{CAPTION_STYLE}">{escape(self.caption)}</p>' if self.caption else ""
        # The classes stop JupyterLab and MathJax from reading "$5 to $9" as mathematics.
        return f'<div class="cm-figure tex2jax_ignore mathjax_ignore">{self.svg}{caption}</div>'

    def __repr__(self) -> str:
        return f"{self.alt} {self.caption}".strip()

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/html": self.html, "image/svg+xml": self.still, "text/plain": repr(self)}
