"""A verdict as text or as HTML."""

import re
from html import escape

from cmlearn.checking.verdict import Counterexample, Status, Verdict

# Text keeps the page's own colour, so a card reads in any theme; the sign repeats the accent.
_ACCENTS = {Status.RIGHT: "#009e73", Status.WRONG: "#d55e00", Status.NOT_ATTEMPTED: "#8a8a8a"}
_SIGNS = {Status.RIGHT: "✓", Status.WRONG: "✗", Status.NOT_ATTEMPTED: "○"}
_CODE = "background:#8882;color:inherit;padding:0 .25em;white-space:pre-wrap;overflow-wrap:anywhere"
_MARKUP = re.compile(r"`([^`]+)`|\*(\w[^*`]*)\*")


def as_text(verdict: Verdict) -> str:
    lines = [f"{verdict.headline} {verdict.explanation}", *verdict.notes]
    if verdict.counterexample:
        lines += [
            f"    {name} = {value}" for name, value in verdict.counterexample.arguments.items()
        ]
        lines.append(f"    expected: {verdict.counterexample.expected}")
        lines.append(f"    yours:    {verdict.counterexample.actual}")
    if verdict.location:
        lines.append(f"    {verdict.location}")
    return "\n".join(lines)


def as_html(verdict: Verdict) -> str:
    sign = f'<span aria-hidden="true">{_SIGNS[verdict.status]}</span>'
    parts = [f"<strong>{sign} {prose(verdict.headline)}</strong> {prose(verdict.explanation)}"]
    parts += [prose(note) for note in verdict.notes]
    if verdict.counterexample:
        parts.append(_counterexample(verdict.counterexample))
    if verdict.location:
        parts.append(code(verdict.location))
    return card(parts, _ACCENTS[verdict.status])


def card(paragraphs: list[str], accent: str = "#56b4e9") -> str:
    """Paragraphs of HTML, set off from the page by a coloured edge."""
    body = "".join(f'<div style="margin:.4em 0">{paragraph}</div>' for paragraph in paragraphs)
    style = f"border-left:4px solid {accent};background:{accent}14;padding:.3em .9em;max-width:52em"
    # MathJax would take the text between two prices for a formula.
    return f'<div class="cmlearn-card tex2jax_ignore mathjax_ignore" style="{style}">{body}</div>'


def prose(text: str) -> str:
    """Escaped text, with `code` and *emphasis* marked up."""

    def mark_up(match: re.Match[str]) -> str:
        return f'<code style="{_CODE}">{match[1]}</code>' if match[1] else f"<em>{match[2]}</em>"

    return _MARKUP.sub(mark_up, escape(text))


def code(text: str) -> str:
    return f'<code style="{_CODE}">{escape(text)}</code>'


def _counterexample(example: Counterexample) -> str:
    width = max(map(len, example.arguments), default=0)
    given = [code(f"{name:<{width}} = {value}") for name, value in example.arguments.items()]
    columns = {
        "Input": "<br>".join(given),
        "Expected": code(example.expected),
        "Yours": code(example.actual),
    }
    cells = "".join(
        f"<div><strong>{title}</strong><br>{body}</div>" for title, body in columns.items()
    )
    return f'<div style="display:flex;flex-wrap:wrap;gap:.4em 2.5em">{cells}</div>'
