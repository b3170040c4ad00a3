"""The notebook that the formgrader shows.

The formgrader puts a notebook's HTML straight into a page that can run code as the instructor. So
this one is built afresh, and whatever came from the student is text or a picture.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from cmlearn.checking import feedback
from cmlearn.classroom.grading.records import Mark
from cmlearn.classroom.notebooks.masters import Master
from cmlearn.classroom.notebooks.repairs import Cell
from cmlearn.classroom.results import ItemStatus
from cmlearn.classroom.sandbox.replies import BASE64, Reply

_WORD_JOINER = "\u2060"  # Invisible, and no tag or link can start with it.
_MARKUP = re.compile(
    r"""
      < (?= [A-Za-z/!?] )  # a tag
    | \] (?= \s*: | \( (?! https?:// | attachment: | [\w/-]+\.(png|jpe?g|gif)\) ) )  # a link
    | \\ (?= href )  # a link in a formula
    """,
    re.VERBOSE,
)
_PICTURES = ("image/png", "image/jpeg", "image/gif")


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
            tested = cell.master and cell.master.steps and marks.get(cell.master.name)
            outputs = _of_test(tested) if tested else _of_reply(replies.get(cell, Reply()))
            node |= {"execution_count": number, "outputs": list(outputs)}
        elif cell.is_students:
            text = _MARKUP.sub(rf"\g<0>{_WORD_JOINER}", cell.source)
            node |= {"cell_type": "markdown", "source": text, "attachments": _pictures(cell)}
        elif cell.master and "attachments" in cell.master.node:
            node["attachments"] = cell.master.node.attachments
        nodes.append(node)
    return {"cells": nodes, "metadata": master.metadata, "nbformat": 4, "nbformat_minor": 5}


def _of_reply(reply: Reply) -> Iterator[dict[str, Any]]:
    for kind, content in reply.shown:
        if kind == "picture":
            yield _display({"image/png": content})
        else:
            yield {"output_type": "stream", "name": "stdout", "text": content}
    if reply.error:
        yield _error(reply.error)


def _of_test(mark: Mark) -> Iterator[dict[str, Any]]:
    if verdict := mark.verdict:
        shown = {"text/plain": feedback.as_text(verdict), "text/html": feedback.as_html(verdict)}
        yield _display(shown)
    if mark.status is not ItemStatus.PASSED:
        yield _error(mark.detail or "No points.")


def _display(data: dict[str, str]) -> dict[str, Any]:
    return {"output_type": "display_data", "data": data, "metadata": {}}


def _error(message: str) -> dict[str, Any]:
    return {"output_type": "error", "ename": "Error", "evalue": message, "traceback": [message]}


def _pictures(cell: Cell) -> dict[str, dict[str, str]]:
    return {
        name: {kind: data}
        for name, bundle in cell.attachments.items()
        if isinstance(bundle, dict)
        for kind, data in bundle.items()
        if kind in _PICTURES and isinstance(data, str) and BASE64.fullmatch(data)
    }
