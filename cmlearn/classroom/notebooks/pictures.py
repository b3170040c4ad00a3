"""Pictures in Markdown, which is read away from its notebook and its folder."""

import re
from base64 import b64encode
from collections.abc import Iterator, Mapping
from mimetypes import guess_type
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from cmlearn.classroom.notebooks.parsing import (
    MAX_PICTURE_CHARACTERS,
    SubmittedCell,
    pictures_in,
)

_LINK = re.compile(
    r"""!\[(?P<words>[^\[\]]*)\]\(<?(?P<link>[^\s<>()"]+)>?(?:\s+"[^"\n]*")?\)"""
    r"""|<img\s[^<>]*?src=["'](?P<tag>[^<>"']+)["'][^<>]*>"""
)
_DATA = re.compile(r"data:(image/[\w+]+);base64,([A-Za-z0-9+/=]+)")
_MOST_FILES = 20  # in one cell of a student's


def embedded(markdown: str, attachments: dict[str, Any], files: Mapping[str, Path]) -> str:
    """Each attached or released picture is put into the text."""

    def embed(link: re.Match[str]) -> str:
        name = _name(link)
        bundle = pictures_in(attachments.get(name.removeprefix("attachment:")))
        address = next(_addresses(bundle or _read(name, files)), "")
        return f"![{link['words'] or ''}]({address})" if address else link[0]

    return _LINK.sub(embed, markdown)


def attached(
    markdown: str, attachments: dict[str, Any], files: Mapping[str, Path]
) -> tuple[str, dict[str, Any]]:
    """Each picture as an attachment, though Colab pastes one into the text, or it is a file."""
    safe = {name: each for name, bundle in attachments.items() if (each := pictures_in(bundle))}

    def attach(link: re.Match[str]) -> str:
        name, bundle = _name(link), {}
        if name.removeprefix("attachment:") in safe:
            return link[0] if link["link"] else f"![]({link['tag']})"
        if pasted := _DATA.fullmatch(name):
            bundle = {pasted[1]: pasted[2]}
        elif name in files and len(safe) < _MOST_FILES:
            small = files[name].stat().st_size < 5 * MAX_PICTURE_CHARACTERS
            bundle = _read(name, files) if small else {}
        if not (bundle := pictures_in(bundle)):
            return link[0]
        safe[name := f"picture-{len(safe) + 1}"] = bundle
        return f"![{link['words'] or ''}](attachment:{name})"

    return _LINK.sub(attach, markdown), safe


def without_attachments(markdown: str) -> str:
    """For a page that shows them below the text."""
    return _LINK.sub(
        lambda link: "[picture]" if _name(link).startswith("attachment:") else link[0], markdown
    )


def pictures_of(cell: SubmittedCell) -> list[str]:
    """What a cell of a notebook in autograded/ holds or drew, as addresses for an <img>."""
    bundles = [*cell.attachments.values(), *cell.shown()]
    saved = (_DATA.finditer(shown.get("text/html", "")) for shown in cell.shown())
    own = (address for bundle in bundles for address in _addresses(pictures_in(bundle)))
    return [*own, *(match[0] for matches in saved for match in matches)]


def _name(link: re.Match[str]) -> str:
    return unquote(link["link"] or link["tag"]).removeprefix("./")


def _read(name: str, files: Mapping[str, Path]) -> dict[str, str]:
    if name in files and (kind := guess_type(name)[0] or "").startswith("image/"):
        return {kind: b64encode(files[name].read_bytes()).decode()}
    return {}


def _addresses(bundle: dict[str, str]) -> Iterator[str]:
    return (f"data:{kind};base64,{''.join(data.split())}" for kind, data in bundle.items())
