"""Notice when two columns write the same classes, or the same images, in two ways.

A model may never predict a class, and may predict one that is not in the truth, so a difference
between the columns is not enough. Each function gives an example, (truth's, model's), or None.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Hashable
from typing import Any

Example = tuple[Any, Any] | None

# A small batch can fall into a pattern by chance, so the looser the pattern, the more it needs.
FEW_RECORDS = 4
MANY_RECORDS = 20
ENOUGH_IMAGES = 3


def spelling(label: Any) -> Any:
    """What is left of a label without its case, spacing, and way of writing a number."""
    if not isinstance(label, str):
        return label
    text = re.sub(
        r"\s+|(?<=[a-z])[-_](?=[a-z])", "", unicodedata.normalize("NFKC", label).casefold()
    )
    return int(whole[1]) if (whole := re.fullmatch(r"([-+]?\d{1,99})(\.0*)?", text)) else text


def respelt_class(true: Collection[Any], given: Collection[Any]) -> Example:
    """A label that is not in the truth, and differs from one that is only in how it is written."""
    true, given = set(true), set(given)
    spelt = {spelling(label): label for label in sorted(true)}
    tells_spellings_apart = len(spelt) < len(true)
    for label in sorted(given - true):
        twin = spelt.get(spelling(label))
        if twin is not None and not (tells_spellings_apart and twin in given):
            return twin, label
    for negative, other in ((0, -1), (-1, 0)):
        if {*map(spelling, true)} - {1} == {negative} and {*map(spelling, given)} - {1} == {other}:
            return spelt[negative], next(label for label in given if spelling(label) == other)
    return None


def renamed_class(
    pairs: Counter[tuple[Any, Any]], true: Collection[Any], given: Collection[Any]
) -> Example:
    """A class that the model gives another name, from the records of each (actual, predicted)."""
    true, given, total = set(true), set(given), pairs.total()
    if total < FEW_RECORDS or min(len(true), len(given)) < 2:
        return None
    commonest = [pair for pair, _ in pairs.most_common()]
    of_text = isinstance(commonest[0][0], str)
    alike = len(true) == len(given) and (of_text or len(pairs) == len(true))
    if true.isdisjoint(given) and total >= 2 * len(true) and (alike or total >= MANY_RECORDS):
        return commonest[0]
    for step in () if of_text else (1, -1):  # One column counts from 0, and the other from 1.
        moved = [(a, b) for a, b in commonest if b == a + step]
        in_step = given == {label + step for label in true} and min(true | given) == 0
        if 2 * sum(pairs[pair] for pair in moved) > total and (in_step or total >= MANY_RECORDS):
            return moved[0]
    right = sum(pairs[label, label] for label in true)
    for a, b in commonest:  # One class is renamed, and the model gets the others right.
        if a not in given and b not in true and 2 * pairs[a, b] >= MANY_RECORDS:
            actual = sum(pairs[a, label] for label in given)
            predicted = sum(pairs[label, b] for label in true)
            if 2 * pairs[a, b] > max(actual, predicted) and 2 * right > total - actual:
                return a, b
    return None


def renamed_image(true: Collection[Hashable], given: Collection[Hashable]) -> Example:
    """An image with detections and no true boxes, which has them under another name."""
    unknown = [image for image in given if image not in true]
    if not unknown:
        return None
    none_in_common = len(unknown) == len(given)
    by_path = {_endings(image)[0]: image for image in true}
    by_ending = {ending: image for image in true for ending in _endings(image)}
    for image in unknown:
        # day1/a.jpg and day2/a.jpg are two images, unless no name at all is shared.
        for folders_cut, ending in enumerate(_endings(image)):
            twins = by_path if folders_cut and not none_in_common else by_ending
            if ending in twins:
                return twins[ending], image
    first, other = next(iter(true)), unknown[0]
    of_two_kinds = isinstance(first, str) != isinstance(other, str)
    enough = min(len(true), len(given)) >= ENOUGH_IMAGES
    return (first, other) if none_in_common and (of_two_kinds or enough) else None


def _endings(image: Hashable) -> list[tuple[str, ...]]:
    """An image's path without its extension, and then without each of its folders in turn."""
    name = re.sub(r"^\.[/\\]|\.[A-Za-z]\w{1,3}$", "", str(image))
    parts = tuple(
        re.split(r"[/\\]", re.sub(r"(?<![^/\\])0+(?=\d)|\.0$", "", name.strip().casefold()))
    )
    return [parts[start:] for start in range(len(parts))]
