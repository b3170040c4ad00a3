"""The notebook that the formgrader shows.

The formgrader puts a notebook's HTML straight into a page that can run code as the instructor. So
this one is built afresh, and whatever came from the student is text or a picture.
"""

import re
from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from cmlearn.checking.verdict import as_html, as_text
from cmlearn.classroom.grading.records import Mark
from cmlearn.classroom.notebooks.masters import Master
from cmlearn.classroom.notebooks.parsing import (
    MAX_PICTURE_CHARACTERS,
    MAX_TEXT_CHARACTERS,
    PICTURE_TYPES,
    SubmittedCell,
    pictures_in,
)
from cmlearn.classroom.notebooks.repairs import Cell
from cmlearn.classroom.results import ItemStatus
from cmlearn.classroom.sandbox.session import Reply

_WORD_JOINER = "\u2060"  # Invisible, and no tag or link can start with it.
_MARKUP = re.compile(
    r"""
      < (?= [A-Za-z/!?] )  # a tag
    | \] (?= \s*: | \( (?! https?:// | attachment: | [\w/-]+\.(png|jpe?g|gif)\) ) )  # a link
    | \\ (?= href )  # a link in a formula
    """,
    re.VERBOSE,
)
# As a Figure saves it. All that a student can choose in it is digits and base 64.
_FOR_A_PHONE = re.compile(
    r'<source media="\(max-width:[0-9]+px\)" '
    r'srcset="data:image/svg\+xml;base64,[A-Za-z0-9+/=]+ [0-9.]+x">'
)
# nbgrader's pages lack this, so a phone would lay them out 980 pixels wide and shrink them.
_PHONES_WIDTH = (
    '<meta name="viewport" content="width=device-width, initial-scale=1">'
    "<style>@media (max-width:640px){.container,.panel-body{padding-inline:3px!important}"
    "pre{white-space:pre-wrap!important}div.nbgrader_cell .panel-heading{height:auto;overflow:auto}"
    "td,th{padding:2px 6px}picture img{max-width:100%;color-scheme:light}}</style>"
)
_SAVED = "As saved in the student's notebook, and not made by the grader:\n"


def autograded_notebook(
    master: Master, cells: Sequence[Cell], replies: Mapping[Cell, Reply], marks: Mapping[str, Mark]
) -> dict[str, Any]:
    nodes = []
    for number, cell in enumerate(cells, start=1):
        node: dict[str, Any] = {
            "id": f"cell-{number}",
            "cell_type": cell.kind,
            "metadata": cell.master.node.metadata if cell.master else {},
            "source": cell.source,
        }
        if cell.kind == "code":
            tested = cell.is_test and marks.get(cell.name)
            outputs = _of_test(tested) if tested else _of_code(cell, replies.get(cell, Reply()))
            beside = map(_display, filter(None, map(pictures_in, cell.attachments.values())))
            node |= {"execution_count": number, "outputs": [*outputs, *beside]}
        elif cell.is_students:
            text = _MARKUP.sub(rf"\g<0>{_WORD_JOINER}", cell.source)
            node |= {"cell_type": "markdown", "source": text, "attachments": cell.attachments}
        elif cell.master and "attachments" in cell.master.node:
            node["attachments"] = cell.master.node.attachments
        nodes.append(node)
    return {"cells": nodes, "metadata": master.metadata, "nbformat": 4, "nbformat_minor": 5}


def _of_code(cell: Cell, reply: Reply) -> Iterator[dict[str, Any]]:
    for kind, content in reply.shown:
        yield _display({kind: content}) if kind in PICTURE_TYPES else _stream(content)
    if reply.error:
        yield _error(reply.error)
    drew = any(kind in PICTURE_TYPES for kind, _ in reply.shown)
    if cell.saved and cell.is_students and (reply.error or not drew):
        saved = list(_as_saved(cell.saved, text_too=bool(reply.error)))
        yield from [_stream(_SAVED), *saved] if saved else ()


def _as_saved(cell: SubmittedCell, text_too: bool) -> Iterator[dict[str, Any]]:
    text, room = "", MAX_PICTURE_CHARACTERS
    for shown in cell.shown():
        picture = pictures_in(shown) or _saved_drawing(shown)
        if not picture:
            text += shown.get("text/plain", "")
        elif (room := room - sum(map(len, picture.values()))) > 0:
            yield _display(picture)
    if text and text_too:
        yield _stream(text[:MAX_TEXT_CHARACTERS])


def _saved_drawing(shown: Mapping[str, str]) -> dict[str, str]:
    """As an image, an SVG runs no script. Of the saved HTML, only a phone's picture is kept."""
    if not (svg := shown.get("image/svg+xml")):
        return {}
    source = f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
    image = f'<img alt="A saved picture" src="{source}">'
    if phone := _FOR_A_PHONE.search(shown.get("text/html", "")):
        image = f"{_PHONES_WIDTH}<picture>{phone[0]}{image}</picture>"
    return {"text/html": image}


def _of_test(mark: Mark) -> Iterator[dict[str, Any]]:
    if verdict := mark.verdict:
        yield _display({"text/plain": as_text(verdict), "text/html": as_html(verdict)})
    if mark.status is not ItemStatus.PASSED:
        yield _error(mark.detail or "The test did not pass.")
    if mark.hold:
        yield _stream(f"This waits for a person ({mark.hold.reason}). {mark.hold.detail}")


def _stream(text: str) -> dict[str, Any]:
    return {"output_type": "stream", "name": "stdout", "text": text}


def _display(data: dict[str, str]) -> dict[str, Any]:
    return {"output_type": "display_data", "data": data, "metadata": {}}


def _error(message: str) -> dict[str, Any]:
    return {"output_type": "error", "ename": "Error", "evalue": message, "traceback": [message]}
