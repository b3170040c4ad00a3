"""Markdown as HTML that loads nothing and runs nothing, whoever wrote it."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, lru_cache
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.dollarmath import dollarmath_plugin

LONGEST_FORMULA = 500  # characters. Endless nesting would overflow the converter's stack.

# As an <img>, even an SVG runs no script.
_PICTURE = re.compile(r"data:image/(png|jpeg|gif|webp|svg\+xml);base64,")


@lru_cache(maxsize=4096)  # A class has the same questions, or the same few hundred versions.
def as_markup(text: str, *, pictures: bool = False, for_jupyter: bool = False) -> str:
    """`pictures` is for questions: those that the text itself holds are shown."""
    return _parser(pictures, for_jupyter).render(text)


@cache
def _parser(pictures: bool, for_jupyter: bool) -> MarkdownIt:
    # Raw HTML stays text, and a heading would pass for one of the page's own.
    parser: Any = MarkdownIt("js-default", {"breaks": True}).disable(["heading", "lheading"])
    if pictures:
        is_safe = parser.validateLink
        parser.validateLink = lambda url: bool(_PICTURE.match(url)) or is_safe(url)
        parser.add_render_rule("image", _picture)
    else:
        parser.disable("image")
    # A $ with a space inside or a digit outside is money: "$5 for a miss and $1 for an alarm".
    return parser.use(
        dollarmath_plugin,
        renderer=_for_mathjax if for_jupyter else _mathml,
        allow_space=False,
        allow_digits=False,
        allow_labels=False,
        double_inline=True,
    )


def _picture(renderer: Any, tokens: Any, at: int, *rest: Any) -> str:
    """One that would have to be fetched becomes a link."""
    address, words = tokens[at].attrs["src"], tokens[at].content
    if _PICTURE.match(address):
        return renderer.image(tokens, at, *rest)
    return f'<a href="{escape(address)}">{escape(words or "A picture")}</a>'


def _mathml(latex: str, options: Mapping[str, Any]) -> str:
    """Browsers draw MathML with no script or font to fetch."""
    if len(latex) <= LONGEST_FORMULA:
        with suppress(LatexError):
            converter = LatexToMathML(max_expansions=0)
            return converter.convert_with_local_state(latex, displaystyle=options["display_mode"])
    return f"<code>{escape(latex)}</code>"


def _for_mathjax(latex: str, _options: Mapping[str, Any]) -> str:
    """Jupyter removes MathML from a cell."""
    return rf'<span class="mathjax_process tex2jax_process">\({escape(latex)}\)</span>'
