"""Show a matrix as a labelled table, in text or in a notebook."""

from html import escape
from typing import NamedTuple

# Translucent grey and inherited text colours suit light and dark themes alike.
CELL_STYLE = "padding:0.35em 0.8em;text-align:right;border:1px solid #8886"
DIAGONAL_STYLE = f"{CELL_STYLE};font-weight:bold;background:#8883"


def count_text(value: float) -> str:
    """A count as it is shown. Weighted counts need not be whole."""
    return f"{value:,.0f}" if value >= 1e5 else f"{value:,.6g}"


class TextTable(NamedTuple):
    """Headings and cells, all of them plain text."""

    rows: list[str]
    columns: list[str]
    cells: list[list[str]]
    corner: str = ""
    note: str = ""

    def text(self) -> str:
        lines = [[self.corner, *self.columns]]
        lines += [[row, *cells] for row, cells in zip(self.rows, self.cells, strict=True)]
        first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
        padded = [[row.ljust(first), *map(str.rjust, cells, widths)] for row, *cells in lines]
        return "\n".join([*map("  ".join, padded), self.note]).rstrip("\n")

    def html(self) -> str:
        caption = f"<caption>{escape(self.note)}</caption>" if self.note else ""
        head = "".join(_heading(text, "col") for text in [self.corner, *self.columns])
        body = "".join(map(self._html_row, range(len(self.rows))))
        # The classes stop JupyterLab and MathJax from reading "$5 to $9" as mathematics.
        return (
            '<table class="tex2jax_ignore mathjax_ignore" style="border-collapse:collapse">'
            f"{caption}<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
        )

    def _html_row(self, row: int) -> str:
        cells = "".join(
            f'<td style="{DIAGONAL_STYLE if row == column else CELL_STYLE}">{escape(text)}</td>'
            for column, text in enumerate(self.cells[row])
        )
        return f'<tr style="background:none">{_heading(self.rows[row], "row")}{cells}</tr>'


def _heading(text: str, scope: str) -> str:
    return f'<th scope="{scope}" style="{CELL_STYLE}">{escape(text)}</th>'
