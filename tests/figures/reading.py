"""Read a figure back as a strict XML parser sees it."""

from xml.etree import ElementTree

SVG = "{http://www.w3.org/2000/svg}"


def elements(figure, tag):
    return list(ElementTree.fromstring(figure.svg).iter(SVG + tag))


def texts(figure):
    return [element.text for element in elements(figure, "text")]


def text_at(figure, text):
    """Where the one piece of text with these words is."""
    (found,) = (element for element in elements(figure, "text") if element.text == text)
    return float(found.get("x")), float(found.get("y"))
