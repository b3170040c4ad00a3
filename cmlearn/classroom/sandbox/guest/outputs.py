"""Catch what a cell shows, up to a limit. Text and pictures are kept; HTML and scripts are not."""

import io
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell

MAX_CHARACTERS = 20_000
MAX_PICTURE_CHARACTERS = 2_000_000
MAX_OUTPUTS = 50
SHOWN_TYPES = ["text/plain", "image/png"]


class Outputs(DisplayPublisher):
    """`shown` holds [kind, content] pairs, of the kinds "text" and "picture"."""

    def __init__(self) -> None:
        super().__init__()
        self.shown: list[list[str]] = []
        self._room = {"text": MAX_CHARACTERS, "picture": MAX_PICTURE_CHARACTERS}

    def add_text(self, text: str) -> None:
        room = self._room["text"]
        if room < 0 or not text:
            return
        self._room["text"] -= len(text)
        kept = text if len(text) <= room else f"{text[:room]}\n[The rest was left out.]"
        if self.shown and self.shown[-1][0] == "text":
            self.shown[-1][1] += kept
        else:
            self.shown.append(["text", kept])

    def publish(self, data: dict[str, Any], *_: Any, **__: Any) -> None:
        picture = data.get("image/png")
        if isinstance(picture, bytes):
            picture = b64encode(picture).decode()
        if picture and len(picture) <= self._room["picture"] and len(self.shown) < MAX_OUTPUTS:
            self._room["picture"] -= len(picture)
            self.shown.append(["picture", picture])
        elif "text/plain" in data:
            self.add_text(f"{data['text/plain']}\n")

    def clear_output(self, wait: bool = False) -> None:
        self.shown.clear()


class _Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, outputs: Outputs) -> None:
        self._outputs = outputs

    def write(self, text: str) -> int:
        self._outputs.add_text(text)
        return len(text)


@contextmanager
def captured(shell: InteractiveShell) -> Iterator[Outputs]:
    usual, outputs = shell.display_pub, Outputs()
    stream: Any = _Stream(outputs)
    shell.display_pub = outputs
    try:
        with redirect_stdout(stream), redirect_stderr(stream):
            yield outputs
    finally:
        shell.display_pub = usual
