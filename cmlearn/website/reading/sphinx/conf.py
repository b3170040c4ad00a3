"""Sphinx's settings. Formulas become MathML, so a page needs no script or font to show them."""

from docutils import nodes
from math_core import LatexToMathML
from sphinx.application import Sphinx
from sphinx.writers.html5 import HTML5Translator

project = html_title = "cmlearn"
extensions = ["myst_parser"]
myst_enable_extensions = ["attrs_block", "deflist", "dollarmath"]
myst_dmath_double_inline = True
myst_update_mathjax = smartquotes = False
templates_path = ["layout"]
html_theme = "furo"
html_static_path = ["static"]
html_css_files = ["reading.css"]
html_math_renderer = "mathml"
html_copy_source = html_show_copyright = html_show_sphinx = html_use_index = False

MOST_COLUMNS_ON_A_PHONE = 3
MOST_LETTERS_ON_A_PHONE = 40  # across a table, with two for the margins of each column


def _mathml(page: HTML5Translator, formula: nodes.Element) -> None:
    is_block = isinstance(formula, nodes.math_block)
    mathml = LatexToMathML().convert_with_local_state(formula.astext(), displaystyle=is_block)
    page.body.append(f'<div class="formula" tabindex="0">{mathml}</div>' if is_block else mathml)
    raise nodes.SkipNode


def _letters_across(heading: nodes.Node, *cells: nodes.Node) -> int:
    """The width of a column in which only the heading wraps."""
    return max(map(len, [*heading.astext().split(), *(cell.astext() for cell in cells)]))


def _label_the_cells_of_wide_tables(_app: Sphinx, page: nodes.document, _name: str) -> None:
    """On a phone each of their rows becomes a card, where a cell needs its column's heading."""
    for table in page.findall(nodes.table):
        headings, *rows = table.findall(nodes.row)
        columns = zip(*(row.children for row in (headings, *rows)), strict=True)
        letters = sum(2 + _letters_across(*column) for column in columns)
        if len(headings) > MOST_COLUMNS_ON_A_PHONE and letters > MOST_LETTERS_ON_A_PHONE:
            table["classes"].append("cards")
            for row in rows:
                for heading, cell in zip(headings.children, row.findall(nodes.entry), strict=True):
                    if cell.astext() and heading.astext():
                        cell.insert(0, nodes.inline(text=heading.astext(), classes=["column"]))


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("mathml", (_mathml, None), (_mathml, None))
    app.connect("doctree-resolved", _label_the_cells_of_wide_tables)
