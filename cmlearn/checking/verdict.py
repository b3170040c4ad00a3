"""What a check concludes, and how that is shown as text or as HTML."""

import re
from dataclasses import dataclass
from enum import StrEnum
from html import escape


class Status(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    NOT_ATTEMPTED = "not attempted"


@dataclass(frozen=True)
class Counterexample:
    """An input on which the answer is wrong, written as Python."""

    arguments: dict[str, str]
    expected: str
    actual: str


@dataclass(frozen=True)
class Verdict:
    """`explanation` and `notes` are our prose, and may hold `code` and *emphasis*."""

    status: Status
    explanation: str = ""
    misconception: str | None = None
    counterexample: Counterexample | None = None
    location: str | None = None  # the learner's line that raised
    notes: tuple[str, ...] = ()
    line: int | None = None  # where a small edit would mend a function, counted from its `def`
    repair: str = ""  # that edit, which only a learner's last hint may show

    @property
    def passed(self) -> bool:
        return self.status is Status.RIGHT

    @property
    def headline(self) -> str:
        if self.status is Status.WRONG:
            return f"Not yet: {self.misconception}." if self.misconception else "Not yet."
        return f"{self.status.capitalize()}."


class CheckFailed(AssertionError):
    """An answer is wrong or missing. `misconception` names the mistake, if it is a known one.

    `line` is where a small edit would mend a function, counted from its `def` as 1, or None.
    """

    def __init__(self, message: str, verdict: Verdict, summary: str) -> None:
        super().__init__(message)
        self.verdict = verdict
        self.misconception = verdict.misconception
        self.line = verdict.line
        self._summary = summary

    def __reduce__(self) -> tuple[type, tuple[str, Verdict, str]]:
        return CheckFailed, (str(self), self.verdict, self._summary)

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback; the diagnosis is already on screen."""
        return [self._summary]


# Text keeps the page's own colour, so a card reads in any theme; the sign repeats the accent.
_ACCENTS = {Status.RIGHT: "#009e73", Status.WRONG: "#d55e00", Status.NOT_ATTEMPTED: "#8a8a8a"}
_SIGNS = {Status.RIGHT: "✓", Status.WRONG: "✗", Status.NOT_ATTEMPTED: "○"}
_CODE = "background:#8882;color:inherit;padding:0 .25em;white-space:pre-wrap;overflow-wrap:anywhere"
_MARKUP = re.compile(r"`([^`]+)`|\*(\w[^*`]*)\*")


def as_text(verdict: Verdict) -> str:
    lines = [f"{verdict.headline} {verdict.explanation}", *verdict.notes]
    if example := verdict.counterexample:
        lines += [f"    {name} = {value}" for name, value in example.arguments.items()]
        lines += [f"    expected: {example.expected}", f"    yours:    {example.actual}"]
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
