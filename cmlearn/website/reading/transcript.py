"""A lesson as Markdown, with what its cells show: python -m cmlearn.website.reading.transcript DIR

It runs the learner's copy of each master, which holds no answers, and leaves the checks out.
Lessons print, draw and write files, so this takes a process of its own.
"""

import re
import sys
from base64 import b64decode
from collections.abc import Iterator
from contextlib import chdir
from functools import cache
from html import escape
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

import nbformat
from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display
from IPython.utils.capture import capture_output
from traitlets.config import Config

from cmlearn import bundled
from cmlearn.syllabus import LESSONS, Lesson

COVER = "import cmlearn as cm\ncm.widgets.threshold_explorer()"
_ONLY_LIVE = re.compile(r"^cm\.(check|progress|practice|final_test)\(", re.MULTILINE)
# A widget's still opens with a note that tells the learner to run its cell.
_WAKE_UP = re.compile(r'<div class="cm-still.*?</em></p>')
_EMBEDDED = re.compile(r"data:image/(\w+)[\w+]*;base64,([\w+/=]+)")
_DRAWING = re.compile(r'"(pictures/[\w-]+\.svg)(?: ([\d.]+)x)?"')


def transcript(lesson: Lesson, folder: Path) -> str:
    """The pictures are saved in `folder`/pictures."""
    parts = []
    with TemporaryDirectory() as scratch, chdir(scratch):
        _shell().reset()
        for cell in nbformat.read(bundled.LESSONS / lesson.notebook, as_version=4).cells:
            is_answer = cell.metadata.get("nbgrader", {}).get("solution")
            if cell.cell_type == "markdown":
                parts += [] if is_answer else [cell.source]
            elif not _ONLY_LIVE.search(cell.source):
                parts.append(f"````python\n{cell.source}\n````")
                if "raises-exception" not in cell.metadata.get("tags", ()):
                    parts += _outputs(cell.source, is_answer)
    return _with_pictures_saved("\n\n".join(parts) + "\n", folder, lesson.name)


@cache
def _shell() -> InteractiveShell:
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    shell.display_trap.hook = lambda value: value is None or display(value)
    return shell


def _outputs(source: str, is_answer: bool = False) -> Iterator[str]:
    with capture_output() as shown:
        result = _shell().run_cell(source)
    if is_answer:  # It is run only for the names that it supplies.
        return
    result.raise_error()
    bundles = [{"text/plain": shown.stdout}, *(output.data for output in shown.outputs)]
    for bundle in bundles:
        if html := bundle.get("text/html"):
            yield _block(_WAKE_UP.sub("<div>", html))
        elif markdown := bundle.get("text/markdown"):
            yield markdown
        elif text := bundle.get("text/plain", "").rstrip():
            yield _block(f"<pre>{escape(text, quote=False)}</pre>")


def _block(html: str) -> str:
    """On one line, since a blank line would end Markdown's block of HTML."""
    lines = re.sub(r"(?s)<pre\b.*?</pre>", lambda pre: pre[0].replace("\n", "&#10;"), html)
    return f'<div class="output">{" ".join(lines.splitlines())}</div>'


def _with_pictures_saved(page: str, folder: Path, name: str) -> str:
    """As files of their own, a browser fetches only those that the reader scrolls to."""
    numbers = count(1)
    (folder / "pictures").mkdir(parents=True, exist_ok=True)

    def save(embedded: re.Match[str]) -> str:
        path = f"pictures/{name}-{next(numbers)}.{embedded[1]}"
        (folder / path).write_bytes(b64decode(embedded[2]))
        return path

    return _EMBEDDED.sub(save, page).replace("<img ", '<img loading="lazy" ')


def _with_room_kept(page: str, folder: Path) -> str:
    """A picture that is not yet fetched has its size, so the page does not jump as it arrives."""

    def sized(link: re.Match[str]) -> str:
        svg, density = ElementTree.parse(folder / link[1]).getroot(), float(link[2] or 1)
        width, height = (round(float(svg.attrib[side]) / density) for side in ("width", "height"))
        return f'{link[0]} width="{width}" height="{height}"'

    return _DRAWING.sub(sized, page)


def main(folder: Path) -> None:
    for lesson in LESSONS:
        page = _with_room_kept(transcript(lesson, folder), folder)
        (folder / f"{lesson.name}.md").write_text(page, encoding="utf-8")
    cover = _with_pictures_saved("".join(_outputs(COVER)), folder, "cover")
    (folder / "cover.html").write_text(_with_room_kept(cover, folder), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
