"""Read a figure back as a strict XML parser sees it."""

import re
from xml.etree import ElementTree

import numpy as np

SVG = "{http://www.w3.org/2000/svg}"


def elements(figure, tag):
    return list(ElementTree.fromstring(figure.svg).iter(SVG + tag))


def texts(figure):
    return [element.text for element in elements(figure, "text")]


def text_at(figure, text):
    """Where the one piece of text with these words is."""
    (found,) = (element for element in elements(figure, "text") if element.text == text)
    return float(found.get("x")), float(found.get("y"))


def points(figure, **attributes):
    """The pixels, as rows of x and y, that the paths with these attributes pass through."""
    wanted = {name.replace("_", "-"): str(value) for name, value in attributes.items()}.items()
    outlines = "".join(p.get("d") for p in elements(figure, "path") if wanted <= p.attrib.items())
    return np.array(re.findall(r"[ML]([-\d.]+) ([-\d.]+)", outlines), dtype=float).reshape(-1, 2)


def axis_reader(figure, *, across, log=False):
    """From pixels to values, by the tick labels alone, as the reader of a lone chart goes."""
    anchor, place, lift = ("middle", "x", 0) if across else ("end", "y", 0.35 * 12)
    pixels, values = np.transpose(
        [
            (float(text.get(place)) - lift, float(text.text.replace("−", "-").replace(",", "")))
            for text in elements(figure, "text")
            if text.get("text-anchor") == anchor and re.fullmatch(r"[−\d.,e]+", text.text or "")
        ]
    )
    line = np.poly1d(np.polyfit(pixels, np.log(values) if log else values, 1))
    return (lambda pixel: np.exp(line(pixel))) if log else line
